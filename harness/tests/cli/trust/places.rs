//! A chosen scheme checks a signature wherever it stands.

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use serde_json::{Value, json};

use super::{
    DID, P256, RULE, catalog, jws, keyed, keys, outcome, unsigned, with_signature, worked,
};
use crate::stub::{Stub, response};
use crate::support::{Ran, judge_with};

const CATALOG: &str = "application/ai-catalog+json";

fn under(scheme: &str, root: &Value) -> Ran {
    let (_file, keys) = keys();
    catalog(root, &[&keys, "--scheme", scheme])
}

fn tampered(value: &Value) -> Value {
    serde_json::from_str(&value.to_string().replace("2026-01-01", "2026-01-02")).unwrap()
}

/// The exit code, and where the signature finding points.
fn blamed(ran: &Ran) -> (i32, &str) {
    let finding = ran.findings().find(|it| it["requirement"] == RULE);
    (
        ran.code,
        finding.map_or("", |it| it["pointer"].as_str().unwrap()),
    )
}

fn nesting(data: Value) -> Value {
    json!({"identifier": "urn:air:example.com:more", "displayName": "More", "type": CATALOG, "data": data})
}

/// Signs under `did-web-v1`, with the key `#k2` of `signer`.
fn profiled(mut object: Value, signer: &str, typ: &str) -> Value {
    let [x, y] = P256.map(|it| URL_SAFE_NO_PAD.decode(it).unwrap());
    let (random, private) = (SystemRandom::new(), Vec::from_iter(1..=32));
    let (algorithm, public) = (&ECDSA_P256_SHA256_FIXED_SIGNING, [vec![4], x, y].concat());
    let key = EcdsaKeyPair::from_private_key_and_public_key(algorithm, &private, &public, &random);
    object["signature"] =
        json!({"signer": signer, "profile": "did-web-v1", "issuedAt": "2026-01-01T00:00:00Z"});
    let header = json!({"alg": "ES256", "kid": format!("{signer}#k2"), "typ": typ});
    let [header, payload] = [&header, &object].map(|it| URL_SAFE_NO_PAD.encode(it.to_string()));
    let signature = key
        .unwrap()
        .sign(&random, format!("{header}.{payload}").as_bytes());
    let signature = URL_SAFE_NO_PAD.encode(signature.unwrap());
    object["signature"]["jws"] = format!("{header}..{signature}").into();
    object
}

#[test]
fn a_tampered_entry_fails_however_deep_it_is_nested() {
    let [(scheme, good), _] = worked();
    for depth in [1, 6] {
        let bury = |entry| (0..depth).fold(entry, |it, _| nesting(json!({"entries": [it]})));
        let root = |inner| json!({"entries": [good, bury(inner)]});
        let ran = under(scheme, &root(good.clone()));
        ran.assert_code(0);
        ran.assert_says("2 verified, 1 unsigned");
        let at = format!(
            "/entries/1{}/trustManifest/signature",
            "/data/entries/0".repeat(depth)
        );
        assert_eq!(blamed(&under(scheme, &root(tampered(&good)))), (1, &*at));
    }
}

#[test]
fn a_signature_on_the_host_is_verified_like_any_other() {
    let [(_, good), (_, plural)] = worked();
    let host = |manifest| json!({"displayName": "Example", "trustManifest": manifest});
    let manifest = with_signature(json!({"identity": DID, "issuedAt": "2026-01-01T00:00:00Z"}));
    let at = "/host/trustManifest/signature";
    for scheme in ["manifest-basic", "manifest-subject"] {
        let with = |manifest| under(scheme, &json!({"host": host(manifest), "entries": [good]}));
        let ran = with(manifest.clone());
        ran.assert_code(0);
        ran.assert_says("2 verified.");
        assert_eq!(blamed(&with(tampered(&manifest))), (1, at));
        assert_eq!(
            blamed(&with(json!({"identity": DID, "signature": "junk"}))),
            (1, at)
        );
        assert_eq!(
            blamed(&with(with_signature(
                json!({"identity": "did:web:other.example"})
            ))),
            (3, at)
        );
    }
    let root = |entry| json!({"host": host(manifest.clone()), "entries": [entry]});
    assert_eq!(
        outcome(&under("did-web-v1", &root(plural))),
        (3, "unsupported", "note")
    );
    // It says nothing about any entry.
    assert_eq!(
        outcome(&under("manifest-basic", &root(unsigned()))),
        (3, "verified", "")
    );
    let (_file, keys) = keys();
    let ran = catalog(&tampered(&root(unsigned())), &[&keys]);
    assert_eq!(outcome(&ran), (0, "invalid", "warn"));
}

#[test]
fn whole_entry_covers_the_whole_host() {
    let [entry, host] = [unsigned(), json!({"displayName": "Example"})].map(|mut it| {
        it["trustManifest"] = json!({"identity": DID});
        it["trustManifest"]["signature"] = jws(&it);
        it
    });
    let mut root = json!({"host": host, "entries": [entry]});
    let ran = under("whole-entry", &root);
    ran.assert_code(0);
    ran.assert_says("2 verified.");
    root["host"]["displayName"] = "Other".into();
    assert_eq!(
        blamed(&under("whole-entry", &root)),
        (1, "/host/trustManifest/signature")
    );
}

