//! What one run knows about one requirement in one case.

use std::collections::{HashMap, HashSet};

use crate::catalogue::Severity;
use crate::record::{CaseResult, EXCHANGE_CASES, Finding, Outcome, Record};
use crate::report::summary;
use crate::report::text::cut;

const REASON_CHARS: usize = 200;
const NOT_EXERCISED: State = State::Unjudged("the case did not exercise it");

#[derive(Clone, Copy)]
pub enum State<'a> {
    /// Judged, with at most a note.
    Met,
    Warned(&'a Finding),
    Failed(&'a Finding),
    /// The case broke, for this reason.
    Error(&'a str),
    /// Not judged, for this reason.
    Unjudged(&'a str),
}

/// A run, indexed so that each question about it takes constant time.
pub struct Side<'a> {
    cases: HashMap<&'a str, &'a CaseResult>,
    /// By case and requirement, for each requirement that the case names.
    states: HashMap<(&'a str, &'a str), State<'a>>,
    /// The cases and other steps that got a response.
    answered: HashSet<&'a str>,
    blocked: bool,
}

impl<'a> Side<'a> {
    pub fn of(record: &'a Record) -> Self {
        let mut states = HashMap::new();
        for case in &record.results {
            let key = |requirement: &'a String| (case.id.as_str(), requirement.as_str());
            let missed = stopped(case).unwrap_or(NOT_EXERCISED);
            states.extend(case.unexercised.iter().map(|id| (key(id), missed)));
            let exercised = stopped(case).unwrap_or(State::Met);
            states.extend(case.requirements.iter().map(|id| (key(id), exercised)));
            for finding in &case.findings {
                let state = states.entry(key(&finding.requirement)).or_insert(exercised);
                *state = match (*state, record.severity(finding)) {
                    (State::Met | State::Unjudged(_), Severity::Warn) => State::Warned(finding),
                    (State::Failed(_), _) => continue,
                    (_, Severity::Fail) => State::Failed(finding),
                    _ => continue,
                };
            }
        }
        let answered = record.exchanges.iter().filter(|it| it.response.is_some());
        Self {
            cases: record.results.iter().map(|it| (&*it.id, it)).collect(),
            states,
            answered: answered.map(|it| sender(&it.id)).collect(),
            blocked: record.is_blocked(),
        }
    }

    pub fn state(&self, case: &'a str, requirement: &'a str) -> State<'a> {
        // Which requirement one of the judge's rules names depends on the requests that were drawn.
        let is_of_judge =
            |case: &CaseResult| case.id.starts_with(EXCHANGE_CASES) && stopped(case).is_none();
        match (self.states.get(&(case, requirement)), self.cases.get(case)) {
            (None | Some(State::Unjudged(_)), Some(case)) if is_of_judge(case) => State::Met,
            (Some(state), _) => *state,
            (None, Some(case)) => stopped(case).unwrap_or(NOT_EXERCISED),
            (None, None) => State::Unjudged("the case was not in the run"),
        }
    }

    /// Why this run could have missed an earlier finding although it judged the requirement.
    ///
    /// A case that stands for a rule pools every document or response of its run, and passes on
    /// whichever of them there were.
    pub fn why_not_fixed(&self, case: &str, earlier: &Finding) -> Option<&'static str> {
        if case.starts_with(EXCHANGE_CASES) {
            return self
                .blocked
                .then_some("the run has gaps, which may hide it");
        }
        if case.split_once('/')?.1 != earlier.requirement {
            return None;
        }
        let places = earlier.places();
        let mut senders = places.filter_map(|it| it.exchange.as_deref().map(sender));
        if self.blocked {
            Some("the run has gaps, which may hide it")
        } else if senders.any(|it| !self.answered.contains(it)) {
            Some("a request that showed it was not sent, or not answered")
        } else {
            None
        }
    }
}

/// The state of every requirement of a case that did not run to its end.
fn stopped(case: &CaseResult) -> Option<State<'_>> {
    let ended = matches!(case.outcome, Outcome::Pass | Outcome::Warn | Outcome::Fail);
    match case.outcome {
        Outcome::Error => Some(State::Error(summary::reason(case))),
        _ if ended && case.reason.is_none() => None,
        _ => Some(State::Unjudged(summary::reason(case))),
    }
}

/// An exchange's id without its number.
fn sender(exchange: &str) -> &str {
    exchange.split('#').next().unwrap_or_default()
}

impl<'a> State<'a> {
    pub fn finding(self) -> Option<&'a Finding> {
        match self {
            Self::Warned(finding) | Self::Failed(finding) => Some(finding),
            _ => None,
        }
    }

    pub fn describe(self) -> String {
        match self {
            Self::Met => "pass".to_owned(),
            Self::Warned(_) => "warn".to_owned(),
            Self::Failed(_) => "fail".to_owned(),
            Self::Error(why) => format!("error ({})", cut(why, REASON_CHARS)),
            Self::Unjudged(why) => format!("not judged ({})", cut(why, REASON_CHARS)),
        }
    }
}
