//! Descends into nested catalogs, linked or inline (ruling A18).

use std::collections::HashSet;

use serde_json::Value;
use url::Url;

use super::{MAX_SOURCES, Walk, locate};
use crate::discover::{Mechanism, Outcome};
use crate::rules::{entry, json};

const MAX_LEVEL: usize = 4;

impl Walk<'_> {
    /// Depth first, since only then is every cycle met on the path that we are on.
    pub async fn nested(&mut self) {
        let mut opened = HashSet::new();
        for root in 0..self.found.sources.len() {
            let mut open = self.catalogs(root, 1, &[], &mut opened);
            while let Some((written, level, path)) = open.pop() {
                let Some(base) = path.last() else { continue };
                let stop = match locate(base, &written) {
                    Some(url) if path.contains(&url) => Some(Outcome::Cycle),
                    _ => (level > MAX_LEVEL).then_some(Outcome::TooDeep),
                };
                let index = self.found.sources.len();
                self.advertised(Mechanism::Nested, base, &written, stop)
                    .await;
                open.extend(self.catalogs(index, level + 1, &path, &mut opened));
            }
        }
    }

    /// The catalogs that a source names, last first, each with its level and the path to it.
    fn catalogs(
        &mut self,
        index: usize,
        level: usize,
        above: &[Url],
        opened: &mut HashSet<Url>,
    ) -> Vec<(String, usize, Vec<Url>)> {
        let source = self.found.sources.get(index);
        let Some((source, (response, address))) =
            source.and_then(|it| Some((it, self.answer(it)?)))
        else {
            return Vec::new();
        };
        let root = match source.mechanism {
            Mechanism::InPage => serde_json::json!({"entries": source.entries}),
            _ => json::parse(&response.body.0).unwrap_or_default(),
        };
        // A redirect can close a cycle too.
        if let Some(source) = self
            .found
            .sources
            .get_mut(index)
            .filter(|_| above.contains(&address))
        {
            (source.outcome, source.entries) = (Outcome::Cycle, Vec::new());
        }
        if !opened.insert(address.clone()) {
            return Vec::new();
        }
        let path = [above, &[address]].concat();
        let catalogs = listed(&root, level)
            .into_iter()
            .filter(|(it, _)| is_catalog(it));
        let named = catalogs
            .filter_map(|(it, level)| Some((it["url"].as_str()?.to_owned(), level, path.clone())));
        let mut named: Vec<_> = named.take(MAX_SOURCES + 1).collect();
        named.reverse();
        named
    }
}

/// A manifest's entries and those of its inline catalogs, each with the level that it would have
/// as a catalog.
pub fn listed(root: &Value, level: usize) -> Vec<(&Value, usize)> {
    let mut all = Vec::new();
    for entry in root["entries"].as_array().into_iter().flatten() {
        all.push((entry, level));
        if is_catalog(entry) && level <= MAX_LEVEL {
            all.extend(listed(&entry["data"], level + 1));
        }
    }
    all
}

fn is_catalog(entry: &Value) -> bool {
    let label = entry["type"].as_str();
    label.is_some_and(|label| entry::is_type(label, entry::CATALOG_TYPE))
}
