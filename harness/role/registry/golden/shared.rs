//! Fetches the answers to the controls of the search vectors, each of them once.

use std::collections::{BTreeMap, HashSet};

use super::vector::{Request, Vector, identifiers};
use crate::catalogue::Edition;
use crate::record::Stop;
use crate::role::registry::answer::Answer;
use crate::role::registry::call::Call;
use crate::role::registry::judge::Evidence;
use crate::role::registry::known::Known;
use crate::role::registry::model::Model;
use crate::role::registry::survey::KNOWN_PAGES;
use crate::role::registry::target::Target;
use crate::role::registry::terms::COMMON;
use crate::runner::Run;

/// Other vectors are seeded under this publisher, and may remain from an earlier run.
const SHARED_PUBLISHER: &str = "harbour.example";

/// What every vector of a run shares.
pub struct Shared<'a> {
    pub model: &'a Model,
    pub edition: Edition,
    pub fixtures: HashSet<String>,
    /// The publishers under which the registry holds nothing but fixtures.
    pub own_publishers: HashSet<String>,
    /// The answers to controls.
    answers: BTreeMap<String, Result<Answer, Stop>>,
}

impl<'a> Shared<'a> {
    pub async fn fetch(
        run: &mut Run,
        target: Target<'a>,
        known: &Known,
        vectors: &[Vector],
    ) -> Self {
        let fixtures = identifiers(target.edition).into_iter();
        let fixtures = fixtures.map(|name| known.domain.text(&name)).collect();
        let mut shared = Self {
            model: target.model,
            edition: target.edition,
            own_publishers: own_publishers(known, &fixtures),
            fixtures,
            answers: BTreeMap::new(),
        };
        let mut calls = BTreeMap::new();
        let is_due = |it: &&Vector| run.will_run(&it.case()) && shared.is_ready(it).is_ok();
        for vector in vectors.iter().filter(is_due) {
            calls.extend(vector.controls.iter().map(|control| shared.named(control)));
        }
        let (names, calls): (Vec<_>, _) = calls.into_iter().unzip();
        let answers = target
            .traffic(run)
            .ask("seeded/shared", calls, KNOWN_PAGES)
            .await;
        shared.answers.extend(names.into_iter().zip(answers));
        shared
    }

    fn named(&self, request: &Request) -> (String, Call) {
        let call = request.call(self.model.large);
        (format!("{} {}", call.path, call.members), call)
    }

    /// What the survey found for the same request without its filter.
    pub fn unfiltered<'b>(&'b self, answer: &'b Answer) -> Result<&'b Answer, Stop> {
        let matches = Evidence::of(answer, self.model).matches;
        let reason =
            "without the filter, the registry returns none of the fixtures that this needs";
        Ok(&matches.ok_or(Stop::Inconclusive(reason.to_owned()))?.answer)
    }

    fn answer_to(&self, request: &Request) -> Result<&Answer, Stop> {
        let answer = self.answers.get(&self.named(request).0);
        let answer = answer.ok_or_else(|| Stop::Error("a request was lost".to_owned()))?;
        let answer = answer.as_ref().map_err(Stop::clone)?;
        answer.first.obstacle().map_or(Ok(answer), Err)
    }

    /// A common key that never works makes the case inconclusive: the scenarios have already
    /// warned of it (ruling A39).
    pub fn is_ready(&self, vector: &Vector) -> Result<(), Stop> {
        let model = self.model;
        model.reachable()?;
        match vector.request {
            Request::Search(_) => model.search.clone()?,
            Request::Explore(_) => model.explore.clone()?,
            Request::List(_) => model.list.clone()?,
        }
        let mut common = vector.request.keys().filter(|key| COMMON.contains(key));
        common.try_for_each(|key| model.filter_works(key))
    }

    /// `Err` unless the control's filter was seen to keep some fixtures and drop others.
    pub fn narrows(&self, control: &Request) -> Result<(), Stop> {
        let answer = self.answer_to(control)?;
        if matches!(answer.first.status, 400 | 422) {
            let reason = "the registry refuses the optional filter that this builds on";
            return Err(Stop::Skipped(reason.to_owned()));
        }
        let plain = self.unfiltered(answer)?;
        let kept = self.fixtures_in(answer);
        if kept.is_empty() || self.fixtures_in(plain).is_subset(&kept) {
            let reason = "the filter that this builds on was not seen to work";
            return Err(Stop::Inconclusive(reason.to_owned()));
        }
        Ok(())
    }

    pub fn fixtures_in<'b>(&self, answer: &'b Answer) -> HashSet<&'b str> {
        let all = answer.identifiers().into_iter();
        all.filter(|name| self.fixtures.contains(*name)).collect()
    }
}

fn own_publishers(known: &Known, fixtures: &HashSet<String>) -> HashSet<String> {
    let publisher = |name: &str| Some(name.split(':').nth(2)?.to_lowercase());
    let names = known.entries.iter();
    let names = names.filter_map(|entry| entry["identifier"].as_str());
    let others = names.filter(|name| !fixtures.contains(*name));
    let others: HashSet<String> = others.filter_map(publisher).collect();
    let all = fixtures.iter().filter_map(|name| publisher(name));
    let mut own: HashSet<String> = all.collect();
    // A filter may take in subdomains (ruling A40).
    let shared = known.domain.text(SHARED_PUBLISHER);
    own.retain(|own| *own != shared && !others.iter().any(|other| other.contains(own)));
    own
}
