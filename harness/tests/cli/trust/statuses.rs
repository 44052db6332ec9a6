//! The status that `manifest` gives to vectors, whose own answer is only "verified or not".

use serde_json::Value;

use crate::support::{Ran, judge_with, read_json, temp_file};

/// The input of the vector `trust/{id}`.
pub fn vector(id: &str) -> Value {
    let (file, _) = id.split_once('/').unwrap();
    let all = read_json(format!("vectors/trust/{file}.json"));
    let mut vectors = all["vectors"].as_array().unwrap().iter();
    let found = vectors.find(|it| it["id"] == format!("trust/{id}"));
    found.expect(id)["input"]["value"].clone()
}

pub fn judge_input(input: &Value) -> Ran {
    let text = |name: &str| input[name].as_str().unwrap();
    let mut files = Vec::new();
    let mut file = |content: &Value| {
        files.push(temp_file(content.as_str().unwrap()));
        files.last().unwrap().path().display().to_string()
    };
    let mut flags = Vec::new();
    for (url, document) in input["documents"].as_object().unwrap() {
        flags.push(format!("--document={url}={}", file(document)));
    }
    if input.get("svid").is_some() {
        flags.push(format!("--svid={}", file(&input["svid"])));
        flags.push(format!("--trust-bundle={}", file(&input["bundle"])));
    }
    let mut line = vec![
        "manifest",
        "-",
        "--scheme",
        text("scheme"),
        "--now",
        text("now"),
    ];
    line.extend(flags.iter().map(String::as_str));
    let manifest = format!(r#"{{"entries": [{}]}}"#, text("entry"));
    judge_with(&line, manifest.as_bytes(), |_| {})
}

fn expect(code: i32, status: &str, ids: &[&str]) {
    for id in ids {
        let ran = judge_input(&vector(id));
        let (found, said, _) = super::outcome(&ran);
        assert_eq!((found, said), (code, status), "{id}: {}", ran.stdout);
        assert!(!ran.stdout.contains("Context"), "{id}: {}", ran.stdout);
    }
}

#[test]
fn what_a_scheme_allows_and_we_can_compute_is_verified() {
    let ids = [
        "jws/b64-true",
        "jws/b64-false",
        "alg/ed25519-basic",
        "alg/rs384-basic",
        "alg/rs512-basic",
        "alg/ps512-basic",
        "identity/did-authentication-only",
        "identity/did-embedded-elsewhere",
        "identity/did-multikey-ed25519",
        "identity/did-multikey-p256-even",
        "identity/did-multikey-p256-odd",
        "identity/did-multikey-p384-even",
        "identity/did-multikey-p384-odd",
        "did-web-v1/method-embedded-elsewhere",
    ];
    expect(0, "verified", &ids);
}

#[test]
fn what_is_sound_but_beyond_us_is_never_invalid() {
    let ids = [
        "alg/es512-basic",
        "spiffe/p521-root",
        "spiffe/uri-constraint",
    ];
    expect(3, "unsupported", &ids);
    expect(3, "key-unavailable", &["spiffe/other-workload"]);
}

#[test]
fn what_breaks_a_standard_is_invalid() {
    let ids = [
        "spiffe/id-no-path",
        "spiffe/leaf-is-ca",
        "spiffe/leaf-signs-certificates",
        "spiffe/leaf-signs-crls",
        "spiffe/leaf-may-not-sign",
        "spiffe/leaf-without-usage",
        "spiffe/intermediate-may-not-certify",
        "spiffe/forged-issuer",
        "spiffe/expired",
        "identity/did-key-agreement-only",
        "identity/did-embedded-for-authentication",
        "manifest-subject/issued-other-separator",
        "manifest-basic/alg-none",
        "manifest-basic/mac-under-public-key",
        "alg/es512",
        "jws/b64-false-not-critical",
        "did-web-v1/multikey",
    ];
    expect(1, "invalid", &ids);
}

#[test]
fn a_key_that_we_cannot_use_is_unsupported_unless_another_signed() {
    let with_methods = |id, edit: &dyn Fn(&mut Vec<Value>)| {
        let mut input = vector(id);
        for (_, text) in input["documents"].as_object_mut().unwrap() {
            let mut did: Value = serde_json::from_str(text.as_str().unwrap()).unwrap();
            edit(did["verificationMethod"].as_array_mut().unwrap());
            *text = did.to_string().into();
        }
        judge_input(&input).code
    };
    let ed448 = |method: &mut Value| method["publicKeyJwk"]["crv"] = "Ed448".into();
    // The second of its two keys made the signature.
    let id = "identity/did-no-kid";
    assert_eq!(with_methods(id, &|all| ed448(&mut all[0])), 0);
    assert_eq!(with_methods(id, &|all| ed448(&mut all[1])), 3);
}

#[test]
fn now_has_to_be_rfc_3339() {
    let ran = judge_with(
        &["manifest", "-", "--now=2026-01-01X00:00:00Z"],
        b"",
        |_| {},
    );
    assert_eq!(ran.code, 2);
}
