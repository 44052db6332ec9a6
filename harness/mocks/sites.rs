//! Reads the discovery vectors, and stages the site of one on loopback (vectors/discovery.md).

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};
use tokio::net::TcpListener;
use url::Url;

use super::authority::Authority;
use super::dns;
use super::site::{Page, Site};
use crate::catalogue::{Editions, Req, data};
use crate::rules::json;

const SCHEMA: &str = "vectors/discovery.schema.json";

#[derive(Deserialize)]
struct File {
    vectors: Vec<Vector>,
}

/// What `publisher` has to say of the site is left out: only its test reads that.
#[derive(Clone, Deserialize)]
pub struct Vector {
    pub id: String,
    pub description: String,
    pub editions: Editions,
    pub site: SiteSpec,
    pub client: Option<Client>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SiteSpec {
    pub pages: BTreeMap<String, Page>,
    pub fallback: Option<Page>,
    #[serde(default)]
    pub dns: Vec<dns::Record>,
    /// True when it is left out.
    pub https: Option<bool>,
}

/// What a consumer has to do at the site. A miss breaks `requirement`.
#[derive(Clone, Deserialize)]
pub struct Client {
    pub requirement: Req,
    pub given: Given,
    pub entries: Vec<String>,
    pub requests: Vec<String>,
    /// A client that does not request this either has no use for the mechanism.
    pub control: Option<String>,
}

/// Where a consumer starts: at the site as a whole, or at its page `/`.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Given {
    Origin,
    Page,
}

/// A test holds these against the schema, so that a run need not.
pub fn built_in() -> Result<Vec<Vector>> {
    let mut vectors = Vec::new();
    for file in data::files("vectors/discovery") {
        let read: File = serde_json::from_slice(file.bytes).context(file.path)?;
        vectors.extend(read.vectors);
    }
    Ok(vectors)
}

pub fn parse(bytes: &[u8]) -> Result<Vec<Vector>> {
    let file = json::parse(bytes)?;
    data::conform(&file, SCHEMA)?;
    Ok(File::deserialize(&file)?.vectors)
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

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_vector_fits_the_schema_and_has_its_own_id() {
        let mut ids = HashSet::new();
        for file in data::files("vectors/discovery") {
            for vector in parse(file.bytes).context(file.path).unwrap() {
                assert!(ids.insert(vector.id.clone()), "{}", vector.id);
                let Some(client) = vector.client else {
                    continue;
                };
                for path in client.requests {
                    assert!(vector.site.pages.contains_key(&path), "{}", vector.id);
                }
            }
        }
        assert_eq!(ids.len(), built_in().unwrap().len());
    }
}
