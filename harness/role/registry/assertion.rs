//! Collects what a check finds about one requirement.
//!
//! The breaches are held back from the trial, since a caller may have to confirm them first.

use super::answer::{Item, Page};
use crate::catalogue::{Condition, Edition, Req, Severity};
use crate::record::{Breach, Stop, quote};
use crate::runner::Trial;

/// It passes unless a check writes a breach, or says that the evidence was missing.
#[derive(Clone)]
pub struct Assertion {
    pub requirement: Req,
    /// What holds for every breach.
    conditions: Vec<Condition>,
    hint: Option<String>,
    /// Each with the id of the exchange that shows it.
    breaches: Vec<(String, Breach)>,
    unproven: Option<&'static str>,
}

impl Assertion {
    pub fn new(requirement: Req, hint: Option<&str>) -> Self {
        Self {
            requirement,
            conditions: Vec::new(),
            hint: hint.map(str::to_owned),
            breaches: Vec::new(),
            unproven: None,
        }
    }

    pub fn under(mut self, conditions: impl IntoIterator<Item = Condition>) -> Self {
        self.conditions.extend(conditions);
        self
    }

    /// Keeps as many breaches as a finding shows.
    pub fn shortened(mut self) -> Self {
        // A breach under a condition is the milder one.
        self.breaches
            .sort_by_key(|(_, it)| !it.conditions.is_empty());
        self.breaches.truncate(10);
        self.breaches.shrink_to_fit();
        self
    }

    /// That of its gravest breach.
    pub fn severity(&self, edition: Edition) -> Severity {
        let grade = |(_, breach): &(String, Breach)| {
            let conditions = [&breach.conditions[..], &self.conditions].concat();
            self.requirement.severity(edition, &conditions)
        };
        self.breaches
            .iter()
            .map(grade)
            .max()
            .unwrap_or(Severity::None)
    }

    pub fn breaches(&self) -> usize {
        self.breaches.len()
    }

    pub fn first_message(&self) -> &str {
        self.breaches.first().map_or("", |(_, it)| &it.message)
    }

    pub fn breach(&mut self, page: &Page, pointer: &str, message: impl Into<String>) {
        self.breach_when(None, page, pointer, message);
    }

    /// A breach whose message is the item's identifier, followed by `what`.
    pub fn breach_at(&mut self, item: Item<'_>, what: &str) {
        let message = format!("{} {what}", quote(&item.identifier()));
        self.breach(item.page, &item.pointer(), message);
    }

    /// A breach that the catalogue may grade differently under `condition`.
    pub fn breach_when(
        &mut self,
        condition: Option<Condition>,
        page: &Page,
        pointer: &str,
        message: impl Into<String>,
    ) {
        let mut breach = Breach::new(self.requirement, pointer, message);
        breach.conditions.extend(condition);
        breach.hint = self.hint.clone().map(Into::into);
        self.breaches.push((page.exchange.clone(), breach));
    }

    /// Says why the answer cannot show that the requirement holds. The first reason is kept.
    pub fn unproven(&mut self, reason: &'static str) {
        self.unproven.get_or_insert(reason);
    }

    /// Leaves the requirement unproven, for this reason, unless there was `evidence`.
    pub fn needs(&mut self, evidence: bool, reason: &'static str) {
        if !evidence {
            self.unproven(reason);
        }
    }

    pub fn is_broken(&self) -> bool {
        !self.breaches.is_empty()
    }

    pub fn is_unproven(&self) -> bool {
        !self.is_broken() && self.unproven.is_some()
    }

    pub fn record(self, trial: &mut Trial) {
        match self.unproven.filter(|_| !self.is_broken()) {
            Some(reason) => trial.stop = Some(Stop::Inconclusive(reason.to_owned())),
            None => trial.judgement.saw(self.requirement),
        }
        for (exchange, mut breach) in self.breaches {
            breach.conditions.extend(&self.conditions);
            trial.blame(&exchange, breach);
        }
    }
}
