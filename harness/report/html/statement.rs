//! The conformance statement that opens the report.
//!
//! It has to print on one page, so each list has a fixed length and counts what it leaves out.
//! The style sheet bounds the lines of each item.

use super::rows::Row;
use super::status::Status;
use crate::catalogue::{Basis, Level};
use crate::record::{FeatureState, Profile, Record, Verdict, Waiver};
use crate::report::summary::by_reason;
use crate::report::text::counted;
use crate::report::{features, gate};

const FAILURES: usize = 5;
const WAIVERS: usize = 5;
const GAPS: usize = 3;
const REASONS: usize = 6;
/// Of untested requirements, on a page that has to hold the features too.
const REASONS_BESIDE_FEATURES: usize = 3;
const FEATURE_REASONS: usize = 3;

pub struct Statement<'a> {
    pub record: &'a Record,
    pub rows: &'a [Row<'a>],
}

/// The start of a list, and how many things the rest stands for.
pub struct Brief<T> {
    pub shown: Vec<T>,
    pub more: usize,
}

/// One count for each of [`Status::OF_REQUIREMENTS`].
pub type Counts = [(Status, usize); 5];

impl<'a> Statement<'a> {
    pub fn levels(&self) -> [(Level, Counts); 3] {
        [Level::Must, Level::Should, Level::May].map(|level| {
            let counts = self.counts(|row| !is_advice(row) && row.info.level == level);
            (level, counts)
        })
    }

    pub fn advice(&self) -> Counts {
        self.counts(is_advice)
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
            && self.with_status(Status::Fail).all(is_advice);
        let cautions = [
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
                "No rule of ARD failed: the verdict rests on our advice alone.",
            ),
            (
                record.profile == Profile::Demo,
                "Demonstration: the suite tested its own reference, and nobody's product.",
            ),
        ];
        let holding = cautions.into_iter().filter(|(holds, _)| *holds);
        holding.map(|(_, caution)| caution).collect()
    }

    /// ARD's own rules first, and the firmest of them first.
    pub fn failures(&self) -> Brief<&'a Row<'a>> {
        let mut failed = Vec::from_iter(self.with_status(Status::Fail));
        failed.sort_by_key(|row| (is_advice(row), row.info.level));
        brief(failed, FAILURES, |_| 1)
    }

    /// By requirement.
    pub fn waivers(&self) -> Brief<(&'a str, Vec<&'a Waiver>)> {
        let waived = self.record.baseline.iter();
        let waived = waived.flat_map(|it| gate::of_failures(self.record, &it.waived));
        let groups = by_reason(waived.map(|it| (it.requirement.as_str(), it)));
        brief(groups, WAIVERS, |(_, waivers)| waivers.len())
    }

    pub fn gaps(&self) -> Brief<&'a String> {
        brief(Vec::from_iter(&self.record.gaps), GAPS, |_| 1)
    }

    pub fn reasons(&self) -> Brief<(&'a str, Vec<()>)> {
        let untested = self.rows.iter().filter_map(Row::untested);
        let groups = by_reason(untested.map(|reason| (reason, ())));
        let limit = match self.record.features.is_empty() {
            true => REASONS,
            false => REASONS_BESIDE_FEATURES,
        };
        brief(groups, limit, |(_, members)| members.len())
    }

    /// The rows of the table of features: a state, the names, and why they were not shown.
    pub fn features(&self) -> Vec<(String, String, &'a str)> {
        let unseen = features::label(FeatureState::NotShown);
        let seen = features::by_state(self.record).into_iter();
        let seen = seen.filter(|(state, _)| *state != unseen);
        let mut rows = Vec::from_iter(seen.map(|(state, names)| (state, names, "")));
        let mut groups = features::not_shown(self.record);
        if groups.len() > FEATURE_REASONS {
            let rest = groups.drain(FEATURE_REASONS - 1..).flat_map(|it| it.1);
            let rest = rest.collect();
            groups.push(("for other reasons, given under Scope of the run", rest));
        }
        for (reason, members) in groups {
            rows.push((unseen.clone(), features::names(members), reason));
        }
        rows
    }

    /// "Explore 21, Paging 3": every untested requirement is counted here.
    pub fn untested_areas(&self) -> String {
        let untested = self.with_status(Status::Untested);
        let areas = by_reason(untested.map(|row| (row.info.area.as_str(), ())));
        let counts = areas.iter().map(|(of, it)| format!("{of} {}", it.len()));
        Vec::from_iter(counts).join(", ")
    }
}

pub fn is_advice(row: &Row) -> bool {
    row.info.basis == Basis::Outside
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

fn brief<T>(mut items: Vec<T>, limit: usize, weight: impl Fn(&T) -> usize) -> Brief<T> {
    let rest = items.split_off(limit.min(items.len()));
    Brief {
        shown: items,
        more: rest.iter().map(weight).sum(),
    }
}
