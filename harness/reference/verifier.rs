//! Our own verifier behind the adapter protocol's `verify` operation.

use std::collections::HashMap;
use std::io;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::record::{LinkState, TrustStatus};
use crate::rules::timestamp;
use crate::rules::trust::signature::{Scheme, Sources, Verification};
use crate::transport::adapter::Answer;

#[derive(Deserialize)]
struct Question {
    scheme: Value,
    entry: String,
    now: String,
    #[serde(default)]
    documents: HashMap<String, Document>,
    svid: Option<String>,
    bundle: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Document {
    Text(String),
    Bytes { base64: String },
}

/// An error means that the adapter request is malformed, not that the entry is.
pub fn answer(
    input: &[u8],
    verify: impl Fn(&str, Scheme, &Sources) -> Verification,
) -> io::Result<Answer> {
    let question: Question = serde_json::from_slice(input)?;
    let Ok(scheme) = serde_json::from_value(question.scheme) else {
        return Ok(Answer::unsupported());
    };
    let mut documents = HashMap::new();
    for (url, document) in question.documents {
        let bytes = match document {
            Document::Text(text) => text.into_bytes(),
            Document::Bytes { base64 } => STANDARD.decode(base64).map_err(io::Error::other)?,
        };
        documents.insert(url, bytes.into());
    }
    let sources = Sources {
        now: timestamp::parse(&question.now)
            .ok_or_else(|| io::Error::other("`now` is no RFC 3339 time"))?,
        documents: &documents,
        svid: question.svid.as_deref().map(str::as_bytes),
        bundle: question.bundle.as_deref().map(str::as_bytes),
    };
    let Verification { status, links, .. } = verify(&question.entry, scheme, &sources);
    if status == TrustStatus::Verified {
        return Ok(verified());
    }
    let broken = links.iter().find(|link| link.state == LinkState::Broken);
    let detail = broken.map_or("", |link| &link.detail);
    Ok(Answer::invalid(format!("{status}: {detail}")))
}

pub fn verified() -> Answer {
    Answer::parsed(json!({"status": TrustStatus::Verified}))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::trust::signature;

    const DID: &str = "did:web:example.com";
    const DIGEST: &str = "sha256:62d7a53595d2bbe185a324931e4cbbf4c744ac9ddb141eedce6395837f182439";
    const TYPE: &str = "application/mcp-server-card+json";
    const ISSUED: &str = "2026-01-01T00:00:00Z";

    /// Signed elsewhere, and checked there with jwcrypto.
    fn worked_entry() -> Value {
        json!({
            "identifier": "urn:air:example.com:demo", "type": TYPE, "digest": DIGEST,
            "data": {"tools": [], "name": "demo"},
            "trustManifest": {
                "identity": DID, "issuedAt": ISSUED, "subject": {"type": TYPE, "digest": DIGEST},
                "signature": "eyJhbGciOiJFZERTQSIsImtpZCI6ImRpZDp3ZWI6ZXhhbXBsZS5jb20jazEifQ..bBCDV0fraCCr9w82qrh61Eow-2RcKxoKt0EDuXU0zsqQBUrDrnHwOSygq-cAlKvmzuyem09FPCZtwIMejKDgBA",
            },
            "trustManifests": [{
                "contributor": DID,
                "subject": {"identifier": "urn:air:example.com:demo", "type": TYPE, "digest": DIGEST},
                "signature": {
                    "issuedAt": ISSUED, "profile": "did-web-v1", "signer": DID,
                    "jws": "eyJhbGciOiJFUzI1NiIsImtpZCI6ImRpZDp3ZWI6ZXhhbXBsZS5jb20jazIiLCJ0eXAiOiJhaS1jYXRhbG9nLXRydXN0LW1hbmlmZXN0K2p3cyJ9..YwgP6uK8Df8a2Rqj5pu77AoHJlcd7a5omnb8Q2SQxUQyMbJPjwv-TetFVJJtPz4nR59O_7sfrK0bwm6B42Xp8A",
                },
            }],
        })
    }

    fn ask(scheme: &str, entry: &str) -> Answer {
        let document = json!({"id": DID, "assertionMethod": ["#k2"], "verificationMethod": [
            {"id": "#k1", "controller": DID, "publicKeyJwk":
                {"kty": "OKP", "crv": "Ed25519", "x": "A6EHv_POEL4dcN0Y50vAmWfk1jCbpQ1fHdyGZBJVMbg"}},
            {"id": "#k2", "controller": DID, "publicKeyJwk": {"kty": "EC", "crv": "P-256",
                "x": "UVw9brnjlrkE0_7Kf1T9zQzB6Ze_N13KUVrQpsO0A18",
                "y": "RTa-OlDzGPv5pUdZAqIhUCvvDVfgjFOyzApW8X2fk1Q"}},
        ]});
        let question = json!({
            "scheme": scheme, "entry": entry, "now": "2026-06-01T00:00:00Z",
            "documents": {"https://example.com/.well-known/did.json": document.to_string()},
        });
        answer(question.to_string().as_bytes(), signature::verify).unwrap()
    }

    #[test]
    fn the_worked_vectors_verify_until_they_are_changed() {
        let entry = worked_entry().to_string();
        for scheme in ["manifest-subject", "did-web-v1"] {
            let answer = ask(scheme, &entry);
            assert_eq!(
                answer.parsed,
                Some(json!({"status": "verified"})),
                "{:?}",
                answer.message
            );
            for (from, to, cause) in [
                (
                    "2026-01-01",
                    "2026-01-02",
                    "invalid: The signature does not match",
                ),
                ("[]", "[1]", "invalid: The artifact does not match"),
                ("did:web:example.com", "did:web:example.net", "invalid: "),
                (
                    "example.com",
                    "example.net",
                    if scheme == "did-web-v1" {
                        "invalid: The header's `kid`"
                    } else {
                        "key-unavailable: "
                    },
                ),
            ] {
                let message = ask(scheme, &entry.replace(from, to)).message.unwrap();
                assert!(message.starts_with(cause), "{scheme}: {message}");
            }
        }
    }

    #[test]
    fn only_documents_that_the_scheme_reads_and_allows_are_wanted() {
        let mut entry = worked_entry();
        entry["url"] = json!("https://example.com/card.json");
        entry["trustManifest"]["attestations"] = json!([
            {"uri": "http://example.com/plain", "digest": DIGEST},
            {"uri": "https://example.com/without-digest"},
            {"uri": "data:,inline", "digest": DIGEST},
        ]);
        let key = "https://example.com/.well-known/did.json";
        let wanted = |entry: &Value, scheme| {
            let wanted = signature::wanted(signature::Holder::Entry, &entry.to_string(), &[scheme])
                .into_iter();
            Vec::from_iter(wanted.map(|it| it.url))
        };
        assert_eq!(
            wanted(&entry, Scheme::ManifestSubject),
            [key, "https://example.com/card.json"]
        );
        assert_eq!(
            wanted(&entry, Scheme::ManifestBasic),
            [key, "http://example.com/plain"]
        );
        entry["trustManifest"]["signature"].take();
        assert!(wanted(&entry, Scheme::ManifestSubject).is_empty());
    }
}
