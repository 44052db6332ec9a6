//! What the mock servers share: a task that serves until it is dropped, and a lock for their logs.

use std::io;
use std::net::SocketAddr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use axum::Router;
use axum::serve::Listener;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

/// A `JoinSet` aborts its tasks when it is dropped.
pub type Task = JoinSet<io::Result<()>>;

pub fn serve(listener: TcpListener, tls: Option<TlsAcceptor>, router: Router) -> Task {
    let Some(acceptor) = tls else {
        return Task::from_iter([axum::serve(listener, router).into_future()]);
    };
    let listener = TlsListener {
        listener,
        acceptor,
        handshakes: JoinSet::new(),
    };
    Task::from_iter([axum::serve(listener, router).into_future()])
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs TLS handshakes concurrently, so that a client that stalls blocks no other.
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
