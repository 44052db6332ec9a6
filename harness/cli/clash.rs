//! Refuses a command line on which an output would replace an input, or another output.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::ArgMatches;

/// The arguments that name a file to write. Any other path is read.
const OUTPUTS: [&str; 9] = [
    "attestation",
    "badge",
    "export_ca",
    "html",
    "json",
    "junit",
    "markdown",
    "sarif",
    "write_baseline",
];
/// An output and the input that it may be meant to update.
const UPDATES: [(&str, &str); 2] = [("write_baseline", "baseline"), ("json", "records")];

pub fn check(mut given: &ArgMatches) -> Result<()> {
    while let Some((_, inner)) = given.subcommand() {
        given = inner;
    }
    let ids = given.ids().map(clap::Id::as_str);
    let named = ids.flat_map(|id| paths(given, id).into_iter().map(move |path| (id, path)));
    let (outputs, inputs): (Vec<_>, Vec<_>) = named.partition(|(id, _)| OUTPUTS.contains(id));
    let mut writers = HashMap::new();
    for (id, path) in outputs {
        if place(path).is_some_and(|place| writers.insert(place, id).is_some()) {
            bail!("two reports would be written to {}", path.display());
        }
    }
    for (id, path) in inputs {
        let writer = place(path).and_then(|place| writers.get(&place));
        if writer.is_some_and(|writer| !UPDATES.contains(&(writer, id))) {
            bail!("a report would replace {}", path.display());
        }
    }
    Ok(())
}

fn paths<'a>(given: &'a ArgMatches, id: &str) -> Vec<&'a Path> {
    fn all<'a, T: Clone + Send + Sync + 'static>(
        given: &'a ArgMatches,
        id: &str,
    ) -> impl Iterator<Item = &'a T> {
        given.try_get_many(id).into_iter().flatten().flatten()
    }
    match id {
        "sources" | "manifest" => all::<String>(given, id).map(Path::new).collect(),
        "document" => Vec::from_iter(all::<(String, PathBuf)>(given, id).map(|it| it.1.as_path())),
        _ => all::<PathBuf>(given, id).map(PathBuf::as_path).collect(),
    }
}

/// The file at this path, however the path is spelt. `None` for a folder, a pipe or a device.
fn place(path: &Path) -> Option<PathBuf> {
    if path.exists() {
        return path.canonicalize().ok().filter(|place| place.is_file());
    }
    std::path::absolute(path).ok()
}
