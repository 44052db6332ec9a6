//! Finds the keys that may have made a signature, in a DID document or a JWK Set.

use ring::signature::RsaPublicKeyComponents;
use rustls::pki_types::CertificateDer;
use serde_json::Value;

use super::check::{Break, Check, Checked, require};
use super::jws::{self, Algorithm, Family, Jws};
use super::trial::Trial;
use super::{identity, items, spiffe};
use crate::record::{TrustStatus, quote};

const MIN_RSA_BITS: usize = 2048;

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
        let input = jws.input.as_bytes();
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

/// A JWK, under the name by which reports show it.
type Candidate<'a> = (String, &'a Value);

impl Trial<'_> {
    /// At least one key.
    pub fn keys(&self, identity: &str, jws: &Jws) -> Checked<Vec<Key>> {
        if spiffe::is_meant(identity) {
            return Ok(vec![self.svid(identity)?]);
        }
        let address =
            identity::key_address(identity).ok_or_else(|| identity::unsupported(identity))?;
        let shown = quote(&address);
        let document = self.document(&address)?;
        let document = document.json().map_err(|error| {
            unavailable(format!("The key document {shown} is not JSON: {error}."))
        })?;
        let kid = jws.kid.as_deref();
        let candidates = if identity.starts_with("did:") {
            self.methods(document, identity, kid)?
        } else {
            let named =
                |jwk: &&Value| !self.fails(Check::KeyId, kid.is_none_or(|kid| jwk["kid"] == kid));
            let name = |jwk: &Value| jwk["kid"].as_str().unwrap_or(&address).to_owned();
            items(&document["keys"])
                .filter(named)
                .map(|jwk| (name(jwk), jwk))
                .collect()
        };
        let (mut keys, mut refusal) = (Vec::new(), None);
        for (id, jwk) in candidates {
            match self.material(jwk, &quote(&id), jws.algorithm) {
                Ok(material) => keys.push(Key { id, material }),
                Err(why) => refusal = refusal.or(Some(why)),
            }
        }
        if !keys.is_empty() {
            return Ok(keys);
        }
        let name = kid.map_or("a key".to_owned(), |kid| format!("the key {}", quote(kid)));
        Err(refusal.unwrap_or_else(|| {
            unavailable(format!("{shown} lacks {name}; publish it there as a JWK."))
        }))
    }

    fn methods<'d>(
        &self,
        document: &'d Value,
        did: &str,
        kid: Option<&str>,
    ) -> Checked<Vec<Candidate<'d>>> {
        require!(
            self,
            DocumentId,
            document["id"] == did,
            "The DID document's `id` is {}; it has to be {}.",
            quote(&document["id"]),
            quote(did)
        );
        let absolute = |id: &str| {
            if id.starts_with('#') {
                format!("{did}{id}")
            } else {
                id.to_owned()
            }
        };
        let id_of = |method: &Value| method.as_str().or(method["id"].as_str()).map(absolute);
        let kid = kid.map(absolute);
        let assertions = &document["assertionMethod"];
        let methods: Vec<&Value> = items(&document["verificationMethod"])
            .chain(items(assertions))
            .filter(|method| method.is_object())
            .filter(|method| !self.fails(Check::KeyId, kid.is_none() || id_of(method) == kid))
            .collect();
        if let Some(method) = methods.first().filter(|_| self.is_did_web_v1()) {
            let id = id_of(method);
            let shown = quote(&id);
            require!(
                self,
                OneMethod,
                methods.iter().filter(|it| id_of(it) == id).count() == 1,
                "Several methods have the id {shown}; keep one."
            );
            require!(
                self,
                AssertionMethod,
                items(assertions).any(|it| id_of(it) == id),
                "The key {shown} may not sign; list it under `assertionMethod`."
            );
            require!(
                self,
                Controller,
                method["controller"] == did,
                "The key {shown} is controlled by {}; its `controller` has to be the signer.",
                quote(&method["controller"])
            );
        }
        let keys = methods.into_iter().filter_map(|method| {
            Some((
                id_of(method).unwrap_or_else(|| did.to_owned()),
                method.get("publicKeyJwk")?,
            ))
        });
        Ok(keys.collect())
    }

    fn material(&self, jwk: &Value, id: &str, algorithm: &Algorithm) -> Checked<Material> {
        let alg = algorithm.name;
        let (kty, curve) = match algorithm.family {
            Family::Edwards => ("OKP", Some("Ed25519")),
            Family::Ecdsa(_, curve, _) => ("EC", Some(curve)),
            Family::Rsa(_) => ("RSA", None),
        };
        require!(
            self,
            KeyType,
            jwk["kty"] == kty && curve.is_none_or(|curve| jwk["crv"] == curve),
            "The key {id} does not fit {alg}, which needs a key of type {}.",
            curve.unwrap_or(kty)
        );
        // RFC 9864 names the same algorithm after its curve.
        let is_alg = |it: &Value| it == alg || (alg == "EdDSA" && it == "Ed25519");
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
                let bits = n
                    .first()
                    .map_or(0, |top| 8 * n.len() - top.leading_zeros() as usize);
                require!(
                    self,
                    KeyType,
                    bits >= MIN_RSA_BITS,
                    "The key {id} has {bits} bits; use at least {MIN_RSA_BITS}."
                );
                Material::Rsa(RsaPublicKeyComponents { n, e })
            }
        })
    }
}

fn unavailable(detail: String) -> Break {
    Break::new(TrustStatus::KeyUnavailable, detail)
}
