//! Checks the fixtures in a Search or List answer against those that a vector expects.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::shared::Shared;
use super::vector::Vector;
use crate::catalogue::fixtures::spelled;
use crate::record::quote;
use crate::role::registry::answer::{Answer, Item, Page, member_of};
use crate::role::registry::assertion::Assertion;
use crate::role::registry::check::{ONE_PAGE, TOO_FEW};

pub fn judge(
    shared: &Shared<'_>,
    vector: &Vector,
    answer: &Answer,
    plain: &Answer,
    out: &mut Assertion,
) {
    let spell = |names: &[String]| -> Vec<String> {
        let names = names.iter();
        names.map(|name| spelled(name, shared.edition)).collect()
    };
    let expect = &vector.expect;
    let expected: BTreeSet<String> = match &expect.entries {
        Some(names) => spell(names).into_iter().collect(),
        None => shared.fixtures.iter().cloned().collect(),
    };
    let either = spell(&expect.either);
    let mut seen = HashSet::new();
    for (name, item) in fixtures(shared, answer) {
        if !expected.contains(name) && !either.iter().any(|free| free == name) {
            out.breach_at(item, "does not fit the filter");
        } else if !seen.insert(item.key()) && expect.once {
            out.breach_at(item, "has come back before");
        }
    }
    in_order(shared, answer, &spell(&expect.order), out);

    let (offered, returned) = (shared.fixtures_in(plain), shared.fixtures_in(answer));
    let due = expected.iter().map(String::as_str);
    let (found, missing): (Vec<&str>, Vec<&str>) = due
        .filter(|name| offered.contains(name))
        .partition(|name| returned.contains(name));
    if is_whole(answer, plain) {
        let pointer = format!("/{}", member_of(answer.call.endpoint));
        for name in &missing {
            let (name, request) = (quote(name), quote(&plain.call.members));
            let message = format!("{name} is missing, although it fits and {request} returns it");
            out.breach(answer.last(), &pointer, message);
        }
    }

    out.needs(
        missing.is_empty() && answer.ended(),
        "the answer may have been cut short",
    );
    out.needs(
        !offered.is_empty() && (!found.is_empty() || expected.is_empty()),
        "without the filter, the registry returns none of the fixtures that this needs",
    );
    out.needs(!expect.once || !answer.later.is_empty(), ONE_PAGE);
    out.needs(expect.order.is_empty() || found.len() > 1, TOO_FEW);
}

pub fn steady(shared: &Shared<'_>, first: &Answer, again: &Answer, out: &mut Assertion) {
    let mut pairs = fixtures(shared, first).zip(fixtures(shared, again));
    let moved = pairs.find(|((before, _), (now, _))| before != now);
    if let Some(((before, _), (_, item))) = moved {
        let what = format!("stands where the same request had {}", quote(before));
        out.breach_at(item, &what);
    }
    out.needs(fixtures(shared, again).nth(1).is_some(), TOO_FEW);
}

/// Whether the answer holds every match, although a registry may cap its results (ruling A42). A
/// cap on results would have limited the unfiltered answer too, and a cap on pages would have left
/// the last page full.
fn is_whole(answer: &Answer, plain: &Answer) -> bool {
    let count = answer.count();
    let length = |page: &Page| page.items(answer.call.endpoint).count() as u64;
    let asked = answer.call.members["pageSize"].as_u64().unwrap_or(0);
    let served = plain.pages().map(length).max().unwrap_or(0);
    answer.ended() && count < plain.count() && length(answer.last()) < asked.min(served)
}

fn in_order(shared: &Shared<'_>, answer: &Answer, order: &[String], out: &mut Assertion) {
    let ranks: HashMap<&str, usize> = order.iter().map(String::as_str).zip(0..).collect();
    let ranked: Vec<_> = fixtures(shared, answer)
        .filter_map(|(name, item)| Some((ranks.get(name)?, name, item)))
        .collect();
    let mut neighbours = ranked.iter().zip(ranked.iter().skip(1));
    if let Some(((_, before, _), (_, _, item))) = neighbours.find(|(a, b)| a.0 > b.0) {
        out.breach_at(*item, &format!("belongs before {}", quote(before)));
    }
}

fn fixtures<'a>(
    shared: &Shared<'_>,
    answer: &'a Answer,
) -> impl Iterator<Item = (&'a str, Item<'a>)> {
    let named = answer.items();
    let named = named.filter_map(|item| Some((item.identifier()?, item)));
    named.filter(|(name, _)| shared.fixtures.contains(*name))
}
