//! The data behind the cases: what is built in, and what `--suite` adds.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;

use super::loader::Loader;
use super::parser::load::VECTORS;
use super::parser::{self, Vector};
use super::registry::federation::vector::FEDERATION_VECTORS;
use super::registry::golden::SEARCH_VECTORS;
use super::registry::load::SCENARIOS;
use super::{manifest, registry};
use crate::catalogue::{Definition, Definitions, data, digest};
use crate::record::Body;
use crate::rules::json;
use crate::runner::Case;
use crate::transport::ReplayLog;

/// Deeper than any suite needs. It stops the walk at a symbolic link that forms a loop.
const MAX_DEPTH: usize = 16;

#[derive(Default)]
pub struct Suite {
    added: Vec<Added>,
    pub definitions: Definitions,
}

/// A file of the user's cases.
struct Added {
    path: PathBuf,
    /// The schema of its format.
    schema: &'static str,
    bytes: Vec<u8>,
}

impl Suite {
    /// Reads every `.json`, `.yaml` and `.yml` file below these folders, apart from schemas and
    /// `ard.json`.
    pub fn with(folders: &[PathBuf]) -> Result<Self> {
        let mut files = Vec::new();
        for folder in folders {
            let before = files.len();
            read(folder, 0, &mut files)
                .with_context(|| format!("cannot read {}", folder.display()))?;
            ensure!(
                files.len() > before,
                "{} holds no .json or .yaml file",
                folder.display()
            );
        }
        Self::of(files)
    }

    /// The built-in cases and those of every proposal, which a user's run gets only by `--suite`.
    pub fn proposals() -> Result<Self> {
        let files = data::files("suites/proposals").into_iter();
        let files = files.map(|file| (PathBuf::from(file.path), file.bytes.to_vec()));
        Self::of(files.filter(|(path, _)| is_read(path)).collect())
    }

    /// Installs the editions and requirements first, since the cases name them.
    fn of(files: Vec<(PathBuf, Vec<u8>)>) -> Result<Self> {
        let (mut definitions, mut cases) = (Definitions::default(), Vec::new());
        for (file, bytes) in files {
            let path = file.display().to_string();
            let content = match is_scenarios(&file) {
                true => Value::Null,
                false => json::parse_file(&bytes).with_context(|| path.clone())?,
            };
            let has = |member| content.get(member).is_some();
            if !has("vectors") && (has("name") || has("inherits")) {
                definitions.editions.push(Definition { path, content });
            } else if !has("vectors") && has("requirements") {
                definitions.requirements.push(Definition { path, content });
            } else {
                cases.push((file, bytes));
            }
        }
        definitions.check_names()?;
        definitions.install()?;
        let added = cases.into_iter().map(|(path, it)| Added::new(&path, it));
        let added = added.collect::<Result<_>>()?;
        Ok(Self { added, definitions })
    }

    /// Puts the added files into the record, or in a replay takes them from it.
    pub fn logged(self, replay_log: &ReplayLog) -> Result<Self> {
        let keep = |file: Added| (file.path.display().to_string(), Body(file.bytes));
        let files: Vec<_> =
            replay_log.see_bounded("suite", || self.added.into_iter().map(keep).collect());
        let add = |(path, body): (String, Body)| Added::new(Path::new(&path), body.0);
        let added = files.into_iter().map(add).collect::<Result<_>>()?;
        Ok(Self {
            added,
            definitions: self.definitions,
        })
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let Definitions {
            editions,
            requirements,
        } = &self.definitions;
        let defining = editions
            .iter()
            .chain(requirements)
            .map(|it| Path::new(&it.path));
        defining.chain(self.added.iter().map(|file| file.path.as_path()))
    }

    /// Each file of cases with its digest, for the record.
    pub fn describe(&self) -> impl Iterator<Item = String> {
        let describe = |Added { path, bytes, .. }: &Added| {
            format!("{} {}", path.display(), digest::sha256(bytes))
        };
        self.added.iter().map(describe)
    }

