//! What the coverage-guided targets in `fuzz/` assert. A broken property is a panic.
//!
//! Only tests and `cargo fuzz` compile this. An input that begins with a zero byte drives the
//! generators; any other is the document itself, so that a seed or a find can be read as it is.

mod context;
mod discovery;
mod filter;
mod list;
mod manifest;
mod oracle;
mod record;
mod reply;
mod response;
#[cfg(test)]
mod tests;
mod trust;
mod urn;

use std::fs;
use std::path::{Path, PathBuf};

use arbitrary::{Result, Unstructured};
use serde_json::Value;

use crate::catalogue::{Edition, data};
use crate::role::parser::load;
use crate::transport::adapter::Operation;

/// One fuzz target.
pub struct Target {
    name: &'static str,
    raw: fn(&[u8]),
    generated: fn(&mut Unstructured<'_>) -> Result<()>,
    seeds: fn() -> Vec<Vec<u8>>,
}

macro_rules! targets {
    ($($constant:ident = $module:ident),+ $(,)?) => {
        $(#[doc = concat!("The target `", stringify!($module), "`.")]
        pub const $constant: Target = Target {
            name: stringify!($module),
            raw: $module::raw,
            generated: $module::generated,
            seeds: $module::seeds,
        };)+

        #[cfg(test)]
        const ALL: &[Target] = &[$($constant),+];
    };
}

targets! {
    URN = urn,
    MANIFEST = manifest,
    CONTEXT = context,
    FILTER = filter,
    LIST = list,
    TRUST = trust,
    DISCOVERY = discovery,
    RESPONSE = response,
    REPLY = reply,
    RECORD = record,
}

impl Target {
    /// Panics if the input breaks a property.
    pub fn check(&self, input: &[u8]) {
        match input {
            // An error only says that the bytes ran out.
            [0, entropy @ ..] => (self.generated)(&mut Unstructured::new(entropy)).unwrap_or(()),
            document => (self.raw)(document),
        }
    }

    /// Writes the seeds into the folder that `cargo fuzz run` reads.
    pub fn sow(&self) {
        let corpus = self.folder("corpus");
        fs::create_dir_all(&corpus).unwrap();
        let seeds = (self.seeds)().into_iter().chain(entropies(32));
        for (number, seed) in seeds.enumerate() {
            fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
        }
    }

    fn folder(&self, parent: &str) -> PathBuf {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        root.join("fuzz").join(parent).join(self.name)
    }
}

/// Inputs for the generators, the same every time.
fn entropies(count: u64) -> impl Iterator<Item = Vec<u8>> {
    (0..count).map(|seed| {
        let mut input = vec![0; 512];
        fastrand::Rng::with_seed(seed).fill(&mut input[1..]);
        input
    })
}

fn vector_inputs(operation: Operation) -> Vec<Vec<u8>> {
    let vectors = load::VECTORS.built_in().unwrap().iter();
    let vectors = vectors.filter(|vector| vector.operation == operation);
    vectors.map(|vector| vector.input.clone()).collect()
}

/// The vectors of a folder, as they are written.
fn vector_values(folder: &str) -> Vec<Value> {
    let files = data::files(folder).into_iter();
    let files = files.filter(|file| file.path.ends_with(".json"));
    let vectors = files.map(|file| data::json::<Value>(&file.path)["vectors"].take());
    vectors
        .flat_map(|list| list.as_array().cloned().unwrap())
        .collect()
}

fn bytes(value: &Value) -> Vec<u8> {
    value.to_string().into_bytes()
}

/// An edition that depends on the input alone, so that a find repeats.
fn edition_for(input: &[u8]) -> Edition {
    let all = Vec::from_iter(Edition::all());
    all[input.len() % all.len()]
}
