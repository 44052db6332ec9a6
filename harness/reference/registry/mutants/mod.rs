//! Faults that nobody chose: each edit of a request or an answer, under each trigger.
//!
//! They measure the checks, so they are written from the spec and the rulings alone. Never add or
//! remove an edit or a trigger because of what a run reports.

mod answers;
mod corpus;
mod edit;
mod mutant;
mod requests;
mod triggers;
mod witness;

pub(super) use mutant::Planted;
pub use mutant::{Mutant, mutants};
pub use witness::witnessed;
