//! Entries and requests on which every edit and every trigger has something to act.

use std::ops::Range;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::reference::registry::message::Route;
use crate::reference::registry::paging;
use crate::reference::registry::value::set;
use crate::rules::context::Context;

/// More than the largest page, so that a second one exists.
pub const OWN: Range<usize> = 0..104;
pub const PEERS: Range<usize> = 200..204;

const TYPES: [&str; 3] = [
    "application/mcp-server-card+json",
    "application/a2a-agent-card+json",
    "text/markdown",
];
const PUBLISHERS: [&str; 3] = ["north.example", "south.example", "east.example"];
const LABELS: [&str; 5] = [
    "plain",
    "MixedCase",
    "größe",
    "salt, pepper",
    "c++_100%_and_a_tail_that_goes_on",
];
const NAMES: [&str; 4] = ["Kiln", "Größe kiln", "Clay & glaze", "Wheel + clay"];
const TEXTS: [&str; 8] = [
    "unheard",
    "kiln",
    "pottery",
    "glaze pottery",
    "Wheel POTTERY",
    "größe pottery",
    "glaze, \"pottery\"?",
    "wheel and kiln for pottery",
];
const BASE_CONTEXT: &str = "https://agenticresourcediscovery.org/context/v1";
const CRAFT: &str = "https://craft.example/ns#";

/// Each term follows a cycle of its own length, so that most combinations of values occur.
pub fn entries(numbers: Range<usize>) -> Vec<Value> {
    let entry = |n: usize| {
        json!({
            "@context": {"craft": CRAFT},
            "identifier": format!("urn:air:{}:pot-{n}", PUBLISHERS[n / 3 % 3]),
            "displayName": NAMES[n % 4],
            "description": "pottery",
            "type": TYPES[n % 3],
            "url": format!("https://pots.example/{n}"),
            "version": format!("1.{}", n % 23),
            "updatedAt": format!("2026-01-{:02}T00:00:00Z", n * 11 % 28 + 1),
            "tags": [LABELS[n % 5], LABELS[n % 7 % 5]],
            "craft:tags": LABELS[n % 11 % 5],
            "metadata": {"shelfMark": LABELS[n % 13 % 5]},
        })
    };
    numbers.map(entry).collect()
}

/// The bodies of requests for one route, always the same ones, shortest first.
pub fn requests(route: Route) -> Vec<Value> {
    let rng = &mut Rng::with_seed(0);
    let mut all = Vec::from_iter((0..1500).map(|_| match route {
        Route::Search => search(rng),
        Route::Explore => explore(rng),
        _ => list(rng),
    }));
    all.sort_by_cached_key(|body| body.to_string().len());
    all
}

/// Members and other values for them. One put into a request gives a near twin, to fill a cache.
pub fn alternatives() -> Vec<(&'static str, &'static str, Value)> {
    let two_types = format!("type = '{},{}'", TYPES[0], TYPES[1]);
    let facet = "/resultType/facets/0";
    vec![
        ("/query", "text", json!("clay")),
        ("/query", "@context", json!({"x": CRAFT})),
        ("/query", "filter", json!({"tags": "plain"})),
        ("/query/filter", "version", json!("1.1")),
        ("", "filter", two_types.into()),
        ("", "orderBy", json!("displayName DESC")),
        ("", "pageSize", json!(30)),
        ("", "pageToken", paging::token(1).into()),
        ("", "federation", json!("referrals")),
        (facet, "field", json!("version")),
        (facet, "limit", json!(1)),
        (facet, "minCount", json!(99)),
    ]
}

fn pick<T: Copy>(rng: &mut Rng, all: &[T]) -> T {
    all[rng.usize(..all.len())]
}

/// Sets a member in half of the cases.
fn maybe<T: Copy + Into<Value>>(rng: &mut Rng, object: &mut Value, key: &str, all: &[T]) {
    if rng.bool() {
        set(object, key, pick(rng, all));
    }
}

