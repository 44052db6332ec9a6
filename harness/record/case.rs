//! How one case ended.

use serde::{Deserialize, Serialize};

use super::{Finding, Judgement};
use crate::catalogue::{Severity, named};

/// What the ids of the cases that judge every exchange begin with.
pub const EXCHANGE_CASES: &str = "exchange/";

named! {
    /// In the order in which reports show them.
    Outcome {
        Fail = "fail",
        /// We or the adapter broke.
        Error = "error",
        Warn = "warn",
        /// It applies, but the evidence was not there.
        Inconclusive = "inconclusive",
        Pass = "pass",
        /// It does not apply.
        Skipped = "skipped",
    }
}

/// Why a case ended before it could pass, in words for the user.
#[derive(Clone, Debug, PartialEq)]
pub enum Stop {
    Skipped(String),
    /// The content gave nothing to test with. That is no reason to doubt the verdict.
    Inconclusive(String),
    /// The target would not answer, or went past our limits. The run is incomplete.
    Blocked(String),
    Error(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaseResult {
    pub id: String,
    pub description: String,
    pub outcome: Outcome,
    /// Whether it comes from `--suite` or a proposal. Such a case can fail a run, but is no evidence
    /// that a requirement is met.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub added: bool,
    /// Why the case was skipped, inconclusive, in error or cut short.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What the target said, where that is one word: a parser "accepted" or "rejected".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    /// What the case really exercised.
    pub requirements: Vec<String>,
    /// What it is meant to exercise but did not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unexercised: Vec<String>,
    pub findings: Vec<Finding>,
    /// The ids of its exchanges, in the order of sending.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exchanges: Vec<String>,
    pub millis: u64,
}

impl CaseResult {
    /// The requirements under which a baseline lists this case's error, if it has one.
    pub fn broken_on(&self) -> &[String] {
        match (self.outcome, self.unexercised.is_empty()) {
            (Outcome::Error, false) => &self.unexercised,
            (Outcome::Error, true) => &self.requirements,
            _ => &[],
        }
    }
}

impl Outcome {
    /// Whether the case had something to judge.
    pub fn is_judged(self) -> bool {
        matches!(self, Self::Pass | Self::Warn | Self::Fail)
    }

    /// A case that exercised nothing never passes. With `strict`, a warning fails.
    pub fn of(judgement: &Judgement, stop: Option<&Stop>, strict: bool) -> Self {
        match (judgement.worst(), stop) {
            (Severity::Fail, _) => Self::Fail,
            (Severity::Warn, _) if strict => Self::Fail,
            (_, Some(Stop::Error(_))) => Self::Error,
            (Severity::Warn, _) => Self::Warn,
            (_, Some(Stop::Skipped(_))) => Self::Skipped,
            (_, None) if judgement.exercised().next().is_some() => Self::Pass,
            _ => Self::Inconclusive,
        }
    }
}

impl Stop {
    pub fn reason(&self) -> &str {
        let (Self::Skipped(reason)
        | Self::Inconclusive(reason)
        | Self::Blocked(reason)
        | Self::Error(reason)) = self;
        reason
    }
}
