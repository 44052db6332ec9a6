//! Cases on whether known entries come back, and come back as they were published.
//!
//! Search may miss any entry (ruling A42). So an entry counts as dropped only when List, followed
//! to its end, lacks it too. Without that, a sample stands for the entries.

use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::faithful::compare;
use super::probes::{self, Probe};
use super::sample::Sample;
use super::sentinel::{out_of_reach, search};
use super::shown::{Shown, gather, list_further};
use crate::catalogue::{Edition, req};
use crate::record::{Breach, Stop, quote};
use crate::role::registry::bench::Bench;
use crate::role::registry::evidence::Evidence;
use crate::role::registry::known::Known;
use crate::role::registry::session::Session;
use crate::rules::json::child;
use crate::runner::Case;

/// The word that the fixtures' two twins share. They differ in trust data.
const TWINS: &str = "aldercove";

pub fn cases() -> Result<Vec<Case>> {
    let mut cases = own_cases().to_vec();
    for edition in Edition::all() {
        for probe in probes::all(edition)? {
            match cases.iter_mut().find(|case| case.id == probe.case.id) {
                Some(case) => case.editions.get_or_insert_default().push(edition),
                None => cases.push(Case {
                    editions: Some(vec![edition]),
                    ..probe.case.clone()
                }),
            }
        }
    }
    Ok(cases)
}

fn own_cases() -> [Case; 2] {
    [
        Case::new(
            "seeded/held/faithful",
            "The known entries are there, with the terms that were published.",
            req!("ingest.faithful"),
        ),
        Case::new(
            "seeded/held/trust-twins",
            "Entries that differ only in trust data score alike.",
            req!("search.score-relevance-only"),
        ),
    ]
}

pub async fn play(bench: &mut Bench<'_>) -> Result<()> {
    let edition = bench.run.plan.edition;
    let [faithful, twins] = own_cases();
    let mut probes = Vec::from_iter(probes::all(edition)?);
    let Some(known) = bench.known else {
        for case in [&faithful, &twins] {
            bench
                .run
                .leave_out(case, "needs known content: see --holds and --seed");
        }
        probes
            .iter()
            .for_each(|probe| bench.run.leave_out(&probe.case, NEEDS_PROBES));
        return Ok(());
    };
    probes.retain(|probe| {
        let held = probe.entries.iter().all(|entry| known.has(entry));
        if !held {
            bench.run.leave_out(&probe.case, NEEDS_PROBES);
        }
        held && bench.takes(&probe.case)
    });
    if known.has_fixtures && bench.takes(&twins) {
        let mut attempt = bench.attempt(&twins);
        let ended = score_twins(&mut attempt.session, &mut attempt.evidence).await;
        bench.conclude(&twins, attempt, ended, Duration::ZERO);
    }
    let all_wanted = bench.takes(&faithful);
    if !all_wanted && probes.is_empty() {
        return Ok(());
    }

    let mut attempt = bench.attempt(&faithful);
    let entries = if all_wanted { plain(known) } else { Vec::new() };
    let mut sample = Sample::draw(&entries, bench.survey.list.is_ok(), bench.run.plan.seed);
    let answers = async {
        let mut answers = gather(bench, &mut attempt.session, !probes.is_empty()).await?;
        sample.seek(&mut answers, &mut attempt.session).await?;
        let probed = probes.iter().flat_map(|probe| &probe.entries);
        list_further(probed, &mut answers, &mut attempt.session).await?;
        Ok(answers)
    };
    let answers: Result<Vec<_>, Stop> = answers.await;
    let shown = answers.as_deref().map(Shown::of).map_err(Stop::clone);
    let ended = shown.as_ref().map_err(Stop::clone).and_then(|shown| {
        all_known(shown, &entries, &mut attempt.evidence);
        if all_wanted && !shown.has_whole_list() {
            let tally = sample.judge(shown, &mut attempt.evidence)?;
            bench.run.observe(tally);
        }
        Ok(())
    });
    bench.conclude(&faithful, attempt, ended, Duration::ZERO);
    for probe in &probes {
        let mut attempt = bench.attempt(&probe.case);
        let ended = shown
            .as_ref()
            .map_err(Stop::clone)
            .and_then(|shown| one_probe(shown, probe, &mut attempt.evidence));
        bench.conclude(&probe.case, attempt, ended, Duration::ZERO);
    }
    Ok(())
}

