//! The one runner. It knows no role: it selects, schedules, collects and reaches a verdict.

mod case;
mod job;
mod selection;
mod verdict;

use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::ProgressBar;
use time::OffsetDateTime;

pub use case::{Case, Trial};
pub use job::Job;
pub use selection::Selection;
pub use verdict::Scope;

use crate::catalogue::{Definitions, Edition, Req};
use crate::record::{CaseResult, ERROR_GAP, Exchange, Judgement, Outcome, Stop};
use crate::transport::ReplayLog;

/// The options that a run has in every role.
#[derive(Clone)]
pub struct Plan {
    pub edition: Edition,
    /// Those of `--suite`, which are installed already.
    pub definitions: Definitions,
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
    /// What the rules that apply to every response have found in the traffic so far.
    pub responses: Judgement,
    /// Whether one of those rules is selected.
    needs_traffic: bool,
    started: Instant,
    results: Vec<CaseResult>,
    exchanges: Vec<Exchange>,
    gaps: Vec<String>,
    observations: Vec<String>,
    /// Why a requirement may end up untested: the first reason given for it.
    untested: BTreeMap<Req, String>,
    /// By `--only` glob: why a case that it asks for was left out.
    unmet: BTreeMap<String, String>,
    partial: bool,
    /// The ids of the cases that come from `--suite` or a proposal.
    added: HashSet<String>,
}

impl Run {
    pub fn new(plan: Plan) -> Self {
        Self::replaying(plan, ReplayLog::default())
    }

    pub fn replaying(plan: Plan, replay_log: ReplayLog) -> Self {
        Self {
            responses: Judgement::new(plan.edition),
            needs_traffic: false,
            plan,
            replay_log,
            started: Instant::now(),
            results: Vec::new(),
            exchanges: Vec::new(),
            gaps: Vec::new(),
            observations: Vec::new(),
            untested: BTreeMap::new(),
            unmet: BTreeMap::new(),
            partial: false,
            added: HashSet::new(),
        }
    }

    pub fn judgement(&self) -> Judgement {
        Judgement::new(self.plan.edition)
    }

    /// Names cases that are not built in. They can fail the run, but show no requirement to be met.
    pub fn mark_added(&mut self, ids: impl IntoIterator<Item = String>) {
        self.added.extend(ids);
    }

    pub fn added(&self) -> &HashSet<String> {
        &self.added
    }

    pub fn is_added(&self, id: &str) -> bool {
        self.added.contains(id)
    }

    /// Refuses an `--only` or `--skip` that does not fit the role's cases. Listing those can be
    /// slow, so `cases` is called only if there is a glob to check.
    pub fn check_selection(&self, cases: impl FnOnce() -> Result<Vec<Case>>) -> Result<()> {
        match self.plan.selection.has_globs() {
            true => self.plan.selection.check(cases()?.iter()),
            false => Ok(()),
        }
    }

    /// Whether `--only` and `--skip` let this case have a result.
    pub fn selects(&self, id: &str) -> bool {
        self.plan.selection.includes(id)
    }

    /// Whether any of these cases is selected. If none is, they are all noted as left out.
    pub fn selects_any(&mut self, cases: &[Case]) -> bool {
        let any = cases.iter().any(|case| self.selects(&case.id));
        if !any {
            cases.iter().for_each(|case| self.narrow(case));
        }
        any
    }

    /// Names the cases that judge every response. If one of them is selected, every other case
    /// runs for the sake of its traffic, unless `--skip` names it.
    pub fn judge_responses_by(&mut self, cases: &[Case]) {
        self.needs_traffic = cases.iter().any(|case| self.selects(&case.id));
    }

    /// Whether this case's job will run, for its own result or for its traffic.
    pub fn will_run(&self, case: &Case) -> bool {
        let for_traffic = self.needs_traffic && !self.plan.selection.skips(&case.id);
        case.holds_in(self.plan.edition) && (for_traffic || self.selects(&case.id))
    }

    /// Records how a case ended. A case that is not selected gets no result, but its traffic is kept.
    pub fn conclude(&mut self, case: &Case, mut trial: Trial, time: Duration) {
        let exchanges = trial.exchanges.iter().map(|sent| sent.id.clone()).collect();
        self.exchanges.extend(trial.exchanges);
        self.observations.extend(trial.observation);
        let added = self.is_added(&case.id);
        if let Some(responses) = trial.responses {
            self.responses.merge(match added {
                true => responses.only_breaches(),
                false => responses,
            });
        }
        if let Some(gap) = &trial.gap {
            self.gap(gap);
        }
        if !self.selects(&case.id) {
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
            added,
            reason: trial.stop.map(|stop| stop.reason().to_owned()),
            answer: trial.answer.map(str::to_owned),
            unexercised: missed.map(|req| req.id().to_owned()).collect(),
            requirements: exercised.iter().map(|req| req.id().to_owned()).collect(),
            findings: trial.judgement.findings().to_vec(),
            exchanges,
            millis: time.as_millis() as u64,
        });
    }

    /// Concludes cases that each stand for one rule, from a judgement that covers all the rules.
    pub fn conclude_rules(&mut self, cases: &[Case], seen: &Judgement, unseen: &Stop) {
        for case in cases {
            let mut own = self.judgement();
            for requirement in &case.requirements {
                own.merge(seen.about(*requirement));
            }
            self.conclude_rule(case, own, unseen.clone());
        }
    }

    /// `unseen` is how the case ends if nothing put its rule to the test.
    pub fn conclude_rule(&mut self, case: &Case, judgement: Judgement, unseen: Stop) {
        if case.holds_in(self.plan.edition) {
            let mut trial = Trial::new(judgement);
            trial.stop = trial
                .judgement
                .exercised()
                .next()
                .is_none()
                .then_some(unseen);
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
        if self.is_added(&case.id) {
            return;
        }
        for requirement in &case.requirements {
            let untested = self.untested.entry(*requirement);
            untested.or_insert_with(|| reason.to_owned());
        }
    }

    /// How the cases so far have ended.
    pub fn results(&self) -> impl Iterator<Item = &CaseResult> {
        self.results.iter()
    }

    /// How many requests have been sent so far.
    pub fn sent(&self) -> usize {
        self.exchanges.len()
    }

    /// Takes back the traffic that was kept so far.
    pub fn take_exchanges(&mut self) -> Vec<Exchange> {
        std::mem::take(&mut self.exchanges)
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
