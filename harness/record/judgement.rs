//! What rules write into: the requirements that they exercised, and the breaches that they saw.
//!
//! A rule says which conditions held, never how grave a breach is: the catalogue grades it here.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::str::Utf8Error;

use super::{Finding, Place, cut};
use crate::catalogue::{Condition, Edition, REQUIREMENT_IDS, Req, Severity, catalogue};

/// How many places a finding keeps beside its first.
const MORE_PLACES: usize = 9;
/// How many characters of a target's value a message shows.
const QUOTED_CHARS: usize = 120;
/// How many characters of a name, and of a pointer, a subject keeps.
const SUBJECT_CHARS: usize = 200;

/// One breach of one requirement, not yet graded.
#[derive(Clone, Debug)]
pub struct Breach {
    pub requirement: Req,
    pub conditions: Vec<Condition>,
    pub pointer: String,
    pub message: String,
    /// Breaches with one requirement, severity and hint are one fault, so a hint must not hold
    /// text from the target. That belongs in the message.
    pub hint: Option<Cow<'static, str>>,
}

impl Breach {
    pub fn new(requirement: Req, pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            requirement,
            conditions: Vec::new(),
            pointer: pointer.into(),
            message: message.into(),
            hint: None,
        }
    }

    pub fn hint(mut self, hint: impl Into<Cow<'static, str>>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// Says that a condition held which the catalogue names for this requirement.
    pub fn when(mut self, condition: Condition) -> Self {
        if cfg!(any(debug_assertions, fuzzing)) {
            let is_known = self.requirement.get().conditions.contains_key(&condition);
            assert!(
                is_known,
                "{:?} has no condition {condition}",
                self.requirement
            );
        }
        self.conditions.push(condition);
        self
    }
}

/// The evidence about one thing under one edition. It holds one finding for each fault and file.
#[derive(Clone, Debug)]
pub struct Judgement {
    edition: Edition,
    scope: Vec<Condition>,
    /// By built-in requirement. It is an array because the manifest rules mark it for every entry.
    exercised: [bool; REQUIREMENT_IDS.len()],
    own_exercised: BTreeSet<Req>,
    findings: Vec<Finding>,
    /// What is being judged, if a baseline has to tell it from others of its kind.
    subject: String,
    /// The checks that a limit of ours cut short, each with the first reason.
    unfinished: Vec<(Req, String)>,
}

impl Judgement {
    pub fn new(edition: Edition) -> Self {
        Self {
            edition,
            scope: Vec::new(),
            exercised: [false; REQUIREMENT_IDS.len()],
            own_exercised: BTreeSet::new(),
            findings: Vec::new(),
            subject: String::new(),
            unfinished: Vec::new(),
        }
    }

    /// An empty judgement with this one's edition and conditions, to be merged back later.
    pub fn fork(&self) -> Self {
        Self {
            scope: self.scope.clone(),
            ..Self::new(self.edition)
        }
    }

    /// Makes `condition` hold for every breach from now on.
    pub fn under(mut self, condition: Condition) -> Self {
        self.scope.push(condition);
        self
    }

    pub fn edition(&self) -> Edition {
        self.edition
    }

    /// Says that the requirement was put to a test which it could have failed.
    pub fn saw(&mut self, requirement: Req) {
        match self.exercised.get_mut(requirement.0) {
            Some(seen) => *seen = true,
            None => _ = self.own_exercised.insert(requirement),
        }
    }

    /// Says that a limit of ours kept the requirement from being checked to the end. Its case cannot
    /// pass then, and `reason` becomes a gap of the run.
    pub fn cut_short(&mut self, requirement: Req, reason: impl Into<String>) {
        let is_known = self.unfinished.iter().any(|it| it.0 == requirement);
        if !is_known && requirement.holds_in(self.edition) {
            self.unfinished.push((requirement, reason.into()));
        }
    }

    /// Calls [`Self::cut_short`] for each requirement.
    pub fn cut_all_short(&mut self, requirements: &[Req], reason: &str) {
        for requirement in requirements {
            self.cut_short(*requirement, reason);
        }
    }

    /// Why a check was cut short, if one was.
    pub fn unfinished(&self) -> Option<&str> {
        self.unfinished.first().map(|(_, reason)| reason.as_str())
    }

    /// Names what the findings from now on are about: see [`Finding::subjects`].
    pub fn set_subject(&mut self, subject: &str) {
        self.subject.clear();
        self.subject.push_str(subject);
    }

    /// Replaces the subjects of a fault that all `count` entries have with one subject. Such a fault
    /// is the registry's own, and does not depend on which entries it holds.
    pub fn join_subjects(&mut self, count: usize) {
        for finding in self.findings.iter_mut().filter(|_| count > 1) {
            let (subjects, mut shared) = (&mut finding.subjects, BTreeMap::<String, usize>::new());
            for member in subjects.iter().map(|it| Finding::member_of(it)) {
                *shared.entry(member.to_owned()).or_default() += 1;
            }
            shared.retain(|_, times| *times >= count);
            subjects.retain(|it| !shared.contains_key(Finding::member_of(it)));
            subjects.extend(shared.keys().map(|it| subject(Finding::EVERY_ENTRY, it)));
        }
    }

    pub fn has_seen(&self, requirement: Req) -> bool {
        let built_in = self.exercised.get(requirement.0).copied();
        built_in.unwrap_or_else(|| self.own_exercised.contains(&requirement))
    }

