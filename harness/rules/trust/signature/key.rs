//! Finds the keys that may have made a signature, in a DID document or a JWK Set.

use std::borrow::Cow;

use ring::signature::RsaPublicKeyComponents;
use serde_json::Value;

use super::algorithm::{Algorithm, Family};
use super::check::{BrokenLink, Check, LinkResult, refuse};
use super::compact::{self, Jws};
use super::material::{Key, Material, beyond_us};
use super::signed_object::SignedObject;
use super::{identity, items, multikey, signer};
use crate::record::{TrustStatus, quote};

const MIN_RSA_BITS: usize = 2048;
/// The most that `ring` takes.
const MAX_RSA_BITS: usize = 8192;

/// A JWK or why it cannot be read, under the name by which reports show it.
type Candidate<'a> = (String, LinkResult<Cow<'a, Value>>);

impl SignedObject<'_> {
    /// The identity's keys that fit the signature. The list is never empty.
    pub fn keys(&self, identity: &str, jws: &Jws) -> LinkResult<Vec<Key>> {
        if signer::is_spiffe(identity) {
            return Ok(vec![self.svid(identity, jws.algorithm)?]);
        }
        let address =
            signer::key_address(identity).ok_or_else(|| identity::unsupported(identity))?;
        let shown = quote(&address);
        let document = self.document(&address)?;
        let document = document.json().map_err(|error| {
            BrokenLink::unavailable(format!("The key document {shown} is not JSON: {error}."))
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
            BrokenLink::unavailable(format!("{shown} lacks {name}; publish it there as a JWK."))
        }))
    }

    fn material(&self, jwk: &Value, id: &str, algorithm: &Algorithm) -> LinkResult<Material> {
        let alg = algorithm.name;
        let (kty, curve) = match algorithm.family {
            Family::Edwards => ("OKP", Some("Ed25519")),
            Family::Ecdsa(_, curve, _) => ("EC", Some(curve)),
            Family::Rsa(_) => ("RSA", None),
        };
        if alg == "EdDSA" && jwk["kty"] == kty && jwk["crv"] == "Ed448" {
            return Err(beyond_us(&format!("The key {id}"), "is on the curve Ed448"));
        }
        let fits = jwk["kty"] == kty && curve.is_none_or(|curve| jwk["crv"] == curve);
        if self.fails(Check::KeyType, fits) {
            refuse!(
                "The key {id} does not fit {alg}, which needs a key of type {}.",
                curve.unwrap_or(kty)
            );
        }
        let is_alg = |it: &Value| it.as_str().is_some_and(|it| algorithm.is_called(it));
        if self.fails(Check::KeyAlgorithm, jwk.get("alg").is_none_or(is_alg)) {
            refuse!(
                "The key {id} is for {}, but the header says {alg}; make them agree.",
                quote(&jwk["alg"])
            );
        }
        if self.fails(Check::KeyUse, jwk.get("use").is_none_or(|it| it == "sig")) {
            refuse!("The key {id} is not for signatures; set its `use` to `sig`.");
        }
        let may_verify = jwk
            .get("key_ops")
            .is_none_or(|it| items(it).any(|it| it == "verify"));
        if self.fails(Check::KeyOperations, may_verify) {
            refuse!("The key {id} may not verify; add `verify` to its `key_ops`.");
        }
        let is_public = !self.is_did_web_v1() || jwk.get("d").is_none();
        if self.fails(Check::NoPrivatePart, is_public) {
            refuse!(
                "The key {id} is published with its private part; replace the key, and publish no `d`."
            );
        }
        let part = |name: &str, width: Option<usize>| {
            let bytes = jwk[name].as_str().and_then(compact::decode);
            bytes.filter(|bytes| width.is_none_or(|width| bytes.len() == width)).ok_or_else(|| {
                BrokenLink::invalid(format!("The key {id} has no usable `{name}`; write it at full length in unpadded base64url."))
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

    pub fn rsa_size(&self, modulus: &[u8], key: &str) -> LinkResult {
        let top = modulus.first().map_or(0, |top| top.leading_zeros());
        let bits = 8 * modulus.len() - top as usize;
        if self.fails(Check::KeyType, bits >= MIN_RSA_BITS) {
            refuse!("{key} has {bits} bits; use at least {MIN_RSA_BITS}.");
        }
        match bits > MAX_RSA_BITS {
            true => Err(beyond_us(key, &format!("has over {MAX_RSA_BITS} bits"))),
            false => Ok(()),
        }
    }
}
