//! Holds what verification reads beside the signed text, and puts all of it into the record.
//!
//! The user's files go into the replay log and fetches into the exchanges, so a replay needs
//! neither the files nor the network.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use serde_json::Value;
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use crate::record::{Exchange, Record, Setting};
use crate::rules::trust::signature::{self, Document, Extract, Sources, Wanted};
use crate::rules::{json, timestamp};
use crate::transport::{Fetcher, ReplayLog, Transport};

/// What the user supplies.
pub struct TrustInputs {
    pub now: OffsetDateTime,
    pub documents: HashMap<String, Document>,
    pub svid: Option<Vec<u8>>,
    pub bundle: Option<Vec<u8>>,
}

pub struct Store {
    now: OffsetDateTime,
    /// `None` when the user gave none. In a replay it is empty, and the replay log has the files.
    supplied: Option<HashMap<String, Document>>,
    /// The SVID and its bundle, until they are in the replay log.
    unlogged_pem: Option<[Vec<u8>; 2]>,
    pem: Option<[String; 2]>,
    pub fetcher: Option<Fetcher>,
    documents: HashMap<String, Document>,
    asked: HashSet<Wanted>,
}

impl Store {
    pub fn new(material: TrustInputs, fetcher: Option<Fetcher>) -> Self {
        Self {
            now: material.now,
            supplied: Some(material.documents).filter(|all| !all.is_empty()),
            unlogged_pem: material.svid.zip(material.bundle).map(Into::into),
            pem: None,
            fetcher,
            documents: HashMap::new(),
            asked: HashSet::new(),
        }
    }

    /// For a recorded run. Any documents and SVID that it was given come from its replay log.
    pub fn replaying(record: &Record, transport: Arc<dyn Transport + Send>) -> Self {
        let fetcher = record
            .has(Setting::Fetch)
            .then(|| Fetcher::through(transport));
        Self {
            supplied: record.has(Setting::Document).then(HashMap::new),
            unlogged_pem: record.has(Setting::Svid).then(Default::default),
            ..Self::new(TrustInputs::none(), fetcher)
        }
    }

    pub fn sources(&self) -> Sources<'_> {
        Sources {
            now: self.now,
            documents: &self.documents,
            svid: self.pem.as_ref().map(|[svid, _]| svid.as_bytes()),
            bundle: self.pem.as_ref().map(|[_, bundle]| bundle.as_bytes()),
        }
    }

    /// Makes ready to verify one manifest. `wanted` is called only if a document could be had.
    pub async fn gather(&mut self, replay_log: &ReplayLog, wanted: impl FnOnce() -> Vec<Wanted>) {
        let now = replay_log.see("now", || self.now.format(&Rfc3339).unwrap_or_default());
        self.now = timestamp::parse(&now).unwrap_or(self.now);
        if let Some(files) = self.unlogged_pem.take() {
            // An SVID's file often holds its private key too.
            let certificates = || files.map(|pem| signature::certificates_in(&pem));
            self.pem = Some(replay_log.see("svid", certificates));
        }
        if self.supplied.is_none() && self.fetcher.is_none() {
            return;
        }
        let mut wanted = wanted();
        wanted.retain(|it| self.asked.insert(it.clone()));
        self.take_supplied(replay_log, &wanted);
        self.fetch(wanted).await;
    }

    /// The document, or why there is none. The outer error is a limit of ours.
    pub async fn key_document(&mut self, url: &str) -> Result<Result<Value, String>, String> {
        if let Some(document) = self.documents.get(url) {
            return Ok(document.json().cloned().map_err(Clone::clone));
        }
        let fetcher = self.fetcher.as_mut().ok_or("it needs --fetch")?;
        let parse =
            |bytes: Vec<u8>| json::parse(&bytes).map_err(|why| format!("it is not JSON: {why}"));
        Ok(fetcher.look_at(url).await?.and_then(parse))
    }

    pub fn into_exchanges(self) -> Vec<Exchange> {
        let exchanges = self.fetcher.map(Fetcher::into_exchanges);
        exchanges.unwrap_or_default()
    }

    fn take_supplied(&mut self, replay_log: &ReplayLog, wanted: &[Wanted]) {
        let Some(supplied) = &self.supplied else {
            return;
        };
        let extract = |Wanted { url, .. }: &Wanted| {
            let document = supplied.get(url)?;
            let has_keys = self.asked.contains(&Wanted::keys(url));
            Some((url.clone(), document.extract(has_keys)))
        };
        let extracts: BTreeMap<String, Extract> =
            replay_log.see("supplied", || wanted.iter().filter_map(extract).collect());
        let documents = extracts.into_iter().map(|(url, it)| (url, it.into()));
        self.documents.extend(documents);
    }

    async fn fetch(&mut self, wanted: Vec<Wanted>) {
        let Some(fetcher) = &mut self.fetcher else {
            return;
        };
        for Wanted { url, has_keys } in wanted.into_iter().filter(Wanted::is_remote) {
            if !self.documents.contains_key(&url)
                && let Some(bytes) = fetcher.get(&url).await
            {
                self.documents.insert(url.clone(), bytes.into());
            }
            let keys = self.documents.get(&url).filter(|_| has_keys);
            if keys.is_some_and(|keys| !fetcher.admit_keys(&url, keys.unparsed_size())) {
                self.documents.remove(&url);
            }
        }
    }
}

impl TrustInputs {
    pub fn none() -> Self {
        Self {
            now: OffsetDateTime::now_utc(),
            documents: HashMap::new(),
            svid: None,
            bundle: None,
        }
    }
}
