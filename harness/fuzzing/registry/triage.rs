//! Turns symptoms into finds: confirms each, shrinks it, and merges those with one cause.
//!
//! Cases come here one at a time and in order, so the finds do not depend on the concurrency.

use std::time::Duration;

use super::examine::{CONTEXT, Examined, OBEYS, RegistryTester, SCALAR, Symptom};
use super::passes;
use super::request::FuzzRequest;
use super::shape::{self, Shape};
use crate::fuzzing::shrink::{Pass, Tried, shrink};
use crate::transport::interrupt;

/// How many requests may be sent to shrink one find.
const SHRINK_TRIES: usize = 300;
/// How many tries a hang counts for, since each takes the whole timeout.
const HANG_COST: usize = 40;
/// How often a crash is shrunk although a find may already explain it.
const SECOND_LOOKS: usize = 30;
/// Only crashes are held to this limit, since a broken rule is at most one find.
const MOST_FINDS: usize = 100;
/// How often a plain search may fail before the registry counts as gone, and the pause between.
const CONTROL_TRIES: usize = 3;
const CONTROL_PAUSE: Duration = Duration::from_secs(1);

pub struct Find {
    pub symptom: Symptom,
    /// Empty for a broken rule, which is one find whatever request shows it.
    pub cause: Shape,
    pub example: Examined,
    /// Whether it showed again when it was sent alone.
    pub repeats: bool,
    pub cases: usize,
    /// Set once a request with all the marks of `cause` got 200, which shows that they alone do not
    /// cause the crash.
    loose: bool,
    second_looks: usize,
}

/// Why a campaign cannot go on.
pub struct Halt {
    pub reason: String,
    /// The request after which the registry was gone. `None` if it is only refusing our credentials or throttling.
    pub last: Option<Box<Examined>>,
}

pub struct Triage<'a> {
    tester: &'a RegistryTester<'a>,
    /// A search that the registry is known to answer.
    control: FuzzRequest,
    pub finds: Vec<Find>,
    /// The crashes that came after the list of finds was full.
    pub overflow: usize,
}

impl<'a> Triage<'a> {
    pub fn new(tester: &'a RegistryTester<'a>, control: FuzzRequest) -> Self {
        Self {
            tester,
            control,
            finds: Vec::new(),
            overflow: 0,
        }
    }

    /// Files the symptoms of one case. Gives false if the case proved nothing.
    pub async fn take(&mut self, mut case: Examined) -> Result<bool, Halt> {
        if case.obstacle.is_some() {
            // Another request in flight may have caused the obstacle, so this one is sent again alone.
            let request = self.when_alive(case).await?.request;
            case = self.alone(request).await?;
        }
        let marks = shape::marks(&case.request);
        if case.status == 200 {
            for find in &mut self.finds {
                find.loose |= find.cause.is_subset(&marks);
            }
        }
        for (symptom, _) in &case.symptoms {
            // A relation or a flaw depends on what the values mean, so those are not changed.
            let is_relation = [OBEYS, SCALAR, CONTEXT].iter().any(|it| symptom.is(*it));
            let passes = if is_relation || symptom.needs_flaw() {
                passes::PARTS_ONLY
            } else {
                passes::ALL
            };
            self.file(symptom, &case, passes).await?;
        }
        Ok(case.obstacle.is_none() || !case.symptoms.is_empty())
    }

    /// Tries a fixed list of values in the request of each 5xx found. A missing check often lets
    /// several classes of value crash, and without this the seed would decide which are reported.
    pub async fn try_variants(&mut self) -> Result<(), Halt> {
        let crashes = self.finds.iter().filter(|find| {
            find.repeats && find.symptom.is_crash() && !find.symptom.may_be_transient()
        });
        let crashes = crashes.map(|find| (find.symptom.clone(), find.example.request.clone()));
        for (symptom, request) in Vec::from_iter(crashes) {
            for tree in passes::variants(request.tree()) {
                let variant = request.with(tree);
                let marks = shape::marks(&variant);
                let is_explained = self.finds.iter().any(|it| it.explains(&symptom, &marks));
                if is_explained || interrupt::is_raised() {
                    continue;
                }
                let case = self.alone(variant).await?;
                if case.showing(&symptom).is_some() {
                    self.file(&symptom, &case, passes::WITHOUT_CUTS).await?;
                }
            }
        }
        Ok(())
    }

