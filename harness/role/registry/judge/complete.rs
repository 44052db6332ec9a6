//! Rules that compare an answer with what the same request finds without its filter.

use std::collections::BTreeSet;

use serde_json::Value;

use super::evidence::Evidence;
use super::filter::is_recent;
use crate::record::quote;
use crate::role::registry::answer::{Item, member_of};
use crate::role::registry::assertion::Assertion;
use crate::role::registry::matches::Matches;
use crate::role::registry::topics::has_word;
use crate::rules::filter::Fit;
use crate::rules::response::Endpoint;

pub const CUT_SHORT: &str = "the answers were too long to compare to their end";
const NONE_DUE: &str = "the registry did not show an entry that fits this filter";

/// The entries that have to come back, by whether they did.
pub struct Due<'a> {
    pub found: Vec<&'a str>,
    pub missing: Vec<&'a str>,
}

impl<'a> Due<'a> {
    /// Those that fit the filter, both as published and as the registry shows them.
    pub fn of(e: &Evidence<'a>) -> Self {
        Self::among(e, |item, entry| fits(e, item, entry))
    }

    pub fn among(e: &Evidence<'a>, is_due: impl Fn(Item<'_>, &Value) -> bool) -> Self {
        let returned = e.answer.identifiers();
        let due = e.candidates().filter(|(item, entry)| is_due(*item, entry));
        let due = BTreeSet::from_iter(due.filter_map(|(item, _)| item.identifier()));
        let (found, missing) = due.into_iter().partition(|it| returned.contains(it));
        Self { found, missing }
    }

    /// Every entry that is due has come back, unless the answer merely stops early.
    pub fn came_back(&self, e: &Evidence<'_>, out: &mut Assertion) {
        let Some(matches) = e.matches.filter(|_| !self.missing.is_empty()) else {
            return out.needs(!self.found.is_empty(), NONE_DUE);
        };
        let (reached, is_whole) = (rank_reached(e, matches), is_under_cap(e, matches));
        let is_lost = |name: &&&str| match e.answer.ended() {
            true => is_whole,
            false => matches
                .place(name)
                .zip(reached)
                .is_some_and(|(own, it)| own.rank < it),
        };
        let lost = Vec::from_iter(self.missing.iter().filter(is_lost).take(10));
        if lost.is_empty() || self.stops_early(e, matches) {
            return out.unproven(CUT_SHORT);
        }
        let pointer = format!("/{}", member_of(e.asked.endpoint));
        let plain = quote(&matches.answer.call.members);
        for name in lost {
            let message = format!(
                "{} is missing, although it fits and {plain} finds it",
                quote(name)
            );
            out.breach(e.answer.last(), &pointer, message);
        }
    }

    /// There is a token for as long as entries are due.
    pub fn were_offered(&self, e: &Evidence<'_>, out: &mut Assertion) {
        let matches = e.matches.filter(|_| !self.missing.is_empty());
        if matches.is_some_and(|it| is_under_cap(e, it) && self.stops_early(e, it)) {
            let (shown, due) = (self.found.len(), self.found.len() + self.missing.len());
            let message = format!("no token after {shown} of at least {due} matches");
            out.breach(e.answer.last(), "/pageToken", message);
        }
        let tested = self.missing.is_empty() && !self.found.is_empty();
        out.needs(tested && !e.answer.later.is_empty(), super::walk::ONE_PAGE);
    }

    /// Whether it lacks only its end, as under a cap on pages or on a broad query (ruling A42). Such
    /// a cap may be lower for a smaller page, and may come before the filter.
    fn stops_early(&self, e: &Evidence<'_>, matches: &Matches) -> bool {
        let position = |name: &&str| matches.place(name).map(|it| it.position);
        let last_found = self.found.iter().filter_map(position).max();
        let is_end = last_found < self.missing.iter().filter_map(position).min();
        let is_full = e.count_on(e.answer.last()) == e.asked.page_limit();
        let is_broad = e.asked.endpoint == Endpoint::Search && !matches.is_narrow();
        e.answer.ended()
            && (last_found.is_some() || is_broad && e.asked.page_limit() < e.model.large)
            && (is_end && (is_full || is_broad) || is_full && !e.model.steady)
    }
}

pub fn fits(e: &Evidence<'_>, item: Item<'_>, entry: &Value) -> bool {
    let is_name = |key: &str| e.asked.endpoint == Endpoint::List && key == "displayName";
    e.asked.keys().iter().all(|it| match it.fit(entry) {
        Fit::Exact => matches!(it.fit(item.value), Fit::Exact | Fit::Unknown),
        Fit::Alike => is_name(&it.key.text),
        _ => false,
    }) && (e.asked.updated_after.is_none() || is_recent(e, entry) == Some(true))
}

/// A registry may cap its results without a word, so it has to have shown that it can return more.
fn is_under_cap(e: &Evidence<'_>, matches: &Matches) -> bool {
    e.answer.count() < matches.answer.count() || e.model.index.is_whole(e.answer)
}

/// How far down the ranking a walk has come that we did not follow to its end, if that is clear.
fn rank_reached(e: &Evidence<'_>, matches: &Matches) -> Option<f64> {
    let places = e
        .answer
        .items()
        .filter_map(|it| matches.place(it.identifier()?));
    let ranks = Vec::from_iter(places.map(|it| it.rank));
    let is_clear = (e.model.steady || e.asked.endpoint == Endpoint::List)
        && e.answer.last().status == 200
        && e.asked.order.is_none()
        && ranks.is_sorted();
    ranks.last().copied().filter(|_| is_clear)
}

/// A cut-off may be relative to the best match, so this holds only beside an entry that is due.
pub fn only_narrows(e: &Evidence<'_>, due: &Due<'_>, out: &mut Assertion) {
    let is_search = e.asked.endpoint == Endpoint::Search && !e.asked.is_merged();
    let matches = e
        .matches
        .filter(|it| is_search && it.is_exact && !due.found.is_empty());
    let Some((matches, text)) = matches.zip(e.asked.text) else {
        return out.unproven("it is not known what the text leaves out");
    };
    let text = text.to_lowercase();
    for item in e.answer.items() {
        let is_new = item
            .identifier()
            .is_some_and(|it| matches.place(it).is_none());
        let mut words = text.split(|it: char| !it.is_alphanumeric());
        let entry = is_new.then(|| e.model.index.earlier(item)).flatten();
        if entry.is_some_and(|entry| !words.any(|word| has_word(entry, word))) {
            let plain = quote(&matches.answer.call.members);
            out.breach_at(item, &format!("is not in the answer to {plain}"));
        }
    }
}