    /// Short for [`Self::breach`] with a hint and no condition.
    pub fn report(
        &mut self,
        rule: Req,
        at: impl Into<String>,
        message: impl Into<String>,
        hint: impl Into<Cow<'static, str>>,
    ) {
        self.breach(Breach::new(rule, at, message).hint(hint));
    }

    /// Grades and keeps a breach. One that this edition does not know is dropped.
    pub fn breach(&mut self, mut breach: Breach) {
        self.saw(breach.requirement);
        breach.conditions.extend(&self.scope);
        let severity = breach
            .requirement
            .severity(self.edition, &breach.conditions);
        if severity == Severity::None {
            return;
        }
        self.add(Finding {
            requirement: breach.requirement.id().to_owned(),
            severity,
            place: Place {
                pointer: breach.pointer,
                message: breach.message,
                ..Place::default()
            },
            hint: breach.hint.map(Cow::into_owned),
            count: 1,
            also: Vec::new(),
            subjects: BTreeSet::new(),
        });
    }

    /// Keeps a finding that is already graded, joining it to an earlier one of the same fault.
    pub fn add(&mut self, mut finding: Finding) {
        let same = |known: &&mut Finding| {
            known.severity == finding.severity
                && known.requirement == finding.requirement
                && known.hint == finding.hint
                && known.place.file() == finding.place.file()
        };
        // Files are judged in turn, so the search can end at the first finding in another.
        let file = finding.place.file();
        let may_hold =
            |known: &&mut Finding| file.zip(known.place.file()).is_none_or(|(a, b)| a == b);
        let mut recent = self.findings.iter_mut().rev().take_while(may_hold);
        let known = recent.find(same);
        let is_full = (known.as_ref()).is_some_and(|it| it.subjects.len() > Finding::MAX_SUBJECTS);
        if !is_full && finding.subjects.is_empty() && !self.subject.is_empty() {
            let name = |place: &Place| subject(&self.subject, &place.pointer);
            finding.subjects = finding.places().map(name).collect();
        }
        let Some(known) = known else {
            return self.findings.push(finding);
        };
        if !is_full {
            known.subjects.extend(finding.subjects);
        }
        known.count += finding.count;
        let room = MORE_PLACES.saturating_sub(known.also.len());
        let places = std::iter::once(finding.place).chain(finding.also);
        known.also.extend(places.take(room));
    }

    pub fn merge(&mut self, other: Self) {
        for (ours, theirs) in self.exercised.iter_mut().zip(other.exercised) {
            *ours |= theirs;
        }
        self.own_exercised.extend(other.own_exercised);
        for finding in other.findings {
            self.add(finding);
        }
        for (requirement, reason) in other.unfinished {
            self.cut_short(requirement, reason);
        }
    }

    /// The part of this judgement that concerns one requirement.
    pub fn about(&self, requirement: Req) -> Self {
        let mut part = self.fork();
        let is_about = |it: &&Finding| it.requirement == requirement.id();
        if self.has_seen(requirement) {
            part.saw(requirement);
        }
        let unfinished = self.unfinished.iter().filter(|it| it.0 == requirement);
        part.unfinished.extend(unfinished.cloned());
        part.findings
            .extend(self.findings.iter().filter(is_about).cloned());
        part
    }

    /// This judgement without what it says in the target's favour: only warnings and failures.
    pub fn only_breaches(mut self) -> Self {
        self.findings.retain(|it| it.severity >= Severity::Warn);
        let is_broken = |req: &Req| self.findings.iter().any(|it| it.requirement == req.id());
        for req in catalogue().all() {
            self.exercised[req.0] &= is_broken(&req);
        }
        self.own_exercised.retain(is_broken);
        self
    }

    pub fn exercised(&self) -> impl Iterator<Item = Req> {
        let built_in = catalogue().all().filter(|req| self.exercised[req.0]);
        let all = built_in.chain(self.own_exercised.iter().copied());
        all.filter(|req| req.holds_in(self.edition))
    }

    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    pub fn places_mut(&mut self) -> impl Iterator<Item = &mut Place> {
        self.findings.iter_mut().flat_map(Finding::places_mut)
    }

    pub fn worst(&self) -> Severity {
        let severities = self.findings.iter().map(|finding| finding.severity);
        severities.max().unwrap_or(Severity::None)
    }
}

/// A subject with the member at `pointer`. An index is written `*`, since it changes with the order.
fn subject(name: &str, pointer: &str) -> String {
    let is_index = |step: &str| step.parse::<usize>().is_ok();
    let steps = pointer
        .split('/')
        .map(|it| if is_index(it) { "*" } else { it });
    let member = cut(&Vec::from_iter(steps).join("/"), SUBJECT_CHARS);
    let subject = format!("{} {member}", cut(name, SUBJECT_CHARS));
    subject.trim_end().to_owned()
}

/// A target's value as JSON, cut short, for use in a message.
pub fn quote(value: &(impl serde::Serialize + ?Sized)) -> String {
    // Writing stops when the buffer is full, so a huge value costs no more than a short one.
    let mut buffer = [0; (QUOTED_CHARS + 1) * 4];
    let mut text = std::io::Cursor::new(&mut buffer[..]);
    let _ = serde_json::to_writer(&mut text, value);
    let length = text.position() as usize;
    // A full buffer may end inside a character, which is past what is kept.
    let whole = |error: Utf8Error| str::from_utf8(&buffer[..error.valid_up_to()]);
    let text = str::from_utf8(&buffer[..length]).or_else(whole);
    cut(text.unwrap_or_default(), QUOTED_CHARS)
}
