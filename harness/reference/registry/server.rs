//! Serves a registry over HTTP.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{self, State};
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE, ETAG, IF_NONE_MATCH, USER_AGENT, VIA};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode};
use futures_util::stream;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::oneshot;

use super::Options;
use super::change::{Change, Next, Wrapped};
use super::intake;
use super::message::{Request, Response, Route, Wire};
use super::mutants::Planted;
use super::retrieve::SEGMENT;
use super::state::{Policy, Registry};
use super::variations::Way;
use crate::rules::json;

const MAX_BODY: usize = 8 << 20;

/// A registry that serves until this is dropped.
pub struct Running {
    server: Arc<Wrapped>,
    _stop: oneshot::Sender<()>,
}

impl Running {
    /// Replaces what it holds.
    pub fn hold(&self, entries: Vec<Value>) {
        intake::take_in(&self.server, entries);
    }

    /// The base URL, with any path prefix and no trailing slash.
    pub fn url(&self) -> &str {
        &self.server.registry.url
    }
}

pub async fn start(listen: SocketAddr, options: Options) -> io::Result<Running> {
    let listener = TcpListener::bind(listen).await?;
    let mut changes: Vec<&Change> = options.faults.iter().map(|fault| &fault.change).collect();
    let mut policy = Policy {
        retrieve: options.has_proposed_fault(),
        versions: options.has_proposed_fault(),
        ..Policy::default()
    };
    for variation in options.variations {
        match &variation.way {
            _ if !variation.is_legal_in(options.edition) => {}
            Way::Wrap(change) => changes.push(change),
            Way::Outside(change) => changes.insert(0, change),
            Way::Choose(choose) => choose(&mut policy),
        }
    }
    let registry = Registry {
        edition: options.edition,
        url: format!("http://{}{}", listener.local_addr()?, policy.prefix),
        token: options.token,
        peers: options.peers,
        policy,
        index: Default::default(),
    };

    let server = Arc::new(Wrapped {
        registry,
        changes,
        requests: AtomicUsize::new(0),
    });
    intake::take_in(&server, options.entries);
    if let Some(crawl) = options.crawl {
        tokio::spawn(intake::crawl(Arc::downgrade(&server), crawl));
    }
    let mutant = options.mutant.map(|mutant| Arc::new(Planted::new(mutant)));
    let router = Router::new()
        .fallback(handle)
        .with_state((Arc::clone(&server), mutant));
    let (stop, stopped) = oneshot::channel();
    let serving = axum::serve(listener, router).with_graceful_shutdown(async {
        // Nothing is ever sent: the wait ends when `Running` is dropped.
        stopped.await.unwrap_or_default()
    });
    tokio::spawn(serving.into_future());
    Ok(Running {
        server,
        _stop: stop,
    })
}

async fn handle(
    State((server, mutant)): State<(Arc<Wrapped>, Option<Arc<Planted>>)>,
    http: extract::Request,
) -> axum::response::Response {
    let (parts, body) = http.into_parts();
    let policy = &server.registry.policy;
    let segment = segment(&parts, policy);
    let route = segment.map_or_else(|| route(&parts, policy.prefix), |_| Route::Retrieve);
    let raw = to_bytes(body, MAX_BODY).await;
    let parsed = match &raw {
        _ if route == Route::List => Ok(parameters(parts.uri.query().unwrap_or_default())),
        _ if route == Route::Retrieve => Ok(json!({ SEGMENT: segment })),
        Ok(raw) => json::parse(raw).map_err(|error| format!("the body is not JSON: {error}")),
        Err(_) => Err(format!("the body is cut short or over {MAX_BODY} bytes")),
    };
    let request = Request {
        route,
        malformed: parsed.as_ref().err().cloned(),
        body: parsed.unwrap_or_default(),
        raw: raw.unwrap_or_default(),
        bearer: bearer(&parts),
        via: parts.headers.contains_key(VIA),
        user_agent: String::from_utf8_lossy(
            parts
                .headers
                .get(USER_AGENT)
                .map_or(&[], HeaderValue::as_bytes),
        )
        .into_owned(),
        turn: server.requests.fetch_add(1, Ordering::Relaxed),
        snapshot: None,
        held: server.registry.held(),
    };
    let next = Next {
        changes: &server.changes,
        registry: &server.registry,
    };
    let mut response = match mutant {
        Some(mutant) => mutant.answer(request, |it| next.run(it)).await,
        None => next.run(request).await,
    };
    if let Some(etag) = &response.etag
        && is_known(&parts, etag)
    {
        (response.status, response.wire) = (304, Wire::Text(String::new()));
    }
    encode(response)
}

fn route(parts: &Parts, prefix: &str) -> Route {
    match (parts.method.as_str(), parts.uri.path().strip_prefix(prefix)) {
        ("POST", Some("/search")) => Route::Search,
        ("POST", Some("/explore")) => Route::Explore,
        ("GET" | "HEAD", Some("/agents")) => Route::List,
        (_, Some("/search" | "/explore" | "/agents")) => Route::WrongMethod,
        _ => Route::Unknown,
    }
}

/// The identifier in the path of a Retrieve request, still percent-encoded.
fn segment<'a>(parts: &'a Parts, policy: &Policy) -> Option<&'a str> {
    let path = parts.uri.path().strip_prefix(policy.prefix)?;
    let served = policy.retrieve && matches!(parts.method.as_str(), "GET" | "HEAD");
    path.strip_prefix("/agents/").filter(|_| served)
}

/// Whether `If-None-Match` names this version (RFC 9110 §13.1.2).
fn is_known(parts: &Parts, etag: &str) -> bool {
    let lines = parts.headers.get_all(IF_NONE_MATCH).iter();
    let mut lines = lines.filter_map(|line| line.to_str().ok());
    lines.any(|line| line == "*" || line.contains(etag))
}

/// A query string as an object, so that List pages with the same code as Search.
fn parameters(query: &str) -> Value {
    url::form_urlencoded::parse(query.as_bytes())
        .filter(|(name, value)| !value.is_empty() || name == "pageSize")
        .map(|(name, value)| match value.parse::<i64>() {
            Ok(number) if name == "pageSize" => (name, Value::from(number)),
            _ => (name, Value::from(value)),
        })
        .collect()
}

fn bearer(parts: &Parts) -> Option<String> {
    let header = parts.headers.get(AUTHORIZATION)?.to_str().ok()?;
    let (scheme, token) = header.split_once(' ')?;
    scheme
        .eq_ignore_ascii_case("bearer")
        .then(|| token.trim().to_owned())
}

fn encode(response: Response) -> axum::response::Response {
    let mut http = axum::response::Response::new(match response.wire {
        Wire::Json => Body::from(response.body.to_string()),
        Wire::Text(text) => Body::from(text),
        Wire::Cut => Body::from_stream(stream::iter([Err::<String, _>("cut")])),
    });
    *http.status_mut() = StatusCode::from_u16(response.status).unwrap_or_default();
    let headers = http.headers_mut();
    headers.insert(
        CONTENT_TYPE,
        HeaderValue::from_static(response.content_type),
    );
    if let Some(Ok(etag)) = response.etag.map(HeaderValue::try_from) {
        headers.insert(ETAG, etag);
    }
    for (name, value) in response.headers {
        headers.insert(name, HeaderValue::from_static(value));
    }
    http
}
