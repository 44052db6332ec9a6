//! Judges what the sources held: each manifest with the way it is served, and each embedded entry.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use url::Url;

use crate::catalogue::{Condition, Severity, req};
use crate::discover::page::{Embedded, WebPage, names_base};
use crate::discover::{Mechanism, Outcome, Resolution, Source};
use crate::record::{Breach, Judgement, Response, quote};
use crate::role::artifacts::Artifacts;
use crate::role::trust::Verifier;
use crate::rules::address::is_loopback;
use crate::rules::artifact::judge_data;
use crate::rules::{entry, manifest};
use crate::runner::Run;
use crate::transport::interrupt;

/// Whether the manifest at each address is valid.
pub type Validity<'a> = HashMap<&'a str, bool>;

pub async fn judge<'a>(
    run: &mut Run,
    site: &'a Resolution,
    (verifier, artifacts): (&mut Verifier, &mut Artifacts<'_>),
    seen: &mut Judgement,
) -> Result<Validity<'a>> {
    let mut valid = Validity::new();
    for (number, source) in site.sources.iter().enumerate() {
        let address = site.address(source);
        let file = address.to_owned();
        let point = format!("interrupted in source {number}");
        let mut found = run.judgement();
        if source.mechanism == Mechanism::InPage {
            let page = site.page.clone().unwrap_or_default();
            let judge = move || {
                judge_page(&page, &file, &mut found);
                found
            };
            if let Some(found) = run.replay_log.unless_interrupted(&point, judge).await? {
                seen.merge(found);
                verify_page(run, site, address, verifier, seen).await;
                for node in site.page.iter().flat_map(|page| &page.embedded) {
                    verifier.judge_embedded(&node.node, seen).await;
                    artifacts.judge_embedded(&node.node, address, seen).await;
                }
            }
            continue;
        }
        let is_new = source.outcome == Outcome::Read && !valid.contains_key(address);
        let Some(response) = site.response(source).filter(|_| is_new) else {
            continue;
        };
        let (bytes, ceiling) = (response.body.0.clone(), ceiling(site, address));
        let judge = move || {
            let summary = manifest::judge_with(&bytes, &file, judge_data, &mut found);
            let summary = summary.map_err(|error| error.to_string())?;
            let is_valid = found.worst() < Severity::Fail;
            if let Some(ceiling) = ceiling {
                found = found.fork().under(ceiling);
                // It was read without error a moment ago.
                let _ = manifest::judge_with(&bytes, &file, judge_data, &mut found);
            }
            Ok((summary, is_valid, found))
        };
        let judged = run.replay_log.unless_interrupted(&point, judge).await?;
        let judged = judged.unwrap_or_else(|| Err(interrupt::MESSAGE.to_owned()));
        let (summary, is_valid, found) = match judged {
            Ok(judged) => judged,
            Err(why) => {
                run.gap(&format!("{address} was not read: {why}"));
                continue;
            }
        };
        valid.insert(address, is_valid);
        seen.merge(found);
        let bytes = &response.body.0;
        seen.merge(verifier.judge(run, bytes, address, &summary).await);
        seen.merge(artifacts.judge(run, bytes, address, &summary).await);
    }
    Ok(valid)
}

/// Judges how each manifest that was read is served.
pub fn judge_serving(site: &Resolution, valid: &Validity<'_>, seen: &mut Judgement) {
    let mut due = HashSet::<_>::from_iter(valid.keys().copied());
    for source in site
        .sources
        .iter()
        .filter(|it| it.mechanism != Mechanism::InPage)
    {
        let (address, mut serving) = (site.address(source), seen.fork());
        if let Some(response) = site.response(source).filter(|_| due.remove(address)) {
            judge_response(address, response, &mut serving);
        }
        for place in serving.places_mut() {
            place.exchange = site.exchange(source).map(|it| it.id.clone());
        }
        seen.merge(serving);
    }
}

