//! The API that needs none of the crate's features.

use ard_conformance::Edition;
use ard_conformance::validate::{self, Report, Severity};
use serde_json::{Value, json};

fn entry(identifier: &str) -> Value {
    json!({"identifier": identifier, "displayName": "Tides", "type": "application/mcp-server-card+json",
        "url": "https://harbour.example/tides.json", "representativeQueries": ["high tide", "low tide"]})
}

fn manifest(entry: &Value, edition: Edition) -> Report {
    validate::manifest(json!({"entries": [entry]}).to_string().as_bytes(), edition)
}

fn failures(report: &Report) -> Vec<(&str, &str)> {
    (report.failures())
        .map(|it| (&*it.requirement, &*it.pointer))
        .collect()
}

#[test]
fn a_finding_points_into_what_was_given() {
    let bad = entry("urn:ai:harbour.example:tides");
    let whole = manifest(&bad, Edition::default());
    assert_eq!(failures(&whole), [("urn.prefix", "/entries/0/identifier")]);
    let alone = validate::entry(bad.to_string().as_bytes(), Edition::default());
    assert_eq!(failures(&alone), [("urn.prefix", "/identifier")]);
    // The root that an entry lacks is no fault of it, even where an edition wants `specVersion`.
    assert!(validate::entry(bad.to_string().as_bytes(), Edition::Launch).is_valid());
}

#[test]
fn only_one_whole_entry_is_valid() {
    let good = entry("urn:air:harbour.example:tides").to_string();
    assert!(validate::entry(good.as_bytes(), Edition::default()).is_valid());
    let deep = good.replacen(
        '{',
        &format!(r#"{{"x": {}{},"#, "[".repeat(200), "]".repeat(200)),
        1,
    );
    for text in ["", "7", "[]", &format!("{good},{good}"), &deep] {
        let report = validate::entry(text.as_bytes(), Edition::default());
        assert!(!report.is_valid(), "{text}");
        assert_eq!(report.incomplete.is_some(), text == deep);
    }
}

#[test]
fn an_identifier_is_read_by_the_grammar_of_its_edition() {
    let (parts, _) =
        validate::identifier("urn:air:acme.com:agent/assistant:mcp", Edition::default());
    let parts = parts.unwrap();
    assert_eq!(
        (parts.publisher, parts.segments),
        ("acme.com", vec!["agent/assistant", "mcp"])
    );

    let long = "urn:air:acme.com:a:b:c";
    assert!(validate::identifier(long, Edition::V091).0.is_some());
    let (parts, report) = validate::identifier(long, Edition::default());
    assert_eq!(
        (parts, failures(&report)),
        (None, vec![("urn.kind.max-segments", "")])
    );
    let hint = report.findings[0].hint.as_ref().unwrap();
    assert!(hint.contains("urn:air:acme.com:a/b/c"), "{hint}");
}

#[test]
fn a_made_up_edition_is_one_data_file() {
    let edition = Edition::add(include_bytes!("data/edition-made-up.json")).unwrap();
    assert_eq!("9.9".parse::<Edition>().unwrap(), edition);

    // It inherits the open root, goes back to plain segments, drops one rule and tightens another.
    assert!(manifest(&entry("urn:air:harbour.example:a:b:c"), edition).is_valid());
    let mut changed = entry("urn:air:harbour.example:a/b");
    changed
        .as_object_mut()
        .unwrap()
        .retain(|key, _| !["url", "representativeQueries"].contains(&&**key));
    let severity = |edition, id| {
        let mut findings = manifest(&changed, edition).findings.into_iter();
        findings
            .find(|it| it.requirement == id)
            .map(|it| it.severity)
    };
    for (id, before, after) in [
        ("urn.segment-charset", None, Some(Severity::Fail)),
        ("entry.url-xor-data", Some(Severity::Fail), None),
        (
            "entry.queries-present",
            Some(Severity::Warn),
            Some(Severity::Fail),
        ),
    ] {
        assert_eq!(
            [severity(Edition::V091Kind, id), severity(edition, id)],
            [before, after],
            "{id}"
        );
    }
}

#[test]
fn a_faulty_edition_is_refused_with_the_cause() {
    for (member, value, cause) in [
        ("name", json!("0.9"), "0.9 exists"),
        ("inherits", json!("0.8"), "no edition 0.8"),
        (
            "trustSchema",
            json!("suites/schemas/absent.json"),
            "no schema",
        ),
        (
            "requirements",
            json!({"urn.absent": null}),
            "no requirement urn.absent",
        ),
        ("jsonld", json!(true), "jsonld"),
    ] {
        let mut file = json!({"name": "faulty", "inherits": "0.9", "commit": "0".repeat(40)});
        file[member] = value;
        let error = Edition::add(file.to_string().as_bytes()).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
