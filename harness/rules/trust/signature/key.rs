//! Finds the keys that may have made a signature, in a DID document or a JWK Set.

use std::borrow::Cow;

use ring::signature::RsaPublicKeyComponents;
use rustls::pki_types::CertificateDer;
use serde_json::Value;

use super::algorithm::{Algorithm, Family};
use super::check::{Break, Check, Checked, require};
use super::jws::{self, Jws};
use super::trial::Trial;
use super::{identity, items, multikey, spiffe};
use crate::record::{TrustStatus, quote};

const MIN_RSA_BITS: usize = 2048;
/// The most that `ring` takes.
const MAX_RSA_BITS: usize = 8192;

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
            (Material::Certificate(leaf), _) => spiffe::verifies(leaf, jws),
        }
    }
}

/// A JWK or why it cannot be read, under the name by which reports show it.
type Candidate<'a> = (String, Checked<Cow<'a, Value>>);

impl Trial<'_> {
    /// At least one key.
    pub fn keys(&self, identity: &str, jws: &Jws) -> Checked<Vec<Key>> {
        if spiffe::is_meant(identity) {
            return Ok(vec![self.svid(identity, jws.algorithm)?]);
        }
        let address =
            identity::key_address(identity).ok_or_else(|| identity::unsupported(identity))?;
        let shown = quote(&address);
        let document = self.document(&address)?;
        let document = document.json().map_err(|error| {
            Break::unavailable(format!("The key document {shown} is not JSON: {error}."))
        })?;
        let kid = jws.kid.as_deref();
        let candidates: Vec<Candidate> = if identity.starts_with("did:") {
            let methods = self.methods(document, identity, kid)?.into_iter();
            let read = |(id, method)| multikey::jwk(method, &quote(&id)).map(|jwk| (id, jwk));
            methods.filter_map(read).collect()
        } else {
            let named =
                |jwk: &&Value| !self.fails(Check::KeyId, kid.is_none_or(|kid| jwk["kid"] == kid));
            let name = |jwk: &Value| jwk["kid"].as_str().unwrap_or(&address).to_owned();
            items(&document["keys"])
                .filter(named)
                .map(|jwk| (name(jwk), Ok(Cow::Borrowed(jwk))))
                .collect()
        };
        let (mut keys, mut refusal, mut unusable) = (Vec::new(), None, None);
        for (id, jwk) in candidates {
            match jwk.and_then(|jwk| self.material(&jwk, &quote(&id), jws.algorithm)) {
                Ok(material) => keys.push(Key { id, material }),
                Err(why) if why.status == TrustStatus::Invalid => refusal = refusal.or(Some(why)),
                Err(why) => unusable = unusable.or(Some(why)),
            }
        }
        // A key that we cannot use may be the signer's, unless another is.
        if let Some(why) = unusable.filter(|_| !keys.iter().any(|key| key.verifies(jws))) {
            return Err(why);
        }
        if !keys.is_empty() {
            return Ok(keys);
        }
        let name = kid.map_or("a key".to_owned(), |kid| format!("the key {}", quote(kid)));
        Err(refusal.unwrap_or_else(|| {
            Break::unavailable(format!("{shown} lacks {name}; publish it there as a JWK."))
        }))
    }

    fn material(&self, jwk: &Value, id: &str, algorithm: &Algorithm) -> Checked<Material> {
        let alg = algorithm.name;
        let (kty, curve) = match algorithm.family {
            Family::Edwards => ("OKP", Some("Ed25519")),
            Family::Ecdsa(_, curve, _) => ("EC", Some(curve)),
            Family::Rsa(_) => ("RSA", None),
        };
        if alg == "EdDSA" && jwk["kty"] == kty && jwk["crv"] == "Ed448" {
            return Err(beyond_us(&format!("The key {id}"), "is on the curve Ed448"));
        }
        require!(
            self,
            KeyType,
            jwk["kty"] == kty && curve.is_none_or(|curve| jwk["crv"] == curve),
            "The key {id} does not fit {alg}, which needs a key of type {}.",
            curve.unwrap_or(kty)
        );
        let is_alg = |it: &Value| it.as_str().is_some_and(|it| algorithm.is_called(it));
        require!(
            self,
            KeyAlgorithm,
            jwk.get("alg").is_none_or(is_alg),
            "The key {id} is for {}, but the header says {alg}; make them agree.",
            quote(&jwk["alg"])
        );
        require!(
            self,
            KeyUse,
            jwk.get("use").is_none_or(|it| it == "sig"),
            "The key {id} is not for signatures; set its `use` to `sig`."
        );
        require!(
            self,
            KeyOperations,
            jwk.get("key_ops")
                .is_none_or(|it| items(it).any(|it| it == "verify")),
            "The key {id} may not verify; add `verify` to its `key_ops`."
        );
        require!(
            self,
            NoPrivatePart,
            !self.is_did_web_v1() || jwk.get("d").is_none(),
            "The key {id} is published with its private part; replace the key, and publish no `d`."
        );
        let part = |name: &str, width: Option<usize>| {
            let bytes = jwk[name].as_str().and_then(jws::decode);
            bytes.filter(|bytes| width.is_none_or(|width| bytes.len() == width)).ok_or_else(|| {
                Break::invalid(format!("The key {id} has no usable `{name}`; write it at full length in unpadded base64url."))
            })
        };
        Ok(match algorithm.family {
            Family::Edwards => Material::Point(part("x", Some(32))?),
            // 4 marks an uncompressed point (SEC 1, 2.3.3).
            Family::Ecdsa(_, _, width) => Material::Point(
                [vec![4], part("x", Some(width))?, part("y", Some(width))?].concat(),
            ),
            Family::Rsa(_) => {
                let (n, e) = (part("n", None)?, part("e", None)?);
                self.rsa_size(&n, &format!("The key {id}"))?;
                Material::Rsa(RsaPublicKeyComponents { n, e })
            }
        })
    }

    pub fn rsa_size(&self, modulus: &[u8], key: &str) -> Checked {
        let top = modulus.first().map_or(0, |top| top.leading_zeros());
        let bits = 8 * modulus.len() - top as usize;
        require!(
            self,
            KeyType,
            bits >= MIN_RSA_BITS,
            "{key} has {bits} bits; use at least {MIN_RSA_BITS}."
        );
        match bits > MAX_RSA_BITS {
            true => Err(beyond_us(key, &format!("has over {MAX_RSA_BITS} bits"))),
            false => Ok(()),
        }
    }
}

/// For a sound key that `ring` cannot use.
pub fn beyond_us(key: &str, what: &str) -> Break {
    Break::unsupported(format!(
        "{key} {what}, which we cannot compute with; to have it checked here, use Ed25519 or P-256."
    ))
}
