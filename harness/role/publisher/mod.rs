//! Judges a site: resolve it as a consumer would, then one case for each rule.

mod documents;
mod entries;
mod mechanisms;
mod readers;
mod registries;

use std::net::SocketAddr;

use anyhow::Result;
use url::Url;

use super::artifacts::{self, Artifacts};
use super::manifest;
use super::trust::Verifier;
use crate::catalogue::{Req, Role, catalogue, req};
use crate::discover::{self, Follow, Outcome, Reach, Resolution, Source};
use crate::record::{Lead, Profile, Record, Stop};
use crate::runner::{Case, Run, Scope};
use crate::transport::Transport;

/// What only a server can show.
const SERVED: [Req; 5] = [
    req!("discovery.https"),
    req!("discovery.content-type"),
    req!("discovery.cors"),
    req!("discovery.dns"),
    readers::ANY_CLIENT,
];

pub struct Options {
    /// With a path, it names the page to read in place of the home page.
    pub origin: Url,
    /// In place of the system's.
    pub dns_server: Option<SocketAddr>,
    pub follow: Option<Follow>,
    pub check_urls: bool,
    pub registries: bool,
    /// Whether a build folder answers in the server's place.
    pub is_folder: bool,
    pub verifier: Verifier,
}

impl Options {
    pub fn new(origin: Url) -> Self {
        Self {
            origin,
            dns_server: None,
            follow: None,
            check_urls: false,
            registries: false,
            is_folder: false,
            verifier: Verifier::offline(),
        }
    }
}

/// The cases of a site, beside those of its manifests.
pub fn cases() -> Vec<Case> {
    [rule_cases(), vec![artifacts::url_case("publisher")]].concat()
}

fn rule_cases() -> Vec<Case> {
    let ours =
        |req: &Req| req.id().starts_with("discovery.") || *req == req!("jsonld.in-page-context");
    let rules = catalogue().all().filter(ours);
    rules.map(|req| Case::for_rule("publisher", req)).collect()
}

pub async fn run(mut run: Run, mut options: Options, transport: &dyn Transport) -> Result<Record> {
    run.check_selection(|| Ok([cases(), manifest::shared_cases()].concat()))?;
    let how = discover::Options {
        replay_log: run.replay_log.clone(),
        follow: options.follow,
        dns: !options.is_folder,
        dns_server: options.dns_server,
    };
    let mut site = discover::resolve(&options.origin, run.plan.edition, &how, transport).await;
    let mut seen = run.judgement();
    let reach = Reach::new(transport, how.follow.as_ref(), site.homes.clone());
    let mut artifacts = Artifacts::new(options.check_urls.then_some(&reach), true);
    let judges = (&mut options.verifier, &mut artifacts);
    let valid = documents::judge(&mut run, &site, judges, &mut seen).await?;
    if !options.is_folder {
        documents::judge_serving(&site, &valid, &mut seen);
    }
    mechanisms::judge(&mut run, &site, &valid, options.is_folder, &mut seen);
    entries::judge_agreement(&site, &mut seen);
    readers::judge_files(&site, &mut seen);
    let readers = readers::table(&site, options.is_folder);
    let sources = leads(&site);
    let is_blocked = |it: &Source| matches!(it.outcome, Outcome::Blocked(_));
    let blocked = site.sources.iter().any(is_blocked);
    if !options.is_folder && run.selects(&Case::for_rule("publisher", readers::ANY_CLIENT).id) {
        let asked = readers::judge_agents(&site, transport, &mut seen).await;
        site.exchanges.extend(asked);
    }
    run.keep(std::mem::take(&mut site.exchanges));
    let listed = site.entries();
    let bases = registries::judge_entries(&listed, &options.origin, &mut seen);
    if options.registries {
        registries::examine(&mut run, bases, &reach, &mut seen).await?;
    }

    let unseen = "nothing that was read falls under this rule";
    let unseen = if blocked {
        Stop::Inconclusive(format!("{unseen}, and a source was blocked"))
    } else {
        Stop::Skipped(unseen.to_owned())
    };
    for case in rule_cases() {
        let stop = match case.requirements.as_slice() {
            [rule] if options.is_folder && SERVED.contains(rule) => {
                Stop::Skipped("only a server can show it".to_owned())
            }
            [registries::BASE] if !options.registries => {
                Stop::Skipped("needs --registries".to_owned())
            }
            _ => unseen.clone(),
        };
        run.conclude_rules(&[case], &seen, &stop);
    }
    run.conclude_rules(&manifest::rule_cases(), &seen, &unseen);
    artifacts.conclude(&mut run, "publisher", &seen, &unseen);
    let trust = options.verifier.conclude(&mut run, &seen, &unseen);
    let record = run.finish(Scope {
        target: options.origin.to_string(),
        profile: Profile::Publisher,
        missing_core: None,
        outside: &Scope::unreached(Role::Publisher, "cannot be seen from the site"),
    });
    Ok(Record {
        trust,
        sources,
        readers,
        ..record
    })
}

/// A document that one mechanism names again and again has its identifiers listed once.
fn leads(site: &Resolution) -> Vec<Lead> {
    let mut known = Vec::new();
    let lead = |source: &Source| {
        let way = (source.mechanism, source.exchange);
        let is_new = !known.contains(&way);
        known.push(way);
        lead(site, source, is_new)
    };
    site.sources.iter().map(lead).collect()
}

fn lead(site: &Resolution, source: &Source, is_new: bool) -> Lead {
    let entries = site.entries_of(source);
    let listed = entries.iter().filter(|_| is_new);
    let identifiers = listed.filter_map(|it| it["identifier"].as_str());
    let redirects = site.exchange(source).map(|it| it.redirects.clone());
    Lead {
        mechanism: source.mechanism,
        url: source.url.clone(),
        redirects: redirects.unwrap_or_default(),
        outcome: match &source.outcome {
            Outcome::Read => manifest::entry_count(entries.len()),
            outcome => outcome.to_string(),
        },
        identifiers: identifiers.map(str::to_owned).collect(),
    }
}
