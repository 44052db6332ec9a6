//! The rules for one entry (ARD 0.91 §4.2), wherever it is found.

mod faulty;
mod media_type;
pub mod slips;

use std::sync::LazyLock;

use fluent_uri::{IriRef, UriRef};
use serde_json::Value;

use self::faulty::faulty;
pub use self::media_type::{CATALOG_TYPE, is_type, is_valid as is_media_type};
use self::media_type::{LISTED, OLD_MCP_TYPE};
pub use self::slips::is_registry;
use super::json::{self, child};
use super::schema::Schema;
use super::{jsonld, timestamp, trust, urn};
use crate::catalogue::{Condition, Req, req};
use crate::record::{Breach, Judgement, quote};

static ENTRY: LazyLock<Schema> = LazyLock::new(|| Schema::load("suites/schemas/entry.schema.json"));
static TERMS: LazyLock<Schema> =
    LazyLock::new(|| Schema::load("suites/schemas/entry.schema.json#/$defs/terms"));

/// A list of more segments could take many times the memory of the identifier.
const MAX_SEGMENTS: usize = 1_000_000;
const QUERIES: &str = "representativeQueries";

/// The members that have rules here. One pass finds them much sooner than a look-up for each.
#[derive(Default)]
struct Members<'a> {
    identifier: Option<&'a str>,
    media_type: Option<&'a str>,
    url: Option<&'a Value>,
    data: Option<&'a Value>,
    has_queries: bool,
    updated_at: Option<&'a str>,
}

impl<'a> Members<'a> {
    fn of(entry: &'a Value) -> Self {
        let mut found = Self::default();
        for (key, value) in entry.as_object().into_iter().flatten() {
            match key.as_str() {
                "identifier" => found.identifier = value.as_str(),
                "type" => found.media_type = value.as_str(),
                "url" => found.url = Some(value),
                "data" => found.data = Some(value),
                QUERIES => found.has_queries = true,
                "updatedAt" => found.updated_at = value.as_str(),
                _ => {}
            }
        }
        found
    }
}

/// Applies every rule for a whole entry.
pub fn judge(entry: &Value, pointer: &str, j: &mut Judgement) {
    let found = Members::of(entry);
    // With both keys there, the null one is the same mistake as having both.
    let both = found.url.is_some() && found.data.is_some();
    let is_spare = |breach: &Breach| {
        both && (breach.requirement == req!("entry.url-string") && entry["url"].is_null()
            || breach.requirement == req!("entry.data-object") && entry["data"].is_null())
    };
    for mut breach in ENTRY.breaches(entry, pointer, j) {
        let is_slug = |id: &str| !urn::begins_with(id, "urn:");
        if breach.requirement == req!("entry.identifier-required")
            && entry.get("identifier").is_none()
            && entry["id"].as_str().is_some_and(is_slug)
        {
            let prefix = &j.edition().traits().identifier_prefix;
            breach = breach.hint(format!(
                "Rename `id` to `identifier`, and make its value a URN: `{prefix}<your domain>:<the old id>`."
            ));
        }
        if !is_spare(&breach) {
            j.breach(breach);
        }
    }
    let Some(members) = entry.as_object() else {
        return;
    };
    let urn = found
        .identifier
        .and_then(|id| judge_identifier(id, pointer, j));
    if let Some(media_type) = found.media_type.filter(|text| !text.is_empty()) {
        judge_type(media_type, pointer, j);
    }
    judge_artifact(entry, &found, pointer, j);
    let url = found.url.and_then(Value::as_str);
    let url = url.and_then(|url| judge_url(url, pointer, j));
    slips::judge(found.media_type, url, pointer, j);
    judge_queries(entry, &found, pointer, j);
    if let Some(time) = found.updated_at {
        judge_time(time, pointer, j);
    }
    jsonld::judge(members, pointer, j);
    trust::judge(entry, urn.map(|urn| urn.publisher), pointer, j);
}

/// Judges only the JSON types of the terms that are present.
pub fn judge_terms(entry: &Value, pointer: &str, j: &mut Judgement) {
    TERMS.judge(entry, pointer, j);
}

pub(super) fn requirements() -> Vec<Req> {
    let own = [
        req!("entry.type-media-type"),
        req!("entry.type-mcp-name"),
        req!("entry.url-xor-data"),
        req!("entry.url-absolute"),
        req!("entry.queries-present"),
        req!("entry.updated-at-format"),
    ];
    [
        &own[..],
        &slips::REQUIREMENTS,
        urn::REQUIREMENTS,
        jsonld::REQUIREMENTS,
        &trust::requirements(),
        &ENTRY.requirements(),
    ]
    .concat()
}

/// The keys of an object that people write for an entry's members, each with the member.
pub fn renamings(object: &Value) -> Vec<(&str, &'static str)> {
    let meant = |name: &'static str| {
        let key = json::keys(object).find(|key| ENTRY.stands_for(key, name))?;
        Some((key.as_str(), name))
    };
    let names = ["identifier", "displayName", "type", "url"].into_iter();
    names.filter_map(meant).collect()
}

/// The name by which a baseline lists an entry.
pub fn name(entry: &Value) -> &str {
    let mut terms = ["identifier", "url", "displayName"].into_iter();
    let name = terms.find_map(|term| entry[term].as_str().filter(|it| !it.is_empty()));
    name.unwrap_or("an entry without a name")
}

