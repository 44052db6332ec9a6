//! `client`, against the reference client, its faults, and adapters that cheat or break.

use crate::scripts;
use crate::support::{BINARY, EDITIONS, Ran, judge, printed, read_all};

fn reference(flags: &[&str], adapter_flags: &[&str]) -> Ran {
    judge(
        &[
            &["client"],
            flags,
            &["--", BINARY, "adapter"],
            adapter_flags,
        ]
        .concat(),
    )
}

/// An adapter that gives every input the same reply, and requests nothing.
fn canned(flags: &[&str], operations: &str, reply: &str) -> Ran {
    let script = scripts::canned(operations, reply);
    judge(&[&["client"], flags, &["--", "sh", "-c", &script]].concat())
}

#[test]
fn the_reference_passes_every_listed_case_of_every_edition() {
    for edition in EDITIONS {
        let ran = reference(&["--spec", edition], &[]);
        ran.assert_code(0);
        assert_eq!(ran.record["profile"], "client");
        assert_eq!(ran.breached(&["fail", "warn", "note"]), [""; 0]);
        for case in ran.results() {
            assert_eq!(case["outcome"], "pass", "{case}");
        }
        let listed = printed(&["list", "cases", "--spec", edition]);
        let listed = listed.lines().filter(|row| row.starts_with("client/"));
        assert_eq!(listed.count(), ran.results().len());
    }
}

#[test]
fn each_fault_shows_under_its_requirement() {
    #[rustfmt::skip]
    let faults = [
        ("skips-well-known", "0.91", "resolve", "consumer.fetch-well-known", "fail"),
        ("skips-legacy", "0.9", "resolve", "consumer.fetch-legacy-v09", "warn"),
        ("ignores-links", "0.91", "resolve", "consumer.honour-link", "fail"),
        ("literal-links", "0.91", "resolve", "consumer.link-html-rules", "warn"),
        ("lower-case-links", "0.9", "resolve", "consumer.link-html-rules", "warn"),
        ("legacy-loses-entries", "0.91", "resolve", "consumer.legacy-equivalent", "warn"),
        ("refuses-redirects", "0.91", "resolve", "consumer.follows-redirect", "warn"),
        ("all-or-nothing", "0.91", "resolve", "consumer.keeps-good-entries", "warn"),
        ("drops-extra-terms", "0.91", "resolve", "entry.extra-terms-preserved", "warn"),
        ("merges-case-twins", "0.91-kind", "resolve", "urn.kind.consumer-comparison", "warn"),
        ("merges-escaped-twins", "0.91-kind", "resolve", "urn.kind.consumer-comparison", "warn"),
        ("merges-kinds", "0.91-kind", "resolve", "urn.kind.consumer-comparison", "warn"),
        ("drops-base-segment", "0.91", "browse", "consumer.registry-base", "fail"),
        ("doubles-slash", "0.91", "browse", "consumer.registry-base", "warn"),
        ("extra-request-member", "0.91", "browse", "consumer.request-valid", "fail"),
        ("needs-display-name", "0.91", "browse", "consumer.sparse-results", "fail"),
        ("escapes-token", "0.91", "browse", "consumer.token-echoed", "fail"),
        ("drops-token", "0.91", "browse", "consumer.token-echoed", "fail"),
        ("appends-to-referral", "0.91", "browse", "federation.referral-as-is", "fail"),
    ];
    for (fault, edition, operation, requirement, severity) in faults {
        let only = format!("client/{operation}");
        let flags = ["--spec", edition, "--only", &only];
        let ran = reference(&flags, &["--client-fault", fault]);
        assert_eq!(ran.breached(&[severity]), [requirement], "{fault}");
        assert_eq!(ran.code, i32::from(severity == "fail"), "{fault}");
    }
}

#[test]
fn a_client_that_leaves_the_old_path_alone_is_not_blamed() {
    let flags = ["--strict", "--only", "client/resolve"];
    let ran = reference(&flags, &["--client-fault", "skips-legacy"]);
    ran.assert_code(0);
    assert_eq!(ran.breached(&["note"]), ["consumer.legacy-optional"]);
}

#[test]
fn before_091_a_client_need_not_follow_links() {
    let flags = ["--strict", "--spec", "0.9", "--only", "client/resolve"];
    let ran = reference(&flags, &["--client-fault", "ignores-links"]);
    ran.assert_code(0);
    let mut reasons = ran.results().iter().filter_map(|it| it["reason"].as_str());
    assert!(reasons.any(|it| it.contains("and need not")));
}

