//! Finds a request that tells a mutant from the clean registry, by running both.

use std::collections::HashMap;
use std::io;
use std::net::Ipv4Addr;
use std::sync::Mutex;

use futures_util::future::BoxFuture;
use serde_json::Value;

use super::corpus;
use super::edit::How;
use super::mutant::{Mutant, Planted, rewritten};
use crate::catalogue::Edition;
use crate::reference::registry::message::{Request, Response, Route};
use crate::reference::registry::state::{Policy, Registry};
use crate::reference::registry::value::{elements, set};
use crate::reference::registry::{Options, clean, paging, server};
use crate::transport::lock;

/// Those of the mutants that some request tells from the clean registry, each with that request.
pub async fn witnessed(mutants: Vec<Mutant>) -> io::Result<Vec<(Mutant, String)>> {
    let edition = Edition::default();
    let peer = Options {
        entries: corpus::entries(corpus::PEERS),
        ..Options::new(edition)
    };
    let peer = server::start((Ipv4Addr::LOCALHOST, 0).into(), peer).await?;
    let registry = Registry {
        edition,
        url: "https://registry.example".to_owned(),
        token: None,
        peers: vec![peer.url().to_owned()],
        policy: Policy::default(),
        index: Default::default(),
    };
    registry.hold(corpus::entries(corpus::OWN));

    let mut found = Vec::new();
    for mutants in mutants.chunk_by(|a, b| a.route == b.route) {
        let route = mutants[0].route;
        let clean = Clean {
            registry: &registry,
            answers: Mutex::default(),
        };
        let mut exchanges = Vec::new();
        for body in corpus::requests(route) {
            let request = clean.request(route, body);
            let answer = clean.answer(request.clone()).await.body;
            // The registry never issues a token for an empty page, and a made-up one proves nothing.
            if !request.has("/pageToken") || !elements(&answer[paging::member(route)]).is_empty() {
                exchanges.push((request, answer));
            }
        }
        for mutant in mutants {
            let witness = clean.witness(mutant, &exchanges).await;
            found.extend(witness.map(|witness| (mutant.clone(), witness)));
        }
    }
    Ok(found)
}

/// One route of the clean registry, which works out each answer only once.
struct Clean<'a> {
    registry: &'a Registry,
    answers: Mutex<HashMap<String, (u16, Value)>>,
}

impl Clean<'_> {
    fn request(&self, route: Route, body: Value) -> Request {
        Request {
            route,
            body,
            malformed: None,
            raw: Default::default(),
            bearer: None,
            via: false,
            user_agent: String::new(),
            turn: 0,
            snapshot: None,
            held: self.registry.held(),
        }
    }

    fn answer(&self, request: Request) -> BoxFuture<'_, Response> {
        Box::pin(async move {
            let key = request.body.to_string();
            if let Some((status, body)) = lock(&self.answers).get(&key).cloned() {
                let ok = Response::ok(body);
                return Response { status, ..ok };
            }
            let response = clean::answer(self.registry, &request).await;
            lock(&self.answers).insert(key, (response.status, response.body.clone()));
            response
        })
    }

    async fn witness(&self, mutant: &Mutant, exchanges: &[(Request, Value)]) -> Option<String> {
        for (request, answer) in exchanges {
            if !(mutant.trigger.holds)(request, answer) {
                continue;
            }
            let histories = match mutant.edit.how {
                How::Forget(edit) => twins(request, edit).into_iter().map(Some).collect(),
                _ => vec![None],
            };
            for earlier in histories {
                let planted = Planted::new(mutant.clone());
                let ask = |request: &Request| planted.answer(request.clone(), |it| self.answer(it));
                if let Some(earlier) = &earlier {
                    ask(earlier).await;
                }
                if ask(request).await.body != *answer {
                    let requests = earlier.iter().chain([request]).map(written);
                    return Some(Vec::from_iter(requests).join(" then "));
                }
            }
        }
        None
    }
}

/// Other requests that have the same key in a cache that forgets what `edit` removes.
fn twins(request: &Request, edit: fn(&mut Request)) -> Vec<Request> {
    let key = rewritten(request, edit);
    let mut twins = vec![key.clone()];
    for (parent, member, value) in corpus::alternatives() {
        if request.has(parent) {
            let mut twin = request.clone();
            twin.edit(parent, |parent| set(parent, member, value));
            twins.push(twin);
        }
    }
    twins.retain(|twin| twin.body != request.body && rewritten(twin, edit).body == key.body);
    twins
}

fn written(request: &Request) -> String {
    let line = match request.route {
        Route::Search => "POST /search",
        Route::Explore => "POST /explore",
        _ => "GET /agents",
    };
    format!("{line} {}", request.body)
}
