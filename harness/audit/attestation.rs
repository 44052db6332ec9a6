//! An element for a trust manifest's `attestations`, which points at a run record.
//!
//! ARD 0.9 allows these four members and no other. So `type`, on which registries filter, carries
//! our version, the scope and the verdict: no attestation can be taken for more than its run showed.

use serde::Serialize;

use crate::catalogue::digest;
use crate::record::Record;

const TYPE: &str = "ard-conformance-v1";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Attestation<'a> {
    r#type: String,
    uri: &'a str,
    media_type: &'static str,
    digest: String,
}

/// `file` is the record as it will be served at `uri`.
pub fn of<'a>(record: &Record, file: &[u8], uri: &'a str) -> Attestation<'a> {
    let partial = if record.partial { "-partial" } else { "" };
    let strict = if record.strict { "-strict" } else { "" };
    Attestation {
        r#type: format!(
            "{TYPE}:{}:{}{partial}{strict}:{}",
            record.edition, record.profile, record.verdict
        ),
        uri,
        media_type: "application/json",
        digest: digest::sha256(file),
    }
}