/// One, two or three different values.
fn some(rng: &mut Rng, all: &[&'static str]) -> Vec<&'static str> {
    let mut all = all.to_vec();
    rng.shuffle(&mut all);
    all.truncate(pick(rng, &[1, 1, 2, 3]));
    all
}

fn query(rng: &mut Rng) -> Value {
    let mut query = json!({});
    let mut keys = vec!["type", "publisher", "tags", "metadata.shelfMark"];
    let tags = Context::base().expand("tags").unwrap_or_default();
    let bound = json!({"x": tags.trim_end_matches("tags")});
    match rng.u8(..6) {
        0 => set(&mut query, "@context", BASE_CONTEXT),
        1 => set(&mut query, "@context", json!([BASE_CONTEXT, bound])),
        2 => set(&mut query, "@context", bound),
        _ => {}
    }
    if query.get("@context").is_some_and(|it| !it.is_string()) {
        keys.extend(["x:tags"; 2]);
    }
    if rng.u8(..4) > 0 {
        let clauses = some(rng, &keys).into_iter().map(|key| {
            let values = match key {
                "type" => some(rng, &TYPES),
                "publisher" => some(rng, &PUBLISHERS),
                _ => some(rng, &LABELS),
            };
            match values[..] {
                [one] if rng.bool() => (key, json!(one)),
                _ => (key, json!(values)),
            }
        });
        set(&mut query, "filter", clauses.collect::<Value>());
    }
    query
}

fn paged(rng: &mut Rng, mut body: Value, default: usize) -> Value {
    let size = pick(rng, &[None, Some(1), Some(3), Some(12), Some(100)]);
    if let Some(size) = size {
        set(&mut body, "pageSize", size);
    }
    if let pages @ 1.. = pick(rng, &[0, 0, 1, 2]) {
        let token = paging::token(pages * size.unwrap_or(default));
        set(&mut body, "pageToken", token);
    }
    body
}

fn search(rng: &mut Rng) -> Value {
    let mut query = query(rng);
    set(&mut query, "text", pick(rng, &TEXTS));
    let mut body = json!({ "query": query });
    if let Some(mode) = pick(rng, &[None, Some("auto"), Some("referrals"), Some("none")]) {
        set(&mut body, "federation", mode);
    }
    paged(rng, body, 10)
}

fn explore(rng: &mut Rng) -> Value {
    let mut query = query(rng);
    maybe(rng, &mut query, "text", &TEXTS);
    let fields = ["type", "tags", "version", "metadata.shelfMark"];
    let facets = some(rng, &fields).into_iter().map(|field| {
        let mut facet = json!({ "field": field });
        maybe(rng, &mut facet, "limit", &[1, 2, 50]);
        maybe(rng, &mut facet, "minCount", &[2, 3, 5]);
        facet
    });
    json!({"query": query, "resultType": {"facets": facets.collect::<Value>()}})
}

fn list(rng: &mut Rng) -> Value {
    let mut body = json!({});
    if rng.u8(..4) > 0 {
        let fields = some(rng, &["type", "publisherId", "displayName", "updatedAfter"]);
        let clauses = fields.into_iter().map(|field| match field {
            "type" => format!("type = '{}'", some(rng, &TYPES).join(",")),
            "publisherId" => format!("publisherId = '{}'", some(rng, &PUBLISHERS).join(",")),
            "displayName" if rng.u8(..4) == 0 => "displayName = 'Nobody'".to_owned(),
            "displayName" => format!("displayName = '{}'", pick(rng, &NAMES)),
            _ => "updatedAfter > '2026-01-10'".to_owned(),
        });
        set(&mut body, "filter", Vec::from_iter(clauses).join(" AND "));
    }
    let orders = ["displayName", "displayName DESC", "updatedAt DESC"];
    maybe(rng, &mut body, "orderBy", &orders);
    paged(rng, body, 20)
}
