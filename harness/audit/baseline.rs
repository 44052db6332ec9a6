//! A baseline lists known failures. It changes the exit code, and never the verdict.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::catalogue::data;
use crate::record::{
    CaseResult, EXCHANGE_CASES, Finding, Outcome, Profile, Record, Waiver, Waivers,
};
use crate::rules::json;

/// Format 1 had no `count` and no `subjects`, so each of its entries covers its whole requirement.
const FORMAT: u32 = 2;

#[derive(Clone, Serialize, Deserialize)]
pub struct Baseline {
    format: u32,
    failures: Vec<Waiver>,
}

impl Baseline {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let file = json::parse_file(bytes)?;
        data::conform(&file, "suites/formats/baseline.schema.json")?;
        Ok(serde_json::from_value(file)?)
    }

    /// Today's failures. From `earlier` it keeps the reasons, and what this run could not see.
    pub fn of(record: &Record, earlier: Option<&Self>) -> Result<Self> {
        ensure!(
            !record.is_blocked(),
            "the run did not see enough to know today's failures"
        );
        let earlier = earlier.map_or(&[][..], |earlier| &earlier.failures);
        let known = by_key(earlier);
        let now = failures(record).map(|failure| {
            let mut entry = failure.clone();
            if let Some(known) = known.get(&failure.key()) {
                entry.reason.clone_from(&known.reason);
                // A narrowed run provokes only some of the kinds of response.
                if record.partial && entry.count.is_none() && !entry.subjects.is_empty() {
                    entry.subjects.extend(known.subjects.iter().cloned());
                }
            }
            entry
        });
        let outcomes = outcomes(record);
        let unseen = earlier.iter().filter(|it| !was_seen(it, record, &outcomes));
        let mut failures: Vec<Waiver> = now.chain(unseen.cloned()).collect();
        failures.sort_by(|a, b| a.key().cmp(&b.key()));
        failures.dedup_by(|a, b| a.key() == b.key());
        Ok(Self {
            format: FORMAT,
            failures,
        })
    }

    /// As much of the baseline as bore on the run that gave these waivers.
    pub(super) fn behind(waivers: &Waivers) -> Self {
        Self {
            format: FORMAT,
            failures: [&waivers.waived[..], &waivers.stale].concat(),
        }
    }

    pub fn apply(&self, record: &mut Record) {
        record.baseline = Some(self.waivers(record));
    }

    pub(super) fn waivers(&self, record: &Record) -> Waivers {
        let found: Vec<Waiver> = failures(record).collect();
        let failing: HashSet<_> = found.iter().map(Waiver::key).collect();
        let listed = by_key(&self.failures);
        let outcomes = outcomes(record);
        let is_failing = |waiver: &Waiver| failing.contains(&waiver.key());
        let (waived, mut stale): (Vec<_>, Vec<_>) =
            self.failures.iter().cloned().partition(is_failing);
        stale.retain(|waiver| was_seen(waiver, record, &outcomes));
        let new: Vec<Waiver> = (found.iter())
            .filter_map(|failure| beyond(failure, listed.get(&failure.key()).copied()))
            .collect();
        let failing_cases = record
            .results
            .iter()
            .filter(|it| record.case_fails_gate(it));
        let failing_cases: HashSet<_> = failing_cases.map(|case| &case.id).collect();
        let failed = new.iter().any(|it| failing_cases.contains(&it.case));
        let exit_code = if failed || !stale.is_empty() {
            1
        } else if record.is_blocked() || !new.is_empty() {
            3
        } else {
            0
        };
        Waivers {
            waived,
            new,
            stale,
            exit_code,
        }
    }
}

/// The part of a failure that its entry in the baseline does not cover.
fn beyond(failure: &Waiver, listed: Option<&Waiver>) -> Option<Waiver> {
    let mut rest = failure.clone();
    let Some(listed) = listed else {
        (rest.count, rest.subjects) = Default::default();
        return Some(rest);
    };
    let is_new = |subject: &String| {
        let of_all = format!("{} {}", Finding::EVERY_ENTRY, Finding::member_of(subject));
        let known = &listed.subjects;
        !(known.is_empty() || known.contains(subject) || known.contains(&of_all))
    };
    rest.subjects.retain(is_new);
    let more = |(found, known): (usize, usize)| found.checked_sub(known).filter(|more| *more > 0);
    rest.count = failure.count.zip(listed.count).and_then(more);
    (rest.count.is_some() || !rest.subjects.is_empty()).then_some(rest)
}

/// Each requirement on which a case fails the gate, or on which the adapter broke.
fn failures(record: &Record) -> impl Iterator<Item = Waiver> {
    // How often a running target shows a fault depends on how much we happen to ask it.
    let is_counted = matches!(
        record.profile,
        Profile::Manifest | Profile::Publisher | Profile::Spec
    );
    record.results.iter().flat_map(move |case| {
        let failed = by_requirement(record, case).into_iter();
        failed.map(move |(requirement, findings)| {
            let counts = findings.iter().map(|it| it.count);
            let count = counts.fold(0, usize::saturating_add);
            let mut subjects: BTreeSet<_> = findings.iter().flat_map(|it| &it.subjects).collect();
            // Where some are unknown, a list of the others would make those look new later.
            let lacks = |it: &&Finding| it.subjects.is_empty() && it.count > Finding::MAX_SUBJECTS;
            if findings.iter().any(lacks) {
                subjects.clear();
            }
            Waiver {
                case: case.id.clone(),
                requirement: requirement.clone(),
                reason: String::new(),
                count: (is_counted && count > 0).then_some(count),
                subjects: subjects.into_iter().cloned().collect(),
            }
        })
    })
}

fn by_requirement<'a>(
    record: &Record,
    case: &'a CaseResult,
) -> BTreeMap<&'a String, Vec<&'a Finding>> {
    let mut failed = BTreeMap::from_iter(case.broken_on().iter().map(|id| (id, Vec::new())));
    for finding in case.findings.iter().filter(|it| record.fails_gate(it)) {
        let own = failed.entry(&finding.requirement).or_default();
        own.push(finding);
    }
    failed
}

fn by_key(waivers: &[Waiver]) -> HashMap<(&str, &str), &Waiver> {
    waivers.iter().map(|it| (it.key(), it)).collect()
}

fn outcomes(record: &Record) -> HashMap<&str, Outcome> {
    let cases = record.results.iter();
    cases.map(|case| (case.id.as_str(), case.outcome)).collect()
}

/// Whether this run would have shown the failure if it were still there.
fn was_seen(waiver: &Waiver, record: &Record, outcomes: &HashMap<&str, Outcome>) -> bool {
    match outcomes.get(waiver.case.as_str()) {
        // The record of a change leaves out the faults that were there before.
        _ if record.against.is_some() => false,
        // A fuzzer may simply not have drawn the input again.
        None => !record.partial && !record.is_fuzzing(),
        // Nor need another seed draw the request again.
        Some(_) if waiver.case.starts_with(EXCHANGE_CASES) => false,
        Some(outcome) => *outcome != Outcome::Inconclusive && !record.is_blocked(),
    }
}
