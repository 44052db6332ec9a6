//! Identifiers that repeat in one list of entries (A06).

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hasher};

use serde_json::Value;

use crate::record::{Breach, Judgement, quote};
use crate::spec::req;

/// What tells one entry from another.
pub struct Name {
    index: usize,
    identifier: String,
    version: Option<String>,
}

impl Name {
    pub fn of(index: usize, entry: &Value) -> Option<Self> {
        Some(Self {
            index,
            identifier: entry["identifier"].as_str()?.to_owned(),
            version: entry["version"].as_str().map(str::to_owned),
        })
    }
}

/// A hash of an entry's identifier, whatever its case. A long list keeps only this of each entry.
#[derive(Clone, Copy)]
pub struct Print {
    index: usize,
    hash: u64,
}

impl Print {
    pub fn of(index: usize, entry: &Value) -> Option<Self> {
        let identifier = entry["identifier"].as_str()?;
        let mut hasher = DefaultHasher::new();
        hasher.write(identifier.to_ascii_lowercase().as_bytes());
        let hash = hasher.finish();
        Some(Self { index, hash })
    }
}

/// Judges the list at the pointer `list`. `name` is asked only about entries that share a hash.
pub fn judge(
    mut prints: Vec<Print>,
    name: impl FnMut(usize) -> Option<Name>,
    list: &str,
    j: &mut Judgement,
) {
    if prints.len() > 1 {
        j.saw(req!("entry.identifier-unique"));
    }
    prints.sort_unstable_by_key(|print| print.hash);
    let groups = prints.chunk_by(|one, other| one.hash == other.hash);
    let shared = groups.filter(|group| group.len() > 1).flatten();
    let mut suspects: Vec<_> = shared.map(|print| print.index).collect();
    suspects.sort_unstable();
    compare(suspects.into_iter().filter_map(name), list, j);
}

fn compare(names: impl Iterator<Item = Name>, list: &str, j: &mut Judgement) {
    // The first entry with each identifier, and the versions of it so far.
    let mut firsts = HashMap::new();
    for name in names {
        let (index, identifier, versions) = firsts
            .entry(name.identifier.to_ascii_lowercase())
            .or_insert_with(|| {
                let versions = HashSet::from([name.version.clone()]);
                (name.index, name.identifier.clone(), versions)
            });
        if *index == name.index {
            continue;
        }
        let breach = |fault| {
            Breach::new(
                req!("entry.identifier-unique"),
                format!("{list}/{}/identifier", name.index),
                format!("{} {fault} {list}/{index}", quote(&name.identifier)),
            )
        };
        j.breach(if *identifier != name.identifier {
            breach("differs only by case from the identifier of")
                .hint("Give each entry a clearly different identifier.")
        } else if versions.insert(name.version) && !versions.contains(&None) {
            breach("is another version of")
                .when("versions-differ")
                .hint("A registry may keep only one of the versions.")
        } else {
            breach("is already the identifier of")
                .hint("Give each entry its own identifier, or remove the repeat.")
        });
    }
}
