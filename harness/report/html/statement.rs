//! The conformance statement that opens the report.
//!
//! It has to print on one page, so each list has a fixed length and counts what it leaves out.
//! The style sheet bounds the lines of each item. Its reader is a buyer, so it names no flag.

use super::brief::{Brief, brief};
use super::causes::Card;
use super::origin::Origin;
use super::rows::Row;
use super::status::Status;
use crate::catalogue::Severity;
use crate::record::{Profile, Record, Verdict, Waiver};
use crate::report::causes::Cause;
use crate::report::gate;
use crate::report::summary::by_reason;
use crate::report::text::counted;

const FAILURES: usize = 5;
const WAIVERS: usize = 3;
const GAPS: usize = 3;

pub struct Statement<'a> {
    pub record: &'a Record,
    pub rows: &'a [Row<'a>],
    pub causes: &'a [Cause<'a>],
    pub cards: &'a [Card<'a>],
}

/// One count for each of [`Status::OF_REQUIREMENTS`].
pub type Counts = [(Status, usize); 5];

impl<'a> Statement<'a> {
    /// Proposals and the tester's own rules have a row only if the run counted one.
    pub fn origins(&self) -> Vec<(Origin, Counts)> {
        let occurs = |origin| self.rows.iter().any(|row| Origin::of(row.info) == origin);
        let origins = Origin::ALL.into_iter();
        let origins =
            origins.filter(|it| !matches!(it, Origin::Proposal | Origin::Own) || occurs(*it));
        let row = |origin| (origin, self.counts(|row| Origin::of(row.info) == origin));
        origins.map(row).collect()
    }

    fn counts(&self, belongs: impl Fn(&Row) -> bool) -> Counts {
        Status::OF_REQUIREMENTS.map(|status| {
            let rows = self.with_status(status);
            (status, rows.filter(|row| belongs(row)).count())
        })
    }

    fn with_status(&self, status: Status) -> impl Iterator<Item = &'a Row<'a>> + use<'a> {
        self.rows.iter().filter(move |row| row.status == status)
    }

    /// What a reader has to know before relying on the verdict.
    pub fn cautions(&self) -> Vec<&'static str> {
        let record = self.record;
        let only_advice = record.verdict == Verdict::NotConformant
            && self.with_status(Status::Fail).next().is_some()
            && self
                .with_status(Status::Fail)
                .all(|row| Origin::of(row.info).is_outside());
        let cautions = [
            (
                record.edition.is_own(),
                "Own edition: the tester changed the rules, so this is no verdict on ARD.",
            ),
            (
                record.partial,
                "Partial run: cases were left out, so this is no verdict on the whole profile.",
            ),
            (
                record.strict,
                "Strict run: warnings count as failures, which asks more than ARD does.",
            ),
            (
                record.baseline.is_some(),
                "Run with a baseline: waivers change the exit code, never the verdict or the counts.",
            ),
            (
                only_advice,
                "No rule of ARD failed: the verdict rests on rules from outside it.",
            ),
            (
                record.profile == Profile::Demo,
                "Demonstration: the suite tested its own reference, and nobody's product.",
            ),
        ];
        let holding = cautions.into_iter().filter(|(holds, _)| *holds);
        holding.map(|(_, caution)| caution).collect()
    }

    /// The causes that fail the run.
    pub fn failures(&self) -> Brief<&'a Card<'a>> {
        let failed = self
            .causes
            .iter()
            .filter(|it| it.severity == Severity::Fail);
        let shown = self.cards.iter().filter(|it| it.status == Status::Fail);
        let shown = Vec::from_iter(shown.take(FAILURES));
        let more = failed.count() - shown.len();
        Brief { shown, more }
    }

    /// By requirement.
    pub fn waivers(&self) -> Brief<(&'a str, Vec<&'a Waiver>)> {
        let waived = self.record.baseline.iter();
        let waived = waived.flat_map(|it| gate::of_failures(self.record, &it.waived));
        let groups = by_reason(waived.map(|it| (it.requirement.as_str(), it)));
        brief(groups, WAIVERS, |(_, waivers)| waivers.len())
    }

    pub fn gaps(&self) -> Brief<&'a str> {
        let gaps = self.record.gaps.iter().filter_map(|gap| before_flags(gap));
        let shown = Vec::from_iter(gaps.take(GAPS));
        let more = self.record.gaps.len() - shown.len();
        Brief { shown, more }
    }

    /// "Explore 21, Paging 3": every untested requirement is counted here.
    pub fn untested_areas(&self) -> String {
        let untested = self.with_status(Status::Untested);
        let areas = by_reason(untested.map(|row| (row.info.area.as_str(), ())));
        let counts = areas.iter().map(|(of, it)| format!("{of} {}", it.len()));
        Vec::from_iter(counts).join(", ")
    }
}

/// A sentence without the clauses that tell a tester which flag to pass.
fn before_flags(sentence: &str) -> Option<&str> {
    let Some(flag) = sentence.find("--") else {
        return Some(sentence);
    };
    let ends = ["; ", ": ", ". "].map(|stop| sentence[..flag].rfind(stop));
    ends.into_iter().max()?.map(|end| &sentence[..end])
}

/// How many cases the waivers of one requirement cover, and the first reason given.
pub fn excuse(waivers: &[&Waiver]) -> String {
    let reasons = waivers.iter().map(|it| it.reason.trim());
    let first = reasons.clone().find(|reason| !reason.is_empty());
    let varied = first.is_some_and(|first| reasons.clone().any(|reason| reason != first));
    format!(
        "{}{}: {}",
        counted(waivers.len(), "case"),
        if varied { ", for one of them" } else { "" },
        first.unwrap_or("no reason given")
    )
}
