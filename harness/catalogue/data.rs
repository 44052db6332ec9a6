//! Reads and checks data files. A built-in one goes by its path in the repository.
//!
//! Those are ours and tests load every one, so a missing or malformed one is a panic here.

use std::io::{self, Read as _};
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Result, anyhow, bail, ensure};
use include_dir::{Dir, include_dir};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// `vectors/` is listed part by part, so that its generators stay out of the binary and the digest.
#[rustfmt::skip]
static ROOTS: [(&str, Dir<'static>); 12] = [
    ("suites/", include_dir!("$CARGO_MANIFEST_DIR/suites")),
    ("vectors/alignment/", include_dir!("$CARGO_MANIFEST_DIR/vectors/alignment")),
    ("vectors/artifacts/", include_dir!("$CARGO_MANIFEST_DIR/vectors/artifacts")),
    ("vectors/discovery/", include_dir!("$CARGO_MANIFEST_DIR/vectors/discovery")),
    ("vectors/federation/", include_dir!("$CARGO_MANIFEST_DIR/vectors/federation")),
    ("vectors/fixtures/", include_dir!("$CARGO_MANIFEST_DIR/vectors/fixtures")),
    ("vectors/json-ld/", include_dir!("$CARGO_MANIFEST_DIR/vectors/json-ld")),
    ("vectors/manifest/", include_dir!("$CARGO_MANIFEST_DIR/vectors/manifest")),
    ("vectors/search/", include_dir!("$CARGO_MANIFEST_DIR/vectors/search")),
    ("vectors/spec/", include_dir!("$CARGO_MANIFEST_DIR/vectors/spec")),
    ("vectors/trust/", include_dir!("$CARGO_MANIFEST_DIR/vectors/trust")),
    ("vectors/urn/", include_dir!("$CARGO_MANIFEST_DIR/vectors/urn")),
];
#[rustfmt::skip]
static SCHEMAS: [(&str, &[u8]); 4] = [
    ("vectors/discovery.schema.json", include_bytes!("../../vectors/discovery.schema.json")),
    ("vectors/federation.schema.json", include_bytes!("../../vectors/federation.schema.json")),
    ("vectors/search.schema.json", include_bytes!("../../vectors/search.schema.json")),
    ("vectors/vectors.schema.json", include_bytes!("../../vectors/vectors.schema.json")),
];

/// How much of a pipe is read before room is made for all that the limit allows.
const SMALL_INPUT: u64 = 16 << 20;

pub struct File {
    pub path: String,
    pub bytes: &'static [u8],
}

/// Every file below `folder`, in order of path.
pub fn files(folder: &str) -> Vec<File> {
    let prefix = format!("{folder}/");
    let mut found = all();
    found.retain(|file| file.path.starts_with(&prefix));
    found
}

pub fn find(path: &str) -> Option<&'static [u8]> {
    let mut roots = ROOTS.iter();
    let found = roots.find_map(|(root, dir)| dir.get_file(path.strip_prefix(root)?));
    let schema = || Some(SCHEMAS.iter().find(|it| it.0 == path)?.1);
    found.map(|file| file.contents()).or_else(schema)
}

pub fn bytes(path: &str) -> &'static [u8] {
    find(path).unwrap_or_else(|| panic!("{path} is not built in"))
}

