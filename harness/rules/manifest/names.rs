//! Identifiers that repeat in one list of entries (A06).

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hasher};

use serde_json::Value;

use crate::catalogue::{Condition, req};
use crate::record::{Breach, Judgement, quote};

/// What tells one entry from another.
pub struct Name {
    index: usize,
    identifier: String,
    /// A hash of the entry's `version`.
    version: Option<u64>,
}

impl Name {
    pub fn of(index: usize, entry: &Value) -> Option<Self> {
        Some(Self {
            index,
            identifier: entry["identifier"].as_str()?.to_owned(),
            version: entry["version"].as_str().map(hash),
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
    pub fn of(index: usize, identifier: &str) -> Self {
        let hash = hash(&identifier.to_ascii_lowercase());
        Self { index, hash }
    }
}

fn hash(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(text.as_bytes());
    hasher.finish()
}

/// Judges the list at the pointer `list`. `name` is asked only about entries that share a hash.
pub fn judge(
    mut prints: Vec<Print>,
    mut name: impl FnMut(usize) -> Option<Name>,
    list: &str,
    j: &mut Judgement,
) {
    if prints.len() > 1 {
        j.saw(req!("entry.identifier-unique"));
    }
    prints.sort_unstable_by_key(|print| (print.hash, print.index));
    let groups = prints.chunk_by(|one, other| one.hash == other.hash);
    let mut shared: Vec<_> = groups.filter(|group| group.len() > 1).collect();
    // By where each first repeats. One group at a time keeps few identifiers in memory.
    shared.sort_unstable_by_key(|group| group.get(1).map(|print| print.index));
    for group in shared {
        compare(group.iter().filter_map(|print| name(print.index)), list, j);
    }
}

fn compare(names: impl Iterator<Item = Name>, list: &str, j: &mut Judgement) {
    // The first entry with each identifier, and the versions of it so far.
    let mut firsts = HashMap::new();
    for name in names {
        let (index, identifier, versions) = firsts
            .entry(name.identifier.to_ascii_lowercase())
            .or_insert_with(|| {
                let versions = HashSet::from([name.version]);
                (name.index, name.identifier.clone(), versions)
            });
        if *index == name.index {
            continue;
        }
        let breach = |fault| {
            let message = format!("{} {fault} {list}/{index}", quote(&name.identifier));
            let at = format!("{list}/{}/identifier", name.index);
            Breach::new(req!("entry.identifier-unique"), at, message)
        };
        j.breach(if *identifier != name.identifier {
            breach("differs only by case from the identifier of")
                .hint("Give each entry a clearly different identifier.")
        } else if versions.insert(name.version) && !versions.contains(&None) {
            breach("is another version of")
                .when(Condition::VersionsDiffer)
                .hint("A registry may keep only one of the versions.")
        } else {
            breach("is already the identifier of")
                .hint("Give each entry its own identifier, or remove the repeat.")
        });
    }
}
