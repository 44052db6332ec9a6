//! For each filter key: values that this registry's entries have, and whether the key works.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Value, json};

use super::answer::{Answer, Item};
use super::call::Call;
use super::index::{Index, LONGEST_VALUE};
use crate::rules::context::{Context, NAMESPACE};
use crate::rules::filter::{Filter, Fit, Key, context_of};

/// The names that a scenario's `terms` may hold. The first five are ruling A39's common keys.
pub const TERMS: [&str; 8] = [
    "type",
    "tags",
    "capabilities",
    "version",
    "publisher",
    "attestation",
    "metadata",
    "namespaced",
];

/// The keys that every registry should support (ruling A39).
pub const COMMON: &[&str] = TERMS.split_at(5).0;

/// The prefixes under which we ask for a core term: that of the base context, and one that we bind.
pub const CORE_PREFIXES: [&str; 2] = ["ard", "core"];

/// The core term that a key with one of those prefixes stands for.
pub fn unprefixed(key: &str) -> Option<&str> {
    let (prefix, term) = key.split_once(':')?;
    CORE_PREFIXES.contains(&prefix).then_some(term)
}

#[derive(Default)]
pub struct Term {
    /// What a scenario can name as `${…}`. The survey leaves out what it could not find.
    pub facts: BTreeMap<&'static str, Value>,
    /// Whether it was seen to let a real value through and to hold a made-up one back.
    pub works: bool,
    /// Whether a made-up value got 200 and no result.
    pub holds_back: bool,
    /// Whether the registry refuses the key, as it may.
    pub refused: bool,
    pub key: Option<Key>,
    /// Whether an entry among the text's results has no such term.
    pub sometimes_absent: bool,
}

