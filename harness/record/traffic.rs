//! How quickly a target answered, and how often a request had to be sent again.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{Exchange, FailureKind, Profile, Record, Request, Response};
use crate::catalogue::named;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Traffic {
    /// One that was sent again counts once.
    pub requests: usize,
    /// How many of them were sent again, by what came of the first attempt.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub repeated: BTreeMap<Setback, usize>,
    /// Of a registry alone.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub latency: BTreeMap<Route, Latency>,
}

/// Of the last attempt of each request that was answered or timed out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Latency {
    pub count: usize,
    pub median_millis: u64,
    pub p95_millis: u64,
    pub worst_millis: u64,
}

named! {
    Route { Search = "search", Explore = "explore", List = "list", Retrieve = "retrieve" }
}

named! {
    Setback { BadGateway = "502", Unavailable = "503", GatewayTimeout = "504", Dropped = "dropped", Throttled = "429", Credentials = "credentials", Other = "other" }
}

impl Traffic {
    /// `None` if nothing was sent, and for a fuzzer, whose record keeps only its finds.
    pub fn of(record: &Record) -> Option<Self> {
        let is_registry = matches!(
            record.profile,
            Profile::BlackBox | Profile::Seeded | Profile::Federated
        );
        let base = path(&record.target).trim_end_matches('/');
        let (mut requests, mut repeated) = (0, BTreeMap::new());
        let mut first_attempts = HashSet::new();
        let mut times = BTreeMap::<Route, Vec<u64>>::new();
        for exchange in &record.exchanges {
            let failure = exchange.failure.as_ref().map(|it| it.kind);
            match attempt(&exchange.id) {
                Some(1) => {
                    first_attempts.insert(exchange.id.trim_end_matches("~1"));
                    *repeated.entry(setback(exchange)).or_default() += 1;
                }
                Some(_) => {}
                None => {
                    let was_sent = failure != Some(FailureKind::NotSent);
                    requests += usize::from(was_sent || first_attempts.contains(&*exchange.id));
                    let is_timed = matches!(failure, None | Some(FailureKind::Timeout));
                    let route = route(base, &exchange.request);
                    if let Some(route) = route.filter(|_| is_registry && is_timed) {
                        times.entry(route).or_default().push(exchange.millis);
                    }
                }
            }
        }
        let latency = times.into_iter().map(|(of, all)| (of, Latency::of(all)));
        (requests > 0 && !record.is_fuzzing()).then(|| Self {
            requests,
            repeated,
            latency: latency.collect(),
        })
    }
}

impl Latency {
    /// Percentiles are by nearest rank, so each is a time that was measured.
    fn of(mut times: Vec<u64>) -> Self {
        times.sort_unstable();
        let percentile = |percent: usize| {
            let rank = (times.len() * percent).div_ceil(100);
            times.get(rank.saturating_sub(1)).copied().unwrap_or(0)
        };
        Self {
            count: times.len(),
            median_millis: percentile(50),
            p95_millis: percentile(95),
            worst_millis: percentile(100),
        }
    }
}

/// The number of an attempt that was not the last.
fn attempt(id: &str) -> Option<usize> {
    id.rsplit_once('~')?.1.parse().ok()
}

fn setback(exchange: &Exchange) -> Setback {
    match exchange.answer().map(|it| it.status).map_err(|it| it.kind) {
        Ok(502) => Setback::BadGateway,
        Ok(503) => Setback::Unavailable,
        Ok(504) => Setback::GatewayTimeout,
        Ok(429) => Setback::Throttled,
        Ok(status) if Response::DENIALS.contains(&status) => Setback::Credentials,
        Err(FailureKind::Dropped) => Setback::Dropped,
        _ => Setback::Other,
    }
}

fn path(url: &str) -> &str {
    url.split('?').next().unwrap_or_default()
}

fn route(base: &str, request: &Request) -> Option<Route> {
    match (&*request.method, path(&request.url).strip_prefix(base)?) {
        ("POST", "/search") => Some(Route::Search),
        ("POST", "/explore") => Some(Route::Explore),
        ("GET", "/agents") => Some(Route::List),
        ("GET", below) if below.starts_with("/agents/") => Some(Route::Retrieve),
        _ => None,
    }
}
