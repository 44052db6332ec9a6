//! Whether the signer may speak for the publisher, and where its keys are published.

use super::check::{BrokenLink, Check, LinkResult, refuse};
use super::signed_object::SignedObject;
use super::{Holder, signer, spiffe};
use crate::record::quote;
use crate::rules::trust::{self, Alignment};
use crate::rules::urn;

impl SignedObject<'_> {
    /// The signer's identity, and a sentence on how it is related to `publisher`, if one is given.
    pub fn identity(&self, publisher: Option<&str>) -> LinkResult<(String, String)> {
        let identity = self.scheme.identity(self.holder, self.manifest);
        let identity = identity.unwrap_or_default();
        let shown = quote(&identity);
        match self.is_did_web_v1() {
            true => self.signer(&identity)?,
            false => self.identity_form(&identity)?,
        }
        let relation = match publisher {
            None => format!("{shown} signs in its own name."),
            Some(publisher) if self.is_did_web_v1() => {
                if self.fails(Check::SignerIsPublisher, self.is_by_publisher()) {
                    refuse!(
                        "The signer {shown} is not the publisher {}; only the did:web of exactly that domain speaks for it.",
                        quote(publisher)
                    );
                }
                format!("{shown} is the publisher's own DID.")
            }
            Some(publisher) => format!("{shown} is on {}.", self.relation(&identity, publisher)?),
        };
        Ok((identity, relation))
    }

    fn identity_form(&self, identity: &str) -> LinkResult {
        let shown = quote(identity);
        if identity.is_empty() {
            return Err(match self.holder {
                Holder::Catalog => BrokenLink::unsupported(
                    "The catalog does not say who signed it; give `host.identifier` a `did:web:` identity.",
                ),
                _ => BrokenLink::invalid(
                    "The trust manifest has no `identity`; name the signer there.",
                ),
            });
        }
        let is_valid = !signer::is_spiffe(identity) || spiffe::is_id(identity);
        if self.fails(Check::SpiffeId, is_valid) {
            refuse!(
                "{shown} is no SPIFFE ID of a workload; write a lower-case trust domain without port or user, then one or more path segments of letters, digits, `.`, `-` and `_`."
            );
        }
        Ok(())
    }

    fn relation(&self, identity: &str, publisher: &str) -> LinkResult<&'static str> {
        let (shown, owner) = (quote(identity), quote(publisher));
        let domain = trust::domain(identity).ok_or_else(|| unsupported(identity))?;
        let relation = match trust::alignment(&domain, publisher) {
            Alignment::Equal => Some("the publisher's domain"),
            Alignment::Subdomain => Some("a subdomain of the publisher"),
            Alignment::Related => Some("a parent or sibling of the publisher's domain"),
            Alignment::UnderPublicSuffix | Alignment::Unrelated => None,
        };
        if self.fails(Check::Aligned, relation.is_some()) {
            refuse!(
                "{shown} does not belong to the publisher {owner}; sign with an identity on that domain."
            );
        }
        Ok(relation.unwrap_or_default())
    }

    fn signer(&self, signer: &str) -> LinkResult {
        let (shown, profile) = (quote(signer), &self.manifest["signature"]["profile"]);
        if self.fails(Check::Profile, profile == "did-web-v1") {
            refuse!(
                "`signature.profile` is {}; it has to be exactly `did-web-v1`.",
                quote(profile)
            );
        }
        let is_own = self.holder == Holder::Catalog || self.manifest["contributor"] == signer;
        if self.fails(Check::Contributor, is_own) {
            refuse!("`contributor` is not the signer {shown}; make them equal.");
        }
        let host = signer.strip_prefix("did:web:");
        let is_root = host.is_some_and(urn::is_domain) && host == trust::domain(signer).as_deref();
        if self.fails(Check::SignerForm, is_root) {
            refuse!(
                "The signer {shown} is no root did:web; write a lower-case domain name without port, path or trailing dot."
            );
        }
        Ok(())
    }
}

pub fn unsupported(identity: &str) -> BrokenLink {
    let detail = format!(
        "No key can be looked up for {}; use a `did:web:`, `https://` or `spiffe://` identity with a domain name.",
        quote(identity)
    );
    BrokenLink::unsupported(detail)
}
