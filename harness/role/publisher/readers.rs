//! Says which kinds of consumer would find a site's entries (ARD 0.91 §5.1, ARD 0.9 §6.1, and
//! §4.3.1 of the IETF draft "Initial Contact").

use std::collections::BTreeSet;

use crate::catalogue::{Req, req};
use crate::discover::{Mechanism, Outcome, Resolution, Source, is_blocked};
use crate::record::{Exchange, Finds, Judgement, Reader, Request, quote};
use crate::rules::entry::is_type;
use crate::transport::{Caller, LIBRARY_AGENTS, Transport};

pub const ANY_CLIENT: Req = req!("discovery.any-client");
/// Enough to fetch a file, and the one that bot filters refuse most.
const URLLIB: &str = "Python-urllib/3.13";
const DRAFT_TYPE: &str = "application/ard+json";

/// Empty under an edition that does not look for both well-known files.
pub fn table(site: &Resolution, is_folder: bool) -> Vec<Reader> {
    if !(site.sources.iter()).any(|it| it.mechanism == Mechanism::LegacyWellKnown) {
        return Vec::new();
    }
    let rows = [
        ("ARD 0.91", current(site)),
        ("ARD 0.9, AI Catalog", earlier(site)),
        ("IETF Initial Contact", draft(site, is_folder)),
    ];
    let reader = |(name, (finds, why)): (&str, _)| Reader {
        name: name.to_owned(),
        finds,
        why,
    };
    rows.map(reader).to_vec()
}

fn read(site: &Resolution, mechanism: Mechanism) -> Option<&Source> {
    let mut sources = site.sources.iter();
    sources.find(|it| it.mechanism == mechanism && !site.entries_of(it).is_empty())
}

/// `fix` would make it find them, unless the file is there and we were kept from it.
fn missing(site: &Resolution, file: Mechanism, fix: &str) -> (Finds, String) {
    let mut files = site.sources.iter().filter(|it| it.mechanism == file);
    match files.find(|it| matches!(it.outcome, Outcome::Blocked(_)) && site.may_hide_entries(it)) {
        Some(source) => (Finds::Maybe, format!("its file was {}", source.outcome)),
        None => (Finds::No, fix.to_owned()),
    }
}

fn current(site: &Resolution) -> (Finds, String) {
    let fix = "serve /.well-known/ard.json";
    let mut sources = site.sources.iter();
    let other = sources.find(|it| !site.entries_of(it).is_empty());
    match (
        read(site, Mechanism::WellKnown).or(read(site, Mechanism::Link)),
        other,
    ) {
        (Some(source), _) => (Finds::Yes, format!("by {}", source.mechanism)),
        (None, Some(source)) => (
            Finds::Maybe,
            format!("it need not try {}; {fix}", source.mechanism),
        ),
        (None, None) => missing(site, Mechanism::WellKnown, fix),
    }
}

fn earlier(site: &Resolution) -> (Finds, String) {
    let ways = [
        Mechanism::LegacyWellKnown,
        Mechanism::LegacyLink,
        Mechanism::Agentmap,
    ];
    let Some(source) = ways.into_iter().find_map(|it| read(site, it)) else {
        let fix =
            "serve the same file as /.well-known/ai-catalog.json, with \"specVersion\": \"1.0\"";
        return missing(site, Mechanism::LegacyWellKnown, fix);
    };
    match site
        .manifest(source)
        .is_some_and(|it| it["specVersion"].is_string())
    {
        true => (Finds::Yes, format!("by {}", source.mechanism)),
        false => (
            Finds::Maybe,
            "a strict one refuses the file; add \"specVersion\": \"1.0\"".to_owned(),
        ),
    }
}

