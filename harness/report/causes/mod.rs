//! Groups a run's findings by cause, so that one bug is one item of a report.

mod follows;
mod marks;
mod wording;

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use self::marks::Marks;
use super::summary;
use super::text::counted;
use crate::catalogue::Severity;
use crate::record::{CaseResult, Exchange, Finding, Record, RequirementInfo, Source};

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
    /// Of the gravest findings, the one with the smallest request.
    pub example: Found<'a>,
    /// All the findings under its requirement, the example among them.
    pub findings: Vec<Found<'a>>,
    /// The findings under other requirements that only follow from it.
    pub consequences: Vec<Found<'a>>,
}

/// The findings that are plainly one fault.
struct Group<'a> {
    id: &'a str,
    severity: Severity,
    found: Vec<Found<'a>>,
    /// One for each finding that has an exchange.
    marks: Vec<Marks>,
    /// Whether it is of a registry's answers, where one bug can break many requirements.
    can_follow: bool,
}

type Exchanges<'a> = HashMap<&'a str, &'a Exchange>;

/// The causes, in the order in which to fix them. Each finding is in exactly one.
pub fn of(record: &Record) -> Vec<Cause<'_>> {
    among(record, |_| true)
}

/// The same for the findings that the baseline does not waive, so that a new one stands out.
pub fn unwaived(record: &Record) -> Vec<Cause<'_>> {
    let waivers = record.baseline.iter().flat_map(|it| it.sufficient());
    let known = BTreeSet::from_iter(waivers.map(|it| it.key()));
    let is_known = |it: Found<'_>| known.contains(&(&*it.case.id, &*it.finding.requirement));
    among(record, |it| {
        !(record.fails_gate(it.finding) && is_known(it))
    })
}

fn among<'a>(record: &'a Record, keep: impl Fn(Found<'a>) -> bool) -> Vec<Cause<'a>> {
    let exchanges = Exchanges::from_iter(record.exchanges.iter().map(|it| (&*it.id, it)));
    let found = summary::findings(record).map(|(case, finding)| Found { case, finding });
    let groups = groups(record, &exchanges, found.filter(|it| keep(*it)));
    let roots = follows::roots(&groups);
    let mut consequences: HashMap<usize, Vec<Found<'_>>> = HashMap::new();
    for (position, root) in roots.iter().enumerate().filter(|it| it.0 != *it.1) {
        let found = &groups[position].found;
        consequences.entry(*root).or_default().extend(found);
    }
    let mut causes = Vec::new();
    for (position, group) in groups.iter().enumerate().filter(|it| roots[it.0] == it.0) {
        let size = |it: &&Found<'_>| {
            let request = exchange_of(it.finding, &exchanges).map(|it| &it.request);
            let size = request.map(|it| it.url.len() + it.body.as_ref().map_or(0, |it| it.0.len()));
            (Reverse(record.severity(it.finding)), size)
        };
        let Some(&example) = group.found.iter().min_by_key(size) else {
            continue;
        };
        let consequences = consequences.remove(&position).unwrap_or_default();
        let severities = consequences.iter().map(|it| record.severity(it.finding));
        causes.push(Cause {
            severity: severities.fold(group.severity, Severity::max),
            heading: wording::heading(record, group, example),
            info: record.requirement(group.id),
            example,
            findings: group.found.clone(),
            consequences,
        });
    }
    causes.sort_by_key(|it| Reverse((it.severity, it.findings.len() + it.consequences.len())));
    causes
}

/// In a registry's answers, one requirement is one fault. In a document or a parser, each hint is.
/// A fuzzer has told its finds apart already, and a user's own case stands alone.
fn groups<'a>(
    record: &Record,
    exchanges: &Exchanges<'_>,
    found: impl Iterator<Item = Found<'a>>,
) -> Vec<Group<'a>> {
    let (mut groups, mut positions) = (Vec::<Group<'a>>::new(), HashMap::new());
    for it in found {
        let (id, severity) = (&*it.finding.requirement, record.severity(it.finding));
        let exchange =
            exchange_of(it.finding, exchanges).filter(|_| it.finding.place.source.is_none());
        let stands_alone = record.is_fuzzing() || it.case.added;
        let can_follow = exchange.is_some() && !stands_alone;
        let hint = it.finding.hint.as_deref().filter(|_| !can_follow);
        let case = stands_alone.then_some(&it.case.id);
        let what = keyword_of(it).map_or(Err(id), |it| Ok((&it.file, it.line)));
        let key = (what, severity > Severity::Note, can_follow, hint, case);
        let position = *positions.entry(key).or_insert(groups.len());
        if position == groups.len() {
            let (found, marks) = (Vec::new(), Vec::new());
            groups.push(Group {
                id,
                severity,
                found,
                marks,
                can_follow,
            });
        }
        let group = &mut groups[position];
        group.severity = group.severity.max(severity);
        group.found.push(it);
        group
            .marks
            .extend(exchange.map(|exchange| Marks::of(it.finding, exchange)));
    }
    groups
}

/// The keyword of a checkout's schema that refuses a valid vector. It may do so for many
/// requirements. Where a schema accepts too much, the finding points at the schema as a whole.
fn keyword_of(found: Found<'_>) -> Option<&Source> {
    let place = &found.finding.place;
    let is_keyword = match Vec::from_iter(place.pointer.rsplit('/').take(2))[..] {
        [last, above] => {
            last != "items" && !["properties", "$defs", "definitions"].contains(&above)
        }
        _ => false,
    };
    let source = place.source.as_ref().filter(|_| is_keyword);
    source.filter(|_| found.case.id.starts_with("spec/vectors/"))
}

fn exchange_of<'a>(finding: &Finding, exchanges: &Exchanges<'a>) -> Option<&'a Exchange> {
    exchanges.get(finding.place.exchange.as_deref()?).copied()
}

impl<'a> Cause<'a> {
    /// How far it reaches, in words: "3 entries, in 2 cases".
    pub fn extent(&self) -> String {
        let files = self
            .findings
            .iter()
            .filter_map(|it| it.finding.place.file());
        let within = match BTreeSet::from_iter(files).len() {
            0 => counted(self.cases().len(), "case"),
            files => counted(files, "file"),
        };
        match wording::entries(&self.findings).or_else(|| wording::places(&self.findings)) {
            Some(count) => format!("{count}, in {within}"),
            None => format!("in {within}"),
        }
    }

    /// The ids of its own cases, with the example's first.
    pub fn cases(&self) -> Vec<&'a str> {
        let all = std::iter::once(&self.example).chain(&self.findings);
        let cases = summary::grouped(all.map(|it| (&*it.case.id, ())));
        cases.into_iter().map(|it| it.0).collect()
    }

    /// The other requirements that it breaks.
    pub fn also_breaks(&self) -> Vec<&'a str> {
        let all = self.consequences.iter();
        let requirements = summary::grouped(all.map(|it| (&*it.finding.requirement, ())));
        requirements.into_iter().map(|it| it.0).collect()
    }
}
