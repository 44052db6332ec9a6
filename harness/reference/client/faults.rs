//! Ways for the reference client to go wrong. Each rewrites what the clean client sends or reads.

use futures_util::FutureExt as _;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use crate::catalogue::{Req, req};
use crate::record::{Body, Request, Response};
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
    Address(fn(&str) -> String),
    Sent(fn(&mut Value)),
    /// Given the address.
    Read(fn(&str, &mut Response)),
}

const LEGACY: &str = "/.well-known/ai-catalog.json";

/// Names are permanent.
pub static CLIENT_FAULTS: &[ClientFault] = &[
    ClientFault {
        name: "skips-well-known",
        breaks: req!("consumer.fetch-well-known"),
        description: "It never requests ard.json",
        spoil: Spoil::Skip("/.well-known/ard.json"),
    },
    ClientFault {
        name: "skips-legacy",
        breaks: req!("consumer.fetch-legacy-v09"),
        description: "It never requests ai-catalog.json",
        spoil: Spoil::Skip(LEGACY),
    },
    ClientFault {
        name: "ignores-links",
        breaks: req!("consumer.honour-link"),
        description: "It sees no link element",
        spoil: Spoil::Read(|_, page| keep_html(page, |_| false)),
    },
    ClientFault {
        name: "literal-links",
        breaks: req!("consumer.link-html-rules"),
        description: "It sees only a plainly written link to an absolute address",
        spoil: Spoil::Read(|_, page| {
            keep_html(page, |html| html.contains(r#"rel="ard" href="https://"#));
        }),
    },
    ClientFault {
        name: "lower-case-links",
        breaks: req!("consumer.link-html-rules"),
        description: "It sees no link element that is written in capitals",
        spoil: Spoil::Read(|_, page| {
            let html = String::from_utf8_lossy(&page.body.0);
            page.body = Body(html.replace("<LINK", "<META").into_bytes());
        }),
    },
    ClientFault {
        name: "legacy-loses-entries",
        breaks: req!("consumer.legacy-equivalent"),
        description: "It fetches ai-catalog.json and drops its entries",
        spoil: Spoil::Read(|url, page| {
            if url.ends_with(LEGACY) {
                edit(&mut page.body, |manifest| manifest["entries"] = json!([]));
            }
        }),
    },
    ClientFault {
        name: "drops-extra-terms",
        breaks: req!("entry.extra-terms-preserved"),
        description: "It keeps only the required members of an entry",
        spoil: Spoil::Read(|_, page| {
            edit(&mut page.body, |manifest| {
                if let Some(Value::Object(entry)) = manifest.pointer_mut("/entries/0") {
                    let kept = ["identifier", "displayName", "type", "url", "data"];
                    entry.retain(|name, _| kept.contains(&name.as_str()));
                }
            });
        }),
    },
    ClientFault {
        name: "drops-base-segment",
        breaks: req!("consumer.registry-base"),
        description: "It loses the last segment of a base such as /api/v1",
        spoil: Spoil::Address(|url| url.replace("/v1/search", "/search")),
    },
    ClientFault {
        name: "doubles-slash",
        breaks: req!("consumer.registry-base"),
        description: "It puts two slashes between a base and `search`",
        spoil: Spoil::Address(|url| match url.contains("/peer/") {
            true => url.to_owned(),
            false => url.replace("/search", "//search"),
        }),
    },
    ClientFault {
        name: "extra-request-member",
        breaks: req!("consumer.request-valid"),
        description: "It sends `limit`",
        spoil: Spoil::Sent(|request| request["limit"] = json!(10)),
    },
    ClientFault {
        name: "needs-display-name",
        breaks: req!("consumer.sparse-results"),
        description: "It gives up on a result without displayName",
        spoil: Spoil::Read(|_, page| {
            let answer = json::parse(&page.body.0).unwrap_or_default();
            let mut results = answer["results"].as_array().into_iter().flatten();
            if results.any(|result| result["displayName"].is_null()) {
                page.body = Body::default();
            }
        }),
    },
    ClientFault {
        name: "escapes-token",
        breaks: req!("consumer.token-echoed"),
        description: "It percent-encodes the page token",
        spoil: Spoil::Sent(|request| {
            if let Some(Value::String(token)) = request.get_mut("pageToken") {
                *token = url::form_urlencoded::byte_serialize(token.as_bytes()).collect();
            }
        }),
    },
    ClientFault {
        name: "drops-token",
        breaks: req!("consumer.token-echoed"),
        description: "It asks for the next page without the token",
        spoil: Spoil::Sent(|request| {
            if let Some(members) = request.as_object_mut() {
                members.remove("pageToken");
            }
        }),
    },
    ClientFault {
        name: "appends-to-referral",
        breaks: req!("federation.referral-as-is"),
        description: "It adds /search to a referral's url",
        spoil: Spoil::Read(|_, page| {
            edit(&mut page.body, |answer| {
                if let Some(Value::String(url)) = answer.pointer_mut("/referrals/0/url") {
                    url.push_str("/search");
                }
            });
        }),
    },
];

fn keep_html(page: &mut Response, keep: fn(&str) -> bool) {
    let is_html = (page.header("content-type")).is_some_and(|kind| kind.contains("html"));
    if is_html && !keep(&String::from_utf8_lossy(&page.body.0)) {
        page.body = Body::default();
    }
}

/// Leaves alone a body that is not a JSON object.
fn edit(body: &mut Body, change: fn(&mut Value)) {
    if let Ok(mut value @ Value::Object(_)) = json::parse(&body.0) {
        change(&mut value);
        body.0 = value.to_string().into_bytes();
    }
}

pub struct Spoiled(pub Http, pub Option<&'static ClientFault>);

impl Transport for Spoiled {
    fn send(&self, id: String, mut request: Request, caller: Caller) -> BoxFuture<'_, Attempts> {
        let spoil = self.1.map(|fault| &fault.spoil);
        match (spoil, &mut request.body) {
            (Some(Spoil::Skip(path)), _) => request.url = request.url.replace(path, "/elsewhere"),
            (Some(Spoil::Address(change)), _) => request.url = change(&request.url),
            (Some(Spoil::Sent(change)), Some(body)) => edit(body, *change),
            _ => {}
        }
        let read = move |mut sent: Attempts| {
            if let (Some(Spoil::Read(change)), Some(page)) = (spoil, &mut sent.last.response) {
                change(&sent.last.request.url, page);
            }
            sent
        };
        self.0.send(id, request, caller).map(read).boxed()
    }
}
