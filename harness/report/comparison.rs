//! Lays several run records side by side, case by case.
//!
//! A target that skipped a case, gave no evidence or never met it disagrees with nobody. An
//! answer counts even then, since accepting what another rejects is a difference in itself.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::summary;
use crate::record::{CaseResult, Outcome, Record};

pub struct Comparison<'a> {
    pub records: &'a [Record],
    /// Each rank that occurs, with its rows in the order of the runs.
    pub groups: BTreeMap<Rank, Vec<Row<'a>>>,
}

/// How far the targets differ on a case, in the order in which reports show it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Split,
    Differing,
    Failed,
    Agreed,
}

pub struct Row<'a> {
    pub id: &'a str,
    /// One for each record: `None` where the case was not in that run.
    pub cells: Vec<Option<&'a CaseResult>>,
}

impl<'a> Comparison<'a> {
    pub fn of(records: &'a [Record]) -> Self {
        let cases = records.iter().enumerate().flat_map(|(column, record)| {
            let cases = record.results.iter();
            cases.map(move |case| (case.id.as_str(), (column, case)))
        });
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (id, found) in summary::grouped(cases) {
            let found: BTreeMap<_, _> = found.into_iter().collect();
            let cells = (0..records.len()).map(|column| found.get(&column).copied());
            let row = Row {
                id,
                cells: cells.collect(),
            };
            groups.entry(row.rank()).or_default().push(row);
        }
        Self { records, groups }
    }

    /// The whole comparison in a sentence.
    pub fn headline(&self) -> String {
        let count = |rank| self.groups.get(&rank).map_or(0, Vec::len);
        format!(
            "{} targets disagree on {} of {} cases",
            self.records.len(),
            count(Rank::Split) + count(Rank::Differing),
            self.groups.values().map(Vec::len).sum::<usize>()
        )
    }
}

impl Rank {
    pub fn title(self) -> &'static str {
        match self {
            Self::Split => "Some pass, some fail",
            Self::Differing => "Answers or warnings differ",
            Self::Failed => "Nobody passes",
            Self::Agreed => "No failure and no disagreement",
        }
    }

    /// One word, for an address.
    pub fn key(self) -> &'static str {
        match self {
            Self::Split => "split",
            Self::Differing => "differing",
            Self::Failed => "failed",
            Self::Agreed => "agreed",
        }
    }

    pub fn disagrees(self) -> bool {
        self <= Self::Differing
    }
}

impl<'a> Row<'a> {
    pub fn cases(&self) -> impl Iterator<Item = &'a CaseResult> {
        self.cells.iter().flatten().copied()
    }

    /// The requirement to file it under: that of its gravest finding, or else the first it names.
    pub fn requirement(&self) -> &'a str {
        let findings = self.cases().flat_map(|case| &case.findings);
        let gravest = findings.min_by_key(|it| Reverse(it.severity));
        let mut named = self
            .cases()
            .flat_map(|it| it.requirements.iter().chain(&it.unexercised));
        let id = gravest.map(|it| &it.requirement).or_else(|| named.next());
        id.map_or("", String::as_str)
    }

    pub fn rank(&self) -> Rank {
        let any = |outcome| self.cases().any(|case| case.outcome == outcome);
        let failed = any(Outcome::Fail) || any(Outcome::Error);
        let answers = self.cases().filter_map(|case| case.answer.as_ref());
        let answers_differ = answers.collect::<BTreeSet<_>>().len() > 1;
        if failed && (any(Outcome::Pass) || any(Outcome::Warn)) {
            Rank::Split
        } else if answers_differ || (any(Outcome::Pass) && any(Outcome::Warn)) {
            Rank::Differing
        } else if failed {
            Rank::Failed
        } else {
            Rank::Agreed
        }
    }
}
