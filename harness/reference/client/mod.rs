//! A correct consumer, as an adapter: our resolver, and a small search client.

mod faults;

use std::io;
use std::path::PathBuf;

use anyhow::{Context as _, Result, anyhow};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::runtime::Handle;
use tokio::task::block_in_place;
use url::Url;

use self::faults::FaultyTransport;
pub use self::faults::{CLIENT_FAULTS, ClientFault};
use crate::catalogue::Edition;
use crate::discover;
use crate::record::{Body, Request};
use crate::rules::json;
use crate::transport::adapter::{Adapter, Answer, Hello, Operation};
use crate::transport::{Caller, Http, HttpOptions, Transport, tls};

const OPERATIONS: [Operation; 2] = [Operation::Resolve, Operation::Browse];

pub struct Client {
    /// A PEM file of authorities to trust.
    authority: Option<PathBuf>,
    fault: Option<&'static ClientFault>,
    edition: Edition,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Browse {
    registry: String,
    text: String,
    pages: usize,
    follow_referrals: bool,
}

impl Client {
    /// It has to be asked from within a multi-threaded runtime.
    pub fn new(authority: Option<PathBuf>, fault: Option<&'static ClientFault>) -> Self {
        Self {
            authority,
            fault,
            edition: Edition::default(),
        }
    }

    /// One adapter with this client's operations and those of `other`.
    pub fn beside(self, other: &mut dyn Adapter) -> impl Adapter {
        Both(self, other)
    }

    fn transport(&self) -> io::Result<FaultyTransport> {
        let mut options = HttpOptions::default();
        if let Some(path) = &self.authority {
            options.authorities = tls::certificates(&std::fs::read(path)?);
        }
        Ok(FaultyTransport(Http::new(options), self.fault))
    }
}

impl Adapter for Client {
    fn hello(&mut self, edition: Edition) -> io::Result<Hello> {
        self.edition = edition;
        let version = env!("CARGO_PKG_VERSION");
        Ok(Hello::consumer("reference client", version, &OPERATIONS))
    }

    fn answer(&mut self, operation: Operation, input: &[u8]) -> io::Result<Answer> {
        let transport = self.transport()?;
        let answering = async {
            Ok(match operation {
                Operation::Resolve => {
                    let input: Value = serde_json::from_slice(input)?;
                    let start = Url::parse(input["url"].as_str().unwrap_or_default());
                    let start = start.map_err(io::Error::other)?;
                    let options = discover::Options::default();
                    let found = discover::resolve(&start, self.edition, &options, &transport).await;
                    Answer::parsed(json!({"entries": found.entries()}))
                }
                Operation::Browse => {
                    let browse: Browse = serde_json::from_slice(input)?;
                    let found = browse.run(&transport).await;
                    found.map_or_else(Answer::invalid, Answer::parsed)
                }
                _ => Answer::unsupported(),
            })
        };
        block_in_place(|| Handle::current().block_on(answering))
    }
}

impl Browse {
    async fn run(&self, transport: &dyn Transport) -> Result<Value> {
        let endpoint = format!("{}/search", self.registry.trim_end_matches('/'));
        let mut pages = self
            .walk(&endpoint, self.follow_referrals, transport)
            .await?;
        if self.follow_referrals {
            for referral in items(&pages, "referrals") {
                let url = referral["url"].as_str().context("a referral has no url")?;
                pages.extend(self.walk(url, false, transport).await?);
            }
        }
        Ok(json!({"results": items(&pages, "results")}))
    }

    async fn walk(&self, url: &str, refer: bool, transport: &dyn Transport) -> Result<Vec<Value>> {
        let federation = if refer { "referrals" } else { "none" };
        let mut body = json!({"query": {"text": self.text}, "federation": federation});
        let mut pages = Vec::new();
        while pages.len() < self.pages {
            let request = Request {
                method: "POST".to_owned(),
                url: url.to_owned(),
                headers: vec![("content-type".to_owned(), "application/json".to_owned())],
                body: Some(Body(body.to_string().into_bytes())),
            };
            let sent = transport.send("browse".to_owned(), request, Caller::User);
            let page = json::parse(&sent.await.last.document().map_err(|why| anyhow!(why))?)?;
            body["pageToken"] = page["pageToken"].clone();
            pages.push(page);
            if body["pageToken"].as_str().is_none_or(str::is_empty) {
                break;
            }
        }
        Ok(pages)
    }
}

fn items(pages: &[Value], member: &str) -> Vec<Value> {
    let arrays = pages.iter().filter_map(|page| page[member].as_array());
    arrays.flatten().cloned().collect()
}

struct Both<'a>(Client, &'a mut dyn Adapter);

impl Adapter for Both<'_> {
    fn hello(&mut self, edition: Edition) -> io::Result<Hello> {
        let mut hello = self.1.hello(edition)?;
        hello.operations.extend(self.0.hello(edition)?.operations);
        Ok(hello)
    }

    fn answer(&mut self, operation: Operation, input: &[u8]) -> io::Result<Answer> {
        if OPERATIONS.contains(&operation) {
            self.0.answer(operation, input)
        } else {
            self.1.answer(operation, input)
        }
    }
}
