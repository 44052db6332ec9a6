//! Named faults, each of which breaks one requirement and as little else as it can.
//!
//! A row reads `"name" breaks "requirement" in Edition needs Needs, "description": change;`, where
//! `in` and `needs` may be left out. A requirement that only a proposal's folder defines is written
//! in parentheses. Names are permanent.

// The tables share these imports.
use serde_json::{Value, json};

use super::change::Change::{self, *};
use super::change::{EXPLORE, LIST, Next, RETRIEVE, SEARCH, junk_token, oversize};
use super::message::{Request, Response, Wire};
use super::paging::{MAX_SIZE, member, offset, page, size, token};
use super::value::{array, each, elements, keys, map, rename, retain, set, take, text};
use crate::catalogue::{Edition, catalogue, named};

macro_rules! faults {
    ($($name:literal breaks $id:tt $(in $edition:ident)? $(needs $needs:ident)?, $description:literal: $change:expr;)+) => {
        pub static FAULTS: &[Fault] = &[$(Fault {
            name: $name,
            breaks: faults!(@id $id),
            description: $description,
            edition: faults!(@first $(Some(Edition::$edition),)? None,),
            needs: faults!(@first $(Needs::$needs,)? Needs::Nothing,),
            change: $change,
        }),+];
    };
    (@id ($id:literal)) => { $id };
    (@id $id:tt) => { crate::catalogue::REQUIREMENT_IDS[crate::catalogue::req!($id).0] };
    (@first $first:expr, $($default:expr,)?) => { $first };
}

mod error;
mod explore;
mod federation;
mod filter;
mod fuzzed;
mod ingest;
mod list;
mod paging;
mod results;
mod retrieve;
mod search;
mod versions;

pub struct Fault {
    pub name: &'static str,
    /// The id of a requirement.
    pub breaks: &'static str,
    pub description: &'static str,
    /// An edition in which it is a fault. `None` if it is one in every edition.
    pub edition: Option<Edition>,
    pub needs: Needs,
    pub(super) change: Change,
}

impl Fault {
    /// Whether only a proposal makes it a fault.
    pub fn is_proposed(&self) -> bool {
        catalogue()
            .find(self.breaks)
            .is_none_or(|it| it.get().opt_in)
    }
}

named! {
    /// What a run has to bring for a fault to show.
    Needs { Nothing = "black-box", Seeding = "seeded", Crawl = "crawled", Peer = "federated", Wrapper = "wrapped", Credentials = "authenticated", Fuzzing = "fuzzed" }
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
        versions::FAULTS,
        results::FAULTS,
        fuzzed::FAULTS,
    ]
    .into_iter()
    .flatten()
}

/// Picks about one entry in four, the same ones in every answer, so that the rest stay usable.
fn is_affected(entry: &Value) -> bool {
    let bytes = text(&entry["identifier"]).bytes();
    bytes.map(usize::from).sum::<usize>() % 4 == 0
}

/// Moves the page that a token asks for.
fn shift(request: &mut Request, by: isize) {
    if let Ok(offset @ 1..) = offset(request) {
        request.set("pageToken", token(offset.saturating_add_signed(by)));
    }
}

/// Gives one entry more than a valid `pageSize` asks for.
fn one_too_many(request: &mut Request) {
    if let (true, Ok(size)) = (request.has("/pageSize"), size(request)) {
        request.set("pageSize", size.saturating_add(1));
    }
}

/// Sends the client back to the first page after the last.
fn wrap_round(request: &Request, body: &mut Value) {
    if request.has("/pageToken") && body.get("pageToken").is_none() {
        set(body, "pageToken", token(0));
    }
}

/// Answers a request for more than the largest page with two pages joined.
async fn overfill(mut request: Request, next: Next<'_>) -> Response {
    let mut first = next.run(request.clone()).await;
    if let (true, Some(token)) = (oversize(&request), first.body.get("pageToken")) {
        let member = member(request.route);
        let extra = size(&request).unwrap_or(0).saturating_sub(MAX_SIZE);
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

/// The results of all the pages of a search.
async fn every_result(request: &Request, next: Next<'_>) -> Vec<Value> {
    let (mut request, mut all) = (request.clone(), Vec::new());
    request.set("pageSize", MAX_SIZE);
    loop {
        request.set("pageToken", token(all.len()));
        let body = next.run(request.clone()).await.body;
        all.extend_from_slice(elements(&body["results"]));
        if body["pageToken"].is_null() || body["results"][0].is_null() {
            return all;
        }
    }
}

/// Removes the filter of a Search or Explore request.
fn unfilter(request: &mut Request) {
    request.edit("/query", |query| {
        if query["filter"].is_object() {
            take(query, &["filter"]);
        }
    });
}
