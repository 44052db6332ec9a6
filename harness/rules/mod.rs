//! Pure judgement of bytes and values. No I/O and no clock.

pub mod address;
#[cfg(feature = "suite")]
pub mod artifact;
pub mod context;
pub mod entry;
pub mod filter;
pub mod json;
mod jsonld;
pub mod manifest;
pub mod response;
pub mod schema;
pub mod timestamp;
pub mod trust;
pub mod urn;
