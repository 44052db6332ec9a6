//! `--markdown` and `--sarif`.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::{Value, json};

use crate::folder::Folder;
use crate::report::STORED;
use crate::stub::{Stub, response};
use crate::support::{BINARY, Reference, command, run};

/// Its second entry has neither `url` nor `data`, and its first has a number for a name.
const MANIFEST: &str = r#"{"entries": [
{"x": "😀é", "displayName": 1234, "identifier": "urn:air:a.example:x:a", "type": "text/plain", "url": "https://a.example/a"},
{"identifier": "urn:air:a.example:x:b", "displayName": "B", "type": "text/plain"}
]}"#;
const NAME_RULE: &str = "entry.display-name-required";
const URL_RULE: &str = "entry.url-xor-data";

/// The text under a heading, up to the next one of its rank.
pub fn section<'a>(page: &'a str, title: &str) -> &'a str {
    let mut sections = page.split("\n### ");
    sections.find(|it| it.starts_with(title)).unwrap_or("")
}

fn with_baseline() -> Folder {
    let folder = Folder::new();
    folder.write("ard.json", MANIFEST);
    let waiver = |id: &str| json!({"case": format!("manifest/{id}"), "requirement": id, "reason": "due in May"});
    let failures = [waiver(URL_RULE), waiver("entry.type-required")];
    folder.write(
        "known",
        json!({"format": 1, "failures": failures}).to_string(),
    );
    folder
}

fn sarif_run(folder: &Folder) -> Value {
    let mut log: Value = serde_json::from_str(&folder.read("s")).unwrap();
    assert_eq!(log["version"], "2.1.0");
    log["runs"][0].take()
}

fn result_of<'a>(run: &'a Value, rule: &str) -> &'a Value {
    let mut results = run["results"].as_array().unwrap().iter();
    results.find(|it| it["ruleId"] == rule).expect(rule)
}

#[test]
fn a_summary_tells_new_failures_from_waived_and_stale_ones() {
    let folder = with_baseline();
    let flags = "--baseline known --rng-seed 41 --json r --markdown m --sarif s";
    assert_eq!(folder.run(&format!("manifest ard.json {flags}")).code, 1);
    let page = folder.read("m");
    let top =
        "## ARD conformance: Not conformant\n\n`ard.json` (ARD 0.91 at 03063a3, manifest profile)";
    assert!(page.starts_with(top), "{page}");
    assert!(page.contains("1 known, 1 new, 1 stale, so the exit code is 1"));
    let new = section(&page, "New failures (1)");
    assert!(
        new.contains(NAME_RULE) && new.contains("ard.json:2:28"),
        "{page}"
    );
    assert!(!new.contains(URL_RULE));
    let waived = section(&page, "Waived failures (1)");
    assert!(waived.contains(URL_RULE) && waived.contains("due in May"));
    assert!(section(&page, "No longer failing").contains("entry.type-required"));
    assert!(section(&page, "See it again").contains("--rng-seed 41"));

    assert_eq!(folder.run("report r --markdown m2 --sarif s2").code, 0);
    assert_eq!(folder.read("m2"), page);
    assert_eq!(folder.read("s2"), folder.read("s"));
}

#[test]
fn a_path_is_checked_before_the_run_and_takes_one_record() {
    let folder = with_baseline();
    folder.write("old", STORED);
    for flag in ["--markdown", "--sarif"] {
        let ran = folder.run(&format!("manifest ard.json --json r {flag} ."));
        assert!(ran.code == 2 && ran.stderr.contains("it is a folder"));
        assert!(!folder.path().join("r").exists());
        let ran = folder.run(&format!("report old old {flag} x"));
        assert!(ran.code == 2 && ran.stderr.contains(&format!("{flag} takes one record")));
    }
}

/// The stored sample, with `text` wherever a target, a suite or a baseline can put some.
fn sample_with(text: &str) -> Value {
    let mut record: Value = serde_json::from_str(STORED).unwrap();
    let waived = json!({"case": text, "requirement": text, "reason": text});
    let stale = json!({"case": format!("{text}!"), "requirement": text, "reason": text});
    record["baseline"] = json!({"waived": [waived], "new": [], "stale": [stale], "exitCode": 1});
    for pointer in [
        "/target",
        "/seed",
        "/gaps/0",
        "/tool/version",
        "/results/0/id",
        "/results/0/findings/0/requirement",
        "/results/0/findings/0/pointer",
        "/results/0/findings/0/message",
        "/results/0/findings/0/hint",
        "/results/0/findings/0/also/0/message",
        "/requirements/0/id",
        "/requirements/0/summary",
        "/exchanges/0/request/url",
    ] {
        *record.pointer_mut(pointer).expect(pointer) = json!(text);
    }
    record
}

