//! `spec`, on copies of the miniature checkout in `vectors/spec/` with one thing changed.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Ran, judge, printed};

pub const SCHEMA: &str = "entry.schema.json";
pub const PROSE: &str = "prose.md";
pub const MANIFEST: &str = "examples/ard.json";
pub const OPENAPI: &str = "openapi.yaml";
pub const CDDL: &str = "grammar.cddl";
pub const CONTEXT: &str = "context.jsonld";
/// The miniature schema is far looser than any edition.
pub const NO_VECTORS: [&str; 2] = ["--skip", "spec/vectors"];
const API: &str = "openapi: 3.1.0
components:
  schemas:
    Search:
      required: [query]
      properties:
        query: {required: [text]}
        pageSize: {type: integer}
    Explore:
      required: [resultType]
      properties: {query: {type: object}, resultType: {type: object}}
    Page:
      required: [results]
      properties:
        results:
          items: {$ref: './entry.schema.json#/$defs/Entry'}
";

pub struct Checkout(TempDir);

impl Checkout {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn new() -> Self {
        let copy = |folder: Self, name| folder.with(name, &sample(name));
        [SCHEMA, PROSE, MANIFEST]
            .into_iter()
            .fold(Self::empty(), copy)
    }

    /// With the OpenAPI file, the CDDL and the context too.
    pub fn whole() -> Self {
        let copy = |folder: Self, name| folder.with(name, &sample(name));
        [OPENAPI, CDDL, CONTEXT].into_iter().fold(Self::new(), copy)
    }

    pub fn with(self, name: &str, text: &str) -> Self {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    pub fn edit(self, name: &str, from: &str, to: &str) -> Self {
        let text = fs::read_to_string(self.0.path().join(name)).unwrap();
        assert!(text.contains(from), "{from}");
        self.with(name, &text.replace(from, to))
    }

    pub fn path(&self) -> &str {
        self.0.path().to_str().unwrap()
    }

    pub fn check(&self, flags: &[&str]) -> Ran {
        judge(&[&["spec", self.path()], flags].concat())
    }

    pub fn against(&self, old: &Self, flags: &[&str]) -> Ran {
        self.check(&[&["--against", old.path()], &NO_VECTORS[..], flags].concat())
    }
}

pub fn sample(name: &str) -> String {
    fs::read_to_string(format!("vectors/spec/{name}")).unwrap()
}

/// The severity and line of each finding of a case.
pub fn lines<'a>(ran: &'a Ran, id: &str) -> Vec<(&'a str, u64)> {
    let findings = ran.case(id)["findings"].as_array().unwrap().iter();
    let line = |it: &Value| it["source"]["line"].as_u64().unwrap();
    findings
        .map(|it| (it["severity"].as_str().unwrap(), line(it)))
        .collect()
}

fn with_example(markdown: &str) -> Ran {
    let folder = Checkout::new().with("api.yaml", API).with(PROSE, markdown);
    folder.check(&NO_VECTORS)
}

#[test]
fn a_sound_checkout_passes_and_names_its_files() {
    let folder = Checkout::whole().with("old/entry.json", &sample(SCHEMA));
    let ran = folder.check(&NO_VECTORS);
    assert_eq!((ran.code, &ran.record["profile"]), (0, &"spec".into()));
    ran.assert_says("Entry schema: entry.schema.json#/$defs/Entry.");
    ran.assert_says("Not used: old/entry.json.");
    ran.assert_says("OpenAPI: openapi.yaml; CDDL: grammar.cddl; context: context.jsonld;");
    ran.assert_says("1 checked, 0 skipped");
    ran.assert_says("Example manifests: examples/ard.json.");
}

#[test]
fn a_refused_example_is_placed_on_its_line() {
    for (markdown, line) in [
        ("```json\n{\"entries\": [\n{\"type\": \"a/b\"}]}\n```", 3),
        (
            "\u{feff}Text\r\n\r\n```JSON\r\n{\"entries\":\r\n 4}\r\n```\r\n",
            5,
        ),
        (
            "> ```jsonc\n> {\"query\": {\"text\": \"a\"}, // why\n> \"pageSize\": \"5\"}\n> ```",
            3,
        ),
        ("- Item\n\n  ```json\n  \"trustManifest\": {},\n  ```", 4),
        (
            "```http\nHTTP/1.1 200 OK\n\n{\"results\": [{\"tags\": 1, ...}]}\n```",
            4,
        ),
        (
            "```json\n{\"entries\": [{\"type\": \"a/b\"},\n...]}\n```",
            2,
        ),
    ] {
        let ran = with_example(markdown);
        assert_eq!(
            lines(&ran, "spec/examples-fit"),
            [("fail", line)],
            "{markdown}"
        );
        assert_eq!(ran.code, 1);
    }
}

