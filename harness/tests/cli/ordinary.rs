//! The user's own files as people save them: read as if they were clean, or refused with the cause.

use crate::auditor::Auditor;

const BASELINE: (&str, &str) = ("b.json", "manifest good.json --baseline b.json");
const CONFIG: (&str, &str) = ("c.toml", "manifest good.json --config c.toml");
const SCENARIO: (&str, &str) = ("s.yaml", "list --suite s.yaml");

#[test]
fn a_refusal_names_its_cause() {
    let auditor = Auditor::new();
    #[rustfmt::skip]
    let table = [
        (BASELINE, "\n", "it is empty"),
        (BASELINE, "```json\n{}\n```", "a Markdown fence on line 1"),
        (BASELINE, "{\n// ours\n}", "a comment on line 2"),
        (BASELINE, "{\"format\": 1,\n}", "a trailing comma on line 2"),
        (BASELINE, r#"{"format": NaN}"#, "NaN"),
        (BASELINE, r#"{"format": "1", "failures": []}"#, "without quotes"),
        (BASELINE, r#"{"format": 1.0, "failures": []}"#, "or a point"),
        (CONFIG, "format = \"1\"", "without quotes"),
        (CONFIG, "\nformat =\u{a0}1", "line 2 has a no-break space"),
        (CONFIG, "```toml\n```", "line 1 has a Markdown fence"),
        (SCENARIO, "", "it is empty"),
        (SCENARIO, "format: '1'\nscenarios: []", "without quotes"),
        (SCENARIO, "format:\u{a0}1\nscenarios: []", "line 1 has a no-break space"),
    ];
    for ((name, line), text, cause) in table {
        auditor.write(name, text);
        auditor.refused(line, cause);
    }
}

#[test]
fn a_manifest_that_is_not_json_is_not_said_to_be_empty() {
    let auditor = Auditor::new();
    for (text, code, counted) in [
        (r#"{"entries": [{},]}"#, 1, false),
        (r#"{"entries": []}"#, 0, true),
    ] {
        auditor.write("m.json", text);
        let said = auditor.expect(code, "manifest m.json -v").stdout;
        assert_eq!(said.contains("holds 0 entries"), counted, "{said}");
    }
}
