//! What one case has found so far, with each breach tied to the exchange that shows it.

use super::answer::Page;
use crate::catalogue::{Condition, Req};
use crate::record::{Breach, Judgement};

pub struct Evidence {
    pub judgement: Judgement,
    /// Why a check could neither pass nor fail.
    pub doubt: Option<String>,
}

impl Evidence {
    /// Takes in what a check of this requirement came to.
    pub fn note(&mut self, requirement: Req, checked: Checked<'_>, hint: Option<&str>) {
        match checked {
            Checked::Held => self.judgement.saw(requirement),
            Checked::Unproven(doubt) => self.doubt = Some(doubt.to_owned()),
            Checked::Broken(faults) => {
                for fault in faults {
                    let mut breach = Breach::new(requirement, fault.pointer, fault.message);
                    breach.conditions.extend(fault.condition);
                    breach.hint = hint.map(|hint| hint.to_owned().into());
                    self.blame(fault.page, breach);
                }
            }
        }
    }

    pub fn blame(&mut self, page: &Page, breach: Breach) {
        self.blame_exchange(&page.exchange, breach);
    }

    pub fn blame_exchange(&mut self, exchange: &str, breach: Breach) {
        let mut found = self.judgement.fork();
        found.breach(breach);
        for place in found.places_mut() {
            place.exchange = Some(exchange.to_owned());
        }
        self.judgement.merge(found);
    }
}

/// What a check made of an answer.
pub enum Checked<'a> {
    Held,
    Unproven(&'static str),
    Broken(Vec<Fault<'a>>),
}

pub struct Fault<'a> {
    pub page: &'a Page,
    pub pointer: String,
    pub message: String,
    pub condition: Option<Condition>,
}

impl<'a> Checked<'a> {
    pub fn broken(page: &'a Page, pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Self::Broken(vec![Fault::new(page, pointer, message)])
    }

    /// Broken by these faults. Without any, it held if `tested`, and is otherwise unproven.
    pub fn of(faults: Vec<Fault<'a>>, tested: bool, doubt: &'static str) -> Self {
        match (faults.is_empty(), tested) {
            (false, _) => Self::Broken(faults),
            (true, true) => Self::Held,
            (true, false) => Self::Unproven(doubt),
        }
    }
}

impl<'a> Fault<'a> {
    pub fn new(page: &'a Page, pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            page,
            pointer: pointer.into(),
            message: message.into(),
            condition: None,
        }
    }
}
