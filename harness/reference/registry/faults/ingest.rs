//! Faults in what the registry makes of the entries that it is given.

use super::*;

faults! {
    "well-known-not-indexed" breaks "ingest.manifests" needs Crawl, "The well-known file is fetched and thrown away":
        Crawl(|found| found.well_known.clear());
    "in-page-not-indexed" breaks "ingest.in-page" needs Crawl, "Entries embedded in a page are not read":
        Crawl(|found| found.in_page.clear());
    "names-upper-cased" breaks "ingest.faithful" needs Seeding, "Display names are stored in upper case":
        Intake(|entries| entries.iter_mut().for_each(|entry| map(entry, "displayName", |name| text(name).to_uppercase().into())));
    "inline-entries-dropped" breaks "ingest.faithful" needs Seeding, "An entry with inline data is dropped":
        Intake(|entries| entries.retain(|entry| entry.get("data").is_none()));
    "unknown-type-dropped" breaks "entry.type-open" needs Seeding, "An entry of a vendor's type is dropped":
        Intake(|entries| entries.retain(|entry| !text(&entry["type"]).contains("/vnd.")));
    "old-mcp-name-dropped" breaks "entry.type-mcp-transition" needs Seeding, "An entry with the old MCP type is dropped":
        Intake(|entries| entries.retain(|entry| entry["type"] != "application/mcp-server+json"));
    "odd-data-dropped" breaks "entry.data-opaque" needs Seeding, "An entry whose data looks like a manifest is dropped":
        Intake(|entries| entries.retain(|entry| entry["data"].get("entries").is_none()));
    "unknown-terms-dropped" breaks "entry.extra-terms-accepted" needs Seeding, "An entry with an unknown member is dropped":
        Intake(|entries| entries.retain(|entry| keys(entry).all(is_known)));
    "open-trust-dropped" breaks "trust.open-accepted" in V091 needs Seeding, "An entry with an unknown member in its trust manifest is dropped":
        Intake(|entries| entries.retain(|entry| keys(&entry["trustManifest"]).all(|key| TRUST_MEMBERS.contains(&key))));
    "namespace-demanded" breaks "urn.namespace-optional" needs Seeding, "A vector without a namespace segment is dropped":
        Intake(|entries| entries.retain(|entry| identifier(entry).split(':').count() > 4 || !identifier(entry).contains("vectors.")));
    "wide-names-dropped" breaks "urn.kind.charset-accepted" in V091Kind needs Seeding, "An identifier with a slash is dropped":
        Intake(|entries| entries.retain(|entry| !identifier(entry).contains('/')));
    "identifiers-lower-cased" breaks "urn.kind.preserved" in V091Kind needs Seeding, "Identifiers are stored in lower case":
        Intake(|entries| entries.iter_mut().for_each(|entry| map(entry, "identifier", |urn| text(urn).to_lowercase().into())));
    "case-twins-merged" breaks "urn.kind.exact-comparison" in V091Kind needs Seeding, "Identifiers that differ in case count as one":
        Intake(|entries| entries.dedup_by_key(|entry| identifier(entry).to_lowercase()));
    "identities-not-checked" breaks "trust.reject-misaligned" needs Seeding, "An unsigned trust manifest is thrown away unread":
        Intake(|entries| entries.iter_mut().for_each(|entry| if entry["trustManifest"].get("signature").is_none() { take(entry, &["trustManifest"]) }));
    "signatures-not-checked" breaks "trust.registry-verifies" in V091 needs Seeding, "A signed trust manifest is thrown away unread":
        Intake(|entries| entries.iter_mut().for_each(|entry| if entry["trustManifest"].get("signature").is_some() { take(entry, &["trustManifest"]) }));
    "trust-raises-score" breaks "search.score-relevance-only" needs Seeding, "An entry without a trust manifest scores half":
        Around(SEARCH, |request, next| Box::pin(async move {
            let response = next.run(request.clone()).await;
            if response.status != 200 {
                return response;
            }
            let mut all = every_result(&request, next).await;
            for result in all.iter_mut().filter(|result| result.get("trustManifest").is_none()) {
                map(result, "score", |score| json!(score.as_u64().unwrap_or(0) / 2));
            }
            all.sort_by_key(|result| std::cmp::Reverse(result["score"].as_u64()));
            page(&request, &all, Value::clone).map_or(response, Response::ok)
        }));
}

const TRUST_MEMBERS: [&str; 6] = [
    "identity",
    "identityType",
    "attestations",
    "provenance",
    "trustSchema",
    "signature",
];

fn identifier(entry: &Value) -> &str {
    text(&entry["identifier"])
}

fn is_known(key: &str) -> bool {
    const TERMS: &str = "@context identifier displayName type url data description tags capabilities \
        representativeQueries version updatedAt metadata trustManifest";
    TERMS.split(' ').any(|term| term == key) || key.contains(':')
}
