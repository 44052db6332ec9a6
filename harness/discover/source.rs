//! What resolving a site comes to.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use serde_json::Value;
use url::Url;

use super::Mechanism;
use super::page::WebPage;
use crate::record::{Exchange, Response};
use crate::rules::entry::is_catalog;

/// How many catalogs may lie inside each other (ruling A18).
pub(super) const MAX_LEVEL: usize = 4;
/// How many advertised addresses one site may send us to.
pub(super) const MAX_SOURCES: usize = 100;

#[derive(Default)]
pub struct Resolution {
    /// In the order of asking, with nested catalogs last.
    pub sources: Vec<Source>,
    /// The page that we started from, if it could be read.
    pub page: Option<Arc<WebPage>>,
    /// The addresses that count as the site itself.
    pub homes: Vec<Url>,
    pub exchanges: Vec<Exchange>,
    /// The JSON that an exchange brought, by its index. Many sources may share one.
    pub(super) manifests: HashMap<usize, Value>,
}

pub struct Source {
    pub mechanism: Mechanism,
    pub url: String,
    /// The address as the site wrote it. `None` where we looked of our own accord.
    pub written: Option<String>,
    pub outcome: Outcome,
    /// An index into the resolution's exchanges.
    pub exchange: Option<usize>,
    /// Whether it is a catalog that lies deeper than a consumer need go.
    pub too_deep: bool,
}

#[derive(Clone, PartialEq)]
pub enum Outcome {
    /// A document came, which need not be valid.
    Read,
    Absent(String),
    /// No document came, but the answer does not say that there is none.
    Unclear(String),
    Blocked(String),
    Unfollowed(String),
    /// A DNS record gives it as the address of a registry, which is no source of entries.
    Registry(String),
    Cycle,
    /// This source and any later ones lie past our bound on their number.
    TooMany,
}

impl Resolution {
    /// One entry for each identifier, from the first source that has it.
    pub fn entries(&self) -> Vec<&Value> {
        let mut known = HashSet::new();
        let all = self.sources.iter().flat_map(|it| self.entries_of(it));
        all.filter(|it| it["identifier"].as_str().is_none_or(|id| known.insert(id)))
            .collect()
    }

    /// Those of its inline catalogs too.
    pub fn entries_of(&self, source: &Source) -> Vec<&Value> {
        let listed = self.listed(source, 1).into_iter();
        listed.map(|(entry, _)| entry).collect()
    }

    /// The same, each with the level that it would have as a catalog.
    pub(super) fn listed(&self, source: &Source, level: usize) -> Vec<(&Value, usize)> {
        let mut all = Vec::new();
        if source.outcome != Outcome::Read {
            return all;
        }
        if source.mechanism == Mechanism::InPage {
            let embedded = self.page.iter().flat_map(|page| &page.embedded);
            embedded.for_each(|it| list(&it.node, level, &mut all));
        } else if let Some(root) = self.manifest(source) {
            members(root).for_each(|entry| list(entry, level, &mut all));
        }
        all
    }

    /// The JSON of a source that is a file.
    pub fn manifest(&self, source: &Source) -> Option<&Value> {
        self.manifests.get(&source.exchange?)
    }

    pub fn exchange(&self, source: &Source) -> Option<&Exchange> {
        self.exchanges.get(source.exchange?)
    }

    pub fn response(&self, source: &Source) -> Option<&Response> {
        self.exchange(source)?.response.as_ref()
    }

    /// Whether entries may be at a source although we did not get to read them.
    ///
    /// A site need not have the optional paths that we try unasked, and a storage bucket or a bot
    /// filter refuses what it lacks. So there a refusal counts as absence.
    pub fn may_hide_entries(&self, source: &Source) -> bool {
        let is_main = source.mechanism == Mechanism::WellKnown;
        let is_optional = !is_main && source.written.is_none();
        match &source.outcome {
            Outcome::Blocked(_) if is_optional => !self
                .response(source)
                .is_some_and(|it| is_refusal(it.status)),
            Outcome::Blocked(_) | Outcome::TooMany => true,
            // A redirect may have taken us there all the same.
            Outcome::Unfollowed(_) => !self
                .sources
                .iter()
                .any(|other| other.outcome == Outcome::Read && self.address(other) == source.url),
            // An advertised address that is broken gets a finding instead.
            Outcome::Unclear(_) => is_main,
            Outcome::Absent(_) | Outcome::Read | Outcome::Registry(_) | Outcome::Cycle => false,
        }
    }

    /// Where the redirects ended.
    pub fn address<'a>(&'a self, source: &'a Source) -> &'a str {
        let last = self.exchange(source).and_then(|it| it.redirects.last());
        last.unwrap_or(&source.url)
    }
}

impl Source {
    pub(super) fn new(mechanism: Mechanism, url: &str, outcome: Outcome) -> Self {
        Self {
            mechanism,
            url: url.to_owned(),
            written: None,
            outcome,
            exchange: None,
            too_deep: false,
        }
    }
}

/// What is no object is no entry, and a small file can list millions of such.
fn members(manifest: &Value) -> impl Iterator<Item = &Value> {
    let listed = manifest["entries"].as_array().into_iter().flatten();
    listed.filter(|entry| entry.is_object())
}

fn list<'a>(entry: &'a Value, level: usize, all: &mut Vec<(&'a Value, usize)>) {
    all.push((entry, level));
    if is_catalog(entry) {
        members(&entry["data"]).for_each(|inner| list(inner, level + 1, all));
    }
}

/// Whether a status says nothing about what is at the address.
pub fn is_blocked(status: u16) -> bool {
    is_refusal(status) || matches!(status, 408 | 425 | 429 | 500..)
}

/// Whether a status keeps us out, and would do so again.
fn is_refusal(status: u16) -> bool {
    matches!(status, 401..=403 | 406 | 407 | 451)
}

impl Outcome {
    pub fn of(exchange: &Exchange) -> Self {
        let hops = exchange.redirects.split_last();
        let circles = hops.is_some_and(|(last, earlier)| earlier.contains(last));
        match exchange.answer().map(|response| response.status) {
            Ok(200 | 203) => Self::Read,
            // Neither 202, which a bot filter gives to its challenge, nor 206 is the whole document.
            Ok(status) if is_blocked(status) || matches!(status, 202 | 206) => {
                let advice = exchange.agent_advice();
                let advice = advice.as_deref().unwrap_or(exchange.advice());
                Self::Blocked(format!("status {status}{advice}"))
            }
            Ok(status @ (204 | 404 | 410)) => Self::Absent(format!("status {status}")),
            Ok(status) => Self::Unclear(format!("status {status}")),
            // A bot filter may loop a client that keeps no cookies.
            Err(_) if circles => Self::Unclear("a redirect loop".to_owned()),
            Err(failure) => Self::Blocked(failure.message),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read => write!(f, "read"),
            Self::Absent(why) | Self::Unclear(why) => write!(f, "no manifest here: {why}"),
            Self::Blocked(why) => write!(f, "blocked, not tested: {why}"),
            Self::Unfollowed(why) => write!(f, "not followed: {why}"),
            Self::Cycle => write!(f, "not followed: it leads back to a catalog that holds it"),
            Self::Registry(name) => write!(
                f,
                "not followed: {name} names a registry (see the registry command)"
            ),
            Self::TooMany => write!(
                f,
                "not followed, nor any after it: the site names over {MAX_SOURCES} sources \
                 (see the manifest command)"
            ),
        }
    }
}
