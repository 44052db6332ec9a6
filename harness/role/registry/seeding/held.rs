//! Cases on whether known entries come back, and come back as they were published.
//!
//! Search may miss any entry (ruling A42). So an entry counts as dropped only when List, followed
//! to its end, lacks it too.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use super::probes::{self, Probe};
use super::sentinel::{LIST_PAGES, search};
use crate::record::{Breach, Stop, quote};
use crate::role::parser;
use crate::role::registry::answer::{Answer, Item};
use crate::role::registry::bench::Bench;
use crate::role::registry::call::Call;
use crate::role::registry::evidence::Evidence;
use crate::role::registry::known::Known;
use crate::role::registry::session::Session;
use crate::rules::filter::{Filter, Fit};
use crate::rules::json::child;
use crate::rules::response::Endpoint;
use crate::run::Case;
use crate::spec::{Edition, Req, req};

/// The word that the fixtures' two twins share. They differ in trust data.
const TWINS: &str = "aldercove";
/// A result's own members, and the one that a registry may restate.
const NOT_COMPARED: [&str; 3] = ["score", "source", "@context"];

pub struct Shown<'a> {
    items: HashMap<&'a str, Vec<Item<'a>>>,
    /// List, if it was followed to its end.
    whole: Option<&'a Answer>,
    /// Whether the search for the probes' word was followed to its end.
    probes_ended: bool,
}

