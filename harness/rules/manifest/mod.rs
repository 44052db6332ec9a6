//! The rules for a manifest file (ARD 0.91 §5.1).
//!
//! The document is never built whole: each entry is read from its own slice, judged and dropped.

mod entries;
pub mod locate;
mod names;
mod outline;
mod root;
mod syntax;

use serde_json::{Map, Value};

use super::entry;
use super::json::{self, JsonError, child};
use crate::record::Judgement;
use crate::spec::{Req, req};
use outline::Outline;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// How many entries the manifest itself lists.
    pub entries: usize,
    /// The `url` of each entry that points to another catalog, as written.
    pub nested_urls: Vec<String>,
    /// The pointer of each entry that carries a signature, also in nested catalogs.
    pub signed: Vec<String>,
}

/// Judges one file into a fresh judgement, and gives every place its source.
///
/// The only error is [`JsonError::TooDeep`]: malformed JSON is a finding.
pub fn judge(bytes: &[u8], file: &str, j: &mut Judgement) -> Result<Summary, JsonError> {
    let outline = Outline::read(bytes, file, j);
    let checked = match &outline {
        Some(outline) => Ok(outline.document),
        None => json::well_formed(bytes),
    };
    let Some(document) = syntax::judge(bytes, checked, file, j)? else {
        return Ok(Summary::default());
    };
    let mut outline = outline.unwrap_or_default();
    let summary = judge_document(document, &mut outline, j);
    locate::places_in(&outline, bytes, document, file, j);
    summary
}

/// Looks again at some entries of a file that [`judge`] has read, each with its pointer and its
/// text as written. What `visit` finds gets its source. `j` has to be fresh.
pub fn revisit(
    bytes: &[u8],
    file: &str,
    pointers: &[String],
    j: &mut Judgement,
    mut visit: impl FnMut(&str, &str, &mut Judgement),
) {
    let Ok(document) = json::well_formed(bytes) else {
        return;
    };
    for (index, text) in locate::texts(document, pointers.iter().map(String::as_str)) {
        if let Some(pointer) = pointers.get(index) {
            visit(pointer, text, j);
        }
    }
    locate::places(bytes, document, file, j);
}

/// Every requirement that [`judge`] can exercise or breach, in the order of the spec.
pub fn requirements() -> Vec<Req> {
    let own = vec![
        req!("manifest.json"),
        req!("manifest.no-duplicate-keys"),
        req!("manifest.entries-may-be-empty"),
        req!("manifest.nested-valid"),
        req!("manifest.nested-finite"),
        req!("entry.identifier-unique"),
    ];
    let mut all = [own, root::requirements(), entry::requirements()].concat();
    all.sort_unstable();
    all.dedup();
    all
}

fn judge_document(
    document: &str,
    outline: &mut Outline<'_>,
    j: &mut Judgement,
) -> Result<Summary, JsonError> {
    let (mut members, mut duplicates) = (Map::new(), Vec::new());
    for (key, raw) in &outline.members {
        let key = json::string(key);
        let pointer = child("", &key);
        let value = if key == "entries" && raw.starts_with('[') {
            Value::Array(Vec::new())
        } else {
            json::read(raw, &pointer, &mut duplicates)?
        };
        if members.insert(key, value).is_some() {
            duplicates.push(pointer);
        }
    }
    let root = if members.is_empty() {
        json::read(document, "", &mut duplicates)?
    } else {
        members.into()
    };
    root::judge(&root, "", j);
    syntax::judge_duplicates(duplicates, j);
    if outline.entries.texts.is_empty() && root["entries"].is_array() {
        j.saw(req!("manifest.entries-may-be-empty"));
    }
    outline.entries.conclude(j)
}

#[cfg(test)]
mod tests;
