//! `diff OLD NEW`.

use serde_json::{Value, json};

use crate::folder::Folder;
use crate::formats::section;
use crate::report::{STORED, conclude};
use crate::support::Reference;

/// A record whose one case stands so to the requirement `r`.
fn record(state: &str) -> Value {
    let mut case = json!({"id": "c/one", "description": "", "outcome": state,
        "requirements": ["r"], "findings": [], "millis": 0});
    let finding = |id, severity| json!([{"requirement": id, "severity": severity, "pointer": "", "message": "m", "count": 1}]);
    let changes = match state {
        "fail" | "warn" => json!({"findings": finding("r", state)}),
        "note" => json!({"outcome": "pass", "findings": finding("r", state)}),
        "skipped" | "error" => json!({"reason": "why", "requirements": [], "unexercised": ["r"]}),
        // It stopped part of the way, with some evidence.
        "inconclusive" => json!({"reason": "why"}),
        "unexercised" => json!({"outcome": "pass", "requirements": ["q"], "unexercised": ["r"]}),
        _ => json!({}),
    };
    for (name, value) in changes.as_object().unwrap() {
        case[name] = value.clone();
    }
    let mut record: Value = serde_json::from_str(STORED).unwrap();
    record["results"] = (state != "absent").then_some(case).into_iter().collect();
    record
}

/// The exit code, and the title under which `r` is listed.
fn listed(mut old: Value, mut new: Value) -> (i32, String) {
    conclude(&mut old);
    conclude(&mut new);
    let folder = Folder::new();
    folder.write("old", old.to_string());
    folder.write("new", new.to_string());
    let ran = folder.run("diff old new");
    let mut blocks = ran.stdout.split("\n\n");
    let block = blocks.find(|it| it.contains("(r)") || it.contains("rule    r\n"));
    let title = block.unwrap_or_default().split(':').next().unwrap();
    (ran.code, title.to_owned())
}

#[test]
fn only_evidence_fixes_a_failure_and_only_a_new_one_exits_1() {
    const UNKNOWN: &str = "Not known to be fixed";
    for (old, new, title) in [
        ("pass", "fail", "Broke"),
        ("warn", "fail", "Broke"),
        ("skipped", "fail", "Broke"),
        ("absent", "fail", "Broke"),
        ("pass", "error", "Broke"),
        ("fail", "pass", "Fixed"),
        ("fail", "note", "Fixed"),
        ("error", "pass", "Fixed"),
        ("fail", "warn", "Now only a warning"),
        ("fail", "fail", "Still failing"),
        ("fail", "error", "Still failing"),
        ("fail", "skipped", UNKNOWN),
        ("fail", "inconclusive", UNKNOWN),
        ("fail", "absent", UNKNOWN),
        ("fail", "unexercised", UNKNOWN),
        ("warn", "skipped", UNKNOWN),
        ("pass", "warn", "New warnings"),
        ("warn", "pass", "Warnings fixed"),
        ("pass", "skipped", "Passed, and no longer judged"),
        ("absent", "pass", "Newly judged, and passing"),
        ("pass", "note", ""),
        ("warn", "warn", ""),
        ("skipped", "absent", ""),
    ] {
        let expected = (i32::from(title == "Broke"), title.to_owned());
        assert_eq!(listed(record(old), record(new)), expected, "{old} to {new}");
    }
    let mut strict = record("warn");
    strict["strict"] = json!(true);
    strict["results"][0]["outcome"] = json!("fail");
    assert_eq!(listed(record("pass"), strict), (1, "Broke".to_owned()));
}

#[test]
fn a_registry_breaks_and_is_fixed() {
    let folder = Folder::new();
    let judge = |name: &str, fault: &[&str], flags: &str| {
        let registry = Reference::start(fault);
        folder
            .run(&format!("registry {} --json {name}{flags}", registry.url))
            .code
    };
    assert_eq!(judge("good", &[], ""), 0);
    assert_eq!(judge("bad", &["--fault", "filter-ignored"], ""), 1);
    assert_eq!(judge("narrow", &[], " --only search/paging"), 0);

    let broke = folder.run("diff good bad --markdown m");
    assert!(
        broke.code == 1 && broke.stdout.starts_with("Broke"),
        "{}",
        broke.stdout
    );
    assert!(section(&folder.read("m"), "Broke").contains("filter.and-with-text"));
    let fixed = folder.run("diff bad good --markdown m");
    assert_eq!(fixed.code, 0);
    assert!(section(&folder.read("m"), "Fixed").contains("filter.and-with-text"));
    assert!(!fixed.stdout.contains("Not known"), "{}", fixed.stdout);
    let narrow = folder.run("diff bad narrow").stdout;
    assert!(narrow.contains("0 broke, 0 fixed"), "{narrow}");
    assert!(narrow.contains("selection differs: every case, now --only search/paging"));
}

#[test]
fn a_rule_that_passes_on_less_evidence_is_not_fixed() {
    let folder = Folder::new();
    folder.write("a.json", r#"{"entries":[]}"#);
    folder.write("b.json", format!("[]{}", " ".repeat(1 << 20)));
    assert_eq!(folder.run("manifest a.json b.json --json old").code, 1);
    assert_eq!(
        folder
            .run("manifest a.json b.json --json new --max-size 1")
            .code,
        3
    );
    folder.run("diff old new --markdown m");
    assert!(section(&folder.read("m"), "Not known").contains("manifest.root-object"));

    for (exchange, title) in [
        ("search/filter/type/narrows#2", "Fixed"),
        ("gone#1", "Not known to be fixed"),
    ] {
        let [mut old, mut new] = ["fail", "pass"].map(record);
        old["results"][0]["findings"][0]["exchange"] = json!(exchange);
        for record in [&mut old, &mut new] {
            record["results"][0]["id"] = json!("response/r");
            record["gaps"] = json!([]);
        }
        assert_eq!(listed(old, new), (0, title.to_owned()));
    }
}

#[test]
fn unlike_runs_are_said_to_be_so() {
    let folder = Folder::new();
    folder.write("old", STORED);
    folder.write("ard.json", r#"{"entries":[]}"#);
    folder.run("manifest ard.json --spec 0.91-kind --strict --skip manifest/urn.* --json new");
    let said = folder.run("diff old new").stdout;
    for what in [
        "target",
        "edition",
        "profile",
        "suite",
        "selection",
        "strictness",
    ] {
        assert!(said.contains(&format!("The {what} differs")), "{said}");
    }
    let same = folder.run("diff old old");
    assert!(same.code == 0 && !same.stdout.contains("differs"));
    let refused = folder.run("diff old ard.json");
    assert!(refused.code == 2 && refused.stderr.contains("ard.json: it is not a run record"));
}