    pub fn registry(&self) -> Result<registry::Data> {
        let (mut scenarios, first_added) = self.load(&SCENARIOS)?;
        let added = scenarios.iter_mut().skip(first_added);
        let listed = added.flat_map(|it| &mut it.editions);
        let (mut golden, first_added) = self.load(&SEARCH_VECTORS)?;
        let added = golden.iter_mut().skip(first_added);
        for editions in listed.chain(added.map(|it| &mut it.editions)) {
            editions.carry_forward(|_, _| true);
        }
        let data = registry::Data {
            scenarios,
            golden,
            federation: self.load(&FEDERATION_VECTORS)?.0,
        };
        if !self.added.is_empty() {
            unique(data.cases()?.iter().map(|case| case.id.as_str()))?;
        }
        Ok(data)
    }

    /// The ids of the registry cases that the added files bring. [`Self::registry`] has refused any
    /// that a built-in case has too.
    pub fn added_registry_cases(&self) -> Result<Vec<String>> {
        if self.added.is_empty() {
            return Ok(Vec::new());
        }
        let built_in = Self::default().registry()?.cases()?;
        let built_in: HashSet<String> = built_in.into_iter().map(|case| case.id).collect();
        let all = self.registry()?.cases()?.into_iter().map(|case| case.id);
        Ok(all.filter(|id| !built_in.contains(id)).collect())
    }

    pub fn vectors(&self) -> Result<Vec<Vector>> {
        let (mut vectors, first_added) = self.load(&VECTORS)?;
        parser::load::withdraw_with_twins(&mut vectors);
        parser::load::carry_forward(&mut vectors, first_added);
        unique(vectors.iter().map(|vector| vector.id.as_str()))?;
        parser::load::check_twins(&vectors)?;
        Ok(vectors)
    }

    /// Every case of every role.
    pub fn cases(&self) -> Result<Vec<Case>> {
        let vectors = self.vectors()?.iter().map(Vector::case).collect();
        let cases = [
            [manifest::cases(), super::publisher::cases()].concat(),
            self.registry()?.cases()?,
            vectors,
            super::client::cases()?,
            super::spec_checkout::cases(&self.vectors()?),
        ]
        .concat();
        unique(cases.iter().map(|case| case.id.as_str()))?;
        Ok(cases)
    }

    /// The built-in cases of one format, then the user's, and where the user's begin.
    fn load<T: Clone>(&self, loader: &Loader<T>) -> Result<(Vec<T>, usize)> {
        let mut cases = loader.built_in()?.to_vec();
        let first_added = cases.len();
        for file in self.added.iter().filter(|it| it.schema == loader.schema) {
            cases.extend(loader.parse(file.path.display(), &file.bytes)?);
        }
        Ok((cases, first_added))
    }
}

impl Added {
    /// A file that is not JSON is refused here, since it could be of a format that this run needs.
    fn new(path: &Path, bytes: Vec<u8>) -> Result<Self> {
        let schema = if is_scenarios(path) {
            SCENARIOS.schema
        } else {
            let file = json::parse_file(&bytes).with_context(|| path.display().to_string())?;
            match file["operation"].as_str() {
                Some("search") => SEARCH_VECTORS.schema,
                Some("federation") => FEDERATION_VECTORS.schema,
                _ => {
                    // Otherwise a registry run would silently skip a file with a mistyped operation.
                    VECTORS.parse(path.display(), &bytes)?;
                    VECTORS.schema
                }
            }
        };
        Ok(Self {
            path: path.to_owned(),
            schema,
            bytes,
        })
    }
}

fn read(path: &Path, depth: usize, files: &mut Vec<(PathBuf, Vec<u8>)>) -> Result<()> {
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
            .try_for_each(|child| read(child, depth + 1, files));
    }
    if is_read(path) {
        files.push((path.to_owned(), std::fs::read(path)?));
    }
    Ok(())
}

fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

/// A suite may bring a manifest of entries for the registry to hold, as `ard.json`.
fn is_read(path: &Path) -> bool {
    let name = name_of(path);
    let is_other = name.ends_with(".schema.json") || name == "ard.json";
    is_scenarios(path) || (name.ends_with(".json") && !is_other)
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