/// Everything of a page but what is in its code spans and code blocks.
fn outside_code(page: &str) -> Vec<String> {
    let mut in_block = false;
    let events = Parser::new_ext(page, Options::all()).filter_map(|event| match event {
        Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => {
            in_block = !in_block;
            Some("fence".to_owned())
        }
        Event::Text(_) if in_block => None,
        Event::Code(_) => Some("span".to_owned()),
        other => Some(format!("{other:?}")),
    });
    events.collect()
}

#[test]
fn text_from_a_target_stays_inside_code() {
    let folder = Folder::new();
    folder.write("old", STORED);
    let pages = |text: &str| {
        folder.write("r", sample_with(text).to_string());
        assert_eq!(folder.run("report r --markdown m").code, 0);
        assert_eq!(folder.run("diff old r --markdown d").code, 1);
        folder.read("m") + &folder.read("d")
    };
    let plain = outside_code(&pages("planted"));
    assert!(!plain.concat().contains("planted"));
    let active = "[planted](https://a.example) ![i](x) <img src=x> www.a.example @octocat #1 :x: $a$ | &amp;";
    let long = "`".repeat(300);
    for fence in [
        "",
        "`",
        "``",
        "```",
        "\\",
        "\n```\n",
        "\r~~~\r\n\n# ",
        "\n| a |\n|-|\n",
        &long,
    ] {
        let page = pages(&format!("{fence}{active}{fence} {active}{fence}"));
        assert!(page.contains("@octocat"));
        assert_eq!(outside_code(&page), plain, "{fence:?}");
    }
}

#[test]
fn a_huge_run_makes_a_small_summary_and_a_log_that_github_takes() {
    let folder = Folder::new();
    let mut record = sample_with(&"😀".repeat(5000));
    let mut case = serde_json::from_str::<Value>(STORED).unwrap()["results"][0].take();
    let mut cases = vec![record["results"][0].take(); 30];
    cases.extend((0..3000).map(|number| {
        case["id"] = json!(format!("c/{number}"));
        // Each is a cause of its own.
        case["findings"][0]["hint"] = json!(format!("hint {number}"));
        case["findings"][0]["exchange"].take();
        case.clone()
    }));
    let new = cases
        .iter()
        .map(|case| json!({"case": case["id"], "requirement": case["findings"][0]["requirement"]}));
    record["baseline"]["new"] = new.collect();
    record["baseline"]["waived"] = json!([]);
    record["results"] = json!(cases);
    record["gaps"] = json!(vec!["😀".repeat(5000); 100]);
    folder.write("r", record.to_string());
    assert_eq!(folder.run("report r --markdown m --sarif s").code, 0);
    let page = folder.read("m");
    assert!(page.len() < 300 << 10, "{}", page.len());
    let failures = section(&page, "New failures (3001)");
    let shown = failures.matches("\n#### ").count();
    assert!(shown > 0 && failures.contains(&format!("And {} more", 3001 - shown)));
    let run = sarif_run(&folder);
    assert_eq!(run["results"].as_array().unwrap().len(), 5000);
    assert!(run["invocations"].to_string().contains("1060 more results"));
}

#[test]
fn a_result_has_its_rule_place_and_waiver() {
    let folder = with_baseline();
    folder.write(
        "a:é #1.json",
        format!("\u{feff}{}", MANIFEST.replace('\n', "\r\n")),
    );
    let words = ["manifest", "./a:é #1.json", "--baseline=known", "--sarif=s"];
    run(command(&words).current_dir(folder.path()), b"");
    let run = sarif_run(&folder);
    assert_eq!(run["columnKind"], "unicodeCodePoints");
    assert_eq!(run["invocations"][0]["executionSuccessful"], true);
    let result = result_of(&run, NAME_RULE);
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({
            "artifactLocation": {"uri": "a%3A%C3%A9%20%231.json"},
            "region": {"startLine": 2, "startColumn": 28, "endLine": 2, "endColumn": 32},
        })
    );
    assert_eq!(
        (&result["level"], &result["suppressions"]),
        (&json!("error"), &json!([]))
    );
    let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
    assert_eq!(rule["id"], NAME_RULE);
    assert_eq!(
        rule["helpUri"],
        "https://github.com/ards-project/ard-spec/blob/03063a3c15a16ddf26e9772211b73fec1883590a\
         /spec/ard.md#42-entry-terms"
    );
    assert!(
        rule["help"]["text"]
            .as_str()
            .unwrap()
            .contains("MUST, ARD 0.91")
    );
    assert_eq!(result_of(&run, URL_RULE)["level"], "note");
    assert_eq!(
        result_of(&run, URL_RULE)["suppressions"][0]["justification"],
        "due in May"
    );
}

