//! Loads the case files of every format: those that are built in, and a user's.

use std::fmt::Display;
use std::sync::Mutex;

use anyhow::{Context as _, Result, anyhow};

use crate::catalogue::{Edition, data};
use crate::rules::json;
use crate::transport::lock;

#[derive(PartialEq)]
pub enum Syntax {
    Json,
    Yaml,
}

/// The loader of one format, whose cases are of type `T`.
pub struct Loader<T: 'static> {
    /// Where the built-in files are.
    pub folders: &'static [&'static str],
    pub schema: &'static str,
    pub syntax: Syntax,
    /// Makes cases of a file that fits the schema. It is given JSON, whatever the syntax.
    pub read: fn(&[u8]) -> Result<Vec<T>>,
    /// The built-in cases, and how many editions there were when their ranges were read.
    pub cache: Mutex<Option<(usize, &'static [T])>>,
}

impl<T> Loader<T> {
    /// The JSON files are large, so a test holds them to the schema and a run does not.
    pub fn built_in(&self) -> Result<&[T]> {
        let (mut cache, editions) = (lock(&self.cache), Edition::all().count());
        if let Some((_, cases)) = cache.filter(|(known, _)| *known == editions) {
            return Ok(cases);
        }
        let mut cases = Vec::new();
        for file in self.files() {
            cases.extend(match self.syntax {
                Syntax::Json => (self.read)(file.bytes).context(file.path)?,
                Syntax::Yaml => self.parse(file.path, file.bytes)?,
            });
        }
        Ok(cache.insert((editions, cases.leak())).1)
    }

    /// Holds a file to the schema and reads its cases. An error begins with `name`.
    pub fn parse(&self, name: impl Display, bytes: &[u8]) -> Result<Vec<T>> {
        let parse = || match self.syntax {
            Syntax::Json => {
                data::conform(&json::parse_file(bytes)?, self.schema)?;
                (self.read)(json::without_bom(bytes))
            }
            Syntax::Yaml => {
                let pasted = || data::pasted(&String::from_utf8_lossy(bytes));
                let file = data::yaml(bytes).map_err(|error| anyhow!("{error}{}", pasted()))?;
                data::conform(&file, self.schema)?;
                (self.read)(file.to_string().as_bytes())
            }
        };
        parse().with_context(|| name.to_string())
    }

    pub fn files(&self) -> impl Iterator<Item = data::File> {
        let files = self.folders.iter().copied().flat_map(data::files);
        files.filter(|file| !file.path.ends_with(".md"))
    }

    /// The built-in cases, with the schema and each file checked.
    #[cfg(test)]
    pub fn checked(&self) -> Vec<T> {
        assert!(jsonschema::meta::is_valid(&data::json(self.schema)));
        let parse = |file: data::File| self.parse(file.path, file.bytes).unwrap();
        self.files().flat_map(parse).collect()
    }
}
