//! A conformance suite for Agentic Resource Discovery (ARD).
//!
//! To test a Rust parser, implement [`Adapter`] and hand it to [`test_vectors`]. To fuzz
//! one, draw its input from [`generate`].

#![warn(missing_docs)]

mod audit;
mod cli;
mod discover;
pub mod generate;
#[cfg(any(test, fuzzing))]
pub mod properties;
mod record;
mod reference;
mod report;
mod role;
mod rules;
mod run;
mod spec;
mod stage;
mod target;

pub use cli::main;
pub use reference::parser::Validator;
pub use role::parser::test_vectors;
pub use spec::Edition;
pub use target::adapter::{Adapter, Answer, Hello, Operation};
