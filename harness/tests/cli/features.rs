//! A record's features appear wherever its verdict does, and `verify` and `diff` compare them.

use serde_json::{Value, json};

use crate::auditor::Auditor;
use crate::record::faults;
use crate::report::STORED;
use crate::statement::texts;
use crate::support::Reference;

const SHOWN: &str = "search, paging, filters (type, tags), list";

/// Each feature is written "name state [reason]".
fn with(features: &[&str]) -> Value {
    let feature = |text: &&str| match Vec::from_iter(text.splitn(3, ' '))[..] {
        [name, state, reason] => json!({"name": name, "state": state, "reason": reason}),
        [name, state] => json!({"name": name, "state": state}),
        _ => panic!("{text}"),
    };
    let mut record: Value = serde_json::from_str(STORED).unwrap();
    record["features"] = features.iter().map(feature).collect();
    record
}

#[test]
fn every_report_shows_them() {
    let record = with(&[
        "search shown",
        "paging shown",
        "filter-type shown",
        "filter-tags shown",
        "filter-version declined",
        "explore failed",
        "list shown",
        "ingestion not-shown it needs <b>a crawl\u{1b}",
        "federation not-shown it needs a peer",
        "wrapper not-shown it needs a peer",
    ]);
    assert_eq!(faults(&record), [""; 0]);
    let auditor = Auditor::new();
    auditor.write("r.json", record.to_string());
    let ran = auditor.expect(
        0,
        "report r.json -v --html r.html --markdown r.md --junit r.xml --badge b.svg \
         --attestation a.json --attestation-uri https://harbour.example/r.json",
    );
    let states = [
        format!("shown: {SHOWN}"),
        "declined: filters (version)".to_owned(),
        "failed: explore".to_owned(),
        "not shown: ingestion, federation, wrapper".to_owned(),
    ];
    let last = ran.stdout.rsplit("\n\n").next().unwrap();
    let lines = last.lines().filter_map(|it| it.strip_prefix("  feature "));
    assert_eq!(Vec::from_iter(lines), states);
    ran.assert_says(r"Not shown: ingestion: it needs <b>a crawl\u{1b}");

    let rows = [
        &format!("shown {SHOWN}"),
        "declined filters (version)",
        "failed explore",
        "not shown ingestion, federation, wrapper",
    ];
    assert_eq!(texts(&auditor, "#statement .features tr"), rows);
    let reasons = texts(&auditor, "#scope li").concat();
    assert!(reasons.contains("federation, wrapper: it needs a peer"));
    assert!(reasons.contains(r"ingestion: it needs <b>a crawl\u{1b}"));
    let markdown = auditor.read("r.md");
    assert!(markdown.contains("- federation, wrapper: `it needs a peer`"));
    assert!(auditor.read("b.svg").contains(", 5 of 10 features shown<"));
    assert_eq!(
        auditor.json("a.json")["uri"],
        "https://harbour.example/r.json#shown=search,paging,filter-type,filter-tags,list"
    );
    let xml = auditor.read("r.xml");
    let xml = roxmltree::Document::parse(&xml).unwrap();
    let mut nodes = xml.descendants();
    let explore = nodes.find(|it| it.attribute("name") == Some("feature.explore"));
    assert_eq!(explore.unwrap().attribute("value"), Some("failed"));

    auditor.expect(0, "report r.json r.json --html r.html");
    let matrix = texts(&auditor, "#features tbody tr");
    assert_eq!(matrix.len(), 10);
    assert_eq!(
        matrix[4..6],
        ["filter-version declined declined", "explore failed failed"]
    );
    for state in states {
        let line = format!("Features {state}");
        assert!(markdown.contains(&line), "{line}");
    }
}

#[test]
fn verify_catches_an_edited_feature_and_misses_none_in_an_earlier_release() {
    let (auditor, reference) = (Auditor::new(), Reference::start(&[]));
    let line = format!("registry {} --only search/request", reference.url);
    auditor.expect(0, &format!("{line} --json r.json --sign key.pem"));
    let verify = |record: &Value, flags: &str, code| {
        auditor.sign("edited.json", record.clone());
        auditor.expect(
            code,
            &format!("verify edited.json --key public.pem {flags}"),
        )
    };
    let mut record = auditor.json("r.json");
    verify(&record, "", 0);

    record["features"] = json!([{"name": "federation", "state": "shown"}]);
    verify(&record, "", 1).assert_says("feature federation");
    record["tool"]["version"] = json!("0.0.1");
    verify(&record, "", 3).assert_says("feature federation");
    verify(&record, "--trust-signer", 0).assert_says("\nFeatures shown: federation\nSIGNED");

    record.as_object_mut().unwrap().remove("features");
    assert!(!verify(&record, "", 0).stdout.contains("Features"));
}

fn diff(old: &Value, new: &Value, code: i32, words: &str) {
    let auditor = Auditor::new();
    auditor.write("old", old.to_string());
    auditor.write("new", new.to_string());
    let ran = auditor.expect(code, "diff old new --markdown d.md");
    let markdown = auditor.read("d.md");
    assert!(ran.stdout.contains(words), "{words}: {}", ran.stdout);
    assert!(markdown.contains(words), "{words}: {markdown}");
    assert_eq!(ran.stdout.contains("no longer shown"), code == 1);
}

#[test]
fn diff_exits_1_when_a_feature_is_no_longer_shown() {
    let old = with(&["search shown", "list shown"]);
    for (list, words) in [
        ("list declined", "list: shown, now declined"),
        ("list failed", "list: shown, now failed"),
        ("list not-shown empty", "list: shown, now not shown (empty)"),
    ] {
        let new = with(&["search shown", list]);
        diff(&old, &new, 1, words);
        diff(&new, &old, 0, "0 broke");
        diff(&with(&[]), &new, 0, "0 broke");
    }
    diff(&old, &with(&[]), 1, "2 features no longer shown");
}

#[test]
fn diff_blames_no_target_for_what_the_new_run_left_out() {
    const LEFT_OUT: &str = "Features that the new run left out";
    let mut old = with(&["list shown", "federation shown"]);
    old["settings"]["peer-listen"] = json!(["127.0.0.1:9020"]);
    let alone = |list| with(&[list, "federation not-shown"]);
    diff(&old, &alone("list shown"), 0, LEFT_OUT);
    diff(&old, &alone("list not-shown"), 1, "1 feature no longer");

    let partial = |list| {
        let mut record = alone(list);
        record["partial"] = json!(true);
        record["settings"]["skip"] = json!(["list/paging"]);
        record
    };
    diff(&old, &partial("list not-shown"), 0, LEFT_OUT);
    diff(&old, &partial("list declined"), 1, "now declined");
    let same = partial("list shown");
    diff(&same, &partial("list not-shown"), 1, "now not shown");

    let mut earlier = with(&[]);
    earlier["tool"]["version"] = json!("0.0.1");
    diff(&old, &earlier, 0, LEFT_OUT);
    old["settings"]["seed-timeout"] = json!(["60"]);
    diff(&old, &alone("list not-shown"), 0, LEFT_OUT);
}
