//! Named faults, each of which breaks one requirement and as little else as it can.
//!
//! A row reads `"name" breaks "requirement" [marks], "description": change;`. Names are permanent.

use serde_json::Value;

use super::change::{Change, Next, oversize};
use super::message::{Request, Response, array, elements, set, take, text};
use crate::catalogue::{Edition, Req, named};

macro_rules! faults {
    ($($name:literal breaks $id:tt $([$($mark:ident),+])?, $description:literal: $change:expr;)+) => {
        pub static FAULTS: &[super::Fault] = &[$(
            super::Fault::new($name, crate::catalogue::req!($id), $description, $change)$($(.$mark())+)?
        ),+];
    };
}

mod error;
mod explore;
mod federation;
mod filter;
mod fuzzed;
mod ingest;
mod list;
mod paging;
mod retrieve;
mod search;

pub struct Fault {
    pub name: &'static str,
    pub breaks: Req,
    pub description: &'static str,
    /// An edition in which it is a fault, unless it is one in all.
    pub edition: Option<Edition>,
    pub needs: Needs,
    pub(super) change: Change,
}

named! {
    /// What a run has to bring for a fault to show.
    Needs { Nothing = "black-box", Seeding = "seeded", Crawl = "crawled", Peer = "federated", Wrapper = "wrapped", Fuzzing = "fuzzed" }
}

/// Every fault, in the order of the spec, then those for proposals and for the fuzzer.
pub fn faults() -> impl Iterator<Item = &'static Fault> + Clone {
    [
        ingest::FAULTS,
        search::FAULTS,
        filter::FAULTS,
        paging::FAULTS,
        explore::FAULTS,
        list::FAULTS,
        error::FAULTS,
        federation::FAULTS,
        retrieve::FAULTS,
        fuzzed::FAULTS,
    ]
    .into_iter()
    .flatten()
}

impl Fault {
    const fn new(
        name: &'static str,
        breaks: Req,
        description: &'static str,
        change: Change,
    ) -> Self {
        Self {
            name,
            breaks,
            description,
            edition: None,
            needs: Needs::Nothing,
            change,
        }
    }

    const fn v09(self) -> Self {
        Self {
            edition: Some(Edition::V09),
            ..self
        }
    }

    const fn v091(self) -> Self {
        Self {
            edition: Some(Edition::V091),
            ..self
        }
    }

    const fn federated(self) -> Self {
        Self {
            needs: Needs::Peer,
            ..self
        }
    }

    const fn kind(self) -> Self {
        Self {
            edition: Some(Edition::V091Kind),
            ..self
        }
    }

    const fn crawled(self) -> Self {
        Self {
            needs: Needs::Crawl,
            ..self
        }
    }

    const fn wrapped(self) -> Self {
        Self {
            needs: Needs::Wrapper,
            ..self
        }
    }

    const fn fuzzed(self) -> Self {
        Self {
            needs: Needs::Fuzzing,
            ..self
        }
    }

    const fn seeded(self) -> Self {
        Self {
            needs: Needs::Seeding,
            ..self
        }
    }
}

/// Picks about one entry in four, the same ones in every answer, so that the rest stay usable.
fn unlucky(entry: &Value) -> bool {
    text(&entry["identifier"])
        .bytes()
        .map(usize::from)
        .sum::<usize>()
        % 4
        == 0
}

/// Moves the page that a token asks for.
fn shift(request: &mut Request, by: isize) {
    if let Ok(offset @ 1..) = super::paging::offset(request) {
        request.set(
            "pageToken",
            super::paging::token(offset.saturating_add_signed(by)),
        );
    }
}

/// Gives one entry more than a valid `pageSize` asks for.
fn one_too_many(request: &mut Request) {
    if let (true, Ok(size)) = (request.has("/pageSize"), super::paging::size(request)) {
        request.set("pageSize", size.saturating_add(1));
    }
}

/// Sends the client back to the first page after the last.
fn wrap_round(request: &Request, body: &mut Value) {
    if request.has("/pageToken") && body.get("pageToken").is_none() {
        set(body, "pageToken", super::paging::token(0));
    }
}

/// Answers a request for more than the largest page with two pages joined.
async fn overfill(mut request: Request, next: Next<'_>) -> Response {
    let mut first = next.run(request.clone()).await;
    if let (true, Some(token)) = (oversize(&request), first.body.get("pageToken")) {
        let member = super::paging::member(request.route);
        let extra = super::paging::size(&request)
            .unwrap_or(0)
            .saturating_sub(super::paging::MAX_SIZE);
        request.set("pageToken", token.clone());
        request.set("pageSize", extra);
        let second = next.run(request).await.body;
        array(&mut first.body, member, |page| {
            page.extend_from_slice(elements(&second[member]))
        });
        match second.get("pageToken") {
            Some(token) => set(&mut first.body, "pageToken", token.clone()),
            None => take(&mut first.body, &["pageToken"]),
        }
    }
    first
}

/// Removes the filter of a Search or Explore request.
fn unfilter(request: &mut Request) {
    request.edit("/query", |query| {
        if query["filter"].is_object() {
            take(query, &["filter"]);
        }
    });
}
