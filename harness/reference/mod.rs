//! Correct implementations, with their faults and legal variations.

pub mod client;
pub mod parser;
pub mod registry;
pub mod verifier;
