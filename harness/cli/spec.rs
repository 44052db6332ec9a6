//! `spec DIR [--against OLD_DIR] [--manifest FILE]... [--records DIR]`

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use clap::ArgMatches;
use clap::parser::ValueSource;
use indicatif::ProgressBar;
use tokio::runtime::Handle;

use super::files;
use super::judging::{Judging, Settings};
use super::reference_run::judge_reference;
use super::suite::Suites;
use crate::catalogue::Edition;
use crate::record::Exchange;
use crate::reference::registry;
use crate::role::spec_checkout::{self, Checkout, Manifest, Older, Options};
use crate::runner::{Plan, Run, Selection};

/// Of all manifests together. A schema judges each whole, in memory.
const MANIFEST_MEBIBYTES: u64 = 200;

#[derive(clap::Args)]
#[command(
    after_help = "Without --spec, the edition is the one whose vectors the schema fits best."
)]
pub struct Args {
    /// A checkout of the specification, or a folder of its schemas
    dir: PathBuf,
    /// Judge only what changed since this older checkout
    #[arg(long, value_name = "OLD_DIR")]
    against: Option<PathBuf>,
    /// A manifest of yours that the schema should accept
    #[arg(long, value_name = "FILE")]
    manifest: Vec<String>,
    /// Say whose manifests and answers the schemas refuse, among the run records in this folder
    #[arg(long = "records", value_name = "DIR")]
    stored: Option<PathBuf>,
    #[command(flatten)]
    suites: Suites,
    #[command(flatten)]
    judging: Judging,
}

/// Only `given` tells whether the user wrote `--spec`, since the flag has a default.
pub async fn run(args: &Args, given: &ArgMatches) -> Result<u8> {
    let mut settings = Settings::default();
    settings.add_path("against", &args.against);
    settings.add("manifest", &args.manifest);
    settings.add_path("records", &args.stored);
    let suite = args.suites.load(&mut settings)?;
    let mut checkout = Checkout::read(&args.dir)?;
    let old = args.against.as_deref().map(Checkout::read).transpose()?;
    let manifests = manifests(&args.manifest, &mut checkout.unread)?;
    let stored = args.stored.as_deref().map(records).transpose()?;
    (args.against.iter().chain([&args.dir])).try_for_each(|dir| files::guard_folder(dir))?;
    let run = args.judging.start(settings)?;
    let older = |checkout| -> Result<Older> {
        let (plan, runtime) = (run.plan.clone(), Handle::current());
        Ok(Older {
            checkout,
            cases: suite.cases()?,
            traffic: Box::new(move |edition| runtime.block_on(traffic(&plan, edition))),
        })
    };
    let open = |path: PathBuf| {
        let name = path.file_name().unwrap_or_default().display().to_string();
        Ok((name, super::report::open(&path)?.record))
    };
    let options = Options {
        checkout,
        against: old.map(older).transpose()?,
        manifests,
        records: Box::new(stored.into_iter().flatten().map(open)),
        edition_is_given: given.value_source("spec") == Some(ValueSource::CommandLine),
    };
    let vectors = suite.vectors()?;
    let record = spec_checkout::run_until_interrupted(run, options, vectors).await?;
    args.judging.finish(record)
}

/// The exchanges of a black-box run against the reference. They are the same every time.
async fn traffic(outer: &Plan, edition: Edition) -> Result<Vec<Exchange>> {
    let plan = Plan {
        edition,
        selection: Selection::default(),
        seed: 0,
        progress: ProgressBar::hidden(),
        ..outer.clone()
    };
    let served = registry::Options::new(edition);
    Ok(judge_reference(Run::new(plan), served, &[], None)
        .await?
        .exchanges)
}

/// The JSON files in a folder.
fn records(folder: &Path) -> Result<Vec<PathBuf>> {
    let read = || folder.read_dir()?.map(|entry| Ok(entry?.path())).collect();
    let all: Result<Vec<PathBuf>> = read();
    let mut all = all.with_context(|| format!("cannot read the folder {}", folder.display()))?;
    all.retain(|path| {
        path.extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("json"))
    });
    all.sort();
    ensure!(
        !all.is_empty(),
        "{} holds no run record (.json)",
        folder.display()
    );
    files::note_inputs(&all)?;
    Ok(all)
}

/// `unread` gets a sentence for each that is past the limit.
fn manifests(names: &[String], unread: &mut Vec<String>) -> Result<Vec<Manifest>> {
    let (mut manifests, mut room) = (Vec::new(), MANIFEST_MEBIBYTES << 20);
    for name in names {
        let bytes = super::manifest::read(name, room);
        match bytes.with_context(|| format!("cannot read {name}"))? {
            Some(bytes) => {
                room -= bytes.len() as u64;
                let name = name.clone();
                manifests.push(Manifest { name, bytes });
            }
            None => unread.push(format!(
                "{name} was not judged: the manifests of one run may come to {MANIFEST_MEBIBYTES} MiB"
            )),
        }
    }
    Ok(manifests)
}
