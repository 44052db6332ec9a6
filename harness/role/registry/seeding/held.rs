//! Cases on whether known entries come back, and come back as they were published.
//!
//! Search may miss any entry (ruling A42). So an entry counts as dropped only when List, followed
//! to its end, lacks it too. Without that, a sample stands for the entries.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::Value;

use super::probes::{self, SeededProbe};
use super::sample::EntrySample;
use super::sentinel::{out_of_reach, search};
use super::shown::{Shown, gather, list_further};
use crate::catalogue::{Edition, req};
use crate::record::{Breach, Stop, quote};
use crate::role::registry::answer::{DISTINGUISHING, Item};
use crate::role::registry::faithful::changed_terms;
use crate::role::registry::index::is_probe;
use crate::role::registry::known::Known;
use crate::role::registry::session::Session;
use crate::role::registry::target::Target;
use crate::rules::json::child;
use crate::runner::{Case, Job, Run, Trial};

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

pub async fn play(run: &mut Run, target: Target<'_>) -> Result<()> {
    let [faithful, twins] = own_cases();
    let domain = &target.known.map(|it| it.domain.clone()).unwrap_or_default();
    let probes = &probes::under(target.edition, domain)?;
    let control = &probes::control(target.edition, domain);
    let Some(known) = target.known else {
        for case in [&faithful, &twins] {
            run.leave_out(case, "needs known content: see --holds and --seed");
        }
        (probes.iter()).for_each(|probe| run.leave_out(&probe.case, NEEDS_PROBES));
        return Ok(());
    };
    if known.has_fixtures {
        run.execute([target.job(twins, score_twins)], 1).await;
    }

    // The job of `faithful` sends every request, and the probes are judged from its answers.
    let (answers, shown) = (OnceCell::new(), OnceCell::new());
    let is_held = |probe: &SeededProbe| probe.entries.iter().all(|entry| known.has(entry));
    let probed = probes
        .iter()
        .filter(|it| is_held(it) && run.will_run(&it.case));
    let probed: Vec<&Value> = probed.flat_map(|probe| &probe.entries).collect();
    let (all_wanted, seed) = (run.will_run(&faithful), run.plan.seed);
    let faithful = target.job(faithful, async |session, trial| {
        let entries = if all_wanted { plain(known) } else { Vec::new() };
        let mut sample = EntrySample::draw(&entries, target.model.list.is_ok(), seed);
        let found = async {
            let mut found = gather(target.model, session, !probed.is_empty()).await?;
            sample.seek(&mut found, session).await?;
            list_further(probed.iter().copied(), &mut found, session).await?;
            Ok(found)
        };
        let found = found
            .await
            .map(|found| Shown::of(answers.get_or_init(|| found)));
        let shown = shown.get_or_init(|| found).as_ref().map_err(Stop::clone)?;
        all_known(shown, &entries, trial);
        trial.gap = sample.shortfall(shown, &entries);
        if all_wanted && !shown.has_whole_list() {
            trial.observation = Some(sample.judge(shown, trial)?);
        }
        Ok(())
    });
    let shown = &shown;
    let jobs = probes.iter().map(|probe| {
        if probe.entries.is_empty() {
            return Job::left_out(probe.case.clone(), "its entry does not fit under --domain");
        }
        if !is_held(probe) {
            return Job::left_out(probe.case.clone(), NEEDS_PROBES);
        }
        let job = target.job(probe.case.clone(), async move |_, trial| {
            let shown = shown
                .get()
                .ok_or_else(|| Stop::Error("a request was lost".to_owned()))?;
            one_probe(shown.as_ref().map_err(Stop::clone)?, probe, control, trial)
        });
        job.in_stage(1)
    });
    run.execute(jobs.chain([faithful.prerequisite()]), 1).await;
    Ok(())
}

const NEEDS_PROBES: &str =
    "needs the seeded vectors: use --seed, or --holds with the output of `fixtures --vectors`";

/// The known entries but for the probes, which have cases of their own, and those that share an
/// identifier, of which a registry may keep any.
fn plain(known: &Known) -> Vec<&Value> {
    let entries = known.entries.iter();
    entries
        .filter(|entry| known.has(entry) && !is_probe(entry))
        .collect()
}

