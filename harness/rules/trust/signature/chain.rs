//! Walks one signature's chain, link by link, and stops at the first that breaks.

use serde_json::Value;

use super::check::{BrokenLink, Check, LinkResult, refuse};
use super::signed_object::SignedObject;
use crate::record::LinkState::{Broken, Holds, Unchecked};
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

/// The state of each link so far, with a sentence about it.
type Walked = Vec<(LinkState, String)>;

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
        let (mut held, mut key) = (Walked::new(), None);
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
        let mut status = TrustStatus::Verified;
        if let Some(broken) = broken {
            status = broken.status;
            held.push((Broken, broken.detail));
        }
        let rest = std::iter::repeat((Unchecked, "An earlier link is broken.".to_owned()));
        let links = names
            .into_iter()
            .filter(|(_, applies)| *applies)
            .zip(held.into_iter().chain(rest))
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
    fn walk(&self, jws: &Value, held: &mut Walked, used: &mut Option<String>) -> LinkResult {
        let publisher = self.publisher().filter(|_| self.for_publisher);
        if let Some(name) = &publisher {
            held.push((Holds, format!("The identifier names {}.", quote(name))));
        } else if self.for_publisher {
            refuse!(
                "No publisher can be read from `identifier`; write it as `urn:air:<domain>:<name>`."
            );
        }
        let (identity, relation) = self.identity(publisher.as_deref())?;
        held.push((Holds, relation));
        // A malformed signature is invalid whether or not there is a key.
        let jws = self.read_jws(jws, &identity).inspect_err(|_| {
            held.push((Unchecked, "No key would change the result.".to_owned()));
        })?;
        let mut holds = |detail| held.push((Holds, detail));
        let keys = self.keys(&identity, &jws)?;
        *used = keys.first().map(|key| key.id.clone());
        holds(match keys.as_slice() {
            [key] => format!("The identity has the key {}.", quote(&key.id)),
            keys => format!("The identity has {} keys that fit.", keys.len()),
        });
        if let Some(key) = self.signer_among(&keys, &jws)? {
            *used = Some(key.id.clone());
        }
        holds(format!("The {} signature matches.", jws.algorithm.name));
        if self.binds_subject() {
            holds(self.subject()?);
        }
        if self.binds_subject() || self.states_digests() {
            holds(self.artifact()?);
        }
        if self.binds_time() {
            holds(self.time()?);
        }
        Ok(())
    }
}
