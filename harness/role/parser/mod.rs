//! Judges a parser: every vector of the edition, through an adapter.

mod cargo_test;
mod examiner;
mod judge;
pub mod load;
#[cfg(test)]
mod tests;
mod vector;

use std::io::ErrorKind;
use std::time::Instant;

use anyhow::Result;

pub use self::cargo_test::test_vectors;
use self::examiner::ACCEPTED;
pub use self::examiner::Examiner;
use self::judge::binds_nothing;
pub use self::judge::shown;
pub use self::vector::{Expect, Vector};
use crate::record::{Profile, Record, Stop};
use crate::run::{Case, Run, Scope, Trial};
use crate::target::adapter::Adapter;

const ONLY_OPEN: &str = "only vectors that ARD leaves open were judged, so the parser could not have failed; widen --only or --skip";

/// `command` names the parser until its handshake has.
pub fn run(
    mut run: Run,
    vectors: &[Vector],
    adapter: &mut dyn Adapter,
    command: &str,
) -> Result<Record> {
    let edition = run.plan.edition;
    let held = vectors
        .iter()
        .filter(|vector| vector.editions.contains(&edition));
    let cases: Vec<(&Vector, Case)> = held.map(|vector| (vector, vector.case())).collect();
    run.plan
        .selection
        .check(cases.iter().map(|(_, case)| case))?;
    let mut examiner = match Examiner::new(adapter, edition, vectors) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Err(error.into()),
        examiner => {
            examiner.map_err(|error| Stop::Blocked(format!("the handshake failed: {error}")))
        }
    };
    run.plan.progress.inc_length(cases.len() as u64);
    let (mut any_open, mut any_firm) = (false, false);
    for (vector, case) in &cases {
        run.plan.progress.inc(1);
        if !run.plan.selection.includes(&case.id) {
            run.narrow(case);
            continue;
        }
        let started = Instant::now();
        let trial = match &mut examiner {
            Ok(examiner) => examiner.examine(vector)?,
            Err(stop) => Trial {
                stop: Some(stop.clone()),
                ..Trial::new(run.judgement())
            },
        };
        if let (Ok(Examiner { hello, .. }), None) = (&examiner, &trial.stop) {
            let is_open = binds_nothing(vector, hello, trial.answer == Some(ACCEPTED))
                && trial.judgement.findings().is_empty();
            any_open |= is_open;
            any_firm |= !is_open;
        }
        run.conclude(case, trial, started.elapsed());
    }
    if any_open && !any_firm {
        run.gap(ONLY_OPEN);
    }
    let mut target = command.to_owned();
    let mut missing_core = None;
    if let Ok(Examiner { hello, .. }) = &examiner {
        target = hello.title();
        run.observe(format!(
            "It is a {} with the operations [{}].",
            hello.role,
            hello.operations.join(", ")
        ));
        if !cases
            .iter()
            .any(|(vector, _)| hello.supports(vector.operation))
        {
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
