//! The JUnit report: a suite for each first segment of a case id.
//!
//! JUnit has no word for a warning, an inconclusive case or an incomplete run. A warning passes
//! with its text as output unless it is denied, an inconclusive case is skipped, and an incomplete
//! run adds an error. Each required feature is a test.

use anyhow::Context as _;
use askama::Template;
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use super::text::visible;
use super::{account, gate, summary, traffic};
use crate::record::{CaseResult, FeatureName, Outcome, Record};

#[derive(Template)]
#[template(path = "junit.xml")]
struct Report<'a> {
    timestamp: &'a str,
    about: String,
    /// Names and values. Every suite repeats them, since readers take none on the root.
    properties: Vec<(String, String)>,
    suites: Vec<Suite>,
}

struct Suite {
    name: String,
    tests: Vec<Test>,
}

struct Test {
    name: String,
    millis: u64,
    /// `None` for a test that passed.
    ending: Option<Ending>,
    output: Option<String>,
}

struct Ending {
    /// `failure`, `error` or `skipped`.
    element: &'static str,
    kind: String,
    message: String,
    text: String,
}

pub fn render(record: &Record) -> anyhow::Result<String> {
    OffsetDateTime::parse(&record.started_at, &Rfc3339)
        .context("the record's startedAt is not an RFC 3339 time")?;
    let verdict = verdict_case(record);
    let required = record.required().into_iter();
    let required = Vec::from_iter(required.map(|name| feature_case(record, name)));
    let cases = record.results.iter().chain(&required).chain(&verdict);
    let cases = cases.map(|case| (case.id.split('/').next().unwrap_or_default(), case));
    let suite = |(name, cases): (&str, Vec<&CaseResult>)| Suite {
        name: visible(name),
        tests: cases.into_iter().map(|case| test(record, case)).collect(),
    };
    let (target, scope) = (visible(&record.target), summary::scope(record));
    let report = Report {
        timestamp: &visible(&record.started_at),
        about: format!("{}: {target} ({scope})", summary::verdict(record)),
        properties: properties(record),
        suites: summary::grouped(cases).into_iter().map(suite).collect(),
    };
    Ok(report.render()?)
}

fn properties(record: &Record) -> Vec<(String, String)> {
    let features = record.features.iter();
    let features = features.map(|it| (format!("feature.{}", it.name), it.state.to_string()));
    let added = record.added_cases().count();
    let added = (added > 0).then(|| ("added-cases".to_owned(), added.to_string()));
    let traffic = traffic::properties(record);
    features.chain(added).chain(traffic).collect()
}

impl Suite {
    fn count(&self, element: &str) -> usize {
        let endings = self.tests.iter().filter_map(|test| test.ending.as_ref());
        endings.filter(|ending| ending.element == element).count()
    }

    fn millis(&self) -> u64 {
        let times = self.tests.iter().map(|test| test.millis);
        times.fold(0, u64::saturating_add)
    }
}

/// Some readers take at most three decimals.
fn seconds(millis: u64) -> String {
    format!("{}.{:03}", millis / 1000, millis % 1000)
}

/// A case that keeps a viewer from showing green when the exit code is not 0.
fn verdict_case(record: &Record) -> Option<CaseResult> {
    let failed =
        |case: &CaseResult| record.case_fails_gate(case) && summary::waived(record, case).is_none();
    let outcome = match record.exit_code_of_cases() {
        3 => Outcome::Error,
        1 if !record.results.iter().any(failed) => Outcome::Fail,
        _ => return None,
    };
    let verdict = record.verdict;
    let gaps = [record.gaps.clone(), summary::baseline(record)].concat();
    let description = "The run saw enough to call the target conformant.";
    let reason = format!("The verdict is {verdict}. {}", gaps.join("; "));
    Some(run_case("verdict", description, outcome, Some(reason)))
}

fn feature_case(record: &Record, name: FeatureName) -> CaseResult {
    let unmet = record.unmet([name]).pop();
    let outcome = unmet.map_or(Outcome::Pass, |_| Outcome::Fail);
    let reason = unmet.map(|it| gate::why_unmet(record, it));
    let description = "The run showed this feature, as --require asks.";
    run_case(&format!("require/{name}"), description, outcome, reason)
}

/// A case about the run as a whole.
fn run_case(name: &str, description: &str, outcome: Outcome, reason: Option<String>) -> CaseResult {
    CaseResult {
        id: format!("run/{name}"),
        description: description.to_owned(),
        outcome,
        added: false,
        reason,
        answer: None,
        requirements: Vec::new(),
        unexercised: Vec::new(),
        findings: Vec::new(),
        exchanges: Vec::new(),
        millis: 0,
    }
}

fn test(record: &Record, case: &CaseResult) -> Test {
    let findings = case.findings.iter().rev();
    let worst = findings.max_by_key(|it| record.fails_gate(it));
    let fails = record.case_fails_gate(case);
    let (kind, message) = match worst.filter(|it| record.fails_gate(it)) {
        Some(it) => (visible(&it.requirement), account::place(&it.place)),
        None => (case.outcome.to_string(), visible(summary::reason(case))),
    };
    let text = details(record, case);
    let has_remarks = !fails && case.outcome > Outcome::Error && !case.findings.is_empty();
    let output = has_remarks.then(|| text.clone());
    let ending = match (summary::waived(record, case), case.outcome) {
        (Some(reason), _) => Some(("skipped", visible(&reason), text)),
        _ if fails => Some(("failure", message, text)),
        (_, Outcome::Error) => Some(("error", message, text)),
        (_, Outcome::Inconclusive | Outcome::Skipped) => Some(("skipped", message, String::new())),
        _ => None,
    };
    Test {
        name: visible(&case.id),
        millis: case.millis,
        ending: ending.map(|(element, message, text)| Ending {
            element,
            kind,
            message,
            text,
        }),
        output,
    }
}

fn details(record: &Record, case: &CaseResult) -> String {
    let mut lines = vec![visible(&case.description)];
    lines.extend(case.reason.as_deref().map(visible));
    for finding in &case.findings {
        let severity = record.severity(finding).to_string().to_uppercase();
        lines.push(match record.denies(finding) {
            true => format!("\n{severity}, which --deny names"),
            false => format!("\n{severity}"),
        });
        let told = account::lines(record, finding).into_iter();
        lines.extend(told.map(|(label, text)| format!("  {label:<7} {text}")));
    }
    lines.join("\n")
}
