//! Each requirement, area and case with its status, in the shape that the templates show.

use std::collections::{BTreeSet, HashMap};

use super::address::facet;
use super::causes::{self, Card};
use super::origin::level;
use super::status::Status;
use crate::record::{CaseResult, Record, RequirementInfo};
use crate::report::summary;

/// How many cases a requirement links to, and the reverse. All pairs would be most of the file.
const LINKS: usize = 8;

pub struct Row<'a> {
    pub info: &'a RequirementInfo,
    pub status: Status,
    /// The first causes that hold one of its findings: anchor and number.
    pub causes: Vec<(&'a str, usize)>,
    /// The gravest of the cases that concern it.
    pub cases: Vec<(&'a str, Status)>,
    pub more_cases: usize,
}

impl<'a> Row<'a> {
    pub fn untested(&self) -> Option<&'a str> {
        let reason = self.info.untested.as_deref();
        (self.status == Status::Untested).then(|| reason.unwrap_or("No case exercised it."))
    }
}

/// A requirement's status comes from its own findings, since its case may fail on another one.
/// Added cases have no say in it.
pub fn rows<'a>(record: &'a Record, cards: &'a [Card<'a>]) -> Vec<Row<'a>> {
    let mut gravest = HashMap::new();
    let mut exercised = BTreeSet::new();
    let mut cases: HashMap<&str, Vec<_>> = HashMap::new();
    for case in record.built_in_cases() {
        for finding in &case.findings {
            let status = Status::of_finding(record, finding);
            let known = gravest.entry(&finding.requirement).or_insert(status);
            *known = status.min(*known);
        }
        exercised.extend(&case.requirements);
        for id in case.requirements.iter().chain(&case.unexercised) {
            let link = (case.id.as_str(), Status::of_case(case));
            cases.entry(id).or_default().push(link);
        }
    }
    let row = |info: &'a RequirementInfo| {
        let holds =
            |card: &&Card| causes::all(card.cause).any(|it| it.finding.requirement == info.id);
        let own = cards.iter().filter(holds).take(LINKS);
        let clean = match info.untested {
            None if exercised.contains(&info.id) => Status::Pass,
            _ => Status::Untested,
        };
        let mut cases = cases.remove(info.id.as_str()).unwrap_or_default();
        cases.sort_by_key(|(_, status)| *status);
        let more_cases = cases.len().saturating_sub(LINKS);
        cases.truncate(LINKS);
        Row {
            info,
            status: gravest.get(&info.id).copied().unwrap_or(clean),
            causes: own.map(|card| (&*card.anchor, card.number)).collect(),
            cases,
            more_cases,
        }
    };
    let counted = record.requirements.iter().filter(|info| !info.added);
    counted.map(row).collect()
}

pub struct Area<'a> {
    pub name: &'a str,
    pub tested: Vec<&'a Row<'a>>,
    /// One for each of [`Status::OF_REQUIREMENTS`].
    pub segments: [Segment; 5],
    /// The size of the largest area, so that all bars share a scale.
    pub scale: usize,
}

/// A stretch of an area's bar, measured in requirements.
pub struct Segment {
    pub status: Status,
    pub start: usize,
    pub count: usize,
}

pub fn areas<'a>(rows: &'a [Row<'a>]) -> Vec<Area<'a>> {
    let groups = summary::grouped(rows.iter().map(|row| (row.info.area.as_str(), row)));
    let scale = groups.iter().map(|(_, rows)| rows.len()).max().unwrap_or(1);
    let area = |(name, mut rows): (&'a str, Vec<&'a Row<'a>>)| {
        let segments = Status::OF_REQUIREMENTS.map(|status| Segment {
            status,
            start: rows.iter().filter(|row| row.status < status).count(),
            count: rows.iter().filter(|row| row.status == status).count(),
        });
        rows.retain(|row| row.status != Status::Untested);
        Area {
            name,
            tested: rows,
            segments,
            scale,
        }
    };
    groups.into_iter().map(area).collect()
}

pub struct CaseRow<'a> {
    pub case: &'a CaseResult,
    pub status: Status,
    /// The areas and the levels of its requirements, each joined with `|`, for the filters.
    pub areas: String,
    pub levels: String,
    pub requirements: Vec<&'a Row<'a>>,
    pub more_requirements: usize,
}

pub fn cases<'a>(record: &'a Record, rows: &'a [Row<'a>]) -> Vec<CaseRow<'a>> {
    let rows: HashMap<_, _> = rows.iter().map(|row| (row.info.id.as_str(), row)).collect();
    let row = |case: &'a CaseResult| {
        let known = |id: &String| rows.get(id.as_str()).copied();
        let all = case.requirements.iter().chain(&case.unexercised);
        let all = all.filter_map(known).map(|row| row.info);
        let exercised = case.requirements.iter().filter_map(known);
        CaseRow {
            case,
            status: Status::of_case(case),
            areas: facet(all.clone().map(|info| &info.area)),
            levels: facet(all.map(level)),
            more_requirements: exercised.clone().count().saturating_sub(LINKS),
            requirements: exercised.take(LINKS).collect(),
        }
    };
    record.results.iter().map(row).collect()
}
