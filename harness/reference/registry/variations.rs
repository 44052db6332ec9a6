//! Legal variations: freedoms that ARD or a ruling leaves to a registry.
//!
//! No check may fail or warn on any of them, alone or together. Names are permanent.

use serde_json::{Value, json};

use super::change::Change::{self, After, Around, Before, Each, Facet, Refuse, Reply};
use super::change::{EVERY, EXPLORE, LIST, PAGED, QUERIES, SEARCH, junk_token, oversize};
use super::message::Request;
use super::state::Policy;
use super::value::{array, elements, keys, map, retain, set, take, text};
use super::{paging, search, unsteady};
use crate::catalogue::{Edition, req};

pub struct Variation {
    pub name: &'static str,
    pub description: &'static str,
    /// Whether it is legal in an edition.
    is_legal: fn(Edition) -> bool,
    pub(super) way: Way,
}

pub(super) enum Way {
    Wrap(Change),
    /// Wraps the faults too, as a gateway does.
    Outside(Change),
    Choose(fn(&mut Policy)),
}

impl Variation {
    pub fn is_legal_in(&self, edition: Edition) -> bool {
        (self.is_legal)(edition)
    }
}

pub fn variations() -> &'static [Variation] {
    VARIATIONS
}

macro_rules! variations {
    ($($name:literal $(if $is_legal:expr)?, $description:literal: $way:ident($how:expr);)+) => {
        &[$(Variation {
            name: $name,
            description: $description,
            is_legal: variations!(@is_legal $($is_legal)?),
            way: Way::$way($how),
        }),+]
    };
    (@is_legal) => { |_| true };
    (@is_legal $is_legal:expr) => { $is_legal };
}

