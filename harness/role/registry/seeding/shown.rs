//! Gathers what a registry shows of the seeded entries, and says when an absence is certain.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::probes;
use super::sentinel::{LIST_PAGES, search};
use crate::record::{Breach, Stop, quote};
use crate::role::registry::answer::{Answer, Item};
use crate::role::registry::bench::Bench;
use crate::role::registry::call::Call;
use crate::role::registry::evidence::Evidence;
use crate::role::registry::session::Session;
use crate::rules::response::Endpoint;
use crate::spec::Req;

/// Verified, invalid, unsigned, misaligned and the like.
const MAX_TRUST_STATES: usize = 8;

pub struct Shown<'a> {
    items: HashMap<&'a str, Vec<Item<'a>>>,
    /// List, if it was followed to its end.
    whole: Option<&'a Answer>,
    /// Whether the search for the probes' word was followed to its end.
    probes_ended: bool,
}

pub async fn gather(
    bench: &Bench<'_>,
    session: &mut Session<'_>,
    probed: bool,
) -> Result<Vec<Answer>, Stop> {
    let mut answers: Vec<Answer> = bench
        .survey
        .index
        .searches()
        .map(|(_, answer)| answer.clone())
        .collect();
    if probed {
        answers.push(
            session
                .walk(search(&json!(probes::WORD)), LIST_PAGES)
                .await?,
        );
    }
    if bench.survey.list.is_ok() {
        answers.push(
            session
                .walk(Call::list(json!({"pageSize": 100})), LIST_PAGES)
                .await?,
        );
    }
    Ok(answers)
}

impl<'a> Shown<'a> {
    pub fn of(answers: &'a [Answer]) -> Self {
        let mut items: HashMap<&str, Vec<Item<'_>>> = HashMap::new();
        for item in answers.iter().flat_map(Answer::items) {
            items
                .entry(item.identifier().unwrap_or_default())
                .or_default()
                .push(item);
        }
        let whole = answers
            .last()
            .filter(|answer| answer.call.endpoint == Endpoint::List && answer.ended());
        let is_probing = |answer: &&Answer| answer.call.members["query"]["text"] == probes::WORD;
        let probes_ended = answers.iter().filter(is_probing).any(Answer::ended);
        Self {
            items,
            whole,
            probes_ended,
        }
    }

    pub fn get(&self, entry: &Value) -> &[Item<'a>] {
        self.items
            .get(entry["identifier"].as_str().unwrap_or_default())
            .map_or(&[], Vec::as_slice)
    }

    /// An item whose identifier differs from this one at most in letter case and escapes.
    pub fn respelled(&self, identifier: &str) -> Option<&Item<'a>> {
        let mut all = self.items.iter();
        let (_, items) = all.find(|(other, _)| is_respelling(other, identifier))?;
        items.first()
    }

    /// Whether a member has more values than there are states of trust, and so is about something else.
    pub fn is_particular(&self, term: &str) -> bool {
        let items = self.items.values().flatten();
        let values: HashSet<&Value> = items.filter_map(|item| item.value.get(term)).collect();
        values.len() > MAX_TRUST_STATES
    }

    /// Whether a probe that did not show is really not served, judging by its like that did.
    pub fn proves_absence_beside(&self, control: &Value) -> Result<(), Stop> {
        let proven = !self.get(control).is_empty() && (self.whole.is_some() || self.probes_ended);
        proven.then_some(()).ok_or(Stop::Inconclusive(
            "the entry did not show, but neither did all of its like".to_owned(),
        ))
    }

    /// Blames a missing entry where that is certain, and says whether it did.
    pub fn dropped(&self, entry: &Value, requirement: Req, evidence: &mut Evidence) -> bool {
        let Some(list) = self.whole else { return false };
        let message = format!(
            "{} is in no search and not in List",
            quote(&entry["identifier"])
        );
        let breach = Breach::new(requirement, "/items", message)
            .hint("the entry is valid, so keep it under its identifier");
        evidence.blame(&list.first, breach);
        true
    }
}

fn is_respelling(a: &str, b: &str) -> bool {
    let plain =
        |text| percent_encoding::percent_decode_str(text).map(|byte| byte.to_ascii_lowercase());
    plain(a).eq(plain(b))
}
