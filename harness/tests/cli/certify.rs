//! `certify`, and what `verify`, `report` and `diff` make of a certificate.

use serde_json::{Value, json};

use crate::auditor::Auditor;
use crate::support::{BINARY, Reference, read_json};

pub const CERTIFY: &str =
    "certify --vendor Harbour --product Tides --product-version 2.1 --sign key.pem --json c.json";
pub const VERIFY: &str = "verify c.json --key public.pem";
const GREEN: &str = "#17743f";

/// Holds the signed records `good` and `bad`, of the two manifests.
pub fn with_records() -> Auditor {
    let auditor = Auditor::new();
    auditor.expect(0, "manifest good.json --json good --sign key.pem");
    auditor.expect(1, "manifest bad.json --json bad --sign key.pem");
    auditor
}

pub fn sha256(text: &str) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, text.as_bytes());
    let hex = digest.as_ref().iter().map(|byte| format!("{byte:02x}"));
    format!("sha256:{}", String::from_iter(hex))
}

fn assert_fits_schema(certificate: &Value) {
    let options = jsonschema::options().should_validate_formats(true);
    let schema = options.build(&read_json("reports/certificate.schema.json"));
    schema.unwrap().validate(certificate).unwrap();
}

#[test]
fn three_roles_are_certified_and_a_second_party_verifies_them() {
    let (auditor, reference) = (with_records(), Reference::start(&[]));
    auditor.expect(0, &format!("registry {} --json registry", reference.url));
    auditor.expect(0, &format!("client --json client -- {BINARY} adapter"));
    let files = "--html c.html --badge c.svg --attestation a --attestation-uri https://h.example/c";
    let who = "--auditor <i>Audit --independent";
    auditor.expect(0, &format!("{CERTIFY} registry good client {who} {files}"));
    let (certificate, digest) = (auditor.json("c.json"), sha256(&auditor.read("c.json")));
    assert_fits_schema(&certificate);
    assert_eq!(certificate["records"][1], auditor.read("good"));
    let (page, attestation) = (auditor.read("c.html"), auditor.json("a"));
    let key = certificate["summary"]["runs"][1]["signedBy"]
        .as_str()
        .unwrap();
    for words in [
        "<h1>Conformant<",
        key,
        &digest,
        &sha256(&auditor.read("client")),
    ] {
        assert!(page.contains(words), "{words}");
    }
    assert!(!page.contains("<i>") && auditor.read("c.svg").contains(GREEN));
    let kind = "ard-conformance-certificate-v1:0.91-kind:manifest+black-box+client:conformant";
    assert_eq!(
        [&attestation["type"], &attestation["digest"]],
        [kind, &digest]
    );
    auditor.expect(0, "report c.json --html again.html");
    assert_eq!(auditor.read("again.html"), page);

    let reader = Auditor::new();
    for name in ["c.json", "public.pem"] {
        reader.write(name, auditor.read(name));
    }
    let expected = "--expect-verdict conformant --max-age 1 --require explore --expect-target";
    let line = format!("{VERIFY} {expected} {}", reference.url);
    drop(reference);
    let ran = reader.expect(0, &line);
    for words in ["\nGENUINE: ", "independent", key, &digest] {
        ran.assert_says(words);
    }
}

#[test]
fn a_feature_is_shown_only_if_every_run_of_the_registry_showed_it() {
    let (auditor, reference) = (Auditor::new(), Reference::start(&[]));
    auditor.expect(0, &format!("registry {} --json all", reference.url));
    let narrow = "--only search/paging --json some";
    auditor.expect(0, &format!("registry {} {narrow}", reference.url));
    auditor.expect(0, &format!("{CERTIFY} all some"));
    let summary = &auditor.json("c.json")["summary"];
    let features = summary["features"].as_array().unwrap();
    assert!(features.contains(&json!({"name": "search", "state": "shown"})));
    assert!(features.contains(&json!({"name": "explore", "state": "not-shown"})));
    let ran = auditor.expect(1, &format!("{VERIFY} --require search,explore"));
    ran.assert_says(
        "Unmet: --require explore: the feature is marked not shown\nNOT AS EXPECTED: 1 ",
    );
}

