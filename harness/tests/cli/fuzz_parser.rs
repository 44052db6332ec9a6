//! `fuzz parser`, against our own adapter, its faults and a few shell scripts.

use std::collections::BTreeMap;
use std::io::{BufRead as _, BufReader};
use std::process::Stdio;

use rustix::process::Signal;
use serde_json::Value;
use tempfile::TempDir;

use crate::scripts::HELLO;
use crate::support::{BINARY, EDITIONS, Ran, command, judge, read_json, run, stop, wait_until};

struct Fuzzed {
    ran: Ran,
    folder: TempDir,
}

fn prepare(options: &str, adapter: &[&str]) -> (std::process::Command, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let mut command = command(&["fuzz", "parser", "--json", "record", "--finds", "finds"]);
    command
        .current_dir(&folder)
        .args(options.split(' '))
        .arg("--")
        .args(adapter);
    (command, folder)
}

fn fuzz(options: &str, adapter: &[&str]) -> Fuzzed {
    let (mut command, folder) = prepare(&format!("--rng-seed 1 {options}"), adapter);
    let mut ran = run(&mut command, b"");
    ran.record = read_json(folder.path().join("record"));
    Fuzzed { ran, folder }
}

fn faulty(fault: &str) -> [&str; 4] {
    [BINARY, "adapter", "--fault", fault]
}

/// The vectors that were written, by id.
fn written(folder: &TempDir) -> BTreeMap<String, Value> {
    let files = folder.path().join("finds").read_dir().unwrap();
    let vectors = files.map(|file| read_json(file.unwrap().path())["vectors"][0].clone());
    vectors
        .map(|it| (it["id"].as_str().unwrap().to_owned(), it))
        .collect()
}

impl Fuzzed {
    /// The one find's input.
    fn only_input(&self, start: &str) -> String {
        let finds = written(&self.folder);
        assert_eq!((self.ran.code, finds.len()), (1, 1), "{}", self.ran.stdout);
        let (id, vector) = finds.first_key_value().unwrap();
        assert!(id.starts_with(start), "{id}");
        vector["input"]["text"].as_str().unwrap().to_owned()
    }

    /// Every find ends so under `parser --suite`, and our own validator passes them all.
    fn assert_replays(&self, options: &[&str], adapter: &[&str], outcome: &str) {
        let finds = self.folder.path().join("finds");
        let start = [
            "parser",
            "--suite",
            finds.to_str().unwrap(),
            "--only",
            "fuzz",
        ];
        let ran = judge(&[&start, options, &["--"], adapter].concat());
        assert_eq!(ran.results().len(), written(&self.folder).len());
        assert!(
            ran.results().iter().all(|case| case["outcome"] == outcome),
            "{}",
            ran.stdout
        );
        let clean = judge(&[&start[..], &["--", BINARY, "adapter"]].concat());
        clean.assert_code(0);
    }
}

#[test]
fn our_validator_gives_nothing() {
    for edition in EDITIONS {
        let Fuzzed { ran, folder } = fuzz(
            &format!("--cases 200 --spec {edition}"),
            &[BINARY, "adapter"],
        );
        ran.assert_code(0);
        assert!(ran.stderr.contains("--rng-seed 1"), "{}", ran.stderr);
        assert_eq!(ran.results()[0]["outcome"], "pass");
        assert!(written(&folder).is_empty());
    }
}

