//! Trust manifests and JWS: what verifies does so in any layout, and never once it is tampered with.
//!
//! The input is that of a `verify` vector.

use std::sync::LazyLock;

use arbitrary::{Result, Unstructured};
use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use crate::catalogue::Edition;
use crate::generate::tree::Tree;
use crate::generate::{self, Kind, hostile};
use crate::properties::oracle::rewritten;
use crate::properties::seeds;
use crate::record::{LinkState, TrustStatus};
use crate::reference::verifier;
use crate::rules::json;
use crate::rules::trust::signature::{self, Scheme, Sources, Verification};

static QUESTIONS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(seeds);

pub fn seeds() -> Vec<Vec<u8>> {
    seeds::inputs("vectors/trust")
}

/// Byte mutations seldom get through base64 or a string of JSON, so this edits what they hold.
pub fn generated(u: &mut Unstructured<'_>) -> Result<()> {
    let mut question = json::parse(u.choose(&QUESTIONS)?).unwrap();
    let mut entry = json::parse(question["entry"].as_str().unwrap().as_bytes()).unwrap_or_default();
    match u.int_in_range(0..=3)? {
        0 => question["entry"] = spoiled(u, entry)?.into(),
        1 => {
            let documents = question.get_mut("documents").and_then(Value::as_object_mut);
            for (_, document) in documents.into_iter().flatten() {
                if let Some(Ok(value)) = document.as_str().map(|it| json::parse(it.as_bytes())) {
                    *document = spoiled(u, value)?.into();
                }
            }
        }
        2 => {
            for jws in manifests(&mut entry).into_iter().filter_map(jws) {
                let (header, rest) = jws.split_once('.').unwrap_or_default();
                let header = URL_SAFE_NO_PAD.decode(header).unwrap_or_default();
                let header = spoiled(u, json::parse(&header).unwrap_or_default())?;
                *jws = format!("{}.{rest}", URL_SAFE_NO_PAD.encode(header));
            }
            question["entry"] = entry.to_string().into();
        }
        _ => {
            let made = generate::draft(u, Kind::TrustManifest, Edition::V091)?;
            let mut entry = Tree::from(entry);
            entry.remove("trustManifests");
            entry.set("trustManifest", made.tree);
            question["entry"] = String::from_utf8_lossy(&entry.bytes()).into();
        }
    }
    raw(&seeds::bytes(&question));
    Ok(())
}

fn spoiled(u: &mut Unstructured<'_>, value: Value) -> Result<String> {
    let mut tree = Tree::from(value);
    hostile::spoil(u, &mut tree)?;
    Ok(String::from_utf8_lossy(&tree.bytes()).into_owned())
}

pub fn raw(input: &[u8]) {
    // An error says that the input is no `verify` request, so nothing was verified.
    let _ = verifier::answer(input, |text, scheme, sources| {
        check(text, scheme, sources, input.len())
    });
}

/// `choice` picks the member and the bit to tamper with.
fn check(text: &str, scheme: Scheme, sources: &Sources, choice: usize) -> Verification {
    let outcome = signature::verify(text, scheme, sources);
    let links = outcome.links.iter();
    let broken = links.filter(|link| link.state == LinkState::Broken).count();
    let verified = outcome.status == TrustStatus::Verified;
    assert_eq!(broken, usize::from(!verified), "{outcome:?}");
    if !verified {
        return outcome;
    }
    let entry = json::parse(text.as_bytes()).unwrap();
    let verifies = |entry: &Value| {
        signature::verify(&rewritten(entry), scheme, sources).status == TrustStatus::Verified
    };
    assert!(verifies(&entry), "the layout mattered");
    for tamper in [add_member, change_member, flip_bit] {
        let mut forged = entry.clone();
        for manifest in manifests(&mut forged) {
            tamper(manifest, choice);
        }
        assert!(!verifies(&forged), "a forgery verifies: {forged}");
    }
    outcome
}

fn manifests(entry: &mut Value) -> Vec<&mut Value> {
    let members = entry.as_object_mut().into_iter().flatten();
    let found = members.flat_map(|(key, value)| match (key.as_str(), value) {
        ("trustManifests", Value::Array(all)) => all.iter_mut().collect(),
        ("trustManifest", one) => vec![one],
        _ => Vec::new(),
    });
    found.filter(|manifest| manifest.is_object()).collect()
}

fn jws(manifest: &mut Value) -> Option<&mut String> {
    let nested = manifest["signature"].is_object();
    let inner = if nested { "/jws" } else { "" };
    match manifest.pointer_mut(&format!("/signature{inner}"))? {
        Value::String(jws) => Some(jws),
        _ => None,
    }
}

fn add_member(manifest: &mut Value, _: usize) {
    manifest["forged"] = json!([manifest["forged"]]);
}

fn change_member(manifest: &mut Value, choice: usize) {
    let members = manifest.as_object_mut().into_iter().flatten();
    let mut signed = Vec::from_iter(members.filter(|(key, _)| *key != "additionalSignatures"));
    let index = choice % signed.len().max(1);
    if let Some((_, value)) = signed.get_mut(index) {
        **value = json!([value]);
    }
}

fn flip_bit(manifest: &mut Value, choice: usize) {
    if let Some(jws) = jws(manifest)
        && let Some((head, signature)) = jws.rsplit_once('.')
        && let Ok(mut bytes) = URL_SAFE_NO_PAD.decode(signature)
        && let Some(index) = (choice / 8).checked_rem(bytes.len())
    {
        bytes[index] ^= 1 << (choice % 8);
        *jws = format!("{head}.{}", URL_SAFE_NO_PAD.encode(bytes));
    }
}
