//! Runs a record's role again, with the record in place of the target, the clock and the files.
//!
//! The options come from the settings that the record shows, so that those cannot misstate them.

use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use indicatif::ProgressBar;
use time::OffsetDateTime;
use url::Url;

use crate::discover::Follow;
use crate::record::{Profile, Record, Setting};
use crate::role::manifest::{self, Kept};
use crate::role::registry::{self, seeding::Seeding};
use crate::role::trust::Verifier;
use crate::role::{Suite, client, parser, publisher};
use crate::runner::{Plan, Run, Selection};
use crate::transport::adapter::{Absent, HELLO};
use crate::transport::{Playback, ReplayLog, Transport};

/// One transport answers for every host.
const REPLAYED: Follow = Follow {
    http: None,
    allow_private: false,
    allow_plain: false,
};

/// Why a record of this kind cannot be judged again.
pub fn obstacle(record: &Record) -> Option<String> {
    let replay_log = ReplayLog::replaying(record.logged.clone());
    if let Some(lack) = replay_log.lack() {
        return Some(lack);
    }
    match record.profile {
        Profile::BlackBox | Profile::Seeded | Profile::Federated => None,
        Profile::Parser | Profile::Client => (!record.logged.contains_key(HELLO))
            .then(|| "it does not keep the adapter's answers".to_owned()),
        Profile::Publisher => record
            .has(Setting::Registries)
            .then(|| "it does not keep the runs that --registries made".to_owned()),
        Profile::Manifest => {
            let kept: Vec<Kept> = replay_log.see(manifest::DOCUMENTS, Vec::new);
            if kept.is_empty() {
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
    let run = Run::replaying(plan(record)?, ReplayLog::replaying(record.logged.clone()));
    let headers = record.setting(Setting::Header);
    let playback = Arc::new(Playback::new(&record.exchanges, headers));
    let again = match record.profile {
        Profile::Manifest => manifest(record, run, &playback).await?,
        Profile::Publisher => publisher(record, run, &playback).await?,
        Profile::Parser => {
            let vectors = suite(record, &run)?.vectors()?;
            parser::run(run, &vectors, &mut Absent, &record.target).await?
        }
        Profile::Client => client::replay(run, &record.target).await?,
        _ => registry(record, run, playback.as_ref()).await?,
    };
    Ok((again, playback.faults()))
}

fn plan(record: &Record) -> Result<Plan> {
    Ok(Plan {
        edition: record.edition,
        definitions: record.definitions.clone(),
        selection: Selection {
            only: record.setting(Setting::Only).to_vec(),
            skip: record.setting(Setting::Skip).to_vec(),
        },
        strict: record.strict,
        seed: record.seed.parse().context("its seed is not a number")?,
        started_at: OffsetDateTime::UNIX_EPOCH,
        settings: record.settings.clone(),
        progress: ProgressBar::hidden(),
    })
}

fn suite(record: &Record, run: &Run) -> Result<Suite> {
    let suite = Suite::default().logged(&run.replay_log)?;
    ensure!(
        Vec::from_iter(suite.describe()) == record.setting(Setting::Suite),
        "the --suite files that it holds are not those that its settings name"
    );
    Ok(suite)
}

async fn registry(record: &Record, mut run: Run, transport: &dyn Transport) -> Result<Record> {
    let suite = suite(record, &run)?;
    run.mark_added(suite.added_registry_cases()?);
    let domain = record.setting(Setting::Domain).first();
    let domain = domain.map(|name| name.parse()).transpose()?;
    // The replay log says whether the run had credentials, a peer or a wrapper.
    let options = registry::Options {
        queries: record.setting(Setting::Query).to_vec(),
        concurrency: 1,
        verifies: record.has(Setting::Verifies),
        seeding: record.has(Setting::SeedTimeout).then(|| Seeding {
            holds: record.has(Setting::Holds).then(Vec::new),
            crawls: record.has(Setting::PublishUrl),
            domain,
            untrusted: record.has(Setting::Untrusted),
            ..Seeding::default()
        }),
        ..registry::Options::new(target(record)?, suite.registry()?)
    };
    registry::run(run, options, transport).await
}

async fn manifest(record: &Record, run: Run, playback: &Arc<Playback>) -> Result<Record> {
    let kept: Vec<Kept> = run.replay_log.see(manifest::DOCUMENTS, Vec::new);
    let documents = kept.into_iter().map(Kept::into_document);
    let documents = documents.collect::<Result<_>>()?;
    let verifier = Verifier::replaying(record, playback.clone())?;
    let check_urls = record.has(Setting::CheckUrls).then_some(REPLAYED);
    manifest::run(run, documents, verifier, check_urls, playback.as_ref()).await
}

async fn publisher(record: &Record, run: Run, playback: &Arc<Playback>) -> Result<Record> {
    let options = publisher::Options {
        follow: record.has(Setting::Follow).then_some(REPLAYED),
        is_folder: record.has(Setting::Root),
        check_urls: record.has(Setting::CheckUrls),
        verifier: Verifier::replaying(record, playback.clone())?,
        ..publisher::Options::new(target(record)?)
    };
    publisher::run(run, options, playback.as_ref()).await
}

fn target(record: &Record) -> Result<Url> {
    record.target.parse().context("its target is not a URL")
}