pub fn json<T: DeserializeOwned>(path: &str) -> T {
    serde_json::from_slice(bytes(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// What `load` gave the first time that it succeeded.
pub fn once<T>(cell: &OnceLock<T>, load: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(loaded) => Ok(loaded),
        None => load().map(|loaded| cell.get_or_init(|| loaded)),
    }
}

/// A file of the user's, which may be a pipe. `None` when it has more than `limit` bytes.
pub fn read_within(path: &Path, limit: u64) -> io::Result<Option<Vec<u8>>> {
    let file = std::fs::File::open(path)?;
    take_within(&file, file.metadata()?.len(), limit)
}

/// The same for any source, of which `expected` bytes are known to come.
pub fn take_within(
    source: impl io::Read,
    expected: u64,
    limit: u64,
) -> io::Result<Option<Vec<u8>>> {
    if expected > limit {
        return Ok(None);
    }
    let (mut source, mut bytes) = (source.take(limit + 1), Vec::new());
    bytes.try_reserve_exact(expected as usize + 1)?;
    let start = expected.max(SMALL_INPUT) + 1;
    if source.by_ref().take(start).read_to_end(&mut bytes)? as u64 == start {
        // Growing by doubling could take twice the limit. If this is refused, it has to do.
        let _ = bytes.try_reserve_exact(source.limit() as usize);
        source.read_to_end(&mut bytes)?;
        bytes.shrink_to_fit();
    }
    Ok((bytes.len() as u64 <= limit).then_some(bytes))
}

/// Reads YAML in which only `true` and `false` are booleans.
#[cfg(feature = "suite")]
pub fn yaml(bytes: &[u8]) -> Result<Value> {
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    let read = serde_saphyr::from_slice_with_options(bytes, options);
    Ok(read?)
}

/// To end a syntax error with: what pasting from a web page has left in the text, if anything.
pub fn pasted(text: &str) -> String {
    let found = text.lines().zip(1..).find_map(|(line, number)| {
        let fence = line.starts_with("```").then_some("a Markdown fence");
        let what = fence.or(line.contains('\u{a0}').then_some("a no-break space"))?;
        Some(format!("; line {number} has {what}"))
    });
    found.unwrap_or_default()
}

/// Holds a data file against the built-in schema of its format, and names the first fault.
pub fn conform(file: &Value, schema: &str) -> Result<()> {
    ensure!(!file.is_null(), "it is empty");
    if let Some(format) = file.get("format").filter(|format| !format.is_u64()) {
        bail!("`format` has to be a whole number without quotes or a point, not {format}");
    }
    let validator = jsonschema::validator_for(&json(schema))?;
    validator.validate(file).map_err(|error| {
        let (at, fault) = (
            error.instance_path().as_str(),
            error.masked_with("the value"),
        );
        match at {
            "/format" => anyhow!("this release does not read format {}", file["format"]),
            "" => anyhow!("{fault}"),
            at => anyhow!("at {at}: {fault}"),
        }
    })
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Every built-in file, in order of path.
pub fn all() -> Vec<File> {
    let mut found = Vec::from(SCHEMAS.map(|(path, bytes)| File {
        path: path.to_owned(),
        bytes,
    }));
    let mut pending = Vec::from_iter(ROOTS.iter().map(|(root, dir)| (root, dir)));
    while let Some((root, dir)) = pending.pop() {
        pending.extend(dir.dirs().map(|child| (root, child)));
        found.extend(dir.files().map(|file| File {
            path: format!("{root}{}", file.path().display()),
            bytes: file.contents(),
        }));
    }
    found.sort_by(|a, b| a.path.cmp(&b.path));
    found
}

#[cfg(all(test, feature = "suite"))]
mod tests {
    use super::*;

    #[test]
    fn all_of_vectors_is_built_in_but_its_pages_and_generators() {
        for entry in std::fs::read_dir("vectors").unwrap() {
            let path = entry.unwrap().path().display().to_string();
            let is_data = !path.ends_with(".md") && path != "vectors/generators";
            let is_built_in = find(&path).is_some() || !files(&path).is_empty();
            assert_eq!(is_built_in, is_data, "{path}");
        }
    }

    #[test]
    fn every_file_in_suites_fits_its_schema() {
        for file in files("suites")
            .iter()
            .filter(|file| !file.path.ends_with(".md"))
        {
            let value = if file.path.ends_with(".yaml") {
                yaml(file.bytes).unwrap()
            } else {
                json(&file.path)
            };
            let format = match file.path.split(['/', '.']).nth(1).unwrap() {
                "formats" | "schemas" => {
                    assert!(jsonschema::meta::is_valid(&value), "{}", file.path);
                    continue;
                }
                // Loading them holds each against the schema of its kind.
                "proposals" => continue,
                "registry" => "scenarios",
                format => format,
            };
            let fits = conform(&value, &format!("suites/formats/{format}.schema.json"));
            fits.unwrap_or_else(|error| panic!("{}: {error}", file.path));
        }
    }
}
