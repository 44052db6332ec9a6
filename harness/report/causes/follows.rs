//! Decides which findings only follow from others.
//!
//! `suites/causes.json` says which requirement can explain which. That is not enough, since a
//! registry may have both bugs: each request of the consequence must also have all that the requests
//! of the cause have in common.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use serde::Deserialize;
use wildmatch::WildMatch;

use super::Group;
use super::marks::Mark;
use crate::catalogue::{Severity, catalogue, data};

/// One filter rule does not explain another that has over this many times its findings.
const OUTNUMBERED: usize = 4;

static TABLE: LazyLock<Table> = LazyLock::new(|| data::json("suites/causes.json"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    sets: BTreeMap<String, Vec<String>>,
    rows: Vec<Row>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    causes: Vec<String>,
    explain: Vec<String>,
    #[serde(rename = "if")]
    proviso: Option<Proviso>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Proviso {
    /// Both lose results, or both have too many, or both concern one filter key.
    Alike,
    /// The consequence's answer had, or should have had, more than one page.
    Paged,
    /// The consequence's answer was a 500.
    Crashed,
}

/// For each group, the position of the group that is its root cause. That may be its own.
pub fn roots(groups: &[Group<'_>]) -> Vec<usize> {
    // Every pair is tried, so the catalogue bounds the work, whatever ids a record holds.
    let takes_part = |it: &Group<'_>| it.can_follow && catalogue().find(it.id).is_some();
    let numbered = Vec::from_iter(groups.iter().enumerate().filter(|it| takes_part(it.1)));
    let mut links = Vec::new();
    for &(from, cause) in &numbered {
        for &(to, consequence) in numbered.iter().filter(|it| it.1.id != cause.id) {
            links.extend(explains(cause, consequence).map(|rank| (rank, from, to)));
        }
    }
    // Where two could explain each other, the one that the table names first is the cause.
    links.sort();
    let mut roots = Vec::from_iter(0..groups.len());
    for (_, from, to) in links {
        let root = roots[from];
        if roots[to] == to {
            (roots.iter_mut().filter(|it| **it == to)).for_each(|it| *it = root);
        }
    }
    roots
}

/// The cause's place in the table, if it explains every finding of the consequence.
fn explains(cause: &Group<'_>, consequence: &Group<'_>) -> Option<(usize, usize)> {
    if cause.severity <= Severity::Note && consequence.severity > Severity::Note {
        return None;
    }
    TABLE.rows.iter().enumerate().find_map(|(number, row)| {
        let place = row.causes.iter().position(|it| is_in(cause.id, it))?;
        let is_named = row.explain.iter().any(|it| is_in(consequence.id, it));
        (is_named && fits(cause, consequence, row.proviso)).then_some((number, place))
    })
}

fn fits(cause: &Group<'_>, consequence: &Group<'_>, proviso: Option<Proviso>) -> bool {
    let is_alike = proviso == Some(Proviso::Alike);
    let key = cause.marks.iter().find_map(|it| it.only_key());
    let key = key.filter(|key| is_alike && cause.marks.iter().all(|it| it.names(key)));
    let is_kept = |mark: &Mark| match mark {
        _ if proviso == Some(Proviso::Crashed) => false,
        Mark::Extra | Mark::Lost => is_alike && key.is_none(),
        _ => mark.is_of_request(),
    };
    let first = cause.marks.first().into_iter().flat_map(|it| &it.all);
    let shared = first.filter(|mark| cause.marks.iter().all(|it| it.all.contains(mark)));
    let mut needed: BTreeSet<Mark> = shared.copied().filter(is_kept).collect();
    let has_extra = (consequence.marks.iter()).any(|it| it.all.contains(&Mark::Extra));
    needed.extend(match proviso {
        Some(Proviso::Paged) if is_in(consequence.id, "@pages") => None,
        // Bad paging can lose a result of any page, but cannot put a wrong one on the first.
        Some(Proviso::Paged) if has_extra => Some(Mark::LaterPage),
        Some(Proviso::Paged) => Some(Mark::Paged),
        Some(Proviso::Crashed) => Some(Mark::Crashed),
        _ => None,
    });
    let is_outnumbered = is_alike
        && key.is_none()
        && consequence.id.starts_with("filter.")
        && consequence.found.len() > cause.found.len() * OUTNUMBERED;
    !is_outnumbered
        && (consequence.marks.iter())
            .all(|it| needed.is_subset(&it.all) && key.is_none_or(|key| it.names(key)))
}

/// `pattern` is a glob, or `@` and the name of a set of them.
fn is_in(id: &str, pattern: &str) -> bool {
    match pattern.strip_prefix('@').and_then(|it| TABLE.sets.get(it)) {
        Some(set) => set.iter().any(|it| is_in(id, it)),
        None => WildMatch::new(pattern).matches(id),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalogue::REQUIREMENT_IDS;

    #[test]
    fn every_pattern_of_the_table_names_a_requirement() {
        let of_rows = TABLE.rows.iter().flat_map(|it| [&it.causes, &it.explain]);
        for pattern in of_rows.chain(TABLE.sets.values()).flatten() {
            let mut ids = REQUIREMENT_IDS.iter();
            assert!(ids.any(|id| is_in(id, pattern)), "{pattern}");
        }
    }
}
