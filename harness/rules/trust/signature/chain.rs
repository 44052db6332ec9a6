//! Walks one signature's chain, link by link, and stops at the first that breaks.

use serde_json::Value;

use super::check::{BrokenLink, Check, LinkResult};
use super::signed_object::SignedObject;
use crate::record::{Link, LinkState, TrustStatus, quote};

#[derive(Clone, Debug, PartialEq)]
pub struct Verification {
    pub status: TrustStatus,
    /// The key's id, or the address of its document.
    pub key: Option<String>,
    pub links: Vec<Link>,
    /// For each attestation at hand, its pointer inside the entry and whether its digest matches.
    pub attestations: Vec<(String, bool)>,
    /// An entry's further signed `trustManifests`, each with its pointer and judged alone.
    pub others: Vec<(String, Verification)>,
}

/// The links before the one that breaks.
#[derive(Default)]
struct Passed(Vec<(LinkState, String)>);

impl Passed {
    fn push(&mut self, detail: String) {
        self.0.push((LinkState::Holds, detail));
    }
}

impl SignedObject<'_> {
    pub fn run(&self) -> Verification {
        let names = [
            ("publisher", self.for_publisher),
            ("identity", true),
            (Link::KEY, true),
            (Link::SIGNATURE, true),
            ("subject", self.binds_subject()),
            ("artifact", self.binds_subject() || self.states_digests()),
            ("time", self.binds_time()),
        ];
        let (mut held, mut key) = (Passed::default(), None);
        let broken = match self.scheme.jws(self.manifest) {
            Some(jws) => self.walk(jws, &mut held, &mut key).err(),
            None if self.fails(Check::Signed, false) => {
                let unsigned =
                    BrokenLink::new(TrustStatus::Unsigned, self.scheme.lacks_signature());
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
    fn walk(&self, jws: &Value, held: &mut Passed, used: &mut Option<String>) -> LinkResult {
        let publisher = self.publisher().filter(|_| self.for_publisher);
        match &publisher {
            Some(name) => held.push(format!("The identifier names {}.", quote(name))),
            None if self.for_publisher => {
                return Err(BrokenLink::invalid(
                    "No publisher can be read from `identifier`; write it as `urn:air:<domain>:<name>`.",
                ));
            }
            None => {}
        }
        let (identity, relation) = self.identity(publisher.as_deref())?;
        held.push(relation);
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
