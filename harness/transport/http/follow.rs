//! One attempt at a request: its redirects, and the body of its answer.

use std::time::Instant;

use reqwest::Method;
use reqwest::header::{CONTENT_TYPE, HOST, LOCATION};
use url::Url;

use super::Http;
use super::cause::{self, Cause};
use super::route::Route;
use crate::record::{FailureKind, Request, Response};
use crate::rules::address::{is_public, names_private_address};
use crate::rules::entry::is_type;
use crate::transport::coding::{self, Undecoded};
use crate::transport::{Caller, address, lock, retain, secrets};

/// Where HTTP/1.1 has status 414 for a long URL, HTTP/2 servers end the whole connection.
const LONG_URL: usize = 4096;
/// What describes a request's content, and so goes with it (RFC 9110 §15.4).
const CONTENT_HEADERS: [&str; 7] = [
    "content-encoding",
    "content-language",
    "content-location",
    "content-type",
    "content-length",
    "digest",
    "last-modified",
];

/// One attempt's way so far.
pub struct Trail {
    pub redirects: Vec<String>,
    /// Moves on by the time that a redirect waits for its turn.
    pub started: Instant,
}

impl Http {
    pub(super) async fn follow(
        &self,
        request: &Request,
        caller: Caller,
        trail: &mut Trail,
    ) -> Result<Response, Cause> {
        let options = &self.options;
        let mut url = Url::parse(&request.url).map_err(Cause::limit)?;
        let mut method = Method::try_from(request.method.as_str()).map_err(Cause::limit)?;
        let mut body = request.body.as_ref();
        let (mut seen_public, mut seen_other, mut is_new_host) = (false, false, true);
        let first_origin = url.origin();
        loop {
            if let Some(guard) = self.guard {
                guard.admit(&url).map_err(Cause::limit)?;
                seen_public = !guard.allow_private;
            }
            let is_first = url.origin() == first_origin;
            let route = self.routes.to(&url, options, seen_public, is_first);
            let route = route.map_err(Cause::unreachable)?;
            if seen_public && route.pin.as_ref().is_some_and(|it| !is_public(it.1.ip())) {
                return Err(Cause::limit(format!(
                    "--resolve gives {url} a private address"
                )));
            }
            if seen_public && is_new_host && route.proxy.is_some() {
                let vouching = async { address::vouch(&url).await.map_err(Cause::limit) };
                self.in_time(trail, vouching).await?;
            }
            let client = route.client(false).map_err(Cause::unreachable)?;
            let mut builder = client.request(method.clone(), url.clone());
            for (name, value) in &request.headers {
                builder = builder.header(name, value);
            }
            if caller != Caller::Anonymous && is_first {
                builder = builder.headers(options.credentials.sent_by(caller, &url));
            }
            if let Some(body) = body {
                builder = builder.body(body.0.clone());
            }
            let built = builder.build();
            let mut next = built.map_err(|error| cause::of_error(error, &url, &route))?;
            for name in CONTENT_HEADERS.into_iter().filter(|_| seen_other) {
                next.headers_mut().remove(name);
            }
            let response = self.in_time(trail, execute(next, &url, &route)).await?;
            let status = response.status().as_u16();
            let location = response.headers().get(LOCATION);
            let Some(location) = location.filter(|_| matches!(status, 301..=303 | 307 | 308))
            else {
                return self.in_time(trail, self.read(response, &url, &route)).await;
            };
            route.note_answer();
            // Behind a proxy, the peer is the proxy.
            seen_public |= match &route.proxy {
                Some(_) => {
                    (self.in_time(trail, async { Ok(address::may_be_public(&url).await) })).await?
                }
                None => (response.remote_addr()).is_some_and(|peer| is_public(peer.ip())),
            };
            let location = String::from_utf8_lossy(location.as_bytes());
            let hop = next_hop(&url, &location, seen_public && self.guard.is_none())?;
            is_new_host = hop.host() != url.host() || route.proxy.is_none();
            url = hop;
            if self.confined && url.origin() != first_origin {
                return Err(Cause::limit(format!(
                    "a redirect leads off the target, to {url}"
                )));
            }
            trail.redirects.push(secrets::shown(&url));
            let most = options.max_redirects;
            (options.quota.take(url.as_str().len())).map_err(Cause::limit)?;
            if trail.redirects.len() > most {
                return Err(Cause::limit(format!(
                    "a redirect loop, or over {most} redirects (see --max-redirects)"
                )));
            }
            // Browsers also turn a POST into a GET on 301 and 302. That would lose the query.
            if status == 303 {
                (method, body, seen_other) = (Method::GET, None, true);
            }
            let queued = Instant::now();
            options.rate.turn().await;
            trail.started += queued.elapsed();
        }
    }

