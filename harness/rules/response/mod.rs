//! The rules that hold for every response of a registry, whichever request provoked it.

mod error;
mod explore;
mod items;
mod list;
mod search;

use std::collections::BTreeMap;

use mediatype::MediaType;
use serde_json::value::RawValue;
use serde_json::{Value, json};

pub use self::error::{is_error_code, is_error_member};
pub use self::search::wrapped_result;
use super::json::{self, JsonError};
use crate::catalogue::{Condition, Req, req};
use crate::record::{Breach, Judgement, Response, quote};

/// Every requirement that [`judge`] can exercise.
pub const REQUIREMENTS: &[Req] = &[
    req!("search.response-json"),
    req!("search.response-content-type"),
    req!("search.results-array"),
    req!("search.response-closed"),
    req!("search.result-identifier"),
    req!("search.result-identifier-valid"),
    req!("search.result-usable"),
    req!("search.result-complete"),
    req!("search.result-term-types"),
    req!("search.result-url-xor-data"),
    req!("search.score-present"),
    req!("search.score-range"),
    req!("search.score-integer"),
    req!("search.source-present"),
    req!("search.source-uri"),
    req!("search.ranked"),
    req!("paging.token-string"),
    req!("explore.absent-501"),
    req!("explore.response-shape"),
    req!("explore.facet-per-field"),
    req!("explore.buckets-array"),
    req!("explore.bucket-value"),
    req!("explore.bucket-distinct"),
    req!("explore.bucket-count"),
    req!("explore.count-type"),
    req!("explore.response-closed"),
    req!("list.items"),
    req!("list.item-identifier"),
    req!("list.item-complete"),
    req!("list.total-type"),
    req!("list.cacheable"),
    req!("error.status-400"),
    req!("error.envelope"),
    req!("error.content-type"),
    req!("error.code-400"),
    req!("error.code-401"),
    req!("error.code-404"),
    req!("error.code-429"),
    req!("error.code-500"),
    req!("federation.referrals-only-mode"),
    req!("federation.referral-shape"),
    req!("federation.referral-type"),
    req!("federation.referral-endpoint"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Endpoint {
    Search,
    Explore,
    List,
    /// A path that no published operation has.
    Other,
}

/// What the rules need to know of the request.
pub struct Asked<'a> {
    pub endpoint: Endpoint,
    /// `Null` when it was not JSON.
    pub body: &'a Value,
    /// Whether the registry had to refuse it.
    pub malformed: bool,
}

/// The body is nested more deeply than we read, so nothing can be said of it.
#[derive(Debug)]
pub struct TooDeep;

/// Judges a response, and returns its body: `Null` when that is not JSON.
pub fn judge(asked: &Asked<'_>, response: &Response, j: &mut Judgement) -> Result<Value, TooDeep> {
    let body = match json::parse(&response.body.0) {
        Ok(body) => Ok(body),
        // An error may repeat the odd input that we sent, however deep that was.
        Err(JsonError::TooDeep) if response.status >= 400 => Ok(shallow(&response.body.0)?),
        Err(JsonError::TooDeep) => return Err(TooDeep),
        Err(error) => Err(describe_unreadable(response, &error)),
    };
    let readable = body.as_ref().map_err(String::as_str);
    if is_absent(asked.endpoint, response) {
        absent(asked, response, readable, j);
    } else if response.status >= 400 && !Response::UNAVAILABLE.contains(&response.status) {
        // A gateway answers for a registry that it cannot reach, and owes no envelope.
        error::judge(asked, response, readable, j);
    } else if response.status == 200 {
        match asked.endpoint {
            Endpoint::Search => search::judge(asked, response, readable, j),
            Endpoint::Explore => explore::judge(asked, readable, j),
            Endpoint::List => list::judge(response, readable, j),
            Endpoint::Other => {}
        }
    }
    Ok(body.unwrap_or_default())
}

/// An object with an empty array in place of each member that is too deep to read.
fn shallow(body: &[u8]) -> Result<Value, TooDeep> {
    let members: BTreeMap<String, &RawValue> =
        serde_json::from_slice(json::without_bom(body)).map_err(|_| TooDeep)?;
    let read = |raw: &RawValue| json::parse(raw.get().as_bytes()).unwrap_or(json!([]));
    let members = members.into_iter().map(|(name, raw)| (name, read(raw)));
    Ok(Value::Object(members.collect()))
}

/// Whether this answer says that an optional endpoint is not offered (rulings A44 and A47).
pub fn is_absent(endpoint: Endpoint, response: &Response) -> bool {
    let catch_all = response.status == 200 && json::looks_like_html(&response.body.0);
    matches!(endpoint, Endpoint::Explore | Endpoint::List)
        && (matches!(response.status, 404 | 405 | 501) || catch_all)
}

/// The body as JSON, or what it is instead.
type Readable<'a> = Result<&'a Value, &'a str>;

fn absent(asked: &Asked<'_>, response: &Response, body: Readable<'_>, j: &mut Judgement) {
    let got = match response.status {
        200 => "an HTML page".to_owned(),
        status => format!("status {status}"),
    };
    match (asked.endpoint, response.status) {
        (Endpoint::Explore, 501) => {
            j.saw(req!("explore.absent-501"));
            error::judge(asked, response, body, j);
        }
        (Endpoint::Explore, _) => {
            let message = format!("POST /explore got {got}");
            let hint = "a registry without Explore answers 501";
            j.report(req!("explore.absent-501"), "", message, hint);
        }
        (_, 200) => j.breach(
            Breach::new(req!("list.items"), "", format!("GET /agents got {got}"))
                .hint("a registry without List answers 404 or 501, not its catch-all page")
                .when(Condition::HtmlPage),
        ),
        _ => {}
    }
}

fn describe_unreadable(response: &Response, error: &JsonError) -> String {
    match response.body.0.as_slice() {
        [] => "the body is empty".to_owned(),
        bytes if json::looks_like_html(bytes) => "the body is an HTML page".to_owned(),
        _ => format!("the body is not JSON: {error}"),
    }
}

/// The body, when it is a JSON object. Anything else is a breach.
fn object<'a>(requirement: Req, body: Readable<'a>, j: &mut Judgement) -> Option<&'a Value> {
    j.saw(requirement);
    let message = match body {
        Ok(body) if body.is_object() => return Some(body),
        Ok(body) => format!("the body is {}, not an object", quote(body)),
        Err(instead) => instead.to_owned(),
    };
    j.report(requirement, "", message, "answer with one JSON object");
    None
}

fn content_type(requirement: Req, response: &Response, j: &mut Judgement) {
    j.saw(requirement);
    let label = response.header("content-type");
    let parsed = label.and_then(|label| MediaType::parse(label).ok());
    if parsed.is_some_and(|parsed| parsed.essence() == mediatype::media_type!(APPLICATION / JSON)) {
        return;
    }
    let message = label.map_or("there is no Content-Type".to_owned(), |label| {
        format!("the Content-Type is {}", quote(label))
    });
    let hint = "send `Content-Type: application/json`";
    j.report(requirement, "", message, hint);
}

/// The elements of an array member, each with its pointer.
fn elements<'a>(body: &'a Value, member: &'a str) -> impl Iterator<Item = (String, &'a Value)> {
    let elements = json::items(&body[member]).enumerate();
    elements.map(move |(index, element)| (format!("/{member}/{index}"), element))
}
