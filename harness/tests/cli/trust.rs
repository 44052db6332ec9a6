//! Signatures in `manifest` and `publisher`: statuses, exit codes, reports, and the guard round `--fetch`.

mod evidence;
mod limits;
mod places;
mod statuses;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ring::signature::Ed25519KeyPair;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::stub::{Stub, TlsStub, response};
use crate::support::{Ran, judge_with, temp_file};

const RULE: &str = "trust.signature-verifies";
const DID: &str = "did:web:example.com";
const TYPE: &str = "application/mcp-server-card+json";
const DIGEST: &str = "sha256:62d7a53595d2bbe185a324931e4cbbf4c744ac9ddb141eedce6395837f182439";
const SUBJECT_JWS: &str = "eyJhbGciOiJFZERTQSIsImtpZCI6ImRpZDp3ZWI6ZXhhbXBsZS5jb20jazEifQ..bBCDV0fraCCr9w82qrh61Eow-2RcKxoKt0EDuXU0zsqQBUrDrnHwOSygq-cAlKvmzuyem09FPCZtwIMejKDgBA";
const DID_WEB_JWS: &str = "eyJhbGciOiJFUzI1NiIsImtpZCI6ImRpZDp3ZWI6ZXhhbXBsZS5jb20jazIiLCJ0eXAiOiJhaS1jYXRhbG9nLXRydXN0LW1hbmlmZXN0K2p3cyJ9..YwgP6uK8Df8a2Rqj5pu77AoHJlcd7a5omnb8Q2SQxUQyMbJPjwv-TetFVJJtPz4nR59O_7sfrK0bwm6B42Xp8A";
/// The point whose private scalar is the bytes 1 to 32.
const P256: [&str; 2] = [
    "UVw9brnjlrkE0_7Kf1T9zQzB6Ze_N13KUVrQpsO0A18",
    "RTa-OlDzGPv5pUdZAqIhUCvvDVfgjFOyzApW8X2fk1Q",
];

fn unsigned() -> Value {
    json!({
        "identifier": "urn:air:example.com:demo", "displayName": "Demo", "type": TYPE,
        "data": {"name": "demo", "tools": []}, "digest": DIGEST
    })
}

fn with(member: &str, value: Value) -> Value {
    let mut entry = unsigned();
    entry[member] = value;
    entry
}

