//! A baseline lists known failures. It changes the exit code, and never the verdict.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::record::{Outcome, Profile, Record, Waiver, Waivers};
use crate::rules::json;
use crate::spec::data;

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
        let known: HashMap<_, &Waiver> = earlier
            .iter()
            .map(|waiver| (waiver.key(), waiver))
            .collect();
        let now = failures(record).map(|failure| {
            known
                .get(&failure.key())
                .map_or(failure.clone(), |&it| it.clone())
        });
        let outcomes = outcomes(record);
        let unseen = earlier
            .iter()
            .filter(|waiver| !was_seen(waiver, record, &outcomes));
        let mut failures: Vec<Waiver> = now.chain(unseen.cloned()).collect();
        failures.sort_by(|a, b| a.key().cmp(&b.key()));
        failures.dedup();
        Ok(Self {
            format: 1,
            failures,
        })
    }

    /// As much of the baseline as bore on the run that gave these waivers.
    pub(super) fn behind(waivers: &Waivers) -> Self {
        Self {
            format: 1,
            failures: [&waivers.waived[..], &waivers.stale].concat(),
        }
    }

    pub fn apply(&self, record: &mut Record) {
        record.baseline = Some(self.waivers(record));
    }

    pub(super) fn waivers(&self, record: &Record) -> Waivers {
        let found: Vec<Waiver> = failures(record).collect();
        let failing: HashSet<_> = found.iter().map(Waiver::key).collect();
        let listed: HashSet<_> = self.failures.iter().map(Waiver::key).collect();
        let outcomes = outcomes(record);
        let (waived, mut stale): (Vec<Waiver>, Vec<Waiver>) = self
            .failures
            .iter()
            .cloned()
            .partition(|waiver| failing.contains(&waiver.key()));
        stale.retain(|waiver| was_seen(waiver, record, &outcomes));
        let new: Vec<Waiver> = found
            .iter()
            .filter(|failure| !listed.contains(&failure.key()))
            .cloned()
            .collect();
        // A broken adapter is a gap, except to a fuzzer, which is run to break it.
        let failed = new.iter().any(|failure| {
            record.profile == Profile::FuzzParser
                || outcomes.get(failure.case.as_str()) != Some(&Outcome::Error)
        });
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

/// Each requirement that a case failed, or on which the adapter broke.
fn failures(record: &Record) -> impl Iterator<Item = Waiver> {
    record.results.iter().flat_map(move |case| {
        let failed = case.findings.iter().filter(|it| record.fails(it));
        let mut requirements: Vec<&String> = failed
            .map(|finding| &finding.requirement)
            .chain(case.broken_on())
            .collect();
        requirements.sort();
        requirements.dedup();
        requirements.into_iter().map(|requirement| Waiver {
            case: case.id.clone(),
            requirement: requirement.clone(),
            reason: String::new(),
        })
    })
}

fn outcomes(record: &Record) -> HashMap<&str, Outcome> {
    record
        .results
        .iter()
        .map(|case| (case.id.as_str(), case.outcome))
        .collect()
}

/// Whether this run would have shown the failure if it were still there.
fn was_seen(waiver: &Waiver, record: &Record, outcomes: &HashMap<&str, Outcome>) -> bool {
    match outcomes.get(waiver.case.as_str()) {
        None => !record.partial,
        Some(outcome) => *outcome != Outcome::Inconclusive && !record.is_blocked(),
    }
}
