//! Runs the manifest and identifier vectors through a checkout's schema, as if it were a validator.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::Deserialize;
use serde_json::{Value, json};

use super::cause;
use crate::catalogue::{Condition, Edition, Req, data};
use crate::record::{Breach, Judgement, Stop};
use crate::role::parser::{Expect, Vector};
use crate::role::spec_checkout::faults::{Fault, Faults};
use crate::role::spec_checkout::source::schema_error::SchemaError;
use crate::role::spec_checkout::source::schemas::{NO_SCHEMA, Schemas};
use crate::rules::json;
use crate::runner::{Case, Run};
use crate::transport::adapter::Operation;

/// Where the input of an identifier vector is put.
const IDENTIFIER: &str = "/entries/0/identifier";

/// A vector as a manifest.
pub struct VectorManifest<'a> {
    pub vector: &'a Vector,
    pub manifest: Value,
}

/// What one checkout's schema says of each vector that it can judge.
pub struct Answers<'a> {
    pub schemas: &'a Schemas<'a>,
    pub all: Vec<(&'a VectorManifest<'a>, Vec<SchemaError>)>,
    accepted: HashMap<&'a str, bool>,
    /// The rules that no schema can express, each with the reason.
    beyond: BTreeMap<Req, String>,
}

fn applies(vector: &&Vector) -> bool {
    matches!(vector.operation, Operation::Manifest | Operation::Urn)
}

/// One case for each requirement that has vectors.
pub fn cases(vectors: &[Vector]) -> Vec<Case> {
    let mut editions = BTreeMap::<Req, BTreeSet<Edition>>::new();
    for vector in vectors.iter().filter(applies) {
        let known = editions.entry(vector.requirement).or_default();
        known.extend(vector.editions.iter());
    }
    let case = |(requirement, editions): (Req, BTreeSet<Edition>)| Case {
        description: format!(
            "The checkout's schema agrees with the vectors: {}",
            requirement.get().summary
        ),
        editions: Some(editions.into_iter().collect()),
        ..Case::for_rule("spec/vectors", requirement)
    };
    editions.into_iter().map(case).collect()
}

/// An input that is not JSON never reaches a schema, so it is left out.
pub fn inputs<'a>(vectors: &'a [Vector]) -> Vec<VectorManifest<'a>> {
    let as_manifest = |vector: &'a Vector| {
        let manifest = match vector.operation {
            Operation::Urn => json!({"specVersion": "1.0", "entries": [{
                "identifier": str::from_utf8(&vector.input).ok()?,
                "displayName": "Tides",
                "type": "application/a2a-agent-card+json",
                "url": "https://harbour.example/tides.json",
                "representativeQueries": ["next high tide", "low water today"],
            }]}),
            _ => json::parse(&vector.input).ok()?,
        };
        Some(VectorManifest { vector, manifest })
    };
    let applicable = vectors.iter().filter(applies);
    applicable.filter_map(as_manifest).collect()
}

impl VectorManifest<'_> {
    /// Where an invalid vector's fault lies.
    fn fault(&self) -> Option<&str> {
        match &self.vector.expect {
            Expect::Invalid { .. } if self.vector.operation == Operation::Urn => Some(IDENTIFIER),
            Expect::Invalid { at, .. } => Some(at),
            _ => None,
        }
    }
}

