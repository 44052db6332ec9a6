//! Compares the terms of a returned entry with those that were published.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::record::quote;
use crate::rules::filter::{Filter, Fit};
use crate::rules::timestamp;

/// A result's own members, and the one that a registry may restate.
const NOT_COMPARED: [&str; 3] = ["score", "source", "@context"];

/// A value in a form in which equal meanings are equal: an array is a set, and `1.0` is `1`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Canonical<'a> {
    Null,
    Bool(bool),
    Number(Option<u64>),
    Text(&'a str),
    Set(BTreeSet<Self>),
    Object(BTreeMap<&'a str, Self>),
}

/// The terms that came back with another meaning, each with a message that says so.
pub fn changed_terms<'a>(published: &Value, returned: &'a Value) -> Vec<(&'a str, String)> {
    let terms = returned.as_object().into_iter().flatten();
    let changed = terms.filter_map(|(term, theirs)| {
        let ours = published.get(term).filter(|ours| *ours != theirs)?;
        if NOT_COMPARED.contains(&term.as_str()) || agrees(term, &Canonical::of(ours), theirs) {
            return None;
        }
        let (ours, theirs) = (quote(ours), quote(theirs));
        Some((
            term.as_str(),
            format!("published as {ours}, but returned as {theirs}"),
        ))
    });
    changed.collect()
}

/// Equal in meaning: sets in any order, one instant, one number, or aliases of a type (ruling A10).
fn agrees(term: &str, published: &Canonical<'_>, returned: &Value) -> bool {
    let instant = |text: &str| timestamp::parse(text).map(|time| time.unix_timestamp());
    match (term, published, returned) {
        ("updatedAt", Canonical::Text(a), Value::String(b)) if a != b => {
            instant(a).is_some() && instant(a) == instant(b)
        }
        ("type", Canonical::Text(a), Value::String(b)) if a != b => {
            Filter::of(&json!({"filter": {"type": a}})).fit(&json!({"type": b})) <= Fit::Alike
        }
        _ => published.is_kept_in(&Canonical::of(returned)),
    }
}

impl<'a> Canonical<'a> {
    fn of(value: &'a Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(truth) => Self::Bool(*truth),
            // Adding zero turns -0 into 0.
            Value::Number(number) => Self::Number(number.as_f64().map(|it| (it + 0.0).to_bits())),
            Value::String(text) => Self::Text(text),
            Value::Array(items) => Self::Set(items.iter().map(Self::of).collect()),
            Value::Object(members) => {
                let members = members.iter().map(|(key, it)| (key.as_str(), Self::of(it)));
                Self::Object(members.collect())
            }
        }
    }

    /// A registry may add members of its own to an object.
    fn is_kept_in(&self, returned: &Canonical<'_>) -> bool {
        match (self, returned) {
            (Self::Object(ours), Canonical::Object(theirs)) => ours
                .iter()
                .all(|(key, ours)| theirs.get(key).is_some_and(|it| ours.is_kept_in(it))),
            _ => self == returned,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(published: &Value, returned: &Value) -> bool {
        agrees("data", &Canonical::of(published), returned)
    }

    #[test]
    fn order_repeats_and_added_members_change_no_meaning() {
        for (published, returned, same) in [
            (json!(["a", ["b", 1]]), json!([[1.0, "b"], "a", "a"]), true),
            (
                json!({"a": {"b": 0}}),
                json!({"a": {"b": -0.0, "c": 1}}),
                true,
            ),
            (json!(["a", "b"]), json!(["a"]), false),
            (json!(["a"]), json!(["a", "b"]), false),
            (json!({"a": 1, "b": 2}), json!({"a": 1}), false),
            (json!([{"a": 1}]), json!([{"a": "1"}]), false),
        ] {
            assert_eq!(kept(&published, &returned), same, "{published} {returned}");
        }
    }

    #[test]
    fn long_and_deep_arrays_are_compared_to_their_end() {
        let long = |from: u32| Value::from_iter((from..200_000).map(|it| it.to_string()));
        assert!(kept(&long(0), &long(0)) && !kept(&long(0), &long(1)));
        let deep = |leaf: u8| (0..100).fold(json!(leaf), |inner, _| json!([inner]));
        assert!(kept(&deep(0), &deep(0)) && !kept(&deep(0), &deep(1)));
    }
}
