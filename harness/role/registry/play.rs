//! Plays one scenario against the registry.

use std::collections::BTreeMap;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use super::answer::{Answer, elements};
use super::assertion::Assertion;
use super::call::{Call, Validity, as_text};
use super::check;
use super::expect::{self, stalled};
use super::facts::Facts;
use super::headers;
use super::judge::Evidence;
use super::review::Review;
use super::scenario::{Check, CheckKind, Expect, Need, Scenario, Step};
use super::session::Session;
use super::target::Target;
use crate::record::Stop;
use crate::runner::{Job, Trial};
use crate::transport::Caller;

struct Player<'a, 'r> {
    scenario: &'a Scenario,
    has_credentials: bool,
    /// Whether the content may change while we look.
    live: bool,
    facts: Facts<'a>,
    session: &'a mut Session<'r>,
    trial: &'a mut Trial,
    /// The answers of named steps.
    earlier: BTreeMap<&'a str, Answer>,
}

pub fn job<'a>(target: Target<'a>, scenario: &'a Scenario) -> Job<'a> {
    target.job(scenario.case(), async move |session, trial| {
        let mut player = Player {
            scenario,
            has_credentials: target.has_credentials,
            live: target.known.is_none(),
            facts: Facts {
                model: target.model,
                term: scenario.term.as_deref(),
            },
            session,
            trial,
            earlier: BTreeMap::new(),
        };
        let ended = player.run().await;
        // A header may select other content, such as a tenant's, than the judge knows of.
        if scenario.steps.iter().any(|step| !step.headers.is_empty()) {
            session.review = Review::default();
        }
        ended
    })
}

impl Player<'_, '_> {
    async fn run(&mut self) -> Result<(), Stop> {
        let scenario = self.scenario;
        self.facts.model.reachable()?;
        for need in &scenario.needs {
            self.meets(*need)?;
        }
        // Fill in every request first, so that a missing fact costs no traffic.
        let calls = scenario.steps.iter().map(|step| self.call(step));
        let calls: Vec<Call> = calls.collect::<Result<_, _>>()?;
        for (step, call) in scenario.steps.iter().zip(calls) {
            let pages = step.pages.unwrap_or(1);
            let expect = step.expect.as_ref().unwrap_or(&Expect::Optional(None));
            let mut answer = self.session.walk(call.clone(), pages).await;
            if let Some(sent) = self.session.exchanges.last() {
                headers::confirm_sent(&call.headers, sent)?;
            }
            // An outage may end just as we give up, so the request has to fail between two that work.
            if (step.must_answer || expect.is_of_bad_input())
                && answer.as_ref().is_ok_and(|it| it.first.is_gateway_error())
            {
                self.session.confirm_alive().await?;
                answer = self.session.walk(call, pages).await;
            }
            if step.must_answer
                && let Some((exchange, breach)) = self.session.exchanges.last().and_then(stalled)
            {
                self.session.confirm_alive().await?;
                self.trial.blame(&exchange, breach);
                return Ok(());
            }
            let answer = answer?;
            if expect::blames_input(expect, &answer.first) {
                self.session.confirm_alive().await?;
            }
            if expect::judge(expect, &answer, self.trial)? {
                for check in &step.checks {
                    self.check(check, &answer, pages).await?;
                }
            } else if (400..500).contains(&answer.first.status) {
                let met = step.checks.iter().filter(|check| check.when_refused);
                met.for_each(|check| self.trial.judgement.saw(check.requirement));
            }
            if let Some(name) = &step.name {
                self.earlier.insert(name, answer);
            }
        }
        Ok(())
    }

