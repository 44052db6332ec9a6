//! The statement, the badge and the attestation claim no more than their run showed.

use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use ring::digest::{SHA256, digest};
use scraper::{Html, Selector};
use serde_json::{Value, json};

use crate::auditor::Auditor;
use crate::folder::Folder;
use crate::support::EDITIONS;

const ATTEST: &str = "--attestation a.json --attestation-uri https://harbour.example/record.json";
const GREEN: &str = "#17743f";

pub fn sha256(text: &str) -> String {
    let hash = digest(&SHA256, text.as_bytes());
    let hex = hash.as_ref().iter().map(|byte| format!("{byte:02x}"));
    format!("sha256:{}", String::from_iter(hex))
}

/// The text of each element of `r.html` that matches, with a space between its pieces.
pub fn texts(folder: &Folder, selector: &str) -> Vec<String> {
    let page = Html::parse_document(&folder.read("r.html"));
    let selector = Selector::parse(selector).unwrap();
    let words = |it: scraper::ElementRef| {
        Vec::from_iter(it.text().flat_map(str::split_whitespace)).join(" ")
    };
    page.select(&selector).map(words).collect()
}

#[test]
fn each_says_what_kind_of_run_it_was() {
    let auditor = Auditor::new();
    auditor.write("two.json", r#"{"entries":2}"#);
    auditor.expect(1, "manifest two.json --write-baseline known.json");
    // The flags, the end of the attestation's type, the badge, and the statement's caution.
    let runs = [
        "good.json | manifest:conformant | manifest: conformant | ",
        "bad.json | manifest:not-conformant | manifest: not conformant | ",
        "good.json --only manifest/entry.* | manifest-partial:conformant | manifest: partial run: no failure | Partial run",
        "bad.json --strict | manifest-strict:not-conformant | manifest, strict: not conformant | Strict run",
        "two.json --baseline known.json | manifest:not-conformant | manifest: not conformant, 1 waived | Run with a baseline",
        "good.json --only manifest/entry.url-xor-data --spec 0.9 | manifest-partial:conformant | manifest: partial run: no failure | Partial run",
        "empty.json --only manifest/urn.* | manifest-partial:incomplete | manifest: partial run: incomplete | Partial run",
    ];
    auditor.write("empty.json", r#"{"entries":[]}"#);
    for run in runs {
        let [flags, kind, badge, caution] = Vec::from_iter(run.split(" | "))[..] else {
            panic!("{run}")
        };
        let (edition, title) = if flags.ends_with("0.9") {
            ("0.9", "ARD 0.9 at 5fa2f5a")
        } else {
            ("0.91-kind", "ARD 0.91 at 03063a3")
        };
        let reports = "--json r.json --html r.html --badge b.svg";
        let ran = auditor.run(&format!("manifest {flags} {reports} {ATTEST}"));
        assert_ne!(ran.code, 2, "{}", ran.stderr);
        let kind = format!("ard-conformance-v1:{edition}:{kind}");
        assert_eq!(auditor.json("a.json")["type"], kind);

        let svg = auditor.read("b.svg");
        let svg = roxmltree::Document::parse(&svg).unwrap();
        let shown = svg.descendants().filter(|it| it.has_tag_name("text"));
        let shown = Vec::from_iter(shown.filter_map(|it| it.text())).join(": ");
        assert_eq!(shown, format!("{title}, {badge}"));
        assert_eq!(svg.input_text().contains(GREEN), flags == "good.json");

        let cautions = texts(&auditor, "#statement .caution");
        let heads = cautions.iter().filter_map(|it| it.split(':').next());
        assert_eq!(String::from_iter(heads), caution);
    }
}

#[test]
fn a_manifest_that_holds_the_attestation_passes_in_its_edition() {
    let auditor = Auditor::new();
    for edition in EDITIONS {
        let spec = format!("--spec {edition} --json r.json");
        auditor.expect(
            1,
            &format!("manifest bad.json {spec} --sign key.pem {ATTEST}"),
        );
        let attestation = auditor.json("a.json");
        assert_eq!(attestation["digest"], sha256(&auditor.read("r.json")));

        let fixtures = auditor.expect(0, &format!("fixtures --spec {edition}"));
        let mut manifest: Value = serde_json::from_str(&fixtures.stdout).unwrap();
        let mut entry = manifest["entries"][0].take();
        entry["trustManifest"]["attestations"] = json!([attestation]);
        manifest["entries"] = json!([entry]);
        auditor.write("m.json", manifest.to_string());
        auditor.expect(0, &format!("manifest m.json {spec}"));
        let record = auditor.json("r.json");
        let cases = record["results"].as_array().unwrap();
        let shape = cases
            .iter()
            .find(|it| it["id"] == "manifest/trust.attestation-shape");
        assert_eq!(shape.unwrap()["outcome"], "pass");
        assert!(!record["results"].to_string().contains("/attestations"));
    }
}

#[test]
fn the_attestation_of_a_stored_record_is_of_its_very_bytes() {
    let auditor = Auditor::new();
    let stored = include_str!("../data/signed-1/record.json");
    auditor.write("old.json", stored);
    auditor.expect(0, &format!("report old.json {ATTEST}"));
    let sample = include_str!("../data/signed-1/attestation.json");
    assert_eq!(auditor.read("a.json"), sample);

    let saved = format!("\u{feff}{}", stored.replace('\n', "\r\n"));
    auditor.write("old.json", &saved);
    auditor.expect(0, &format!("report old.json {ATTEST}"));
    assert_eq!(auditor.json("a.json")["digest"], sha256(&saved));
    auditor.expect(
        0,
        &format!("report old.json --sign key.pem --json r.json {ATTEST}"),
    );
    assert_eq!(
        auditor.json("a.json")["digest"],
        sha256(&auditor.read("r.json"))
    );
}

#[test]
fn the_statement_names_the_digest_of_its_record_and_the_key_that_signed_it() {
    let auditor = Auditor::new();
    let pem = auditor.read("public.pem");
    let der = STANDARD.decode(pem.lines().nth(1).unwrap()).unwrap();
    let key = format!("SHA256:{}", STANDARD_NO_PAD.encode(digest(&SHA256, &der)));
    let unsigned = "Nobody: the record is unsigned.";
    for (line, file, signer) in [
        ("manifest good.json --json a.json", "a.json", unsigned),
        ("report a.json", "a.json", unsigned),
        ("report a.json --sign key.pem --json b.json", "b.json", &key),
        (
            "manifest good.json --sign key.pem --json c.json",
            "c.json",
            &key,
        ),
        ("report c.json", "c.json", &key),
    ] {
        auditor.expect(0, &format!("{line} --html r.html"));
        let seal = [&sha256(&auditor.read(file)), signer];
        assert_eq!(texts(&auditor, "#seal dd"), seal, "{line}");
    }
    auditor.expect(0, "manifest good.json --html r.html");
    let seal = texts(&auditor, "#seal").concat();
    assert!(
        seal.contains("Not stored") && seal.contains("unsigned"),
        "{seal}"
    );
}

#[test]
fn the_statement_explains_its_profile_and_leaves_flags_to_the_rest_of_the_page() {
    let auditor = Auditor::new();
    let mut record: Value = serde_json::from_str(include_str!("../data/record-1.json")).unwrap();
    record["partial"] = json!(true);
    record["gaps"] = json!([
        "nothing was found; name a word with --query",
        "raise --max-size"
    ]);
    record["features"] =
        json!([{"name": "federation", "state": "not-shown", "reason": "see --peer-listen"}]);
    let untested = json!({"id": "u", "area": "Search", "summary": "", "level": "MUST", "basis": "prose", "untested": "pass --seed"});
    record["requirements"]
        .as_array_mut()
        .unwrap()
        .push(untested);
    auditor.write("r.json", record.to_string());
    auditor.expect(0, "report r.json --html r.html");
    let [statement, rest] = ["#statement", "main"].map(|it| texts(&auditor, it).concat());
    assert!(
        statement.contains("without knowing what it holds"),
        "{statement}"
    );
    assert!(
        statement.contains("nothing was found and 1 more"),
        "{statement}"
    );
    assert!(!statement.contains("--"), "{statement}");
    for flag in ["--query", "--max-size", "--peer-listen", "--seed"] {
        assert!(rest.contains(flag), "{flag}");
    }
}

#[test]
fn an_attestation_needs_a_file_and_its_address() {
    let auditor = Auditor::new();
    auditor.refused(&format!("manifest good.json {ATTEST}"), "--json");
    let line = "manifest good.json --json r.json --attestation a.json";
    auditor.refused(line, "--attestation-uri");
    auditor.refused(&format!("{line} --attestation-uri r.json"), "a whole URI");
}

#[test]
fn the_statement_counts_advice_apart_and_accounts_for_all_that_it_cuts() {
    let auditor = Auditor::new();
    let mut record: Value = serde_json::from_str(include_str!("../data/record-1.json")).unwrap();
    let info = |id: &str, level, basis, untested: Option<String>| json!({"id": id, "area": "Search", "summary": "", "level": level, "basis": basis, "untested": untested});
    let mut infos = vec![
        info("filter.and-with-text", "MUST", "outside", None),
        info("held", "MUST", "keyword", None),
        info("asked", "SHOULD", "keyword", None),
        info("shaped", "MUST", "schema", None),
        info("read", "MUST", "prose", None),
        info("proposed", "MUST", "keyword", None),
    ];
    infos[5]["area"] = json!("Proposals");
    infos.extend((0..9).map(|n| {
        info(
            &format!("u{n}"),
            "SHOULD",
            "prose",
            Some(format!("why {n}")),
        )
    }));
    let mut failed = record["results"][0].take();
    failed["requirements"] = json!([
        "filter.and-with-text",
        "held",
        "asked",
        "shaped",
        "read",
        "proposed"
    ]);
    let (mut cases, mut waived) = (Vec::new(), Vec::new());
    for n in 0..40 {
        let rule = format!("r{}", n / 2);
        let finding = json!({"requirement": rule, "severity": "fail", "pointer": "", "message": "", "count": 1});
        cases.push(
            json!({"id": format!("c{n}"), "description": "", "outcome": "fail",
            "requirements": [rule], "findings": [finding], "millis": 0}),
        );
        waived.push(json!({"case": format!("c{n}"), "requirement": rule}));
    }
    infos.extend((0..20).map(|n| info(&format!("r{n}"), "MUST", "outside", None)));
    let new = json!({"case": failed["id"], "requirement": "filter.and-with-text"});
    record["baseline"] = json!({"waived": waived, "new": [new], "stale": [], "exitCode": 1});
    cases.push(failed);
    (record["requirements"], record["results"]) = (json!(infos), json!(cases));
    auditor.write("r.json", record.to_string());
    auditor.expect(0, "report r.json --html r.html");

    let table = [
        "ARD says MUST 0 0 0 1 0",
        "ARD says SHOULD or MAY 0 0 0 1 0",
        "ARD's schemas 0 0 0 1 0",
        "Our readings of its prose 0 0 0 1 9",
        "Our advice, not ARD's 21 0 0 0 0",
        "Proposals, not ARD's 0 0 0 1 0",
    ];
    assert_eq!(texts(&auditor, ".levels tbody tr"), table);
    let statement = texts(&auditor, "#statement").concat();
    for words in [
        "http://registry.test",
        "No rule of ARD failed",
        "Waivers 40 r0 2 cases: no reason given",
        "and 34 more",
        "One request timed out.",
        "Not tested 9 By area: Search 9.",
        "not an official certifier",
    ] {
        assert!(statement.contains(words), "{words}: {statement}");
    }
    assert_eq!(texts(&auditor, "#baseline li").len(), 40 + 1);
    assert_eq!(texts(&auditor, "#untested li").len(), 9);
}
