//! `spec` holds the sources of one checkout against each other.

use crate::spec::{CDDL, CONTEXT, Checkout, NO_VECTORS, OPENAPI, PROSE, lines, sample};
use crate::spec_change::listed;
use crate::support::Ran;

fn check(folder: &Checkout) -> Ran {
    folder.check(&[&NO_VECTORS[..], &["--spec", "0.91"]].concat())
}

fn disagreements(ran: &Ran) -> Vec<&str> {
    let all = listed(ran, "disagreement").into_iter();
    let all = all.map(|it| it["detail"].as_str().unwrap());
    all.filter(|it| it.starts_with('`')).collect()
}

#[test]
fn each_source_is_held_to_the_schemas_on_members_types_and_presence() {
    let sound = check(&Checkout::whole());
    assert_eq!(sound.case("spec/sources-agree")["outcome"], "pass");
    let copy = "    Entry: {type: object, required: [identifier, displayName], properties: {identifier: {type: string}, displayName: {type: string}, type: {type: string}, tags: {type: array, items: {type: string}}, trustManifest: {type: object, required: [identity]}}}\n    Page:";
    for (file, from, to, expected) in [
        (
            CDDL,
            "[* tstr]",
            "[+ tstr]",
            "`manifest.entries[].tags`: never empty in grammar.cddl, but may be empty in entry.schema.json",
        ),
        (
            CDDL,
            "? tags",
            "tags",
            "`manifest.entries[].tags`: required in grammar.cddl, but optional in entry.schema.json",
        ),
        (
            CDDL,
            "type: tstr",
            "type: tstr / int",
            "`manifest.entries[].type`: string or integer in grammar.cddl, but string in entry.schema.json",
        ),
        (
            CDDL,
            "? pageSize: int,",
            "",
            "`search.pageSize`: no such member in grammar.cddl, but optional integer in openapi.yaml",
        ),
        (
            CDDL,
            "? pageSize: int",
            "? \"pageSize\" => int",
            "`search.pageSize`: any value in grammar.cddl, but integer in openapi.yaml",
        ),
        (
            CDDL,
            "entry], others}",
            "entry]}",
            "`manifest`: closed to other members in grammar.cddl, but open to other members in entry.schema.json",
        ),
        (
            CONTEXT,
            "\"displayName\":",
            "\"displayname\":",
            "`displayname`: named `displayname` in context.jsonld, but named `displayName` in entry.schema.json",
        ),
        (
            CONTEXT,
            "\"mini:type\"",
            "{\"@id\": \"mini:type\", \"@container\": \"@set\"}",
            "`type`: a collection in context.jsonld, but string in entry.schema.json",
        ),
        (
            CONTEXT,
            "\"type\": \"mini:type\",",
            "",
            "`type`: no such term in context.jsonld, but a member in entry.schema.json",
        ),
        (
            PROSE,
            "| Integer |",
            "| String |",
            "`POST /search request.pageSize`: string in prose.md, but integer in openapi.yaml",
        ),
        (
            PROSE,
            "Optional. The",
            "**Required**. The",
            "`POST /search request.pageSize`: required in prose.md, but optional in openapi.yaml",
        ),
        (
            PROSE,
            "| pageSize |",
            "| mood | String | Optional. |\n| pageSize |",
            "`POST /search request.mood`: a field in prose.md, but no such member in openapi.yaml",
        ),
        (
            OPENAPI,
            "        pageSize:",
            "        mood: {type: string}\n        pageSize:",
            "`POST /search request.mood`: no such field in prose.md, but optional string in openapi.yaml",
        ),
        (
            OPENAPI,
            "    Page:",
            copy,
            "`type`: optional in openapi.yaml, but required in entry.schema.json",
        ),
    ] {
        let ran = check(&Checkout::whole().edit(file, from, to));
        assert_eq!(
            disagreements(&ran).last(),
            Some(&expected),
            "{}",
            ran.stdout
        );
        assert!(
            file == OPENAPI || disagreements(&ran).len() == 1,
            "{}",
            ran.stdout
        );
        assert_eq!(ran.case("spec/sources-agree")["outcome"], "warn");
        ran.assert_code(0);
    }
}

#[test]
fn the_vectors_are_run_through_the_cddl() {
    let ran = check(&Checkout::whole().edit(CDDL, "[* tstr]", "[+ tstr]"));
    assert!(lines(&ran, "spec/cddl-fits-vectors").contains(&("warn", 7)));
    ran.assert_says("The CDDL refuses the valid manifest/terms/tags-empty");
    let ran = check(&Checkout::whole().edit(CDDL, "displayName: tstr", "displayName: any"));
    ran.assert_says("The CDDL accepts the invalid manifest/entry/display-name-null");
}

#[test]
fn cddl_that_we_cannot_follow_is_no_fault_and_no_crash() {
    for tags in [
        "list<tstr>",
        "[tstr, tstr]",
        "#6.32(tstr)",
        "bstr",
        "&(a: 1)",
    ] {
        let text = sample(CDDL).replace("[* tstr]", tags) + "list<t> = [* t]\n$more /= int\n";
        let ran = check(&Checkout::whole().with(CDDL, &text));
        ran.assert_code(0);
        assert_eq!(disagreements(&ran), [""; 0], "{tags}");
    }
    let looped = sample(CDDL).replace("[* tstr]", "a") + "a = b\nb = a / [* a]\n";
    check(&Checkout::whole().with(CDDL, &looped)).assert_code(0);
}

#[test]
fn cddl_has_to_parse_and_to_define_its_names() {
    for (text, line) in [
        ("", 1),
        ("a = int\r\nb = {", 2),
        ("\u{feff}a = int\n\nb = [* c]", 3),
    ] {
        let ran = check(&Checkout::new().with(CDDL, text));
        assert_eq!(
            (ran.code, lines(&ran, "spec/cddl-parses")),
            (1, vec![("fail", line)])
        );
    }
}

#[test]
fn a_source_that_unfolds_without_end_is_a_gap() {
    let nested = format!("a = {}int{}", "[".repeat(40), "]".repeat(40));
    let doubling = (0..40).map(|n| format!("g{n} = (g{0}, g{0})\n", n + 1));
    let doubling = format!(
        "a = {{g0}}\n{}g40 = (? x: int)",
        String::from_iter(doubling)
    );
    for text in [&nested, &doubling, "a = {g}\ng = (x: int, g)"] {
        let ran = check(&Checkout::new().with(CDDL, text));
        ran.assert_gap("grammar.cddl was not read whole");
        ran.assert_code(3);
    }
}

#[test]
fn a_path_that_refers_to_nothing_does_not_compile() {
    let ran = check(&Checkout::whole().edit(OPENAPI, "schemas/Refusal", "schemas/Gone"));
    assert_eq!(lines(&ran, "spec/schemas-compile"), [("fail", 21)]);
}
