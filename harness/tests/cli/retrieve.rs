//! The opt-in suite for the proposed Retrieve endpoint.

use std::collections::BTreeSet;
use std::io::Write as _;
use std::net::TcpStream;

use crate::stub::dead_url;
use crate::support::{Ran, Reference, judge};

const SUITE: [&str; 4] = ["--suite", "suites/proposals/retrieve", "--only", "retrieve"];

/// Plays the suite against the reference, with our stub as its peer.
fn play(served: &[&str]) -> Ran {
    let peer = dead_url();
    let reference = Reference::start(&[served, &["--peer", &peer]].concat());
    let listen = peer.trim_start_matches("http://");
    judge(
        &[
            &["registry", &reference.url, "--peer-listen", listen],
            &SUITE[..],
        ]
        .concat(),
    )
}

fn with<'a>(ran: &'a Ran, outcomes: &[&str]) -> BTreeSet<&'a str> {
    let cases = ran.results().iter();
    let cases = cases.filter(|case| outcomes.iter().any(|one| case["outcome"] == *one));
    cases
        .filter_map(|case| case["id"].as_str()?.strip_prefix("retrieve/"))
        .collect()
}

#[test]
fn the_endpoint_passes_and_each_case_has_a_fault_that_trips_it() {
    let clean = play(&[
        "--variation",
        "retrieve",
        "--variation",
        "path-prefix",
        "--variation",
        "sparse-results",
    ]);
    let mut untripped = with(&clean, &["pass"]);
    assert_eq!(
        (clean.code, untripped.len()),
        (0, clean.results().len()),
        "{}",
        clean.stdout
    );

    let invalid = [
        "invalid/broken-escape",
        "invalid/not-an-identifier",
        "invalid/not-utf-8",
    ];
    let missing = ["missing/other-case", "missing/unknown"];
    let whole = ["found/whole-entry"];
    for (fault, requirement, cases) in [
        ("other-entry", "endpoint", &whole[..]),
        ("sparse", "endpoint", &whole),
        ("no-artifact", "endpoint", &whole),
        ("with-score", "endpoint", &whole),
        ("decodes-twice", "decode-once", &["encoding/twice"]),
        ("invalid-404", "invalid-400", &invalid),
        ("invalid-code", "invalid-400", &invalid),
        ("any-case", "exact-404", &["missing/other-case"]),
        ("miss-code", "exact-404", &missing),
        (
            "miss-200",
            "exact-404",
            &["caching/missing", missing[0], missing[1]],
        ),
        ("asks-peers", "local", &["local"]),
        ("no-freshness", "caching", &["caching/found"]),
        ("no-validator", "caching", &["caching/found"]),
        ("miss-cached", "caching", &["caching/missing"]),
    ] {
        let ran = play(&["--fault", &format!("retrieve-{fault}")]);
        let tripped = Vec::from_iter(with(&ran, &["fail", "warn"]));
        assert_eq!(tripped, cases, "{fault}: {}", ran.stdout);
        assert_eq!(
            ran.breached(&["fail", "warn"]),
            [format!("retrieve.{requirement}")]
        );
        assert_eq!(ran.code, i32::from(requirement != "caching"), "{fault}");
        untripped.retain(|case| !cases.contains(case));
    }
    assert!(untripped.is_empty(), "{untripped:?}");
}

#[test]
fn a_registry_without_the_endpoint_passes_no_case() {
    let ran = play(&[]);
    assert_eq!((ran.code, with(&ran, &["pass"])), (1, BTreeSet::new()));
    assert_eq!(ran.breached(&["fail", "warn"]), ["retrieve.endpoint"]);
    ran.assert_says("serve this path");
}

#[test]
fn a_default_run_never_plays_the_proposal() {
    let reference = Reference::start(&["--fault", "retrieve-with-score"]);
    let ran = judge(&["registry", &reference.url]);
    ran.assert_code(0);
    let record = ran.record.to_string();
    assert!(!record.contains("retrieve.") && !record.contains("/agents/urn"));
}

#[test]
fn an_edition_without_the_proposal_gives_no_verdict_on_it() {
    let reference = Reference::start(&["--spec", "0.9"]);
    let ran = judge(&[&["registry", &reference.url, "--spec", "0.9"], &SUITE[..]].concat());
    assert_eq!((ran.code, ran.results().len()), (3, 0), "{}", ran.stdout);
    assert!(!ran.record["gaps"].to_string().contains("--peer-listen"));
}

#[test]
fn the_reference_honours_its_validator() {
    let reference = Reference::start(&["--variation", "retrieve"]);
    let get = |header: &str| {
        let mut socket = TcpStream::connect(reference.url.trim_start_matches("http://")).unwrap();
        let path = "/agents/urn%3Aair%3Aharbour.example%3Atide%3Aalderbay";
        write!(socket, "GET {path} HTTP/1.0\r\n{header}\r\n\r\n").unwrap();
        std::io::read_to_string(socket).unwrap()
    };
    let first = get("if-none-match: \"stale\"");
    assert!(first.starts_with("HTTP/1.0 200"), "{first}");
    let etag = first.lines().find_map(|line| line.strip_prefix("etag: "));
    let second = get(&format!("if-none-match: {}", etag.unwrap()));
    assert!(second.starts_with("HTTP/1.0 304"), "{second}");
}
