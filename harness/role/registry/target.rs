//! The registry under test, with all that is known of it once the survey is done.

use std::cell::RefCell;
use std::collections::HashSet;

use super::known::Known;
use super::model::Model;
use super::review::Review;
use super::session::{Registry, Session};
use super::traffic::Traffic;
use crate::catalogue::{Condition, Edition};
use crate::record::{Judgement, Stop};
use crate::runner::{Case, Job, Run, Trial};

#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub registry: Registry<'a>,
    pub model: &'a Model,
    /// What the registry was seen to hold. `None` in a black-box run, and when seeding failed.
    pub known: Option<&'a Known>,
    /// What the judge has made of the traffic so far.
    pub review: &'a RefCell<Review>,
    /// The ids of the cases from `--suite`. Their traffic can break a rule, but not meet one.
    pub added: &'a HashSet<String>,
    pub has_credentials: bool,
    pub edition: Edition,
    pub concurrency: usize,
}

impl<'a> Target<'a> {
    pub fn traffic(self, run: &'a mut Run) -> Traffic<'a> {
        Traffic {
            run,
            registry: self.registry,
            model: self.model,
            review: self.review,
            concurrency: self.concurrency,
        }
    }

    /// A job whose requests go through a session of its own. An `Err` from `work` ends the case.
    pub fn job(
        self,
        case: Case,
        work: impl AsyncFnOnce(&mut Session<'_>, &mut Trial) -> Result<(), Stop> + 'a,
    ) -> Job<'a> {
        let blank = Judgement::new(self.edition);
        let mut session = Session::new(self.registry, self.model, &case.id, blank.fork());
        let mut trial = Trial::new(match self.known {
            Some(_) => blank,
            None => blank.under(Condition::Live),
        });
        let is_added = self.added.contains(&case.id);
        Job::new(case, async move {
            let ended = work(&mut session, &mut trial).await;
            session.review.tested.retain(|_| !is_added);
            self.review.borrow_mut().merge(session.review);
            Trial {
                stop: ended.err().or(trial.stop),
                exchanges: session.exchanges,
                responses: Some(session.responses),
                ..trial
            }
        })
    }
}