    fn meets(&self, need: Need) -> Result<(), Stop> {
        let model = self.facts.model;
        let name = self.facts.term.unwrap_or_default();
        let term = model.terms.get(name);
        let lack = match need {
            Need::Search => return model.search.clone(),
            Need::Explore => return model.explore.clone(),
            Need::List => return model.list.clone(),
            Need::TermWorks => return model.filter_works(name),
            Need::Credentials if self.has_credentials => return Ok(()),
            Need::Credentials => {
                let reason = "no credentials were given with --header";
                return Err(Stop::Skipped(reason.to_owned()));
            }
            Need::Results if model.index.broadest().is_some() => return Ok(()),
            Need::Results => "no search found anything",
            Need::Pages if model.search_pages => return Ok(()),
            Need::Pages => "no search gave a page token",
            Need::TermSometimesAbsent if term.is_some_and(|it| it.sometimes_absent) => {
                return Ok(());
            }
            Need::TermSometimesAbsent => {
                &format!("the registry did not show entries both with and without `{name}`")
            }
        };
        Err(Stop::Inconclusive(lack.to_owned()))
    }

    fn call(&self, step: &Step) -> Result<Call, Stop> {
        let fill = |template| self.facts.fill(template);
        let mut call = match (&step.search, &step.explore, &step.list, &step.get) {
            (Some(body), ..) => Call::search(fill(body)?),
            (_, Some(body), ..) => Call::explore(fill(body)?),
            (_, _, Some(parameters), _) => Call::list(fill(parameters)?),
            (.., path) => Call::get(&as_text(&fill(path.as_ref().unwrap_or(&Value::Null))?)),
        };
        if let Some(encoded) = &step.base64 {
            let bytes = STANDARD.decode(encoded);
            call.raw = Some(bytes.map_err(|error| Stop::Error(format!("`base64`: {error}")))?);
        } else if let Value::String(text) = &call.members {
            call.raw = Some(text.clone().into_bytes());
        }
        if let (Value::Object(members), true) = (&mut call.members, step.default_federation) {
            members.remove("federation");
        }
        if let Some(content_type) = &step.content_type {
            call.content_type.clone_from(content_type);
        }
        call.headers = headers::of(step, self.facts)?;
        if step.anonymous {
            call.caller = Caller::Anonymous;
        }
        if matches!(step.expect, Some(Expect::Refused(_))) {
            call.validity = Validity::Malformed;
        }
        Ok(call)
    }

    async fn check(&mut self, check: &Check, answer: &Answer, pages: usize) -> Result<(), Stop> {
        let names = check.kind.earlier().into_iter();
        let mut compared = Vec::from_iter(names.filter_map(|name| self.earlier.get(name)));
        let mut further = Vec::new();
        if let CheckKind::FoundBy { texts, .. } = &check.kind {
            for text in elements(&self.facts.fill(texts)?) {
                let mut call = answer.call.clone();
                let old = call.members.pointer_mut("/query/text");
                if let Some(old) = old.filter(|old| *old != text) {
                    *old = text.clone();
                    further.push(self.session.walk(call, pages).await?.unobstructed()?);
                }
            }
        }
        let others = Vec::from_iter(compared.iter().copied().chain(&further));
        let looking = check::Looking {
            answer,
            others: &others,
            facts: self.facts,
            live: self.live,
        };
        let mut assertion = Assertion::new(check.requirement, check.hint.as_deref());
        check::judge(&check.kind, looking, &mut assertion)?;
        if check.given {
            if assertion.is_broken() || assertion.is_unproven() {
                let reason = check
                    .hint
                    .as_deref()
                    .unwrap_or("a `given` check did not hold");
                return Err(Stop::Inconclusive(reason.to_owned()));
            }
            return Ok(());
        }
        if assertion.is_broken() && check.kind.spans_requests() {
            let surveyed = Evidence::of(answer, self.facts.model).matches;
            let is_implied = matches!(
                check.kind,
                CheckKind::Finds { of: None, .. } | CheckKind::HasToken { of: None }
            );
            compared.extend(surveyed.filter(|_| is_implied).map(|it| &it.answer));
            compared.push(answer);
            self.session.confirm_unchanged(&compared).await?;
        }
        if !(check.spare && assertion.is_unproven()) {
            assertion.record(self.trial);
        }
        Ok(())
    }
}