#[test]
fn the_right_answer_without_a_request_fails() {
    let mut entries = Vec::new();
    for vector in read_all("vectors/discovery", "vectors") {
        let due = vector["client"]["entries"].as_array().into_iter().flatten();
        entries.extend(due.map(|urn| format!(r#"{{"identifier":{urn}}}"#)));
    }
    let reply = format!(
        r#""verdict":"valid","parsed":{{"entries":[{}],"results":[{}]}}"#,
        entries.join(","),
        r#"{"identifier":"urn:air:harbour.example:tides-0"}"#
    );
    let ran = canned(&[], r#""resolve","browse""#, &reply);
    let failed = [
        "consumer.fetch-well-known",
        "consumer.honour-link",
        "consumer.registry-base",
    ];
    assert_eq!((ran.code, ran.breached(&["fail"])), (1, failed.to_vec()));
}

#[test]
fn a_client_that_shows_nothing_is_incomplete() {
    for (operations, reply, cause) in [
        (r#""urn""#, r#""verdict":"valid""#, "neither `resolve`"),
        (r#""browse""#, r#""verdict":"valid""#, "parsed.results"),
        (r#""browse""#, r#""error":"boom""#, "boom"),
        (r#""resolve""#, r#""verdict":"invalid""#, "SSL_CERT_FILE"),
        (r#""resolve""#, r#""verdict":"unsupported""#, "declined"),
    ] {
        let ran = canned(&[], operations, reply);
        ran.assert_code(3);
        assert!(ran.record.to_string().contains(cause), "{}", ran.stdout);
    }
}

/// The reference client, with `unsupported` for each answer that matches a pattern of sed.
fn declining(flags: &[&str], pattern: &str) -> Ran {
    let edit = format!(r#"/{pattern}/s/"verdict":"valid"/"verdict":"unsupported"/"#);
    let script = scripts::rewritten("", &edit);
    judge(&[&["client"], flags, &["--", "sh", "-c", &script]].concat())
}

#[test]
fn a_client_may_decline_only_a_feature_that_it_need_not_have() {
    let resolve = declining(&[], r#""entries":"#);
    resolve.assert_code(3);
    resolve.assert_says("--skip");
    // Only a client that has paged returns this result, so it was given the input after all.
    assert_eq!(declining(&["--only", "client/browse"], "tides-1").code, 3);

    let declined = |edition, only| {
        let flags = ["--spec", edition, "--only", only];
        let ran = canned(
            &flags,
            r#""resolve","browse""#,
            r#""verdict":"unsupported""#,
        );
        let outcomes = ran.results().iter().map(|case| case["outcome"].as_str());
        let mut outcomes = Vec::from_iter(outcomes.flatten().map(str::to_owned));
        outcomes.sort();
        outcomes.dedup();
        outcomes.join(" ")
    };
    assert_eq!(declined("0.91", "client/browse/token"), "skipped");
    assert_eq!(declined("0.91", "client/browse/referral"), "skipped");
    assert_eq!(declined("0.91", "client/browse/base"), "inconclusive");
    // Following a plain link is a MUST from 0.91 on.
    assert_eq!(
        declined("0.9", "client/resolve/legacy/v09-link-html"),
        "skipped"
    );
    assert_eq!(
        declined("0.91", "client/resolve/link"),
        "inconclusive skipped"
    );
}

#[test]
fn a_client_that_answers_once_is_incomplete() {
    let edit = r#"/"seq":1[,}]/!s/"verdict":"[a-z]*"/"verdict":"unsupported"/"#;
    let script = scripts::rewritten("", edit);
    let ran = judge(&["client", "--", "sh", "-c", &script]);
    assert_eq!(
        (ran.code, &ran.results()[0]["outcome"]),
        (3, &"pass".into())
    );
    ran.assert_gap("answer `valid` or `invalid`");
}

#[test]
fn requests_past_what_we_read_leave_the_run_incomplete() {
    let script = format!(
        r#"read -r line; echo "$line" | {BINARY} adapter
        read -r line; yes "$line" | head -n 70 | {BINARY} adapter | tail -n 1"#
    );
    let flags = [
        "--timeout",
        "600",
        "--only",
        "client/browse/request/first-page",
    ];
    let ran = judge(&[&["client"], &flags[..], &["--", "sh", "-c", &script]].concat());
    ran.assert_code(3);
    ran.assert_says("64 requests or more");
}
