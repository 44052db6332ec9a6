//! A web site of fixed pages, over HTTP or HTTPS, that notes what was asked of it.

use std::collections::BTreeMap;
use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Router;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::{ACCESS_CONTROL_ALLOW_ORIGIN, CONTENT_TYPE};
use axum::http::{StatusCode, Uri};
use axum::response::Response;
use axum::serve::Listener;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{JoinHandle, JoinSet};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

/// How many paths are noted, besides those of the pages.
const MAX_PATHS: usize = 1000;

#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Page {
    pub status: u16,
    #[serde(rename = "type")]
    pub content_type: String,
    pub headers: BTreeMap<String, String>,
    /// A string is sent as it is, and any other value as JSON.
    pub body: Value,
    /// Whether any origin may read the page, if it is JSON.
    pub cors: bool,
}

impl Default for Page {
    fn default() -> Self {
        Self::new("application/json", String::new())
    }
}

impl Page {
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
    serving: JoinHandle<io::Result<()>>,
}

struct Shared {
    pages: BTreeMap<String, Page>,
    fallback: Option<Page>,
    requests: Mutex<Vec<String>>,
}

impl Shared {
    fn requests(&self) -> MutexGuard<'_, Vec<String>> {
        self.requests.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, path: &str) {
        let mut requests = self.requests();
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
        pages: BTreeMap<String, Page>,
        fallback: Option<Page>,
    ) -> Self {
        let shared = Arc::new(Shared {
            pages,
            fallback,
            requests: Mutex::default(),
        });
        let router = Router::new()
            .fallback(handle)
            .with_state(Arc::clone(&shared));
        let serving = serve(listener, tls, router);
        Self { shared, serving }
    }

    /// The paths asked for so far, in order and each once.
    pub fn requests(&self) -> Vec<String> {
        self.shared.requests().clone()
    }

    pub fn was_fetched(&self, path: &str) -> bool {
        self.shared.requests().iter().any(|asked| asked == path)
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.serving.abort();
    }
}

pub(super) fn serve(
    listener: TcpListener,
    tls: Option<TlsAcceptor>,
    router: Router,
) -> JoinHandle<io::Result<()>> {
    match tls {
        None => tokio::spawn(axum::serve(listener, router).into_future()),
        Some(acceptor) => {
            let listener = TlsListener {
                listener,
                acceptor,
                handshakes: JoinSet::new(),
            };
            tokio::spawn(axum::serve(listener, router).into_future())
        }
    }
}

async fn handle(State(shared): State<Arc<Shared>>, uri: Uri) -> Result<Response, StatusCode> {
    shared.note(uri.path());
    let page = shared.pages.get(uri.path()).or(shared.fallback.as_ref());
    page.ok_or(StatusCode::NOT_FOUND)?
        .response()
        .map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
}

/// Shakes hands side by side, so that a client that stalls keeps no other out.
struct TlsListener {
    listener: TcpListener,
    acceptor: TlsAcceptor,
    handshakes: JoinSet<io::Result<(TlsStream<TcpStream>, SocketAddr)>>,
}

impl Listener for TlsListener {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, Self::Addr) {
        loop {
            tokio::select! {
                (stream, peer) = Listener::accept(&mut self.listener) => {
                    let handshake = self.acceptor.accept(stream);
                    self.handshakes.spawn(async move { Ok((handshake.await?, peer)) });
                }
                Some(done) = self.handshakes.join_next() => {
                    if let Ok(Ok(connection)) = done {
                        return connection;
                    }
                }
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }
}
