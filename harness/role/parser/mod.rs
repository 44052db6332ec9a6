//! Judges a parser: every vector of the edition, through an adapter.

mod cargo_test;
mod declining;
mod examiner;
pub mod export;
mod judge;
pub mod load;
#[cfg(test)]
mod tests;
mod vector;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io::ErrorKind;

use anyhow::Result;

pub use self::cargo_test::test_vectors;
use self::examiner::ACCEPTED;
pub use self::examiner::Examiner;
use self::judge::binds_nothing;
pub use self::judge::shown;
pub use self::vector::{Expect, Vector};
use crate::record::{Profile, Record, Stop};
use crate::runner::{Job, Run, Scope, Trial};
use crate::transport::adapter::Adapter;

const ONLY_OPEN: &str = "only vectors that ARD leaves open were judged, so the parser could not have failed; widen --only or --skip";
const LEFT_OPEN: &str = "ARD leaves this open, so either answer is right";

/// `command` names the parser until its handshake has.
pub async fn run(
    mut run: Run,
    vectors: &[Vector],
    adapter: &mut dyn Adapter,
    command: &str,
) -> Result<Record> {
    let edition = run.plan.edition;
    let held = vectors.iter().filter(|it| it.editions.contains(&edition));
    run.check_selection(|| Ok(held.clone().map(Vector::case).collect()))?;
    run.mark_added(load::added(vectors)?);
    note_idle_suite(&mut run, vectors);
    let examiner = match Examiner::logged(adapter, edition, vectors, run.replay_log.clone()) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Err(error.into()),
        examiner => {
            examiner.map_err(|error| Stop::Blocked(format!("the handshake failed: {error}")))
        }
    };
    let examiner = RefCell::new(examiner);
    let examine = |vector| match &mut *examiner.borrow_mut() {
        Ok(examiner) => examiner.examine(vector),
        Err(stop) => Ok(Trial::stopped(edition, stop.clone())),
    };
    let examine = &examine;
    let jobs = held
        .clone()
        .map(|it| Job::new(it.case(), async move { (it, examine(it)) }));
    let mut done = Vec::new();
    for (case, (vector, trial), time) in run.perform(jobs, 1).await {
        done.push((case, vector, trial?, time));
    }
    let examiner = examiner.into_inner();
    if let Ok(Examiner { hello, .. }) = &examiner {
        let trials = done
            .iter_mut()
            .map(|(_, vector, trial, _)| (*vector, trial));
        let asked = trials.filter(|(vector, _)| hello.supports(vector.operation));
        declining::review(&mut run, asked.collect());
    }

    // `firm` holds the requirements with a vector that the parser could have failed, each with
    // whether that vector is an added one.
    let (mut trials, mut firm) = (Vec::new(), BTreeSet::new());
    for (case, vector, trial, time) in done {
        let mut is_open = false;
        if let (Ok(Examiner { hello, .. }), None) = (&examiner, &trial.stop) {
            is_open = binds_nothing(vector, hello, trial.answer == Some(ACCEPTED))
                && trial.judgement.findings().is_empty();
            firm.extend((!is_open).then_some((vector.requirement, run.is_added(&case.id))));
        }
        let open = is_open.then_some(vector.requirement);
        trials.push((case, trial, time, open));
    }
    if firm.is_empty() && trials.iter().any(|(.., open)| open.is_some()) {
        run.gap(ONLY_OPEN);
    }
    for (case, mut trial, time, open) in trials {
        // Any answer would have passed, so this alone must not make the requirement count as met.
        let added = run.is_added(&case.id);
        if open.is_some_and(|it| !firm.contains(&(it, false)) && !firm.contains(&(it, added))) {
            trial.judgement = run.judgement();
            trial.stop = Some(Stop::Skipped(LEFT_OPEN.to_owned()));
        }
        run.conclude(&case, trial, time);
    }
    let mut target = command.to_owned();
    let mut missing_core = None;
    if let Ok(examiner @ Examiner { hello, .. }) = &examiner {
        // A twin is asked even when it is no case of the run, and then no case shows its error.
        let mut broken = examiner.breakdowns().into_iter();
        if let Some((twin, error)) = broken.find(|(id, _)| !run.selects(id)) {
            run.gap(&format!("the valid twin {twin} got no answer: {error}"));
        }
        target = hello.title();
        run.observe(format!(
            "It is a {} with the operations [{}].",
            hello.role,
            hello.operations.join(", ")
        ));
        if !held.clone().any(|vector| hello.supports(vector.operation)) {
            missing_core = Some("the adapter supports no operation that has vectors".to_owned());
        }
    }
    Ok(run.finish(Scope {
        target,
        profile: Profile::Parser,
        missing_core,
        outside: &|_| None,
    }))
}

/// A user who adds vectors for another edition would take the run's verdict for theirs.
fn note_idle_suite(run: &mut Run, vectors: &[Vector]) {
    let is_added = |it: &&Vector| run.is_added(&it.id) && run.selects(&it.id);
    let added = vectors.iter().filter(is_added);
    let editions: Vec<_> = added.flat_map(|it| it.editions.iter()).collect();
    let edition = run.plan.edition;
    if let Some(other) = editions.first().filter(|_| !editions.contains(&&edition)) {
        run.gap(&format!(
            "no vector of --suite lists the edition {edition}; add it to their `editions`, or pass --spec {other}"
        ));
    }
}
