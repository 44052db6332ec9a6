//! A conformance suite for Agentic Resource Discovery (ARD).

mod cli;
mod record;
mod reference;
mod report;
mod role;
mod rules;
mod run;
mod spec;
mod target;

pub use cli::main;
