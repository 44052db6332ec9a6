//! Judges what the sources held: each manifest with the way it is served, and each embedded entry.

use std::collections::HashMap;

use url::Url;

use crate::discover::page::{Embedded, names_base};
use crate::discover::{Mechanism, Outcome, Resolution};
use crate::record::{Breach, Judgement, Response, quote};
use crate::role::trust::Verifier;
use crate::rules::address::is_loopback;
use crate::rules::{entry, manifest};
use crate::run::Run;
use crate::spec::{Severity, req};

/// Whether the manifest at each address is valid.
pub type Validity<'a> = HashMap<&'a str, bool>;

pub async fn judge<'a>(
    run: &mut Run,
    site: &'a Resolution,
    verifier: &mut Verifier,
    seen: &mut Judgement,
) -> Validity<'a> {
    let mut valid = Validity::new();
    for source in site.sources.iter().filter(|it| it.outcome == Outcome::Read) {
        let address = site.address(source);
        if source.mechanism == Mechanism::InPage {
            let embedded = site.page.iter().flat_map(|page| &page.embedded);
            embedded.for_each(|node| judge_embedded(node, address, seen));
            continue;
        }
        let Some(response) = site
            .response(source)
            .filter(|_| !valid.contains_key(address))
        else {
            continue;
        };
        let bytes = &response.body.0;
        let mut found = run.judgement();
        let summary = match manifest::judge(bytes, address, &mut found) {
            Ok(summary) => summary,
            Err(error) => {
                run.gap(&format!("{address} was not read: {error}"));
                continue;
            }
        };
        valid.insert(address, found.worst() < Severity::Fail);
        let mut blank = run.judgement();
        if source.mechanism == Mechanism::Nested {
            blank = blank.under("nested");
            found = blank.fork();
            // It was read without error a moment ago.
            let _ = manifest::judge(bytes, address, &mut found);
        }
        seen.merge(found);
        seen.merge(verifier.judge(run, blank, bytes, address, &summary).await);
        let mut serving = run.judgement();
        judge_serving(address, response, &mut serving);
        for place in serving.places_mut() {
            place.exchange = site.exchange(source).map(|it| it.id.clone());
        }
        seen.merge(serving);
    }
    valid
}

/// Ruling A25.
fn judge_serving(address: &str, response: &Response, j: &mut Judgement) {
    let mut hold = |requirement, held: bool, fault: &str, hint: &'static str| {
        j.saw(requirement);
        if !held {
            j.breach(Breach::new(requirement, "", format!("{address} {fault}")).hint(hint));
        }
    };
    if let Ok(url) = Url::parse(address)
        && (url.scheme() == "https" || !is_loopback(&url))
    {
        hold(
            req!("discovery.https"),
            url.scheme() == "https",
            "is served over plain HTTP",
            "Serve it over HTTPS.",
        );
    }
    let label = response.header("content-type").unwrap_or_default();
    let essence = label.split(';').next().unwrap_or_default();
    let essence = essence.trim().to_ascii_lowercase();
    hold(
        req!("discovery.content-type"),
        essence.ends_with("/json") || essence.ends_with("+json"),
        &format!("has the content type {}", quote(label)),
        "Serve it as `application/json`.",
    );
    hold(
        req!("discovery.cors"),
        response.header("access-control-allow-origin") == Some("*"),
        "cannot be read by a script of another origin",
        "Send `Access-Control-Allow-Origin: *`.",
    );
}

/// Ruling A29.
fn judge_embedded(node: &Embedded, page: &str, seen: &mut Judgement) {
    let (valid, context) = (
        req!("discovery.in-page-valid"),
        req!("jsonld.in-page-context"),
    );
    let mut j = seen.fork();
    let entry = node.entry();
    entry::judge(&entry, &node.pointer, &mut j);
    let breach = |requirement, fault: &str| Breach::new(requirement, &node.pointer, fault);
    j.saw(valid);
    if j.worst() == Severity::Fail {
        j.breach(
            breach(valid, "the embedded entry is not valid")
                .hint("Correct the other findings about this script."),
        );
    }
    if !node.pointer.is_empty() {
        j.breach(
            breach(valid, "the entry is inside an array or a graph")
                .when("richer-form")
                .hint("Give each entry a script of its own: a crawler may read no other form."),
        );
    }
    j.saw(context);
    if !names_base(&entry["@context"]) {
        j.breach(
            breach(context, "the entry does not name the base context")
                .hint("Add `\"@context\": \"https://agenticresourcediscovery.org/context/v1\"`."),
        );
    }
    for place in j.places_mut() {
        place.message += &format!(" (JSON-LD script {} of {page})", node.script);
    }
    seen.merge(j);
}
