//! The names by which a page's address and its filters find an item.

use std::collections::BTreeSet;

use crate::catalogue::digest::short_hash;

const ANCHOR_CHARS: usize = 100;

/// A name that is the same in every run. An id with other characters than ours, which could be
/// anybody's text, gives only its hash.
pub fn anchor(kind: &str, id: &str) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || " ./_-".contains(c);
    match id.len() <= ANCHOR_CHARS && id.chars().all(plain) {
        true => format!("{kind}-{}", id.replace(' ', "+")),
        false => format!("{kind}-{}", short_hash(id, 12)),
    }
}

/// The values by which the filter script finds a row: sorted, without repeats, and joined with `|`.
pub fn facet(values: impl Iterator<Item = impl ToString>) -> String {
    let values: BTreeSet<_> = values.map(|value| value.to_string()).collect();
    Vec::from_iter(values).join("|")
}
