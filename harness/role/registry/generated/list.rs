//! List requests, with their factors covered in pairs.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use time::format_description::well_known::Rfc3339;
use time::{Duration, UtcOffset};

use super::pairs::cover;
use super::query::{ABSENT, Builder, VALUE_KINDS, is_of_kind, own_values};
use super::search::{SIZES, valid};
use crate::role::registry::call::Call;
use crate::role::registry::matches::Scope;
use crate::role::registry::queries::fits_list_filter;
use crate::role::registry::topics::TextKind;
use crate::rules::context::Context;
use crate::rules::filter::Key;
use crate::rules::timestamp;

const ORDERS: [&str; 5] = [
    "",
    "displayName",
    "displayName DESC",
    "updatedAt DESC",
    "displayName, updatedAt DESC",
];
/// The fields of a List filter, by their place in `list_clause`.
const LIST_FIELDS: [&[usize]; 7] = [&[], &[0], &[1], &[2], &[3], &[0, 2], &[1, 3, 0]];

impl<'a> Builder<'a> {
    /// A List for each name that several narrow entries have: as it is, and in lower case.
    pub fn every_shared_name(&self) -> Vec<Call> {
        let (subjects, mut seen) = (self.subjects(Some(TextKind::Word)), BTreeSet::new());
        let entries = subjects.iter().flat_map(|it| &it.entries);
        let shared = entries
            .filter(|it| self.model.list.is_ok() && !seen.insert(it["displayName"].as_str()));
        let filters = shared.flat_map(|it| {
            [false, true].map(|is_recast| list_clause(2, is_recast, [*it].into_iter()))
        });
        let filters = BTreeSet::from_iter(filters.flatten()).into_iter();
        let list = |filter| valid(Call::list(json!({"filter": filter, "pageSize": 100})));
        filters.map(list).collect()
    }

    pub fn lists(&mut self) -> Vec<Call> {
        let Some(listed) = self.model.matches.get(&Scope::List) else {
            return Vec::new();
        };
        let narrow = self
            .subjects(Some(TextKind::Word))
            .into_iter()
            .flat_map(|it| it.entries);
        let mut entries = Vec::from_iter(narrow);
        entries.extend(
            self.subject_of("", None, listed)
                .entries
                .into_iter()
                .take(10),
        );
        let name = Key::new("displayName", Context::base());
        let factors = [LIST_FIELDS.len(), 3, VALUE_KINDS, ORDERS.len(), SIZES];
        let rows = cover(factors, &mut self.rng).into_iter();
        let calls = rows.map(|[fields, others, value_kind, order, size]| {
            self.rng.shuffle(&mut entries);
            // A name that several entries have gives several pages.
            let names = Vec::from_iter(entries.iter().map(|it| it["displayName"].as_str()));
            let fitness = |it: &&'a Value| {
                let own = it["displayName"].as_str();
                let is_shared = names.iter().filter(|it| **it == own).count() > 1;
                value_kind > 0
                    && is_shared
                    && is_of_kind(value_kind, &name, own.unwrap_or_default(), &[])
            };
            let first = entries.iter().copied().max_by_key(fitness);
            let is_recast = self.rng.bool();
            let absent = json!({"displayName": self.model.made_up});
            let clause = |field: &usize| match (field, value_kind) {
                (2, ABSENT) => list_clause(2, false, [&absent].into_iter()),
                _ => list_clause(
                    *field,
                    is_recast,
                    first
                        .into_iter()
                        .chain(entries.iter().take(others).copied()),
                ),
            };
            let clauses = LIST_FIELDS[fields].iter().filter_map(clause);
            let filter = Vec::from_iter(clauses).join(" AND ");
            let mut members = json!({});
            let texts = [("filter", filter.as_str()), ("orderBy", ORDERS[order])];
            for (name, text) in texts.into_iter().filter(|it| !it.1.is_empty()) {
                members[name] = text.into();
            }
            self.size(&mut members, size, listed.answer.count().div_ceil(4), 100);
            valid(Call::list(members))
        });
        calls.collect()
    }
}

/// A condition that the first entry meets. Where alternatives are allowed, the others add theirs.
/// `is_recast` writes a name in lower case, and a time in another zone.
fn list_clause<'e>(
    field: usize,
    is_recast: bool,
    entries: impl Iterator<Item = &'e Value>,
) -> Option<String> {
    let (name, key) = [
        ("type", "type"),
        ("publisherId", "publisher"),
        ("displayName", "displayName"),
        ("updatedAfter", "updatedAt"),
    ][field];
    let key = Key::new(key, Context::base());
    let values = entries.flat_map(|it| own_values(&key, it));
    let values = Vec::from_iter(values.filter(|it| fits_list_filter(it)));
    let first = values.first()?;
    Some(match field {
        0 | 1 => format!("{name} = '{}'", values.join(",")),
        2 if is_recast => format!("{name} = '{}'", first.to_lowercase()),
        2 => format!("{name} = '{first}'"),
        // An hour before the entry's time, which a clock in that zone shows as later.
        _ if is_recast => {
            let time = timestamp::parse(first)?.checked_sub(Duration::HOUR)?;
            let time = time.checked_to_offset(UtcOffset::from_hms(5, 0, 0).ok()?)?;
            format!("{name} > '{}'", time.format(&Rfc3339).ok()?)
        }
        _ => format!("{name} > '{}-01-01'", first.get(..4)?.parse::<u16>().ok()?),
    })
}
