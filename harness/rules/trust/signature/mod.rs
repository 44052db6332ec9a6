//! Verifies the signature of an entry, a host or a catalog under a named scheme, as docs/signatures.md describes.
//!
//! ARD defines no signing procedure, so nothing here is a finding: the caller decides what a
//! status is worth. Documents and the time are inputs.

mod algorithm;
mod binding;
mod chain;
mod check;
mod compact;
mod did;
mod document;
pub mod holder;
mod identity;
mod jws;
mod key;
mod material;
mod multikey;
mod scheme;
mod signed_object;
mod signer;
mod spiffe;

use std::cell::OnceCell;
use std::collections::HashSet;

use crate::record::{Link, LinkState, TrustStatus};
use crate::rules::json::{self, items};
pub use chain::Verification;
pub use check::Check;
use check::{BrokenLink, LinkResult};
pub use document::{Digest, Document, Extract, Sources, Wanted};
pub use holder::Holder;
pub use scheme::Scheme;
use signed_object::SignedObject;
pub use signer::key_address;
pub use spiffe::certificates_in;

/// The documents that verifying under these schemes would read, less those that they forbid.
pub fn wanted(holder: Holder, text: &str, schemes: &[Scheme]) -> Vec<Wanted> {
    let Ok(value) = json::parse(text.as_bytes()) else {
        return Vec::new();
    };
    let mut all = Vec::new();
    for scheme in schemes.iter().filter(|it| it.covers(holder, &value)) {
        let manifests = scheme.manifests(holder, &value).into_iter();
        let signed = manifests.filter(|(_, manifest)| scheme.jws(manifest).is_some());
        let (mut wanted, mut hashes_artifact) = (Vec::new(), false);
        for (_, manifest) in signed {
            let identity = scheme.identity(holder, manifest);
            let keys = identity.as_deref().and_then(signer::key_address);
            wanted.extend(keys.as_deref().map(Wanted::keys));
            let states_digest = scheme.binds_subject() && manifest["subject"].is_object()
                || !scheme.source_digests(manifest).is_empty();
            if holder == Holder::Entry && states_digest && !hashes_artifact {
                hashes_artifact = true;
                wanted.extend(value["url"].as_str().map(Wanted::hashed));
            }
            let attestations = binding::attestations(holder, manifest);
            wanted.extend(attestations.map(|it| Wanted::hashed(it.uri)));
        }
        all.extend(wanted.into_iter().filter(|it| {
            !document::is_inline(&it.url) && (!scheme.binds_subject() || document::is_safe(&it.url))
        }));
    }
    let mut seen = HashSet::new();
    all.retain(|it| seen.insert(it.clone()));
    all
}

/// Takes text, because a parsed value hides repeated keys and lone surrogates.
pub fn verify(entry_text: &str, scheme: Scheme, sources: &Sources) -> Verification {
    verify_on(Holder::Entry, entry_text, scheme, sources)
}

pub fn verify_on(holder: Holder, text: &str, scheme: Scheme, sources: &Sources) -> Verification {
    run(holder, text, scheme, sources, None).unwrap_or_else(Into::into)
}

/// A verifier that lacks one check, to show that the vectors notice.
#[cfg(test)]
pub fn verify_without(check: Check, text: &str, scheme: Scheme, sources: &Sources) -> Verification {
    run(Holder::Entry, text, scheme, sources, Some(check)).unwrap_or_else(Into::into)
}

fn run(
    holder: Holder,
    text: &str,
    scheme: Scheme,
    sources: &Sources,
    off: Option<Check>,
) -> LinkResult<Verification> {
    let mut repeated = Vec::new();
    let text = json::well_formed(text.as_bytes())?;
    let value = json::read(text, "", &mut repeated)?;
    if !scheme.covers(holder, &value) {
        return Err(BrokenLink::unsupported(format!(
            "{scheme} defines no such signature in this place; sign it as the scheme says, or remove it."
        )));
    }
    let inline = OnceCell::new();
    let manifests = scheme.manifests(holder, &value).into_iter();
    let objects = manifests.zip(scheme.signed_texts(holder, text));
    let mut outcomes = Vec::from_iter(objects.map(|((pointer, manifest), signed_text)| {
        let object = SignedObject {
            scheme,
            sources,
            holder,
            value: &value,
            text,
            inline: &inline,
            signed_text,
            repeated: repeated.first().map(String::as_str),
            pointer,
            manifest,
            for_publisher: holder == Holder::Entry,
            off,
        };
        (object.run(), object)
    }));
    // What a third party signed says nothing about the publisher's own signature.
    let rank = |(outcome, object): &(Verification, SignedObject)| {
        (
            outcome.status != TrustStatus::Verified,
            outcome.status == TrustStatus::Unsigned,
            !object.is_by_publisher(),
            outcome.status == TrustStatus::Invalid,
        )
    };
    let best = (0..outcomes.len()).min_by_key(|at| rank(&outcomes[*at]));
    let unsigned = || BrokenLink::new(TrustStatus::Unsigned, scheme.lacks_signature());
    let (best, _) = outcomes.remove(best.ok_or_else(unsigned)?);
    let others = outcomes.into_iter();
    let others = Vec::from_iter(others.filter_map(|(found, object)| contribution(found, object)));
    Ok(Verification { others, ..best })
}

/// A further manifest of an entry, which anyone may sign, and under any profile.
fn contribution(outcome: Verification, mut object: SignedObject) -> Option<(String, Verification)> {
    if outcome.status == TrustStatus::Unsigned || scheme::has_other_profile(object.manifest) {
        return None;
    }
    if object.is_by_publisher() {
        return Some((object.pointer, outcome));
    }
    object.for_publisher = false;
    Some((object.pointer.clone(), object.run()))
}

/// A signature that was not tried at all.
impl From<BrokenLink> for Verification {
    fn from(BrokenLink { status, detail }: BrokenLink) -> Self {
        let links = vec![Link {
            name: Link::SIGNATURE.to_owned(),
            state: LinkState::Broken,
            detail,
        }];
        Self {
            status,
            key: None,
            links,
            attestations: Vec::new(),
            others: Vec::new(),
        }
    }
}
