//! What a badge says of a finding, a requirement or a case.

use crate::catalogue::{Severity, named};
use crate::record::{CaseResult, Finding, Outcome, Record};

named! {
    /// Gravest first.
    Status {
        Fail = "fail",
        Error = "error",
        Warn = "warn",
        Note = "note",
        Inconclusive = "inconclusive",
        Pass = "pass",
        Skipped = "skipped",
        Untested = "untested",
    }
}

impl Status {
    pub const OF_REQUIREMENTS: [Self; 5] = [
        Self::Fail,
        Self::Warn,
        Self::Note,
        Self::Pass,
        Self::Untested,
    ];

    pub fn of_finding(record: &Record, finding: &Finding) -> Self {
        Self::of_severity(record.severity(finding))
    }

    pub fn of_severity(severity: Severity) -> Self {
        match severity {
            Severity::Fail => Self::Fail,
            Severity::Warn => Self::Warn,
            Severity::Note | Severity::None => Self::Note,
        }
    }

    pub fn of_case(case: &CaseResult) -> Self {
        match case.outcome {
            Outcome::Fail => Self::Fail,
            Outcome::Error => Self::Error,
            Outcome::Warn => Self::Warn,
            Outcome::Inconclusive => Self::Inconclusive,
            Outcome::Pass => Self::Pass,
            Outcome::Skipped => Self::Skipped,
        }
    }

    pub fn label(self) -> String {
        match self {
            Self::Untested => "not tested".into(),
            _ => self.to_string(),
        }
    }
}
