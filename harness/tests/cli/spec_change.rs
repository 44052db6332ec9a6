//! `spec --against`, between two copies of the miniature checkout.

use std::fs;

use serde_json::{Value, json};

use crate::spec::{CDDL, CONTEXT, Checkout, MANIFEST, OPENAPI, PROSE, SCHEMA, lines, sample};
use crate::support::{Ran, Reference, judge};

const BAD_EXAMPLE: &str = "```json\n{\"entries\": [{\"identifier\": \"urn:air:a.example:b\", \"displayName\": 1, \"type\": \"a/b\"}]}\n```\n";

pub fn listed<'a>(ran: &'a Ran, kind: &str) -> Vec<&'a Value> {
    let all = ran.record["changes"].as_array().into_iter().flatten();
    all.filter(|change| change["kind"] == kind).collect()
}

fn changes<'a>(ran: &'a Ran, kind: &str) -> Vec<&'a str> {
    let all = listed(ran, kind).into_iter();
    all.map(|it| it["subject"].as_str().unwrap()).collect()
}

/// Each change to a schema, the API or the context, with the initials of those whom it breaks.
fn interface(ran: &Ran) -> Vec<String> {
    let line = |it: &Value| {
        let parties = it["breaks"].as_array().unwrap().iter();
        let parties = String::from_iter(parties.map(|it| &it.as_str().unwrap()[..1]));
        let [subject, detail] = ["subject", "detail"].map(|key| it[key].as_str().unwrap());
        format!("{subject}: {detail} [{parties}]")
    };
    let all = listed(ran, "interface").into_iter();
    all.filter(|it| !it["breaks"].is_null()).map(line).collect()
}

#[test]
fn old_faults_are_one_count_and_a_readme_alone_is_a_few_lines() {
    let old = || Checkout::new().with("guide.md", BAD_EXAMPLE);
    let new = old().with("README.md", "Clients MUST read this.");
    assert_eq!(new.check(&[]).code, 1);
    let ran = new.check(&["--against", old().path()]);
    ran.assert_code(0);
    assert_eq!(ran.findings().count(), 0);
    assert!(ran.stdout.lines().count() <= 5, "{}", ran.stdout);
    assert_eq!(ran.record["against"]["changedFiles"], json!(["README.md"]));
    let sound = Checkout::new().against(&Checkout::new(), &[]);
    let count = |ran: &Ran| ran.record["against"]["oldFaults"].as_u64().unwrap();
    assert_eq!(count(&ran), count(&sound) + 1);
}

#[test]
fn a_fault_is_old_wherever_it_moves_and_a_second_like_it_is_new() {
    let old = Checkout::new().with("guide.md", BAD_EXAMPLE);
    let other = BAD_EXAMPLE.replace("a.example:b", "a.example:c");
    let moved = Checkout::new().with("docs/tour.md", &format!("Text.\n\n{BAD_EXAMPLE}"));
    moved.against(&old, &[]).assert_code(0);

    let second = Checkout::new().with("guide.md", &format!("{other}{BAD_EXAMPLE}"));
    let ran = second.against(&old, &[]);
    assert_eq!(
        (ran.code, lines(&ran, "spec/examples-fit")),
        (1, vec![("fail", 2)])
    );

    let ran = Checkout::new().with("guide.md", &other).against(&old, &[]);
    assert_eq!((ran.code, listed(&ran, "fixed").len()), (1, 1));
    let at = |text| ran.stdout.find(text).unwrap();
    assert!(at("a.example:c") < at("Fixed: 1") && at("Fixed: 1") < at("there before"));
}

#[test]
fn a_baseline_of_old_faults_is_not_stale() {
    let folder = || Checkout::new().with("guide.md", BAD_EXAMPLE);
    let store = Checkout::empty();
    let baseline = format!("{}/baseline.json", store.path());
    folder().check(&["--write-baseline", &baseline]);
    let old = folder();
    let ran = folder().check(&["--against", old.path(), "--baseline", &baseline]);
    ran.assert_code(0);
}

