//! What the transports of this process are doing, for a line of progress.

use std::sync::atomic::{AtomicUsize, Ordering};

static SENT: AtomicUsize = AtomicUsize::new(0);
static THROTTLED: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, Copy, Default)]
pub struct Activity {
    pub sent: usize,
    /// How many of them got 429.
    pub throttled: usize,
}

pub fn so_far() -> Activity {
    Activity {
        sent: SENT.load(Ordering::Relaxed),
        throttled: THROTTLED.load(Ordering::Relaxed),
    }
}

pub(super) fn note(status: Option<u16>) {
    SENT.fetch_add(1, Ordering::Relaxed);
    THROTTLED.fetch_add((status == Some(429)).into(), Ordering::Relaxed);
}
