//! Gathers what a registry shows of the seeded entries, and says when an absence is certain.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::sentinel::{LIST_PAGES, MOST_LIST_PAGES, is_too_long, search};
use crate::catalogue::Req;
use crate::catalogue::fixtures::PROBE_WORD;
use crate::record::{Breach, Stop, quote};
use crate::role::registry::answer::{Answer, Item};
use crate::role::registry::call::Call;
use crate::role::registry::model::Model;
use crate::role::registry::session::Session;
use crate::rules::response::Endpoint;
use crate::runner::Trial;

/// How many trust states a registry might tell apart: verified, invalid, unsigned and the like.
const MAX_TRUST_STATES: usize = 8;

pub struct Shown<'a> {
    items: HashMap<&'a str, Vec<Item<'a>>>,
    /// The identifiers that one answer has for two different entries.
    twins: HashSet<&'a str>,
    /// List, if it was followed to its end.
    whole: Option<&'a Answer>,
    /// Whether List has more pages than we follow.
    pub list_too_long: bool,
    /// Whether the search for the probes' word was followed to its end.
    probes_ended: bool,
}

pub async fn gather(
    model: &Model,
    session: &mut Session<'_>,
    probed: bool,
) -> Result<Vec<Answer>, Stop> {
    let searches = model.index.searches();
    let mut answers: Vec<Answer> = searches.map(|(_, answer)| answer.clone()).collect();
    let probe_search = probed.then(|| search(PROBE_WORD));
    let list = model.list.is_ok().then(Call::whole_list);
    for call in probe_search.into_iter().chain(list) {
        answers.push(session.walk(call, LIST_PAGES).await?);
    }
    answers.into_iter().map(Answer::unobstructed).collect()
}

/// Follows List as far as we ever do, unless these entries have all shown.
pub async fn list_further<'e>(
    mut wanted: impl Iterator<Item = &'e Value>,
    answers: &mut [Answer],
    session: &mut Session<'_>,
) -> Result<(), Stop> {
    let shown = Shown::of(answers);
    let is_due = wanted.any(|entry| shown.get(entry).is_empty());
    match answers.iter_mut().find(|it| is_due && is_plain_list(it)) {
        Some(list) => session.follow(list, MOST_LIST_PAGES).await,
        None => Ok(()),
    }
}

/// Whether it lists the whole registry, as far as it was followed.
pub fn is_plain_list(answer: &Answer) -> bool {
    answer.call.endpoint == Endpoint::List && answer.call.members["filter"].is_null()
}

impl<'a> Shown<'a> {
    pub fn of(answers: &'a [Answer]) -> Self {
        let mut items: HashMap<&str, Vec<Item<'_>>> = HashMap::new();
        let mut twins = HashSet::new();
        for answer in answers {
            let mut first_keys = HashMap::new();
            for item in answer.items() {
                let identifier = item.identifier().unwrap_or_default();
                items.entry(identifier).or_default().push(item);
                if *first_keys.entry(identifier).or_insert(item.key()) != item.key() {
                    twins.insert(identifier);
                }
            }
        }
        let lists = || answers.iter().filter(|it| is_plain_list(it));
        let is_probing = |answer: &&Answer| answer.call.members["query"]["text"] == PROBE_WORD;
        Self {
            items,
            twins,
            whole: lists().find(|list| list.ended()),
            list_too_long: lists().any(is_too_long),
            probes_ended: answers.iter().filter(is_probing).any(Answer::ended),
        }
    }

    pub fn has_whole_list(&self) -> bool {
        self.whole.is_some()
    }

    pub fn has_twins(&self, entry: &Value) -> bool {
        let identifier = entry["identifier"].as_str();
        identifier.is_some_and(|identifier| self.twins.contains(identifier))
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

    /// The members that have more values than there are states of trust, and so are about
    /// something else.
    pub fn particular_terms(&self) -> HashSet<&'a str> {
        let mut values: HashMap<&str, HashSet<&Value>> = HashMap::new();
        let entries = self.items.values().flatten();
        for (term, value) in entries.filter_map(|it| it.value.as_object()).flatten() {
            values.entry(term).or_default().insert(value);
        }
        values.retain(|_, values| values.len() > MAX_TRUST_STATES);
        values.into_keys().collect()
    }

    /// `Ok` if a probe that did not show is surely not served: `control`, a similar entry, did
    /// show, and an answer that would hold both was read to its end.
    pub fn proves_absence_beside(&self, control: &Value) -> Result<(), Stop> {
        let proven = !self.get(control).is_empty() && (self.whole.is_some() || self.probes_ended);
        proven.then_some(()).ok_or(Stop::Inconclusive(
            "the entry did not show, but neither did all of its like".to_owned(),
        ))
    }

    /// Blames a missing entry where that is certain, and says whether it did.
    pub fn dropped(&self, entry: &Value, requirement: Req, trial: &mut Trial) -> bool {
        let Some(list) = self.whole else { return false };
        let name = quote(&entry["identifier"]);
        let message = format!("{name} is in no search and not in List");
        let breach = Breach::new(requirement, "/items", message)
            .hint("the entry is valid, so keep it under its identifier");
        trial.blame(&list.first.exchange, breach);
        true
    }
}

fn is_respelling(a: &str, b: &str) -> bool {
    let plain =
        |text| percent_encoding::percent_decode_str(text).map(|byte| byte.to_ascii_lowercase());
    plain(a).eq(plain(b))
}
