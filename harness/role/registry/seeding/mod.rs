//! Gets known entries into a registry. ARD has no write API, so the operator chooses a way.

mod command;
pub mod held;
pub mod probes;
mod publisher;
mod sample;
mod sentinel;
mod shown;
pub mod trust;

use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::Value;

use self::command::SeedCommand;
pub use self::publisher::FixturePublisher;
use self::publisher::{Canaries, PAGE};
use self::sentinel::{Deadline, Presence};
use super::known::Known;
use super::queries;
use super::session::Session;
use crate::catalogue::{Edition, fixtures, req};
use crate::mocks::site::Site;
use crate::record::{Breach, Stop, quote};
use crate::runner::{Case, Run, Trial};

#[derive(Default)]
pub struct Seeding {
    /// The entries that the operator says the registry holds. `None` seeds our fixtures and probes.
    pub holds: Option<Vec<Value>>,
    pub command: Option<String>,
    pub publisher: Option<FixturePublisher>,
    /// Whether the registry itself was pointed at our publisher. Only that can prove ingestion.
    pub crawls: bool,
    /// Whether to seed a misaligned and a tampered entry too. A registry may refuse the whole
    /// manifest for them (ruling A19), so the operator has to ask.
    pub untrusted: bool,
    pub timeout: Duration,
}

/// The outcome of seeding. What it served stays up until this is dropped.
pub struct Seeded {
    /// `Err` when the known entries were not seen.
    pub known: Result<Known, Stop>,
    _site: Option<Site>,
    _command: Option<SeedCommand>,
}

pub fn cases() -> Result<Vec<Case>> {
    Ok([&ingestion_cases()[..], &held::cases()?, &trust::cases()].concat())
}

pub fn ingestion_cases() -> [Case; 2] {
    [
        Case::new(
            "ingest/well-known",
            "Pointed at a publisher, it serves the entries of the well-known file.",
            req!("ingest.manifests"),
        ),
        Case::new(
            "ingest/in-page",
            "Pointed at a page, it serves the entry embedded there.",
            req!("ingest.in-page"),
        ),
    ]
}

pub async fn seed(seeding: Seeding, run: &mut Run, session: &mut Session<'_>) -> Result<Seeded> {
    let edition = run.plan.edition;
    let replay_log = &run.replay_log.clone();
    let is_loaded = seeding.holds.is_some();
    let mut entries = match seeding.holds {
        Some(holds) => replay_log.see("seeding/holds", || holds),
        None => probes::with_fixtures(run.plan.seed, edition)?,
    };
    if seeding.untrusted {
        trust::add_entries(&mut entries, edition);
    }
    let canaries = Canaries::new(&queries::made_up(!run.plan.seed), edition);
    if seeding.crawls {
        fixtures::insert(&mut entries, [canaries.in_manifest.clone()]);
    }
    let (mut command, mut site) = (None, None);
    if let Some(publisher) = seeding.publisher {
        let prepare = |line: String| SeedCommand::new(&line, &publisher, edition);
        command = seeding.command.map(prepare).transpose()?;
        site = Some(publisher.publish(&entries, &canaries.in_page, edition)?);
    }
    let failure = replay_log.see("seeding/failure", || {
        let ended = command.as_mut()?.run(&entries, seeding.timeout);
        ended.err().map(|error| error.to_string())
    });
    let deadline = Deadline {
        at: Instant::now() + seeding.timeout,
        may_restart: site.is_some(),
        replay_log,
    };
    let canary = match failure {
        Some(failure) => Err(Stop::Blocked(failure)),
        None if seeding.crawls => {
            sentinel::wait_for(&canaries.in_manifest, session, deadline).await
        }
        None => Ok(Presence::Shown),
    };
    let shown = match (&canary, entries.last()) {
        (Ok(Presence::Shown), Some(last)) => sentinel::wait_for(last, session, deadline).await,
        _ => canary.clone().map(|_| Presence::NotFound),
    };

    if seeding.crawls {
        let was_fetched = |path: &str| {
            let look = || site.as_ref().is_some_and(|site| site.was_fetched(path));
            replay_log.see(&format!("seeding/fetched{path}"), look)
        };
        let [manifest_case, page_case] = ingestion_cases();
        let path = edition.traits().well_known_path.as_str();
        let source = (path, &canaries.in_manifest);
        conclude(run, &manifest_case, was_fetched(path), source, canary);
        if page_case.holds_in(edition) {
            let fetched = was_fetched(PAGE);
            let in_page = match fetched {
                true => sentinel::wait_for(&canaries.in_page, session, deadline).await,
                false => Ok(Presence::NotFound),
            };
            conclude(run, &page_case, fetched, (PAGE, &canaries.in_page), in_page);
        }
    }
    let known = match shown {
        Ok(Presence::Shown) => {
            let name = entries.first().and_then(|it| it["displayName"].as_str());
            let settled =
                sentinel::settle(name.unwrap_or(fixtures::PROBE_WORD), session, deadline).await;
            match settled {
                Ok(()) if is_loaded => as_loaded(entries, edition, session, run).await,
                settled => settled.map(|()| Known::new(entries, edition)),
            }
        }
        Ok(_) => Err(Stop::Blocked(format!(
            "the known entries, which end with {}, did not show within --seed-timeout",
            quote(&entries.last().map(|entry| &entry["identifier"]))
        ))),
        Err(stop) => Err(stop),
    };
    if let Err(stop) = &known {
        run.gap(stop.reason());
    }
    Ok(Seeded {
        known,
        _site: site,
        _command: command,
    })
}

