//! Ways for the reference client to go wrong. Each rewrites what the clean client sends or reads.

use std::collections::HashSet;

use futures_util::FutureExt as _;
use futures_util::future::BoxFuture;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use crate::catalogue::{Req, req};
use crate::record::{Body, Exchange, Request, Response};
use crate::rules::json;
use crate::transport::{Attempts, Caller, Http, Transport};

pub struct ClientFault {
    pub name: &'static str,
    pub breaks: Req,
    pub description: &'static str,
    spoil: Spoil,
}

enum Spoil {
    /// Never requests this path.
    Skip(&'static str),
    /// Rewrites the address of each request.
    Address(fn(&str) -> String),
    /// Rewrites the body of each request.
    Sent(fn(&mut Value)),
    /// Rewrites each response, and is given its address.
    Read(fn(&str, &mut Response)),
    /// Rewrites each exchange.
    Whole(fn(&mut Exchange)),
}

const LEGACY: &str = "/.well-known/ai-catalog.json";

macro_rules! faults {
    ($($name:literal breaks $id:tt, $description:literal: $spoil:ident($how:expr);)+) => {
        &[$(ClientFault {
            name: $name,
            breaks: req!($id),
            description: $description,
            spoil: Spoil::$spoil($how),
        }),+]
    };
}

/// Names are permanent.
pub static CLIENT_FAULTS: &[ClientFault] = faults! {
    "skips-well-known" breaks "consumer.fetch-well-known", "It never requests ard.json":
        Skip("/.well-known/ard.json");
    "skips-legacy" breaks "consumer.fetch-legacy-v09", "It never requests ai-catalog.json":
        Skip(LEGACY);
    "ignores-links" breaks "consumer.honour-link", "It sees no link element":
        Read(|_, page| keep_html(page, |_| false));
    "literal-links" breaks "consumer.link-html-rules", "It sees only a plainly written link to an absolute address":
        Read(|_, page| {
            keep_html(page, |html| html.contains(r#"rel="ard" href="https://"#));
        });
    "lower-case-links" breaks "consumer.link-html-rules", "It sees no link element that is written in capitals":
        Read(|_, page| {
            let html = String::from_utf8_lossy(&page.body.0);
            page.body = Body(html.replace("<LINK", "<META").into_bytes());
        });
    "legacy-loses-entries" breaks "consumer.legacy-equivalent", "It fetches ai-catalog.json and drops its entries":
        Read(|url, page| {
            if url.ends_with(LEGACY) {
                edit(&mut page.body, |manifest| manifest["entries"] = json!([]));
            }
        });
    "refuses-redirects" breaks "consumer.follows-redirect", "It reads nothing that it was redirected to":
        Whole(|exchange| {
            if let (Some(page), [_, ..]) = (&mut exchange.response, &exchange.redirects[..]) {
                page.body = Body::default();
            }
        });
    "all-or-nothing" breaks "consumer.keeps-good-entries", "It drops a whole catalog over one entry without a type":
        Read(|_, page| {
            edit(&mut page.body, |manifest| {
                if json::items(&manifest["entries"]).any(|entry| entry["type"].is_null()) {
                    manifest["entries"] = json!([]);
                }
            });
        });
    "drops-extra-terms" breaks "entry.extra-terms-preserved", "It keeps only the required members of an entry":
        Read(|_, page| {
            edit(&mut page.body, |manifest| {
                if let Some(Value::Object(entry)) = manifest.pointer_mut("/entries/0") {
                    let kept = ["identifier", "displayName", "type", "url", "data"];
                    entry.retain(|name, _| kept.contains(&name.as_str()));
                }
            });
        });
    "merges-case-twins" breaks "urn.kind.consumer-comparison", "It takes identifiers that differ in case for one":
        Read(|_, page| edit(&mut page.body, |manifest| merge(manifest, str::to_lowercase)));
    "merges-escaped-twins" breaks "urn.kind.consumer-comparison", "It decodes escapes before it compares identifiers":
        Read(|_, page| {
            edit(&mut page.body, |manifest| {
                merge(manifest, |urn| percent_decode_str(urn).decode_utf8_lossy().into_owned());
            });
        });
    "merges-kinds" breaks "urn.kind.consumer-comparison", "It ignores the kind when it compares identifiers":
        Read(|_, page| {
            edit(&mut page.body, |manifest| {
                merge(manifest, |urn| Vec::from_iter(urn.split(':').take(4)).join(":"));
            });
        });
    "drops-base-segment" breaks "consumer.registry-base", "It loses the last segment of a base such as /api/v1":
        Address(|url| url.replace("/v1/search", "/search"));
    "doubles-slash" breaks "consumer.registry-base", "It puts two slashes between a base and `search`":
        Address(|url| match url.contains("/peer/") {
            true => url.to_owned(),
            false => url.replace("/search", "//search"),
        });
    "extra-request-member" breaks "consumer.request-valid", "It sends `limit`":
        Sent(|request| request["limit"] = json!(10));
    "needs-display-name" breaks "consumer.sparse-results", "It gives up on a result without displayName":
        Read(|_, page| {
            let answer = json::parse(&page.body.0).unwrap_or_default();
            let mut results = answer["results"].as_array().into_iter().flatten();
            if results.any(|result| result["displayName"].is_null()) {
                page.body = Body::default();
            }
        });
    "escapes-token" breaks "consumer.token-echoed", "It percent-encodes the page token":
        Sent(|request| {
            if let Some(Value::String(token)) = request.get_mut("pageToken") {
                *token = url::form_urlencoded::byte_serialize(token.as_bytes()).collect();
            }
        });
    "drops-token" breaks "consumer.token-echoed", "It asks for the next page without the token":
        Sent(|request| {
            if let Some(members) = request.as_object_mut() {
                members.remove("pageToken");
            }
        });
    "appends-to-referral" breaks "federation.referral-as-is", "It adds /search to a referral's url":
        Read(|_, page| {
            edit(&mut page.body, |answer| {
                if let Some(Value::String(url)) = answer.pointer_mut("/referrals/0/url") {
                    url.push_str("/search");
                }
            });
        });
};

fn keep_html(page: &mut Response, keep: fn(&str) -> bool) {
    let is_html = (page.header("content-type")).is_some_and(|kind| kind.contains("html"));
    if is_html && !keep(&String::from_utf8_lossy(&page.body.0)) {
        page.body = Body::default();
    }
}

/// Keeps the first of the entries whose identifiers have one `key`.
fn merge(manifest: &mut Value, key: fn(&str) -> String) {
    if let Some(Value::Array(entries)) = manifest.get_mut("entries") {
        let mut seen = HashSet::new();
        entries.retain(|it| {
            it["identifier"]
                .as_str()
                .is_none_or(|urn| seen.insert(key(urn)))
        });
    }
}

/// Leaves alone a body that is not a JSON object.
fn edit(body: &mut Body, change: fn(&mut Value)) {
    if let Ok(mut value @ Value::Object(_)) = json::parse(&body.0) {
        change(&mut value);
        body.0 = value.to_string().into_bytes();
    }
}

pub struct FaultyTransport(pub Http, pub Option<&'static ClientFault>);

impl Transport for FaultyTransport {
    fn send(&self, id: String, mut request: Request, caller: Caller) -> BoxFuture<'_, Attempts> {
        let spoil = self.1.map(|fault| &fault.spoil);
        match (spoil, &mut request.body) {
            (Some(Spoil::Skip(path)), _) => request.url = request.url.replace(path, "/elsewhere"),
            (Some(Spoil::Address(change)), _) => request.url = change(&request.url),
            (Some(Spoil::Sent(change)), Some(body)) => edit(body, *change),
            _ => {}
        }
        let read = move |mut sent: Attempts| {
            match (spoil, &mut sent.last.response) {
                (Some(Spoil::Read(change)), Some(page)) => change(&sent.last.request.url, page),
                (Some(Spoil::Whole(change)), _) => change(&mut sent.last),
                _ => {}
            }
            sent
        };
        self.0.send(id, request, caller).map(read).boxed()
    }
}
