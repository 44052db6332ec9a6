//! `--sign`, and the signature check of `verify`.

use serde_json::{Value, json};

use crate::auditor::Auditor;
use crate::record::faults;
use crate::stub::Stub;
use crate::support::Reference;

const SIGN: &str = "--json r.json --sign key.pem";
const VERIFY: &str = "verify r.json --key public.pem";

/// An auditor whose `r.json` is a signed record of a failed run.
fn signed() -> Auditor {
    let auditor = Auditor::new();
    let line = format!("manifest bad.json --rng-seed {} {SIGN}", u64::MAX);
    auditor.expect(1, &line);
    auditor
}

fn assert_forged(auditor: &Auditor, record: &str, cause: &str) {
    auditor.write("r.json", record);
    let said = auditor.expect(1, VERIFY).stdout;
    assert!(said.starts_with("NOT GENUINE"), "{said}");
    assert!(said.contains(cause), "{cause}: {said}");
}

#[test]
fn a_record_is_genuine_whatever_its_verdict_and_layout() {
    let auditor = signed();
    let (text, record) = (auditor.read("r.json"), auditor.json("r.json"));
    assert_eq!(faults(&record), [""; 0]);
    assert_eq!(record["seed"], "18446744073709551615");
    let layouts = [
        record.to_string(),
        format!("\u{feff}{}\r\n\r\n", text.replace('\n', "\r\n")),
        text.replace('é', "\\u00e9").replace('/', "\\/"),
        text.replacen("\"format\": 1", "\"format\": 1.0", 1),
    ];
    assert!(!layouts.contains(&text));
    for layout in [text].into_iter().chain(layouts) {
        auditor.write("r.json", layout);
        assert!(auditor.expect(0, VERIFY).stdout.contains("not conformant"));
    }
}

