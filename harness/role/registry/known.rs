//! The entries that the operator vouches for. The registry may hold others beside them.

use std::collections::HashMap;

use serde_json::Value;

use crate::catalogue::{Domain, Edition, fixtures};

pub struct Known {
    pub entries: Vec<Value>,
    /// The domain of the fixtures among them.
    pub domain: Domain,
    /// Whether every entry of our fixture manifest is among them.
    pub has_fixtures: bool,
    /// `None` for an identifier that stands there more than once.
    positions: HashMap<String, Option<usize>>,
}

impl Known {
    pub fn new(entries: Vec<Value>, edition: Edition) -> Self {
        let mut positions = HashMap::new();
        for (position, entry) in entries.iter().enumerate() {
            if let Some(identifier) = entry["identifier"].as_str() {
                let slot = positions.entry(identifier.to_owned());
                slot.and_modify(|known| *known = None)
                    .or_insert(Some(position));
            }
        }
        let mut known = Self {
            domain: Domain::of(&entries),
            entries,
            has_fixtures: false,
            positions,
        };
        known.has_fixtures = fixtures::entries(edition)
            .iter()
            .all(|entry| known.has(&known.domain.value(entry)));
        known
    }

    pub fn has_identifier_of(&self, entry: &Value) -> bool {
        let identifier = entry["identifier"].as_str();
        identifier.is_some_and(|it| self.positions.contains_key(it))
    }

    /// Whether this very entry is known.
    pub fn has(&self, entry: &Value) -> bool {
        let identifier = entry["identifier"].as_str();
        let position = identifier.and_then(|it| *self.positions.get(it)?);
        position.is_some_and(|position| self.entries[position] == *entry)
    }
}
