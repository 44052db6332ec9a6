//! Where a site's entries were looked for, and what was there.

use serde::{Deserialize, Serialize};

use crate::catalogue::named;

named! {
    /// A way to advertise entries (ARD 0.91 §5.1).
    Mechanism {
        WellKnown = "well-known",
        LegacyWellKnown = "legacy-well-known",
        Link = "link",
        LegacyLink = "legacy-link",
        LinkHeader = "link-header",
        Agentmap = "agentmap",
        InPage = "in-page",
        Dns = "dns",
        Nested = "nested",
    }
}

/// One source, as the record keeps it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lead {
    pub mechanism: Mechanism,
    /// The address that we tried. A DNS name is written `dns:<name>`.
    pub url: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub redirects: Vec<String>,
    /// What came of it, in words.
    pub outcome: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub identifiers: Vec<String>,
}

named! {
    Finds { Yes = "yes", Maybe = "maybe", No = "no" }
}

/// Whether one kind of consumer would find the site's entries.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reader {
    pub name: String,
    pub finds: Finds,
    /// How it would, or what to change.
    pub why: String,
}
