//! The cases of each kind of thing that we test, and how each case is judged.

mod artifacts;
pub mod client;
mod loader;
pub mod manifest;
pub mod parser;
pub mod publisher;
pub mod registry;
mod request;
pub mod spec_checkout;
mod suite;
pub mod trust;

pub use suite::Suite;