#[test]
fn a_signature_on_the_root_covers_the_whole_catalog() {
    let [(subject, single), (did_web, plural)] = worked();
    let host = json!({"displayName": "Example", "identifier": DID});
    let root = |entry: &Value| json!({"host": host, "entries": [unsigned(), entry]});
    let string = with_signature(root(&single));
    let object = profiled(root(&plural), DID, "ai-catalog+jws");
    for (scheme, good, entry) in [(subject, &string, &single), (did_web, &object, &plural)] {
        let ran = under(scheme, good);
        ran.assert_code(0);
        ran.assert_says("2 verified, 1 unsigned");
        for member in ["/host/displayName", "/entries/0/displayName"] {
            let mut bad = good.clone();
            *bad.pointer_mut(member).unwrap() = "Other".into();
            assert_eq!(blamed(&under(scheme, &bad)), (1, "/signature"));
            let outer = json!({"entries": [entry, nesting(bad)]});
            assert_eq!(
                blamed(&under(scheme, &outer)),
                (1, "/entries/1/data/signature")
            );
        }
    }
    let mistyped = profiled(root(&plural), DID, "ai-catalog-trust-manifest+jws");
    assert_eq!(blamed(&under(did_web, &mistyped)), (1, "/signature"));
    assert_eq!(under(subject, &with_signature(root(&unsigned()))).code, 0);
    // The scheme defines none, or nothing says who signed.
    assert_eq!(blamed(&under("manifest-basic", &string)), (3, "/signature"));
    let anonymous = with_signature(json!({"entries": [single]}));
    assert_eq!(blamed(&under(subject, &anonymous)), (3, "/signature"));
}

#[test]
fn each_further_trust_manifest_of_an_entry_is_checked_too() {
    let [_, (scheme, good)] = worked();
    let own = good["trustManifests"][0].clone();
    let assessor = "did:web:assessor.example";
    let claim = json!({"contributor": assessor, "subject": own["subject"]});
    let theirs = profiled(claim, assessor, "ai-catalog-trust-manifest+jws");
    let (file, _) = keys();
    let did = std::fs::read_to_string(file.path()).unwrap();
    std::fs::write(file.path(), did.replace(DID, assessor)).unwrap();
    let key = format!(
        "--document=https://assessor.example/.well-known/did.json={}",
        file.path().display()
    );
    let beside = |other: &Value, flags: &[&str]| {
        let mut entry = good.clone();
        entry["trustManifests"] = json!([other, own]);
        keyed(&[entry], &[&["--scheme", scheme], flags].concat())
    };
    let at = "/entries/0/trustManifests/0/signature";
    let ran = beside(&theirs, &[&key]);
    ran.assert_code(0);
    ran.assert_says("2 verified.");
    assert_eq!(blamed(&beside(&theirs, &[])), (3, at));
    assert_eq!(blamed(&beside(&tampered(&theirs), &[&key])), (1, at));
    assert_eq!(blamed(&beside(&tampered(&own), &[])), (1, at));
    let mut foreign = theirs.clone();
    foreign["signature"]["profile"] = "https://assessor.example/profile/1".into();
    assert_eq!(blamed(&beside(&foreign, &[])), (0, ""));
}

/// A site with one good entry, a link to a catalog of `linked`, and a page with `script`.
fn publisher(linked: &Value, script: &str, flags: &[&str]) -> Ran {
    let [(_, good), _] = worked();
    let link = json!({"identifier": "urn:air:example.com:more", "displayName": "More", "type": CATALOG, "url": "/more"});
    let more = json!({"entries": [linked]}).to_string();
    let page = format!("<!doctype html><script type=application/ld+json>\n{script}\n</script>");
    let site = Stub::answering(move |seen| match seen.path() {
        "/.well-known/ard.json" => response(200, "", json!({"entries": [good, link]}).to_string()),
        "/more" => response(200, "", &more),
        "/" => response(200, "content-type: text/html\r\n", &page),
        _ => response(404, "", ""),
    });
    let (_file, keys) = keys();
    judge_with(
        &[&["publisher", &site.url, &keys], flags].concat(),
        b"",
        |_| {},
    )
}

#[test]
fn a_tampered_entry_in_a_linked_catalog_fails_under_a_chosen_scheme() {
    let [(scheme, good), _] = worked();
    let ran = publisher(&tampered(&good), "{}", &["--scheme", scheme]);
    assert_eq!(outcome(&ran), (1, "invalid", "fail"));
    assert_eq!(
        outcome(&publisher(&tampered(&good), "{}", &[])),
        (0, "invalid", "warn")
    );
}

#[test]
fn an_entry_embedded_in_the_page_is_verified_as_it_is_written() {
    let [(scheme, good), _] = worked();
    let mut entry = good.clone();
    entry["@context"] = "https://agenticresourcediscovery.org/context/v1".into();
    let embedding = |script: String| publisher(&good, &script, &["--scheme", scheme]);
    let ran = embedding(entry.to_string());
    ran.assert_code(0);
    ran.assert_says("3 verified");
    let ran = embedding(tampered(&entry).to_string());
    assert_eq!(blamed(&ran), (1, "/trustManifest/signature"));
    assert!(
        ran.record["results"]
            .to_string()
            .contains("Sign again. (JSON-LD script 1 of")
    );
    let graph = json!({"@graph": [entry, tampered(&entry)]});
    assert_eq!(
        blamed(&embedding(graph.to_string())),
        (1, "/@graph/1/trustManifest/signature")
    );
    let repeated = entry
        .to_string()
        .replace(r#""identity""#, r#""identity":"x","identity""#);
    assert_eq!(outcome(&embedding(repeated)), (1, "invalid", "fail"));
}
