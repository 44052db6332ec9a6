//! The way to an origin: its proxy or its address, its client certificate, and its connections.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use reqwest::Client;
use reqwest::header::{ACCEPT_ENCODING, HeaderMap, HeaderValue};
use rustls::sign::CertifiedKey;
use url::{Origin, Url};

use super::options::HttpOptions;
use crate::record::Request;
use crate::transport::address::PublicOnly;
use crate::transport::proxy::Proxy;
use crate::transport::tls::{self, Offer, Verifier};
use crate::transport::{coding, lock};

/// About what we take over HTTP/1.1. hyper's own limit for HTTP/2 is 16 KiB.
const MAX_HEADERS: u32 = 400 << 10;

pub struct Routes {
    verifier: Arc<Verifier>,
    /// By origin, `public_only` and `is_named`.
    known: Mutex<HashMap<(Origin, bool, bool), Arc<Route>>>,
}

pub struct Route {
    pub proxy: Option<Proxy>,
    pub pin: Option<(String, SocketAddr)>,
    pub identity: Option<Arc<CertifiedKey>>,
    /// Whether the user named this origin, so that a client certificate would go to it.
    pub is_named: bool,
    public_only: bool,
    verifier: Arc<Verifier>,
    asked_for_certificate: Arc<AtomicBool>,
    answered: AtomicBool,
    /// The usual one, and one without HTTP/2.
    clients: [OnceLock<Result<Client, String>>; 2],
}

impl Routes {
    pub fn new(options: &HttpOptions) -> Self {
        Self {
            verifier: Arc::new(Verifier::new(options.authorities.clone())),
            known: Mutex::default(),
        }
    }

    /// `is_first` says that no redirect chose the origin.
    pub fn to(
        &self,
        url: &Url,
        options: &HttpOptions,
        public_only: bool,
        is_first: bool,
    ) -> Result<Arc<Route>, String> {
        let is_named = is_first && options.credentials.is_for(url);
        let key = (url.origin(), public_only, is_named);
        let mut known = lock(&self.known);
        if let Some(route) = known.get(&key) {
            return Ok(route.clone());
        }
        let pins = options.resolve.iter();
        let mut pins = pins.filter(|(host, _)| url.host_str() == Some(host));
        let is_pinned = pins.clone().next().is_some();
        let proxy = options.proxies.choose(url, is_pinned)?.cloned();
        let pin = pins.find(|(_, address)| url.port_or_known_default() == Some(address.port()));
        let identity = options.credentials.identity.clone();
        let identity = identity.filter(|_| is_named && url.scheme() == "https");
        // reqwest has one TLS setting for the proxy and for the server behind it.
        if let Some(proxy) = (proxy.as_ref()).filter(|it| it.speaks_tls() && identity.is_some()) {
            return Err(format!(
                "{proxy} could ask for --client-cert, which is for the target alone; \
                 give an http:// proxy with --proxy"
            ));
        }
        let route = Route {
            pin: pin.filter(|_| proxy.is_none()).cloned(),
            proxy,
            identity,
            is_named,
            public_only,
            verifier: self.verifier.clone(),
            asked_for_certificate: Arc::default(),
            answered: AtomicBool::default(),
            clients: Default::default(),
        };
        Ok(known.entry(key).or_insert(Arc::new(route)).clone())
    }
}

impl Route {
    pub fn client(&self, only_http1: bool) -> Result<&Client, String> {
        let build = || self.build(only_http1).map_err(|error| format!("{error:#}"));
        let client = self.clients[usize::from(only_http1)].get_or_init(build);
        client.as_ref().map_err(String::clone)
    }

    fn build(&self, only_http1: bool) -> anyhow::Result<Client> {
        let offer = Offer {
            identity: self.identity.clone(),
            asked: self.asked_for_certificate.clone(),
        };
        let accepted = HeaderValue::from_static(coding::ACCEPTED);
        let builder = tls::builder(self.verifier.clone(), offer, only_http1)?
            .default_headers(HeaderMap::from_iter([(ACCEPT_ENCODING, accepted)]))
            .user_agent(Request::USER_AGENT)
            .http2_max_header_list_size(MAX_HEADERS);
        let builder = match (&self.proxy, &self.pin) {
            (Some(proxy), _) => builder.proxy(proxy.for_client()?),
            (_, Some((host, address))) => builder.resolve(host, *address),
            _ if self.public_only => builder.dns_resolver(Arc::new(PublicOnly)),
            _ => builder,
        };
        Ok(builder.build()?)
    }

    pub fn was_asked_for_certificate(&self) -> bool {
        self.asked_for_certificate.load(Ordering::Relaxed)
    }

    /// Whether the origin itself has ever answered.
    pub fn has_answered(&self) -> bool {
        self.answered.load(Ordering::Relaxed)
    }

    pub fn note_answer(&self) {
        self.answered.store(true, Ordering::Relaxed);
    }
}
