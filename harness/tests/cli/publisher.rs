//! `publisher` against every staged site of vectors/discovery/.

use std::collections::BTreeSet;

use ard_conformance::Edition;
use serde_json::{Value, json};

use crate::stub::{Stub, response};
use crate::support::{Ran, Reference, judge, read_all};

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn texts(value: &Value) -> impl Iterator<Item = &str> {
    items(value).map(|text| text.as_str().unwrap())
}

fn publish(id: &str, edition: &str) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let authority = folder.path().join("ca.pem");
    let authority = authority.to_str().unwrap();
    let site = Reference::spawn(&["site", id, "--export-ca", authority]);
    let [origin, address, dns] = site.url.split(' ').collect::<Vec<_>>()[..] else {
        panic!("{id}: site printed {}", site.url);
    };
    let (ip, port) = address.split_once(':').unwrap();
    judge(&[
        "publisher",
        origin,
        &format!("--spec={edition}"),
        &format!("--resolve=site.test:{port}:{ip}"),
        &format!("--dns-server={dns}"),
        &format!("--ca-cert={authority}"),
    ])
}

/// What a vector states, in a form that does not depend on order.
fn summary<'a>(
    verdict: &Value,
    entries: impl Iterator<Item = &'a str>,
    findings: impl Iterator<Item = &'a Value>,
) -> Value {
    let findings: BTreeSet<String> = findings
        .filter(|finding| finding["severity"] != "note")
        .map(|finding| format!("{} {}", finding["severity"], finding["requirement"]))
        .map(|finding| finding.replace('"', ""))
        .collect();
    json!([verdict, entries.collect::<BTreeSet<_>>(), findings])
}

fn disagreements(vector: &Value, ran: &Ran) -> Vec<String> {
    let due = &vector["publisher"];
    let sources = &ran.record["sources"];
    let entries = items(sources).flat_map(|source| texts(&source["identifiers"]));
    let found = summary(&ran.record["verdict"], entries, ran.findings());
    let expected = summary(
        &due["verdict"],
        texts(&due["entries"]),
        items(&due["findings"]),
    );
    let mut wrong = Vec::new();
    if found != expected {
        wrong.push(format!("expected {expected}, found {found}"));
    }
    let notes = ran.breached(&["note"]);
    let missing = texts(&due["notes"]).filter(|note| !notes.contains(note));
    wrong.extend(missing.map(|note| format!("no note of {note}")));
    let named = items(sources).filter(|source| source["mechanism"] == "dns");
    let named = named.map(|source| source["url"].as_str().unwrap());
    let named: Vec<_> = named.filter(|url| !url.starts_with("dns:")).collect();
    let origin = ran.record["target"].as_str().unwrap().trim_end_matches('/');
    if named != Vec::from_iter(texts(&due["dns"]).map(|url| url.replace("<origin>", origin))) {
        wrong.push(format!("the DNS records came to {named:?}"));
    }
    wrong
}

