//! Keeps an output from replacing an input or another output, however their paths are spelled.
//!
//! A process has one list of the files that it reads and writes.

use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Result, bail};
use clap::ArgMatches;
use serde_json::Value;

use crate::report::FORMATS;
use crate::transport::lock;

/// The arguments that name a file to write, besides those of [`FORMATS`]. Any other path is read.
const OUTPUTS: [&str; 4] = ["attestation", "export_ca", "json", "write_baseline"];
/// An output and the input that it may be meant to update.
const UPDATES: [(&str, &str); 3] = [
    ("write_baseline", "baseline"),
    ("json", "records"),
    ("export_ca", "seed"),
];
/// As many as Linux follows in one path.
const MAX_LINKS: usize = 40;

static FILES: Mutex<Files> = Mutex::new(Files {
    inputs: Vec::new(),
    outputs: Vec::new(),
});

/// Resolved paths, each with the argument that named it.
struct Files {
    inputs: Vec<(String, PathBuf)>,
    outputs: Vec<(String, PathBuf)>,
}

/// Notes every file that a subcommand's arguments name.
pub fn note_arguments(given: &ArgMatches) -> Result<()> {
    let mut ids = Vec::from_iter(given.ids().map(clap::Id::as_str));
    let is_output = |id: &str| OUTPUTS.contains(&id) || FORMATS.iter().any(|it| it.flag == id);
    // Outputs first, so that a refusal names the input.
    ids.sort_by_key(|id| !is_output(id));
    for id in ids {
        for path in paths(given, id) {
            note(id, &path, is_output(id))?;
        }
    }
    Ok(())
}

/// Notes files that were read from a folder.
pub fn note_inputs(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
    (paths.into_iter()).try_for_each(|path| note("", path.as_ref(), false))
}

/// Refuses an output that would replace a file of the user's in a folder that is read as a whole.
///
/// The folder is often the current one, so the reports of an earlier run may be replaced.
pub fn guard_folder(folder: &Path) -> Result<()> {
    let folder = folder.canonicalize()?;
    let files = lock(&FILES);
    for (_, place) in files.outputs.iter().filter(|it| it.1.starts_with(&folder)) {
        if std::fs::read(place).is_ok_and(|bytes| !bytes.is_empty() && !is_report(&bytes)) {
            bail!("a report would replace {}, an input", place.display());
        }
    }
    Ok(())
}

/// Whether a file looks like one that we wrote: a record, a report, a baseline or an attestation.
fn is_report(bytes: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(4096)]);
    let file: Value = serde_json::from_slice(bytes).unwrap_or_default();
    let mut names = [&file["tool"]["name"], &file["type"]]
        .into_iter()
        .flat_map(Value::as_str);
    FORMATS.iter().any(|format| (format.is_ours)(&start))
        || names.any(|name| name.starts_with(env!("CARGO_PKG_NAME")))
        || file["format"].is_u64() && file["failures"].is_array()
}

/// Notes a file that will be written although no argument names it.
pub fn note_output(path: &Path) -> Result<()> {
    note("", path, true)
}

fn note(id: &str, path: &Path, is_output: bool) -> Result<()> {
    let Some(place) = resolve(path) else {
        return Ok(());
    };
    let mut files = lock(&FILES);
    let Files { inputs, outputs } = &mut *files;
    let is_here = |(_, other): &&(String, PathBuf)| {
        *other == place || same_file::is_same_file(other, &place).unwrap_or(false)
    };
    let mut writers = outputs.iter().filter(is_here);
    let replaces = if is_output {
        if writers.next().is_some() {
            bail!("two reports would be written to {}", path.display());
        }
        let mut readers = inputs.iter().filter(is_here);
        readers.any(|(reader, _)| !UPDATES.contains(&(id, reader)))
    } else {
        writers.any(|(writer, _)| !UPDATES.contains(&(writer, id)))
    };
    if replaces {
        bail!("a report would replace {}, an input", path.display());
    }
    if is_output { outputs } else { inputs }.push((id.to_owned(), place));
    Ok(())
}

fn paths(given: &ArgMatches, id: &str) -> Vec<PathBuf> {
    fn all<'a, T: Clone + Send + Sync + 'static>(
        given: &'a ArgMatches,
        id: &str,
    ) -> impl Iterator<Item = &'a T> {
        given.try_get_many(id).into_iter().flatten().flatten()
    }
    let texts = all::<String>(given, id).map(String::as_str);
    match id {
        "sources" | "manifest" => {
            let named = texts.map(|text| if text == "-" { "/dev/stdin" } else { text });
            named.map(PathBuf::from).collect()
        }
        "command" | "header_command" | "wrapper" | "seed" | "unseed" => {
            let ends_word = |it: char| it.is_whitespace() || "'\"=@;|&()<>".contains(it);
            let words = texts.flat_map(|text| text.split(['\'', '"']).chain(text.split(ends_word)));
            words.flat_map(files_meant_by).collect()
        }
        "document" => Vec::from_iter(all::<(String, PathBuf)>(given, id).map(|it| it.1.clone())),
        _ => all::<PathBuf>(given, id).cloned().collect(),
    }
}

/// The files that a word of a command may stand for: a script, its data, a module or a program.
fn files_meant_by(word: &str) -> impl Iterator<Item = PathBuf> {
    let expanded = word.split_once('/').and_then(|(start, rest)| {
        let variable = match start {
            "~" => "HOME",
            _ => start.strip_prefix('$')?,
        };
        Some(Path::new(&std::env::var_os(variable.trim_matches(['{', '}']))?).join(rest))
    });
    let mut all = vec![word.into(), format!("{}.py", word.replace('.', "/")).into()];
    let search = std::env::var_os("PATH").unwrap_or_default();
    all.extend(std::env::split_paths(&search).map(|folder| folder.join(word)));
    all.extend(expanded);
    all.into_iter().filter(|path| path.is_file())
}

/// Where a path leads once its missing folders are made. `None` for a folder, a pipe or a device.
///
/// `canonicalize` cannot tell that, since it stops at the first part that does not exist.
fn resolve(path: &Path) -> Option<PathBuf> {
    let is_special = |path: &Path| path.metadata().is_ok_and(|found| !found.is_file());
    let mut path = std::path::absolute(path)
        .ok()
        .filter(|it| !is_special(it))?;
    'links: for _ in 0..=MAX_LINKS {
        let (mut place, mut parts) = (PathBuf::new(), path.components());
        while let Some(part) = parts.next() {
            if part == Component::ParentDir {
                place.pop();
            } else if let Ok(target) = place.join(part).read_link() {
                path = place.join(target).components().chain(parts).collect();
                continue 'links;
            } else {
                place.push(part);
            }
        }
        return Some(place).filter(|it| !is_special(it));
    }
    None
}
