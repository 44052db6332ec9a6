//! Each finding beside the request and the response that show it. No other exchange is shown.

use std::cmp::Reverse;

use super::excerpt::{self, Line};
use super::status::Status;
use crate::record::{CaseResult, Exchange, Finding, Header, Record, RequirementInfo};
use crate::report::account;
use crate::report::text::cut;

const CURL_BYTES: usize = 16_000;
const HEADERS: usize = 20;
const HEADER_CHARS: usize = 200;

pub struct Card<'a> {
    pub number: usize,
    pub status: Status,
    pub finding: &'a Finding,
    pub info: Option<&'a RequirementInfo>,
    pub case: &'a CaseResult,
    pub case_number: usize,
    pub evidence: Option<Evidence<'a>>,
}

pub struct Evidence<'a> {
    pub exchange: &'a Exchange,
    pub request: Message,
    pub response: Message,
    pub curl: String,
}

/// One side of an exchange.
pub struct Message {
    pub start: String,
    pub headers: Vec<String>,
    pub body: Vec<Line>,
}

/// Every finding, gravest first.
pub fn cards(record: &Record) -> Vec<Card<'_>> {
    let mut found = Vec::new();
    for (case, number) in record.results.iter().zip(1..) {
        found.extend(case.findings.iter().map(|finding| (finding, case, number)));
    }
    found.sort_by_key(|(finding, ..)| Reverse(finding.severity));
    let card = |((finding, case, case_number), number)| Card {
        number,
        status: Status::of_finding(record, finding),
        finding,
        info: record.requirement(&finding.requirement),
        case,
        case_number,
        evidence: evidence(record, finding),
    };
    found.into_iter().zip(1..).map(card).collect()
}

fn evidence<'a>(record: &'a Record, finding: &Finding) -> Option<Evidence<'a>> {
    let exchange = record.exchange(finding.place.exchange.as_deref()?)?;
    let (request, response) = (&exchange.request, exchange.response.as_ref());
    let sent = request.body.as_ref().map(|it| excerpt::lines(&it.0, ""));
    let received = response.map(|it| excerpt::lines(&it.body.0, &finding.place.pointer));
    Some(Evidence {
        exchange,
        request: Message {
            start: format!("{} {}", request.method, cut(&request.url, HEADER_CHARS)),
            headers: headers(&request.headers),
            body: sent.unwrap_or_default(),
        },
        response: Message {
            start: account::got(exchange),
            headers: response.map(|it| headers(&it.headers)).unwrap_or_default(),
            body: received.unwrap_or_default(),
        },
        curl: account::repeat(exchange, CURL_BYTES),
    })
}

fn headers(headers: &[Header]) -> Vec<String> {
    let line = |(name, value): &Header| cut(&format!("{name}: {value}"), HEADER_CHARS);
    let mut lines: Vec<_> = headers.iter().take(HEADERS).map(line).collect();
    if headers.len() > HEADERS {
        lines.push(format!("… {} more", headers.len() - HEADERS));
    }
    lines
}
