//! The editions of ARD. Each is one file in `suites/editions/`, which inherits from another.
//!
//! Code asks an edition for a [trait](Traits), never which edition it is.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::{LazyLock, Mutex, PoisonError};

use anyhow::{Context as _, Result, ensure};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::{Map, Value};

use super::data;
use super::grade::Grade;

/// An edition of ARD. Upstream edits its text in place, so each one names a commit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Edition {
    /// The text of launch day, when identifiers began `urn:ai:`.
    Launch,
    /// Version 0.9.
    V09,
    /// Version 0.91, accepting either of its two identifier grammars (ruling A01).
    V091,
    /// The current text of version 0.91, with the grammar `urn:air:<publisher>:<name>[:<kind>]`.
    #[default]
    V091Kind,
    /// Any later file, by its position. It is found by name: `"0.92".parse()`.
    #[doc(hidden)]
    Other(Position),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position(usize);

/// Stands before the name of a user's edition wherever it is written, so that none is taken for ARD's.
const OWN: &str = "own-";

/// The editions that have a name in Rust. They are the first files.
const NAMED: [Edition; 4] = [
    Edition::Launch,
    Edition::V09,
    Edition::V091,
    Edition::V091Kind,
];

/// What sets an edition apart. `suites/formats/editions.schema.json` describes each member.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Traits {
    name: String,
    pub version: String,
    pub commit: String,
    pub identifier_prefix: String,
    pub identifier_grammar: Grammar,
    pub well_known_path: String,
    pub link_relation: String,
    legacy_edition: Option<String>,
    pub dns_manifest_labels: Vec<String>,
    pub dns_registry_labels: Vec<String>,
    pub manifest_schema: String,
    pub trust_schema: String,
    pub json_ld: bool,
    pub open_objects: bool,
    pub sparse_results: bool,
    #[serde(default)]
    pub(super) links: BTreeMap<String, String>,
    #[serde(default)]
    pub(super) requirements: BTreeMap<String, Option<Grade>>,
    #[serde(skip)]
    parent: Option<Edition>,
    /// The file with its inherited members filled in.
    #[serde(skip)]
    members: Map<String, Value>,
}

/// What may follow the publisher in an identifier.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Grammar {
    Plain,
    Either,
    NameAndKind,
}

static BUILT_IN: LazyLock<Vec<&'static Traits>> = LazyLock::new(|| {
    let mut all = Vec::new();
    for file in data::files("suites/editions") {
        let traits = Traits::inheriting(data::json(&file.path), &all, &[]);
        all.push(traits.unwrap_or_else(|error| panic!("{}: {error}", file.path)));
    }
    all
});
static ADDED: Mutex<Vec<&'static Traits>> = Mutex::new(Vec::new());

impl Edition {
    /// Adds an edition to this process, from a file like those in `suites/editions/`.
    ///
    /// # Errors
    ///
    /// If the file does not fit its schema, takes a name that is in use, or names an edition, a
    /// schema or a requirement that does not exist.
    pub fn add(file: &[u8]) -> Result<Self> {
        let file: Value = serde_json::from_slice(file)?;
        let name = file["name"].as_str().unwrap_or_default();
        ensure!(name.parse::<Self>().is_err(), "{name} exists");
        Self::define(file, &[])
    }

    /// Adds a user's edition, which may also grade the requirements `own_ids`.
    pub(super) fn define(file: Value, own_ids: &[&str]) -> Result<Self> {
        data::conform(&file, "suites/formats/editions.schema.json")?;
        let mut members: Map<String, Value> = serde_json::from_value(file)?;
        ensure!(
            members.contains_key("inherits"),
            "say which edition it builds on, such as \"inherits\": \"{}\"",
            Self::default()
        );
        // The only text of ARD that it can cite is the one that it inherits.
        members.retain(|key, _| !["version", "commit", "links"].contains(&key.as_str()));
        let mut added = ADDED.lock().unwrap_or_else(PoisonError::into_inner);
        let known = [&BUILT_IN[..], &added].concat();
        let traits = Traits::inheriting(members, &known, own_ids)?;
        let has_manifest = |it: &&Traits| it.manifest_schema == traits.manifest_schema;
        let has_trust = |it: &&Traits| it.trust_schema == traits.trust_schema;
        ensure!(
            BUILT_IN.iter().any(has_manifest) && BUILT_IN.iter().any(has_trust),
            "`manifestSchema` and `trustSchema` have to be those of a built-in edition"
        );
        added.push(traits);
        Ok(Self::at(known.len()))
    }

