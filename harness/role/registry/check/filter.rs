//! Checks on which entries an answer holds.
//!
//! Relevance belongs to the registry (ruling A42), so an entry only counts as missing when the
//! registry's own answer to a wider request had it.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::catalogue::Condition;
use crate::record::quote;
use crate::role::registry::answer::{Answer, Item, member_of};
use crate::role::registry::evidence::{Checked, Fault};
use crate::role::registry::index::{Index, buckets};
use crate::rules::filter::{Constraint, Filter, Fit};
use crate::rules::json::child;
use crate::rules::response::Endpoint;

const CUT_SHORT: &str = "the answers were too long to compare to their end";

#[derive(Clone, Copy)]
pub struct Rigour {
    /// A value that merely holds the wanted one is a mismatch too.
    pub exactly: bool,
    /// Look at the pages after the first.
    pub later: bool,
    pub live: bool,
}

pub fn obeys<'a>(
    answer: &'a Answer,
    stated: Option<Value>,
    rigour: Rigour,
    index: &Index,
) -> Checked<'a> {
    let query = stated.map_or_else(
        || answer.call.members["query"].clone(),
        |filter| json!({"filter": filter}),
    );
    let filter = Filter::of(&query);
    if answer.call.endpoint == Endpoint::Explore {
        return buckets_obey(answer, &filter);
    }
    let wrong = |fit| fit == Fit::Contradicts || (rigour.exactly && fit == Fit::Loose);
    let fault = |item: Item<'a>, constraint: &Constraint| {
        let shown = constraint.fit(item.value) != Fit::Unknown;
        let entry = if shown {
            item.value
        } else {
            index.look_up(item)
        };
        wrong(constraint.fit(entry)).then(|| {
            let (key, wanted) = (&constraint.key, quote(&constraint.values));
            let (name, held) = (quote(&item.identifier()), quote(&key.values(entry)));
            let message = format!("asked for {} = {wanted}, but {name} has {held}", key.text);
            Fault {
                condition: (!shown && rigour.live).then_some(Condition::LookedUp),
                ..Fault::new(item.page, item.pointer(), message)
            }
        })
    };
    let pages = || answer.pages().skip(usize::from(rigour.later));
    let items = || pages().flat_map(|page| page.items(answer.call.endpoint));
    let faults = items().filter_map(|item| {
        filter
            .constraints
            .iter()
            .find_map(|constraint| fault(item, constraint))
    });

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
        && (!rigour.later || items().next().is_some());
    Checked::of(
        faults.collect(),
        tested,
        "the registry did not show an entry that this filter must hold back",
    )
}

fn buckets_obey<'a>(answer: &'a Answer, filter: &Filter) -> Checked<'a> {
    let (mut faults, mut tested) = (Vec::new(), false);
    for constraint in &filter.constraints {
        let field = &constraint.key.text;
        for bucket in buckets(&answer.first.body["facets"][field]) {
            tested = true;
            if bucket.count != Some(0) && constraint.fit_value(&bucket.value) == Fit::Contradicts {
                let (wanted, got) = (quote(&constraint.values), quote(&bucket.value));
                let message = format!("asked for {field} = {wanted}, but there is a bucket {got}");
                faults.push(Fault::new(&answer.first, child("/facets", field), message));
            }
        }
    }
    Checked::of(faults, tested, "the filtered facet has no bucket")
}

pub fn finds<'a>(answer: &'a Answer, plain: &Answer, some: bool, index: &Index) -> Checked<'a> {
    let filter = Filter::of(&answer.call.members["query"]);
    let due = plain
        .items()
        .filter(|item| filter.fit(index.look_up(*item)) == Fit::Exact);
    let returned = answer.identifiers();
    let (found, missing): (Vec<&str>, Vec<&str>) = due
        .filter_map(Item::identifier)
        .partition(|identifier| returned.contains(identifier));
    match (found.is_empty(), missing.is_empty()) {
        (true, true) => {
            Checked::Unproven("the registry did not show an entry that fits this filter")
        }
        (false, _) if some => Checked::Held,
        (false, true) => Checked::Held,
        _ if index.is_whole(answer) => lacks(
            answer,
            &missing,
            "fits the filter, and the same text finds it without one",
        ),
        _ => Checked::Unproven(CUT_SHORT),
    }
}

pub fn same<'a>(answer: &'a Answer, other: &Answer, index: &Index) -> Checked<'a> {
    let ours = BTreeSet::from_iter(answer.items().filter_map(|item| index.identity(item)));
    let theirs = BTreeSet::from_iter(other.items().filter_map(|item| index.identity(item)));
    let missing = theirs.difference(&ours);
    let missing: Vec<&str> = missing.filter_map(|[identifier, ..]| *identifier).collect();
    if !missing.is_empty() && index.is_whole(answer) {
        return lacks(
            answer,
            &missing,
            &format!("is in the answer to {}", quote(&other.call.members)),
        );
    }
    let extra = answer.items().filter(|item| {
        index
            .identity(*item)
            .is_some_and(|id| !theirs.contains(&id))
    });
    let extra = extra.filter(|_| index.is_whole(other)).map(|item| {
        let (name, request) = (quote(&item.identifier()), quote(&other.call.members));
        Fault::new(
            item.page,
            item.pointer(),
            format!("{name} is not in the answer to {request}"),
        )
    });
    let doubt = if ours.is_empty() && theirs.is_empty() {
        "both answers are empty"
    } else {
        CUT_SHORT
    };
    let tested = ours == theirs && !ours.is_empty() && answer.ended() && other.ended();
    Checked::of(extra.collect(), tested, doubt)
}

pub fn differs<'a>(answer: &'a Answer, other: &Answer, plain: &Answer) -> Checked<'a> {
    let narrowed = other.identifiers();
    if narrowed.is_empty() || narrowed == plain.identifiers() {
        return Checked::Unproven("the filter to compare with did not narrow the results");
    }
    // Matching nothing is right, and ignoring the key is another requirement's concern.
    let returned = answer.identifiers();
    if returned.is_empty() || returned == plain.identifiers() {
        return Checked::Held;
    }
    let message = format!(
        "the key stands for a term that no entry has, yet it picks out {} results",
        returned.len()
    );
    Checked::broken(&answer.first, "/results", message)
}

pub fn found_by<'a>(answer: &'a Answer, others: &[&Answer], identifier: &Value) -> Checked<'a> {
    let answers = || others.iter().copied().chain([answer]);
    if answers()
        .flat_map(Answer::items)
        .any(|item| item.value["identifier"] == *identifier)
    {
        return Checked::Held;
    }
    if !answers().all(Answer::ended) {
        return Checked::Unproven(CUT_SHORT);
    }
    Checked::broken(
        &answer.first,
        "/results",
        format!("none of its own queries finds {}", quote(identifier)),
    )
}

fn lacks<'a>(answer: &'a Answer, missing: &[&str], although: &str) -> Checked<'a> {
    let pointer = format!("/{}", member_of(answer.call.endpoint));
    let fault = |identifier| {
        let message = format!("{} is missing, although it {although}", quote(identifier));
        Fault::new(&answer.first, &pointer, message)
    };
    Checked::Broken(missing.iter().map(fault).collect())
}
