//! Whether the sources of a site agree on each entry.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use crate::catalogue::req;
use crate::discover::Resolution;
use crate::record::{Judgement, quote};

/// An entry has to be the same in every source that has it (ruling A30). A repeat within one
/// source is left to `entry.identifier-unique`.
pub fn judge_agreement(site: &Resolution, j: &mut Judgement) {
    let agree = req!("discovery.sources-agree");
    let mut firsts: HashMap<&str, (&str, &Value)> = HashMap::new();
    let (mut addresses, mut contents) = (HashSet::new(), HashSet::new());
    for source in &site.sources {
        let (address, entries) = (site.address(source), site.entries_of(source));
        if entries.is_empty() || !addresses.insert(address) {
            continue;
        }
        for entry in entries {
            let Some(identifier) = entry["identifier"].as_str() else {
                continue;
            };
            let (there, first) = *firsts.entry(identifier).or_insert((address, entry));
            if there == address {
                contents.insert(content(entry));
                continue;
            }
            j.saw(agree);
            if !contents.contains(&content(entry)) {
                let members = [first, entry].into_iter().filter_map(Value::as_object);
                let mut keys = members.flat_map(Map::keys);
                let key = keys.find(|key| *key != "@context" && first.get(key) != entry.get(key));
                let (identifier, key) = (quote(identifier), quote(&key));
                let message =
                    format!("{identifier} differs in {key} between {there} and {address}");
                let hint = "Publish the same entry everywhere: consumers may take either.";
                j.report(agree, "", message, hint);
            }
        }
    }
}

/// An embedded entry has to name the context that a manifest implies, so that is no difference.
fn content(entry: &Value) -> Vec<(&String, &Value)> {
    let members = entry.as_object().into_iter().flatten();
    let mut members: Vec<_> = members.filter(|(key, _)| *key != "@context").collect();
    members.sort_by_key(|(key, _)| *key);
    members
}