pub fn cases() -> Result<Vec<Case>> {
    let mut cases = own_cases().to_vec();
    let vectors = parser::load::built_in()?;
    for edition in Edition::ALL {
        for probe in probes::of(&vectors, edition) {
            match cases.iter_mut().find(|case| case.id == probe.case.id) {
                Some(case) => case.editions.get_or_insert_default().push(edition),
                None => cases.push(Case {
                    editions: Some(vec![edition]),
                    ..probe.case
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
    let mut probes = probes::all(edition)?;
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
    if !bench.takes(&faithful) && probes.is_empty() {
        return Ok(());
    }

    let mut attempt = bench.attempt(&faithful);
    let answers = gather(bench, &mut attempt.session, !probes.is_empty()).await;
    let shown = answers.as_deref().map(Shown::of).map_err(Stop::clone);
    let ended = shown
        .as_ref()
        .map_err(Stop::clone)
        .map(|shown| all_known(shown, known, &mut attempt.evidence));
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

pub async fn gather(
    bench: &Bench<'_>,
    session: &mut Session<'_>,
    probed: bool,
) -> Result<Vec<Answer>, Stop> {
    let mut answers: Vec<Answer> = bench
        .survey
        .index
        .searches()
        .map(|(_, answer)| answer.clone())
        .collect();
    if probed {
        answers.push(
            session
                .walk(search(&json!(probes::WORD)), LIST_PAGES)
                .await?,
        );
    }
    if bench.survey.list.is_ok() {
        answers.push(
            session
                .walk(Call::list(json!({"pageSize": 100})), LIST_PAGES)
                .await?,
        );
    }
    Ok(answers)
}

impl<'a> Shown<'a> {
    pub fn of(answers: &'a [Answer]) -> Self {
        let mut items: HashMap<&str, Vec<Item<'_>>> = HashMap::new();
        for item in answers.iter().flat_map(Answer::items) {
            items
                .entry(item.identifier().unwrap_or_default())
                .or_default()
                .push(item);
        }
        let whole = answers
            .last()
            .filter(|answer| answer.call.endpoint == Endpoint::List && answer.ended());
        let is_probing = |answer: &&Answer| answer.call.members["query"]["text"] == probes::WORD;
        let probes_ended = answers.iter().filter(is_probing).any(Answer::ended);
        Self {
            items,
            whole,
            probes_ended,
        }
    }

    pub fn get(&self, entry: &Value) -> &[Item<'a>] {
        self.items
            .get(entry["identifier"].as_str().unwrap_or_default())
            .map_or(&[], Vec::as_slice)
    }

    /// Whether a probe that did not show is really not served, judging by its like that did.
    pub fn proves_absence_beside(&self, control: &Value) -> Result<(), Stop> {
        let proven = !self.get(control).is_empty() && (self.whole.is_some() || self.probes_ended);
        proven.then_some(()).ok_or(Stop::Inconclusive(
            "the entry did not show, but neither did all of its like".to_owned(),
        ))
    }

    /// Blames a missing entry where that is certain, and says whether it did.
    fn dropped(&self, entry: &Value, requirement: Req, evidence: &mut Evidence) -> bool {
        let Some(list) = self.whole else { return false };
        let message = format!(
            "{} is in no search and not in List",
            quote(&entry["identifier"])
        );
        let breach = Breach::new(requirement, "/items", message)
            .hint("the entry is valid, so keep it under its identifier");
        evidence.blame(&list.first, breach);
        true
    }
}

fn all_known(shown: &Shown<'_>, known: &Known, evidence: &mut Evidence) {
    let is_probe = |entry: &Value| entry["representativeQueries"][0] == probes::WORD;
    // An identifier with several versions may come back as any of them.
    for entry in known
        .entries
        .iter()
        .filter(|entry| known.has(entry) && !is_probe(entry))
    {
        match shown.get(entry) {
            [] => drop(shown.dropped(entry, req!("ingest.faithful"), evidence)),
            items => compare(entry, items, evidence),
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
            .items
            .iter()
            .find(|(other, _)| probe.entries.len() == 1 && is_respelling(other, identifier));
        match (
            shown.get(entry),
            respelled.and_then(|(_, items)| items.first()),
        ) {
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
            ([], None) => {
                return Err(Stop::Inconclusive(
                    "the entry did not show, and without a whole List that proves nothing"
                        .to_owned(),
                ));
            }
            (items, _) => {
                evidence.judgement.saw(probe.kept);
                evidence.judgement.saw(req!("urn.kind.preserved"));
                compare(entry, items, evidence);
            }
        }
    }
    Ok(())
}

fn is_respelling(a: &str, b: &str) -> bool {
    let plain =
        |text| percent_encoding::percent_decode_str(text).map(|byte| byte.to_ascii_lowercase());
    plain(a).eq(plain(b))
}

fn compare(entry: &Value, items: &[Item<'_>], evidence: &mut Evidence) {
    evidence.judgement.saw(req!("ingest.faithful"));
    let terms = entry
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(term, _)| !NOT_COMPARED.contains(&term.as_str()));
    for (term, published) in terms {
        let differs = |item: &&Item<'_>| {
            item.value
                .get(term)
                .is_some_and(|returned| !agrees(term, published, returned))
        };
        if let Some(item) = items.iter().find(differs) {
            let message = format!(
                "published as {}, but returned as {}",
                quote(published),
                quote(&item.value[term])
            );
            let breach = Breach::new(
                req!("ingest.faithful"),
                child(&item.pointer(), term),
                message,
            );
            evidence.blame(
                item.page,
                breach.hint("return a term as it was published, or leave it out"),
            );
        }
    }
}

/// Equal in meaning: sets in any order, one instant, one number, or aliases of a type (ruling A10).
fn agrees(term: &str, published: &Value, returned: &Value) -> bool {
    let instant = |text: &str| {
        OffsetDateTime::parse(text, &Rfc3339)
            .ok()
            .map(OffsetDateTime::unix_timestamp)
    };
    let within =
        |some: &[Value], all: &[Value]| some.iter().all(|a| all.iter().any(|b| agrees("", a, b)));
    match (published, returned) {
        (Value::Array(a), Value::Array(b)) => within(a, b) && within(b, a),
        (Value::Object(a), Value::Object(b)) => a
            .iter()
            .all(|(key, a)| b.get(key).is_some_and(|b| agrees("", a, b))),
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        (Value::String(a), Value::String(b)) if term == "updatedAt" && a != b => {
            instant(a).is_some() && instant(a) == instant(b)
        }
        (Value::String(_), Value::String(_)) if term == "type" => {
            Filter::of(&json!({"filter": {"type": published}})).fit(&json!({"type": returned}))
                != Fit::Contradicts
        }
        _ => published == returned,
    }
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
