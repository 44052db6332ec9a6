//! `--baseline` and `--write-baseline`.

use serde_json::{Value, json};

use crate::stub::dead_url;
use crate::support::{BINARY, Ran, judge, judge_with};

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
    assert_eq!(written(), serde_json::from_str::<Value>(&sample).unwrap());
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
    std::fs::write(&file, r#"{"format": 2, "failures": []}"#).unwrap();
    let ran = manifest("{}", &["--baseline", file.path().to_str().unwrap()]);
    assert!(
        ran.code == 2 && ran.stderr.contains("format 2"),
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