#[test]
fn any_edit_is_caught() {
    let auditor = signed();
    let (text, record) = (auditor.read("r.json"), auditor.json("r.json"));
    type Edit = fn(&mut Value);
    let edits: [(Edit, &str); 11] = [
        (|it| it["verdict"] = json!("conformant"), "changed"),
        (|it| it["seed"] = json!("18446744073709551614"), "changed"),
        (|it| it["certifiedBy"] = json!("ARD"), "changed"),
        (|it| it["results"][0]["signature"] = json!(""), "changed"),
        (|it| it["baseline"] = Value::Null, "changed"),
        (|it| it["signature"]["value"] = json!(""), "changed"),
        (|it| it["signature"]["value"] = json!("?"), "malformed"),
        (|it| it["signature"]["by"] = json!("ARD"), "malformed"),
        (|it| it["signature"] = json!("yes"), "malformed"),
        (|it| it["signature"]["algorithm"] = json!("none"), "none"),
        (|it| it["signature"]["key"] = json!(""), "another key"),
    ];
    for (edit, cause) in edits {
        let mut edited = record.clone();
        edit(&mut edited);
        assert_forged(&auditor, &edited.to_string(), cause);
    }
    // The last of each pair is the signed one, and some readers take the first.
    let twice = text.replacen('{', r#"{"verdict":"conformant","#, 1);
    assert_forged(&auditor, &twice, "/verdict is repeated");
    let twice = text.replacen(r#""tool": {"#, r#""tool": {"n\u0061me":"x","#, 1);
    assert_forged(&auditor, &twice, "/tool/name is repeated");
    assert_forged(&auditor, text.trim_end().trim_end_matches('}'), "not JSON");
    assert_forged(&auditor, "", "not JSON");
    assert_forged(&auditor, "[]", "not a run record");
    auditor.expect(1, "manifest bad.json --json r.json");
    assert_forged(&auditor, &auditor.read("r.json"), "not signed");
}

#[test]
fn the_wrong_key_is_refused_even_when_the_record_names_it() {
    let auditor = signed();
    let other = Auditor::new();
    assert_forged(&other, &auditor.read("r.json"), "another key");
    let mut record = auditor.json("r.json");
    record["signature"]["key"] = json!(other.read("public.pem").lines().nth(1));
    assert_forged(&other, &record.to_string(), "changed");
}

#[test]
fn a_bad_key_stops_the_run_before_any_request() {
    let (auditor, stub) = (Auditor::new(), Stub::answering(|_| Vec::new()));
    let key = auditor.read("key.pem");
    let secret = key.lines().nth(1).unwrap();
    let p256 = rcgen::KeyPair::generate().unwrap();
    let line = format!("registry {} --json r.json --sign odd.pem", stub.url);
    auditor.refused(&line, "No such file");
    for (content, cause) in [
        (auditor.read("public.pem"), "a public key"),
        (key.replace("PRIVATE", "ENCRYPTED PRIVATE"), "encrypted"),
        (key.replace("PRIVATE", "OPENSSH PRIVATE"), "OPENSSH"),
        (p256.serialize_pem(), "not an Ed25519 key"),
        (key.replace(secret, &secret[..60]), "damaged"),
        (key.replace(secret, &format!("!{secret}")), "base64"),
        (key.replace("-----END", ""), "cut short"),
        (key.replace('\n', " "), "line breaks"),
        (key.repeat(2), "2 keys"),
        (secret.to_owned(), "no PEM"),
        (" ".repeat(2 << 20), "over 1 MiB"),
    ] {
        auditor.write("odd.pem", content);
        assert!(!auditor.refused(&line, cause).contains(&secret[24..60]));
    }
    auditor.refused(&format!("registry {} --sign key.pem", stub.url), "--json");
    assert!(stub.seen().is_empty());
}

#[test]
fn an_unreadable_key_or_record_is_no_judgement() {
    let auditor = signed();
    let p256 = rcgen::KeyPair::generate().unwrap();
    auditor.write("p256.pem", p256.public_key_pem());
    auditor.refused("verify r.json --key p256.pem", "not an Ed25519 key");
    auditor.refused("verify r.json --key key.pem", "-pubout");
    auditor.refused("verify r.json --key none.pem", "none.pem");
    auditor.refused("verify none.json --key public.pem", "none.json");
}

#[test]
fn a_key_works_however_it_was_saved() {
    let auditor = Auditor::new();
    for name in ["key.pem", "public.pem"] {
        let pem = auditor.read(name).replace('\n', " \r\n\r\n  ");
        auditor.write(name, format!("\u{feff}{pem}"));
    }
    auditor.expect(1, &format!("manifest bad.json {SIGN}"));
    auditor.expect(0, VERIFY);
}

#[test]
fn a_stored_record_is_signed_whole_and_its_old_signature_replaced() {
    let (earlier, auditor) = (signed(), Auditor::new());
    let mut record = earlier.json("r.json");
    record["fromALaterVersion"] = json!([1]);
    earlier.sign("r.json", record.clone());
    auditor.write("old.json", earlier.read("r.json"));
    auditor.expect(0, &format!("report old.json {SIGN}"));
    auditor.expect(0, VERIFY);
    record["signature"] = auditor.json("r.json")["signature"].take();
    assert_eq!(auditor.json("r.json"), record);
    auditor.refused(&format!("report old.json r.json {SIGN}"), "one record");
    auditor.refused("report old.json --sign key.pem", "--json");
}

#[test]
fn the_stored_signed_record_keeps_its_signature_but_has_no_evidence() {
    let auditor = Auditor::new();
    auditor.write("r.json", include_str!("../data/signed-1/record.json"));
    auditor.write("public.pem", include_str!("../data/signed-1/public.pem"));
    let said = auditor.expect(3, VERIFY).stdout;
    assert!(said.starts_with("Signature: good"), "{said}");
    auditor.expect(0, &format!("{VERIFY} --trust-signer"));
}

/// Each was signed by release 0.1.0, and only the manifest's keeps its evidence.
#[test]
fn stored_records_of_other_profiles_render_and_are_never_called_forged() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/harness/tests/data/records-1");
    let stored = |name: &str| std::fs::read(format!("{folder}/{name}")).unwrap();
    let auditor = Auditor::new();
    auditor.write("theirs.pem", stored("public.pem"));
    let others = [
        "parser",
        "client",
        "spec",
        "demo",
        "fuzz-parser",
        "fuzz-registry",
    ];
    for (profile, code) in [("manifest", 0)]
        .into_iter()
        .chain(others.map(|it| (it, 3)))
    {
        auditor.write("old.json", stored(&format!("{profile}.json")));
        auditor.expect(code, "verify old.json --key theirs.pem");
        auditor.expect(0, "verify old.json --key theirs.pem --trust-signer");
        auditor.expect(0, "diff old.json old.json");
        auditor.expect(0, &format!("report old.json --html r.html {SIGN}"));
        auditor.expect(code, VERIFY);
    }
}

#[test]
fn a_record_holds_what_an_auditor_needs_and_no_secret() {
    let (auditor, reference) = (Auditor::new(), Reference::start(&[]));
    let flags = "--only search/* --rng-seed 7 --max-size 3 -H X-Api-Key:hush-hush-hush";
    auditor.expect(0, &format!("registry {} {flags} {SIGN}", reference.url));
    let record = auditor.json("r.json");
    // The schema demands the commit, the suite's digest and the time.
    assert_eq!(faults(&record), [""; 0]);
    let facts = json!({
        "/tool/version": env!("CARGO_PKG_VERSION"), "/edition": "0.91-kind", "/profile": "black-box",
        "/seed": "7", "/settings/max-size/0": "3", "/settings/only/0": "search/*",
    });
    for (pointer, value) in facts.as_object().unwrap() {
        assert_eq!(record.pointer(pointer), Some(value), "{pointer}");
    }
    assert!(record["settings"]["header"].is_array());
    assert!(!auditor.read("r.json").contains("hush-hush"));
    let kept = record["exchanges"].as_array().unwrap();
    let cases = record["results"].as_array().unwrap().iter();
    let named = Vec::from_iter(cases.filter_map(|it| it["exchanges"].as_array()).flatten());
    assert!(!named.is_empty());
    assert!(
        named
            .iter()
            .all(|id| kept.iter().any(|it| it["id"] == **id))
    );
    drop(reference);
    auditor.expect(0, VERIFY);
}

#[test]
fn a_record_holds_every_request_that_the_target_saw() {
    let answer = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\nconnection: close\r\n\r\n";
    let results = br#"{"results":[{"identifier":"urn:air:harbour.example:tides","score":9}]}"#;
    let stub = Stub::answering(move |_| [&answer[..], results].concat());
    let auditor = Auditor::new();
    auditor.expect(1, &format!("registry {} {SIGN}", stub.url));
    let kept = auditor.json("r.json")["exchanges"]
        .as_array()
        .unwrap()
        .len();
    assert!(kept > 20);
    assert_eq!(kept, stub.seen().len());
}

#[test]
fn a_record_that_this_release_cannot_read_is_not_called_forged() {
    let auditor = signed();
    let mut record = auditor.json("r.json");
    record["format"] = 99.into();
    auditor.sign("r.json", record);
    let said = auditor.expect(1, "verify r.json --key public.pem").stdout;
    assert!(
        said.contains("NOT CONFIRMED") && said.contains("update"),
        "{said}"
    );
}