/// Two entries whose signatures another library has verified, each with its scheme.
pub fn worked() -> [(&'static str, Value); 2] {
    let issued = "2026-01-01T00:00:00Z";
    let single = json!({
        "identity": DID, "issuedAt": issued, "signature": SUBJECT_JWS,
        "subject": {"digest": DIGEST, "type": TYPE}
    });
    let plural = json!([{
        "contributor": DID,
        "signature": {"issuedAt": issued, "profile": "did-web-v1", "signer": DID, "jws": DID_WEB_JWS},
        "subject": {"digest": DIGEST, "identifier": "urn:air:example.com:demo", "type": TYPE}
    }]);
    [
        ("manifest-subject", with("trustManifest", single)),
        ("did-web-v1", with("trustManifests", plural)),
    ]
}

fn ed25519() -> Value {
    json!({"kty": "OKP", "crv": "Ed25519", "x": "A6EHv_POEL4dcN0Y50vAmWfk1jCbpQ1fHdyGZBJVMbg"})
}

/// A detached JWS over a value whose sorted ASCII JSON is its canonical form.
fn jws(payload: &Value) -> Value {
    let key = Ed25519KeyPair::from_seed_unchecked(&Vec::from_iter(0..32)).unwrap();
    let header = URL_SAFE_NO_PAD.encode(r#"{"alg":"EdDSA"}"#);
    let input = format!("{header}.{}", URL_SAFE_NO_PAD.encode(payload.to_string()));
    let signature = URL_SAFE_NO_PAD.encode(key.sign(input.as_bytes()));
    format!("{header}..{signature}").into()
}

fn with_signature(mut object: Value) -> Value {
    object["signature"] = jws(&object);
    object
}

/// An entry with this trust manifest.
fn signed(manifest: Value) -> Value {
    with("trustManifest", with_signature(manifest))
}

fn keyless(entries: &[Value], flags: &[&str]) -> Ran {
    catalog(&json!({ "entries": entries }), flags)
}

fn catalog(root: &Value, flags: &[&str]) -> Ran {
    let manifest = serde_json::to_vec_pretty(root).unwrap();
    let ran = judge_with(&[&["manifest", "-"], flags].concat(), &manifest, |_| {});
    assert_eq!(
        crate::record::faults(&ran.record),
        [""; 0],
        "{}",
        ran.stderr
    );
    ran
}

/// The DID document, and the flag that gives it.
pub fn keys() -> (NamedTempFile, String) {
    let p256 = json!({"kty": "EC", "crv": "P-256", "x": P256[0], "y": P256[1]});
    let [k1, k2] = ["k1", "k2"].map(|name| format!("{DID}#{name}"));
    let method = |id, jwk| json!({"id": id, "type": "JsonWebKey2020", "controller": DID, "publicKeyJwk": jwk});
    let methods = [method(&k1, ed25519()), method(&k2, p256)];
    let did = json!({"id": DID, "verificationMethod": methods, "assertionMethod": [k1, k2]});
    let did = temp_file(did.to_string());
    let flag = format!(
        "--document=https://example.com/.well-known/did.json={}",
        did.path().display()
    );
    (did, flag)
}

fn keyed(entries: &[Value], flags: &[&str]) -> Ran {
    let (_file, flag) = keys();
    let now = ["--now", "2026-06-01T00:00:00Z"];
    let now = if flags.contains(&now[0]) {
        &[][..]
    } else {
        &now
    };
    keyless(entries, &[&[flag.as_str()], now, flags].concat())
}

/// The exit code, the first chain's status, and the severity of the signature finding.
fn outcome(ran: &Ran) -> (i32, &str, &str) {
    let finding = ran.findings().find(|it| it["requirement"] == RULE);
    let severity = finding.map_or("", |it| it["severity"].as_str().unwrap());
    let status = ran.record["trust"][0]["status"].as_str().unwrap_or("");
    (ran.code, status, severity)
}

#[test]
fn a_good_signature_verifies_and_names_its_scheme_and_key() {
    for ((scheme, entry), key) in worked().into_iter().zip(["#k1", "#k2"]) {
        for flags in [&["--scheme", scheme][..], &[]] {
            let ran = keyed(std::slice::from_ref(&entry), flags);
            assert_eq!(outcome(&ran), (0, "verified", ""), "{}", ran.stdout);
            let line = format!("urn:air:example.com:demo {scheme}, {DID}{key}");
            ran.assert_says(&line);
        }
    }
}

#[test]
fn a_tampered_entry_fails_under_a_chosen_scheme_and_else_warns() {
    for (scheme, entry) in worked() {
        let entry = entry.to_string().replace("2026-01-01", "2026-01-02");
        let entries = [unsigned(), serde_json::from_str(&entry).unwrap()];
        let ran = keyed(&entries, &["--scheme", scheme]);
        assert_eq!(outcome(&ran), (1, "invalid", "fail"));
        let finding = ran.findings().find(|it| it["requirement"] == RULE).unwrap();
        assert!(
            finding["pointer"]
                .as_str()
                .unwrap()
                .starts_with("/entries/1/trustManifest")
        );
        assert!(finding["source"]["line"].as_u64().unwrap() > 12);
        assert!(ran.stdout.contains("Signatures: 1 invalid, 1 unsigned."));
        assert_eq!(outcome(&keyed(&entries, &[])), (0, "invalid", "warn"));
    }
}

#[test]
fn a_missing_key_is_incomplete_under_a_chosen_scheme_and_else_a_note() {
    for (scheme, entry) in worked() {
        let entries = [entry];
        let ran = keyless(&entries, &["--scheme", scheme]);
        assert_eq!(outcome(&ran), (3, "key-unavailable", "note"));
        let ran = keyless(&entries, &[]);
        assert_eq!(outcome(&ran), (0, "key-unavailable", "note"));
        assert_eq!(ran.record["exchanges"], json!([]));
    }
}

#[test]
fn unsigned_entries_leave_chains_only_under_a_chosen_scheme_and_at_most_500() {
    assert_eq!(outcome(&keyless(&[unsigned()], &[])), (0, "", ""));
    let ran = keyless(&[unsigned()], &["--scheme", "whole-entry"]);
    assert_eq!(outcome(&ran), (3, "unsigned", ""));
    let mut entries = vec![unsigned(); 600];
    entries.push(signed(json!({"identity": DID})));
    let ran = keyed(&entries, &[]);
    assert_eq!(ran.record["trust"].as_array().unwrap().len(), 500);
    assert_eq!(ran.record["trust"][0]["pointer"], "/entries/600");
    assert!(ran.stdout.contains("1 verified, 600 unsigned."));
}

#[test]
fn expiry_goes_by_now() {
    let entries = [signed(json!({
        "identity": DID, "issuedAt": "2026-01-01T00:00:00Z", "expiresAt": "2027-01-01T00:00:00Z",
        "subject": {"digest": DIGEST, "type": TYPE}
    }))];
    let at = |now| keyed(&entries, &["--scheme", "manifest-subject", "--now", now]);
    assert_eq!(outcome(&at("2026-12-31T00:00:00Z")), (0, "verified", ""));
    assert_eq!(outcome(&at("2027-01-02T00:00:00Z")), (1, "invalid", "fail"));
    // A scheme without expiry still verifies it, and the user is told.
    let ran = keyed(&entries, &["--now", "2027-01-02T00:00:00Z"]);
    assert_eq!(outcome(&ran), (0, "verified", "note"));
}

#[test]
fn an_attestation_is_checked_against_a_document_whose_url_holds_an_equals_sign() {
    let uri = "https://audit.example/report?year=2026";
    let attestation = json!({"type": "SOC2", "uri": uri, "digest": DIGEST});
    let entries = [signed(
        json!({"identity": DID, "attestations": [attestation]}),
    )];
    for (text, matches) in [(r#"{"name":"demo","tools":[]}"#, true), ("other", false)] {
        let report = temp_file(text);
        let document = format!("--document={uri}={}", report.path().display());
        let ran = keyed(&entries, &[&document, "--scheme", "manifest-basic"]);
        let warned = ran
            .breached(&["warn"])
            .contains(&"trust.attestation-digest");
        assert_eq!(
            (ran.code == 0, warned),
            (matches, !matches),
            "{}",
            ran.stdout
        );
    }
}

#[test]
fn the_html_report_shows_the_broken_link_and_neither_markup_nor_secrets() {
    let [(_, mut entry), _] = worked();
    entry["trustManifest"]["issuedAt"] = "2026-01-02T00:00:00Z".into();
    entry["identifier"] = "urn:air:example.com:<img src=x>header-secret".into();
    let html = temp_file("");
    let path = html.path().to_str().unwrap();
    let ran = keyed(
        &[entry],
        &["--html", path, "-H", "X-Api-Key: header-secret"],
    );
    let html = std::fs::read_to_string(path).unwrap();
    assert!(html.contains(r#"<li class="fail"><h4>signature: broken"#));
    assert!(!html.contains("<img src=x>"));
    for text in [html, ran.record.to_string(), ran.stdout] {
        assert!(!text.contains("header-secret"));
    }
}

/// A TLS server on loopback, with a JWK Set at `/keys`.
fn key_server() -> TlsStub {
    TlsStub::answering(|seen| match seen.path().split_once("?to=") {
        Some((_, to)) => response(302, &format!("location: {to}\r\n"), ""),
        None if seen.path() == "/big" => response(200, "", " ".repeat(5 << 20)),
        None if seen.path().starts_with("/padded") => {
            let keys = json!({"keys": [ed25519()], "note": " ".repeat(3 << 20)});
            response(200, "", keys.to_string())
        }
        None if seen.path().starts_with("/locked") => response(403, "", ""),
        None => response(200, "", json!({"keys": [ed25519()]}).to_string()),
    })
}

impl TlsStub {
    /// Judges two entries whose identity is `path` on this server.
    pub fn judge(&self, path: &str, flags: &[&str]) -> Ran {
        let entries = ["a", "b"].map(|name| {
            let identity = format!("https://localhost:{}{path}", self.port);
            let mut entry = signed(json!({ "identity": identity }));
            entry["identifier"] = format!("urn:air:localhost:{name}").into();
            entry
        });
        let authority = self.authority.path().to_str().unwrap();
        keyless(
            &entries,
            &[
                &["--scheme", "manifest-basic", "--ca-cert", authority],
                flags,
            ]
            .concat(),
        )
    }

    fn connections(&self) -> usize {
        self.seen.lock().unwrap().len()
    }
}

fn failure(ran: &Ran) -> &str {
    assert_eq!(outcome(ran).1, "key-unavailable", "{}", ran.stdout);
    let failure = &ran.record["exchanges"][0]["failure"];
    failure["message"].as_str().unwrap_or("")
}

#[test]
fn a_private_address_is_never_contacted_unless_allowed() {
    let server = key_server();
    assert_eq!(failure(&server.judge("/keys", &[])), "");
    let ran = server.judge("/keys", &["--fetch"]);
    assert!(failure(&ran).contains("only private addresses"));
    ran.assert_says("only private");
    // An identity has to be a name, but an attestation may be at a bare address.
    let uri = format!("https://127.0.0.1:{}/report", server.port);
    let entries = [signed(json!({
        "identity": format!("https://localhost:{}/keys", server.port),
        "attestations": [{"type": "SOC2", "uri": uri, "digest": DIGEST}]
    }))];
    let attestation = |flags: &[&str]| {
        let ran = keyless(&entries, flags);
        assert_eq!(ran.record["exchanges"][1]["request"]["url"], uri);
        ran.record["exchanges"][1].clone()
    };
    assert!(
        attestation(&["--fetch"])["failure"]
            .to_string()
            .contains("is a private address")
    );
    assert_eq!(server.connections(), 0);
    let authority = server.authority.path().to_str().unwrap();
    let allowed = attestation(&["--fetch", "--allow-private", "--ca-cert", authority]);
    assert_eq!(allowed["response"]["status"], 200);
}

#[test]
fn a_key_is_fetched_once_without_the_users_headers_unless_it_was_given() {
    let server = key_server();
    let flags = [
        "--fetch",
        "--allow-private",
        "-H",
        "X-Api-Key: header-secret",
    ];
    let ran = server.judge("/keys", &flags);
    ran.assert_says("Signatures: 2 verified.");
    assert_eq!(ran.record["exchanges"][0]["response"]["status"], 200);
    let seen = server.seen.lock().unwrap()[0].clone().unwrap();
    assert_eq!(seen.header("x-api-key"), None);
    let keys = temp_file(json!({"keys": [ed25519()]}).to_string());
    let given = format!(
        "--document=https://localhost:{}/keys={}",
        server.port,
        keys.path().display()
    );
    let ran = server.judge("/keys", &[flags[0], flags[1], &given]);
    assert_eq!((outcome(&ran).1, server.connections()), ("verified", 1));
}

#[test]
fn a_redirect_has_to_stay_on_https_and_a_body_is_bounded() {
    let (server, plain) = (key_server(), Stub::answering(|_| response(200, "", "")));
    let fetch = |path: &str| server.judge(path, &["--fetch", "--allow-private"]);
    assert_eq!(outcome(&fetch("/?to=/keys")).1, "verified");
    assert!(failure(&fetch(&format!("/?to={}", plain.url))).contains("not an https address"));
    assert!(plain.seen().is_empty());
    assert!(failure(&fetch("/big")).contains("over 4 MiB"));
}

#[test]
fn a_fetch_that_our_limits_cut_short_leaves_the_run_incomplete() {
    let server = key_server();
    let authority = server.authority.path().to_str().unwrap();
    let attested = |paths: Vec<String>| {
        let at = |path| format!("https://localhost:{}{path}", server.port);
        let attestation = |path| json!({"type": "SOC2", "uri": at(path), "digest": DIGEST});
        let attestations = Vec::from_iter(paths.into_iter().map(attestation));
        let entry = signed(json!({"identity": DID, "attestations": attestations}));
        let fetch = ["--fetch", "--allow-private", "--ca-cert", authority];
        keyed(
            &[entry],
            &[&["--scheme", "manifest-basic"], &fetch[..]].concat(),
        )
    };
    let ran = attested(vec!["/big".to_owned()]);
    assert_eq!(outcome(&ran), (3, "verified", ""));
    let gap = ran.record["gaps"][0].as_str().unwrap();
    assert!(
        gap.contains("over 4 MiB") && gap.contains("--document"),
        "{gap}"
    );
    // A host may keep an attestation from strangers, and that is no limit of ours.
    let locked = |count| Vec::from_iter((0..count).map(|n| format!("/locked/{n}")));
    let ran = attested(locked(200));
    assert_eq!(outcome(&ran), (0, "verified", ""));
    assert!(
        ran.record["observations"]
            .to_string()
            .contains("200 of the documents")
    );
    let ran = attested(locked(201));
    assert_eq!(ran.code, 3);
    ran.assert_gap("after 200 documents");
}

#[test]
fn key_documents_and_headers_are_bounded_without_being_blamed() {
    let server = key_server();
    let entries = ["a", "b"].map(|name| {
        let identity = format!("https://localhost:{}/padded/{name}", server.port);
        let mut entry = signed(json!({ "identity": identity }));
        entry["identifier"] = format!("urn:air:localhost:{name}").into();
        entry
    });
    let authority = server.authority.path().to_str().unwrap();
    let ran = keyless(
        &entries,
        &["--fetch", "--allow-private", "--ca-cert", authority],
    );
    ran.assert_says("1 key-unavailable, 1 verified.");
    ran.assert_gap("4 MiB of key documents");

    let header = json!({"alg": "EdDSA", "note": " ".repeat(1 << 20)}).to_string();
    let signature = format!("{}..AAAA", URL_SAFE_NO_PAD.encode(header));
    let entry = with(
        "trustManifest",
        json!({"identity": DID, "signature": signature}),
    );
    let ran = keyed(&[entry], &["--scheme", "manifest-basic"]);
    assert_eq!(outcome(&ran), (3, "unsupported", "note"));
}

#[test]
fn a_key_that_serde_json_keeps_for_itself_can_be_signed() {
    let mut manifest = serde_json::Map::new();
    manifest.insert("$serde_json::private::RawValue".to_owned(), 1.into());
    manifest.insert("identity".to_owned(), DID.into());
    let ran = keyed(&[signed(manifest.into())], &["--scheme", "manifest-basic"]);
    assert_eq!(outcome(&ran), (0, "verified", ""), "{}", ran.stdout);
}
