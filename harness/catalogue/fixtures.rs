//! The entries that we ask a registry to hold. `vectors/fixtures/README.md` describes them.

use serde::Deserialize;
use serde_json::Value;

use super::{Edition, data};

/// The publisher of the entries that are new in every run.
pub const CANARY: &str = "canary.example";

/// The entries of the fixture manifest, spelled as `edition` wants them. The last is the sentinel.
pub fn entries(edition: Edition) -> Vec<Value> {
    let mut manifest: Value = data::json("vectors/fixtures/ard.json");
    let mut entries = match manifest["entries"].take() {
        Value::Array(entries) => entries,
        _ => Vec::new(),
    };
    for entry in &mut entries {
        respell(entry, edition);
    }
    entries
}

/// A manifest of these entries, one a line, that is valid in every edition.
pub fn manifest(entries: &[Value]) -> String {
    let lines: Vec<String> = entries.iter().map(|entry| format!("    {entry}")).collect();
    format!(
        "{{\n  \"specVersion\": \"1.0\",\n  \"entries\": [\n{}\n  ]\n}}\n",
        lines.join(",\n")
    )
}

/// An identifier with the prefix that `edition` uses.
pub fn spelled(identifier: &str, edition: Edition) -> String {
    match identifier.strip_prefix("urn:air:") {
        Some(rest) => format!("{}{rest}", edition.traits().identifier_prefix),
        None => identifier.to_owned(),
    }
}

/// Three entries that a verifying registry tells apart, and the key that it needs for that.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Trust {
    pub signed: Value,
    pub tampered: Value,
    pub misaligned: Value,
    pub did_document: Value,
}

impl Trust {
    pub const DID_PATH: &str = "/.well-known/did.json";
    pub const DID_URL: &str = "https://vectors.example/.well-known/did.json";

    pub fn load(edition: Edition) -> Self {
        let mut trust: Self = data::json("vectors/fixtures/trust.json");
        for entry in [
            &mut trust.signed,
            &mut trust.tampered,
            &mut trust.misaligned,
        ] {
            respell(entry, edition);
        }
        trust
    }
}

fn respell(entry: &mut Value, edition: Edition) {
    entry["identifier"] = spelled(entry["identifier"].as_str().unwrap_or_default(), edition).into();
}
