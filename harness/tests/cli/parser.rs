//! `parser`, through both kinds of child, with our own binary on the other end.

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::scripts::{self, HELLO};
use crate::support::{
    BINARY, EDITIONS, Ran, Reference, assert_ends, command, judge, judge_capped, judge_line,
    read_json, stop, wait_until,
};

const SUITE: &str = "harness/tests/data/suite-1";

fn count(ran: &Ran, outcome: &str) -> usize {
    ran.results()
        .iter()
        .filter(|case| case["outcome"] == outcome)
        .count()
}

fn faulty(fault: &str, options: &[&str]) -> Ran {
    judge(
        &[
            &["parser"],
            options,
            &["--", BINARY, "adapter", "--fault", fault],
        ]
        .concat(),
    )
}

/// Runs a shell script as the adapter, on the two vectors of the sample suite.
fn script(script: &str) -> Ran {
    judge_capped(&[
        "parser",
        "--suite",
        SUITE,
        "--only",
        "mine",
        "--timeout",
        "2",
        "--",
        "sh",
        "-c",
        script,
    ])
}

#[test]
fn our_validator_passes_every_vector_through_the_protocol() {
    for edition in EDITIONS {
        let ran = judge(&["parser", "--spec", edition, "--", BINARY, "adapter"]);
        assert_eq!(
            (ran.code, count(&ran, "pass")),
            (0, ran.results().len()),
            "{}",
            ran.stdout
        );
    }
}

/// `source` is how `manifest` gets its input: `-` for standard input, or `{}` for a file.
fn assert_passes_by_exit_code(edition: &str, source: &str) {
    let ours = [BINARY, "manifest", source, "--spec", edition];
    let ran = judge(
        &[
            &["parser", "--exit-code", "--spec", edition, "--"],
            &ours[..],
        ]
        .concat(),
    );
    ran.assert_code(0);
    for case in ran.results() {
        let whole = case["id"].as_str().unwrap().starts_with("manifest/");
        let open = case["reason"].to_string().contains("leaves this open");
        let due = if whole && !open { "pass" } else { "skipped" };
        assert_eq!(case["outcome"], due, "{case}");
    }
}

#[test]
fn our_validator_passes_every_manifest_by_its_exit_code() {
    assert_passes_by_exit_code("0.91-kind", "{}");
}

#[test]
#[ignore = "long: ci/scheduled.sh runs it"]
fn our_validator_passes_by_its_exit_code_in_the_older_editions() {
    for (edition, source) in [("0.9-launch", "-"), ("0.9", "{}"), ("0.91", "-")] {
        assert_passes_by_exit_code(edition, source);
    }
}

#[test]
fn a_parser_that_does_not_read_its_input_fails() {
    for fault in ["accept-all", "blind-consumer", "reject-all", "misread"] {
        assert_eq!(faulty(fault, &[]).code, 1, "{fault}");
    }
    for blind in ["true", "false"] {
        assert_eq!(
            judge(&[
                "parser",
                "--exit-code",
                "--only",
                "manifest/field",
                "--",
                blind
            ])
            .code,
            1
        );
    }
}

#[test]
fn a_parser_that_lets_null_wipe_the_base_is_only_warned() {
    let ran = faulty("null-wipes-base", &["--only", "json-ld"]);
    ran.assert_code(0);
    assert_eq!(ran.breached(&["warn"]), ["jsonld.base-survives-null"]);
    assert_eq!(count(&ran, "warn"), 3);
}

#[test]
fn a_twin_that_ends_before_its_vector_is_named_with_the_edition() {
    let file = json!({"format": 1, "operation": "urn", "vectors": [
        {"id": "mine/twin", "description": "Valid.", "requirement": "urn.prefix",
            "editions": {"from": "0.9", "until": "0.91"},
            "input": {"text": "urn:air:mine.example:tool"}, "expect": {"verdict": "valid"}},
        {"id": "mine/bad", "description": "Invalid.", "requirement": "urn.prefix",
            "editions": {"from": "0.9"}, "input": {"text": "urn:x:mine.example:tool"},
            "expect": {"verdict": "invalid", "at": "", "twin": "mine/twin"}},
    ]});
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("mine.json"), file.to_string()).unwrap();
    let suite = folder.path().to_str().unwrap();
    let ran = judge(&["parser", "--suite", suite, "--", BINARY, "adapter"]);
    ran.assert_code(2);
    let said = "mine/bad, mine/twin, does not apply to 0.91-kind";
    assert!(ran.stderr.contains(said), "{}", ran.stderr);
}

