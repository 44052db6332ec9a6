//! The registry with no fault: credentials, routing and error envelopes.

use std::sync::{Arc, PoisonError, RwLock};

use serde_json::Value;

use super::index::Index;
use super::message::{Request, Response, Route};
use super::{explore, list, retrieve, search};
use crate::catalogue::Edition;

pub struct Registry {
    pub edition: Edition,
    /// Its own base URL.
    pub url: String,
    pub token: Option<String>,
    pub peers: Vec<String>,
    pub policy: Policy,
    pub index: RwLock<Arc<Index>>,
}

/// Choices that ARD leaves to a registry and that lie too deep for a wrapper.
#[derive(Default)]
pub struct Policy {
    /// The path under which the endpoints are served.
    pub prefix: &'static str,
    /// Entries that share no word with the text still match.
    pub no_cutoff: bool,
    pub reverse_ties: bool,
    /// New entries show a few at a time.
    pub slow_indexing: bool,
    /// Filter values match in any letter case.
    pub any_case: bool,
    /// A filter key that no entry has matches nothing, and is not refused.
    pub any_key: bool,
    /// Peers are asked with `auto`, and a request that has been through a registry goes no further.
    pub hop_guard: bool,
    /// A peer's results are scored by their rank.
    pub merge_by_rank: bool,
    /// The proposed Retrieve endpoint is served.
    pub retrieve: bool,
}

impl Registry {
    /// Replaces the held entries. A request under way keeps those that it began with.
    pub fn hold(&self, entries: Vec<Value>) {
        let index = Arc::new(Index::new(entries, self.edition));
        *self.index.write().unwrap_or_else(PoisonError::into_inner) = index;
    }

    pub fn held(&self) -> Arc<Index> {
        Arc::clone(&self.index.read().unwrap_or_else(PoisonError::into_inner))
    }

    pub async fn answer(&self, request: &Request) -> Response {
        if self.token.is_some() && self.token != request.bearer {
            return Response::error(401, "send the token as Authorization: Bearer");
        }
        let answer = match (request.route, &request.malformed) {
            (Route::Unknown, _) => return Response::error(404, "there is no such endpoint"),
            (Route::WrongMethod, _) => {
                return Response::error(405, "use POST /search, POST /explore or GET /agents");
            }
            (Route::Retrieve, _) => return retrieve::answer(self.edition, request),
            (_, Some(why)) => Err(why.clone()),
            _ if !request.body.is_object() => Err("the body must be a JSON object".into()),
            (Route::Search, _) => search::answer(self, request).await.map(Response::ok),
            (Route::Explore, _) => explore::answer(&self.policy, request).map(Response::ok),
            (Route::List, _) => list::answer(request).map(|body| Response {
                headers: vec![("cache-control", "max-age=60")],
                ..Response::ok(body)
            }),
        };
        answer.unwrap_or_else(|why| Response::error(400, &why))
    }
}
