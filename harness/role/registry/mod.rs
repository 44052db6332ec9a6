//! Judges a registry: survey it, run each family of cases, then conclude the response rules.

pub mod answer;
pub mod assertion;
pub mod call;
pub mod check;
mod data;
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
mod target;
pub mod terms;
mod wrapper;

use anyhow::Result;
use url::Url;

pub use self::data::Data;
use self::data::{outside, response_cases};
use self::scenario::Scenario;
use self::seeding::Seeding;
use self::session::{Registry, Session};
use self::survey::Surveyor;
use self::target::Target;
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
    /// Whether the operator says that it verifies trust manifests.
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
    run.check_selection(|| options.data.cases())?;
    run.judge_responses_by(&response_cases());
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
    let known = seeded.as_ref().and_then(|it| it.known.as_ref().ok());
    run.keep(session.exchanges);
    run.responses = session.responses;
    let mut surveyor = Surveyor::new(&run, registry, options.concurrency);
    let survey = surveyor.survey(&options.queries, known).await;
    let (exchanges, responses) = (surveyor.exchanges, surveyor.responses);
    run.responses = responses;
    run.keep(exchanges);
    for line in survey.observations() {
        run.observe(line);
    }
    for case in seeding::ingestion_cases() {
        let reason = "needs a crawl of our publisher: see --publish-listen";
        run.leave_out(&case, reason);
    }

    let target = Target {
        registry,
        survey: &survey,
        known,
        edition: run.plan.edition,
        concurrency: options.concurrency,
    };
    let (data, peer) = (&options.data, options.peer.as_ref());
    let scenarios = data.scenarios.iter();
    let jobs = scenarios.map(|scenario| play::job(target, scenario, options.has_credentials));
    run.execute(jobs, options.concurrency).await;
    golden::play(&mut run, target, &data.golden).await;
    seeding::held::play(&mut run, target).await?;
    seeding::trust::play(&mut run, target, options.verifies).await;
    let unreached = federation::play(&mut run, target, &data.federation, peer_address, peer).await;
    wrapper::play(&mut run, target, adapter, &options.queries).await;

    let nothing_found = survey.obstacle.is_none() && survey.index.broadest().is_none();
    let unseen = "no response fell under this rule".to_owned();
    let unseen = if nothing_found {
        Stop::Inconclusive(unseen)
    } else {
        Stop::Skipped(unseen)
    };
    let unseen = survey.obstacle.as_ref().unwrap_or(&unseen);
    run.conclude_rules(&response_cases(), &run.responses.clone(), unseen);

    let profile = match (peer_address, &seeded) {
        (Some(_), _) => Profile::Federated,
        (None, Some(_)) => Profile::Seeded,
        (None, None) => Profile::BlackBox,
    };
    let nothing_found = nothing_found.then(|| NOTHING_FOUND.to_owned());
    Ok(run.finish(Scope {
        target: options.base.to_string(),
        profile,
        missing_core: survey.setback.or(nothing_found).or(unreached),
        outside: &outside,
    }))
}
