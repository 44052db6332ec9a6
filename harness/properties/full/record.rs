//! Run records: one that loads is stored without loss, and its text stays text in every report.

use std::collections::HashSet;
use std::sync::LazyLock;

use arbitrary::{Result, Unstructured};
use include_dir::include_dir;
use pulldown_cmark::{Event, Options, Parser, Tag};
use scraper::Html;
use serde_json::{Value, json};

use crate::generate::hostile;
use crate::generate::tree::Tree;
use crate::properties::seeds;
use crate::record::Record;
use crate::report::comparison::Comparison;
use crate::report::diff::{Diff, Kind};
use crate::report::{html, junit, markdown, sarif, terminal};

/// Text that breaks out of an attribute, an element, a CDATA section or Markdown code that fails to escape it.
const BREAKOUT: &str =
    "\" x-planted='' x-planted=\"]]></title><x-planted>\x1b]\r`<x-planted>``\n```\n[x-planted](x)";

/// The one place outside itself to which a report links.
const SPEC: &str = "https://github.com/ards-project/ard-spec/";

/// No element or attribute of a report has a name that its templates lack.
static TEMPLATE_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    static TEMPLATES: include_dir::Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/reports");
    let texts = TEMPLATES.files().filter_map(|file| file.contents_utf8());
    let words = texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '-'));
    words.collect()
});

pub fn seeds() -> Vec<Vec<u8>> {
    samples().iter().map(seeds::bytes).collect()
}

/// The stored sample, and the same with the optional members.
fn samples() -> [Value; 2] {
    let plain: Value =
        serde_json::from_str(include_str!("../../tests/data/record-1.json")).unwrap();
    let mut full = plain.clone();
    let case = &plain["results"][0];
    let waiver =
        json!({"case": case["id"], "requirement": case["requirements"][0], "reason": "known"});
    full["baseline"] = json!({"waived": [waiver], "new": [], "stale": [waiver], "exitCode": 1});
    full["sources"] = json!([{
        "mechanism": "link", "url": "https://harbour.example/a", "outcome": "one entry",
        "redirects": ["https://harbour.example/b"], "identifiers": ["urn:air:harbour.example:tides"],
    }]);
    full["trust"] = json!([{
        "file": "ard.json", "pointer": "/entries/0", "identifier": "urn:air:harbour.example:tides",
        "status": "invalid", "scheme": "whole-entry", "key": "k1",
        "links": [{"name": "signature", "state": "broken", "detail": "It does not match."}],
    }]);
    [plain, full]
}

pub fn generated(u: &mut Unstructured<'_>) -> Result<()> {
    let [_, sample] = samples();
    let mut tree = Tree::from(sample);
    for _ in 0..u.int_in_range(1..=12)? {
        let mut changed = tree.clone();
        match changed.node_mut(u)? {
            Tree::Text(text) => *text += &(hostile::text(u)? + BREAKOUT),
            Tree::Array(items) if u.arbitrary()? => items.extend(items.clone()),
            Tree::Array(items) => items.clear(),
            number @ Tree::Raw(_) => *number = Tree::raw(u64::MAX >> u.int_in_range(0..=63)?),
            other => *other = Tree::Null,
        }
        if Record::parse(&String::from_utf8_lossy(&changed.bytes())).is_ok() {
            tree = changed;
        }
    }
    raw(&tree.bytes());
    Ok(())
}

pub fn raw(input: &[u8]) {
    let Ok(record) = Record::parse(&String::from_utf8_lossy(input)) else {
        return;
    };
    let stored = serde_json::to_string(&record).unwrap();
    assert_eq!(Record::parse(&stored).unwrap(), record);

    // Only a start that is no time is a reason to refuse.
    match junit::render(&record) {
        Ok(xml) => is_junit(&xml, &record),
        Err(error) => assert!(error.to_string().contains("startedAt"), "{error}"),
    }
    let verbose = input.len().is_multiple_of(2);
    has_no_escapes(&terminal::render(&record, verbose));
    has_only_our_markup(&html::render(&record).unwrap());
    is_plain(&markdown::render(&record));
    is_sarif(&sarif::render(&record)["runs"][0]);
    let same = Diff::of(&record, &record);
    assert!(!same.broke() && !same.changes.contains_key(&Kind::Fixed));

    let mut empty = record.clone();
    empty.results.clear();
    for diff in [Diff::of(&record, &empty), Diff::of(&empty, &record)] {
        assert!(!diff.changes.contains_key(&Kind::Fixed));
        has_no_escapes(&terminal::diff(&diff, verbose));
        is_plain(&markdown::diff(&diff));
    }

    let mut other = record.clone();
    other.results.pop();
    let both = [record, other];
    let comparison = Comparison::of(&both);
    has_no_escapes(&terminal::compare(&comparison, verbose));
    has_only_our_markup(&html::matrix::render(&comparison).unwrap());
}

