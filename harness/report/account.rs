//! A finding told in labelled lines of plain text, for JUnit and for a comparison of runs.

use super::text::{counted, cut, visible};
use super::{curl, summary};
use crate::record::{CaseResult, Exchange, Finding, Place, Record};

/// How many places are shown beside the first.
const MORE_PLACES: usize = 3;
const BODY_CHARS: usize = 200;
/// A longer command would bury the rest of the report.
pub const CURL_BYTES: usize = 4000;

/// A label, which is empty when the line continues the one before, and text that is safe to show.
pub type Line = (&'static str, String);

pub fn lines(record: &Record, finding: &Finding) -> Vec<Line> {
    let mut lines = rule(record, finding);
    let exchange = finding.place.exchange.as_deref();
    let exchange = exchange.and_then(|id| record.exchange(id));
    lines.extend(exchange.into_iter().flat_map(self::exchange));
    lines.extend(fault(finding));
    lines.extend(exchange.map(|exchange| ("repeat", repeat(exchange, CURL_BYTES))));
    lines
}

pub fn exchange(exchange: &Exchange) -> [Line; 2] {
    [("sent", sent(exchange)), ("got", got(exchange))]
}

/// What was found, how often, and what to change.
pub fn fault(finding: &Finding) -> Vec<Line> {
    let mut lines = vec![("found", place(&finding.place))];
    lines.extend(others(finding));
    lines.extend(finding.hint.as_deref().map(|hint| ("hint", visible(hint))));
    lines
}

/// The line for a case that has no finding to show.
pub fn reason(case: &CaseResult) -> Line {
    ("reason", visible(summary::reason(case)))
}

/// The `curl` line, or where to find the request when the line would pass `limit` bytes.
pub fn repeat(exchange: &Exchange, limit: usize) -> String {
    let line = curl::line(&exchange.request);
    if line.len() <= limit {
        return line;
    }
    let id = visible(&exchange.id);
    format!("# too long to show: the request is exchange {id} in the run record (--json)")
}

fn rule(record: &Record, finding: &Finding) -> Vec<Line> {
    let id = &finding.requirement;
    let Some(info) = record.requirement(id) else {
        return vec![("rule", visible(id))];
    };
    let cited = format!("{id} ({})", summary::citation(record, info));
    vec![("rule", visible(&cited)), ("", visible(&info.summary))]
}

/// The count, and a few of the places after the first.
fn others(finding: &Finding) -> Vec<Line> {
    let mut texts = vec![place(&finding.place)];
    for text in finding.also.iter().map(place) {
        if !texts.contains(&text) && texts.len() <= MORE_PLACES {
            texts.push(text);
        }
    }
    let mut lines = Vec::new();
    if finding.count > 1 {
        let also = if texts.len() > 1 { ", also at" } else { "" };
        lines.push(("seen", format!("{}{also}", counted(finding.count, "time"))));
    }
    lines.extend(texts.into_iter().skip(1).map(|text| ("", text)));
    lines
}

/// Where it is, then what is wrong there.
pub fn place(place: &Place) -> String {
    let source = place.source.as_ref();
    let position = source.map(|at| format!("{}:{}:{}", at.file, at.line, at.column));
    let pointer = Some(place.pointer.clone()).filter(|pointer| !pointer.is_empty());
    let parts = [position, pointer, Some(place.message.clone())];
    visible(&parts.into_iter().flatten().collect::<Vec<_>>().join(": "))
}

fn sent(exchange: &Exchange) -> String {
    let request = &exchange.request;
    let mut text = format!("{} {}", request.method, cut(&request.url, BODY_CHARS));
    if let Some(body) = &request.body {
        text.push(' ');
        text.push_str(&cut(&String::from_utf8_lossy(&body.0), BODY_CHARS));
    }
    visible(&text)
}

/// The status and size of the answer, or why there was none.
pub fn got(exchange: &Exchange) -> String {
    let mut text = match (&exchange.response, &exchange.failure) {
        (Some(response), _) => {
            let kind = response.header("content-type").unwrap_or("no content type");
            let size = counted(response.body.0.len(), "byte");
            let (status, kind) = (response.status, cut(kind, BODY_CHARS));
            format!("HTTP {status}, {kind}, {size}")
        }
        (None, Some(failure)) => format!("no answer ({}): {}", failure.kind, failure.message),
        (None, None) => "no answer".to_owned(),
    };
    if let Some(last) = exchange.redirects.last() {
        text.push_str(&format!(", after a redirect to {}", cut(last, BODY_CHARS)));
    }
    visible(&text)
}
