//! `verify` judges a record's evidence again. Every forgery here is signed afresh with the right key.

use std::net::TcpListener;

use serde_json::{Value, json};

use crate::auditor::Auditor;
use crate::record::faults;
use crate::stub::{Stub, dead_url, in_front_of, response, throttled};
use crate::support::{BINARY, Reference};

const VERIFY: &str = "verify r.json --key public.pem";
const UNJUDGED: &str = "SIGNED, BUT NOT JUDGED AGAIN";

/// Runs a command that ends with `code`, and gives its signed record.
fn record(auditor: &Auditor, code: i32, line: &str) -> Value {
    auditor.expect(code, &format!("{line} --json r.json --sign key.pem"));
    auditor.json("r.json")
}

fn assert_confirmed(auditor: &Auditor) {
    let said = auditor.expect(0, &format!("{VERIFY} --require-replay"));
    let record = auditor.json("r.json");
    let cases = record["results"].as_array().unwrap().len();
    let count = format!("Evidence: {cases} case");
    assert!(said.stdout.contains(&count), "{}", said.stdout);
    assert!(said.stdout.contains("\nGENUINE: "), "{}", said.stdout);
    assert_eq!(faults(&record), [""; 0]);
}

/// Edits a record, signs it afresh, and insists on what `verify` then says.
fn forge(auditor: &Auditor, record: &Value, edit: impl Fn(&mut Value), code: i32, words: &str) {
    let mut forged = record.clone();
    edit(&mut forged);
    assert!(forged != *record, "{words}: nothing was edited");
    auditor.sign("r.json", forged);
    let said = auditor.expect(code, VERIFY).stdout;
    assert!(said.contains(words), "{words}: {said}");
    assert!(!said.contains("\nGENUINE"), "{said}");
}

fn list<'a>(record: &'a mut Value, member: &str) -> &'a mut Vec<Value> {
    record[member].as_array_mut().unwrap()
}

/// Makes every failure a pass, so that the record agrees with itself.
fn whitewash(record: &mut Value) {
    record["verdict"] = json!("conformant");
    record["gaps"] = json!([]);
    for case in list(record, "results") {
        if case["outcome"] == "fail" {
            case["outcome"] = json!("pass");
            case["findings"] = json!([]);
            case.as_object_mut().unwrap().remove("reason");
        }
    }
}

/// A short run against a registry whose searches answer 201. The registry is stopped afterwards.
fn failed(auditor: &Auditor, code: i32, flags: &str) -> Value {
    let reference = Reference::start(&["--fault", "search-answers-201"]);
    let line = format!("registry {} --only search/request {flags}", reference.url);
    record(auditor, code, &line)
}

#[test]
fn an_honest_record_is_confirmed_with_the_registry_stopped() {
    let (auditor, reference) = (
        Auditor::new(),
        Reference::start(&["--token", "hunter2hunter2"]),
    );
    auditor.write(
        "headers",
        "Authorization: Bearer hunter2hunter2\nAccept: */*",
    );
    let line = format!("registry {} --strict --header-file headers", reference.url);
    let honest = record(&auditor, 0, &line);
    drop(reference);
    assert!(!honest.to_string().contains("hunter2"));
    assert_confirmed(&auditor);

    // Redacted request headers excuse nothing.
    let spoil = |it: &mut Value| it["exchanges"][0]["response"]["body"] = json!("{}");
    forge(
        &auditor,
        &honest,
        spoil,
        1,
        "its evidence gives \"not-conformant\"",
    );
}

#[test]
fn a_dead_port_and_retries_are_confirmed() {
    let (auditor, reference) = (Auditor::new(), Reference::start(&[]));
    record(&auditor, 3, &format!("registry {}", dead_url()));
    assert_confirmed(&auditor);

    let stub = in_front_of(&reference, |count, _| (count < 2).then(|| throttled(0)));
    let line = format!("registry {} --only search/request", stub.url);
    let retried = record(&auditor, 0, &line);
    assert_eq!(retried["exchanges"][1]["id"], "survey/first/1#1~2");
    let sent = stub.seen().len();
    assert_confirmed(&auditor);
    assert_eq!(stub.seen().len(), sent);
}

