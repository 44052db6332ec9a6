//! Guesses which of our requirements a sentence of the specification bears on.
//!
//! We keep no sentence of ARD's, so the guess rests on the section and on shared words.

use std::collections::{BTreeSet, HashMap};

use crate::catalogue::{Edition, Req, catalogue};
use crate::role::spec_checkout::source::prose::Section;

/// How many requirements are named for a sentence.
const NAMED: usize = 3;
/// The least cosine between a sentence and a requirement that cites its section.
const WITHIN: f64 = 0.12;
/// The same for a new sentence, or one of another section.
const ELSEWHERE: f64 = 0.55;
/// There, one or two shared words may be chance.
const SHARED_ELSEWHERE: usize = 3;
/// A requirement is named only if it has this share of the best one's score.
const RUNNER_UP: f64 = 0.6;
/// Every normative sentence has one of these.
const LEVELS: &str = "must should may not optional required";

pub struct Bearing {
    edition: Edition,
    requirements: Vec<(Req, BTreeSet<String>)>,
    /// In how many requirements each word stands.
    uses: HashMap<String, usize>,
}

impl Bearing {
    pub fn new(edition: Edition) -> Self {
        let cited = catalogue()
            .all()
            .filter(|it| cites(*it, edition).next().is_some());
        let words = |it: Req| (it, stems(&format!("{} {}", it.id(), it.get().summary)));
        let (requirements, mut uses) = (Vec::from_iter(cited.map(words)), HashMap::new());
        for word in requirements.iter().flat_map(|it| &it.1) {
            *uses.entry(word.clone()).or_default() += 1;
        }
        Self {
            edition,
            requirements,
            uses,
        }
    }

    /// `section` is where the old prose has the sentence, if it does.
    pub fn of(&self, sentence: &str, section: Option<&Section>) -> Vec<Req> {
        let said = &stems(sentence) - &stems(LEVELS);
        let rarity = |word: &String| {
            Some((self.requirements.len() as f64 / *self.uses.get(word)? as f64).ln())
        };
        let weight = |words: &BTreeSet<String>| {
            words
                .iter()
                .filter_map(rarity)
                .map(|it| it * it)
                .sum::<f64>()
        };
        let is_within = |cited: &str| {
            let is_below = |it: &Section| cited.starts_with(&format!("{}.", it.number));
            section.is_some_and(|it| it.is(cited) || is_below(it))
        };
        let score = |(requirement, words): &(Req, BTreeSet<String>)| {
            let shared = words & &said;
            let cosine = weight(&shared) / (weight(words) * weight(&said)).sqrt();
            let score = match cites(*requirement, self.edition).any(is_within) {
                true => cosine / WITHIN,
                false if shared.len() >= SHARED_ELSEWHERE => cosine / ELSEWHERE,
                false => 0.0,
            };
            (score, *requirement)
        };
        let mut found =
            Vec::from_iter(self.requirements.iter().map(score).filter(|it| it.0 >= 1.0));
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        let least = found.first().map_or(0.0, |best| best.0 * RUNNER_UP);
        let named = found.iter().take(NAMED).filter(|it| it.0 >= least);
        named.map(|it| it.1).collect()
    }
}

/// The sections that a requirement cites in an edition.
pub fn cites(requirement: Req, edition: Edition) -> impl Iterator<Item = &'static str> {
    let grade = requirement.get().grade(edition);
    let sections = grade.and_then(|it| it.section.as_deref());
    sections.into_iter().flat_map(|it| it.split(", "))
}

/// The start of each word, so that "filters" and "filtering" are one.
fn stems(text: &str) -> BTreeSet<String> {
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|it| it.len() > 2);
    let stem = |word: &str| {
        word.to_lowercase()
            .trim_end_matches('s')
            .chars()
            .take(6)
            .collect()
    };
    words.map(stem).collect()
}
