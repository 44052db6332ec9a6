//! The rules for a manifest file (ARD 0.91 §5.1).
//!
//! The document is never built whole: each entry is read from its own slice, judged and dropped.

mod entries;
mod limits;
pub mod locate;
mod names;
mod outline;
mod pool;
mod root;
mod syntax;

use serde_json::Value;

use super::entry;
use super::json::{self, JsonError, Size, Unread};
use crate::catalogue::{Req, req};
use crate::record::Judgement;
use limits::Limits;
use outline::Outline;

/// Checking the syntax takes a byte for each level, so a file with more is not even checked.
const MAX_LEVELS: usize = 64 << 20;
/// How many copies of an entry's value verifying its signature may hold.
const COPIES_TO_VERIFY: usize = 2;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// How many entries the manifest itself lists.
    pub entries: usize,
    /// The `url` of each entry that points to another catalog, as written.
    pub nested_urls: Vec<String>,
    /// Whether it is certain that nothing in it is signed.
    pub is_unsigned: bool,
}

/// More rules for each entry that has `data`. It is given the entry, its pointer, and whether
/// that `data` was small enough to be read.
pub type DataRules = fn(&Value, &str, bool, &mut Judgement);

/// Judges one file into a fresh judgement, and gives every place its source.
///
/// The only error is [`JsonError::TooDeep`]: malformed JSON is a finding.
pub fn judge(bytes: &[u8], file: &str, j: &mut Judgement) -> Result<Summary, JsonError> {
    judge_with(bytes, file, |_, _, _, _| {}, j)
}

/// Like [`judge`], and applies `data_rules` in the same pass.
pub fn judge_with(
    bytes: &[u8],
    file: &str,
    data_rules: DataRules,
    j: &mut Judgement,
) -> Result<Summary, JsonError> {
    if has_too_many_levels(bytes) {
        return Err(JsonError::TooDeep);
    }
    let outline = Outline::read(bytes, file, data_rules, j);
    let checked = match &outline {
        Some(outline) => Ok(outline.document),
        None => json::well_formed(bytes),
    };
    let Some(document) = syntax::judge(bytes, checked, file, j)? else {
        return Ok(Summary::default());
    };
    let mut outline = outline.unwrap_or(Outline {
        document,
        members: None,
        entries: None,
    });
    let (limits, mut duplicates) = (Limits::of(bytes.len()), Vec::new());
    match build_root(&outline, limits.value, &mut duplicates) {
        Ok(root) => {
            root::judge(&root, "", j);
            syntax::judge_duplicates(duplicates, j);
        }
        Err(Unread::TooDeep) => return Err(JsonError::TooDeep),
        Err(Unread::TooLarge) => limits.refuse(&format!("the root of {file}"), &requirements(), j),
    }
    let entries = outline.entries.as_mut();
    let summary = entries.map_or(Ok(Summary::default()), |entries| entries.conclude(j));
    locate::places_near(|pointer| outline.nearest(pointer), bytes, file, j);
    let mut summary = summary?;
    summary.is_unsigned &= outline.has_unsigned_root();
    Ok(summary)
}

/// Looks again at some entries of a file that [`judge`] has read, each with its pointer and its
/// text as written. What `visit` finds gets its source. `j` has to be fresh.
///
/// A text that is too large to look at is left out, which cuts `rule` short.
pub fn revisit(
    bytes: &[u8],
    file: &str,
    pointers: &[String],
    (rule, sought): (Req, &str),
    j: &mut Judgement,
    mut visit: impl FnMut(&str, &str, &mut Judgement),
) {
    let Ok(document) = json::well_formed(bytes) else {
        return;
    };
    let mut limits = Limits::of(bytes.len());
    limits.value /= COPIES_TO_VERIFY;
    for (index, text) in locate::texts(document, pointers.iter().map(String::as_str)) {
        let pointer = pointers.get(index).map_or("", String::as_str);
        if json::fits(text, limits.value) {
            visit(pointer, text, j);
        } else {
            let what = format!("any {sought} at {file}#{pointer}");
            limits.refuse(&what, &[rule], j);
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

fn has_too_many_levels(bytes: &[u8]) -> bool {
    // The two brackets differ in one bit, and a sum of bytes is vectorised.
    let opens = |byte: &u8| u8::from(byte | 0x20 == b'{');
    let in_chunk = |chunk: &[u8]| usize::from(chunk.iter().map(opens).sum::<u8>());
    bytes.len() > MAX_LEVELS
        && bytes.chunks(128).map(in_chunk).sum::<usize>() > MAX_LEVELS
        && Size::of(bytes).depth > MAX_LEVELS
}

/// The root as a value, with its list of entries left empty.
fn build_root(
    outline: &Outline<'_>,
    room: usize,
    duplicates: &mut Vec<String>,
) -> Result<Value, Unread> {
    let document = outline.document;
    if !document.starts_with('{') {
        return match json::fits(document, room) {
            true => json::read(document, "", duplicates).map_err(|_| Unread::TooDeep),
            false => json::stand_in(document, "", room, duplicates),
        };
    }
    let members = outline.members.as_ref().ok_or(Unread::TooLarge)?.iter();
    let members = members.map(|&(key, raw)| {
        let is_list = json::spells(key, "entries") && raw.starts_with('[');
        (key, if is_list { "[]" } else { raw })
    });
    let is_opaque = |key: &str| !matches!(key, "host" | "trustManifest" | "trustManifests");
    Ok(json::read_members(members, is_opaque, "", room, duplicates)?.0)
}

#[cfg(test)]
mod tests;
