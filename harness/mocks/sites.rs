//! Serves the site and the DNS records of a discovery vector on loopback (vectors/discovery.md).

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};
use tokio::net::TcpListener;
use url::Url;

use super::authority::Authority;
use super::dns;
use super::site::{Resource, Site};

#[derive(Clone, Serialize, Deserialize)]
pub struct SiteSpec {
    pub pages: BTreeMap<String, Resource>,
    pub fallback: Option<Resource>,
    #[serde(default)]
    pub dns: Vec<dns::Record>,
    /// True when it is left out.
    pub https: Option<bool>,
}

/// Serves until it is dropped.
pub struct Staged {
    pub origin: Url,
    pub address: SocketAddr,
    pub dns: SocketAddr,
    site: Site,
    _names: dns::Server,
}

impl Staged {
    /// The paths asked for so far, in order.
    pub fn requests(&self) -> Vec<String> {
        self.site.requests()
    }
}

pub async fn stage(site: &SiteSpec, host: &str, authority: &Authority) -> Result<Staged> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let address = listener.local_addr()?;
    let (scheme, tls) = match site.https {
        Some(false) => ("http", None),
        _ => ("https", Some(authority.acceptor(vec![host.to_owned()])?)),
    };
    let origin = format!("{scheme}://{host}:{}", address.port());
    let filled = serde_json::to_string(site)?
        .replace("<origin>", &origin)
        .replace("<host>", host);
    let site: SiteSpec = serde_json::from_str(&filled)?;
    for page in site.pages.values().chain(&site.fallback) {
        page.response().context("a page cannot be sent over HTTP")?;
    }
    let names = dns::Server::start(&site.dns).await?;
    Ok(Staged {
        origin: origin.parse()?,
        address,
        dns: names.address,
        site: Site::serve(listener, tls, site.pages, site.fallback),
        _names: names,
    })
}
