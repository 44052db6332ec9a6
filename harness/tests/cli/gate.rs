//! `--require` and `--deny` change the exit code, and never the verdict.

use serde_json::json;

use crate::auditor::Auditor;
use crate::record::faults;
use crate::stub::{dead_url, in_front_of};
use crate::support::Reference;

const REPORTS: &str = "--json r.json --sign key.pem --junit j.xml --markdown m.md --sarif s.json \
                       --html h.html --badge b.svg";
const WARNED: &str = "error.code-400";

/// The names of the JUnit tests that failed.
fn failed_tests(auditor: &Auditor) -> Vec<String> {
    let xml = auditor.read("j.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let failures = document
        .descendants()
        .filter(|it| it.has_tag_name("failure"));
    let names = failures.filter_map(|it| it.parent()?.attribute("name"));
    names.map(str::to_owned).collect()
}

fn assert_genuine(auditor: &Auditor) {
    let verified = auditor.expect(0, "verify r.json --key public.pem");
    verified.assert_says("\nGENUINE");
    assert_eq!(faults(&auditor.json("r.json")), [""; 0]);
}

#[test]
fn a_required_feature_has_to_be_shown() {
    let (auditor, reference) = (
        Auditor::new(),
        Reference::start(&["--variation", "no-explore"]),
    );
    let run = format!("registry {} --only search/request {REPORTS}", reference.url);
    auditor.expect(0, &format!("{run} --require SEARCH --require filter-type"));
    assert_eq!(failed_tests(&auditor), [""; 0]);
    let badge = auditor.read("b.svg");

    let config = "require = ['Explore', 'search, filters (type, tags), federation']";
    auditor.write("c.toml", config);
    let ran = auditor.expect(1, &format!("{run} --config c.toml"));
    for text in [ran.stdout, auditor.read("m.md"), auditor.read("h.html")] {
        for words in [
            "3 of 5 required features shown; the exit code is 1",
            "required, but declined: explore",
            "required, but not shown: federation",
        ] {
            assert!(text.contains(words), "{words}: {text}");
        }
    }
    assert_eq!(auditor.json("r.json")["verdict"], "conformant");
    assert_eq!(auditor.read("b.svg"), badge);
    let failed = ["run/require/explore", "run/require/federation"];
    assert_eq!(failed_tests(&auditor), failed);
    assert_genuine(&auditor);
    let stored = auditor.expect(0, "report r.json");
    stored.assert_says("the exit code is 1");

    // Neither a baseline nor a top-level key for another command gets in its way.
    auditor.write("none.json", r#"{"format": 2, "failures": []}"#);
    auditor.expect(1, &format!("{run} --require explore --baseline none.json"));
    assert_genuine(&auditor);
    auditor.expect(0, "manifest good.json --config c.toml");
}

#[test]
fn every_feature_of_a_record_can_be_required_and_an_incomplete_run_then_exits_1() {
    let auditor = Auditor::new();
    let run = format!("registry {} {REPORTS}", dead_url());
    auditor.expect(3, &run);
    let features = auditor.json("r.json")["features"].clone();
    let features = features.as_array().unwrap().iter();
    let names = Vec::from_iter(features.map(|it| it["name"].as_str().unwrap()));
    auditor.expect(1, &format!("{run} --require {}", names.join(",")));
    assert_eq!(auditor.json("r.json")["verdict"], "incomplete");
    assert_eq!(failed_tests(&auditor).len(), names.len());
}

#[test]
fn a_mistyped_name_or_glob_is_refused_before_any_request() {
    let (auditor, reference) = (Auditor::new(), Reference::start(&[]));
    let stub = in_front_of(&reference, |_, _| None);
    auditor.write("c.toml", "deny = ['eror.*']");
    for (flags, words) in [
        ("--require explor", "search, paging, filter-type"),
        ("--require filters(colour)", "search, paging, filter-type"),
        ("--require ,", "search, paging, filter-type"),
        ("--deny eror.*", "matches no requirement"),
        ("--config c.toml", "matches no requirement"),
    ] {
        let ran = auditor.expect(2, &format!("registry {} {flags}", stub.url));
        assert!(ran.stderr.contains(words), "{}", ran.stderr);
    }
    assert!(stub.seen().is_empty());
}

#[test]
fn a_denied_warning_fails_the_gate_until_a_baseline_lists_it() {
    let (auditor, reference) = (
        Auditor::new(),
        Reference::start(&["--fault", "wrong-code-400"]),
    );
    let case = format!("response/{WARNED}");
    let skips = "--skip search --skip explore --skip list --skip federation --skip error/odd";
    let run = format!("registry {} --only {case} {skips} {REPORTS}", reference.url);
    let level = || auditor.json("s.json")["runs"][0]["results"][0]["level"].clone();
    auditor.expect(0, &format!("{run} --deny filter.*"));
    assert_eq!(level(), "warning");
    let badge = auditor.read("b.svg");

    let run = format!("{run} --deny error.code-*");
    let ran = auditor.expect(1, &format!("{run} --write-baseline known.json"));
    for text in [ran.stdout, auditor.read("m.md"), auditor.read("h.html")] {
        assert!(
            text.contains("1 denied warning; the exit code is 1"),
            "{text}"
        );
        assert!(
            text.contains(&format!("denied: {case} ({WARNED})")),
            "{text}"
        );
    }
    let record = auditor.json("r.json");
    assert_eq!(record["verdict"], "conformant");
    assert_eq!(record["results"][0]["outcome"], "warn");
    assert_eq!(
        (level(), auditor.read("b.svg")),
        (json!("error"), badge.clone())
    );
    assert_eq!(failed_tests(&auditor), [case]);
    assert_genuine(&auditor);

    let mut known = auditor.json("known.json");
    let run = format!("{run} --baseline known.json");
    auditor.expect(0, &run).assert_says("0 new denied warnings");
    assert_eq!((level(), auditor.read("b.svg")), (json!("note"), badge));
    assert_eq!(failed_tests(&auditor), [""; 0]);
    assert_genuine(&auditor);
    auditor.expect(0, &format!("{run} --strict"));
    assert_eq!(auditor.json("r.json")["verdict"], "not-conformant");

    // The same warning about another kind of response is new.
    known["failures"][0]["subjects"] = json!(["List 400"]);
    auditor.write("known.json", known.to_string());
    auditor.expect(1, &run).assert_says("1 new denied warning");
}

#[test]
fn a_manifests_warning_can_be_denied() {
    let auditor = Auditor::new();
    let mut manifest = auditor.json("good.json");
    let entry = manifest["entries"][0].as_object_mut().unwrap();
    entry.remove("representativeQueries").unwrap();
    auditor.write("thin.json", manifest.to_string());
    auditor.expect(0, "manifest thin.json");
    let ran = auditor.expect(1, "manifest thin.json --deny entry.queries-present");
    ran.assert_says("1 denied warning");
}