fn all_known(shown: &Shown<'_>, entries: &[&Value], trial: &mut Trial) {
    for entry in entries {
        match shown.get(entry) {
            [] => drop(shown.dropped(entry, req!("ingest.faithful"), trial)),
            _ => compare(entry, shown, trial),
        }
    }
}

fn compare(entry: &Value, shown: &Shown<'_>, trial: &mut Trial) {
    trial.judgement.saw(req!("ingest.faithful"));
    // Beside the entry itself, the registry may hold others under its identifier (ruling A06).
    let is_own = |item: &&Item<'_>| {
        let agrees = |term: &&str| item.value.get(term).is_none_or(|it| *it == entry[term]);
        DISTINGUISHING.iter().all(agrees)
    };
    let items = shown.get(entry);
    let has_twins = shown.has_twins(entry) && items.iter().any(|item| is_own(&item));
    let mut changed = BTreeMap::new();
    for item in items.iter().filter(|item| !has_twins || is_own(item)) {
        for (term, message) in changed_terms(entry, item.value) {
            changed.entry(term).or_insert((*item, message));
        }
    }
    for (term, (item, message)) in changed {
        let at = child(&item.pointer(), term);
        let breach = Breach::new(req!("ingest.faithful"), at, message);
        let hint = "return a term as it was published, or leave it out";
        trial.blame(&item.page.exchange, breach.hint(hint));
    }
}

fn one_probe(
    shown: &Shown<'_>,
    probe: &SeededProbe,
    control: &Value,
    trial: &mut Trial,
) -> Result<(), Stop> {
    let has_control = !shown.get(control).is_empty();
    for entry in &probe.entries {
        let identifier = entry["identifier"].as_str().unwrap_or_default();
        match (shown.get(entry), shown.respelled(identifier)) {
            ([], Some(item)) if probe.entries.len() == 1 => {
                let (sent, returned) = (quote(identifier), quote(&item.identifier()));
                let message = format!("{sent} came back as {returned}");
                let at = child(&item.pointer(), "identifier");
                let hint = "keep an identifier character for character";
                for requirement in [req!("urn.kind.preserved"), req!("ingest.faithful")] {
                    let breach = Breach::new(requirement, &at, &message);
                    trial.blame(&item.page.exchange, breach.hint(hint));
                }
            }
            ([], _) if has_control && shown.dropped(entry, probe.kept, trial) => {}
            ([], _) if shown.list_too_long => return Err(out_of_reach(entry)),
            ([], _) => {
                let reason = "the entry did not show, and without a whole List that proves nothing";
                return Err(Stop::Inconclusive(reason.to_owned()));
            }
            _ => {
                trial.judgement.saw(probe.kept);
                trial.judgement.saw(req!("urn.kind.preserved"));
                compare(entry, shown, trial);
            }
        }
    }
    Ok(())
}

async fn score_twins(session: &mut Session<'_>, trial: &mut Trial) -> Result<(), Stop> {
    let answer = session.walk(search(TWINS), 1).await?;
    let scores = |side: &str| {
        let name = format!("{TWINS}-{side}");
        let is_twin = |id: &str| id.ends_with(&name);
        let item = answer
            .items()
            .find(|it| it.identifier().is_some_and(is_twin))?;
        Some((item, item.value["score"].as_f64()?))
    };
    let (Some((item, east)), Some((_, west))) = (scores("east"), scores("west")) else {
        answer.first.unobstructed()?;
        let reason = "search did not score both twins";
        return Err(Stop::Inconclusive(reason.to_owned()));
    };
    let requirement = req!("search.score-relevance-only");
    trial.judgement.saw(requirement);
    // The twins' names differ by one word, which may move a score a little.
    if (east - west).abs() > 5.0 {
        let message = format!("the twin with trust data scores {east}, and the one without {west}");
        let breach = Breach::new(requirement, child(&item.pointer(), "score"), message);
        let hint = "keep trust out of `score`";
        trial.blame(&item.page.exchange, breach.hint(hint));
    }
    Ok(())
}
