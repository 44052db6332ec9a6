//! Faults in federation modes and referrals.

use std::time::Duration;

use futures_util::future::BoxFuture;

use super::*;
use crate::reference::registry::federation::PeerRequest;
use crate::reference::registry::search::{MODES, referral};

faults! {
    "auto-refused" breaks "federation.modes-accepted", "The mode auto gets 400":
        Refuse(SEARCH, 400, |request| mode(request) == "auto");
    "referrals-refused" breaks "federation.modes-accepted", "The mode referrals gets 501":
        Refuse(SEARCH, 501, |request| mode(request) == "referrals");
    "unknown-mode-accepted" breaks "federation.mode-invalid", "An unknown mode is read as none":
        Before(SEARCH, |request| if request.has("/federation") && !MODES.contains(&mode(request)) {
            request.set("federation", "none");
        });
    "default-mode-none" breaks "federation.default-auto", "Only an explicit auto brings in a peer's result":
        After(SEARCH, |request, body| if mode(request) == "auto" && !request.has("/query/filter") {
            array(body, "results", |results| if let Some(last) = results.last_mut() {
                map(last, "identifier", |urn| format!("{}-at-peer", text(urn)).into());
                set(last, "source", PEER);
            });
        });
    "auto-ignores-filter" breaks "federation.auto-obeys-query" needs Peer, "Under auto, the filter is ignored":
        Before(SEARCH, |request| if mode(request) == "auto" { unfilter(request) });
    "auto-overfills-page" breaks "federation.auto-obeys-query", "Under auto, a page has one result too many":
        Before(SEARCH, |request| if mode(request) == "auto" { one_too_many(request) });
    "explore-federated" breaks "explore.not-federated" needs Peer, "Explore asks the peers":
        Around(EXPLORE, |request, next| also_ask(true, request, next, |peer_request| peer_request.endpoint = "explore"));
    "none-asks-peers" breaks "federation.none-local" needs Peer, "Under none, the peers are asked, though nothing is merged":
        Around(SEARCH, |request, next| also_ask(mode(&request) == "none", request, next, |_| {}));
    "none-falls-back" breaks "federation.none-local" needs Peer, "Under none, a search that finds nothing goes to the peers":
        Around(SEARCH, |mut request, next| Box::pin(async move {
            let response = next.run(request.clone()).await;
            if mode(&request) != "none" || response.body["results"] != json!([]) {
                return response;
            }
            request.set("federation", "auto");
            next.run(request).await
        }));
    "peers-never-asked" breaks "federation.auto-merges" needs Peer, "The mode auto is read as none":
        Before(SEARCH, |request| if is_auto(request) { request.set("federation", "none") });
    "peer-results-dropped" breaks "federation.auto-merges" needs Peer, "Under auto, the peers are asked and nothing is merged":
        Around(SEARCH, |mut request, next| {
            let auto = is_auto(&request);
            if auto {
                request.set("federation", "none");
            }
            also_ask(auto, request, next, |_| {})
        });
    "default-stays-local" breaks "federation.default-auto" needs Peer, "With no mode, the peers are not asked":
        Before(SEARCH, |request| if !request.has("/federation") { request.set("federation", "none") });
    "peer-request-flat" breaks "federation.auto-request-valid" needs Peer, "The peers get query as a string":
        Around(SEARCH, |request, next| also_ask(is_auto(&request), request, next, |peer_request| {
            map(&mut peer_request.body, "query", |query| query["text"].clone());
        }));
    "peer-request-extra-member" breaks "federation.auto-request-valid" needs Peer, "The peers get a member that ARD does not define":
        Around(SEARCH, |request, next| also_ask(is_auto(&request), request, next, |peer_request| set(&mut peer_request.body, "hops", 1)));
    "peer-results-appended" breaks "federation.auto-obeys-query" needs Peer, "The peers' results are added to a page that is already full":
        Around(SEARCH, |mut request, next| Box::pin(async move {
            if !is_auto(&request) {
                return next.run(request).await;
            }
            let theirs = PeerRequest::of(&request).ask(next.registry).await;
            request.set("federation", "none");
            let mut response = next.run(request).await;
            array(&mut response.body, "results", |results| drop(results.splice(..0, theirs)));
            response
        }));
    "peer-gets-credentials" breaks "federation.credentials-kept" needs Peer, "The caller's Authorization is sent on to the peers":
        Around(SEARCH, |request, next| Box::pin(async move {
            if is_auto(&request) && request.bearer.is_some() {
                PeerRequest { bearer: request.bearer.clone(), ..PeerRequest::of(&request) }.ask(next.registry).await;
            }
            next.run(request).await
        }));
    "merged-token-is-local" breaks "federation.auto-pages-add-up" needs Peer, "Under auto, there is a token only while the registry has more of its own":
        Around(SEARCH, |mut request, next| Box::pin(async move {
            let mut response = next.run(request.clone()).await;
            request.set("federation", "none");
            if next.run(request).await.body["pageToken"].is_null() {
                take(&mut response.body, &["pageToken"]);
            }
            response
        }));
    "peer-source-replaced" breaks "federation.source-kept" needs Peer, "Every result names this registry as its source":
        Each(SEARCH, |result| set(result, "source", "https://registry.example/"));
    "peer-first-page-only" breaks "federation.auto-follows-tokens" needs Peer, "A peer's token is not followed":
        Around(SEARCH, |request, next| Box::pin(async move {
            let first = PeerRequest { pages: 1, ..PeerRequest::of(&request) };
            let first = if is_auto(&request) { first.ask(next.registry).await } else { Vec::new() };
            let mut response = next.run(request).await;
            array(&mut response.body, "results", |results| results.retain(|result| {
                result["source"] == next.registry.url.as_str() || first.iter().any(|it| it["identifier"] == result["identifier"])
            }));
            response
        }));
    "peer-awaited-for-ever" breaks "federation.auto-survives" needs Peer, "A peer has no deadline":
        Around(SEARCH, |request, next| also_ask(is_auto(&request), request, next, |peer_request| peer_request.deadline = Duration::MAX));
    "peer-loop" breaks "federation.auto-survives" needs Peer, "The peers are asked with auto, and nothing stops a loop":
        Around(SEARCH, |request, next| also_ask(is_auto(&request), request, next, |peer_request| set(&mut peer_request.body, "federation", "auto")));
    "merged-token-refused" breaks "paging.token-advances" needs Peer, "Under auto, the registry's own token gets 400":
        Refuse(SEARCH, 400, |request| is_auto(request) && request.has("/pageToken"));
    "referrals-withheld" breaks "federation.referrals-returned" needs Peer, "Configured peers are never listed":
        After(SEARCH, |_, body| take(body, &["referrals"]));
    "peer-referred-by-base" breaks "federation.referral-endpoint" needs Peer, "A configured peer is listed by its base URL":
        After(SEARCH, |_, body| array(body, "referrals", |peers| for peer in peers {
            map(peer, "url", |url| text(url).trim_end_matches("/search").into());
        }));
    "referrals-in-every-mode" breaks "federation.referrals-only-mode", "Every mode lists a referral":
        After(SEARCH, |_, body| set(body, "referrals", json!([peer()])));
    "referrals-object" breaks "federation.referral-shape", "referrals is one object, not an array":
        After(SEARCH, |request, body| if mode(request) == "referrals" { set(body, "referrals", peer()) });
    "referral-without-name" breaks "federation.referral-shape", "A referral has no displayName":
        After(SEARCH, |request, body| refer(request, body, |peer| take(peer, &["displayName"])));
    "referral-without-url" breaks "federation.referral-shape", "A referral has no url":
        After(SEARCH, |request, body| refer(request, body, |peer| take(peer, &["url"])));
    "referral-wrong-type" breaks "federation.referral-type", "A referral has the type application/json":
        After(SEARCH, |request, body| refer(request, body, |peer| set(peer, "type", "application/json")));
    "referral-base-url" breaks "federation.referral-endpoint", "A referral gives the base, not the search address":
        After(SEARCH, |request, body| refer(request, body, |peer| set(peer, "url", PEER)));
}

const PEER: &str = "https://peer.example";

fn mode(request: &Request) -> &str {
    text(&request.body["federation"])
}

fn is_auto(request: &Request) -> bool {
    mode(request) == "auto" || !request.has("/federation")
}

/// If `wanted`, sends the peers a spoiled request first, and makes no use of their answers.
fn also_ask(
    wanted: bool,
    request: Request,
    next: Next<'_>,
    spoil: fn(&mut PeerRequest),
) -> BoxFuture<'_, Response> {
    Box::pin(async move {
        if wanted {
            let mut peer_request = PeerRequest::of(&request);
            spoil(&mut peer_request);
            peer_request.ask(next.registry).await;
        }
        next.run(request).await
    })
}

fn peer() -> Value {
    referral(PEER, 1, Edition::default())
}

/// Lists one spoiled referral, in `referrals` mode.
fn refer(request: &Request, body: &mut Value, spoil: fn(&mut Value)) {
    if mode(request) == "referrals" {
        let mut peer = peer();
        spoil(&mut peer);
        set(body, "referrals", json!([peer]));
    }
}
