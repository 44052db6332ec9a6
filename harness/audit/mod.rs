//! Work on finished run records.

pub mod baseline;
pub mod merge;
