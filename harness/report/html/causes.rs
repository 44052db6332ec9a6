//! Each cause as the page shows it. The limits here bound the page, however many findings there are.

use std::collections::{HashMap, HashSet};

use super::address::{anchor, facet};
use super::brief::{Brief, brief};
use super::evidence::Evidence;
use super::input::Quoted;
use super::origin::{Origin, level};
use super::status::Status;
use crate::catalogue::{Ruling, Severity};
use crate::record::{Finding, Place, Record};
use crate::report::causes::{Cause, Found};
use crate::report::text::cut;
use crate::report::{account, trace};

const CAUSES: usize = 200;
/// How many of them have their evidence and a long list of findings.
const DETAILED: usize = 40;
const LONG_LIST: usize = 30;
const SHORT_LIST: usize = 2;
/// How many failures start unfolded.
const OPEN: usize = 3;
const LINE_CHARS: usize = 300;

pub struct Card<'a> {
    pub anchor: String,
    pub number: usize,
    pub status: Status,
    pub open: bool,
    pub cause: &'a Cause<'a>,
    pub heading: String,
    /// Whose rule it breaks.
    pub origin: &'static str,
    /// For the filters: see [`facet`].
    pub areas: String,
    pub levels: String,
    pub example: &'a Finding,
    pub found: Quoted,
    /// Whether it fails only because the run is strict.
    pub strict: bool,
    pub ruling: Option<&'static Ruling>,
    pub evidence: Option<Evidence<'a>>,
    pub findings: Brief<Listed<'a>>,
    pub consequences: Brief<Listed<'a>>,
}

/// A finding in the list beneath its cause.
pub struct Listed<'a> {
    pub status: Status,
    pub case: &'a str,
    pub requirement: &'a str,
    pub places: Vec<String>,
    /// Its own hint, where that is not the example's.
    pub hint: Option<&'a str>,
}

pub fn cards<'a>(record: &'a Record, causes: &'a [Cause<'a>]) -> Vec<Card<'a>> {
    let mut taken = HashMap::new();
    let card = |(cause, number): (&'a Cause<'a>, usize)| {
        let example = cause.example.finding;
        let name = anchor("fix", &example.requirement);
        let nth = taken.entry(name.clone()).or_insert(0);
        *nth += 1;
        let status = Status::of_severity(cause.severity);
        let infos = || all(cause).filter_map(|it| record.requirement(&it.finding.requirement));
        let detailed = number <= DETAILED;
        let limit = if detailed { LONG_LIST } else { SHORT_LIST };
        Card {
            anchor: match *nth {
                1 => name,
                nth => format!("{name}~{nth}"),
            },
            number,
            status,
            open: status == Status::Fail && number <= OPEN,
            cause,
            heading: cut(&cause.heading, LINE_CHARS),
            origin: match all(cause).all(|it| it.case.added) {
                true => "Added case",
                false => cause.info.map_or("", |info| Origin::of(info).word()),
            },
            areas: facet(infos().map(|info| &info.area)),
            levels: facet(infos().map(level)),
            example,
            found: Quoted::of(&example.place),
            strict: record.strict
                && status == Status::Fail
                && all(cause).all(|it| it.finding.severity != Severity::Fail),
            ruling: cause
                .info
                .and_then(|it| trace::rulings(it).first().copied()),
            evidence: detailed.then(|| Evidence::of(record, example)).flatten(),
            findings: list(record, &cause.findings, example, limit),
            consequences: list(record, &cause.consequences, example, limit),
        }
    };
    causes.iter().zip(1..=CAUSES).map(card).collect()
}

pub fn all<'a>(cause: &'a Cause<'a>) -> impl Iterator<Item = &'a Found<'a>> {
    cause.findings.iter().chain(&cause.consequences)
}

/// At most `limit` places in all, shared out among the findings.
fn list<'a>(
    record: &Record,
    found: &[Found<'a>],
    example: &Finding,
    limit: usize,
) -> Brief<Listed<'a>> {
    let Brief { shown, more } = brief(found.to_vec(), limit, |_| 1);
    let share = limit / shown.len().max(1);
    let line = |place: &Place| {
        // Of a parser's input, a line has room for the faulty part alone.
        let Quoted { said, excerpt, .. } = Quoted::of(place);
        let fault = excerpt.map(|[all, marked, _]| if marked.is_empty() { all } else { marked });
        let message = Vec::from_iter([said].into_iter().chain(fault)).join(" ");
        cut(
            &account::place(&Place {
                message,
                ..place.clone()
            }),
            LINE_CHARS,
        )
    };
    let lines = |finding: &Finding| {
        let mut seen = HashSet::new();
        let distinct = finding
            .places()
            .map(line)
            .filter(|it| seen.insert(it.clone()));
        distinct.take(share).collect()
    };
    let listed = |Found { case, finding }: Found<'a>| Listed {
        status: Status::of_finding(record, finding),
        case: &case.id,
        requirement: &finding.requirement,
        places: lines(finding),
        hint: (finding.hint.as_deref()).filter(|_| finding.hint != example.hint),
    };
    let shown = shown.into_iter().map(listed).collect();
    Brief { shown, more }
}
