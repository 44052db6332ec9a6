//! Holds the fixtures in a Search or List answer against those that a vector expects.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{Table, Vector};
use crate::catalogue::fixtures::spelled;
use crate::record::quote;
use crate::role::registry::answer::{Answer, Item, Page, member_of};
use crate::role::registry::evidence::{Checked, Fault};

pub fn judge<'a>(
    table: &Table<'_>,
    vector: &Vector,
    answer: &'a Answer,
    plain: &Answer,
) -> Checked<'a> {
    let spell = |names: &[String]| -> Vec<String> {
        let names = names.iter();
        names.map(|name| spelled(name, table.edition)).collect()
    };
    let expect = &vector.expect;
    let expected: BTreeSet<String> = match &expect.entries {
        Some(names) => spell(names).into_iter().collect(),
        None => table.fixtures.iter().cloned().collect(),
    };
    let either = spell(&expect.either);
    let mut faults = Vec::new();
    let mut seen = HashSet::new();
    for (name, item) in fixtures(table, answer) {
        if !expected.contains(name) && !either.iter().any(|free| free == name) {
            faults.push(blame(item, "does not fit the filter"));
        } else if !seen.insert(item.key()) && expect.once {
            faults.push(blame(item, "has come back before"));
        }
    }
    faults.extend(out_of_order(table, answer, &spell(&expect.order)));

    let (offered, returned) = (table.fixtures_in(plain), table.fixtures_in(answer));
    let due = expected.iter().map(String::as_str);
    let (found, missing): (Vec<&str>, Vec<&str>) = due
        .filter(|name| offered.contains(name))
        .partition(|name| returned.contains(name));
    if is_whole(answer, plain) {
        let pointer = format!("/{}", member_of(answer.call.endpoint));
        faults.extend(missing.iter().map(|name| {
            let (name, request) = (quote(name), quote(&plain.call.members));
            let message = format!("{name} is missing, although it fits and {request} returns it");
            Fault::new(answer.last(), &pointer, message)
        }));
    }

    let doubt = if !missing.is_empty() || !answer.ended() {
        Some("the answer may have been cut short")
    } else if offered.is_empty() || (found.is_empty() && !expected.is_empty()) {
        Some("without the filter, the registry returns none of the fixtures that this needs")
    } else if expect.once && answer.later.is_empty() {
        Some("there was no second page")
    } else if !expect.order.is_empty() && found.len() < 2 {
        Some("there are too few entries to have an order")
    } else {
        None
    };
    Checked::of(faults, doubt.is_none(), doubt.unwrap_or_default())
}

pub fn steady<'a>(table: &Table<'_>, first: &Answer, again: &'a Answer) -> Checked<'a> {
    let mut pairs = fixtures(table, first).zip(fixtures(table, again));
    let moved = pairs.find(|((before, _), (now, _))| before != now);
    let fault = moved.map(|((before, _), (_, item))| {
        let what = format!("stands where the same request had {}", quote(before));
        blame(item, &what)
    });
    let tested = fixtures(table, again).nth(1).is_some();
    let doubt = "there are too few entries to have an order";
    Checked::of(Vec::from_iter(fault), tested, doubt)
}

/// Whether no silent cap can have ended the walk (ruling A42). A cap on results would have held
/// the unfiltered walk too, and a cap on pages leaves the last one full.
fn is_whole(answer: &Answer, plain: &Answer) -> bool {
    let count = answer.items().count();
    let length = |page: &Page| page.items(answer.call.endpoint).count() as u64;
    let asked = answer.call.members["pageSize"].as_u64().unwrap_or(0);
    let served = plain.pages().map(length).max().unwrap_or(0);
    answer.ended() && count < plain.items().count() && length(answer.last()) < asked.min(served)
}

fn out_of_order<'a>(table: &Table<'_>, answer: &'a Answer, order: &[String]) -> Option<Fault<'a>> {
    let ranks: HashMap<&str, usize> = order.iter().map(String::as_str).zip(0..).collect();
    let ranked: Vec<_> = fixtures(table, answer)
        .filter_map(|(name, item)| Some((ranks.get(name)?, name, item)))
        .collect();
    let mut neighbours = ranked.iter().zip(ranked.iter().skip(1));
    let ((_, before, _), (_, _, item)) = neighbours.find(|(a, b)| a.0 > b.0)?;
    Some(blame(*item, &format!("belongs before {}", quote(before))))
}

fn fixtures<'a>(
    table: &Table<'_>,
    answer: &'a Answer,
) -> impl Iterator<Item = (&'a str, Item<'a>)> {
    let named = answer.items();
    let named = named.filter_map(|item| Some((item.identifier()?, item)));
    named.filter(|(name, _)| table.fixtures.contains(*name))
}

fn blame<'a>(item: Item<'a>, what: &str) -> Fault<'a> {
    let message = format!("{} {what}", quote(&item.identifier()));
    Fault::new(item.page, item.pointer(), message)
}
