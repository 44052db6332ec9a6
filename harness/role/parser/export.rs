//! The vectors that ARD could adopt: those that rest on its keywords and schemas alone.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;

use super::load::VECTORS;
use super::vector::{Expect, Vector};
use crate::catalogue::{Basis, Edition, data, digest};
use crate::transport::adapter::Operation;

pub const README: &str = "README.md";
pub const SUMS: &str = "SHA256SUMS";
pub const TITLE: &str = "# Test vectors for ARD";
const SCHEMA: &str = "vectors.schema.json";
/// Not `verify`: ARD defines no signing procedure, so each of those vectors has an outside scheme.
const OPERATIONS: [Operation; 4] = [
    Operation::Manifest,
    Operation::Urn,
    Operation::Term,
    Operation::Alignment,
];
/// The twins of most invalid vectors. Each is filed under a rule with a ruling, but the schemas accept
/// it outright. So it goes under the rule of the first vector whose twin it is.
const PLAINEST: [&str; 4] = [
    "manifest/entry/minimal",
    "manifest/launch/minimal",
    "urn/shape/publisher-and-name",
    "urn/launch/publisher-and-name",
];
/// Before each id, so that `--suite` can load an export beside the built-in vectors.
const PREFIX: &str = "export/";
const LABELLING: &str = "model-labelled";

pub struct Export {
    /// By name.
    pub files: BTreeMap<String, Vec<u8>>,
    pub exported: usize,
    /// How many vectors the edition has.
    pub considered: usize,
    /// Of the file of sums, and so of all the others.
    pub digest: String,
}

#[derive(Serialize)]
struct File {
    format: u32,
    operation: Operation,
    labelling: &'static str,
    vectors: Vec<Exported>,
}

#[derive(Serialize)]
struct Exported {
    id: String,
    description: String,
    requirement: &'static str,
    source: serde_json::Value,
    editions: [Edition; 1],
    /// As it is written, so that its members keep their order.
    input: Box<RawValue>,
    expect: Expect,
}

/// The names that the files of vectors can have.
pub fn vector_files() -> impl Iterator<Item = String> {
    OPERATIONS.iter().map(|it| format!("{it}.json"))
}

pub fn of(edition: Edition) -> Result<Export> {
    let mut held = Vec::from_iter(VECTORS.built_in()?);
    held.retain(|it| it.editions.contains(&edition));
    let (chosen, mut inputs) = (choose(&held, edition), inputs()?);
    let mut files = BTreeMap::new();
    for (operation, name) in OPERATIONS.into_iter().zip(vector_files()) {
        let vectors = chosen.iter().filter(|it| it.operation == operation);
        let vectors = vectors.map(|it| exported(it, inputs.remove(&it.id), edition));
        let file = File {
            format: 1,
            operation,
            labelling: LABELLING,
            vectors: vectors.collect::<Result<_>>()?,
        };
        if !file.vectors.is_empty() {
            files.insert(name, (serde_json::to_string_pretty(&file)? + "\n").into());
        }
    }
    files.insert(SCHEMA.to_owned(), data::bytes(VECTORS.schema).to_vec());
    files.insert(README.to_owned(), readme(edition, chosen.len()).into());
    let sum = |(name, bytes): (&String, &Vec<u8>)| {
        format!(
            "{}  {name}\n",
            digest::sha256(bytes).trim_start_matches("sha256:")
        )
    };
    let sums = String::from_iter(files.iter().map(sum)).into_bytes();
    let digest = digest::sha256(&sums);
    files.insert(SUMS.to_owned(), sums);
    Ok(Export {
        files,
        exported: chosen.len(),
        considered: held.len(),
        digest,
    })
}

/// An invalid vector comes only with its twin.
fn choose(held: &[&Vector], edition: Edition) -> Vec<Vector> {
    let is_firm = |it: &&Vector| {
        let row = it.requirement.get();
        OPERATIONS.contains(&it.operation)
            && !matches!(it.expect, Expect::Either { .. })
            && it.findings.is_empty()
            && row.rulings.is_empty()
            && matches!(row.basis_in(edition), Basis::Keyword | Basis::Schema)
    };
    let firm = Vec::from_iter(held.iter().copied().filter(is_firm));
    let plain = held.iter().filter(|it| PLAINEST.contains(&it.id.as_str()));
    let mut chosen = Vec::from_iter(plain.filter_map(|&plain| {
        let first = firm.iter().find(|it| it.twin() == Some(&plain.id))?;
        Some(Vector {
            requirement: first.requirement,
            ..plain.clone()
        })
    }));
    chosen.extend(firm.into_iter().cloned());
    let ids: HashSet<String> = chosen.iter().map(|it| it.id.clone()).collect();
    chosen.retain(|it| it.twin().is_none_or(|twin| ids.contains(twin)));
    chosen
}

fn exported(vector: &Vector, input: Option<Box<RawValue>>, edition: Edition) -> Result<Exported> {
    let (id, row) = (&vector.id, vector.requirement.get());
    let (level, basis) = (row.level_in(edition), row.basis_in(edition));
    let section = row.grade(edition).and_then(|it| it.section.as_deref());
    let link = section.and_then(|it| edition.link(it, basis));
    let link = link.with_context(|| format!("{id} cites no section"))?;
    let mut expect = vector.expect.clone();
    if let Expect::Invalid { twin, .. } = &mut expect {
        twin.insert_str(0, PREFIX);
    }
    Ok(Exported {
        id: format!("{PREFIX}{id}"),
        description: vector.description.clone(),
        requirement: &row.id,
        source: json!({"level": level, "basis": basis, "section": section, "link": link}),
        editions: [edition],
        input: input.with_context(|| format!("{id} has no input"))?,
        expect,
    })
}

/// The `input` member of each built-in vector, by its id.
fn inputs() -> Result<HashMap<String, Box<RawValue>>> {
    #[derive(Deserialize)]
    struct Inputs {
        vectors: Vec<Input>,
    }
    #[derive(Deserialize)]
    struct Input {
        id: String,
        input: Box<RawValue>,
    }
    let mut inputs = HashMap::new();
    for file in VECTORS.files() {
        let Inputs { vectors } = serde_json::from_slice(file.bytes)?;
        inputs.extend(vectors.into_iter().map(|it| (it.id, it.input)));
    }
    Ok(inputs)
}

fn readme(edition: Edition, count: usize) -> String {
    let traits = edition.traits();
    format!(
        include_str!("export.md"),
        title = TITLE,
        count = count,
        version = traits.version,
        commit = traits.commit,
        tool = concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION")),
        edition = edition,
    )
}
