//! The ways in which a fault or a variation wraps the clean registry.

use std::sync::atomic::AtomicUsize;

use futures_util::future::BoxFuture;
use serde_json::Value;

use super::message::{Request, Response, Route};
use super::state::Registry;
use super::value::each;
use super::{clean, paging};

/// The routes that a change touches.
pub type Scope = &'static [Route];
pub const SEARCH: Scope = &[Route::Search];
pub const EXPLORE: Scope = &[Route::Explore];
pub const LIST: Scope = &[Route::List];
pub const RETRIEVE: Scope = &[Route::Retrieve];
pub const QUERIES: Scope = &[Route::Search, Route::Explore];
pub const EVERY: Scope = &[Route::Search, Route::Explore, Route::List];
pub const PAGED: Scope = &[Route::Search, Route::List];

pub enum Change {
    /// Rewrites the request.
    Before(Scope, fn(&mut Request)),
    /// Answers with an error of this status when the test holds.
    Refuse(Scope, u16, fn(&Request) -> bool),
    /// Rewrites the whole response.
    Reply(Scope, fn(&Request, &mut Response)),
    /// Rewrites the body of a 200.
    After(Scope, fn(&Request, &mut Value)),
    /// Rewrites each result of Search or item of List.
    Each(Scope, fn(&mut Value)),
    /// Rewrites each facet of Explore.
    Facet(fn(&mut Value)),
    /// Rewrites each response that has this status.
    Status(u16, fn(&mut Response)),
    /// Rewrites the entries before they are indexed.
    Intake(fn(&mut Vec<Value>)),
    /// Rewrites what a crawl found.
    Crawl(fn(&mut crate::discover::Found)),
    /// Takes over the request, and may call what it wraps any number of times.
    Around(
        Scope,
        for<'a> fn(Request, Next<'a>) -> BoxFuture<'a, Response>,
    ),
}

/// The clean registry inside its faults and variations.
pub struct Wrapped {
    pub registry: Registry,
    /// Outermost first.
    pub changes: Vec<&'static Change>,
    pub requests: AtomicUsize,
}

/// What a change wraps: the remaining changes, then the clean registry.
#[derive(Clone, Copy)]
pub struct Next<'a> {
    pub changes: &'a [&'static Change],
    pub registry: &'a Registry,
}

impl<'a> Next<'a> {
    pub fn run(self, mut request: Request) -> BoxFuture<'a, Response> {
        Box::pin(async move {
            let Some((change, changes)) = self.changes.split_first() else {
                return clean::answer(self.registry, &request).await;
            };
            let next = Self { changes, ..self };
            let route = request.route;
            match change {
                Change::Before(scope, edit) if scope.contains(&route) => edit(&mut request),
                Change::Refuse(scope, status, test) if scope.contains(&route) && test(&request) => {
                    return Response::error(*status, "this registry does not serve that request");
                }
                Change::Around(scope, call) if scope.contains(&route) => {
                    return call(request, next).await;
                }
                _ => {}
            }
            let mut response = next.run(request.clone()).await;
            change.rewrite(&request, &mut response);
            response
        })
    }
}

impl Change {
    fn rewrite(&self, request: &Request, response: &mut Response) {
        let route = request.route;
        let succeeded = |scope: Scope| response.status == 200 && scope.contains(&route);
        match self {
            Self::Reply(scope, edit) if scope.contains(&route) => edit(request, response),
            Self::Status(status, edit) if response.status == *status => edit(response),
            Self::After(scope, edit) if succeeded(scope) => edit(request, &mut response.body),
            Self::Each(scope, edit) if succeeded(scope) => {
                each(&mut response.body, paging::member(route), edit);
            }
            Self::Facet(edit) if succeeded(EXPLORE) => {
                if let Some(Value::Object(facets)) = response.body.get_mut("facets") {
                    facets.values_mut().for_each(edit);
                }
            }
            _ => {}
        }
    }
}

/// Whether the request asks for more than a page may hold.
pub fn oversize(request: &Request) -> bool {
    paging::size(request).is_ok_and(|size| size > paging::MAX_SIZE)
}

/// Whether the request has a token that is a string but not one of ours.
pub fn junk_token(request: &Request) -> bool {
    request.body["pageToken"].is_string() && paging::offset(request).is_err()
}
