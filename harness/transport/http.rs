//! HTTP through reqwest, with our own rules for redirects, credentials, size and time.

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use futures_util::FutureExt as _;
use futures_util::future::BoxFuture;
use reqwest::header::{ACCEPT_ENCODING, HeaderMap, HeaderValue, LOCATION};
use reqwest::{Certificate, Client, Method};
use url::Url;

use super::address::{Guard, PublicOnly};
use super::coding::{self, Undecoded};
use super::retry::Retries;
use super::{Attempts, Caller, Credentials, Quota, Transport, interrupt, lock, retain, tls};
use crate::record::{Exchange, Failure, FailureKind, Request, Response};
use crate::rules::address::{is_public, names_private_address};

pub const MAX_REDIRECTS: usize = 10;
const USER_AGENT: &str = concat!("ard-conformance/", env!("CARGO_PKG_VERSION"));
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

#[derive(Clone)]
pub struct HttpOptions {
    pub credentials: Credentials,
    /// Trusted beside the system's roots.
    pub authorities: Vec<Certificate>,
    /// The address to connect to for a host, when a URL has that host and the address's port.
    pub resolve: Vec<(String, SocketAddr)>,
    /// For one request, with its redirects and its whole body.
    pub timeout: Duration,
    /// The longest `Retry-After` that we sit out.
    pub max_wait: Duration,
    /// In bytes, after decompression.
    pub max_body: usize,
    pub max_redirects: usize,
    /// Shared by every transport that is made from these options.
    pub quota: Arc<Quota>,
}

impl Default for HttpOptions {
    /// For our own servers on loopback.
    fn default() -> Self {
        Self {
            credentials: Credentials::default(),
            authorities: Vec::new(),
            resolve: Vec::new(),
            timeout: Duration::from_secs(30),
            max_wait: Duration::ZERO,
            max_body: 16 << 20,
            max_redirects: MAX_REDIRECTS,
            quota: Arc::new(Quota::unlimited()),
        }
    }
}

pub struct Http {
    options: HttpOptions,
    /// Made on first use, since reading the system's roots takes longer than most manifests do.
    anywhere: OnceLock<Result<Client, Failure>>,
    /// Used once a public address has redirected us.
    public_only: OnceLock<Result<Client, Failure>>,
    /// One for each of `options.resolve`, since reqwest pins a host whatever the port.
    pinned: Vec<OnceLock<Result<Client, Failure>>>,
    /// What the user can do about a body that is too large.
    size_flag: &'static str,
    retries: Retries,
    /// For addresses that a document chose, not the user.
    guard: Option<Guard>,
    /// Whether a redirect to another origin is refused.
    confined: bool,
    /// The response headers that scenarios check.
    checked: Mutex<BTreeSet<String>>,
}

impl Http {
    pub fn new(options: HttpOptions) -> Self {
        Self {
            anywhere: OnceLock::new(),
            public_only: OnceLock::new(),
            pinned: vec![OnceLock::new(); options.resolve.len()],
            size_flag: "--max-size",
            retries: Retries::new(options.max_wait, Duration::ZERO),
            options,
            guard: None,
            confined: false,
            checked: Mutex::default(),
        }
    }

    /// For hostile requests: they go to no other origin, and start at least `gap` apart.
    pub fn confined(options: HttpOptions, gap: Duration) -> Self {
        Self {
            confined: true,
            retries: Retries::new(options.max_wait, gap),
            ..Self::new(options)
        }
    }

    /// Like `wary`, for the documents that signatures name. They have a size limit of their own.
    pub(super) fn for_documents(
        options: &HttpOptions,
        allow_private: bool,
        max_body: usize,
    ) -> Self {
        let mut http = Self::wary(options, allow_private);
        (http.options.max_body, http.size_flag) = (max_body, "--document");
        http
    }

    /// For a host that a site chose: every hop passes the guard, and nothing of the user's is sent.
    pub fn wary(options: &HttpOptions, allow_private: bool) -> Self {
        let options = HttpOptions {
            credentials: Credentials::default(),
            ..options.clone()
        };
        Self {
            guard: Some(Guard { allow_private }),
            ..Self::new(options)
        }
    }

