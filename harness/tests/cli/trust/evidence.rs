//! What the record keeps of the user's files: enough to replay, and nothing confidential.

use serde_json::{Value, json};

use super::statuses::{judge_input, vector};
use super::{DID, DIGEST, keyed, outcome, signed};
use crate::support::{command, judge_with, run, temp_file};

#[test]
fn a_private_key_beside_a_public_one_stays_out_of_the_record() {
    let input = vector("did-web-v1/key-private");
    let did = input["documents"].as_object().unwrap().values().next();
    let did: Value = serde_json::from_str(did.unwrap().as_str().unwrap()).unwrap();
    let part = |name| {
        did["verificationMethod"][0]["publicKeyJwk"][name]
            .as_str()
            .unwrap()
    };
    let ran = judge_input(&input);
    assert_eq!(outcome(&ran), (1, "invalid", "fail"));
    let record = ran.record.to_string();
    assert!(record.contains(part("x")) && !record.contains(part("d")));

    let mut input = vector("spiffe/svid");
    let key = rcgen::KeyPair::generate().unwrap().serialize_pem();
    let chain = input["svid"].as_str().unwrap().to_owned();
    input["svid"] = format!("{chain}{key}").into();
    let ran = judge_input(&input);
    assert_eq!(outcome(&ran), (0, "verified", ""));
    let holds = |pem: &str| ran.record.to_string().contains(pem.lines().nth(2).unwrap());
    assert!(holds(&chain) && !holds(&key));
}

#[test]
fn of_an_attestation_the_record_keeps_only_hashes() {
    let uri = "https://audit.example/report";
    let attestations = json!([{"type": "SOC2", "uri": uri, "digest": DIGEST}]);
    let entry = signed(json!({"identity": DID, "attestations": attestations}));
    let report = temp_file(r#"{"name":"demo","tools":[]}"#);
    let flag = format!("--document={uri}={}", report.path().display());
    let ran = keyed(&[entry], &[&flag, "--scheme", "manifest-basic"]);
    let kept = ran.record["witnessed"].to_string();
    assert!(
        kept.contains(&DIGEST[7..]) && !kept.contains("tools"),
        "{kept}"
    );
}

#[test]
fn a_signed_record_says_when_a_file_is_too_large_to_keep() {
    let pair = rcgen::KeyPair::generate_for(&rcgen::PKCS_ED25519).unwrap();
    let [key, public] = [pair.serialize_pem(), pair.public_key_pem()].map(temp_file);
    for (padding, is_kept) in [(2 << 20, true), (16 << 20, false)] {
        let manifest = format!(r#"{{"entries": []}}{}"#, " ".repeat(padding));
        let line = ["manifest", "-", "--sign", key.path().to_str().unwrap()];
        let ran = judge_with(&line, manifest.as_bytes(), |_| {});
        assert_eq!(
            (ran.code, ran.stderr.contains("only its digest")),
            (0, !is_kept)
        );
        let record = temp_file(ran.record.to_string());
        let [record, public] = [&record, &public].map(|it| it.path().to_str().unwrap());
        let verified = run(&mut command(&["verify", record, "--key", public]), b"");
        let said = verified.stdout + &verified.stderr;
        assert_eq!(said.contains("does not keep the file"), !is_kept, "{said}");
    }
}
