//! What a registry answered: one page, or all the pages of a walk.

use std::collections::BTreeSet;
use std::time::Instant;

use serde_json::Value;

use super::call::Call;
use crate::record::{Failure, Header, Response, Stop};
use crate::rules::response::Endpoint;

/// The terms that tell entries with one identifier apart (ruling A06).
pub const DISTINGUISHING: [&str; 3] = ["version", "type", "url"];

/// A walk stops after this many pages in a row with a token and no new entry.
pub const STUCK_PAGES: usize = 3;

/// What tells one result from another: its identifier, its source and the terms above.
pub type ItemKey<'a> = [Option<&'a str>; 5];

#[derive(Clone, Default)]
pub struct Page {
    pub exchange: String,
    pub received: Option<Instant>,
    /// Zero when the connection broke instead.
    pub status: u16,
    pub had_credentials: bool,
    pub headers: Vec<Header>,
    /// `Null` when it is not JSON.
    pub body: Value,
    /// Whether it says that an optional endpoint is not offered.
    pub absent: bool,
    pub dropped: Option<Failure>,
}

/// The pages that one call led to. There is always a first.
#[derive(Clone)]
pub struct Answer {
    pub call: Call,
    pub first: Page,
    pub later: Vec<Page>,
    /// Whether the walk stopped because page after page brought a token and nothing new.
    pub stuck: bool,
}

/// A search result or a List item, and its place in the answer.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub page: &'a Page,
    pub member: &'static str,
    pub index: usize,
    pub value: &'a Value,
}

impl Page {
    pub fn token(&self) -> Option<&str> {
        self.body["pageToken"]
            .as_str()
            .filter(|token| !token.is_empty())
    }

    /// Whether it says that there is more, if only in another dialect.
    pub fn has_more(&self) -> bool {
        let next = self.body["nextPageToken"].as_str();
        self.token().is_some() || next.is_some_and(|token| !token.is_empty())
    }

    pub fn items(&self, endpoint: Endpoint) -> impl Iterator<Item = Item<'_>> {
        let member = member_of(endpoint);
        let values = elements(&self.body[member]);
        values.enumerate().map(move |(index, value)| Item {
            page: self,
            member,
            index,
            value,
        })
    }

    /// Whether it is a 502, 503 or 504 that does not say when the registry will be back.
    pub fn is_gateway_error(&self) -> bool {
        Response::UNAVAILABLE.contains(&self.status)
            && !self.headers.iter().any(|(name, _)| name == "retry-after")
    }

    /// `Err` with the obstacle, if there is one.
    pub fn unobstructed(&self) -> Result<(), Stop> {
        self.obstacle().map_or(Ok(()), Err)
    }

    /// Why this answer proves nothing about the request: missing credentials, a rate limit or an
    /// outage.
    pub fn obstacle(&self) -> Option<Stop> {
        let reason = match self.status {
            0 => self.dropped.as_ref()?.message.clone(),
            status @ (401 | 403 | 407 | 429) => {
                let advice = Response::advice(status, self.had_credentials);
                format!("status {status}{advice}")
            }
            503 => "status 503: the registry is not available; if that is a rate limit, use --rate"
                .to_owned(),
            502 | 504 => format!("status {}: the registry is not available", self.status),
            _ => return None,
        };
        Some(Stop::Blocked(reason))
    }
}

impl Answer {
    pub fn pages(&self) -> impl Iterator<Item = &Page> {
        std::iter::once(&self.first).chain(&self.later)
    }

    /// This answer, unless it proves nothing about the request.
    pub fn unobstructed(self) -> Result<Self, Stop> {
        self.first.unobstructed().map(|()| self)
    }

    pub fn last(&self) -> &Page {
        self.later.last().unwrap_or(&self.first)
    }

    pub fn items(&self) -> impl Iterator<Item = Item<'_>> {
        self.pages().flat_map(|page| page.items(self.call.endpoint))
    }

    /// How many items its pages hold together.
    pub fn count(&self) -> usize {
        self.items().count()
    }

    pub fn identifiers(&self) -> BTreeSet<&str> {
        self.items().filter_map(Item::identifier).collect()
    }

    /// Whether the last page is a proper one, and says that there is no more.
    pub fn ended(&self) -> bool {
        let last = self.last();
        last.status == 200
            && last.body[member_of(self.call.endpoint)].is_array()
            && !last.has_more()
    }

    /// What has to stay the same for the index to count as unchanged.
    pub fn fingerprint(&self) -> impl PartialEq + '_ {
        let totals = ["facets", "total"].map(|member| &self.first.body[member]);
        (self.last().status, self.identifiers(), self.count(), totals)
    }
}

impl<'a> Item<'a> {
    pub fn identifier(self) -> Option<&'a str> {
        self.value["identifier"].as_str()
    }

    pub fn key(self) -> ItemKey<'a> {
        let [version, kind, url] = DISTINGUISHING;
        ["identifier", "source", version, kind, url].map(|term| self.value[term].as_str())
    }

    pub fn pointer(self) -> String {
        format!("/{}/{}", self.member, self.index)
    }
}

/// The elements of an array. Any other value has none.
pub fn elements(value: &Value) -> std::slice::Iter<'_, Value> {
    value.as_array().map_or(&[][..], Vec::as_slice).iter()
}

pub fn member_of(endpoint: Endpoint) -> &'static str {
    match endpoint {
        Endpoint::List => "items",
        _ => "results",
    }
}
