//! What is kept of a response. The rest may hold a credential, in a spelling that no search finds.
//!
//! It is cut down before anything judges it, so that a replay sees the bytes that the run saw.

use std::collections::BTreeSet;

use mediatype::MediaType;
use reqwest::header::HeaderMap;
use serde_json::{Value, json};

use crate::record::{Body, Header, REDACTED, Response};
use crate::rules::json;
use crate::rules::response::{is_error_code, is_error_member};

/// The common schemes of `WWW-Authenticate`. Any other word could be an echo.
const SCHEMES: [&str; 7] = [
    "ApiKey",
    "Basic",
    "Bearer",
    "Digest",
    "DPoP",
    "Negotiate",
    "NTLM",
];

/// `checked` names the headers that a scenario looks at, in lower case.
pub fn response(
    status: u16,
    headers: &HeaderMap,
    body: Vec<u8>,
    checked: &BTreeSet<String>,
) -> Response {
    let denied = Response::DENIALS.contains(&status);
    let keep = |(name, value): Header| {
        let value = match name.as_str() {
            "set-cookie" if checked.contains(&name) => REDACTED.to_owned(),
            _ if checked.contains(&name) => value,
            "www-authenticate" | "proxy-authenticate" if denied => scheme(&value).to_owned(),
            "content-type" if denied => essence(&value),
            known if !denied && Response::HEADERS.contains(&known) => value,
            _ => return None,
        };
        Some((name, value))
    };
    let headers = headers.iter().map(|(name, value)| {
        let value = String::from_utf8_lossy(value.as_bytes());
        (name.to_string(), value.into_owned())
    });
    Response {
        status,
        headers: headers.filter_map(keep).collect(),
        body: Body(if denied { shape(status, &body) } else { body }),
    }
}

fn scheme(challenge: &str) -> &'static str {
    let first = challenge.split([' ', ',']).next().unwrap_or_default();
    let mut known = SCHEMES.into_iter();
    known
        .find(|scheme| scheme.eq_ignore_ascii_case(first))
        .unwrap_or(REDACTED)
}

fn essence(label: &str) -> String {
    MediaType::parse(label).map_or(REDACTED.to_owned(), |label| label.essence().to_string())
}

/// A body on which the error rules come to the same findings, with none of the server's own words.
fn shape(status: u16, body: &[u8]) -> Vec<u8> {
    let blank = |value: &Value| match value {
        Value::String(code) if is_error_code(code) => value.clone(),
        Value::String(_) => json!(REDACTED),
        Value::Number(number) if number.is_u64() => json!(status),
        Value::Number(_) => json!(-1),
        Value::Array(_) => json!([]),
        Value::Object(_) => json!({}),
        Value::Null | Value::Bool(_) => value.clone(),
    };
    let text = match json::parse(body) {
        Ok(Value::Object(members)) => {
            let members = members.iter().map(|(name, value)| {
                let name = if is_error_member(name) {
                    name
                } else {
                    REDACTED
                };
                (name.to_owned(), blank(value))
            });
            Value::Object(members.collect()).to_string()
        }
        Ok(other) => blank(&other).to_string(),
        Err(_) if body.is_empty() => String::new(),
        Err(_) if json::looks_like_html(body) => format!("<html>{REDACTED}</html>"),
        Err(_) => REDACTED.to_owned(),
    };
    text.into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_denial_keeps_its_shape_and_none_of_its_words() {
        for (sent, kept) in [
            (
                r#"{"errorCode": "UNAUTHENTICATED", "message": "bad key k3y"}"#,
                r#"{"errorCode":"UNAUTHENTICATED","message":"[redacted]"}"#,
            ),
            (
                r#"{"errorCode": "K3Y", "k3y": {"k3y": 1}, "message": 31337}"#,
                r#"{"[redacted]":{},"errorCode":"[redacted]","message":401}"#,
            ),
            (
                r#"{"status": 401, "title": "k3y"}"#,
                r#"{"status":401,"title":"[redacted]"}"#,
            ),
            (r#"["k3y"]"#, "[]"),
            ("<html><h1>k3y</h1>", "<html>[redacted]</html>"),
            ("bad key k3y", "[redacted]"),
            ("", ""),
        ] {
            assert_eq!(shape(401, sent.as_bytes()), kept.as_bytes(), "{sent}");
        }
        assert_eq!(scheme(r#"bearer error="k3y""#), "Bearer");
        assert_eq!(scheme("k3y"), REDACTED);
    }
}
