//! `report` renders stored records, alone and side by side.

use serde_json::{Value, json};

use crate::auditor::Auditor;
use crate::folder::Folder;
use crate::statement::{sha256, texts};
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
    let first = sha256(&folder.read("r.json"));
    let saved = format!("\u{feff}{}", folder.read("r.json").replace('\n', "\r\n"));
    folder.write("r.json", saved);
    let line = "report r.json --html b.html --junit b.xml -v";
    let rendered = folder.run(line);
    assert_eq!((judged.code, rendered.code), (1, 0), "{}", rendered.stderr);
    assert_eq!(rendered.stdout, judged.stdout);
    // Each page names the bytes that it was drawn from.
    let expected = folder
        .read("a.html")
        .replace(&first, &sha256(&folder.read("r.json")));
    assert_eq!(folder.read("b.html"), expected);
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
    let ran = folder.run("report a b --html r.html");
    ran.assert_code(0);
    assert!(ran.stdout.ends_with("2 targets disagree on 3 of 6 cases\n"));
    let line = ran.stdout.lines().find(|it| it.ends_with("c/either"));
    let words = Vec::from_iter(line.unwrap().split_whitespace());
    assert_eq!(words, ["pass", "accepted", "pass", "rejected", "c/either"]);

    let heads = texts(&folder, "#areas thead tr");
    assert_eq!(heads, ["Area left 1.0 right 2.0"]);
    let totals = texts(&folder, "#areas tbody tr");
    assert_eq!(totals, ["Other 1 of 5 fail 2 of 5 fail"]);
    let cases = [
        "c/split left 1.0 pass fail",
        "c/crash left 1.0 pass error",
        "c/either left 1.0 pass accepted pass rejected",
        "c/skip left 1.0 fail skipped",
        "c/same left 1.0 pass pass",
        "c/alone right 2.0 not run pass",
    ];
    assert_eq!(texts(&folder, ".area .rule .item tr:first-child"), cases);
    assert_eq!(texts(&folder, "details[open]"), [""; 0]);

    let ran = folder.run("report a b --junit m.xml");
    assert_eq!(ran.code, 2);
    assert!(ran.stderr.contains("--junit takes one record"));
}

#[test]
fn a_matrix_shows_the_faulty_part_of_an_input() {
    let folder = Folder::new();
    let mut record: Value = serde_json::from_str(STORED).unwrap();
    let input = json!({"a": "x".repeat(400), "entries": [{"url": 7}]});
    let finding = &mut record["results"][0]["findings"][0];
    finding["message"] = json!(format!("The parser accepted it. Input: {input}"));
    finding["pointer"] = json!("/entries/0/url");
    folder.write("a", record.to_string());
    folder.run("report a a --html r.html").assert_code(0);
    assert_eq!(texts(&folder, ".why mark"), [r#""url":7"#]);
    let areas = texts(&folder, "#areas tbody tr");
    assert_eq!(areas[0], "Filters 1 of 1 fail 1 of 1 fail");
}

#[test]
fn a_cause_shows_its_rule_its_ruling_and_its_request() {
    let folder = Folder::new();
    folder.write("r.json", STORED);
    folder.run("report r.json --html r.html").assert_code(0);
    let cause = r#"#causes > [id="fix-filter.and-with-text"]"#;
    for (part, words) in [
        (".facts", "Sent POST http://registry.test/search"),
        (".facts", "/results/0/type : the type is text/html"),
        (
            ".facts .cite",
            "filter.and-with-text · MUST, ARD 0.91 §5.3.1",
        ),
        (".ruling", "A39 · Unsupported filter keys Treat"),
        (
            ".evidence:not([open]) .curl",
            "curl -sSig 'http://registry.test/search'",
        ),
        (".findings:not([open]) a", "search/filter/type/narrows"),
    ] {
        let text = texts(&folder, &format!("{cause} {part}")).concat();
        assert!(text.contains(words), "{part}: {text}");
    }
    assert_eq!(texts(&folder, "#rulings #ruling-A39").len(), 1);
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
