//! A registry's verdict never passes by default, and never blames a freedom.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::stub::{Stub, dead_url, response};
use crate::support::{Reference, command, judge, judge_line, run, temp_file, without_roots};

fn holding(entries: Value) -> (tempfile::NamedTempFile, Reference) {
    let file = temp_file(json!({ "entries": entries }).to_string());
    let reference = Reference::start(&["--holds", file.path().to_str().unwrap()]);
    (file, reference)
}

#[test]
fn demo_passes_without_root_certificates_and_says_where_its_reports_are() {
    let folder = tempfile::tempdir().unwrap();
    let mut demo = command(&["demo"]);
    without_roots(&mut demo);
    let ran = run(demo.current_dir(&folder), b"");
    ran.assert_code(0);
    assert!(!ran.stdout.contains('\x1b'), "a pipe gets no colour");
    let named = ran
        .stdout
        .split([' ', ',', '\n'])
        .filter(|word| word.starts_with("ard-reports"));
    let named: Vec<&str> = named.collect();
    assert!(named.iter().any(|path| path.ends_with(".html")));
    assert!(named.iter().all(|path| folder.path().join(path).is_file()));
}

#[test]
fn a_dead_port_is_incomplete() {
    let ran = judge(&["registry", &dead_url()]);
    assert_eq!(
        (ran.code, &ran.record["verdict"]),
        (3, &json!("incomplete"))
    );
    ran.assert_says("cannot connect");
    assert!(
        ran.results()
            .iter()
            .all(|case| case["outcome"] == "inconclusive")
    );
    // One request, with its three retries.
    assert_eq!(ran.record["exchanges"].as_array().unwrap().len(), 4);
}

#[test]
fn a_locked_registry_is_incomplete_until_it_gets_credentials() {
    let reference = Reference::start(&["--token", "open-sesame"]);
    let locked = judge(&["registry", &reference.url]);
    assert_eq!(locked.code, 3);
    assert!(locked.stdout.contains("--header"));
    let open = judge(&[
        "registry",
        &reference.url,
        "--header",
        "Authorization: Bearer open-sesame",
    ]);
    open.assert_code(0);
    assert_eq!(open.outcome("error/status/no-credentials"), "pass");
}

#[test]
fn a_registry_that_holds_nothing_is_incomplete_even_when_narrowed() {
    let (_file, reference) = holding(json!([]));
    let ran = judge(&["registry", &reference.url]);
    assert_eq!((ran.code, ran.breached(&["fail", "warn"])), (3, vec![]));
    assert!(ran.stdout.contains("--query"));
    assert_eq!(
        judge(&["registry", &reference.url, "--skip", "list/*"]).code,
        3
    );
    assert_eq!(
        judge(&["registry", &reference.url, "--only", "error/missing/*"]).code,
        0
    );
}

#[test]
fn a_registry_of_one_entry_breaks_no_rule_but_shows_too_little() {
    let (_file, reference) = holding(json!([{
        "identifier": "urn:air:harbour.example:berths",
        "displayName": "Berth finder",
        "type": "application/mcp-server-card+json",
        "url": "https://harbour.example/berths.json",
    }]));
    let ran = judge(&["registry", &reference.url, "--strict"]);
    ran.assert_code(3);
    ran.assert_gap("no search found two entries");
    assert_eq!(
        ran.outcome("search/paging/size-default"),
        "inconclusive",
        "one entry cannot test a limit of ten"
    );
}

#[test]
fn a_registry_that_matches_every_text_shows_nothing_about_no_match() {
    for (flags, outcome) in [
        (&[][..], "pass"),
        (&["--variation=no-cutoff"], "inconclusive"),
    ] {
        let reference = Reference::start(flags);
        let ran = judge(&["registry", &reference.url, "--only=search/request/no-match"]);
        assert_eq!(ran.results()[0]["outcome"], outcome);
    }
}

