//! `registry --wrapper`: the reference's adapter, its faults, and adapters that break.

use crate::scripts;
use crate::support::{BINARY, EDITIONS, Ran, Reference, judge, temp_file};

fn through(reference: &Reference, adapter: &str) -> Ran {
    judge(&[
        "registry",
        &reference.url,
        "--only",
        "wrapper",
        "--wrapper",
        adapter,
    ])
}

fn ours(flags: &str) -> String {
    format!("'{BINARY}' adapter {flags}")
}

/// An adapter that lists one operation, and gives every request a reply with these members.
fn scripted(operation: &str, members: &str) -> String {
    scripts::canned(&format!("{operation:?}"), members)
}

fn returning(results: &str) -> String {
    scripted(
        "search",
        &format!(r#""verdict":"valid","parsed":{{"results":[{results}]}}"#),
    )
}

/// Of the plain case, the filtered one and the one about REST.
fn outcomes(ran: &Ran) -> [&str; 3] {
    ["plain-search", "filtered-search", "rest-still-there"]
        .map(|name| ran.outcome(&format!("wrapper/{name}")))
}

#[test]
fn the_clean_wrapper_passes_in_every_edition() {
    for edition in EDITIONS {
        let reference = Reference::start(&["--spec", edition]);
        let ran = judge(&[
            "registry",
            &reference.url,
            "--spec",
            edition,
            "--only",
            "wrapper",
            "--wrapper",
            &ours(""),
        ]);
        assert_eq!(
            (ran.code, outcomes(&ran)),
            (0, ["pass"; 3]),
            "{}",
            ran.stdout
        );
    }
}

#[test]
fn each_fault_fails_the_entry_model() {
    let reference = Reference::start(&[]);
    for (name, plain, place) in [
        ("no-identifier", "fail", "/results/0/identifier"),
        ("bad-identifier", "fail", "/results/0/identifier"),
        ("mistyped-terms", "fail", "/results/0/tags"),
        ("score-text", "fail", "/results/0/score"),
        ("filtered-names", "pass", "/results/0/identifier"),
    ] {
        let ran = through(
            &reference,
            &ours(&format!("--wrapper-fault wrapper-{name}")),
        );
        assert_eq!(
            (ran.code, outcomes(&ran)),
            (1, [plain, "fail", "pass"]),
            "{name}"
        );
        assert_eq!(ran.breached(&["fail"]), ["wrapper.entry-model"], "{name}");
        ran.assert_says(place);
    }
}

#[test]
fn score_and_source_are_judged_only_if_present() {
    let reference = Reference::start(&[]);
    for (more, outcome) in [
        ("", "pass"),
        (r#","score":101"#, "fail"),
        (r#","source":7"#, "warn"),
    ] {
        let entry = format!(
            r#"{{"identifier":"urn:air:harbour.example:tools:tides","displayName":"Tides","type":"application/ai-skill","url":"https://harbour.example/tides"{more}}}"#
        );
        assert_eq!(
            outcomes(&through(&reference, &returning(&entry)))[0],
            outcome,
            "{more}"
        );
    }
}

#[test]
fn a_wrapper_does_not_replace_rest_search() {
    let ran = through(&Reference::start(&["--fault", "wrapper-only"]), &ours(""));
    assert_eq!(
        (ran.code, outcomes(&ran)),
        (1, ["pass", "inconclusive", "fail"])
    );
    assert_eq!(ran.breached(&["fail"]), ["wrapper.rest-still-there"]);
}

#[test]
fn a_locked_rest_search_is_not_a_missing_one() {
    let ran = through(&Reference::start(&["--token", "open-sesame"]), &ours(""));
    assert_eq!(ran.record["verdict"], "incomplete");
    assert!(ran.breached(&["fail"]).is_empty());
}

#[test]
fn an_adapter_that_shows_no_entry_never_passes() {
    let reference = Reference::start(&[]);
    for (adapter, said) in [
        (returning(""), "no entry to judge"),
        (
            scripted("search", r#""verdict":"invalid","message":"not today""#),
            "not today",
        ),
        (scripted("search", r#""verdict":"valid""#), "parsed.results"),
        (scripted("search", r#""error":"out of ink""#), "out of ink"),
        (
            scripted("urn", r#""verdict":"valid""#),
            "does not list the operation",
        ),
        ("exit 3".to_owned(), "handshake failed"),
    ] {
        let ran = through(&reference, &adapter);
        assert_eq!(ran.record["verdict"], "incomplete", "{said}");
        assert!(!outcomes(&ran).contains(&"pass"), "{said}");
        assert!(ran.stdout.contains(said), "{said}: {}", ran.stdout);
    }
}

#[test]
fn the_command_gets_the_url_and_stays_out_of_the_record() {
    let reference = Reference::start(&[]);
    let check = format!(r#"test "${{ARD_REGISTRY_URL%/}}" = {}"#, reference.url);
    let ran = through(
        &reference,
        &format!("{check} && KEY=open-sesame {}", ours("")),
    );
    assert_eq!(outcomes(&ran), ["pass"; 3]);
    assert!(!ran.record.to_string().contains("open-sesame"));
    assert!(
        ran.record["observations"]
            .to_string()
            .contains("ard-conformance")
    );
}

#[test]
fn without_the_flag_the_record_names_it() {
    let ran = judge(&["registry", &Reference::start(&[]).url, "--only", "wrapper"]);
    let mut requirements = ran.record["requirements"].as_array().unwrap().iter();
    let row = requirements
        .find(|row| row["id"] == "wrapper.entry-model")
        .unwrap();
    assert!(row["untested"].as_str().unwrap().contains("--wrapper"));
}

#[test]
fn a_baseline_does_not_hide_an_adapter_that_breaks_late() {
    let reference = Reference::start(&[]);
    let baseline = temp_file(r#"{"format": 1, "failures": []}"#);
    // It ends after so many requests, when a case has met its requirement but is not done.
    let tap = r#"for _ in $(seq 11); do read -r line && printf '%s\n' "$line"; done"#;
    let adapter = format!("--wrapper={tap} | {}", ours(""));
    let listed = format!("--baseline={}", baseline.path().display());
    let ran = judge(&[
        "registry",
        &reference.url,
        "--only=wrapper",
        &adapter,
        &listed,
    ]);
    assert_eq!((ran.code, outcomes(&ran)), (3, ["pass", "error", "pass"]));
    assert!(ran.case("wrapper/filtered-search")["unexercised"].is_null());
}
