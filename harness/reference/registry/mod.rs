//! A correct in-memory registry, with named faults and named legal variations.
//!
//! A request passes through the faults, then the variations, then the clean registry, which knows
//! of no fault. It shares no filter, paging or facet code with the checks that judge it.

mod change;
mod clean;
mod explore;
mod faults;
mod federation;
mod filter;
mod index;
mod intake;
mod list;
mod message;
mod mutants;
mod paging;
mod retrieve;
mod search;
mod server;
mod state;
mod unsteady;
mod value;
mod variations;
mod versions;
mod wrapper;

use serde_json::Value;

use crate::catalogue::{Edition, fixtures};

pub use faults::{Fault, Needs, faults};
pub use intake::Crawl;
pub use mutants::{Mutant, mutants, witnessed};
pub use server::{Running, start};
pub use variations::{Variation, variations};
pub use wrapper::{WRAPPER_FAULTS, Wrapper, WrapperFault};
#[cfg(any(test, fuzzing))]
pub use {
    filter::Query,
    index::Index,
    list::{ListClause, conditions, select, written},
    state::Policy,
};

/// The variations that follow a proposal.
const PROPOSED: [&str; 3] = ["retrieve", "entry-versions", "plain-items"];

/// What a registry holds and how it behaves.
pub struct Options {
    pub edition: Edition,
    pub entries: Vec<Value>,
    pub crawl: Option<Crawl>,
    pub faults: Vec<&'static Fault>,
    /// It wraps the faults and variations too.
    pub mutant: Option<Mutant>,
    /// One that is not legal in `edition` has no effect.
    pub variations: Vec<&'static Variation>,
    /// Requires `Authorization: Bearer` with this token.
    pub token: Option<String>,
    /// Base URLs of the registries that `auto` asks and `referrals` names.
    pub peers: Vec<String>,
}

impl Options {
    /// A clean registry that holds the fixtures.
    pub fn new(edition: Edition) -> Self {
        Self {
            edition,
            entries: fixtures::with_clusters(fixtures::PRINTED_SEED, edition),
            crawl: None,
            faults: Vec::new(),
            mutant: None,
            variations: Vec::new(),
            token: None,
            peers: Vec::new(),
        }
    }

    /// Whether it follows the proposals, by their variations or for the sake of a fault in one.
    pub fn serves_proposals(&self) -> bool {
        self.variations
            .iter()
            .any(|one| PROPOSED.contains(&one.name))
            || self.has_proposed_fault()
    }

    fn has_proposed_fault(&self) -> bool {
        self.faults.iter().any(|fault| fault.is_proposed())
    }

    /// Follows the proposals that the edition has room for.
    pub fn with_proposals(mut self) -> Self {
        let wanted =
            |one: &&Variation| PROPOSED.contains(&one.name) && one.is_legal_in(self.edition);
        self.variations.extend(variations().iter().filter(wanted));
        self
    }
}