static VARIATIONS: &[Variation] = variations! {
    "no-explore", "Explore answers 501":
        Wrap(Refuse(EXPLORE, 501, |_| true));
    "no-list", "List answers 404":
        Wrap(Refuse(LIST, 404, |_| true));
    "no-list-501", "List answers 501":
        Wrap(Refuse(LIST, 501, |_| true));
    "retrieve" if |edition| req!("retrieve.endpoint").holds_in(edition), "The proposed GET /agents/{identifier} is served":
        Choose(|policy| policy.retrieve = true);
    "entry-versions" if |edition| req!("versions.search-latest").holds_in(edition), "Search and Explore keep the latest version of an entry, as proposed, and it holds some with several":
        Choose(|policy| policy.versions = true);
    "plain-items", "List items have no score or source, even if their entry was published with one":
        Wrap(Each(LIST, |item| take(item, &["score", "source"])));
    "path-prefix", "The endpoints are under /api/v1":
        Choose(|policy| policy.prefix = "/api/v1");
    "sparse-results" if |edition| edition.traits().sparse_results, "Results have only identifier, score and source":
        Wrap(Each(SEARCH, |result| retain(result, |key, _| ["identifier", "score", "source"].contains(&key))));
    "sparse-items" if |edition| edition.traits().sparse_results, "List items have only identifier":
        Wrap(Each(LIST, |item| retain(item, |key, _| key == "identifier")));
    "extra-result-terms", "Results carry a member of the registry's own":
        Wrap(Each(PAGED, |result| set(result, "indexedBy", "reference")));
    "short-pages", "A page has at most 7 entries, whatever size is asked for":
        Wrap(Before(PAGED, |request| if paging::size(request).is_ok_and(|size| size > 7) {
            request.set("pageSize", 7);
        }));
    "empty-last-page", "A token follows every page that has entries, so the last page is empty":
        Wrap(After(PAGED, |request, body| {
            let count = elements(&body[paging::member(request.route)]).len();
            if count > 0 {
                set(body, "pageToken", paging::token(paging::offset(request).unwrap_or(0) + count));
            }
        }));
    "no-cutoff", "Every entry matches every text, with a score of 0 if need be":
        Choose(|policy| policy.no_cutoff = true);
    "reversed-ties", "Results with equal scores come in the opposite order":
        Choose(|policy| policy.reverse_ties = true);
    "slow-indexing", "New entries show a quarter at a time, over most of a second":
        Choose(|policy| policy.slow_indexing = true);
    "unrelated-entries", "It holds 60 entries of other publishers too, on the fixtures' topic":
        Wrap(Change::Intake(|entries| drop(entries.splice(..0, (0..60).map(unsteady::stranger)))));
    "top-k", "Search takes the best 50 by a score that wobbles, filters them, and pages through that snapshot":
        Outside(Around(SEARCH, unsteady::snapshots));
    "lagging-replica", "One request in three goes to a replica that sees new entries 1.5 s late":
        Outside(Around(EVERY, unsteady::lagging_replica));
    "growing", "Every 40 requests, it takes in another publisher's entry on the fixtures' topic":
        Outside(Around(EVERY, unsteady::growing));
    "expiring-tokens", "One request in 400 is told to wait for a second, and page tokens expire meanwhile":
        Outside(Around(PAGED, unsteady::expiring_tokens));
    "flaky-gateway", "One request in 40 gets a 502, 503 or 504, or a broken connection":
        Outside(Around(EVERY, unsteady::flaky_gateway));
    "decimal-scores", "Scores are written like 80.0":
        Wrap(Each(SEARCH, |result| map(result, "score", |score| json!(score.as_f64()))));
    "foreign-source", "Results name another origin as their source":
        Wrap(Each(SEARCH, |result| set(result, "source", "https://origin.example/registry/")));
    "charset-parameter", "The content type has a charset parameter":
        Wrap(Reply(QUERIES, |_, response| response.content_type = "application/json; charset=utf-8"));
    "refuse-optional-filters", "Filter keys other than the five common ones get 400":
        Wrap(Refuse(QUERIES, 400, |request| request.filter_keys().any(is_optional)));
    "unsupported-key-matches-nothing", "A filter key that no entry has gives no results, not 400":
        Choose(|policy| policy.any_key = true);
    "case-insensitive-filters", "Filter values match in any letter case":
        Choose(|policy| policy.any_case = true);
    "refuse-large-pages", "A page size over 100 gets 400, and is not clamped":
        Wrap(Refuse(PAGED, 400, oversize));
    "default-for-zero-size", "A page size of zero or less is read as the default":
        Wrap(Before(PAGED, |request| if request.body["pageSize"].as_i64().is_some_and(|size| size < 1) {
            take(&mut request.body, &["pageSize"]);
        }));
    "ignore-junk-token", "A made-up page token gives the first page":
        Wrap(Before(PAGED, |request| if junk_token(request) { take(&mut request.body, &["pageToken"]) }));
    "refuse-unknown-members", "A request member that OpenAPI does not list gets 400":
        Wrap(Refuse(QUERIES, 400, has_unknown_member));
    "refuse-blank-text", "Blank text gets 400, and does not match everything":
        Wrap(Refuse(SEARCH, 400, |request| text(&request.body["query"]["text"]).trim().is_empty()));
    "refuse-empty-facets", "An empty array of facets gets 400":
        Wrap(Refuse(EXPLORE, 400, |request| request.body["resultType"]["facets"] == json!([])));
    "no-other-count", "Facets have no otherCount":
        Wrap(Facet(|facet| take(facet, &["otherCount"])));
    "rarest-bucket-first", "Buckets come in the opposite order":
        Wrap(Facet(|facet| array(facet, "buckets", |buckets| buckets.reverse())));
    "refuse-list-filters", "Any List filter gets 400":
        Wrap(Refuse(LIST, 400, |request| request.has("/filter")));
    "refuse-list-order", "Any orderBy gets 400":
        Wrap(Refuse(LIST, 400, |request| request.has("/orderBy")));
    "no-total", "List has no total":
        Wrap(After(LIST, |_, body| take(body, &["total"])));
    "no-caching", "List has no caching header":
        Wrap(Reply(LIST, |_, response| response.headers.retain(|(name, _)| *name != "cache-control")));
    "merge-by-rank", "A peer's results are scored by their rank, not by the peer's scores":
        Choose(|policy| policy.merge_by_rank = true);
    "hop-guard", "Peers are asked with auto, and a Via header keeps a query from going round":
        Choose(|policy| policy.hop_guard = true);
    "referrals-probe-peers", "Referrals mode also asks the peers":
        Wrap(Around(SEARCH, |request, next| Box::pin(async move {
            if request.body["federation"] == "referrals" {
                super::federation::PeerRequest::of(&request).ask(next.registry).await;
            }
            next.run(request).await
        })));
    "empty-referrals", "An empty referrals array is there in every mode":
        Wrap(After(SEARCH, |_, body| if body["referrals"].is_null() { set(body, "referrals", json!([])) }));
    "bare-referral-type", "Referrals mode names a registry of type application/ai-registry":
        Wrap(Around(SEARCH, |request, next| Box::pin(async move {
            let asked = request.body["federation"] == "referrals";
            let mut response = next.run(request).await;
            if asked && response.status == 200 {
                let mut referrals = elements(&response.body["referrals"]).to_vec();
                let mut referral = search::referral("https://peer.example", 0, next.registry.edition);
                set(&mut referral, "type", "application/ai-registry");
                referrals.push(referral);
                set(&mut response.body, "referrals", referrals);
            }
            response
        })));
};

/// Whether ruling A39 lets a registry refuse the key. A common term stays common under a prefix.
fn is_optional(key: &str) -> bool {
    let term = key.rsplit([':', '#']).next().unwrap_or(key);
    ![
        "type",
        "mediaType",
        "tags",
        "capabilities",
        "version",
        "publisher",
    ]
    .contains(&term)
}

fn has_unknown_member(request: &Request) -> bool {
    let beyond = |object: &Value, known: &[&str]| keys(object).any(|key| !known.contains(&key));
    beyond(
        &request.body,
        &["query", "federation", "pageSize", "pageToken", "resultType"],
    ) || beyond(&request.body["query"], &["@context", "text", "filter"])
}
