//! When `fuzz registry` stops, where it does not go, and what it keeps to itself.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use serde_json::json;

use crate::stub::{Seen, Stub, response};
use crate::support::{Ran, command, run};

const CASES: usize = 300;
/// The stub gives one answer to any search, so it breaks these rules.
const UNCHECKED: [&str; 8] = [
    "--skip",
    "fuzz/filter*",
    "--skip",
    "fuzz/search.query-required*",
    "--skip",
    "fuzz/search.text-required*",
    "--skip",
    "fuzz/search.member-types*",
];

/// The run, and the text of its record and of its finds.
fn fuzz(stub: &Stub, flags: &[&str]) -> (Ran, String) {
    let folder = tempfile::tempdir().unwrap();
    let mut fuzz = command(&["fuzz", "registry", &stub.url, "--rng-seed", "1"]);
    fuzz.args(["--cases", &CASES.to_string(), "--json", "record.json"]);
    fuzz.args(["--finds", "."]).args(flags).current_dir(&folder);
    let ran = run(&mut fuzz, b"");
    let files = folder.path().read_dir().unwrap();
    let written = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
    (ran, written.collect())
}

/// A registry with one entry, and neither Explore nor List.
fn answer(seen: &Seen, tag: &str) -> Vec<u8> {
    if seen.path() != "/search" {
        return response(501, "", r#"{"errorCode": "X", "message": "not offered"}"#);
    }
    let result = json!({
        "identifier": "urn:air:harbour.example:tides",
        "score": 50,
        "source": "https://harbour.example/",
        "tags": [tag],
    });
    let body = json!({"results": [result], "pageToken": tag});
    response(200, "", body.to_string())
}

fn asks_for_referrals(seen: &Seen) -> bool {
    seen.body.starts_with(br#"{"federation":"referrals""#)
}

#[test]
fn a_registry_that_dies_ends_the_run_and_the_last_request_is_named() {
    let dead = AtomicBool::new(false);
    let stub = Stub::answering(move |seen| {
        dead.fetch_or(asks_for_referrals(seen), Ordering::SeqCst);
        match dead.load(Ordering::SeqCst) {
            true => Vec::new(),
            false => answer(seen, "tides"),
        }
    });
    let (ran, _) = fuzz(&stub, &[&["--concurrency", "1"], &UNCHECKED[..]].concat());
    ran.assert_code(1);
    ran.assert_says("stopped answering");
    let repeat = ran.stdout.lines().find(|line| line.contains("curl"));
    assert!(repeat.unwrap().contains("referrals"), "{}", ran.stdout);
    assert!(stub.seen().len() < CASES / 2);
}

#[test]
fn a_lock_or_a_throttle_is_no_find_and_no_pass() {
    for (status, from) in [(401, 0), (429, 0), (401, 60), (429, 60), (503, 60)] {
        let count = AtomicUsize::new(0);
        let stub = Stub::answering(move |seen| match count.fetch_add(1, Ordering::SeqCst) {
            count if count < from => answer(seen, "tides"),
            _ => response(status, "retry-after: 0\r\n", ""),
        });
        let (ran, _) = fuzz(&stub, &UNCHECKED);
        assert_eq!(ran.code, 3, "{status} from {from}: {}", ran.stdout);
    }
}

#[test]
fn a_request_sent_again_after_a_broken_connection_counts_once() {
    let (count, lost) = (AtomicUsize::new(0), [60, 90, 120]);
    let stub = Stub::answering(move |seen| match count.fetch_add(1, Ordering::SeqCst) {
        count if lost.contains(&count) => Vec::new(),
        _ => answer(seen, "tides"),
    });
    let (ran, _) = fuzz(&stub, &["--concurrency", "1"]);
    let line = format!("shrinking: {}.", stub.seen().len() - lost.len());
    assert!(ran.stdout.contains(&line), "{line} {}", ran.stdout);
}

#[test]
fn a_redirect_does_not_carry_a_request_to_another_server() {
    let other = Stub::answering(|seen| answer(seen, "tides"));
    let location = format!("location: {}/search\r\n", other.url);
    let stub = Stub::answering(move |_| response(307, &location, ""));
    let (ran, _) = fuzz(&stub, &[]);
    assert_eq!((ran.code, other.seen().len()), (3, 0), "{}", ran.stdout);
    assert!(ran.stdout.contains("leads off the target"));
}

#[test]
fn a_secret_that_the_registry_echoes_reaches_no_file() {
    let stub = Stub::answering(|seen| {
        let secret = seen.header("x-api-key").unwrap();
        match asks_for_referrals(seen) {
            true => response(500, "", secret),
            false => answer(seen, secret),
        }
    });
    let (ran, written) = fuzz(&stub, &["-H", "x-api-key: s3cr3tv4lu3"]);
    assert_eq!(ran.code, 1);
    assert!(written.contains("survives") && written.contains("HEADER_X_API_KEY"));
    for text in [written, ran.stdout, ran.stderr] {
        assert!(!text.contains("s3cr3t"), "{text}");
    }
}
