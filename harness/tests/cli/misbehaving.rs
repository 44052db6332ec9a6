//! Registries that break down or answer nonsense, and runs that would pass without evidence.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use crate::stub::{Stub, body_of, in_front_of, response};
use crate::support::{Reference, command, judge, judge_line, run};

#[test]
fn nonsense_in_well_formed_json_fails() {
    for (body, broken) in [
        (HUGE_NUMBERS, "search.score-range"),
        (WRONG_TYPES, "search.results-array"),
    ] {
        let stub = Stub::answering(move |_| response(200, "", body));
        let ran = judge(&["registry", &stub.url]);
        assert_eq!((ran.code, ran.stderr.as_str()), (1, ""), "{broken}");
        assert!(ran.stdout.contains(broken), "{broken}: {}", ran.stdout);
    }
}

const HUGE_NUMBERS: &str = r#"{"results": [{"identifier": "urn:air:a.example:b", "score": 1e999}],
    "items": [], "total": 1e308, "resultType": "facets", "facets": {"type": {"otherCount": 1e30,
    "buckets": [{"value": "a", "count": 18446744073709551615}, {"value": "b", "count": 1e30}]}}}"#;
const WRONG_TYPES: &str = r#"{"results": [1, null, {"identifier": [], "tags": {}, "@context": 7}],
    "items": {}, "pageToken": {}, "facets": [], "referrals": [0]}"#;

#[test]
fn a_registry_that_dies_halfway_is_incomplete_and_not_blamed() {
    let reference = Reference::start(&[]);
    for (last_words, only) in [
        (Vec::new(), "error"),
        (response(502, "", ""), "error/missing"),
        (Vec::new(), "response"),
    ] {
        let stub = in_front_of(&reference, move |count, _| {
            (count >= 10).then(|| last_words.clone())
        });
        let ran = judge(&["registry", &stub.url, "--only", only]);
        assert_eq!(
            (ran.code, ran.breached(&["fail", "warn"])),
            (3, vec![]),
            "{only}"
        );
    }
}

#[test]
fn an_outage_during_the_survey_is_a_gap() {
    let reference = Reference::start(&[]);
    let filtered = AtomicUsize::new(0);
    let stub = in_front_of(&reference, move |_, seen| {
        let by_tags = body_of(seen)["query"]["filter"]["tags"].is_array();
        (by_tags && filtered.fetch_add(1, Ordering::SeqCst) < 16).then(|| response(504, "", ""))
    });
    let ran = judge(&["registry", &stub.url, "--only", "search/filter/tags"]);
    ran.assert_code(3);
    ran.assert_says("status 504");
}

#[test]
fn a_gateways_passing_error_is_blamed_on_no_request() {
    let reference = Reference::start(&[]);
    for status in [502, 503, 504] {
        // The second outage outlasts the attempts of one request.
        for (outage, only) in [(1, "*"), (8, "error/malformed/not-json")] {
            let sent = AtomicUsize::new(0);
            let stub = in_front_of(&reference, move |_, seen| {
                let hit = seen.body.starts_with(b"federation=none");
                (hit && sent.fetch_add(1, Ordering::SeqCst) < outage)
                    .then(|| response(status, "", "<html>Bad Gateway</html>"))
            });
            let ran = judge(&["registry", &stub.url, "--strict", "--only", only]);
            ran.assert_code(0);
            let exchanges = ran.record["exchanges"].as_array().unwrap().iter();
            let kept = exchanges.filter(|it| it["response"]["status"] == status);
            assert_eq!(kept.count(), outage);
        }
    }
}

#[test]
fn a_request_that_always_draws_a_gateways_error_is_blamed() {
    let reference = Reference::start(&[]);
    for status in [502, 503, 504] {
        let stub = in_front_of(&reference, move |_, seen| {
            let hit = seen.body.starts_with(b"federation=none");
            hit.then(|| response(status, "", "<html>Bad Gateway</html>"))
        });
        let ran = judge(&["registry", &stub.url]);
        let breached = ran.breached(&["fail", "warn"]);
        assert_eq!((ran.code, breached), (1, vec!["error.malformed-refused"]));
    }
}

