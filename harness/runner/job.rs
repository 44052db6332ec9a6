//! Selects and schedules the jobs of a family of cases.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use futures_util::StreamExt as _;
use futures_util::future::LocalBoxFuture;

use super::{Case, Run, Trial};
use crate::record::Stop;

/// A case with the work that judges it. The work does not start unless the runner selects the case.
pub struct Job<'a, T = Trial> {
    case: Case,
    /// `Err` says why this run cannot have the case.
    work: Result<LocalBoxFuture<'a, T>, &'static str>,
    stage: u8,
    is_prerequisite: bool,
}

impl<'a, T> Job<'a, T> {
    pub fn new(case: Case, work: impl Future<Output = T> + 'a) -> Self {
        Self {
            work: Ok(Box::pin(work)),
            ..Self::left_out(case, "")
        }
    }

    /// A case that this run cannot have. `reason` tells the user what would bring it in.
    pub fn left_out(case: Case, reason: &'static str) -> Self {
        Self {
            case,
            work: Err(reason),
            stage: 0,
            is_prerequisite: false,
        }
    }

    /// Makes the job wait until those of every lower stage have ended. The default stage is 0.
    pub fn in_stage(self, stage: u8) -> Self {
        Self { stage, ..self }
    }

    /// Makes the job run whenever another of its family does, even if its own case is not selected.
    pub fn prerequisite(mut self) -> Self {
        self.is_prerequisite = true;
        self
    }
}

impl Run {
    /// Runs the selected jobs, `concurrency` at a time, and records how each case ended.
    pub async fn execute<'a>(
        &mut self,
        jobs: impl IntoIterator<Item = Job<'a>>,
        concurrency: usize,
    ) {
        for (case, trial, time) in self.perform(jobs, concurrency).await {
            // The response rules miss this traffic, even if the case itself is not selected.
            if let (Some(Stop::Blocked(reason)), true) = (&trial.stop, self.needs_traffic) {
                self.gap(reason);
            }
            self.conclude(&case, trial, time);
        }
    }

    /// The first half of [`Run::execute`], for a family that compares its trials before it
    /// concludes them. They are returned by stage, and within a stage in the order given.
    pub async fn perform<'a, T>(
        &mut self,
        jobs: impl IntoIterator<Item = Job<'a, T>>,
        concurrency: usize,
    ) -> Vec<(Case, T, Duration)> {
        let mut stages = BTreeMap::<u8, (Vec<_>, Vec<_>)>::new();
        let mut any_selected = false;
        for Job {
            case,
            work,
            stage,
            is_prerequisite,
        } in jobs
        {
            let work = match work {
                Ok(work) => work,
                Err(reason) => {
                    self.leave_out(&case, reason);
                    continue;
                }
            };
            let is_selected = self.will_run(&case);
            if !is_selected && case.holds_in(self.plan.edition) {
                self.narrow(&case);
            }
            any_selected |= is_selected;
            if is_selected || is_prerequisite {
                stages.entry(stage).or_default().extend([(case, work)]);
            }
        }
        let mut done = Vec::new();
        for (cases, work) in stages.into_values().filter(|_| any_selected) {
            let ended = cases
                .into_iter()
                .zip(self.schedule(work, concurrency).await);
            done.extend(ended.map(|(case, (trial, time))| (case, trial, time)));
        }
        done
    }

    /// Awaits futures, `concurrency` at a time, and returns their results in the order given.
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
}
