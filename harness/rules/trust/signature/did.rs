//! Picks the verification methods of a DID document that may have made a signature (DID Core, 5).

use std::collections::HashSet;

use serde_json::Value;

use super::check::{Check, LinkResult, refuse};
use super::items;
use super::signed_object::SignedObject;
use crate::record::quote;

/// The relationships under which a key signs, though for another purpose than assertion.
const OTHER_SIGNING: [&str; 3] = [
    "authentication",
    "capabilityInvocation",
    "capabilityDelegation",
];

struct Did<'a> {
    name: &'a str,
    document: &'a Value,
}

impl<'a> Did<'a> {
    fn absolute(&self, id: &str) -> String {
        match id.starts_with('#') {
            true => format!("{}{id}", self.name),
            false => id.to_owned(),
        }
    }

    /// The absolute id of a method, or of a reference to one.
    fn id_of(&self, method: &Value) -> String {
        let id = method.as_str().or(method["id"].as_str());
        self.absolute(id.unwrap_or(self.name))
    }

    fn listed(&self, lists: &'a [&str]) -> impl Iterator<Item = &'a Value> {
        lists.iter().flat_map(|list| items(&self.document[list]))
    }

    fn ids(&self, lists: &'a [&str]) -> HashSet<String> {
        self.listed(lists).map(|it| self.id_of(it)).collect()
    }
}

impl SignedObject<'_> {
    /// The methods that the `kid` names, or all without one, each with its id.
    pub fn methods<'d>(
        &self,
        document: &'d Value,
        name: &'d str,
        kid: Option<&str>,
    ) -> LinkResult<Vec<(String, &'d Value)>> {
        if self.fails(Check::DocumentId, document["id"] == name) {
            refuse!(
                "The DID document's `id` is {}; it has to be {}.",
                quote(&document["id"]),
                quote(name)
            );
        }
        let did = Did { name, document };
        let kid = kid.map(|kid| did.absolute(kid));
        let named = |lists| {
            let methods = did.listed(lists).filter(|it| it.is_object());
            let methods = methods.map(|it| (did.id_of(it), it));
            let is_named = |id: &String| kid.as_ref().is_none_or(|kid| kid == id);
            Vec::from_iter(methods.filter(|(id, _)| !self.fails(Check::KeyId, is_named(id))))
        };
        let mut methods = named(&["verificationMethod", "assertionMethod"]);
        for other in [named(&OTHER_SIGNING), named(&["keyAgreement"])].concat() {
            // One method is often written out in full under each of its relationships.
            if methods.first() != Some(&other) {
                methods.push(other);
            }
        }
        let Some((id, method)) = methods.first().cloned() else {
            return Ok(methods);
        };
        let (shown, asserting) = (quote(&id), did.ids(&["assertionMethod"]));
        if self.is_did_web_v1() {
            let is_unique = methods.iter().filter(|(other, _)| *other == id).count() == 1;
            if self.fails(Check::OneMethod, is_unique) {
                refuse!("Several methods have the id {shown}; keep one.");
            }
            if self.fails(Check::AssertionMethod, asserting.contains(&id)) {
                refuse!("The key {shown} may not sign; list it under `assertionMethod`.");
            }
            if self.fails(Check::Controller, method["controller"] == name) {
                refuse!(
                    "The key {shown} is controlled by {}; its `controller` has to be the signer.",
                    quote(&method["controller"])
                );
            }
            if self.fails(Check::JwkOnly, method.get("publicKeyJwk").is_some()) {
                refuse!("The key {shown} has no `publicKeyJwk`; did-web-v1 takes no other form.");
            }
            return Ok(methods);
        }
        // These schemes take a key from `verificationMethod`, and ask for no relationship.
        let (general, signing) = (did.ids(&["verificationMethod"]), did.ids(&OTHER_SIGNING));
        let agreeing = did.ids(&["keyAgreement"]);
        methods.retain(|(id, _)| {
            let may_sign = asserting.contains(id)
                || general.contains(id) && (signing.contains(id) || !agreeing.contains(id));
            !self.fails(Check::SigningMethod, may_sign)
        });
        if self.fails(Check::SigningMethod, !methods.is_empty()) {
            refuse!(
                "The DID document keeps the key {shown} for another purpose; list it under `assertionMethod`."
            );
        }
        Ok(methods)
    }
}
