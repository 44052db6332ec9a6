//! The JUnit report: a suite for each first segment of a case id.
//!
//! JUnit has no word for a warning, an inconclusive case or an incomplete run. A warning passes
//! with its text as output, an inconclusive case is skipped, and an incomplete run adds an error.

use anyhow::Context as _;
use junit_report::{Duration, OffsetDateTime, Report, TestCase, TestResult, TestSuite};
use time::format_description::well_known::Rfc3339;

use super::text::visible;
use super::{account, summary};
use crate::record::{CaseResult, Outcome, Record};

pub fn render(record: &Record) -> anyhow::Result<Vec<u8>> {
    let started = OffsetDateTime::parse(&record.started_at, &Rfc3339)
        .context("the record's startedAt is not an RFC 3339 time")?;
    let verdict = verdict_case(record);
    let cases = record.results.iter().chain(&verdict);
    let cases = cases.map(|case| (case.id.split('/').next().unwrap_or_default(), case));
    let about = format!(
        "{}: {} ({})",
        summary::verdict(record),
        visible(&record.target),
        summary::scope(record)
    );

    let mut report = Report::new();
    for (name, cases) in summary::grouped(cases) {
        let name = visible(name);
        let mut suite = TestSuite::new(&name);
        suite.set_timestamp(started);
        suite.set_system_out(&cdata(&about));
        suite.add_testcases(cases.into_iter().map(|case| test_case(record, case, &name)));
        report.add_testsuite(suite);
    }
    let mut xml = Vec::new();
    report.write_xml(&mut xml)?;
    xml.push(b'\n');
    Ok(xml)
}

/// A case that keeps a viewer from showing green when the exit code is not 0.
fn verdict_case(record: &Record) -> Option<CaseResult> {
    let failed = |case: &CaseResult| {
        case.outcome == Outcome::Fail && summary::waived(record, case).is_none()
    };
    let outcome = match record.exit_code() {
        3 => Outcome::Error,
        1 if !record.results.iter().any(failed) => Outcome::Fail,
        _ => return None,
    };
    let (verdict, gaps) = (
        record.verdict,
        [record.gaps.clone(), summary::baseline(record)]
            .concat()
            .join("; "),
    );
    Some(CaseResult {
        id: "run/verdict".into(),
        description: "The run saw enough to call the target conformant.".into(),
        outcome,
        reason: Some(format!("The verdict is {verdict}. {gaps}")),
        answer: None,
        requirements: Vec::new(),
        unexercised: Vec::new(),
        findings: Vec::new(),
        exchanges: Vec::new(),
        millis: 0,
    })
}

fn test_case(record: &Record, case: &CaseResult, suite: &str) -> TestCase {
    let time = Duration::milliseconds(u32::try_from(case.millis).unwrap_or(u32::MAX).into());
    let mut test = TestCase::success(&visible(&case.id), time);
    test.set_classname(suite);

    let worst = case.findings.iter().rev().max_by_key(|it| it.severity);
    let (type_, message) = match worst.filter(|_| case.outcome == Outcome::Fail) {
        Some(it) => (visible(&it.requirement), account::place(&it.place)),
        None => (case.outcome.to_string(), visible(summary::reason(case))),
    };
    let text = cdata(&details(record, case));
    if case.outcome > Outcome::Error && !case.findings.is_empty() {
        test.set_system_out(&text);
    }
    if let Some(reason) = summary::waived(record, case) {
        test.result = TestResult::SkippedWithCause {
            type_,
            message: visible(&reason),
            cause: Some(text),
        };
        return test;
    }
    test.result = match case.outcome {
        Outcome::Pass | Outcome::Warn => TestResult::Success,
        Outcome::Fail => TestResult::Failure {
            type_,
            message,
            cause: Some(text),
        },
        Outcome::Error => TestResult::Error {
            type_,
            message,
            cause: Some(text),
        },
        Outcome::Inconclusive | Outcome::Skipped => TestResult::SkippedWithCause {
            type_,
            message,
            cause: None,
        },
    };
    test
}

fn details(record: &Record, case: &CaseResult) -> String {
    let mut lines = vec![visible(&case.description)];
    lines.extend(case.reason.as_deref().map(visible));
    for finding in &case.findings {
        lines.push(format!("\n{}", finding.severity).to_uppercase());
        let told = account::lines(record, finding).into_iter();
        lines.extend(told.map(|(label, text)| format!("  {label:<7} {text}")));
    }
    lines.join("\n")
}

/// junit-report writes a CDATA section as it is given, so `]]>` has to span two of them.
fn cdata(text: &str) -> String {
    text.replace("]]>", "]]]]><![CDATA[>")
}
