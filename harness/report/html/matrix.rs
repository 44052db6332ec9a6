//! The HTML matrix: a row for each case, a column for each run, disagreements first.

use std::collections::{BTreeSet, HashMap};

use askama::Template;

use super::rows::{facet, level};
use super::{SCRIPT, STYLE, clean, policy};
use crate::record::{CaseResult, Outcome, Record, RequirementInfo};
use crate::report::comparison::{Comparison, Row};
use crate::report::{features, summary, text};

/// How much of a message fits in a cell. The run's own report has the rest.
const CELL_CHARS: usize = 160;

#[derive(Template)]
#[template(path = "matrix.html")]
struct MatrixPage<'a> {
    comparison: &'a Comparison<'a>,
    policy: String,
    requirements: HashMap<&'a str, &'a RequirementInfo>,
}

pub fn render(comparison: &Comparison) -> anyhow::Result<String> {
    let requirements = comparison.records.iter().flat_map(|it| &it.requirements);
    let page = MatrixPage {
        comparison,
        policy: policy(),
        requirements: requirements.map(|it| (it.id.as_str(), it)).collect(),
    };
    Ok(clean(&page.render()?))
}

impl<'a> MatrixPage<'a> {
    fn concerned(&self, row: &Row<'a>) -> impl Iterator<Item = &'a RequirementInfo> {
        let cases = row.cases();
        let ids = cases.flat_map(|case| case.requirements.iter().chain(&case.unexercised));
        ids.filter_map(|id| self.requirements.get(id.as_str()).copied())
    }

    fn area_names(&self) -> BTreeSet<&str> {
        let rows = self.comparison.groups.values().flatten();
        let concerned = rows.flat_map(|row| self.concerned(row));
        concerned.map(|info| info.area.as_str()).collect()
    }

    fn areas(&self, row: &Row<'a>) -> String {
        facet(self.concerned(row).map(|info| &info.area))
    }

    fn levels(&self, row: &Row<'a>) -> String {
        facet(self.concerned(row).map(level))
    }

    fn outcomes(&self, row: &Row) -> String {
        facet(row.cases().map(|case| case.outcome))
    }

    /// Why a case did not simply pass.
    fn why(&self, case: &CaseResult) -> Option<String> {
        let gravest = case.findings.iter().max_by_key(|it| it.severity);
        let found = gravest.filter(|_| case.outcome <= Outcome::Warn);
        let why = found.map(|it| &it.place.message).or(case.reason.as_ref());
        // The row's heading already gives the description.
        let why = why.map(|why| why.strip_prefix(&case.description).unwrap_or(why));
        why.map(|why| text::cut(why.trim_start(), CELL_CHARS))
    }

    fn totals(&self, record: &Record) -> [(Outcome, usize); 6] {
        let counts = summary::counts(record.built_in_cases());
        OUTCOMES.map(|outcome| (outcome, counts.get(&outcome).copied().unwrap_or(0)))
    }
}

const OUTCOMES: [Outcome; 6] = [
    Outcome::Pass,
    Outcome::Fail,
    Outcome::Error,
    Outcome::Warn,
    Outcome::Inconclusive,
    Outcome::Skipped,
];