#[test]
fn empty_results_for_everything_fail() {
    let stub = Stub::answering(|_| response(200, "", r#"{"results":[]}"#));
    let ran = judge(&["registry", &stub.url]);
    assert_eq!(ran.code, 1);
    assert!(ran.breached(&["fail"]).contains(&"error.malformed-refused"));
}

#[test]
fn accepting_a_request_that_lacks_a_member_warns_and_crashing_on_it_fails() {
    for (fault, requirement, severity) in [
        ("search-accepts-no-query", "search.query-required", "warn"),
        ("search-accepts-no-text", "search.text-required", "warn"),
        (
            "explore-default-facet",
            "explore.result-type-required",
            "warn",
        ),
        ("explore-default-field", "explore.field-required", "warn"),
        (
            "search-crashes-on-no-query",
            "search.query-required",
            "fail",
        ),
    ] {
        let reference = Reference::start(&["--fault", fault]);
        let ran = judge_line(&format!(
            "registry {} --only=error/missing --only=explore",
            reference.url
        ));
        assert!(ran.breached(&[severity]).contains(&requirement), "{fault}");
        assert_eq!(ran.code, i32::from(severity == "fail"), "{}", ran.stdout);
    }
}

#[test]
fn the_wrong_status_is_no_excuse_for_the_wrong_body() {
    for (fault, failures) in [
        ("framework-422", &["error.envelope"][..]),
        ("bad-request-422", &[]),
    ] {
        let reference = Reference::start(&["--fault", fault]);
        let ran = judge(&["registry", &reference.url]);
        assert_eq!(ran.breached(&["fail"]), failures);
        assert_eq!(ran.breached(&["warn"]), ["error.status-400"]);
    }
}

#[test]
fn a_server_without_search_fails_once() {
    let stub =
        Stub::answering(|_| response(404, "", r#"{"errorCode":"NOT_FOUND","message":"no"}"#));
    let ran = judge(&["registry", &stub.url]);
    assert_eq!(
        (ran.code, ran.breached(&["fail"])),
        (1, vec!["search.endpoint"])
    );
    assert!(ran.stdout.contains("base URL"));
}

#[test]
fn an_index_that_changes_between_requests_is_not_failed() {
    let fixtures: Value =
        serde_json::from_str(include_str!("../../../vectors/fixtures/ard.json")).unwrap();
    let entries = fixtures["entries"].as_array().unwrap();
    let stages: Vec<_> = (1..=4)
        .map(|stage| holding(json!(entries[..entries.len() * stage / 4])))
        .collect();
    for pace in [7, 40] {
        let urls: Vec<String> = stages.iter().map(|(_, stage)| stage.url.clone()).collect();
        let count = AtomicUsize::new(0);
        let stub = Stub::answering(move |seen| {
            let stage = count.fetch_add(1, Ordering::SeqCst) / pace;
            seen.forward(&urls[stage % urls.len()])
        });
        let ran = judge_line(&format!(
            "registry {} --concurrency 1 --rng-seed 1",
            stub.url
        ));
        ran.assert_code(0);
        let mut reasons = ran.results().iter().filter_map(|it| it["reason"].as_str());
        assert!(reasons.any(|it| it.contains("changed while we compared")));
    }
}

#[test]
fn only_federation_cases_can_make_a_registry_fan_out() {
    let reference = Reference::start(&[]);
    let ran = judge(&["registry", &reference.url]);
    let exchanges = ran.record["exchanges"].as_array().unwrap();
    assert!(exchanges.len() <= 400, "{} requests", exchanges.len());
    for exchange in exchanges {
        let (id, request) = (exchange["id"].as_str().unwrap(), &exchange["request"]);
        let body: Value =
            serde_json::from_str(request["body"].as_str().unwrap_or("")).unwrap_or_default();
        if request["url"].as_str().unwrap().ends_with("/search") && body.is_object() {
            assert!(
                body["federation"] == "none" || id.starts_with("federation/"),
                "{id}"
            );
        }
    }
}

#[test]
fn a_narrowed_run_says_so_and_sends_less() {
    let reference = Reference::start(&[]);
    let ran = judge_line(&format!(
        "registry {} --only search/paging --skip */size-*",
        reference.url
    ));
    assert_eq!((ran.code, &ran.record["partial"]), (0, &json!(true)));
    let ids: Vec<&str> = ran
        .results()
        .iter()
        .map(|case| case["id"].as_str().unwrap())
        .collect();
    assert!(
        ids.iter()
            .all(|id| id.starts_with("search/paging/") && !id.contains("size-")),
        "{ids:?}"
    );
    assert!(!ran.record["exchanges"].to_string().contains("error/odd"));
}
