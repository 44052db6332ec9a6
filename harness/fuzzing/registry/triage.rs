//! Turns sightings into finds: confirms each, shrinks it, and merges those with one cause.
//!
//! Cases come here one at a time and in order, so the finds do not depend on the concurrency.

use std::time::Duration;

use super::examine::{CONTEXT, Examined, Examiner, OBEYS, SCALAR, Symptom};
use super::probe::Probe;
use super::shape::{self, Shape};
use super::simpler::Pass;
use crate::transport::interrupt;

/// What one shrinking may cost.
const SHRINK_TRIES: usize = 300;
/// How many tries a hang counts for, since each takes the whole timeout.
const HANG_COST: usize = 40;
/// How often a crash is shrunk although a find may already explain it.
const SECOND_LOOKS: usize = 30;
/// It bounds crashes alone, since there is one find for each rule.
const MOST_FINDS: usize = 100;
/// How often a plain search may fail before the registry counts as gone, and the pause between.
const REVIVALS: usize = 3;
const REVIVAL_PAUSE: Duration = Duration::from_secs(1);

pub struct Find {
    pub symptom: Symptom,
    /// Empty for a broken rule, which is one find whatever request shows it.
    pub cause: Shape,
    pub example: Examined,
    /// Whether it showed again when it was sent alone.
    pub repeats: bool,
    pub cases: usize,
    /// Set once a request with this cause's marks got 200: the marks alone then prove little.
    loose: bool,
    second_looks: usize,
}

/// Why a campaign cannot go on.
pub struct Halt {
    pub reason: String,
    /// The request after which the registry was gone. `None` if it is only locked or throttled.
    pub last: Option<Box<Examined>>,
}

pub struct Triage<'a> {
    examiner: &'a Examiner<'a>,
    /// A search that the registry is known to answer.
    control: Probe,
    pub finds: Vec<Find>,
    /// The crashes that came after the list of finds was full.
    pub overflow: usize,
}

impl<'a> Triage<'a> {
    pub fn new(examiner: &'a Examiner<'a>, control: Probe) -> Self {
        Self {
            examiner,
            control,
            finds: Vec::new(),
            overflow: 0,
        }
    }

    /// Takes in one case, and says whether it was evidence.
    pub async fn take(&mut self, mut case: Examined) -> Result<bool, Halt> {
        if case.obstacle.is_some() {
            // It may have suffered for another request that was under way, so it gets its own turn.
            let probe = self.outlived(case).await?.probe;
            case = self.alone(probe).await?;
        }
        let marks = shape::marks(&case.probe);
        if case.status == 200 {
            for find in &mut self.finds {
                find.loose |= find.cause.is_subset(&marks);
            }
        }
        for sighting in &case.sightings {
            self.file(&sighting.symptom, &case, &marks).await?;
        }
        Ok(case.obstacle.is_none() || !case.sightings.is_empty())
    }

    async fn file(
        &mut self,
        symptom: &Symptom,
        case: &Examined,
        marks: &Shape,
    ) -> Result<(), Halt> {
        let explaining = self.finds.iter_mut();
        let explaining = explaining.filter(|find| find.explains(symptom, marks));
        if let Some(find) = explaining.min_by_key(|find| !find.is_settled()) {
            if find.is_settled() {
                find.cases += 1;
                return Ok(());
            }
            find.second_looks += 1;
        }
        if symptom.is_crash() && self.finds.len() >= MOST_FINDS {
            self.overflow += 1;
            return Ok(());
        }
        let again = self.alone(case.probe.clone()).await?;
        if again.showing(symptom).is_none() {
            if !symptom.is_doubtful() {
                self.add(symptom, case.clone(), false);
            }
            return Ok(());
        }
        let mut least = again.clone();
        let shrunk = self.shrink(symptom, &mut least).await;
        if shrunk.is_ok() {
            let confirmed = self.alone(least.probe.clone()).await;
            if confirmed.is_ok_and(|last| last.showing(symptom).is_none()) {
                least = again;
                // What comes and goes by itself would make a new find of every request.
                if !symptom.is_doubtful() {
                    self.add(symptom, least, false);
                }
                return Ok(());
            }
        }
        self.add(symptom, least, true);
        shrunk
    }

