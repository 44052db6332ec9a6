//! Judges manifests: one case for each rule, over all the documents given.

use anyhow::Result;
use url::Url;

use super::trust::{self, Verifier};
use crate::record::{Profile, Record, Request, Stop};
use crate::rules;
use crate::run::{Case, Run, Scope};
use crate::spec::{Req, Role};
use crate::target::{Caller, Transport};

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

pub fn cases() -> Vec<Case> {
    [rule_cases(), trust::cases()].concat()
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
    transport: &dyn Transport,
) -> Result<Record> {
    run.plan.selection.check(cases().iter())?;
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
        let judged = bytes.and_then(|bytes| {
            let summary = rules::manifest::judge(&bytes, &name, &mut found);
            Ok((summary.map_err(|error| error.to_string())?, bytes))
        });
        match judged {
            Ok((summary, bytes)) => {
                seen.merge(found);
                seen.merge(verifier.judge(&run, &bytes, &name, &summary).await);
                let noun = if summary.entries == 1 {
                    "entry"
                } else {
                    "entries"
                };
                run.observe(format!("{name} holds {} {noun}.", summary.entries));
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
    let trust = verifier.conclude(&mut run, &seen, &unseen);
    let record = run.finish(Scope {
        target: names.join(", "),
        profile: Profile::Manifest,
        missing_core: None,
        outside: &outside,
    });
    Ok(Record { trust, ..record })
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
    let fetched = attempts.last.document();
    attempts.earlier.push(attempts.last);
    run.keep(attempts.earlier);
    fetched
}

fn outside(requirement: Req) -> Option<&'static str> {
    let binds = requirement.get().roles.contains(&Role::Publisher);
    binds.then_some("cannot be seen in the document alone")
}
