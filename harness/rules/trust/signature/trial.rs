//! Walks one signature's chain, link by link, and stops at the first that breaks.

use std::cell::OnceCell;

use serde_json::Value;

use super::check::{Break, Check, Checked};
use super::{Document, Holder, Scheme, Sources, Verification};
use crate::record::{Link, LinkState, TrustStatus, quote};
use crate::rules::urn;

pub struct Trial<'a> {
    pub scheme: Scheme,
    pub sources: &'a Sources<'a>,
    pub holder: Holder,
    /// The entry, the host, or the catalog.
    pub value: &'a Value,
    pub text: &'a str,
    /// The entry's `data`, which all its trust manifests share.
    pub inline: &'a OnceCell<Checked<Document>>,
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

/// The links before the one that breaks.
#[derive(Default)]
struct Passed(Vec<(LinkState, String)>);

impl Passed {
    fn push(&mut self, detail: String) {
        self.0.push((LinkState::Holds, detail));
    }
}

impl Trial<'_> {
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

    fn binds_time(&self) -> bool {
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

    pub fn run(&self) -> Verification {
        let names = [
            ("publisher", self.for_publisher),
            ("identity", true),
            ("key", true),
            ("signature", true),
            ("subject", self.binds_subject()),
            ("artifact", self.binds_subject() || self.states_digests()),
            ("time", self.binds_time()),
        ];
        let (mut held, mut key) = (Passed::default(), None);
        let broken = match self.scheme.jws(self.manifest) {
            Some(jws) => self.walk(jws, &mut held, &mut key).err(),
            None if self.fails(Check::Signed, false) => {
                let unsigned = Break::new(TrustStatus::Unsigned, self.scheme.lacks_signature());
                return Verification {
                    attestations: self.attestation_digests(),
                    ..unsigned.into()
                };
            }
            None => None,
        };
        let status = broken
            .as_ref()
            .map_or(TrustStatus::Verified, |it| it.status);
        let found = held
            .0
            .into_iter()
            .chain(broken.map(|it| (LinkState::Broken, it.detail)))
            .chain(std::iter::repeat((
                LinkState::Unchecked,
                "An earlier link is broken.".to_owned(),
            )));
        let links = names
            .into_iter()
            .filter(|(_, applies)| *applies)
            .zip(found)
            .map(|((name, _), (state, detail))| Link {
                name: name.to_owned(),
                state,
                detail,
            });
        Verification {
            status,
            key,
            links: links.collect(),
            attestations: self.attestation_digests(),
            others: Vec::new(),
        }
    }

    /// Adds a sentence to `held` for each link that holds.
    fn walk(&self, jws: &Value, held: &mut Passed, used: &mut Option<String>) -> Checked {
        let publisher = self.publisher().filter(|_| self.for_publisher);
        match &publisher {
            Some(name) => held.push(format!("The identifier names {}.", quote(name))),
            None if self.for_publisher => {
                return Err(Break::invalid(
                    "No publisher can be read from `identifier`; write it as `urn:air:<domain>:<name>`.",
                ));
            }
            None => {}
        }
        let (identity, standing) = self.identity(publisher.as_deref())?;
        held.push(standing);
        // A malformed signature is invalid whether or not there is a key.
        let jws = self.read_jws(jws, &identity).inspect_err(|_| {
            let detail = "No key would change the result.".to_owned();
            held.0.push((LinkState::Unchecked, detail));
        })?;
        let keys = self.keys(&identity, &jws)?;
        *used = keys.first().map(|key| key.id.clone());
        held.push(match keys.as_slice() {
            [key] => format!("The identity has the key {}.", quote(&key.id)),
            keys => format!("The identity has {} keys that fit.", keys.len()),
        });
        if let Some(key) = self.signer_among(&keys, &jws)? {
            *used = Some(key.id.clone());
        }
        held.push(format!("The {} signature matches.", jws.algorithm.name));
        if self.binds_subject() {
            held.push(self.subject()?);
        }
        if self.binds_subject() || self.states_digests() {
            held.push(self.artifact()?);
        }
        if self.binds_time() {
            held.push(self.time()?);
        }
        Ok(())
    }
}
