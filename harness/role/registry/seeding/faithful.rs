//! Compares the terms of a returned entry with those that were published.

use serde_json::{Value, json};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use crate::record::{Breach, quote};
use crate::role::registry::answer::Item;
use crate::role::registry::evidence::Evidence;
use crate::rules::filter::{Filter, Fit};
use crate::rules::json::child;
use crate::spec::req;

/// A result's own members, and the one that a registry may restate.
const NOT_COMPARED: [&str; 3] = ["score", "source", "@context"];

pub fn compare(entry: &Value, items: &[Item<'_>], evidence: &mut Evidence) {
    evidence.judgement.saw(req!("ingest.faithful"));
    let terms = entry
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(term, _)| !NOT_COMPARED.contains(&term.as_str()));
    for (term, published) in terms {
        let differs = |item: &&Item<'_>| {
            item.value
                .get(term)
                .is_some_and(|returned| !agrees(term, published, returned))
        };
        if let Some(item) = items.iter().find(differs) {
            let message = format!(
                "published as {}, but returned as {}",
                quote(published),
                quote(&item.value[term])
            );
            let breach = Breach::new(
                req!("ingest.faithful"),
                child(&item.pointer(), term),
                message,
            );
            evidence.blame(
                item.page,
                breach.hint("return a term as it was published, or leave it out"),
            );
        }
    }
}

/// Equal in meaning: sets in any order, one instant, one number, or aliases of a type (ruling A10).
fn agrees(term: &str, published: &Value, returned: &Value) -> bool {
    let instant = |text: &str| {
        OffsetDateTime::parse(text, &Rfc3339)
            .ok()
            .map(OffsetDateTime::unix_timestamp)
    };
    let within =
        |some: &[Value], all: &[Value]| some.iter().all(|a| all.iter().any(|b| agrees("", a, b)));
    match (published, returned) {
        (Value::Array(a), Value::Array(b)) => within(a, b) && within(b, a),
        (Value::Object(a), Value::Object(b)) => a
            .iter()
            .all(|(key, a)| b.get(key).is_some_and(|b| agrees("", a, b))),
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        (Value::String(a), Value::String(b)) if term == "updatedAt" && a != b => {
            instant(a).is_some() && instant(a) == instant(b)
        }
        (Value::String(_), Value::String(_)) if term == "type" => {
            Filter::of(&json!({"filter": {"type": published}})).fit(&json!({"type": returned}))
                != Fit::Contradicts
        }
        _ => published == returned,
    }
}
