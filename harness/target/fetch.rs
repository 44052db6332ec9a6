//! Fetches the keys, artifacts and attestations that a manifest names.
//!
//! A stranger chose these addresses, so every hop passes a guard and nothing of the user's is sent.

use std::time::Duration;

use url::Url;

use super::{Caller, Credentials, Http, HttpOptions};
use crate::record::{Exchange, Request};
use crate::rules::address::names_private_address;

const MAX_DOCUMENTS: usize = 200;
const MAX_BODY: usize = 4 << 20;
const MAX_BYTES: usize = 64 << 20;
const MAX_TIME: Duration = Duration::from_secs(300);

#[derive(Clone, Copy)]
pub(super) struct Guard {
    pub allow_private: bool,
}

impl Guard {
    /// Judges what the URL itself shows. The resolver judges a name's addresses.
    pub fn admit(self, url: &Url) -> Result<(), String> {
        if url.scheme() != "https" {
            return Err(format!("{url} is not an https address"));
        }
        if !self.allow_private && names_private_address(url) {
            return Err(format!("{url} is a private address (see --allow-private)"));
        }
        Ok(())
    }
}

pub struct Fetcher {
    http: Http,
    exchanges: Vec<Exchange>,
}

impl Fetcher {
    pub fn new(options: &HttpOptions, allow_private: bool) -> Self {
        let options = HttpOptions {
            credentials: Credentials::default(),
            max_body: MAX_BODY,
            ..options.clone()
        };
        Self {
            http: Http::guarded(options, Guard { allow_private }),
            exchanges: Vec::new(),
        }
    }

    /// The document, or why it is not to be had.
    pub async fn get(&mut self, url: &str) -> Result<Vec<u8>, String> {
        within_limits(&self.exchanges)?;
        let id = format!("trust#{}", self.exchanges.len() + 1);
        // One attempt: a host that is down says nothing about the next one.
        let request = Request::get(url);
        let exchange = self.http.attempt(&id, &request, Caller::Anonymous).await;
        let document = exchange.document();
        self.exchanges.push(exchange);
        document
    }

    pub fn into_exchanges(self) -> Vec<Exchange> {
        self.exchanges
    }
}

fn within_limits(exchanges: &[Exchange]) -> Result<(), String> {
    let responses = exchanges.iter().flat_map(|sent| &sent.response);
    let bytes: usize = responses.map(|response| response.body.0.len()).sum();
    let time = Duration::from_millis(exchanges.iter().map(|sent| sent.millis).sum());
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
