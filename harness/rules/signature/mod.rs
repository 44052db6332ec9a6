//! Verifies an entry's signature under a named scheme, as docs/schemes.md describes.
//!
//! ARD defines no signing procedure, so nothing here is a finding: the caller decides what a
//! status is worth. Documents and the time are inputs.

mod binding;
mod check;
mod document;
mod identity;
mod jws;
mod key;
mod scheme;
mod spiffe;
mod trial;

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use time::OffsetDateTime;

use super::json;
use crate::record::{Link, LinkState, TrustStatus};
pub use check::Check;
pub use document::{Document, Extract, Wanted};
pub use scheme::Scheme;
pub use spiffe::certificates_in;
use trial::Trial;

/// All that verification may read besides the entry.
pub struct Sources<'a> {
    pub now: OffsetDateTime,
    /// By URL, as `wanted` spells it.
    pub documents: &'a HashMap<String, Document>,
    /// A PEM chain, leaf first.
    pub svid: Option<&'a [u8]>,
    /// The PEM roots of the SVID's trust domain.
    pub bundle: Option<&'a [u8]>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Verification {
    pub status: TrustStatus,
    /// The key's id, or the address of its document.
    pub key: Option<String>,
    pub links: Vec<Link>,
    /// For each attestation at hand, its pointer inside the entry and whether its digest matches.
    pub attestations: Vec<(String, bool)>,
}

/// The documents that `verify` would read, less those that the scheme forbids.
pub fn wanted(entry: &Value, scheme: Scheme) -> Vec<Wanted> {
    let mut wanted = Vec::new();
    for (_, manifest) in scheme.manifests(entry) {
        if scheme.jws(manifest).is_none() {
            continue;
        }
        let keys = scheme.identity(manifest).and_then(identity::key_address);
        wanted.extend(keys.as_deref().map(Wanted::keys));
        let has_subject = scheme.binds_subject() && manifest["subject"].is_object();
        if has_subject || !scheme.source_digests(manifest).is_empty() {
            wanted.extend(entry["url"].as_str().map(Wanted::hashed));
        }
        wanted.extend(binding::attestations(manifest).map(|it| Wanted::hashed(it.uri)));
    }
    let mut seen = HashSet::new();
    wanted.retain(|it| {
        !document::is_inline(&it.url)
            && (!scheme.binds_subject() || document::is_safe(&it.url))
            && seen.insert(it.clone())
    });
    wanted
}

/// Takes text, because a parsed value hides repeated keys and lone surrogates.
pub fn verify(entry_text: &str, scheme: Scheme, sources: &Sources) -> Verification {
    run(entry_text, scheme, sources, None)
}

/// A verifier that lacks one check, to show that the vectors notice.
#[cfg(test)]
pub fn verify_without(check: Check, text: &str, scheme: Scheme, sources: &Sources) -> Verification {
    run(text, scheme, sources, Some(check))
}

fn run(text: &str, scheme: Scheme, sources: &Sources, off: Option<Check>) -> Verification {
    let mut repeated = Vec::new();
    let read = json::well_formed(text.as_bytes())
        .and_then(|text| Ok((text, json::read(text, "", &mut repeated)?)));
    let (text, entry) = match read {
        Ok(read) => read,
        Err(error) => {
            let status = match error {
                json::JsonError::Malformed { .. } => TrustStatus::Invalid,
                _ => TrustStatus::Unsupported,
            };
            return untried(status, format!("The entry cannot be read: {error}."));
        }
    };
    let manifests = scheme.manifests(&entry).into_iter();
    let trials = manifests.zip(scheme.signed_texts(text));
    let outcomes = trials.map(|((pointer, manifest), signed_text)| {
        let trial = Trial {
            scheme,
            sources,
            entry: &entry,
            entry_text: text,
            signed_text,
            repeated: repeated.first().map(String::as_str),
            pointer,
            manifest,
            off,
        };
        (trial.is_by_publisher(), trial.run())
    });
    // What a third party signed says nothing about the publisher's own signature.
    let best = outcomes.min_by_key(|(own, outcome)| {
        (
            outcome.status != TrustStatus::Verified,
            outcome.status == TrustStatus::Unsigned,
            !own,
            outcome.status == TrustStatus::Invalid,
        )
    });
    best.map_or_else(
        || untried(TrustStatus::Unsigned, scheme.lacks_signature()),
        |(_, outcome)| outcome,
    )
}

fn untried(status: TrustStatus, detail: String) -> Verification {
    let links = vec![Link {
        name: "signature".to_owned(),
        state: LinkState::Broken,
        detail,
    }];
    Verification {
        status,
        key: None,
        links,
        attestations: Vec::new(),
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
