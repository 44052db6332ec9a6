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

    /// Whether it serves the proposed endpoint, by its variation or for the sake of a fault in it.
    pub fn serves_proposals(&self) -> bool {
        self.variations.iter().any(|one| one.name == "retrieve")
            || self.faults.iter().any(|fault| fault.breaks.get().opt_in)
    }

    /// Adds the proposed endpoint, if the edition has room for it.
    pub fn with_proposals(mut self) -> Self {
        let wanted = |one: &&Variation| one.name == "retrieve" && one.is_legal_in(self.edition);
        self.variations.extend(variations().iter().find(wanted));
        self
    }
}