#[test]
fn a_fingerprint_outlasts_reformatting_and_moved_entries() {
    let folder = Folder::new();
    let prints = |manifest: &str| {
        folder.write("ard.json", manifest);
        folder.run("manifest ard.json --sarif s");
        let run = sarif_run(&folder);
        [NAME_RULE, URL_RULE].map(|rule| result_of(&run, rule)["partialFingerprints"].clone())
    };
    let mut moved: Value = serde_json::from_str(MANIFEST).unwrap();
    moved["entries"].as_array_mut().unwrap().reverse();
    let before = prints(MANIFEST);
    assert_ne!(before[0], before[1]);
    assert_eq!(prints(&format!("{moved:#}")), before);
}

#[test]
fn an_incomplete_run_is_an_unsuccessful_invocation() {
    let folder = with_baseline();
    let ran = folder.run("manifest ard.json --max-size 0 --sarif s --markdown m");
    ran.assert_code(3);
    let invocation = &sarif_run(&folder)["invocations"][0];
    assert_eq!(invocation["executionSuccessful"], false);
    assert!(invocation.to_string().contains("ard.json was not read"));
    assert!(section(&folder.read("m"), "Gaps").contains("ard.json was not read"));
}

#[test]
fn a_finding_without_a_file_stands_at_its_case() {
    let folder = Folder::new();
    folder.write("r", STORED.replace("text/html", "{0} [a](b)"));
    folder.run("report r --sarif s");
    let run = sarif_run(&folder);
    let result = result_of(&run, "filter.and-with-text");
    let artifact = &result["locations"][0]["physicalLocation"]["artifactLocation"];
    assert_eq!(artifact["uri"], "search/filter/type/narrows");
    let told = "/results/0/type: the type is {{0}} [a] (b). Apply the filter.";
    assert_eq!(result["message"]["text"], told);
    let hash =
        |at: usize| run["results"][at]["partialFingerprints"]["primaryLocationLineHash"].as_str();
    assert_ne!(hash(0).unwrap(), hash(1).unwrap());
}

#[test]
fn junit_times_have_three_decimals() {
    let (folder, mut record) = (Folder::new(), sample_with("text"));
    record["results"][0]["millis"] = json!(2280);
    folder.write("r", record.to_string());
    assert_eq!(folder.run("report r --junit j").code, 0);
    let xml = folder.read("j");
    let xml = roxmltree::Document::parse(&xml).unwrap();
    let times = Vec::from_iter(xml.descendants().filter_map(|it| it.attribute("time")));
    assert!(times.contains(&"2.280"), "{times:?}");
    assert!(
        times
            .iter()
            .all(|it| it.split_once('.').unwrap().1.len() == 3)
    );
}

#[test]
fn a_targets_text_is_no_command_to_a_ci_runner() {
    let folder = Folder::new();
    folder.write(
        "ard.json",
        json!({"entries": [{"identifier": "##[error]forged"}]}).to_string(),
    );
    let shown = folder.run("manifest ard.json").stdout;
    assert!(
        shown.contains("[error]forged") && !shown.contains("##["),
        "{shown}"
    );
}

#[test]
fn every_report_says_that_a_fuzz_run_with_a_crash_failed() {
    let folder = Folder::new();
    let reference = Reference::start(&[]);
    let url = reference.url.clone();
    let crashing = Stub::answering(move |seen| match seen.forward(&url) {
        answer if answer.starts_with(b"HTTP/1.1 400") => response(
            500,
            "",
            r#"{"errorCode": "INTERNAL_ERROR", "message": "no"}"#,
        ),
        answer => answer,
    });
    let reports = "--rng-seed 1 --cases 30 --json r --html h --markdown m --junit j --badge b";
    for run in [
        format!("fuzz registry {} {reports}", crashing.url),
        format!("fuzz parser {reports} -- {BINARY} adapter --fault crash"),
    ] {
        let ran = folder.run(&run);
        ran.assert_code(1);
        ran.assert_says("NOT CONFORMANT");
        for (report, words) in [
            ("r", r#""verdict": "not-conformant""#),
            ("h", "<h1>Not conformant"),
            ("m", "conformance: Not conformant"),
            ("j", "<failure"),
            ("b", ": not conformant"),
        ] {
            assert!(folder.read(report).contains(words), "{run}: {report}");
        }
        assert!(!folder.read("h").contains("Nothing failed"));
    }
}
