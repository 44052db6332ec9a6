//! Error responses (ARD Appendix B; rulings A36, A49 and A50).

use serde_json::Value;

use super::{Asked, Endpoint, Readable, content_type};
use crate::catalogue::{Condition, Req, req};
use crate::record::{Breach, Judgement, Response, quote};

const CODES: [(u16, &str, Req); 5] = [
    (400, "INVALID_ARGUMENT", req!("error.code-400")),
    (401, "UNAUTHENTICATED", req!("error.code-401")),
    (404, "NOT_FOUND", req!("error.code-404")),
    (429, "RATE_LIMIT_EXCEEDED", req!("error.code-429")),
    (500, "INTERNAL_ERROR", req!("error.code-500")),
];

/// The members of an error that RFC 9457 defines as texts.
const PROBLEM_TEXTS: [&str; 3] = ["type", "title", "detail"];
const MEMBERS: [&str; 2] = ["errorCode", "message"];

/// Whether it is one of ARD's codes, or one that is often sent in place of `UNAUTHENTICATED`.
pub fn is_error_code(text: &str) -> bool {
    CODES.iter().any(|(_, code, _)| *code == text)
        || ["UNAUTHORIZED", "FORBIDDEN", "PERMISSION_DENIED"].contains(&text)
}

/// Whether these rules read the member.
pub fn is_error_member(name: &str) -> bool {
    MEMBERS.contains(&name) || PROBLEM_TEXTS.contains(&name) || name == "status"
}

pub fn judge(asked: &Asked<'_>, response: &Response, body: Readable<'_>, j: &mut Judgement) {
    let status = response.status;
    if asked.malformed && status < 500 && !matches!(status, 401 | 407 | 429) {
        j.saw(req!("error.status-400"));
        if status != 400 {
            let message = format!("a malformed request got {status}");
            let hint = "answer 400; web frameworks often choose 422 by themselves";
            j.report(req!("error.status-400"), "", message, hint);
        }
    }
    let published = asked.endpoint != Endpoint::Other;
    if published {
        envelope(status, stands_for_400(asked, status), body, j);
        content_type(req!("error.content-type"), response, j);
    }
    let code = body.map_or(&Value::Null, |body| &body["errorCode"]);
    // A missing code is the envelope's fault, and is reported there.
    if let Some((_, due, requirement)) = CODES.iter().find(|(known, ..)| *known == status)
        && (code.is_string() || !published)
    {
        j.saw(*requirement);
        if code != due {
            let message = match code {
                Value::Null => format!("a {status} has no errorCode"),
                code => format!("a {status} has the errorCode {}", quote(code)),
            };
            let at = place(body, "errorCode");
            j.report(*requirement, at, message, format!("use \"{due}\""));
        }
    }
}

/// Whether the registry itself refused a bad request. The statuses left out have meanings of their
/// own, and a gateway or a firewall often writes their bodies.
fn stands_for_400(asked: &Asked<'_>, status: u16) -> bool {
    match status {
        400 | 422 => true,
        401 | 403 | 407 | 408 | 413..=415 | 429 | 431 | 500.. => false,
        _ => asked.malformed,
    }
}

fn envelope(status: u16, is_refusal: bool, body: Readable<'_>, j: &mut Judgement) {
    j.saw(req!("error.envelope"));
    let (pointer, fault) = match body {
        Err(instead) => (String::new(), instead.to_owned()),
        Ok(body) => {
            let Some(member) = MEMBERS.iter().find(|member| !body[member].is_string()) else {
                return;
            };
            let fault = format!("no string `{member}` in {}", quote(body));
            (place(Ok(body), member), fault)
        }
    };
    let message = format!("status {status}: {fault}");
    let mut breach = Breach::new(req!("error.envelope"), pointer, message)
        .hint(r#"answer with {"errorCode": "…", "message": "…"}"#);
    if body.is_ok_and(is_problem_details) {
        breach = breach.when(Condition::ProblemDetails).hint(
            "this is RFC 9457, the dialect of the IETF drafts; ARD wants `errorCode` and `message`",
        );
    } else if !is_refusal {
        breach = breach.when(Condition::OtherStatus);
    }
    j.breach(breach);
}

/// Where a member belongs, or the whole body when that is no object.
fn place(body: Readable<'_>, member: &str) -> String {
    if body.is_ok_and(Value::is_object) {
        format!("/{member}")
    } else {
        String::new()
    }
}

/// RFC 9457 makes every member optional, so take two of its own as the sign.
fn is_problem_details(body: &Value) -> bool {
    let texts = PROBLEM_TEXTS.map(|member| body[member].is_string());
    let signs = texts.into_iter().chain([body["status"].is_u64()]);
    signs.filter(|sign| *sign).count() >= 2
}
