//! What the user can set for HTTP.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use crate::transport::tls::Certificate;
use crate::transport::{Credentials, Proxies, Quota, Rate};

pub const MAX_REDIRECTS: usize = 10;

#[derive(Clone)]
pub struct HttpOptions {
    pub credentials: Credentials,
    /// Trusted beside the system's roots.
    pub authorities: Vec<Certificate>,
    /// The address to connect to for a host, when a URL has that host and the address's port.
    pub resolve: Vec<(String, SocketAddr)>,
    pub proxies: Proxies,
    /// For one request, with its redirects and its whole body.
    pub timeout: Duration,
    /// How long one request sits out a rate limit.
    pub max_wait: Duration,
    /// In bytes, after decompression.
    pub max_body: usize,
    pub max_redirects: usize,
    /// Whether the body of an event stream, which may never end, is left unread.
    pub skips_streams: bool,
    /// These two are shared by every transport that is made from these options.
    pub quota: Arc<Quota>,
    pub rate: Arc<Rate>,
}

impl Default for HttpOptions {
    /// For our own servers on loopback.
    fn default() -> Self {
        Self {
            credentials: Credentials::default(),
            authorities: Vec::new(),
            resolve: Vec::new(),
            proxies: Proxies::default(),
            timeout: Duration::from_secs(30),
            max_wait: Duration::ZERO,
            max_body: 16 << 20,
            max_redirects: MAX_REDIRECTS,
            skips_streams: false,
            quota: Arc::new(Quota::unlimited()),
            rate: Arc::default(),
        }
    }
}
