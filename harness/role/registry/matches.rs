//! What a request without a filter found, and how much of that can be relied on.
//!
//! The registry decides what is relevant (ruling A42), so an entry is only ever expected because
//! the registry's own answer to a wider request had it.

use std::collections::{BTreeSet, HashMap};

use super::answer::{Answer, Item};
use super::index::Index;
use super::topics::{NARROW, has_word};
use crate::rules::response::Endpoint;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    List,
    Text(String),
    /// A text under `auto`, for which our peer has entries too.
    Merged(String),
}

pub struct Matches {
    pub answer: Answer,
    /// The entries that it will find again. A ranking that varies may lose any entry of a broad
    /// query, so there these are only the few that have the text's own word.
    pub sure: BTreeSet<String>,
    /// Whether it will find no other entry.
    pub is_exact: bool,
    places: HashMap<String, Place>,
}

#[derive(Clone, Copy)]
pub struct Place {
    pub position: usize,
    /// Lower is earlier. Entries of equal rank may stand in any order.
    pub rank: f64,
}

impl Matches {
    pub fn new(answer: Answer, word: Option<&str>, steady: bool, index: &Index) -> Self {
        let is_list = answer.call.endpoint == Endpoint::List;
        let mut places = HashMap::new();
        for (position, item) in answer.items().enumerate() {
            let rank = match is_list {
                true => position as f64,
                false => -item.value["score"].as_f64().unwrap_or_default(),
            };
            if let Some(identifier) = item.identifier() {
                let place = places.entry(identifier.to_owned());
                place.or_insert(Place { position, rank });
            }
        }
        let mut sure = Vec::from_iter(answer.items().filter(|it| index.is_comparable(*it)));
        if !(steady || is_list) {
            let is_own = |entry| word.is_some_and(|word| has_word(entry, word));
            let is_narrow = index.entries().filter(|it| is_own(it)).count() <= NARROW;
            sure.retain(|item| is_narrow && is_own(index.look_up(*item)));
        }
        let is_whole = match is_list {
            true => answer.ended(),
            false => steady && index.is_whole(&answer),
        };
        let sure = sure.into_iter().filter_map(Item::identifier);
        Self {
            sure: sure.map(str::to_owned).collect(),
            is_exact: is_whole,
            places,
            answer,
        }
    }

    pub fn place(&self, identifier: &str) -> Option<Place> {
        self.places.get(identifier).copied()
    }

    pub fn is_narrow(&self) -> bool {
        self.sure.len() <= NARROW
    }

    /// Whether the same request, sent again, leaves a breach in `judged` unexplained. Other entries
    /// may come and go, as long as `judged` has none of them.
    pub fn still_hold(&self, again: &Answer, judged: &Answer) -> bool {
        let found = again.identifiers();
        let is_known = |identifier: &&str| self.places.contains_key(*identifier);
        let is_apart = self.is_narrow() && !self.is_exact
            || judged.call.endpoint != Endpoint::Explore
                && judged.identifiers().iter().all(is_known);
        self.sure.iter().all(|it| found.contains(it.as_str()))
            && (is_apart || again.fingerprint() == self.answer.fingerprint())
    }
}
