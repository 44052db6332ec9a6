//! The `manifest` command. Vectors test the rules; these test what surrounds them.

use serde_json::{Value, json};

use crate::stub::{Stub, dead_url, response};
use crate::support::{Ran, judge_line, judge_with};

const FAULTY: &str = r#"{
  "entries": [
    {
      "identifier": "urn:ai:harbour.example:tides",
      "name": "Tide tables",
      "type": "application/mcp-server-card+json",
      "url": "https://harbour.example/tides.json"
    }
  ]
}"#;

#[test]
fn all_faults_are_reported_with_their_place_and_a_hint() {
    let ran = judge_with(&["manifest", "-"], FAULTY.as_bytes(), |_| {});
    assert_eq!(
        (ran.code, ran.breached(&["fail"])),
        (1, vec!["entry.display-name-required", "urn.prefix"])
    );
    for words in [
        "<stdin>:4:21",
        "/entries/0/identifier",
        "urn:air:",
        "`name`",
        "4.2",
    ] {
        assert!(ran.stdout.contains(words), "{words}: {}", ran.stdout);
    }
}

#[test]
fn the_edition_and_strictness_decide_the_verdict() {
    let launch =
        FAULTY
            .replace("\"name\"", "\"displayName\"")
            .replacen('{', r#"{"specVersion": "1.0","#, 1);
    let code = |args: &[&str], text: &str| judge_with(args, text.as_bytes(), |_| {}).code;
    assert_eq!(code(&["manifest", "-", "--spec", "0.9-launch"], &launch), 0);
    assert_eq!(code(&["manifest", "-", "--spec", "0.9"], &launch), 1);
    let without_queries = launch.replace("urn:ai:", "urn:air:");
    assert_eq!(code(&["manifest", "-"], &without_queries), 0);
    assert_eq!(code(&["manifest", "-", "--strict"], &without_queries), 1);
    assert_eq!(
        code(
            &["manifest", "-", "--strict", "--skip", "*.queries-present"],
            &without_queries
        ),
        0
    );
}

#[test]
fn the_fixtures_break_no_rule_of_ard_in_any_edition_since_launch() {
    for edition in ["0.9", "0.91", "0.91-kind"] {
        let ran = judge_line(&format!(
            "manifest vectors/fixtures/ard.json --spec {edition}"
        ));
        ran.assert_code(0);
        // Their `data` is there for filters to match, and is no artifact.
        assert_eq!(
            ran.breached(&["warn"]),
            ["artifact.required", "artifact.syntax"]
        );
    }
}

#[test]
fn each_document_keeps_its_own_findings() {
    let stub = Stub::answering(|_| response(200, "", FAULTY));
    let ran = judge_with(&["manifest", "-", &stub.url], FAULTY.as_bytes(), |_| {});
    let prefix = ran
        .findings()
        .filter(|finding| finding["requirement"] == "urn.prefix");
    let files: Vec<_> = prefix
        .map(|finding| finding["source"]["file"].clone())
        .collect();
    assert_eq!(files, [json!("<stdin>"), json!(format!("{}/", stub.url))]);
}

#[test]
fn a_document_that_was_not_read_is_incomplete() {
    let missing = Stub::answering(|_| response(404, "", "{}"));
    let (deep, large) = (
        "[".repeat(100_000) + &"]".repeat(100_000),
        " ".repeat(2 << 20),
    );
    for (source, stdin, cause) in [
        (dead_url(), "", "cannot connect"),
        (missing.url.clone(), "", "status 404"),
        ("-".to_owned(), deep.as_str(), "nested"),
        ("-".to_owned(), large.as_str(), "--max-size"),
    ] {
        let args = [
            "manifest",
            "vectors/fixtures/ard.json",
            &source,
            "--max-size",
            "1",
        ];
        let ran = judge_with(&args, stdin.as_bytes(), |_| {});
        assert_eq!(ran.code, 3, "{cause}");
        ran.assert_gap(cause);
    }
}

/// A manifest of one entry that is clean but for these members.
fn with_members(members: Value) -> Value {
    let mut entry = json!({"identifier": "urn:air:harbour.example:tides", "displayName": "Tides",
        "type": "text/markdown", "data": {}, "representativeQueries": ["high tide", "low tide"]});
    let all = entry.as_object_mut().unwrap();
    all.extend(members.as_object().unwrap().clone());
    json!({"entries": [entry]})
}

fn strictly(manifest: &Value) -> Ran {
    let text = manifest.to_string();
    judge_with(&["manifest", "-", "--strict"], text.as_bytes(), |_| {})
}

#[test]
fn a_fault_under_a_long_key_or_deep_in_catalogs_is_found() {
    let key = "k".repeat(4200);
    assert_eq!(
        strictly(&with_members(json!({&key: {"a": {"b": 1}}}))).code,
        0
    );
    let ran = strictly(&with_members(json!({&key: {"a": {"ex:b": 1}}})));
    assert_eq!(
        (ran.code, ran.breached(&["warn"])),
        (1, vec!["jsonld.prefix-declared"])
    );

    let nest =
        |inner, _| with_members(json!({"type": "application/ai-catalog+json", "data": inner}));
    let ran = strictly(&(0..7).fold(with_members(json!({"displayName": ""})), nest));
    assert!(
        ran.breached(&["warn"])
            .contains(&"entry.required-not-empty")
    );
}

#[test]
fn a_context_past_a_limit_leaves_the_run_incomplete() {
    let long = format!("https://a.example/{}/", "x".repeat(5000));
    let chain = (0..100).map(|at| (format!("t{at:03}"), json!(format!("t{:03}", at + 1))));
    for context in [
        json!({"a": long}),
        json!({"@base": long}),
        json!({"a": {"@id": "https://a.example/a", "@context": {"b": long}}}),
        Value::from_iter(chain),
    ] {
        let ran = strictly(&with_members(json!({"@context": context, "ex:b": 1})));
        ran.assert_code(3);
        assert_eq!(
            ran.outcome("manifest/jsonld.prefix-declared"),
            "inconclusive"
        );
    }
}

#[test]
fn a_warning_cannot_hide_a_failure_in_a_large_entry() {
    let judged = |members| {
        let text = with_members(members).to_string();
        judge_with(&["manifest", "-"], text.as_bytes(), |_| {}).code
    };
    let (many, one) = (vec![""; 200_000], ["high tide"]);
    let large = json!({"data": {"a": many}, "representativeQueries": one, "version": 1});
    assert_eq!(judged(large), 1);
    assert_ne!(
        judged(json!({"tags": many, "representativeQueries": one, "version": 1})),
        0
    );
    assert_eq!(
        judged(json!({"tags": many, "representativeQueries": one})),
        3
    );
    assert_eq!(judged(json!({"tags": many})), 0);
}
