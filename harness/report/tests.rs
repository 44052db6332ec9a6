//! Holds all three reports against a stored record of format 1, and against hostile copies of it.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

#[cfg(unix)]
use super::curl;
use super::{html, junit, terminal};
use crate::record::{Body, Outcome, Record, Verdict};
#[cfg(unix)]
use crate::record::{REDACTED, Request};

const SAMPLE: &str = include_str!("../tests/data/record-1.json");
const HOSTILE: &str = "\0\x1b[9m\u{9b}\u{fffe}\u{202e}]]></script><img src=x>\"'&\r\nFORGED";

fn sample() -> Record {
    serde_json::from_str(SAMPLE).unwrap()
}

fn plain(record: &Record, verbose: bool) -> String {
    anstream::adapter::strip_str(&terminal::render(record, verbose)).to_string()
}

fn xml(record: &Record) -> String {
    junit::render(record).unwrap()
}

/// The sample, with `text` added to every string that is free text.
fn spoiled(text: &str) -> Record {
    fn spoil(value: &mut Value, text: &str) {
        let fixed = "verdict profile edition startedAt outcome severity level basis kind base64";
        match value {
            Value::String(string) => string.push_str(text),
            Value::Array(items) => items.iter_mut().for_each(|item| spoil(item, text)),
            Value::Object(members) => members
                .iter_mut()
                .filter(|(name, _)| !fixed.split(' ').any(|it| it == *name))
                .for_each(|(_, member)| spoil(member, text)),
            _ => {}
        }
    }
    let mut value = serde_json::from_str(SAMPLE).unwrap();
    spoil(&mut value, text);
    serde_json::from_value(value).unwrap()
}

#[test]
fn a_stored_record_loads_and_loses_nothing() {
    let stored: Value = serde_json::from_str(SAMPLE).unwrap();
    assert_eq!(serde_json::to_value(sample()).unwrap(), stored);
}

#[test]
fn the_terminal_tells_the_rule_the_place_and_how_to_repeat_it() {
    let text = plain(&sample(), false);
    for expected in [
        "FAIL 1. Search ignores the filter key type",
        "filter.and-with-text (MUST, ARD 0.91 §5.3.1,",
        "/results/0/type: the type is text/html",
        "in 1 case: search/filter/type/narrows",
        "curl -sSig 'http://registry.test/search'",
        "--> ard.json:3:208\n  |\n3 | \"url\"",
        "^^^^^^^ /url",
        "not an ARD rule",
        "NOT CONFORMANT",
    ] {
        assert!(text.contains(expected), "{expected} is not in\n{text}");
    }
    assert!(!text.contains("§4.2") && !text.contains("explore/facets"));
    assert!(text.find("FAIL") < text.find("warn[") && text.find("warn[") < text.find("ERROR"));
    assert!(plain(&sample(), true).contains("SKIPPED explore/facets"));
}

#[test]
fn junit_maps_outcomes_and_is_never_green_when_incomplete() {
    let mut record = sample();
    let ends = |record: &Record| {
        let xml = xml(record);
        let document = roxmltree::Document::parse(&xml).unwrap();
        let cases = document.descendants();
        let cases = cases.filter(|node| node.has_tag_name("testcase"));
        let ends = cases.filter_map(|case| case.first_element_child());
        Vec::from_iter(ends.map(|end| end.tag_name().name().to_owned()))
    };
    assert_eq!(ends(&record), ["failure", "error", "system-out", "skipped"]);
    record.results.retain(|it| it.outcome == Outcome::Skipped);
    record.verdict = Verdict::Incomplete;
    assert_eq!(ends(&record), ["skipped", "error"]);
    assert!(xml(&record).contains("One request timed out."));
    assert!(xml(&record).contains("2026-01-02T03:04:05Z"));
}

#[test]
fn hostile_text_stays_text() {
    let record = spoiled(HOSTILE);
    let (page, xml) = (html::render(&record).unwrap(), xml(&record));
    let (short, long) = (
        terminal::render(&record, false),
        terminal::render(&record, true),
    );
    for report in [&page, &xml, &short, &long] {
        assert!(report.contains(r"\u{0}\u{1b}[9m\u{9b}\u{fffe}\u{202e}"));
        assert!(!report.contains(['\0', '\r', '\u{9b}', '\u{fffe}', '\u{202e}']));
        assert!(!report.contains("\x1b[9m"));
    }
    assert!(!short.contains("\nFORGED") && !long.contains("\nFORGED"));
    assert!(!page.contains("<img") && !page.contains("\"'&"));
    assert_eq!(page.matches("</script>").count(), 1);
    let document = roxmltree::Document::parse(&xml).unwrap();
    let failure = document.descendants().find(|it| it.has_tag_name("failure"));
    assert!(failure.unwrap().text().unwrap().contains("]]></script>"));
}

