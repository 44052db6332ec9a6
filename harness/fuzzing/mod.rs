//! Fuzz campaigns against a registry or a parser.

pub mod parser;
pub mod registry;
mod shrink;

use std::time::{Duration, Instant};

use crate::transport::interrupt;

/// Enough for the largest value that a generator makes.
const ENTROPY_BYTES: usize = 4096;

/// When a campaign stops making new cases.
#[derive(Clone, Copy)]
pub struct Budget {
    pub cases: Option<u64>,
    pub time: Option<Duration>,
}

impl Budget {
    /// The numbers of the cases to run. The clock starts here, and an interrupt ends them early.
    pub fn indexes(self) -> impl Iterator<Item = u64> {
        let started = Instant::now();
        let in_time = move || self.time.is_none_or(|time| started.elapsed() < time);
        (0..self.cases.unwrap_or(u64::MAX))
            .take_while(move |_| in_time() && !interrupt::is_raised())
    }
}

/// The bytes from which one case is made. They depend on no other case.
pub fn entropy(seed: u64, index: u64) -> Vec<u8> {
    let start = fastrand::Rng::with_seed(seed).u64(..);
    let mut bytes = vec![0; ENTROPY_BYTES];
    fastrand::Rng::with_seed(start ^ index)
        .fork()
        .fill(&mut bytes);
    bytes
}
