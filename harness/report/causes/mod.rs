//! Groups a run's findings by cause, so that one bug is one item of a report.

use std::cmp::Reverse;

use super::{summary, trace};
use crate::catalogue::Severity;
use crate::record::{CaseResult, Finding, Record, RequirementInfo};

/// A finding, with the case that has it.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub case: &'a CaseResult,
    pub finding: &'a Finding,
}

pub struct Cause<'a> {
    /// The gravest of its findings and their consequences, as this run grades them.
    pub severity: Severity,
    /// What is wrong. It may hold text from the target, and marks code with backticks.
    pub heading: String,
    pub info: Option<&'a RequirementInfo>,
    /// The finding with the smallest request.
    pub example: Found<'a>,
    /// All the findings under its requirement, the example among them.
    pub findings: Vec<Found<'a>>,
    /// The findings under other requirements that only follow from it.
    pub consequences: Vec<Found<'a>>,
}

/// The causes, in the order in which to fix them. Each finding is in exactly one.
pub fn of(record: &Record) -> Vec<Cause<'_>> {
    let found = summary::findings(record);
    let found = found.map(|(case, finding)| (&*finding.requirement, Found { case, finding }));
    let mut causes = Vec::new();
    for (id, findings) in summary::grouped(found) {
        let severities = findings.iter().map(|it| record.severity(it.finding));
        causes.push(Cause {
            severity: severities.max().unwrap_or(Severity::None),
            heading: trace::breach(id).unwrap_or(id).to_owned(),
            info: record.requirement(id),
            example: findings[0],
            findings,
            consequences: Vec::new(),
        });
    }
    causes.sort_by_key(|it| Reverse(it.severity));
    causes
}

impl Cause<'_> {
    /// How far it reaches, in words: "3 entries, in 2 cases".
    pub fn extent(&self) -> String {
        super::text::counted(self.findings.len(), "case")
    }
}
