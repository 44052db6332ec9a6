//! Registry responses: a pass implies the shape that a client relies on, and places are real.
//!
//! The input is a body. Each endpoint has a target, and so have errors.

use std::sync::LazyLock;

use arbitrary::{Result, Unstructured};
use serde_json::{Value, json};

use crate::catalogue::{Edition, req};
use crate::generate::{self, Intent, Kind};
use crate::properties::oracle::{accepts, agrees, breached, points_into, rewritten, stays_within};
use crate::properties::seeds;
use crate::properties::target::edition_for;
use crate::record::{Body, Judgement, Response};
use crate::rules::json::{self, JsonError};
use crate::rules::response::{self, Asked, Endpoint};

/// Under `auto`, a bad result would only warn (ruling A51).
static REQUEST: LazyLock<Value> =
    LazyLock::new(|| json!({"federation": "none", "resultType": {"facets": [{"field": "tags"}]}}));

pub fn search_seeds() -> Vec<Vec<u8>> {
    let referral = json!({
        "identifier": "urn:air:ferry.example:registry",
        "displayName": "Ferries",
        "type": "application/ai-registry+json",
        "url": "https://ferry.example/search",
    });
    let others = [
        json!({"results": [], "referrals": [referral], "pageToken": "next"}),
        json!({"results": [{"score": 1}, {"score": 2.5}], "nextPageToken": ""}),
        json!({"results": [], "pageToken": null}),
    ];
    page_seeds(0)
        .chain(others.iter().map(seeds::bytes))
        .collect()
}

pub fn list_seeds() -> Vec<Vec<u8>> {
    let tokens = ["pageToken", "nextPageToken"].map(|name| json!({"items": [], name: ""}));
    page_seeds(1)
        .chain(tokens.iter().map(seeds::bytes))
        .collect()
}

pub fn explore_seeds() -> Vec<Vec<u8>> {
    let buckets =
        json!([{"value": "sea", "count": 2}, {"value": "sky", "count": 1}, {"value": "sky"}]);
    let facets = json!({"tags": {"buckets": buckets, "otherCount": 0}});
    vec![seeds::bytes(
        &json!({"resultType": "facets", "facets": facets}),
    )]
}

pub fn error_seeds() -> Vec<Vec<u8>> {
    let others = [
        json!({"error": {"code": 400, "message": "no"}}),
        json!({"detail": "no", "title": "no"}),
    ];
    let codes = [
        "INVALID_ARGUMENT",
        "UNAUTHENTICATED",
        "NOT_FOUND",
        "INTERNAL_ERROR",
    ];
    let ours = codes.map(|code| json!({"errorCode": code, "message": "no text"}));
    ours.iter().chain(&others).map(seeds::bytes).collect()
}

/// One of the two [`pages`] for the first entry of each manifest vector.
fn page_seeds(which: usize) -> impl Iterator<Item = Vec<u8>> {
    let manifests = seeds::inputs("vectors/manifest").into_iter();
    let entries = manifests.filter_map(|it| json::parse(&it).ok()?["entries"].get(0).cloned());
    entries.map(move |entry| seeds::bytes(&pages(entry)[which]))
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
        let body = seeds::bytes(&page);
        let j = check(endpoint, 200, &body, edition);
        if sample.intent == Intent::Valid {
            agrees(&j.unwrap(), sample.intent, &body);
        }
    }
    Ok(())
}

pub fn search(body: &[u8]) {
    let edition = edition_for(body);
    check(Endpoint::Search, 200, body, edition);
    // A wrapper's result answers for one requirement alone.
    if let Some(result) = json::parse(body).unwrap_or_default()["results"].get(0) {
        let mut j = Judgement::new(edition);
        response::wrapped_result(result, "", &mut j);
        stays_within(&j, &[req!("wrapper.entry-model")]);
    }
}

pub fn explore(body: &[u8]) {
    check(Endpoint::Explore, 200, body, edition_for(body));
}

pub fn list(body: &[u8]) {
    check(Endpoint::List, 200, body, edition_for(body));
}

pub fn error(body: &[u8]) {
    let status = [400, 401, 404, 409, 422, 429, 500, 501, 503][body.len() % 9];
    let endpoint = [Endpoint::Explore, Endpoint::Search, Endpoint::Other][body.len() / 9 % 3];
    let edition = edition_for(body);
    let j = check(endpoint, status, body, edition);
    // A record may keep no more of an error than the members and the codes that the rules know.
    if let (Some(j), Ok(Value::Object(mut members))) = (j, json::parse(body)) {
        members.retain(|name, _| response::is_error_member(name));
        let is_unknown =
            |it: &&mut Value| it.as_str().is_some_and(|it| !response::is_error_code(it));
        members
            .values_mut()
            .filter(is_unknown)
            .for_each(|it| *it = json!("other"));
        let kept = judged(endpoint, status, &seeds::bytes(&members.into()), edition);
        assert_eq!(breached(&kept.unwrap()), breached(&j));
    }
}

fn judged(endpoint: Endpoint, status: u16, body: &[u8], edition: Edition) -> Option<Judgement> {
    let asked = Asked {
        endpoint,
        body: &REQUEST,
        malformed: matches!(status, 400 | 422),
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
        // A gateway's answer owes no envelope, and nor does a path that ARD does not have.
        assert!(
            status == 503 || endpoint == Endpoint::Other || !j.findings().is_empty(),
            "no JSON, and no finding"
        );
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
