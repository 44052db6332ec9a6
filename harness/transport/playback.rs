//! A transport that answers from a record's exchanges, and opens no socket.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Mutex;

use futures_util::FutureExt as _;
use futures_util::future::{BoxFuture, ready};

use super::{Attempts, Caller, Transport, lock};
use crate::record::{Exchange, Failure, FailureKind, Header, REDACTED, Request};

pub struct Playback {
    /// The names of the user's headers, which the record has and the role code knows nothing of.
    users: Vec<String>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    unplayed: BTreeMap<String, VecDeque<Exchange>>,
    faults: Vec<String>,
}

impl Playback {
    pub fn new(exchanges: &[Exchange], users: &[String]) -> Self {
        let mut state = State::default();
        for exchange in exchanges {
            let same_id = state.unplayed.entry(exchange.id.clone()).or_default();
            same_id.push_back(exchange.clone());
        }
        let (users, state) = (users.to_vec(), Mutex::new(state));
        Self { users, state }
    }

    /// Each exchange that was missing, had another request, or was never asked for.
    pub fn faults(&self) -> Vec<String> {
        let state = lock(&self.state);
        let left = state.unplayed.values().flatten();
        let left = left.map(|left| format!("exchange {}: no case sends it", left.id));
        state.faults.iter().cloned().chain(left).collect()
    }

    fn is_same(&self, ours: &Request, recorded: &Request, caller: Caller) -> bool {
        // A header command may print other names than it did when the settings were noted.
        let is_hidden = |name| (recorded.headers.iter()).any(|it| it.0 == name && it.1 == REDACTED);
        let is_ours = |(name, _): &&Header| {
            caller == Caller::Anonymous
                || !(name == "authorization"
                    || self.users.contains(name)
                    || is_hidden(name.clone()))
        };
        let headers = ours.headers.iter().filter(is_ours);
        (&ours.method, &ours.url, &ours.body) == (&recorded.method, &recorded.url, &recorded.body)
            && headers.eq(recorded.headers.iter().filter(is_ours))
    }
}

impl Transport for Playback {
    fn send(&self, id: String, request: Request, caller: Caller) -> BoxFuture<'_, Attempts> {
        let mut state = lock(&self.state);
        let mut take = |id: &str| state.unplayed.get_mut(id)?.pop_front();
        let earlier: Vec<Exchange> = (1..).map_while(|k| take(&format!("{id}~{k}"))).collect();
        let last = take(&id);
        for sent in earlier.iter().chain(&last) {
            if !self.is_same(&request, &sent.request, caller) {
                let fault = format!("exchange {}: its case sends another request", sent.id);
                state.faults.push(fault);
            }
        }
        let last = last.unwrap_or_else(|| {
            let message = format!("exchange {id}: it is missing from the record");
            state.faults.push(message.clone());
            Exchange {
                id,
                request,
                redirects: Vec::new(),
                response: None,
                failure: Some(Failure {
                    kind: FailureKind::NotSent,
                    message,
                }),
                millis: 0,
            }
        });
        ready(Attempts { earlier, last }).boxed()
    }
}