#[test]
fn an_edit_that_the_evidence_contradicts_is_refused() {
    let auditor = Auditor::new();
    let honest = failed(&auditor, 1, "");
    assert_confirmed(&auditor);
    let refused = |edit: fn(&mut Value), words| forge(&auditor, &honest, edit, 1, words);
    refused(
        |it| it["verdict"] = json!("conformant"),
        "verdict: the record says conformant",
    );
    refused(whitewash, r#"says "pass", but its evidence gives "fail""#);
    refused(
        |it| {
            list(it, "results").retain(|case| case["outcome"] != "fail");
            it["verdict"] = json!("incomplete");
        },
        "it is missing from the record",
    );
    refused(
        |it| it["exchanges"][0]["response"]["status"] = json!(401),
        "its evidence gives",
    );
    refused(
        |it| drop(list(it, "exchanges").remove(0)),
        "survey/first/1#1: it is missing",
    );
    refused(
        |it| it["exchanges"][0]["request"]["body"] = json!("{}"),
        "another request",
    );
    refused(
        |it| {
            let copy = it["exchanges"][0].clone();
            list(it, "exchanges").push(copy);
        },
        "no case sends it",
    );
    refused(
        |it| it["partial"] = json!(false),
        "partial: the record says false",
    );
    refused(
        |it| it["profile"] = json!("federated"),
        "profile: the record says",
    );
    refused(
        |it| it["profile"] = json!("parser"),
        "a parser run of this target has no case",
    );
    refused(
        |it| it["target"] = json!("https://other.example/"),
        "another request",
    );
    refused(|it| it["seed"] = json!("x"), "describes no run");
    refused(
        |it| list(it, "requirements").retain(|info| info["untested"].is_null()),
        "it is missing from the record",
    );
}

#[test]
fn no_excuse_gets_a_forgery_round_the_replay() {
    let auditor = Auditor::new();
    let honest = failed(&auditor, 1, "");
    let relabel = |it: &mut Value| {
        it["profile"] = json!("demo");
        whitewash(it);
    };
    forge(&auditor, &honest, relabel, 1, "a demo run of this target");
    let hatches: [fn(&mut Value); 3] = [
        |it| it["tool"]["suiteDigest"] = json!("sha256:0\nGENUINE"),
        |it| it["tool"]["version"] = json!("9.9.9"),
        |it| it["exchanges"][0]["response"]["body"] = json!("[redacted]"),
    ];
    for hatch in hatches {
        let thorough = |it: &mut Value| {
            hatch(it);
            whitewash(it);
        };
        forge(&auditor, &honest, thorough, 3, "NOT CONFIRMED");
        auditor.expect(1, &format!("{VERIFY} --require-replay"));
        let said = auditor.expect(0, &format!("{VERIFY} --trust-signer"));
        assert!(said.stdout.contains(UNJUDGED), "{}", said.stdout);
        assert!(said.stdout.contains("Evidence: 0 of "), "{}", said.stdout);
        let careless = |it: &mut Value| {
            hatch(it);
            it["verdict"] = json!("conformant");
        };
        forge(
            &auditor,
            &honest,
            careless,
            1,
            "cases and gaps give not-conformant",
        );
        auditor.expect(1, &format!("{VERIFY} --trust-signer"));
    }
}

#[test]
fn waivers_and_their_exit_code_have_to_follow() {
    let auditor = Auditor::new();
    failed(&auditor, 1, "");
    auditor.write("none.json", r#"{"format": 1, "failures": []}"#);
    let honest = failed(&auditor, 1, "--baseline none.json");
    assert_confirmed(&auditor);
    forge(
        &auditor,
        &honest,
        |it| it["baseline"]["exitCode"] = json!(0),
        1,
        "baseline: ",
    );
    forge(
        &auditor,
        &honest,
        |it| it["baseline"]["new"] = json!([]),
        1,
        "baseline: ",
    );
}

#[test]
fn a_seeded_federated_run_with_the_users_scenario_is_confirmed() {
    let auditor = Auditor::new();
    let port = TcpListener::bind("127.0.0.1:0").unwrap();
    let peer = port.local_addr().unwrap();
    let reference = Reference::start(&["--peer", &format!("http://{peer}")]);
    drop(port);
    auditor.write(
        "mine.yaml",
        "format: 1\nscenarios: [{id: mine/a, description: Mine., steps: \
         [{search: {query: {text: tide}}, expect: {accepted: search.endpoint}}]}]",
    );
    let line = format!(
        "registry {} --holds good.json --peer-listen {peer} --suite mine.yaml \
         --only mine --only seeded --only federation/peer",
        reference.url
    );
    let honest = record(&auditor, 0, &line);
    drop(reference);
    for file in ["mine.yaml", "good.json"] {
        auditor.write(file, "");
    }
    assert_confirmed(&auditor);
    let deaf =
        |it: &mut Value| it["witnessed"]["heard/federation/peer/auto/control"] = json!(["[]"]);
    forge(&auditor, &honest, deaf, 1, "NOT GENUINE");
    let bare = |it: &mut Value| it["witnessed"]["suite"] = json!(["[]"]);
    forge(&auditor, &honest, bare, 1, "--suite files");
}

#[test]
fn a_manifest_is_judged_again_when_the_record_has_its_bytes() {
    let auditor = Auditor::new();
    let bad = auditor.read("bad.json");
    let site = Stub::answering(move |_| response(200, "", &bad));
    let commands = [
        "manifest bad.json good.json".to_owned(),
        format!("manifest {}/ard.json", site.url),
        format!("publisher {}", site.url),
        "publisher site.example --root site".to_owned(),
    ];
    std::fs::create_dir_all(auditor.path().join("site/.well-known")).unwrap();
    auditor.write("site/.well-known/ard.json", auditor.read("bad.json"));
    for line in commands {
        let honest = record(&auditor, 1, &line);
        assert_confirmed(&auditor);
        forge(&auditor, &honest, whitewash, 1, "its evidence gives");
    }

    auditor.write(
        "large.json",
        auditor.read("bad.json") + &" ".repeat(16 << 20),
    );
    let honest = record(&auditor, 1, "manifest large.json");
    auditor.expect(3, VERIFY);
    let said = auditor
        .expect(0, &format!("{VERIFY} --trust-signer"))
        .stdout;
    assert!(
        said.contains("large.json (sha256:") && said.contains(UNJUDGED),
        "{said}"
    );
    auditor.expect(1, &format!("{VERIFY} --require-replay"));
    let soften = |it: &mut Value| {
        for case in list(it, "results") {
            case["outcome"] = json!("skipped");
        }
        it["verdict"] = json!("incomplete");
    };
    forge(
        &auditor,
        &honest,
        soften,
        1,
        "does not follow from its findings",
    );
    let rename = |it: &mut Value| {
        for finding in list(it, "results")
            .iter_mut()
            .flat_map(|case| list(case, "findings"))
        {
            finding["requirement"] = json!("no.such-rule");
        }
    };
    forge(&auditor, &honest, rename, 1, "the catalogue never grades");
}

#[test]
fn no_label_gets_a_whitewashed_manifest_past_verify() {
    let auditor = Auditor::new();
    let honest = record(&auditor, 1, "manifest bad.json");
    let refused = |label: &dyn Fn(&mut Value), code| {
        let edit = |it: &mut Value| {
            whitewash(it);
            label(it);
        };
        let words = ["NOT GENUINE", "NOT CONFIRMED"][usize::from(code == 3)];
        forge(&auditor, &honest, edit, code, words);
    };
    for flag in ["fetch", "document", "svid", "registries"] {
        refused(&|it| it["settings"][flag] = json!(["true"]), 1);
    }
    for profile in ["parser", "client", "demo", "spec", "fuzz-parser"] {
        refused(&|it| it["profile"] = json!(profile), 3);
    }
    refused(&|it| it["profile"] = json!("publisher"), 1);
    refused(&|it| it["tool"]["version"] = json!("0.0.1"), 3);
    refused(&|it| it["tool"]["suiteDigest"] = json!("sha256:0"), 3);
    refused(&|it| it["observations"] = json!(["[redacted]"]), 3);
    refused(&|it| it["witnessed"] = json!({}), 3);
    refused(&|it| it["witnessed"]["lack"] = json!([r#""no room""#]), 3);
}

#[test]
fn another_release_may_differ_in_wording_but_not_in_results() {
    let auditor = Auditor::new();
    let mut older = record(&auditor, 1, "manifest bad.json");
    let failure = list(&mut older, "results")
        .iter()
        .position(|case| case["outcome"] == "fail")
        .unwrap();
    let reword = |it: &mut Value| {
        it["results"][failure]["findings"][0]["message"] = json!("in other words");
    };
    forge(&auditor, &older, reword, 1, "NOT GENUINE");

    older["tool"]["version"] = json!("0.0.1");
    let mut honest = older.clone();
    reword(&mut honest);
    // It knew neither of a finding's `source` nor of the cases that are skipped here.
    let finding = honest["results"][failure]["findings"][0].as_object_mut();
    finding.unwrap().remove("source").unwrap();
    list(&mut honest, "results").retain(|case| case["outcome"] != "skipped");
    auditor.sign("r.json", honest);
    assert_confirmed(&auditor);
    assert!(auditor.expect(0, VERIFY).stdout.contains("\nWording: "));

    let unconfirmed = |edit: &dyn Fn(&mut Value), words| forge(&auditor, &older, edit, 3, words);
    unconfirmed(
        &|it| drop(list(it, "results").remove(failure)),
        "missing from the record",
    );
    unconfirmed(
        &|it| it["results"][failure]["findings"][0]["count"] = json!(9),
        "count: the record says 9",
    );
    unconfirmed(
        &|it| {
            for info in list(it, "requirements") {
                info.as_object_mut().unwrap().remove("untested");
            }
        },
        "tested: the record says true",
    );
}

/// Runs `parser` or `client` on an adapter, and gives the signed record.
fn adapted(auditor: &Auditor, code: i32, line: &str, adapter: &str) -> Value {
    let sign = "--json r.json --sign key.pem";
    auditor.expect(code, &format!("{line} {sign} -- {adapter}"));
    auditor.json("r.json")
}

#[test]
fn a_parsers_answers_are_judged_again() {
    let auditor = Auditor::new();
    let ours = format!("{BINARY} adapter");
    adapted(&auditor, 0, "parser", &ours);
    assert_confirmed(&auditor);
    for (code, flags, adapter) in [
        (1, "--only urn", format!("{ours} --fault misread")),
        (1, "--only urn", format!("{ours} --fault reject-all")),
        (3, "--only urn/prefix", format!("{ours} --fault crash")),
        (3, "--only urn", "false".to_owned()),
        (1, "--exit-code --only manifest/root", "true".to_owned()),
    ] {
        let honest = adapted(&auditor, code, &format!("parser {flags}"), &adapter);
        assert_confirmed(&auditor);
        if code == 1 {
            forge(&auditor, &honest, whitewash, 1, "its evidence gives");
        }
    }
}

#[test]
fn the_hangs_that_ended_a_run_are_judged_again() {
    let auditor = Auditor::new();
    let hello = json!({"protocol": 1, "name": "slow", "version": "1", "role": "validator",
        "operations": ["urn", "browse"]});
    auditor.write("slow.sh", format!("echo '{hello}'; exec sleep 600"));
    for role in ["parser", "client"] {
        adapted(&auditor, 3, &format!("{role} --timeout 0.5"), "sh slow.sh");
        assert_confirmed(&auditor);
    }
}

#[test]
fn a_parsers_record_keeps_the_users_vectors() {
    let auditor = Auditor::new();
    auditor.write("mine.json", include_str!("../data/suite-1/vectors.json"));
    let line = "parser --spec 0.91 --suite mine.json --only mine";
    let adapter = format!("{BINARY} adapter --fault accept-all");
    let honest = adapted(&auditor, 1, line, &adapter);
    auditor.write("mine.json", "");
    assert_confirmed(&auditor);
    let mute = |it: &mut Value| it["witnessed"]["answer/mine/urn/old-prefix"] = json!([]);
    forge(&auditor, &honest, mute, 1, "its evidence gives");
}

#[test]
fn a_clients_answers_and_requests_are_judged_again() {
    let auditor = Auditor::new();
    adapted(&auditor, 0, "client", &format!("{BINARY} adapter"));
    assert_confirmed(&auditor);
    for fault in ["skips-well-known", "appends-to-referral"] {
        let adapter = format!("{BINARY} adapter --client-fault {fault}");
        let honest = adapted(&auditor, 1, "client", &adapter);
        assert_confirmed(&auditor);
        forge(&auditor, &honest, whitewash, 1, "its evidence gives");
        let deaf = |it: &mut Value| {
            it["witnessed"]["heard/client/browse/base/origin"] = json!(["[]"]);
        };
        forge(&auditor, &honest, deaf, 1, "case client/browse/base/origin");
    }
}

#[test]
fn evidence_past_the_bound_is_dropped_and_the_record_says_so() {
    let auditor = Auditor::new();
    let script = r#"read -r line
        echo '{"protocol":1,"name":"big","version":"1","role":"consumer","operations":["browse"]}'
        n=0
        while read -r line; do
            n=$((n + 1))
            printf '{"seq":%s,"verdict":"valid","parsed":{"results":["%9000000s"]}}\n' $n x
        done"#;
    auditor.write("big.sh", script);
    adapted(
        &auditor,
        1,
        "client --only client/browse/base/prefix*",
        "sh big.sh",
    );
    assert!(auditor.read("r.json").len() < 16 << 20);
    let said = auditor.expect(3, VERIFY).stdout;
    assert!(said.contains("its evidence is over 16 MiB"), "{said}");
}

#[test]
fn what_the_verifier_was_given_or_fetched_is_judged_again() {
    let auditor = Auditor::new();
    let files = [
        include_str!("../../../vectors/trust/spiffe.json"),
        include_str!("../../../vectors/trust/manifest-subject.json"),
    ];
    for file in files {
        let file: Value = serde_json::from_str(file).unwrap();
        let mut vectors = file["vectors"].as_array().unwrap().iter();
        let valid = vectors.find(|it| it["expect"]["verdict"] == "valid");
        let input = &valid.unwrap()["input"]["value"];
        let text = |name: &str| input[name].as_str().unwrap();
        let mut line = format!(
            "manifest m.json --scheme {} --now {}",
            text("scheme"),
            text("now")
        );
        if input["svid"].is_string() {
            auditor.write("svid.pem", text("svid"));
            auditor.write("bundle.pem", text("bundle"));
            line += " --svid svid.pem --trust-bundle bundle.pem";
        }
        for (number, (url, body)) in input["documents"].as_object().unwrap().iter().enumerate() {
            auditor.write(&format!("d{number}"), body.as_str().unwrap());
            line += &format!(" --document {url}=d{number}");
        }
        let manifest = format!(r#"{{"entries":[{}]}}"#, text("entry"));
        auditor.write("m.json", &manifest);
        record(&auditor, 0, &line);
        assert_confirmed(&auditor);
        auditor.write("m.json", manifest.replace("2026-01-01", "2026-01-02"));
        let honest = record(&auditor, 1, &line);
        assert_confirmed(&auditor);
        forge(&auditor, &honest, whitewash, 1, "its evidence gives");
    }

    let identity = dead_url().replace("http:", "https:");
    let host = identity.split([':', '/']).nth(3).unwrap();
    let trust = json!({"identity": identity, "signature": "eyJhbGciOiJFZERTQSJ9..AAAA"});
    let entry = json!({"identifier": format!("urn:air:{host}:tides"), "displayName": "Tides",
        "type": "application/json", "data": {}, "trustManifest": trust});
    auditor.write("m.json", json!({"entries": [entry]}).to_string());
    auditor.run("manifest m.json --scheme manifest-basic --fetch --allow-private --json r.json --sign key.pem");
    assert_confirmed(&auditor);
    let honest = auditor.json("r.json");
    let unfetched = |it: &mut Value| list(it, "exchanges").clear();
    forge(&auditor, &honest, unfetched, 1, "missing from the record");
}

#[test]
fn report_vouches_for_no_record_that_its_evidence_contradicts() {
    let auditor = Auditor::new();
    let mut forged = record(&auditor, 1, "manifest bad.json");
    whitewash(&mut forged);
    auditor.sign("r.json", forged);
    for flags in [
        "--sign key.pem --json new/out",
        "--badge new/out",
        "--attestation new/out --attestation-uri https://harbour.example/r.json",
    ] {
        let line = format!("report r.json --html new/page {flags}");
        auditor.refused(&line, "its evidence contradicts it");
        assert!(!auditor.path().join("new").exists());
    }
}
