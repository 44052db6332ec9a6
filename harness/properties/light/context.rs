//! Contexts: forms that JSON-LD 1.1 makes equal expand alike, and an entry's finding agrees.
//!
//! The input is that of a `term` vector.

use arbitrary::{Result, Unstructured};
use serde_json::{Value, json};

use crate::catalogue::{Edition, Severity, req};
use crate::generate::{self, Kind, hostile};
use crate::properties::oracle::agrees;
use crate::record::Judgement;
use crate::rules::context::{Context, ContextError};
use crate::rules::{entry, json};

pub fn generated(u: &mut Unstructured<'_>) -> Result<()> {
    let sample = generate::sample(u, Kind::Context, Edition::V091)?;
    if let Ok(local) = json::parse(&sample.bytes) {
        agrees(&in_entry(&local), sample.intent, &sample.bytes);
        check(&local, &hostile::path(u)?);
    }
    Ok(())
}

pub fn raw(input: &[u8]) {
    if let Ok(question) = json::parse(input) {
        let key = question["key"].as_str().unwrap_or_default();
        check(&question["@context"], key);
    }
}

fn in_entry(local: &Value) -> Judgement {
    let entry = json!({
        "@context": local,
        "identifier": "urn:air:harbour.example:tides",
        "displayName": "Tide tables",
        "type": "application/mcp-server-card+json",
        "url": "https://harbour.example/tides.json",
    });
    let mut j = Judgement::new(Edition::V091);
    entry::judge(&entry, "", &mut j);
    j
}

fn check(local: &Value, key: &str) {
    let base = Context::base();
    let parts = local.as_array().cloned().unwrap_or(vec![local.clone()]);
    let terms = parts.iter().filter_map(Value::as_object).flatten();
    let terms = terms.map(|(term, _)| term.as_str());
    let keys: Vec<&str> = terms.chain([key, "type", "ard:tags"]).collect();
    let expanded = |context: &Context| Vec::from_iter(keys.iter().map(|key| context.expand(key)));

    let layered = base.layered(local);
    let invalid = matches!(layered, Err(ContextError::Invalid { .. }));
    if local.is_object() || local.is_array() {
        let worst = in_entry(local)
            .about(req!("jsonld.context-processable"))
            .worst();
        assert_eq!(worst > Severity::Note, invalid, "{layered:?}");
    }
    let padded = [vec![json!({})], parts.clone(), vec![json!({})]].concat();
    let padded = base.layered(&padded.into());
    assert_eq!(
        layered.as_ref().map(expanded),
        padded.as_ref().map(expanded)
    );

    let Ok(context) = layered else { return };
    // A scoped context is tried against all of an array, so a part alone may be refused.
    let mut steps = parts.iter();
    if let Ok(stepwise) = steps.try_fold(base.clone(), |active, part| active.layered(part)) {
        assert_eq!(expanded(&stepwise), expanded(&context));
    }
    for iri in expanded(&context).into_iter().flatten() {
        assert!(iri.starts_with('@') || iri.contains(':'), "{iri:?}");
    }
    if let Ok(cleared) = context.layered(&Value::Null) {
        assert_eq!(expanded(&cleared), expanded(&Context::default()));
    }
}