fn draft(site: &Resolution, is_folder: bool) -> (Finds, String) {
    let label = format!("serve it as {DRAFT_TYPE}");
    let Some(source) = read(site, Mechanism::WellKnown).or(read(site, Mechanism::LinkHeader))
    else {
        let fix = format!("serve /.well-known/ard.json as {DRAFT_TYPE}");
        return missing(site, Mechanism::WellKnown, &fix);
    };
    if is_folder {
        return (
            Finds::Maybe,
            format!("only if you {label}, over HTTPS, with at most one redirect"),
        );
    }
    let served = site
        .response(source)
        .and_then(|it| it.header("content-type"));
    let redirects = site.exchange(source).map_or(&[][..], |it| &it.redirects);
    let mut hops = redirects.iter().chain([&source.url]);
    let fixes = [
        (!served.is_some_and(|it| is_type(it, DRAFT_TYPE))).then_some(&*label),
        (redirects.len() > 1).then_some("reach it with at most one redirect"),
        hops.any(|it| !it.starts_with("https:"))
            .then_some("use HTTPS"),
    ];
    match Vec::from_iter(fixes.into_iter().flatten()).join("; ") {
        fixes if fixes.is_empty() => (Finds::Yes, format!("by {}", source.mechanism)),
        fixes => (Finds::No, fixes),
    }
}

/// Consumers of two generations should see the same entries.
pub fn judge_files(site: &Resolution, j: &mut Judgement) {
    let agree = req!("discovery.files-agree");
    let identifiers = |mechanism| {
        let mut sources = site.sources.iter();
        // A file without a list has a finding of its own.
        let has_list = |it| site.manifest(it).is_some_and(|it| it["entries"].is_array());
        let file = sources.find(|it| it.mechanism == mechanism && has_list(*it))?;
        let entries = site.entries_of(file).into_iter();
        Some(BTreeSet::from_iter(
            entries.filter_map(|it| it["identifier"].as_str()),
        ))
    };
    let files = identifiers(Mechanism::WellKnown).zip(identifiers(Mechanism::LegacyWellKnown));
    let Some((current, legacy)) = files else {
        return;
    };
    j.saw(agree);
    for (name, has, lacks) in [
        ("ai-catalog.json", &current, &legacy),
        ("ard.json", &legacy, &current),
    ] {
        let absent = Vec::from_iter(has.difference(lacks));
        if let Some(first) = absent.first() {
            let message = format!(
                "{name} lacks {} of the other's entries, such as {}",
                absent.len(),
                quote(first)
            );
            j.report(agree, "", message, "Serve the same entries at both paths.");
        }
    }
}

/// Asks for the well-known file again, as common HTTP libraries would, and gives the exchanges.
pub async fn judge_agents(
    site: &Resolution,
    transport: &dyn Transport,
    j: &mut Judgement,
) -> Vec<Exchange> {
    let mut exchanges = Vec::new();
    let file = read(site, Mechanism::WellKnown).or(read(site, Mechanism::LegacyWellKnown));
    let Some(ours) = file.and_then(|it| site.exchange(it)) else {
        return exchanges;
    };
    // The user's own would be sent in place of each.
    if ours.request.headers.iter().any(|it| it.0 == "user-agent") {
        return exchanges;
    }
    for (number, agent) in LIBRARY_AGENTS.iter().chain([&URLLIB]).enumerate() {
        let mut request = Request::get(&ours.request.url);
        request
            .headers
            .push(("user-agent".to_owned(), (*agent).to_owned()));
        let sent = transport
            .send(format!("agent#{}", number + 1), request, Caller::User)
            .await;
        match sent.last.response.as_ref().map(|it| it.status) {
            Some(200 | 203) => j.saw(ANY_CLIENT),
            // A rate limit or an outage would meet us too.
            Some(status)
                if status == 202 || (is_blocked(status) && status < 500 && status != 429) =>
            {
                let message = format!(
                    "{} gives status {status} to the User-Agent {}",
                    ours.request.url,
                    quote(agent)
                );
                let hint = "Exempt `/.well-known/` from the bot filter: registries crawl with such libraries.";
                j.report(ANY_CLIENT, "", message, hint);
            }
            _ => {}
        }
        exchanges.extend(sent.earlier.into_iter().chain([sent.last]));
    }
    exchanges
}
