//! What the coverage-guided targets in `fuzz/` assert. A broken property is a panic.
//!
//! Only tests and `cargo fuzz` compile this. The targets in `light/` need only the core.

#[cfg(feature = "suite")]
pub mod full;
pub mod light;
mod oracle;
mod seeds;
mod target;
#[cfg(all(test, feature = "suite"))]
mod tests;

pub use target::Target;
