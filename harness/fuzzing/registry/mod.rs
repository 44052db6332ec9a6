//! Fuzzes a registry: survey it, send the sweep and then random requests, and shrink what goes wrong.
//!
//! The record keeps the exchanges of the finds and no others, however long the campaign.

mod examine;
mod flaw;
mod learn;
mod passes;
mod report;
mod request;
mod shape;
mod triage;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::time::Duration;

use arbitrary::Unstructured;
use futures_util::StreamExt as _;
use serde_json::json;
use url::Url;

use self::examine::{CONTEXT, Examined, NO_5XX, OBEYS, RegistryTester, SCALAR, requests};
use self::request::FuzzRequest;
use self::triage::{Find, Halt, Triage};
use crate::catalogue::Req;
use crate::fuzzing::{Budget, entropy};
use crate::generate::request::{Vocabulary, draft, refusable, sweep};
use crate::generate::{Intent, Kind};
use crate::record::{Exchange, Profile, Record, Redactor, Stop, quote};
use crate::role::registry::NOTHING_FOUND;
use crate::role::registry::model::{BLANK, Model};
use crate::role::registry::session::Registry;
use crate::role::registry::survey::{Texts, survey};
use crate::role::registry::traffic::Traffic;
use crate::rules::response;
use crate::runner::{Case, Run, Scope, Trial};
use crate::transport::{Transport, interrupt};

/// How many cases are sent before their answers are looked into.
const BATCH: usize = 64;
/// A run is incomplete if more than one case in this many proved nothing.
const TOLERATED_LOSS: usize = 10;

pub struct Options {
    pub base: Url,
    /// Texts that the user knows to find something.
    pub queries: Vec<String>,
    pub concurrency: usize,
    pub budget: Budget,
    pub secrets: Redactor,
}

/// A scenario file that shows one find.
pub struct ScenarioFile {
    /// The find's case in the record.
    pub id: String,
    pub text: String,
}

#[derive(Default)]
struct Tally {
    cases: usize,
    accepted: usize,
    /// The cases that proved nothing, and why the first did not.
    lost: usize,
    loss: Option<String>,
    exercised: BTreeSet<Req>,
    /// The last case that got an answer.
    answered: Option<Exchange>,
}

pub async fn run(
    mut run: Run,
    options: &Options,
    transport: &dyn Transport,
) -> (Record, Vec<ScenarioFile>) {
    let registry = Registry {
        base: &options.base,
        transport,
        replay_log: &run.replay_log.clone(),
        turns: &Default::default(),
    };
    let mut traffic = Traffic {
        run: &mut run,
        registry,
        model: &BLANK,
        review: &Default::default(),
        concurrency: options.concurrency,
    };
    let texts = Texts {
        own: &options.queries,
        ..Texts::default()
    };
    let model = survey(&mut traffic, texts, None).await;
    let surveyed = run.take_exchanges();
    let mut files = Vec::new();
    if let Some(obstacle) = &model.obstacle {
        run.keep(surveyed);
        run.gap(obstacle.reason());
    } else {
        let tester = RegistryTester {
            registry,
            model: &model,
            edition: run.plan.edition,
            sent: Cell::new(requests(&surveyed)),
        };
        files = campaign(&mut run, &tester, options).await;
    }
    let record = run.finish(Scope {
        target: options.base.to_string(),
        profile: Profile::FuzzRegistry,
        missing_core: None,
        outside: &|_| None,
    });
    (record, files)
}

