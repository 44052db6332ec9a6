//! Detached JWS (RFC 7515, appendix F) over canonical JSON (RFC 8785).

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use fluent_uri::Uri;
use serde::Serialize;
use serde_json::{Value, json};

use super::Holder;
use super::algorithm::{ALGORITHMS, Algorithm, Family, UNCOMPUTED};
use super::check::{BrokenLink, Check, LinkResult, refuse};
use super::compact::{Jws, MAX_HEADER, decode, header};
use super::material::Key;
use super::signed_object::SignedObject;
use crate::record::quote;
use crate::rules::json;

impl SignedObject<'_> {
    /// Everything about the signature that needs no key.
    pub fn read_jws(&self, jws: &Value, identity: &str) -> LinkResult<Jws> {
        let malformed = || {
            BrokenLink::invalid(
                "The signature is no detached JWS; write the string `header..signature` in unpadded base64url.",
            )
        };
        let jws = jws.as_str().unwrap_or_default();
        let parts: Vec<&str> = jws.splitn(4, '.').collect();
        let [protected, middle, signature] = parts[..] else {
            return Err(malformed());
        };
        if self.fails(Check::Detached, middle.is_empty()) {
            refuse!("The JWS carries a payload; leave the part between its two dots empty.");
        }
        if protected.len() > MAX_HEADER {
            let mebibytes = MAX_HEADER >> 20;
            return Err(BrokenLink::unsupported(format!(
                "The header is over our limit of {mebibytes} MiB; shorten it."
            )));
        }
        let header = header(jws).ok_or_else(malformed)?;
        let signature = decode(signature).ok_or_else(malformed)?;
        let is_encoded = self.is_encoded(&header)?;
        let as_text = |kid| Value::as_str(kid).ok_or_else(malformed);
        let kid = header.get("kid").map(as_text).transpose()?;
        let algorithm = self.algorithm(&header["alg"])?;
        if self.is_did_web_v1() {
            self.profile_header(&header, identity)?;
        }
        if self.fails(Check::UniqueMembers, self.repeated.is_none()) {
            refuse!(
                "The member {} is repeated, so there is no canonical form; keep one.",
                quote(self.repeated.unwrap_or_default())
            );
        }
        let payload = || self.scheme.payload(self.value, self.manifest);
        let payload = self.canonical(self.signed_text, payload)?;
        let mut input = format!("{protected}.");
        let input = if is_encoded {
            URL_SAFE_NO_PAD.encode_string(payload, &mut input);
            input.into_bytes()
        } else {
            [input.into_bytes(), payload].concat()
        };
        Ok(Jws {
            algorithm,
            kid: kid.map(str::to_owned),
            input,
            signature,
        })
    }

    /// Whether the payload is signed in base64url. `b64` (RFC 7797) is the one extension we know.
    fn is_encoded(&self, header: &Value) -> LinkResult<bool> {
        let (b64, critical) = (header.get("b64"), header.get("crit"));
        let is_known = critical.is_none_or(|names| *names == json!(["b64"]) && b64.is_some());
        if self.fails(Check::Critical, is_known) {
            refuse!(
                "The header's `crit` is {}; it may list only `b64`, and only when the header has that.",
                quote(&critical)
            );
        }
        let is_declared = b64.is_none_or(|b64| b64 == true || b64 == false && critical.is_some());
        if self.fails(Check::Unencoded, is_declared) {
            refuse!(
                "The header's `b64` is {}; write `true` or `false`, and list it in `crit`.",
                quote(&b64)
            );
        }
        Ok(header["b64"] != false)
    }

    /// `text` is where `value` was read from; our reader mends what RFC 8785 refuses. The value
    /// may be a large copy, so it is made only after that has been read and dropped.
    pub fn canonical<V: Serialize>(
        &self,
        text: &str,
        value: impl FnOnce() -> V,
    ) -> LinkResult<Vec<u8>> {
        let is_exact = json::exact(text, &mut Vec::new()).is_ok();
        if self.fails(Check::CanonicalForm, is_exact) {
            refuse!(
                "A lone surrogate or a number out of range has no canonical form; remove it and sign again."
            );
        }
        serde_json_canonicalizer::to_vec(&value())
            .map_err(|error| BrokenLink::invalid(format!("There is no canonical form: {error}.")))
    }

    pub fn signer_among<'k>(&self, keys: &'k [Key], jws: &Jws) -> LinkResult<Option<&'k Key>> {
        let signer = keys.iter().find(|key| key.verifies(jws));
        if let Family::Ecdsa(_, _, width) = jws.algorithm.family
            && self.fails(Check::Signature, jws.signature.len() == 2 * width)
        {
            refuse!(
                "The signature has {} bytes; write `r` then `s` in {} bytes, not DER.",
                jws.signature.len(),
                2 * width
            );
        }
        if self.fails(Check::Signature, signer.is_some()) {
            refuse!(
                "The signature does not match: a signed member has changed, another key made it, or it does not cover the RFC 8785 form that {} prescribes. Sign again.",
                self.scheme
            );
        }
        Ok(signer)
    }

    fn algorithm(&self, name: &Value) -> LinkResult<&'static Algorithm> {
        let (scheme, text) = (self.scheme, name.as_str().unwrap_or_default());
        let allowed = scheme.algorithms();
        let is_listed = allowed.is_none_or(|it| it.contains(&text));
        let is_allowed = !self.fails(Check::Algorithm, is_listed);
        match ALGORITHMS.iter().find(|it| it.name == text) {
            Some(known) if is_allowed => Ok(known),
            None if is_allowed && UNCOMPUTED.contains(&text) => {
                Err(BrokenLink::unsupported(format!(
                    "{scheme} allows the `alg` {name}, but we cannot compute it; to have it checked here, sign with ES256 or EdDSA."
                )))
            }
            _ => Err(BrokenLink::invalid(format!(
                "{scheme} does not allow the `alg` {}; sign with {}.",
                quote(name),
                allowed.map_or("a public-key algorithm such as ES256".to_owned(), |it| it
                    .join(" or "))
            ))),
        }
    }

    fn profile_header(&self, header: &Value, signer: &str) -> LinkResult {
        let typ = match self.holder {
            Holder::Catalog => "ai-catalog+jws",
            Holder::Entry | Holder::Host => "ai-catalog-trust-manifest+jws",
        };
        if self.fails(Check::HeaderType, header["typ"] == typ) {
            refuse!(
                "The header's `typ` is {}; set it to `{typ}`.",
                quote(&header["typ"])
            );
        }
        for name in ["b64", "jku", "jwk", "x5u", "x5c"] {
            if self.fails(Check::HeaderParameters, header.get(name).is_none()) {
                refuse!("did-web-v1 forbids the header parameter `{name}`; remove it.");
            }
        }
        let kid = header["kid"]
            .as_str()
            .filter(|kid| Uri::parse(*kid).is_ok());
        let kid = kid.and_then(|kid| kid.split_once('#'));
        let names_signer = kid.is_some_and(|(did, name)| did == signer && !name.is_empty());
        if self.fails(Check::KeyIdForm, names_signer) {
            refuse!(
                "The header's `kid` is {}; write a DID URL: the signer, `#` and the key's name.",
                quote(&header["kid"])
            );
        }
        Ok(())
    }
}
