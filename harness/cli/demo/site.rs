//! The site that `demo` judges. It advertises in every way, so that every rule has something to see.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::catalogue::{data, fixtures};
use crate::mocks::authority::Authority;
use crate::mocks::sites;
use crate::record::Record;
use crate::role::publisher;
use crate::role::trust::{TrustInputs, Verifier};
use crate::rules::context::BASE_URL;
use crate::rules::trust::signature::Scheme;
use crate::runner::Run;
use crate::transport::{Fetcher, Http, HttpOptions, Playback, tls};

const HOST: &str = "site.test";

/// `vectors/fixtures/README.md` describes it.
#[derive(Deserialize)]
struct Showcase {
    manifest: Value,
    card: String,
    documents: HashMap<String, String>,
}

pub async fn judge(run: Run) -> Result<Record> {
    let edition = run.plan.edition;
    let path = &edition.traits().well_known_path;
    let showcase: Showcase = data::json("vectors/fixtures/demo.json");
    let prefix = fixtures::spelled("urn:air:", edition);
    let more = showcase.manifest.to_string().replace("urn:air:", &prefix);
    let rel = &edition.traits().link_relation;
    let head = if edition.traits().json_ld {
        let mut embedded = showcase.manifest["entries"][1].clone();
        embedded["@context"] = BASE_URL.into();
        format!("<link rel={rel} href={path}><script type=application/ld+json>{embedded}</script>")
    } else {
        format!("<link rel={rel} href={path}>")
    };
    let site = serde_json::from_value(json!({"pages": {
        "/.well-known/ard.json": {"body": more},
        "/.well-known/ai-catalog.json": {"body": more},
        "/berths.json": {"body": showcase.card},
        "/mirror.json": {"body": more},
        "/": {"type": "text/html", "body": format!("<!doctype html><title>Demo</title>{head}")},
        "/robots.txt": {"type": "text/plain", "body": "Agentmap: <origin>/mirror.json\n"},
    }}))?;
    let authority = Authority::new()?;
    let staged = sites::stage(&site, HOST, &authority).await?;
    let http = Http::new(HttpOptions {
        authorities: tls::certificates(authority.pem().as_bytes()),
        resolve: vec![(HOST.to_owned(), staged.address)],
        ..HttpOptions::default()
    });
    let documents = showcase.documents.into_iter();
    let material = TrustInputs {
        now: run.plan.started_at,
        documents: documents
            .map(|(url, text)| (url, text.into_bytes().into()))
            .collect(),
        svid: None,
        bundle: None,
    };
    let mut options = publisher::Options::new(staged.origin.clone());
    options.dns_server = Some(staged.dns);
    options.check_urls = true;
    // Each document that the entries name is given, so this is never asked.
    let fetcher = Fetcher::through(Arc::new(Playback::new(&[], &[])));
    options.verifier = Verifier::new(Some(Scheme::ManifestBasic), material, Some(fetcher));
    publisher::run(run, options, &http).await
}
