//! The HTML report: one file that asks for nothing else. Its templates are in `reports/`.

mod address;
mod brief;
mod causes;
pub mod certificate;
mod evidence;
mod excerpt;
mod input;
pub mod matrix;
mod origin;
mod profile;
mod rows;
mod statement;
mod status;
mod tally;
mod trust;

use std::collections::BTreeMap;

use askama::Template;
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use ring::digest::{SHA256, digest};

use super::text::visible;
use super::{features, gate, snippet, summary, text, trace, traffic};
use crate::catalogue::Ruling;
use crate::record::{Outcome, Record, Verdict};
use causes::Card;
use rows::{Area, CaseRow, Row};
use statement::Statement;
use status::Status;

const STYLE: &str = include_str!("../../../reports/report.css");
const SCRIPT: &str = include_str!("../../../reports/report.js");

/// What ties a page, and a printed copy of it, to the file of its record.
pub struct Seal {
    /// Of the file's bytes, as `sha256:<hex>`.
    pub digest: String,
    /// The fingerprint of the key that signed it.
    pub signer: Option<String>,
}

#[derive(Template)]
#[template(path = "report.html")]
struct RunPage<'a> {
    record: &'a Record,
    policy: String,
    statement: Statement<'a>,
    seal: Option<&'a Seal>,
    /// The causes that fail or warn, and then the notes.
    cards: Vec<&'a Card<'a>>,
    notes: Vec<&'a Card<'a>>,
    more_causes: usize,
    rows: &'a [Row<'a>],
    areas: Vec<Area<'a>>,
    untested: Vec<(&'a str, Vec<&'a Row<'a>>)>,
    cases: Vec<CaseRow<'a>>,
    chains: Vec<trust::ChainRow<'a>>,
}

/// The page of a record that has no file.
pub fn render(record: &Record) -> anyhow::Result<String> {
    render_sealed(record, None)
}

pub fn render_sealed(record: &Record, seal: Option<&Seal>) -> anyhow::Result<String> {
    let causes = super::causes::of(record);
    let cards = causes::cards(record, &causes);
    let (notes, graver) = cards.iter().partition(|it| it.status == Status::Note);
    let rows = rows::rows(record, &cards);
    let untested = rows.iter().filter_map(|row| Some((row.untested()?, row)));
    let page = RunPage {
        record,
        policy: policy(),
        statement: Statement {
            record,
            rows: &rows,
            causes: &causes,
            cards: &cards,
        },
        seal,
        cards: graver,
        notes,
        more_causes: causes.len() - cards.len(),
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
            Verdict::NotConformant if failed == 0 && self.added_case_failed() => {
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

    fn added_case_failed(&self) -> bool {
        let mut findings = self.record.added_cases().flat_map(|case| &case.findings);
        findings.any(|it| self.record.fails(it))
    }

    /// Every ruling that the page names.
    fn rulings(&self) -> Vec<&'static Ruling> {
        let all = self.record.requirements.iter().flat_map(trace::rulings);
        let by_id = BTreeMap::from_iter(all.map(|it| (&it.id, it)));
        by_id.into_values().collect()
    }

    fn broken(&self) -> Vec<&CaseRow<'_>> {
        let is_broken = |row: &&CaseRow| row.case.outcome == Outcome::Error;
        self.cases.iter().filter(is_broken).collect()
    }
}
