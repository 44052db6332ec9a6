//! What verification made of one entry: the chain from its publisher to its signature.

use serde::{Deserialize, Serialize};

use crate::catalogue::named;

/// Begins the observation that counts every entry by status, also those whose chain was not kept.
pub const TRUST_COUNTS: &str = "Signatures: ";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chain {
    pub file: String,
    /// The entry's place in that file.
    pub pointer: String,
    pub identifier: String,
    pub status: TrustStatus,
    /// The scheme under which it verified, or else the one that was tried.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scheme: Option<String>,
    /// The key's id, or the address of its document.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// Publisher, identity, key and signature, then what else the scheme binds.
    pub links: Vec<Link>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub name: String,
    pub state: LinkState,
    /// What was found there, in one sentence.
    pub detail: String,
}

impl Chain {
    /// Such a signature covers no entry.
    pub fn is_of_host(&self) -> bool {
        self.pointer.ends_with("/host")
    }

    /// The link at which it breaks, or else the first that could not be checked.
    pub fn weak_link(&self) -> Option<&Link> {
        let first = |state| self.links.iter().find(|link| link.state == state);
        first(LinkState::Broken).or(first(LinkState::Unchecked))
    }
}

named! {
    /// In the order in which reports show them.
    TrustStatus {
        Invalid = "invalid",
        KeyUnavailable = "key-unavailable",
        Unsupported = "unsupported",
        Verified = "verified",
        Unsigned = "unsigned",
    }
}

named! {
    LinkState { Holds = "holds", Broken = "broken", Unchecked = "unchecked" }
}

impl Link {
    /// The names of the links that decide how a signature is graded.
    pub const KEY: &str = "key";
    pub const SIGNATURE: &str = "signature";
}
