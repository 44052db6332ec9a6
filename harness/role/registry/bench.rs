//! What every family of registry cases works with, once the survey is done.

use std::time::Duration;

use super::evidence::Evidence;
use super::known::Known;
use super::session::{Registry, Session};
use super::survey::Survey;
use crate::catalogue::Condition;
use crate::record::{Judgement, Stop};
use crate::runner::{Case, Run, Trial};

pub struct Bench<'a> {
    pub run: Run,
    pub registry: Registry<'a>,
    pub survey: &'a Survey,
    /// What the registry was seen to hold. `None` in a black-box run, and when seeding failed.
    pub known: Option<&'a Known>,
    /// What the response rules have made of all traffic so far.
    pub responses: Judgement,
    pub concurrency: usize,
    /// Whether a response rule is selected, which needs the traffic of every case.
    pub needs_traffic: bool,
}

/// One case under way: its traffic, and what it has found.
pub struct Attempt<'a> {
    pub session: Session<'a>,
    pub evidence: Evidence,
}

impl<'a> Bench<'a> {
    /// Whether to play a case. One that `--only` or `--skip` keeps out is noted as such.
    pub fn takes(&mut self, case: &Case) -> bool {
        let selection = &self.run.plan.selection;
        let taken =
            selection.includes(&case.id) || (self.needs_traffic && !selection.skips(&case.id));
        let holds = case.holds_in(self.run.plan.edition);
        if holds && !taken {
            self.run.narrow(case);
        }
        holds && taken
    }

    pub fn attempt(&self, case: &Case) -> Attempt<'a> {
        let judgement = self.run.judgement();
        Attempt {
            session: Session::new(self.registry, &case.id, judgement.fork()),
            evidence: Evidence {
                judgement: if self.known.is_some() {
                    judgement
                } else {
                    judgement.under(Condition::Live)
                },
                doubt: None,
            },
        }
    }

    pub fn conclude(
        &mut self,
        case: &Case,
        attempt: Attempt<'_>,
        ended: Result<(), Stop>,
        time: Duration,
    ) {
        let Attempt { session, evidence } = attempt;
        self.responses.merge(session.responses);
        // The response rules miss this traffic, even if the case itself is not selected.
        if let (Err(Stop::Blocked(reason)), true) = (&ended, self.needs_traffic) {
            self.run.gap(reason);
        }
        let trial = Trial {
            stop: ended.err().or(evidence.doubt.map(Stop::Inconclusive)),
            exchanges: session.exchanges,
            ..Trial::new(evidence.judgement)
        };
        self.run.conclude(case, trial, time);
    }
}
