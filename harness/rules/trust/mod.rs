//! Trust manifests: what one has to hold, and whether its signature verifies.

#[cfg(feature = "suite")]
pub mod signature;
mod structure;

pub use structure::*;
