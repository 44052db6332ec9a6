//! The federated profile, with the reference registry asking our stub.

use std::net::TcpListener;

use serde_json::json;

use crate::support::{Ran, Reference, judge};

const PEER_CASES: [&str; 2] = ["--only", "federation/peer"];

/// Judges a reference that has our stub as its peer.
fn federated(reference: &[&str], args: &[&str]) -> Ran {
    let port = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = port.local_addr().unwrap().to_string();
    let peer = format!("http://{address}");
    let reference = Reference::start(&[&["--peer", &peer], reference].concat());
    drop(port);
    judge(
        &[
            &["registry", &reference.url, "--peer-listen", &address],
            args,
        ]
        .concat(),
    )
}

fn outcomes(ran: &Ran) -> Vec<&str> {
    let cases = ran.results().iter();
    cases
        .map(|case| case["outcome"].as_str().unwrap())
        .collect()
}

#[test]
fn the_clean_reference_passes_every_peer_case() {
    let ran = federated(&[], &[]);
    ran.assert_code(0);
    assert_eq!(ran.record["profile"], "federated");
    assert_eq!(ran.breached(&["fail", "warn"]), [""; 0]);
    let cases = ran.results().iter();
    let ours = cases.filter(|case| case["id"].as_str().unwrap().starts_with("federation/peer/"));
    let passed = ours.inspect(|case| assert_eq!(case["outcome"], "pass", "{case}"));
    assert!(passed.count() >= 25);
}

#[test]
fn a_peer_that_is_never_reached_makes_the_run_incomplete() {
    let ran = federated(&["--fault", "peers-never-asked"], &PEER_CASES);
    ran.assert_code(3);
    assert_eq!(ran.breached(&["fail", "warn"]), ["federation.auto-merges"]);
    assert!(outcomes(&ran)[1..].iter().all(|one| *one == "inconclusive"));
}

#[test]
fn hanging_on_many_peers_warns_and_leaves_no_gap() {
    let slow = |number| {
        json!({
            "id": format!("federation/mine/slow-{number}"),
            "description": "Slow.",
            "request": {"search": {"query": {"text": "${canary}"}}},
            "peer": {"behaviour": "slow"},
            "expect": {"survives": true},
        })
    };
    // More than are under way at once, and more than the transport puts up with in a row.
    let vectors: Vec<_> = (0..9).map(slow).collect();
    let file = json!({"format": 1, "operation": "federation", "vectors": vectors});
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("slow.json"), file.to_string()).unwrap();
    let suite = folder.path().to_str().unwrap();
    let args = [
        "--suite",
        suite,
        "--only",
        "federation/mine",
        "--timeout",
        "4",
    ];
    let ran = federated(&["--fault", "peer-awaited-for-ever"], &args);
    assert_eq!(
        (ran.code, outcomes(&ran)),
        (0, vec!["warn"; 9]),
        "{}",
        ran.stdout
    );
}

#[test]
fn a_busy_port_is_one_line() {
    let reference = Reference::start(&[]);
    let busy = reference.url.trim_start_matches("http://");
    let ran = judge(&["registry", &reference.url, "--peer-listen", busy]);
    assert_eq!((ran.code, ran.stderr.lines().count()), (2, 1));
    assert!(ran.stderr.contains("--peer-listen"), "{}", ran.stderr);
}
