//! Searches, with their factors covered in pairs.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::pairs::cover;
use super::query::{
    Builder, CONTEXTS, FORMS, KEY_KINDS, Levels, Subject, TEXTS, Usable, VALUE_KINDS, bindings,
    has_near_miss, own_values,
};
use crate::role::registry::call::{Call, Validity};
use crate::role::registry::matches::Scope;
use crate::role::registry::topics::TextKind;
use crate::rules::filter::{Filter, Fit};

/// The default, one, a few, as many as match, some dozens, and the largest.
pub const SIZES: usize = 6;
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

    pub fn size(&mut self, members: &mut Value, level: usize, due: usize, large: u64) {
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
                        if let Some(context) = self.context(0, bindings([term])) {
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
}

pub fn valid(call: Call) -> Call {
    Call {
        validity: Validity::Valid,
        ..call
    }
}
