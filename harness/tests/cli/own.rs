//! Requirements and editions from `--suite`, and what a team's own scenarios need.

use serde_json::{Value, json};

use crate::auditor::Auditor;
use crate::record::faults;
use crate::stub::in_front_of;
use crate::support::{BINARY, Reference};

const OWN_RULE: &str = "not an ARD rule: the tester's own";
const OWN_EDITION: &str = "own edition 0.92";
const REPORTS: &str = "--json r.json --sign key.pem --html r.html --markdown r.md --badge b.svg \
    --sarif r.sarif --junit r.xml --attestation a.json --attestation-uri https://harbour.example/r.json";
const THIN: &str = "manifest thin.json --suite mine --spec 0.92";

/// A folder with the files of the guide, as the guide gives them.
fn as_in_the_guide() -> Auditor {
    let (auditor, page) = (Auditor::new(), include_str!("../../../docs/proposals.md"));
    std::fs::create_dir(auditor.path().join("mine")).unwrap();
    for name in [
        "mine/requirements.json",
        "mine/relevance.yaml",
        "mine/0.92.json",
    ] {
        let (_, after) = page.split_once(&format!("`{name}`:")).unwrap();
        let block = after.split("```").nth(1).unwrap();
        auditor.write(name, block.split_once('\n').unwrap().1);
    }
    let thin = page.split("echo '").nth(1).unwrap().split('\'').next();
    auditor.write("thin.json", thin.unwrap());
    auditor
}

fn edit(auditor: &Auditor, name: &str, old: &str, new: &str) {
    let text = auditor.read(name);
    assert!(text.contains(old), "{old}");
    auditor.write(name, text.replace(old, new));
}

fn step(auditor: &Auditor, step: Value) {
    let scenario = json!({"id": "acme/a", "description": "Mine.", "steps": [step]});
    let file = json!({"format": 1, "scenarios": [scenario]});
    auditor.write("mine/relevance.yaml", file.to_string());
}

fn forget_the_folder(auditor: &Auditor) {
    std::fs::remove_dir_all(auditor.path().join("mine")).unwrap();
}

#[test]
fn an_own_requirement_runs_and_is_labelled() {
    let (auditor, reference) = (as_in_the_guide(), Reference::start(&[]));
    let run = format!("registry {} --suite mine --only acme", reference.url);
    auditor.expect(0, &run).assert_says("1 pass");
    let listed = auditor.expect(0, "list requirements --suite mine");
    listed.assert_says("acme.ranking\tMUST\town\t-\tfail\tcases: 1\t");
    let explained = auditor.expect(0, "explain acme.ranking --suite mine");
    explained.assert_says("own: from --suite, and not a rule of ARD");

    // It claims a section of ARD, and holds markup.
    let rule = json!({"id": "acme.ranking", "summary": "<b>Top\u{1b}[2J", "breach": "<b>Low",
        "basis": "keyword", "editions": {"0.91": {"section": "5.3.2", "severity": "warn"}}});
    auditor.write(
        "mine/requirements.json",
        json!({"requirements": [rule]}).to_string(),
    );
    edit(
        &auditor,
        "mine/relevance.yaml",
        "text: narwhal",
        "text: cargo",
    );
    for line in ["explain acme.ranking", "list requirements"] {
        let said = auditor.expect(0, &format!("{line} --suite mine")).stdout;
        assert!(
            said.contains(r"<b>Top\u{1b}[2J") && !said.contains("github.com"),
            "{said}"
        );
    }
    auditor.expect(0, &run);
    let run = format!("{run} --deny acme.*");
    let ran = auditor.expect(1, &format!("{run} {REPORTS} --write-baseline known.json"));
    ran.assert_says(OWN_RULE);
    ran.assert_says("-H 'accept-language: en'");
    assert_eq!(faults(&auditor.json("r.json")), [""; 0]);
    assert!(!ran.stdout.contains("github.com") && !auditor.read("r.html").contains("<b>Low"));
    for report in ["r.html", "r.md", "r.sarif"] {
        assert!(auditor.read(report).contains("not an ARD rule"), "{report}");
    }
    auditor.expect(0, &format!("{run} --baseline known.json"));

    forget_the_folder(&auditor);
    auditor.run("report r.json").assert_says(OWN_RULE);
    auditor.expect(0, "verify r.json --key public.pem");
}

