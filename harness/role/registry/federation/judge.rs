//! Checks the registry's answer, and what our peer heard, against what a vector expects.

use serde_json::Value;
use url::{Position, Url};

use super::vector::{Request, Vector};
use crate::catalogue::req;
use crate::mocks::peer::{Behaviour, Heard, MAX_ECHOES};
use crate::record::{Breach, Exchange, FailureKind, Stop, quote};
use crate::role::registry::answer::{Answer, Page, elements};
use crate::role::registry::assertion::Assertion;
use crate::role::registry::judge::{self, Evidence, Rule};
use crate::role::registry::model::Model;
use crate::role::request;
use crate::runner::Trial;

const NOT_ASKED: &str = "the registry did not ask our peer";
const NOT_MERGED: &str = "none of our peer's results came through";
const PAGES_FULL: &str = "other results filled the pages that we read";

pub struct FederatedSearch<'a> {
    pub vector: &'a Vector,
    pub answer: &'a Answer,
    pub model: &'a Model,
    pub heard: &'a [Heard],
    /// How the control reached the peer.
    pub route: Option<&'a Heard>,
    pub port: u16,
}

impl FederatedSearch<'_> {
    pub fn judge(&self, trial: &mut Trial) -> Result<(), Stop> {
        let (expect, first) = (&self.vector.expect, &self.answer.first);
        let mode = self.vector.mode_requirement();
        let obeys = req!("federation.auto-obeys-query");
        let is_get = matches!(self.vector.request, Request::Get { .. });
        // A request to the peer is a breach whatever the registry then answered.
        if let (Some(false), Some(heard)) = (expect.asked, self.heard.first()) {
            let (method, path, body) = (&heard.method, quote(&heard.path), quote(&heard.body));
            let breach = Breach::new(mode, "", format!("our peer got {method} {path}: {body}"));
            let hint = if is_get {
                "answer this request from the registry's own index alone"
            } else {
                "Explore and `federation: none` answer from the registry's own index alone"
            };
            trial.blame(&first.exchange, breach.hint(hint));
        }
        if expect.valid_request {
            self.valid_request(trial);
        }
        first.unobstructed()?;
        // Nothing holds the canary, so a path that has it may well be missing.
        if first.status != 200 && !(is_get && first.status == 404) {
            let reason = format!("the request got status {}", first.status);
            return Err(Stop::Inconclusive(reason));
        }

        let mut check = |requirement, hint, check: &dyn Fn(&mut Assertion)| {
            let mut assertion = Assertion::new(requirement, Some(hint));
            check(&mut assertion);
            assertion.record(trial);
        };
        if expect.asked == Some(false) {
            trial.judgement.saw(mode);
        } else if expect.referral || expect.referral_searches {
            let hint = "list each configured peer, with the whole address of its search";
            if expect.referral {
                let requirement = req!("federation.referrals-returned");
                check(requirement, hint, &|out| self.referred(out));
            }
            if expect.referral_searches {
                let requirement = req!("federation.referral-endpoint");
                check(requirement, hint, &|out| self.searchable(out));
            }
        } else if self.heard.is_empty() {
            if expect.asked.is_none() {
                return Err(Stop::Inconclusive(NOT_ASKED.to_owned()));
            }
            let hint =
                "under `auto`, the default, ask each peer; ours is at the address of --peer-listen";
            check(mode, hint, &|out| out.breach(first, "", NOT_ASKED));
        } else {
            if expect.asked.is_some() || !expect.includes.is_empty() {
                let hint = "merge a peer's results with the registry's own";
                check(mode, hint, &|out| self.includes(out));
            }
            if !expect.excludes.is_empty() {
                let hint = "pass the whole filter on to a peer, or apply it to what comes back";
                check(obeys, hint, &|out| self.excludes(out));
            }
            if let Some(most) = expect.at_most {
                let hint = "cut the merged results to `pageSize`";
                check(obeys, hint, &|out| self.at_most(most, out));
            }
            if expect.tokens_advance {
                let requirement = req!("paging.token-advances");
                let hint = "under `auto` too, honour each token that you issue, or issue none";
                check(requirement, hint, &|out| {
                    judge::apply(Rule::Advances, &Evidence::of(self.answer, self.model), out)
                });
            }
        }
        Ok(())
    }

    /// The registry decides the ranking, so a result counts as missing only if the page had room.
    fn includes(&self, out: &mut Assertion) {
        let (found, last) = (self.answer.identifiers(), self.answer.last());
        let mut wanted = self.vector.expect.includes.iter();
        let Some(missing) = wanted.find(|wanted| !found.contains(wanted.as_str())) else {
            return;
        };
        let size = self.answer.call.members["pageSize"].as_u64().unwrap_or(10);
        if !self.answer.ended() || self.count(last) as u64 >= size {
            return out.unproven(PAGES_FULL);
        }
        let message =
            format!("our peer was asked and holds {missing}, which is not in the results");
        out.breach(last, "/results", message)
    }

    fn excludes(&self, out: &mut Assertion) {
        let barred = &self.vector.expect.excludes;
        let is_barred = |identifier: &str| barred.iter().any(|one| one == identifier);
        for item in self.answer.items() {
            if let Some(identifier) = item.identifier().filter(|one| is_barred(one)) {
                let message = format!("our peer's {identifier} does not match the filter");
                out.breach(item.page, &item.pointer(), message);
            }
        }
        let found = self.answer.identifiers();
        let merged = self.vector.held().any(|held| found.contains(held));
        out.needs(self.answer.ended(), PAGES_FULL);
        out.needs(merged || self.vector.held().all(is_barred), NOT_MERGED);
    }

    fn at_most(&self, most: usize, out: &mut Assertion) {
        for page in self.answer.pages().filter(|page| self.count(page) > most) {
            let message = format!("{} results on a page of {most}", self.count(page));
            out.breach(page, "/results", message);
        }
        out.needs(self.answer.items().next().is_some(), NOT_MERGED);
    }

    fn count(&self, page: &Page) -> usize {
        page.items(self.answer.call.endpoint).count()
    }

    fn valid_request(&self, trial: &mut Trial) {
        let requirement = req!("federation.auto-request-valid");
        // A registry may also explore its peer, to learn where a query is worth sending.
        let is_search = |heard: &&Heard| !heard.path.ends_with("/explore");
        for heard in self.heard.iter().filter(is_search) {
            let is_json = request::is_json(&heard.content_type);
            let faults = if heard.method == "POST" && heard.path.ends_with("/search") && is_json {
                request::schema_errors(&heard.body, &trial.judgement)
            } else {
                let (path, kind) = (quote(&heard.path), quote(&heard.content_type));
                vec![format!("it is {} {path} of type {kind}", heard.method)]
            };
            trial.judgement.saw(requirement);
            for fault in faults {
                let message = format!("our peer got {}: {fault}", quote(&heard.body));
                let hint = "ask a peer as a client would: POST /search, with only the members that ARD defines";
                let breach = Breach::new(requirement, "", message);
                trial.blame(&self.answer.first.exchange, breach.hint(hint));
            }
        }
    }

    /// The referrals that lead to our peer, by whichever name the registry knows it.
    fn referrals(&self) -> Vec<(usize, Url)> {
        let ours = |url: &Url| {
            let host = &url[Position::BeforeHost..Position::AfterPort];
            let is_route = |route: &Heard| route.host.eq_ignore_ascii_case(host);
            url.port_or_known_default() == Some(self.port) || self.route.is_some_and(is_route)
        };
        let url = |referral: &Value| Url::parse(referral["url"].as_str()?).ok().filter(ours);
        let listed = elements(&self.answer.first.body["referrals"]).enumerate();
        Vec::from_iter(listed.filter_map(|(index, it)| Some((index, url(it)?))))
    }

    fn referred(&self, out: &mut Assertion) {
        if self.referrals().is_empty() {
            let message = "no referral names our peer, which the registry asks under `auto`";
            out.breach(&self.answer.first, "/referrals", message);
        }
    }

    fn searchable(&self, out: &mut Assertion) {
        let referrals = self.referrals();
        let searches = |url: &Url| url.path().trim_end_matches('/').ends_with("/search");
        for (index, url) in referrals.iter().filter(|(_, url)| !searches(url)) {
            let message = format!("our peer answers no search at {}", quote(url.as_str()));
            let pointer = format!("/referrals/{index}/url");
            out.breach(&self.answer.first, &pointer, message);
        }
        out.needs(!referrals.is_empty(), "no referral names our peer");
    }
}

