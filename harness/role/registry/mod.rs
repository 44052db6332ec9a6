//! Judges a registry: survey it, run each family of cases, then conclude the rules that
//! hold for all its traffic.

mod access;
pub mod answer;
pub mod assertion;
pub mod call;
pub mod check;
mod connection;
mod data;
mod exchanges;
pub mod expect;
pub mod facts;
mod faithful;
mod features;
pub mod federation;
mod generated;
pub mod golden;
mod headers;
mod index;
pub mod judge;
mod known;
pub mod load;
mod matches;
pub mod model;
mod play;
mod queries;
mod relevance;
pub mod review;
pub mod scenario;
pub mod seeding;
pub mod session;
mod simpler;
pub mod survey;
mod target;
pub mod terms;
mod topics;
pub mod traffic;
mod wrapper;

use std::cell::RefCell;

use anyhow::Result;
use url::Url;

pub use self::data::Data;
use self::data::{outside, response_cases};
use self::features::Seen;
use self::model::BLANK;
use self::scenario::Scenario;
use self::seeding::Seeding;
use self::session::Registry;
use self::survey::{Texts, survey};
use self::target::Target;
use self::traffic::Traffic;
use crate::mocks::peer::Peer;
use crate::record::{Outcome, Profile, Record, Stop};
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
    run.judge_responses_by(&[response_cases(), exchanges::cases()].concat());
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
        replay_log: &replay_log,
        turns: &Default::default(),
    };
    let review = &RefCell::default();
    let (data, peer, concurrency) = (&options.data, options.peer.as_ref(), options.concurrency);
    let mut traffic = Traffic {
        run: &mut run,
        registry,
        model: &BLANK,
        review,
        concurrency,
    };
    let seeded = match seeding {
        Some(seeding) => Some(seeding::seed(seeding, &mut traffic).await?),
        None => None,
    };
    let known = seeded.as_ref().and_then(|it| it.known.as_ref().ok());
    let has_fixtures = known.is_some_and(|known| known.has_fixtures);
    let texts = Texts {
        own: &options.queries,
        of_vectors: golden::texts(traffic.run, if has_fixtures { &data.golden } else { &[] }),
    };
    let asks_peer = peer_address.is_some()
        && [generated::merged_case(), federation::union::whole_case()]
            .iter()
            .any(|it| traffic.run.will_run(it));
    let mut model = survey(&mut traffic, texts, known).await;
    if asks_peer && model.search.is_ok() {
        federation::union::study(&mut traffic, &mut model, peer).await;
    }
    for line in model.observations() {
        run.observe(line);
    }
    for case in seeding::ingestion::cases() {
        let reason = "needs a crawl of our publisher: see --publish-listen";
        run.leave_out(&case, reason);
    }

    let added = &run.added().clone();
    let target = Target {
        added,
        registry,
        model: &model,
        known,
        review,
        has_credentials: options.has_credentials,
        edition: run.plan.edition,
        concurrency,
    };
    let seed = run.plan.seed;
    let jobs = data
        .scenarios
        .iter()
        .map(|scenario| play::job(target, scenario));
    let jobs = jobs.chain(generated::mistyped::jobs(target, seed));
    let jobs = jobs.chain([
        relevance::job(target, seed),
        generated::merged_job(&run, target),
    ]);
    run.execute(jobs, concurrency).await;
    golden::play(&mut run, target, &data.golden).await;
    seeding::held::play(&mut run, target).await?;
    seeding::trust::play(&mut run, target, options.verifies).await;
    if exchanges::cases().iter().any(|case| run.selects(&case.id)) {
        generated::send(&mut run, target, peer_address.is_some()).await;
    }
    let reach = federation::play(&mut run, target, &data.federation, peer_address, peer).await;
    wrapper::play(&mut run, target, adapter, &options.queries).await;
    let failed_terms = exchanges::conclude(&mut run, target).await;
    run.execute([connection::job(target)], 1).await;
    access::play(&mut run, target).await;

    let nothing_found = model.obstacle.is_none() && model.index.broadest().is_none();
    let unseen = "no response fell under this rule".to_owned();
    let unseen = if nothing_found {
        Stop::Inconclusive(unseen)
    } else {
        Stop::Skipped(unseen)
    };
    let unseen = model.obstacle.as_ref().unwrap_or(&unseen);
    run.conclude_rules(&response_cases(), &run.responses.clone(), unseen);

    let profile = match (peer_address, &seeded) {
        (Some(_), _) => Profile::Federated,
        (None, Some(_)) => Profile::Seeded,
        (None, None) => Profile::BlackBox,
    };
    let nothing_found = nothing_found.then(|| NOTHING_FOUND.to_owned());
    let seen = Seen {
        model: &model,
        results: run.results().filter(|it| !it.added).collect(),
        failed_terms,
        merged: reach.merged,
    };
    let (features, lacks) = (seen.features(), seen.lacks());
    let missing_core = model.setback.or(nothing_found).or(reach.unreached);
    // A run of chosen cases claims nothing about the rest. After a failure, a gap would only keep a
    // baseline from waiving it.
    let has_failed = run
        .results()
        .any(|it| it.outcome == Outcome::Fail && !it.added);
    if missing_core.is_none() && !has_failed && run.plan.selection.only.is_empty() {
        lacks.iter().for_each(|gap| run.gap(gap));
    }
    let record = run.finish(Scope {
        target: options.base.to_string(),
        profile,
        missing_core,
        outside: &outside,
    });
    Ok(Record { features, ..record })
}
