//! Faults in the proposed entry versions (ADR-0012). Planting one also turns the proposal on.

use std::sync::Arc;

use super::*;
use crate::reference::registry::index::{Held, Index};
use crate::reference::registry::versions::keep_latest;

faults! {
    "versions-all-returned" breaks "versions.search-latest", "Search returns the earlier versions too":
        After(SEARCH, |request, body| array(body, "results", |results| {
            let earlier = results.iter().flat_map(|it| versions_of(it, request).filter(move |one| one != it));
            let earlier = Vec::from_iter(earlier);
            results.extend(earlier.into_iter().filter(|_| !request.has("/query/filter")));
        }));
    "versions-ordered-as-text" breaks "versions.search-latest", "The latest version is the last in the alphabet":
        After(SEARCH, |request, body| for result in body["results"].as_array_mut().into_iter().flatten() {
            let alike = versions_of(result, request).filter(|it| it["type"] == result["type"]);
            let last = alike.max_by(|a, b| text(&a["version"]).cmp(text(&b["version"])));
            if let Some(last) = last.filter(|_| !request.has("/query/filter/version")) {
                *result = last;
            }
        });
    "versions-chosen-before-filter" breaks "versions.search-latest", "Search keeps the latest version, and then filters":
        Around(SEARCH, |request, next| next.run(holding_latest(request, next)));
    "versions-no-updated-at" breaks "versions.result-fields", "Results have no updatedAt":
        Each(SEARCH, |result| take(result, &["updatedAt"]));
    "versions-each-counted" breaks "versions.explore-once", "Explore counts every version":
        Around(EXPLORE, |mut request, next| {
            let mut entries = Vec::from_iter(request.held.entries.iter().map(|it| it.entry.clone()));
            for (number, entry) in entries.iter_mut().enumerate() {
                map(entry, "identifier", |name| json!(format!("{}-{number}", text(name))));
            }
            request.held = Arc::new(Index::new(entries, next.registry.edition));
            next.run(request)
        });
    "versions-latest-counted" breaks "versions.explore-once", "Explore counts only the latest version, also under a version filter":
        Around(EXPLORE, |request, next| next.run(holding_latest(request, next)));
    "versions-latest-listed" breaks "versions.list-all", "List has only the latest version":
        Around(LIST, |request, next| next.run(holding_latest(request, next)));
    "versions-unnamed-in-list" breaks ("versions.list-version"), "List items have no version":
        Each(LIST, |item| take(item, &["version"]));
}

/// Each held version of a result's entry, with that result's score and source.
fn versions_of<'a>(result: &'a Value, request: &'a Request) -> impl Iterator<Item = Value> + 'a {
    let held = request.held.entries.iter();
    let versions = held.filter(|it| it.entry["identifier"] == result["identifier"]);
    versions.map(|held| {
        let mut version = held.entry.clone();
        for member in ["score", "source"] {
            set(&mut version, member, result[member].clone());
        }
        version
    })
}

fn holding_latest(mut request: Request, next: Next<'_>) -> Request {
    let mut latest: Vec<(&Held, ())> = request.held.entries.iter().map(|it| (it, ())).collect();
    keep_latest(&mut latest, &request.held);
    let entries = latest.iter().map(|(it, ())| it.entry.clone()).collect();
    request.held = Arc::new(Index::new(entries, next.registry.edition));
    request
}
