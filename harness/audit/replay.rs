//! Runs a record's role again, with the record in place of the target, the clock and the files.
//!
//! The options come from the settings that the record shows, so that those cannot misstate them.

use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use indicatif::ProgressBar;
use time::OffsetDateTime;
use url::Url;

use crate::discover::Follow;
use crate::record::{Profile, Record};
use crate::role::manifest::{self, Kept};
use crate::role::registry::{self, seeding::Seeding};
use crate::role::trust::Verifier;
use crate::role::{Suite, publisher};
use crate::rules::signature::Scheme;
use crate::run::{Plan, Run, Selection};
use crate::target::{Playback, Transport, Witness};

/// The flags whose input a manifest's or a publisher's record does not keep in full.
const UNKEPT: [&str; 4] = ["document", "svid", "fetch", "registries"];

/// Why a record of this kind cannot be judged again.
pub fn obstacle(record: &Record) -> Option<String> {
    match record.profile {
        Profile::BlackBox | Profile::Seeded | Profile::Federated => None,
        Profile::Manifest | Profile::Publisher => {
            if let Some(flag) = UNKEPT.into_iter().find(|flag| record.has(flag)) {
                return Some(format!("it does not keep all that --{flag} brought in"));
            }
            let witness = Witness::replaying(record.witnessed.clone());
            let kept: Vec<Kept> = witness.see(manifest::DOCUMENTS, Vec::new);
            if record.profile == Profile::Manifest && kept.is_empty() {
                return Some("it does not say which documents were read".to_owned());
            }
            kept.iter().find_map(Kept::lack)
        }
        profile => Some(format!(
            "a {profile} record does not keep all that its run saw"
        )),
    }
}

/// The record that the evidence gives, and what was amiss with the exchanges.
///
/// It is for a record that has no [`obstacle`]. `Err` when its settings describe no run.
pub async fn replay(record: &Record) -> Result<(Record, Vec<String>)> {
    let run = Run::replaying(plan(record)?, Witness::replaying(record.witnessed.clone()));
    let playback = Playback::new(&record.exchanges, record.setting("header"));
    let again = match record.profile {
        Profile::Manifest => manifest(record, run, &playback).await?,
        Profile::Publisher => publisher(record, run, &playback).await?,
        _ => registry(record, run, &playback).await?,
    };
    Ok((again, playback.faults()))
}

fn plan(record: &Record) -> Result<Plan> {
    Ok(Plan {
        edition: record.edition,
        selection: Selection {
            only: record.setting("only").to_vec(),
            skip: record.setting("skip").to_vec(),
        },
        strict: record.strict,
        seed: record.seed.parse().context("its seed is not a number")?,
        started_at: OffsetDateTime::UNIX_EPOCH,
        settings: record.settings.clone(),
        progress: ProgressBar::hidden(),
    })
}

async fn registry(record: &Record, run: Run, transport: &dyn Transport) -> Result<Record> {
    let suite = Suite::default().witnessed(&run.witness)?;
    ensure!(
        suite.describe().eq(record.setting("suite").iter().cloned()),
        "the --suite files that it holds are not those that its settings name"
    );
    let options = registry::Options {
        base: target(record)?,
        data: suite.registry()?,
        queries: record.setting("query").to_vec(),
        concurrency: 1,
        verifies: record.has("verifies"),
        seeding: record.has("seed-timeout").then(|| Seeding {
            holds: record.has("holds").then(Vec::new),
            crawls: record.has("publish-url"),
            untrusted: record.has("untrusted"),
            command: None,
            stand: None,
            timeout: Duration::ZERO,
        }),
        // The witness answers for these.
        has_credentials: false,
        peer: None,
        wrapper: None,
    };
    registry::run(run, options, transport).await
}

async fn manifest(record: &Record, run: Run, transport: &dyn Transport) -> Result<Record> {
    let kept: Vec<Kept> = run.witness.see(manifest::DOCUMENTS, Vec::new);
    let documents = kept.into_iter().map(Kept::into_document);
    let documents = documents.collect::<Result<_>>()?;
    manifest::run(run, documents, verifier(record)?, transport).await
}

async fn publisher(record: &Record, run: Run, transport: &dyn Transport) -> Result<Record> {
    let options = publisher::Options {
        follow: record.has("follow").then_some(Follow {
            http: None,
            allow_private: false,
        }),
        check_urls: record.has("check-urls"),
        verifier: verifier(record)?,
        ..publisher::Options::new(target(record)?)
    };
    publisher::run(run, options, transport).await
}

fn verifier(record: &Record) -> Result<Verifier> {
    let named = |name: &String| {
        let mut all = Scheme::ALL.into_iter();
        let scheme = all.find(|scheme| scheme.to_string() == *name);
        scheme.context("its settings name an unknown scheme")
    };
    let scheme = record.setting("scheme").first().map(named).transpose()?;
    Ok(Verifier::offline().under(scheme))
}

fn target(record: &Record) -> Result<Url> {
    record.target.parse().context("its target is not a URL")
}
