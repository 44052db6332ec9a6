//! No work is lost: a signal still leaves the reports, and a bad report path is refused at once.

use std::path::Path;
use std::process::Stdio;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::auditor::Auditor;
use crate::stub::{Stub, dead_url};
use crate::support::{Reference, assert_ends, command, run, stop, wait_until};

const INTERRUPTED: &str = "the run was interrupted";
const REPORTS: [&str; 6] = ["json", "junit", "html", "markdown", "sarif", "badge"];
/// An adapter that never answers, and has a child of its own.
const HANGS: &str = "sleep 600 & echo $! > new; mv new pid; wait";

/// Sends the signal once `ready`, and at the earliest when the run has made its reports' folder.
fn interrupt(folder: &Path, words: &[&str], signal: Signal, ready: impl Fn() -> bool) -> Value {
    let reports = folder.join("reports");
    let depth = if words[0] == "fuzz" { 2 } else { 1 };
    let mut child = command(&words[..depth])
        .args(REPORTS.map(|kind| format!("--{kind}=reports/{kind}")))
        .args(&words[depth..])
        .current_dir(folder)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_until(&format!("{words:?} did not begin"), || {
        reports.exists() && ready()
    });
    assert_eq!(stop(&mut child, signal), Some(3), "{words:?}");
    let read = |kind| std::fs::read_to_string(reports.join(kind)).unwrap();
    for kind in ["json", "html", "markdown", "badge"] {
        assert!(
            read(kind).to_lowercase().contains("incomplete"),
            "{words:?}: {kind}"
        );
    }
    for kind in ["json", "junit", "html", "markdown", "sarif"] {
        assert!(read(kind).contains(INTERRUPTED), "{words:?}: {kind}");
    }
    assert_eq!(reports.read_dir().unwrap().count(), REPORTS.len());
    serde_json::from_str(&read("json")).unwrap()
}

fn silent() -> Stub {
    Stub::start(|_, stream| drop(std::io::copy(stream, &mut std::io::sink())))
}

fn large_manifest() -> String {
    let entry = |number| {
        json!({"identifier": format!("urn:air:a.example:n{number}"), "displayName": "N",
            "type": "application/json", "url": "https://a.example/n"})
    };
    json!({"entries": Vec::from_iter((0..20_000).map(entry))}).to_string()
}

#[test]
fn a_signal_ends_the_wait_for_an_answer() {
    let dns = dead_url().replace("http://", "--dns-server=");
    for signal in [Signal::INT, Signal::TERM] {
        for role in [
            &["registry"][..],
            &["manifest"],
            &["publisher", &dns],
            &["fuzz", "registry"],
        ] {
            let (stub, folder) = (silent(), tempfile::tempdir().unwrap());
            let words = [role, &[&stub.url, "--timeout", "600"]].concat();
            interrupt(folder.path(), &words, signal, || !stub.seen().is_empty());
        }
    }
}

#[test]
fn a_signal_leaves_no_child_behind() {
    let reference = Reference::start(&[]);
    let adapter = ["--timeout", "600", "--", "sh", "-c", HANGS];
    let registry = ["registry", &reference.url, "--timeout", "600"];
    let lines = [
        [&["parser"][..], &adapter].concat(),
        [&["parser", "--exit-code"][..], &adapter].concat(),
        [&["fuzz", "parser"][..], &adapter].concat(),
        [&["client"][..], &adapter].concat(),
        [&registry[..], &["--only", "wrapper", "--wrapper", HANGS]].concat(),
        [&registry[..], &["--seed", HANGS]].concat(),
    ];
    for (words, signal) in lines
        .iter()
        .zip([Signal::INT, Signal::TERM].into_iter().cycle())
    {
        let folder = tempfile::tempdir().unwrap();
        let pid = folder.path().join("pid");
        interrupt(folder.path(), words, signal, || pid.exists());
        assert_ends(&pid);
    }
}

#[test]
fn a_signal_ends_work_that_waits_for_nothing() {
    let checkout = concat!(env!("CARGO_MANIFEST_DIR"), "/vectors/spec");
    let lines = [
        [vec!["manifest"], vec!["large.json"; 30]].concat(),
        [
            vec!["spec", checkout, "--only=spec/user-manifests-fit"],
            vec!["--manifest=large.json"; 30],
        ]
        .concat(),
        vec!["demo"],
    ];
    let manifest = large_manifest();
    for words in lines {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("large.json"), &manifest).unwrap();
        let record = interrupt(folder.path(), &words, Signal::INT, || true);
        let judged = record["observations"]
            .to_string()
            .matches("holds 20000")
            .count();
        assert!(judged < 30, "{words:?}");
    }
}

#[test]
fn the_record_of_an_interrupted_run_can_be_verified() {
    for role in ["registry", "manifest"] {
        let (stub, auditor) = (silent(), Auditor::new());
        let words = [role, &stub.url, "--sign", "key.pem"];
        interrupt(auditor.path(), &words, Signal::TERM, || {
            !stub.seen().is_empty()
        });
        auditor.expect(0, "verify reports/json --key public.pem --require-replay");
    }
}

#[test]
fn every_unwritable_path_is_refused_before_a_request() {
    let (stub, folder) = (silent(), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("file"), "").unwrap();
    std::os::unix::fs::symlink("nowhere/report", folder.path().join("link")).unwrap();
    let long = "x".repeat(300);
    let files = REPORTS.iter().chain(&["write-baseline", "attestation"]);
    let paths = ["file/report", ".", "new/", "link", &long];
    let tries = files.flat_map(|flag| paths.map(|path| (*flag, path)));
    for (flag, path) in tries.chain([("finds", "file"), ("finds", "link")]) {
        let mut line = command(&["fuzz", "registry", &stub.url, &format!("--{flag}={path}")]);
        if flag == "attestation" {
            line.args([
                "--json=r.json",
                "--attestation-uri=https://a.example/r.json",
            ]);
        }
        let ran = run(line.current_dir(&folder), b"");
        assert_eq!((ran.code, stub.seen().len()), (2, 0), "--{flag}={path}");
        assert!(
            ran.stderr.contains(&format!("cannot write {path}")),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn no_report_replaces_another_or_an_input() {
    let auditor = Auditor::new();
    auditor.expect(
        0,
        "manifest good.json --json r.json --junit /dev/null --html /dev/null",
    );
    std::os::unix::fs::symlink("good.json", auditor.path().join("link.json")).unwrap();
    let before = [auditor.read("good.json"), auditor.read("r.json")];
    for (line, cause) in [
        ("manifest good.json --json ./good.json", "replace good.json"),
        ("manifest link.json --html good.json", "replace link.json"),
        ("manifest good.json --html link.json", "replace good.json"),
        (
            "manifest bad.json --sign key.pem --json key.pem",
            "replace key.pem",
        ),
        (
            "manifest bad.json --document https://a.example/=r.json --json r.json",
            "replace r.json",
        ),
        ("diff r.json r.json --markdown r.json", "replace r.json"),
        ("report r.json --html r.json", "replace r.json"),
        (
            "manifest good.json --json r.json --badge ./r.json",
            "two reports",
        ),
        (
            "manifest good.json --json b --write-baseline b",
            "two reports",
        ),
    ] {
        auditor.refused(line, cause);
    }
    auditor.write(
        "c.toml",
        "json = 'r.json'\nsign = 'key.pem'\njunit = 'j.xml'",
    );
    auditor.expect(0, "report r.json r.json --config c.toml");
    assert_eq!([auditor.read("good.json"), auditor.read("r.json")], before);
}