#[test]
fn it_is_never_greener_than_its_worst_record() {
    let auditor = with_records();
    auditor.expect(1, "manifest bad.json --write-baseline known");
    for (run, verdict, reservation, words) in [
        ("bad.json", "not-conformant", None, "not conformant"),
        ("good.json --max-size 0", "incomplete", None, "incomplete"),
        (
            "good.json --skip manifest/urn.*",
            "conformant",
            Some("partial"),
            "partly tested",
        ),
        (
            "good.json --spec 0.91",
            "conformant",
            Some("mixed-editions"),
            "with reservations",
        ),
        (
            "bad.json --baseline known",
            "not-conformant",
            Some("waivers"),
            " waived",
        ),
    ] {
        auditor.run(&format!("manifest {run} --json other --sign key.pem"));
        auditor.expect(0, &format!("{CERTIFY} good other --badge b"));
        let (summary, badge) = (&auditor.json("c.json")["summary"], auditor.read("b"));
        assert_eq!(summary["verdict"], verdict, "{run}");
        let reservations = summary["reservations"].as_array().unwrap();
        assert!(
            reservation.is_none_or(|it| reservations.contains(&json!(it))),
            "{run}"
        );
        assert!(badge.contains(words) && !badge.contains(GREEN), "{badge}");
    }
}

#[test]
fn a_record_without_its_evidence_leaves_the_certificate_unconfirmed() {
    let auditor = with_records();
    auditor.expect(0, "manifest good.json --json bare");
    let ran = auditor.expect(0, &format!("{CERTIFY} good bare --badge b"));
    assert!(
        ran.stderr.contains("bare is not confirmed"),
        "{}",
        ran.stderr
    );
    assert!(!auditor.read("b").contains(GREEN));
    auditor.expect(3, VERIFY).assert_says("\nNOT CONFIRMED");
    auditor.expect(1, &format!("{VERIFY} --require-replay"));
    auditor.expect(0, &format!("{VERIFY} --trust-signer"));
    let mut forged = auditor.json("c.json");
    forged["summary"]["reservations"] = json!([]);
    forged["summary"]["runs"][1]["reservations"] = json!([]);
    auditor.sign("c.json", forged.clone());
    auditor.expect(1, VERIFY).assert_says("unconfirmed");
    // Another release might have confirmed it, but this one does not take its word.
    forged["tool"]["version"] = json!("9.9.9");
    auditor.sign("c.json", forged);
    auditor.expect(3, VERIFY);
    auditor.expect(0, "report c.json --badge b");
    assert!(!auditor.read("b").contains(GREEN));
}

/// A record whose failures are passes, so that only its evidence tells.
fn whitewashed(mut record: Value) -> Value {
    record.as_object_mut().unwrap().remove("signature");
    record["verdict"] = json!("conformant");
    let cases = record["results"].as_array_mut().unwrap().iter_mut();
    for case in cases.filter(|it| it["outcome"] == "fail") {
        (case["outcome"], case["findings"]) = (json!("pass"), json!([]));
    }
    record
}

#[test]
fn an_edit_is_caught_even_when_it_is_signed_afresh() {
    let auditor = with_records();
    auditor.expect(0, &format!("{CERTIFY} good bad"));
    let (honest, clean) = (
        auditor.json("c.json"),
        whitewashed(auditor.json("bad")).to_string(),
    );
    let whitewash = |it: &mut Value| {
        it["records"][1] = json!(clean);
        it["summary"]["verdict"] = json!("conformant");
        let run = &mut it["summary"]["runs"][1];
        (run["verdict"], run["digest"]) = (json!("conformant"), json!(sha256(&clean)));
        run.as_object_mut().unwrap().remove("signedBy");
    };
    let renamed = auditor.read("good").replace("good.json", "best.json");
    let shown = json!([{"name": "explore", "state": "shown"}]);
    type Edit<'a> = &'a dyn Fn(&mut Value);
    let edits: [(Edit, &str); 10] = [
        (&whitewash, "record 2: its evidence contradicts it"),
        (
            &|it| it["records"][0] = json!(renamed),
            "record 1: its signature is broken",
        ),
        (
            &|it| it["summary"]["verdict"] = json!("conformant"),
            "summary/verdict",
        ),
        (
            &|it| it["summary"]["features"] = shown.clone(),
            "summary/features",
        ),
        (
            &|it| it["summary"]["runs"][0]["role"] = json!("registry"),
            "runs/0/role",
        ),
        (
            &|it| it["records"] = json!([it["records"][0]]),
            "lists 2, but",
        ),
        (&|it| it["records"] = json!([]), "no record"),
        (
            &|it| it["records"].as_array_mut().unwrap().swap(0, 1),
            "runs/0/digest",
        ),
        (&|it| it["records"][1] = it["records"][0].clone(), "twice"),
        (&|it| it["independent"] = json!(true), "no auditor"),
    ];
    for (edit, cause) in edits {
        let mut forged = honest.clone();
        edit(&mut forged);
        auditor.write("c.json", forged.to_string());
        auditor
            .expect(1, VERIFY)
            .assert_says("changed after it was signed");
        auditor.refused("report c.json", "signature is broken");
        auditor.sign("c.json", forged);
        let ran = auditor.expect(1, VERIFY);
        ran.assert_says(cause);
        ran.assert_says("\nNOT GENUINE");
        auditor.refused("report c.json --html c.html", "not genuine");
    }
}

