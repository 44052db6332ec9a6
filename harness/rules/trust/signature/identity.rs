//! Whether the signer may speak for the publisher, and where its keys are published.

use serde_json::Value;

use super::check::{Break, Checked, require};
use super::trial::Trial;
use super::{Holder, jws, spiffe};
use crate::record::quote;
use crate::rules::trust::{self, Alignment};
use crate::rules::urn;

/// The address of a `did:web` document, or of an `https` identity's JWK Set.
pub fn key_address(identity: &str) -> Option<String> {
    let Some(name) = identity.strip_prefix("did:web:") else {
        let scheme = identity.get(..8)?;
        return scheme
            .eq_ignore_ascii_case("https://")
            .then(|| identity.to_owned());
    };
    // The domain that was held against the publisher has to be the one that is asked.
    let (host, path) = name.split_once(':').unwrap_or((name, ".well-known"));
    let host = host.replace("%3A", ":").replace("%3a", ":");
    let address = format!("https://{host}/{}/did.json", path.replace(':', "/"));
    let plain = !name.contains(['/', '\\', '?', '#', '@']);
    plain.then_some(address)
}

/// `manifest-subject` does not say who signs a catalog. We take an identity of its host, by
/// preference the one that the `kid` names, and the `kid`'s own DID only if the host has none.
pub fn of_catalog(catalog: &Value) -> Option<String> {
    let header = catalog["signature"].as_str().and_then(jws::header);
    let kid = header.as_ref().and_then(|header| header["kid"].as_str());
    let named = kid.and_then(|kid| Some(kid.split_once('#')?.0));
    let has_keys = |it: &&str| spiffe::is_meant(it) || key_address(it).is_some();
    let host = &catalog["host"];
    let own = [&host["trustManifest"]["identity"], &host["identifier"]];
    let own = Vec::from_iter(own.into_iter().filter_map(Value::as_str).filter(has_keys));
    let signer = named.filter(|named| own.contains(named));
    let signer = signer.or(own.first().copied()).or(named.filter(has_keys));
    signer.map(str::to_owned)
}

impl Trial<'_> {
    /// The identity, and a sentence on how it stands to the publisher, if it has to speak for one.
    pub fn identity(&self, publisher: Option<&str>) -> Checked<(String, String)> {
        let identity = self.scheme.identity(self.holder, self.manifest);
        let identity = identity.unwrap_or_default();
        let shown = quote(&identity);
        match self.is_did_web_v1() {
            true => self.signer(&identity)?,
            false => self.identity_form(&identity)?,
        }
        let standing = match publisher {
            None => format!("{shown} signs in its own name."),
            Some(publisher) if self.is_did_web_v1() => {
                require!(
                    self,
                    SignerIsPublisher,
                    self.is_by_publisher(),
                    "The signer {shown} is not the publisher {}; only the did:web of exactly that domain speaks for it.",
                    quote(publisher)
                );
                format!("{shown} is the publisher's own DID.")
            }
            Some(publisher) => format!("{shown} is on {}.", self.relation(&identity, publisher)?),
        };
        Ok((identity, standing))
    }

    fn identity_form(&self, identity: &str) -> Checked {
        let shown = quote(identity);
        if identity.is_empty() {
            return Err(match self.holder {
                Holder::Catalog => Break::unsupported(
                    "The catalog does not say who signed it; give `host.identifier` a `did:web:` identity.",
                ),
                _ => Break::invalid("The trust manifest has no `identity`; name the signer there."),
            });
        }
        require!(
            self,
            SpiffeId,
            !spiffe::is_meant(identity) || spiffe::is_id(identity),
            "{shown} is no SPIFFE ID of a workload; write a lower-case trust domain without port or user, then one or more path segments of letters, digits, `.`, `-` and `_`."
        );
        Ok(())
    }

    fn relation(&self, identity: &str, publisher: &str) -> Checked<&'static str> {
        let (shown, owner) = (quote(identity), quote(publisher));
        let domain = trust::domain(identity).ok_or_else(|| unsupported(identity))?;
        let relation = match trust::alignment(&domain, publisher) {
            Alignment::Equal => Some("the publisher's domain"),
            Alignment::Subdomain => Some("a subdomain of the publisher"),
            Alignment::Related => Some("a parent or sibling of the publisher's domain"),
            Alignment::UnderPublicSuffix | Alignment::Unrelated => None,
        };
        require!(
            self,
            Aligned,
            relation.is_some(),
            "{shown} does not belong to the publisher {owner}; sign with an identity on that domain."
        );
        Ok(relation.unwrap_or_default())
    }

    fn signer(&self, signer: &str) -> Checked {
        let (shown, profile) = (quote(signer), &self.manifest["signature"]["profile"]);
        require!(
            self,
            Profile,
            profile == "did-web-v1",
            "`signature.profile` is {}; it has to be exactly `did-web-v1`.",
            quote(profile)
        );
        require!(
            self,
            Contributor,
            self.holder == Holder::Catalog || self.manifest["contributor"] == signer,
            "`contributor` is not the signer {shown}; make them equal."
        );
        let host = signer.strip_prefix("did:web:");
        require!(
            self,
            SignerForm,
            host.is_some_and(urn::is_domain) && host == trust::domain(signer).as_deref(),
            "The signer {shown} is no root did:web; write a lower-case domain name without port, path or trailing dot."
        );
        Ok(())
    }
}

pub fn unsupported(identity: &str) -> Break {
    let detail = format!(
        "No key can be looked up for {}; use a `did:web:`, `https://` or `spiffe://` identity with a domain name.",
        quote(identity)
    );
    Break::unsupported(detail)
}