#[test]
fn an_own_edition_tightens_a_rule_and_is_never_taken_for_ards() {
    let auditor = as_in_the_guide();
    auditor.expect(0, "manifest thin.json --suite mine");
    auditor.refused("manifest thin.json --spec 0.92", "one that --suite defines");
    let ran = auditor.expect(1, &format!("{THIN} {REPORTS}"));
    ran.assert_says(OWN_RULE);
    ran.assert_says(OWN_EDITION);
    assert!(!ran.stdout.contains("ruling"), "{}", ran.stdout);
    assert!(!ran.stdout.contains("github.com"), "{}", ran.stdout);
    for report in ["r.html", "r.md", "b.svg"] {
        let text = auditor.read(report).replace('\\', "");
        assert!(
            text.contains(OWN_EDITION) && !text.contains("ARD 0.92"),
            "{report}"
        );
    }
    let kind = "ard-conformance-v1:own-0.92:manifest:not-conformant";
    assert_eq!(auditor.json("a.json")["type"], kind);
    assert_eq!(faults(&auditor.json("r.json")), [""; 0]);
    auditor.write("c.toml", "spec = 0.92\nsuite = 'mine'");
    auditor.expect(1, "manifest thin.json --config c.toml");

    // Another draft under the same name.
    edit(
        &auditor,
        "mine/0.92.json",
        r#"{"severity": "fail"}"#,
        "null",
    );
    auditor.expect(0, &format!("{THIN} --json s.json --sign key.pem"));
    forget_the_folder(&auditor);
    auditor.run("report r.json").assert_says(OWN_EDITION);
    auditor
        .expect(1, "diff s.json r.json")
        .assert_says("entry.queries-present");
    let verify = "verify s.json --key public.pem";
    auditor.expect(0, verify).assert_says(OWN_EDITION);
    auditor.expect(1, &format!("{verify} --expect-verdict conformant"));
    let certify =
        "certify s.json --sign key.pem --vendor V --product P --product-version 1 --json c.json";
    auditor.expect(0, certify).assert_says(OWN_EDITION);
    assert_eq!(
        auditor.json("c.json")["summary"]["reservations"],
        json!(["own-edition"])
    );
    auditor.expect(0, "verify c.json --key public.pem");

    let mut forged = auditor.json("s.json");
    forged["edition"] = json!("0.91-kind");
    auditor.sign("s.json", forged);
    auditor.expect(1, verify);
}

#[test]
fn an_own_edition_leaves_out_the_vectors_whose_answer_it_changes() {
    let auditor = as_in_the_guide();
    let vector = json!({"id": "acme/thin", "description": "Mine.", "requirement": "entry.queries-present",
        "editions": {"from": "0.92"}, "input": {"value": auditor.json("thin.json")},
        "expect": {"verdict": "invalid", "at": "/entries/0/representativeQueries", "twin": "manifest/entry/minimal"}});
    let empty = json!({"id": "acme/empty", "description": "Mine.", "requirement": "acme.ranking",
        "editions": {}, "input": {"value": {"entries": []}}, "expect": {"verdict": "valid"}});
    let file = json!({"format": 1, "operation": "manifest", "vectors": [vector, empty]});
    auditor.write("mine/vectors.json", file.to_string());
    let run =
        "parser --suite mine --spec 0.92 --only manifest --only acme --json r.json --sign key.pem";
    let run = format!("{run} -- {BINARY} adapter --suite mine");
    auditor.expect(1, &format!("{run} --fault accept-all"));
    auditor.expect(0, &run).assert_says("added   2 pass");
    forget_the_folder(&auditor);
    auditor.expect(0, "verify r.json --key public.pem");
}

#[test]
fn faulty_definitions_are_refused_with_the_file_and_the_cause() {
    let auditor = as_in_the_guide();
    let rule = |id| json!({"requirements": [{"id": id, "summary": "Mine"}]});
    let edition = |member: &str, value| json!({"name": "next", "inherits": "0.91", member: value});
    for (file, cause) in [
        (rule("urn.prefix"), "the requirement urn.prefix is built in"),
        (rule("acme.ranking"), "two requirements have the id"),
        (rule("Ranking"), "/requirements/0/id"),
        (json!({"requirements": [7]}), "/requirements/0"),
        (json!({"name": "next"}), "which edition it builds on"),
        (
            edition("name", json!("0.91")),
            "the edition 0.91 is built in",
        ),
        (edition("name", json!("0.92")), "two editions are named"),
        (edition("name", json!("<b>")), "/name"),
        (edition("inherits", json!("0.8")), "no edition 0.8"),
        (
            edition("requirements", json!({"a.b": null})),
            "no requirement a.b",
        ),
        (
            edition("wellKnownPath", json!("//other.example/a")),
            "/wellKnownPath",
        ),
        (
            edition("trustSchema", json!("suites/schemas/README.md")),
            "of a built-in edition",
        ),
    ] {
        auditor.write("mine/z.json", file.to_string());
        assert!(auditor.refused(THIN, cause).contains("z.json"), "{cause}");
    }
}