#[test]
fn it_expires_counting_from_the_oldest_run() {
    let auditor = with_records();
    let mut old = auditor.json("bad");
    old["startedAt"] = json!("2020-01-01T10:00:00Z");
    auditor.sign("old", old.clone());
    auditor.refused(&format!("{CERTIFY} good old"), "expired on 2020-12-31");
    auditor.refused(
        &format!("{CERTIFY} good --expires 2021-01-01"),
        "expired on",
    );
    auditor.refused(
        &format!("{CERTIFY} good --expires 2999-02-30"),
        "YYYY-MM-DD",
    );
    auditor.expect(0, &format!("{CERTIFY} good old --expires 36525"));
    let mut certificate = auditor.json("c.json");
    assert_eq!(certificate["expiresAt"], "2120-01-02T23:59:59Z");
    auditor
        .expect(1, &format!("{VERIFY} --max-age 30"))
        .assert_says("2020-01-01");
    certificate["expiresAt"] = json!("2021-01-01T23:59:59Z");
    auditor.sign("c.json", certificate);
    let ran = auditor.expect(1, &format!("{VERIFY} --trust-signer"));
    assert!(
        ran.stdout
            .ends_with("EXPIRED: the certificate ran out on 2021-01-01\n")
    );
    auditor.refused("report c.json --badge b", "expired on 2021-01-01");
    old["startedAt"] = json!("2999-01-01T10:00:00Z");
    auditor.sign("old", old);
    auditor.refused(&format!("{CERTIFY} old"), "in the future");
}

#[test]
fn what_certifies_nothing_is_refused_and_no_input_is_replaced() {
    let auditor = with_records();
    auditor.write("forged", whitewashed(auditor.json("bad")).to_string());
    auditor.write("copy", auditor.json("good").to_string());
    for profile in ["demo", "spec", "fuzz-registry", "fuzz-parser"] {
        let stored = format!("harness/tests/data/records-1/{profile}.json");
        auditor.write(profile, std::fs::read(stored).unwrap());
    }
    for (rest, cause) in [
        ("forged", "evidence contradicts it"),
        ("copy", "given twice"),
        ("demo", "no product"),
        ("spec", "no product"),
        ("fuzz-registry", "a fuzz run"),
        ("fuzz-parser", "a fuzz run"),
        ("good.json", "not a run record"),
        ("--independent", "--auditor"),
        ("--auditor=", "one line"),
        ("c.json", "an input"),
        ("--html key.pem", "an input"),
        ("--badge c.json", "two reports"),
        ("--html .", "a folder"),
    ] {
        auditor.refused(&format!("{CERTIFY} good {rest}"), cause);
        assert!(!auditor.path().join("c.json").exists(), "{rest}");
    }
}

#[test]
fn other_commands_say_what_a_certificate_is() {
    let auditor = with_records();
    let config = "json = 'run.json'\n[certify]\nruns = ['good']\nvendor = 'V'\nproduct = 'P'\n\
        product-version = '1'\nexpires = 30\nsign = 'key.pem'\njson = 'made'";
    auditor.write("ard.toml", config);
    auditor.expect(0, "certify --config ard.toml");
    auditor
        .expect(0, "report made")
        .assert_says("Certificate of P 1, by V");
    let nested = format!("{CERTIFY} made");
    for line in [
        "diff made good",
        "report made good",
        "report made --junit j",
        &nested,
    ] {
        auditor.refused(line, "is a certificate");
    }
    auditor.refused("report good bad --badge b", "`certify`");
    auditor.refused("report good bad --sign key.pem --json j", "`certify`");
}

#[test]
fn the_stored_certificate_opens_whole() {
    let auditor = Auditor::new();
    for (name, stored) in [("c.json", "certificate.json"), ("public.pem", "public.pem")] {
        let stored = format!("harness/tests/data/certificate-1/{stored}");
        auditor.write(name, std::fs::read(stored).unwrap());
    }
    let mut certificate = auditor.json("c.json");
    assert_fits_schema(&certificate);
    // Its parser's record keeps no evidence.
    auditor.expect(3, VERIFY);
    let ran = auditor.expect(0, &format!("{VERIFY} --trust-signer"));
    ran.assert_says("manifest + parser, independent");
    // As `openssl pkey -pubin -outform der | openssl dgst -sha256 -binary | base64` gives it.
    ran.assert_says("Key fingerprint: SHA256:F3THnU6o/sBj3mcElBJacRC5afX6znZDJu5R+zJV7g8\n");
    auditor.expect(0, "report c.json --html c.html");

    let later = Auditor::new();
    certificate["format"] = json!(2);
    later.sign("c.json", certificate);
    later
        .expect(1, VERIFY)
        .assert_says("NOT CONFIRMED: its format is 2");
}
