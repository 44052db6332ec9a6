//! One fuzz target: its property, and its seeds.

use std::fs;
use std::path::{Path, PathBuf};

use arbitrary::{Result, Unstructured};

use crate::catalogue::Edition;

/// One fuzz target.
pub struct Target {
    pub(super) name: &'static str,
    /// Panics if the input breaks a property.
    pub check: fn(&[u8]),
    pub(super) seeds: fn() -> Vec<Vec<u8>>,
}

/// Declares each target as a constant, so that its binary links none of the others' code.
macro_rules! targets {
    ($($constant:ident = $name:literal, $check:expr, $seeds:expr;)+) => {
        $(#[doc = concat!("The target `", $name, "`.")]
        pub const $constant: Target = Target { name: $name, check: $check, seeds: $seeds };)+

        #[cfg(test)]
        pub(super) const ALL: &[Target] = &[$($constant),+];
    };
}
pub(super) use targets;

impl Target {
    /// Writes the seeds into the folder that `cargo fuzz run` reads.
    pub fn sow(&self) {
        let corpus = self.folder("corpus");
        fs::create_dir_all(&corpus).unwrap();
        for (number, seed) in (self.seeds)().into_iter().enumerate() {
            fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
        }
    }

    pub(super) fn folder(&self, parent: &str) -> PathBuf {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        root.join("fuzz").join(parent).join(self.name)
    }
}

/// An input that begins with a zero byte drives the generators. Any other is the document itself,
/// so that a seed or a find can be read as it is.
pub fn either(input: &[u8], generated: fn(&mut Unstructured<'_>) -> Result<()>, raw: fn(&[u8])) {
    match input {
        // An error only says that the bytes ran out.
        [0, entropy @ ..] => generated(&mut Unstructured::new(entropy)).unwrap_or(()),
        document => raw(document),
    }
}

/// An edition that depends on the input alone, so that a find repeats.
pub fn edition_for(input: &[u8]) -> Edition {
    let position = input.len() % Edition::built_in().count();
    Edition::built_in().nth(position).unwrap()
}