async fn campaign(
    run: &mut Run,
    tester: &RegistryTester<'_>,
    options: &Options,
) -> Vec<ScenarioFile> {
    let model = tester.model;
    let words = learn::vocabulary(tester, &options.secrets).await;
    let control = json!({"query": {"text": words.texts.first()}, "pageSize": 1});
    let mut triage = Triage::new(tester, FuzzRequest::new(Kind::Search, control.into(), true));
    let mut tally = Tally::default();
    let sweep = fixed(model, &words);
    let generate = |index: u64| match sweep.get(index as usize) {
        Some(request) => Some(request.clone()),
        None => random(run, model, &words, index - sweep.len() as u64),
    };
    let halt = fuzz(run, tester, generate, options, &mut triage, &mut tally).await;

    let (cases, sent, accepted) = (tally.cases, tester.sent.get(), tally.accepted);
    for line in model.observations() {
        run.observe(line);
    }
    run.observe(format!(
        "Cases: {cases}, of which {accepted} got 200. Requests, with the survey and shrinking: {sent}."
    ));
    let (swept, all) = (cases.min(sweep.len()), sweep.len());
    run.observe(format!(
        "Sweep: {swept} of its {all} requests were sent, before any random one."
    ));
    if let Err(halt) = halt {
        halted(run, &mut triage, halt, &tally);
    } else if interrupt::is_raised() {
        run.gap(interrupt::MESSAGE);
    } else if let Err(stop) = &model.search {
        run.gap(stop.reason());
    } else if model.index.broadest().is_none() {
        run.gap(NOTHING_FOUND);
    } else if accepted == 0 {
        run.gap("no generated request got a 200; raise --cases or --time");
    }
    if let Some(loss) = &tally.loss {
        let line = format!("{} of the cases proved nothing ({loss})", tally.lost);
        if tally.lost * TOLERATED_LOSS > cases {
            run.gap(&line);
        } else {
            run.observe(format!("{line}."));
        }
    }
    if triage.overflow > 0 {
        let count = triage.overflow;
        run.gap(&format!(
            "the list of finds was full for {count} more cases"
        ));
    }
    conclude(run, triage.finds, &tally.exercised)
}

async fn fuzz(
    run: &Run,
    tester: &RegistryTester<'_>,
    generate: impl Fn(u64) -> Option<FuzzRequest>,
    options: &Options,
    triage: &mut Triage<'_>,
    tally: &mut Tally,
) -> Result<(), Halt> {
    let progress = &run.plan.progress;
    progress.set_position(0);
    progress.set_length(options.budget.cases.unwrap_or(0));
    let mut generated = options.budget.indexes().filter_map(generate).fuse();
    loop {
        // After a request without an answer, no more are sent until the registry is seen to be up.
        let stalled = Cell::new(false);
        let batch = std::iter::from_fn(|| {
            if stalled.get() {
                None
            } else {
                generated.next()
            }
        });
        let send = |request| async {
            let case = tester.examine(request).await;
            stalled.set(stalled.get() || case.obstacle.is_some());
            case
        };
        let batch = futures_util::stream::iter(batch.take(BATCH)).map(send);
        let batch: Vec<Examined> = batch.buffered(options.concurrency).collect().await;
        if batch.is_empty() {
            return triage.try_variants().await;
        }
        // If the registry is gone, an earlier case that is sent again must not get the blame.
        let mut halt = match batch.iter().find(|case| case.obstacle.is_some()) {
            Some(first) => triage.when_alive(first.clone()).await.err(),
            None => None,
        };
        for case in batch {
            tally.cases += 1;
            tally.accepted += usize::from(case.status == 200);
            tally.exercised.extend(&case.exercised);
            let obstacle = case.obstacle.clone();
            if obstacle.is_none() {
                tally.answered = case.exchanges.first().cloned();
            }
            if let Some(halt) = halt.take_if(|_| obstacle.is_some()) {
                return Err(halt);
            }
            if halt.is_none() && !triage.take(case).await? {
                tally.lost += 1;
                tally.loss = tally.loss.take().or(obstacle);
            }
            progress.inc(1);
            progress.set_length(options.budget.cases.unwrap_or(progress.position()));
        }
    }
}

/// The cases that come first under every seed.
fn fixed(model: &Model, words: &Vocabulary) -> Vec<FuzzRequest> {
    let offered = |(kind, _): &(Kind, _)| is_offered(model, *kind);
    let broken = refusable(words).into_iter().filter(offered);
    let broken = broken.map(|(kind, tree)| FuzzRequest::broken(kind, tree));
    let odd = sweep(words).into_iter().filter(offered);
    let odd = odd.map(|(kind, tree)| FuzzRequest::new(kind, tree, false));
    // It gets a 200, so that even the smallest budget shows that the registry can be fuzzed.
    let plain = json!({"query": {"text": words.texts.first()}});
    let plain = FuzzRequest::new(Kind::Search, plain.into(), true);
    [plain].into_iter().chain(broken).chain(odd).collect()
}

fn is_offered(model: &Model, kind: Kind) -> bool {
    match kind {
        Kind::Explore => model.explore.is_ok(),
        Kind::List => model.list.is_ok(),
        _ => model.search.is_ok(),
    }
}

