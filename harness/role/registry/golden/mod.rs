//! Plays the search vectors against a registry that holds the fixtures.
//!
//! The registry may hold other entries and decides relevance itself (ruling A42). So only fixtures
//! are judged, and one has to be returned only if the registry's own unfiltered answer has it.

mod entries;
mod facets;
mod shared;
mod vector;

use self::shared::Shared;
use self::vector::Request;
pub use self::vector::{SEARCH_VECTORS, Vector};
use super::answer::Answer;
use super::assertion::Assertion;
use super::expect;
use super::judge::Evidence;
use super::scenario::Expect;
use super::session::Session;
use super::survey::KNOWN_PAGES;
use super::target::Target;
use super::terms::COMMON;
use crate::catalogue::req;
use crate::record::{Breach, Stop};
use crate::runner::{Run, Trial};

const UNSEEDED: &str = "needs our fixtures: pass --seed, or --holds with the output of `fixtures`";

/// The texts of the search vectors that will run, for the survey to try.
pub fn texts(run: &Run, vectors: &[Vector]) -> Vec<String> {
    let due = vectors.iter().filter(|it| run.will_run(&it.case()));
    let requests = due.flat_map(|it| std::iter::once(&it.request).chain(&it.controls));
    requests
        .filter_map(Request::text)
        .map(str::to_owned)
        .collect()
}

pub async fn play(run: &mut Run, target: Target<'_>, vectors: &[Vector]) {
    let edition = target.edition;
    let Some(known) = target.known.filter(|known| known.has_fixtures) else {
        let cases = vectors.iter().map(Vector::case);
        let held = cases.filter(|case| case.holds_in(edition));
        return held.for_each(|case| run.leave_out(&case, UNSEEDED));
    };
    let vectors = &Vec::from_iter(vectors.iter().map(|it| it.under(&known.domain)));
    let shared = &Shared::fetch(run, target, known, vectors).await;
    let jobs = vectors.iter().map(|vector| {
        target.job(vector.case(), async move |session, trial| {
            play_one(shared, vector, session, trial).await
        })
    });
    run.execute(jobs, target.concurrency).await;
}

async fn play_one(
    shared: &Shared<'_>,
    vector: &Vector,
    session: &mut Session<'_>,
    trial: &mut Trial,
) -> Result<(), Stop> {
    shared.is_ready(vector)?;
    for control in &vector.controls {
        shared.narrows(control)?;
    }
    let request = &vector.request;
    let answer = session
        .walk(request.call(shared.model.large), KNOWN_PAGES)
        .await?;
    let optional_key = request.keys().any(|key| !COMMON.contains(&key));
    // Only an object is sure to be taken as a context (ruling A46).
    let context = &answer.call.members["query"]["@context"];
    let plain_context = context.is_null() || context.is_object();
    let status = match request {
        Request::Search(_) if !optional_key && plain_context => {
            Expect::Accepted(vector.requirement)
        }
        _ => Expect::Optional(None),
    };
    // A 200 alone is no evidence for the vector's requirement.
    if answer.first.status != 200 {
        return expect::judge(&status, &answer, trial).map(drop);
    }
    let e = Evidence::of(&answer, shared.model);
    if let Request::Explore(_) = request {
        facets::judge(shared, vector, &e, trial);
        return Ok(());
    }

    let plain = shared.unfiltered(&answer)?;
    let assertion = || Assertion::new(vector.requirement, vector.hint.as_deref());
    let mut fit = assertion();
    entries::judge(shared, vector, &e, &mut fit);
    if optional_key && fit.is_broken() {
        unless_unsupported(vector, &answer, plain, trial)?;
    }
    if fit.is_broken() {
        session.confirm_unchanged(&[plain, &answer]).await?;
    }
    fit.record(trial);
    if vector.expect.steady {
        let again = session.walk(answer.call.clone(), KNOWN_PAGES).await?;
        let mut steady = assertion();
        let again = again.unobstructed()?;
        if again.identifiers() != answer.identifiers() && again.count() != answer.count() {
            let reason = "the registry's answers changed while we compared them";
            return Err(Stop::Inconclusive(reason.to_owned()));
        }
        entries::steady(shared, &answer, &again, &mut steady);
        steady.record(trial);
    }
    Ok(())
}

/// An optional key may match nothing at all, and ignoring it only warns (ruling A39).
fn unless_unsupported(
    vector: &Vector,
    answer: &Answer,
    plain: &Answer,
    trial: &mut Trial,
) -> Result<(), Stop> {
    let returned = answer.identifiers();
    if !returned.is_empty() && returned == plain.identifiers() {
        let message = "the answer is the same as without the filter";
        let breach = Breach::new(req!("filter.unsupported-not-ignored"), "/results", message);
        let hint = "answer 400 to a filter key that you do not support";
        trial.blame(&answer.first.exchange, breach.hint(hint));
    } else if !returned.is_empty() || !vector.controls.is_empty() {
        return Ok(());
    }
    let reason = "this optional filter key was not seen to work";
    Err(Stop::Inconclusive(reason.to_owned()))
}
