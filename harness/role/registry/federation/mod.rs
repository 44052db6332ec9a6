//! Plays the federation vectors against a registry that has our stub as a peer (ruling A51).
//!
//! A control goes first and shows that the registry can reach the peer. Without it, a peer that
//! gets no request would prove nothing.

mod credentials;
mod judge;
pub mod union;
pub mod vector;

use std::cell::{Cell, OnceCell};
use std::net::SocketAddr;
use std::time::Duration;

use futures_util::StreamExt as _;
use futures_util::stream::FuturesUnordered;
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use self::judge::FederatedSearch;
use self::vector::{Request, Vector};
use super::answer::Answer;
use super::call::{Call, as_text};
use super::facts::Facts;
use super::matches::Scope;
use super::model::Model;
use super::session::Session;
use super::target::Target;
use crate::mocks::peer::{self, Behaviour, Echo, Heard, Peer};
use crate::record::{Header, Stop};
use crate::runner::{Case, Job, Run, Trial};
use crate::transport::ReplayLog;

const CONTROL: &str = "federation/peer/auto/control";
/// How long after its answer a registry is still watched for a request to the peer.
const SETTLING: Duration = Duration::from_millis(300);

/// The number, body and headers of a query that a circular peer had us send.
type SentBack = (usize, Value, Vec<Header>);

/// What every vector of a run shares.
struct Federation<'a> {
    target: Target<'a>,
    /// `None` in a replay.
    peer: Option<&'a Peer>,
    port: u16,
    replay_log: ReplayLog,
    seed: u64,
    /// Set once the control has run: the first request of it that reached the peer, if any.
    control: OnceCell<Option<Heard>>,
    has_merged: Cell<bool>,
}

/// How far the registry was seen to federate.
#[derive(Default)]
pub struct Reach {
    /// The gap, if no request reached the peer.
    pub unreached: Option<String>,
    /// Whether an entry of the peer was in an answer. `None` if the control did not reach it.
    pub merged: Option<bool>,
}

/// The cases that are no vectors.
pub fn own_cases() -> [Case; 3] {
    [
        credentials::case(),
        union::whole_case(),
        union::paged_case(),
    ]
}

pub async fn play(
    run: &mut Run,
    target: Target<'_>,
    vectors: &[Vector],
    address: Option<SocketAddr>,
    peer: Option<&Peer>,
) -> Reach {
    let Some(address) = address else {
        let cases = vectors.iter().map(Vector::case).chain(own_cases());
        for case in cases.filter(|case| case.holds_in(target.edition)) {
            run.leave_out(&case, "needs a peer of ours: pass --peer-listen");
        }
        return Reach::default();
    };
    let federation = Federation {
        target,
        peer,
        port: address.port(),
        replay_log: run.replay_log.clone(),
        seed: run.plan.seed,
        control: OnceCell::new(),
        has_merged: Cell::new(
            target
                .model
                .matches
                .keys()
                .any(|it| matches!(it, Scope::Merged(_))),
        ),
    };
    let jobs = vectors.iter().map(|vector| job(vector, &federation));
    let own = [
        credentials::job(run, target, peer),
        union::whole_job(target),
        union::paged_job(run, target, peer),
    ];
    let jobs = jobs.chain(own.map(|job| job.in_stage(1)));
    run.execute(jobs, target.concurrency).await;
    let reached = federation.control.get().map(Option::is_some);
    let is_unreached = reached == Some(false) && target.model.obstacle.is_none();
    Reach {
        unreached: is_unreached.then(|| format!(
            "no search under `auto` reached our peer; configure http://{address} as a peer of the registry"
        )),
        merged: (reached == Some(true)).then_some(federation.has_merged.get()),
    }
}

fn job<'a>(vector: &'a Vector, federation: &'a Federation<'a>) -> Job<'a> {
    let is_control = vector.id == CONTROL;
    let job = (federation.target).job(vector.case(), async move |session, trial| {
        let mut heard = Vec::new();
        let ended = play_one(vector, federation, session, trial, &mut heard).await;
        if is_control {
            federation.control.get_or_init(|| heard.into_iter().next());
        }
        ended
    });
    // A registry that one case has hung could spoil the next, so the worst peers come last.
    match vector.peer {
        _ if is_control => job.prerequisite(),
        Behaviour::Honest | Behaviour::ShortPages | Behaviour::Empty => job.in_stage(1),
        Behaviour::Dead | Behaviour::Malformed { .. } => job.in_stage(2),
        Behaviour::Circular | Behaviour::Slow | Behaviour::Dripping => job.in_stage(3),
    }
}

