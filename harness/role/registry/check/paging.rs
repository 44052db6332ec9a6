//! Checks on tokens and on order (ARD 0.91 §5.3.2 and §5.3.4; ruling A38).

use std::collections::{HashMap, HashSet};

use crate::record::quote;
use crate::role::registry::answer::{Answer, Item, Page};
use crate::role::registry::assertion::Assertion;
use crate::role::registry::index::Index;
use crate::role::registry::session::STUCK_PAGES;

pub const ONE_PAGE: &str = "there was no second page";
pub const TOO_FEW: &str = "there are too few entries to have an order";

pub fn has_token(answer: &Answer, full: &Answer, out: &mut Assertion) {
    let (shown, known) = (answer.count(), full.count());
    if known <= shown {
        out.unproven("the registry did not show more matches than fit this page")
    } else if !answer.first.has_more() {
        let message = format!("no token after {shown} of at least {known} matches");
        out.breach(&answer.first, "/pageToken", message)
    }
}

pub fn advances(answer: &Answer, index: &Index, out: &mut Assertion) {
    let keys = |page| Vec::from_iter(Page::items(page, answer.call.endpoint).map(Item::key));
    // Entries with one identifier look the same when sparse, and only the token shows the progress.
    let moved_on = |before: &Page, page: &Page| {
        let mut items = page.items(answer.call.endpoint);
        page.token() != before.token() && items.all(|item| index.is_ambiguous(item))
    };
    for (before, page) in answer.pages().zip(&answer.later) {
        let message = match page.status {
            200 if keys(page).is_empty() || keys(page) != keys(before) => continue,
            200 if moved_on(before, page) => continue,
            200 => "the token led to the same page again".to_owned(),
            status => format!(
                "the registry's own token got {status}: {}",
                quote(&page.body)
            ),
        };
        return out.breach(page, "", message);
    }
    out.needs(!answer.later.is_empty(), ONE_PAGE);
}

pub fn no_repeats(answer: &Answer, index: &Index, out: &mut Assertion) {
    let mut first_seen = HashMap::new();
    for item in answer.items() {
        let page = &item.page.exchange;
        let is_distinct = item.identifier().is_some() && !index.is_ambiguous(item);
        if is_distinct && *first_seen.entry(item.key()).or_insert(page) != page {
            out.breach_at(item, "was on an earlier page too");
        }
    }
    out.needs(!answer.later.is_empty(), ONE_PAGE);
    let tested = !answer.items().all(|item| index.is_ambiguous(item));
    let reason = "the results do not show which entry each of them is";
    out.needs(tested, reason);
}

pub fn ends(answer: &Answer, out: &mut Assertion) {
    if answer.stuck {
        let message = format!("{STUCK_PAGES} pages in a row brought a token and no new entry");
        return out.breach(answer.last(), "/pageToken", message);
    }
    out.needs(answer.ended(), "there were more pages than we follow")
}

pub fn ranked(answer: &Answer, out: &mut Assertion) {
    let scores = |page| {
        Page::items(page, answer.call.endpoint).filter_map(|item| item.value["score"].as_f64())
    };
    let mut tested = false;
    for (previous, page) in answer.pages().zip(&answer.later) {
        let (Some(before), Some(after)) = (scores(previous).last(), scores(page).next()) else {
            continue;
        };
        tested = true;
        if after > before {
            let message = format!("the score rises from {before} on the page before to {after}");
            out.breach(page, "/results/0/score", message);
        }
    }
    out.needs(tested, "there was no second page with scores");
}

/// A live index may change once, so there every repeat has to differ from the one before.
pub fn steady(answer: &Answer, earlier: &[&Answer], live: bool, out: &mut Assertion) {
    let answers: Vec<&Answer> = earlier.iter().copied().chain([answer]).collect();
    let pairs = || answers.iter().zip(answers.iter().skip(1));
    let changes = pairs()
        .filter(|(a, b)| !a.items().map(Item::key).eq(b.items().map(Item::key)))
        .count();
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
