//! Checks on which entries an answer holds.
//!
//! The registry decides what is relevant (ruling A42), so an entry only counts as missing when the
//! registry's own answer to a wider request had it.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::Looking;
use crate::catalogue::Condition;
use crate::record::quote;
use crate::role::registry::answer::{Answer, Item, member_of};
use crate::role::registry::assertion::Assertion;
use crate::role::registry::index::{Index, buckets};
use crate::rules::filter::{Filter, Fit};
use crate::rules::json::child;
use crate::rules::response::Endpoint;

const CUT_SHORT: &str = "the answers were too long to compare to their end";

/// With `exactly`, a value that merely holds the wanted one is a mismatch too. With `later`, only
/// the pages after the first are looked at.
pub fn obeys(
    looking: Looking<'_>,
    stated: Option<Value>,
    exactly: bool,
    later: bool,
    out: &mut Assertion,
) {
    let (answer, index) = (looking.answer, &looking.facts.survey.index);
    let query = match stated {
        Some(filter) => &json!({"filter": filter}),
        None => &answer.call.members["query"],
    };
    let filter = Filter::of(query);
    if answer.call.endpoint == Endpoint::Explore {
        return buckets_obey(answer, &filter, out);
    }
    let wrong = |fit| fit == Fit::Contradicts || (exactly && fit == Fit::Loose);
    let pages = || answer.pages().skip(usize::from(later));
    let items = || pages().flat_map(|page| page.items(answer.call.endpoint));
    for item in items() {
        for constraint in &filter.constraints {
            let shown = constraint.fit(item.value) != Fit::Unknown;
            let entry = match shown {
                true => item.value,
                false => index.look_up(item),
            };
            if wrong(constraint.fit(entry)) {
                let (key, wanted) = (&constraint.key, quote(&constraint.values));
                let (name, held) = (quote(&item.identifier()), quote(&key.values(entry)));
                let message = format!("asked for {} = {wanted}, but {name} has {held}", key.text);
                let condition = (!shown && looking.live).then_some(Condition::LookedUp);
                out.breach_when(condition, item.page, &item.pointer(), message);
                break;
            }
        }
    }

    // The filter was put to the test only if the request without it has something to hold back.
    let unfiltered = match answer.call.endpoint {
        Endpoint::List => index.list(),
        _ => index
            .searches()
            .find(|(text, _)| query["text"] == *text)
            .map(|(_, answer)| answer),
    };
    let mut candidates = unfiltered.into_iter().flat_map(Answer::items);
    let tested = candidates.any(|item| wrong(filter.fit(index.look_up(item))))
        && (!later || items().next().is_some());
    let reason = "the registry did not show an entry that this filter must hold back";
    out.needs(tested, reason)
}

fn buckets_obey(answer: &Answer, filter: &Filter, out: &mut Assertion) {
    let mut tested = false;
    for constraint in &filter.constraints {
        let field = &constraint.key.text;
        for bucket in buckets(&answer.first.body["facets"][field]) {
            tested = true;
            if bucket.count != Some(0) && constraint.fit_value(&bucket.value) == Fit::Contradicts {
                let (wanted, got) = (quote(&constraint.values), quote(&bucket.value));
                let message = format!("asked for {field} = {wanted}, but there is a bucket {got}");
                out.breach(&answer.first, &child("/facets", field), message);
            }
        }
    }
    out.needs(tested, "the filtered facet has no bucket")
}

pub fn finds(answer: &Answer, plain: &Answer, some: bool, index: &Index, out: &mut Assertion) {
    let filter = Filter::of(&answer.call.members["query"]);
    let due = plain
        .items()
        .filter(|item| filter.fit(index.look_up(*item)) == Fit::Exact);
    let returned = answer.identifiers();
    let (found, missing): (Vec<&str>, Vec<&str>) = due
        .filter_map(Item::identifier)
        .partition(|identifier| returned.contains(identifier));
    if missing.is_empty() || (some && !found.is_empty()) {
        let reason = "the registry did not show an entry that fits this filter";
        out.needs(!found.is_empty(), reason);
    } else if index.is_whole(answer) {
        let although = "fits the filter, and the same text finds it without one";
        lacks(answer, &missing, although, out);
    } else {
        out.unproven(CUT_SHORT);
    }
}

pub fn same(answer: &Answer, other: &Answer, index: &Index, out: &mut Assertion) {
    let ours = BTreeSet::from_iter(answer.items().filter_map(|item| index.identity(item)));
    let theirs = BTreeSet::from_iter(other.items().filter_map(|item| index.identity(item)));
    let missing = theirs.difference(&ours);
    let missing: Vec<&str> = missing.filter_map(|[identifier, ..]| *identifier).collect();
    let in_other = format!("in the answer to {}", quote(&other.call.members));
    if !missing.is_empty() && index.is_whole(answer) {
        return lacks(answer, &missing, &format!("is {in_other}"), out);
    }
    if index.is_whole(other) {
        let is_extra = |it: &Item<'_>| index.identity(*it).is_some_and(|id| !theirs.contains(&id));
        for item in answer.items().filter(is_extra) {
            out.breach_at(item, &format!("is not {in_other}"));
        }
    }
    out.needs(ours.len() + theirs.len() > 0, "both answers are empty");
    out.needs(ours == theirs && answer.ended() && other.ended(), CUT_SHORT);
}

pub fn differs(answer: &Answer, other: &Answer, plain: &Answer, out: &mut Assertion) {
    let narrowed = other.identifiers();
    if narrowed.is_empty() || narrowed == plain.identifiers() {
        return out.unproven("the filter to compare with did not narrow the results");
    }
    // Matching nothing is right, and another requirement covers ignoring the key.
    let returned = answer.identifiers();
    if returned.is_empty() || returned == plain.identifiers() {
        return;
    }
    let message = format!(
        "the key stands for a term that no entry has, yet it picks out {} results",
        returned.len()
    );
    out.breach(&answer.first, "/results", message)
}

pub fn found_by(answer: &Answer, others: &[&Answer], identifier: &Value, out: &mut Assertion) {
    let answers = || others.iter().copied().chain([answer]);
    let mut items = answers().flat_map(Answer::items);
    if items.any(|item| item.value["identifier"] == *identifier) {
        return;
    }
    if !answers().all(Answer::ended) {
        return out.unproven(CUT_SHORT);
    }
    let message = format!("none of its own queries finds {}", quote(identifier));
    out.breach(&answer.first, "/results", message);
}

fn lacks(answer: &Answer, missing: &[&str], although: &str, out: &mut Assertion) {
    let pointer = format!("/{}", member_of(answer.call.endpoint));
    for identifier in missing {
        let message = format!("{} is missing, although it {although}", quote(identifier));
        out.breach(&answer.first, &pointer, message);
    }
}
