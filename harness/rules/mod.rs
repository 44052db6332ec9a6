//! Pure judgement of bytes and values. No I/O and no clock.

pub mod context;
pub mod json;
pub mod schema;
pub mod urn;