/// Judges each site in the newest editions for which its vector holds, at most `editions` of them.
fn assert_sites_get_their_answers(editions: usize) {
    let mut wrong = Vec::new();
    for vector in read_all("vectors/discovery", "vectors") {
        let id = vector["id"].as_str().unwrap();
        let range = ["from", "until"].map(|end| vector["editions"][end].as_str());
        let [from, until] = range.map(|end| end.map(|name| name.parse::<Edition>().unwrap()));
        let is_within = |it: &Edition| Some(*it) >= from && until.is_none_or(|until| *it <= until);
        let within = Vec::from_iter(Edition::all().filter(is_within).map(Edition::name));
        for edition in within.into_iter().rev().take(editions) {
            let found = disagreements(&vector, &publish(id, edition));
            wrong.extend(found.iter().map(|one| format!("{id} ({edition}): {one}")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_staged_site_gets_its_answer() {
    assert_sites_get_their_answers(1);
}

#[test]
#[ignore = "long: ci/scheduled.sh runs it"]
fn every_staged_site_gets_its_answer_in_every_edition() {
    assert_sites_get_their_answers(usize::MAX);
}

#[test]
fn every_discovery_requirement_above_may_has_a_site_that_breaks_it() {
    let vectors = read_all("vectors/discovery", "vectors");
    let broken: Vec<&Value> = vectors
        .iter()
        .flat_map(|vector| items(&vector["publisher"]["findings"]))
        .map(|finding| &finding["requirement"])
        .collect();
    let mut due = read_all("suites/requirements", "requirements");
    due.retain(|one| {
        one["id"].as_str().unwrap().starts_with("discovery.") && one["level"] != "MAY"
    });
    // No staged site can show these. `readers` and `publisher_flags` have sites that do.
    let unstaged = ["discovery.any-client", "discovery.registry-entry-base"];
    due.retain(|one| !unstaged.iter().any(|id| one["id"] == *id));
    assert!(!due.is_empty());
    for requirement in due {
        assert!(
            broken.contains(&&requirement["id"]),
            "{}",
            requirement["id"]
        );
    }
}

const ENTRY: &str = r#"{"@context": "https://agenticresourcediscovery.org/context/v1",
    "identifier": "urn:air:harbour.example:tides", "displayName": "Marées", "type": "text/markdown",
    "url": "https://harbour.example/tides.md", "representativeQueries": ["high tide", "low tide"]}"#;

fn manifest() -> String {
    format!(r#"{{"entries": [{ENTRY}]}}"#)
}

fn script(json: &str) -> String {
    format!("<script type=application/ld+json>{json}</script>")
}

/// A site with this home page, and this manifest at `path`.
fn site(label: &str, page: Vec<u8>, path: &'static str, manifest: String) -> Stub {
    let head = format!("HTTP/1.1 200 X\r\nconnection: close\r\ncontent-type: {label}\r\n\r\n");
    Stub::answering(move |seen| match seen.path() {
        "/" => [head.as_bytes(), &page].concat(),
        asked if asked == path => response(200, "", &manifest),
        _ => response(404, "", ""),
    })
}

#[test]
fn a_page_is_read_in_the_encoding_that_it_declares() {
    let page = |meta: &str| format!("<html>{meta}<link rel=ard href=/marées>{}", script(ENTRY));
    let latin = |meta| Vec::from_iter(page(meta).chars().map(|it| it as u8));
    let marked = format!("\u{feff}{}", page("<meta charset=windows-1252>"));
    let wide = |bytes: fn(u16) -> [u8; 2]| Vec::from_iter(marked.encode_utf16().flat_map(bytes));
    let pragma = "<meta http-equiv=Content-Type content='text/html; charset=iso-8859-1'>";
    for (label, page) in [
        (
            "text/html; Charset=\"windows-1252\"",
            latin("<meta charset=utf-8>"),
        ),
        ("text/html", latin("<meta charset=windows-1252>")),
        ("text/html", latin(pragma)),
        ("text/html; charset=utf-8", wide(u16::to_le_bytes)),
        ("application/octet-stream", wide(u16::to_be_bytes)),
        ("text/html", page("<meta charset=utf-16>").into()),
        ("text/html", page("").into()),
    ] {
        let ran = judge(&[
            "publisher",
            &site(label, page, "/mar%C3%A9es", manifest()).url,
        ]);
        let seen = (ran.code, ran.breached(&["fail", "warn"]));
        assert_eq!(seen, (0, vec!["discovery.well-known"]), "{label}");
        assert_eq!(ran.outcome("publisher/discovery.sources-agree"), "pass");
    }
}

#[test]
fn a_source_past_a_limit_is_a_gap_beside_a_good_one() {
    let deep = "[".repeat(200) + &"]".repeat(200);
    let names = String::from_iter((0..30_000).map(|number| format!(" a{number}")));
    let catalog = |number| {
        let entry = ENTRY.replace("text/markdown", "application/ai-catalog+json");
        let entry = entry.replace(":tides", &format!(":n{number}"));
        entry.replace("https://harbour.example/tides.md", &format!("/{number}"))
    };
    let catalogs = Vec::from_iter((0..101).map(catalog)).join(",");
    for (page, manifest, cause) in [
        (script(ENTRY), " ".repeat(2 << 20), "--max-size"),
        (script(ENTRY), deep.clone(), "120 levels"),
        (script(&deep), manifest(), "120 levels"),
        (script(ENTRY) + &script(&deep), manifest(), "120 levels"),
        ("<div>".repeat(5000), manifest(), "nests over"),
        (format!("<p{names}>"), manifest(), "too many attributes"),
        (
            String::new(),
            format!(r#"{{"entries": [{catalogs}]}}"#),
            "over 100 sources",
        ),
    ] {
        let site = site("text/html", page.into(), "/.well-known/ard.json", manifest);
        let ran = judge(&["publisher", &site.url, "--max-size=1"]);
        let gaps = ran.record["gaps"].to_string();
        assert!(ran.code == 3 && gaps.contains(cause), "{cause}: {gaps}");
    }
}