#[test]
fn open_vectors_alone_give_no_verdict() {
    let open = [
        "parser",
        "--exit-code",
        "--only",
        "manifest/entry/display-name-empty",
    ];
    for blind in ["true", "false"] {
        let ran = judge(&[&open[..], &["--", blind]].concat());
        assert_eq!((ran.code, count(&ran, "pass")), (3, 0), "{}", ran.stdout);
        ran.assert_says("leaves open");
    }
    let firm = ["--only", "manifest/root/only-entries", "--", "true"];
    let ran = judge(&[&open[..], &firm].concat());
    assert_eq!((ran.code, count(&ran, "pass")), (0, 1));
    let requirements = ran.record["requirements"].as_array().unwrap();
    let open = requirements
        .iter()
        .find(|row| row["id"] == "entry.required-not-empty");
    assert!(open.unwrap()["untested"].is_string());
}

#[test]
fn a_verifier_that_always_says_verified_fails() {
    let honest = judge(&["parser", "--only", "trust", "--", BINARY, "adapter"]);
    assert_eq!((honest.code, count(&honest, "fail")), (0, 0));
    let credulous = faulty("accept-all", &["--only", "trust"]);
    assert_eq!(credulous.code, 1);
    assert!(count(&credulous, "fail") >= 50);
    assert!(count(&credulous, "pass") > 0, "valid vectors still pass");
}

#[test]
fn a_rejection_counts_only_when_the_twin_is_accepted() {
    let ran = faulty(
        "reject-all",
        &["--suite", SUITE, "--only", "mine/urn/old-prefix"],
    );
    assert_eq!((ran.code, count(&ran, "inconclusive")), (3, 1));
}

#[test]
fn a_breakdown_is_an_error_and_the_run_goes_on() {
    let options = [
        "--suite",
        SUITE,
        "--only",
        "mine",
        "--only",
        "json-ld/*",
        "--timeout",
        "60",
    ];
    for (fault, cause) in [
        ("crash", "the fault `crash` struck"),
        ("garbage", "warning: bad input"),
    ] {
        let ran = faulty(fault, &options);
        assert_eq!((ran.code, count(&ran, "fail")), (3, 0), "{fault}");
        let [.., plain, old] = ran.results() else {
            panic!()
        };
        assert_eq!(
            (&plain["outcome"], &old["outcome"]),
            (&json!("pass"), &json!("error"))
        );
        assert!(old["reason"].as_str().unwrap().contains(cause), "{old}");
    }
    let ran = judge(&[
        "parser",
        "--exit-code",
        "--only",
        "manifest/field",
        "--",
        "sh",
        "-c",
        "echo oops >&2; exit 2",
    ]);
    assert_eq!((ran.code, count(&ran, "error")), (3, ran.results().len()));
    assert!(ran.stdout.contains("oops"));
}

