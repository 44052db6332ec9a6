//! The entries that we ask a registry to hold. `vectors/fixtures/README.md` describes them.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Edition, data};

/// The publisher of the entries that show a crawl.
pub const CANARY: &str = "canary.example";
/// The identifiers of the clusters, and of our peer's entries, have one of these in them.
const CLUSTER_MARKS: [&str; 2] = [":ard-cluster-", ":ard-peer-"];
/// The first query of each entry that is seeded to see whether it comes back unchanged.
pub const PROBE_WORD: &str = "limpet";
/// The seed of the clusters that `fixtures` prints and that the reference holds.
pub const PRINTED_SEED: u64 = 0;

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

/// Puts `more` before the sentinel.
pub fn insert(entries: &mut Vec<Value>, more: impl IntoIterator<Item = Value>) {
    let at = entries.len().saturating_sub(1);
    entries.splice(at..at, more);
}

/// The fixtures with the clusters of this seed among them.
pub fn with_clusters(seed: u64, edition: Edition) -> Vec<Value> {
    let mut all = entries(edition);
    insert(&mut all, clusters(seed, edition));
    all
}

/// Three small groups of entries, each with words and publishers that are drawn from the seed.
pub fn clusters(seed: u64, edition: Edition) -> Vec<Value> {
    let cyrillic =
        |letter: char| char::from_u32(u32::from(letter) - u32::from('a') + u32::from('а'));
    filled("entries", edition, |name| {
        match name.ends_with("-cyrillic") {
            true => word(seed, name).chars().filter_map(cyrillic).collect(),
            false => word(seed, name),
        }
    })
}

/// The results that our peer holds for `topic`.
pub fn of_peer(topic: &str, seed: u64, edition: Edition) -> Vec<Value> {
    filled("peer", edition, |name| match name {
        "a" => topic.to_owned(),
        _ => word(seed, name),
    })
}

/// Whether the identifier is that of a canary, under whatever domain.
pub fn is_canary(identifier: &str) -> bool {
    identifier.contains(":canary.") && identifier.contains(":ard-canary-")
}

/// Whether the identifier is that of an entry in a cluster, or at our peer.
pub fn is_clustered(identifier: &str) -> bool {
    CLUSTER_MARKS.iter().any(|mark| identifier.contains(mark))
}

/// `word` gives letters and digits alone, so that the text stays JSON.
fn filled(member: &str, edition: Edition, word: impl Fn(&str) -> String) -> Vec<Value> {
    let template: Value = data::json("vectors/fixtures/clusters.json");
    let template = template[member].to_string();
    let fill = |part: &str| match part.split_once('}') {
        Some((name, rest)) => word(name) + rest,
        None => part.to_owned(),
    };
    let (head, rest) = template.split_once("${").unwrap_or_default();
    let text = head.to_owned() + &String::from_iter(rest.split("${").map(fill));
    let mut entries: Vec<Value> = serde_json::from_str(&text).unwrap_or_default();
    for entry in &mut entries {
        respell(entry, edition);
    }
    entries
}

/// A word that can be spoken, so that a language model takes it for one, and that no language has.
fn word(seed: u64, name: &str) -> String {
    let mix = |hash: u64, byte: u8| {
        let hash = (hash ^ u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        hash ^ (hash >> 29)
    };
    let hash = format!("{seed} {name} .").bytes().fold(0, mix);
    let syllable = |byte: &u8| {
        let byte = usize::from(*byte);
        [b"aiou"[byte & 3], b"bdfgjklmnprtvwxz"[byte >> 4]].map(char::from)
    };
    let bytes = hash.to_be_bytes();
    format!(
        "z{}",
        String::from_iter(bytes[..5].iter().flat_map(syllable))
    )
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
#[derive(Clone, Deserialize, Serialize)]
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::validate;

    #[test]
    fn the_clusters_are_valid_in_every_edition_and_new_for_each_seed() {
        for edition in Edition::all() {
            let entries = with_clusters(7, edition);
            let report = validate::manifest(manifest(&entries).as_bytes(), edition);
            let grave = report
                .findings
                .iter()
                .filter(|it| it.severity >= crate::catalogue::Severity::Warn);
            let grave = Vec::from_iter(grave.map(|it| &it.message));
            assert!(
                grave.is_empty() || edition == Edition::Launch && report.is_valid(),
                "{grave:?}"
            );
        }
        let [one, other] = [1, 2].map(|seed| clusters(seed, Edition::default()));
        assert_eq!(one.len(), 42);
        assert!(
            one.iter()
                .zip(&other)
                .all(|(a, b)| a["identifier"] != b["identifier"])
        );
    }
}