const NEEDS_PROBES: &str =
    "needs the seeded vectors: use --seed, or --holds with the output of `fixtures --vectors`";

/// The known entries but for the probes, which have cases of their own, and those that share an
/// identifier, of which a registry may keep any.
fn plain(known: &Known) -> Vec<&Value> {
    let is_probe = |entry: &Value| entry["representativeQueries"][0] == probes::WORD;
    let entries = known.entries.iter();
    entries
        .filter(|entry| known.has(entry) && !is_probe(entry))
        .collect()
}

fn all_known(shown: &Shown<'_>, entries: &[&Value], evidence: &mut Evidence) {
    for entry in entries {
        match shown.get(entry) {
            [] => drop(shown.dropped(entry, req!("ingest.faithful"), evidence)),
            _ => compare(entry, shown, evidence),
        }
    }
}

fn one_probe(shown: &Shown<'_>, probe: &Probe, evidence: &mut Evidence) -> Result<(), Stop> {
    let has_control = !shown
        .get(&probes::control(evidence.judgement.edition()))
        .is_empty();
    for entry in &probe.entries {
        let identifier = entry["identifier"].as_str().unwrap_or_default();
        let respelled = shown
            .respelled(identifier)
            .filter(|_| probe.entries.len() == 1);
        match (shown.get(entry), respelled) {
            ([], Some(item)) => {
                let message = format!(
                    "{} came back as {}",
                    quote(identifier),
                    quote(&item.identifier())
                );
                for requirement in [req!("urn.kind.preserved"), req!("ingest.faithful")] {
                    let breach =
                        Breach::new(requirement, child(&item.pointer(), "identifier"), &message);
                    evidence.blame(
                        item.page,
                        breach.hint("keep an identifier character for character"),
                    );
                }
            }
            ([], None) if has_control && shown.dropped(entry, probe.kept, evidence) => {}
            ([], None) if shown.list_too_long => return Err(out_of_reach(entry)),
            ([], None) => {
                return Err(Stop::Inconclusive(
                    "the entry did not show, and without a whole List that proves nothing"
                        .to_owned(),
                ));
            }
            _ => {
                evidence.judgement.saw(probe.kept);
                evidence.judgement.saw(req!("urn.kind.preserved"));
                compare(entry, shown, evidence);
            }
        }
    }
    Ok(())
}

async fn score_twins(session: &mut Session<'_>, evidence: &mut Evidence) -> Result<(), Stop> {
    let answer = session.walk(search(&json!(TWINS)), 1).await?;
    let twin = |side: &str| {
        answer.items().find(|item| {
            item.identifier()
                .is_some_and(|id| id.ends_with(&format!("{TWINS}-{side}")))
        })
    };
    let scores = |side| twin(side).and_then(|item| Some((item, item.value["score"].as_f64()?)));
    let (Some((item, east)), Some((_, west))) = (scores("east"), scores("west")) else {
        return Err(answer.first.obstacle().unwrap_or(Stop::Inconclusive(
            "search did not score both twins".to_owned(),
        )));
    };
    let requirement = req!("search.score-relevance-only");
    evidence.judgement.saw(requirement);
    // The twins' names differ by one word, which may move a score a little.
    if (east - west).abs() > 5.0 {
        let message = format!("the twin with trust data scores {east}, and the one without {west}");
        evidence.blame(
            item.page,
            Breach::new(requirement, child(&item.pointer(), "score"), message)
                .hint("keep trust out of `score`"),
        );
    }
    Ok(())
}
