//! A case before it runs, and the evidence that it leaves.

use crate::catalogue::{Edition, Req};
use crate::record::{Exchange, Judgement, Stop};

#[derive(Clone, Debug)]
pub struct Case {
    pub id: String,
    pub description: String,
    /// What it is meant to exercise.
    pub requirements: Vec<Req>,
    /// `None` for every edition that has one of those requirements.
    pub editions: Option<Vec<Edition>>,
}

pub struct Trial {
    pub judgement: Judgement,
    pub stop: Option<Stop>,
    pub answer: Option<&'static str>,
    pub exchanges: Vec<Exchange>,
}

impl Case {
    pub fn new(id: &str, description: &str, requirement: Req) -> Self {
        Self {
            id: id.to_owned(),
            description: description.to_owned(),
            requirements: vec![requirement],
            editions: None,
        }
    }

    /// The case `<family>/<requirement id>`, which stands for one rule wherever it applies.
    pub fn for_rule(family: &str, requirement: Req) -> Self {
        Self::new(
            &format!("{family}/{}", requirement.id()),
            &requirement.get().summary,
            requirement,
        )
    }

    pub fn holds_in(&self, edition: Edition) -> bool {
        match &self.editions {
            Some(editions) => editions.contains(&edition),
            None => self.requirements.iter().any(|req| req.holds_in(edition)),
        }
    }
}

impl Trial {
    pub fn new(judgement: Judgement) -> Self {
        Self {
            judgement,
            stop: None,
            answer: None,
            exchanges: Vec::new(),
        }
    }
}
