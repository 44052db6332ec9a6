//! Work on finished run records.

pub mod attestation;
pub mod baseline;
pub mod certificate;
pub mod confirm;
mod consistency;
mod differences;
pub mod key;
pub mod merge;
mod replay;
pub mod signature;
pub mod stored;