    async fn file(
        &mut self,
        symptom: &Symptom,
        case: &Examined,
        passes: &[Pass],
    ) -> Result<(), Halt> {
        let marks = &shape::marks(&case.request);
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
        let again = self.alone(case.request.clone()).await?;
        if again.showing(symptom).is_none() {
            if !symptom.may_be_transient() {
                self.add(symptom, case.clone(), false);
            }
            return Ok(());
        }
        let mut least = again.clone();
        let shrunk = self.shrink(symptom, &mut least, passes).await;
        if shrunk.is_ok() {
            let confirmed = self.alone(least.request.clone()).await;
            if confirmed.is_ok_and(|last| last.showing(symptom).is_none()) {
                least = again;
                // A symptom that comes and goes by itself would make a new find of every request.
                if !symptom.may_be_transient() {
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
            shape::cause(&example.request)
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

    async fn shrink(
        &self,
        symptom: &Symptom,
        least: &mut Examined,
        passes: &[Pass],
    ) -> Result<(), Halt> {
        let mut tried: Vec<FuzzRequest> = Vec::new();
        let tree = least.request.tree().clone();
        let attempt = async |tree| {
            let request = least.request.with(tree);
            let is_new = request != least.request && !tried.contains(&request);
            let lost_flaw = symptom.needs_flaw() && request.flaw().is_none();
            if !is_new || lost_flaw || self.is_known(symptom, &request) {
                return Ok(Tried::default());
            }
            tried.push(request.clone());
            let next = self.alone(request).await?;
            let cost = next.showing(&Symptom::Hang).map_or(1, |_| HANG_COST);
            let kept = next.showing(symptom).map(|_| next.request.tree().clone());
            if kept.is_some() {
                *least = next;
            }
            Ok(Tried { cost, kept })
        };
        shrink(tree, passes, SHRINK_TRIES, attempt).await
    }

    /// Whether a find explains this request. Shrinking must not turn a new crash into a known one.
    fn is_known(&self, symptom: &Symptom, request: &FuzzRequest) -> bool {
        let marks = shape::marks(request);
        let mut sure = self.finds.iter().filter(|find| find.repeats && !find.loose);
        sure.any(|find| find.explains(symptom, &marks))
    }

    async fn alone(&self, request: FuzzRequest) -> Result<Examined, Halt> {
        let case = self.tester.examine(request).await;
        match case.obstacle {
            Some(_) => self.when_alive(case).await,
            None => Ok(case),
        }
    }

    /// Gives the case back once the registry answers a plain search. That is tried a few times, since
    /// it may be restarting.
    pub async fn when_alive(&self, case: Examined) -> Result<Examined, Halt> {
        let mut attempt = 1;
        loop {
            let control = self.tester.examine(self.control.clone()).await;
            let Some(reason) = control.obstacle else {
                return Ok(case);
            };
            let gone = matches!(control.status, 0 | 502 | 504) && !interrupt::is_raised();
            if !gone || attempt == CONTROL_TRIES {
                let last = gone.then(|| Box::new(case));
                return Err(Halt { reason, last });
            }
            attempt += 1;
            tokio::time::sleep(CONTROL_PAUSE).await;
        }
    }

    /// Keeps the request after which the registry was gone, in place of any find of its shape.
    pub fn add_last(&mut self, last: Examined) -> Option<&Find> {
        let symptom = last.symptoms.first()?.0.clone();
        let cause = shape::cause(&last.request);
        (self.finds).retain(|find| find.symptom != symptom || find.cause != cause);
        self.add(&symptom, last, true);
        self.finds.last()
    }
}

impl Find {
    fn explains(&self, symptom: &Symptom, marks: &Shape) -> bool {
        self.symptom == *symptom && self.cause.is_subset(marks)
    }

    /// Whether a case that it explains is taken to be the same bug, without shrinking.
    fn is_settled(&self) -> bool {
        let slow = self.symptom == Symptom::Hang;
        let sure = self.repeats && !self.loose;
        !self.symptom.is_crash() || sure || slow || self.second_looks >= SECOND_LOOKS
    }
}
