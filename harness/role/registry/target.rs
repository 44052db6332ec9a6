//! The registry under test, with all that is known of it once the survey is done.

use super::known::Known;
use super::session::{Registry, Session};
use super::survey::Survey;
use crate::catalogue::{Condition, Edition};
use crate::record::{Judgement, Stop};
use crate::runner::{Case, Job, Trial};

#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub registry: Registry<'a>,
    pub survey: &'a Survey,
    /// What the registry was seen to hold. `None` in a black-box run, and when seeding failed.
    pub known: Option<&'a Known>,
    pub edition: Edition,
    pub concurrency: usize,
}

impl<'a> Target<'a> {
    /// A job whose requests go through a session of its own. An `Err` from `work` ends the case.
    pub fn job(
        self,
        case: Case,
        work: impl AsyncFnOnce(&mut Session<'_>, &mut Trial) -> Result<(), Stop> + 'a,
    ) -> Job<'a> {
        let blank = Judgement::new(self.edition);
        let mut session = Session::new(self.registry, &case.id, blank.fork());
        let mut trial = Trial::new(match self.known {
            Some(_) => blank,
            None => blank.under(Condition::Live),
        });
        Job::new(case, async move {
            let ended = work(&mut session, &mut trial).await;
            Trial {
                stop: ended.err().or(trial.stop),
                exchanges: session.exchanges,
                responses: Some(session.responses),
                ..trial
            }
        })
    }
}
