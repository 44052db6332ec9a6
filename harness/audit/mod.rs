//! Work on finished run records.

pub mod attestation;
pub mod baseline;
pub mod key;
pub mod merge;
pub mod signature;
