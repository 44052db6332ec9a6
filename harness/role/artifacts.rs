//! Fetches and judges the artifacts to which entries link, and holds the cases of all artifacts.

use std::collections::HashMap;
use std::time::Duration;

use serde_json::Value;
use url::Url;

use crate::catalogue::{Req, req};
use crate::discover::{Outcome, Reach};
use crate::record::{Exchange, FailureKind, Judgement, Stop, quote};
use crate::rules::artifact::{self, Artifact};
use crate::rules::manifest::{Summary, locate, revisit};
use crate::rules::{entry, json};
use crate::runner::{Case, Run, Trial};

const REACHABLE: Req = req!("entry.url-is-artifact");
const MAX_URLS: usize = 200;
const NOT_ASKED: &str = "no entry's `url` was fetched; --check-urls checks what each leads to";

#[derive(Default)]
pub struct Artifacts<'a> {
    /// `None` without `--check-urls`.
    reach: Option<&'a Reach<'a>>,
    /// Whether the run follows nested catalogs itself.
    leaves_catalogs: bool,
    /// The exchanges so far, and the last one for each address and type.
    exchanges: Vec<Exchange>,
    asked: HashMap<(Url, String), Result<usize, String>>,
    /// How many entries have a `url`, and how many of those were not judged, with the first reason.
    linked: usize,
    unjudged: (usize, Option<String>),
}

pub fn cases() -> Vec<Case> {
    let case = |rule| Case::for_rule("manifest", rule);
    artifact::REQUIREMENTS.map(case).to_vec()
}

/// The case of whether each `url` answers. `family` is the subcommand.
pub fn url_case(family: &str) -> Case {
    Case::for_rule(family, REACHABLE)
}

impl<'a> Artifacts<'a> {
    pub fn new(reach: Option<&'a Reach<'a>>, leaves_catalogs: bool) -> Self {
        Self {
            reach,
            leaves_catalogs,
            ..Self::default()
        }
    }

    /// Follows the entries of one manifest, which is read again for them.
    pub async fn judge(
        &mut self,
        run: &Run,
        bytes: &[u8],
        file: &str,
        summary: &Summary,
    ) -> Judgement {
        let (mut j, mut linked) = (run.judgement(), Vec::new());
        if self.reach.is_none() {
            return j;
        }
        let pointers = Vec::from_iter((0..summary.entries).map(|it| format!("/entries/{it}")));
        revisit(
            bytes,
            file,
            &pointers,
            (REACHABLE, "`url`"),
            &mut j,
            |pointer, text, _| {
                let entry = json::parse(text.as_bytes()).unwrap_or_default();
                self.visit(&entry, pointer, &mut linked);
            },
        );
        let mut found = run.judgement();
        self.follow(linked, file, &mut found).await;
        if let Ok(document) = json::well_formed(bytes) {
            locate::places(bytes, document, file, &mut found);
        }
        j.merge(found);
        j
    }

    /// Judges the artifact of an entry that a page embeds, inline or linked.
    pub async fn judge_embedded(&mut self, entry: &Value, page: &str, j: &mut Judgement) {
        let (mut found, mut linked) = (j.fork(), Vec::new());
        artifact::judge_data(entry, "", true, &mut found);
        self.visit(entry, "", &mut linked);
        self.follow(linked, page, &mut found).await;
        j.merge(found);
    }

    /// Adds each entry with a `url` to `linked`.
    fn visit(&self, entry: &Value, pointer: &str, linked: &mut Vec<(String, Value)>) {
        let (is_catalog, label) = (entry::is_catalog(entry), entry["type"].as_str());
        let inner = json::items(&entry["data"]["entries"]).filter(|_| is_catalog);
        for (index, inner) in inner.enumerate() {
            self.visit(inner, &format!("{pointer}/data/entries/{index}"), linked);
        }
        // A registry entry's `url` is a base URL, which need not serve a document.
        let is_left = label.is_some_and(entry::is_registry) || (is_catalog && self.leaves_catalogs);
        if self.reach.is_some() && entry["url"].is_string() && !is_left {
            linked.push((format!("{pointer}/url"), entry.clone()));
        }
    }