fn is_junit(xml: &str, record: &Record) {
    let document = roxmltree::Document::parse(xml).unwrap();
    let nodes = || document.descendants();
    let count = |tag| nodes().filter(|it| it.has_tag_name(tag)).count();
    // One more case may stand for the verdict.
    let cases = record.results.len();
    assert!((cases..=cases + 1).contains(&count("testcase")));
    assert_eq!(count("x-planted"), 0);
    if matches!(record.exit_code(), 1 | 3) {
        assert!(count("failure") + count("error") > 0, "green: {xml}");
    }
}

/// The page is small, and has the record's text only as code.
fn is_plain(page: &str) {
    assert!(page.len() < 300 << 10);
    let mut fenced = false;
    for event in Parser::new_ext(page, Options::all()) {
        match &event {
            Event::Text(text) => assert!(fenced || !text.contains("x-planted"), "{page}"),
            Event::Start(Tag::Link { dest_url, .. }) if dest_url.starts_with(SPEC) => {}
            Event::Html(html) if is_fold(html.trim()) => {}
            Event::Start(Tag::Link { .. } | Tag::Image { .. })
            | Event::Html(_)
            | Event::InlineHtml(_) => panic!("{event:?} in {page}"),
            Event::Start(tag) => fenced = matches!(tag, Tag::CodeBlock(_)),
            _ => fenced = false,
        }
    }
}

/// The only HTML in our Markdown: the lines round a folded list, under a title and a count.
fn is_fold(line: &str) -> bool {
    let title = line.strip_prefix("<details><summary>");
    let title = title.and_then(|it| it.strip_suffix(")</summary>"));
    let is_plain = |c: char| c.is_ascii_alphanumeric() || " (".contains(c);
    line == "</details>" || title.is_some_and(|it| it.chars().all(is_plain))
}

/// Each result has a rule, a valid URI and a fingerprint of its own.
fn is_sarif(run: &Value) {
    let mut fingerprints = HashSet::new();
    for result in run["results"].as_array().unwrap() {
        let rule = format!("/tool/driver/rules/{}/id", result["ruleIndex"]);
        assert_eq!(run.pointer(&rule), Some(&result["ruleId"]));
        let uri = &result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"];
        fluent_uri::UriRef::parse(uri.as_str().unwrap()).unwrap();
        assert!(fingerprints.insert(result["partialFingerprints"].to_string()));
    }
}

/// The only control characters are line breaks and our own colours.
fn has_no_escapes(screen: &str) {
    for (index, piece) in screen.split("\x1b[").enumerate() {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
        assert!(index == 0 || rest.starts_with('m'), "{piece:?}");
        assert!(
            !rest.contains(|c: char| c.is_control() && c != '\n'),
            "{piece:?}"
        );
    }
}

fn has_only_our_markup(page: &str) {
    let page = Html::parse_document(page);
    let mut scripts = 0;
    let nodes = page.root_element().descendants();
    for element in nodes.filter_map(|node| node.value().as_element()) {
        let attributes = element.attrs().map(|(name, _)| name);
        for name in attributes.chain([element.name()]) {
            assert!(TEMPLATE_WORDS.contains(name), "{name} in {element:?}");
        }
        let href = element.attr("href").unwrap_or("#");
        assert!(
            href.starts_with('#') || href == "data:," || href.starts_with(SPEC),
            "{href}"
        );
        scripts += usize::from(element.name() == "script");
    }
    assert!(scripts <= 1);
}
