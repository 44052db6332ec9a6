//! Texts to search for when nobody has told us what a registry holds.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::answer::elements;
use super::index::{Index, LONGEST_VALUE};

/// Words that most registries have something for.
pub const BROAD: [&str; 5] = ["agent", "tool", "search data", "mcp server", "skill"];
/// How many words, and how many whole phrases, one round takes from the entries.
const WORDS: usize = 3;
const PHRASES: usize = 2;

/// The words that most entries share, and a few of the entries' own queries or names.
pub fn suggest(index: &Index) -> Vec<String> {
    let mut counts: BTreeMap<String, u64> = BTreeMap::new();
    let mut phrases = Vec::new();
    for entry in index.entries() {
        let mut texts = Vec::from_iter(representative(entry));
        texts.extend(entry["displayName"].as_str());
        texts.extend(entry["description"].as_str());
        // A sparse entry has only the name in its identifier to go by.
        let identifier = entry["identifier"].as_str();
        texts.extend(identifier.and_then(|it| it.rsplit(':').next()));
        let first = texts.first().copied();
        phrases.extend(first.filter(|text| !text.trim().is_empty() && text.len() < 200));
        let is_gap = |c: char| !c.is_alphanumeric();
        let words = texts.iter().flat_map(|text| text.split(is_gap));
        let words = words.filter(|word| (4..40).contains(&word.len()));
        for word in words.map(str::to_lowercase).collect::<BTreeSet<String>>() {
            *counts.entry(word).or_default() += 1;
        }
    }
    let tags = index.facets.get("tags").into_iter().flatten();
    for bucket in tags.filter(|bucket| bucket.value.len() <= LONGEST_VALUE) {
        counts
            .entry(bucket.value.clone())
            .or_insert(bucket.count.unwrap_or(1));
    }
    let mut words: Vec<(String, u64)> = counts.into_iter().collect();
    words.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    // A rare word gives a small answer, which can be counted to its end.
    let rare = words.iter().rev().find(|(_, count)| *count > 1);
    let common = words.iter().take(WORDS).map(|(word, _)| word.clone());
    let mut texts: Vec<String> = common.collect();
    if texts.len() > 1 {
        texts.push(texts.join(" "));
    }
    texts.extend(rare.map(|(word, _)| word.clone()));
    let step = phrases.len().div_ceil(PHRASES).max(1);
    texts.extend(phrases.into_iter().step_by(step).map(str::to_owned));
    texts
}

pub fn representative(entry: &Value) -> impl Iterator<Item = &str> {
    elements(&entry["representativeQueries"]).filter_map(Value::as_str)
}

/// List filters have no grammar, so nobody knows how to escape these characters.
pub fn fits_list_filter(text: &str) -> bool {
    !text.contains(['\'', '"', ',', '\\'])
}

/// A word that no entry holds: consonants drawn from the seed.
pub fn made_up(seed: u64) -> String {
    let letters = b"bcdfghjkmnpqvwxz";
    let mixed = seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let drawn = (4..16).map(|nibble| char::from(letters[(mixed >> (4 * nibble)) as usize & 15]));
    format!("zq{}", drawn.collect::<String>())
}
