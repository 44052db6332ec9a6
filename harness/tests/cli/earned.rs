//! Registries that do next to nothing get no green verdict, and modest ones that work still do.

use std::net::TcpListener;

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::stub::{Seen, body_of, in_front_of, response};
use crate::support::{Ran, Reference, judge, printed, temp_file};

const SEARCH_ALONE: [&str; 2] = ["--variation=no-list", "--variation=no-explore"];
/// The generated requests and the cases of bad input are not what these tests are about.
const QUICK: [&str; 4] = [
    "--skip=exchange",
    "--skip=error",
    "--skip=seeded/search",
    "--skip=federation",
];

fn fixtures() -> (NamedTempFile, String) {
    let file = temp_file(printed(&["fixtures"]));
    let flag = format!("--holds={}", file.path().display());
    (file, flag)
}

fn refusal() -> Vec<u8> {
    let body = json!({"errorCode": "INVALID_ARGUMENT", "message": "no"});
    response(400, "content-type: application/json\r\n", body.to_string())
}

fn results(results: Value) -> Vec<u8> {
    let body = json!({ "results": results }).to_string();
    response(200, "content-type: application/json\r\n", body)
}

fn has_filter(seen: &Seen) -> bool {
    seen.path() == "/search" && body_of(seen)["query"]["filter"].is_object()
}

fn quick(url: &str, flags: &[&str]) -> Ran {
    judge(&[&["registry", url], &QUICK[..], flags].concat())
}

fn state<'a>(ran: &'a Ran, feature: &str) -> &'a Value {
    let mut features = ran.record["features"].as_array().unwrap().iter();
    &features.find(|it| it["name"] == feature).unwrap()["state"]
}

#[test]
fn one_canned_result_is_not_enough() {
    let reference = Reference::start(&SEARCH_ALONE);
    let canned = in_front_of(&reference, |_, seen| {
        let sentinel = "urn:air:harbour.example:narwhal-sentinel";
        let result = json!({"identifier": sentinel, "score": 50, "source": "https://a.example/"});
        let is_search = body_of(seen)["query"]["text"].is_string() && seen.path() == "/search";
        is_search.then(|| {
            if has_filter(seen) {
                refusal()
            } else {
                results(json!([result]))
            }
        })
    });
    let ran = quick(&canned.url, &[]);
    ran.assert_code(3);
    ran.assert_gap("no search found two entries");
    assert_eq!(state(&ran, "filter-tags"), "declined");
}

#[test]
fn half_of_the_fixtures_are_not_enough() {
    let (_file, holds) = fixtures();
    let mut manifest: Value = serde_json::from_str(&printed(&["fixtures"])).unwrap();
    let entries = manifest["entries"]
        .as_array()
        .unwrap()
        .iter()
        .rev()
        .step_by(2);
    manifest["entries"] = entries.cloned().collect();
    let half = temp_file(manifest.to_string());
    let served = format!("--holds={}", half.path().display());
    let reference = Reference::start(&[&SEARCH_ALONE[..], &[&served]].concat());
    let ran = quick(&reference.url, &[&holds]);
    ran.assert_code(3);
    ran.assert_gap("known entries that we looked for were found");
}

#[test]
fn a_filter_that_finds_nothing_is_not_shown() {
    let reference = Reference::start(&SEARCH_ALONE);
    let empty = in_front_of(&reference, |_, seen| {
        has_filter(seen).then(|| results(json!([])))
    });
    let ran = quick(&empty.url, &[]);
    ran.assert_code(3);
    ran.assert_gap("no filter on type, tags, capabilities, version, publisher was seen to work");
    assert_eq!(state(&ran, "filter-type"), "not-shown");
}

#[test]
fn sparse_results_do_not_hide_an_ignored_tag() {
    let sparse = ["--variation=sparse-results", "--fault=filter-only-type"];
    let reference = Reference::start(&[&SEARCH_ALONE[..], &sparse].concat());
    let ran = judge(&["registry", &reference.url]);
    assert_eq!(ran.breached(&["fail"]), ["filter.and-with-text"]);
    assert_eq!(state(&ran, "filter-tags"), "failed");
}

