//! Descends into nested catalogs, linked or inline (ruling A18).

use std::collections::HashSet;

use url::Url;

use super::{Walk, locate};
use crate::discover::source::{MAX_LEVEL, MAX_SOURCES};
use crate::discover::{Mechanism, Outcome};
use crate::rules::entry::is_catalog;

impl Walk<'_> {
    /// Depth first, since only then is every cycle met on the path that we are on.
    pub async fn nested(&mut self) {
        let mut opened = HashSet::new();
        for root in 0..self.found.sources.len() {
            let mut open = self.catalogs(root, 1, &[], &mut opened);
            while let Some((written, level, path)) = open.pop() {
                let Some(base) = path.last() else { continue };
                let is_cycle = locate(base, &written).is_some_and(|url| path.contains(&url));
                let stop = is_cycle.then_some(Outcome::Cycle);
                let index = self.found.sources.len();
                self.advertised(Mechanism::Nested, base, &written, stop)
                    .await;
                if let Some(source) = self.found.sources.get_mut(index) {
                    source.too_deep = level > MAX_LEVEL;
                }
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
        let Some((_, address)) = source.and_then(|it| self.answer(it)) else {
            return Vec::new();
        };
        let source = &mut self.found.sources[index];
        // A redirect can close a cycle too.
        if above.contains(&address) {
            source.outcome = Outcome::Cycle;
        }
        if !opened.insert(address.clone()) {
            return Vec::new();
        }
        let path = [above, &[address]].concat();
        let listed = self.found.listed(&self.found.sources[index], level);
        let catalogs = listed.into_iter().filter(|(it, _)| is_catalog(it));
        let named = catalogs
            .filter_map(|(it, level)| Some((it["url"].as_str()?.to_owned(), level, path.clone())));
        let mut named: Vec<_> = named.take(MAX_SOURCES + 1).collect();
        named.reverse();
        named
    }
}
