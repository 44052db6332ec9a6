//! The signed, the tampered and the misaligned entry under the operator's domain.

use anyhow::{Context as _, Result};
use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ring::rand::{self, SystemRandom};
use ring::signature::{Ed25519KeyPair, KeyPair as _};
use serde_json::json;

use crate::catalogue::fixtures::Trust;
use crate::catalogue::{Domain, Edition};

/// The entries with their names moved, which leaves the old signature on them.
pub fn moved(edition: Edition, domain: &Domain) -> Trust {
    let trust = Trust::load(edition);
    let mut misaligned = domain.value(&trust.misaligned);
    misaligned["trustManifest"] = trust.misaligned["trustManifest"].clone();
    Trust {
        signed: domain.value(&trust.signed),
        tampered: domain.value(&trust.tampered),
        did_document: domain.value(&trust.did_document),
        misaligned,
    }
}

/// The entries, signed for the domain. The key is thrown away, since it speaks for a real name.
pub fn under(edition: Edition, domain: &Domain) -> Result<Trust> {
    let mut trust = moved(edition, domain);
    if domain.is_default() {
        return Ok(trust);
    }
    let secret = rand::generate::<[u8; 32]>(&SystemRandom::new()).ok();
    let key = secret.and_then(|it| Ed25519KeyPair::from_seed_unchecked(&it.expose()).ok());
    let key = key.context("the system gives no random numbers for a key")?;
    let method = &mut trust.did_document["verificationMethod"][0];
    method["publicKeyJwk"]["x"] = URL_SAFE_NO_PAD.encode(key.public_key()).into();
    let header = URL_SAFE_NO_PAD.encode(json!({"alg": "EdDSA", "kid": method["id"]}).to_string());

    let mut covered = trust.signed["trustManifest"].clone();
    covered.as_object_mut().map(|it| it.remove("signature"));
    let payload = URL_SAFE_NO_PAD.encode(serde_json_canonicalizer::to_vec(&covered)?);
    let signature = URL_SAFE_NO_PAD.encode(key.sign(format!("{header}.{payload}").as_bytes()));
    for entry in [&mut trust.signed, &mut trust.tampered] {
        entry["trustManifest"]["signature"] = format!("{header}..{signature}").into();
    }
    Ok(trust)
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::record::TrustStatus;
    use crate::rules::trust::signature::{Scheme, Sources, verify};

    #[test]
    fn the_twins_are_signed_for_the_domain() {
        let trust = under(Edition::default(), &"acme.test".parse().unwrap()).unwrap();
        let url = "https://vectors.acme.test/.well-known/did.json".to_owned();
        let key = trust.did_document.to_string().into_bytes();
        let sources = Sources {
            now: time::OffsetDateTime::now_utc(),
            documents: &HashMap::from([(url, key.into())]),
            svid: None,
            bundle: None,
        };
        let statuses = [trust.signed, trust.tampered]
            .map(|entry| verify(&entry.to_string(), Scheme::ManifestSubject, &sources).status);
        assert_eq!(statuses, [TrustStatus::Verified, TrustStatus::Invalid]);
    }
}
