//! Checks an answer's status against what the step expected (rulings A36, A39 and A50).

use super::answer::{Answer, Page};
use super::scenario::Expect;
use crate::catalogue::{Condition, Req, req};
use crate::record::{Breach, Exchange, FailureKind, Stop, quote};
use crate::rules::response::Endpoint;
use crate::runner::Trial;
use crate::transport::Caller;

const NO_MATCH: Req = req!("search.no-match-is-200");

/// Says whether the step's checks have an answer to look at. `Err` ends the case.
pub fn judge(expect: &Expect, answer: &Answer, trial: &mut Trial) -> Result<bool, Stop> {
    let page = &answer.first;
    let status = page.status;
    let meant = match expect {
        Expect::Refused(_) | Expect::Survives(_) => blames_input(expect, page),
        _ => answer.call.caller == Caller::Anonymous && matches!(status, 401 | 403),
    };
    if let Some(obstacle) = page.obstacle().filter(|_| !meant) {
        return Err(obstacle);
    }
    let breach = |requirement: Req, due: &str| {
        let got = match (&page.dropped, status) {
            (Some(failure), _) => failure.message.clone(),
            (_, 400..) if !page.body.is_null() => format!("got {status}: {}", quote(&page.body)),
            _ => format!("got {status}"),
        };
        Breach::new(requirement, "", format!("expected {due}, but {got}"))
    };
    let unanswered = |requirement, due| breach(requirement, due).hint(hint_for_valid(answer));
    let ended = || Err(Stop::Inconclusive(format!("a valid request got {status}")));
    match expect {
        Expect::Accepted(NO_MATCH) if status == 200 && answer.items().next().is_some() => {
            let reason = "the registry found results even for this, so no empty answer was seen";
            return Err(Stop::Inconclusive(reason.to_owned()));
        }
        Expect::Accepted(requirement) | Expect::Optional(Some(requirement)) if status == 200 => {
            trial.judgement.saw(*requirement);
        }
        Expect::Optional(None) if status == 200 => {}
        Expect::Accepted(requirement) => {
            trial.blame(&page.exchange, unanswered(*requirement, "200"));
            return ended();
        }
        Expect::Optional(requirement) if matches!(status, 400 | 422) => {
            if let Some(requirement) = requirement {
                let mut refusal =
                    breach(*requirement, "200").hint("support this request if you can");
                refusal.conditions.push(Condition::Refused);
                trial.blame(&page.exchange, refusal);
            }
            let reason = "the registry refuses this optional request";
            return Err(Stop::Skipped(reason.to_owned()));
        }
        Expect::Optional(_) => {
            let (requirement, due) = match (answer.call.endpoint, status) {
                (Endpoint::Search, 404) => (NO_MATCH, "200"),
                (Endpoint::List | Endpoint::Other, ..500) => return ended(),
                (endpoint, _) => (Expect::baseline(endpoint), "200 or 400"),
            };
            trial.blame(&page.exchange, unanswered(requirement, due));
            return ended();
        }
        Expect::Refused(requirement) => {
            trial.judgement.saw(*requirement);
            if !(400..500).contains(&status) {
                let hint = "check the request first, and answer 400 with INVALID_ARGUMENT";
                let mut unrefused = breach(*requirement, "400").hint(hint);
                if (200..400).contains(&status) {
                    unrefused.conditions.push(Condition::Accepted);
                }
                trial.blame(&page.exchange, unrefused);
            }
            return Ok(false);
        }
        Expect::Survives(requirement) => {
            trial.judgement.saw(*requirement);
            if status == 0 || status >= 500 {
                let hint =
                    "input that you cannot use deserves a 400; look for an uncaught exception";
                let crash = breach(*requirement, "200 or 400");
                trial.blame(&page.exchange, crash.hint(hint));
            }
            return Ok(status == 200);
        }
        Expect::Status { skip_on, .. } if skip_on.contains(&status) => {
            return Err(Stop::Skipped(format!(
                "the registry answers this request with {status}"
            )));
        }
        Expect::Status {
            requirement,
            any_of,
            hint,
            ..
        } => {
            trial.judgement.saw(*requirement);
            if !any_of.contains(&status) {
                let due: Vec<String> = any_of.iter().map(u16::to_string).collect();
                let mut wrong = breach(*requirement, &due.join(" or "));
                wrong.hint = hint.clone().map(Into::into);
                trial.blame(&page.exchange, wrong);
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// A firewall may answer bad input with 403, and a crash shows as a gateway's error or a broken
/// connection.
pub fn blames_input(expect: &Expect, page: &Page) -> bool {
    expect.is_of_bad_input() && (matches!(page.status, 0 | 403) || page.is_gateway_error())
}

/// The exchange's id and the breach, if the registry or its gateway gave up on the request.
pub fn stalled(exchange: &Exchange) -> Option<(String, Breach)> {
    let got = match exchange.answer() {
        Ok(response) if matches!(response.status, 503 | 504) => format!("got {}", response.status),
        Err(failure) if failure.kind == FailureKind::Timeout => failure.message,
        _ => return None,
    };
    let message = format!("expected 200 or 400, but {got}");
    let breach = Breach::new(req!("error.no-5xx-on-bad-input"), "", message);
    let hint = "bound the work that one request can cause, and answer 400 past that";
    Some((exchange.id.clone(), breach.hint(hint)))
}

fn hint_for_valid(answer: &Answer) -> &'static str {
    match answer.first.status {
        404 | 501 if answer.call.endpoint == Endpoint::Other => {
            "the registry has to serve this path below its base URL"
        }
        404 => {
            "give the base URL, to which `/search` is added; and answer 200 when nothing matches"
        }
        405 => "the endpoint has to take this method",
        500.. => "the request is valid; the registry's log should show what went wrong",
        _ => "the request is valid, so it has to be answered with 200",
    }
}
