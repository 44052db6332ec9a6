//! An element for a trust manifest's `attestations`, which points at a run record.
//!
//! ARD 0.9 allows these four members and no other. So `type`, on which registries filter, carries
//! our version, the scope and the verdict: no attestation can be taken for more than its run showed.
//! The features go in the fragment of `uri`, since no filter could list every set of them in `type`.

use serde::Serialize;

use crate::catalogue::digest;
use crate::record::{FeatureState, Record};

const TYPE: &str = "ard-conformance-v1";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Attestation {
    r#type: String,
    uri: String,
    media_type: &'static str,
    digest: String,
}

/// `file` is the record as it will be served at `uri`.
pub fn of(record: &Record, file: &[u8], uri: &str) -> Attestation {
    let partial = if record.partial { "-partial" } else { "" };
    let strict = if record.strict { "-strict" } else { "" };
    let suite = if record.has_added_cases() {
        "-suite"
    } else {
        ""
    };
    Attestation {
        r#type: format!(
            "{TYPE}:{}:{}{partial}{strict}{suite}:{}",
            record.edition, record.profile, record.verdict
        ),
        uri: with_features(record, uri),
        media_type: "application/json",
        digest: digest::sha256(file),
    }
}

fn with_features(record: &Record, uri: &str) -> String {
    if record.features.is_empty() {
        return uri.to_owned();
    }
    let features = record.features.iter();
    let shown = features.filter(|it| it.state == FeatureState::Shown);
    let shown = Vec::from_iter(shown.map(|it| it.name.to_string())).join(",");
    let separator = if uri.contains('#') { '&' } else { '#' };
    format!("{uri}{separator}shown={shown}")
}
