//! Plays the federation vectors against a registry that has our stub as a peer (ruling A51).
//!
//! A peer that hears nothing proves nothing unless it can be reached, so a control goes first.

mod judge;
pub mod vector;

use std::net::SocketAddr;
use std::time::Duration;

use futures_util::StreamExt as _;
use futures_util::stream::FuturesUnordered;
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use self::judge::Seen;
use self::vector::{Request, Vector};
use super::answer::Answer;
use super::bench::{Attempt, Bench};
use super::call::{Call, as_text};
use super::facts::Facts;
use super::session::{Registry, Session};
use super::survey::Survey;
use crate::mocks::peer::{self, Behaviour, Echo, Heard, Peer};
use crate::record::{Header, Stop};
use crate::transport::ReplayLog;

const CONTROL: &str = "federation/peer/auto/control";
/// How long after its answer a registry is still watched for a request to the peer.
const SETTLING: Duration = Duration::from_millis(300);

/// The number, body and headers of a query that a circular peer had us send.
type SentBack = (usize, Value, Vec<Header>);

#[derive(Clone, Copy)]
struct Setting<'a> {
    /// `None` in a replay.
    peer: Option<&'a Peer>,
    port: u16,
    replay_log: &'a ReplayLog,
    registry: Registry<'a>,
    survey: &'a Survey,
    seed: u64,
    /// How the control reached the peer.
    route: Option<&'a Heard>,
}

/// Returns the part of the federated profile's core that is missing, if any.
pub async fn play(
    bench: &mut Bench<'_>,
    vectors: &[Vector],
    address: Option<SocketAddr>,
    peer: Option<&Peer>,
) -> Option<String> {
    let Some(address) = address else {
        let edition = bench.run.plan.edition;
        let cases = vectors.iter().map(Vector::case);
        for case in cases.filter(|case| case.holds_in(edition)) {
            let reason = "needs a peer of ours: pass --peer-listen";
            bench.run.leave_out(&case, reason);
        }
        return None;
    };
    let mut chosen: Vec<&Vector> = vectors.iter().collect();
    chosen.retain(|vector| bench.takes(&vector.case()));
    if chosen.is_empty() {
        return None;
    }
    chosen.retain(|vector| vector.id != CONTROL);
    let replay_log = bench.run.replay_log.clone();
    let mut setting = Setting {
        peer,
        port: address.port(),
        replay_log: &replay_log,
        registry: bench.registry,
        survey: bench.survey,
        seed: bench.run.plan.seed,
        route: None,
    };
    let control: Vec<&Vector> = vectors.iter().filter(|one| one.id == CONTROL).collect();
    let heard = play_all(bench, &control, setting).await;
    setting.route = heard.first();

    // A registry that one case has hung could spoil the next, so the worst peers come last.
    for harm in 0..=2 {
        let mut round = chosen.clone();
        round.retain(|vector| harm_of(&vector.peer) == harm);
        play_all(bench, &round, setting).await;
    }
    (heard.is_empty() && bench.survey.obstacle.is_none()).then(|| {
        format!(
            "no search under `auto` reached our peer; configure http://{address} as a peer of the registry"
        )
    })
}

fn harm_of(peer: &Behaviour) -> u8 {
    match peer {
        Behaviour::Honest | Behaviour::Empty => 0,
        Behaviour::Dead | Behaviour::Malformed { .. } => 1,
        Behaviour::Circular | Behaviour::Slow | Behaviour::Dripping => 2,
    }
}

/// Returns what the peer heard.
async fn play_all(bench: &mut Bench<'_>, vectors: &[&Vector], setting: Setting<'_>) -> Vec<Heard> {
    let jobs = vectors.iter().map(|vector| {
        let mut attempt = bench.attempt(&vector.case());
        async move {
            let mut heard = Vec::new();
            let ended = play_one(vector, setting, &mut attempt, &mut heard).await;
            (attempt, ended, heard)
        }
    });
    let played = bench.run.schedule(jobs, bench.concurrency).await;
    let mut all = Vec::new();
    for (vector, ((attempt, ended, heard), time)) in vectors.iter().zip(played) {
        bench.conclude(&vector.case(), attempt, ended, time);
        all.extend(heard);
    }
    all
}

