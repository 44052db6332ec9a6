//! What vectors cannot show: locations, hints, limits and grouping.

use serde_json::json;

use super::*;
use crate::catalogue::{Edition, Severity};
use crate::record::Finding;

const ENTRY: &str = r#"{"identifier": "urn:air:ard.arpa:tides", "displayName": "Tides", "type": "text/markdown", "data": {}, "representativeQueries": ["a", "b"]}"#;

fn manifest(entries: &str) -> String {
    format!("{{\"entries\": [\n{entries}\n]}}")
}

fn findings(text: impl AsRef<[u8]>) -> Vec<Finding> {
    let mut j = Judgement::new(Edition::V091);
    judge(text.as_ref(), "ard.json", &mut j).unwrap();
    let listed = requirements();
    assert!(j.exercised().all(|req| listed.contains(&req)));
    j.findings().to_vec()
}

fn position(finding: &Finding) -> (usize, usize, &str) {
    let source = finding.place.source.as_ref().unwrap();
    (
        source.line,
        source.column,
        &source.snippet[source.underline.0..source.underline.1],
    )
}

#[test]
fn a_mark_and_crlf_shift_no_position() {
    let text = manifest(&ENTRY.replacen('{', "{\n\"é\": 0, \"metadata\": {\"a/b\": [1]},\n", 1));
    for text in [format!("\u{feff}{}", text.replace('\n', "\r\n")), text] {
        assert_eq!(position(findings(text).last().unwrap()), (3, 29, "[1]"));
    }
    assert_eq!(
        position(&findings("\u{feff}{\r\n  \"a\": ?}")[0]),
        (2, 8, "?")
    );
}

#[test]
fn a_missing_member_points_at_its_parents_brace() {
    let text = manifest(&ENTRY.replace("identifier", "id"));
    assert_eq!(position(&findings(text)[0]), (2, 1, "{"));
}