#[test]
fn each_kind_of_change_to_a_sentence_is_shown_with_what_it_bears_on() {
    let rule = "A registry MUST NOT return more results than `pageSize` asks for.";
    for (to, kind, subject, detail) in [
        (
            "",
            "removed",
            "§5.3.2 MUST NOT",
            "A registry MUST NOT return more results than pageSize asks for.",
        ),
        (
            &*rule.replace("MUST", "SHOULD"),
            "relevelled",
            "§5.3.2 MUST NOT → SHOULD NOT",
            "A registry [-MUST-] {+SHOULD+} NOT return more results than pageSize asks for.",
        ),
        (
            &*rule.replace("asks", "calls"),
            "reworded",
            "§5.3.2 MUST NOT",
            "A registry MUST NOT return more results than pageSize [-asks-] {+calls+} for.",
        ),
    ] {
        let ran = Checkout::new()
            .edit(PROSE, rule, to)
            .against(&Checkout::new(), &[]);
        let [change] = listed(&ran, kind)[..] else {
            panic!("{}", ran.stdout);
        };
        assert_eq!(
            (&change["subject"], &change["detail"]),
            (&json!(subject), &json!(detail))
        );
        assert!(
            change["requirements"]
                .as_array()
                .unwrap()
                .contains(&json!("paging.size-honoured"))
        );
        assert!(change["cases"][0].is_string());
        assert_eq!(ran.code, 0);
    }
    let section = "### 5.4 Moods\n\nAn agent MUST be cheerful. It is nice.\n\n## Appendix";
    let new = Checkout::new().edit(PROSE, "## Appendix", section);
    let ran = new.against(&Checkout::new(), &["--strict"]);
    assert_eq!(changes(&ran, "added"), ["§5.4 MUST"]);
    assert_eq!(changes(&ran, "new-section"), ["§5.4 Moods"]);
    ran.assert_says("An agent MUST be cheerful.\n    no case yet");
    assert_eq!(ran.code, 1);
}

