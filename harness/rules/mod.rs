//! Pure judgement of bytes and values. No I/O and no clock.

pub mod context;
pub mod entry;
pub mod json;
mod jsonld;
pub mod manifest;
pub mod schema;
pub mod trust;
pub mod urn;
pub mod filter;
pub mod response;
