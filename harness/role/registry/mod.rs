//! Judges a registry: survey it, play every scenario, then conclude the response rules.

pub mod answer;
mod bench;
pub mod call;
pub mod check;
mod data;
pub mod evidence;
pub mod expect;
pub mod facts;
pub mod federation;
pub mod golden;
mod index;
mod known;
pub mod load;
mod play;
mod queries;
pub mod scenario;
pub mod seeding;
pub mod session;
pub mod survey;
pub mod terms;
mod wrapper;

use anyhow::Result;
use url::Url;

use self::bench::Bench;
pub use self::data::Data;
use self::data::{outside, response_cases};
use self::play::{Setting, play};
use self::scenario::Scenario;
use self::seeding::Seeding;
use self::session::{Registry, Session};
use self::survey::Surveyor;
use crate::mocks::peer::Peer;
use crate::record::{Profile, Record, Stop};
use crate::runner::{Run, Scope};
use crate::transport::Transport;
use crate::transport::adapter::Adapter;

/// How many requests are under way at once, unless the user says otherwise.
pub const CONCURRENCY: u16 = 8;
pub const NOTHING_FOUND: &str =
    "no search returned a result to judge; name something that the registry holds with --query";

pub struct Options {
    pub base: Url,
    pub data: Data,
    /// Texts that the user knows to find something.
    pub queries: Vec<String>,
    pub concurrency: usize,
    pub has_credentials: bool,
    pub seeding: Option<Seeding>,
    /// The operator's word that it verifies trust manifests.
    pub verifies: bool,
    /// Our stub, which the registry is said to have as a peer.
    pub peer: Option<Peer>,
    /// Carries searches to the registry's MCP or A2A wrapper.
    pub wrapper: Option<Box<dyn Adapter>>,
}

impl Options {
    /// A black-box run without credentials.
    pub fn new(base: Url, data: Data) -> Self {
        Self {
            base,
            data,
            queries: Vec::new(),
            concurrency: CONCURRENCY.into(),
            has_credentials: false,
            seeding: None,
            verifies: false,
            peer: None,
            wrapper: None,
        }
    }
}

pub async fn run(mut run: Run, mut options: Options, transport: &dyn Transport) -> Result<Record> {
    // Listing the cases makes the probes of every edition.
    if run.plan.selection.has_globs() {
        run.plan.selection.check(options.data.cases()?.iter())?;
    }
    for name in options.data.scenarios.iter().flat_map(Scenario::headers) {
        transport.keep_header(name);
    }
    let replay_log = run.replay_log.clone();
    options.has_credentials = replay_log.see("credentials", || options.has_credentials);
    let peer_address = replay_log.see("peer", || options.peer.as_ref().map(Peer::address));
    let seeding = options.seeding.take();
    let adapter = options.wrapper.take();
    let registry = Registry {
        base: &options.base,
        transport,
    };
    let mut session = Session::new(registry, "seeding", run.judgement());
    let seeded = match seeding {
        Some(seeding) => Some(seeding::seed(seeding, &mut run, &mut session).await?),
        None => None,
    };
    let known = seeded
        .as_ref()
        .and_then(|seeded| seeded.known.as_ref().ok());
    let mut surveyor = Surveyor {
        run: &run,
        registry,
        concurrency: options.concurrency,
        exchanges: session.exchanges,
        responses: session.responses,
    };
    let survey = surveyor.survey(&options.queries, known).await;
    let Surveyor {
        exchanges,
        responses,
        ..
    } = surveyor;
    run.keep(exchanges);
    survey
        .observations()
        .into_iter()
        .for_each(|line| run.observe(line));

    for case in seeding::ingestion_cases() {
        run.leave_out(
            &case,
            "needs a crawl of our publisher: see --publish-listen",
        );
    }
    let mut bench = Bench {
        needs_traffic: response_cases()
            .iter()
            .any(|case| run.plan.selection.includes(&case.id)),
        run,
        registry,
        survey: &survey,
        known,
        responses,
        concurrency: options.concurrency,
    };
    play_scenarios(&mut bench, &options).await;
    golden::play(&mut bench, &options.data.golden).await;
    seeding::held::play(&mut bench).await?;
    seeding::trust::play(&mut bench, options.verifies).await;
    let (vectors, peer) = (&options.data.federation, options.peer.as_ref());
    let unreached = federation::play(&mut bench, vectors, peer_address, peer).await;
    wrapper::play(&mut bench, adapter, &options.queries).await;

    let Bench {
        mut run, responses, ..
    } = bench;
    let nothing_found = survey.obstacle.is_none() && survey.index.broadest().is_none();
    let unseen = "no response fell under this rule".to_owned();
    let unseen = if nothing_found {
        Stop::Inconclusive(unseen)
    } else {
        Stop::Skipped(unseen)
    };
    run.conclude_rules(
        &response_cases(),
        &responses,
        survey.obstacle.as_ref().unwrap_or(&unseen),
    );

    let profile = match (peer_address, &seeded) {
        (Some(_), _) => Profile::Federated,
        (None, Some(_)) => Profile::Seeded,
        (None, None) => Profile::BlackBox,
    };
    Ok(run.finish(Scope {
        target: options.base.to_string(),
        profile,
        missing_core: survey
            .setback
            .clone()
            .or(nothing_found.then(|| NOTHING_FOUND.to_owned()))
            .or(unreached),
        outside: &outside,
    }))
}

async fn play_scenarios<'a>(bench: &mut Bench<'a>, options: &'a Options) {
    let mut chosen: Vec<_> = options
        .data
        .scenarios
        .iter()
        .map(|scenario| (scenario, scenario.case()))
        .collect();
    chosen.retain(|(_, case)| bench.takes(case));
    let setting = Setting {
        survey: bench.survey,
        has_credentials: options.has_credentials,
        live: bench.known.is_none(),
    };
    let jobs = chosen
        .iter()
        .map(|(scenario, case)| play(scenario, setting, bench.attempt(case)));
    let played = bench.run.schedule(jobs, bench.concurrency).await;
    for ((_, case), ((attempt, ended), time)) in chosen.iter().zip(played) {
        bench.conclude(case, attempt, ended, time);
    }
}
