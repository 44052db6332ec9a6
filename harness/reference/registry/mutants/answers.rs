//! Edits that drop, repeat, swap, retype or add a part of the answer.

use serde_json::{Map, Value, json};

use super::edit::How::{Body, Bucket, Entry, Facet, Page, Referral};
use super::edit::{Edit, edits};
use crate::reference::registry::change::{EXPLORE, LIST, PAGED, QUERIES, SEARCH};
use crate::reference::registry::filter::Query;
use crate::reference::registry::index::Held;
use crate::reference::registry::message::{Request, Route};
use crate::reference::registry::state::Policy;
use crate::reference::registry::value::{array, elements, map, rename, set, take, text};
use crate::reference::registry::{list, paging};

edits! {
    // The token stays as it was, so these leave a gap and not merely a short page.
    "drop-first-entry" in PAGED: Page(|_, page| drop_first(page));
    "drop-last-entry" in PAGED: Page(|_, page| { page.pop(); });
    "repeat-entry" in PAGED: Page(|_, page| repeat(page));
    // Ties may stand in any order, and so may a List that was asked for none.
    "swap-entries" in PAGED: Page(|request, page| if let [first, .., last] = &mut page[..]
        && (first["score"] != last["score"] || request.has("/orderBy"))
    {
        std::mem::swap(first, last);
    });
    "swap-identifiers" in PAGED: Page(|_, page| swap_member(page, "identifier"));
    "add-filtered-out-entry" in PAGED: Page(add_filtered_out);
    "drop-entries" in PAGED: Body(|request, body| take(body, &[paging::member(request.route)]));
    "empty-page-as-null" in PAGED: Body(|request, body| {
        let member = paging::member(request.route);
        if elements(&body[member]).is_empty() {
            set(body, member, Value::Null);
        }
    });
    "add-member" in QUERIES: Body(|_, body| set(body, "took", 3));

    "entry-as-string" in PAGED: Entry(|entry| *entry = entry["identifier"].clone());
    "drop-identifier" in PAGED: Entry(|entry| take(entry, &["identifier"]));
    "lengthen-identifier" in PAGED: Entry(|entry| map(entry, "identifier", |urn| format!("{}-1", text(urn)).into()));
    "name-as-null" in PAGED: Entry(|entry| set(entry, "displayName", Value::Null));
    "tags-as-string" in PAGED: Entry(|entry| map(entry, "tags", |tags| {
        Vec::from_iter(elements(tags).iter().map(text)).join(",").into()
    }));
    "add-data-beside-url" in PAGED: Entry(|entry| if entry["url"].is_string() { set(entry, "data", json!({})) });
    "drop-score" in SEARCH: Entry(|entry| take(entry, &["score"]));
    "score-as-string" in SEARCH: Entry(|entry| quote(entry, "score"));
    "score-as-fraction" in SEARCH: Entry(|entry| map(entry, "score", |score| {
        json!(score.as_f64().unwrap_or_default() / 101.0)
    }));
    "drop-source" in SEARCH: Entry(|entry| take(entry, &["source"]));
    "relative-source" in SEARCH: Entry(|entry| set(entry, "source", "/search"));

    "drop-token" in PAGED: Body(|_, body| take(body, &["pageToken"]));
    "rename-token" in PAGED: Body(|_, body| rename(body, "pageToken", "nextPageToken"));
    "token-as-number" in PAGED: Body(|_, body| map(body, "pageToken", |token| text(token).len().into()));
    "repeat-token" in PAGED: Body(|request, body| if let Some(token) = request.body.get("pageToken") {
        map(body, "pageToken", |_| token.clone());
    });
    "add-null-token" in PAGED: Body(|_, body| end_with(body, Value::Null));
    "add-token-to-start" in PAGED: Body(|_, body| end_with(body, paging::token(0).into()));

    "total-plus-one" in LIST: Body(|_, body| add_one(body, "total"));
    "total-of-page" in LIST: Body(|_, body| set(body, "total", elements(&body["items"]).len()));
    "total-of-all" in LIST: Body(|request, body| set(body, "total", request.held.entries.len()));
    "total-as-string" in LIST: Body(|_, body| quote(body, "total"));

    "drop-result-type" in EXPLORE: Body(|_, body| take(body, &["resultType"]));
    "facets-as-array" in EXPLORE: Body(|_, body| map(body, "facets", |facets| {
        facets.as_object().into_iter().flat_map(Map::values).cloned().collect()
    }));
    "swap-facets" in EXPLORE: Body(|_, body| if let Some(Value::Object(facets)) = body.get_mut("facets") {
        let mut facets = facets.values_mut();
        if let (Some(first), Some(last)) = (facets.next(), facets.next_back()) {
            std::mem::swap(first, last);
        }
    });
    "drop-buckets" in EXPLORE: Facet(|facet| take(facet, &["buckets"]));
    "drop-first-bucket" in EXPLORE: Facet(|facet| array(facet, "buckets", drop_first));
    "drop-last-bucket" in EXPLORE: Facet(|facet| array(facet, "buckets", |all| { all.pop(); }));
    "repeat-bucket" in EXPLORE: Facet(|facet| array(facet, "buckets", |all| repeat(all)));
    "swap-counts" in EXPLORE: Facet(|facet| array(facet, "buckets", |all| swap_member(all, "count")));
    "add-bucket" in EXPLORE: Facet(|facet| array(facet, "buckets", |all| all.push(json!({"value": "unknown", "count": 1}))));
    "other-count-plus-one" in EXPLORE: Facet(|facet| add_one(facet, "otherCount"));
    "other-count-as-string" in EXPLORE: Facet(|facet| quote(facet, "otherCount"));
    "count-plus-one" in EXPLORE: Bucket(|bucket| add_one(bucket, "count"));
    "count-as-string" in EXPLORE: Bucket(|bucket| quote(bucket, "count"));
    "drop-count" in EXPLORE: Bucket(|bucket| take(bucket, &["count"]));
    "drop-bucket-value" in EXPLORE: Bucket(|bucket| take(bucket, &["value"]));
    "bucket-value-as-array" in EXPLORE: Bucket(|bucket| map(bucket, "value", |value| json!([value])));
    "quote-bucket-value" in EXPLORE: Bucket(|bucket| quote(bucket, "value"));

    "referrals-as-object" in SEARCH: Body(|_, body| map(body, "referrals", |all| all[0].clone()));
    "drop-referral-url" in SEARCH: Referral(|referral| take(referral, &["url"]));
    "drop-referral-name" in SEARCH: Referral(|referral| take(referral, &["displayName"]));
    "wrong-referral-type" in SEARCH: Referral(|referral| set(referral, "type", "application/json"));
    "referral-to-base" in SEARCH: Referral(|referral| map(referral, "url", |url| {
        text(url).trim_end_matches("/search").into()
    }));
}

