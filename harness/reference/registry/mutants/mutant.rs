//! An edit under a trigger, and how it wraps a registry.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use futures_util::future::BoxFuture;
use serde_json::{Map, Value};

use super::edit::{Edit, How};
use super::triggers::{ALWAYS, TRIGGERS, Trigger};
use super::{answers, requests};
use crate::catalogue::digest;
use crate::reference::registry::index::Index;
use crate::reference::registry::message::{Request, Response, Route};
use crate::reference::registry::paging;
use crate::reference::registry::value::array;
use crate::transport::lock;

/// Far more than a run sends. A cache that reaches it starts again.
const MAX_CACHED: usize = 10_000;

#[derive(Clone)]
pub struct Mutant {
    /// `endpoint-edit@trigger`.
    pub name: String,
    pub(super) route: Route,
    pub(super) edit: &'static Edit,
    pub(super) trigger: &'static Trigger,
}

/// Every pairing, including those that change no answer.
pub fn mutants() -> impl Iterator<Item = Mutant> {
    let endpoints = [
        ("search", Route::Search),
        ("explore", Route::Explore),
        ("list", Route::List),
    ];
    endpoints.into_iter().flat_map(|(endpoint, route)| {
        let edits = requests::EDITS.iter().chain(answers::EDITS);
        let edits = edits.filter(move |edit| edit.scope.contains(&route));
        edits.flat_map(move |edit| {
            TRIGGERS.iter().map(move |trigger| Mutant {
                name: format!("{endpoint}-{}@{}", edit.name, trigger.name),
                route,
                edit,
                trigger,
            })
        })
    })
}

impl Mutant {
    /// The whole product takes hours to run. The standard set has each edit with no condition, and
    /// the eighth of the rest that the digest of the name picks, so that nobody chooses them.
    pub fn is_standard(&self) -> bool {
        self.trigger.name == ALWAYS || digest::sha256(self.name.as_bytes()).ends_with(['0', '1'])
    }
}

/// A mutant in one registry.
pub struct Planted {
    mutant: Mutant,
    /// The answers by key, and the entries from which they were made.
    cache: Mutex<(Arc<Index>, HashMap<String, Value>)>,
}

impl Planted {
    pub fn new(mutant: Mutant) -> Self {
        let cache = Mutex::default();
        Self { mutant, cache }
    }

    /// A request that `clean` refuses stays refused. Otherwise a mutant could be reported for
    /// letting a malformed request through, while its own fault went unseen.
    pub async fn answer<'a>(
        &self,
        request: Request,
        clean: impl Fn(Request) -> BoxFuture<'a, Response>,
    ) -> Response {
        let mut response = clean(request.clone()).await;
        if request.route != self.mutant.route || response.status != 200 {
            return response;
        }
        let body = &mut response.body;
        let triggered = (self.mutant.trigger.holds)(&request, body);
        let member = paging::member(request.route);
        match self.mutant.edit.how {
            // Every answer fills the cache. The trigger says when it is read.
            How::Forget(edit) => {
                let cached = self.cached(&rewritten(&request, edit), body);
                if triggered {
                    *body = cached;
                }
            }
            _ if !triggered => {}
            How::Ask(edit) => {
                let asked = rewritten(&request, edit);
                if asked.body != request.body {
                    return clean(asked).await;
                }
            }
            How::Body(edit) => edit(&request, body),
            How::Page(edit) => array(body, member, |page| edit(&request, page)),
            How::Entry(edit) => last(body, member, edit),
            How::Facet(edit) => facets(body).next_back().into_iter().for_each(edit),
            How::Bucket(edit) => facets(body).for_each(|facet| last(facet, "buckets", edit)),
            How::Referral(edit) => last(body, "referrals", edit),
        }
        response
    }

    /// The first answer that was given under this key.
    fn cached(&self, key: &Request, fresh: &Value) -> Value {
        let (held, answers) = &mut *lock(&self.cache);
        if !Arc::ptr_eq(held, &key.held) || answers.len() >= MAX_CACHED {
            *held = Arc::clone(&key.held);
            answers.clear();
        }
        let slot = answers.entry(key.body.to_string());
        slot.or_insert_with(|| fresh.clone()).clone()
    }
}

pub fn rewritten(request: &Request, edit: fn(&mut Request)) -> Request {
    let mut request = request.clone();
    edit(&mut request);
    request
}

fn last(object: &mut Value, key: &str, edit: fn(&mut Value)) {
    array(object, key, |all| all.last_mut().into_iter().for_each(edit));
}

fn facets(body: &mut Value) -> impl DoubleEndedIterator<Item = &mut Value> {
    let facets = body.get_mut("facets").and_then(Value::as_object_mut);
    facets.into_iter().flat_map(Map::values_mut)
}
