//! Turns the catalogue's names into Rust, so that a mistyped requirement or condition does not compile.

use std::collections::BTreeSet;
use std::error::Error;
use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::Value;

fn main() -> Result<(), Box<dyn Error>> {
    // `include_dir!` does not notice a new file by itself.
    println!("cargo::rerun-if-changed=suites");
    println!("cargo::rerun-if-changed=vectors");

    // Windows gives the main thread 1 MiB of stack, and our limits on nesting assume Unix's 8.
    if env::var("CARGO_CFG_TARGET_ENV")? == "msvc" {
        println!("cargo::rustc-link-arg-bins=/STACK:{}", 8 << 20);
    }

    let mut files = fs::read_dir("suites/requirements")?
        .map(|entry| entry.map(|entry| entry.path()))
        .collect::<Result<Vec<PathBuf>, _>>()?;
    files.sort();
    let areas = files.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    let lists = areas.iter().flat_map(|it| it["requirements"].as_array());
    let requirements: Vec<&Value> = lists.flatten().collect();

    let (mut ids, mut arms) = (String::new(), String::new());
    for (index, requirement) in requirements.iter().enumerate() {
        let id = &requirement["id"];
        write!(ids, "{id},")?;
        writeln!(arms, "({id}) => {{ $crate::catalogue::Req({index}) }};")?;
    }
    let general = read("suites/conditions.json")?;
    let tables = requirements.iter().map(|it| &it["conditions"]);
    let tables = tables.chain([&general["ceilings"], &general["overrides"]]);
    let names = tables.flat_map(Value::as_object).flat_map(|it| it.keys());
    let mut conditions = String::new();
    for name in BTreeSet::from_iter(names) {
        let words = name.split('-').filter_map(|word| word.split_at_checked(1));
        let variant = String::from_iter(words.map(|(first, rest)| first.to_uppercase() + rest));
        write!(conditions, "{variant} = {name:?},")?;
    }
    let source = format!(
        "pub const REQUIREMENT_IDS: [&str; {}] = [{ids}];\n\
         /// The requirement with this id.\n\
         macro_rules! req {{\n{arms}}}\n\
         pub(crate) use req;\n\
         super::named! {{\n\
         /// A circumstance under which the catalogue grades a breach otherwise.\n\
         Condition {{ {conditions} }} }}\n",
        requirements.len()
    );
    fs::write(Path::new(&env::var("OUT_DIR")?).join("names.rs"), source)?;
    Ok(())
}

fn read(path: impl AsRef<Path>) -> Result<Value, Box<dyn Error>> {
    let path = path.as_ref();
    let value = serde_json::from_slice(&fs::read(path)?);
    Ok(value.map_err(|error| format!("{}: {error}", path.display()))?)
}