    fn client(&self, url: &Url, public_only: bool) -> Result<Client, Failure> {
        let mut pins = self.options.resolve.iter().zip(&self.pinned);
        let pin = pins.find(|((host, address), _)| {
            url.host_str() == Some(host) && url.port_or_known_default() == Some(address.port())
        });
        if public_only && pin.is_some_and(|((_, address), _)| !is_public(address.ip())) {
            return Err(limit(format!("--resolve gives {url} a private address")));
        }
        let build = || {
            let accepted = HeaderValue::from_static(coding::ACCEPTED);
            let defaults = HeaderMap::from_iter([(ACCEPT_ENCODING, accepted)]);
            let client = tls::client(&self.options.authorities, |builder| {
                let builder = builder.default_headers(defaults.clone());
                let builder = builder.user_agent(USER_AGENT);
                match pin {
                    Some(((host, address), _)) => builder.resolve(host, *address),
                    None if public_only => builder.dns_resolver(Arc::new(PublicOnly)),
                    None => builder,
                }
            });
            client.map_err(explain)
        };
        let client = match pin {
            Some((_, client)) => client,
            None if public_only => &self.public_only,
            None => &self.anywhere,
        };
        client.get_or_init(build).clone()
    }

    pub(super) async fn attempt(&self, id: &str, request: &Request, caller: Caller) -> Exchange {
        let mut redirects = Vec::new();
        let queued = Instant::now();
        let mut started = queued;
        let (timeout, quota) = (self.options.timeout, &self.options.quota);
        let sending = async {
            // What we send may be made of earlier answers, and the record keeps it too.
            let size = request.url.len() + request.body.as_ref().map_or(0, |body| body.0.len());
            quota.take(size).map_err(not_sent)?;
            self.retries.turn().await.map_err(not_sent)?;
            started = Instant::now();
            let following = self.follow(request, caller, &mut redirects);
            let late = format!("no whole answer within {timeout:?} (see --timeout)");
            let answer = tokio::time::timeout(timeout, following).await;
            answer.unwrap_or(Err(failure(FailureKind::Timeout, late)))
        };
        let answer = interrupt::unless_raised(sending).await;
        quota.waited_since(queued);
        let answer = answer.unwrap_or_else(|| Err(not_sent(interrupt::MESSAGE)));
        let mut request = request.clone();
        if let (Caller::User | Caller::Impostor, Ok(url)) = (caller, Url::parse(&request.url)) {
            let theirs = self.options.credentials.shown_for(caller, &url);
            let replaced = |name: &String| theirs.iter().any(|(their, _)| their == name);
            request.headers.retain(|(name, _)| !replaced(name));
            request.headers.extend(theirs);
        }
        Exchange {
            id: id.to_owned(),
            request,
            redirects,
            failure: answer.as_ref().err().cloned(),
            response: answer.ok(),
            millis: started.elapsed().as_millis() as u64,
        }
    }

    async fn follow(
        &self,
        request: &Request,
        caller: Caller,
        redirects: &mut Vec<String>,
    ) -> Result<Response, Failure> {
        let mut url = Url::parse(&request.url).map_err(limit)?;
        let mut method = Method::try_from(request.method.as_str()).map_err(limit)?;
        let mut body = request.body.as_ref();
        let (mut seen_public, mut seen_other) = (false, false);
        let first_origin = url.origin();
        loop {
            if let Some(guard) = self.guard {
                guard.admit(&url).map_err(limit)?;
                seen_public = !guard.allow_private;
            }
            let client = self.client(&url, seen_public)?;
            let mut builder = client.request(method.clone(), url.clone());
            for (name, value) in &request.headers {
                builder = builder.header(name, value);
            }
            if caller != Caller::Anonymous && url.origin() == first_origin {
                builder = builder.headers(self.options.credentials.sent_by(caller, &url));
            }
            if let Some(body) = body {
                builder = builder.body(body.0.clone());
            }
            let mut next = builder.build().map_err(explain)?;
            for name in CONTENT_HEADERS.into_iter().filter(|_| seen_other) {
                next.headers_mut().remove(name);
            }
            let response = client.execute(next).await.map_err(explain)?;
            let status = response.status().as_u16();
            let location = response.headers().get(LOCATION);
            let Some(location) = location.filter(|_| matches!(status, 301..=303 | 307 | 308))
            else {
                return self.read(response).await;
            };
            let peer = response.remote_addr();
            seen_public |= peer.is_some_and(|peer| is_public(peer.ip()));
            let location = String::from_utf8_lossy(location.as_bytes());
            url = next_hop(&url, &location, seen_public && self.guard.is_none())?;
            if self.confined && url.origin() != first_origin {
                return Err(limit(format!("a redirect leads off the target, to {url}")));
            }
            redirects.push(super::secrets::shown(&url));
            let (most, quota) = (self.options.max_redirects, &self.options.quota);
            quota.take(url.as_str().len()).map_err(limit)?;
            if redirects.len() > most {
                return Err(limit(format!(
                    "a redirect loop, or over {most} redirects (see --max-redirects)"
                )));
            }
            // Browsers also turn a POST into a GET on 301 and 302. That would lose the query.
            if status == 303 {
                (method, body, seen_other) = (Method::GET, None, true);
            }
        }
    }

