//! Detached JWS (RFC 7515, appendix F) over canonical JSON (RFC 8785).

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ring::signature as ring_alg;
use rustls::pki_types::{AlgorithmIdentifier, alg_id};
use serde_json::Value;

use super::check::{Break, Check, Checked, require};
use super::key::Key;
use super::trial::Trial;
use crate::record::quote;
use crate::rules::json;

const TYP: &str = "ai-catalog-trust-manifest+jws";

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

static ALGORITHMS: [Algorithm; 6] = {
    use Family::{Ecdsa, Edwards, Rsa};
    const fn row(name: &'static str, family: Family, key_type: AlgorithmIdentifier) -> Algorithm {
        Algorithm {
            name,
            family,
            key_type,
        }
    }
    [
        row("EdDSA", Edwards, alg_id::ED25519),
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
        row(
            "RS256",
            Rsa(&ring_alg::RSA_PKCS1_2048_8192_SHA256),
            alg_id::RSA_ENCRYPTION,
        ),
        row(
            "PS256",
            Rsa(&ring_alg::RSA_PSS_2048_8192_SHA256),
            alg_id::RSA_ENCRYPTION,
        ),
        row(
            "PS384",
            Rsa(&ring_alg::RSA_PSS_2048_8192_SHA384),
            alg_id::RSA_ENCRYPTION,
        ),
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
}

pub struct Jws {
    pub algorithm: &'static Algorithm,
    pub kid: Option<String>,
    /// The header as received, a dot, and the rebuilt payload.
    pub input: String,
    pub signature: Vec<u8>,
}

pub fn decode(text: &str) -> Option<Vec<u8>> {
    URL_SAFE_NO_PAD.decode(text).ok()
}

impl Trial<'_> {
    /// Everything about the signature that needs no key.
    pub fn read_jws(&self, jws: &Value, identity: &str) -> Checked<Jws> {
        let malformed = || {
            Break::invalid(
                "The signature is no detached JWS; write the string `header..signature` in unpadded base64url.",
            )
        };
        let parts: Vec<&str> = jws.as_str().unwrap_or_default().splitn(4, '.').collect();
        let [protected, middle, signature] = parts[..] else {
            return Err(malformed());
        };
        require!(
            self,
            Detached,
            middle.is_empty(),
            "The JWS carries a payload; leave the part between its two dots empty."
        );
        let header = decode(protected)
            .and_then(|bytes| json::exact(str::from_utf8(&bytes).ok()?, &mut Vec::new()).ok())
            .filter(Value::is_object)
            .ok_or_else(malformed)?;
        let algorithm = self.algorithm(&header["alg"])?;
        require!(
            self,
            Critical,
            header.get("crit").is_none(),
            "The header has `crit`, and {} defines no critical parameter; remove it.",
            self.scheme
        );
        let kid = header
            .get("kid")
            .map(|kid| kid.as_str().ok_or_else(malformed))
            .transpose()?;
        if self.is_did_web_v1() {
            self.profile_header(&header, identity)?;
        }
        require!(
            self,
            UniqueMembers,
            self.repeated.is_none(),
            "The member {} is repeated, so the entry has no canonical form; keep one.",
            quote(self.repeated.unwrap_or_default())
        );
        let payload = self.scheme.payload(self.entry, self.manifest);
        let payload = self.canonical(&payload, self.signed_text)?;
        Ok(Jws {
            algorithm,
            kid: kid.map(str::to_owned),
            input: format!("{protected}.{}", URL_SAFE_NO_PAD.encode(payload)),
            signature: decode(signature).ok_or_else(malformed)?,
        })
    }

    /// `text` is where `value` was read from; our reader mends what RFC 8785 refuses.
    pub fn canonical(&self, value: &Value, text: &str) -> Checked<Vec<u8>> {
        require!(
            self,
            CanonicalForm,
            json::exact(text, &mut Vec::new()).is_ok(),
            "A lone surrogate or a number out of range has no canonical form; remove it and sign again."
        );
        serde_json_canonicalizer::to_vec(value)
            .map_err(|error| Break::invalid(format!("There is no canonical form: {error}.")))
    }

    pub fn signer_among<'k>(&self, keys: &'k [Key], jws: &Jws) -> Checked<Option<&'k Key>> {
        let signer = keys.iter().find(|key| key.verifies(jws));
        if let Family::Ecdsa(_, _, width) = jws.algorithm.family {
            require!(
                self,
                Signature,
                jws.signature.len() == 2 * width,
                "The signature has {} bytes; write `r` then `s` in {} bytes, not DER.",
                jws.signature.len(),
                2 * width
            );
        }
        require!(
            self,
            Signature,
            signer.is_some(),
            "The signature does not match: a signed member has changed, another key made it, or it does not cover the RFC 8785 form that {} prescribes. Sign again.",
            self.scheme
        );
        Ok(signer)
    }

    fn algorithm(&self, name: &Value) -> Checked<&'static Algorithm> {
        let allowed = self.scheme.algorithms();
        let known = ALGORITHMS.iter().find(|it| name == it.name);
        known
            .filter(|it| !self.fails(Check::Algorithm, allowed.contains(&it.name)))
            .ok_or_else(|| {
                Break::invalid(format!(
                    "{} does not allow the `alg` {}; sign with {}.",
                    self.scheme,
                    quote(name),
                    allowed.join(" or ")
                ))
            })
    }

    fn profile_header(&self, header: &Value, signer: &str) -> Checked {
        require!(
            self,
            HeaderType,
            header["typ"] == TYP,
            "The header's `typ` is {}; set it to `{TYP}`.",
            quote(&header["typ"])
        );
        for name in ["b64", "jku", "jwk", "x5u", "x5c"] {
            require!(
                self,
                HeaderParameters,
                header.get(name).is_none(),
                "did-web-v1 forbids the header parameter `{name}`; remove it."
            );
        }
        let kid = header["kid"].as_str().and_then(|kid| kid.split_once('#'));
        require!(
            self,
            KeyIdForm,
            kid.is_some_and(|(did, name)| did == signer && !name.is_empty()),
            "The header's `kid` is {}; write the signer, `#` and the key's name.",
            quote(&header["kid"])
        );
        Ok(())
    }
}
