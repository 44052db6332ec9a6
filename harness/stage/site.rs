//! A web site of fixed pages, over HTTP or HTTPS, that notes which of them were fetched.

use std::collections::{HashMap, HashSet};
use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, PoisonError};

use axum::Router;
use axum::extract::State;
use axum::http::header::{ACCESS_CONTROL_ALLOW_ORIGIN, CONTENT_TYPE};
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse as _, Response};
use axum::serve::Listener;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{JoinHandle, JoinSet};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

pub struct Page {
    pub content_type: &'static str,
    pub body: String,
}

/// Serves until it is dropped.
pub struct Site {
    shared: Arc<Shared>,
    serving: JoinHandle<io::Result<()>>,
}

struct Shared {
    pages: HashMap<&'static str, Page>,
    fetched: Mutex<HashSet<&'static str>>,
}

impl Site {
    /// `pages` go by their path.
    pub fn serve(
        listener: TcpListener,
        tls: Option<TlsAcceptor>,
        pages: HashMap<&'static str, Page>,
    ) -> Self {
        let shared = Arc::new(Shared {
            pages,
            fetched: Mutex::default(),
        });
        let router = Router::new()
            .fallback(handle)
            .with_state(Arc::clone(&shared));
        let serving = match tls {
            None => tokio::spawn(axum::serve(listener, router).into_future()),
            Some(acceptor) => {
                let listener = TlsListener {
                    listener,
                    acceptor,
                    handshakes: JoinSet::new(),
                };
                tokio::spawn(axum::serve(listener, router).into_future())
            }
        };
        Self { shared, serving }
    }

    pub fn was_fetched(&self, path: &str) -> bool {
        self.shared
            .fetched
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .contains(path)
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.serving.abort();
    }
}

async fn handle(State(shared): State<Arc<Shared>>, uri: Uri) -> Response {
    let Some((path, page)) = shared.pages.get_key_value(uri.path()) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    shared
        .fetched
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .insert(path);
    let headers = [
        (CONTENT_TYPE, page.content_type),
        (ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
    ];
    (headers, page.body.clone()).into_response()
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