fn drop_first(all: &mut Vec<Value>) {
    all.drain(..all.len().min(1));
}

/// The last but one takes the place of the last, so that the number and the order stay right.
fn repeat(all: &mut [Value]) {
    if let [.., before, last] = all {
        last.clone_from(before);
    }
}

fn swap_member(all: &mut [Value], key: &str) {
    if let [first, .., last] = all
        && let (Some(first), Some(last)) = (first.get_mut(key), last.get_mut(key))
    {
        std::mem::swap(first, last);
    }
}

/// Replaces a member by its JSON text.
fn quote(object: &mut Value, key: &str) {
    map(object, key, |value| value.to_string().into());
}

fn add_one(object: &mut Value, key: &str) {
    map(object, key, |count| count.as_u64().map(|it| it + 1).into());
}

fn end_with(body: &mut Value, token: Value) {
    if body.get("pageToken").is_none() {
        set(body, "pageToken", token);
    }
}

/// Adds a held entry that the filter excludes, if the page has room for it.
fn add_filtered_out(request: &Request, page: &mut Vec<Value>) {
    let has_room = paging::size(request).is_ok_and(|size| page.len() < size.min(paging::MAX_SIZE));
    let Some(passing) = passing_filter(request).filter(|_| has_room) else {
        return;
    };
    let passes = |held: &&Held| passing.iter().any(|it| std::ptr::eq(*it, *held));
    if let Some(held) = request.held.entries.iter().find(|held| !passes(held)) {
        let mut entry = held.entry.clone();
        if request.route == Route::Search {
            set(&mut entry, "score", 0);
            set(&mut entry, "source", "https://registry.example/");
        }
        page.push(entry);
    }
}

fn passing_filter(request: &Request) -> Option<Vec<&Held>> {
    if request.route == Route::List {
        return list::select(&request.held, text(&request.body["filter"]), "").ok();
    }
    let mut query = Query::of_search(&request.body).ok()?;
    query.text = None;
    let matches = query.matches(&request.held, &Policy::default()).ok()?;
    Some(matches.into_iter().map(|(held, _)| held).collect())
}
