//! SPIFFE IDs, and the X.509 SVID that holds such an identity's key.

use std::time::Duration;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{
    AlgorithmIdentifier, CertificateDer, InvalidSignature, SignatureVerificationAlgorithm, UnixTime,
};
use webpki::{EndEntityCert, KeyUsage};

use super::check::{Break, Checked, require};
use super::jws::{Algorithm, Jws};
use super::key::{Key, Material};
use super::trial::Trial;
use crate::record::{TrustStatus, quote};

pub fn is_meant(identity: &str) -> bool {
    identity
        .get(..7)
        .is_some_and(|it| it.eq_ignore_ascii_case("spiffe:"))
}

/// The SPIFFE ID standard, section 2.
pub fn is_id(identity: &str) -> bool {
    let is_name = |name: &str| {
        !matches!(name, "" | "." | "..")
            && name
                .bytes()
                .all(|it| it.is_ascii_alphanumeric() || b".-_".contains(&it))
    };
    identity.strip_prefix("spiffe://").is_some_and(|rest| {
        let mut domain = rest.bytes().take_while(|it| *it != b'/');
        rest.split('/').all(is_name) && !domain.any(|it| it.is_ascii_uppercase())
    })
}

pub fn verifies(leaf: &CertificateDer, jws: &Jws) -> bool {
    EndEntityCert::try_from(leaf)
        .and_then(|leaf| leaf.verify_signature(jws.algorithm, jws.input.as_bytes(), &jws.signature))
        .is_ok()
}

/// webpki's own ECDSA takes DER, which a JWS does not use.
impl SignatureVerificationAlgorithm for Algorithm {
    fn verify_signature(
        &self,
        key: &[u8],
        message: &[u8],
        signature: &[u8],
    ) -> Result<(), InvalidSignature> {
        self.verifies(key, message, signature)
            .then_some(())
            .ok_or(InvalidSignature)
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        self.key_type
    }

    /// Matters only for signatures on certificates, which this never checks.
    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        self.key_type
    }
}

impl Trial<'_> {
    pub fn svid(&self, identity: &str) -> Checked<Key> {
        let (Some(svid), Some(bundle)) = (self.sources.svid, self.sources.bundle) else {
            let detail =
                "A SPIFFE key is not published; supply the X.509 SVID and its trust bundle.";
            return Err(Break::new(TrustStatus::Unsupported, detail));
        };
        let (chain, roots) = (
            certificates(svid, "SVID")?,
            certificates(bundle, "trust bundle")?,
        );
        let (der, intermediates) = chain.split_first().ok_or_else(|| unreadable("SVID"))?;
        let leaf = EndEntityCert::try_from(der).map_err(|_| unreadable("SVID"))?;
        let anchors: Result<Vec<_>, _> =
            roots.iter().map(webpki::anchor_from_trusted_cert).collect();
        let anchors = anchors.map_err(|_| unreadable("trust bundle"))?;
        let seconds = u64::try_from(self.sources.now.unix_timestamp()).unwrap_or_default();
        let now = UnixTime::since_unix_epoch(Duration::from_secs(seconds));
        let path = leaf.verify_for_usage(
            webpki::ALL_VERIFICATION_ALGS,
            &anchors,
            intermediates,
            now,
            KeyUsage::client_auth(),
            None,
            None,
        );
        if let Err(error) = path {
            require!(
                self,
                SvidChain,
                false,
                "The SVID does not chain to the trust bundle ({error}); supply a current SVID, leaf first."
            );
        }
        let names: Vec<&str> = leaf.valid_uri_names().collect();
        require!(
            self,
            SvidName,
            names == [identity],
            "The SVID is for {}; its one URI name has to be the identity.",
            quote(&names)
        );
        Ok(Key {
            id: identity.to_owned(),
            material: Material::Certificate(der.clone()),
        })
    }
}

/// A PEM file less all but its certificates. Empty if it cannot be read.
pub fn certificates_in(pem: &[u8]) -> String {
    let section = |der: &CertificateDer| {
        let body = STANDARD.encode(der);
        format!("-----BEGIN CERTIFICATE-----\n{body}\n-----END CERTIFICATE-----\n")
    };
    let all = certificates(pem, "file").unwrap_or_default();
    all.iter().map(section).collect()
}

fn certificates(pem: &[u8], what: &str) -> Checked<Vec<CertificateDer<'static>>> {
    let pem = crate::rules::json::without_bom(pem);
    let all: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem).collect();
    all.ok()
        .filter(|all| !all.is_empty())
        .ok_or_else(|| unreadable(what))
}

fn unreadable(what: &str) -> Break {
    let detail = format!("The {what} cannot be read; supply X.509 certificates in PEM.");
    Break::new(TrustStatus::KeyUnavailable, detail)
}
