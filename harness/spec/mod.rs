//! What ARD requires: its editions, the catalogue of requirements and rulings, and our data files.

mod catalogue;
pub mod data;
mod edition;
pub mod fixtures;
mod requirement;

pub use catalogue::{Req, Ruling, catalogue};
pub use edition::Edition;
pub(crate) use requirement::named;
pub use requirement::{Basis, Level, Requirement, Role, Severity};

include!(concat!(env!("OUT_DIR"), "/ids.rs"));
