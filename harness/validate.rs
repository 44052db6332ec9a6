//! Validates manifests, entries and identifiers, with the rules that the suite itself applies.
//!
//! It does no I/O and needs none of the crate's features. Signatures are not verified.
//!
//! ```
//! use ard_conformance::{Edition, validate};
//!
//! let report = validate::entry(br#"{"identifier": "urn:air:harbour.example"}"#, Edition::default());
//! assert!(!report.is_valid());
//! assert!(report.failures().any(|finding| finding.requirement == "urn.name-required"));
//! ```

use serde::Serialize;

use crate::catalogue::Edition;
pub use crate::catalogue::Severity;
use crate::record::Judgement;
use crate::rules::{self, json};

/// What the rules made of one input.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// A fault that recurs in a manifest is listed at its first ten places.
    pub findings: Vec<Finding>,
    /// Why a part was not checked, when the input is past a limit of size or nesting.
    pub incomplete: Option<String>,
}

/// One requirement that is missed at one place.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The requirement's id, such as `urn.prefix`. `ard-conformance explain ID` describes it.
    pub requirement: String,
    /// How grave it is in the chosen edition.
    pub severity: Severity,
    /// A JSON pointer into the input. It is empty for the whole of it.
    pub pointer: String,
    /// What is wrong there. It may quote the input.
    pub message: String,
    /// What to change.
    pub hint: Option<String>,
}

/// The parts of a valid identifier, as they are written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identifier<'a> {
    /// The publisher's domain.
    pub publisher: &'a str,
    /// What follows it, split at each colon. In the current text: the name, then the kind if any.
    pub segments: Vec<&'a str>,
}

/// Validates a whole manifest, such as the body of `/.well-known/ard.json`.
pub fn manifest(bytes: &[u8], edition: Edition) -> Report {
    let mut judgement = Judgement::new(edition);
    let refusal = rules::manifest::judge(bytes, "", &mut judgement).err();
    let mut report = Report::of(&judgement);
    report.incomplete = refusal.map(|it| it.to_string()).or(report.incomplete);
    report
}

/// Validates one entry, given as JSON, as if it stood alone in a manifest.
pub fn entry(bytes: &[u8], edition: Edition) -> Report {
    let Ok(text) = json::well_formed(bytes) else {
        return manifest(bytes, edition);
    };
    let mut report = manifest(format!(r#"{{"entries":[{text}]}}"#).as_bytes(), edition);
    report.findings.retain_mut(|finding| {
        let inner = finding
            .pointer
            .strip_prefix("/entries/0")
            .map(str::to_owned);
        inner.map(|inner| finding.pointer = inner).is_some()
    });
    report
}

/// Validates an identifier. Its parts come with the report if it is valid.
pub fn identifier(text: &str, edition: Edition) -> (Option<Identifier<'_>>, Report) {
    let mut judgement = Judgement::new(edition);
    let urn = rules::urn::judge(text, "", &mut judgement);
    let report = Report::of(&judgement);
    let parts = urn.filter(|_| report.is_valid()).map(|urn| Identifier {
        publisher: urn.publisher,
        segments: urn.segments,
    });
    (parts, report)
}

impl Report {
    /// Whether the whole input was checked and nothing failed. Warnings and notes do not count.
    pub fn is_valid(&self) -> bool {
        self.incomplete.is_none() && self.failures().next().is_none()
    }

    /// The findings that make the input invalid.
    pub fn failures(&self) -> impl Iterator<Item = &Finding> {
        (self.findings.iter()).filter(|finding| finding.severity == Severity::Fail)
    }

    fn of(judgement: &Judgement) -> Self {
        let findings = judgement.findings().iter().flat_map(|fault| {
            fault.places().map(|place| Finding {
                requirement: fault.requirement.clone(),
                severity: fault.severity,
                pointer: place.pointer.clone(),
                message: place.message.clone(),
                hint: fault.hint.clone(),
            })
        });
        Self {
            findings: findings.collect(),
            incomplete: judgement.unfinished().map(str::to_owned),
        }
    }
}
