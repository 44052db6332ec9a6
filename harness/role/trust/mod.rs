//! Verifies the signatures of manifests and pages, and keeps their chains for the record.

mod identities;
mod signed;
mod store;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;

use crate::catalogue::Req;
use crate::record::{Chain, Judgement, Record, Setting, Stop, TRUST_COUNTS, TrustStatus, quote};
use crate::rules::json;
use crate::rules::manifest::{Summary, locate, revisit};
use crate::rules::trust::signature::holder::{self, Holder, Holders};
use crate::rules::trust::signature::{self, Scheme};
use crate::runner::{Case, Run, Trial};
use crate::transport::{Fetcher, Transport};
use identities::{Identities, RESOLVES};
use signed::{ATTESTATION, SIGNATURE, Signed, schemes};
use store::Store;
pub use store::TrustInputs;

/// How many chains a record keeps.
const MAX_CHAINS: usize = 500;
const SIGNATURES: (Req, &str) = (SIGNATURE, "signature");

pub struct Verifier {
    /// The scheme that the user chose.
    scheme: Option<Scheme>,
    store: Store,
    identities: Identities,
    /// Whether a signature that covers an entry was verified. A host's covers none.
    has_verified_entry: bool,
    /// How many signed objects have been judged. `None` once Ctrl-C has arrived.
    judged: Option<usize>,
    counts: BTreeMap<TrustStatus, usize>,
    chains: BTreeMap<TrustStatus, Vec<Chain>>,
}

pub fn cases() -> Vec<Case> {
    vec![case(RESOLVES), case(ATTESTATION), case(SIGNATURE)]
}

fn case(requirement: Req) -> Case {
    Case::for_rule("manifest", requirement)
}

/// How many signatures fit in memory beside a file of this size.
fn most_signatures(bytes: usize) -> usize {
    if bytes > 256 << 20 {
        300_000
    } else {
        1_000_000
    }
}

impl Verifier {
    pub fn new(scheme: Option<Scheme>, material: TrustInputs, fetcher: Option<Fetcher>) -> Self {
        Self {
            scheme,
            store: Store::new(material, fetcher),
            identities: Identities::default(),
            has_verified_entry: false,
            judged: Some(0),
            counts: BTreeMap::new(),
            chains: BTreeMap::new(),
        }
    }

    /// With no scheme chosen, and nothing to read but the entries.
    pub fn offline() -> Self {
        Self::new(None, TrustInputs::none(), None)
    }

    /// The verifier of a recorded run. `transport` plays that run's exchanges back.
    pub fn replaying(record: &Record, transport: Arc<dyn Transport + Send>) -> Result<Self> {
        if let [now] = record.setting(Setting::Now) {
            let mut seen = record.logged.get("now").into_iter().flatten();
            ensure!(
                seen.all(|it| it.trim_matches('"') == now),
                "it was judged at another time than its settings name"
            );
        }
        let known = |name: &String| Scheme::ALL.into_iter().find(|it| it.to_string() == *name);
        let named = |name| known(name).context("its settings name an unknown scheme");
        let scheme = record.setting(Setting::Scheme).first().map(named);
        let store = Store::replaying(record, transport);
        Ok(Self {
            scheme: scheme.transpose()?,
            store,
            ..Self::offline()
        })
    }

    /// Verifies one manifest, which is read again only if it may hold a signature.
    pub async fn judge(
        &mut self,
        run: &Run,
        bytes: &[u8],
        file: &str,
        summary: &Summary,
    ) -> Judgement {
        // No condition applies here: a bad signature is as grave in a nested catalog as anywhere.
        let mut j = run.judgement();
        if summary.is_unsigned && self.scheme.is_none() && self.store.fetcher.is_none() {
            return j;
        }
        let document = holder::document(bytes);
        let most = most_signatures(bytes.len());
        let holders = holder::in_manifest(document, most + 1);
        if holders.len() > most {
            let why = format!(
                "{file} has over {most} signatures, more than we verify in a file of its size; divide it"
            );
            j.cut_short(SIGNATURE, why);
            return j;
        }
        if self.scheme.is_some() || !holders.is_empty() {
            self.judge_all(run, bytes, file, &holders, &mut j).await;
            self.note_unsigned(document, file, summary.entries, &holders);
        }
        if self.store.fetcher.is_some() {
            let entries = (0..summary.entries).map(|index| format!("/entries/{index}"));
            let pointers = Vec::from_iter(["/host".to_owned()].into_iter().chain(entries));
            let mut found = run.judgement();
            revisit(
                bytes,
                file,
                &pointers,
                (RESOLVES, "identity"),
                &mut found,
                |pointer, text, _| {
                    let holder = json::parse(text.as_bytes()).unwrap_or_default();
                    self.identities.add(&holder, pointer);
                },
            );
            self.identities.judge(&mut self.store, &mut found).await;
            locate::places(bytes, document, file, &mut found);
            j.merge(found);
        }
        j
    }

    /// Resolves the identities of an entry that a page embeds.
    pub async fn judge_embedded(&mut self, entry: &Value, j: &mut Judgement) {
        if self.store.fetcher.is_some() {
            self.identities.add(entry, "");
            self.identities.judge(&mut self.store, j).await;
        }
    }