impl<'a> Answers<'a> {
    pub fn of(schemas: &'a Schemas<'a>, inputs: &'a [VectorManifest<'a>]) -> Self {
        #[derive(Deserialize)]
        struct Inexpressible {
            reasons: BTreeMap<Req, String>,
        }
        let in_reach = |input: &&VectorManifest<'_>| {
            schemas.manifest.is_some() || input.fault().is_none_or(|at| at.starts_with("/entries/"))
        };
        let answer = |input: &'a VectorManifest<'a>| Some((input, schemas.judge(&input.manifest)?));
        let all: Vec<_> = inputs.iter().filter(in_reach).filter_map(answer).collect();
        let accepted = all
            .iter()
            .map(|(input, faults)| (input.vector.id.as_str(), faults.is_empty()));
        Self {
            schemas,
            accepted: accepted.collect(),
            all,
            beyond: data::json::<Inexpressible>("suites/inexpressible.json").reasons,
        }
    }

    pub fn accepts(&self, id: &str) -> Option<bool> {
        self.accepted.get(id).copied()
    }

    /// `None` where the answer is no evidence either way.
    pub fn agrees(&self, vector: &Vector, accepted: bool) -> Option<bool> {
        let is_beyond = self.beyond.contains_key(&vector.requirement);
        match &vector.expect {
            Expect::Valid { .. } if !accepted => Some(false),
            Expect::Either { .. } => None,
            _ if is_beyond => None,
            Expect::Valid { .. } => Some(true),
            Expect::Invalid { .. } if accepted => Some(false),
            // With the twin refused too, the refusal may have another cause.
            Expect::Invalid { twin, .. } => self.accepts(twin).filter(|accepted| *accepted),
        }
    }

    pub fn under(
        &self,
        edition: Edition,
    ) -> impl Iterator<Item = &(&'a VectorManifest<'a>, Vec<SchemaError>)> {
        let all = self.all.iter();
        all.filter(move |(input, _)| input.vector.editions.contains(&edition))
    }

    /// How many of an edition's vectors the schema agrees with, and how many it does not.
    fn tally(&self, edition: Edition) -> (usize, usize) {
        let held = self.under(edition);
        let verdicts =
            held.filter_map(|(input, faults)| self.agrees(input.vector, faults.is_empty()));
        let (agreed, not): (Vec<bool>, Vec<bool>) = verdicts.partition(|agrees| *agrees);
        (agreed.len(), not.len())
    }

    /// The edition with the greatest share of agreement.
    pub fn nearest(&self) -> Option<Edition> {
        let share = |edition: Edition| {
            let (agreed, not) = self.tally(edition);
            Some(((agreed * 100_000).checked_div(agreed + not)?, edition))
        };
        Some(Edition::all().filter_map(share).max()?.1)
    }

    /// A case pools the vectors of its requirement. It is an added case if only added ones bear on it.
    pub fn conclude(
        &self,
        run: &mut Run,
        all: &Judgement,
        vectors: &[Vector],
        added: &HashSet<String>,
    ) {
        let edition = run.plan.edition;
        let built_in = self
            .under(edition)
            .filter(|it| !added.contains(&it.0.vector.id));
        let shown = built_in.filter(|it| self.agrees(it.0.vector, it.1.is_empty()).is_some());
        let shown: BTreeSet<Req> = shown.map(|it| it.0.vector.requirement).collect();
        for case in cases(vectors) {
            let Some(&requirement) = case.requirements.first() else {
                continue;
            };
            let (seen, reason) = (
                all.about(requirement),
                self.why_unseen(requirement, edition),
            );
            if seen.exercised().any(|it| !shown.contains(&it)) {
                run.mark_added([case.id.clone()]);
            }
            run.conclude_rule(&case, seen, Stop::Skipped(reason.to_owned()));
        }
    }

    /// Judges the vectors of the edition, and counts them in a sentence.
    pub fn examine(&self, found: &mut Faults) -> String {
        let edition = found.seen.edition();
        for (input, faults) in self.under(edition) {
            let requirement = input.vector.requirement;
            let Some(agrees) = self.agrees(input.vector, faults.is_empty()) else {
                found.add(Fault::hidden(requirement, &input.vector.id));
                continue;
            };
            found.seen.saw(requirement);
            if agrees {
                continue;
            }
            let (id, about) = (&input.vector.id, &input.vector.description);
            let (node, message, hint) = match faults.first() {
                Some(fault) => {
                    let why = &fault.message;
                    let message = format!("The schema refuses the valid {id}: {why}. {about}");
                    let hint = "loosen this keyword, unless the rule is meant to change";
                    (Some(fault.keyword.clone()), message, hint)
                }
                None => {
                    let at = input.fault().unwrap_or_default();
                    let (node, cause) = cause::of_acceptance(self.schemas, &input.manifest, at);
                    let message = format!("{cause} accepts the invalid {id}. {about}");
                    let hint = "make the schema refuse it, unless the rule is meant to change";
                    (node, message, hint)
                }
            };
            let pointer = node.as_ref().map(|node| node.1.clone()).unwrap_or_default();
            let mut breach = Breach::new(requirement, pointer, message).hint(hint);
            breach.conditions.push(Condition::Misjudged);
            let source = node.and_then(|node| self.schemas.source(&node));
            found.add(Fault::new(breach, source).of_vector(id));
        }
        let (agreed, not) = self.tally(edition);
        format!(
            "Vectors of {edition}: the schema agrees with {agreed} and disagrees with {not}. The \
             others are left open, lie beyond a schema or gave no evidence."
        )
    }

    fn why_unseen(&self, requirement: Req, edition: Edition) -> &str {
        let held = self.under(edition);
        let held = Vec::from_iter(held.filter(|it| it.0.vector.requirement == requirement));
        let is_open =
            |it: &&(&VectorManifest<'_>, _)| matches!(it.0.vector.expect, Expect::Either { .. });
        match self.beyond.get(&requirement) {
            _ if self.schemas.entry.is_none() => NO_SCHEMA,
            Some(reason) => reason,
            None if held.is_empty() => "it needs a schema of the whole manifest",
            None if held.iter().all(is_open) => "this edition leaves its vectors open",
            None => "the valid twin was refused too, so a refusal may have another cause",
        }
    }
}
