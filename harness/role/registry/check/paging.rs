//! Checks on tokens and on order (ARD 0.91 §5.3.2 and §5.3.4; ruling A38).

use std::collections::{HashMap, HashSet};

use crate::record::quote;
use crate::role::registry::answer::{Answer, Item, Page};
use crate::role::registry::evidence::{Checked, Fault};
use crate::role::registry::index::Index;
use crate::role::registry::session::BARREN_PAGES;

const ONE_PAGE: &str = "there was no second page";

pub fn has_token<'a>(answer: &'a Answer, full: &Answer) -> Checked<'a> {
    let (shown, known) = (answer.items().count(), full.items().count());
    if known <= shown {
        Checked::Unproven("the registry did not show more matches than fit this page")
    } else if answer.first.has_more() {
        Checked::Held
    } else {
        let message = format!("no token after {shown} of at least {known} matches");
        Checked::broken(&answer.first, "/pageToken", message)
    }
}

pub fn advances<'a>(answer: &'a Answer, index: &Index) -> Checked<'a> {
    let keys = |page| {
        Page::items(page, answer.call.endpoint)
            .map(Item::key)
            .collect::<Vec<_>>()
    };
    // Entries with one identifier look the same when sparse, and only the token shows the progress.
    let moved_on = |before: &Page, page: &Page| {
        let mut items = page.items(answer.call.endpoint);
        page.token() != before.token() && items.all(|item| index.is_ambiguous(item))
    };
    let stuck = answer
        .pages()
        .zip(&answer.later)
        .find_map(|(before, page)| {
            let message = match page.status {
                200 if keys(page).is_empty() || keys(page) != keys(before) => return None,
                200 if moved_on(before, page) => return None,
                200 => "the token led to the same page again".to_owned(),
                status => format!(
                    "the registry's own token got {status}: {}",
                    quote(&page.body)
                ),
            };
            Some(Fault::new(page, "", message))
        });
    Checked::of(Vec::from_iter(stuck), !answer.later.is_empty(), ONE_PAGE)
}

pub fn no_repeats<'a>(answer: &'a Answer, index: &Index) -> Checked<'a> {
    let mut first_seen = HashMap::new();
    let repeats = answer
        .items()
        .filter(|item| item.identifier().is_some() && !index.is_ambiguous(*item))
        .filter(|item| {
            *first_seen.entry(item.key()).or_insert(&item.page.exchange) != &item.page.exchange
        });
    let repeats = repeats.map(|item| {
        let message = format!("{} was on an earlier page too", quote(&item.identifier()));
        Fault::new(item.page, item.pointer(), message)
    });
    if answer.later.is_empty() {
        return Checked::Unproven(ONE_PAGE);
    }
    let tested = !answer.items().all(|item| index.is_ambiguous(item));
    let doubt = "the results do not show which entry each of them is";
    Checked::of(repeats.collect(), tested, doubt)
}

pub fn ends(answer: &Answer) -> Checked<'_> {
    if answer.barren {
        let message = format!("{BARREN_PAGES} pages in a row brought a token and no new entry");
        return Checked::broken(answer.last(), "/pageToken", message);
    }
    Checked::of(
        Vec::new(),
        answer.ended(),
        "there were more pages than we follow",
    )
}

pub fn ranked(answer: &Answer) -> Checked<'_> {
    let scores = |page| {
        Page::items(page, answer.call.endpoint).filter_map(|item| item.value["score"].as_f64())
    };
    let seams = answer.pages().zip(&answer.later);
    let seams: Vec<(f64, f64, &Page)> = seams
        .filter_map(|(before, page)| Some((scores(before).last()?, scores(page).next()?, page)))
        .collect();
    let rises = seams
        .iter()
        .filter(|(before, after, _)| after > before)
        .map(|(before, after, page)| {
            let message = format!("the score rises from {before} on the page before to {after}");
            Fault::new(page, "/results/0/score", message)
        });
    Checked::of(
        rises.collect(),
        !seams.is_empty(),
        "there was no second page with scores",
    )
}

/// A live index may change once, so there every repeat has to differ from the one before.
pub fn steady<'a>(answer: &'a Answer, earlier: &[&Answer], live: bool) -> Checked<'a> {
    let answers: Vec<&Answer> = earlier.iter().copied().chain([answer]).collect();
    let pairs = || answers.iter().zip(answers.iter().skip(1));
    let changes = pairs()
        .filter(|(a, b)| !a.items().map(Item::key).eq(b.items().map(Item::key)))
        .count();
    let resized = pairs().any(|(a, b)| a.first.body["total"] != b.first.body["total"]);
    if changes == 0 {
        Checked::of(
            Vec::new(),
            answer.items().nth(1).is_some(),
            "there are too few entries to have an order",
        )
    } else if live && (resized || changes < earlier.len()) {
        Checked::Unproven("the registry's answers changed while we compared them")
    } else {
        let message = format!(
            "the same request, sent {} times, changed its order {changes} times",
            answers.len()
        );
        Checked::broken(&answer.first, "/items", message)
    }
}

pub fn reversed<'a>(answer: &'a Answer, other: &Answer) -> Checked<'a> {
    let places: HashMap<_, usize> = other.items().map(Item::key).zip(0..).collect();
    // Entries with equal names may stand in any order, so keep one of each name.
    let mut names = HashSet::new();
    let named = answer.items().filter(|item| {
        let name = item.value["displayName"].as_str().map(str::to_lowercase);
        name.is_none_or(|name| names.insert(name))
    });
    let named: Vec<Item<'_>> = named.collect();
    let shared: Vec<usize> = named
        .iter()
        .filter_map(|item| places.get(&item.key()).copied())
        .collect();
    if shared.first() < shared.last() {
        return Checked::broken(
            &answer.first,
            "/items",
            "the entries stand in the same order as without `DESC`",
        );
    }
    Checked::of(
        Vec::new(),
        named.len() > 1,
        "there are too few entries to have an order",
    )
}
