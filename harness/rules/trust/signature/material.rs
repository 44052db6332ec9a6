//! A public key, in the form that checks a signature.

use ring::signature::RsaPublicKeyComponents;
use rustls::pki_types::{
    AlgorithmIdentifier, CertificateDer, InvalidSignature, SignatureVerificationAlgorithm,
};
use webpki::EndEntityCert;

use super::algorithm::{Algorithm, Family};
use super::check::BrokenLink;
use super::compact::Jws;

pub struct Key {
    pub id: String,
    pub material: Material,
}

pub enum Material {
    Point(Vec<u8>),
    Rsa(RsaPublicKeyComponents<Vec<u8>>),
    Certificate(CertificateDer<'static>),
}

impl Key {
    pub fn verifies(&self, jws: &Jws) -> bool {
        let input = &jws.input;
        match (&self.material, &jws.algorithm.family) {
            (Material::Point(point), _) => jws.algorithm.verifies(point, input, &jws.signature),
            (Material::Rsa(key), Family::Rsa(padding)) => {
                key.verify(padding, input, &jws.signature).is_ok()
            }
            (Material::Rsa(_), _) => false,
            (Material::Certificate(leaf), _) => verifies_under(leaf, jws),
        }
    }
}

fn verifies_under(leaf: &CertificateDer, jws: &Jws) -> bool {
    EndEntityCert::try_from(leaf)
        .and_then(|leaf| leaf.verify_signature(jws.algorithm, &jws.input, &jws.signature))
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

/// For a sound key that `ring` cannot use.
pub fn beyond_us(key: &str, what: &str) -> BrokenLink {
    BrokenLink::unsupported(format!(
        "{key} {what}, which we cannot compute with; to have it checked here, use Ed25519 or P-256."
    ))
}
