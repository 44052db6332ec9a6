//! What has to hold inside any record, whether or not its evidence can be judged again.

use std::collections::HashSet;

use anyhow::Result;

use super::baseline::Baseline;
use crate::catalogue::{Severity, catalogue, digest};
use crate::record::{CaseResult, DEMO_TARGET, Outcome, Profile, Record, Traffic};
use crate::role::registry::load;

pub fn contradictions(record: &Record) -> Result<Vec<String>> {
    // Only the catalogue that graded a record knows the severities that it can hold.
    let same_suite = record.tool.suite_digest == digest::of_suite();
    let mut found = Vec::from_iter(verdict(record));
    for case in &record.results {
        let (id, outcome) = (&case.id, case.outcome);
        if !follows(case, record) {
            found.push(format!(
                "case {id}: the outcome {outcome} does not follow from its findings"
            ));
        }
        for finding in case.findings.iter().filter(|_| same_suite) {
            let (rule, severity) = (&finding.requirement, finding.severity);
            let known = catalogue().find(rule);
            if !known.is_some_and(|known| known.may_be(record.edition, severity)) {
                found.push(format!(
                    "case {id}: the catalogue never grades {rule} as {severity}"
                ));
            }
        }
    }
    if let Some(waivers) = &record.baseline
        && Baseline::behind(waivers).waivers(record) != *waivers
    {
        found.push("baseline: its lists or its exit code do not follow from the cases".to_owned());
    }
    if record.traffic.is_some() && record.traffic != Traffic::of(record) {
        found
            .push("traffic: its latency or its counts do not follow from the exchanges".to_owned());
    }
    found.extend(profile(record)?);
    Ok(found)
}

fn verdict(record: &Record) -> Option<String> {
    let (said, due) = (record.verdict, record.due_verdict());
    (said != due)
        .then(|| format!("verdict: the record says {said}, but its cases and gaps give {due}"))
}

fn follows(case: &CaseResult, record: &Record) -> bool {
    let worst = case.findings.iter().map(|it| record.severity(it)).max();
    let (warns, fails) = (worst == Some(Severity::Warn), worst == Some(Severity::Fail));
    match case.outcome {
        Outcome::Fail => fails,
        _ if fails => false,
        Outcome::Error => !record.gaps.is_empty(),
        Outcome::Warn => warns,
        _ if warns => false,
        Outcome::Pass => case.reason.is_none() && !case.requirements.is_empty(),
        Outcome::Inconclusive | Outcome::Skipped => true,
    }
}

/// A registry's record must not escape its replay under the name of another profile.
fn profile(record: &Record) -> Result<Option<String>> {
    let profile = record.profile;
    match profile {
        Profile::BlackBox | Profile::Seeded | Profile::Federated => return Ok(None),
        Profile::Demo if record.target == DEMO_TARGET => return Ok(None),
        _ => {}
    }
    let scenarios = load::SCENARIOS.built_in()?;
    let ids: HashSet<&String> = scenarios.iter().map(|scenario| &scenario.id).collect();
    let mut cases = record.results.iter().map(|case| &case.id);
    let stray = cases.find(|id| ids.contains(id));
    Ok(stray.map(|id| format!("profile: a {profile} run of this target has no case {id}")))
}
