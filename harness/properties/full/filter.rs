//! Filters: the checks and the reference, which share no filter code, never contradict each other.
//!
//! The input is a search request, with the `entries` to search as one more member.

use arbitrary::{Result, Unstructured};
use serde_json::{Value, json};

use crate::catalogue::{Edition, fixtures};
use crate::generate::{self, Kind, hostile};
use crate::properties::seeds;
use crate::reference::registry::{Index, Policy, Query};
use crate::rules::filter::{Constraint, Filter, Fit};
use crate::rules::json;

pub fn seeds() -> Vec<Vec<u8>> {
    let entries = fixtures::entries(Edition::V091);
    let vectors = seeds::vectors("vectors/search");
    let queries = vectors.iter().map(|it| &it["request"]["search"]["query"]);
    let seed = |query: &Value| {
        let filter = Filter::of(query);
        let best = entries.iter().min_by_key(|entry| filter.fit(entry));
        seeds::bytes(&json!({"query": query, "entries": [best]}))
    };
    let filtered = queries.filter(|query| query["filter"].is_object());
    filtered.map(seed).collect()
}

pub fn generated(u: &mut Unstructured<'_>) -> Result<()> {
    let sample = generate::sample(u, Kind::Entry, Edition::V091)?;
    let Ok(Value::Object(entry)) = json::parse(&sample.bytes) else {
        return Ok(());
    };
    let mut query = json!({"filter": {}});
    for (key, value) in &entry {
        match u.int_in_range(0..=7)? {
            0 | 1 if key == "@context" => query[key] = value.clone(),
            0 => query["filter"][key] = value.clone(),
            1 => query["filter"][hostile::path(u)?] = value.clone(),
            2 => query["filter"][key] = hostile::text(u)?.into(),
            _ => {}
        }
    }
    check(&query, vec![entry.into()]);
    Ok(())
}

pub fn raw(input: &[u8]) {
    if let Ok(request) = json::parse(input) {
        let entries = request["entries"].as_array().cloned();
        check(&request["query"], entries.unwrap_or_default());
    }
}

/// For each entry, whether the reference lets it through. `None` if it refuses the query.
fn matched(query: &Value, index: &Index) -> Option<Vec<bool>> {
    let policy = Policy {
        no_cutoff: true,
        any_key: true,
        ..Policy::default()
    };
    let query = Query::parse(Some(query)).ok()?;
    let found = query.matches(index, &policy).unwrap();
    let is_found = |held: &_| found.iter().any(|(it, _)| std::ptr::eq(*it, held));
    Some(index.entries.iter().map(is_found).collect())
}

fn check(query: &Value, entries: Vec<Value>) {
    let index = Index::new(entries, Edition::V091);
    let Some(found) = matched(query, &index) else {
        return;
    };
    let filter = Filter::of(query);
    for (held, found) in index.entries.iter().zip(&found) {
        let wrong = if *found { Fit::Contradicts } else { Fit::Exact };
        assert_ne!(filter.fit(&held.entry), wrong, "{query} {}", held.entry);
        for Constraint { key, .. } in &filter.constraints {
            let count = key.values(&held.entry).len();
            assert!(count == 0 || !key.is_absent_from(&held.entry) && key.is_same(key));
            assert!(count > 0 || !key.has_only_strings(&held.entry));
        }
    }

    for (key, value) in query["filter"].as_object().into_iter().flatten() {
        let mut other = query.clone();
        if value.is_string() {
            other["filter"][key] = json!([value]);
            assert_eq!(matched(&other, &index).as_ref(), Some(&found));
        }
        other["filter"].as_object_mut().unwrap().remove(key);
        let looser = matched(&other, &index).unwrap();
        assert!(found.iter().zip(looser).all(|(was, is)| is || !was));
    }
}
