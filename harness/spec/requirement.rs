//! One row of the catalogue.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Edition;

/// Something that ARD, or a standard beside it, asks of an implementation.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Requirement {
    pub id: String,
    #[serde(skip)]
    pub area: String,
    /// What a test observes.
    pub summary: String,
    pub roles: Vec<Role>,
    pub level: Level,
    pub basis: Basis,
    #[serde(default)]
    pub rulings: Vec<String>,
    /// A proposal, which is never part of a default verdict.
    #[serde(default)]
    pub opt_in: bool,
    /// Why no case can observe it.
    pub untested: Option<String>,
    /// An edition that is missing here has no such rule.
    pub editions: BTreeMap<Edition, Standing>,
    /// The severity that replaces the edition's own when a named condition holds.
    #[serde(default)]
    pub conditions: BTreeMap<String, Severity>,
}

/// Where a requirement stands in one edition.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Standing {
    pub section: Option<String>,
    pub severity: Severity,
}

/// Declares an enum whose variants are spelled the same in data files and in reports.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $text:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$about])* #[serde(rename = $text)] $variant),+
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(match self { $(Self::$variant => $text),+ })
            }
        }
    };
}
pub(crate) use named;

named! {
    /// Who a requirement binds.
    Role { Publisher = "publisher", Consumer = "consumer", Registry = "registry", Verifier = "verifier", Editor = "editor" }
}

named! {
    /// The RFC 2119 level, firmest first.
    Level { Must = "MUST", Should = "SHOULD", May = "MAY" }
}

named! {
    /// How firm the level is.
    Basis {
        /// The spec uses the capitalised word.
        Keyword = "keyword",
        /// A JSON Schema, OpenAPI or CDDL file demands it.
        Schema = "schema",
        /// The spec states it without a keyword; the level is our reading.
        Prose = "prose",
        /// An upstream decision record.
        Adr = "adr",
        /// Not in ARD at all, and never to be presented as an ARD rule.
        Outside = "outside",
    }
}

named! {
    /// How grave a breach is, mildest first.
    Severity {
        /// A freedom that the tester must respect. No finding has this severity.
        None = "none",
        Note = "note",
        Warn = "warn",
        Fail = "fail",
    }
}
