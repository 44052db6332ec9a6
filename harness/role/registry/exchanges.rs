//! The cases of the judge's rules, which conclude what it found in all of a run's traffic.
//!
//! A suspect is sent again, and then cut down for as long as it still breaks the rule. That rules
//! out a passing change in the registry, and leaves a request that shows what the cause is.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::answer::Answer;
use super::assertion::Assertion;
use super::call::Call;
use super::judge::{self, Asked, EVERY_CLIENT, EVERY_CLIENT_HINT, Evidence, Kind, Rule};
use super::model::Model;
use super::review::{Review, Suspect};
use super::session::Session;
use super::simpler;
use super::target::Target;
use crate::catalogue::{Condition, Severity, req};
use crate::record::{Breach, Stop};
use crate::rules::response::Endpoint;
use crate::runner::{Case, Run, Trial};

/// How many suspects of one rule are looked into, and how many plainer requests each may take.
const SUSPECTS: usize = 8;
const STEPS: usize = 24;

pub fn cases() -> Vec<Case> {
    Rule::ALL.iter().map(|rule| rule.case()).collect()
}

/// Returns the terms on which a search was seen to filter wrongly.
pub async fn conclude(run: &mut Run, target: Target<'_>) -> BTreeSet<&'static str> {
    let (review, failed_terms) = (&target.review.take(), &RefCell::default());
    let jobs = Rule::ALL.iter().map(|&rule| {
        target.job(rule.case(), async move |session, trial| {
            target.model.reachable()?;
            let mut inquiry = Inquiry {
                rule,
                review,
                model: target.model,
                live: target.known.is_none(),
                failed_terms,
                session,
                trial,
            };
            inquiry.run().await
        })
    });
    let selected = Vec::from_iter(
        jobs.zip(cases())
            .filter(|(_, case)| run.selects_any(std::slice::from_ref(case))),
    );
    run.execute(selected.into_iter().map(|it| it.0), target.concurrency)
        .await;
    failed_terms.take()
}

struct Inquiry<'a, 'r> {
    rule: Rule,
    review: &'a Review,
    model: &'a Model,
    live: bool,
    failed_terms: &'a RefCell<BTreeSet<&'static str>>,
    session: &'a mut Session<'r>,
    trial: &'a mut Trial,
}

/// An answer with the rule that it breaks.
struct Broken {
    answer: Answer,
    rule: Rule,
    /// `None` for a refusal that ARD allows.
    assertion: Option<Assertion>,
}

impl Inquiry<'_, '_> {
    async fn run(&mut self) -> Result<(), Stop> {
        let (review, model) = (self.review, self.model);
        for (_, requirement) in review.tested.iter().filter(|it| it.0 == self.rule) {
            self.trial.judgement.saw(*requirement);
        }
        let suspects = review.suspects.iter().filter(|it| it.rule == self.rule);
        let mut suspects =
            Vec::from_iter(suspects.map(|it| (simpler::traits(&it.call, model), it)));
        let edition = self.trial.judgement.edition();
        let is_note = |it: &Suspect| it.assertion.severity(edition) < Severity::Warn;
        suspects.sort_by_key(|(traits, it)| (is_note(it), traits.len(), it.pages, &it.exchange));
        let (mut causes, mut left) = (Vec::<BTreeSet<String>>::new(), SUSPECTS);
        for (traits, suspect) in suspects {
            if causes.iter().any(|cause| cause.is_subset(&traits)) {
                continue;
            }
            if left == 0 {
                if self.trial.judgement.findings().is_empty() {
                    let reason = "more answers seemed to break this rule than we look into";
                    return Err(Stop::Inconclusive(reason.to_owned()));
                }
                break;
            }
            left -= 1;
            let cause = self.look_into(suspect).await?;
            causes.extend(cause.map(|call| simpler::traits(&call, model)));
        }
        if left == 0 && causes.is_empty() && self.rule.kind() != Kind::Sound {
            let reason = "answers broke this rule, but not when they were asked for again";
            return Err(Stop::Inconclusive(reason.to_owned()));
        }
        let unseen = || Stop::Skipped("no exchange put this rule to the test".to_owned());
        self.trial
            .judgement
            .exercised()
            .next()
            .map(drop)
            .ok_or_else(unseen)
    }

    /// Returns the plainest request that breaks the rule, if the breach was confirmed.
    async fn look_into(&mut self, suspect: &Suspect) -> Result<Option<Call>, Stop> {
        let (pages, edition) = (suspect.pages + 2, self.trial.judgement.edition());
        // A note is not worth further requests.
        if self.rule.kind() == Kind::Sound && suspect.assertion.severity(edition) < Severity::Warn {
            self.record(&suspect.call, &suspect.exchange, suspect.assertion.clone());
            return Ok(None);
        }
        let again = match self.ask(suspect.call.clone(), pages).await {
            // One answer is enough to show a sound breach.
            Err(_) if self.rule.kind() == Kind::Sound => None,
            again => again?,
        };
        let Some(mut broken) = again else {
            if self.rule.kind() != Kind::Sound {
                return Ok(None);
            }
            // It did not show again, so nothing says that the User-Agent had a part in it.
            let call = Call {
                headers: Vec::new(),
                ..suspect.call.clone()
            };
            self.record(&call, &suspect.exchange, suspect.assertion.clone());
            return Ok(Some(suspect.call.clone()));
        };
        let mut tried = vec![(suspect.call.members.clone(), suspect.call.headers.clone())];
        while tried.len() <= STEPS {
            let mut steps = simpler::steps(&broken.answer.call, self.model).into_iter();
            let key = |call: &Call| (call.members.clone(), call.headers.clone());
            let Some(call) = steps.find(|call| !tried.contains(&key(call))) else {
                break;
            };
            tried.push(key(&call));
            let Ok(plainer) = self.ask(call, pages).await else {
                break;
            };
            broken = plainer.unwrap_or(broken);
        }
        let Broken {
            answer,
            rule,
            assertion,
        } = broken;
        let has_own_case =
            rule != self.rule && self.review.suspects.iter().any(|it| it.rule == rule);
        if rule.kind() == Kind::Complete && !self.is_unchanged(&answer, pages).await? {
            return Ok(None);
        }
        if let Some(assertion) = assertion.filter(|_| !has_own_case) {
            self.record(&answer.call, &answer.first.exchange, assertion);
        }
        Ok(Some(answer.call))
    }

    /// `None` unless the answer breaks our rule, or one that accounts for it.
    async fn ask(&mut self, call: Call, pages: usize) -> Result<Option<Broken>, Stop> {
        let answer = self.session.walk(call, pages).await?;
        // An outage clears no suspect. A firewall's refusal may be the very breach.
        if !matches!(answer.first.status, 401 | 403) {
            answer.first.unobstructed()?;
        }
        let mut broken = judge::judge(&answer, self.model);
        broken.retain(|(rule, it)| it.is_broken() && self.rule.follows_from(*rule));
        let deepest = broken
            .into_iter()
            .min_by_key(|(rule, _)| *rule == self.rule);
        let is_refused = self.rule == Rule::Accepted && matches!(answer.first.status, 400 | 422);
        let (rule, assertion) = deepest.unzip();
        Ok(rule.or(is_refused.then_some(self.rule)).map(|rule| Broken {
            answer,
            rule,
            assertion,
        }))
    }

    /// Whether the registry still holds what the answer was judged against.
    async fn is_unchanged(&mut self, answer: &Answer, pages: usize) -> Result<bool, Stop> {
        // Any entry that arrives changes a total, and a whole walk is judged against itself.
        let is_total = self.rule == Rule::Total;
        let matches = Evidence::of(answer, self.model).matches;
        let Some(matches) = matches.filter(|_| !(is_total && answer.ended())) else {
            let again = self.session.walk(answer.call.clone(), pages).await?;
            return Ok(again.fingerprint() == answer.fingerprint());
        };
        let (call, pages) = (matches.answer.call.clone(), matches.answer.pages().count());
        let again = self.session.walk(call, pages).await?;
        Ok(match is_total {
            true => again.fingerprint() == matches.answer.fingerprint(),
            false => matches.still_hold(&again, answer),
        })
    }

    fn record(&mut self, call: &Call, exchange: &str, assertion: Assertion) {
        let (is_sound, endpoint) = (self.rule.kind() == Kind::Sound, call.endpoint);
        let is_refusal = self.rule == Rule::Accepted;
        self.trial.judgement.set_subject(&format!("{endpoint:?}"));
        let is_grave = assertion.severity(self.trial.judgement.edition()) >= Severity::Warn;
        if let Some(agent) = call.user_agent().filter(|_| is_grave && !is_refusal) {
            let message = format!("as {agent}, {}", assertion.first_message());
            let breach = Breach::new(EVERY_CLIENT, "", message).hint(EVERY_CLIENT_HINT);
            self.trial.blame(exchange, breach);
            // What a caller may find is up to the registry (ruling A50).
            if !is_sound {
                return;
            }
        }
        let requirement = assertion.requirement.id();
        if endpoint == Endpoint::Search
            && requirement.starts_with("filter.")
            && assertion.requirement != req!("filter.core-by-iri")
            && self.rule != Rule::ExactValues
        {
            let asked = Asked::of(call);
            let terms = asked
                .keys()
                .iter()
                .filter_map(|it| self.model.term(&it.key));
            self.failed_terms.borrow_mut().extend(terms.map(|it| it.0));
        }
        let is_inferred = self.live && !is_sound && !is_refusal;
        let assertion = assertion.under(is_inferred.then_some(Condition::Inferred));
        assertion.record(self.trial);
    }
}