#[test]
fn an_abridged_example_or_a_fragment_passes() {
    for json in [
        r#"{"entries": [...]}"#,
        r#"{"entries": ["..."]}"#,
        r#"{"entries": [{"type": "a/b", ...}, …, {..., "tags": ...}]}"#,
        "{\"entries\": [{\"type\": \"a/b\", // and more\n}, { /* another */ }]}",
        r#"{"identifier": "urn:air:<publisher>:<name>", "displayName": "//", "type": "a/b"}"#,
        r#"{"identifier": "urn:air:a.example:b", "type": "a/b", "...": "..."}"#,
        r#"{"trustManifest": {"identity": "did:web:a.example"}}"#,
        r#"{"query": {"filter": {}}}"#,
        "POST /search\n\n{\"query\": {\"text\": \"tides\"}, \"pageSize\": 5}",
    ] {
        let ran = with_example(&format!("```json\n{json}\n```"));
        assert_eq!(ran.case("spec/examples-fit")["outcome"], "pass", "{json}");
    }
}

#[test]
fn what_cannot_be_judged_is_counted_and_an_unclear_example_only_warns() {
    let ran = with_example(concat!(
        "```json\n{\"type\": [\"a/b\"], \"tags\": [\"c\"]}\n```\n",
        "```json\n{oops\n```\n",
        "```json invalid\n{\"entries\": 1, \"x\": 2}\n```\n",
        "This one is wrong:\n```json\n{\"entries\": [1]}\n```\n",
        "```json\n{\"identifier\": \"urn:air:a.example:b\", \"type\": \"a/b\"}\n```\n",
    ));
    ran.assert_says("2 checked, 3 skipped");
    ran.assert_says("as it is not JSON: prose.md:4.");
    assert_eq!(
        lines(&ran, "spec/examples-fit"),
        [("warn", 12), ("warn", 15)]
    );
    assert_eq!(ran.code, 0);
}

#[test]
fn an_example_manifest_is_held_to_the_schema() {
    for (to, line) in [("7,", 5), ("\"Tides\"", 6)] {
        let ran = Checkout::new()
            .edit(MANIFEST, "\"Tides\",", to)
            .check(&NO_VECTORS);
        assert_eq!(lines(&ran, "spec/example-manifests-fit"), [("fail", line)]);
    }
}

#[test]
fn a_member_that_is_never_checked_is_named_with_its_near_miss() {
    let flags = ["--spec", "0.91"];
    let sound = Checkout::new().check(&flags);
    assert_eq!(
        sound.case("spec/vectors/entry.tags-strings")["outcome"],
        "pass"
    );
    sound.assert_says("never checks `metadata`: it describes no such member");
    let ran = Checkout::new()
        .edit(SCHEMA, "\"tags\"", "\"Tags\"")
        .check(&flags);
    assert_eq!(
        lines(&ran, "spec/vectors/entry.tags-strings"),
        [("fail", 18)]
    );
    ran.assert_says("never checks `tags`: it spells the member `Tags`");
}

#[test]
fn vectors_beyond_a_schema_or_left_open_fail_nothing() {
    let ran = Checkout::new().check(&["--spec", "0.91"]);
    let reason = |id| ran.case(id)["reason"].as_str().unwrap();
    assert!(reason("spec/vectors/jsonld.id-same-resource").starts_with("no schema can express"));
    assert!(reason("spec/vectors/trust.key-spelling").contains("open"));
    let refused = "The schema refuses the valid urn/segment/upper-case";
    assert!(ran.findings().any(|it| it.to_string().contains(refused)));
    let items = ran
        .stdout
        .matches("FAIL The schema refuses valid vectors at");
    assert!(items.count() <= 1, "one pattern is one item");
}

#[test]
fn the_edition_follows_the_schema_unless_it_is_given() {
    let launch = Checkout::new().edit(SCHEMA, "air?", "ai");
    assert_eq!(launch.check(&[]).record["edition"], "0.9-launch");
    assert_eq!(launch.check(&["--spec", "0.91"]).record["edition"], "0.91");
}

