//! Says what differs between two checkouts, and whom that breaks.

mod bearing;
pub mod flips;
pub mod interfaces;
pub mod records;
pub mod sections;
pub mod statements;
pub mod traffic;
