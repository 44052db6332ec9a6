//! Our picture of a registry's content, pieced together from its own answers.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;

use super::answer::{Answer, DISTINGUISHING, Item, ItemKey, elements};
use super::known::Known;
use crate::catalogue::fixtures::PROBE_WORD;
use crate::rules::response::Endpoint;

/// The longest value of a registry's, in bytes, that we put into a request. Each result is compared
/// with what was asked, so a longer one would multiply the work.
pub const LONGEST_VALUE: usize = 1000;

#[derive(Default)]
pub struct Index {
    /// Each text whose search got a 200, in the order tried.
    searches: Vec<(String, Answer)>,
    list: Option<Answer>,
    /// By field: the buckets over the whole registry.
    pub facets: BTreeMap<&'static str, Vec<Bucket>>,
    /// The fullest form seen of each entry. `None` when one identifier has several versions.
    entries: BTreeMap<String, Option<Value>>,
    /// The entries that the operator vouches for, which take precedence over what was seen.
    known_entries: BTreeMap<String, Value>,
    /// Their identifiers in lower case, each with its own spelling and its place in the manifest.
    spellings: HashMap<String, (String, usize)>,
    /// The identifiers of the known entries that our peer holds, and the registry does not.
    pub at_peer: HashSet<String>,
    /// Whether the operator vouches for any.
    is_seeded: bool,
    /// The identifiers that stand for several entries (ruling A06).
    shared: HashSet<String>,
}

pub struct Bucket {
    pub value: String,
    pub count: Option<u64>,
}

impl Index {
    pub fn of(known: Option<&Known>) -> Self {
        let Some(known) = known else {
            return Self::default();
        };
        let entries = known.entries.iter();
        let named = entries.filter_map(|entry| Some((entry["identifier"].as_str()?, entry)));
        let mut index = Self {
            shared: repeated(named.map(|(identifier, _)| identifier)).collect(),
            is_seeded: true,
            ..Self::default()
        };
        index.vouch_for(known.entries.iter().filter(|it| known.has(it)).cloned());
        index
    }

    pub fn vouch_for(&mut self, entries: impl IntoIterator<Item = Value>) {
        for entry in entries {
            let name = entry["identifier"].as_str().unwrap_or_default().to_owned();
            let spelling = (name.clone(), self.known_entries.len());
            self.spellings.insert(name.to_lowercase(), spelling);
            self.known_entries.insert(name, entry);
        }
    }

    pub fn add_search(&mut self, text: String, answer: Answer) {
        self.remember(&answer);
        self.searches.push((text, answer));
    }

    pub fn set_list(&mut self, answer: Option<Answer>) {
        answer.iter().for_each(|answer| self.remember(answer));
        self.list = answer;
    }