#[test]
fn input_past_our_depth_is_declined_not_a_crash() {
    let deep = format!(
        r#"{{"entries":[],"a":{}{}}}"#,
        "[".repeat(500),
        "]".repeat(500)
    );
    let input = base64::Engine::encode(&base64::engine::general_purpose::STANDARD, deep);
    let request = format!("{{\"op\":\"manifest\",\"seq\":1,\"input\":\"{input}\"}}\n");
    let ran = run(&mut command(&["adapter"]), request.as_bytes());
    ran.assert_says(r#""verdict":"unsupported""#);
}

#[test]
fn each_wrong_answer_is_found_shrunk_and_replayed() {
    for (fault, kind) in [
        ("accept-all", "/accepts/"),
        ("reject-all", "/refuses/"),
        ("misread", "/misreads"),
        ("blind-consumer", "/misreads"),
    ] {
        let fuzzed = fuzz("--cases 60", &faulty(fault));
        assert_eq!(fuzzed.ran.code, 1, "{fault}: {}", fuzzed.ran.stdout);
        let finds = written(&fuzzed.folder);
        assert!(
            finds.keys().any(|id| id.contains(kind)),
            "{fault}: {finds:?}"
        );
        for vector in finds.values() {
            assert!(vector["input"].to_string().len() < 400, "{fault}: {vector}");
        }
        fuzzed.assert_replays(&[], &faulty(fault), "fail");
    }
}

#[test]
fn a_seed_repeats_the_finds_and_one_cause_is_one_find() {
    let [first, second] =
        [(); 2].map(|()| fuzz("--cases 150 --only fuzz/urn", &faulty("accept-all")));
    assert_eq!(written(&first.folder), written(&second.folder));
    assert!(first.ran.findings().eq(second.ran.findings()));
    let prefix = &written(&first.folder)["fuzz/urn/accepts/urn.prefix"];
    assert_eq!(prefix["input"]["text"], "");
    assert_eq!(
        first.ran.findings().count(),
        first.ran.breached(&["fail"]).len()
    );
    assert!(
        first
            .ran
            .findings()
            .any(|it| it["count"].as_u64() > Some(1))
    );
}

#[test]
fn a_crash_is_found_shrunk_and_replayed() {
    let fuzzed = fuzz("--cases 20 --only fuzz/urn", &faulty("crash"));
    assert_eq!(fuzzed.only_input("fuzz/urn/crashes/"), "");
    assert!(fuzzed.ran.stdout.contains("the fault `crash` struck"));
    fuzzed.assert_replays(&[], &faulty("crash"), "error");
}

#[test]
fn a_hang_is_found_shrunk_and_replayed() {
    let fuzzed = fuzz("--time 600 --timeout 1 --only fuzz/urn", &faulty("hang"));
    assert_eq!(fuzzed.only_input("fuzz/urn/hangs"), "");
    fuzzed.ran.assert_says("hung 5 times");
    fuzzed.assert_replays(&["--timeout", "1"], &faulty("hang"), "error");
}

#[test]
fn shrinking_keeps_what_a_command_crashes_on() {
    let script = ["sh", "-c", "grep -q '\"tags\"' && exit 9; exit 1"];
    let options = "--cases 40 --exit-code --skip fuzz/manifest/refuses";
    let input = fuzz(options, &script).only_input("fuzz/manifest/crashes/");
    assert!(input.contains("tags") && input.len() < 40, "{input}");
}

#[test]
fn without_evidence_the_run_is_incomplete() {
    let declines = format!(
        r#"{HELLO}; n=0; while read l; do n=$((n+1)); echo '{{"seq":'$n',"verdict":"unsupported"}}'; done"#
    );
    for (script, limit, why) in [
        ("exit 0", "--time 600", "the handshake failed"),
        (HELLO, "--time 600", "does not answer even"),
        (
            &format!("{HELLO}; sleep 600"),
            "--time 600 --timeout 1",
            "does not answer even",
        ),
        (
            &HELLO.replace("urn", "search"),
            "--time 600",
            "supports no operation",
        ),
        (&declines, "--cases 20", "anything to judge"),
    ] {
        let Fuzzed { ran, folder } = fuzz(limit, &["sh", "-c", script]);
        assert_eq!(ran.code, 3, "{script}: {}", ran.stdout);
        ran.assert_gap(why);
        assert!(written(&folder).is_empty());
    }
}

#[test]
fn ctrl_c_keeps_what_was_found() {
    let (mut command, folder) = prepare("--time 600 --only fuzz/urn", &faulty("accept-all"));
    let mut child = command
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut seed = String::new();
    BufReader::new(child.stderr.as_mut().unwrap())
        .read_line(&mut seed)
        .unwrap();
    let find = folder.path().join("finds/fuzz-urn-accepts-urn.prefix.json");
    wait_until("nothing was found", || find.exists());
    assert_eq!(stop(&mut child, Signal::INT), Some(1));
    let record = read_json(folder.path().join("record"));
    assert_eq!(record["gaps"][0], "the run was interrupted");
    assert!(
        seed.trim().ends_with(record["seed"].as_str().unwrap()),
        "{seed}"
    );
}
