//! The value of `trustManifest`.
//!
//! A signature has the right form and random bytes: only a verifier could tell.

use arbitrary::Result;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use super::generator::{self, Fault, Generator, Type};
use super::tree::Tree;
use super::{hostile, urn};
use crate::catalogue::{Req, req};

/// A name that [`urn::domain`] never gives.
const STRANGER: &str = "elsewhere.test";
const ALIGNED: Req = req!("trust.identity-aligned");

const FAULTS: &[Fault<Tree>] = &[
    (req!("trust.object"), |d, trust| {
        *trust = d.not(&[Type::Object]);
    }),
    (req!("trust.object"), |_, trust| {
        *trust = Tree::Array(vec![trust.clone()]);
    }),
    (req!("trust.identity-required"), |d, trust| {
        d.withhold(trust, "identity", Type::Text);
    }),
    (req!("trust.identity-required"), |_, trust| {
        trust.set("identity", "");
    }),
    (req!("trust.attestation-shape"), |d, trust| {
        let list = faulty_list(d, attestation, ["type", "uri"]);
        trust.set("attestations", list);
    }),
    (req!("trust.provenance-shape"), |d, trust| {
        let list = faulty_list(d, link, ["relation", "sourceId"]);
        trust.set("provenance", list);
    }),
    (req!("trust.signature-string"), |d, trust| {
        d.mistype(trust, "signature", Type::Text);
    }),
];

pub fn rules() -> Vec<Req> {
    [generator::rules(FAULTS), vec![ALIGNED]].concat()
}

/// A trust manifest for `publisher` that is valid, unless `broken` is one of [`rules`].
pub fn make(d: &mut Generator, publisher: &str, broken: Option<Req>) -> Tree {
    let (kind, start, separator) = d.pick(&[
        ("did", "did:web:", ":"),
        ("https", "https://", "/"),
        ("spiffe", "spiffe://", "/"),
    ]);
    let mut parts = vec![publisher.to_owned()];
    if broken == Some(ALIGNED) {
        parts = vec![look_alike(d, publisher, kind, separator)];
    }
    parts.extend(d.several(0, 2, |d| d.word().to_owned()));
    let identity = format!("{start}{}", parts.join(separator));

    let mut trust = Tree::object([("identity", Tree::Text(identity))]);
    d.maybe(&mut trust, "identityType", |_| kind.into());
    d.maybe(&mut trust, "attestations", |d| {
        Tree::Array(d.several(0, 2, attestation))
    });
    d.maybe(&mut trust, "provenance", |d| {
        Tree::Array(d.several(0, 2, link))
    });
    if d.one_in(3) {
        trust.set("trustSchema", framework(d));
        d.maybe(&mut trust, "signature", |d| {
            let header = Tree::object([("alg", d.pick(&["ES256", "EdDSA"]).into())]);
            Tree::Text(jws(d, &header, ""))
        });
    }
    if d.edition.traits().open_objects {
        d.extend(&mut trust);
    }
    d.reorder(&mut trust);
    d.inflict(FAULTS, broken, &mut trust);
    trust
}

/// The start of an identity that belongs to someone else, and mostly has the publisher's name in it.
fn look_alike(d: &mut Generator, publisher: &str, kind: &str, separator: &str) -> String {
    let labels: Vec<_> = publisher.split('.').collect();
    let owned = labels[labels.len().saturating_sub(2)..].join(".");
    match d.between(0, 4) {
        1 => format!("not{owned}"),
        2 => format!("{owned}.{STRANGER}"),
        3 => format!("{STRANGER}{separator}{publisher}"),
        4 if kind == "https" => format!("{publisher}@{STRANGER}"),
        _ => STRANGER.to_owned(),
    }
}

fn address(d: &mut Generator) -> Tree {
    let host = urn::domain(d);
    d.address(&host)
}

fn digest(d: &mut Generator) -> Tree {
    let hex = d.run("0123456789abcdef", 4, 4).repeat(16);
    Tree::Text(format!("sha256:{hex}"))
}

fn attestation(d: &mut Generator) -> Tree {
    let media_type = d.pick(&["application/pdf", "application/jwt", "text/html"]);
    let mut attestation = Tree::object([
        ("type", d.text()),
        ("uri", address(d)),
        ("mediaType", media_type.into()),
    ]);
    d.maybe(&mut attestation, "digest", digest);
    attestation
}

fn link(d: &mut Generator) -> Tree {
    let relation = d.pick(&["derivedFrom", "publishedFrom", "copiedFrom"]);
    let source = Tree::Text(urn::make(d, None).text());
    let mut link = Tree::object([("relation", relation.into()), ("sourceId", source)]);
    d.maybe(&mut link, "sourceDigest", digest);
    link
}

fn framework(d: &mut Generator) -> Tree {
    let mut schema = Tree::object([("identifier", address(d)), ("version", "1.0".into())]);
    d.maybe(&mut schema, "governanceUri", address);
    d.maybe(&mut schema, "verificationMethods", |d| d.texts(0, 2));
    schema
}

fn jws(d: &mut Generator, header: &Tree, payload: &str) -> String {
    let signature = [d.between(0, 255) as u8; 64];
    let parts = [&header.bytes()[..], payload.as_bytes(), &signature];
    parts.map(|part| URL_SAFE_NO_PAD.encode(part)).join(".")
}

/// Anything but an array of objects that each have the `required` strings.
fn faulty_list(d: &mut Generator, item: fn(&mut Generator) -> Tree, required: [&str; 2]) -> Tree {
    let odd = match d.between(0, 3) {
        0 => return d.not(&[Type::Array]),
        1 => d.not(&[Type::Object]),
        _ => {
            let (mut odd, key) = (item(d), d.pick(&required));
            d.withhold(&mut odd, key, Type::Text);
            odd
        }
    };
    let others = d.several(0, 2, item);
    d.among(odd, others)
}

pub fn hostile(d: &mut Generator, publisher: &str) -> Result<Tree> {
    let mut trust = make(d, publisher, None);
    match d.between(0, 2) {
        0 => {
            // The odd text follows the host, so that it cannot name another one.
            let start = d.pick(&["did:web:", "DID:WEB:", "did:", "https://", "spiffe://a:b@"]);
            let end = d.pick(&["/", ":", "./", "%3A99999:", ":99999/", "#", "?", "/../"]);
            let identity = format!("{start}{publisher}{end}{}", hostile::text(d.u)?);
            trust.set("identity", Tree::Text(identity));
        }
        1 => {
            let mut header = Tree::object([("alg", d.pick(&["ES256", "none", "HS256"]).into())]);
            let key = d.pick(&["alg", "kid", "crit", "b64", "jwk", "x5c"]);
            header.set(key, hostile::value(d.u)?);
            let payload = d.pick(&["", "", "{}"]);
            let (mut signature, stray) = (jws(d, &header, payload), d.run(".=+/ é", 0, 2));
            d.splice(&mut signature, &stray);
            trust.set("signature", Tree::Text(signature));
        }
        _ => hostile::spoil(d.u, &mut trust)?,
    }
    Ok(trust)
}
