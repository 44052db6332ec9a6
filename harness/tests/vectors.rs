//! Our own rules against every vector, in the way that any Rust parser would be tested.

use std::process::ExitCode;

use ard_conformance::{Edition, Validator, test_vectors};

fn main() -> ExitCode {
    let editions = Vec::from_iter(Edition::all());
    test_vectors(&editions, Validator::default)
}
