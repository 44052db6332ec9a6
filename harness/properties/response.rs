//! Registry responses: a pass implies the shape that a client relies on, and places are real.
//!
//! The input is a body, which is judged as the answer of each endpoint and as an error.

use arbitrary::{Result, Unstructured};
use serde_json::{Value, json};

use super::oracle::{accepts, agrees, breached, points_into, rewritten, stays_within};
use crate::catalogue::Edition;
use crate::generate::{self, Intent, Kind};
use crate::record::{Body, Judgement, Response};
use crate::rules::json::{self, JsonError};
use crate::rules::response::{self, Asked, Endpoint};
use crate::transport::adapter::Operation;

pub fn seeds() -> Vec<Vec<u8>> {
    let referral = json!({
        "identifier": "urn:air:ferry.example:registry",
        "displayName": "Ferries",
        "type": "application/ai-registry+json",
        "url": "https://ferry.example/search",
    });
    let buckets = json!([{"value": "sea", "count": 2}, {"value": "sky", "count": 1}]);
    let mut bodies = vec![
        json!({"results": [], "referrals": [referral], "pageToken": "next"}),
        json!({"resultType": "facets", "facets": {"tags": {"buckets": buckets, "otherCount": 0}}}),
        json!({"errorCode": "INVALID_ARGUMENT", "message": "no text"}),
    ];
    let manifests = super::vector_inputs(Operation::Manifest);
    let manifests = manifests.iter().filter_map(|it| json::parse(it).ok());
    for entry in manifests.filter_map(|it| it["entries"].get(0).cloned()) {
        bodies.extend(pages(entry));
    }
    bodies.iter().map(super::bytes).collect()
}

/// A page of Search and a page of List that hold this entry.
fn pages(mut entry: Value) -> [Value; 2] {
    let list = json!({"items": [entry], "total": 1});
    if entry.is_object() {
        entry["score"] = 80.into();
        entry["source"] = "https://registry.example/".into();
    }
    [json!({ "results": [entry] }), list]
}

pub fn generated(u: &mut Unstructured<'_>) -> Result<()> {
    let edition = *u.choose(&Vec::from_iter(Edition::all()))?;
    let sample = generate::sample(u, Kind::Entry, edition)?;
    let pages = pages(json::parse(&sample.bytes).unwrap_or_default());
    for (endpoint, page) in [Endpoint::Search, Endpoint::List].into_iter().zip(pages) {
        let body = super::bytes(&page);
        let j = check(endpoint, 200, &body, edition);
        if sample.intent == Intent::Valid {
            agrees(&j.unwrap(), sample.intent, &body);
        }
    }
    Ok(())
}

pub fn raw(body: &[u8]) {
    let edition = super::edition_for(body);
    for endpoint in [Endpoint::Search, Endpoint::Explore, Endpoint::List] {
        check(endpoint, 200, body, edition);
    }
    let status = [400, 401, 404, 429, 500, 501, 503][body.len() % 7];
    check(Endpoint::Explore, status, body, edition);
}

fn judged(endpoint: Endpoint, status: u16, body: &[u8], edition: Edition) -> Option<Judgement> {
    let asked = Asked {
        endpoint,
        // Under `auto`, a bad result would only warn (ruling A51).
        body: &json!({"federation": "none", "resultType": {"facets": [{"field": "tags"}]}}),
        malformed: status == 400,
    };
    let response = Response {
        status,
        headers: vec![("content-type".into(), "application/json".into())],
        body: Body(body.to_vec()),
    };
    let mut j = Judgement::new(edition);
    response::judge(&asked, &response, &mut j).ok()?;
    Some(j)
}

fn check(endpoint: Endpoint, status: u16, body: &[u8], edition: Edition) -> Option<Judgement> {
    let value = json::parse(body);
    let Some(j) = judged(endpoint, status, body, edition) else {
        assert_eq!(value, Err(JsonError::TooDeep));
        return None;
    };
    stays_within(&j, response::REQUIREMENTS);
    let Ok(value) = value else {
        assert!(!j.findings().is_empty(), "no JSON, and no finding");
        return Some(j);
    };
    for finding in j.findings() {
        points_into(&value, finding);
    }
    let again = judged(endpoint, status, rewritten(&value).as_bytes(), edition);
    assert_eq!(breached(&again.unwrap()), breached(&j));
    if status == 200 && accepts(&j) {
        assert!(is_usable(endpoint, &value), "{endpoint:?} passes: {value}");
    }
    Some(j)
}

fn is_usable(endpoint: Endpoint, body: &Value) -> bool {
    let all_have = |list: &Value, member: &str| {
        let items = list.as_array();
        items.is_some_and(|items| items.iter().all(|item| item[member].is_string()))
    };
    match endpoint {
        Endpoint::Search => all_have(&body["results"], "identifier"),
        Endpoint::List => all_have(&body["items"], "identifier"),
        Endpoint::Explore | Endpoint::Other => body["facets"]
            .as_object()
            .is_some_and(|all| all.values().all(|it| all_have(&it["buckets"], "value"))),
    }
}
