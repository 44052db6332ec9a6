//! Cases from `--suite` and proposals can fail a run, but show nothing about ARD.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::auditor::Auditor;
use crate::record::faults;
use crate::statement::texts;
use crate::stub::{body_of, in_front_of, response};
use crate::support::{BINARY, Reference, judge, judge_line};

const REPORTS: &str = "--json r.json --sign key.pem --html r.html --markdown r.md --badge b.svg \
    --attestation a.json --attestation-uri https://harbour.example/r.json";
const VERIFY: &str = "verify r.json --key public.pem";

/// Writes `mine.yaml`, with a plain search that claims each of these requirements.
fn claim(auditor: &Auditor, requirements: &[&str]) {
    let scenario = |(number, requirement): (usize, &&str)| {
        json!({"id": format!("mine/{number}"), "description": "A search.",
            "steps": [{"search": {"query": {"text": "tide"}}, "expect": {"accepted": requirement}}]})
    };
    let scenarios = Vec::from_iter(requirements.iter().enumerate().map(scenario));
    let file = json!({"format": 1, "scenarios": scenarios});
    auditor.write("mine.yaml", file.to_string());
}

fn vectors(auditor: &Auditor, id: &str, requirement: &str) {
    let vector = json!({"id": id, "description": "Mine.", "requirement": requirement,
        "editions": ["0.91-kind"], "input": {"text": "urn:air:mine.example:tool"},
        "expect": {"verdict": "valid"}});
    let file = json!({"format": 1, "operation": "urn", "vectors": [vector]});
    auditor.write("mine.json", file.to_string());
}

fn list<'a>(record: &'a Value, member: &str) -> impl Iterator<Item = &'a Value> {
    record[member].as_array().unwrap().iter()
}

#[test]
fn they_change_no_count_of_requirements() {
    let (auditor, reference) = (Auditor::new(), Reference::start(&[]));
    let line = format!("registry {} --rng-seed 1 {REPORTS}", reference.url);
    auditor.expect(0, &line);
    let (plain, levels) = (auditor.json("r.json"), texts(&auditor, ".levels tr"));
    assert!(!auditor.read("b.svg").contains("added"));

    let untested = list(&plain, "requirements").filter(|it| it["untested"].is_string());
    let mut claimed = Vec::from_iter(untested.filter_map(|it| it["id"].as_str()));
    assert!(claimed.len() > 10);
    claimed.push("retrieve.endpoint");
    claim(&auditor, &claimed);
    let ran = auditor.expect(0, &format!("{line} --suite mine.yaml"));
    let record = auditor.json("r.json");
    assert_eq!(faults(&record), [""; 0]);
    assert_eq!(texts(&auditor, ".levels tr"), levels);
    let counted = list(&record, "requirements").filter(|it| it["added"] != true);
    assert!(counted.eq(list(&plain, "requirements")));

    let tally = format!("{} pass", claimed.len());
    ran.assert_says(&format!("  added   {tally} ("));
    ran.assert_says(&format!(" {} in all", list(&plain, "results").count()));
    assert!(
        auditor
            .read("r.md")
            .contains(&format!("Added cases: {tally}"))
    );
    let scope = texts(&auditor, "#statement .facts").concat();
    assert!(scope.contains(&format!("Added {tally}")), "{scope}");
    assert!(auditor.read("b.svg").contains("with added cases"));
    let kind = "ard-conformance-v1:0.91-kind:black-box-suite:conformant";
    assert_eq!(auditor.json("a.json")["type"], kind);
    auditor.expect(0, VERIFY).assert_says("with added cases)");

    // Passing them off as built in is caught, also under the name of another release.
    let mut forged = record;
    for member in ["results", "requirements"] {
        for item in forged[member].as_array_mut().unwrap() {
            let item = item.as_object_mut().unwrap();
            item.retain(|name, _| name != "added" && name != "untested");
        }
    }
    auditor.sign("r.json", forged.clone());
    auditor.expect(1, VERIFY);
    forged["tool"]["version"] = json!("0.0.1");
    auditor.sign("r.json", forged);
    auditor.expect(3, VERIFY).assert_says("tested: the record");
}

#[test]
fn alone_they_are_a_gate_and_no_verdict() {
    let auditor = Auditor::new();
    claim(&auditor, &["search.endpoint"]);
    let run = |code, reference: &Reference| {
        let line = format!("registry {} --suite mine.yaml --only mine", reference.url);
        auditor.expect(code, &format!("{line} {REPORTS}"))
    };
    let reference = Reference::start(&[]);
    run(0, &reference).assert_says("NO VERDICT");
    assert_eq!(auditor.json("r.json")["verdict"], "incomplete");
    assert!(auditor.read("b.svg").contains("partial run: no verdict"));
    assert_eq!(texts(&auditor, ".levels td.pass"), [""; 0]);
    auditor.expect(0, VERIFY).assert_says(" incomplete (");

    let broken = Reference::start(&["--fault", "search-answers-201"]);
    run(1, &broken).assert_says("in 1 case: mine/0");
    assert_eq!(texts(&auditor, ".levels td.fail"), [""; 0]);
    assert!(
        texts(&auditor, "#statement")
            .concat()
            .contains("Added cases failed")
    );
    assert!(texts(&auditor, "#causes").concat().contains("mine/0"));
}

