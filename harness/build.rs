//! Turns the catalogue's ids into the `req!` macro, so that a mistyped id does not compile.

use std::error::Error;
use std::fmt::Write as _;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    // `include_dir!` does not notice a new file by itself.
    println!("cargo::rerun-if-changed=suites");
    println!("cargo::rerun-if-changed=vectors");

    let mut files = fs::read_dir("suites/requirements")?
        .map(|entry| entry.map(|entry| entry.path()))
        .collect::<Result<Vec<PathBuf>, _>>()?;
    files.sort();

    let mut arms = String::new();
    let mut count: usize = 0;
    for file in files {
        let area: serde_json::Value = serde_json::from_slice(&fs::read(&file)?)
            .map_err(|error| format!("{}: {error}", file.display()))?;
        for requirement in area["requirements"].as_array().into_iter().flatten() {
            let id = &requirement["id"];
            writeln!(arms, "({id}) => {{ $crate::spec::Req({count}) }};")?;
            count += 1;
        }
    }
    let source = format!(
        "/// How many requirements the catalogue holds.\n\
         pub const REQUIREMENT_COUNT: usize = {count};\n\
         /// The requirement with this id.\n\
         macro_rules! req {{\n{arms}}}\n\
         pub(crate) use req;\n"
    );
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("ids.rs"), source)?;
    Ok(())
}
