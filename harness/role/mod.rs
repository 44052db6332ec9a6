//! Turns data into cases for each thing that we test.

pub mod client;
pub mod manifest;
pub mod parser;
pub mod publisher;
pub mod registry;
pub mod spec_checkout;
mod suite;
pub mod trust;

pub use suite::Suite;
