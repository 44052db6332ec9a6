//! `demo`: every role's suite against the built-in reference, in one record.

mod site;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use super::files::note_output;
use super::judging::{Judging, Settings};
use super::reference_run::judge_reference;
use super::suite::Suites;
use super::write::write_file;
use crate::audit::merge::merge;
use crate::catalogue::fixtures;
use crate::record::{DEMO_TARGET, Profile, Record};
use crate::reference::client::Client;
use crate::reference::parser::Validator;
use crate::reference::registry::{self, Needs};
use crate::report::{HTML, JUNIT, terminal};
use crate::role::manifest::Document;
use crate::role::trust::Verifier;
use crate::role::{Suite, client, manifest, parser, publisher, spec_checkout};
use crate::runner::{Case, Run};
use crate::transport::adapter::Adapter;
use crate::transport::console::print;
use crate::transport::{Http, HttpOptions};

const PLANTED: &str = "filter-ignores-version";

#[derive(clap::Args)]
pub struct Args {
    /// Write the reports that no other flag names into this folder, and that of a faulty registry
    #[arg(long, value_name = "DIR", default_value = "ard-reports")]
    out: PathBuf,
    #[command(flatten)]
    suites: Suites,
    #[command(flatten)]
    judging: Judging,
}

pub async fn run(mut args: Args) -> Result<u8> {
    let mut paths = Vec::new();
    let mut default_to = |path: &mut Option<PathBuf>, name: &str| -> Result<()> {
        if path.is_none() {
            note_output(path.insert(args.out.join(name)))?;
        }
        paths.extend(path.iter().map(|path| path.display().to_string()));
        Ok(())
    };
    let output = &mut args.judging.output;
    default_to(&mut output.json, "demo.json")?;
    default_to(output.reports.path(&JUNIT), "demo.xml")?;
    default_to(output.reports.path(&HTML), "demo.html")?;

    let faulty = (!args.judging.is_narrowed()).then(|| args.out.join("faulty.html"));
    faulty.as_deref().map_or(Ok(()), note_output)?;

    let mut settings = Settings::default();
    args.suites.define(&mut settings)?;
    let whole = args.judging.start(settings)?;
    let roles = play(&whole).await?;
    let summary: String = roles.iter().map(summary).collect();
    let record = roles.into_iter().map(|(_, record)| record).reduce(merge);
    let mut record = record.context("no case of this edition is left to run")?;
    record.profile = Profile::Demo;
    // These are the first role's alone, and a demo is never replayed.
    record.logged.clear();
    record.against = None;
    record.partial |= args.judging.is_narrowed();
    record.target = DEMO_TARGET.to_owned();
    if let Some(path) = faulty {
        show_a_failure(&whole, &path).await?;
    }
    print(&format!(
        "The reference implementations, with no fault:\n\n{summary}\n"
    ))?;
    let code = args.judging.finish(record)?;
    print(&format!("\nReports: {}\n", paths.join(", ")))?;
    Ok(code)
}

/// Judges the reference with a fault in it, so that a newcomer sees what a failure looks like.
async fn show_a_failure(whole: &Run, path: &Path) -> Result<()> {
    let mut served = registry::Options::new(whole.plan.edition);
    served
        .faults
        .extend(registry::faults().find(|it| it.name == PLANTED));
    let record = judge_reference(Run::new(whole.plan.clone()), served, &[], None).await?;
    write_file(path, (HTML.render)(&record)?.as_bytes())?;
    let (item, path) = (terminal::first_item(&record), path.display());
    print(&format!(
        "This is what a failure looks like, on a registry with a planted bug. Its report: {path}\n\n{item}\n\n"
    ))
}

fn summary((name, record): &(&str, Record)) -> String {
    let (cases, verdict) = (record.results.len(), record.verdict);
    format!("{name:<40}{cases:>5} cases  {verdict}\n")
}

/// The record of each role that has a selected case.
async fn play(whole: &Run) -> Result<Vec<(&'static str, Record)>> {
    let (suite, edition) = (Suite::proposals()?, whole.plan.edition);
    whole.plan.selection.check(suite.cases()?.iter())?;
    let part = |mut cases: Vec<Case>| {
        cases.retain(|case| case.holds_in(edition));
        let mut plan = whole.plan.clone();
        plan.selection = plan.selection.within(&cases)?;
        Some(Run::new(plan))
    };
    let mut records = Vec::new();

    if let Some(run) = part(manifest::cases()) {
        // Their `data` is there for filters to match, and is no artifact.
        let mut linked = fixtures::entries(edition);
        linked.retain(|entry| entry.get("data").is_none());
        let document = Document::Read {
            name: "fixtures".to_owned(),
            bytes: fixtures::manifest(&linked).into_bytes(),
        };
        let http = Http::new(HttpOptions::default());
        let record = manifest::run(run, vec![document], Verifier::offline(), None, &http).await?;
        records.push(("manifest", record));
    }
    let vectors = suite.vectors()?;
    if let Some(run) = part(vectors.iter().map(parser::Vector::case).collect()) {
        let record = parser::run(run, &vectors, &mut Validator::default(), "").await?;
        records.push(("parser and verifier", record));
    }
    if let Some(mut run) = part(suite.registry()?.cases()?) {
        run.mark_added(suite.added_registry_cases()?);
        let brings = [Needs::Crawl, Needs::Peer, Needs::Wrapper];
        let served = registry::Options::new(edition).with_proposals();
        let record = judge_reference(run, served, &brings, None).await?;
        records.push(("registry (seeded, federated, wrapped)", record));
    }
    if let Some(run) = part([publisher::cases(), manifest::shared_cases()].concat()) {
        records.push(("publisher", site::judge(run).await?));
    }
    if let Some(run) = part(client::cases()?) {
        let start = |authority: &Path| -> Box<dyn Adapter> {
            Box::new(Client::new(Some(authority.to_owned()), None))
        };
        records.push(("client", client::run(run, start, "").await?));
    }
    // The miniature schema is not meant to agree with the other vectors.
    let mut plain = vectors;
    plain.retain(|vector| vector.id == "urn/shape/publisher-and-name");
    if let Some(run) = part(spec_checkout::cases(&plain)) {
        let stored = records
            .iter()
            .map(|(name, it)| Ok(((*name).to_owned(), it.clone())));
        let traffic = Vec::from_iter(records.iter().flat_map(|it| it.1.exchanges.clone()));
        let options = spec_checkout::Options {
            checkout: spec_checkout::Checkout::sample(),
            against: Some(spec_checkout::Older {
                checkout: spec_checkout::Checkout::sample(),
                cases: Vec::new(),
                traffic: Box::new(move |_| Ok(traffic.clone())),
            }),
            records: Box::new(Vec::from_iter(stored).into_iter()),
            manifests: vec![spec_checkout::Manifest {
                name: "empty".to_owned(),
                bytes: fixtures::manifest(&[]).into_bytes(),
            }],
            edition_is_given: true,
        };
        records.push(("specification", spec_checkout::run(run, options, &plain)?));
    }
    Ok(records)
}
