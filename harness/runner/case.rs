//! A case before it runs, and what running it has found.

use crate::catalogue::{Edition, Req};
use crate::record::{Breach, Exchange, Judgement, Stop};

#[derive(Clone, Debug)]
pub struct Case {
    pub id: String,
    pub description: String,
    /// What it is meant to exercise.
    pub requirements: Vec<Req>,
    /// `None` for every edition that has one of those requirements.
    pub editions: Option<Vec<Edition>>,
}

/// What one case has found so far. The runner turns it into the case's result.
pub struct Trial {
    pub judgement: Judgement,
    /// Why the case cannot pass, apart from its findings.
    pub stop: Option<Stop>,
    pub answer: Option<&'static str>,
    pub exchanges: Vec<Exchange>,
    /// What the response rules found in `exchanges`. Those rules have cases of their own.
    pub responses: Option<Judgement>,
    /// A sentence for the run's observations.
    pub observation: Option<String>,
    /// A reason for which the whole run is incomplete.
    pub gap: Option<String>,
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
            responses: None,
            observation: None,
            gap: None,
        }
    }

    /// A case that ended before it could judge anything.
    pub fn stopped(edition: Edition, stop: Stop) -> Self {
        let mut trial = Self::new(Judgement::new(edition));
        trial.stop = Some(stop);
        trial
    }

    /// Writes a breach, together with the id of the exchange that shows it.
    pub fn blame(&mut self, exchange: &str, breach: Breach) {
        let mut found = self.judgement.fork();
        found.breach(breach);
        for place in found.places_mut() {
            place.exchange = Some(exchange.to_owned());
        }
        self.judgement.merge(found);
    }
}