#[test]
fn a_case_of_another_edition_is_not_left_out_in_silence() {
    let (auditor, reference) = (as_in_the_guide(), Reference::start(&[]));
    edit(
        &auditor,
        "mine/relevance.yaml",
        "    steps:",
        "    editions: { from: '0.92' }\n    steps:",
    );
    let run = format!("registry {} --suite mine --only acme", reference.url);
    let said = auditor.expect(3, &run).stderr;
    assert!(
        said.contains("leaves out 1 case of --suite: acme/relevance/narwhal"),
        "{said}"
    );
    assert_eq!(auditor.expect(0, &format!("{run} --spec 0.92")).stderr, "");
}

#[test]
fn a_steps_headers_are_sent_and_never_replace_the_users() {
    let (auditor, reference) = (as_in_the_guide(), Reference::start(&[]));
    let stub = in_front_of(&reference, |_, _| None);
    let sending = |headers| {
        let search = json!({"query": {"text": "only mine"}});
        step(
            &auditor,
            json!({"search": search, "headers": headers, "expect": {"accepted": "acme.ranking"}}),
        );
    };
    let run = format!("registry {} --suite mine --only acme", stub.url);
    for (headers, cause) in [
        (json!({"x-a": "1\r\nx-b: 2"}), "on one line"),
        (json!({"x-a: 1\r\nx-b": "2"}), "a header's name"),
        (
            json!({"Host": "other.example"}),
            "cannot set the header host",
        ),
        (json!({"Authorization": "Bearer a"}), "with --header"),
    ] {
        sending(headers);
        auditor.refused(&run, cause);
    }
    assert!(stub.seen().is_empty());

    sending(json!({"X-Tenant": "size-${large}", "Accept": "application/json"}));
    auditor.expect(0, &format!("{run} --json r.json --sign key.pem"));
    auditor.expect(0, "verify r.json --key public.pem");
    let mut seen = stub.seen();
    seen.retain(|it| it.header("x-tenant") == Some("size-100"));
    assert_eq!(
        Vec::from_iter(seen.iter().map(|it| it.header("accept"))),
        [Some("application/json")]
    );

    auditor.expect(
        3,
        &format!("{run} --header x-tenant:hunter2hunter2 --json r.json"),
    );
    let record = auditor.read("r.json");
    assert!(record.contains("was sent in place of") && !record.contains("hunter2"));
}

#[test]
fn among_first_counts_over_pages_and_needs_k_results() {
    let (auditor, reference) = (as_in_the_guide(), Reference::start(&[]));
    let run = format!(
        "registry {} --suite mine --only acme --json r.json",
        reference.url
    );
    let ask = |identifier: &Value, k: u8, pages: u8| {
        let check = json!({"check": "among-first", "identifier": identifier, "k": k, "requirement": "acme.ranking"});
        step(
            &auditor,
            json!({"search": {"query": {"text": "tide"}, "pageSize": 2}, "pages": pages, "checks": [check]}),
        );
    };
    ask(&json!("urn:air:absent.example:a"), 3, 2);
    auditor
        .expect(1, &run)
        .assert_says("not among the 4 returned");
    let record = auditor.json("r.json");
    let mut exchanges = record["exchanges"].as_array().unwrap().iter();
    let second = exchanges.find(|it| it["id"] == "acme/a#2").unwrap();
    let page: Value = serde_json::from_str(second["response"]["body"].as_str().unwrap()).unwrap();
    let third = &page["results"][0]["identifier"];
    for (k, pages, code, said) in [
        (3, 2, 0, "1 pass"),
        (2, 2, 1, "it is number 3"),
        (3, 1, 3, "raise `pageSize`"),
    ] {
        ask(third, k, pages);
        auditor.expect(code, &run).assert_says(said);
    }
}
