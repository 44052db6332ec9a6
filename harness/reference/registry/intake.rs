//! How entries get into the registry: handed over, or crawled (ARD 0.91 §5.2).

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use serde_json::Value;
use time::OffsetDateTime;
use url::Url;

use super::change::{Change, Wrapped};
use crate::catalogue::Edition;
use crate::catalogue::fixtures::Trust;
use crate::discover::{self, Found};
use crate::record::TrustStatus;
use crate::rules::trust::signature::{self, Scheme, Sources};
use crate::rules::trust::{self, Alignment};
use crate::rules::urn;
use crate::transport::{Http, HttpOptions};

const CRAWL_PAUSE: Duration = Duration::from_millis(500);
/// A slow indexer takes this many steps, this far apart.
const SLOW_STEPS: usize = 4;
const SLOW_PAUSE: Duration = Duration::from_millis(200);

/// A page to crawl, with the well-known file of its origin.
#[derive(Clone)]
pub struct Crawl {
    pub page: Url,
    pub http: HttpOptions,
}

/// Replaces what the registry holds.
pub fn take_in(server: &Arc<Wrapped>, mut entries: Vec<Value>) {
    if server.registry.policy.versions {
        let own = super::versions::entries().into_iter();
        let own = Vec::from_iter(own.filter(|it| !entries.contains(it)));
        entries.splice(..0, own);
    }
    for change in &server.changes {
        if let Change::Intake(edit) = change {
            edit(&mut entries);
        }
    }
    keep_trusted(&mut entries, server.registry.edition);
    if !server.registry.policy.slow_indexing {
        return server.registry.hold(entries);
    }
    let server = Arc::clone(server);
    tokio::spawn(async move {
        for step in 1..=SLOW_STEPS {
            tokio::time::sleep(SLOW_PAUSE).await;
            let indexed = entries.iter().take(entries.len() * step / SLOW_STEPS);
            server.registry.hold(indexed.cloned().collect());
        }
    });
}

/// Crawls again and again while the server lives, since the site may come up later.
pub async fn crawl(server: Weak<Wrapped>, Crawl { page, http }: Crawl) {
    let mut held = Found::default();
    while let Some(server) = server.upgrade() {
        // A transport gives up on a site that is down, so each round needs its own.
        let mut found =
            discover::crawl(&page, server.registry.edition, &Http::new(http.clone())).await;
        if found != held && found != Found::default() {
            held = found.clone();
            for change in &server.changes {
                if let Change::Crawl(edit) = change {
                    edit(&mut found);
                }
            }
            take_in(&server, [found.in_page, found.well_known].concat());
        }
        drop(server);
        tokio::time::sleep(CRAWL_PAUSE).await;
    }
}

/// Drops each entry whose identity is misaligned or whose signature is wrong (ruling A57). The only
/// key that it knows is that of the fixtures.
fn keep_trusted(entries: &mut Vec<Value>, edition: Edition) {
    let key = Trust::load(edition).did_document.to_string().into_bytes();
    let sources = Sources {
        now: OffsetDateTime::now_utc(),
        documents: &HashMap::from([(Trust::DID_URL.to_owned(), key.into())]),
        svid: None,
        bundle: None,
    };
    entries.retain(|entry| {
        let manifest = &entry["trustManifest"];
        let domain = manifest["identity"].as_str().and_then(trust::domain);
        let publisher = entry["identifier"].as_str().and_then(urn::publisher);
        let misaligned = domain.zip(publisher).is_some_and(|(domain, publisher)| {
            trust::alignment(&domain, publisher) == Alignment::Unrelated
        });
        let forged = manifest["trustSchema"]["identifier"] == Scheme::ManifestSubject.to_string()
            && signature::verify(&entry.to_string(), Scheme::ManifestSubject, &sources).status
                == TrustStatus::Invalid;
        !misaligned && !forged
    });
}