#[test]
fn an_adapter_that_floods_or_never_answers_is_cut_off() {
    for (adapter, cause) in [
        (format!("{HELLO}; exec sleep 600"), "no answer within"),
        (format!("{HELLO}; exec cat /dev/zero"), "over 16 MiB"),
        (format!("{HELLO}; exec yes"), "not JSON"),
        (format!("{HELLO}; yes >&2; true"), "no answer within"),
        (
            format!(r#"{HELLO}; read l; echo '{{"seq":0,"verdict":"valid"}}'"#),
            "`seq` has to be",
        ),
        (
            "echo no module named ard >&2".to_owned(),
            "no module named ard",
        ),
        (
            HELLO.replace("\"protocol\":1", "\"protocol\":2"),
            "`protocol` has to be 1",
        ),
        (HELLO.replace("urn", "juggle"), "does not support"),
    ] {
        let ran = script(&adapter);
        assert!(
            ran.code == 3 && ran.stdout.contains(cause),
            "{adapter}: {}",
            ran.stdout
        );
    }
    for way in [&[][..], &["--exit-code"]] {
        let ran = judge(&[&["parser"], way, &["--", "./no-such-adapter"]].concat());
        assert!(
            ran.code == 2 && ran.stderr.contains("cannot start"),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn a_signal_ends_every_child_and_still_writes_the_record() {
    let folder = tempfile::tempdir().unwrap();
    let [pid, record] = ["pid", "record.json"].map(|name| folder.path().join(name));
    let adapter = format!(
        "{HELLO}; read l; sleep 600 & echo $! > {0}.new; mv {0}.new {0}; wait",
        pid.display()
    );
    let mut parser = command(&[
        "parser",
        "--timeout",
        "600",
        "--json",
        record.to_str().unwrap(),
        "--",
        "sh",
        "-c",
        &adapter,
    ]);
    let mut parser = parser.stdout(std::process::Stdio::null()).spawn().unwrap();
    wait_until("the adapter did not start", || pid.exists());
    assert_eq!(stop(&mut parser, Signal::TERM), Some(3));
    let record = read_json(record);
    assert_eq!(record["gaps"], json!(["the run was interrupted"]));
    assert_ends(&pid);
}

#[test]
fn the_wire_fits_its_schema_and_gives_no_answer_away() {
    let folder = tempfile::tempdir().unwrap();
    let [sent, got, pid] = ["sent", "got", "pid"].map(|name| folder.path().join(name));
    let (sent_to, got_to, pid_to) = (sent.display(), got.display(), pid.display());
    let ran = script(&format!(
        "sleep 600 & echo $! > {pid_to}; tee {sent_to} | {BINARY} adapter | tee {got_to}"
    ));
    ran.assert_code(0);
    assert_ends(&pid);
    let schema: Value =
        serde_json::from_str(include_str!("../../../suites/formats/adapter.schema.json")).unwrap();
    let [sent, got] = [sent, got].map(|path| std::fs::read_to_string(path).unwrap());
    assert!(!sent.contains("mine/") && !sent.contains("valid"), "{sent}");
    assert_eq!(sent.lines().chain(got.lines()).count(), 6);
    for line in sent.lines().chain(got.lines()) {
        assert!(
            jsonschema::is_valid(&schema, &serde_json::from_str(line).unwrap()),
            "{line}"
        );
    }
}

#[test]
fn an_outside_suite_adds_scenarios_too() {
    let reference = Reference::start(&["--fault", "page-one-too-many"]);
    let ran = judge_line(&format!(
        "registry {} --suite {SUITE} --only mine",
        reference.url
    ));
    assert_eq!(
        (ran.code, ran.breached(&["fail"])),
        (1, vec!["paging.size-honoured"])
    );
    let twice = judge_line(&format!(
        "registry {} --suite {SUITE} --suite {SUITE}",
        reference.url
    ));
    assert!(
        twice.code == 2 && twice.stderr.contains("two cases have the id"),
        "{}",
        twice.stderr
    );
}

/// Our validator, with its lines rewritten by a script of sed.
fn rewritten(flags: &[&str], fault: &str, edits: &str) -> Ran {
    let script = scripts::rewritten(fault, edits);
    judge(&[&["parser"], flags, &["--", "sh", "-c", &script]].concat())
}

const DECLINES_INVALID: &str = r#"s/"verdict":"invalid"/"verdict":"unsupported"/"#;

#[test]
fn a_parser_that_declines_what_it_should_judge_is_incomplete() {
    for only in ["manifest/field", "urn/prefix", "trust/manifest-basic"] {
        let ran = rewritten(
            &["--only", only, "--only", "urn/shape/publisher-and-name"],
            "",
            DECLINES_INVALID,
        );
        assert_eq!((ran.code, count(&ran, "fail")), (3, 0), "{}", ran.stdout);
        assert!(count(&ran, "pass") > 0 && ran.stdout.contains("--skip"));
    }
}

#[test]
fn a_parser_may_decline_what_it_cannot_be_given() {
    let flags = [
        "--only",
        "manifest/json",
        "--only",
        "manifest/root/only-entries",
    ];
    let ran = rewritten(&flags, "", DECLINES_INVALID);
    ran.assert_code(0);
    assert!(count(&ran, "skipped") > 0);

    // A verifier that knows none of our schemes is no verifier that we have seen at work.
    let flags = [
        "--only",
        "trust/did-web-v1",
        "--only",
        "urn/shape/publisher-and-name",
    ];
    let ran = rewritten(
        &flags,
        "",
        r#"/segments/!s/"verdict":"[a-z]*"/"verdict":"unsupported"/"#,
    );
    assert_eq!((ran.code, count(&ran, "inconclusive")), (3, 0));
    ran.assert_says("declined every vector");
}

/// Our validator, which lists one operation and declines every request that `kept` does not match.
fn answering_only(operation: &str, kept: &str, flags: &[&str]) -> Ran {
    let edits = format!(
        r#"s/"operations":[^]]*/"operations":["{operation}"/; /{kept}/!s/"verdict":"[a-z]*"/"verdict":"unsupported"/"#
    );
    rewritten(flags, "", &edits)
}

#[test]
fn a_parser_that_answers_once_is_incomplete() {
    for (operation, only) in [
        ("manifest", "manifest/root"),
        ("urn", "urn/shape"),
        ("verify", "trust/whole-entry"),
    ] {
        let ran = answering_only(operation, r#""seq":1[,}]"#, &["--only", only]);
        assert_eq!((ran.code, count(&ran, "fail")), (3, 0), "{}", ran.stdout);
        ran.assert_gap("answer `valid` or `invalid`");
    }
}

#[test]
fn a_verifier_may_decline_a_scheme_or_an_algorithm_but_has_to_refuse_a_forgery() {
    let only =
        |ids: [&'static str; 3]| Vec::from_iter(ids.into_iter().flat_map(|id| ["--only", id]));
    let flags = only([
        "trust/alg/es256",
        "trust/alg/eddsa",
        "trust/alg/es256-tampered",
    ]);
    let whole = rewritten(&flags, "", "");
    let order = Vec::from_iter(whole.results().iter().map(|it| it["id"].as_str().unwrap()));
    assert_eq!(
        order,
        [
            "trust/alg/eddsa",
            "trust/alg/es256",
            "trust/alg/es256-tampered"
        ]
    );

    let one_algorithm = answering_only("verify", r#""seq":[23][,}]"#, &flags);
    assert_eq!(
        (one_algorithm.code, count(&one_algorithm, "skipped")),
        (0, 1)
    );
    let no_forgery = answering_only("verify", r#""seq":1[,}]"#, &flags);
    no_forgery.assert_code(3);
    no_forgery.assert_gap("not seen to refuse a forgery");
}

#[test]
fn the_role_of_consumer_lets_no_verifier_accept_a_forgery() {
    let flags = ["--only", "trust/manifest-basic"];
    let ran = rewritten(&flags, "--fault accept-all", "s/validator/consumer/");
    ran.assert_code(1);
    assert!(ran.breached(&["fail"]).contains(&"sig.reject-tampered"));
}

#[test]
fn a_breakdown_on_a_twin_outside_the_run_is_a_gap() {
    let flags = [
        "--spec",
        "0.91",
        "--suite",
        SUITE,
        "--only",
        "mine/urn/old-prefix",
        "--only",
        "urn/shape/publisher-and-name",
    ];
    let ran = rewritten(&flags, "", r#"/"mine.example"/s/^{/{"error":"boom",/"#);
    assert_eq!((ran.code, count(&ran, "pass")), (3, 1), "{}", ran.stdout);
    assert!(ran.stdout.contains("mine/urn/plain got no answer"));
}

#[test]
fn no_argument_of_a_command_is_kept() {
    let flags = [
        "parser",
        "--exit-code",
        "--only",
        "manifest/root",
        "-v",
        "--",
    ];
    let ran = judge(
        &[
            &flags[..],
            &["/usr/bin/true", "sesame", "https://kim:pw@a.example", "{}"],
        ]
        .concat(),
    );
    assert_eq!(ran.record["target"], "true");
    for text in [ran.record.to_string(), ran.stdout, ran.stderr] {
        assert!(!text.contains("sesame") && !text.contains("kim:"), "{text}");
    }
}

#[test]
fn a_suite_for_another_edition_is_a_gap() {
    for (edition, code) in [("0.91", 0), ("0.91-kind", 0), ("0.9", 3)] {
        let flags = ["parser", "--suite", SUITE, "--spec", edition];
        let ran = judge(&[&flags[..], &["--", BINARY, "adapter"]].concat());
        assert_eq!(ran.code, code, "{}", ran.stdout);
        assert_eq!(ran.stdout.contains("pass --spec 0.91"), code == 3);
    }
}