    fn remember(&mut self, answer: &Answer) {
        let size = |entry: &Value| entry.as_object().map_or(0, |members| members.len());
        for page in answer.pages() {
            let items = page.items(answer.call.endpoint);
            self.shared
                .extend(repeated(items.filter_map(Item::identifier)));
        }
        for item in answer.items() {
            let Some(identifier) = item.identifier() else {
                continue;
            };
            let known = self.entries.entry(identifier.to_owned());
            let known = known.or_insert_with(|| Some(item.value.clone()));
            let Some(entry) = known else { continue };
            let differs = |term: &str| matches!((entry.get(term), item.value.get(term)), (Some(a), Some(b)) if a != b);
            if DISTINGUISHING.into_iter().any(differs) {
                self.shared.insert(identifier.to_owned());
                if differs("version") {
                    *known = None;
                }
            } else if size(item.value) > size(entry) {
                *entry = item.value.clone();
            }
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn entries(&self) -> impl Iterator<Item = &Value> {
        let (known, seen) = (&self.known_entries, self.entries.iter());
        let others = seen.filter(|(identifier, _)| !known.contains_key(*identifier));
        let own = known.iter().filter(|it| !self.at_peer.contains(it.0));
        own.map(|(_, entry)| entry)
            .chain(others.flat_map(|(_, entry)| entry))
    }

    pub fn of_peer(&self) -> impl Iterator<Item = &Value> {
        let known = self.known_entries.iter();
        known
            .filter(|it| self.at_peer.contains(it.0))
            .map(|it| it.1)
    }

    /// The fullest form of a result, which may itself be sparse.
    pub fn look_up<'a>(&'a self, item: Item<'a>) -> &'a Value {
        let seen = |name| self.entries.get(name)?.as_ref();
        let fullest = |name| self.known_entries.get(name).or_else(|| seen(name));
        let single = item.identifier().filter(|it| !self.shared.contains(*it));
        single.and_then(fullest).unwrap_or(item.value)
    }

    /// The entry as it was published, if it is known and no other has its identifier.
    pub fn published(&self, item: Item<'_>) -> Option<&Value> {
        let single = item.identifier().filter(|it| !self.shared.contains(*it));
        self.known_entries.get(single?)
    }

    /// The entry, if it was there when the survey was made.
    pub fn earlier(&self, item: Item<'_>) -> Option<&Value> {
        let name = item.identifier()?;
        let seen = || self.entries.get(name)?.as_ref();
        self.known_entries.get(name).or_else(seen)
    }

    /// The known identifier that differs from this one in letter case alone.
    pub fn respelled(&self, identifier: &str) -> Option<&str> {
        let (own, _) = self.spellings.get(&identifier.to_lowercase())?;
        (!self.known_entries.contains_key(identifier)).then_some(own)
    }

    /// Where a known entry stands in its manifest.
    pub fn position(&self, entry: &Value) -> Option<usize> {
        let spelling = self
            .spellings
            .get(&entry["identifier"].as_str()?.to_lowercase());
        spelling.map(|(_, position)| *position)
    }

    /// Whether it is an ordinary entry of ours or, where none is known, any entry.
    pub fn is_vouched_for(&self, entry: &Value) -> bool {
        !is_probe(entry) && (!self.is_seeded || self.position(entry).is_some())
    }

    /// Whether its identifier alone names it, and it is no probe, which has a case of its own.
    pub fn is_comparable(&self, item: Item<'_>) -> bool {
        item.identifier()
            .is_some_and(|it| !self.shared.contains(it))
            && !is_probe(self.look_up(item))
    }

    /// Whether a sparse result could be any of several entries.
    pub fn is_ambiguous(&self, item: Item<'_>) -> bool {
        let shared = |name| self.shared.contains(name);
        let lacks = |term| item.value.get(term).is_none();
        DISTINGUISHING.into_iter().any(lacks) && item.identifier().is_some_and(shared)
    }

    /// What names a result in any answer: its identifier, or its key where that is shared.
    pub fn identity<'a>(&self, item: Item<'a>) -> Option<ItemKey<'a>> {
        let identifier = item.identifier()?;
        Some(match self.shared.contains(identifier) {
            true => item.key(),
            false => [Some(identifier), None, None, None, None],
        })
    }

    pub fn searches(&self) -> impl DoubleEndedIterator<Item = (&str, &Answer)> {
        self.searches
            .iter()
            .map(|(text, answer)| (text.as_str(), answer))
    }

    pub fn list(&self) -> Option<&Answer> {
        self.list.as_ref()
    }

    /// The first of the texts that found the most, if any found something.
    pub fn broadest(&self) -> Option<(&str, &Answer)> {
        let with_results = self.searches().filter(|(_, answer)| answer.count() > 0);
        with_results.rev().max_by_key(|(_, answer)| answer.count())
    }

    /// Whether an answer surely holds every match.
    ///
    /// A registry may cap its results without a word (ruling A42), so it must have shown elsewhere
    /// that it can return more than this.
    pub fn is_whole(&self, answer: &Answer) -> bool {
        let most = match answer.call.endpoint {
            Endpoint::List => self.list(),
            _ => self.broadest().map(|(_, answer)| answer),
        };
        answer.ended() && answer.count() < most.map_or(0, Answer::count)
    }
}

pub fn is_probe(entry: &Value) -> bool {
    entry["representativeQueries"][0] == PROBE_WORD
}

fn repeated<'a>(names: impl Iterator<Item = &'a str>) -> impl Iterator<Item = String> {
    let mut seen = HashSet::new();
    names
        .filter(move |name| !seen.insert(*name))
        .map(str::to_owned)
}

/// The well-formed buckets of a facet.
pub fn buckets(facet: &Value) -> Vec<Bucket> {
    let read = |bucket: &Value| {
        Some(Bucket {
            value: bucket["value"].as_str()?.to_owned(),
            count: whole_number(&bucket["count"]),
        })
    };
    elements(&facet["buckets"]).filter_map(read).collect()
}

/// `80.0` is a whole number, as it is in JSON Schema.
pub fn whole_number(value: &Value) -> Option<u64> {
    let number = value
        .as_f64()
        .filter(|number| *number >= 0.0 && number.fract() == 0.0)?;
    Some(number as u64)
}
