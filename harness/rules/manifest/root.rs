//! The top level of a manifest, apart from the entries themselves.

use serde_json::Value;

use crate::catalogue::{Condition, Edition, Req, req};
use crate::record::{Breach, Judgement, quote};
use crate::rules::json::child;
use crate::rules::schema::Schema;
use crate::rules::trust;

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
        return j.breach(Breach::new(req!("manifest.root-object"), pointer, message).hint(hint));
    };
    let missing = |but: &str| {
        Breach::new(
            ENTRIES,
            child(pointer, "entries"),
            format!("`entries` is missing{but}"),
        )
    };
    let unlisted = !members.contains_key("entries");
    if unlisted && members.contains_key("identifier") && members.contains_key("type") {
        return j.breach(
            missing(": the root is a single entry")
                .hint("Wrap the entry: `{\"entries\": [{...}]}`."),
        );
    }
    let stand_in = members.iter().find(|(key, value)| {
        unlisted
            && *key != "collections"
            && (key.eq_ignore_ascii_case("entries") || resembles_entry(&value[0]))
    });
    let stand_in = stand_in.map(|(key, _)| key.as_str());
    // These two members get a finding of their own, not that of an unknown member.
    let explained = [Some("collections"), stand_in].map(|key| key.map(|key| child(pointer, key)));

    let schema = Schema::built_in(&j.edition().traits().manifest_schema);
    for breach in schema.breaches(root, pointer, j) {
        match stand_in {
            Some(key) if breach.requirement == ENTRIES => j.breach(
                missing(&format!(", but there is a list under {}", quote(key))).hint(
                    "Rename that member to `entries`, in lower case. Consumers read no other.",
                ),
            ),
            _ if explained.iter().flatten().any(|at| *at == breach.pointer) => {}
            _ => j.breach(breach),
        }
    }
    j.saw(COLLECTIONS);
    if members.contains_key("collections") {
        j.breach(
            Breach::new(
                COLLECTIONS,
                child(pointer, "collections"),
                "`collections` is not part of ARD",
            )
            .hint(
                "List each collection in `entries`, with the type `application/ai-catalog+json`.",
            ),
        );
    }
    if root["specVersion"] == "0.9" {
        j.breach(looks_like_ai_catalog(
            child(pointer, "specVersion"),
            "`specVersion` is \"0.9\"",
        ));
    }
    if !j.edition().traits().open_objects {
        if let Some(host) = members.get("host") {
            trust::judge(host, None, &child(pointer, "host"), j);
        }
        return;
    }
    for (key, value) in members
        .iter()
        .filter(|(key, _)| !unlisted && *key != "entries")
    {
        j.saw(EXTRA);
        // What a 0.9 manifest had to carry is not worth a remark.
        let usual = matches!(key.as_str(), "host" | "collections")
            || key == "specVersion" && (value == "1.0" || value == "0.9");
        if !usual {
            j.breach(
                Breach::new(
                    EXTRA,
                    child(pointer, key),
                    format!("consumers ignore the root member {}", quote(key)),
                )
                .when(Condition::Ignored),
            );
        }
    }
}

/// The note of ruling A58.
pub fn looks_like_ai_catalog(pointer: String, sign: &str) -> Breach {
    Breach::new(
        req!("manifest.root-object"),
        pointer,
        format!("{sign}, as in an AI Catalog document"),
    )
    .when(Condition::AiCatalog)
    .hint("AI Catalog allows things that ARD does not. The file was judged by ARD's rules.")
}

pub fn requirements() -> Vec<Req> {
    let schemas = Edition::all().map(|it| Schema::built_in(&it.traits().manifest_schema));
    let of_schemas = schemas.flat_map(Schema::requirements);
    [COLLECTIONS, EXTRA].into_iter().chain(of_schemas).collect()
}

fn resembles_entry(value: &Value) -> bool {
    ["identifier", "displayName", "url"]
        .iter()
        .any(|key| value.get(key).is_some())
}