impl Term {
    /// `text` serves if no result shows a value. `is_reliable` says of a text's result whether a
    /// filter may be expected to find it.
    pub fn sample(
        name: &str,
        text: &str,
        index: &Index,
        made_up: &str,
        is_reliable: &dyn Fn(&str, Item<'_>) -> bool,
    ) -> Self {
        let mut term = Self::default();
        let Some((key, binding)) = key_of(name, index) else {
            return term;
        };
        let absent = match name {
            "type" => format!("application/vnd.{made_up}+json"),
            "publisher" => format!("{made_up}.example"),
            _ => made_up.to_owned(),
        };
        term.facts.extend([
            ("key", json!(key)),
            ("absent", json!(absent)),
            ("text", json!(text)),
        ]);
        let mut context = Context::base().clone();
        if let Some((prefix, namespace)) = binding {
            context = context
                .layered(&json!({ &prefix: namespace }))
                .unwrap_or(context);
            let local = key.split_once(':').map(|(_, local)| local);
            term.facts.extend([
                ("prefix", json!(prefix)),
                ("namespace", json!(namespace)),
                ("local", json!(local)),
            ]);
        }

        let key = Key::new(&key, &context);
        let held = index.searches().map(|(text, answer)| {
            let items = answer.items().filter(|item| is_reliable(text, *item));
            let values = items.map(|item| key.values(index.look_up(item)));
            (text, values.collect::<Vec<Vec<&str>>>())
        });
        let richest = held
            .rev()
            .max_by_key(|(_, held)| (ranked(held).len().min(3), held.len()));
        if let Some((text, held)) = richest {
            term.choose_values(text, &held);
        }
        term.key = Some(key);
        term
    }

    pub fn fact(&self, name: &str) -> Option<&str> {
        self.facts.get(name)?.as_str()
    }

    pub fn has_value(&self) -> bool {
        self.facts.contains_key("value")
    }

    /// `held` has the values of each result of `text`.
    fn choose_values(&mut self, text: &str, held: &[Vec<&str>]) {
        let values = ranked(held);
        let split = held.iter().filter_map(|values| values.split_first());
        let (first, rest): (HashSet<&&str>, Vec<&[&str]>) = split.unzip();
        let later: HashSet<&&str> = rest.into_iter().flatten().collect();
        let leads = |value: &&&str| first.contains(*value);
        let follows = |value: &&&str| later.contains(*value);
        let Some(value) = values.iter().find(leads) else {
            return;
        };
        self.sometimes_absent = held.iter().any(Vec::is_empty);
        let other = values.iter().find(|other| *other != value);
        let fragment = value.char_indices().last().map(|(end, _)| &value[..end]);
        let fragment = fragment.filter(|part| part.len() > 2 && !values.contains(part));
        for (name, value) in [
            ("text", Some(text)),
            ("value", Some(*value)),
            ("other", other.copied()),
            ("later", values.iter().find(follows).copied()),
            ("fragment", fragment),
        ] {
            self.facts.extend(value.map(|value| (name, json!(value))));
        }
    }

    /// A search for a value that exists, and one for a value that does not.
    pub fn probes(&self, size: u64) -> Vec<Call> {
        let fact = |name| self.fact(name);
        let probe = |value| {
            let mut query =
                json!({"text": fact("text")?, "filter": {fact("key")?: [fact(value)?]}});
            if let Some(prefix) = fact("prefix") {
                query["@context"] = json!({ prefix: fact("namespace") });
            }
            Some(Call::search(json!({"query": query, "pageSize": size})))
        };
        ["value", "absent"].into_iter().filter_map(probe).collect()
    }

    pub fn learn(&mut self, probed: &[Answer]) {
        self.refused = probed
            .first()
            .is_some_and(|it| matches!(it.first.status, 400 | 422));
        self.holds_back = probed
            .last()
            .is_some_and(|it| it.first.status == 200 && it.count() == 0);
        let [real, made_up] = probed else { return };
        let filter = Filter::of(&made_up.call.members["query"]);
        self.works = real.items().next().is_some()
            && real.identifiers() != made_up.identifiers()
            && made_up
                .items()
                .all(|item| filter.fit(item.value) != Fit::Contradicts);
    }
}

/// Values by how many results have them. One that all have cannot narrow, so it comes last.
fn ranked<'a>(held: &[Vec<&'a str>]) -> Vec<&'a str> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    let is_usable = |value: &&&str| !value.trim().is_empty() && value.len() <= LONGEST_VALUE;
    for value in held.iter().flatten().filter(is_usable) {
        *counts.entry(value).or_default() += 1;
    }
    let mut values: Vec<(&str, usize)> = counts.into_iter().collect();
    values.sort_by_key(|(_, count)| (*count >= held.len(), std::cmp::Reverse(*count)));
    values.into_iter().map(|(value, _)| value).collect()
}

/// The filter key for a term's name, with the prefix and namespace that it needs.
fn key_of(name: &str, index: &Index) -> Option<(String, Option<(String, String)>)> {
    match name {
        "attestation" => Some(("trustManifest.attestations.type".to_owned(), None)),
        "metadata" => {
            let objects = index.entries().filter_map(|it| it["metadata"].as_object());
            let mut members = objects.flatten();
            let (member, _) = members.find(|(name, it)| it.is_string() && !name.contains('.'))?;
            Some((format!("metadata.{member}"), None))
        }
        "namespaced" => index.entries().find_map(namespaced_key),
        _ => Some((name.to_owned(), None)),
    }
}

fn namespaced_key(entry: &Value) -> Option<(String, Option<(String, String)>)> {
    let context = context_of(entry)?;
    entry.as_object()?.keys().find_map(|key| {
        let (prefix, local) = key.split_once(':').filter(|_| !key.contains('.'))?;
        let iri = context
            .expand(key)
            .filter(|iri| iri != key && !iri.starts_with(NAMESPACE))?;
        let namespace = iri.strip_suffix(local)?.to_owned();
        Some((key.clone(), Some((prefix.to_owned(), namespace))))
    })
}
