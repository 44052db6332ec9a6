//! Gets known entries into a registry. ARD has no write API, so the operator chooses a way.

mod command;
pub mod held;
pub mod ingestion;
pub mod probes;
mod publisher;
mod sample;
mod sentinel;
mod shown;
mod signed;
pub mod trust;

use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::Value;

use self::command::Commands;
use self::ingestion::{OTHER_DOMAIN, Source};
pub use self::publisher::FixturePublisher;
use self::publisher::{Canaries, PAGE};
use self::sentinel::{Deadline, Presence};
use super::known::Known;
use super::queries;
use super::session::Session;
use super::traffic::Traffic;
use crate::catalogue::{Domain, Edition, fixtures};
use crate::mocks::site::Site;
use crate::record::{Stop, quote};
use crate::runner::{Case, Run};

#[derive(Default)]
pub struct Seeding {
    /// The entries that the operator says the registry holds. `None` seeds our fixtures and probes.
    pub holds: Option<Vec<Value>>,
    pub command: Option<String>,
    /// The command that takes the entries out again.
    pub cleanup: Option<String>,
    /// A domain whose entries the registry takes, if the operator named one.
    pub domain: Option<Domain>,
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
    _commands: Option<Commands>,
}

pub fn cases() -> Result<Vec<Case>> {
    Ok([&ingestion::cases()[..], &held::cases()?, &trust::cases()].concat())
}

pub async fn seed(seeding: Seeding, traffic: &mut Traffic<'_>) -> Result<Seeded> {
    let (edition, seed) = (traffic.run.plan.edition, traffic.seed());
    let replay_log = traffic.registry.replay_log;
    let holds = seeding.holds;
    let holds = holds.map(|holds| replay_log.see("seeding/holds", || holds));
    let is_loaded = holds.is_some();
    let of_holds = holds
        .as_deref()
        .map(Domain::of)
        .filter(|it| !it.is_default());
    let named = seeding.domain.or(of_holds);
    let domain = &named.clone().unwrap_or_default();
    let mut entries = holds.map_or_else(|| probes::with_fixtures(seed, edition, domain), Ok)?;
    let mut trust = signed::under(edition, domain)?;
    if seeding.untrusted {
        trust = replay_log.see("seeding/trust", || trust);
        trust::add_entries(&mut entries, &trust);
    }
    // The sentinel may be left from an earlier run, so only a canary shows that this load is in.
    let canaries = Canaries::new(&queries::made_up(!seed), edition, domain);
    let canary = (seeding.crawls || !is_loaded).then_some(&canaries.in_manifest);
    fixtures::insert(&mut entries, canary.cloned());

    let (mut commands, mut site) = (None, None);
    if let Some(publisher) = seeding.publisher {
        let (cleanup, timeout) = (seeding.cleanup, seeding.timeout);
        commands = Some(Commands::new(
            &entries, &publisher, edition, cleanup, timeout,
        )?);
        site = Some(publisher.publish(&entries, &canaries.in_page, &trust, edition)?);
    }
    let failure = replay_log.see("seeding/failure", || {
        let ended = commands.as_mut()?.seed(seeding.command.as_ref()?);
        ended.err().map(|error| error.to_string())
    });
    let was_fetched = |path: &str| {
        let look = || site.as_ref().is_some_and(|site| site.was_fetched(path));
        replay_log.see(&format!("seeding/fetched{path}"), look)
    };
    let deadline = Deadline {
        at: Instant::now() + seeding.timeout,
        is_loading: replay_log.see("seeding/loading", || site.is_some()),
        replay_log,
    };
    let advice = || advice(edition, named.is_some(), was_fetched);

    let mut session = traffic.session("seeding");
    let canary_shown = match (failure, canary) {
        (Some(failure), _) => Err(Stop::Blocked(format!("{failure}{}", advice()))),
        (None, Some(canary)) => sentinel::wait_for(canary, &mut session, deadline).await,
        (None, None) => Ok(Presence::Shown),
    };
    let shown = match (&canary_shown, entries.last()) {
        (Ok(Presence::Shown), Some(last)) => sentinel::wait_for(last, &mut session, deadline).await,
        _ => canary_shown.clone().map(|_| Presence::NotFound),
    };
    traffic.keep(session);
    let mut session = traffic.session("seeding/settling");
    let settled = match shown {
        Ok(Presence::Shown) => {
            let marks = canary.into_iter().chain(entries.last());
            let marks = Vec::from_iter(marks.filter(|it| has_own_query(it, &entries)));
            let name = entries.first().and_then(|it| it["displayName"].as_str());
            let name = name.unwrap_or(fixtures::PROBE_WORD);
            match sentinel::until_steady(&marks, traffic, deadline).await {
                Ok(()) => sentinel::settle(name, &mut session, deadline).await,
                unsteady => unsteady,
            }
        }
        Ok(_) => Err(Stop::Blocked(format!(
            "the known entries, which end with {}, did not show within --seed-timeout{}",
            quote(&entries.last().map(|entry| &entry["identifier"])),
            if deadline.is_loading {
                advice()
            } else {
                String::new()
            },
        ))),
        Err(stop) => Err(stop),
    };

    if seeding.crawls {
        let path = edition.traits().well_known_path.as_str();
        let mut sources = vec![Source {
            path,
            entry: &canaries.in_manifest,
            fetched: was_fetched(path),
            shown: canary_shown,
        }];
        let cases = ingestion::cases();
        if cases[1].holds_in(edition) {
            let (entry, fetched) = (&canaries.in_page, was_fetched(PAGE));
            let shown = match fetched {
                true => sentinel::wait_for(entry, &mut session, deadline).await,
                false => Ok(Presence::NotFound),
            };
            sources.push(Source {
                path: PAGE,
                entry,
                fetched,
                shown,
            });
        }
        let is_shown = |source: &Source<'_>| matches!(source.shown, Ok(Presence::Shown));
        let takes_names = named.is_some() || sources.iter().any(is_shown);
        for (case, source) in cases.iter().zip(sources) {
            ingestion::conclude(traffic.run, case, source, takes_names);
        }
    }
    let known = match settled {
        Ok(()) if is_loaded => as_loaded(entries, edition, &mut session, traffic.run).await,
        settled => settled.map(|()| Known::new(entries, edition)),
    };
    traffic.keep(session);
    if let Err(stop) = &known {
        traffic.run.gap(stop.reason());
    }
    Ok(Seeded {
        known,
        _site: site,
        _commands: commands,
    })
}

