//! Sends one request, and says what was wrong with the answer.

use std::cell::Cell;

use super::flaw::Flaw;
use super::request::FuzzRequest;
use crate::catalogue::{Condition, Edition, Req, Severity, req};
use crate::record::{Breach, Exchange, FailureKind, Finding, Judgement, Stop};
use crate::role::registry::answer::Answer;
use crate::role::registry::assertion::Assertion;
use crate::role::registry::call::Call;
use crate::role::registry::check::{self, Looking};
use crate::role::registry::expect::{self, stalled};
use crate::role::registry::facts::Facts;
use crate::role::registry::judge::Rule;
use crate::role::registry::model::Model;
use crate::role::registry::scenario::{CheckKind, Expect};
use crate::role::registry::session::{Registry, Session};
use crate::runner::Trial;

pub const NO_5XX: Req = req!("error.no-5xx-on-bad-input");
pub const OBEYS: Req = req!("filter.and-with-text");
pub const SCALAR: Req = req!("filter.scalar");
pub const CONTEXT: Req = req!("search.context-accepted");
const STATUS_400: Req = req!("error.status-400");
pub const OBEYS_HINT: &str =
    "apply every filter key on top of the text, or refuse the key with 400";
pub const SCALAR_HINT: &str = "wrap a bare string in an array before matching";
/// The page size of a request that names none.
const DEFAULT_SIZE: u64 = 10;

/// The judge's rules that any single request can break, each with the check that repeats a find.
pub const JUDGED: [(Rule, &str); 3] = [
    (Rule::PageSize, "fits-page"),
    (Rule::Limit, "fits-limit"),
    (Rule::MinCount, "fits-min-count"),
];

#[derive(Clone, Debug, PartialEq)]
pub enum Symptom {
    Status(u16),
    Dropped,
    Hang,
    /// A response rule or a relation, by its requirement.
    Rule(String, Severity),
    /// A broken request that was not refused.
    Accepted(Flaw),
}

/// What came of one request.
#[derive(Clone)]
pub struct Examined {
    pub request: FuzzRequest,
    /// Zero without an answer.
    pub status: u16,
    pub symptoms: Vec<(Symptom, Finding)>,
    pub exercised: Vec<Req>,
    /// Why the case may prove nothing, such as a registry that was down already.
    pub obstacle: Option<String>,
    pub exchanges: Vec<Exchange>,
}

pub struct RegistryTester<'a> {
    pub registry: Registry<'a>,
    pub model: &'a Model,
    pub edition: Edition,
    pub sent: Cell<usize>,
}

impl Symptom {
    pub fn is_crash(&self) -> bool {
        !matches!(self, Self::Rule(..) | Self::Accepted(_))
    }

    /// Whether a network, a gateway or another request could have caused it.
    pub fn may_be_transient(&self) -> bool {
        matches!(self, Self::Dropped | Self::Hang | Self::Status(502..=504))
            || self.is(SCALAR)
            || self.is(CONTEXT)
    }

    /// Whether it is wrong only because the request is broken.
    pub fn needs_flaw(&self) -> bool {
        matches!(self, Self::Accepted(_)) || self.is(STATUS_400)
    }

    /// The requirement and the check that repeat it, if it breaks one of the judge's rules.
    pub fn as_check(&self) -> Option<(Req, &'static str)> {
        JUDGED.iter().find_map(|(rule, check)| {
            let mut requirements = rule.case().requirements.into_iter();
            Some((requirements.find(|it| self.is(*it))?, *check))
        })
    }

    pub fn is(&self, requirement: Req) -> bool {
        matches!(self, Self::Rule(id, _) if id == requirement.id())
    }
}

impl Examined {
    pub fn showing(&self, symptom: &Symptom) -> Option<&Finding> {
        let found = self.symptoms.iter().find(|(seen, _)| seen == symptom);
        found.map(|(_, finding)| finding)
    }
}

impl<'a> RegistryTester<'a> {
    pub async fn examine(&self, request: FuzzRequest) -> Examined {
        let name = format!("fuzz/{}", self.sent.replace(self.sent.get() + 1));
        let mut session = Session::new(
            self.registry,
            self.model,
            &name,
            Judgement::new(self.edition),
        );
        let mut trial = Trial::new(Judgement::new(self.edition).under(Condition::Live));
        let answer = self.ask(&mut session, request.call()).await;
        let status = answer.as_ref().map_or(0, |answer| answer.first.status);
        let crash = crash(&answer, &session.exchanges, &mut trial);
        let obstacle = match &answer {
            Ok(answer) => answer.first.obstacle(),
            Err(stop) => Some(stop.clone()),
        };
        // These may come from a firewall or the web server, which need not send an error envelope.
        let from_registry = obstacle.is_none() && !matches!(status, 413 | 414 | 431);
        if let (Ok(answer), None, true) = (&answer, &crash, from_registry) {
            trial.judgement.saw(NO_5XX);
            trial.judgement.merge(session.responses.clone());
            let suspects = std::mem::take(&mut session.review.suspects).into_iter();
            for suspect in suspects.filter(|it| JUDGED.iter().any(|(rule, ..)| *rule == it.rule)) {
                suspect.assertion.record(&mut trial);
            }
            self.check_status(&request, answer, &mut session, &mut trial)
                .await;
            if request.is_comparable() {
                self.check_filter(&request, answer, &mut session, &mut trial)
                    .await;
            }
        }
        let findings = trial.judgement.findings().iter();
        let symptom = |finding: &Finding| match request.flaw() {
            Some(flaw) if flaw.requirement.id() == finding.requirement => Symptom::Accepted(flaw),
            _ => Symptom::Rule(finding.requirement.clone(), finding.severity),
        };
        let findings = findings.filter(|finding| finding.severity >= Severity::Warn);
        let symptoms = findings
            .map(|it| (crash.clone().unwrap_or_else(|| symptom(it)), it.clone()))
            .collect();
        self.sent
            .set(self.sent.get() + requests(&session.exchanges) - 1);
        Examined {
            request,
            status,
            symptoms,
            exercised: trial.judgement.exercised().collect(),
            obstacle: obstacle.map(|stop| stop.reason().to_owned()),
            exchanges: session.exchanges,
        }
    }

