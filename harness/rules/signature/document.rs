//! Reads a document from the sources or from a `data:` URL, and holds it against a digest.

use std::borrow::Cow;
use std::sync::OnceLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use ring::digest;
use serde_json::Value;
use url::Url;

use super::check::{Break, Check, Checked};
use super::trial::Trial;
use crate::record::{TrustStatus, quote};
use crate::rules::json::{self, JsonError};
use crate::rules::{address, urn};
use crate::spec::data;

pub fn is_remote(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
}

/// As far as the URL shows. Whoever fetches it has to test what its name resolves to.
pub fn is_safe(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| {
        let name = url.domain().unwrap_or_default().trim_end_matches('.');
        let local = urn::is_within(name, "localhost");
        url.scheme() == "https" && !local && !address::names_private_address(&url)
    })
}

const HASHES: [(&str, &digest::Algorithm); 3] = [
    ("sha256", &digest::SHA256),
    ("sha384", &digest::SHA384),
    ("sha512", &digest::SHA512),
];

/// A key document, an artifact or an attestation. Many entries may name one, so it is parsed and
/// hashed only once.
#[derive(Clone, Default)]
pub struct Document {
    pub(super) bytes: Vec<u8>,
    parsed: OnceLock<Result<Value, JsonError>>,
    hashes: [OnceLock<String>; HASHES.len()],
}

impl From<Vec<u8>> for Document {
    fn from(bytes: Vec<u8>) -> Self {
        Self {
            bytes,
            ..Self::default()
        }
    }
}

impl Document {
    pub(super) fn json(&self) -> Result<&Value, &JsonError> {
        (self.parsed.get_or_init(|| json::parse(&self.bytes))).as_ref()
    }
}

pub struct Digest<'a> {
    /// A place in [`HASHES`].
    hash: usize,
    hex: &'a str,
}

impl<'a> Digest<'a> {
    pub fn read(stated: &'a Value) -> Option<Self> {
        let (name, hex) = stated.as_str()?.split_once(':')?;
        let hash = HASHES.iter().position(|(known, _)| *known == name)?;
        let is_hex = hex
            .bytes()
            .all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'));
        (is_hex && hex.len() == 2 * HASHES[hash].1.output_len()).then_some(Self { hash, hex })
    }

    pub fn matches(&self, document: &Document) -> bool {
        let hash = || data::hex(digest::digest(HASHES[self.hash].1, &document.bytes).as_ref());
        document.hashes[self.hash].get_or_init(hash) == self.hex
    }
}

impl Trial<'_> {
    pub fn document(&self, url: &str) -> Checked<Cow<'_, Document>> {
        let unavailable = |why: &str| {
            Break::new(
                TrustStatus::KeyUnavailable,
                format!("{} {why}.", quote(url)),
            )
        };
        if url
            .get(..5)
            .is_some_and(|it| it.eq_ignore_ascii_case("data:"))
        {
            let bytes = inline(url).map(|bytes| Cow::Owned(bytes.into()));
            return bytes
                .ok_or_else(|| unavailable("cannot be decoded; write it as RFC 2397 says"));
        }
        if self.fails(
            Check::SafeAddress,
            !self.scheme.binds_subject() || is_safe(url),
        ) {
            return Err(unavailable(
                "may not be read under this scheme; serve it over https at a public address",
            ));
        }
        let bytes = self.sources.documents.get(url).map(Cow::Borrowed);
        bytes.ok_or_else(|| {
            unavailable("is not at hand; supply that document, or let it be fetched")
        })
    }
}

fn inline(url: &str) -> Option<Vec<u8>> {
    let (kind, body) = url.split('#').next()?.split_once(',')?;
    let bytes: Vec<u8> = percent_decode_str(body).collect();
    if kind.to_ascii_lowercase().ends_with(";base64") {
        STANDARD.decode(bytes).ok()
    } else {
        Some(bytes)
    }
}