    /// ARD's own editions, oldest first.
    pub(crate) fn built_in() -> impl Iterator<Item = Self> {
        (0..BUILT_IN.len()).map(Self::at)
    }

    /// Whether a user defined it.
    pub(crate) fn is_own(self) -> bool {
        matches!(self, Self::Other(Position(position)) if position >= BUILT_IN.len())
    }

    /// The nearest edition of ARD: itself, or the one that a user's builds on.
    pub(crate) fn base(self) -> Self {
        self.lineage().find(|it| !it.is_own()).unwrap_or(self)
    }

    /// Every edition, oldest first.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        let added = ADDED.lock().unwrap_or_else(PoisonError::into_inner).len();
        (0..BUILT_IN.len() + added).map(Self::at)
    }

    /// The name that `--spec` takes.
    pub fn name(self) -> &'static str {
        &self.traits().name
    }

    pub(crate) fn traits(self) -> &'static Traits {
        let position = match self {
            Self::Other(Position(position)) => position,
            named => NAMED.iter().take_while(|it| **it != named).count(),
        };
        BUILT_IN.get(position).copied().unwrap_or_else(|| {
            ADDED.lock().unwrap_or_else(PoisonError::into_inner)[position - BUILT_IN.len()]
        })
    }

    /// This edition, the one that it inherits from, and so on.
    pub(crate) fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |edition| edition.traits().parent)
    }

    /// The edition whose path and link relation a consumer may still read.
    pub(crate) fn legacy(self) -> Option<Self> {
        self.traits().legacy_edition.as_ref()?.parse().ok()
    }

    /// Whether this is `earlier`, or a later text that goes by the same version.
    pub(crate) fn revises(self, earlier: Self) -> bool {
        self.traits().version == earlier.traits().version && self.lineage().any(|it| it == earlier)
    }

    fn at(position: usize) -> Self {
        let named = NAMED.get(position).copied();
        named.unwrap_or(Self::Other(Position(position)))
    }
}

impl Traits {
    fn inheriting(
        mut members: Map<String, Value>,
        known: &[&Self],
        own_ids: &[&str],
    ) -> Result<&'static Self> {
        let find = |name: &str| known.iter().rposition(|it| it.name == name);
        let exists = |name: &str| find(name).with_context(|| format!("there is no edition {name}"));
        let inherits = members.get("inherits").and_then(Value::as_str);
        let parent = inherits.map(exists).transpose()?;
        for (key, value) in parent.iter().flat_map(|parent| &known[*parent].members) {
            members.entry(key).or_insert_with(|| value.clone());
        }
        let mut traits: Self = serde_json::from_value(members.clone().into())?;
        ensure!(
            !traits.name.starts_with(OWN),
            "a name may not begin with {OWN}"
        );
        traits.legacy_edition.as_deref().map(exists).transpose()?;
        for schema in [&traits.manifest_schema, &traits.trust_schema] {
            ensure!(data::find(schema).is_some(), "there is no schema {schema}");
        }
        for id in traits.requirements.keys() {
            let is_known = super::generated::REQUIREMENT_IDS.contains(&id.as_str());
            ensure!(
                is_known || own_ids.contains(&id.as_str()),
                "there is no requirement {id}"
            );
        }
        members.remove("requirements");
        (traits.parent, traits.members) = (parent.map(Edition::at), members);
        Ok(Box::leak(Box::new(traits)))
    }
}

impl FromStr for Edition {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        let own_name = name.strip_prefix(OWN).unwrap_or(name);
        let latest = || {
            Self::all()
                .filter(|it| it.is_own() && it.name() == own_name)
                .last()
        };
        let built_in = Self::built_in().find(|it| it.name() == name);
        built_in.or_else(latest).with_context(|| {
            let names = Vec::from_iter(Self::all().map(Self::name)).join(", ");
            format!("there is no edition {name:?}; give one of {names}")
        })
    }
}

impl fmt::Display for Edition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = if self.is_own() { OWN } else { "" };
        write!(f, "{mark}{}", self.name())
    }
}

impl Serialize for Edition {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Edition {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        name.parse().map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_names_in_rust_stand_for_their_files() {
        let names = NAMED.map(Edition::name);
        assert_eq!(names, ["0.9-launch", "0.9", "0.91", "0.91-kind"]);
    }

    #[test]
    fn each_built_in_file_has_a_name_and_a_commit_of_its_own() {
        for of in [
            |it: &Traits| it.name.clone(),
            |it: &Traits| it.commit.clone(),
        ] {
            let values =
                std::collections::HashSet::<_>::from_iter(BUILT_IN.iter().map(|it| of(it)));
            assert_eq!(values.len(), BUILT_IN.len());
        }
    }
}
