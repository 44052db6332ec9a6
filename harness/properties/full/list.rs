//! List expressions: they survive being written out, AND intersects, and an order only reorders.
//!
//! The input is a `filter`, then perhaps a line break and an `orderBy`.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use arbitrary::{Result, Unstructured};

use crate::catalogue::{Edition, fixtures};
use crate::generate::{self, Intent, Kind, hostile};
use crate::properties::seeds;
use crate::reference::registry::{Index, ListClause, conditions, select, written};
use crate::rules::json;

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let some = fixtures::entries(Edition::V091).into_iter().step_by(6);
    Index::new(some.collect(), Edition::V091)
});

pub fn seeds() -> Vec<Vec<u8>> {
    let vectors = seeds::vectors("vectors/search");
    let requests = vectors.iter().filter_map(|it| it["request"].get("list"));
    let parts = requests.map(|it| ["filter", "orderBy"].map(|key| it[key].as_str().unwrap_or("")));
    parts.map(|parts| parts.join("\n").into_bytes()).collect()
}

pub fn generated(u: &mut Unstructured<'_>) -> Result<()> {
    let mut intended = Vec::new();
    for _ in 0..u.int_in_range(1..=4)? {
        intended.push(ListClause {
            field: (*u.choose(&["type", "publisherId", "displayName", "updatedAfter"])?).into(),
            operator: *u.choose(&['=', '>'])?,
            value: hostile::text(u)?,
        });
    }
    let filter = written(&intended);
    assert_eq!(conditions(&filter), Some(intended));
    check(&filter, &hostile::text(u)?);

    let sample = generate::sample(u, Kind::List, Edition::V091)?;
    let request = json::parse(&sample.bytes).unwrap_or_default();
    let [filter, order] = ["filter", "orderBy"].map(|key| request[key].as_str().unwrap_or(""));
    assert!(
        check(filter, order) || sample.intent != Intent::Valid,
        "{request}"
    );
    Ok(())
}

pub fn raw(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let (filter, order) = text.split_once('\n').unwrap_or((&text, ""));
    check(filter, order);
}

fn listed(filter: &str, order: &str) -> Option<BTreeSet<&'static str>> {
    let found = select(&INDEX, filter, order).ok()?;
    let identifiers = found.iter().map(|held| held.entry["identifier"].as_str());
    let distinct: BTreeSet<_> = identifiers.flatten().collect();
    assert_eq!(distinct.len(), found.len());
    Some(distinct)
}

/// Says whether both are accepted.
fn check(filter: &str, order: &str) -> bool {
    let found = listed(filter, "");
    let Some(parsed) = conditions(filter) else {
        assert_eq!(found, None);
        return false;
    };
    assert_eq!(conditions(&written(&parsed)).as_ref(), Some(&parsed));
    let mut each = parsed.chunks(1).map(|one| listed(&written(one), ""));
    let everything = listed("", "").unwrap();
    assert_eq!(
        found,
        each.try_fold(everything, |all, one| Some(&all & &one?))
    );

    let ordered = listed(filter, order);
    assert!(ordered.is_none() || ordered == found);
    ordered.is_some()
}
