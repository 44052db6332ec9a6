//! What resolving a site comes to.

use std::collections::HashSet;
use std::fmt;

use serde_json::Value;
use url::Url;

use super::Mechanism;
use super::page::Page;
use crate::record::{Exchange, Response};

#[derive(Default)]
pub struct Resolution {
    /// In the order of asking, with nested catalogs last.
    pub sources: Vec<Source>,
    /// The page that we started from, if it could be read.
    pub page: Option<Page>,
    /// The addresses that count as the site itself.
    pub homes: Vec<Url>,
    pub exchanges: Vec<Exchange>,
}

pub struct Source {
    pub mechanism: Mechanism,
    pub url: String,
    /// The address as the site wrote it. `None` where we looked of our own accord.
    pub written: Option<String>,
    pub outcome: Outcome,
    /// Those of its inline catalogs too.
    pub entries: Vec<Value>,
    /// An index into the resolution's exchanges.
    pub exchange: Option<usize>,
}

#[derive(Clone, PartialEq)]
pub enum Outcome {
    /// A document came, which need not be valid.
    Read,
    Absent(String),
    Blocked(String),
    Unfollowed(String),
    Cycle,
    TooDeep,
    /// This source and any later ones lie past our bound on their number.
    TooMany,
}

impl Resolution {
    /// One entry for each identifier, from the first source that has it.
    pub fn entries(&self) -> Vec<Value> {
        let mut known = HashSet::new();
        let all = self.sources.iter().flat_map(|source| &source.entries);
        let firsts = all.filter(|it| it["identifier"].as_str().is_none_or(|id| known.insert(id)));
        firsts.cloned().collect()
    }

    pub fn exchange(&self, source: &Source) -> Option<&Exchange> {
        self.exchanges.get(source.exchange?)
    }

    pub fn response(&self, source: &Source) -> Option<&Response> {
        self.exchange(source)?.response.as_ref()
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
            entries: Vec::new(),
            exchange: None,
        }
    }
}

/// Whether a status says nothing about what is at the address.
pub fn is_blocked(status: u16) -> bool {
    matches!(status, 401 | 403 | 407 | 408 | 429 | 500..)
}

const LOOP: &str = "a redirect loop";

impl Outcome {
    /// Whether it is certain that no manifest is there. A bot filter may loop a client without cookies.
    pub fn is_surely_absent(&self) -> bool {
        matches!(self, Self::Absent(why) if why != LOOP)
    }

    pub fn of(exchange: &Exchange) -> Self {
        let hops = exchange.redirects.split_last();
        let circles = hops.is_some_and(|(last, earlier)| earlier.contains(last));
        match exchange.answer().map(|response| response.status) {
            Ok(200 | 203) => Self::Read,
            Ok(status) if is_blocked(status) => Self::Blocked(format!("status {status}")),
            Ok(status) => Self::Absent(format!("status {status}")),
            Err(_) if circles => Self::Absent(LOOP.to_owned()),
            Err(failure) => Self::Blocked(failure.message),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read => write!(f, "read"),
            Self::Absent(why) => write!(f, "no manifest here: {why}"),
            Self::Blocked(why) => write!(f, "blocked, not tested: {why}"),
            Self::Unfollowed(why) => write!(f, "not followed: {why}"),
            Self::Cycle => write!(f, "not followed: it leads back to a catalog that holds it"),
            Self::TooDeep => write!(f, "not followed: it is nested more than four levels deep"),
            Self::TooMany => write!(f, "not followed, nor any after it: too many sources"),
        }
    }
}
