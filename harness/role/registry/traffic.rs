//! Sends the requests that belong to no case.

use std::cell::RefCell;

use super::answer::Answer;
use super::call::Call;
use super::model::Model;
use super::review::Review;
use super::session::{Registry, Session};
use crate::record::Stop;
use crate::runner::Run;

pub struct Traffic<'a> {
    pub run: &'a mut Run,
    pub registry: Registry<'a>,
    pub model: &'a Model,
    pub review: &'a RefCell<Review>,
    pub concurrency: usize,
}

impl<'a> Traffic<'a> {
    pub fn seed(&self) -> u64 {
        self.run.plan.seed
    }

    /// For requests that depend on each other's answers. Hand it to `keep` afterwards.
    pub fn session(&self, name: &str) -> Session<'a> {
        Session::new(self.registry, self.model, name, self.run.responses.fork())
    }

    pub fn keep(&mut self, session: Session<'_>) {
        self.run.keep(session.exchanges);
        self.run.responses.merge(session.responses);
        self.review.borrow_mut().merge(session.review);
    }

    /// The exchanges are named `<name>/<number>`.
    pub async fn ask(
        &mut self,
        name: &str,
        calls: Vec<Call>,
        pages: usize,
    ) -> Vec<Result<Answer, Stop>> {
        let alone = calls.into_iter().map(|call| vec![(call, pages)]);
        self.ask_in_turn(name, alone.collect(), |answer| answer)
            .await
    }

    /// Sends the calls of each group one after another, each with its number of pages. Only what
    /// `keep` takes from an answer stays in memory.
    pub async fn ask_in_turn<T>(
        &mut self,
        name: &str,
        groups: Vec<Vec<(Call, usize)>>,
        keep: impl Fn(Result<Answer, Stop>) -> T,
    ) -> Vec<T> {
        let keep = &keep;
        let jobs = groups.into_iter().enumerate().map(|(number, group)| {
            let mut session = self.session(&format!("{name}/{}", number + 1));
            async move {
                let mut kept = Vec::new();
                for (call, pages) in group {
                    kept.push(keep(session.walk(call, pages).await));
                }
                (kept, session)
            }
        });
        let mut all = Vec::new();
        for ((kept, session), _) in self.run.schedule(jobs, self.concurrency).await {
            self.keep(session);
            all.extend(kept);
        }
        all
    }
}