    async fn ask(&self, session: &mut Session<'a>, call: Call) -> Result<Answer, Stop> {
        let answer = session.walk(call, 1).await;
        // A hang must not make the transport give up. Triage checks that the registry is still up.
        self.registry.transport.forgive();
        answer
    }

    /// Checks that a broken request is refused, and that a valid one is not refused for its context.
    async fn check_status(
        &self,
        request: &FuzzRequest,
        answer: &Answer,
        session: &mut Session<'a>,
        trial: &mut Trial,
    ) {
        let expected = if let Some(flaw) = request.flaw() {
            Expect::Refused(flaw.requirement)
        } else if let Some(bare) = request.without_context() {
            if answer.first.status != 200 {
                // A registry may refuse a text or a filter, so the context has to be the cause.
                let bare = self.ask(session, bare.call()).await;
                if !bare.is_ok_and(|bare| bare.first.status == 200) {
                    return;
                }
            }
            Expect::Accepted(CONTEXT)
        } else {
            return;
        };
        // `Err` only says that the answer is of no use. Any breach has been recorded.
        let _ = expect::judge(&expected, answer, trial);
    }

    /// Checks that no result contradicts the filter, and that a bare value acts as an array of one.
    async fn check_filter(
        &self,
        request: &FuzzRequest,
        answer: &Answer,
        session: &mut Session<'a>,
        trial: &mut Trial,
    ) {
        let obeys = CheckKind::ObeysFilter {
            filter: None,
            exactly: false,
            later: false,
        };
        self.check(&obeys, answer, &[], (OBEYS, OBEYS_HINT), trial);
        let Some(twin) = request.twin() else { return };
        let Ok(array) = self.ask(session, twin.call()).await else {
            return;
        };
        if array.first.status != 200 {
            return;
        }
        // `Err` only says that the answer is of no use. Any breach has been recorded.
        if expect::judge(&Expect::Accepted(SCALAR), answer, trial).is_err() {
            return;
        }
        // Ties may fall either side of the end of two full pages.
        let size = answer.call.members["pageSize"].as_u64();
        let is_short =
            |answer: &Answer| (answer.items().count() as u64) < size.unwrap_or(DEFAULT_SIZE);
        if !is_short(answer) && !is_short(&array) {
            return;
        }
        // A live index may have changed between the two.
        if answer.identifiers() != array.identifiers() {
            let again = self.ask(session, request.call()).await;
            if !again.is_ok_and(|again| again.fingerprint() == answer.fingerprint()) {
                return;
            }
        }
        let same = CheckKind::Same { of: String::new() };
        self.check(&same, answer, &[&array], (SCALAR, SCALAR_HINT), trial);
    }

    fn check(
        &self,
        kind: &CheckKind,
        answer: &Answer,
        others: &[&Answer],
        (requirement, hint): (Req, &'static str),
        trial: &mut Trial,
    ) {
        let looking = Looking {
            answer,
            others,
            facts: Facts {
                model: self.model,
                term: None,
            },
            live: true,
        };
        let mut assertion = Assertion::new(requirement, Some(hint));
        let judged = check::judge(kind, looking, &mut assertion).is_ok();
        if judged && (assertion.is_broken() || answer.first.status == 200) {
            assertion.record(trial);
        }
    }
}

/// How many requests these are. One that was sent again after a broken connection counts once:
/// a server that closes the connection after a 500 never sees the next request on it.
pub fn requests(exchanges: &[Exchange]) -> usize {
    let is_repeated = |lost: &&Exchange| {
        lost.id.contains('~')
            && (lost.failure.as_ref()).is_some_and(|it| it.kind == FailureKind::Dropped)
    };
    exchanges.len() - exchanges.iter().filter(is_repeated).count()
}

/// Records a 5xx, a broken connection or a hang.
fn crash(
    answer: &Result<Answer, Stop>,
    exchanges: &[Exchange],
    trial: &mut Trial,
) -> Option<Symptom> {
    let last = exchanges.last()?;
    if let Some((exchange, breach)) = stalled(last) {
        trial.blame(&exchange, breach);
        let status = last.response.as_ref().map(|response| response.status);
        return Some(status.map_or(Symptom::Hang, Symptom::Status));
    }
    if let Ok(answer) = answer {
        let symptom = match answer.first.status {
            0 => Symptom::Dropped,
            status @ 500.. if !answer.first.absent => Symptom::Status(status),
            _ => return None,
        };
        expect::judge(&Expect::Survives(NO_5XX), answer, trial).ok()?;
        return Some(symptom);
    }
    // A broken connection is tried again, and by then a registry that crashed is out of reach.
    let first = exchanges.first()?;
    let failure = first.failure.as_ref()?;
    (failure.kind == FailureKind::Dropped).then(|| {
        let message = format!("{}, and the registry went down", failure.message);
        let breach = Breach::new(NO_5XX, "", message);
        let hint = "no request should end the process; its log should show what did";
        trial.blame(&first.id, breach.hint(hint));
        Symptom::Dropped
    })
}
