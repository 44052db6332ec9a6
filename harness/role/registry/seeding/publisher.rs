//! The fixture publisher: the well-known file, and a page with one embedded entry (ruling A29).

use std::collections::BTreeMap;
use std::net::SocketAddr;

use anyhow::{Context as _, Result};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use url::Url;

use super::probes;
use crate::catalogue::fixtures::Trust;
use crate::catalogue::{Domain, Edition, fixtures};
use crate::mocks::authority::Authority;
use crate::mocks::site::{Resource, Site};
use crate::rules::context::BASE_URL;

pub const PAGE: &str = "/";

/// A socket that is bound but serves nothing yet.
pub struct FixturePublisher {
    listener: TcpListener,
    /// Where the registry reaches it.
    pub url: Url,
    pub authority: Option<Authority>,
}

/// Entries that only this run has, so that an earlier crawl proves nothing.
pub struct Canaries {
    pub in_manifest: Value,
    pub in_page: Value,
}

impl Canaries {
    pub fn new(word: &str, edition: Edition, domain: &Domain) -> Self {
        let canary = |suffix| domain.value(&canary(&format!("{word}{suffix}"), edition));
        let mut in_page = canary("p");
        in_page["@context"] = json!(BASE_URL);
        Self {
            in_manifest: canary("m"),
            in_page,
        }
    }
}

impl FixturePublisher {
    /// An `https` URL brings a throw-away authority with it.
    pub async fn bind(listen: SocketAddr, url: Option<Url>) -> Result<Self> {
        let listener = TcpListener::bind(listen)
            .await
            .with_context(|| format!("cannot listen on {listen}"))?;
        let mut url = url.map_or_else(|| Url::parse(&format!("http://{listen}")), Ok)?;
        if url.port() == Some(0) {
            let _ = url.set_port(Some(listener.local_addr()?.port()));
        }
        let authority = (url.scheme() == "https").then(Authority::new).transpose()?;
        Ok(Self {
            listener,
            url,
            authority,
        })
    }

    /// Serves `entries` as the manifest, and `in_page` in the page.
    pub fn publish(
        self,
        entries: &[Value],
        in_page: &Value,
        trust: &Trust,
        edition: Edition,
    ) -> Result<Site> {
        let html = format!(
            "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<title>ARD fixtures</title>\n\
             <script type=\"application/ld+json\">{in_page}</script>\n</head>\n<body></body>\n</html>\n"
        );
        let pages = BTreeMap::from([
            (
                edition.traits().well_known_path.clone(),
                Resource::new("application/json", fixtures::manifest(entries)),
            ),
            (
                Trust::DID_PATH.to_owned(),
                Resource::new("application/json", trust.did_document.to_string()),
            ),
            (
                PAGE.to_owned(),
                Resource::new("text/html; charset=utf-8", html),
            ),
        ]);
        let host = self
            .url
            .host_str()
            .unwrap_or_default()
            .trim_matches(['[', ']'])
            .to_owned();
        let tls = self
            .authority
            .map(|authority| authority.acceptor(vec![host]))
            .transpose()?;
        Ok(Site::serve(self.listener, tls, pages, None))
    }
}

fn canary(word: &str, edition: Edition) -> Value {
    let mut entry = probes::entry(&fixtures::spelled(
        &format!("urn:air:{}:ard-canary-{word}", fixtures::CANARY),
        edition,
    ));
    entry["displayName"] = json!(format!("Canary {word}"));
    entry["representativeQueries"] = json!([format!("canary {word}"), word]);
    entry
}
