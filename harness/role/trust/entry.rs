//! Tries the schemes on one entry, picks the attempt to report, and words its findings (A56).

use std::cmp::Reverse;

use serde_json::Value;

use super::{ATTESTATION, SIGNATURE, Verifier};
use crate::record::{Breach, Chain, Judgement, Link, LinkState, TrustStatus, quote};
use crate::rules::json;
use crate::rules::signature::{self, Scheme, Verification, Wanted};

pub fn judge(
    verifier: &Verifier,
    file: &str,
    pointer: &str,
    text: &str,
    j: &mut Judgement,
) -> Chain {
    let sources = verifier.store.sources();
    let attempt = |scheme| (scheme, signature::verify(text, scheme, &sources));
    let mut attempts: Vec<_> = verifier.schemes().map(attempt).collect();
    attempts.sort_by_key(|(_, attempt)| rank(attempt));
    let entry = json::parse(text.as_bytes()).unwrap_or_default();
    let mut chain = Chain {
        file: file.to_owned(),
        pointer: pointer.to_owned(),
        identifier: entry["identifier"].as_str().unwrap_or(pointer).to_owned(),
        status: TrustStatus::Unsigned,
        scheme: None,
        key: None,
        links: Vec::new(),
    };
    let signed = |(_, best): &&(Scheme, Verification)| best.status != TrustStatus::Unsigned;
    let Some((scheme, best)) = attempts.first().filter(signed) else {
        return chain;
    };
    chain.status = best.status;
    chain.scheme = Some(scheme.to_string());
    chain.key.clone_from(&best.key);
    chain.links.clone_from(&best.links);
    if best.status == TrustStatus::KeyUnavailable {
        explain_fetches(
            verifier,
            &signature::wanted(&entry, *scheme),
            &mut chain.links,
        );
    }

    let mut found = j.fork();
    if pointer.contains("/data/") {
        found = found.under("nested");
    }
    found.saw(SIGNATURE);
    let at = format!("{pointer}/{}", place(&entry, *scheme));
    let breach = match best.status {
        TrustStatus::Verified => weaker(&attempts, &at),
        _ => Some(unverified(&chain, *scheme, verifier.scheme.is_some(), &at)),
    };
    if let Some(breach) = breach {
        found.breach(breach);
    }
    for (inner, matches) in &best.attestations {
        found.saw(ATTESTATION);
        if !matches {
            let message = "the attestation document does not have this digest";
            found.breach(
                Breach::new(ATTESTATION, format!("{pointer}{inner}"), message)
                    .hint("Give the digest of the document as it is served, and sign again."),
            );
        }
    }
    j.merge(found);
    chain
}

/// The attempt that says most comes first. A scheme that could not be checked comes before one that
/// failed, since the entry may be signed under it.
fn rank(attempt: &Verification) -> (u8, Reverse<usize>) {
    let order = match attempt.status {
        TrustStatus::Verified => 0,
        TrustStatus::KeyUnavailable => 1,
        TrustStatus::Invalid if holds(&attempt.links, "key") => 2,
        TrustStatus::Unsupported => 3,
        TrustStatus::Invalid => 4,
        TrustStatus::Unsigned => 5,
    };
    let links = attempt.links.iter();
    let holding = links.filter(|link| link.state == LinkState::Holds);
    (order, Reverse(holding.count()))
}

fn holds(links: &[Link], name: &str) -> bool {
    let mut named = links.iter().filter(|link| link.name == name);
    named.any(|link| link.state == LinkState::Holds)
}

/// Where the scheme keeps its signature, below the entry.
fn place(entry: &Value, scheme: Scheme) -> &'static str {
    if scheme == Scheme::DidWebV1 || entry.get("trustManifest").is_none() {
        "trustManifests"
    } else {
        "trustManifest/signature"
    }
}

fn explain_fetches(verifier: &Verifier, wanted: &[Wanted], links: &mut [Link]) {
    let failed = wanted
        .iter()
        .find_map(|it| Some((&it.url, verifier.store.fetcher.as_ref()?.why_not(&it.url)?)));
    let open = links.iter_mut().find(|link| link.state != LinkState::Holds);
    if let (Some((url, reason)), Some(link)) = (failed, open) {
        let said = link.detail.trim_end_matches('.');
        link.detail = format!("{said}. Fetching {} failed: {reason}.", quote(url));
    }
}

fn unverified(chain: &Chain, scheme: Scheme, chosen: bool, at: &str) -> Breach {
    let cause = chain.weak_link().map_or("", |link| &link.detail);
    let breach = |what| Breach::new(SIGNATURE, at, format!("{what} {scheme}: {cause}"));
    let sign_again = "Correct what the message names, and sign the entry again.";
    match chain.status {
        TrustStatus::Invalid if chosen => breach("invalid under")
            .when("chosen-scheme")
            .hint(sign_again),
        TrustStatus::Invalid if holds(&chain.links, "key") => {
            breach("invalid under every scheme that we know, such as").hint(sign_again)
        }
        TrustStatus::KeyUnavailable => breach("not checked under")
            .when("unverifiable")
            .hint("Give the document with --document URL=FILE, or publish it and use --fetch."),
        _ => breach("not verifiable under")
            .when("unverifiable")
            .hint("ARD defines no signature scheme, so a consumer may know one that we do not."),
    }
}

/// A scheme that binds less can verify an entry whose artifact has changed or whose time is up.
fn weaker(attempts: &[(Scheme, Verification)], at: &str) -> Option<Breach> {
    let (scheme, stricter) = attempts.iter().find(|(_, attempt)| {
        attempt.status != TrustStatus::Verified && holds(&attempt.links, "signature")
    })?;
    let mut links = stricter.links.iter();
    let cause = &links.find(|link| link.state != LinkState::Holds)?.detail;
    let message = format!("the signature is good, but not enough for {scheme}: {cause}");
    let hint = "If the entry is meant for that scheme, choose it with --scheme.";
    Some(
        Breach::new(SIGNATURE, at, message)
            .when("weaker-scheme")
            .hint(hint),
    )
}
