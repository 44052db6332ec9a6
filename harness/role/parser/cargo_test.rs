//! Every vector as a `cargo test` case, through libtest-mimic.

use std::process::ExitCode;
use std::sync::Arc;

use libtest_mimic::{Arguments, Completion, Failed, Trial};

use super::examiner::Examiner;
use super::vector::Vector;
use crate::catalogue::Edition;
use crate::record::{Outcome, Stop};
use crate::role::Suite;
use crate::transport::adapter::Adapter;

/// Runs every vector of these editions as a test named `<edition>::<vector id>`.
///
/// Call it from the `main` of a test target that has `harness = false`. Each test gets an adapter
/// of its own from `new`. The vectors of an operation that it does not list are ignored.
///
/// ```no_run
/// use ard_conformance::{Edition, Validator, test_vectors};
///
/// fn main() -> std::process::ExitCode {
///     test_vectors(&[Edition::V091Kind], Validator::default)
/// }
/// ```
pub fn test_vectors<A: Adapter + 'static>(editions: &[Edition], new: fn() -> A) -> ExitCode {
    let tests = tests(editions, new).unwrap_or_else(|error| {
        vec![Trial::test("setup", move || {
            Err(format!("{error:#}").into())
        })]
    });
    libtest_mimic::run(&Arguments::from_args(), tests).exit_code()
}

fn tests<A: Adapter + 'static>(editions: &[Edition], new: fn() -> A) -> anyhow::Result<Vec<Trial>> {
    let vectors: Arc<[Vector]> = Suite::default().vectors()?.into();
    let mut tests = Vec::new();
    for &edition in editions {
        let hello = new().hello(edition)?;
        let numbered = vectors.iter().enumerate();
        for (index, vector) in numbered.filter(|(_, it)| it.editions.contains(&edition)) {
            let vectors = Arc::clone(&vectors);
            let name = format!("{edition}::{}", vector.id);
            let test =
                Trial::ignorable_test(name, move || test(&mut new(), edition, &vectors, index));
            // nextest shows a test that is ignored only at run time as passed, so say it up front.
            tests.push(test.with_ignored_flag(!hello.supports(vector.operation)));
        }
    }
    anyhow::ensure!(
        tests.iter().any(|test| !test.has_ignored_flag()),
        "the adapter supports no operation"
    );
    Ok(tests)
}

fn test(
    adapter: &mut dyn Adapter,
    edition: Edition,
    vectors: &[Vector],
    index: usize,
) -> Result<Completion, Failed> {
    let trial = Examiner::new(adapter, edition, vectors)?.examine(&vectors[index])?;
    let findings = trial.judgement.findings().iter();
    let told: Vec<String> = findings
        .map(|it| format!("{}: {}", it.requirement, it.place.message))
        .collect();
    let reason = trial.stop.as_ref().map_or("", Stop::reason);
    match Outcome::of(&trial.judgement, trial.stop.as_ref(), false) {
        Outcome::Fail => Err(told.join("\n").into()),
        Outcome::Error | Outcome::Inconclusive => Err(reason.into()),
        Outcome::Skipped => Ok(Completion::ignored_with(reason)),
        Outcome::Warn | Outcome::Pass => Ok(Completion::Completed),
    }
}
