//! A conformance suite for Agentic Resource Discovery (ARD).
//!
//! | To | Use | Feature |
//! |---|---|---|
//! | Check a manifest, an entry or an identifier | [`validate`] | None |
//! | Draw input for a fuzzer | [`generate`] | None |
//! | Test a Rust parser by the vectors | `Adapter` and `test_vectors` | `suite`, the default |
//!
//! With `default-features = false` the crate has no async runtime, HTTP, TLS or command line.

#![warn(missing_docs)]
// The core's modules also hold what only the suite calls. The default build checks that it does.
#![cfg_attr(not(feature = "suite"), allow(unused))]

mod catalogue;
pub mod generate;
#[cfg(any(test, fuzzing))]
pub mod properties;
mod record;
mod rules;
pub mod validate;

pub use catalogue::Edition;

#[cfg(feature = "suite")]
mod audit;
#[cfg(feature = "suite")]
mod cli;
#[cfg(feature = "suite")]
mod discover;
#[cfg(feature = "suite")]
mod fuzzing;
#[cfg(feature = "suite")]
mod mocks;
#[cfg(feature = "suite")]
mod reference;
#[cfg(feature = "suite")]
mod report;
#[cfg(feature = "suite")]
mod role;
#[cfg(feature = "suite")]
mod runner;
#[cfg(feature = "suite")]
mod transport;

#[cfg(feature = "suite")]
pub use {
    cli::main,
    reference::parser::Validator,
    role::parser::test_vectors,
    transport::adapter::{Adapter, Answer, Hello, Operation},
};
