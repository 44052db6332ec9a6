//! Walks one trust manifest's chain, link by link, and stops at the first that breaks.

use serde_json::Value;

use super::check::{Break, Check, Checked};
use super::{Scheme, Sources, Verification};
use crate::record::{Link, LinkState, TrustStatus, quote};
use crate::rules::urn;

pub struct Trial<'a> {
    pub scheme: Scheme,
    pub sources: &'a Sources<'a>,
    pub entry: &'a Value,
    pub entry_text: &'a str,
    pub signed_text: &'a str,
    /// The pointer to the entry's first repeated member.
    pub repeated: Option<&'a str>,
    /// The manifest's place in the entry.
    pub pointer: String,
    pub manifest: &'a Value,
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

    pub fn publisher(&self) -> Option<String> {
        let publisher = self.entry["identifier"].as_str().and_then(urn::publisher);
        publisher.map(str::to_ascii_lowercase)
    }

    pub fn is_by_publisher(&self) -> bool {
        let signer = self.scheme.identity(self.manifest);
        let host = signer.and_then(|signer| signer.strip_prefix("did:web:"));
        host.is_some() && host == self.publisher().as_deref()
    }

    pub fn run(&self) -> Verification {
        let mut names = vec!["publisher", "identity", "key", "signature"];
        if self.scheme.binds_subject() {
            names.extend(["subject", "artifact", "time"]);
        } else if self.states_digests() {
            names.push("artifact");
        }
        let (mut held, mut key) = (Passed::default(), None);
        let broken = match self.scheme.jws(self.manifest) {
            Some(jws) => self.walk(jws, &mut held, &mut key).err(),
            None if self.fails(Check::Signed, false) => {
                return Verification {
                    attestations: self.attestation_digests(),
                    ..super::untried(TrustStatus::Unsigned, self.scheme.lacks_signature())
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
            .zip(found)
            .map(|(name, (state, detail))| Link {
                name: name.to_owned(),
                state,
                detail,
            });
        Verification {
            status,
            key,
            links: links.collect(),
            attestations: self.attestation_digests(),
        }
    }

    /// Adds a sentence to `held` for each link that holds.
    fn walk(&self, jws: &Value, held: &mut Passed, used: &mut Option<String>) -> Checked {
        let publisher = self.publisher().ok_or_else(|| {
            Break::invalid("No publisher can be read from `identifier`; write it as `urn:air:<domain>:<name>`.")
        })?;
        held.push(format!("The identifier names {}.", quote(&publisher)));
        let (identity, standing) = self.identity(&publisher)?;
        held.push(standing);
        // A malformed signature is invalid whether or not there is a key.
        let jws = self.read_jws(jws, identity).inspect_err(|_| {
            held.0.push((
                LinkState::Unchecked,
                "The signature is refused under any key.".to_owned(),
            ));
        })?;
        let keys = self.keys(identity, &jws)?;
        *used = keys.first().map(|key| key.id.clone());
        held.push(match keys.as_slice() {
            [key] => format!("The identity has the key {}.", quote(&key.id)),
            keys => format!("The identity has {} keys that fit.", keys.len()),
        });
        if let Some(key) = self.signer_among(&keys, &jws)? {
            *used = Some(key.id.clone());
        }
        held.push(format!("The {} signature matches.", jws.algorithm.name));
        if self.scheme.binds_subject() {
            held.push(self.subject()?);
            held.push(self.artifact()?);
            held.push(self.time()?);
        } else if self.states_digests() {
            held.push(self.artifact()?);
        }
        Ok(())
    }
}
