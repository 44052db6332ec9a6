//! The data behind the cases: what is built in, and what `--suite` adds.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use ring::digest::{SHA256, digest};

use super::manifest;
use super::parser::{self, Vector};
use super::registry::federation::vector as federation;
use super::registry::{self, Scenario, golden};
use crate::rules::json;
use crate::run::Case;
use crate::spec::data;

/// Deeper than any suite needs, and an end to a link that leads in a circle.
const MAX_DEPTH: usize = 16;

#[derive(Default)]
pub struct Suite {
    /// The user's files, each with its path.
    added: Vec<(PathBuf, Vec<u8>)>,
}

impl Suite {
    /// Reads every `.json`, `.yaml` and `.yml` file below these folders, apart from schemas.
    pub fn with(folders: &[PathBuf]) -> Result<Self> {
        let mut suite = Self::default();
        for folder in folders {
            let before = suite.added.len();
            suite
                .add(folder, 0)
                .with_context(|| format!("cannot read {}", folder.display()))?;
            ensure!(
                suite.added.len() > before,
                "{} holds no .json or .yaml file",
                folder.display()
            );
        }
        Ok(suite)
    }

    fn add(&mut self, path: &Path, depth: usize) -> Result<()> {
        ensure!(
            depth <= MAX_DEPTH,
            "folders are nested more than {MAX_DEPTH} deep"
        );
        if path.metadata()?.is_dir() {
            let children = path.read_dir()?.map(|entry| Ok(entry?.path()));
            let mut children = children.collect::<Result<Vec<PathBuf>>>()?;
            children.retain(|child| !name_of(child).starts_with('.'));
            children.sort();
            return children
                .iter()
                .try_for_each(|child| self.add(child, depth + 1));
        }
        if is_scenarios(path)
            || (name_of(path).ends_with(".json") && !name_of(path).ends_with(".schema.json"))
        {
            self.added.push((path.to_owned(), std::fs::read(path)?));
        }
        Ok(())
    }

    /// Each added file with its digest, for the record.
    pub fn describe(&self) -> impl Iterator<Item = String> {
        let describe = |(path, bytes): &(PathBuf, Vec<u8>)| {
            format!("{} {}", path.display(), data::label(digest(&SHA256, bytes)))
        };
        self.added.iter().map(describe)
    }

    pub fn scenarios(&self) -> Result<Vec<Scenario>> {
        let mut scenarios = registry::load::built_in()?;
        for (path, bytes) in self.added.iter().filter(|(path, _)| is_scenarios(path)) {
            scenarios
                .extend(registry::load::parse(bytes).with_context(|| path.display().to_string())?);
        }
        unique(
            registry::cases(&scenarios, &self.search_vectors()?)
                .iter()
                .map(|case| case.id.as_str()),
        )?;
        Ok(scenarios)
    }

    pub fn vectors(&self) -> Result<Vec<Vector>> {
        let mut vectors = parser::load::built_in()?;
        for (path, bytes) in self.vector_files(None) {
            vectors.extend(parser::load::parse(bytes).with_context(|| path.display().to_string())?);
        }
        unique(vectors.iter().map(|vector| vector.id.as_str()))?;
        parser::load::check_twins(&vectors)?;
        Ok(vectors)
    }

    pub fn search_vectors(&self) -> Result<Vec<golden::Vector>> {
        let mut vectors = golden::built_in()?;
        for (path, bytes) in self.vector_files(Some("search")) {
            vectors.extend(golden::parse(bytes).with_context(|| path.display().to_string())?);
        }
        Ok(vectors)
    }

    pub fn federation(&self) -> Result<Vec<federation::Vector>> {
        let mut vectors = federation::built_in()?;
        for (path, bytes) in self.vector_files(Some("federation")) {
            vectors.extend(federation::parse(bytes).with_context(|| path.display().to_string())?);
        }
        let scenarios = self.scenarios()?;
        let ids = scenarios.iter().map(|scenario| scenario.id.as_str());
        unique(ids.chain(vectors.iter().map(|vector| vector.id.as_str())))?;
        Ok(vectors)
    }

    /// The added vector files of one registry operation. `None` stands for all others: a parser's.
    fn vector_files(&self, operation: Option<&str>) -> impl Iterator<Item = &(PathBuf, Vec<u8>)> {
        self.added.iter().filter(move |(path, bytes)| {
            let file = json::parse(bytes).unwrap_or_default();
            let named = file["operation"]
                .as_str()
                .filter(|name| ["federation", "search"].contains(name));
            !is_scenarios(path) && named == operation
        })
    }

    /// Every case of every role.
    pub fn cases(&self) -> Result<Vec<Case>> {
        let vectors = self.vectors()?.iter().map(Vector::case).collect();
        Ok([
            manifest::cases(),
            registry::seeding::cases()?,
            registry::cases(&self.scenarios()?, &self.search_vectors()?),
            self.federation()?
                .iter()
                .map(federation::Vector::case)
                .collect(),
            vectors,
        ]
        .concat())
    }
}

fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

fn is_scenarios(path: &Path) -> bool {
    [".yaml", ".yml"]
        .iter()
        .any(|ending| name_of(path).ends_with(ending))
}

fn unique<'a>(ids: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut seen = HashSet::new();
    for id in ids {
        ensure!(seen.insert(id), "two cases have the id {id}");
    }
    Ok(())
}
