//! Reads a document from the sources or from a `data:` URL, and holds it against a digest.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use ring::digest;
use serde_json::Value;
use url::Url;

use super::check::{Break, Check, Checked};
use super::trial::Trial;
use crate::record::{TrustStatus, quote};
use crate::rules::{address, urn};

pub fn is_remote(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
}

/// As far as the URL shows. Whoever fetches it has to test what its name resolves to.
pub fn is_safe(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| {
        let name = url.domain().unwrap_or_default().trim_end_matches('.');
        let local = name == "localhost" || urn::is_within(name, "localhost");
        url.scheme() == "https" && !local && !address::names_private_address(&url)
    })
}

pub struct Digest<'a> {
    algorithm: &'static digest::Algorithm,
    hex: &'a str,
}

impl<'a> Digest<'a> {
    pub fn read(stated: &'a Value) -> Option<Self> {
        let (name, hex) = stated.as_str()?.split_once(':')?;
        let algorithm = match name {
            "sha256" => &digest::SHA256,
            "sha384" => &digest::SHA384,
            "sha512" => &digest::SHA512,
            _ => return None,
        };
        let is_hex = hex
            .bytes()
            .all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'));
        (is_hex && hex.len() == 2 * algorithm.output_len()).then_some(Self { algorithm, hex })
    }

    pub fn matches(&self, bytes: &[u8]) -> bool {
        let found = digest::digest(self.algorithm, bytes);
        let hex: String = found
            .as_ref()
            .iter()
            .map(|it| format!("{it:02x}"))
            .collect();
        hex == self.hex
    }
}

impl Trial<'_> {
    pub fn document(&self, url: &str) -> Checked<Cow<'_, [u8]>> {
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
            let bytes = inline(url).map(Cow::Owned);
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
        let bytes = self.sources.documents.get(url).map(Cow::from);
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
