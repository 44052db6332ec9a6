//! `--baseline` and `--write-baseline`.

use serde_json::{Value, json};

use crate::auditor::Auditor;
use crate::stub::{Stub, dead_url, response};
use crate::support::{BINARY, Ran, Reference, judge, judge_with, temp_file};

const SAMPLE: &str = "harness/tests/data/baseline-1.json";

fn manifest(text: &str, options: &[&str]) -> Ran {
    judge_with(
        &[&["manifest", "-"], options].concat(),
        text.as_bytes(),
        |_| {},
    )
}

#[test]
fn it_lets_exactly_the_listed_failures_through() {
    let junit = tempfile::NamedTempFile::new().unwrap();
    let run = |text| {
        let ran = manifest(
            text,
            &[
                "--baseline",
                SAMPLE,
                "--junit",
                junit.path().to_str().unwrap(),
            ],
        );
        (ran, std::fs::read_to_string(&junit).unwrap())
    };
    let (known, xml) = run("{}");
    assert_eq!(
        (known.code, &known.record["verdict"]),
        (0, &json!("not-conformant"))
    );
    assert!(xml.contains("due in 2.1") && !xml.contains("<failure"));
    let (new, _) = run("[]");
    assert!(
        new.code == 1 && new.stdout.contains("new: manifest/manifest.root-object"),
        "{}",
        new.stdout
    );
    let (stale, xml) = run(r#"{"entries": []}"#);
    assert_eq!(
        (stale.code, &stale.record["verdict"]),
        (1, &json!("conformant"))
    );
    assert!(stale.stdout.contains("stale, remove it") && xml.contains("<failure"));
}

#[test]
fn it_never_hides_an_incomplete_run_or_blames_a_case_that_did_not_run() {
    assert_eq!(
        judge(&["manifest", &dead_url(), "--baseline", SAMPLE]).code,
        3
    );
    assert_eq!(
        manifest("{}", &["--baseline", SAMPLE, "--only", "*.json"]).code,
        0
    );
}

#[test]
fn writing_keeps_reasons_and_spares_the_file_when_nothing_was_seen() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let sample = std::fs::read_to_string(SAMPLE).unwrap();
    std::fs::write(&file, format!("\u{feff}{}", sample.replace('\n', "\r\n"))).unwrap();
    let path = file.path().to_str().unwrap();
    let written = || serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).unwrap();
    assert_eq!(manifest("{}", &["--write-baseline", path]).code, 1);
    let mut upgraded: Value = serde_json::from_str(&sample).unwrap();
    (upgraded["format"], upgraded["failures"][0]["count"]) = (json!(2), json!(1));
    assert_eq!(written(), upgraded);
    assert_eq!(
        judge(&["manifest", &dead_url(), "--write-baseline", path]).code,
        3
    );
    assert_eq!(written()["failures"][0]["reason"], "due in 2.1");
    manifest(r#"{"entries": []}"#, &["--write-baseline", path]);
    assert_eq!(written()["failures"], json!([]));
}

#[test]
fn it_can_list_the_inputs_on_which_an_adapter_breaks() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path().to_str().unwrap();
    let run = |flag| {
        judge(&[
            "parser",
            "--only",
            "manifest/field",
            flag,
            path,
            "--",
            BINARY,
            "adapter",
            "--fault",
            "crash",
        ])
    };
    assert_eq!(run("--write-baseline").code, 3);
    let ran = run("--baseline");
    assert_eq!(
        (ran.code, &ran.record["verdict"]),
        (0, &json!("incomplete"))
    );
}

#[test]
fn a_later_format_is_refused_by_name() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, r#"{"format": 3, "failures": []}"#).unwrap();
    let ran = manifest("{}", &["--baseline", file.path().to_str().unwrap()]);
    assert!(
        ran.code == 2 && ran.stderr.contains("format 3"),
        "{}",
        ran.stderr
    );
}

