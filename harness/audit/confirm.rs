//! Whether a record's evidence bears out its results.
//!
//! An excuse for a difference, such as another release, never spares a record the attempt, and
//! never counts as confirmation: whoever holds the key could have made the excuse up.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde_json::{Value, json};

use super::consistency::contradictions;
use super::replay::{obstacle, replay};
use crate::record::{REDACTED, Record, quote};
use crate::spec::data;

pub enum Standing {
    /// Every case was judged again, with the same result.
    Confirmed,
    /// The record agrees with itself, and no more is known.
    Unconfirmed {
        why: String,
        differences: Vec<String>,
    },
    Contradicted(Vec<String>),
}

pub async fn confirm(record: &Record) -> Result<Standing> {
    let same_suite = record.tool.suite_digest == data::digest();
    let mut contradictions = contradictions(record, same_suite)?;
    if let Some(why) = obstacle(record) {
        let differences = Vec::new();
        return Ok(match contradictions.is_empty() {
            true => Standing::Unconfirmed { why, differences },
            false => Standing::Contradicted(contradictions),
        });
    }
    let differences = match replay(record).await {
        Ok((again, faults)) => {
            // One edit can strand every later exchange, which must not bury what it did to the results.
            let (first, rest) = faults.split_at(faults.len().min(2));
            [first, &differences(record, &again), rest].concat()
        }
        Err(error) => vec![format!("the record describes no run: {error:#}")],
    };
    if contradictions.is_empty() {
        if differences.is_empty() {
            return Ok(Standing::Confirmed);
        }
        if let Some(why) = excuse(record, same_suite)? {
            return Ok(Standing::Unconfirmed { why, differences });
        }
    }
    contradictions.extend(differences);
    Ok(Standing::Contradicted(contradictions))
}

/// Why an honest record might come out differently here.
fn excuse(record: &Record, same_suite: bool) -> Result<Option<String>> {
    let (version, digest) = (&record.tool.version, &record.tool.suite_digest);
    if !same_suite || version != env!("CARGO_PKG_VERSION") {
        return Ok(Some(format!(
            "it names another release ({version}, suite {digest}), so verify it with that one"
        )));
    }
    // These are redacted before judgement, or play no part in it.
    let mut rest = record.clone();
    rest.settings.remove("seed");
    for exchange in &mut rest.exchanges {
        exchange.request.headers.clear();
        if let Some(response) = &mut exchange.response {
            response.headers.retain(|(name, _)| name != "set-cookie");
        }
    }
    let why = "a secret was redacted from its evidence after the run had judged it";
    let redacted = serde_json::to_string(&rest)?.contains(REDACTED);
    Ok(redacted.then(|| why.to_owned()))
}

fn differences(record: &Record, again: &Record) -> Vec<String> {
    let (said, found) = (claims(record), claims(again));
    let names: BTreeSet<_> = said.keys().chain(found.keys()).collect();
    let differ = |key: &(u8, String)| {
        let name = &key.1;
        match (said.get(key), found.get(key)) {
            (Some(said), Some(found)) => (said != found).then(|| first(name, said, found)),
            (Some(_), None) => Some(format!("{name}: the evidence gives no such thing")),
            (None, _) => Some(format!("{name}: it is missing from the record")),
        }
    };
    names.into_iter().filter_map(differ).collect()
}

/// All that a run concludes, by rank and name. Timings are left out.
fn claims(record: &Record) -> BTreeMap<(u8, String), Value> {
    let mut claims = BTreeMap::new();
    let mut claim = |rank, name: &str, value| claims.insert((rank, name.to_owned()), value);
    claim(0, "verdict", json!(record.verdict));
    for case in &record.results {
        claim(1, &format!("case {}", case.id), json!(case.outcome));
        let mut details = case.clone();
        details.millis = 0;
        claim(3, &format!("details of {}", case.id), json!(details));
    }
    claim(2, "gaps", json!(record.gaps));
    claim(2, "partial", json!(record.partial));
    claim(2, "profile", json!(record.profile));
    claim(2, "target", json!(record.target));
    claim(2, "upstreamCommit", json!(record.upstream_commit));
    for info in &record.requirements {
        claim(4, &format!("requirement {}", info.id), json!(info));
    }
    // A name that stands twice would hide one of its two values.
    claim(5, "number of cases", json!(record.results.len()));
    claim(
        5,
        "number of requirements",
        json!(record.requirements.len()),
    );
    claim(5, "observations", json!(record.observations));
    claim(5, "trust", json!(record.trust));
    claim(5, "sources", json!(record.sources));
    claim(5, "witnessed", json!(record.witnessed));
    claims
}

/// Names the first place at which two unequal values part.
fn first(name: &str, said: &Value, found: &Value) -> String {
    let inner = match (said, found) {
        (Value::Object(a), Value::Object(b)) => {
            let mut keys = a.keys().chain(b.keys());
            let key = keys.find(|key| said[key] != found[key]);
            key.map(|key| (key.clone(), &said[key], &found[key]))
        }
        (Value::Array(a), Value::Array(b)) => {
            let at = (0..a.len().max(b.len())).find(|at| said[at] != found[at]);
            at.map(|at| (at.to_string(), &said[at], &found[at]))
        }
        _ => None,
    };
    match inner {
        Some((step, said, found)) => first(&format!("{name}, {step}"), said, found),
        None => {
            let (said, found) = (quote(said), quote(found));
            format!("{name}: the record says {said}, but its evidence gives {found}")
        }
    }
}
