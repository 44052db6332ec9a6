//! The query object that Search and Explore share (ARD 0.91 §5.3.1).
//!
//! Keys combine with AND and the values of one key with OR. Only the first segment of a key is a
//! JSON-LD term; the rest is a literal path.

use std::collections::HashSet;

use serde_json::Value;

use super::index::{Held, Index, leaves};
use super::state::Policy;
use super::value::{OrRefusal, string};
use super::versions;
use crate::rules::context::Context;

#[derive(Default)]
pub struct Query<'a> {
    pub text: Option<&'a str>,
    pub clauses: Vec<Clause<'a>>,
    context: Option<Context>,
}

/// One key of a filter, with its alternatives.
pub struct Clause<'a> {
    pub key: &'a str,
    pub path: Path,
    pub wanted: HashSet<&'a str>,
}

/// A filter key or facet field, resolved.
pub struct Path {
    pub iri: String,
    pub tail: Vec<String>,
}

impl<'a> Query<'a> {
    pub fn parse(query: Option<&'a Value>) -> OrRefusal<Self> {
        let mut parsed = Self::default();
        let Some(query) = query else {
            return Ok(parsed);
        };
        if !query.is_object() {
            return Err("query must be an object".into());
        }
        parsed.text = string(query, "text")?;
        if let Some(context) = query.get("@context") {
            let layered = Context::base().layered(context);
            parsed.context = Some(layered.map_err(|_| "@context cannot be processed")?);
        }
        if let Some(filter) = query.get("filter") {
            for (key, value) in filter.as_object().ok_or("filter must be an object")? {
                let values = value
                    .as_array()
                    .map_or(std::slice::from_ref(value), Vec::as_slice);
                let wanted = values.iter().map(Value::as_str).collect::<Option<_>>();
                let wanted =
                    wanted.ok_or("a filter value must be a string or an array of strings")?;
                parsed.clauses.push(Clause {
                    key,
                    path: parsed.path(key),
                    wanted,
                });
            }
        }
        Ok(parsed)
    }

    /// The query of a search, which has to have a text.
    pub fn of_search(body: &'a Value) -> OrRefusal<Self> {
        let query = Self::parse(body.get("query"))?;
        query.text.ok_or("query.text is required")?;
        Ok(query)
    }

    pub fn text_alone(&self) -> Self {
        Self {
            text: self.text,
            ..Self::default()
        }
    }

    pub fn path(&self, key: &str) -> Path {
        // A full IRI has dots of its own (ruling A41).
        let mut segments = key.splitn(if key.contains("://") { 1 } else { usize::MAX }, '.');
        let term = segments.next().unwrap_or_default();
        let context = self.context.as_ref().unwrap_or(Context::base());
        Path {
            iri: context.expand(term).unwrap_or_default(),
            tail: segments.map(str::to_owned).collect(),
        }
    }

    /// The entries that match, in held order, with their scores. Blank text narrows nothing.
    pub fn matches<'i>(
        &self,
        index: &'i Index,
        policy: &Policy,
    ) -> OrRefusal<Vec<(&'i Held, usize)>> {
        let unsupported = self
            .clauses
            .iter()
            .find(|clause| !index.supports(&clause.path.iri));
        if let Some(clause) = unsupported.filter(|_| !policy.any_key) {
            return Err(format!("the filter key {:?} is not supported", clause.key));
        }
        let text = self.text.unwrap_or_default().trim();
        let cutoff = usize::from(!text.is_empty() && !policy.no_cutoff);
        // Which version is the latest depends on the filter, and not on the text.
        let version = Context::base().expand("version");
        let selects = policy.versions
            && !self
                .clauses
                .iter()
                .any(|it| Some(&it.path.iri) == version.as_ref());
        let mut kept: Vec<_> = index
            .scored(text)
            .filter(|(_, score)| selects || *score >= cutoff)
            .filter(|(held, _)| self.clauses.iter().all(|clause| clause.holds(held, policy)))
            .collect();
        if selects {
            versions::keep_latest(&mut kept, index);
            kept.retain(|(_, score)| *score >= cutoff);
        }
        Ok(kept)
    }
}

impl Clause<'_> {
    pub fn accepts(&self, values: &[String]) -> bool {
        values
            .iter()
            .any(|value| self.wanted.contains(value.as_str()))
    }

    fn holds(&self, held: &Held, policy: &Policy) -> bool {
        let values = self.path.values(held);
        let alike = |value: &String| {
            self.wanted
                .iter()
                .any(|one| one.eq_ignore_ascii_case(value))
        };
        self.accepts(&values) || (policy.any_case && values.iter().any(alike))
    }
}

impl Path {
    pub fn values(&self, held: &Held) -> Vec<String> {
        let terms = held.terms.get(&self.iri).into_iter().flatten();
        terms.flat_map(|value| leaves(value, &self.tail)).collect()
    }
}
