//! The site that `demo` judges. It advertises in every way, so that every rule has something to see.

use std::collections::HashMap;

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
use crate::transport::{Http, HttpOptions, tls};

const HOST: &str = "site.test";

/// `vectors/fixtures/README.md` describes it.
#[derive(Deserialize)]
struct Showcase {
    manifest: Value,
    documents: HashMap<String, String>,
}

/// `manifest` is the site's well-known file.
pub async fn judge(run: Run, manifest: &str) -> Result<Record> {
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
        path: {"body": manifest},
        "/more.json": {"body": more},
        "/mirror.json": {"body": more},
        "/": {"type": "text/html", "body": format!("<!doctype html><title>Demo</title>{head}")},
        "/robots.txt": {"type": "text/plain", "body": "Agentmap: <origin>/more.json\nAgentmap: <origin>/mirror.json\n"},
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
    options.verifier = Verifier::new(Some(Scheme::ManifestBasic), material, None);
    publisher::run(run, options, &http).await
}