#[test]
fn html_stays_small_for_a_large_run() {
    let mut record = sample();
    let (case, mut exchange) = (record.results[0].clone(), record.exchanges[0].clone());
    let results = vec![serde_json::json!({"type": "x".repeat(40)}); 1000];
    let body = serde_json::json!({ "results": results }).to_string();
    assert!(body.len() > 50_000);
    exchange.response.as_mut().unwrap().body = Body(body.into_bytes());
    record.exchanges = vec![exchange; 400];
    record.results = vec![case; 1000];
    for case in &mut record.results[50..] {
        case.findings.clear();
    }
    let size = html::render(&record).unwrap().len();
    assert!(size < 700_000, "{size}");
}

#[test]
fn html_is_bounded_however_many_findings_there_are() {
    let page = |findings: usize, rules: usize| {
        let mut record = sample();
        let finding = record.results[0].findings[0].clone();
        let numbered = |n| crate::record::Finding {
            requirement: format!("rule-{}", n % rules),
            hint: Some(format!("hint {}", n % rules)),
            ..finding.clone()
        };
        record.results[0].findings = (0..findings).map(numbered).collect();
        html::render(&record).unwrap()
    };
    for rules in [1, 50, 5000] {
        let page = page(5000, rules);
        assert!(page.len() < 900_000, "{rules}: {}", page.len());
        assert!(page.contains("more, which the run record holds") || page.contains("Left out: "));
    }
}

/// Runs a line in `sh` with a stand-in for curl, and returns its arguments and its input.
#[cfg(unix)]
fn pasted(request: &Request) -> (Vec<String>, Vec<u8>) {
    let line = curl::line(request);
    assert!(line.bytes().all(|byte| (b' '..=b'~').contains(&byte)));
    let script = format!("curl() {{ printf '%s\\000' \"$@\" >&2; cat; }}\n{line}");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &script]).env("HEADER_X_KEY", "a $b");
    let output = shell.output().unwrap();
    let arguments = String::from_utf8(output.stderr).unwrap();
    let arguments = arguments.split_terminator('\0').map(str::to_owned);
    (arguments.collect(), output.stdout)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_renders(text in "(?s)(.|[]>\\x00-\\x20<&\\u{ffff}]){0,20}") {
        let record = spoiled(&text);
        prop_assert!(roxmltree::Document::parse(&xml(&record)).is_ok());
        let tags = |record| html::render(record).unwrap().matches("href=\"#").count();
        // A spoiled id names no ruling.
        let mut clean = sample();
        if !text.is_empty() {
            clean.requirements.iter_mut().for_each(|it| it.rulings.clear());
        }
        prop_assert_eq!(tags(&record), tags(&clean));
        prop_assert_eq!(plain(&record, true).lines().count(), plain(&clean, true).lines().count());
    }

    #[cfg(unix)]
    #[test]
    fn a_pasted_curl_line_sends_the_same_bytes(
        token in "(\\$\\(echo x\\)|`echo x`|['\"\\\\%!;* \n\x1bé-]){0,12}z",
        body in prop_oneof![
            prop::collection::vec(any::<u8>(), 0..200),
            "[-@%'\"\\\\$`n1\n]{0,8}".prop_map(String::into_bytes),
        ],
    ) {
        let url = format!("http://registry.test/?pageToken={token}");
        let (arguments, input) = pasted(&Request {
            method: "POST".into(),
            url: url.clone(),
            headers: vec![("x-key".into(), REDACTED.into()), ("x-token".into(), token.clone())],
            body: Some(Body(body.clone())),
        });
        let token = format!("x-token: {token}");
        let start = ["-sSig", &url, "-H", "x-key: a $b", "-H", &token, "-H", "content-type:"];
        prop_assert_eq!(&arguments[..8], start);
        let sent = match (arguments[8].as_str(), arguments[9].as_str()) {
            ("--data-binary", "@-") => Some(&input[..]),
            ("--data-raw", text) => Some(text.as_bytes()),
            _ => None,
        };
        prop_assert_eq!(sent, Some(&body[..]));
    }
}
