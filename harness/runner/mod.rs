//! The one runner. It knows no role: it selects, schedules, collects and reaches a verdict.

mod case;
mod selection;
mod verdict;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use futures_util::StreamExt as _;
use indicatif::ProgressBar;
use time::OffsetDateTime;

pub use case::{Case, Trial};
pub use selection::Selection;
pub use verdict::Scope;

use crate::catalogue::{Edition, Req};
use crate::record::{CaseResult, ERROR_GAP, Exchange, Judgement, Outcome, Stop};
use crate::transport::ReplayLog;

/// What the user asked of a run, whatever it tests.
#[derive(Clone)]
pub struct Plan {
    pub edition: Edition,
    pub selection: Selection,
    pub strict: bool,
    pub seed: u64,
    pub started_at: OffsetDateTime,
    /// The flags as the record shows them.
    pub settings: BTreeMap<String, Vec<String>>,
    pub progress: ProgressBar,
}

/// A run under way.
pub struct Run {
    pub plan: Plan,
    pub replay_log: ReplayLog,
    started: Instant,
    results: Vec<CaseResult>,
    exchanges: Vec<Exchange>,
    gaps: Vec<String>,
    observations: Vec<String>,
    /// Why a requirement may end up untested: the first reason given for it.
    excuses: BTreeMap<Req, String>,
    /// By `--only` glob: why a case that it asks for was left out.
    unmet: BTreeMap<String, String>,
    partial: bool,
}

impl Run {
    pub fn new(plan: Plan) -> Self {
        Self::replaying(plan, ReplayLog::default())
    }

    pub fn replaying(plan: Plan, replay_log: ReplayLog) -> Self {
        Self {
            plan,
            replay_log,
            started: Instant::now(),
            results: Vec::new(),
            exchanges: Vec::new(),
            gaps: Vec::new(),
            observations: Vec::new(),
            excuses: BTreeMap::new(),
            unmet: BTreeMap::new(),
            partial: false,
        }
    }

    pub fn judgement(&self) -> Judgement {
        Judgement::new(self.plan.edition)
    }

    /// Runs jobs, `concurrency` at a time, and returns their results in the order given.
    pub async fn schedule<T>(
        &self,
        jobs: impl IntoIterator<Item = impl Future<Output = T>>,
        concurrency: usize,
    ) -> Vec<(T, Duration)> {
        let progress = &self.plan.progress;
        let timed = jobs.into_iter().enumerate().map(|(order, job)| async move {
            let started = Instant::now();
            let done = job.await;
            progress.inc(1);
            (order, (done, started.elapsed()))
        });
        let timed: Vec<_> = timed.collect();
        progress.inc_length(timed.len() as u64);
        let done = futures_util::stream::iter(timed).buffer_unordered(concurrency.max(1));
        let done: BTreeMap<usize, (T, Duration)> = done.collect().await;
        done.into_values().collect()
    }

    /// Records how a case ended. Of one that the user left out, only the traffic is kept.
    pub fn conclude(&mut self, case: &Case, mut trial: Trial, time: Duration) {
        let exchanges = trial.exchanges.iter().map(|sent| sent.id.clone()).collect();
        self.exchanges.extend(trial.exchanges);
        if !self.plan.selection.includes(&case.id) {
            return self.narrow(case);
        }
        if let Some(reason) = trial.judgement.unfinished()
            && !matches!(trial.stop, Some(Stop::Error(_) | Stop::Blocked(_)))
        {
            trial.stop = Some(Stop::Blocked(reason.to_owned()));
        }
        if let Some(stop) = &trial.stop {
            self.leave_out(case, stop.reason());
            match stop {
                Stop::Blocked(reason) => self.gap(reason),
                Stop::Error(_) => self.gap(ERROR_GAP),
                Stop::Skipped(_) | Stop::Inconclusive(_) => {}
            }
        }
        let exercised: Vec<Req> = trial.judgement.exercised().collect();
        let missed = case.requirements.iter();
        let missed =
            missed.filter(|req| req.holds_in(self.plan.edition) && !exercised.contains(req));
        self.results.push(CaseResult {
            id: case.id.clone(),
            description: case.description.clone(),
            outcome: Outcome::of(&trial.judgement, trial.stop.as_ref(), self.plan.strict),
            reason: trial.stop.map(|stop| stop.reason().to_owned()),
            answer: trial.answer.map(str::to_owned),
            unexercised: missed.map(|req| req.id().to_owned()).collect(),
            requirements: exercised.iter().map(|req| req.id().to_owned()).collect(),
            findings: trial.judgement.findings().to_vec(),
            exchanges,
            millis: time.as_millis() as u64,
        });
    }

    /// Concludes cases that each stand for one rule, from all that the rules saw.
    ///
    /// `unseen` is how a case ends when nothing put its rule to the test.
    pub fn conclude_rules(&mut self, cases: &[Case], seen: &Judgement, unseen: &Stop) {
        for case in cases {
            let mut trial = Trial::new(self.judgement());
            for requirement in &case.requirements {
                trial.judgement.merge(seen.about(*requirement));
            }
            if !case.holds_in(self.plan.edition) {
                continue;
            }
            if trial.judgement.exercised().next().is_none() {
                trial.stop = Some(unseen.clone());
            }
            self.conclude(case, trial, Duration::ZERO);
        }
    }

    /// Notes a case that `--only` or `--skip` kept from running.
    pub fn narrow(&mut self, case: &Case) {
        self.partial = true;
        self.leave_out(case, "left out by --only or --skip");
    }

    /// Notes why a case lies outside this run, and what would bring it in.
    pub fn leave_out(&mut self, case: &Case, reason: &str) {
        for glob in self.plan.selection.asking_for(&case.id) {
            let unmet = self.unmet.entry(glob.clone());
            unmet.or_insert_with(|| reason.to_owned());
        }
        for requirement in &case.requirements {
            let excuse = self.excuses.entry(*requirement);
            excuse.or_insert_with(|| reason.to_owned());
        }
    }

    /// Keeps traffic that belongs to no case.
    pub fn keep(&mut self, exchanges: Vec<Exchange>) {
        self.exchanges.extend(exchanges);
    }

    /// Notes something that kept the run from seeing enough.
    pub fn gap(&mut self, gap: &str) {
        if !self.gaps.iter().any(|known| known == gap) {
            self.gaps.push(gap.to_owned());
        }
    }

    pub fn observe(&mut self, observation: String) {
        self.observations.push(observation);
    }
}
