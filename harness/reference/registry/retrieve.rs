//! `GET /agents/{identifier}`, as upstream's pull request 74 proposes it. No edition has it.

use percent_encoding::percent_decode_str;

use super::message::{Request, Response};
use super::value::text;
use crate::catalogue::{Edition, Severity, digest};
use crate::record::Judgement;
use crate::rules::urn;

/// The member of a request's body that holds the path's last segment, still encoded.
pub const SEGMENT: &str = "segment";

pub fn answer(edition: Edition, request: &Request) -> Response {
    let identifier = identifier(request);
    // A broken escape stays as it is, and bytes that are not UTF-8 become U+FFFD. No grammar takes either.
    let mut syntax = Judgement::new(edition);
    urn::judge(&identifier, "", &mut syntax);
    if syntax.worst() == Severity::Fail {
        return Response::error(400, "the path must end in one percent-encoded identifier");
    }
    let mut entries = request.held.entries.iter().map(|held| &held.entry);
    match entries.find(|entry| entry["identifier"] == identifier.as_str()) {
        Some(entry) => Response {
            headers: vec![("cache-control", "max-age=60")],
            etag: Some(format!(
                "\"{}\"",
                digest::sha256(entry.to_string().as_bytes())
            )),
            ..Response::ok(entry.clone())
        },
        None => Response {
            headers: vec![("cache-control", "no-cache")],
            ..Response::error(404, "this registry holds no such entry")
        },
    }
}

/// The segment, decoded once.
pub fn identifier(request: &Request) -> String {
    let decoded = percent_decode_str(text(&request.body[SEGMENT]));
    decoded.decode_utf8_lossy().into_owned()
}