async fn play_one(
    vector: &Vector,
    setting: Setting<'_>,
    attempt: &mut Attempt<'_>,
    heard: &mut Vec<Heard>,
) -> Result<(), Stop> {
    let canary = peer::canary(setting.seed, &vector.id);
    let text = ready(vector, setting)?;
    let vector = vector.filled(&canary, text, attempt.evidence.judgement.edition());
    let vector = vector.map_err(|error| Stop::Error(error.to_string()))?;
    let call = match &vector.request {
        Request::Explore(body) => Call::explore(body.clone()),
        Request::Get { path, control, .. } => {
            let facts = Facts {
                survey: setting.survey,
                term: None,
            };
            let get = |path: &str| Ok(Call::get(&as_text(&facts.fill(&path.into())?)));
            let page = attempt.session.send(&get(control)?).await?;
            page.obstacle().map_or(Ok(()), Err)?;
            if page.status != 200 {
                let doubt = format!("the control request got status {}", page.status);
                return Err(Stop::Inconclusive(doubt));
            }
            get(path)?
        }
        // As it is written, even with no mode.
        Request::Search(body) => Call {
            members: body.clone(),
            ..Call::search(body.clone())
        },
    };
    let (behaviour, entries) = (vector.peer.clone(), vector.entries.clone());
    let cast = setting
        .peer
        .map(|peer| peer.cast(&canary, behaviour, entries));
    let (part, echoes) = cast.unzip();
    let echoes = echoes.unwrap_or_else(|| unbounded_channel().1);
    let answer = converse(&vector, call, setting, &mut attempt.session, echoes).await;
    if vector.expect.asked == Some(false) {
        setting.replay_log.pause(SETTLING).await;
    }
    let listen = || part.as_ref().map(|part| part.heard()).unwrap_or_default();
    *heard = setting
        .replay_log
        .see(&format!("heard/{}", vector.id), listen);

    let last = attempt.session.exchanges.last();
    if vector.expect.survives && !heard.is_empty() {
        return judge::survival(&vector.peer, last, answer, heard, &mut attempt.evidence);
    }
    let seen = Seen {
        vector: &vector,
        answer: &answer?,
        index: &setting.survey.index,
        heard,
        route: setting.route,
        port: setting.port,
    };
    seen.judge(&mut attempt.evidence)
}

/// Why the vector cannot be played, or else the text that finds the registry's own entries.
fn ready<'a>(vector: &Vector, setting: Setting<'a>) -> Result<&'a str, Stop> {
    let survey = setting.survey;
    survey.obstacle.clone().map_or(Ok(()), Err)?;
    survey.search.clone()?;
    if let Request::Explore(_) = vector.request {
        survey.explore.clone()?;
    }
    let doubt = match survey.index.broadest() {
        _ if setting.route.is_none() && vector.id != CONTROL => {
            "the control did not reach our peer"
        }
        None if vector.needs_text() => "no search returned a result; see --query",
        found => return Ok(found.map_or("", |(text, _)| text)),
    };
    Err(Stop::Inconclusive(doubt.to_owned()))
}

/// Sends the call, and meanwhile each query that a circular peer wants sent back.
async fn converse(
    vector: &Vector,
    call: Call,
    Setting {
        registry,
        replay_log,
        ..
    }: Setting<'_>,
    session: &mut Session<'_>,
    mut echoes: UnboundedReceiver<Echo>,
) -> Result<Answer, Stop> {
    // Our own peer may be why no answer came, so that must not count against other cases.
    let excuse = || {
        if vector.expect.survives {
            registry.transport.forgive();
        }
    };
    let blank = session.responses.fork();
    let send_back = async |query: SentBack, echo: Option<Echo>| {
        let (number, body, headers) = query.clone();
        let name = format!("{}/echo-{number}", vector.id);
        let mut session = Session::new(registry, &name, blank.fork());
        let mut call = Call::search(body);
        call.headers = headers;
        // How it ends stands in the session's exchanges.
        let _ = session.send(&call).await;
        excuse();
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
    excuse();
    let queries = || done.iter().map(|(query, _)| query.clone()).collect();
    let queries: Vec<SentBack> = replay_log.see(&format!("echoes/{}", vector.id), queries);
    // Only a replay has any left to send.
    for query in queries.into_iter().skip(done.len()) {
        done.push(send_back(query, None).await);
    }
    for (_, echoed) in done {
        session.responses.merge(echoed.responses);
        session.exchanges.splice(..0, echoed.exchanges);
    }
    answer
}
