//! Turns data into cases for each thing that we test.

pub mod manifest;
pub mod parser;
pub mod registry;
mod suite;

pub use suite::Suite;