    async fn in_time<T>(
        &self,
        trail: &Trail,
        work: impl Future<Output = Result<T, Cause>>,
    ) -> Result<T, Cause> {
        let timeout = self.options.timeout;
        let done = tokio::time::timeout_at((trail.started + timeout).into(), work).await;
        done.unwrap_or_else(|_| {
            let late = format!("no whole answer within {timeout:?} (see --timeout)");
            Err(Cause::new(FailureKind::Timeout, late))
        })
    }

    async fn read(
        &self,
        mut response: reqwest::Response,
        url: &Url,
        route: &Route,
    ) -> Result<Response, Cause> {
        let mut bill = self.options.quota.bill();
        for (name, value) in response.headers() {
            bill.add(name.as_ref()).map_err(Cause::limit)?;
            bill.add(value.as_bytes()).map_err(Cause::limit)?;
        }
        let most = self.options.max_body;
        let too_large = || {
            let (mebibytes, flag) = (most >> 20, self.size_flag);
            Cause::limit(format!("the body is over {mebibytes} MiB (see {flag})"))
        };
        let broke = |error| cause::of_error(error, url, route);
        let mut body = Vec::new();
        // A coded body has no price until it is decoded, so until then it counts by its size.
        let codings = coding::of(response.headers());
        let label = response
            .headers()
            .get(CONTENT_TYPE)
            .and_then(|it| it.to_str().ok());
        let is_skipped =
            self.options.skips_streams && label.is_some_and(|it| is_type(it, "text/event-stream"));
        while !is_skipped && let Some(chunk) = response.chunk().await.map_err(broke)? {
            if body.len() + chunk.len() > most {
                return Err(too_large());
            }
            let paid = match codings.is_empty() {
                true => bill.add(&chunk),
                false => bill.add_size(chunk.len()),
            };
            paid.map_err(Cause::limit)?;
            body.extend_from_slice(&chunk);
        }
        if !codings.is_empty() && !is_skipped {
            body = coding::decode(&codings, body, most).map_err(|error| match error {
                Undecoded::TooLarge => too_large(),
                Undecoded::Unreadable(message) => Cause::limit(message),
            })?;
            bill.add(&body).map_err(Cause::limit)?;
        }
        body.shrink_to_fit();
        let (status, headers) = (response.status().as_u16(), response.headers());
        if let Some(cause) = cause::of_response(status, headers, &body, url, route) {
            return Err(cause);
        }
        route.note_answer();
        bill.settle();
        let checked = lock(&self.checked);
        Ok(retain::response(status, headers, body, &checked))
    }
}

/// Prefers HTTP/1.1 for a long URL, and for a `Host` of the user's, which HTTP/2 would contradict.
async fn execute(
    request: reqwest::Request,
    url: &Url,
    route: &Route,
) -> Result<reqwest::Response, Cause> {
    let explain = |error| cause::of_error(error, url, route);
    let is_odd = url.as_str().len() > LONG_URL || request.headers().contains_key(HOST);
    if is_odd
        && url.scheme() == "https"
        && let Some(copy) = request.try_clone()
    {
        let client = route.client(true).map_err(Cause::unreachable)?;
        match client.execute(copy).await {
            // The server may speak nothing but HTTP/2.
            Err(error) if error.is_connect() => {}
            answer => return answer.map_err(explain),
        }
    }
    let client = route.client(false).map_err(Cause::unreachable)?;
    client.execute(request).await.map_err(explain)
}

fn next_hop(from: &Url, location: &str, seen_public: bool) -> Result<Url, Cause> {
    let url = from.join(location).ok();
    let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
    let url =
        url.ok_or_else(|| Cause::limit("a redirect to something that is not an HTTP address"))?;
    if seen_public && names_private_address(&url) {
        return Err(Cause::limit(format!(
            "a public address redirects to the private {url}"
        )));
    }
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_public_address_may_not_redirect_to_a_private_one() {
        let from = Url::parse("https://registry.example/search").unwrap();
        assert!(next_hop(&from, "http://127.0.0.1/search", true).is_err());
        assert!(next_hop(&from, "http://127.0.0.1/search", false).is_ok());
        assert!(next_hop(&from, "/v2/search", true).is_ok());
        assert!(next_hop(&from, "file:///search", false).is_err());
    }
}
