//! The value of `trustManifest`.
//!
//! A signature has the right form and random bytes: only a verifier could tell.

use arbitrary::Result;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use super::generator::{self, Generator, Mutation, Type, mutations};
use super::tree::Tree;
use super::{hostile, urn};
use crate::catalogue::{Req, req};

/// A name that [`urn::domain`] never gives.
const OTHER_DOMAIN: &str = "elsewhere.test";
const ALIGNED: Req = req!("trust.identity-aligned");

const MUTATIONS: &[Mutation<Tree>] = mutations! {
    "trust.object": |g, trust| *trust = g.not(&[Type::Object]);
    "trust.object": |_, trust| *trust = Tree::Array(vec![trust.clone()]);
    "trust.identity-required": |g, trust| g.break_required(trust, "identity", Type::Text);
    "trust.identity-required": |_, trust| trust.set("identity", "");
    "trust.attestation-shape": |g, trust| {
        let list = faulty_list(g, attestation, ["type", "uri"]);
        trust.set("attestations", list);
    };
    "trust.provenance-shape": |g, trust| {
        let list = faulty_list(g, link, ["relation", "sourceId"]);
        trust.set("provenance", list);
    };
    "trust.signature-string": |g, trust| g.mistype(trust, "signature", Type::Text);
};

pub fn rules() -> Vec<Req> {
    [generator::rules(MUTATIONS), vec![ALIGNED]].concat()
}

/// A trust manifest for `publisher` that is valid, unless `broken` is one of [`rules`].
pub fn make(g: &mut Generator, publisher: &str, broken: Option<Req>) -> Tree {
    let (kind, start, separator) = g.pick(&[
        ("did", "did:web:", ":"),
        ("https", "https://", "/"),
        ("spiffe", "spiffe://", "/"),
    ]);
    let mut parts = vec![publisher.to_owned()];
    if broken == Some(ALIGNED) {
        parts = vec![look_alike(g, publisher, kind, separator)];
    }
    parts.extend(g.several(0, 2, |g| g.word().to_owned()));
    let identity = format!("{start}{}", parts.join(separator));

    let mut trust = Tree::object([("identity", Tree::Text(identity))]);
    g.maybe(&mut trust, "identityType", |_| kind.into());
    g.maybe(&mut trust, "attestations", |g| {
        Tree::Array(g.several(0, 2, attestation))
    });
    g.maybe(&mut trust, "provenance", |g| {
        Tree::Array(g.several(0, 2, link))
    });
    if g.one_in(3) {
        trust.set("trustSchema", framework(g));
        g.maybe(&mut trust, "signature", |g| {
            let header = Tree::object([("alg", g.pick(&["ES256", "EdDSA"]).into())]);
            Tree::Text(jws(g, &header, ""))
        });
    }
    if g.edition.traits().open_objects {
        g.extend(&mut trust);
    }
    g.reorder(&mut trust);
    g.mutate(MUTATIONS, broken, &mut trust);
    trust
}

/// The start of an identity that belongs to someone else, and mostly has the publisher's name in it.
fn look_alike(g: &mut Generator, publisher: &str, kind: &str, separator: &str) -> String {
    let labels: Vec<_> = publisher.split('.').collect();
    let owned = labels[labels.len().saturating_sub(2)..].join(".");
    match g.between(0, 4) {
        1 => format!("not{owned}"),
        2 => format!("{owned}.{OTHER_DOMAIN}"),
        3 => format!("{OTHER_DOMAIN}{separator}{publisher}"),
        4 if kind == "https" => format!("{publisher}@{OTHER_DOMAIN}"),
        _ => OTHER_DOMAIN.to_owned(),
    }
}

/// An HTTPS address on any host.
pub fn address(g: &mut Generator) -> Tree {
    let host = urn::domain(g);
    g.address(&host)
}

fn digest(g: &mut Generator) -> Tree {
    let hex = g.run("0123456789abcdef", 4, 4).repeat(16);
    Tree::Text(format!("sha256:{hex}"))
}

fn attestation(g: &mut Generator) -> Tree {
    let media_type = g.pick(&["application/pdf", "application/jwt", "text/html"]);
    let mut attestation = Tree::object([
        ("type", g.text()),
        ("uri", address(g)),
        ("mediaType", media_type.into()),
    ]);
    g.maybe(&mut attestation, "digest", digest);
    attestation
}

fn link(g: &mut Generator) -> Tree {
    let relation = g.pick(&["derivedFrom", "publishedFrom", "copiedFrom"]);
    let source = Tree::Text(urn::make(g, None).text());
    let mut link = Tree::object([("relation", relation.into()), ("sourceId", source)]);
    g.maybe(&mut link, "sourceDigest", digest);
    link
}

fn framework(g: &mut Generator) -> Tree {
    let mut schema = Tree::object([("identifier", address(g)), ("version", "1.0".into())]);
    g.maybe(&mut schema, "governanceUri", address);
    g.maybe(&mut schema, "verificationMethods", |g| g.texts(0, 2));
    schema
}

fn jws(g: &mut Generator, header: &Tree, payload: &str) -> String {
    let signature = [g.between(0, 255) as u8; 64];
    let parts = [&header.bytes()[..], payload.as_bytes(), &signature];
    parts.map(|part| URL_SAFE_NO_PAD.encode(part)).join(".")
}

/// Anything but an array of objects that each have the `required` strings.
fn faulty_list(g: &mut Generator, item: fn(&mut Generator) -> Tree, required: [&str; 2]) -> Tree {
    let odd = match g.between(0, 3) {
        0 => return g.not(&[Type::Array]),
        1 => g.not(&[Type::Object]),
        _ => {
            let (mut odd, key) = (item(g), g.pick(&required));
            g.break_required(&mut odd, key, Type::Text);
            odd
        }
    };
    let others = g.several(0, 2, item);
    g.among(odd, others)
}

pub fn hostile(g: &mut Generator, publisher: &str) -> Result<Tree> {
    let mut trust = make(g, publisher, None);
    match g.between(0, 2) {
        0 => {
            // The odd text follows the host, so that it cannot name another one.
            let start = g.pick(&["did:web:", "DID:WEB:", "did:", "https://", "spiffe://a:b@"]);
            let end = g.pick(&["/", ":", "./", "%3A99999:", ":99999/", "#", "?", "/../"]);
            let identity = format!("{start}{publisher}{end}{}", hostile::text(g.u)?);
            trust.set("identity", identity);
        }
        1 => {
            let mut header = Tree::object([("alg", g.pick(&["ES256", "none", "HS256"]).into())]);
            let key = g.pick(&["alg", "kid", "crit", "b64", "jwk", "x5c"]);
            header.set(key, hostile::value(g.u)?);
            let payload = g.pick(&["", "", "{}"]);
            let (mut signature, stray) = (jws(g, &header, payload), g.run(".=+/ é", 0, 2));
            g.splice(&mut signature, &stray);
            trust.set("signature", signature);
        }
        _ => hostile::spoil(g.u, &mut trust)?,
    }
    Ok(trust)
}
