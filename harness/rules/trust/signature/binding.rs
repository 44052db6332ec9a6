//! What a good signature vouches for: this entry, this artifact, these attestations, this time.

use std::borrow::Cow;

use serde_json::Value;
use time::Duration;

use super::check::{BrokenLink, Check, LinkResult, refuse};
use super::document::{Digest, Document};
use super::holder::members;
use super::signed_object::SignedObject;
use super::{Holder, items};
use crate::record::quote;
use crate::rules::timestamp;

const SKEW: Duration = Duration::seconds(60);

pub struct Attestation<'a> {
    index: usize,
    pub uri: &'a str,
    digest: &'a Value,
    size: Option<u64>,
}

/// The attestations of a trust manifest that have an address and a digest.
pub fn attestations(holder: Holder, manifest: &Value) -> impl Iterator<Item = Attestation<'_>> {
    items(&manifest["attestations"])
        .filter(move |_| holder != Holder::Catalog)
        .enumerate()
        .filter_map(|(index, it)| {
            Some(Attestation {
                index,
                uri: it["uri"].as_str()?,
                digest: it.get("digest")?,
                size: it["size"].as_u64(),
            })
        })
}

impl SignedObject<'_> {
    pub fn subject(&self) -> LinkResult<String> {
        let subject = &self.manifest["subject"];
        if !subject.is_object() {
            refuse!(
                "The signed manifest has no `subject`; add the entry's `type` and `digest` there, and sign again."
            );
        }
        // The members that the subject has to repeat, each with whether it is required.
        let mut bound = vec![(Check::SubjectType, "type", true)];
        if self.is_did_web_v1() {
            bound.extend([
                (Check::SubjectIdentifier, "identifier", true),
                (Check::SubjectDigest, "digest", true),
                (Check::SubjectVersion, "version", false),
            ]);
        } else if subject.get("url").is_some() {
            bound.push((Check::SubjectUrl, "url", true));
        }
        for (check, name, needed) in bound {
            let (signed, own) = (subject.get(name), self.value.get(name));
            let agrees = signed == own && (!needed || own.is_some_and(Value::is_string));
            if self.fails(check, agrees) {
                let show = |value: Option<&Value>| value.map_or("missing".to_owned(), quote);
                refuse!(
                    "`subject.{name}` is {} and the entry's `{name}` is {}; state the same in both, and sign again.",
                    show(signed),
                    show(own)
                );
            }
        }
        Ok("The signed subject describes this entry.".to_owned())
    }

    pub fn states_digests(&self) -> bool {
        !self.scheme.source_digests(self.manifest).is_empty()
            || attestations(self.holder, self.manifest).next().is_some()
    }

    pub fn artifact(&self) -> LinkResult<String> {
        let mut matched = 0;
        for it in attestations(self.holder, self.manifest) {
            let Ok(document) = self.document(it.uri) else {
                continue;
            };
            let what = format!("The attestation {}", quote(it.uri));
            let fits = it.size.is_none_or(|size| document.size as u64 <= size);
            if self.fails(Check::AttestationSize, fits || !self.scheme.binds_subject()) {
                refuse!(
                    "{what} has {} bytes, more than its `size`; correct that and sign again.",
                    document.size
                );
            }
            self.compare(Check::AttestationDigest, it.digest, &document, &what)?;
            matched += 1;
        }
        if self.binds_subject() {
            let stated = &self.manifest["subject"]["digest"];
            self.digest(stated)?;
            match self.artifact_document() {
                Ok(document) => {
                    self.compare(Check::ArtifactDigest, stated, &document, "The artifact")?
                }
                Err(why) if self.fails(Check::ArtifactAtHand, false) => return Err(why),
                Err(_) => {}
            }
            return Ok("The artifact matches the signed digest.".to_owned());
        }
        let sources = self.scheme.source_digests(self.manifest);
        match self.artifact_document() {
            Ok(document) => {
                for stated in sources {
                    self.compare(Check::SourceDigest, stated, &document, "The artifact")?;
                    matched += 1;
                }
            }
            // Inline data is always at hand, so making it unreadable must not evade the digest.
            Err(why) if !sources.is_empty() && self.value.get("data").is_some() => return Err(why),
            Err(_) => {}
        }
        Ok(format!(
            "No document at hand contradicts its digest ({matched} compared)."
        ))
    }

    pub fn attestation_digests(&self) -> Vec<(String, bool)> {
        let compared = attestations(self.holder, self.manifest).filter_map(|it| {
            let document = self.document(it.uri).ok()?;
            let matches = Digest::read(it.digest).is_some_and(|digest| digest.matches(&document));
            let pointer = format!("{}/attestations/{}", self.pointer, it.index);
            Some((pointer, matches))
        });
        compared.collect()
    }

    pub fn time(&self) -> LinkResult<String> {
        let (dates, now) = (self.scheme.dates(self.manifest), self.sources.now);
        let (from, until) = (&dates["issuedAt"], dates.get("expiresAt"));
        let instant = |it: &Value| timestamp::parse(it.as_str()?);
        let (issued, expires) = (instant(from), until.and_then(instant));
        let is_readable = issued.is_some() || from.is_null() && self.holder == Holder::Host;
        if self.fails(Check::TimeForm, is_readable) {
            refuse!(
                "`issuedAt` is missing or no RFC 3339 time; write it like `2026-01-01T00:00:00Z`."
            );
        }
        if self.fails(Check::TimeForm, expires.is_some() == until.is_some()) {
            refuse!("`expiresAt` is no RFC 3339 time; write it like `2027-01-01T00:00:00Z`.");
        }
        let in_order =
            !self.is_did_web_v1() || issued.zip(expires).is_none_or(|(from, until)| from < until);
        if self.fails(Check::TimeOrder, in_order) {
            refuse!("`expiresAt` is not later than `issuedAt`; correct it and sign again.");
        }
        let has_begun = !self.is_did_web_v1() || issued.is_none_or(|it| it - now <= SKEW);
        if self.fails(Check::Issued, has_begun) {
            refuse!(
                "`issuedAt` is {}, which is in the future; check the signer's clock.",
                quote(from)
            );
        }
        if self.fails(Check::Unexpired, expires.is_none_or(|it| now - it < SKEW)) {
            refuse!("The signature expired at {}; sign again.", quote(&until));
        }
        Ok(match issued {
            Some(_) => format!("It was issued at {} and has not expired.", quote(from)),
            None => "It has not expired.".to_owned(),
        })
    }

    fn artifact_document(&self) -> LinkResult<Cow<'_, Document>> {
        match (self.value["url"].as_str(), self.value.get("data")) {
            (Some(url), None) => self.document(url),
            (None, Some(data)) => {
                let canonical = || self.canonical(members(self.text, ["/data"])[0], || data);
                let inline = self.inline.get_or_init(|| canonical().map(Into::into));
                Ok(Cow::Borrowed(inline.as_ref().map_err(Clone::clone)?))
            }
            _ => Err(BrokenLink::invalid(
                "The entry has no single artifact; give it either `url` or `data`.",
            )),
        }
    }

    fn digest<'v>(&self, stated: &'v Value) -> LinkResult<Option<Digest<'v>>> {
        let digest = Digest::read(stated);
        if self.fails(Check::DigestForm, digest.is_some()) {
            refuse!(
                "The digest {} is refused; write `sha256:`, `sha384:` or `sha512:` and the whole hash in lower-case hex.",
                quote(stated)
            );
        }
        Ok(digest)
    }

    fn compare(&self, check: Check, stated: &Value, document: &Document, what: &str) -> LinkResult {
        let matches = self.digest(stated)?.is_none_or(|it| it.matches(document));
        if self.fails(check, matches) {
            refuse!(
                "{what} does not match the signed digest {}; restore it, or sign its new digest.",
                quote(stated)
            );
        }
        Ok(())
    }
}