    async fn read(&self, mut response: reqwest::Response) -> Result<Response, Failure> {
        let mut bill = self.options.quota.bill();
        for (name, value) in response.headers() {
            bill.add(name.as_ref()).map_err(limit)?;
            bill.add(value.as_bytes()).map_err(limit)?;
        }
        let most = self.options.max_body;
        let too_large = || {
            let (mebibytes, flag) = (most >> 20, self.size_flag);
            limit(format!("the body is over {mebibytes} MiB (see {flag})"))
        };
        let mut body = Vec::new();
        // A coded body has no price until it is decoded, so until then it counts by its size.
        let codings = coding::of(response.headers());
        while let Some(chunk) = response.chunk().await.map_err(explain)? {
            if body.len() + chunk.len() > most {
                return Err(too_large());
            }
            let paid = match codings.is_empty() {
                true => bill.add(&chunk),
                false => bill.add_size(chunk.len()),
            };
            paid.map_err(limit)?;
            body.extend_from_slice(&chunk);
        }
        if !codings.is_empty() {
            body = coding::decode(&codings, body, most).map_err(|error| match error {
                Undecoded::TooLarge => too_large(),
                Undecoded::Unreadable(message) => limit(message),
            })?;
            bill.add(&body).map_err(limit)?;
        }
        body.shrink_to_fit();
        bill.settle();
        let (status, headers) = (response.status().as_u16(), response.headers());
        let checked = lock(&self.checked);
        Ok(retain::response(status, headers, body, &checked))
    }
}

impl Transport for Http {
    fn forgive(&self) {
        self.retries.forgive();
    }

    fn keep_header(&self, name: &str) {
        lock(&self.checked).insert(name.to_ascii_lowercase());
    }

    fn send(&self, id: String, request: Request, caller: Caller) -> BoxFuture<'_, Attempts> {
        async move {
            let mut earlier = Vec::new();
            loop {
                let mut last = self.attempt(&id, &request, caller).await;
                if !self.retries.again(&last, earlier.len()) {
                    return Attempts { earlier, last };
                }
                last.id = format!("{id}~{}", earlier.len() + 1);
                earlier.push(last);
            }
        }
        .boxed()
    }
}

fn next_hop(from: &Url, location: &str, seen_public: bool) -> Result<Url, Failure> {
    let url = from.join(location).ok();
    let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| limit("a redirect to something that is not an HTTP address"))?;
    if seen_public && names_private_address(&url) {
        return Err(limit(format!(
            "a public address redirects to the private {url}"
        )));
    }
    Ok(url)
}

/// reqwest's own message only repeats the URL. The cause is at the end of its chain.
fn explain(error: reqwest::Error) -> Failure {
    let (kind, what) = if error.is_connect() || error.is_builder() {
        (FailureKind::Unreachable, "cannot connect")
    } else {
        (FailureKind::Dropped, "the connection broke")
    };
    let error = anyhow::Error::new(error.without_url());
    let cause = error.root_cause().to_string();
    let mut message = format!("{what}: {cause}");
    if cause.contains("UnknownIssuer") {
        message += " (see --ca-cert)";
    }
    failure(kind, message)
}

fn failure(kind: FailureKind, message: String) -> Failure {
    Failure { kind, message }
}

fn not_sent(message: impl ToString) -> Failure {
    failure(FailureKind::NotSent, message.to_string())
}

fn limit(message: impl ToString) -> Failure {
    failure(FailureKind::Limit, message.to_string())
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
