//! The top level of a manifest, apart from the entries themselves.

use serde_json::Value;

use crate::catalogue::{Condition, Edition, Req, req};
use crate::record::{Breach, Judgement, quote};
use crate::rules::json::{self, child};
use crate::rules::schema::Schema;
use crate::rules::{entry, trust};

const ENTRIES: Req = req!("manifest.entries-required");
const COLLECTIONS: Req = req!("manifest.no-collections");
const EXTRA: Req = req!("manifest.extra-members-allowed");

pub fn judge(root: &Value, pointer: &str, j: &mut Judgement) {
    j.saw(req!("manifest.root-object"));
    let Some(members) = root.as_object() else {
        let hint = if root.is_array() {
            "Wrap the array in an object: `{\"entries\": [...]}`."
        } else {
            "A manifest is an object with an `entries` array."
        };
        let message = format!("expected an object, found {}", quote(root));
        return j.report(req!("manifest.root-object"), pointer, message, hint);
    };
    let list = child(pointer, "entries");
    let unlisted = !members.contains_key("entries");
    if unlisted && members.contains_key("identifier") && members.contains_key("type") {
        let message = "`entries` is missing: the root is a single entry";
        let hint = "Wrap the entry: `{\"entries\": [{...}]}`.";
        return j.report(ENTRIES, list, message, hint);
    }
    let stand_in = stand_in(root).filter(|_| unlisted);
    // These two members get a finding of their own, not that of an unknown member.
    let explained = [Some("collections"), stand_in].map(|key| key.map(|key| child(pointer, key)));

    let schema = Schema::built_in(&j.edition().traits().manifest_schema);
    for breach in schema.breaches(root, pointer, j) {
        match stand_in {
            Some(key) if breach.requirement == ENTRIES => {
                let message = format!(
                    "`entries` is missing, but there is a list under {}",
                    quote(key)
                );
                let mut hint =
                    "Rename that member to `entries`, in lower case. Consumers read no other."
                        .to_owned();
                let mut renamings = entry::renamings(&root[key][0]);
                renamings.retain(|(key, name)| key != name);
                // Each key equals a name of ours, but for its letter case.
                let renamings = renamings
                    .iter()
                    .map(|(key, name)| format!("`{key}` to `{name}`"));
                let renamings = Vec::from_iter(renamings).join(", ");
                if !renamings.is_empty() {
                    hint += &format!(" In each entry, rename {renamings}.");
                }
                j.report(ENTRIES, &list, message, hint);
            }
            None if breach.requirement == ENTRIES && is_foreign(root) => {
                let message =
                    "this is no ARD manifest: `entries` is missing, and so is any list of entries";
                let prefix = &j.edition().traits().identifier_prefix;
                let hint = format!(
                    r#"The smallest manifest is `{{"specVersion": "1.0", "entries": [{{"identifier": "{prefix}<your domain>:<name>", "displayName": "…", "type": "<media type>", "url": "https://…"}}]}}`."#
                );
                j.report(ENTRIES, &list, message, hint);
            }
            _ if explained.iter().flatten().any(|at| *at == breach.pointer) => {}
            _ => j.breach(breach),
        }
    }
    j.saw(COLLECTIONS);
    if members.contains_key("collections") {
        let message = "`collections` is not part of ARD";
        let hint =
            "List each collection in `entries`, with the type `application/ai-catalog+json`.";
        j.report(COLLECTIONS, child(pointer, "collections"), message, hint);
    }
    if root["specVersion"] == "0.9" {
        note_ai_catalog(child(pointer, "specVersion"), "`specVersion` is \"0.9\"", j);
    }
    if !j.edition().traits().open_objects {
        if let Some(host) = members.get("host") {
            trust::judge(host, None, &child(pointer, "host"), j);
        }
        return;
    }
    let is_extra = |key: &str| !unlisted && key != "entries";
    for (key, value) in members.iter().filter(|(key, _)| is_extra(key)) {
        j.saw(EXTRA);
        // What a 0.9 manifest had to carry is not worth a remark.
        let usual = matches!(key.as_str(), "host" | "collections")
            || key == "specVersion" && (value == "1.0" || value == "0.9");
        if !usual {
            let message = format!("consumers ignore the root member {}", quote(key));
            j.breach(Breach::new(EXTRA, child(pointer, key), message).when(Condition::Ignored));
        }
    }
}

/// Notes a `sign` that the file was written for AI Catalog and not for ARD (ruling A58).
pub fn note_ai_catalog(pointer: String, sign: &str, j: &mut Judgement) {
    let message = format!("{sign}, as in an AI Catalog document");
    let hint = "AI Catalog allows things that ARD does not. The file was judged by ARD's rules.";
    let breach = Breach::new(req!("manifest.root-object"), pointer, message);
    j.breach(breach.when(Condition::AiCatalog).hint(hint));
}

pub fn requirements() -> Vec<Req> {
    let schemas = Edition::all().map(|it| Schema::built_in(&it.traits().manifest_schema));
    let of_schemas = schemas.flat_map(Schema::requirements);
    [COLLECTIONS, EXTRA].into_iter().chain(of_schemas).collect()
}

/// Whether an object has members, and none of them looks like a manifest's.
pub fn is_foreign(root: &Value) -> bool {
    let mut usual = [
        "entries",
        "specVersion",
        "host",
        "collections",
        "identifier",
    ]
    .iter();
    json::keys(root).next().is_some()
        && !usual.any(|key| root.get(key).is_some())
        && stand_in(root).is_none()
}

/// The member that holds what looks like the entries.
fn stand_in(root: &Value) -> Option<&str> {
    let holds = |key: &&String| {
        *key != "collections"
            && (key.eq_ignore_ascii_case("entries") || resembles_entry(&root[key][0]))
    };
    json::keys(root).find(holds).map(String::as_str)
}

fn resembles_entry(value: &Value) -> bool {
    entry::renamings(value).len() > 1
        || ["identifier", "displayName", "url"]
            .iter()
            .any(|key| value.get(key).is_some())
}
