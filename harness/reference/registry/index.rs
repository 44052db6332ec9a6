//! The held entries, indexed once by word and by the IRI of each term.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::Value;

use super::value::{set, text};
use crate::catalogue::Edition;
use crate::catalogue::fixtures::spelled;
use crate::rules::context::Context;
use crate::rules::urn;

/// What a word is worth, out of 100, by the best place in which an entry has it.
const WEIGHTS: [(&str, usize); 6] = [
    ("displayName", 100),
    ("representativeQueries", 80),
    ("tags", 60),
    ("capabilities", 60),
    ("description", 50),
    ("type", 20),
];
const STOP_WORDS: [&str; 12] = [
    "a", "an", "and", "for", "from", "in", "of", "that", "the", "this", "to", "with",
];
/// Filter keys that are supported even while no entry has them.
const COMMON_KEYS: [&str; 6] = [
    "identifier",
    "type",
    "tags",
    "capabilities",
    "version",
    "publisher",
];

#[derive(Default)]
pub struct Index {
    pub entries: Vec<Held>,
    /// For each word, the position of each entry that has it and its weight there.
    postings: HashMap<String, Vec<(usize, usize)>>,
    iris: HashSet<String>,
}

/// An entry that the registry holds.
pub struct Held {
    pub entry: Value,
    pub publisher: String,
    /// The values of its terms, and its derived `publisher`, by IRI.
    pub terms: HashMap<String, Vec<Value>>,
}

impl Index {
    pub fn new(entries: Vec<Value>, edition: Edition) -> Self {
        let mut index = Self::default();
        let base = Context::base();
        index
            .iris
            .extend(COMMON_KEYS.iter().filter_map(|key| base.expand(key)));
        for (position, entry) in entries.into_iter().enumerate() {
            let held = Held::new(entry, edition);
            let mut seen = HashSet::new();
            for (term, weight) in WEIGHTS {
                for word in words(&leaves(&held.entry[term], &[]).join(" ")) {
                    if seen.insert(word.clone()) {
                        let postings = index.postings.entry(word).or_default();
                        postings.push((position, weight));
                    }
                }
            }
            index.iris.extend(held.terms.keys().cloned());
            index.entries.push(held);
        }
        index
    }

    pub fn supports(&self, iri: &str) -> bool {
        self.iris.contains(iri)
    }

    /// Each entry with its relevance to `query`, which is 0 only if they share no word.
    pub fn scored(&self, query: &str) -> impl Iterator<Item = (&Held, usize)> {
        let words = words(query);
        let mut sums = vec![0; self.entries.len()];
        let postings = words.iter().filter_map(|word| self.postings.get(word));
        for (position, weight) in postings.flatten() {
            sums[*position] += weight;
        }
        let scores = sums
            .into_iter()
            .map(move |sum: usize| sum.div_ceil(words.len().max(1)));
        self.entries.iter().zip(scores)
    }
}

impl Held {
    fn new(mut entry: Value, edition: Edition) -> Self {
        let identifier = text(&entry["identifier"]).to_owned();
        let current = identifier.replacen("urn:ai:", "urn:air:", 1);
        let publisher = urn::publisher(&current).unwrap_or_default().to_owned();
        if entry["identifier"].is_string() {
            set(&mut entry, "identifier", spelled(&identifier, edition));
        }

        // An entry whose context cannot be processed is still found by its core terms.
        let base = Context::base();
        let own = entry.get("@context").and_then(|own| base.layered(own).ok());
        let context = own.as_ref().unwrap_or(base);
        let mut terms: HashMap<String, Vec<Value>> = HashMap::new();
        for (key, value) in entry.as_object().into_iter().flatten() {
            if let Some(iri) = context.expand(key) {
                terms.entry(iri).or_default().push(value.clone());
            }
        }
        terms.extend(
            base.expand("publisher")
                .map(|iri| (iri, vec![publisher.as_str().into()])),
        );
        Self {
            entry,
            publisher,
            terms,
        }
    }
}

/// The scalars, as text, that `path` reaches through objects and any arrays on the way.
pub fn leaves(value: &Value, path: &[String]) -> Vec<String> {
    match (value, path.split_first()) {
        (Value::Array(items), _) => items.iter().flat_map(|item| leaves(item, path)).collect(),
        (_, Some((key, rest))) => value
            .get(key)
            .map_or(Vec::new(), |inner| leaves(inner, rest)),
        (Value::String(string), None) => vec![string.clone()],
        (Value::Number(_) | Value::Bool(_), None) => vec![value.to_string()],
        (Value::Null | Value::Object(_), None) => Vec::new(),
    }
}

fn words(text: &str) -> BTreeSet<String> {
    text.split(|c: char| !c.is_alphanumeric())
        .map(str::to_lowercase)
        .filter(|word| !word.is_empty() && !STOP_WORDS.contains(&word.as_str()))
        .collect()
}
