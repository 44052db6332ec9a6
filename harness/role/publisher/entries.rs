//! The rules about a site's entries taken together: whether sources agree, and whether URLs answer.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};
use url::Url;

use super::ARTIFACT;
use crate::catalogue::req;
use crate::discover::{Outcome, Reach, Resolution};
use crate::record::{Judgement, quote};
use crate::runner::Run;

const MAX_URLS: usize = 200;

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

pub async fn check_urls(run: &mut Run, entries: &[&Value], reach: &Reach<'_>, j: &mut Judgement) {
    let mut known = HashSet::new();
    // A registry entry's `url` is a base URL, which need not serve a document.
    let artifacts = entries
        .iter()
        .filter(|it| !super::registries::is_registry(it));
    let urls = artifacts.filter_map(|it| Url::parse(it["url"].as_str()?).ok());
    let urls: Vec<Url> = urls
        .filter(|url| url.scheme().starts_with("http") && known.insert(url.clone()))
        .collect();
    let (mut tried, mut reason) = (0, format!("a run tries at most {MAX_URLS}"));
    for (number, url) in (1..=MAX_URLS).zip(&urls) {
        let mut sent = match reach.send(format!("artifact#{number}"), url, "*/*").await {
            Ok(sent) => sent,
            Err(why) => {
                reason = format!("{url}: {why}");
                continue;
            }
        };
        tried += 1;
        match sent.last().map(Outcome::of) {
            Some(Outcome::Absent(why) | Outcome::Unclear(why) | Outcome::Blocked(why)) => {
                let hint =
                    "Point `url` at the artifact. One that needs credentials may be in order.";
                j.report(ARTIFACT, "", format!("{url} gave no document: {why}"), hint);
            }
            _ => j.saw(ARTIFACT),
        }
        // Nothing judges an artifact's bytes, and they can be many.
        for response in sent.iter_mut().flat_map(|it| &mut it.response) {
            response.body.0 = Vec::new();
        }
        run.keep(sent);
    }
    if urls.len() > MAX_URLS {
        let count = urls.len();
        j.cut_short(
            ARTIFACT,
            format!("the entries have {count} URLs, and a run tries at most {MAX_URLS} (leave --check-urls out for a verdict without them)"),
        );
    }
    if tried < urls.len() {
        run.observe(format!(
            "{tried} of {} entry URLs were tried ({reason}).",
            urls.len()
        ));
    }
}
