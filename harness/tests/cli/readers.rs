//! Who can read a site: the table of consumers, the two well-known files, and bot filters.

use serde_json::{Value, json};

use crate::stub::{Stub, TlsStub, response};
use crate::support::{Ran, judge};

const CURRENT: &str = "/.well-known/ard.json";
const LEGACY: &str = "/.well-known/ai-catalog.json";

fn manifest(names: &[&str]) -> String {
    let entry = |name| {
        json!({"identifier": format!("urn:air:site.example:{name}"), "displayName": name,
            "type": "text/html", "url": "https://site.example/", "representativeQueries": ["a", "b"]})
    };
    let entries = Value::from_iter(names.iter().map(entry));
    json!({"specVersion": "1.0", "entries": entries}).to_string()
}

fn site(files: &'static [(&str, &[&str])]) -> Stub {
    Stub::answering(|seen| match files.iter().find(|it| it.0 == seen.path()) {
        Some((_, names)) => response(200, "", manifest(names)),
        None => response(404, "", ""),
    })
}

fn finds(ran: &Ran) -> Vec<&str> {
    let readers = ran.record["readers"].as_array().unwrap().iter();
    Vec::from_iter(readers.map(|it| it["finds"].as_str().unwrap()))
}

#[test]
fn each_generation_of_consumer_is_told_what_it_would_find() {
    for (site, due, advice) in [
        (site(&[(CURRENT, &["a"])]), ["yes", "no", "no"], LEGACY),
        (site(&[(LEGACY, &["a"])]), ["maybe", "yes", "no"], CURRENT),
    ] {
        let ran = judge(&["publisher", &site.url]);
        assert_eq!((ran.code, finds(&ran)), (0, due.to_vec()));
        ran.assert_says("Who can read this site");
        assert!(ran.record["readers"].to_string().contains(advice));
    }
}

#[test]
fn the_drafts_client_needs_https_and_its_own_type() {
    let site = TlsStub::answering(|seen| match seen.path() {
        CURRENT => {
            let answer = String::from_utf8(response(200, "", manifest(&["a"]))).unwrap();
            answer
                .replacen("application/json", "application/ard+json", 1)
                .into()
        }
        _ => response(404, "", ""),
    });
    let origin = format!("https://127.0.0.1:{}", site.port);
    let authority = site.authority.path().to_str().unwrap();
    let ran = judge(&["publisher", &origin, "--ca-cert", authority]);
    assert_eq!(finds(&ran), ["yes", "no", "yes"]);
}

#[test]
fn the_two_well_known_files_have_to_list_the_same_entries() {
    for (site, outcome) in [
        (
            site(&[(CURRENT, &["a", "b"]), (LEGACY, &["b", "a"])]),
            "pass",
        ),
        (site(&[(CURRENT, &["a", "b"]), (LEGACY, &["a"])]), "warn"),
        (site(&[(CURRENT, &["a"]), (LEGACY, &["a", "b"])]), "warn"),
    ] {
        let ran = judge(&["publisher", &site.url]);
        assert_eq!(ran.outcome("publisher/discovery.files-agree"), outcome);
    }
}

#[test]
fn a_bot_filter_is_named_whether_it_stops_libraries_or_us() {
    let refusing = |agent: &'static str| {
        let site = Stub::answering(move |seen| match seen.path() {
            _ if seen.header("user-agent").unwrap().starts_with(agent) => response(403, "", ""),
            CURRENT => response(200, "", manifest(&["a"])),
            _ => response(404, "", ""),
        });
        judge(&["publisher", &site.url])
    };
    let case = "publisher/discovery.any-client";
    assert_eq!(refusing("nobody").outcome(case), "pass");
    let ran = refusing("Python-urllib");
    assert_eq!((ran.code, ran.outcome(case)), (0, "warn"));
    let ran = refusing("ard-conformance");
    ran.assert_code(3);
    ran.assert_gap("ard-conformance/");
    ran.assert_gap("-H");
}
