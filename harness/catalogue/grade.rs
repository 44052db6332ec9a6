//! How firm a requirement is, and how grave a breach.

use serde::Deserialize;

use super::named;

/// A requirement's section and severity in one edition.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grade {
    pub section: Option<String>,
    pub severity: Severity,
    pub(super) level: Option<Level>,
    pub(super) basis: Option<Basis>,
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

named! {
    /// The RFC 2119 level, firmest first.
    Level { Must = "MUST", Should = "SHOULD", May = "MAY" }
}

named! {
    /// How firm the level is.
    Basis {
        /// The spec uses the capitalised word for exactly this rule.
        Keyword = "keyword",
        /// A JSON Schema, OpenAPI or CDDL file demands it.
        Schema = "schema",
        /// The spec states or implies it without a keyword; the level is our reading.
        Prose = "prose",
        /// An upstream decision record.
        Adr = "adr",
        /// A proposal, or not in ARD at all, and never to be presented as an ARD rule.
        Outside = "outside",
    }
}
