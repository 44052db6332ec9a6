//! Rules on entries that a filter should have held back (ARD 0.91 §5.3.1; rulings A39, A40, A43).

use serde_json::Value;

use super::evidence::Evidence;
use crate::catalogue::Condition;
use crate::record::quote;
use crate::role::registry::answer::Item;
use crate::role::registry::assertion::Assertion;
use crate::role::registry::index::buckets;
use crate::rules::filter::{Constraint, Fit};
use crate::rules::json::child;
use crate::rules::response::Endpoint;
use crate::rules::timestamp;

const UNTESTED: &str = "the registry did not show an entry that this filter must hold back";

/// No entry from the page `from` on fits the filter as badly as one of `wrong`.
pub fn obeyed(e: &Evidence<'_>, wrong: &[Fit], from: usize, out: &mut Assertion) {
    if e.asked.endpoint == Endpoint::Explore {
        return buckets_obey(e, wrong, out);
    }
    let pages = e.answer.pages().skip(from);
    let items = Vec::from_iter(pages.flat_map(|page| page.items(e.asked.endpoint)));
    for &item in &items {
        let mut fits = e.asked.keys().iter().map(|it| (it, fit(e, it, item)));
        if let Some((constraint, (fit, entry))) = fits.find(|(_, (it, _))| wrong.contains(it)) {
            let (key, wanted) = (&constraint.key, quote(&constraint.values));
            let (name, held) = (quote(&item.identifier()), quote(&key.values(entry)));
            let message = format!("asked for {} = {wanted}, but {name} has {held}", key.text);
            let is_known = e.model.index.published(item).is_some();
            let condition = match fit {
                Fit::Alike => Some(Condition::Alike),
                _ if is_known => None,
                _ if e.asked.is_merged() => Some(Condition::Merged),
                _ => (!std::ptr::eq(entry, item.value)).then_some(Condition::LookedUp),
            };
            out.breach_when(condition, item.page, &item.pointer(), message);
        } else if wrong.contains(&Fit::Contradicts) && is_recent(e, item.value) == Some(false) {
            out.breach_at(item, "was updated before the date in the filter");
        }
    }
    let is_wrong = |item| {
        let mut keys = e.asked.keys().iter();
        keys.any(|it| wrong.contains(&fit(e, it, item).0))
            || is_recent(e, item.value) == Some(false)
    };
    let mut candidates = e.matches.into_iter().flat_map(|it| it.answer.items());
    let tested = e.asked.conditions() > 0 && candidates.any(is_wrong);
    out.needs(tested && (from == 0 || !items.is_empty()), UNTESTED);
}

/// How the item fits, and the form of it that shows so.
fn fit<'a>(e: &Evidence<'a>, constraint: &Constraint, item: Item<'a>) -> (Fit, &'a Value) {
    let fullest = e.model.index.look_up(item);
    let (fit, entry) = match constraint.fit(item.value) {
        Fit::Unknown => (constraint.fit(fullest), fullest),
        shown => (shown, item.value),
    };
    // Whatever a sparse result leaves out, it is not a word that we have just made up.
    let made_up = &e.model.made_up;
    let is_ours = |value: &String| !made_up.is_empty() && value.contains(made_up);
    let is_sparse = fullest.get("type").is_none();
    match fit {
        Fit::Unknown if is_sparse && constraint.values.iter().all(is_ours) => {
            (Fit::Contradicts, entry)
        }
        // List may well search within names (ruling A48).
        Fit::Near | Fit::Alike if constraint.key.text == "displayName" => (Fit::Unknown, entry),
        fit => (fit, entry),
    }
}

/// Whether the entry was updated after the filter's time, if that is clear.
pub fn is_recent(e: &Evidence<'_>, entry: &Value) -> Option<bool> {
    let (bound, margin) = e.asked.updated_after?;
    let since = timestamp::parse(entry["updatedAt"].as_str()?)? - bound;
    (since.abs() > margin).then_some(since.is_positive())
}

/// Only a published entry is known to lack a term, since a result may leave any out.
pub fn absent_term(e: &Evidence<'_>, out: &mut Assertion) {
    let lacked = |item: Item<'_>| {
        let published = e.model.index.published(item)?;
        let mut keys = e.asked.keys().iter().map(|it| &it.key);
        keys.find(|key| key.is_absent_from(published) && key.is_absent_from(item.value))
    };
    for item in e.answer.items() {
        if let Some(key) = lacked(item) {
            out.breach_at(item, &format!("has no {}", key.text));
        }
    }
    let tested = !e.asked.keys().is_empty() && e.candidates().any(|it| lacked(it.0).is_some());
    out.needs(tested, UNTESTED);
}

/// Other values of a matching entry have buckets too, so this holds only where it has one.
fn buckets_obey(e: &Evidence<'_>, wrong: &[Fit], out: &mut Assertion) {
    let (page, mut tested) = (&e.answer.first, false);
    for constraint in e.asked.keys().iter().filter(|it| it.key.is_single()) {
        let field = &constraint.key.text;
        for bucket in buckets(&page.body["facets"][field]) {
            tested = true;
            let fit = constraint.fit_value(&bucket.value);
            if bucket.count != Some(0) && wrong.contains(&fit) {
                let (wanted, got) = (quote(&constraint.values), quote(&bucket.value));
                let message = format!("asked for {field} = {wanted}, but there is a bucket {got}");
                let condition = (fit == Fit::Alike).then_some(Condition::Alike);
                out.breach_when(condition, page, &child("/facets", field), message);
            }
        }
    }
    out.needs(tested, "the filtered facet has no bucket")
}
