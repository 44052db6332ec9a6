//! Guesses which of our requirements a sentence of the specification bears on.
//!
//! We keep no sentence of ARD's, so the guess rests on the section and on shared words.

use std::collections::{BTreeSet, HashMap};

use crate::catalogue::{Edition, Req, catalogue};
use crate::role::spec_checkout::source::prose::Section;

/// How many requirements are named for a sentence.
const NAMED: usize = 3;
/// The share of a requirement's words, by weight, that a sentence of its section has to have.
const WITHIN: f64 = 0.25;
/// A new sentence, or one of another section, has to have more.
const ELSEWHERE: f64 = 0.55;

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
        let said = stems(sentence);
        let weight = |word: &String| (self.requirements.len() as f64 / self.uses[word] as f64).ln();
        let score = |(requirement, words): &(Req, BTreeSet<String>)| {
            let shared: f64 = words.intersection(&said).map(weight).sum();
            let mut cited = cites(*requirement, self.edition);
            let is_within = section.is_some_and(|section| cited.any(|it| section.is(it)));
            let least = if is_within { WITHIN } else { ELSEWHERE };
            (
                shared / words.iter().map(weight).sum::<f64>() / least,
                *requirement,
            )
        };
        let mut found =
            Vec::from_iter(self.requirements.iter().map(score).filter(|it| it.0 >= 1.0));
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        found.into_iter().take(NAMED).map(|it| it.1).collect()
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
