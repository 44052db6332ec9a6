//! The request and the response that show a finding. No other exchange is shown.

use super::excerpt::{self, Line};
use crate::record::{Exchange, Finding, Header, Record};
use crate::report::account;
use crate::report::text::cut;

const CURL_BYTES: usize = 16_000;
const HEADERS: usize = 20;
const HEADER_CHARS: usize = 200;

pub struct Evidence<'a> {
    pub exchange: &'a Exchange,
    /// The request on one line.
    pub sent: String,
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

impl<'a> Evidence<'a> {
    pub fn of(record: &'a Record, finding: &Finding) -> Option<Self> {
        let exchange = record.exchange(finding.place.exchange.as_deref()?)?;
        let (request, response) = (&exchange.request, exchange.response.as_ref());
        let sent = request.body.as_ref().map(|it| excerpt::lines(&it.0, ""));
        let received = response.map(|it| excerpt::lines(&it.body.0, &finding.place.pointer));
        let start = format!("{} {}", request.method, cut(&request.url, HEADER_CHARS));
        let body = request
            .body
            .as_ref()
            .map(|it| String::from_utf8_lossy(&it.0));
        Some(Self {
            exchange,
            sent: format!("{start} {}", cut(&body.unwrap_or_default(), HEADER_CHARS)),
            request: Message {
                start,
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
}

fn headers(headers: &[Header]) -> Vec<String> {
    let line = |(name, value): &Header| cut(&format!("{name}: {value}"), HEADER_CHARS);
    let mut lines: Vec<_> = headers.iter().take(HEADERS).map(line).collect();
    if headers.len() > HEADERS {
        lines.push(format!("… {} more", headers.len() - HEADERS));
    }
    lines
}
