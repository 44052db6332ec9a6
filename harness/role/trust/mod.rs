//! Verifies the signed entries of manifests, and keeps their chains for the record.

mod entry;
mod store;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};

use crate::record::{Chain, Judgement, Record, Stop, TRUST_COUNTS, TrustStatus};
use crate::rules::json;
use crate::rules::manifest::{Summary, revisit};
use crate::rules::signature::{self, Scheme};
use crate::run::{Case, Run, Trial};
use crate::spec::{Req, req};
use crate::target::{Fetcher, Transport};
pub use store::Material;
use store::Store;

const SIGNATURE: Req = req!("trust.signature-verifies");
const ATTESTATION: Req = req!("trust.attestation-digest");
/// How many chains a record keeps.
const MAX_CHAINS: usize = 500;

pub struct Verifier {
    /// The scheme that the user chose.
    scheme: Option<Scheme>,
    store: Store,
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
            store: Store::new(material, fetcher),
            counts: BTreeMap::new(),
            chains: BTreeMap::new(),
        }
    }

    /// With no scheme chosen, and nothing to read but the entries.
    pub fn offline() -> Self {
        Self::new(None, Material::none(), None)
    }

    /// The verifier of a recorded run. `transport` plays that run's exchanges back.
    pub fn replaying(record: &Record, transport: Arc<dyn Transport + Send>) -> Result<Self> {
        let named = |name: &String| {
            let mut all = Scheme::ALL.into_iter();
            let scheme = all.find(|scheme| scheme.to_string() == *name);
            scheme.context("its settings name an unknown scheme")
        };
        if let [now] = record.setting("now") {
            let mut seen = record.witnessed.get("now").into_iter().flatten();
            ensure!(
                seen.all(|it| it.trim_matches('"') == now),
                "it was judged at another time than its settings name"
            );
        }
        let scheme = record.setting("scheme").first().map(named).transpose()?;
        let fetcher = record.has("fetch").then(|| Fetcher::through(transport));
        let store = Store::replaying(record.has("document"), record.has("svid"), fetcher);
        Ok(Self {
            store,
            ..Self::offline().under(scheme)
        })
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
        let schemes = Vec::from_iter(self.schemes());
        let wanted = || {
            let mut wanted = Vec::new();
            revisit(bytes, file, &summary.signed, &mut j, |_, text, _| {
                let entry = json::parse(text.as_bytes()).unwrap_or_default();
                wanted.extend(schemes.iter().flat_map(|it| signature::wanted(&entry, *it)));
            });
            wanted
        };
        self.store.gather(&run.witness, wanted).await;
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
        trial.exchanges = self.store.into_exchanges();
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
}
