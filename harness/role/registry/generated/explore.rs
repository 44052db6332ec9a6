//! Explore requests, with their factors covered in pairs.

use serde_json::{Value, json};

use super::pairs::cover;
use super::query::{
    Builder, CONTEXTS, FORMS, KEY_KINDS, Levels, TEXTS, Usable, VALUE_KINDS, bindings,
};
use super::search::valid;
use crate::record::cut;
use crate::role::registry::call::Call;

impl<'a> Builder<'a> {
    /// One Explore for each key that works as a filter, which shows whether it works as a field.
    pub fn field_probes(&mut self) -> Vec<(Usable<'a>, Call)> {
        let probe = |usable: Usable<'a>| {
            let mut query = json!({"text": usable.term.fact("text")?});
            if let Some(context) = self.context(0, bindings([usable.term])) {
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
}
