//! Plays the search vectors against a registry that holds the fixtures.
//!
//! The registry may hold other entries and decides relevance itself (ruling A42). So only fixtures
//! are judged, and one is due only if the registry's own unfiltered answer has it.

mod entries;
mod facets;
mod vector;

use std::collections::{BTreeMap, HashSet};

use self::vector::Request;
pub use self::vector::{Vector, built_in, parse};
use super::answer::Answer;
use super::assertion::Assertion;
use super::call::Call;
use super::expect;
use super::scenario::Expect;
use super::session::Session;
use super::survey::{Survey, Surveyor};
use super::target::Target;
use super::terms::COMMON;
use crate::catalogue::{Edition, req};
use crate::record::{Breach, Stop};
use crate::runner::{Run, Trial};

/// Enough for all the fixtures at five a page.
const PAGES: usize = 30;
const UNSEEDED: &str = "needs our fixtures: pass --seed, or --holds with the output of `fixtures`";

/// What every vector of a run shares.
struct Table<'a> {
    survey: &'a Survey,
    edition: Edition,
    fixtures: HashSet<String>,
    /// The publishers under which the registry holds nothing but fixtures.
    own_publishers: HashSet<String>,
    /// The answers to unfiltered requests and to controls, each walked once.
    shared: BTreeMap<String, Result<Answer, Stop>>,
}

pub async fn play(run: &mut Run, target: Target<'_>, vectors: &[Vector]) {
    let edition = target.edition;
    let Some(known) = target.known.filter(|known| known.has_fixtures) else {
        let cases = vectors.iter().map(Vector::case);
        let held = cases.filter(|case| case.holds_in(edition));
        return held.for_each(|case| run.leave_out(&case, UNSEEDED));
    };
    let fixtures = vector::identifiers(edition);
    let mut table = Table {
        survey: target.survey,
        edition,
        own_publishers: facets::own_publishers(known, &fixtures),
        fixtures,
        shared: BTreeMap::new(),
    };
    table.fetch_shared(run, target, vectors).await;
    let table = &table;
    let jobs = vectors.iter().map(|vector| {
        target.job(vector.case(), async move |session, trial| {
            table.play(vector, session, trial).await
        })
    });
    run.execute(jobs, target.concurrency).await;
}

impl Table<'_> {
    async fn fetch_shared(&mut self, run: &mut Run, target: Target<'_>, vectors: &[Vector]) {
        let mut calls = BTreeMap::new();
        let is_due = |it: &&Vector| run.will_run(&it.case()) && self.is_ready(it).is_ok();
        for vector in vectors.iter().filter(is_due) {
            for request in std::iter::once(&vector.request).chain(&vector.controls) {
                calls.extend(request.unfiltered().map(|plain| self.named(&plain)));
            }
            calls.extend(vector.controls.iter().map(|control| self.named(control)));
        }
        let (names, calls): (Vec<_>, _) = calls.into_iter().unzip();
        let mut surveyor = Surveyor::new(run, target.registry, target.concurrency);
        let answers = surveyor.ask("seeded/shared", calls, PAGES).await;
        self.shared.extend(names.into_iter().zip(answers));
        let (exchanges, responses) = (surveyor.exchanges, surveyor.responses);
        run.responses = responses;
        run.keep(exchanges);
    }

    fn named(&self, request: &Request) -> (String, Call) {
        let call = request.call(self.survey.large);
        (format!("{} {}", call.path, call.members), call)
    }

    fn answer_to(&self, request: Option<&Request>) -> Result<&Answer, Stop> {
        let answer = request.and_then(|request| self.shared.get(&self.named(request).0));
        let answer = answer.ok_or_else(|| Stop::Error("a request was lost".to_owned()))?;
        let answer = answer.as_ref().map_err(Stop::clone)?;
        answer.first.obstacle().map_or(Ok(answer), Err)
    }

    /// A common key that never works has had its warning from the scenarios (ruling A39).
    fn is_ready(&self, vector: &Vector) -> Result<(), Stop> {
        let survey = self.survey;
        survey.reachable()?;
        match vector.request {
            Request::Search(_) => survey.search.clone()?,
            Request::Explore(_) => survey.explore.clone()?,
            Request::List(_) => survey.list.clone()?,
        }
        let works = |key: &str| survey.terms.get(key).is_some_and(|term| term.works);
        let mut common = vector.request.keys().filter(|key| COMMON.contains(key));
        common.find(|key| !works(key)).map_or(Ok(()), |key| {
            let reason = format!("no `{key}` filter was seen to work");
            Err(Stop::Inconclusive(reason))
        })
    }

    fn narrows(&self, control: &Request) -> Result<(), Stop> {
        let answer = self.answer_to(Some(control))?;
        if matches!(answer.first.status, 400 | 422) {
            let reason = "the registry refuses the optional filter that this builds on";
            return Err(Stop::Skipped(reason.to_owned()));
        }
        let plain = self.answer_to(control.unfiltered().as_ref())?;
        let kept = self.fixtures_in(answer);
        if kept.is_empty() || self.fixtures_in(plain).is_subset(&kept) {
            let reason = "the filter that this builds on was not seen to work";
            return Err(Stop::Inconclusive(reason.to_owned()));
        }
        Ok(())
    }

    fn fixtures_in<'a>(&self, answer: &'a Answer) -> HashSet<&'a str> {
        let all = answer.identifiers().into_iter();
        all.filter(|name| self.fixtures.contains(*name)).collect()
    }

    async fn play(
        &self,
        vector: &Vector,
        session: &mut Session<'_>,
        trial: &mut Trial,
    ) -> Result<(), Stop> {
        self.is_ready(vector)?;
        for control in &vector.controls {
            self.narrows(control)?;
        }
        let request = &vector.request;
        let answer = session.walk(request.call(self.survey.large), PAGES).await?;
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
        if let Request::Explore(_) = request {
            facets::judge(self, vector, &answer, trial);
            return Ok(());
        }

        let plain = self.answer_to(request.unfiltered().as_ref())?;
        let assertion = || Assertion::new(vector.requirement, vector.hint.as_deref());
        let mut fit = assertion();
        entries::judge(self, vector, &answer, plain, &mut fit);
        if optional_key && fit.is_broken() {
            unless_unsupported(vector, &answer, plain, trial)?;
        }
        fit.record(trial);
        if vector.expect.steady {
            let again = session.walk(answer.call.clone(), PAGES).await?;
            let mut steady = assertion();
            entries::steady(self, &answer, &again.unobstructed()?, &mut steady);
            steady.record(trial);
        }
        Ok(())
    }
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