#[test]
fn a_common_mistake_gets_one_finding_and_its_own_hint() {
    let slip = |right, wrong| manifest(&ENTRY.replace(right, wrong));
    for (text, hint) in [
        (slip("urn:air", "urn:ai"), "Change `urn:ai:`"),
        (slip("identifier", "id"), "Rename `id`"),
        (slip("displayName", "name"), "Rename `name`"),
        (slip("displayName", "DisplayName"), "case-sensitive"),
        (slip("type", "mediaType"), "Rename `mediaType`"),
        (slip("data", "inline"), "Rename `inline`"),
        (slip("\"data\"", "\"url\": null, \"data\""), "Remove one"),
        (format!("{{\"agents\": [{ENTRY}]}}"), "to `entries`"),
        (
            slip("identifier\": \"urn:air:ard.arpa:", "id\": \""),
            "make its value a URN",
        ),
        (
            r#"{"resources": [{"id": "a", "uri": "b"}]}"#.into(),
            "`uri` to `url`",
        ),
        (r#"{"name": "Harbour"}"#.into(), "smallest manifest"),
        (
            slip("text/markdown", "application/mcp+json"),
            "mcp-server-card+json",
        ),
        (
            slip(
                "text/markdown\", \"data\": {",
                "application/ai-catalog+json\", \"data\": {\"rows\": 1",
            ),
            "the data itself",
        ),
        (format!("[{ENTRY}]"), "Wrap the array"),
        (ENTRY.into(), "Wrap the entry"),
        ("<!DOCTYPE html>".into(), "catch-all"),
        ("{\0}\0".into(), "UTF-8"),
        (String::new(), "smallest"),
        ("{ // why\n}".into(), "comment"),
        ("```json\n{}\n```".into(), "Markdown fence"),
        ("{\u{a0}}".into(), "no-break space"),
        ("{\"entries\": [1,\n]}".into(), "trailing comma"),
        ("{\"entries\": [],\n}".into(), "trailing comma"),
    ] {
        let found = findings(&text);
        assert_eq!(found.len(), 1, "{text}: {found:?}");
        assert!(found[0].hint.as_ref().unwrap().contains(hint), "{found:?}");
    }
}

#[test]
fn one_fault_in_many_entries_is_one_finding_in_order() {
    let entries: Vec<_> = (0..2500)
        .map(|n| ENTRY.replace("air:ard.arpa:", &format!("ai:ard.arpa:{n}")))
        .collect();
    let found = findings(manifest(&entries.join(",")));
    assert_eq!((found.len(), found[0].count), (1, 2500));
    assert_eq!(found[0].also[8].pointer, "/entries/9/identifier");
    assert!(found[0].also[8].source.as_ref().unwrap().snippet.len() <= 160);
}

/// Enough valid entries to be shared among threads.
fn long_list() -> String {
    let entry = |n| ENTRY.replace(":tides", &format!(":n{n}"));
    Vec::from_iter((0..2500).map(entry)).join(",\n")
}

#[test]
fn a_repeat_is_found_however_far_from_the_first() {
    let found = findings(manifest(&long_list().replace(":n2400", ":N7")));
    assert_eq!(found.len(), 1);
    assert_eq!(found[0].place.pointer, "/entries/2400/identifier");
    assert!(found[0].place.message.ends_with(" /entries/7"));
    assert_eq!(position(&found[0]), (2402, 16, "\"urn:air:ard.arpa:N7\""));
}

#[test]
fn entries_that_turn_out_not_to_count_leave_no_finding() {
    let faulty = long_list().replace("displayName", "name");
    for (text, only) in [
        (manifest(&format!("{faulty},")), "manifest.json"),
        (manifest(&faulty) + "}", "manifest.json"),
        (manifest(&faulty) + "\u{c}", "manifest.json"),
        (
            format!("{{\"entries\": [{faulty}], \"\\u0065ntries\": [{ENTRY}]}}"),
            "manifest.no-duplicate-keys",
        ),
    ] {
        let found = findings(text);
        assert_eq!((found.len(), found[0].requirement.as_str()), (1, only));
    }
}

#[test]
fn a_nested_fault_only_warns() {
    let outer = ENTRY.replace("text/markdown", entry::CATALOG_TYPE);
    let found = findings(manifest(&outer.replace("{}", &manifest("7"))));
    let seen: Vec<_> = found
        .iter()
        .map(|f| (f.requirement.as_str(), f.severity))
        .collect();
    assert_eq!(
        seen,
        [
            ("manifest.nested-valid", Severity::Warn),
            ("manifest.entries-are-objects", Severity::Warn)
        ]
    );
}

#[test]
fn depth_past_the_limit_is_refused_and_not_blamed() {
    let nest = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert!(json::parse(nest(json::MAX_DEPTH).as_bytes()).is_ok());
    assert_eq!(
        json::parse(nest(json::MAX_DEPTH + 1).as_bytes()).unwrap_err(),
        JsonError::TooDeep
    );
    let mut j = Judgement::new(Edition::V091);
    assert_eq!(
        judge(manifest(&nest(100_000)).as_bytes(), "", &mut j),
        Err(JsonError::TooDeep)
    );
    assert!(j.findings().is_empty());
}

#[test]
fn json_that_serde_json_would_misread_keeps_its_value() {
    let text = br#"{"\ud800x": [1e999, -1e999], "a": {"$serde_json::private::RawValue": "1"}, "b": 1, "b": 2}"#;
    let parsed = json::parse(text).unwrap();
    assert_eq!(
        parsed,
        json!({"\u{fffd}x": [f64::MAX, f64::MIN], "a": {"$serde_json::private::RawValue": "1"}, "b": 2})
    );
    assert!(findings(text).iter().any(|f| f.place.pointer == "/b"));
    let private = r#"{"$serde_json::private::RawValue": "1"}"#;
    assert_eq!(findings(manifest(&ENTRY.replace("{}", private))), []);
}

#[test]
fn every_schema_loads_and_names_only_rules_for_publishers() {
    for req in requirements() {
        assert!(
            req.get().roles.contains(&crate::catalogue::Role::Publisher),
            "{req:?}"
        );
    }
}

#[test]
fn a_prefix_may_come_from_a_type_or_a_remote_context() {
    let tool = json!({"@id": "https://a.example/Tool", "@context": {"ex": "https://a.example/#"}});
    let remote = json!(["https://a.example/c", {"ex:a": {"@id": "https://a.example/#a"}}]);
    for (context, worst) in [
        (json!({"Tool": tool}), None),
        (remote, Some(Severity::Note)),
        (
            json!({"Tool": "https://a.example/Tool"}),
            Some(Severity::Warn),
        ),
    ] {
        let more = format!(r#"{{"@context": {context}, "@type": "Tool", "ex:a": 1, "#);
        let found = findings(manifest(&ENTRY.replacen('{', &more, 1)));
        assert_eq!(found.iter().map(|it| it.severity).max(), worst, "{found:?}");
    }
}

#[test]
fn many_terms_under_a_long_vocabulary_are_past_a_limit() {
    let terms = String::from_iter((0..5000).map(|number| format!(r#", "t{number}": {{}}"#)));
    let vocab = "x".repeat(4000);
    let more = format!(r#"{{"@context": {{"@vocab": "https://a.example/{vocab}"{terms}}}, "#);
    let found = findings(manifest(&ENTRY.replacen('{', &more, 1)));
    assert!(found[0].place.message.contains("too long"), "{found:?}");
}

#[test]
fn only_the_last_copy_of_a_repeated_key_is_located() {
    let document = r#"{"a": {"b": 1, "c": 2}, "a": {"b": 3}, "d/": [4, 5]}"#;
    let found = locate::texts(document, ["/d~1/1", "/a/b", "/a/c"].into_iter());
    assert_eq!(found, [(2, "{"), (1, "3"), (0, "5")]);
}

#[test]
fn entries_past_what_can_be_remembered_are_counted_and_said_to_be_unjudged() {
    let limits = Limits {
        index: 1000,
        ..Limits::of(0)
    };
    let (list, mut j) = (long_list(), Judgement::new(Edition::V091));
    let mut entries =
        entries::Entries::read(list.split(",\n"), "ard.json", limits, |_, _, _, _| {}, &j);
    assert_eq!(entries.conclude(&mut j).unwrap().entries, 2500);
    assert!(j.unfinished().unwrap().contains("first 500 of the 2500"));
}
