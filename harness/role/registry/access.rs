//! Whether a registry that asks for credentials checks them, and asks on every endpoint.
//!
//! ARD has no scheme of authentication (ruling A50), so both rules are our advice, and neither
//! applies to a registry that is open to all. The cases run after all others and send one wrong
//! credential in all, since a registry may lock out whoever sends one.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::answer::Page;
use super::call::Call;
use super::queries::BROAD;
use super::session::Session;
use super::target::Target;
use crate::catalogue::{Req, req};
use crate::record::{Breach, Stop};
use crate::runner::{Case, Job, Run, Trial};
use crate::transport::Caller;

const CHECKED: Req = req!("auth.wrong-credentials-refused");
const LOCKED: Req = req!("auth.endpoints-locked");

pub fn cases() -> [Case; 2] {
    let locked = "List, Explore and retrieval need credentials if search does.";
    let checked = "A search with made-up credentials is refused, if one without any is.";
    [
        Case::new("error/credentials/other-endpoints", locked, LOCKED),
        Case::new("error/credentials/wrong", checked, CHECKED),
    ]
}

pub async fn play(run: &mut Run, target: Target<'_>) {
    // The records of earlier releases hold credentials, but none of these requests.
    let log = &run.replay_log;
    let applies = target.has_credentials && log.see("access", || !log.is_replay());
    let [locked, checked] = cases();
    let jobs = [
        job(target, locked, applies, other_endpoints),
        job(target, checked, applies, wrong_credentials),
    ];
    run.execute(jobs, 1).await;
}

fn job<'a>(
    target: Target<'a>,
    case: Case,
    applies: bool,
    check: impl AsyncFnOnce(Target<'_>, &mut Session<'_>, &mut Trial) -> Result<(), Stop> + 'a,
) -> Job<'a> {
    target.job(case, async move |session, trial| {
        target.model.reachable()?;
        target.model.search.clone()?;
        if !applies {
            let reason = "no credentials were given with --header";
            return Err(Stop::Skipped(reason.to_owned()));
        }
        // A gateway often answers these in the registry's place, so the response rules stay out.
        let responses = session.responses.clone();
        let ended = check(target, session, trial).await;
        session.responses = responses;
        ended
    })
}

async fn wrong_credentials(
    target: Target<'_>,
    session: &mut Session<'_>,
    trial: &mut Trial,
) -> Result<(), Stop> {
    let page = send(session, search(target), Caller::Impostor).await?;
    if !is_denial(&page) {
        need_locked_search(target, session).await?;
    }
    let hint = match page.status {
        400..500 => None,
        200 if page.body["results"].is_array() => {
            Some("check the value of a credential, and not only that there is one")
        }
        500.. => Some("answer 401 to a credential that you cannot read"),
        status => {
            let reason = format!("made-up credentials got {status}, but no results");
            return Err(Stop::Inconclusive(reason));
        }
    };
    trial.judgement.saw(CHECKED);
    if let Some(hint) = hint {
        let message = format!(
            "a search with made-up credentials got {}, while one without any is refused",
            page.status
        );
        trial.blame(&page.exchange, Breach::new(CHECKED, "", message).hint(hint));
    }
    Ok(())
}

async fn other_endpoints(
    target: Target<'_>,
    session: &mut Session<'_>,
    trial: &mut Trial,
) -> Result<(), Stop> {
    need_locked_search(target, session).await?;
    let model = target.model;
    let list = Call::list(json!({"pageSize": 1}));
    let explore = Call::explore(json!({"resultType": {"facets": [{"field": "type"}]}}));
    let mut entries = model.index.entries();
    let retrieve = entries.find_map(|it| it["identifier"].as_str()).map(|id| {
        let segment = utf8_percent_encode(id, NON_ALPHANUMERIC);
        Call::get(&format!("agents/{segment}"))
    });
    // Each has the member that shows that the endpoint itself answered, and no login page.
    let endpoints = [
        ("List", model.list.is_ok().then_some(list), "items"),
        (
            "Explore",
            model.explore.is_ok().then_some(explore),
            "facets",
        ),
        ("retrieval by identifier", retrieve, "identifier"),
    ];
    for (name, call, member) in endpoints {
        let Some(call) = call else { continue };
        let page = send(session, call, Caller::Anonymous).await?;
        if page.status == 200 && page.body[member] != Value::Null {
            let message = format!("{name} answers without credentials, while search needs them");
            let hint = "if its entries are not meant to be public, ask for credentials here too";
            trial.blame(&page.exchange, Breach::new(LOCKED, "", message).hint(hint));
        } else if is_denial(&page) {
            trial.judgement.saw(LOCKED);
        }
    }
    match trial.judgement.has_seen(LOCKED) {
        true => Ok(()),
        false => Err(Stop::Skipped("no other endpoint is offered".to_owned())),
    }
}

fn search(target: Target<'_>) -> Call {
    Call::text(target.model.main_text().map_or(BROAD[0], |it| it.0), 1)
}

async fn need_locked_search(target: Target<'_>, session: &mut Session<'_>) -> Result<(), Stop> {
    let page = send(session, search(target), Caller::Anonymous).await?;
    let reason = format!("a search without credentials gets {}", page.status);
    is_denial(&page).then_some(()).ok_or(Stop::Skipped(reason))
}

/// Strangers may be throttled or cut off, which is no gap in a run that has credentials.
async fn send(session: &mut Session<'_>, call: Call, caller: Caller) -> Result<Page, Stop> {
    let unusable = |stop: Stop| Stop::Inconclusive(stop.reason().to_owned());
    let answer = session.walk(Call { caller, ..call }, 1).await;
    session.forgive();
    let page = answer.map_err(unusable)?.first;
    match page.obstacle().filter(|_| !is_denial(&page)) {
        Some(stop) => Err(unusable(stop)),
        None => Ok(page),
    }
}

fn is_denial(page: &Page) -> bool {
    matches!(page.status, 401 | 403)
}
