//! The HTML report: one file that asks for nothing else. Its templates are in `reports/`.

pub mod certificate;
mod evidence;
mod excerpt;
pub mod matrix;
mod rows;
mod statement;
mod status;
mod trust;

use askama::Template;
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use ring::digest::{SHA256, digest};

use super::text::visible;
use super::{account, features, gate, snippet, summary, text, traffic};
use crate::record::{Outcome, Record, Verdict};
use evidence::Card;
use rows::{Area, CaseRow, Row};
use statement::Statement;
use status::Status;

const STYLE: &str = include_str!("../../../reports/report.css");
const SCRIPT: &str = include_str!("../../../reports/report.js");

#[derive(Template)]
#[template(path = "report.html")]
struct RunPage<'a> {
    record: &'a Record,
    policy: String,
    statement: Statement<'a>,
    cards: &'a [Card<'a>],
    rows: &'a [Row<'a>],
    areas: Vec<Area<'a>>,
    untested: Vec<(&'a str, Vec<&'a Row<'a>>)>,
    cases: Vec<CaseRow<'a>>,
    chains: Vec<trust::ChainRow<'a>>,
}

pub fn render(record: &Record) -> anyhow::Result<String> {
    let cards = evidence::cards(record);
    let rows = rows::rows(record, &cards);
    let untested = rows.iter().filter_map(|row| Some((row.untested()?, row)));
    let page = RunPage {
        record,
        policy: policy(),
        statement: Statement {
            record,
            rows: &rows,
        },
        cards: &cards,
        rows: &rows,
        areas: rows::areas(&rows),
        untested: summary::by_reason(untested),
        cases: rows::cases(record, &rows),
        chains: trust::rows(record),
    };
    // The templates escape markup. One pass over the result catches control characters in every
    // field, so that no template has to remember them.
    Ok(clean(&page.render()?))
}

/// Lets in our own style sheet and script, and nothing else.
fn policy() -> String {
    format!(
        "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; \
             style-src '{}'; script-src '{}'",
        hash(STYLE),
        hash(SCRIPT)
    )
}

fn clean(text: &str) -> String {
    text.lines().map(|line| visible(line) + "\n").collect()
}

fn hash(source: &str) -> String {
    let hash = digest(&SHA256, clean(source).as_bytes());
    format!("sha256-{}", STANDARD.encode(hash))
}

impl RunPage<'_> {
    /// The status whose colour and sign the verdict borrows.
    fn tone(&self) -> Status {
        match self.record.verdict {
            Verdict::Conformant => Status::Pass,
            Verdict::NotConformant => Status::Fail,
            Verdict::Incomplete => Status::Inconclusive,
        }
    }

    fn area_names(&self) -> Vec<&str> {
        self.areas.iter().map(|area| area.name).collect()
    }

    fn total(&self, status: Status) -> usize {
        self.rows.iter().filter(|row| row.status == status).count()
    }

    /// What the verdict means, in a sentence.
    fn meaning(&self) -> String {
        let tested = self.rows.len() - self.total(Status::Untested);
        let tested = text::counted(tested, "requirement");
        let failed = self.total(Status::Fail);
        match self.record.verdict {
            Verdict::Conformant => format!(
                "Nothing failed among the {tested} tested. The verdict does not cover the rest."
            ),
            Verdict::NotConformant if failed == 0 && !self.added_failures().is_empty() => {
                format!("Added cases failed, but none of the {tested} tested.")
            }
            Verdict::NotConformant if failed == 0 => {
                let inputs = text::counted(self.broken().len(), "input");
                format!("The target crashed or hung on {inputs}.")
            }
            Verdict::NotConformant => format!("{failed} of the {tested} tested failed."),
            Verdict::Incomplete if self.record.passed_added_cases_only() => {
                "Only added cases ran. None failed, which says nothing about ARD.".into()
            }
            Verdict::Incomplete => {
                "Nothing failed, but the run saw too little to call the target conformant.".into()
            }
        }
    }

    fn case_counts(&self) -> String {
        let count = self.record.built_in_cases().count();
        match summary::tally(self.record.built_in_cases()).join(", ") {
            tally if tally.is_empty() => count.to_string(),
            tally => format!("{count}: {tally}"),
        }
    }

    fn added_failures(&self) -> Vec<&Card<'_>> {
        let is_due = |card: &&Card| card.case.added && card.status == Status::Fail;
        self.cards.iter().filter(is_due).collect()
    }

    fn broken(&self) -> Vec<&CaseRow<'_>> {
        let is_broken = |row: &&CaseRow| row.case.outcome == Outcome::Error;
        self.cases.iter().filter(is_broken).collect()
    }
}
