//! How much memory the rules may take beside a manifest's own bytes, so that a run fits in 1 GB.

use crate::catalogue::Req;
use crate::record::Judgement;

const MIB: usize = 1 << 20;
/// What the file and the value being judged share. The rules may copy a value twice.
const SHARED: usize = 512 * MIB;

#[derive(Clone, Copy)]
pub struct Limits {
    /// For one entry as a value, and for the rest of the root.
    pub value: usize,
    /// For what is remembered of all entries.
    pub index: usize,
    /// How many threads judge entries. The allocator reserves 64 MiB of addresses for each.
    pub threads: usize,
}

impl Limits {
    pub fn of(file_bytes: usize) -> Self {
        Self {
            value: (SHARED.saturating_sub(file_bytes) / 3).max(16 * MIB),
            index: (file_bytes / 5).max(96 * MIB),
            threads: if file_bytes > SHARED / 4 { 2 } else { 4 },
        }
    }

    /// Says that `what` was not judged by these rules.
    pub fn refuse(self, what: &str, rules: &[Req], j: &mut Judgement) {
        let reason = format!(
            "{what} was not judged: it needs over {} MiB of memory \
             (serve large parts as documents of their own, named by `url`)",
            self.value / MIB
        );
        j.cut_all_short(rules, &reason);
    }
}
