//! What sets the schemes apart: where the signature sits, what it covers, and what it binds.

use serde_json::Value;

use super::items;
use crate::rules::json;
use crate::spec::named;

named! {
    #[derive(clap::ValueEnum)]
    Scheme {
        /// Signs the trust manifest alone
        ManifestBasic = "manifest-basic",
        /// Signs a trust manifest that names the artifact
        ManifestSubject = "manifest-subject",
        /// Signs each of `trustManifests` with a did:web key
        DidWebV1 = "did-web-v1",
        /// Signs the whole entry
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

    pub(super) fn algorithms(self) -> &'static [&'static str] {
        match self {
            Self::ManifestBasic | Self::ManifestSubject => {
                &["EdDSA", "ES256", "ES384", "RS256", "PS256", "PS384"]
            }
            Self::DidWebV1 => &["ES256"],
            Self::WholeEntry => &["EdDSA"],
        }
    }

    /// These schemes also bind the artifact and the time, and restrict what may be fetched.
    pub(super) fn binds_subject(self) -> bool {
        matches!(self, Self::ManifestSubject | Self::DidWebV1)
    }

    /// The entry's trust manifests, each with its pointer.
    pub(super) fn manifests(self, entry: &Value) -> Vec<(String, &Value)> {
        if self == Self::DidWebV1 {
            let all = items(&entry["trustManifests"]).enumerate();
            all.map(|(index, it)| (format!("/trustManifests/{index}"), it))
                .collect()
        } else {
            vec![("/trustManifest".to_owned(), &entry["trustManifest"])]
        }
    }

    /// For each of `manifests`, the text of the value that its signature covers.
    pub(super) fn signed_texts(self, entry: &str) -> Vec<&str> {
        match self {
            Self::DidWebV1 => json::elements(member_text(entry, "trustManifests")),
            Self::WholeEntry => vec![entry],
            _ => vec![member_text(entry, "trustManifest")],
        }
    }

    pub(super) fn identity(self, manifest: &Value) -> Option<&str> {
        match self {
            Self::DidWebV1 => manifest["signature"]["signer"].as_str(),
            _ => manifest["identity"].as_str(),
        }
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

/// Of a repeated member, the last, as in the parsed value.
pub(super) fn member_text<'a>(object: &'a str, name: &str) -> &'a str {
    let mut members = json::members(object).into_iter();
    let found = members.rfind(|(key, _)| json::string(key) == name);
    found.map_or("", |(_, text)| text)
}