#[test]
fn a_flaky_gateway_costs_no_run_its_verdict() {
    let reference = Reference::start(&[]);
    let stub = in_front_of(&reference, |count, _| {
        (count % 40 == 0).then(|| response(502, "", ""))
    });
    let flags = [&stub.url, "--strict", "--concurrency=1"];
    let ran = judge(&[&["registry"], &flags[..]].concat());
    ran.assert_code(0);
    let fuzz = [
        &["fuzz", "registry", "--cases=200", "--rng-seed=1"],
        &flags[..],
    ]
    .concat();
    let folder = tempfile::tempdir().unwrap();
    let ran = run(command(&fuzz).current_dir(&folder), b"");
    ran.assert_code(0);
}

#[test]
fn passing_on_a_peers_malformed_results_only_warns() {
    let reference = Reference::start(&[]);
    for body in [r#"{"results":"none"}"#, r#"{"results":[7]}"#] {
        let stub = in_front_of(&reference, move |_, seen| {
            (body_of(seen)["federation"] == "auto").then(|| response(200, "", body))
        });
        let ran = judge(&["registry", &stub.url]);
        ran.assert_code(0);
        assert_eq!(ran.outcome("response/search.results-array"), "warn");
    }
}

#[test]
fn an_error_is_judged_however_deep_the_input_that_it_repeats() {
    let reference = Reference::start(&[]);
    let deep = "[".repeat(300) + &"]".repeat(300);
    for (members, code) in [
        (r#""errorCode":"INVALID_ARGUMENT","message":"no","#, 0),
        ("", 1),
    ] {
        let body = format!(r#"{{{members}"input":{deep}}}"#);
        let stub = in_front_of(&reference, move |_, seen| {
            let hit = seen.body.starts_with(b"federation=none");
            hit.then(|| response(400, "", &body))
        });
        let ran = judge(&["registry", &stub.url]);
        assert_eq!(ran.code, code, "{}", ran.stdout);
    }
}

#[test]
fn response_rules_do_not_pass_without_a_result() {
    let body = r#"{"errorCode":"INTERNAL_ERROR","message":"no"}"#;
    let stub = Stub::answering(move |_| response(500, "", body));
    let ran = judge(&["registry", &stub.url, "--only", "response"]);
    ran.assert_code(3);
}

#[test]
fn asking_for_cases_outside_the_profile_names_the_flag() {
    let reference = Reference::start(&[]);
    for (only, flag) in [
        ("seeded/explore", "--seed"),
        ("federation/peer", "--peer-listen"),
        ("wrapper", "--wrapper"),
    ] {
        let ran = judge_line(&format!(
            "registry {} --only search/request --only {only}",
            reference.url
        ));
        ran.assert_code(3);
        assert!(ran.record["gaps"].to_string().contains(flag), "{only}");
    }
    let partly = judge(&["registry", &reference.url, "--only", "federation"]);
    partly.assert_code(0);
}

#[test]
fn sparse_versions_of_one_identifier_are_no_repeat() {
    let paging = |honours_token: bool| {
        let stub = Stub::answering(move |seen| {
            if seen.path() != "/search" {
                return response(501, "", "");
            }
            let request = body_of(seen);
            let token = request["pageToken"].as_str().filter(|_| honours_token);
            let start: u64 = token.map_or(0, |token| token.parse().unwrap());
            let end = 9.min(start + request["pageSize"].as_u64().unwrap_or(10));
            let result = |place| json!({"identifier": format!("urn:air:a.example:n{}", place / 2)});
            let mut page = json!({"results": Vec::from_iter((start..end).map(result))});
            if end < 9 {
                page["pageToken"] = json!(end.to_string());
            }
            response(200, "", page.to_string())
        });
        let cases = [
            "--only",
            "search/paging/token-advances",
            "--only",
            "search/paging/pages-add-up",
        ];
        judge(&[&["registry", &stub.url, "--strict"], &cases[..]].concat())
    };
    let ran = paging(true);
    ran.assert_code(0);
    assert_eq!(paging(false).breached(&["fail"]), ["paging.token-advances"]);
}
