//! The requests of each endpoint, with their factors covered in pairs.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use time::format_description::well_known::Rfc3339;
use time::{Duration, UtcOffset};

use crate::rules::timestamp;

use super::pairs::cover;
use super::query::{
    ABSENT, Builder, CONTEXTS, FORMS, KEY_KINDS, Levels, Subject, TEXTS, Usable, VALUE_KINDS,
    has_near_miss, is_of_kind, own_values,
};
use crate::record::cut;
use crate::role::registry::call::{Call, Validity};
use crate::role::registry::matches::Scope;
use crate::role::registry::queries::fits_list_filter;
use crate::role::registry::topics::TextKind;
use crate::rules::context::Context;
use crate::rules::filter::{Filter, Fit, Key};

/// The default, one, a few, as many as match, some dozens, and the largest.
const SIZES: usize = 6;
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
    pub fn filtered_searches(&mut self, mode: &str) -> Vec<Call> {
        let factors = [TEXTS, 3, KEY_KINDS, FORMS, VALUE_KINDS, CONTEXTS, SIZES];
        let rows = cover(factors, &mut self.rng).into_iter();
        let calls = rows.filter_map(|[text, keys, key_kind, form, value_kind, context, size]| {
            let levels = Levels {
                keys: keys + 1,
                key_kind,
                form,
                value_kind,
                context,
            };
            let subject = self.subject(text)?;
            Some(self.search(&subject, levels, size, Some(mode)))
        });
        calls.collect()
    }

    pub fn plain_searches(&mut self, mode: &str) -> Vec<Call> {
        let rows = cover([TEXTS, CONTEXTS, SIZES], &mut self.rng).into_iter();
        let calls = rows.filter_map(|[text, context, size]| {
            let (subject, levels) = (
                self.subject(text)?,
                Levels {
                    context,
                    ..Levels::default()
                },
            );
            Some(self.search(&subject, levels, size, Some(mode)))
        });
        calls.collect()
    }

    /// Searches under `auto` and with no mode, for the text that our peer has entries for.
    pub fn merged_searches(&mut self) -> Vec<Call> {
        let merged = self
            .model
            .matches
            .iter()
            .find_map(|(scope, it)| match scope {
                Scope::Merged(text) => Some(self.subject_of(text, Some(text), it)),
                _ => None,
            });
        let Some(subject) = merged.or_else(|| self.subject(0)) else {
            return Vec::new();
        };
        let rows = cover(
            [4, KEY_KINDS, FORMS, VALUE_KINDS, CONTEXTS, SIZES, 2],
            &mut self.rng,
        );
        let calls =
            rows.into_iter()
                .map(|[keys, key_kind, form, value_kind, context, size, mode]| {
                    let levels = Levels {
                        keys,
                        key_kind,
                        form,
                        value_kind,
                        context,
                    };
                    self.search(&subject, levels, size, [Some("auto"), None][mode])
                });
        calls.collect()
    }

    fn search(
        &mut self,
        subject: &Subject<'a>,
        levels: Levels,
        size: usize,
        mode: Option<&str>,
    ) -> Call {
        let query = self.query(subject, levels);
        let filter = Filter::of(&query);
        let due = subject
            .entries
            .iter()
            .filter(|it| filter.fit(it) == Fit::Exact);
        let mut members = json!({ "query": query });
        self.size(&mut members, size, due.count(), self.model.large);
        if let Some(mode) = mode {
            members["federation"] = mode.into();
        }
        valid(Call {
            members,
            ..Call::search(Value::Null)
        })
    }

    fn size(&mut self, members: &mut Value, level: usize, due: usize, large: u64) {
        let size = match level {
            0 => return,
            1 => 1,
            2 => self.rng.u64(2..=5),
            3 => due.max(1) as u64,
            4 => self.rng.u64(11..=60),
            _ => large,
        };
        members["pageSize"] = size.min(large).into();
    }

    /// Each value of each key, once. One that has a near miss is also sent bare, and to Explore.
    pub fn every_value(&mut self, explores: bool) -> Vec<Call> {
        let (mut calls, mut sent) = (Vec::new(), BTreeSet::new());
        for subject in self.subjects(Some(TextKind::Word)) {
            for Usable { key, term, .. } in self.usable() {
                let values = subject.entries.iter().flat_map(|it| own_values(key, it));
                for value in values.filter(|value| sent.insert((&key.text, *value))) {
                    let query = |values: Value| {
                        let mut query =
                            json!({"text": subject.text, "filter": {&key.text: values}});
                        if let Some(context) = self.context(0, [term].into_iter()) {
                            query["@context"] = context;
                        }
                        query
                    };
                    let search = |values| {
                        Call::search(json!({"query": query(values), "pageSize": self.model.large}))
                    };
                    calls.push(search(json!([value])));
                    if has_near_miss(key, value, &subject.entries) {
                        calls.push(search(json!(value)));
                        let facets = json!({"facets": [{"field": "publisher", "limit": 100}]});
                        let body = json!({"query": query(json!([value])), "resultType": facets});
                        calls.extend(explores.then(|| Call::explore(body)));
                    }
                }
            }
        }
        calls.into_iter().map(valid).collect()
    }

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

    /// One Explore for each key that works as a filter, which shows whether it works as a field.
    pub fn field_probes(&mut self) -> Vec<(Usable<'a>, Call)> {
        let probe = |usable: Usable<'a>| {
            let mut query = json!({"text": usable.term.fact("text")?});
            if let Some(context) = self.context(0, [usable.term].into_iter()) {
                query["@context"] = context;
            }
            let facets = json!({"facets": [{"field": usable.key.text, "limit": 100}]});
            Some((
                usable,
                Call::explore(json!({"query": query, "resultType": facets})),
            ))
        };
        self.usable().into_iter().filter_map(probe).collect()
    }

    /// Facets on members of `metadata` that hold a number or a boolean. They may be refused.
    pub fn facets_of_other_types(&self) -> Vec<Call> {
        let entries = self.model.index.entries();
        let members = Vec::from_iter(
            entries
                .filter_map(|it| it["metadata"].as_object())
                .flatten()
                .take(100),
        );
        let names =
            [Value::is_number, Value::is_boolean].map(|test| members.iter().find(|it| test(it.1)));
        let explore = |(name, _): &(&String, &Value)| {
            let facets = json!([{"field": format!("metadata.{}", cut(name, 100))}]);
            Call::explore(json!({"resultType": {"facets": facets}}))
        };
        let names = names
            .into_iter()
            .flatten()
            .filter(|_| self.model.explore.is_ok());
        names.map(explore).collect()
    }

    pub fn explores(&mut self, fields: &[Usable<'a>]) -> Vec<Call> {
        let factors = [
            TEXTS + 1,
            4,
            KEY_KINDS,
            FORMS,
            VALUE_KINDS,
            CONTEXTS,
            4,
            3,
            4,
            4,
        ];
        let rows = cover(factors, &mut self.rng).into_iter();
        let calls = rows.filter_map(|row| {
            let [
                text,
                keys,
                key_kind,
                form,
                value_kind,
                context,
                field,
                count,
                limit,
                min_count,
            ] = row;
            let subject = self.subject(if text == TEXTS { 0 } else { text })?;
            let mut query = self.query(
                &subject,
                Levels {
                    keys,
                    key_kind,
                    form,
                    value_kind,
                    context,
                },
            );
            if text == TEXTS {
                query.as_object_mut()?.remove("text");
            }
            let mut fields = fields.to_vec();
            self.rng.shuffle(&mut fields);
            let first = ["type", "publisher", "tags", ""][field];
            fields.sort_by_key(|it| it.name != first);
            // A namespaced field needs its prefix, which only a filter on it has bound.
            fields.retain(|it| {
                it.name != "namespaced" || query["filter"].get(&it.key.text).is_some()
            });
            fields.truncate(count + 1);
            let facets = fields.iter().enumerate().map(|(position, it)| {
                let mut facet = json!({"field": it.key.text});
                let turn = |level: usize| (level + position) % 4;
                if let Some(limit) = [None, Some(1), Some(2), Some(100)][turn(limit)] {
                    facet["limit"] = limit.into();
                }
                if let Some(least) = [None, None, Some(2), Some(self.rng.u8(1..5))][turn(min_count)]
                {
                    facet["minCount"] = least.into();
                }
                facet
            });
            let facets = Vec::from_iter(facets);
            let body = json!({"query": query, "resultType": {"facets": facets}});
            (!facets.is_empty()).then(|| valid(Call::explore(body)))
        });
        calls.collect()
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

fn valid(call: Call) -> Call {
    Call {
        validity: Validity::Valid,
        ..call
    }
}