    fn add(&mut self, symptom: &Symptom, example: Examined, repeats: bool) {
        let cause = if symptom.is_crash() && repeats {
            shape::cause(&example.probe)
        } else {
            Shape::new()
        };
        let same = |find: &&mut Find| find.symptom == *symptom && find.cause == cause;
        match self.finds.iter_mut().find(same) {
            Some(find) => find.cases += 1,
            None => self.finds.push(Find {
                symptom: symptom.clone(),
                cause,
                example,
                repeats,
                cases: 1,
                loose: false,
                second_looks: 0,
            }),
        }
    }

    async fn shrink(&self, symptom: &Symptom, least: &mut Examined) -> Result<(), Halt> {
        // A relation or a flaw rests on what the values mean, so those are not cut up.
        let is_relation = [OBEYS, SCALAR, CONTEXT]
            .iter()
            .any(|rule| symptom.is(*rule));
        let passes: &[Pass] = if is_relation || symptom.needs_flaw() {
            &[Pass::Parts]
        } else {
            &[
                Pass::Parts,
                Pass::Values,
                Pass::Bytes,
                Pass::Values,
                Pass::Parts,
            ]
        };
        let mut tried: Vec<Probe> = Vec::new();
        let mut cost = 0;
        for pass in passes {
            'smaller: loop {
                let from = least.probe.clone();
                for probe in pass.candidates(from.tree()).map(|tree| from.with(tree)) {
                    if cost >= SHRINK_TRIES {
                        return Ok(());
                    }
                    if probe == from || tried.contains(&probe) || self.is_known(symptom, &probe) {
                        continue;
                    }
                    if symptom.needs_flaw() && probe.flaw().is_none() {
                        continue;
                    }
                    tried.push(probe.clone());
                    let next = self.alone(probe).await?;
                    cost += next.showing(&Symptom::Hang).map_or(1, |_| HANG_COST);
                    if next.showing(symptom).is_some() {
                        *least = next;
                        continue 'smaller;
                    }
                }
                break;
            }
        }
        Ok(())
    }

    /// Shrinking must not slide from a new crash into one that we have.
    fn is_known(&self, symptom: &Symptom, probe: &Probe) -> bool {
        let marks = shape::marks(probe);
        let mut sure = self.finds.iter().filter(|find| find.repeats && !find.loose);
        sure.any(|find| find.explains(symptom, &marks))
    }

    async fn alone(&self, probe: Probe) -> Result<Examined, Halt> {
        let case = self.examiner.examine(probe).await;
        match case.obstacle {
            Some(_) => self.outlived(case).await,
            None => Ok(case),
        }
    }

    /// Gives the case back if the registry still answers a plain search. It may be restarting.
    async fn outlived(&self, case: Examined) -> Result<Examined, Halt> {
        let mut attempt = 1;
        loop {
            let control = self.examiner.examine(self.control.clone()).await;
            let Some(reason) = control.obstacle else {
                return Ok(case);
            };
            let gone = matches!(control.status, 0 | 502 | 504) && !interrupt::is_raised();
            if !gone || attempt == REVIVALS {
                let last = gone.then(|| Box::new(case));
                return Err(Halt { reason, last });
            }
            attempt += 1;
            tokio::time::sleep(REVIVAL_PAUSE).await;
        }
    }

    /// Keeps the request after which the registry was gone, in place of any find of its shape.
    pub fn add_last(&mut self, last: Examined) -> Option<&Find> {
        let symptom = last.sightings.first()?.symptom.clone();
        let cause = shape::cause(&last.probe);
        (self.finds).retain(|find| find.symptom != symptom || find.cause != cause);
        self.add(&symptom, last, true);
        self.finds.last()
    }
}

impl Find {
    fn explains(&self, symptom: &Symptom, marks: &Shape) -> bool {
        self.symptom == *symptom && self.cause.is_subset(marks)
    }

    /// Whether a case that it explains is taken to be the same fault, without shrinking.
    fn is_settled(&self) -> bool {
        let slow = self.symptom == Symptom::Hang;
        let sure = self.repeats && !self.loose;
        !self.symptom.is_crash() || sure || slow || self.second_looks >= SECOND_LOOKS
    }
}
