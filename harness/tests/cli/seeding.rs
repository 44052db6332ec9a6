//! The three ways to seed a registry, and the fixtures.

use serde_json::{Value, json};

use crate::stub::dead_url;
use crate::support::{Ran, Reference, command, judge, judge_with, run, temp_file};

fn file(content: impl AsRef<[u8]>) -> (tempfile::NamedTempFile, String) {
    let file = temp_file(content);
    let path = file.path().to_str().unwrap().to_owned();
    (file, path)
}

#[test]
fn the_printed_fixtures_are_valid_in_their_edition() {
    for edition in ["0.9-launch", "0.9", "0.91", "0.91-kind"] {
        let check = |printed: Ran| {
            judge_with(
                &["manifest", "-", "--spec", edition],
                printed.stdout.as_bytes(),
                |_| {},
            )
        };
        let plain = check(run(&mut command(&["fixtures", "--spec", edition]), b""));
        assert_eq!(
            (plain.code, plain.breached(&["warn"])),
            (0, vec![]),
            "{}",
            plain.stdout
        );
        assert_eq!(
            check(run(
                &mut command(&["fixtures", "--vectors", "--spec", edition]),
                b""
            ))
            .code,
            0
        );
    }
}

#[test]
fn a_seed_command_loads_the_fixtures_and_stays_out_of_the_record() {
    let (_file, held) = file(r#"{"entries": []}"#);
    let reference = Reference::start(&["--holds", &held, "--variation", "slow-indexing"]);
    let seed =
        format!(r#"TOKEN=hunter2; test -n "$ARD_FIXTURE_URL" && cp "$ARD_FIXTURE_PATH" {held}"#);
    let ran = judge(&[
        "registry",
        &reference.url,
        "--seed",
        &seed,
        "--strict",
        "--only",
        "seeded/held",
        "--only",
        "search",
    ]);
    assert_eq!(
        (ran.code, &ran.record["profile"]),
        (0, &json!("seeded")),
        "{}",
        ran.stdout
    );
    let held = ran
        .results()
        .iter()
        .filter(|case| case["id"].as_str().unwrap().starts_with("seeded/held/"));
    let held: Vec<&Value> = held.collect();
    assert!(
        held.len() > 80 && held.iter().all(|case| case["outcome"] == "pass"),
        "{}",
        ran.stdout
    );
    assert!(!ran.record.to_string().contains("hunter2"));
}

#[test]
fn entries_that_never_show_make_the_run_incomplete() {
    let reference = Reference::start(&[]);
    let (_file, other) =
        file(r#"{"entries": [{"identifier": "urn:air:other.example:x", "displayName": "Other"}]}"#);
    let listen = dead_url().replace("http://", "");
    for (way, cause) in [
        (["--holds", other.as_str()], "did not show"),
        (["--seed", "exit 4"], "--seed command failed"),
        (["--publish-listen", listen.as_str()], "did not show"),
    ] {
        let options = [
            "registry",
            &reference.url,
            "--seed-timeout",
            "0.3",
            "--only",
            "search/request",
        ];
        let ran = judge(&[&options[..], &way].concat());
        assert!(
            ran.code == 3 && ran.stdout.contains(cause),
            "{way:?}: {}",
            ran.stdout
        );
    }
}

#[test]
fn the_operators_own_manifest_makes_a_gap_a_failure() {
    let fixtures: Value =
        serde_json::from_slice(&std::fs::read("vectors/fixtures/ard.json").unwrap()).unwrap();
    let (_file, own) =
        file(json!({"entries": fixtures["entries"].as_array().unwrap()[..30]}).to_string());
    let reference = Reference::start(&["--fault", "pages-skip"]);
    let options = [
        "registry",
        &reference.url,
        "--only",
        "search/paging/pages-add-up",
    ];
    assert_eq!(
        judge(&options).breached(&["warn"]),
        ["paging.no-repeat-or-gap"]
    );
    assert_eq!(
        judge(&[&options[..], &["--holds", &own]].concat()).breached(&["fail"]),
        ["paging.no-repeat-or-gap"]
    );
}

#[test]
fn a_crawl_proves_ingestion() {
    let publisher = dead_url();
    let reference = Reference::start(&["--crawl", &publisher]);
    let listen = publisher.replace("http://", "");
    let ran = judge(&[
        "registry",
        &reference.url,
        "--publish-listen",
        &listen,
        "--only",
        "ingest",
    ]);
    assert_eq!(
        (
            ran.outcome("ingest/well-known"),
            ran.outcome("ingest/in-page")
        ),
        ("pass", "pass")
    );
}

#[test]
fn the_publisher_serves_https_under_the_authority_that_it_exports() {
    let (_held, held) = file(r#"{"entries": []}"#);
    let (_ca, ca) = file("");
    let reference = Reference::start(&["--holds", &held]);
    let listen = dead_url().replace("http://", "");
    let binary = crate::support::BINARY;
    let seed = format!(
        r#"cmp {ca} "$ARD_CA_FILE" && ! {binary} manifest "$ARD_FIXTURE_URL" &&
        {binary} manifest "$ARD_FIXTURE_URL" --ca-cert {ca} && cp "$ARD_FIXTURE_PATH" {held}"#
    );
    let url = format!("https://{listen}");
    let ran = judge(&[
        "registry",
        &reference.url,
        "--publish-listen",
        &listen,
        "--publish-url",
        &url,
        "--export-ca",
        &ca,
        "--seed",
        &seed,
        "--only",
        "ingest",
    ]);
    assert_eq!(
        (
            ran.outcome("ingest/well-known"),
            ran.outcome("ingest/in-page")
        ),
        ("pass", "inconclusive"),
        "{}",
        ran.stderr
    );
}

#[test]
fn serving_untrusted_entries_fails_only_a_registry_that_claims_to_verify() {
    let (_file, held) =
        file(run(&mut command(&["fixtures", "--vectors", "--untrusted"]), b"").stdout);
    let judged = |faults: &[&str], claim: &[&str]| {
        let reference = Reference::start(&[&["--holds", &held], faults].concat());
        judge(
            &[
                &[
                    "registry",
                    &reference.url,
                    "--holds",
                    &held,
                    "--only",
                    "seeded/trust",
                ],
                claim,
            ]
            .concat(),
        )
    };
    let clean = judged(&[], &["--verifies"]);
    assert_eq!(
        (
            clean.outcome("seeded/trust/misaligned"),
            clean.outcome("seeded/trust/tampered")
        ),
        ("pass", "pass")
    );
    assert!(
        clean.record["observations"]
            .to_string()
            .contains("dropped the tampered entry")
    );
    let lax = [
        "--fault",
        "identities-not-checked",
        "--fault",
        "signatures-not-checked",
    ];
    let modest = judged(&lax, &[]);
    assert_eq!(
        (modest.code, modest.breached(&["warn"])),
        (0, vec!["trust.reject-misaligned"])
    );
    assert_eq!(modest.breached(&["note"]), ["trust.registry-verifies"]);
    let claiming = judged(&lax, &["--verifies"]);
    assert_eq!(
        (claiming.code, claiming.breached(&["warn"])),
        (1, vec!["trust.registry-verifies"])
    );
}
