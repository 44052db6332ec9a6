//! What sets the schemes apart: where the signature sits, what it covers, and what it binds.

use serde_json::Value;

use super::holder::members;
use super::{Holder, items, signer};
use crate::catalogue::named;
use crate::rules::json::Splitter;

named! {
    #[derive(clap::ValueEnum)]
    Scheme {
        /// Signs the trust manifest alone
        ManifestBasic = "manifest-basic",
        /// Signs a trust manifest that names the artifact
        ManifestSubject = "manifest-subject",
        /// Signs each of `trustManifests` with a did:web key
        DidWebV1 = "did-web-v1",
        /// Signs the whole entry, or the whole host
        WholeEntry = "whole-entry",
    }
}

impl Scheme {
    pub const ALL: [Self; 4] = [
        Self::ManifestBasic,
        Self::ManifestSubject,
        Self::DidWebV1,
        Self::WholeEntry,
    ];

    /// `None` where the scheme names none, and so allows any that uses a public key.
    pub(super) fn algorithms(self) -> Option<&'static [&'static str]> {
        match self {
            Self::ManifestBasic => None,
            Self::ManifestSubject => Some(&["EdDSA", "ES256", "ES384", "RS256", "PS256", "PS384"]),
            Self::DidWebV1 => Some(&["ES256"]),
            Self::WholeEntry => Some(&["EdDSA", "Ed25519"]),
        }
    }

    /// Whether the scheme says how to verify the signature that this holder carries.
    pub(super) fn covers(self, holder: Holder, value: &Value) -> bool {
        match (holder, self) {
            (Holder::Entry, _) => true,
            (Holder::Host, Self::ManifestBasic | Self::ManifestSubject | Self::WholeEntry) => {
                self.jws(&value["trustManifest"]).is_some()
            }
            (Holder::Catalog, Self::ManifestSubject) => !value["signature"].is_object(),
            (Holder::Catalog, Self::DidWebV1) => {
                !value["signature"].is_string() && !has_other_profile(value)
            }
            _ => false,
        }
    }

    /// These schemes also bind the artifact and the time, and restrict what may be fetched.
    pub(super) fn binds_subject(self) -> bool {
        matches!(self, Self::ManifestSubject | Self::DidWebV1)
    }

    /// The objects that may have a `signature`, each with its pointer.
    pub(super) fn manifests(self, holder: Holder, value: &Value) -> Vec<(String, &Value)> {
        match (holder, self) {
            (Holder::Catalog, _) => vec![(String::new(), value)],
            (_, Self::DidWebV1) => {
                let all = items(&value["trustManifests"]).enumerate();
                all.map(|(index, it)| (format!("/trustManifests/{index}"), it))
                    .collect()
            }
            _ => vec![("/trustManifest".to_owned(), &value["trustManifest"])],
        }
    }

    /// For each of `manifests`, the text of the value that its signature covers.
    pub(super) fn signed_texts(self, holder: Holder, text: &str) -> Vec<&str> {
        match (holder, self) {
            (Holder::Catalog, _) | (_, Self::WholeEntry) => vec![text],
            (_, Self::DidWebV1) => {
                let [list] = members(text, ["/trustManifests"]);
                Splitter::new(list).elements().collect()
            }
            _ => members(text, ["/trustManifest"]).into(),
        }
    }

    pub(super) fn identity(self, holder: Holder, manifest: &Value) -> Option<String> {
        let stated = match (holder, self) {
            (_, Self::DidWebV1) => &manifest["signature"]["signer"],
            (Holder::Catalog, _) => return signer::of_catalog(manifest),
            _ => &manifest["identity"],
        };
        stated.as_str().map(str::to_owned)
    }

    /// The signature, of whatever type it was written in.
    pub(super) fn jws(self, manifest: &Value) -> Option<&Value> {
        let signature = manifest.get("signature").filter(|it| !it.is_null())?;
        Some(match self {
            Self::DidWebV1 => &signature["jws"],
            _ => signature,
        })
    }

    /// The object that holds `issuedAt` and `expiresAt`.
    pub(super) fn dates(self, manifest: &Value) -> &Value {
        match self {
            Self::DidWebV1 => &manifest["signature"],
            _ => manifest,
        }
    }

    /// The provenance digests that have to match the artifact.
    pub(super) fn source_digests(self, manifest: &Value) -> Vec<&Value> {
        let links = items(&manifest["provenance"]).filter(|_| self == Self::ManifestBasic);
        links.filter_map(|link| link.get("sourceDigest")).collect()
    }

    pub(super) fn payload(self, entry: &Value, manifest: &Value) -> Value {
        let (signed, excluded): (_, &[_]) = match self {
            Self::DidWebV1 => (
                manifest,
                &[("/signature", "jws"), ("", "additionalSignatures")],
            ),
            Self::WholeEntry => (entry, &[("/trustManifest", "signature")]),
            _ => (manifest, &[("", "signature")]),
        };
        let mut payload = signed.clone();
        for (parent, name) in excluded {
            if let Some(Value::Object(members)) = payload.pointer_mut(parent) {
                members.remove(*name);
            }
        }
        payload
    }

    pub(super) fn lacks_signature(self) -> String {
        let place = match self {
            Self::DidWebV1 => "trustManifests[].signature",
            _ => "trustManifest.signature",
        };
        format!("There is no `{place}`, so the identity is only a claim.")
    }
}

/// Whether a signature object names another procedure than `did-web-v1`.
pub(super) fn has_other_profile(manifest: &Value) -> bool {
    let profile = manifest["signature"]["profile"].as_str();
    profile.is_some_and(|profile| profile != "did-web-v1")
}
