//! The HTML matrix: a column for each run. Roll-ups come first, and the cases are folded beneath.

use std::collections::{BTreeSet, HashMap};

use askama::Template;

use super::address::{self, facet};
use super::input::Quoted;
use super::origin::{self, level};
use super::status::Status;
use super::tally::Tally;
use super::{SCRIPT, STYLE, clean, policy};
use crate::record::{CaseResult, FeatureName, FeatureState, Outcome, Record, RequirementInfo};
use crate::report::comparison::{Comparison, Rank, Row};
use crate::report::{features, summary, text, trace};

/// How much of a message is shown. The run's own report has the rest.
const MESSAGE_CHARS: usize = 300;
const LABEL_CHARS: usize = 60;
const ADDED: &str = "Added cases";
const OTHER: &str = "Other";

#[derive(Template)]
#[template(path = "matrix.html")]
struct MatrixPage<'a> {
    comparison: &'a Comparison<'a>,
    policy: String,
    areas: Vec<Area<'a>>,
    features: Vec<(FeatureName, Vec<(Status, String)>)>,
    /// The cases by the first part of their ids, which for a parser is the operation.
    kinds: Vec<(&'a str, Vec<Tally>)>,
}

/// A requirement, with the first record that lists it.
type Known<'a> = (&'a Record, &'a RequirementInfo);

struct Area<'a> {
    name: &'a str,
    tallies: Vec<Tally>,
    count: usize,
    rules: Vec<Rule<'a>>,
}

struct Rule<'a> {
    id: &'a str,
    anchor: String,
    known: Option<Known<'a>>,
    tallies: Vec<Tally>,
    cases: Vec<Case<'a>>,
}

struct Case<'a> {
    row: &'a Row<'a>,
    rank: Rank,
    /// For the filters: see [`facet`].
    outcomes: String,
    areas: String,
    levels: String,
    /// Why it did not simply pass, with the targets of which that is said.
    reasons: Vec<(String, String)>,
    input: Option<(&'a str, Quoted)>,
}

pub fn render(comparison: &Comparison) -> anyhow::Result<String> {
    let rows = comparison.groups.values().flatten();
    let kinds = rows.map(|row| (row.id.split('/').next().unwrap_or_default(), row));
    let kinds = summary::grouped(kinds).into_iter();
    let mut kinds = Vec::from_iter(kinds.map(|(kind, rows)| (kind, Tally::columns(&rows))));
    kinds.sort_by_key(|(kind, _)| *kind);
    let page = MatrixPage {
        comparison,
        policy: policy(),
        areas: areas(comparison),
        features: feature_rows(comparison.records),
        kinds,
    };
    Ok(clean(&page.render()?))
}

/// In the order of the spec. Within an area, disagreements come first.
fn areas<'a>(comparison: &'a Comparison<'a>) -> Vec<Area<'a>> {
    let (mut known, mut order) = (HashMap::new(), HashMap::new());
    for record in comparison.records {
        for info in &record.requirements {
            known.entry(info.id.as_str()).or_insert((record, info));
            let next = order.len();
            order.entry(info.area.as_str()).or_insert(next);
        }
    }
    let area_of = |row: &Row| match known.get(row.requirement()) {
        _ if row.cases().all(|case| case.added) => ADDED,
        Some((_, info)) => info.area.as_str(),
        None => OTHER,
    };
    let area = |(name, rows): (&'a str, Vec<&'a Row<'a>>)| {
        let rule = |(id, rows): (&'a str, Vec<&'a Row<'a>>)| Rule {
            id,
            anchor: address::anchor(if name == ADDED { "added" } else { "rule" }, id),
            known: known.get(id).copied(),
            tallies: Tally::columns(&rows),
            cases: Vec::from_iter(rows.iter().map(|row| case(comparison, row, &known))),
        };
        let rules = summary::grouped(rows.iter().map(|row| (row.requirement(), *row)));
        Area {
            name,
            tallies: Tally::columns(&rows),
            count: rows.len(),
            rules: rules.into_iter().map(rule).collect(),
        }
    };
    let rows = comparison.groups.values().flatten();
    let mut groups = summary::grouped(rows.map(|row| (area_of(row), row)));
    groups.sort_by_key(|(name, _)| order.get(name).copied().unwrap_or(usize::MAX));
    groups.into_iter().map(area).collect()
}

