//! `POST /explore` (ARD 0.91 §5.3.3): facet counts over everything that Search would match.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::clean::Policy;
use super::filter::Query;
use super::message::{Checked, Request, positive, string};

pub fn answer(policy: &Policy, request: &Request) -> Checked<Value> {
    let query = Query::parse(request.body.get("query"))?;
    let asked = request.body["resultType"]["facets"].as_array();
    let asked = asked.ok_or("resultType.facets is required, and must be an array")?;
    let matches = query.matches(&request.held, policy)?;

    let mut facets = Map::new();
    for facet in asked {
        let field = string(facet, "field")?.ok_or("each facet needs a field")?;
        let limit = positive(facet, "limit", 20)?;
        let least = if facet["minCount"] == 0 {
            1
        } else {
            positive(facet, "minCount", 1)?
        };

        let path = query.path(field);
        let mut counts: BTreeMap<String, usize> = BTreeMap::new();
        for (held, _) in &matches {
            // An entry that repeats a value counts once.
            for value in BTreeSet::from_iter(path.values(held)) {
                *counts.entry(value).or_default() += 1;
            }
        }
        facets.insert(field.to_owned(), buckets(counts, limit, least));
    }
    Ok(json!({ "resultType": "facets", "facets": facets }))
}

fn buckets(counts: BTreeMap<String, usize>, limit: usize, least: usize) -> Value {
    let mut other: usize = counts.values().sum();
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| Reverse(*count));
    let mut buckets = Vec::new();
    for (value, count) in counts
        .into_iter()
        .filter(|(_, count)| *count >= least)
        .take(limit)
    {
        other -= count;
        buckets.push(json!({ "value": value, "count": count }));
    }
    json!({ "buckets": buckets, "otherCount": other })
}
