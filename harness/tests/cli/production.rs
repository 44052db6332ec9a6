//! Registries as they run in production: unsteady, and particular about domains.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::auditor::Auditor;
use crate::stub::{Stub, body_of, dead_url, response, throttled};
use crate::support::{Ran, Reference, judge, judge_line, judge_with, printed, temp_file};

const UNSTEADY: &str = "--variation top-k --variation lagging-replica --variation growing \
    --variation expiring-tokens --variation flaky-gateway";
const DOMAIN: &str = "staging.acme.test";

/// Seeds an empty reference, and leaves the signed record in `r.json`.
fn seeded(auditor: &Auditor, served: &str, flags: &str) -> Ran {
    auditor.write("held.json", r#"{"entries": []}"#);
    auditor.write("seed", r#"cp "$ARD_FIXTURE_PATH" new; mv new held.json"#);
    let held = auditor.path().join("held.json");
    let mut served = Vec::from_iter(served.split_whitespace());
    served.extend(["--holds", held.to_str().unwrap()]);
    let reference = Reference::start(&served);
    let line = ["registry", &reference.url, "--seed=sh seed", "--rng-seed=3"];
    let line = Vec::from_iter(line.into_iter().chain(flags.split_whitespace()));
    let ran = judge_with(&line, b"", |command| {
        command.current_dir(auditor.path());
    });
    auditor.sign("r.json", ran.record.clone());
    ran
}

fn shown(ran: &Ran) -> Vec<&str> {
    let features = ran.record["features"].as_array().unwrap().iter();
    let shown = features.filter(|it| it["state"] == "shown");
    shown.map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn an_unsteady_registry_passes_under_its_own_domain_and_its_record_replays() {
    let auditor = Auditor::new();
    let flags = format!("--strict --untrusted --domain {DOMAIN}");
    let ran = seeded(&auditor, UNSTEADY, &flags);
    ran.assert_code(0);
    for feature in ["paging", "filter-type", "filter-tags", "filter-publisher"] {
        assert!(shown(&ran).contains(&feature), "{feature}: {}", ran.stdout);
    }
    for entry in auditor.json("held.json")["entries"].as_array().unwrap() {
        let publisher = entry["identifier"].as_str().unwrap().split(':').nth(2);
        assert!(publisher.unwrap().ends_with(DOMAIN), "{entry}");
    }
    auditor.expect(0, "verify r.json --key public.pem --require-replay");
}

#[test]
fn a_bug_in_an_unsteady_registry_is_caught_under_its_requirement() {
    for (fault, requirement) in [
        ("later-pages-unfiltered", "paging.filter-kept"),
        ("pages-skip", "paging.no-repeat-or-gap"),
        ("token-refused", "paging.token-advances"),
    ] {
        let served = format!("{UNSTEADY} --fault {fault}");
        let ran = seeded(&Auditor::new(), &served, "--skip seeded --skip error");
        assert!(ran.breached(&["fail"]).contains(&requirement), "{fault}");
    }
}

#[test]
fn the_printed_fixtures_of_a_domain_are_valid_and_get_the_search_vectors() {
    let fixtures = printed(&["fixtures", "--vectors", "--domain", DOMAIN]);
    judge_with(&["manifest", "-"], fixtures.as_bytes(), |_| {}).assert_code(0);
    let held = temp_file(fixtures);
    let holds = ["--holds", held.path().to_str().unwrap()];
    let reference = Reference::start(&holds);
    let ran = judge(&[&["registry", &reference.url, "--only=seeded"], &holds[..]].concat());
    let passes = |family: &str| {
        let cases = ran.results().iter().filter(|it| it["outcome"] == "pass");
        cases
            .filter(|it| it["id"].as_str().unwrap().starts_with(family))
            .count()
    };
    assert_eq!(ran.breached(&["fail", "warn"]), [""; 0]);
    assert!(passes("seeded/search/") > 70 && passes("seeded/held/") > 80);
}

#[test]
fn a_crawler_that_serves_nothing_fails_only_if_it_is_said_to_take_the_names() {
    for (flags, code, outcome) in [("", 3, "inconclusive"), ("--domain example", 1, "fail")] {
        let publisher = dead_url();
        let faults = [
            "--fault=well-known-not-indexed",
            "--fault=in-page-not-indexed",
        ];
        let reference = Reference::start(&[&["--crawl", &publisher], &faults[..]].concat());
        let ran = judge_line(
            format!(
                "registry {} --publish-listen {} --seed-timeout 3 --only ingest {flags}",
                reference.url,
                publisher.replace("http://", "")
            )
            .trim(),
        );
        assert_eq!(
            (ran.code, ran.outcome("ingest/well-known")),
            (code, outcome)
        );
        assert_eq!(ran.stdout.contains("pass --domain"), flags.is_empty());
    }
}

#[test]
fn a_replica_that_never_catches_up_makes_the_run_incomplete() {
    let (fresh, stale) = (Reference::start(&[]), temp_file(r#"{"entries": []}"#));
    let stale = Reference::start(&["--holds", stale.path().to_str().unwrap()]);
    let (urls, turn) = ([fresh.url.clone(), stale.url.clone()], AtomicUsize::new(0));
    let balancer = Stub::answering(move |seen| {
        let turn = turn.fetch_add(1, Ordering::SeqCst);
        seen.forward(&urls[usize::from(turn % 5 == 4)])
    });
    let held = temp_file(printed(&["fixtures"]));
    let holds = held.path().to_str().unwrap();
    let flags = [
        "--holds",
        holds,
        "--seed-timeout=1",
        "--only=search/request",
    ];
    let ran = judge(&[&["registry", &balancer.url], &flags[..]].concat());
    ran.assert_gap("only some of the time");
}

#[test]
fn a_token_that_never_outlasts_the_wait_proves_nothing() {
    let reference = Reference::start(&[]);
    let (url, waited) = (reference.url.clone(), Mutex::new(false));
    let front = Stub::answering(move |seen| {
        let body = body_of(seen);
        if body["pageToken"].is_null() || body["pageSize"].as_u64() > Some(20) {
            return seen.forward(&url);
        }
        let mut waited = waited.lock().unwrap();
        *waited = !*waited;
        let expired: Value = json!({"errorCode": "INVALID_ARGUMENT", "message": "expired"});
        match *waited {
            true => throttled(1),
            false => response(
                400,
                "content-type: application/json\r\n",
                expired.to_string(),
            ),
        }
    });
    let case = "search/paging/token-advances";
    let ran = judge(&["registry", &front.url, "--only", case]);
    assert_eq!(ran.outcome(case), "inconclusive", "{}", ran.stdout);
}

#[test]
fn the_fixtures_are_taken_out_however_the_run_ends() {
    let reference = Reference::start(&[]);
    let unseed = r#"--unseed=grep -q sentinel "$ARD_FIXTURE_PATH" && touch gone"#;
    for seed in ["true", "false", "kill -INT $PPID; sleep 600"] {
        let auditor = Auditor::new();
        let line = ["registry", &reference.url, "--seed", seed, unseed];
        let flags = ["--seed-timeout=2", "--only=search/request"];
        let ran = judge_with(&[&line[..], &flags].concat(), b"", |command| {
            command.current_dir(auditor.path());
        });
        assert!(
            auditor.path().join("gone").exists(),
            "{seed}: {}",
            ran.stderr
        );
        assert!(!ran.record.to_string().contains("touch"));
    }
}
