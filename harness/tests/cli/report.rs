//! `report` renders stored records, alone and side by side.

use serde_json::{Value, json};

use crate::auditor::Auditor;
use crate::folder::Folder;
use crate::support::Ran;

pub const STORED: &str = include_str!("../data/record-1.json");

/// Gives a made-up record the verdict that its cases and gaps call for.
pub fn conclude(record: &mut Value) {
    let cases = record["results"].as_array().unwrap();
    let failed = cases.iter().any(|case| case["outcome"] == "fail");
    record["verdict"] = json!(match (failed, record["gaps"] == json!([])) {
        (true, _) => "not-conformant",
        (false, true) => "conformant",
        (false, false) => "incomplete",
    });
}

/// Saves a record whose cases are each written as "id outcome [answer]".
fn save(folder: &Folder, file: &str, target: &str, cases: &[&str]) {
    let case = |text: &&str| {
        let words: Vec<_> = text.split(' ').collect();
        let finding = json!({"requirement": "r", "severity": "fail", "pointer": "", "message": target, "count": 1});
        json!({"id": words[0], "description": target, "outcome": words[1], "answer": words.get(2),
            "reason": (words[1] != "pass").then_some(target), "requirements": ["r"],
            "findings": Vec::from_iter((words[1] == "fail").then_some(finding)), "millis": 0})
    };
    let mut record: Value = serde_json::from_str(STORED).unwrap();
    record["target"] = json!(target);
    record["results"] = cases.iter().map(case).collect();
    conclude(&mut record);
    folder.write(file, record.to_string());
}

#[test]
fn one_record_renders_as_its_run_did_however_it_was_saved() {
    let folder = Folder::new();
    folder.write("ard.json", r#"{"entries":[{}]}"#);
    let line = "manifest ard.json --json r.json --html a.html --junit a.xml -v";
    let judged = folder.run(line);
    let saved = format!("\u{feff}{}", folder.read("r.json").replace('\n', "\r\n"));
    folder.write("r.json", saved);
    let line = "report r.json --html b.html --junit b.xml -v";
    let rendered = folder.run(line);
    assert_eq!((judged.code, rendered.code), (1, 0), "{}", rendered.stderr);
    assert_eq!(rendered.stdout, judged.stdout);
    assert_eq!(folder.read("b.html"), folder.read("a.html"));
    assert_eq!(folder.read("b.xml"), folder.read("a.xml"));
}

#[test]
fn what_is_no_record_is_refused_in_one_line() {
    let folder = Folder::new();
    for (content, cause) in [
        (r#"{"format":2}"#, "its format is 2"),
        (r#"{"format":1,"vectors":[]}"#, "not a run record"),
        (r#"{"entries":[]}"#, "not a run record"),
        ("<html>", "not a run record"),
        ("", "not a run record"),
    ] {
        folder.write("odd.json", content);
        let Ran { code, stderr, .. } = folder.run("report odd.json");
        assert_eq!((code, stderr.lines().count()), (2, 1), "{stderr}");
        assert!(
            stderr.contains("odd.json") && stderr.contains(cause),
            "{stderr}"
        );
    }
}

#[test]
fn a_matrix_puts_disagreements_first() {
    let folder = Folder::new();
    let left = [
        "c/same pass",
        "c/skip fail",
        "c/either pass accepted",
        "c/split pass",
        "c/crash pass",
    ];
    let right = [
        "c/crash error",
        "c/split fail",
        "c/either pass rejected",
        "c/skip skipped",
        "c/same pass",
        "c/alone pass",
    ];
    save(&folder, "a", "left 1.0", &left);
    save(&folder, "b", "right 2.0", &right);
    let ran = folder.run("report a b --html m.html");
    ran.assert_code(0);
    assert!(ran.stdout.ends_with("2 targets disagree on 3 of 6 cases\n"));
    let line = ran.stdout.lines().find(|it| it.ends_with("c/either"));
    let words = Vec::from_iter(line.unwrap().split_whitespace());
    assert_eq!(words, ["pass", "accepted", "pass", "rejected", "c/either"]);

    let html = folder.read("m.html");
    let landmarks = [
        "<h2>Some pass",
        ">left 1.0<",
        ">right 2.0<",
        "c/split",
        "badge pass",
        "badge fail",
        "c/crash",
        "<h2>Answers",
        "c/either",
        "accepted",
        "rejected",
        "<h2>Nobody passes",
        "c/skip",
        "<h2>No failure",
        "c/same",
        "c/alone",
        "Not in this run",
        "badge pass",
    ];
    landmarks.iter().fold(html.as_str(), |rest, landmark| {
        rest.split_once(landmark).expect(landmark).1
    });

    let ran = folder.run("report a b --junit m.xml");
    assert_eq!(ran.code, 2);
    assert!(ran.stderr.contains("--junit takes one record"));
}

#[test]
fn text_from_a_target_stays_text_in_a_matrix() {
    let folder = Folder::new();
    let odd = "\"><img>\u{1b}[2J\u{202e}";
    save(&folder, "a", odd, &[&format!("{odd} pass accepted")]);
    save(&folder, "b", odd, &[&format!("{odd} fail rejected")]);
    let ran = folder.run("report a b --html m.html");
    let html = folder.read("m.html");
    for text in [&html, &ran.stdout] {
        assert!(text.contains(r"\u{1b}[2J\u{202e}"));
        assert!(!text.contains(['\u{1b}', '\u{202e}']));
    }
    assert!(!html.contains("<img") && html.contains("default-src 'none'"));
}

#[test]
fn nothing_is_drawn_from_a_record_that_contradicts_itself_or_its_signature() {
    let auditor = Auditor::new();
    auditor.expect(1, "manifest bad.json --json plain.json");
    auditor.expect(1, "manifest bad.json --json signed.json --sign key.pem");
    type Edit = fn(&mut Value);
    let edits: [(&str, Edit, &str); 5] = [
        (
            "plain.json",
            |it| it["verdict"] = json!("conformant"),
            "contradicts itself (verdict: the record says conformant",
        ),
        (
            "plain.json",
            |it| {
                let mut cases = it["results"].as_array_mut().unwrap().iter_mut();
                let case = cases.find(|case| case["outcome"] == "fail").unwrap();
                (case["id"], case["outcome"]) = (json!("a\u{202e}"), json!("pass"));
            },
            r"case a\u{202e}: the outcome pass does not follow",
        ),
        (
            "plain.json",
            |it| it["baseline"] = json!({"waived": [], "new": [], "stale": [], "exitCode": 0}),
            "contradicts itself (baseline",
        ),
        (
            "signed.json",
            |it| it["target"] = json!("other.json"),
            "changed after it was signed",
        ),
        (
            "signed.json",
            |it| it["signature"]["key"] = json!("AAAA"),
            "its signature is broken",
        ),
    ];
    for (file, edit, cause) in edits {
        let mut record = auditor.json(file);
        edit(&mut record);
        auditor.write("r.json", record.to_string());
        for line in [
            "report r.json --html new/a --junit new/b --markdown new/c --sarif new/d",
            "report r.json --badge new/a --attestation new/b --attestation-uri https://a.example/",
            "report r.json --sign key.pem --json new/a",
            "report plain.json r.json --html new/a",
            "diff plain.json r.json --markdown new/a",
            "diff r.json plain.json",
        ] {
            assert!(auditor.refused(line, cause).contains("r.json"));
            assert!(!auditor.path().join("new").exists(), "{line}");
        }
    }
}