/// The condition under which the faults of a document only warn, if there is one.
///
/// The older path and relation are optional, and belong to AI Catalog too. So what lies there can
/// fail a site only if the site has nothing else (ruling A24).
fn ceiling(site: &Resolution, address: &str) -> Option<Condition> {
    let read = site.sources.iter().filter(|it| it.outcome == Outcome::Read);
    let (legacy, current): (Vec<_>, Vec<_>) = read
        .filter(|it| it.mechanism != Mechanism::Nested)
        .partition(|it| is_legacy(it));
    let leads_here =
        |source: &&Source| source.mechanism != Mechanism::InPage && site.address(source) == address;
    if current.iter().any(leads_here) {
        None
    } else if !legacy.iter().any(leads_here) {
        Some(Condition::Nested)
    } else {
        let is_missed =
            |it: &Source| it.mechanism == Mechanism::WellKnown && site.may_hide_entries(it);
        (!current.is_empty() || site.sources.iter().any(is_missed)).then_some(Condition::Legacy)
    }
}

pub fn is_legacy(source: &Source) -> bool {
    [Mechanism::LegacyWellKnown, Mechanism::LegacyLink].contains(&source.mechanism)
}

fn judge_page(page: &WebPage, address: &str, j: &mut Judgement) {
    let valid = req!("discovery.in-page-valid");
    for node in &page.embedded {
        judge_embedded(node, address, j);
    }
    for (script, error) in &page.malformed {
        let message = format!(
            "JSON-LD script {script} of {address} names the base context, but is not JSON: {error}"
        );
        let breach = Breach::new(valid, "", message).when(Condition::NotJson);
        j.breach(breach.hint("Correct its syntax: no consumer can read an entry from it."));
    }
    // A page without any entry counts as blocked instead.
    if let Some(why) = page.unread.as_ref().filter(|_| !page.embedded.is_empty()) {
        j.cut_short(valid, format!("{address} may hold entries, and {why}"));
    }
}

async fn verify_page(
    run: &Run,
    site: &Resolution,
    address: &str,
    verifier: &mut Verifier,
    j: &mut Judgement,
) {
    let Some(page) = &site.page else { return };
    let groups = page
        .embedded
        .chunk_by(|one, next| one.script == next.script);
    for (nodes, (number, text)) in groups.zip(&page.scripts) {
        let pointers = Vec::from_iter(nodes.iter().map(|it| it.pointer.as_str()));
        let found = verifier.judge_script(run, address, *number, text, &pointers);
        j.merge(found.await);
    }
}

/// Judges the scheme and the headers with which a manifest is served (ruling A25).
fn judge_response(address: &str, response: &Response, j: &mut Judgement) {
    let mut hold = |requirement, held: bool, fault: &str, hint: &'static str| {
        j.saw(requirement);
        if !held {
            j.report(requirement, "", format!("{address} {fault}"), hint);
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
    let media_type = label.split(';').next().unwrap_or_default();
    let media_type = media_type.trim().to_ascii_lowercase();
    hold(
        req!("discovery.content-type"),
        media_type.ends_with("/json") || media_type.ends_with("+json"),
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

/// Judges one entry that a page embeds as JSON-LD (ruling A29).
fn judge_embedded(node: &Embedded, page: &str, seen: &mut Judgement) {
    let valid = req!("discovery.in-page-valid");
    let context = req!("jsonld.in-page-context");
    let mut j = seen.fork();
    let entry = node.entry();
    j.set_subject(entry::name(&entry));
    entry::judge(&entry, &node.pointer, &mut j);
    let at = &node.pointer;
    j.saw(valid);
    if j.worst() == Severity::Fail {
        let hint = "Correct the other findings about this script.";
        j.report(valid, at, "the embedded entry is not valid", hint);
    }
    if !node.pointer.is_empty() {
        let message = "the entry is inside an array, a graph or another node";
        let hint = "Give each entry a script of its own: a crawler may read no other form.";
        let breach = Breach::new(valid, at, message).when(Condition::RicherForm);
        j.breach(breach.hint(hint));
    }
    j.saw(context);
    if !names_base(&entry["@context"]) {
        let message = "the entry does not name the base context";
        let hint = "Add `\"@context\": \"https://agenticresourcediscovery.org/context/v1\"`.";
        j.report(context, at, message, hint);
    }
    for place in j.places_mut() {
        place.message += &format!(" (JSON-LD script {} of {page})", node.script);
    }
    seen.merge(j);
}
