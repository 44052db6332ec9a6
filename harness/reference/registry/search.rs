//! `POST /search` (ARD 0.91 §5.3.2). Under `auto`, each page is cut from the whole merged set.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ptr;

use serde_json::{Value, json};

use super::filter::Query;
use super::message::Request;
use super::state::Registry;
use super::value::{OrRefusal, scatter, set, string, text};
use super::{federation, paging};
use crate::catalogue::Edition;
use crate::catalogue::fixtures::spelled;

pub const MODES: [&str; 3] = ["auto", "referrals", "none"];

pub async fn answer(registry: &Registry, request: &Request) -> OrRefusal<Value> {
    let query = Query::of_search(&request.body)?;
    let mode = string(&request.body, "federation")?.unwrap_or("auto");
    if !MODES.contains(&mode) {
        return Err("federation must be auto, referrals or none".into());
    }

    let mut matches = query.matches(&request.held, &registry.policy)?;
    if let Some(snapshot) = request.snapshot {
        let unfiltered = query
            .text_alone()
            .matches(&request.held, &registry.policy)?;
        let kept: HashSet<_> = matches.iter().map(|it| ptr::from_ref(it.0)).collect();
        matches = top_k(unfiltered.into_iter(), snapshot);
        matches.retain(|it| kept.contains(&ptr::from_ref(it.0)));
    }
    if registry.policy.reverse_ties {
        matches.reverse();
    }
    let own = matches
        .iter()
        .map(|(held, score)| (&held.entry, *score, registry.url.as_str()));
    let mut matches: Vec<_> = own.collect();
    let theirs = match mode {
        "auto" => federation::results(registry, request).await,
        _ => Vec::new(),
    };
    if !theirs.is_empty() {
        let key = |entry: &Value| ["identifier", "version"].map(|key| entry[key].to_string());
        let mut seen: HashSet<_> = matches.iter().map(|(entry, ..)| key(entry)).collect();
        for result in theirs.iter().filter(|result| seen.insert(key(result))) {
            let score = result["score"].as_f64().unwrap_or_default();
            matches.push((result, score as usize, text(&result["source"])));
        }
    }
    matches.sort_by_key(|(_, score, _)| Reverse(*score));
    let mut body = paging::page(request, &matches, |&(entry, score, source)| {
        let mut result = entry.clone();
        set(&mut result, "score", score);
        set(&mut result, "source", source);
        result
    })?;

    if mode == "referrals" && !registry.peers.is_empty() {
        let peers = registry.peers.iter().zip(1..);
        let referrals = peers.map(|(base, number)| referral(base, number, registry.edition));
        set(&mut body, "referrals", referrals.collect::<Value>());
    }
    Ok(body)
}

/// The best 50 of a snapshot, with their scores moved by up to three points.
fn top_k<'a, T>(
    scored: impl Iterator<Item = (&'a T, usize)>,
    snapshot: usize,
) -> Vec<(&'a T, usize)> {
    let wobble = |(position, (held, score)): (usize, (_, usize))| {
        let noise = scatter((snapshot, position));
        (held, score.saturating_sub(noise % 4), noise)
    };
    let mut all = Vec::from_iter(scored.enumerate().map(wobble));
    all.sort_by_key(|(_, score, noise)| (Reverse(*score), *noise));
    Vec::from_iter(
        all.into_iter()
            .take(50)
            .map(|(held, score, _)| (held, score)),
    )
}

/// A referral gives the whole search address, not the base (ruling A52).
pub fn referral(base: &str, number: usize, edition: Edition) -> Value {
    json!({
        "identifier": spelled(&format!("urn:air:peer.example:registry:peer-{number}"), edition),
        "displayName": format!("Peer registry {number}"),
        "type": "application/ai-registry+json",
        "url": format!("{}/search", base.trim_end_matches('/')),
    })
}
