//! Judges manifests: one case for each rule, over all the documents given.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use url::Url;

use super::artifacts::{self, Artifacts};
use super::trust::{self, Verifier};
use crate::catalogue::{Req, Role, digest, req};
use crate::discover::{Follow, Reach};
use crate::record::{Body, Profile, Record, Request, Stop};
use crate::rules;
use crate::rules::artifact::judge_data;
use crate::runner::{Case, Run, Scope};
use crate::transport::{Caller, Transport, interrupt};

/// The name under which a record lists its documents.
pub const DOCUMENTS: &str = "documents";
/// The largest local file whose bytes a signed record keeps.
const MAX_KEPT: usize = 16 << 20;

pub enum Document {
    Read {
        name: String,
        bytes: Vec<u8>,
    },
    /// A file that is past our size limit.
    Unread {
        name: String,
        reason: String,
    },
    Remote(Url),
}

/// A document as the record keeps it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kept {
    Read {
        name: String,
        digest: Option<String>,
        bytes: Option<Body>,
    },
    Unread {
        name: String,
        reason: String,
    },
    Remote(String),
}

impl Kept {
    /// A file's digest and bytes are kept only in a record that will be signed.
    pub fn of(document: &Document, signed: bool) -> Self {
        match document {
            Document::Read { name, bytes } => Self::Read {
                name: name.clone(),
                digest: signed.then(|| digest::sha256(bytes)),
                bytes: (signed && bytes.len() <= MAX_KEPT).then(|| Body(bytes.clone())),
            },
            Document::Unread { name, reason } => Self::Unread {
                name: name.clone(),
                reason: reason.clone(),
            },
            Document::Remote(url) => Self::Remote(url.to_string()),
        }
    }

    /// A warning for the user, if the file is too large for a signed record to keep.
    pub fn warning(&self) -> Option<String> {
        let (name, _) = self.left_out().filter(|(_, digest)| digest.is_some())?;
        let mebibytes = MAX_KEPT >> 20;
        Some(format!(
            "{name} is over {mebibytes} MiB, so the record keeps only its digest, and `verify` cannot judge it again."
        ))
    }

    /// Why the record cannot give the document back.
    pub fn lack(&self) -> Option<String> {
        let (name, digest) = self.left_out()?;
        let digest = digest.unwrap_or("no digest");
        Some(format!("it does not keep the file {name} ({digest})"))
    }

    /// The name and digest of a file whose bytes were not kept.
    fn left_out(&self) -> Option<(&str, Option<&str>)> {
        match self {
            Self::Read {
                name,
                digest,
                bytes: None,
            } => Some((name, digest.as_deref())),
            _ => None,
        }
    }

    pub fn into_document(self) -> Result<Document> {
        Ok(match self {
            Self::Read {
                name,
                digest: said,
                bytes,
            } => {
                let bytes = bytes.unwrap_or_default().0;
                let found = digest::sha256(&bytes);
                ensure!(said == Some(found), "its copy of {name} has another digest");
                Document::Read { name, bytes }
            }
            Self::Unread { name, reason } => Document::Unread { name, reason },
            Self::Remote(url) => Document::Remote(url.parse()?),
        })
    }
}

pub fn cases() -> Vec<Case> {
    [shared_cases(), vec![artifacts::url_case("manifest")]].concat()
}

/// Those that `publisher` has too.
pub fn shared_cases() -> Vec<Case> {
    [rule_cases(), artifacts::cases(), trust::cases()].concat()
}

pub(super) fn rule_cases() -> Vec<Case> {
    let requirements = rules::manifest::requirements();
    let case = |requirement: &Req| Case::for_rule("manifest", *requirement);
    requirements.iter().map(case).collect()
}

pub async fn run(
    mut run: Run,
    documents: Vec<Document>,
    mut verifier: Verifier,
    check_urls: Option<Follow>,
    transport: &dyn Transport,
) -> Result<Record> {
    run.check_selection(|| Ok(cases()))?;
    let homes = documents.iter().filter_map(|document| match document {
        Document::Remote(url) => Some(url.clone()),
        _ => None,
    });
    let reach = Reach::new(transport, check_urls.as_ref(), homes.collect());
    let mut artifacts = Artifacts::new(check_urls.is_some().then_some(&reach), false);
    let mut seen = run.judgement();
    let mut names = Vec::new();
    for (number, document) in documents.into_iter().enumerate() {
        let (name, bytes) = match document {
            Document::Read { name, bytes } => (name, Ok(bytes)),
            Document::Unread { name, reason } => (name, Err(reason)),
            Document::Remote(url) => (
                url.to_string(),
                fetch(&mut run, &url, number, transport).await,
            ),
        };
        let mut found = run.judgement();
        let (file, point) = (name.clone(), format!("interrupted in document {number}"));
        let judge = move || {
            let bytes = bytes?;
            let summary = rules::manifest::judge_with(&bytes, &file, judge_data, &mut found);
            Ok((summary.map_err(|error| error.to_string())?, bytes, found))
        };
        let judged = run.replay_log.unless_interrupted(&point, judge).await?;
        match judged.unwrap_or_else(|| Err(interrupt::MESSAGE.to_owned())) {
            Ok((summary, bytes, found)) => {
                let is_json = found.exercised().any(|rule| rule != req!("manifest.json"));
                seen.merge(found);
                seen.merge(verifier.judge(&run, &bytes, &name, &summary).await);
                seen.merge(artifacts.judge(&run, &bytes, &name, &summary).await);
                if is_json {
                    run.observe(format!("{name} holds {}.", entry_count(summary.entries)));
                }
                if !summary.nested_urls.is_empty() {
                    let count = summary.nested_urls.len();
                    run.observe(format!(
                        "{name} links to {count} more catalogs, which were not fetched."
                    ));
                }
            }
            Err(reason) => run.gap(&format!("{name} was not read: {reason}")),
        }
        names.push(name);
    }
    let unseen = Stop::Skipped("nothing that was read falls under this rule".to_owned());
    run.conclude_rules(&rule_cases(), &seen, &unseen);
    artifacts.conclude(&mut run, "manifest", &seen, &unseen);
    let trust = verifier.conclude(&mut run, &seen, &unseen);
    let record = run.finish(Scope {
        target: names.join(", "),
        profile: Profile::Manifest,
        missing_core: None,
        outside: &Scope::unreached(Role::Publisher, "cannot be seen in the document alone"),
    });
    Ok(Record { trust, ..record })
}

pub(super) fn entry_count(count: usize) -> String {
    format!("{count} {}", if count == 1 { "entry" } else { "entries" })
}

async fn fetch(
    run: &mut Run,
    url: &Url,
    number: usize,
    transport: &dyn Transport,
) -> Result<Vec<u8>, String> {
    let id = format!("document#{}", number + 1);
    let mut attempts = transport
        .send(id, Request::get(url.as_str()), Caller::User)
        .await;
    let (last, agent) = (&attempts.last, attempts.last.agent_advice());
    let fetched = (last.document()).map_err(|why| why + &agent.unwrap_or_default() + last.advice());
    attempts.earlier.push(attempts.last);
    run.keep(attempts.earlier);
    fetched
}
