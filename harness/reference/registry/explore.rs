//! `POST /explore` (ARD 0.91 §5.3.3): facet counts over everything that Search would match.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::filter::Query;
use super::message::Request;
use super::state::Policy;
use super::value::{OrRefusal, positive, string};

pub fn answer(policy: &Policy, request: &Request) -> OrRefusal<Value> {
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
    let total: usize = counts.values().sum();
    let mut counts = Vec::from_iter(counts.into_iter().filter(|(_, count)| *count >= least));
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts.truncate(limit);
    let other = total - counts.iter().map(|(_, count)| count).sum::<usize>();
    let bucket = |(value, count)| json!({ "value": value, "count": count });
    let buckets: Value = counts.into_iter().map(bucket).collect();
    json!({ "buckets": buckets, "otherCount": other })
}
