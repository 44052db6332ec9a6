//! Checks the fixtures in a Search or List answer against those that a vector expects.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::shared::Shared;
use super::vector::Vector;
use crate::catalogue::fixtures::spelled;
use crate::record::quote;
use crate::role::registry::answer::{Answer, Item};
use crate::role::registry::assertion::Assertion;
use crate::role::registry::judge::{Due, Evidence, ONE_PAGE, TOO_FEW};

pub fn judge(shared: &Shared<'_>, vector: &Vector, e: &Evidence<'_>, out: &mut Assertion) {
    let answer = e.answer;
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

    let is_among = |item: Item<'_>, all: &dyn Fn(&str) -> bool| item.identifier().is_some_and(all);
    let due = Due::among(e, |item, _| is_among(item, &|it| expected.contains(it)));
    let mut offered = e.candidates();
    if !expected.is_empty()
        || !offered.any(|(item, _)| is_among(item, &|it| shared.fixtures.contains(it)))
    {
        due.came_back(e, out);
    }
    out.needs(!expect.once || !answer.later.is_empty(), ONE_PAGE);
    out.needs(expect.order.is_empty() || due.found.len() > 1, TOO_FEW);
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
