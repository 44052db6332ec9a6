//! Asks the configured peers (ARD 0.91 §5.4). A peer that fails is left out (ruling A51).

use std::sync::LazyLock;
use std::time::Duration;

use futures_util::future::join_all;
use reqwest::Client;
use reqwest::header::{CONTENT_TYPE, VIA};
use serde_json::{Value, json};

use super::message::Request;
use super::paging::MAX_SIZE;
use super::state::Registry;
use super::value::{elements, retain, set, text};
use crate::catalogue::fixtures::spelled;
use crate::rules::{json, urn};
use crate::transport::tls;

/// How many pages of one peer are merged.
const MAX_PAGES: usize = 5;
const MAX_BODY: usize = 16 << 20;

static CLIENT: LazyLock<Option<Client>> = LazyLock::new(|| tls::client().ok());

/// The request that is sent to each peer.
pub struct PeerRequest {
    pub endpoint: &'static str,
    pub body: Value,
    /// The time allowed for all the pages of one peer.
    pub deadline: Duration,
    /// Whether to send a `Via` header.
    pub via: bool,
    pub pages: usize,
    pub bearer: Option<String>,
}

impl PeerRequest {
    /// `none` keeps a peer from asking its own peers, so no query can loop.
    pub fn of(request: &Request) -> Self {
        let mut query = request.body["query"].clone();
        retain(&mut query, |key, _| {
            ["@context", "text", "filter"].contains(&key)
        });
        Self {
            endpoint: "search",
            body: json!({"query": query, "federation": "none", "pageSize": MAX_SIZE}),
            deadline: Duration::from_secs(2),
            via: false,
            pages: MAX_PAGES,
            bearer: None,
        }
    }

    /// The well-formed results of every peer, in the order of the peers.
    pub async fn ask(&self, registry: &Registry) -> Vec<Value> {
        let answers = registry.peers.iter().map(|peer| async move {
            let walk = self.walk(CLIENT.as_ref()?, peer);
            tokio::time::timeout(self.deadline, walk).await.ok()?
        });
        let results = join_all(answers).await.into_iter().flatten().flatten();
        results
            .filter(|result| is_sound(result, registry))
            .collect()
    }

    async fn walk(&self, client: &Client, peer: &str) -> Option<Vec<Value>> {
        let url = format!("{}/{}", peer.trim_end_matches('/'), self.endpoint);
        let (mut body, mut results) = (self.body.clone(), Vec::new());
        for _ in 0..self.pages {
            let page = self.fetch(client, &url, &body).await?;
            results.extend_from_slice(elements(&page["results"]));
            match text(&page["pageToken"]) {
                "" => break,
                token => set(&mut body, "pageToken", token),
            }
        }
        Some(results)
    }

    async fn fetch(&self, client: &Client, url: &str, body: &Value) -> Option<Value> {
        let mut request = client.post(url).header(CONTENT_TYPE, "application/json");
        if self.via {
            request = request.header(VIA, "1.1 reference");
        }
        if let Some(token) = &self.bearer {
            request = request.bearer_auth(token);
        }
        let response = request.body(body.to_string()).send().await.ok()?;
        let mut response = response.error_for_status().ok()?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.ok()? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_BODY {
                return None;
            }
        }
        json::parse(&bytes).ok()
    }
}

/// What the peers add to a search under `auto`.
pub async fn results(registry: &Registry, request: &Request) -> Vec<Value> {
    let mut peer_request = PeerRequest::of(request);
    if registry.policy.hop_guard {
        if request.via {
            return Vec::new();
        }
        peer_request.via = true;
        set(&mut peer_request.body, "federation", "auto");
    }
    let mut results = peer_request.ask(registry).await;
    if registry.policy.merge_by_rank {
        for (rank, result) in results.iter_mut().enumerate() {
            set(result, "score", 100 / (rank + 2));
        }
    }
    results
}

fn is_sound(result: &Value, registry: &Registry) -> bool {
    let identifier = text(&result["identifier"]);
    let prefix = spelled("urn:air:", registry.edition);
    let name = identifier.strip_prefix(&prefix);
    let score = result["score"].as_f64();
    name.is_some_and(|name| urn::publisher(&format!("urn:air:{name}")).is_some())
        && score.is_some_and(|score| (0.0..=100.0).contains(&score) && score.fract() == 0.0)
        && url::Url::parse(text(&result["source"])).is_ok()
        && (result.get("url").is_none() || result.get("data").is_none())
}
