//! The proposed selection among the versions of an entry (ADR-0012).

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::ptr;

use serde_json::Value;

use super::index::{Held, Index};
use super::value::{elements, text};
use crate::catalogue::data;
use crate::rules::timestamp;

/// What SemVer orders by: the three numbers, whether it is a release, and the pre-release's parts.
type Precedence<'a> = (Vec<u64>, bool, Vec<Result<u64, &'a str>>);

/// The entries that the proposal's scenarios look for.
pub fn entries() -> Vec<Value> {
    let manifest: Value = data::json("suites/proposals/versions/ard.json");
    elements(&manifest["entries"]).to_vec()
}

/// Keeps the latest of each identifier. How to compare depends on all that `index` holds of it.
pub fn keep_latest<T>(kept: &mut Vec<(&Held, T)>, index: &Index) {
    let irregular = index.entries.iter().filter(|it| precedence(it).is_none());
    let by_date: HashSet<&str> = irregular.map(identifier).collect();
    let updated = |it: &Held| timestamp::parse(text(&it.entry["updatedAt"]));
    let mut latest: HashMap<&str, &Held> = HashMap::new();
    for &(held, _) in kept.iter() {
        let known = latest.entry(identifier(held)).or_insert(held);
        let order = || match by_date.contains(identifier(held)) {
            true => updated(held).cmp(&updated(known)),
            false => precedence(held).cmp(&precedence(known)),
        };
        if !ptr::eq(held, *known) && order() == Ordering::Greater {
            *known = held;
        }
    }
    kept.retain(|(held, _)| ptr::eq(*held, latest[identifier(held)]));
}

fn identifier(held: &Held) -> &str {
    text(&held.entry["identifier"])
}

fn precedence(held: &Held) -> Option<Precedence<'_>> {
    let version = held.entry["version"].as_str()?.split('+').next()?;
    let (numbers, pre) = version.split_once('-').unwrap_or((version, ""));
    let numbers: Vec<u64> = numbers
        .split('.')
        .map(|it| it.parse().ok())
        .collect::<Option<_>>()?;
    let parts = pre.split('.').map(|part| part.parse().map_err(|_| part));
    (numbers.len() == 3).then(|| (numbers, pre.is_empty(), parts.collect()))
}
