//! What went wrong with one input, and when two inputs show one cause.

use std::collections::BTreeSet;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::catalogue::{digest, named};
use crate::role::parser::Vector;
use crate::runner::Trial;

/// A refusal with fewer words than this gives no reason, so its id includes the rule that we guess.
const MIN_REASON_WORDS: usize = 3;

named! {
    /// How a parser got an input wrong.
    Mistake { Accepts = "accepts", Refuses = "refuses", Misreads = "misreads", Crashes = "crashes", Hangs = "hangs" }
}

pub struct Find {
    pub mistake: Mistake,
    pub vector: Vector,
    pub trial: Trial,
    /// The parser's reason for refusing, or what it wrote when it crashed.
    pub said: String,
}

impl Find {
    /// A case id that is the same for every input that seems to have this cause.
    ///
    /// Refusals and crashes are told apart by the parser's message, without any words from the input.
    pub fn id(&self) -> String {
        let start = format!("fuzz/{}/{}", self.vector.operation, self.mistake);
        let rule = self.vector.requirement.id();
        match self.mistake {
            Mistake::Accepts => format!("{start}/{rule}"),
            Mistake::Refuses | Mistake::Crashes => format!("{start}/{}", self.fingerprint()),
            Mistake::Misreads | Mistake::Hangs => start,
        }
    }

    /// Whether this is what `earlier` showed, or a part of it. Shrinking could otherwise end at
    /// another bug, such as a demand for a member that it has just removed.
    pub fn repeats(&self, earlier: &Self) -> bool {
        let known: BTreeSet<&str> = words(&earlier.said).collect();
        self.mistake == earlier.mistake
            && (self.mistake != Mistake::Accepts
                || self.vector.requirement == earlier.vector.requirement)
            && self.own_words().is_subset(&known)
    }

    fn own_words(&self) -> BTreeSet<&str> {
        let input = String::from_utf8_lossy(&self.vector.input);
        words(&self.said)
            .filter(|word| !input.contains(word))
            .collect()
    }

    fn fingerprint(&self) -> String {
        let mut words = Vec::from_iter(self.own_words());
        if self.mistake == Mistake::Crashes {
            // A word in quotes names what the failing line met, such as the type of a value.
            words.retain(|word| !self.said.contains(&format!("'{word}'")));
        } else if words.len() < MIN_REASON_WORDS {
            words.push(self.vector.requirement.id());
        }
        digest::short_hash(&words.join(" "), 6)
    }

    /// A vector file, as `vectors/README.md` describes it.
    pub fn file(&self) -> Value {
        let vector = &self.vector;
        let input = match str::from_utf8(&vector.input) {
            Ok(text) => json!({"text": text}),
            Err(_) => json!({"base64": STANDARD.encode(&vector.input)}),
        };
        json!({"format": 1, "operation": vector.operation, "vectors": [{
            "id": self.id(),
            "description": vector.description,
            "requirement": vector.requirement.id(),
            "editions": *vector.editions,
            "input": input,
            "expect": vector.expect,
        }]})
    }
}

/// Leaves out numbers, escapes and paths, which change from one input or process to the next.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let chunks = text
        .split_whitespace()
        .filter(|chunk| !chunk.contains(['/', '\\']));
    let tokens = chunks.flat_map(|chunk| chunk.split(|c: char| !c.is_alphanumeric()));
    tokens.filter(|token| token.len() > 2 && token.bytes().all(|byte| byte.is_ascii_alphabetic()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalogue::{Edition, Req, req};
    use crate::fuzzing::parser::oracle::Oracle;
    use crate::record::Judgement;
    use crate::transport::adapter::Operation;

    fn find(mistake: Mistake, requirement: Req, input: &str, said: &str) -> Find {
        let mut oracle = Oracle::new(Edition::V091, &[]).unwrap();
        Find {
            mistake,
            vector: Vector {
                requirement,
                ..oracle.vector(Operation::Manifest, input.into())
            },
            trial: Trial::new(Judgement::new(Edition::V091)),
            said: said.to_owned(),
        }
    }

    const DATA: Req = req!("entry.data-object");
    const TAGS: Req = req!("entry.tags-strings");

    #[test]
    fn one_cause_has_one_id() {
        let crash = |input, said| find(Mistake::Crashes, DATA, input, said).id();
        let first = crash("ferry", "/tmp/abc: 'str' has no len, in ferry at line 7");
        assert_eq!(
            first,
            crash("tides", "/tmp/xyz: 'list' has no len, in tides at line 12")
        );
        assert_ne!(first, crash("ferry", "recursion went too deep"));

        let refusal = |rule, said| find(Mistake::Refuses, rule, "{}", said).id();
        assert_eq!(
            refusal(DATA, "please add a description"),
            refusal(TAGS, "please add a description")
        );
        assert_ne!(
            refusal(DATA, "it exited with 1"),
            refusal(TAGS, "it exited with 1")
        );
    }

    #[test]
    fn shrinking_may_lose_a_complaint_but_not_gain_one() {
        let refusal = |said| find(Mistake::Refuses, DATA, "{}", said);
        let (one, both) = (refusal("bad tag"), refusal("bad tag; description missing"));
        assert!(one.repeats(&both));
        assert!(!both.repeats(&one));
    }
}
