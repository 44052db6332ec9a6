//! Holds the registry's answer, and what our peer heard, against what a vector expects.

use std::sync::LazyLock;

use serde_json::Value;
use url::{Position, Url};

use super::vector::{Request, Vector};
use crate::catalogue::req;
use crate::mocks::peer::{Behaviour, Heard, MAX_ECHOES};
use crate::record::{Breach, Exchange, FailureKind, Stop, quote};
use crate::role::registry::answer::{Answer, Page};
use crate::role::registry::check::advances;
use crate::role::registry::evidence::{Checked, Evidence, Fault};
use crate::role::registry::index::Index;
use crate::rules::schema::Schema;

static REQUEST: LazyLock<Schema> =
    LazyLock::new(|| Schema::load("suites/schemas/search-request.schema.json"));

const NOT_ASKED: &str = "the registry did not ask our peer";
const NOT_MERGED: &str = "none of our peer's results came through";
const PAGES_FULL: &str = "other results filled the pages that we read";

pub struct Seen<'a> {
    pub vector: &'a Vector,
    pub answer: &'a Answer,
    pub index: &'a Index,
    pub heard: &'a [Heard],
    /// How the control reached the peer.
    pub route: Option<&'a Heard>,
    pub port: u16,
}

impl<'a> Seen<'a> {
    pub fn judge(&self, evidence: &mut Evidence) -> Result<(), Stop> {
        let (expect, first) = (&self.vector.expect, &self.answer.first);
        let mode = self.vector.mode_requirement();
        let obeys = req!("federation.auto-obeys-query");
        let is_get = matches!(self.vector.request, Request::Get { .. });
        // What the peer heard stands whatever the registry then answered.
        if let (Some(false), Some(heard)) = (expect.asked, self.heard.first()) {
            let (method, path, body) = (&heard.method, quote(&heard.path), quote(&heard.body));
            let breach = Breach::new(mode, "", format!("our peer got {method} {path}: {body}"));
            let hint = if is_get {
                "answer this request from the registry's own index alone"
            } else {
                "Explore and `federation: none` answer from the registry's own index alone"
            };
            evidence.blame(first, breach.hint(hint));
        }
        if expect.valid_request {
            self.valid_request(evidence);
        }
        first.obstacle().map_or(Ok(()), Err)?;
        // Nothing holds the canary, so a path that has it may well be missing.
        if first.status != 200 && !(is_get && first.status == 404) {
            return Err(Stop::Inconclusive(format!(
                "the request got status {}",
                first.status
            )));
        }

        let mut note = |requirement, checked, hint| evidence.note(requirement, checked, Some(hint));
        if expect.asked == Some(false) {
            note(mode, Checked::Held, "");
        } else if expect.referral || expect.referral_searches {
            let hint = "list each configured peer, with the whole address of its search";
            if expect.referral {
                note(req!("federation.referrals-returned"), self.referred(), hint);
            }
            if expect.referral_searches {
                note(
                    req!("federation.referral-endpoint"),
                    self.searchable(),
                    hint,
                );
            }
        } else if self.heard.is_empty() {
            if expect.asked.is_none() {
                return Err(Stop::Inconclusive(NOT_ASKED.to_owned()));
            }
            let hint =
                "under `auto`, the default, ask each peer; ours is at the address of --peer-listen";
            note(mode, Checked::broken(first, "", NOT_ASKED), hint);
        } else {
            if expect.asked.is_some() || !expect.includes.is_empty() {
                note(
                    mode,
                    self.includes(),
                    "merge a peer's results with the registry's own",
                );
            }
            if !expect.excludes.is_empty() {
                let hint = "pass the whole filter on to a peer, or apply it to what comes back";
                note(obeys, self.excludes(), hint);
            }
            if let Some(most) = expect.at_most {
                note(
                    obeys,
                    self.at_most(most),
                    "cut the merged results to `pageSize`",
                );
            }
            if expect.tokens_advance {
                let hint = "under `auto` too, honour each token that you issue, or issue none";
                note(
                    req!("paging.token-advances"),
                    advances(self.answer, self.index),
                    hint,
                );
            }
        }
        Ok(())
    }