fn case<'a>(comparison: &Comparison, row: &'a Row<'a>, known: &HashMap<&str, Known>) -> Case<'a> {
    let cases = row.cases();
    let ids = cases.flat_map(|case| case.requirements.iter().chain(&case.unexercised));
    let infos = Vec::from_iter(ids.filter_map(|id| Some(known.get(id.as_str())?.1)));
    let columns = comparison.records.iter().zip(&row.cells);
    let reasons = columns.filter_map(|(record, case)| Some((why((*case)?)?, &*record.target)));
    let reasons = Vec::from_iter(reasons);
    let reasons = summary::grouped(reasons.iter().map(|(why, target)| (&**why, *target)));
    let reasons = reasons.into_iter();
    let places = row.cases().flat_map(|case| &case.findings);
    let inputs = places.map(|it| (it.place.pointer.as_str(), Quoted::of(&it.place)));
    let inputs = inputs.filter(|(_, it)| it.excerpt.is_some() || it.whole.is_some());
    Case {
        row,
        rank: row.rank(),
        outcomes: facet(row.cases().map(|case| case.outcome)),
        areas: facet(infos.iter().map(|info| &info.area)),
        levels: facet(infos.iter().map(|info| level(info))),
        reasons: Vec::from_iter(reasons.map(|(why, of)| (of.join(", "), why.to_owned()))),
        input: inputs.min_by_key(|(pointer, _)| pointer.is_empty()),
    }
}

/// A target as the heading of a narrow column.
fn label(record: &Record) -> String {
    let address = ["https://", "http://"]
        .iter()
        .find_map(|it| record.target.strip_prefix(it));
    text::cut(
        address.map_or(&record.target, |it| it.trim_end_matches('/')),
        LABEL_CHARS,
    )
}

/// A skipped case has its reason in its cell's title, since hundreds share one.
fn why(case: &CaseResult) -> Option<String> {
    if case.outcome == Outcome::Skipped {
        return None;
    }
    let gravest = case.findings.iter().max_by_key(|it| it.severity);
    let found = gravest.filter(|_| case.outcome <= Outcome::Warn);
    let found = found.map(|it| Quoted::of(&it.place).said);
    let why = found.or_else(|| case.reason.clone())?;
    // The row's heading already gives the description.
    let why = why.strip_prefix(&case.description).unwrap_or(&why);
    Some(text::cut(why.trim_start(), MESSAGE_CHARS))
}

fn feature_rows(records: &[Record]) -> Vec<(FeatureName, Vec<(Status, String)>)> {
    let cell = |record: &Record, name| {
        let feature = record.features.iter().find(|it| it.name == name);
        let state = feature.map_or(FeatureState::NotShown, |it| it.state);
        let tone = match state {
            FeatureState::Shown => Status::Pass,
            FeatureState::Declined => Status::Note,
            FeatureState::Failed => Status::Fail,
            FeatureState::NotShown => Status::Untested,
        };
        (tone, features::label(state))
    };
    let all = records.iter().flat_map(|it| &it.features);
    let names = BTreeSet::from_iter(all.map(|it| it.name)).into_iter();
    let row = |name| (name, records.iter().map(|it| cell(it, name)).collect());
    names.map(row).collect()
}

impl MatrixPage<'_> {
    fn area_names(&self) -> Vec<&str> {
        let names = self.areas.iter().map(|area| area.name);
        names.filter(|it| ![ADDED, OTHER].contains(it)).collect()
    }

    fn ranks(&self) -> Vec<(Rank, usize)> {
        let groups = self.comparison.groups.iter();
        groups.map(|(rank, rows)| (*rank, rows.len())).collect()
    }
}
