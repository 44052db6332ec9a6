//! A web site of fixed pages, over HTTP or HTTPS, that logs the paths requested.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::{ACCESS_CONTROL_ALLOW_ORIGIN, CONTENT_TYPE};
use axum::http::{StatusCode, Uri};
use axum::response::Response;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;

use super::task::{Task, lock, serve};

/// How many paths are logged, besides those of the pages.
const MAX_PATHS: usize = 1000;

#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Resource {
    pub status: u16,
    #[serde(rename = "type")]
    pub content_type: String,
    pub headers: BTreeMap<String, String>,
    /// A string is sent as it is, and any other value as JSON.
    pub body: Value,
    /// Whether any origin may read the page, if it is JSON.
    pub cors: bool,
}

impl Default for Resource {
    fn default() -> Self {
        Self::new("application/json", String::new())
    }
}

impl Resource {
    pub fn new(content_type: &str, body: String) -> Self {
        Self {
            status: 200,
            content_type: content_type.to_owned(),
            headers: BTreeMap::new(),
            body: body.into(),
            cors: true,
        }
    }

    /// Fails for a status or header that HTTP cannot carry.
    pub fn response(&self) -> axum::http::Result<Response> {
        let mut response = Response::builder()
            .status(self.status)
            .header(CONTENT_TYPE, &self.content_type);
        if self.cors && (self.content_type.contains("json") || !self.body.is_string()) {
            response = response.header(ACCESS_CONTROL_ALLOW_ORIGIN, "*");
        }
        for (name, value) in &self.headers {
            response = response.header(name, value);
        }
        response.body(Body::from(match &self.body {
            Value::String(text) => text.clone(),
            value => value.to_string(),
        }))
    }
}

/// Serves until it is dropped.
pub struct Site {
    shared: Arc<Shared>,
    _task: Task,
}

struct Shared {
    pages: BTreeMap<String, Resource>,
    fallback: Option<Resource>,
    requests: Mutex<Vec<String>>,
}

impl Shared {
    fn log(&self, path: &str) {
        let mut requests = lock(&self.requests);
        let has_room = requests.len() < MAX_PATHS || self.pages.contains_key(path);
        if has_room && !requests.iter().any(|known| known == path) {
            requests.push(path.to_owned());
        }
    }
}

impl Site {
    /// `pages` go by their path. Any other path gets `fallback`, or else 404.
    pub fn serve(
        listener: TcpListener,
        tls: Option<TlsAcceptor>,
        pages: BTreeMap<String, Resource>,
        fallback: Option<Resource>,
    ) -> Self {
        let shared = Arc::new(Shared {
            pages,
            fallback,
            requests: Mutex::default(),
        });
        let router = Router::new()
            .fallback(handle)
            .with_state(Arc::clone(&shared));
        let _task = serve(listener, tls, router);
        Self { shared, _task }
    }

    /// The paths asked for so far, in order and each once.
    pub fn requests(&self) -> Vec<String> {
        lock(&self.shared.requests).clone()
    }

    pub fn was_fetched(&self, path: &str) -> bool {
        lock(&self.shared.requests)
            .iter()
            .any(|asked| asked == path)
    }
}

async fn handle(State(shared): State<Arc<Shared>>, uri: Uri) -> Result<Response, StatusCode> {
    shared.log(uri.path());
    let page = shared.pages.get(uri.path()).or(shared.fallback.as_ref());
    page.ok_or(StatusCode::NOT_FOUND)?
        .response()
        .map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
}