#[test]
fn a_peer_whose_answer_is_dropped_is_not_federation() {
    let port = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = port.local_addr().unwrap().to_string();
    let peer = format!("--peer=http://{address}");
    let reference = Reference::start(&[&peer, "--fault=peer-results-dropped"]);
    drop(port);
    let flags = [
        "--peer-listen",
        &address,
        "--skip=exchange",
        "--skip=*/surviv*",
    ];
    let ran = judge(&[&["registry", &reference.url], &flags[..]].concat());
    ran.assert_code(3);
    ran.assert_gap("no entry of our peer");
    assert_eq!(state(&ran, "federation"), "not-shown");
}

#[test]
fn another_backend_for_other_clients_fails() {
    let reference = Reference::start(&["--fault=libraries-unfiltered"]);
    let ran = judge(&["registry", &reference.url, "--rng-seed=1"]);
    ran.assert_code(1);
    assert!(
        ran.breached(&["warn"])
            .contains(&"search.same-for-every-client")
    );
}

#[test]
fn a_modest_registry_that_works_conforms() {
    let modest = [
        "--variation=sparse-results",
        "--variation=refuse-optional-filters",
    ];
    let reference = Reference::start(&[&SEARCH_ALONE[..], &modest].concat());
    let ran = judge(&["registry", &reference.url, "--strict"]);
    ran.assert_code(0);
    let states = [
        "search",
        "paging",
        "filter-publisher",
        "filter-tags",
        "explore",
        "list",
    ];
    let states = states.map(|name| state(&ran, name).as_str().unwrap());
    assert_eq!(
        states,
        [
            "shown",
            "shown",
            "shown",
            "not-shown",
            "declined",
            "declined"
        ]
    );
}

#[test]
fn a_registry_that_holds_the_fixtures_without_clusters_keeps_its_seeded_run() {
    let released = concat!(
        "--holds=",
        env!("CARGO_MANIFEST_DIR"),
        "/vectors/fixtures/ard.json"
    );
    let (_file, printed) = fixtures();
    let reference = Reference::start(&[released]);
    for (holds, lacks_clusters) in [(released, false), (&printed, true)] {
        let ran = judge(&[
            "registry",
            &reference.url,
            "--strict",
            holds,
            "--rng-seed=1",
        ]);
        ran.assert_code(0);
        assert_eq!(ran.record["profile"], "seeded");
        assert_eq!(ran.outcome("exchange/finds-all"), "pass");
        assert_eq!(ran.outcome("seeded/explore/count/array-term"), "pass");
        let observations = ran.record["observations"].to_string();
        assert_eq!(
            observations.contains("lacks the fixtures' clusters"),
            lacks_clusters
        );
        assert!(ran.record["exchanges"].as_array().unwrap().len() <= 1500);
    }
}

#[test]
fn a_breach_is_cut_down_to_its_cause() {
    let (_file, holds) = fixtures();
    let reference = Reference::start(&["--fault=filter-value-lower-cased"]);
    let ran = judge(&[
        "registry",
        &reference.url,
        &holds,
        "--only=exchange/finds-all",
        "--rng-seed=1",
    ]);
    assert_eq!(ran.breached(&["fail", "warn"]), ["filter.finds-matches"]);
    assert_eq!(state(&ran, "filter-tags"), "failed");
    let id = &ran.findings().next().unwrap()["exchange"];
    let mut exchanges = ran.record["exchanges"].as_array().unwrap().iter();
    let sent = exchanges.find(|it| it["id"] == *id).unwrap()["request"]["body"].as_str();
    let sent: Value = serde_json::from_str(sent.unwrap()).unwrap();
    assert_eq!(sent["query"]["filter"].as_object().unwrap().len(), 1);
    assert_eq!(sent["query"]["filter"]["tags"].as_array().unwrap().len(), 1);
    assert_eq!(sent["pageSize"], 100);
}

#[test]
fn a_search_that_never_works_shows_nothing_of_the_connection() {
    let reference = Reference::start(&["--fault=page-size-1-refused"]);
    let case = "error/status/next-request";
    let ran = judge(&["registry", &reference.url, "--only", case]);
    assert_eq!(ran.outcome(case), "inconclusive");
}
