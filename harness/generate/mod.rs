//! Generators of ARD values for fuzzers: valid ones, ones with one rule broken, and hostile ones.

pub(crate) mod hostile;
pub(crate) mod shrink;
pub(crate) mod tree;

use arbitrary::{Result, Unstructured};

use self::tree::Tree;
use crate::spec::Edition;

/// What to generate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    Urn,
    Entry,
    Manifest,
    Context,
    TrustManifest,
    Search,
    Explore,
    List,
}

/// What a value was made to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Intent {
    /// Every conformant implementation accepts it.
    Valid,
    /// It breaks the requirement with this id.
    Broken(&'static str),
    /// It may be accepted or refused, but must do no harm.
    Hostile,
}

/// A generated value.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sample {
    /// JSON, or the bare text of a URN. A hostile value need not be UTF-8.
    pub bytes: Vec<u8>,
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

pub(crate) fn draft(u: &mut Unstructured<'_>, _kind: Kind, _edition: Edition) -> Result<Draft> {
    Ok(Draft {
        tree: hostile::value(u)?,
        intent: Intent::Hostile,
    })
}
