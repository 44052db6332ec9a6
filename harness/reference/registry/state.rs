//! What a registry holds, and how it is set up.

use std::sync::{Arc, PoisonError, RwLock};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::index::Index;
use crate::catalogue::Edition;

pub struct Registry {
    pub edition: Edition,
    /// Its own base URL.
    pub url: String,
    pub token: Option<String>,
    pub peers: Vec<String>,
    pub policy: Policy,
    pub index: RwLock<Holdings>,
}

#[derive(Default)]
pub struct Holdings {
    /// `None` until it first takes entries in.
    now: Option<Arc<Index>>,
    /// What it held before it last took some in, and when that was.
    before: Option<(Arc<Index>, Instant)>,
}

/// Choices that ARD leaves to a registry and that cannot be made by rewriting a request or response.
#[derive(Default)]
pub struct Policy {
    /// The path under which the endpoints are served.
    pub prefix: &'static str,
    /// Entries that share no word with the text still match.
    pub no_cutoff: bool,
    pub reverse_ties: bool,
    /// New entries show a few at a time.
    pub slow_indexing: bool,
    /// Filter values match in any letter case.
    pub any_case: bool,
    /// A filter key that no entry has matches nothing, and is not refused.
    pub any_key: bool,
    /// Peers are asked with `auto`, and a request that has been through a registry goes no further.
    pub hop_guard: bool,
    /// A peer's results are scored by their rank.
    pub merge_by_rank: bool,
    /// The proposed Retrieve endpoint is served.
    pub retrieve: bool,
    /// Entries have versions as ADR-0012 proposes, and some with several are held.
    pub versions: bool,
}

impl Registry {
    /// Replaces the held entries. A request under way keeps those that it began with.
    pub fn hold(&self, entries: Vec<Value>) {
        let index = Arc::new(Index::new(entries, self.edition));
        let mut holdings = self.index.write().unwrap_or_else(PoisonError::into_inner);
        let replaced = holdings.now.replace(index);
        holdings.before = replaced.map(|index| (index, Instant::now()));
    }

    pub fn add(&self, entry: Value) {
        let mut holdings = self.index.write().unwrap_or_else(PoisonError::into_inner);
        let held = holdings.now.iter().flat_map(|index| &index.entries);
        let entries = held.map(|held| held.entry.clone()).chain([entry]).collect();
        holdings.now = Some(Arc::new(Index::new(entries, self.edition)));
    }

    pub fn held(&self) -> Arc<Index> {
        self.held_before(Duration::ZERO)
    }

    /// What a replica holds that is this far behind.
    pub fn held_before(&self, lag: Duration) -> Arc<Index> {
        let holdings = self.index.read().unwrap_or_else(PoisonError::into_inner);
        match &holdings.before {
            Some((index, replaced)) if replaced.elapsed() < lag => Arc::clone(index),
            _ => holdings.now.clone().unwrap_or_default(),
        }
    }
}