/// ARD has no rule for partial failure, so any answer but a crash will do (ruling A51).
pub fn survival(
    peer: &Behaviour,
    last: Option<&Exchange>,
    answer: Result<Answer, Stop>,
    heard: &[Heard],
    trial: &mut Trial,
) -> Result<(), Stop> {
    let requirement = req!("federation.auto-survives");
    let rounds = heard.iter().filter(|one| one.travels_on()).count();
    let failure = last.and_then(|last| last.failure.as_ref());
    let breach = match failure {
        _ if matches!(peer, Behaviour::Circular) && rounds > MAX_ECHOES => {
            let message =
                format!("the query went round {MAX_ECHOES} times, until our peer stopped it");
            Breach::new(requirement, "", message).hint("ask peers with `federation: none`")
        }
        Some(failure) if matches!(failure.kind, FailureKind::Timeout | FailureKind::Dropped) => {
            let hint = "give each peer a short deadline, and answer without one that fails";
            Breach::new(requirement, "", &failure.message).hint(hint)
        }
        _ if answer.as_ref().is_ok_and(|it| it.first.status == 500) => {
            let hint = "answer without a peer that fails, and look for an uncaught exception";
            Breach::new(requirement, "", "the search got 500").hint(hint)
        }
        _ => return answer.map(|_| trial.judgement.saw(requirement)),
    };
    trial.blame(last.map_or("", |last| &last.id), breach);
    Ok(())
}
