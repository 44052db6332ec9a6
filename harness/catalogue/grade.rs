//! How grave a breach is.

use serde::Deserialize;

use super::named;

/// A requirement's section and severity in one edition.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grade {
    pub section: Option<String>,
    pub severity: Severity,
}

named! {
    /// How grave a breach is, mildest first.
    Severity {
        /// A freedom that the tester must respect. No finding has this severity.
        None = "none",
        /// Allowed or undefined, but worth showing.
        Note = "note",
        /// A SHOULD is missed, the sources disagree, or it is likely to break a peer.
        Warn = "warn",
        /// No reasonable reading of the edition allows it.
        Fail = "fail",
    }
}