#[test]
fn a_schema_that_does_not_compile_is_a_finding() {
    let outside = Checkout::empty().with("tags.json", "{}");
    let file = format!(
        "\"tags\": {{\"$ref\": \"file://{}/tags.json\", ",
        outside.path()
    );
    for (from, to, line) in [
        ("\"tags\": {", file.as_str(), 18),
        ("\"tags\": {", "\"tags\": {\"$ref\": \"#/$defs/Gone\", ", 18),
        ("\"tags\": {", "\"tags\": {,", 18),
        ("[\"entries\"]", "\"entries\"", 8),
    ] {
        let ran = Checkout::new().edit(SCHEMA, from, to).check(&[]);
        assert_eq!(
            lines(&ran, "spec/schemas-compile"),
            [("fail", line)],
            "{to}"
        );
        assert_eq!(ran.breached(&["fail"]), ["spec.schemas-compile"]);
    }
    for (from, to, line) in [("$defs/Entry", "$defs/Gone", 16), ("[query]", "a: b", 5)] {
        let ran = Checkout::new()
            .with("openapi.yaml", &API.replace(from, to))
            .check(&NO_VECTORS);
        assert_eq!(
            lines(&ran, "spec/schemas-compile"),
            [("fail", line)],
            "{to}"
        );
    }
}

#[test]
fn a_reference_finds_its_file_by_name_or_by_id() {
    let trust = r##"{"$id": "https://spec.example/schemas/trust", "$ref": "#/$defs/it", "$defs": {"it": {"type": "object"}}}"##;
    for target in [
        "parts/t.json",
        "trust",
        "https://spec.example/schemas/trust",
    ] {
        let reference = format!("{{\"$ref\": \"{target}\"}}");
        let folder = Checkout::new().with("parts/t.json", trust);
        let folder = folder.edit(
            SCHEMA,
            r#"{"type": "object", "required": ["identity"]}"#,
            &reference,
        );
        let ran = folder.check(&["--spec", "0.91", "--only", "spec/vectors/trust.object"]);
        assert_eq!(ran.code, 0, "{target}: {}", ran.stdout);
    }
}

#[test]
fn too_little_to_check_is_incomplete() {
    assert_eq!(Checkout::empty().check(&[]).code, 3);
    assert_eq!(
        Checkout::empty()
            .with(PROSE, &sample(PROSE))
            .check(&NO_VECTORS)
            .code,
        3
    );
    assert_eq!(Checkout::new().against(&Checkout::empty(), &[]).code, 3);
    let large = Checkout::new()
        .with("big.md", &" ".repeat(5 << 20))
        .check(&NO_VECTORS);
    large.assert_says("big.md was not read: it is over 4 MiB");
    assert_eq!(large.code, 3);
    let names: String = (0..300).map(|n| format!("\"D{n}\": {{}},")).collect();
    let many = Checkout::new()
        .edit(SCHEMA, "\"Entry\":", &(names + "\"Entry\":"))
        .check(&[]);
    many.assert_says("over 300 named schemas");
    assert_eq!(many.code, 3);
    assert_eq!(
        Checkout::new()
            .with(&("a/".repeat(20) + "b"), "")
            .check(&[])
            .code,
        2
    );
    assert_eq!(judge(&["spec", "no-such-folder"]).code, 2);
}

#[test]
fn list_and_explain_know_each_case() {
    let listed = printed(&["list", "cases"]);
    for case in Checkout::new().check(&["--spec", "0.91-kind"]).results() {
        assert!(listed.contains(&format!("{}\t", case["id"].as_str().unwrap())));
    }
    assert!(printed(&["explain", "spec/no-tightening"]).contains("not a rule of ARD"));
}

#[test]
fn json_nested_past_our_limit_is_a_gap_and_no_fault() {
    let deep = format!(r#"{{"entries": {}{}}}"#, "[".repeat(200), "]".repeat(200));
    let example = format!("```json\n{deep}\n```\n");
    for (name, text) in [("examples/deep.json", &deep), ("deep.md", &example)] {
        let folder = Checkout::new().with(name, text);
        let ran = judge(&[&["spec", folder.path()][..], &NO_VECTORS].concat());
        ran.assert_code(3);
        ran.assert_gap("120 levels");
    }
}
