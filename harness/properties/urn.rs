//! Identifiers: the parts join up again, and the verdict is that of the grammars as patterns.

use std::sync::LazyLock;

use arbitrary::{Result, Unstructured};
use jsonschema::Validator;
use serde_json::json;

use super::oracle::{accepts, agrees};
use crate::catalogue::Edition;
use crate::generate::{self, Kind};
use crate::record::Judgement;
use crate::rules::urn;
use crate::transport::adapter::Operation;

/// The two grammars of ruling A01, as patterns for what follows the publisher.
static NESTED: LazyLock<Validator> = LazyLock::new(|| grammar("(:[A-Za-z0-9._-]+)+"));
static KIND: LazyLock<Validator> =
    LazyLock::new(|| grammar("(:([A-Za-z0-9._~!$&'()*+,;=@/-]|%[0-9A-Fa-f]{2})+){1,2}"));

fn grammar(segments: &str) -> Validator {
    let pattern = format!("^urn:air:[A-Za-z0-9.-]+{segments}$");
    jsonschema::validator_for(&json!({ "pattern": pattern })).unwrap()
}

pub fn seeds() -> Vec<Vec<u8>> {
    super::vector_inputs(Operation::Urn)
}

pub fn generated(u: &mut Unstructured<'_>) -> Result<()> {
    let edition = *u.choose(&Vec::from_iter(Edition::all()))?;
    let sample = generate::sample(u, Kind::Urn, edition)?;
    let j = judged(&String::from_utf8_lossy(&sample.bytes), edition);
    agrees(&j, sample.intent, &sample.bytes);
    raw(&sample.bytes);
    Ok(())
}

pub fn raw(input: &[u8]) {
    let text = &*String::from_utf8_lossy(input);
    let valid = |text: &str, edition| accepts(&judged(text, edition));
    let (nested, kind) = (NESTED.is_valid(&json!(text)), KIND.is_valid(&json!(text)));
    let (old, either, new) = (
        valid(text, Edition::V09),
        valid(text, Edition::V091),
        valid(text, Edition::V091Kind),
    );
    assert!(nested || !old, "0.9 accepts {text:?}");
    assert!(kind || !new, "0.91-kind accepts {text:?}");
    assert!(either || !(old || new), "0.91 refuses {text:?}");

    // With a publisher that is certainly valid, the grammar alone decides.
    if let Some(rest) = text.strip_prefix("urn:air:")
        && let Some((_, name)) = rest.split_once(':')
    {
        let moved = format!("urn:air:harbour.example:{name}");
        let nested = NESTED.is_valid(&json!(moved));
        assert_eq!(valid(&moved, Edition::V09), nested, "{moved:?}");
        let wide = nested || KIND.is_valid(&json!(moved));
        assert_eq!(valid(&moved, Edition::V091), wide, "{moved:?}");
        assert_eq!(valid(&format!("urn:ai:{rest}"), Edition::Launch), old);
    }
}

fn judged(text: &str, edition: Edition) -> Judgement {
    let mut j = Judgement::new(edition);
    match urn::judge(text, "", &mut j) {
        Some(parts) => {
            let joined = format!("{}:{}", parts.publisher, parts.segments.join(":"));
            assert_eq!(text.splitn(3, ':').nth(2), Some(joined.as_str()));
            assert_eq!(urn::publisher(text), Some(parts.publisher));
        }
        None => assert!(!accepts(&j), "{text:?} has no parts, yet passes"),
    }
    j
}