    /// Rank belongs to the registry, so a result is missing only where there was room for it.
    fn includes(&self) -> Checked<'a> {
        let (found, last) = (self.answer.identifiers(), self.answer.last());
        let mut wanted = self.vector.expect.includes.iter();
        let Some(missing) = wanted.find(|wanted| !found.contains(wanted.as_str())) else {
            return Checked::Held;
        };
        let size = self.answer.call.members["pageSize"].as_u64().unwrap_or(10);
        if !self.answer.ended() || self.count(last) as u64 >= size {
            return Checked::Unproven(PAGES_FULL);
        }
        let message =
            format!("our peer was asked and holds {missing}, which is not in the results");
        Checked::broken(last, "/results", message)
    }

    fn excludes(&self) -> Checked<'a> {
        let barred = &self.vector.expect.excludes;
        let is_barred = |identifier: &str| barred.iter().any(|one| one == identifier);
        let faults = self.answer.items().filter_map(|item| {
            let identifier = item.identifier().filter(|one| is_barred(one))?;
            let message = format!("our peer's {identifier} does not match the filter");
            Some(Fault::new(item.page, item.pointer(), message))
        });
        let found = self.answer.identifiers();
        let merged = self.vector.held().any(|held| found.contains(held));
        let tested = merged || self.vector.held().all(is_barred);
        match self.answer.ended() {
            true => Checked::of(faults.collect(), tested, NOT_MERGED),
            false => Checked::of(faults.collect(), false, PAGES_FULL),
        }
    }

    fn at_most(&self, most: usize) -> Checked<'a> {
        let overfull = self.answer.pages().filter(|page| self.count(page) > most);
        let faults = overfull.map(|page| {
            let message = format!("{} results on a page of {most}", self.count(page));
            Fault::new(page, "/results", message)
        });
        let tested = self.answer.items().next().is_some();
        Checked::of(faults.collect(), tested, NOT_MERGED)
    }

    fn count(&self, page: &Page) -> usize {
        page.items(self.answer.call.endpoint).count()
    }

    fn valid_request(&self, evidence: &mut Evidence) {
        let requirement = req!("federation.auto-request-valid");
        // A registry may also explore its peer, to learn where a query is worth sending.
        for heard in self
            .heard
            .iter()
            .filter(|one| !one.path.ends_with("/explore"))
        {
            let is_json = heard
                .content_type
                .to_lowercase()
                .starts_with("application/json");
            let faults = if heard.method == "POST" && heard.path.ends_with("/search") && is_json {
                let breaches = REQUEST.breaches(&heard.body, "", &mut evidence.judgement.fork());
                let tell = |one: Breach| format!("at {}, {}", quote(&one.pointer), one.message);
                breaches.into_iter().map(tell).collect()
            } else {
                let (path, kind) = (quote(&heard.path), quote(&heard.content_type));
                vec![format!("it is {} {path} of type {kind}", heard.method)]
            };
            evidence.judgement.saw(requirement);
            for fault in faults {
                let message = format!("our peer got {}: {fault}", quote(&heard.body));
                let hint = "ask a peer as a client would: POST /search, with only the members that ARD defines";
                evidence.blame(
                    &self.answer.first,
                    Breach::new(requirement, "", message).hint(hint),
                );
            }
        }
    }

    /// The referrals that lead to our peer, by whichever name the registry knows it.
    fn referrals(&self) -> Vec<(usize, Url)> {
        let ours = |url: &Url| {
            let host = &url[Position::BeforeHost..Position::AfterPort];
            url.port_or_known_default() == Some(self.port)
                || self
                    .route
                    .is_some_and(|route| route.host.eq_ignore_ascii_case(host))
        };
        let read = |(index, referral): (usize, &Value)| {
            Some((
                index,
                Url::parse(referral["url"].as_str()?).ok().filter(ours)?,
            ))
        };
        let listed = self.answer.first.body["referrals"].as_array();
        listed
            .into_iter()
            .flatten()
            .enumerate()
            .filter_map(read)
            .collect()
    }

    fn referred(&self) -> Checked<'a> {
        if self.referrals().is_empty() {
            let message = "no referral names our peer, which the registry asks under `auto`";
            return Checked::broken(&self.answer.first, "/referrals", message);
        }
        Checked::Held
    }

    fn searchable(&self) -> Checked<'a> {
        let referrals = self.referrals();
        let searches = |url: &Url| url.path().trim_end_matches('/').ends_with("/search");
        let faults = referrals
            .iter()
            .filter(|(_, url)| !searches(url))
            .map(|(index, url)| {
                let message = format!("our peer answers no search at {}", quote(url.as_str()));
                Fault::new(
                    &self.answer.first,
                    format!("/referrals/{index}/url"),
                    message,
                )
            });
        Checked::of(
            faults.collect(),
            !referrals.is_empty(),
            "no referral names our peer",
        )
    }
}

/// ARD has no rule for partial failure, so any answer will do, even an error (ruling A51).
pub fn survival(
    peer: &Behaviour,
    last: Option<&Exchange>,
    answer: Result<Answer, Stop>,
    heard: &[Heard],
    evidence: &mut Evidence,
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
        _ => return answer.map(|_| evidence.judgement.saw(requirement)),
    };
    evidence.blame_exchange(last.map_or("", |last| &last.id), breach);
    Ok(())
}
