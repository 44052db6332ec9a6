//! The editions of ARD that we can judge by.

use std::fmt;

use serde::{Deserialize, Serialize};

/// An edition of ARD. Upstream edits its text in place, so each one names a commit.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[non_exhaustive]
pub enum Edition {
    /// The text of launch day, when identifiers began `urn:ai:`.
    #[serde(rename = "0.9-launch")]
    Launch,
    /// Version 0.9.
    #[serde(rename = "0.9")]
    V09,
    /// Version 0.91, accepting either of its two identifier grammars (ruling A01).
    #[serde(rename = "0.91")]
    V091,
    /// The current text of version 0.91, with the grammar `urn:air:<publisher>:<name>[:<kind>]`.
    #[default]
    #[serde(rename = "0.91-kind")]
    V091Kind,
}

impl Edition {
    pub(crate) const ALL: [Self; 4] = [Self::Launch, Self::V09, Self::V091, Self::V091Kind];

    /// The name that `--spec` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Launch => "0.9-launch",
            Self::V09 => "0.9",
            Self::V091 => "0.91",
            Self::V091Kind => "0.91-kind",
        }
    }

    /// Whether `editions` lists this one, or an earlier text that goes by the same version.
    pub(crate) fn is_meant_by(self, editions: &[Self]) -> bool {
        (editions.iter()).any(|listed| *listed <= self && listed.label() == self.label())
    }

    /// What the text calls itself. Only the commit tells the two texts of 0.91 apart.
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::V091Kind => Self::V091.name(),
            _ => self.name(),
        }
    }

    /// The commit of `ards-project/ard-spec` that defines it.
    pub(crate) fn commit(self) -> &'static str {
        match self {
            Self::Launch => "e4198151f6011450832762532f2b7409ee9a4d0d",
            Self::V09 => "5fa2f5aef790b478319f6a3b43adf4661b0ed0e0",
            Self::V091 => "f073b1ea9b01a5f068d0b0986426f2ea49fa30b2",
            Self::V091Kind => "03063a3c15a16ddf26e9772211b73fec1883590a",
        }
    }

    /// Whether entries are JSON-LD nodes, the manifest root is open and results may be sparse.
    pub(crate) fn is_091(self) -> bool {
        self >= Self::V091
    }
}

impl fmt::Display for Edition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
