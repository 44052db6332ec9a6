//! Tries the schemes on one entry, host or catalog, picks the attempt to report, and words its
//! findings (ruling A56).

use std::cmp::Reverse;

use super::store::Store;
use crate::catalogue::{Condition, Req, req};
use crate::record::{Breach, Chain, Judgement, Link, LinkState, TrustStatus, quote};
use crate::rules::trust::signature::{self, Holder, Scheme, Verification, holder};

pub const SIGNATURE: Req = req!("trust.signature-verifies");
pub const ATTESTATION: Req = req!("trust.attestation-digest");

/// The schemes to try: the one that the user chose, or else all.
pub fn schemes(chosen: Option<Scheme>) -> Vec<Scheme> {
    chosen.map_or(Scheme::ALL.to_vec(), |chosen| vec![chosen])
}

/// Something that may carry a signature, and its place in a file.
pub struct Signed<'a> {
    pub holder: Holder,
    pub file: &'a str,
    pub pointer: &'a str,
    pub text: &'a str,
}

impl Signed<'_> {
    /// Its own chain first, then one for each further signature of an entry.
    pub fn judge(&self, chosen: Option<Scheme>, store: &Store, j: &mut Judgement) -> Vec<Chain> {
        let (sources, pointer) = (store.sources(), self.pointer);
        let attempt = |scheme| {
            let found = signature::verify_on(self.holder, self.text, scheme, &sources);
            (scheme, found)
        };
        let mut attempts: Vec<_> = schemes(chosen).into_iter().map(attempt).collect();
        attempts.sort_by_key(|(_, attempt)| rank(attempt));
        let unsigned = unsigned(self.holder, self.file, pointer, self.text);
        let signed = |(_, best): &&(Scheme, Verification)| best.status != TrustStatus::Unsigned;
        let Some((scheme, best)) = attempts.first().filter(signed) else {
            return vec![unsigned];
        };
        j.set_subject(&unsigned.identifier);
        j.saw(SIGNATURE);
        let at = format!("{pointer}/{}", self.place(*scheme));
        if best.status == TrustStatus::Verified
            && let Some(breach) = weaker(&attempts, &at)
        {
            j.breach(breach);
        }
        let others = best.others.iter().map(|(inner, other)| {
            let place = format!("{pointer}{inner}");
            (format!("{place}/signature"), place, other)
        });
        let mut failed_fetch = None;
        let mut chains = Vec::new();
        for (at, place, found) in std::iter::once((at, pointer.to_owned(), best)).chain(others) {
            let mut chain = Chain {
                pointer: place,
                status: found.status,
                scheme: Some(scheme.to_string()),
                key: found.key.clone(),
                links: found.links.clone(),
                ..unsigned.clone()
            };
            if found.status == TrustStatus::KeyUnavailable {
                let why = failed_fetch.get_or_insert_with(|| self.failed_fetch(store, *scheme));
                explain(&mut chain.links, why.as_deref());
            }
            if found.status != TrustStatus::Verified {
                j.breach(unverified(&chain, *scheme, chosen.is_some(), &at));
            }
            judge_attestations(found, pointer, j);
            chains.push(chain);
        }
        chains
    }

    /// Where the scheme keeps its signature, below the holder.
    fn place(&self, scheme: Scheme) -> &'static str {
        match (self.holder, scheme) {
            (Holder::Catalog, _) => "signature",
            (Holder::Entry, Scheme::DidWebV1) => "trustManifests",
            _ => "trustManifest/signature",
        }
    }

    fn failed_fetch(&self, store: &Store, scheme: Scheme) -> Option<String> {
        let fetcher = store.fetcher.as_ref()?;
        let wanted = signature::wanted(self.holder, self.text, &[scheme]);
        wanted.iter().find_map(|it| {
            let reason = fetcher.why_not(&it.url)?;
            Some(format!("Fetching {} failed: {reason}.", quote(&it.url)))
        })
    }
}

/// The chain of an object that has no signature.
pub fn unsigned(holder: Holder, file: &str, pointer: &str, text: &str) -> Chain {
    Chain {
        file: file.to_owned(),
        pointer: pointer.to_owned(),
        identifier: match holder {
            Holder::Entry => holder::identifier(text).unwrap_or(pointer.to_owned()),
            Holder::Host => "the host".to_owned(),
            Holder::Catalog => "the catalog".to_owned(),
        },
        status: TrustStatus::Unsigned,
        scheme: None,
        key: None,
        links: Vec::new(),
    }
}

fn judge_attestations(found: &Verification, pointer: &str, j: &mut Judgement) {
    for (inner, matches) in &found.attestations {
        j.saw(ATTESTATION);
        if !matches {
            let message = "the attestation document does not have this digest";
            let hint = "Give the digest of the document as it is served, and sign again.";
            j.report(ATTESTATION, format!("{pointer}{inner}"), message, hint);
        }
    }
}

/// The attempt that says most comes first. A scheme that could not be checked comes before one that
/// failed, since the entry may be signed under it.
fn rank(attempt: &Verification) -> (u8, Reverse<usize>) {
    let order = match attempt.status {
        TrustStatus::Verified => 0,
        TrustStatus::KeyUnavailable => 1,
        TrustStatus::Invalid if holds(&attempt.links, Link::KEY) => 2,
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

fn explain(links: &mut [Link], failed_fetch: Option<&str>) {
    let open = links.iter_mut().find(|link| link.state != LinkState::Holds);
    if let (Some(why), Some(link)) = (failed_fetch, open) {
        link.detail = format!("{}. {why}", link.detail.trim_end_matches('.'));
    }
}

fn unverified(chain: &Chain, scheme: Scheme, chosen: bool, at: &str) -> Breach {
    let cause = chain.weak_link().map_or("", |link| &link.detail);
    let whose = if chain.is_of_host() {
        "the host's signature covers no entry, and is "
    } else {
        ""
    };
    let breach = |what| Breach::new(SIGNATURE, at, format!("{whose}{what} {scheme}: {cause}"));
    let sign_again = "Correct what the message names, and sign again.";
    match chain.status {
        TrustStatus::Invalid if chosen => breach("invalid under")
            .when(Condition::ChosenScheme)
            .hint(sign_again),
        TrustStatus::Invalid if holds(&chain.links, Link::KEY) => {
            breach("invalid under every scheme that we know, such as").hint(sign_again)
        }
        TrustStatus::KeyUnavailable => breach("not checked under")
            .when(Condition::Unverifiable)
            .hint("Give the document with --document URL=FILE, or publish it and use --fetch."),
        _ => breach("not verifiable under")
            .when(Condition::Unverifiable)
            .hint("ARD defines no signature scheme, so a consumer may know one that we do not."),
    }
}

/// A scheme that binds less can verify an entry whose artifact has changed or whose time is up.
fn weaker(attempts: &[(Scheme, Verification)], at: &str) -> Option<Breach> {
    let (scheme, stricter) = attempts.iter().find(|(_, attempt)| {
        attempt.status != TrustStatus::Verified && holds(&attempt.links, Link::SIGNATURE)
    })?;
    let mut links = stricter.links.iter();
    let cause = &links.find(|link| link.state != LinkState::Holds)?.detail;
    let message = format!("the signature is good, but not enough for {scheme}: {cause}");
    let hint = "If the entry is meant for that scheme, choose it with --scheme.";
    let breach = Breach::new(SIGNATURE, at, message).hint(hint);
    Some(breach.when(Condition::WeakerScheme))
}
