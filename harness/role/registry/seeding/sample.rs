//! Looks for a random sample of the known entries, where no whole List says which are there.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::sentinel::{MOST_LIST_PAGES, search};
use super::shown::{Shown, is_plain_list, list_further};
use crate::catalogue::req;
use crate::record::{Breach, Stop, quote};
use crate::role::registry::answer::Answer;
use crate::role::registry::call::Call;
use crate::role::registry::queries::{fits_list_filter, representative};
use crate::role::registry::session::Session;
use crate::runner::Trial;

/// A sample of this size has a lost entry 99 times in 100, when a tenth of them are lost.
const SIZE: usize = 50;
/// Search may miss any entry (ruling A42), so one in this many may stay unseen.
const TOLERATED: usize = 10;
/// Search counts as able to find an entry by its query once it has done so for one in this many.
const CONTROLS: usize = 5;

pub struct EntrySample<'a> {
    entries: Vec<Sampled<'a>>,
    population: usize,
    /// The searches for the sample's queries, by their text.
    searches: HashMap<&'a str, Answer>,
}

struct Sampled<'a> {
    entry: &'a Value,
    /// A representative query that no other known entry has.
    own_query: Option<&'a str>,
}

impl<'a> EntrySample<'a> {
    /// Without List, an entry that has no representative query cannot be expected to show.
    pub fn draw(known: &[&'a Value], has_list: bool, seed: u64) -> Self {
        let mut users: HashMap<&str, usize> = HashMap::new();
        for query in known.iter().flat_map(|entry| representative(entry)) {
            *users.entry(query).or_default() += 1;
        }
        let mut findable = known.to_vec();
        findable.retain(|entry| has_list || representative(entry).next().is_some());
        fastrand::Rng::with_seed(seed).shuffle(&mut findable);
        let sampled = |entry| Sampled {
            entry,
            own_query: representative(entry).find(|query| users.get(query) == Some(&1)),
        };
        Self {
            population: findable.len(),
            entries: findable.into_iter().take(SIZE).map(sampled).collect(),
            searches: HashMap::new(),
        }
    }

    /// Adds to `answers` until the sample has shown: by query, by name, and then by more of List.
    pub async fn seek(
        &mut self,
        answers: &mut Vec<Answer>,
        session: &mut Session<'_>,
    ) -> Result<(), Stop> {
        let shown = Shown::of(answers);
        if shown.has_whole_list() || self.unseen(&shown).is_empty() {
            return Ok(());
        }
        // Those that have shown are searched for too, as the control.
        for Sampled { entry, own_query } in &self.entries {
            let query = own_query.or_else(|| representative(entry).next());
            if let Some(query) = query.filter(|query| !self.searches.contains_key(query)) {
                let answer = ask(search(query), session).await?;
                self.searches.insert(query, answer.clone());
                answers.push(answer);
            }
        }
        let has_list = answers.iter().any(is_plain_list);
        let mut asked = HashSet::new();
        let unseen = self.unseen(&Shown::of(answers));
        let names = unseen.iter().map(|one| one.entry["displayName"].as_str());
        for name in names.flatten().filter(|name| asked.insert(*name)) {
            answers.push(ask(search(name), session).await?);
            if has_list && fits_list_filter(name) {
                let filter = json!({"filter": format!("displayName = '{name}'"), "pageSize": 100});
                answers.push(ask(Call::list(filter), session).await?);
            }
        }
        list_further(self.entries.iter().map(|one| one.entry), answers, session).await
    }

    /// A seeded run says little of a registry in which many of the known entries cannot be found.
    pub fn shortfall(&self, shown: &Shown<'_>, known: &[&Value]) -> Option<String> {
        let (unseen, size) = match shown.has_whole_list() {
            true => (
                known.iter().filter(|it| shown.get(it).is_empty()).count(),
                known.len(),
            ),
            false => (self.unseen(shown).len(), self.entries.len()),
        };
        let found = size - unseen;
        (unseen * TOLERATED > size).then(|| format!(
            "only {found} of {size} known entries that we looked for were found; load them all, or give --holds those that it has"
        ))
    }

    /// `Ok` holds what the user should know of the sample.
    pub fn judge(&self, shown: &Shown<'_>, trial: &mut Trial) -> Result<String, Stop> {
        let (unseen, size) = (self.unseen(shown), self.entries.len());
        let (found, population) = (size - unseen.len(), self.population);
        let tally =
            format!("{found} of a sample of {size}, out of {population} known entries, showed");
        if unseen.is_empty() {
            return Ok(format!("No whole List was read; {tally}."));
        }
        if unseen.len() * TOLERATED <= size {
            let reason = format!("{tally}, and only a whole List could prove the others absent");
            return Err(Stop::Inconclusive(reason));
        }
        let controls = self.entries.iter().filter(|one| {
            let identifier = one.entry["identifier"].as_str().unwrap_or_default();
            let answer = self.own_search(one);
            answer.is_some_and(|answer| answer.identifiers().contains(identifier))
        });
        let searched = |one| Some((one, self.own_search(one)?));
        let missed = Vec::from_iter(unseen.iter().copied().filter_map(searched));
        if controls.count() * CONTROLS < size || missed.is_empty() {
            trial.gap = None;
            return Err(Stop::Blocked(format!(
                "only {tally}, and no List of up to {MOST_LIST_PAGES} pages settles it; \
                 give --holds entries that a representative query of their own finds"
            )));
        }
        for (one, answer) in missed {
            let identifier = quote(&one.entry["identifier"]);
            let message = format!("{identifier} is not found by its own query; only {tally}");
            let hint = "keep every valid entry, and index its representative queries";
            let breach = Breach::new(req!("ingest.faithful"), "/results", message);
            trial.blame(&answer.first.exchange, breach.hint(hint));
        }
        Ok(format!("No whole List was read; only {tally}."))
    }

    fn own_search(&self, one: &Sampled<'_>) -> Option<&Answer> {
        let answer = self.searches.get(one.own_query?);
        answer.filter(|answer| answer.first.status == 200)
    }

    fn unseen(&self, shown: &Shown<'_>) -> Vec<&Sampled<'a>> {
        let is_unseen = |one: &&Sampled| shown.get(one.entry).is_empty();
        self.entries.iter().filter(is_unseen).collect()
    }
}

async fn ask(call: Call, session: &mut Session<'_>) -> Result<Answer, Stop> {
    session.walk(call, 1).await?.unobstructed()
}
