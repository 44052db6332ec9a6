//! The JWS algorithms that use a public key, and which of them we can compute.

use ring::signature as ring_alg;
use rustls::pki_types::{AlgorithmIdentifier, alg_id};

/// Registered for JOSE, but not in `ring`.
pub const UNCOMPUTED: [&str; 6] = [
    "ES512",
    "ES256K",
    "Ed448",
    "ML-DSA-44",
    "ML-DSA-65",
    "ML-DSA-87",
];

#[derive(Debug)]
pub struct Algorithm {
    pub name: &'static str,
    pub family: Family,
    /// How a certificate names the type of key.
    pub key_type: AlgorithmIdentifier,
}

#[derive(Debug)]
pub enum Family {
    Edwards,
    /// With the curve's name and the bytes in a coordinate.
    Ecdsa(
        &'static ring_alg::EcdsaVerificationAlgorithm,
        &'static str,
        usize,
    ),
    Rsa(&'static ring_alg::RsaParameters),
}

pub static ALGORITHMS: [Algorithm; 10] = {
    use Family::{Ecdsa, Edwards, Rsa};
    const fn row(name: &'static str, family: Family, key_type: AlgorithmIdentifier) -> Algorithm {
        Algorithm {
            name,
            family,
            key_type,
        }
    }
    const fn rsa(name: &'static str, padding: &'static ring_alg::RsaParameters) -> Algorithm {
        row(name, Rsa(padding), alg_id::RSA_ENCRYPTION)
    }
    [
        row("EdDSA", Edwards, alg_id::ED25519),
        // RFC 9864 names the same algorithm after its curve.
        row("Ed25519", Edwards, alg_id::ED25519),
        row(
            "ES256",
            Ecdsa(&ring_alg::ECDSA_P256_SHA256_FIXED, "P-256", 32),
            alg_id::ECDSA_P256,
        ),
        row(
            "ES384",
            Ecdsa(&ring_alg::ECDSA_P384_SHA384_FIXED, "P-384", 48),
            alg_id::ECDSA_P384,
        ),
        rsa("RS256", &ring_alg::RSA_PKCS1_2048_8192_SHA256),
        rsa("RS384", &ring_alg::RSA_PKCS1_2048_8192_SHA384),
        rsa("RS512", &ring_alg::RSA_PKCS1_2048_8192_SHA512),
        rsa("PS256", &ring_alg::RSA_PSS_2048_8192_SHA256),
        rsa("PS384", &ring_alg::RSA_PSS_2048_8192_SHA384),
        rsa("PS512", &ring_alg::RSA_PSS_2048_8192_SHA512),
    ]
};

impl Algorithm {
    pub fn verifies(&self, public_key: &[u8], message: &[u8], signature: &[u8]) -> bool {
        let algorithm: &'static dyn ring_alg::VerificationAlgorithm = match self.family {
            Family::Edwards => &ring_alg::ED25519,
            Family::Ecdsa(algorithm, ..) => algorithm,
            Family::Rsa(algorithm) => algorithm,
        };
        let key = ring_alg::UnparsedPublicKey::new(algorithm, public_key);
        key.verify(message, signature).is_ok()
    }

    /// Whether a JWK's `alg` means this algorithm, under either of its names.
    pub fn is_called(&self, name: &str) -> bool {
        name == self.name || matches!((&self.family, name), (Family::Edwards, "EdDSA" | "Ed25519"))
    }
}
