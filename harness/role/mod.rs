//! Turns data into cases for each thing that we test.

pub mod manifest;
pub mod registry;

use anyhow::Result;

use crate::run::Case;

/// Every built-in case of every role.
pub fn cases() -> Result<Vec<Case>> {
    Ok([
        manifest::cases(),
        registry::cases(&registry::load::built_in()?),
    ]
    .concat())
}