pub fn is_catalog(entry: &Value) -> bool {
    let label = entry["type"].as_str();
    label.is_some_and(|label| is_type(label, CATALOG_TYPE))
}

fn has_key_like(entry: &Value, name: &str) -> bool {
    json::keys(entry).any(|key| key.eq_ignore_ascii_case(name))
}

fn judge_identifier<'a>(text: &'a str, pointer: &str, j: &mut Judgement) -> Option<urn::Urn<'a>> {
    if text.len() > MAX_SEGMENTS && text.matches([':', '/']).nth(MAX_SEGMENTS).is_some() {
        let reason = format!("an identifier has over {MAX_SEGMENTS} segments, and was not judged");
        j.cut_all_short(urn::REQUIREMENTS, &reason);
        return None;
    }
    urn::judge(text, &child(pointer, "identifier"), j)
}

fn judge_type(text: &str, pointer: &str, j: &mut Judgement) {
    let (form, mcp_name) = (req!("entry.type-media-type"), req!("entry.type-mcp-name"));
    let breach = |rule, fault| faulty(rule, pointer, "type", text, fault);
    j.saw(form);
    if LISTED.contains(&text) {
        return j.saw(mcp_name);
    }
    if !media_type::is_valid(text) {
        let hint = "Write type, slash and subtype, as in `application/mcp-server-card+json`.";
        return j.breach(breach(form, "is not a media type").hint(hint));
    }
    j.saw(mcp_name);
    if is_type(text, OLD_MCP_TYPE) {
        let hint = "Change it to `application/mcp-server-card+json`.";
        j.breach(breach(mcp_name, "is the old name for an MCP server card").hint(hint));
    } else if media_type::is_other_name(text) {
        let breach = breach(form, "is one of several spellings for a skill");
        let hint = "A filter on `application/agent-skills+md` may miss it.";
        j.breach(breach.when(Condition::OtherSpelling).hint(hint));
    }
}

fn judge_artifact(entry: &Value, found: &Members<'_>, pointer: &str, j: &mut Judgement) {
    j.saw(req!("entry.url-xor-data"));
    let (message, hint) = match (found.url, found.data) {
        (Some(url), Some(_)) => (
            format!("the entry has both `url` ({}) and `data`", quote(url)),
            "Remove one of the two keys. A key counts even when its value is null.",
        ),
        (None, None) => {
            let hint = if has_key_like(entry, "inline") {
                "Rename `inline` to `data`."
            } else if has_key_like(entry, "url") || has_key_like(entry, "data") {
                "Member names are case-sensitive: write `url` or `data` in lower case."
            } else {
                "Add `url` to point to the artifact, or `data` to embed it."
            };
            ("the entry has neither `url` nor `data`".to_owned(), hint)
        }
        _ => return,
    };
    j.report(req!("entry.url-xor-data"), pointer, message, hint);
}

pub fn parse_url(url: &str) -> Option<IriRef<&str>> {
    // Most are ASCII, for which the parser is quicker.
    let reference = UriRef::parse(url).map(IriRef::from);
    let reference = reference.or_else(|_| IriRef::parse(url));
    reference.ok().filter(|_| !url.is_empty())
}

fn judge_url<'a>(url: &'a str, pointer: &str, j: &mut Judgement) -> Option<IriRef<&'a str>> {
    let absolute = req!("entry.url-absolute");
    let breach = |rule, fault| faulty(rule, pointer, "url", url, fault);
    let Some(reference) = parse_url(url) else {
        let hint = "Give the artifact's address, with spaces and other special characters percent-encoded.";
        j.breach(breach(req!("entry.url-string"), "is not a URL").hint(hint));
        return None;
    };
    j.saw(absolute);
    match reference.scheme() {
        None => j.breach(breach(absolute, "is relative").hint("Give the whole address, from `https://` on: the entry will be read away from this file.")),
        Some(_) if !url.is_ascii() => j.breach(breach(absolute, "is not ASCII").hint("Percent-encode the path as UTF-8, and write the host in its `xn--` form.")),
        Some(scheme) if !scheme.as_str().eq_ignore_ascii_case("https") => j.breach(breach(absolute, "is not HTTPS").when(Condition::NotHttps).hint("Some consumers fetch only `https` addresses.")),
        Some(_) => {}
    }
    Some(reference)
}

fn judge_queries(entry: &Value, found: &Members<'_>, pointer: &str, j: &mut Judgement) {
    j.saw(req!("entry.queries-present"));
    if found.has_queries {
        return;
    }
    let hint = if has_key_like(entry, QUERIES) || has_key_like(entry, "representative_queries") {
        "Spell the member exactly `representativeQueries`."
    } else {
        "Add 2 to 5 requests that this resource would answer. Registries search by them."
    };
    let message = "`representativeQueries` is missing";
    let at = child(pointer, QUERIES);
    j.report(req!("entry.queries-present"), at, message, hint);
}

fn judge_time(text: &str, pointer: &str, j: &mut Judgement) {
    let rule = req!("entry.updated-at-format");
    j.saw(rule);
    if timestamp::parse(text).is_none() {
        let message = format!("{} is not an RFC 3339 date-time", quote(text));
        let hint = "Give the date, the time and an offset, as in `2026-08-26T09:30:00Z`.";
        j.report(rule, child(pointer, "updatedAt"), message, hint);
    }
}
