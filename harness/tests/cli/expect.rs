//! What the reader tells `verify` to expect of a record.

use serde_json::json;

use crate::auditor::Auditor;
use crate::certify::{sha256, with_records};
use crate::stub::{Stub, response};

const VERIFY: &str = "verify good --key public.pem";

#[test]
fn every_unmet_expectation_is_named_and_nothing_reads_as_an_acceptance() {
    let auditor = with_records();
    let met = "--expect-target good.json --expect-verdict conformant --max-age 1";
    let ran = auditor.expect(0, &format!("{VERIFY} {met}"));
    ran.assert_says(&format!("File digest: {}\n", sha256(&auditor.read("good"))));
    let mut record = auditor.json("good");
    let unmet = "--expect-target good.json/ --expect-verdict incomplete --max-age 9 --require list";
    for (start, why) in [
        ("2020-01-01T00:00:00Z", "started on 2020-01-01"),
        ("2999-01-01T00:00:00Z", "in the future"),
        ("today", "not a time"),
    ] {
        record["startedAt"] = json!(start);
        auditor.sign("good", record.clone());
        let ran = auditor.expect(1, &format!("{VERIFY} {unmet}"));
        for flag in unmet.split(' ').step_by(2) {
            ran.assert_says(&format!("\nUnmet: {flag} "));
        }
        ran.assert_says(why);
        assert!(
            ran.stdout
                .ends_with("\nNOT AS EXPECTED: 4 unmet expectations\n")
        );
        assert!(!ran.stdout.contains("GENUINE"));
    }
    auditor.refused(
        &format!("{VERIFY} --expect-verdict green"),
        "not-conformant",
    );
}

#[test]
fn neither_a_partial_run_nor_the_signers_word_gets_round_an_expectation() {
    let auditor = Auditor::new();
    auditor.expect(0, "manifest good.json --only manifest/urn.* --json run");
    auditor.expect(0, "report run --json good --sign key.pem");
    auditor.expect(3, &format!("{VERIFY} --max-age 1"));
    for trust in ["", "--trust-signer"] {
        let ran = auditor.expect(1, &format!("{VERIFY} --expect-verdict conformant {trust}"));
        ran.assert_says("left cases out\nNOT AS EXPECTED");
    }
}

#[test]
fn the_signature_covers_the_target_and_the_start() {
    let auditor = with_records();
    let record = auditor.json("good");
    for (member, value) in [
        ("target", "other.json"),
        ("startedAt", "2020-01-01T00:00:00Z"),
    ] {
        let mut edited = record.clone();
        edited[member] = json!(value);
        auditor.write("good", edited.to_string());
        auditor
            .expect(1, VERIFY)
            .assert_says("changed after it was signed");
    }
}

#[test]
fn targets_are_compared_as_urls() {
    let stub = Stub::answering(|_| response(200, "", r#"{"entries": []}"#));
    let auditor = Auditor::new();
    auditor.run(&format!("manifest {} --json run", stub.url));
    let mut record = auditor.json("run");
    // Another release's record may differ from its replay, so the address can be any.
    record["tool"]["version"] = json!("0.0.1");
    record["target"] = json!("https://harbour.example/api/");
    auditor.sign("good", record);
    for (code, url) in [
        (0, "https://harbour.example/api"),
        (0, "HTTPS://Harbour.Example:443/api/"),
        (1, "http://harbour.example/api"),
        (1, "https://harbour.example:8443/api"),
        (1, "https://harbour.example/API"),
        (1, "https://harbour.example/"),
        (1, "https://harbour.example/api?tenant=2"),
        (1, "harbour.example/api"),
    ] {
        auditor.expect(
            code,
            &format!("{VERIFY} --trust-signer --expect-target {url}"),
        );
    }
}
