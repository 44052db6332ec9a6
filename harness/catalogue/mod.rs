//! What ARD requires: its editions, its requirements and our rulings, loaded from `suites/`.

pub mod data;
mod definitions;
#[cfg(feature = "suite")]
pub mod digest;
#[cfg(feature = "suite")]
mod domain;
mod edition;
pub mod fixtures;
mod grade;
mod link;
mod lookup;
mod named;
mod range;
mod requirement;

/// What the build script makes of the names in `suites/`.
mod generated {
    include!(concat!(env!("OUT_DIR"), "/names.rs"));
}

#[cfg(feature = "suite")]
pub use definitions::Definition;
pub use definitions::Definitions;
#[cfg(feature = "suite")]
pub use domain::Domain;
pub use edition::{Edition, Grammar};
pub(crate) use generated::req;
pub use generated::{Condition, REQUIREMENT_IDS};
pub use grade::{Basis, Level, Severity};
pub use lookup::{Req, Ruling, catalogue};
pub(crate) use named::named;
pub use range::Editions;
pub use requirement::{Requirement, Role};
