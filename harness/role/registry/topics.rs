//! Words that only a few entries have, and the kinds of text in which they are asked for.
//!
//! All the entries of such a word fit into any top-k, so even a registry whose ranking varies
//! finds them every time.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::index::Index;
use super::queries::representative;
use crate::catalogue::fixtures::is_clustered;

/// The most entries that a narrow query may match.
pub const NARROW: usize = 20;
const WORDS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum TextKind {
    Word,
    /// With punctuation or a line break.
    Sentence,
    OtherScript,
    UpperCase,
}

pub struct Topic {
    pub text: String,
    pub word: String,
    pub kind: TextKind,
}

/// Each has the number of the word that `{}` stands for. That cluster has the text's other words too,
/// for the sake of a registry that wants every word to match. `{other}` is another cluster's word,
/// which shows a registry that reads only a part of the text.
const TEXTS: [(usize, TextKind, &str); 5] = [
    (0, TextKind::Sentence, "{other}, anything on {}, please?"),
    (0, TextKind::Sentence, "{}\nplease"),
    (1, TextKind::OtherScript, "{} می\u{200c}خواهم"),
    (2, TextKind::OtherScript, "{other} 海岸 берег {}"),
    (1, TextKind::UpperCase, "{other} {}"),
];

pub fn of(index: &Index) -> Vec<Topic> {
    let words = narrow_words(index);
    let topic = |word: &String, kind, text| Topic {
        text,
        word: word.clone(),
        kind,
    };
    let plain = words.iter().map(|it| topic(it, TextKind::Word, it.clone()));
    let nth = |number: usize| words.get(number % words.len().max(1));
    let worded = TEXTS.iter().filter_map(|&(number, kind, text)| {
        let (word, other) = nth(number).zip(nth(number + 1))?;
        let text = text.replace("{other}", other).replace("{}", word);
        let is_upper = kind == TextKind::UpperCase;
        Some(topic(
            word,
            kind,
            if is_upper { text.to_uppercase() } else { text },
        ))
    });
    plain.chain(worded).collect()
}

/// The words with the most entries below the limit, no two of which share an entry.
fn narrow_words(index: &Index) -> Vec<String> {
    let mut owners: BTreeMap<String, Vec<&Value>> = BTreeMap::new();
    for entry in index.entries().filter(|it| index.is_vouched_for(it)) {
        for word in words_of(entry) {
            owners.entry(word).or_default().push(entry);
        }
    }
    let mut owners = Vec::from_iter(owners);
    owners.retain(|(word, all)| {
        (3..40).contains(&word.len()) && word.is_ascii() && (2..=NARROW).contains(&all.len())
    });
    let in_cluster = |it: &&Value| it["identifier"].as_str().is_some_and(is_clustered);
    let in_a_name = |word: &str, it: &&Value| words(&it["displayName"]).any(|it| it == word);
    owners.sort_by_cached_key(|(word, all)| {
        let is_name = all.iter().any(|it| in_a_name(word, it));
        std::cmp::Reverse((is_name, all.iter().all(in_cluster), all.len()))
    });
    let (mut taken, mut chosen) = (BTreeSet::new(), Vec::new());
    for (word, all) in owners {
        let names = BTreeSet::from_iter(all.iter().map(|it| it["identifier"].as_str()));
        if chosen.len() < WORDS && names.is_disjoint(&taken) {
            taken.extend(names);
            chosen.push((all.first().map(|it| index.position(it)), word));
        }
    }
    chosen.sort();
    chosen.into_iter().map(|(_, word)| word).collect()
}

pub fn has_word(entry: &Value, word: &str) -> bool {
    words_of(entry).contains(word)
}

/// A sparse entry has only the name in its identifier to go by.
fn words_of(entry: &Value) -> BTreeSet<String> {
    let queries = representative(entry).flat_map(split);
    let mut all = BTreeSet::from_iter(queries.chain(words(&entry["displayName"])));
    if all.is_empty() {
        let identifier = entry["identifier"].as_str().unwrap_or_default();
        all.extend(identifier.rsplit(':').take(1).flat_map(split));
    }
    all
}

fn words(text: &Value) -> impl Iterator<Item = String> {
    split(text.as_str().unwrap_or_default())
}

fn split(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|it: char| !it.is_alphanumeric());
    words.filter(|it| !it.is_empty()).map(str::to_lowercase)
}
