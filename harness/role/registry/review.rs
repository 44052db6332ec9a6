//! What the judge made of a run's traffic: what it could test, and which answers it suspects.

use std::collections::BTreeSet;

use super::answer::Answer;
use super::assertion::Assertion;
use super::call::Call;
use super::judge::{Rule, judge};
use super::model::Model;
use crate::catalogue::Req;

#[derive(Default)]
pub struct Review {
    pub tested: BTreeSet<(Rule, Req)>,
    pub suspects: Vec<Suspect>,
}

/// An answer that broke a rule.
pub struct Suspect {
    pub rule: Rule,
    pub call: Call,
    pub pages: usize,
    pub exchange: String,
    pub assertion: Assertion,
}

impl Review {
    pub fn add(&mut self, answer: &Answer, model: &Model) {
        for (rule, assertion) in judge(answer, model) {
            if !assertion.is_broken() {
                self.tested.insert((rule, assertion.requirement));
                continue;
            }
            self.suspects.push(Suspect {
                rule,
                call: answer.call.clone(),
                pages: answer.pages().count(),
                exchange: answer.first.exchange.clone(),
                assertion: assertion.shortened(),
            });
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.tested.extend(other.tested);
        self.suspects.extend(other.suspects);
    }
}