/// An operator may print the fixtures for each run, and yet have loaded them when they had no
/// clusters. Such a registry is held to the others alone.
async fn as_loaded(
    mut entries: Vec<Value>,
    edition: Edition,
    session: &mut Session<'_>,
    run: &mut Run,
) -> Result<Known, Stop> {
    let printed = fixtures::clusters(fixtures::PRINTED_SEED, edition);
    let first = printed.first().filter(|first| entries.contains(first));
    if let Some(text) = first.and_then(|it| it["representativeQueries"][0].as_str()) {
        let answer = session.walk(sentinel::search(text), 1).await?;
        if answer.first.status == 200
            && !answer.identifiers().into_iter().any(fixtures::is_clustered)
        {
            entries.retain(|entry| !printed.contains(entry));
            let line = "The registry lacks the fixtures' clusters; load the output of `fixtures` again for a closer look.";
            run.observe(line.to_owned());
        }
    }
    Ok(Known::new(entries, edition))
}

/// A source that was never fetched proves nothing: nobody may have told the registry of it.
fn conclude(
    run: &mut Run,
    case: &Case,
    fetched: bool,
    (path, entry): (&str, &Value),
    shown: Result<Presence, Stop>,
) {
    let mut trial = Trial::new(run.judgement());
    trial.stop = match shown {
        Err(stop) => Some(stop),
        Ok(_) if !fetched => Some(Stop::Inconclusive(format!(
            "nothing fetched {path} from our publisher; point the registry at it"
        ))),
        Ok(Presence::NotFound) => Some(Stop::Inconclusive(format!(
            "{path} was fetched and no search found its entry, but only List can show that it is absent"
        ))),
        Ok(Presence::OutOfReach) => Some(sentinel::out_of_reach(entry)),
        Ok(presence) => {
            let name = quote(&entry["identifier"]);
            let message = format!("{path} was fetched, but {name} did not show in time");
            let hint = "index what you crawl; if that is slow, raise --seed-timeout";
            for &requirement in &case.requirements {
                trial.judgement.saw(requirement);
                if presence == Presence::Absent {
                    trial
                        .judgement
                        .breach(Breach::new(requirement, "", &message).hint(hint));
                }
            }
            None
        }
    };
    run.conclude(case, trial, Duration::ZERO);
}
