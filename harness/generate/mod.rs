//! Generators of ARD values for fuzzers: valid ones, ones with one rule broken, and hostile ones.
//!
//! The same bytes give the same sample within one release. This is the body of a fuzz target:
//!
//! ```
//! use ard_conformance::Edition;
//! use ard_conformance::generate::{Intent, Kind, Unstructured, sample};
//! # fn parse(bytes: &[u8]) -> Option<()> {
//! #     ard_conformance::validate::manifest(bytes, Edition::V091).is_valid().then_some(())
//! # }
//!
//! fn target(data: &[u8]) {
//!     let u = &mut Unstructured::new(data);
//!     let Ok(made) = sample(u, Kind::Manifest, Edition::V091) else { return };
//!     let accepted = parse(&made.bytes).is_some();
//!     match made.intent {
//!         Intent::Valid => assert!(accepted),
//!         Intent::Broken(rule) => assert!(!accepted, "{rule}"),
//!         _ => {}
//!     }
//! }
//! # (0..=255).for_each(|byte| target(&[byte; 64]));
//! ```

mod context;
mod entry;
mod generator;
pub(crate) mod hostile;
mod manifest;
pub(crate) mod request;
pub(crate) mod tree;
mod trust;
mod urn;

use arbitrary::Result;
pub use arbitrary::Unstructured;

use self::generator::Generator;
use self::tree::Tree;
use crate::catalogue::{Edition, Req};

/// The publisher of a trust manifest that is made without its entry.
const PUBLISHER: &str = "harbour.example";

/// What to generate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// An identifier.
    Urn,
    /// One element of `entries`.
    Entry,
    /// A whole file. It holds the four other kinds of document, and can break any of their rules.
    Manifest,
    /// The value of an entry's `@context`.
    Context,
    /// The value of `trustManifest`, in an entry that `harbour.example` publishes.
    TrustManifest,
    /// The body of a search. Its `federation` is always `none` or `referrals`.
    Search,
    /// The body of an Explore request.
    Explore,
    /// The query parameters of a List request, as a JSON object.
    List,
}

/// What a value was made to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Intent {
    /// Every conformant implementation accepts it.
    Valid,
    /// It breaks the requirement with this id. A document breaks no other, and is invalid.
    Broken(&'static str),
    /// It may be accepted or refused, but must do no harm.
    Hostile,
}

/// A generated value.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sample {
    /// JSON, or the bare text of a URN. Only a valid value is sure to be UTF-8.
    pub bytes: Vec<u8>,
    /// What a parser should make of it.
    pub intent: Intent,
}

/// A value that can still be changed and shrunk.
#[derive(Clone, Debug)]
pub(crate) struct Draft {
    pub tree: Tree,
    pub intent: Intent,
}

/// Makes one value from a fuzzer's bytes.
pub fn sample(u: &mut Unstructured<'_>, kind: Kind, edition: Edition) -> Result<Sample> {
    let Draft { tree, intent } = draft(u, kind, edition)?;
    let bytes = match (kind, tree) {
        (Kind::Urn, Tree::Text(urn)) => urn.into_bytes(),
        (_, tree) => tree.bytes(),
    };
    Ok(Sample { bytes, intent })
}

pub(crate) fn draft(u: &mut Unstructured<'_>, kind: Kind, edition: Edition) -> Result<Draft> {
    let g = &mut Generator { u, edition };
    let rules = breakable(kind, edition);
    // `None` asks for a hostile value, and `Some(None)` for a valid one.
    let aim = match g.between(0, 9) {
        3..=6 if !rules.is_empty() => Some(Some(g.pick(&rules))),
        0..=6 => Some(None),
        _ => None,
    };
    let tree = match (kind, aim) {
        (Kind::Urn, Some(broken)) => urn::make(g, broken).text().into(),
        (Kind::Urn, None) => urn::hostile(g)?.into(),
        (Kind::Entry, Some(broken)) => entry::make(g, broken),
        (Kind::Entry, None) => entry::hostile(g)?,
        (Kind::Manifest, Some(broken)) => manifest::make(g, broken),
        (Kind::Manifest, None) => manifest::hostile(g)?,
        (Kind::Context, Some(broken)) => context::make(g, broken).0,
        (Kind::Context, None) => context::hostile(g)?,
        (Kind::TrustManifest, Some(broken)) => trust::make(g, PUBLISHER, broken),
        (Kind::TrustManifest, None) => trust::hostile(g, PUBLISHER)?,
        (Kind::Search | Kind::Explore | Kind::List, _) => {
            return request::draft(g.u, kind, edition, &request::Vocabulary::default());
        }
    };
    let intent = match aim {
        Some(None) => Intent::Valid,
        Some(Some(rule)) => Intent::Broken(rule.id()),
        None => Intent::Hostile,
    };
    Ok(Draft { tree, intent })
}

/// The requirements that a document can be made to break, and so be invalid in `edition`.
fn breakable(kind: Kind, edition: Edition) -> Vec<Req> {
    let mut rules = match kind {
        Kind::Urn => urn::rules(),
        Kind::Entry => entry::rules(),
        Kind::Manifest => manifest::rules(),
        Kind::Context => context::rules(),
        Kind::TrustManifest => trust::rules(),
        Kind::Search | Kind::Explore | Kind::List => Vec::new(),
    };
    rules.retain(|rule| generator::is_fatal(*rule, edition));
    rules.sort_unstable();
    rules.dedup();
    rules
}

#[cfg(test)]
mod tests;