/// An entry that shares its query with others may be in one top-k and not in the next.
fn has_own_query(entry: &Value, entries: &[Value]) -> bool {
    let query = |entry: &'_ Value| entry["representativeQueries"][0].clone();
    let own = query(entry);
    own.is_null() || entries.iter().filter(|it| query(it) == own).count() == 1
}

/// What may have kept a registry from taking the entries, as the end of a sentence.
fn advice(edition: Edition, has_domain: bool, was_fetched: impl Fn(&str) -> bool) -> String {
    let path = |edition: Edition| edition.traits().well_known_path.as_str();
    let other = Edition::all().filter(|it| path(*it) != path(edition));
    match other.filter(|it| was_fetched(path(*it))).last() {
        Some(other) if !was_fetched(path(edition)) => format!(
            "; it asked for {} alone, so try --spec {other}",
            path(other)
        ),
        _ if has_domain => "; if the registry follows another edition, pass --spec".to_owned(),
        _ => format!("; {OTHER_DOMAIN}, and if it follows another edition, pass --spec"),
    }
}

/// An operator may print the fixtures for each run, and yet have loaded them when they had no
/// clusters. Such a registry is held to the others alone.
async fn as_loaded(
    mut entries: Vec<Value>,
    edition: Edition,
    session: &mut Session<'_>,
    run: &mut Run,
) -> Result<Known, Stop> {
    let printed = Domain::of(&entries).values(&fixtures::clusters(fixtures::PRINTED_SEED, edition));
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
