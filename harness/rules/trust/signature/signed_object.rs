//! One signature with all that is needed to verify it. Each link of its chain adds methods.

use std::borrow::Cow;
use std::cell::OnceCell;

use serde_json::Value;

use super::check::{BrokenLink, Check, LinkResult};
use super::document::{Document, Sources, inline, is_inline, is_safe};
use super::{Holder, Scheme};
use crate::record::quote;
use crate::rules::urn;

pub struct SignedObject<'a> {
    pub scheme: Scheme,
    pub sources: &'a Sources<'a>,
    pub holder: Holder,
    /// The entry, the host, or the catalog.
    pub value: &'a Value,
    pub text: &'a str,
    /// The entry's `data`, which all its trust manifests share.
    pub inline: &'a OnceCell<LinkResult<Document>>,
    pub signed_text: &'a str,
    /// The pointer to the holder's first repeated member.
    pub repeated: Option<&'a str>,
    /// The manifest's place in the holder.
    pub pointer: String,
    /// The object with the signature: a trust manifest, or the catalog.
    pub manifest: &'a Value,
    /// Whether the signer has to be the entry's publisher.
    pub for_publisher: bool,
    /// Only tests switch a check off.
    pub off: Option<Check>,
}

impl SignedObject<'_> {
    /// True unless the check's condition `holds`, or a test has switched that check off.
    pub fn fails(&self, check: Check, holds: bool) -> bool {
        !holds && self.off != Some(check)
    }

    pub fn is_did_web_v1(&self) -> bool {
        self.scheme == Scheme::DidWebV1
    }

    /// Only an entry has an artifact to bind.
    pub fn binds_subject(&self) -> bool {
        self.scheme.binds_subject() && self.holder == Holder::Entry
    }

    pub fn binds_time(&self) -> bool {
        self.is_did_web_v1() || self.scheme.binds_subject() && self.holder != Holder::Catalog
    }

    pub fn publisher(&self) -> Option<String> {
        let publisher = self.value["identifier"].as_str().and_then(urn::publisher);
        publisher.map(str::to_ascii_lowercase)
    }

    pub fn is_by_publisher(&self) -> bool {
        let signer = self.scheme.identity(self.holder, self.manifest);
        let host = signer.as_ref().and_then(|it| it.strip_prefix("did:web:"));
        host.is_some() && host == self.publisher().as_deref()
    }

    pub fn document(&self, url: &str) -> LinkResult<Cow<'_, Document>> {
        let unavailable = |why: &str| BrokenLink::unavailable(format!("{} {why}.", quote(url)));
        if is_inline(url) {
            let bytes = inline(url).map(|bytes| Cow::Owned(bytes.into()));
            return bytes
                .ok_or_else(|| unavailable("cannot be decoded; write it as RFC 2397 says"));
        }
        let is_allowed = !self.scheme.binds_subject() || is_safe(url);
        if self.fails(Check::SafeAddress, is_allowed) {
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
