//! Whether the signer may speak for the publisher, and where its keys are published.

use super::check::{Break, Checked, require};
use super::spiffe;
use super::trial::Trial;
use crate::record::{TrustStatus, quote};
use crate::rules::trust::{self, Alignment};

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

impl<'a> Trial<'a> {
    /// The identity, and a sentence on how it stands to the publisher.
    pub fn identity(&self, publisher: &str) -> Checked<(&'a str, String)> {
        let identity = self.scheme.identity(self.manifest).unwrap_or_default();
        let (shown, owner) = (quote(identity), quote(publisher));
        if self.is_did_web_v1() {
            self.signer(identity, &owner)?;
            return Ok((identity, format!("{shown} is the publisher's own DID.")));
        }
        if identity.is_empty() {
            return Err(Break::invalid(
                "The trust manifest has no `identity`; name the signer there.",
            ));
        }
        require!(
            self,
            SpiffeId,
            !spiffe::is_meant(identity) || spiffe::is_id(identity),
            "{shown} is no SPIFFE ID; write a lower-case trust domain without port or user, then path segments of letters, digits, `.`, `-` and `_`."
        );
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
        Ok((
            identity,
            format!("{shown} is on {}.", relation.unwrap_or_default()),
        ))
    }

    fn signer(&self, signer: &str, owner: &str) -> Checked {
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
            self.manifest["contributor"] == signer,
            "`contributor` is not the signer {shown}; make them equal."
        );
        let host = signer.strip_prefix("did:web:");
        require!(
            self,
            SignerForm,
            host.is_some() && host == trust::domain(signer).as_deref(),
            "The signer {shown} is no root did:web; write a lower-case domain name without port, path or trailing dot."
        );
        require!(
            self,
            SignerIsPublisher,
            self.is_by_publisher(),
            "The signer {shown} is not the publisher {owner}; only the did:web of exactly that domain speaks for it."
        );
        Ok(())
    }
}

pub fn unsupported(identity: &str) -> Break {
    let detail = format!(
        "No key can be looked up for {}; use a `did:web:`, `https://` or `spiffe://` identity with a domain name.",
        quote(identity)
    );
    Break::new(TrustStatus::Unsupported, detail)
}
