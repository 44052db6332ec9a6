//! Rules on tokens, totals and order (ARD 0.91 §5.3.2 and §5.3.4; rulings A38 and A48).

use std::collections::HashMap;

use super::evidence::Evidence;
use crate::record::quote;
use crate::role::registry::answer::{Item, Page, STUCK_PAGES};
use crate::role::registry::assertion::Assertion;
use crate::role::registry::index::whole_number;
use crate::rules::response::Endpoint;
use crate::rules::timestamp;

pub const ONE_PAGE: &str = "there was no second page";
pub const TOO_FEW: &str = "there are too few entries to have an order";
const UNENDED: &str = "there were more pages than we follow";

pub fn advances(e: &Evidence<'_>, out: &mut Assertion) {
    let (answer, index) = (e.answer, &e.model.index);
    let keys = |page| Vec::from_iter(Page::items(page, answer.call.endpoint).map(Item::key));
    // Entries with one identifier look the same when sparse, and only the token shows the progress.
    let moved_on = |before: &Page, page: &Page| {
        let mut items = page.items(answer.call.endpoint);
        page.token() != before.token() && items.all(|item| index.is_ambiguous(item))
    };
    // Where the ranking varies, an entry may slip from one page to the next. Its token still moves.
    let may_slip = |before: &Page, page: &Page| {
        let mut items = page.items(answer.call.endpoint);
        page.token() != before.token() && !items.all(|item| e.is_sure_of(item))
    };
    for (before, page) in answer.pages().zip(&answer.later) {
        let message = match page.status {
            200 if keys(page).is_empty() || keys(page) != keys(before) => continue,
            200 if moved_on(before, page) || may_slip(before, page) => continue,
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

pub fn no_repeats(e: &Evidence<'_>, out: &mut Assertion) {
    let mut first_seen = HashMap::new();
    let is_distinct = |item: &Item<'_>| {
        item.identifier().is_some() && !e.model.index.is_ambiguous(*item) && e.is_sure_of(*item)
    };
    for item in e.answer.items().filter(is_distinct) {
        let page = &item.page.exchange;
        if *first_seen.entry(item.key()).or_insert(page) != page {
            out.breach_at(item, "was on an earlier page too");
        }
    }
    out.needs(!e.answer.later.is_empty(), ONE_PAGE);
    let reason = "the results do not show which entry each of them is";
    out.needs(!first_seen.is_empty(), reason);
}

pub fn ends(e: &Evidence<'_>, out: &mut Assertion) {
    if e.answer.stuck {
        let message = format!("{STUCK_PAGES} pages in a row brought a token and no new entry");
        return out.breach(e.answer.last(), "/pageToken", message);
    }
    out.needs(e.answer.ended(), UNENDED)
}

pub fn ranked(e: &Evidence<'_>, out: &mut Assertion) {
    let scores = |page| {
        let items = Page::items(page, Endpoint::Search);
        items.filter_map(|item| Some((item, item.value["score"].as_f64()?)))
    };
    let mut tested = false;
    for (previous, page) in e.answer.pages().zip(&e.answer.later) {
        let ends = scores(previous).last().zip(scores(page).next());
        let Some(((_, before), (_, after))) = ends.filter(|(_, (it, _))| e.is_sure_of(*it)) else {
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

pub fn total(e: &Evidence<'_>, due: usize, out: &mut Assertion) {
    let (seen, ended) = (e.answer.count() as u64, e.answer.ended());
    let whole = e
        .matches
        .filter(|it| it.is_exact && e.asked.conditions() == 0);
    let most = ended.then_some(seen);
    let most = most.or(whole.map(|it| it.answer.count() as u64));
    let least = if ended { seen } else { seen.max(due as u64) };
    let pages = e
        .answer
        .pages()
        .filter(|_| e.asked.endpoint == Endpoint::List);
    let totals = pages.filter_map(|page| Some((page, whole_number(&page.body["total"])?)));
    let totals = Vec::from_iter(totals);
    let is_wrong = |total: u64| total < least || most.is_some_and(|most| total > most);
    if let Some((page, total)) = totals.iter().find(|(_, total)| is_wrong(*total)) {
        let held = most.map_or(format!("at least {least}"), |most| most.to_string());
        let message = format!("`total` is {total}, but the pages hold {held}");
        out.breach(page, "/total", message);
    }
    out.needs(!totals.is_empty(), "List gives no `total`");
    out.needs(most.is_some(), UNENDED)
}

/// Names are compared only where every collation agrees: by a first word of plain letters.
pub fn order(e: &Evidence<'_>, out: &mut Assertion) {
    let order = e
        .asked
        .order
        .and_then(|it| it.split(',').next())
        .unwrap_or_default();
    let (field, direction) = order.split_once(' ').unwrap_or((order, "ASC"));
    let key = |item: Item<'_>| match field {
        "displayName" => {
            let word = e.model.index.look_up(item)[field].as_str()?.get(..3)?;
            let mut letters = word.chars();
            let is_plain =
                letters.next()?.is_ascii_uppercase() && letters.all(|it| it.is_ascii_lowercase());
            is_plain.then(|| (word.to_owned(), None))
        }
        "updatedAt" => {
            let time = timestamp::parse(item.value[field].as_str()?)?;
            Some((String::new(), Some(time.unix_timestamp())))
        }
        _ => None,
    };
    let keyed = Vec::from_iter(e.answer.items().filter_map(|it| Some((key(it)?, it))));
    let mut pairs = keyed.iter().zip(keyed.iter().skip(1));
    let wrong = pairs.find(|((a, _), (b, _))| match direction {
        "ASC" => a > b,
        "DESC" => a < b,
        _ => false,
    });
    if let Some(((_, before), (_, item))) = wrong {
        out.breach_at(
            *item,
            &format!("belongs before {}", quote(&before.identifier())),
        );
    }
    out.needs(keyed.iter().any(|it| it.0 != keyed[0].0), TOO_FEW);
}