async fn play_one(
    vector: &Vector,
    federation: &Federation<'_>,
    session: &mut Session<'_>,
    trial: &mut Trial,
    heard: &mut Vec<Heard>,
) -> Result<(), Stop> {
    let (model, replay_log) = (federation.target.model, &federation.replay_log);
    let route = federation.control.get().and_then(Option::as_ref);
    let canary = peer::canary(federation.seed, &vector.id);
    let text = ready(vector, model, route.is_some())?;
    let vector = vector.filled(&canary, text, federation.target.edition);
    let vector = vector.map_err(|error| Stop::Error(error.to_string()))?;
    let call = match &vector.request {
        Request::Explore(body) => Call::explore(body.clone()),
        Request::Get { path, control, .. } => {
            let facts = Facts { model, term: None };
            let get = |path: &str| Ok(Call::get(&as_text(&facts.fill(&path.into())?)));
            let page = session.walk(get(control)?, 1).await?.first;
            page.unobstructed()?;
            if page.status != 200 {
                let reason = format!("the control request got status {}", page.status);
                return Err(Stop::Inconclusive(reason));
            }
            get(path)?
        }
        // The body is sent as it is written, even if it has no `federation`.
        Request::Search(body) => Call {
            members: body.clone(),
            ..Call::search(body.clone())
        },
    };
    let (behaviour, entries) = (vector.peer.clone(), vector.entries.clone());
    let cast = federation
        .peer
        .map(|peer| peer.add_case(&canary, behaviour, entries));
    let (part, echoes) = cast.unzip();
    let echoes = echoes.unwrap_or_else(|| unbounded_channel().1);
    let answer = converse(&vector, call, federation, session, echoes).await;
    if vector.expect.asked == Some(false) {
        replay_log.pause(SETTLING).await;
    }
    let listen = || part.as_ref().map(|part| part.heard()).unwrap_or_default();
    *heard = replay_log.see(&format!("heard/{}", vector.id), listen);

    if answer
        .as_ref()
        .is_ok_and(|it| vector.held().any(|held| it.identifiers().contains(held)))
    {
        federation.has_merged.set(true);
    }
    let last = session.exchanges.last();
    if vector.expect.survives && !heard.is_empty() {
        return judge::survival(&vector.peer, last, answer, heard, trial);
    }
    let search = FederatedSearch {
        vector: &vector,
        answer: &answer?,
        model,
        heard,
        route,
        port: federation.port,
    };
    search.judge(trial)
}

/// Why the vector cannot be played, or else the text that finds the registry's own entries.
fn ready<'a>(vector: &Vector, model: &'a Model, reached: bool) -> Result<&'a str, Stop> {
    model.reachable()?;
    model.search.clone()?;
    if let Request::Explore(_) = vector.request {
        model.explore.clone()?;
    }
    let reason = match model.index.broadest() {
        _ if !reached && vector.id != CONTROL => "the control did not reach our peer",
        None if vector.needs_text() => "no search returned a result; see --query",
        found => return Ok(found.map_or("", |(text, _)| text)),
    };
    Err(Stop::Inconclusive(reason.to_owned()))
}

/// Sends the call, and meanwhile each query that a circular peer wants sent back.
async fn converse(
    vector: &Vector,
    call: Call,
    federation: &Federation<'_>,
    session: &mut Session<'_>,
    mut echoes: UnboundedReceiver<Echo>,
) -> Result<Answer, Stop> {
    let (registry, replay_log) = (federation.target.registry, &federation.replay_log);
    // Our own peer may be why no answer came, so that must not count against other cases.
    let forgive = || {
        if vector.expect.survives {
            registry.transport.forgive();
        }
    };
    let blank = session.responses.fork();
    let send_back = async |query: SentBack, echo: Option<Echo>| {
        let (number, body, headers) = query.clone();
        let name = format!("{}/echo-{number}", vector.id);
        let mut session = Session::new(registry, federation.target.model, &name, blank.fork());
        let mut call = Call::search(body);
        call.headers = headers;
        // The result is not needed: the session keeps the exchange.
        let _ = session.walk(call, 1).await;
        forgive();
        drop(echo);
        (query, session)
    };
    let (mut under_way, mut done) = (FuturesUnordered::new(), Vec::new());
    let answer = {
        let mut walk = std::pin::pin!(session.walk(call, vector.pages.unwrap_or(1)));
        loop {
            tokio::select! {
                answer = &mut walk => break answer,
                Some(echo) = echoes.recv() => {
                    let number = under_way.len() + done.len() + 1;
                    let query = (number, echo.body.clone(), echo.headers.clone());
                    under_way.push(send_back(query, Some(echo)));
                }
                Some(echoed) = under_way.next() => done.push(echoed),
            }
        }
    };
    forgive();
    let queries = || done.iter().map(|(query, _)| query.clone()).collect();
    let queries: Vec<SentBack> = replay_log.see(&format!("echoes/{}", vector.id), queries);
    // Only a replay has any left to send.
    for query in queries.into_iter().skip(done.len()) {
        done.push(send_back(query, None).await);
    }
    for (_, echoed) in done {
        session.responses.merge(echoed.responses);
        session.review.merge(echoed.review);
        session.exchanges.splice(..0, echoed.exchanges);
    }
    answer
}