fn random(run: &Run, model: &Model, words: &Vocabulary, index: u64) -> Option<FuzzRequest> {
    let bytes = entropy(run.plan.seed, index);
    let u = &mut Unstructured::new(&bytes);
    // An endpoint that is not offered still gets a few requests, since it has to say so properly.
    let rare = u.int_in_range(0..=19).ok()? == 0;
    let kind = match u.int_in_range(0..=9).ok()? {
        0..=1 if rare || model.explore.is_ok() => Kind::Explore,
        2..=3 if rare || model.list.is_ok() => Kind::List,
        _ => Kind::Search,
    };
    let draft = draft(u, kind, run.plan.edition, words).ok()?;
    Some(match draft.intent {
        Intent::Broken(_) if is_offered(model, kind) => FuzzRequest::broken(kind, draft.tree),
        intent => FuzzRequest::new(kind, draft.tree, intent == Intent::Valid),
    })
}

fn halted(run: &mut Run, triage: &mut Triage<'_>, halt: Halt, tally: &Tally) {
    let (Halt { reason, last }, cases) = (halt, tally.cases);
    let Some(last) = last else {
        return run.gap(&format!("stopped at case {cases}: {reason}"));
    };
    let mut gap = format!("the registry stopped answering at case {cases} ({reason})");
    if last.symptoms.is_empty() {
        // It was gone before this request arrived, so the one before is the suspect.
        if let Some(Exchange { request, id, .. }) = &tally.answered {
            let body = request.body.as_ref().map(|body| &*body.0);
            let body = quote(&String::from_utf8_lossy(body.unwrap_or_default()));
            let url = quote(&request.url);
            gap += &format!(". The last case that it answered is exchange {id}: {url} {body}");
        }
        let answered = tally.answered.iter().cloned();
        run.keep(answered.chain(last.exchanges).collect());
    } else if let Some(find) = triage.add_last(*last) {
        let id = report::case(find).id;
        gap += &format!(". The first request that it left unanswered is that of {id}");
    }
    run.gap(&format!(
        "{gap}. Others may have been under way, unless --concurrency was 1"
    ));
}

/// A case for each find, and one for each rule that was exercised and never broken.
fn conclude(run: &mut Run, finds: Vec<Find>, exercised: &BTreeSet<Req>) -> Vec<ScenarioFile> {
    let mut files = Vec::new();
    let mut broken = Vec::new();
    for find in finds {
        let case = report::case(&find);
        if run.selects(&case.id) {
            let (id, text) = (case.id.clone(), report::scenario(&find, &case));
            files.push(ScenarioFile { id, text });
        }
        let mut trial = Trial::new(run.judgement());
        if let Some(mut finding) = find.example.showing(&find.symptom).cloned() {
            finding.count = find.cases;
            finding.also.clear();
            // The id of a find names its cause, whichever request showed it.
            finding.subjects.clear();
            trial.judgement.add(finding);
        }
        (case.requirements.iter()).for_each(|requirement| trial.judgement.saw(*requirement));
        // One answer may show several finds, and an exchange's id has to be unique.
        let places = trial.judgement.places_mut();
        let rename = |id: &mut String| *id = format!("{}#{}", case.id, number(id));
        places
            .flat_map(|place| &mut place.exchange)
            .for_each(rename);
        trial.exchanges = find.example.exchanges;
        (trial.exchanges.iter_mut()).for_each(|exchange| rename(&mut exchange.id));
        run.conclude(&case, trial, Duration::ZERO);
        broken.extend(case.requirements);
    }
    let mut held = run.judgement();
    exercised.iter().for_each(|rule| held.saw(*rule));
    let rules = [NO_5XX, OBEYS, SCALAR, CONTEXT].into_iter();
    let rules = rules.chain(flaw::REQUIREMENTS);
    let rules = rules.chain(response::REQUIREMENTS.iter().copied());
    let rules = rules.filter(|rule| !broken.contains(rule));
    let cases: Vec<Case> = rules.map(|rule| Case::for_rule("fuzz", rule)).collect();
    let unseen = Stop::Skipped("no response fell under this rule".to_owned());
    run.conclude_rules(&cases, &held, &unseen);
    files
}

fn number(exchange: &str) -> &str {
    exchange.rsplit('#').next().unwrap_or_default()
}
