//! Turns data into cases for each thing that we test.

pub mod client;
pub mod fuzz;
pub mod manifest;
pub mod parser;
pub mod publisher;
pub mod registry;
pub mod spec;
mod suite;
pub mod trust;

pub use suite::Suite;
