//! What differs between two checkouts of the specification.

use serde::{Deserialize, Serialize};

use crate::catalogue::named;

named! {
    /// In the order in which reports show them.
    ChangeKind {
        Tightening = "tightening",
        Loosening = "loosening",
        Vanished = "vanished",
        Changed = "changed",
        Renumbered = "renumbered",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub kind: ChangeKind,
    /// A vector's id, a manifest's file, or a section of the old prose.
    pub subject: String,
    /// The vector's requirement, or those that cite the section.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requirements: Vec<String>,
    /// Why the stricter schema refuses it, or what became of the section.
    pub detail: String,
}

impl ChangeKind {
    pub fn title(self) -> &'static str {
        match self {
            Self::Tightening => "Tightening (accepted before, refused now)",
            Self::Loosening => "Loosening (refused before, accepted now)",
            Self::Vanished => "Sections that vanished",
            Self::Changed => "Sections that changed",
            Self::Renumbered => "Sections with a new number and the same text",
        }
    }
}