#[test]
fn a_change_to_a_schema_or_the_context_says_whom_it_breaks() {
    let tags = r#""tags": {"type": "array", "items": {"type": "string"}},"#;
    let narrower = tags.replace("\"items", "\"maxItems\": 3, \"items");
    let described = tags.replace("\"items", "\"description\": \"Words.\", \"items");
    let more = format!(r#"{tags} "logo": {{"type": "string"}},"#);
    let indirect =
        r#""tags": {"allOf": [{"type": "array"}, {"items": {"anyOf": [{"type": "string"}]}}]},"#;
    let wider = tags.replace("\"string\"", "[\"string\", \"integer\"]");
    for (file, from, to, expected) in [
        (
            SCHEMA,
            tags,
            &*narrower,
            Some("manifest entries[].tags: no maxItems → maxItems 3 [p]"),
        ),
        (
            SCHEMA,
            tags,
            &wider,
            Some("manifest entries[].tags[]: string → string or integer [rc]"),
        ),
        (
            SCHEMA,
            tags,
            &more,
            Some("manifest entries[].logo: no such member → optional string []"),
        ),
        (
            SCHEMA,
            "\"type\"],",
            "\"type\", \"tags\"],",
            Some("manifest entries[].tags: optional → required [p]"),
        ),
        (SCHEMA, tags, &described, None),
        (SCHEMA, tags, indirect, None),
        (
            CONTEXT,
            "mini:type",
            "mini:kind",
            Some(r#"context type: "mini:type" → "mini:kind" [prc]"#),
        ),
        (
            CONTEXT,
            "\"type\":",
            "\"logo\": \"mini:logo\", \"type\":",
            Some("context logo: added []"),
        ),
    ] {
        let folder = || Checkout::new().with(CONTEXT, &sample(CONTEXT));
        let ran = folder().edit(file, from, to).against(&folder(), &[]);
        assert_eq!(interface(&ran), expected.as_slice(), "{to}");
        let breaks = expected.is_some_and(|it| !it.ends_with("[]"));
        assert_eq!(
            ran.case("spec/interfaces-kept")["outcome"] == "warn",
            breaks
        );
    }
}

#[test]
fn a_change_to_the_api_is_named_and_our_traffic_shows_it() {
    for (from, to, expected, flipped) in [
        (
            "{type: array}}",
            "{type: [array, string]}}",
            "POST /search request query.filter.*: array → string or array [r]",
            "requests now accepted",
        ),
        (
            "          required: [text]\n",
            "",
            "POST /search request query.text: required → optional [r]",
            "requests now accepted",
        ),
        (
            "/search:",
            "/find:",
            "POST /search: renamed to POST /find [rc]",
            "requests now refused",
        ),
        (
            "errorCode",
            "code",
            "POST /search 400 errorCode: named `errorCode` → named `code` [rc]",
            "answers now refused",
        ),
    ] {
        let ran = Checkout::whole()
            .edit(OPENAPI, from, to)
            .against(&Checkout::whole(), &[]);
        assert_eq!(interface(&ran), [expected]);
        assert_eq!(changes(&ran, "traffic"), [flipped], "{to}");
    }
}

#[test]
fn an_old_fault_in_a_file_does_not_hide_a_change_to_it() {
    let old = || Checkout::whole().edit(OPENAPI, "A refusal.", "A refusal: no.");
    let ran = old().edit(OPENAPI, "'400'", "'422'").against(&old(), &[]);
    assert_eq!(
        interface(&ran),
        [
            "POST /search 422: added []",
            "POST /search 400: removed [rc]"
        ]
    );
    ran.assert_code(0);

    let old = || Checkout::new().with(OPENAPI, "openapi: [");
    let ran = old()
        .edit(OPENAPI, "openapi", "# More.\nopenapi")
        .against(&old(), &[]);
    ran.assert_gap("openapi.yaml has changed, but cannot be compared");
    ran.assert_code(3);
}

#[test]
fn garbage_for_the_cddl_is_a_new_failure_that_fixes_nothing() {
    let old = Checkout::new().with(CDDL, &sample(CDDL).replace("[* tstr]", "[+ tstr]"));
    let ran = Checkout::new()
        .with(CDDL, "; Hello\nnot {{ cddl")
        .against(&old, &[]);
    assert_eq!(
        (ran.code, lines(&ran, "spec/cddl-parses")),
        (1, vec![("fail", 2)])
    );
    assert_eq!(listed(&ran, "fixed"), [&Value::Null; 0]);
}

#[test]
fn records_say_which_implementation_a_change_breaks() {
    let store = Checkout::empty();
    for (name, flags) in [("full", &[][..]), ("bare", &["--fault", "score-missing"])] {
        let reference = Reference::start(flags);
        let ran = judge(&["registry", &reference.url, "--only", "search/request"]);
        let record = ran.record.to_string();
        fs::write(format!("{}/{name}.json", store.path()), record).unwrap();
    }
    let scored = "items: {$ref: './entry.schema.json#/$defs/Entry', required: [score]}";
    let new = Checkout::whole().edit(
        OPENAPI,
        "items: {$ref: './entry.schema.json#/$defs/Entry'}",
        scored,
    );
    let ran = new.against(&Checkout::whole(), &["--records", store.path()]);
    let [broken] = changes(&ran, "broken")[..] else {
        panic!("{}", ran.stdout);
    };
    assert!(broken.ends_with("(bare.json)"), "{broken}");
    ran.assert_says("\"score\" is a required property");
    assert_eq!(ran.case("spec/records-fit")["outcome"], "warn");

    let store = store.with("notes.json", "{}");
    let ran = new.check(&["--records", store.path()]);
    assert!(
        ran.code == 2 && ran.stderr.contains("notes.json"),
        "{}",
        ran.stderr
    );
}

#[test]
fn the_markdown_fits_a_comment_and_keeps_a_sentence_as_text() {
    let rule = |n| {
        format!(
            "Agent {n} MUST greet @octocat &lt;b&gt; {}.\n\n",
            "and so on ".repeat(40)
        )
    };
    let rules = String::from_iter((0..400).map(rule)) + "## Appendix";
    let (new, store) = (
        Checkout::new().edit(PROSE, "## Appendix", &rules),
        Checkout::empty(),
    );
    let path = format!("{}/comment.md", store.path());
    let ran = new.against(&Checkout::new(), &["--markdown", &path]);
    assert_eq!(listed(&ran, "added").len(), 400);
    let page = fs::read_to_string(path).unwrap();
    assert!(page.starts_with("## ARD conformance: No new failure") && page.len() < 65_536);
    assert!(page.contains("- `§5.3.2 MUST` · `Agent 0 MUST greet @octocat <b> and so on"));
    assert!(page.contains(" more, which") && !page.contains("not tested"));
}

#[test]
fn a_new_grammar_tightens_and_loosens() {
    let new = Checkout::new().edit(SCHEMA, "(:[a-z]+)+", "(:[a-z/]+){1,2}");
    let mine = Checkout::empty().with("deep.json", &sample(MANIFEST));
    let mine = mine.with("<b>.json", &sample(MANIFEST).replace(":north:", "/"));
    let [deep, slash, html] =
        ["deep.json", "<b>.json", "r.html"].map(|it| format!("{}/{it}", mine.path()));
    let flags = ["--manifest", &deep, "--manifest", &slash, "--html", &html];
    let ran = new.against(&Checkout::new(), &flags);
    for (kind, requirement) in [
        ("tightening", "urn.kind.max-segments"),
        ("loosening", "urn.kind.charset-accepted"),
    ] {
        let [cause] = listed(&ran, kind)[..] else {
            panic!("{}", ran.stdout);
        };
        assert!(
            cause["count"].as_u64() > Some(0) && cause["place"].as_str().unwrap().ends_with(":15")
        );
        assert!(
            cause["requirements"]
                .as_array()
                .unwrap()
                .contains(&requirement.into()),
            "{cause}"
        );
    }
    assert_eq!(changes(&ran, "broken"), [&*deep]);
    let mut fixed = listed(&ran, "fixed").into_iter();
    assert!(fixed.any(|it| it["place"].as_str().unwrap().starts_with(&slash)));
    assert_eq!(lines(&ran, "spec/no-tightening"), [("warn", 15)]);
    assert_eq!(lines(&ran, "spec/no-loosening"), [("warn", 15)]);
    assert_eq!(lines(&ran, "spec/user-manifests-fit"), [("fail", 4)]);
    ran.assert_says("Vectors refused before, and accepted now: 1");
    let page = fs::read_to_string(html).unwrap();
    assert!(page.contains("Whom it breaks") && !page.contains("<b>.json"));
    let schema = fs::read("reports/record.schema.json").unwrap();
    jsonschema::validate(&serde_json::from_slice(&schema).unwrap(), &ran.record).unwrap();
}

#[test]
fn layout_is_no_change() {
    let new = Checkout::new()
        .edit(PROSE, "people\nand a", "*people* and a")
        .edit(PROSE, "\\.", ".");
    let new = new.edit(PROSE, "\n", "\r\n").edit(SCHEMA, "\n", "\r\n");
    let ran = new.against(&Checkout::new(), &["--strict"]);
    assert_eq!((ran.code, &ran.record["changes"]), (0, &Value::Null));
    assert_eq!(ran.case("spec/sections-kept")["outcome"], "pass");
}

#[test]
fn sections_are_followed_through_a_renumbering() {
    let new = Checkout::new()
        .edit(
            PROSE,
            "### 4.3 Content\n\nThe artifact is either linked or held inline, never both.",
            "",
        )
        .edit(
            PROSE,
            "### 4.2 Terms",
            "### 4.2 Versions\n\nNew.\n\n### 4.3 Terms",
        )
        .edit(PROSE, "§4.2", "§4.3")
        .edit(PROSE, "comes first", "comes last");
    let ran = new.against(&Checkout::new(), &[]);
    assert_eq!(changes(&ran, "vanished"), ["§4.3 Content"]);
    assert_eq!(changes(&ran, "changed"), ["§C Identifiers"]);
    assert_eq!(changes(&ran, "renumbered"), ["§4.2 Terms"]);
    let cited = listed(&ran, "changed")[0]["requirements"]
        .as_array()
        .unwrap();
    assert!(cited.contains(&"urn.stable".into()));
}