#[test]
fn their_traffic_can_break_a_response_rule_but_not_meet_it() {
    const RULE: &str = "response/error.code-429";
    let (auditor, reference) = (Auditor::new(), Reference::start(&[]));
    let scenario = json!({"id": "mine/a", "description": "A search.", "steps": [
        {"search": {"query": {"text": "only mine"}}, "expect": {"accepted": "search.endpoint"}}]});
    let file = json!({"format": 1, "scenarios": [scenario]});
    auditor.write("mine.yaml", file.to_string());
    for (code, outcome) in [("RATE_LIMIT_EXCEEDED", "skipped"), ("SLOW", "warn")] {
        let once = AtomicBool::new(true);
        let stub = in_front_of(&reference, move |_, seen| {
            let is_mine = body_of(seen)["query"]["text"] == "only mine";
            let body = json!({"errorCode": code, "message": "later"}).to_string();
            (is_mine && once.swap(false, Ordering::SeqCst))
                .then(|| response(429, "retry-after: 0\r\n", body))
        });
        let suite = auditor.path().join("mine.yaml");
        let ran = judge_line(&format!(
            "registry {} --suite {}",
            stub.url,
            suite.display()
        ));
        assert_eq!(ran.case("mine/a")["exchanges"].as_array().unwrap().len(), 2);
        assert_eq!(ran.outcome(RULE), outcome);
    }
}

#[test]
fn a_proposal_is_added_in_the_demo_too() {
    let auditor = Auditor::new();
    auditor.expect(
        0,
        "demo --only retrieve/missing --only urn/prefix --json r.json",
    );
    let record = auditor.json("r.json");
    assert_eq!(record["verdict"], "conformant");
    let (added, built_in): (Vec<_>, Vec<_>) =
        list(&record, "results").partition(|it| it["added"] == true);
    let is_of = |family, case: &&Value| case["id"].as_str().unwrap().starts_with(family);
    assert!(!added.is_empty() && added.iter().all(|it| is_of("retrieve/", it)));
    assert!(built_in.iter().all(|it| is_of("urn/", it)));
}

#[test]
fn a_vector_is_added_whatever_its_id_and_cannot_take_a_built_in_one() {
    let auditor = Auditor::new();
    let line =
        format!("parser --suite mine.json --only urn/shape --json r.json -- {BINARY} adapter");
    vectors(&auditor, "urn/shape/mine", "entry.url-xor-data");
    auditor.run(&line);
    let record = auditor.json("r.json");
    let added = list(&record, "results").filter(|it| it["added"] == true);
    assert_eq!(
        Vec::from_iter(added.map(|it| &it["id"])),
        ["urn/shape/mine"]
    );
    let mut infos = list(&record, "requirements");
    let claimed = infos.find(|it| it["id"] == "entry.url-xor-data").unwrap();
    assert!(claimed["untested"].is_string());

    vectors(&auditor, "urn/shape/publisher-and-name", "urn.prefix");
    auditor.refused(&line, "two cases have the id");
}

#[test]
fn they_do_not_make_up_for_built_in_cases_that_saw_nothing() {
    let auditor = Auditor::new();
    vectors(&auditor, "mine/plain", "urn.prefix");
    let suite = auditor.path().join("mine.json");
    let hello = r#"s/"operations":[^]]*/"operations":["urn"/"#;
    let adapter = crate::scripts::rewritten("", hello);
    let flags = ["--suite", suite.to_str().unwrap(), "--skip", "urn"];
    let ran = judge(&[&["parser"], &flags[..], &["--", "sh", "-c", &adapter]].concat());
    assert_eq!((ran.code, ran.outcome("mine/plain")), (3, "pass"));
    ran.assert_gap("no built-in case");
}

#[test]
fn a_checkouts_case_is_added_if_only_added_vectors_bear_on_it() {
    let auditor = Auditor::new();
    let suite = auditor.path().join("mine.json");
    for (requirement, added) in [("urn.prefix", false), ("search.endpoint", true)] {
        vectors(&auditor, "mine/plain", requirement);
        let ran = judge_line(&format!(
            "spec vectors/spec --spec 0.91-kind --suite {}",
            suite.display()
        ));
        let case = ran.case(&format!("spec/vectors/{requirement}"));
        assert_eq!(case["added"] == true, added, "{case}");
    }
}
