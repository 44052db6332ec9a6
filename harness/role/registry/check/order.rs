//! Checks on tokens and order, mostly against the answer to another step (rulings A38 and A48).

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::record::quote;
use crate::role::registry::answer::{Answer, Item, member_of};
use crate::role::registry::assertion::Assertion;
use crate::role::registry::index::Index;
use crate::role::registry::judge::TOO_FEW;

pub fn has_token(answer: &Answer, full: &Answer, out: &mut Assertion) {
    let (shown, known) = (answer.count(), full.count());
    if known <= shown {
        out.unproven("the registry did not show more matches than fit this page")
    } else if !answer.first.has_more() {
        let message = format!("no token after {shown} of at least {known} matches");
        out.breach(&answer.first, "/pageToken", message)
    }
}

/// A live index may change once, so there every repeat has to differ from the one before.
pub fn steady(
    answer: &Answer,
    earlier: &[&Answer],
    index: &Index,
    live: bool,
    out: &mut Assertion,
) {
    let answers: Vec<&Answer> = earlier.iter().copied().chain([answer]).collect();
    let pairs = || answers.iter().zip(answers.iter().skip(1));
    // An entry that has just arrived pushes others off the page, but changes no order.
    let has_changed = |(a, b): &(&&Answer, &&Answer)| {
        let [a, b] = [a, b].map(|it| it.items().filter(|item| index.earlier(*item).is_some()));
        a.zip(b).any(|(a, b)| a.key() != b.key())
    };
    let changes = pairs().filter(has_changed).count();
    let resized = pairs().any(|(a, b)| a.first.body["total"] != b.first.body["total"]);
    if changes == 0 {
        out.needs(answer.items().nth(1).is_some(), TOO_FEW)
    } else if live && (resized || changes < earlier.len()) {
        out.unproven("the registry's answers changed while we compared them")
    } else {
        let message = format!(
            "the same request, sent {} times, changed its order {changes} times",
            answers.len()
        );
        out.breach(&answer.first, "/items", message)
    }
}

pub fn reversed(answer: &Answer, other: &Answer, out: &mut Assertion) {
    let places: HashMap<_, usize> = other.items().map(Item::key).zip(0..).collect();
    // Entries with equal names may stand in any order, so keep one of each name.
    let mut names = HashSet::new();
    let named = answer.items().filter(|item| {
        let name = item.value["displayName"].as_str().map(str::to_lowercase);
        name.is_none_or(|name| names.insert(name))
    });
    let named: Vec<Item<'_>> = named.collect();
    let shared = Vec::from_iter(named.iter().filter_map(|item| places.get(&item.key())));
    if shared.first() < shared.last() {
        let message = "the entries stand in the same order as without `DESC`";
        out.breach(&answer.first, "/items", message);
    }
    out.needs(named.len() > 1, TOO_FEW)
}

pub fn among_first(answer: &Answer, identifier: &Value, k: usize, out: &mut Assertion) {
    let place = answer
        .items()
        .position(|it| it.value["identifier"] == *identifier);
    let (name, count) = (quote(identifier), answer.count());
    let found = match place {
        Some(place) if place < k => return,
        Some(place) => format!("it is number {}", place + 1),
        None if count >= k || answer.ended() => format!("it is not among the {count} returned"),
        None => {
            return out.unproven("fewer than `k` entries were read; raise `pageSize` or `pages`");
        }
    };
    let message = format!("expected {name} among the first {k}, but {found}");
    out.breach(
        &answer.first,
        &format!("/{}", member_of(answer.call.endpoint)),
        message,
    );
}
