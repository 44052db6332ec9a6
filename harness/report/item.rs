//! A cause told in labelled lines of plain text, for the terminal and Markdown.

use super::account::{self, CURL_BYTES, Line};
use super::causes::Cause;
use super::text::{listed, visible};
use super::{summary, trace};
use crate::record::Record;

/// How many cases or places an item names beside its example.
const NAMED: usize = 3;

pub fn lines(record: &Record, cause: &Cause<'_>) -> Vec<Line> {
    let finding = cause.example.finding;
    let exchange = finding.place.exchange.as_deref();
    let exchange = exchange.and_then(|id| record.exchange(id));
    let mut lines = vec![("found", account::place(&finding.place))];
    lines.extend(advice(record, cause));
    lines.extend(exchange.map(|it| ("repeat", account::repeat(it, CURL_BYTES))));
    lines
}

/// All but the place of the example: what to change, the rule, and how far the fault reaches.
pub fn advice(record: &Record, cause: &Cause<'_>) -> Vec<Line> {
    let finding = cause.example.finding;
    let mut lines = Vec::from_iter(finding.hint.as_deref().map(|hint| ("hint", visible(hint))));
    let mut rule = finding.requirement.clone();
    if let Some(info) = cause.info {
        rule += &format!(
            " ({})",
            summary::citation_at(record, info, record.severity(finding))
        );
        rule.extend(trace::link(record, info).map(|link| format!(" {link}")));
    }
    lines.push(("rule", visible(&rule)));
    let ruling = cause
        .info
        .and_then(|it| trace::rulings(it).first().copied());
    lines.extend(ruling.map(|it| ("ruling", format!("{}: {}", it.id, it.summary))));
    lines.extend(seen(cause));
    lines
}

fn seen(cause: &Cause<'_>) -> Vec<Line> {
    let example = &cause.example.finding.place;
    let mut seen = cause.extent();
    let mut others = Vec::new();
    if example.source.is_some() {
        let places = cause.findings.iter().flat_map(|it| it.finding.places());
        others.extend(places.filter(|it| *it != example).take(NAMED));
        if others.is_empty() {
            return Vec::new();
        }
        seen += ", also at";
    } else {
        seen += &format!(": {}", listed(cause.cases(), NAMED));
    }
    let mut lines = vec![("seen", visible(&seen))];
    lines.extend(others.into_iter().map(|it| ("", account::place(it))));
    if !cause.consequences.is_empty() {
        let broken = listed(cause.also_breaks(), usize::MAX);
        lines.push(("also", visible(&format!("breaks {broken}"))));
    }
    lines
}

/// A line for each of its findings, and for each that follows from it.
pub fn cases(record: &Record, cause: &Cause<'_>) -> Vec<String> {
    let all = cause.findings.iter().chain(&cause.consequences);
    let line = |it: &super::causes::Found<'_>| {
        let (severity, id) = (record.severity(it.finding), visible(&it.case.id));
        let (rule, place) = (visible(&it.finding.requirement), &it.finding.place);
        format!("{severity} {id} ({rule}): {}", account::place(place))
    };
    all.map(line).collect()
}
