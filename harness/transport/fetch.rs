//! Fetches the keys, artifacts and attestations that a manifest names.
//!
//! A stranger chose these addresses, so every hop passes a guard and nothing of the user's is sent.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt as _;
use futures_util::future::BoxFuture;

use super::{Attempts, Caller, Http, HttpOptions, Transport};
use crate::record::{Exchange, FailureKind, Request};

const MAX_DOCUMENTS: usize = 200;
const MAX_BODY: usize = 4 << 20;
const MAX_BYTES: usize = 64 << 20;
/// Key documents stay in memory as values, which can take 90 times their size.
const MAX_KEY_BYTES: usize = 4 << 20;
const MAX_TIME: Duration = Duration::from_secs(300);

/// Makes one attempt at each request: a host that is down says nothing about the next one.
struct Once(Http);

impl Transport for Once {
    fn send(&self, id: String, request: Request, caller: Caller) -> BoxFuture<'_, Attempts> {
        async move {
            let last = self.0.once(&id, &request, caller).await;
            let earlier = Vec::new();
            Attempts { earlier, last }
        }
        .boxed()
    }
}

/// Why a document did not come.
struct Unfetched {
    reason: String,
    /// Whether a limit or a rule of ours is the cause, and not the host.
    is_ours: bool,
}

impl Unfetched {
    fn ours(reason: String) -> Self {
        let is_ours = true;
        Self { reason, is_ours }
    }
}

pub struct Fetcher {
    transport: Arc<dyn Transport + Send>,
    exchanges: Vec<Exchange>,
    unfetched: BTreeMap<String, Unfetched>,
    key_bytes: usize,
}

impl Fetcher {
    pub fn new(options: &HttpOptions, allow_private: bool) -> Self {
        let http = Http::for_documents(options, allow_private, MAX_BODY);
        Self::through(Arc::new(Once(http)))
    }

    pub fn through(transport: Arc<dyn Transport + Send>) -> Self {
        Self {
            transport,
            exchanges: Vec::new(),
            unfetched: BTreeMap::new(),
            key_bytes: 0,
        }
    }

    /// An address that has failed is not asked again.
    pub async fn get(&mut self, url: &str) -> Option<Vec<u8>> {
        if self.unfetched.contains_key(url) {
            return None;
        }
        let fetched = self.ask(url).await;
        fetched
            .map_err(|why| self.unfetched.insert(url.to_owned(), why))
            .ok()
    }

    /// Like `get` for a document that nothing depends on, so its failure is not kept among
    /// [`Self::failures`]. The outer error is that the run has fetched its fill.
    pub async fn look_at(&mut self, url: &str) -> Result<Result<Vec<u8>, String>, String> {
        if let Some(why) = self.why_not(url) {
            return Ok(Err(why.to_owned()));
        }
        within_limits(&self.exchanges)?;
        Ok(self.ask(url).await.map_err(|why| why.reason))
    }

    /// Whether there is room to read a document of this size for its keys.
    pub fn admit_keys(&mut self, url: &str, size: usize) -> bool {
        let fits = self.key_bytes + size <= MAX_KEY_BYTES;
        if fits {
            self.key_bytes += size;
        } else {
            let most = MAX_KEY_BYTES >> 20;
            let why = Unfetched::ours(format!("a run reads at most {most} MiB of key documents"));
            self.unfetched.insert(url.to_owned(), why);
        }
        fits
    }

    pub fn why_not(&self, url: &str) -> Option<&str> {
        self.unfetched.get(url).map(|why| why.reason.as_str())
    }

    /// Each address that gave no document, with the reason: those that we gave up on, or the rest.
    pub fn failures(&self, ours: bool) -> impl Iterator<Item = (&str, &str)> {
        let all = self.unfetched.iter();
        let some = all.filter(move |(_, why)| why.is_ours == ours);
        some.map(|(url, why)| (url.as_str(), why.reason.as_str()))
    }

    async fn ask(&mut self, url: &str) -> Result<Vec<u8>, Unfetched> {
        within_limits(&self.exchanges).map_err(Unfetched::ours)?;
        let id = format!("trust#{}", self.exchanges.len() + 1);
        let request = Request::get(url);
        let Attempts { earlier, last } = self.transport.send(id, request, Caller::Anonymous).await;
        let is_ours = last.failure.as_ref().is_some_and(|failure| {
            use FailureKind::{Limit, NotSent, Timeout};
            matches!(failure.kind, Limit | NotSent | Timeout)
        });
        let document = last.document();
        self.exchanges.extend(earlier.into_iter().chain([last]));
        document.map_err(|reason| Unfetched { reason, is_ours })
    }

    pub fn into_exchanges(self) -> Vec<Exchange> {
        self.exchanges
    }
}

fn within_limits(exchanges: &[Exchange]) -> Result<(), String> {
    let responses = exchanges.iter().flat_map(|sent| &sent.response);
    let bytes: usize = responses.map(|response| response.body.0.len()).sum();
    let times = exchanges.iter().map(|sent| sent.millis);
    let time = Duration::from_millis(times.fold(0, u64::saturating_add));
    let limit = if exchanges.len() >= MAX_DOCUMENTS {
        format!("{MAX_DOCUMENTS} documents")
    } else if bytes >= MAX_BYTES {
        format!("{} MiB", MAX_BYTES >> 20)
    } else if time >= MAX_TIME {
        format!("{MAX_TIME:?}")
    } else {
        return Ok(());
    };
    Err(format!(
        "a run stops fetching after {limit} (see --document)"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::{Body, Response};
    use crate::transport::address::Guard;

    #[test]
    fn the_guard_admits_only_https_and_private_addresses_only_when_told() {
        for (url, by_default, when_allowed) in [
            ("https://keys.example/jwks", true, true),
            ("http://keys.example/jwks", false, false),
            ("file:///jwks", false, false),
            ("https://127.0.0.1/jwks", false, true),
            ("https://2130706433/jwks", false, true),
            ("http://127.0.0.1/jwks", false, false),
        ] {
            let admits = |allow_private| Guard { allow_private }.admit(&url.parse().unwrap());
            let admitted = (admits(false).is_ok(), admits(true).is_ok());
            assert_eq!(admitted, (by_default, when_allowed), "{url}");
        }
    }

    #[test]
    fn fetching_stops_at_each_limit() {
        let sent = |bytes, millis| Exchange {
            id: String::new(),
            request: Request::get("https://keys.example/"),
            redirects: Vec::new(),
            response: Some(Response {
                status: 200,
                headers: Vec::new(),
                body: Body(vec![0; bytes]),
            }),
            failure: None,
            millis,
        };
        for (each, count) in [
            (sent(0, 0), 200),
            (sent(4 << 20, 0), 16),
            (sent(0, 30_000), 10),
        ] {
            let exchanges = vec![each; count];
            assert!(within_limits(&exchanges[1..]).is_ok());
            assert!(within_limits(&exchanges).is_err());
        }
    }
}
