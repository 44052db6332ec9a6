//! The differences between a record and the one that a replay of its evidence gives.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde_json::{Value, json};

use crate::record::{Outcome, Record, quote};

/// What a record states, by name. The number before the name puts the gravest first.
type Claims = BTreeMap<(u8, String), Value>;

/// The members that hold our sentences, which each release may word in its own way.
const WORDING: [&str; 5] = ["description", "reason", "message", "hint", "detail"];

/// Every difference but those of timing, the gravest first.
pub fn differences(record: &Record, again: &Record) -> Vec<String> {
    let [said, found] = [record, again].map(|record| {
        let mut claims = results(record);
        claims.insert((2, "gaps".to_owned()), json!(record.gaps));
        for info in &record.requirements {
            claims.insert((4, format!("requirement {}", info.id)), json!(info));
        }
        claims.insert((5, "witnessed".to_owned()), json!(record.logged));
        claims
    });
    compare(&said, &found)
}

/// For a record of another release. Its wording and its catalogue are left out, and so is what it
/// could not have known: a later member or feature, or a later case that finds nothing.
pub fn differences_in_substance(record: &Record, again: &Record) -> Vec<String> {
    let [mut said, mut found] = [record, again].map(|record| {
        let mut claims = results(record);
        claims.insert((2, "number of gaps".to_owned()), json!(record.gaps.len()));
        claims
    });
    let known: HashSet<&String> = record.results.iter().map(|case| &case.id).collect();
    for case in &again.results {
        if !known.contains(&case.id) && case.outcome > Outcome::Warn {
            found.remove(&(1, format!("case {}", case.id)));
            found.remove(&(3, format!("details of {}", case.id)));
        }
    }
    let stated: BTreeSet<_> = record.features.iter().map(|it| it.name).collect();
    for later in again
        .features
        .iter()
        .filter(|it| !stated.contains(&it.name))
    {
        found.remove(&(1, format!("feature {}", later.name)));
    }
    // The record must not pass off as tested what no built-in case exercised.
    let exercised = again.built_in_cases().flat_map(|case| &case.requirements);
    let exercised: HashSet<&String> = exercised.collect();
    let listed = record.requirements.iter();
    for info in listed.filter(|it| it.untested.is_none()) {
        let name = (4, format!("requirement {}, tested", info.id));
        said.insert(name.clone(), json!(true));
        found.insert(name, json!(exercised.contains(&info.id)));
    }
    for (name, said) in &mut said {
        if let Some(found) = found.get_mut(name) {
            keep_comparable(said, found);
        }
    }
    compare(&said, &found)
}

/// Takes the wording out of both, and out of `found` the members that `said` does not have.
fn keep_comparable(said: &mut Value, found: &mut Value) {
    match (said, found) {
        (Value::Object(said), Value::Object(found)) => {
            said.retain(|name, _| !WORDING.contains(&name.as_str()));
            found.retain(|name, _| said.contains_key(name));
            for (name, found) in found {
                keep_comparable(&mut said[name], found);
            }
        }
        (Value::Array(said), Value::Array(found)) => {
            for (said, found) in said.iter_mut().zip(found) {
                keep_comparable(said, found);
            }
        }
        _ => {}
    }
}

/// What a run concludes about its target.
fn results(record: &Record) -> Claims {
    let mut claims = Claims::new();
    let mut claim = |rank, name: &str, value| claims.insert((rank, name.to_owned()), value);
    claim(0, "verdict", json!(record.verdict));
    for case in &record.results {
        claim(1, &format!("case {}", case.id), json!(case.outcome));
        let mut details = case.clone();
        details.millis = 0;
        claim(3, &format!("details of {}", case.id), json!(details));
    }
    for feature in &record.features {
        claim(1, &format!("feature {}", feature.name), json!(feature));
    }
    claim(2, "partial", json!(record.partial));
    claim(2, "profile", json!(record.profile));
    claim(2, "target", json!(record.target));
    claim(2, "upstreamCommit", json!(record.upstream_commit));
    // A name that stands twice would hide one of its two values.
    let cases = record.results.iter().map(|case| &case.id);
    claim(5, "repeated cases", json!(repeats(cases)));
    let requirements = record.requirements.iter().map(|info| &info.id);
    claim(5, "repeated requirements", json!(repeats(requirements)));
    let features = record.features.iter().map(|it| it.name.to_string());
    claim(5, "repeated features", json!(repeats(features)));
    claim(5, "observations", json!(record.observations));
    claim(5, "trust", json!(record.trust));
    claim(5, "sources", json!(record.sources));
    claim(5, "changes", json!(record.changes));
    claims
}

fn repeats(ids: impl Iterator<Item = impl ToString>) -> usize {
    let mut seen = HashSet::new();
    ids.filter(|id| !seen.insert(id.to_string())).count()
}

fn compare(said: &Claims, found: &Claims) -> Vec<String> {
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

/// Names the first place at which two unequal values differ.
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
