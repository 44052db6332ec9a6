//! Who signs, and where their keys are published.

use serde_json::Value;

use super::compact;
use crate::rules::urn::begins_with;

pub fn is_spiffe(identity: &str) -> bool {
    begins_with(identity, "spiffe:")
}

/// The address of a `did:web` document, or of an `https` identity's JWK Set.
pub fn key_address(identity: &str) -> Option<String> {
    let Some(name) = identity.strip_prefix("did:web:") else {
        return begins_with(identity, "https://").then(|| identity.to_owned());
    };
    // The domain that was held against the publisher has to be the one that is asked.
    let (host, path) = name.split_once(':').unwrap_or((name, ".well-known"));
    let host = host.replace("%3A", ":").replace("%3a", ":");
    let address = format!("https://{host}/{}/did.json", path.replace(':', "/"));
    let plain = !name.contains(['/', '\\', '?', '#', '@']);
    plain.then_some(address)
}

/// `manifest-subject` does not say who signs a catalog. We take an identity of its host, by
/// preference the one that the `kid` names, and the `kid`'s own DID only if the host has none.
pub fn of_catalog(catalog: &Value) -> Option<String> {
    let header = catalog["signature"].as_str().and_then(compact::header);
    let kid = header.as_ref().and_then(|header| header["kid"].as_str());
    let named = kid.and_then(|kid| Some(kid.split_once('#')?.0));
    let has_keys = |it: &&str| is_spiffe(it) || key_address(it).is_some();
    let host = &catalog["host"];
    let own = [&host["trustManifest"]["identity"], &host["identifier"]];
    let own = Vec::from_iter(own.into_iter().filter_map(Value::as_str).filter(has_keys));
    let signer = named.filter(|named| own.contains(named));
    let signer = signer.or(own.first().copied()).or(named.filter(has_keys));
    signer.map(str::to_owned)
}
