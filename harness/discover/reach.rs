//! Which addresses belong to the site, and how the others are reached.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use url::{Origin, Url};

use crate::record::{Exchange, Request};
use crate::rules::address::is_loopback;
use crate::transport::{Caller, Credentials, Http, HttpOptions, Transport};

/// The user's permission to fetch from other hosts.
#[derive(Clone)]
pub struct Follow {
    /// `None` in a replay, whose one transport answers for every host.
    pub http: Option<HttpOptions>,
    pub allow_private: bool,
    /// Whether loopback may then be asked without HTTPS, as a server under development is.
    pub allow_plain: bool,
}

pub struct Reach<'a> {
    pub transport: &'a dyn Transport,
    follow: Option<&'a Follow>,
    /// The address that the user named, and the one to which its page redirects.
    pub homes: Vec<Url>,
    /// One transport for each other origin, so that giving up on one does not affect the rest.
    other_hosts: Mutex<HashMap<Origin, Arc<Http>>>,
}

impl<'a> Reach<'a> {
    pub fn new(transport: &'a dyn Transport, follow: Option<&'a Follow>, homes: Vec<Url>) -> Self {
        Self {
            transport,
            follow,
            homes,
            other_hosts: Mutex::default(),
        }
    }

    /// `None` for the site itself. Another host gets a transport of its own, with the address guard
    /// and none of the user's headers. The error says why we may not go there.
    pub fn stranger(&self, url: &Url) -> Result<Option<Arc<Http>>, String> {
        let serves = |home: &Url| home.host() == url.host() && home.port() == url.port();
        if self.homes.iter().any(serves) {
            return Ok(None);
        }
        let follow = self.follow.ok_or("it is on another host (see --follow)")?;
        let mut other_hosts = (self.other_hosts.lock()).unwrap_or_else(PoisonError::into_inner);
        Ok(follow.http.as_ref().map(|options| {
            let wary = || {
                Arc::new(
                    match follow.allow_private && follow.allow_plain && is_loopback(url) {
                        true => Http::confined(HttpOptions {
                            credentials: Credentials::default(),
                            ..options.clone()
                        }),
                        false => Http::wary(options, follow.allow_private),
                    },
                )
            };
            Arc::clone(other_hosts.entry(url.origin()).or_insert_with(wary))
        }))
    }

    /// Forgets the requests to an address's host that came to nothing.
    pub fn forgive(&self, url: &Url) {
        let other_host = self.stranger(url).unwrap_or_default();
        other_host
            .as_deref()
            .map_or(self.transport, |http| http)
            .forgive();
    }

    /// Every attempt, with the final one last.
    pub async fn send(&self, id: String, url: &Url, accept: &str) -> Result<Vec<Exchange>, String> {
        let other_host = self.stranger(url)?;
        let transport = other_host.as_deref().map_or(self.transport, |http| http);
        let request = Request {
            headers: vec![(
                "accept".to_owned(),
                if accept == "*/*" {
                    accept.to_owned()
                } else {
                    format!("{accept}, */*;q=0.1")
                },
            )],
            ..Request::get(url.as_str())
        };
        let mut attempts = transport.send(id, request, Caller::User).await;
        attempts.earlier.push(attempts.last);
        Ok(attempts.earlier)
    }
}