    async fn follow(&mut self, linked: Vec<(String, Value)>, base: &str, j: &mut Judgement) {
        let base = Url::parse(base).ok();
        for (pointer, entry) in linked {
            self.linked += 1;
            let written = entry["url"].as_str().unwrap_or_default();
            let url = Url::options().base_url(base.as_ref()).parse(written).ok();
            let url = url.filter(|it| matches!(it.scheme(), "http" | "https"));
            let sent = match url {
                Some(url) => self.fetch(url, &entry, j).await,
                None => Err("it is not an HTTP address".to_owned()),
            };
            let mut artifact = Artifact {
                entry: &entry,
                pointer,
                j,
            };
            if let Err(why) = sent.and_then(|at| judge_answer(&self.exchanges[at], &mut artifact)) {
                self.unjudged.0 += 1;
                (self.unjudged.1).get_or_insert_with(|| format!("{}: {why}", quote(written)));
            }
        }
    }

    /// The position of the exchange, or why there is none.
    async fn fetch(
        &mut self,
        mut url: Url,
        entry: &Value,
        j: &mut Judgement,
    ) -> Result<usize, String> {
        let reach = self.reach.ok_or(NOT_ASKED)?;
        url.set_fragment(None);
        let label = entry["type"]
            .as_str()
            .filter(|it| it.is_ascii() && entry::is_media_type(it));
        let key = (url, label.unwrap_or("*/*").to_owned());
        if let Some(known) = self.asked.get(&key) {
            return known.clone();
        }
        reach.stranger(&key.0)?;
        if self.asked.len() == MAX_URLS {
            let why = format!("a run tries at most {MAX_URLS} URLs");
            j.cut_short(
                REACHABLE,
                format!("{why} (leave --check-urls out for a verdict without them)"),
            );
            return Err(why);
        }
        let id = format!("artifact#{}", self.asked.len() + 1);
        let sent = reach.send(id, &key.0, &key.1).await.map(|attempts| {
            self.exchanges.extend(attempts);
            self.exchanges.len() - 1
        });
        // One endpoint that never ends its answer says nothing about the next.
        reach.forgive(&key.0);
        self.asked.insert(key, sent.clone());
        sent
    }

    pub fn conclude(self, run: &mut Run, family: &str, seen: &Judgement, unseen: &Stop) {
        run.conclude_rules(&cases(), seen, unseen);
        let mut trial = Trial::new(seen.about(REACHABLE));
        trial.stop = match self.unjudged {
            _ if self.reach.is_none() => Some(Stop::Skipped(NOT_ASKED.to_owned())),
            (count, Some(first)) => Some(Stop::Inconclusive(format!(
                "{count} of {} linked artifacts were not judged, such as {first}",
                self.linked
            ))),
            _ => (self.linked == 0)
                .then(|| Stop::Skipped("no entry links to an artifact".to_owned())),
        };
        trial.exchanges = self.exchanges;
        run.conclude(&url_case(family), trial, Duration::ZERO);
    }
}

/// The error is why the answer says nothing about the artifact.
fn judge_answer(exchange: &Exchange, artifact: &mut Artifact<'_>) -> Result<(), String> {
    let hint = "Point `url` at the artifact, or remove the entry.";
    let response = match exchange.answer() {
        Ok(response) => response,
        Err(failure) if matches!(failure.kind, FailureKind::Limit | FailureKind::NotSent) => {
            return Err(failure.message);
        }
        Err(failure) => {
            let fault = format!("its `url` gives no document: {}", failure.message);
            artifact.report(REACHABLE, &fault, hint);
            return Ok(());
        }
    };
    let (status, body) = (response.status, &response.body.0);
    let is_rpc = || json::parse(body).is_ok_and(|it| it.get("jsonrpc").is_some());
    match Outcome::of(exchange) {
        Outcome::Read => {
            artifact.j.saw(REACHABLE);
            artifact.fetched(body, response.header("content-type"))?;
        }
        _ if artifact.is_of_known_kind() && (status == 405 || is_rpc()) => {
            artifact.j.saw(REACHABLE);
            artifact.is_endpoint(&format!("answers a GET with status {status}"));
        }
        // It may need credentials, or be a service that takes no GET.
        Outcome::Blocked(why) if status < 500 => return Err(why),
        _ if status == 405 => return Err(format!("status {status}")),
        _ => artifact.report(REACHABLE, &format!("its `url` gives status {status}"), hint),
    }
    Ok(())
}
