//! The three ways to seed a registry, and the fixtures.

use serde_json::{Value, json};

use crate::stub::{Stub, body_of, dead_url, in_front_of, response};
use crate::support::{
    BINARY, EDITIONS, Ran, Reference, judge, judge_line, judge_with, printed, read_json, temp_file,
};

fn file(content: impl AsRef<[u8]>) -> (tempfile::NamedTempFile, String) {
    let file = temp_file(content);
    let path = file.path().to_str().unwrap().to_owned();
    (file, path)
}

#[test]
fn the_printed_fixtures_are_valid_in_their_edition() {
    for edition in EDITIONS {
        let check = |flags: &[&str]| {
            let fixtures = printed(&[&["fixtures", "--spec", edition], flags].concat());
            judge_with(
                &["manifest", "-", "--spec", edition],
                fixtures.as_bytes(),
                |_| {},
            )
        };
        let plain = check(&[]);
        plain.assert_code(0);
        // Their `data` is there for filters to match, and is no artifact.
        assert_eq!(
            plain.breached(&["warn"]),
            ["artifact.required", "artifact.syntax"]
        );
        check(&["--vectors"]).assert_code(0);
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
    let fixtures = read_json("vectors/fixtures/ard.json");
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
    let ran = judge_line(&format!(
        "registry {} --publish-listen {listen} --only ingest",
        reference.url
    ));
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
    let seed = format!(
        r#"cmp {ca} "$ARD_CA_FILE" && ! {BINARY} manifest "$ARD_FIXTURE_URL" &&
        {BINARY} manifest "$ARD_FIXTURE_URL" --ca-cert {ca} && cp "$ARD_FIXTURE_PATH" {held}"#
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
    let (_file, held) = file(printed(&["fixtures", "--vectors", "--untrusted"]));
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

#[test]
fn a_seed_command_may_restart_the_registry() {
    let url = dead_url();
    let listen = url.replace("http://", "");
    let seed = format!(
        r#"(sleep 1; exec {BINARY} reference --listen {listen} --holds "$ARD_FIXTURE_PATH") &"#
    );
    let ran = judge(&[
        "registry",
        &url,
        "--seed",
        &seed,
        "--only=seeded/held/faithful",
    ]);
    ran.assert_code(0);
    assert_eq!(ran.record["exchanges"][0]["failure"]["kind"], "unreachable");

    let ran = judge(&["registry", &dead_url(), "--seed=true", "--seed-timeout=0.5"]);
    ran.assert_code(3);
    ran.assert_says("cannot connect");
}

fn numbered(number: usize, query: fn(usize) -> String) -> Value {
    json!({"identifier": format!("urn:air:a.example:n{number}"), "displayName": "Entry",
        "representativeQueries": [query(number)]})
}

/// Judges a registry that was given `count` entries and holds every `step`th, with the last.
///
/// Its List has `page` entries a page, or is absent. A search finds entry N by the text `qN`, and
/// the last one by any other.
fn holding_part(count: usize, step: usize, page: Option<usize>, query: fn(usize) -> String) -> Ran {
    let entries = Vec::from_iter((0..count).map(|number| numbered(number, query)));
    let (_file, held) = file(json!({"entries": entries}).to_string());
    let kept = Vec::from_iter((0..count).rev().step_by(step).rev());
    let registry = Stub::answering(move |seen| {
        if seen.path() == "/search" {
            let request = body_of(seen);
            let text = request["query"]["text"].as_str().unwrap_or_default();
            let number = text.strip_prefix('q').and_then(|it| it.parse().ok());
            let found = Some(number.unwrap_or(count - 1)).filter(|it| kept.contains(it));
            let results = Vec::from_iter(found.map(|number| numbered(number, query)));
            return response(200, "", json!({"results": results}).to_string());
        }
        let Some(size) = page.filter(|_| seen.path().starts_with("/agents")) else {
            return response(501, "", "");
        };
        let token = seen.path().split_once("pageToken=");
        let from: usize = token.map_or(0, |(_, token)| token.parse().unwrap());
        let items = kept[from..]
            .iter()
            .take(size)
            .map(|it| numbered(*it, query));
        let mut body = json!({"items": Vec::from_iter(items)});
        if from + size < kept.len() {
            body["pageToken"] = (from + size).to_string().into();
        }
        response(200, "", body.to_string())
    });
    judge(&[
        "registry",
        &registry.url,
        "--holds",
        &held,
        "--only",
        FAITHFUL,
    ])
}

const FAITHFUL: &str = "seeded/held/faithful";

#[test]
fn lost_entries_show_however_long_the_list_is() {
    let own: fn(usize) -> String = |number| format!("q{number}");
    let shared: fn(usize) -> String = |_| "tide".to_owned();
    for (count, step, page, query, code, outcome, words) in [
        (14_000, 1, Some(100), own, 0, "pass", "50 of a sample of 50"),
        (14_000, 2, Some(100), own, 3, "warn", "not in List"),
        (1000, 1, Some(1), own, 0, "pass", "50 of a sample of 50"),
        (1000, 2, Some(1), own, 3, "warn", "its own query"),
        (1000, 2, None, own, 3, "warn", "its own query"),
        (1000, 1, Some(10), shared, 0, "pass", ""),
        (1000, 2, Some(1), shared, 3, "inconclusive", "give --holds"),
    ] {
        let ran = holding_part(count, step, page, query);
        let row = format!("{count}, {step}, {page:?}: {}", ran.stdout);
        assert_eq!((ran.code, ran.outcome(FAITHFUL)), (code, outcome), "{row}");
        assert!(ran.record.to_string().contains(words), "{row}");
    }
}

#[test]
fn a_dropped_vector_is_not_hidden_by_a_long_list() {
    let (_file, held) = file(printed(&["fixtures", "--vectors"]));
    for (fault, pages, code) in [(true, 100, 1), (true, 400, 3), (false, 400, 0)] {
        let faults = ["--fault=unknown-terms-dropped"];
        let reference = Reference::start(&[&["--holds", &held], &faults[..fault.into()]].concat());
        let strangers = in_front_of(&reference, move |_, seen| {
            let query = seen.path().strip_prefix("/agents")?;
            let token = query.split_once("pageToken=");
            let page: usize = token.map_or(0, |(_, token)| token.parse().unwrap());
            let mut body = json!({"items": [numbered(page, |_| String::new())]});
            if page + 1 < pages {
                body["pageToken"] = (page + 1).to_string().into();
            }
            Some(response(200, "", body.to_string()))
        });
        let only = "--only=seeded/held/unknown-member";
        let ran = judge(&["registry", &strangers.url, "--holds", &held, only]);
        assert_eq!(ran.code, code, "{pages}: {}", ran.stdout);
    }
}
