//! Verifies the signed entries of manifests, and keeps their chains for the record.

mod entry;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use crate::record::{Chain, Judgement, Stop, TRUST_COUNTS, TrustStatus};
use crate::rules::json;
use crate::rules::manifest::{Summary, revisit};
use crate::rules::signature::{self, Scheme};
use crate::run::{Case, Run, Trial};
use crate::spec::{Req, req};
use crate::target::Fetcher;

const SIGNATURE: Req = req!("trust.signature-verifies");
const ATTESTATION: Req = req!("trust.attestation-digest");
/// How many chains a record keeps.
const MAX_CHAINS: usize = 500;

/// All that verification may read beside the entry.
pub struct Material {
    pub now: OffsetDateTime,
    pub documents: HashMap<String, signature::Document>,
    pub svid: Option<Vec<u8>>,
    pub bundle: Option<Vec<u8>>,
}

pub struct Verifier {
    /// The scheme that the user chose.
    scheme: Option<Scheme>,
    material: Material,
    fetcher: Option<Fetcher>,
    /// Why each document that we asked for did not come.
    unfetched: HashMap<String, String>,
    counts: BTreeMap<TrustStatus, usize>,
    chains: BTreeMap<TrustStatus, Vec<Chain>>,
}

pub fn cases() -> Vec<Case> {
    vec![case(ATTESTATION), case(SIGNATURE)]
}

fn case(requirement: Req) -> Case {
    Case::for_rule("manifest", requirement)
}

impl Verifier {
    pub fn new(scheme: Option<Scheme>, material: Material, fetcher: Option<Fetcher>) -> Self {
        Self {
            scheme,
            material,
            fetcher,
            unfetched: HashMap::new(),
            counts: BTreeMap::new(),
            chains: BTreeMap::new(),
        }
    }

    /// With no scheme chosen, and nothing to read but the entries.
    pub fn offline() -> Self {
        let material = Material {
            now: OffsetDateTime::now_utc(),
            documents: HashMap::new(),
            svid: None,
            bundle: None,
        };
        Self::new(None, material, None)
    }

    pub fn under(self, scheme: Option<Scheme>) -> Self {
        Self { scheme, ..self }
    }

    /// Verifies one manifest, which is read again only if there is something to report. `j` has
    /// to be fresh.
    pub async fn judge(
        &mut self,
        run: &Run,
        mut j: Judgement,
        bytes: &[u8],
        file: &str,
        summary: &Summary,
    ) -> Judgement {
        if summary.signed.is_empty() && self.scheme.is_none() {
            return j;
        }
        let now = &mut self.material.now;
        let seen = run
            .witness
            .see("now", || now.format(&Rfc3339).unwrap_or_default());
        *now = OffsetDateTime::parse(&seen, &Rfc3339).unwrap_or(*now);
        if self.fetcher.is_some() {
            let mut urls = Vec::new();
            revisit(bytes, file, &summary.signed, &mut j, |_, text, _| {
                urls.extend(self.wanted(text));
            });
            self.fetch(urls).await;
        }
        let signed: HashSet<&String> = summary.signed.iter().collect();
        let all = (0..summary.entries).map(|index| format!("/entries/{index}"));
        let mut unsigned = all.filter(|pointer| !signed.contains(pointer));
        let mut pointers = summary.signed.clone();
        pointers.extend(unsigned.by_ref().take(MAX_CHAINS));
        *self.counts.entry(TrustStatus::Unsigned).or_default() += unsigned.count();
        revisit(bytes, file, &pointers, &mut j, |pointer, text, j| {
            let chain = entry::judge(self, file, pointer, text, j);
            *self.counts.entry(chain.status).or_default() += 1;
            let kept = self.chains.entry(chain.status).or_default();
            if kept.len() < MAX_CHAINS {
                kept.push(chain);
            }
        });
        j
    }

    /// Ends our cases, and gives the chains that the record keeps.
    pub fn conclude(self, run: &mut Run, seen: &Judgement, unseen: &Stop) -> Vec<Chain> {
        let unread = "no attestation of a signed entry was at hand (see --document and --fetch)";
        let skip = if self.chains.is_empty() {
            unseen.clone()
        } else {
            Stop::Skipped(unread.to_owned())
        };
        run.conclude_rules(&[case(ATTESTATION)], seen, &skip);
        let mut trial = Trial::new(seen.about(SIGNATURE));
        trial.stop = self.stop(unseen);
        trial.exchanges = self
            .fetcher
            .map(Fetcher::into_exchanges)
            .unwrap_or_default();
        run.conclude(&case(SIGNATURE), trial, Duration::ZERO);

        let total: usize = self.counts.values().sum();
        if total > 0 {
            let counts = self.counts.iter().filter(|(_, count)| **count > 0);
            let counts: Vec<_> = counts.map(|(of, count)| format!("{count} {of}")).collect();
            let mut counts = format!("{TRUST_COUNTS}{}.", counts.join(", "));
            if total > MAX_CHAINS {
                counts += &format!(" The record keeps the gravest {MAX_CHAINS}.");
            }
            run.observe(counts);
        }
        self.chains
            .into_values()
            .flatten()
            .take(MAX_CHAINS)
            .collect()
    }

    /// Why the signature case cannot pass, whatever its findings (A56).
    fn stop(&self, unseen: &Stop) -> Option<Stop> {
        let count = |status| self.counts.get(&status).copied().unwrap_or(0);
        let open = count(TrustStatus::KeyUnavailable) + count(TrustStatus::Unsupported);
        let (verified, invalid) = (count(TrustStatus::Verified), count(TrustStatus::Invalid));
        match self.scheme {
            Some(scheme) if open > 0 => Some(Stop::Blocked(format!(
                "{open} of the signed entries could not be checked under {scheme}"
            ))),
            Some(scheme) if verified == 0 => Some(Stop::Blocked(format!(
                "no entry was verified under {scheme}"
            ))),
            _ if verified > 0 => None,
            _ if open + invalid > 0 => {
                Some(Stop::Inconclusive("no signature was verified".to_owned()))
            }
            _ => Some(unseen.clone()),
        }
    }

    fn schemes(&self) -> impl Iterator<Item = Scheme> {
        let all = Scheme::ALL.into_iter();
        all.filter(|scheme| self.scheme.is_none_or(|chosen| chosen == *scheme))
    }

    fn wanted(&self, text: &str) -> Vec<String> {
        let entry = json::parse(text.as_bytes()).unwrap_or_default();
        let urls = self
            .schemes()
            .flat_map(|scheme| signature::wanted(&entry, scheme));
        urls.collect()
    }

    async fn fetch(&mut self, urls: Vec<String>) {
        let Some(fetcher) = &mut self.fetcher else {
            return;
        };
        let documents = &mut self.material.documents;
        for url in urls {
            if documents.contains_key(&url) || self.unfetched.contains_key(&url) {
                continue;
            }
            match fetcher.get(&url).await {
                Ok(bytes) => drop(documents.insert(url, bytes.into())),
                Err(reason) => drop(self.unfetched.insert(url, reason)),
            }
        }
    }
}
