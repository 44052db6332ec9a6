//! What is known of the registry under test: its entries, what it offers, and how steady it is.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde_json::Value;

use super::answer::Answer;
use super::index::Index;
use super::matches::{Matches, Scope};
use super::terms::Term;
use super::topics::Topic;
use crate::record::Stop;
use crate::rules::filter::Key;

/// Before the survey, only the rules that need no knowledge can be applied.
pub static BLANK: LazyLock<Model> = LazyLock::new(|| Model::new(Index::default(), String::new()));

pub struct Model {
    pub index: Index,
    /// The largest page size that the registry took.
    pub large: u64,
    /// Why search cannot be tested, why Explore cannot, and why List cannot.
    pub search: Result<(), Stop>,
    pub explore: Result<(), Stop>,
    pub list: Result<(), Stop>,
    /// Why the very first request failed, if it did.
    pub obstacle: Option<Stop>,
    /// Why a later search failed. Cases that build on it then lack their facts.
    pub setback: Option<String>,
    /// Whether a page of one had one result, where there were more.
    pub cuts_pages: bool,
    /// Whether a page of one came with a token.
    pub search_pages: bool,
    /// Whether a request that is not JSON got a 4xx.
    pub refuses_nonsense: bool,
    /// Whether a second search for one text gave the same entries, order and scores.
    pub steady: bool,
    pub terms: BTreeMap<&'static str, Term>,
    pub matches: BTreeMap<Scope, Matches>,
    /// The texts that generated requests use.
    pub topics: Vec<Topic>,
    /// Whether it lists referrals when asked to.
    pub refers: bool,
    /// A word that no entry holds.
    pub made_up: String,
}

impl Model {
    pub fn new(index: Index, made_up: String) -> Self {
        Self {
            index,
            large: 100,
            search: Err(Stop::Inconclusive("no search got a 200".to_owned())),
            explore: Ok(()),
            list: Ok(()),
            obstacle: None,
            setback: None,
            cuts_pages: false,
            search_pages: false,
            refuses_nonsense: false,
            steady: false,
            terms: BTreeMap::new(),
            matches: BTreeMap::new(),
            topics: Vec::new(),
            refers: false,
            made_up,
        }
    }

    /// `Err` if the very first request failed, in which case nothing can be tested.
    pub fn reachable(&self) -> Result<(), Stop> {
        self.obstacle.clone().map_or(Ok(()), Err)
    }

    /// `Err` unless a filter on this key was seen to work.
    pub fn filter_works(&self, key: &str) -> Result<(), Stop> {
        if self.terms.get(key).is_some_and(|term| term.works) {
            return Ok(());
        }
        let reason = format!("no `{key}` filter was seen to work");
        Err(Stop::Inconclusive(reason))
    }

    /// The surveyed term that a filter key stands for, with its name.
    pub fn term(&self, key: &Key) -> Option<(&'static str, &Term)> {
        let is_it = |term: &Term| term.key.as_ref().is_some_and(|it| it.is_same(key));
        let mut terms = self.terms.iter().map(|(name, term)| (*name, term));
        terms.find(|(_, term)| is_it(term))
    }

    pub fn supports(&self, key: &Key) -> bool {
        self.term(key).is_some_and(|(_, term)| term.works)
    }

    /// What an answer to a request without a filter lets us expect.
    pub fn matches_in(&self, answer: Answer) -> Matches {
        let text = answer.call.members["query"]["text"].as_str();
        let topic = self.topics.iter().find(|it| Some(&*it.text) == text);
        let word = topic.map(|it| it.word.as_str()).or(text).map(str::to_owned);
        Matches::new(answer, word.as_deref(), self.steady, &self.index)
    }

    pub fn matches_of(&self, text: &str) -> Option<&Matches> {
        self.matches.get(&Scope::Text(text.to_owned()))
    }

    /// The text that surely finds the most, or else the one that found the most.
    pub fn main_text(&self) -> Option<(&str, &Answer)> {
        let sure = |text| self.matches_of(text).map_or(0, |it| it.sure.len());
        let searches = self.index.searches().rev();
        let narrow = searches.filter(|(text, _)| !self.steady && sure(text) > 1);
        let narrow = narrow.max_by_key(|(text, _)| sure(text));
        narrow.or_else(|| self.index.broadest())
    }

    /// The survey's results for the report, a sentence each.
    pub fn observations(&self) -> Vec<String> {
        if self.obstacle.is_some() {
            return Vec::new();
        }
        let mut lines = vec![format!("The registry showed {} entries.", self.index.len())];
        if let Some((text, answer)) = self.index.broadest() {
            let (text, count) = (Value::from(text), answer.count());
            let more = if answer.ended() { "" } else { " or more" };
            lines.push(format!("The broadest query, {text}, found {count}{more}."));
            if !self.steady {
                let line =
                    "Its ranking varies, so only narrow queries are held to find everything.";
                lines.push(line.to_owned());
            }
        }
        for stop in [&self.explore, &self.list].map(|offer| offer.as_ref().err()) {
            lines.extend(stop.map(|stop| format!("{}.", stop.reason())));
        }
        lines
    }
}
