//! A 200 from `POST /search` (ARD 0.91 §5.3.2 and §5.4).

use std::sync::LazyLock;

use fluent_uri::Uri;
use serde_json::Value;

use super::items::{self, ItemRules, relay};
use super::{Asked, Readable, content_type, elements, object};
use crate::catalogue::{Condition, Severity, req};
use crate::record::{Breach, Judgement, Response, quote};
use crate::rules::schema::Schema;
use crate::rules::{entry, urn};

static RESPONSE: LazyLock<Schema> =
    LazyLock::new(|| Schema::load("suites/schemas/responses.json#/$defs/search"));
static RESULT: LazyLock<Schema> =
    LazyLock::new(|| Schema::load("suites/schemas/responses.json#/$defs/result"));

const RESULTS: ItemRules = ItemRules {
    has_identifier: req!("search.result-identifier"),
    identifier_valid: req!("search.result-identifier-valid"),
    term_types: req!("search.result-term-types"),
    complete: req!("search.result-complete"),
};

pub fn judge(asked: &Asked<'_>, response: &Response, body: Readable<'_>, j: &mut Judgement) {
    content_type(req!("search.response-content-type"), response, j);
    let Some(body) = object(req!("search.response-json"), body, j) else {
        return;
    };
    page_token(body, j);

    // Under `auto` bad results may be a peer's, and passing them on only warns (ruling A51).
    let mode = asked.body["federation"].as_str();
    let mut results = match mode {
        Some("none" | "referrals") => j.fork(),
        _ => j.fork().under(Condition::Merged),
    };
    RESPONSE.judge(body, "", &mut results);
    items::each(body, "results", &mut results, result);
    order(body, &mut results);
    j.merge(results);

    for (pointer, item) in elements(body, "referrals") {
        referral(item, &pointer, j);
    }
    if let Some(mode @ ("none" | "auto")) = mode {
        j.saw(req!("federation.referrals-only-mode"));
        if elements(body, "referrals").next().is_some() {
            let message = format!("referrals are listed under `federation: {mode}`");
            let hint = "list referrals only when `federation` is \"referrals\"";
            let at = "/referrals";
            j.report(req!("federation.referrals-only-mode"), at, message, hint);
        }
    }
}

/// An entry from an MCP or A2A wrapper. It owes the entry model, and so no `score` or `source`.
pub fn wrapped_result(item: &Value, pointer: &str, j: &mut Judgement) {
    let mut found = Judgement::new(j.edition());
    result(item, pointer, &mut found);
    let optional = [
        ("score", req!("search.score-present")),
        ("source", req!("search.source-present")),
    ];
    let owed = found.findings().iter().filter(|finding| {
        !optional
            .iter()
            .any(|(term, rule)| item.get(term).is_none() && finding.requirement == rule.id())
    });
    relay(owed, req!("wrapper.entry-model"), Severity::Warn, j);
    if let Some(reason) = found.unfinished() {
        j.cut_short(req!("wrapper.entry-model"), reason);
    }
}

fn result(item: &Value, pointer: &str, j: &mut Judgement) {
    RESULTS.judge(item, pointer, j);
    RESULT.judge(item, pointer, j);
    let mut slips = Judgement::new(j.edition());
    entry::slips::judge(
        item["type"].as_str(),
        item["url"].as_str().and_then(entry::parse_url),
        pointer,
        &mut slips,
    );
    if slips.exercised().next().is_some() {
        relay(
            slips.findings(),
            req!("search.result-usable"),
            Severity::Warn,
            j,
        );
    }
    if let Some(score) = item["score"].as_f64() {
        j.saw(req!("search.score-integer"));
        if score.fract() != 0.0 {
            let at = format!("{pointer}/score");
            let message = format!("the score is {score}");
            let hint = "scale relevance to 0–100 and round it";
            j.report(req!("search.score-integer"), at, message, hint);
        }
    }
    if let Some(source) = item["source"].as_str() {
        j.saw(req!("search.source-uri"));
        if Uri::parse(source).is_err() {
            let message = format!("{} is not an absolute URI", quote(source));
            let hint = "give the base URL of the registry that indexed the entry";
            let at = format!("{pointer}/source");
            j.report(req!("search.source-uri"), at, message, hint);
        }
    }
    j.saw(req!("search.result-url-xor-data"));
    if item.get("url").is_some() && item.get("data").is_some() {
        let message = "the result has both `url` and `data`";
        let hint = "return only the one that the entry has; leave the other out, not null";
        j.report(req!("search.result-url-xor-data"), pointer, message, hint);
    }
}

fn order(body: &Value, j: &mut Judgement) {
    let scores =
        elements(body, "results").filter_map(|(at, item)| Some((at, item["score"].as_f64()?)));
    let scores: Vec<(String, f64)> = scores.collect();
    for ((_, before), (at, after)) in scores.iter().zip(scores.iter().skip(1)) {
        j.saw(req!("search.ranked"));
        if after > before {
            let message = format!("the score rises from {before} to {after}");
            let hint = "put the most relevant result first";
            return j.report(req!("search.ranked"), format!("{at}/score"), message, hint);
        }
    }
}

fn page_token(body: &Value, j: &mut Judgement) {
    let rule = req!("paging.token-string");
    if let Some(token) = body.get("pageToken") {
        j.saw(rule);
        let breach = || Breach::new(rule, "/pageToken", format!("the token is {}", quote(token)));
        if token.is_null() || token == "" {
            let hint = "leave `pageToken` out of the last page";
            j.breach(breach().hint(hint).when(Condition::NullOrEmpty));
        } else if !token.is_string() {
            j.breach(breach().hint("a token is an opaque string"));
        }
    } else if body.get("nextPageToken").is_some() {
        let breach = Breach::new(rule, "/nextPageToken", "the token is named `nextPageToken`");
        let hint = "that is the dialect of the IETF drafts; ARD clients read `pageToken`";
        j.breach(breach.hint(hint).when(Condition::Misnamed));
    }
}

fn referral(item: &Value, pointer: &str, j: &mut Judgement) {
    if let Some(identifier) = item["identifier"].as_str()
        && urn::publisher(identifier).is_none()
    {
        let message = format!("{} is not an ARD identifier", quote(identifier));
        let at = format!("{pointer}/identifier");
        let breach = Breach::new(req!("federation.referral-shape"), at, message);
        let hint = "name the registry as its own entry does";
        j.breach(breach.hint(hint).when(Condition::NotAUrn));
    }
    if let Some(url) = item["url"].as_str() {
        j.saw(req!("federation.referral-endpoint"));
        let path = Uri::parse(url).map(|url| url.path().as_str().trim_end_matches('/').to_owned());
        if !path.is_ok_and(|path| path.ends_with("/search")) {
            let message = format!("{} is not a search address", quote(url));
            let at = format!("{pointer}/url");
            let hint = "clients add nothing to it, so give the whole URL, with `/search`";
            j.report(req!("federation.referral-endpoint"), at, message, hint);
        }
    }
}