#[test]
fn a_baseline_may_come_through_a_pipe() {
    let file = crate::support::temp_file(r#"{"entries": []}"#);
    let path = file.path().to_str().unwrap();
    let args = ["manifest", path, "--baseline", "/dev/stdin"];
    let ran = judge_with(&args, br#"{"format": 1, "failures": []}"#, |_| {});
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    assert_eq!(ran.record["baseline"]["exitCode"], 0);
}

/// A manifest in which each of these entries lacks its `displayName`.
fn nameless(names: &[&str]) -> String {
    let entry = |name: &&str| json!({"identifier": format!("urn:air:a.example:{name}"), "type": "text/plain", "url": "https://a.example/"});
    json!({"entries": Vec::from_iter(names.iter().map(entry))}).to_string()
}

#[test]
fn a_further_bad_entry_is_new_and_another_order_is_not() {
    let sample = "harness/tests/data/baseline-2.json";
    for (names, code) in [
        (&["tides", "ferry"][..], 0),
        (&["ferry", "tides"], 0),
        (&["ferry"], 0),
        (&["ferry", "buoys"], 1),
        (&["ferry", "tides", "tides"], 1),
    ] {
        let ran = manifest(&nameless(names), &["--baseline", sample]);
        assert_eq!(ran.code, code, "{names:?}: {}", ran.stdout);
    }
    let ran = manifest(
        &nameless(&["ferry", "tides", "buoys"]),
        &["--baseline", sample],
    );
    let new = "(entry.display-name-required); 1 more than listed; urn:air:a.example:buoys";
    assert!(ran.stdout.contains(new), "{}", ran.stdout);

    let written = temp_file("");
    let path = written.path().to_str().unwrap();
    manifest(&nameless(&["tides", "ferry"]), &["--write-baseline", path]);
    let expected = std::fs::read_to_string(sample)
        .unwrap()
        .replace("due in 2.1", "");
    assert_eq!(std::fs::read_to_string(path).unwrap(), expected);
}

#[test]
fn too_many_entries_to_list_are_counted() {
    let names = Vec::from_iter((0..10_202).map(|number| number.to_string()));
    let names = Vec::from_iter(names.iter().map(String::as_str));
    let written = temp_file("");
    let path = written.path().to_str().unwrap();
    manifest(&nameless(&names[..10_201]), &["--write-baseline", path]);
    for (count, code) in [(10_201, 0), (900, 0), (10_202, 1)] {
        let ran = manifest(&nameless(&names[..count]), &["--baseline", path]);
        assert_eq!(ran.code, code, "{count}");
    }
}

#[test]
fn an_entry_of_format_1_covers_its_whole_requirement() {
    let id = "entry.display-name-required";
    let failure = json!({"case": format!("manifest/{id}"), "requirement": id});
    let file = temp_file(json!({"format": 1, "failures": [failure]}).to_string());
    let flags = ["--baseline", file.path().to_str().unwrap()];
    assert_eq!(manifest(&nameless(&["a", "b", "c"]), &flags).code, 0);
}

#[test]
fn a_further_kind_of_response_is_new_and_another_seed_is_not() {
    let (reference, auditor) = (Reference::start(&[]), Auditor::new());
    let spoiling = |paths: &'static [&str]| {
        let url = reference.url.clone();
        Stub::answering(move |seen| match seen.forward(&url) {
            answer if answer.starts_with(b"HTTP/1.1 400") && paths.contains(&seen.path()) => {
                response(400, "", r#"{"detail": "no"}"#)
            }
            answer => answer,
        })
    };
    let (known, worse) = (spoiling(&["/explore"]), spoiling(&["/explore", "/search"]));
    for (target, flags, code) in [
        (&known, "--rng-seed 1 --write-baseline b", 1),
        (&known, "--rng-seed 2 --baseline b", 0),
        (&worse, "--rng-seed 1 --baseline b", 1),
    ] {
        auditor.expect(code, &format!("registry {} {flags}", target.url));
    }
}

#[test]
fn a_further_bad_example_is_new_and_a_moved_one_is_not() {
    let auditor = Auditor::new();
    let schema = std::fs::read_to_string("vectors/spec/entry.schema.json").unwrap();
    std::fs::create_dir(auditor.0.path().join("spec")).unwrap();
    auditor.write("spec/entry.schema.json", schema);
    let check = |code, identifiers: &[u8], flag| {
        let example = |identifier| {
            let entry = json!({"identifier": identifier, "displayName": "A", "type": "a/b", "url": "https://a.example/"});
            format!("```json\n{entry}\n```\n\n")
        };
        auditor.write(
            "spec/ard.md",
            String::from_iter(identifiers.iter().map(example)),
        );
        auditor.expect(
            code,
            &format!("spec spec --only spec/examples-fit {flag} b"),
        );
    };
    check(1, &[1, 2], "--write-baseline");
    check(0, &[2, 1], "--baseline");
    check(1, &[1, 3], "--baseline");
    check(1, &[1, 2, 2], "--baseline");
}

#[test]
fn a_fault_of_one_result_does_not_cover_the_others_but_one_of_all_does() {
    let auditor = Auditor::new();
    let serving = |names: &'static [&str], bad: &'static [&str]| {
        let result = |name: &&str| {
            let score = if bad.contains(name) {
                json!("high")
            } else {
                json!(50)
            };
            json!({"identifier": format!("urn:air:a.example:{name}"), "score": score})
        };
        let body = json!({"results": Vec::from_iter(names.iter().map(result))}).to_string();
        Stub::answering(move |_| response(200, "", &body))
    };
    for (names, bad, flag, code) in [
        (&["a", "b", "c"][..], &["a"][..], "--write-baseline", 1),
        (&["c", "a"], &["a"], "--baseline", 0),
        (&["a", "b", "c"], &["a", "b"], "--baseline", 1),
        (&["a", "b"], &["a", "b"], "--baseline", 1),
        (&["a", "b"], &["a", "b"], "--write-baseline", 1),
        (&["d", "e", "f"], &["d", "e"], "--baseline", 0),
    ] {
        let url = serving(names, bad).url;
        auditor.expect(
            code,
            &format!("registry {url} --only response/search.score-* {flag} b"),
        );
    }
}
