//! An element for a trust manifest's `attestations`, which points at a record or a certificate.
//!
//! ARD 0.9 allows these four members and no other. So `type`, on which registries filter, carries
//! our version, the scope and the verdict: no attestation can be taken for more than its run showed.
//! The features go in the fragment of `uri`, since no filter could list every set of them in `type`.

use serde::Serialize;

use crate::catalogue::digest;
use crate::record::{Certificate, Feature, FeatureState, Record, Reservation};

const TYPE: &str = "ard-conformance-v1";
const CERTIFICATE_TYPE: &str = "ard-conformance-certificate-v1";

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
    let partial = if record.is_partial() { "-partial" } else { "" };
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
        uri: with_fragment(uri, shown(&record.features)),
        media_type: "application/json",
        digest: digest::sha256(file),
    }
}

/// `digest` is that of the certificate as it will be served at `uri`.
pub fn of_certificate(certificate: &Certificate, digest: &str, uri: &str) -> Attestation {
    let summary = &certificate.summary;
    let editions = summary.editions().join("+");
    let mut scope = summary.distinct(|run| run.profile).join("+");
    for (holds, suffix) in [
        (summary.has(Reservation::Partial), "-partial"),
        (summary.runs.iter().all(|run| run.strict), "-strict"),
        (summary.has(Reservation::AddedCases), "-suite"),
        (summary.has(Reservation::Unconfirmed), "-unconfirmed"),
    ] {
        scope.extend(holds.then_some(suffix));
    }
    let expires = format!("expires={}", certificate.expires_at.day());
    Attestation {
        r#type: format!("{CERTIFICATE_TYPE}:{editions}:{scope}:{}", summary.verdict),
        uri: with_fragment(uri, shown(&summary.features).into_iter().chain([expires])),
        media_type: "application/json",
        digest: digest.to_owned(),
    }
}

fn shown(features: &[Feature]) -> Option<String> {
    let shown = features.iter().filter(|it| it.state == FeatureState::Shown);
    let shown = Vec::from_iter(shown.map(|it| it.name.to_string())).join(",");
    (!features.is_empty()).then(|| format!("shown={shown}"))
}

fn with_fragment(uri: &str, parameters: impl IntoIterator<Item = String>) -> String {
    parameters
        .into_iter()
        .fold(uri.to_owned(), |uri, parameter| {
            let separator = if uri.contains('#') { '&' } else { '#' };
            format!("{uri}{separator}{parameter}")
        })
}
