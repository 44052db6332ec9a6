//! Reads vector files, and refuses vectors that could not give a sound verdict.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::vector::{Expect, Vector};
use crate::catalogue::{Edition, Editions, Req, catalogue};
use crate::reference::parser::Validator;
use crate::role::loader::{Loader, Syntax};
use crate::transport::adapter::{Adapter as _, Operation, Remark};

pub static VECTORS: Loader<Vector> = Loader {
    folders: &[
        "vectors/manifest",
        "vectors/urn",
        "vectors/json-ld",
        "vectors/alignment",
        "vectors/trust",
    ],
    schema: "vectors/vectors.schema.json",
    syntax: Syntax::Json,
    read,
    cache: Mutex::new(None),
};

#[derive(Deserialize)]
struct File {
    operation: Operation,
    vectors: Vec<Written>,
}

#[derive(Deserialize)]
struct Written {
    id: String,
    description: String,
    requirement: Req,
    editions: Editions,
    input: Input,
    expect: Expect,
    #[serde(default)]
    findings: Vec<Remark>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Input {
    /// Sent as it is written, so that its members keep their order.
    Value(Box<RawValue>),
    Text(String),
    Base64(String),
}

fn read(bytes: &[u8]) -> Result<Vec<Vector>> {
    let file: File = serde_json::from_slice(bytes)?;
    let vectors = file.vectors.into_iter().map(|written| {
        let id = written.id.clone();
        vector(file.operation, written).with_context(|| format!("vector {id}"))
    });
    vectors.collect()
}

fn vector(operation: Operation, mut written: Written) -> Result<Vector> {
    let requirement = written.requirement;
    written.editions.limit_to(requirement)?;
    if let Expect::Either { ruling, .. } = &written.expect {
        ensure!(
            catalogue().ruling(ruling).is_some(),
            "there is no ruling {ruling}"
        );
    }
    let mut vector = Vector {
        id: written.id,
        description: written.description,
        operation,
        requirement,
        editions: written.editions,
        input: match written.input {
            Input::Value(value) => value.get().as_bytes().to_vec(),
            Input::Text(text) => text.into_bytes(),
            Input::Base64(encoded) => STANDARD.decode(encoded)?,
        },
        expect: written.expect,
        findings: written.findings,
    };
    // A user's edition may change the right answer, and its author cannot edit our vectors.
    let mut editions = vector.editions.clone();
    editions.withdraw_from_own(|own| answer(&vector, own) == answer(&vector, own.base()));
    vector.editions = editions;
    Ok(vector)
}

/// What our own validator makes of the vector's input.
fn answer(vector: &Vector, edition: Edition) -> Option<impl PartialEq + use<>> {
    let mut validator = Validator::default();
    validator.hello(edition).ok()?;
    let answer = validator.answer(vector.operation, &vector.input).ok()?;
    Some((answer.verdict, answer.findings))
}

/// Takes an invalid vector out of each user's edition that has lost its twin.
pub fn withdraw_with_twins(vectors: &mut [Vector]) {
    let holding = holding(vectors);
    for vector in vectors {
        if let Some(twin) = vector.twin().and_then(|twin| holding.get(twin)) {
            vector.editions.withdraw_from_own(|own| twin.contains(&own));
        }
    }
}

/// The editions of each vector, by its id.
fn holding(vectors: &[Vector]) -> HashMap<String, Editions> {
    let pairs = vectors.iter();
    pairs
        .map(|it| (it.id.clone(), it.editions.clone()))
        .collect()
}

/// The ids of those that are not built in.
pub fn added(vectors: &[Vector]) -> Result<HashSet<String>> {
    let built_in: HashSet<&String> = VECTORS.built_in()?.iter().map(|it| &it.id).collect();
    let ids = vectors.iter().map(|it| &it.id);
    Ok(ids.filter(|id| !built_in.contains(id)).cloned().collect())
}

/// Makes each of the user's vectors, from `first_added` on, hold in the later texts of the versions
/// that it lists, unless it rests on a rule that differs there, such as the grammar.
pub fn carry_forward(vectors: &mut [Vector], first_added: usize) {
    // Valid vectors go first, since an invalid one holds only where its twin does.
    for is_invalid in [false, true] {
        let holding = holding(vectors);
        let added = vectors.iter_mut().skip(first_added);
        for vector in added.filter(|it| it.twin().is_some() == is_invalid) {
            let twin = vector.twin().and_then(|twin| holding.get(twin));
            let mut editions = vector.editions.clone();
            editions.carry_forward(|listed, later| {
                twin.is_none_or(|editions| editions.contains(&later))
                    && vector.requirement.holds_in(later)
                    && answer(vector, listed) == answer(vector, later)
            });
            vector.editions = editions;
        }
    }
}

pub fn check_twins(vectors: &[Vector]) -> Result<()> {
    let by_id: HashMap<&str, &Vector> = vectors
        .iter()
        .map(|vector| (vector.id.as_str(), vector))
        .collect();
    for (vector, name) in vectors
        .iter()
        .filter_map(|vector| Some((vector, vector.twin()?)))
    {
        let twin = by_id
            .get(name)
            .ok_or_else(|| anyhow!("the twin of {}, {name}, does not exist", vector.id))?;
        ensure!(
            matches!(twin.expect, Expect::Valid { .. }) && twin.operation == vector.operation,
            "the twin of {} has to be valid, with the same operation",
            vector.id
        );
        let mut editions = vector.editions.iter();
        if let Some(edition) = editions.find(|it| !twin.editions.contains(it)) {
            let requirement = twin.requirement;
            let cause = match requirement.holds_in(*edition) {
                true => String::new(),
                false => format!(", which has no requirement {}", requirement.id()),
            };
            bail!(
                "the twin of {}, {name}, does not apply to {edition}{cause}: \
                 give the vector another twin, or leave that edition out of its `editions`",
                vector.id
            );
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_built_in_file_fits_the_schema() {
        assert!(!VECTORS.checked().is_empty());
    }

    #[test]
    fn a_users_vector_for_0_91_holds_in_its_later_text_unless_the_grammars_differ() {
        let vector = |id: &str, text: &str, expect| {
            serde_json::json!({"id": id, "description": "", "requirement": "urn.prefix",
                "editions": ["0.91"], "input": {"text": text}, "expect": expect})
        };
        let valid = || serde_json::json!({"verdict": "valid"});
        let invalid = |twin| serde_json::json!({"verdict": "invalid", "at": "", "twin": twin});
        let file = serde_json::json!({"operation": "urn", "vectors": [
            vector("bad", "urn:ai:a.example:b", invalid("short")),
            vector("short", "urn:air:a.example:b", valid()),
            vector("long", "urn:air:a.example:b:c:d", valid()),
            vector("bad-with-long-twin", "urn:ai:a.example:b", invalid("long")),
        ]});
        let mut vectors = read(file.to_string().as_bytes()).unwrap();
        carry_forward(&mut vectors, 0);
        vectors.retain(|vector| vector.editions.contains(&Edition::V091Kind));
        assert_eq!(
            Vec::from_iter(vectors.iter().map(|it| &it.id)),
            ["bad", "short"]
        );
    }

    #[test]
    fn no_vector_repeats_another_or_can_be_passed_blindly() {
        let mut seen = HashSet::new();
        for vector in crate::role::Suite::default().vectors().unwrap() {
            for &edition in vector.editions.iter() {
                assert!(
                    seen.insert((edition, vector.operation.to_string(), vector.input.clone())),
                    "{}",
                    vector.id
                );
            }
            assert!(
                !matches!(vector.expect, Expect::Valid { parsed: None }),
                "{}",
                vector.id
            );
        }
    }
}
