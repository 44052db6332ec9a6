//! Faults in federation modes and referrals. They show whether or not a peer is configured.

use serde_json::{Value, json};

use super::{one_too_many, unfilter};
use crate::reference::registry::change::Change::{After, Before, Refuse};
use crate::reference::registry::change::SEARCH;
use crate::reference::registry::message::{Request, array, map, set, take, text};
use crate::reference::registry::search::{MODES, referral};
use crate::spec::Edition;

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
    "auto-ignores-filter" breaks "federation.auto-obeys-query" [federated], "Under auto, the filter is ignored":
        Before(SEARCH, |request| if mode(request) == "auto" { unfilter(request) });
    "auto-overfills-page" breaks "federation.auto-obeys-query", "Under auto, a page has one result too many":
        Before(SEARCH, |request| if mode(request) == "auto" { one_too_many(request) });
    "referrals-withheld" breaks "federation.referrals-returned" [federated], "Configured peers are never listed":
        After(SEARCH, |_, body| take(body, &["referrals"]));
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
