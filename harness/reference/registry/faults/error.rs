//! Faults in refusals and their envelopes.
//!
//! A registry that works never shows a 401, 429 or 500, so the faults for their codes also make
//! one optional endpoint answer with that status.

use std::sync::atomic::{AtomicBool, Ordering};

use super::*;
use crate::reference::registry::message::Route;

faults! {
    "trailing-text-ignored" breaks "error.malformed-refused", "Whatever follows the first JSON value is ignored":
        Before(SEARCH, |request| if let Some(Ok(body)) = serde_json::Deserializer::from_slice(&request.raw).into_iter::<Value>().next() {
            (request.body, request.malformed) = (body, None);
        });
    "broken-json-accepted" breaks "error.malformed-refused", "Broken JSON matches everything":
        Before(SEARCH, |request| if request.malformed.take().is_some() {
            request.body = json!({ "query": { "text": "" }, "federation": "none" });
        });
    "broken-json-500" breaks "error.malformed-refused", "Broken JSON gets 500":
        Refuse(SEARCH, 500, |request| request.malformed.is_some());
    "refusal-spoils-next-request" breaks "error.connection-usable", "The search after a POST to an unknown path gets 400":
        Reply(&[Route::Search, Route::Unknown], |request, response| {
            static SPOILED: AtomicBool = AtomicBool::new(false);
            let spoils = request.route == Route::Unknown && !request.raw.is_empty();
            if SPOILED.swap(spoils, Ordering::Relaxed) {
                *response = Response::error(400, "bad request line");
            }
        });
    "bad-request-422" breaks "error.status-400", "A bad request gets 422":
        Status(400, |response| response.status = 422);
    "framework-422" breaks "error.envelope", "A bad request gets 422 with one member, detail":
        Status(400, |response| {
            response.status = 422;
            response.body = json!({ "detail": [{ "msg": response.body["message"] }] });
        });
    "error-bare-message" breaks "error.envelope", "An error is an object with one member, error":
        Status(400, |response| response.body = json!({ "error": response.body["message"] }));
    "error-without-message" breaks "error.envelope", "An error has no message":
        Status(400, |response| take(&mut response.body, &["message"]));
    "error-code-number" breaks "error.envelope", "errorCode is a number":
        Status(400, |response| set(&mut response.body, "errorCode", 400));
    "error-not-json" breaks "error.envelope", "An error is plain words":
        Status(400, |response| response.wire = Wire::Text("Bad Request".into()));
    "error-problem-details" breaks "error.envelope", "An error follows RFC 9457":
        Status(400, |response| {
            response.content_type = "application/problem+json";
            response.body = json!({ "type": "about:blank", "title": "Bad Request", "status": 400 });
        });
    "error-text-plain" breaks "error.content-type", "An error is labelled text/plain":
        Status(400, |response| response.content_type = "text/plain");
    "wrong-code-400" breaks "error.code-400", "400 carries BAD_REQUEST":
        Status(400, |response| set(&mut response.body, "errorCode", "BAD_REQUEST"));
    "wrong-code-401" breaks "error.code-401", "List answers 401 with UNAUTHORIZED":
        Reply(LIST, |_, response| *response = miscoded(401, "UNAUTHORIZED"));
    "any-token-accepted" breaks "auth.wrong-credentials-refused" needs Credentials, "With --token, any bearer token will do":
        Around(SEARCH, |request, next| match request.bearer {
            Some(_) => next.run(admitted(request, next)),
            None => next.run(request),
        });
    "wrong-token-500" breaks "auth.wrong-credentials-refused" needs Credentials, "With --token, a wrong bearer token gets 500":
        Reply(SEARCH, |request, response| if response.status == 401 && request.bearer.is_some() {
            *response = Response::error(500, "the token cannot be read");
        });
    "list-unlocked" breaks "auth.endpoints-locked" needs Credentials, "With --token, List needs none":
        Around(LIST, |request, next| next.run(admitted(request, next)));
    "explore-unlocked" breaks "auth.endpoints-locked" needs Credentials, "With --token, Explore needs none":
        Around(EXPLORE, |request, next| next.run(admitted(request, next)));
    "wrong-code-404" breaks "error.code-404", "404 carries NO_ROUTE":
        Status(404, |response| set(&mut response.body, "errorCode", "NO_ROUTE"));
    "wrong-code-429" breaks "error.code-429", "Explore answers 429 with SLOW_DOWN":
        Reply(EXPLORE, |_, response| *response = miscoded(429, "SLOW_DOWN"));
    "wrong-code-500" breaks "error.code-500", "A number such as 1e999 gets 500 with SERVER_ERROR":
        Reply(SEARCH, |request, response| if trips_on(request, "1e999") { *response = miscoded(500, "SERVER_ERROR") });
    "huge-number-500" breaks "error.no-5xx-on-bad-input", "A number such as 1e999 gets 500":
        Refuse(SEARCH, 500, |request| trips_on(request, "1e999"));
    "lone-surrogate-500" breaks "error.no-5xx-on-bad-input", "A lone surrogate gets 500":
        Refuse(SEARCH, 500, |request| trips_on(request, "\\ud800"));
    "negative-size-500" breaks "error.no-5xx-on-bad-input", "A negative page size gets 500":
        Refuse(SEARCH, 500, |request| request.body["pageSize"].as_i64().is_some_and(i64::is_negative));
    "huge-number-504" breaks "error.no-5xx-on-bad-input", "A number such as 1e999 always gets a gateway's 504":
        Refuse(SEARCH, 504, |request| trips_on(request, "1e999"));
    "huge-number-drops-connection" breaks "error.no-5xx-on-bad-input", "A number such as 1e999 drops the connection":
        Reply(SEARCH, |request, response| if trips_on(request, "1e999") { response.wire = Wire::Cut });
}

/// The request with the right token.
fn admitted(mut request: Request, next: Next<'_>) -> Request {
    request.bearer.clone_from(&next.registry.token);
    request
}

fn miscoded(status: u16, code: &str) -> Response {
    let mut response = Response::error(status, "this endpoint is closed");
    set(&mut response.body, "errorCode", code);
    response
}

/// Whether the bytes of the body have `needle` in them.
fn trips_on(request: &Request, needle: &str) -> bool {
    String::from_utf8_lossy(&request.raw)
        .to_lowercase()
        .contains(needle)
}