    /// Verifies the entries at `pointers` in a JSON-LD script of a page. `number` counts from 1.
    pub async fn judge_script(
        &mut self,
        run: &Run,
        page: &str,
        number: usize,
        script: &str,
        pointers: &[&str],
    ) -> Judgement {
        let mut j = run.judgement();
        let script = holder::document(script.as_bytes());
        let Some(holders) = holder::in_script(script, pointers) else {
            let why = format!(
                "an entry in JSON-LD script {number} of {page} lies under too long a path for its signature to be checked"
            );
            j.cut_short(SIGNATURE, why);
            return j;
        };
        if !holders.is_empty() {
            self.judge_all(run, script.as_bytes(), page, &holders, &mut j)
                .await;
        }
        for place in j.places_mut() {
            // Its lines count from the start of the script, not of the page.
            place.source = None;
            place.message += &format!(" (JSON-LD script {number} of {page})");
        }
        j
    }

    async fn judge_all(
        &mut self,
        run: &Run,
        bytes: &[u8],
        file: &str,
        holders: &Holders,
        j: &mut Judgement,
    ) {
        let pointers = Vec::from_iter(holders.keys().cloned());
        let schemes = schemes(self.scheme);
        let wanted = || {
            let mut all = Vec::new();
            revisit(bytes, file, &pointers, SIGNATURES, j, |pointer, text, _| {
                all.extend(signature::wanted(holders[pointer], text, &schemes));
            });
            all
        };
        self.store.gather(&run.replay_log, wanted).await;
        revisit(bytes, file, &pointers, SIGNATURES, j, |pointer, text, j| {
            let point = |count: &usize| format!("interrupted at signature {count}");
            let going = self
                .judged
                .filter(|it| !run.replay_log.is_interrupted(&point(it)));
            self.judged = going.map(|count| count + 1);
            if self.judged.is_none() {
                return;
            }
            let holder = holders[pointer];
            let signed = Signed {
                holder,
                file,
                pointer,
                text,
            };
            for chain in signed.judge(self.scheme, &self.store, j) {
                self.has_verified_entry |=
                    chain.status == TrustStatus::Verified && holder != Holder::Host;
                self.keep(chain);
            }
        });
    }

    /// Counts the manifest's own entries that carry no signature, and keeps a chain for the first.
    fn note_unsigned(&mut self, document: &str, file: &str, entries: usize, holders: &Holders) {
        let all = (0..entries).map(|index| format!("/entries/{index}"));
        let unsigned = all.filter(|pointer| !holders.contains_key(pointer));
        let pointers = Vec::from_iter(unsigned.take(MAX_CHAINS));
        for (index, text) in locate::texts(document, pointers.iter().map(String::as_str)) {
            let pointer = &pointers[index];
            self.keep(signed::unsigned(Holder::Entry, file, pointer, text));
        }
        let own = holders.keys().filter_map(|it| it.strip_prefix("/entries/"));
        let signed = own.filter(|rest| !rest.contains('/')).count();
        *self.counts.entry(TrustStatus::Unsigned).or_default() +=
            entries.saturating_sub(signed + pointers.len());
    }

    fn keep(&mut self, chain: Chain) {
        *self.counts.entry(chain.status).or_default() += 1;
        let kept = self.chains.entry(chain.status).or_default();
        if kept.len() < MAX_CHAINS {
            kept.push(chain);
        }
    }

    /// Ends our cases, and gives the chains that the record keeps.
    pub fn conclude(self, run: &mut Run, seen: &Judgement, unseen: &Stop) -> Vec<Chain> {
        let unasked = Stop::Skipped("needs --fetch".to_owned());
        let why = if self.store.fetcher.is_some() {
            unseen
        } else {
            &unasked
        };
        run.conclude_rules(&[case(RESOLVES)], seen, why);
        let unread = "no attestation of a signed entry was at hand (see --document and --fetch)";
        let skip = if self.chains.is_empty() {
            unseen.clone()
        } else {
            Stop::Skipped(unread.to_owned())
        };
        run.conclude_rules(&[case(ATTESTATION)], seen, &skip);
        if let Some((url, reason)) = self.failed_fetches(false).next() {
            let count = self.failed_fetches(false).count();
            run.observe(format!(
                "{count} of the documents that signatures name could not be fetched, such as {}: {reason}.", quote(url)
            ));
        }
        let mut trial = Trial::new(seen.about(SIGNATURE));
        // If one of our limits kept a signature from being checked, the runner gives that as the reason.
        if trial.judgement.unfinished().is_none() {
            trial.stop = self.stop(unseen);
        }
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
        let gravest_first = self.chains.into_values().flatten();
        gravest_first.take(MAX_CHAINS).collect()
    }

    /// Why the signature case cannot pass, whatever its findings (ruling A56).
    fn stop(&self, unseen: &Stop) -> Option<Stop> {
        let count = |status| self.counts.get(&status).copied().unwrap_or(0);
        let open = count(TrustStatus::KeyUnavailable) + count(TrustStatus::Unsupported);
        let (verified, invalid) = (count(TrustStatus::Verified), count(TrustStatus::Invalid));
        if let Some((url, reason)) = self.failed_fetches(true).next() {
            return Some(Stop::Blocked(format!(
                "{} was not fetched: {reason}. Give it with --document URL=FILE",
                quote(url)
            )));
        }
        match self.scheme {
            Some(scheme) if open > 0 => Some(Stop::Blocked(format!(
                "{open} of the signatures could not be checked under {scheme}"
            ))),
            Some(scheme) if !self.has_verified_entry => Some(Stop::Blocked(format!(
                "no entry was verified under {scheme}"
            ))),
            _ if verified > 0 => None,
            _ if open + invalid > 0 => {
                Some(Stop::Inconclusive("no signature was verified".to_owned()))
            }
            _ => Some(unseen.clone()),
        }
    }

    fn failed_fetches(&self, ours: bool) -> impl Iterator<Item = (&str, &str)> {
        let fetcher = self.store.fetcher.iter();
        fetcher.flat_map(move |fetcher| fetcher.failures(ours))
    }
}
