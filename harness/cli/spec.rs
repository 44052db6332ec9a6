//! `spec DIR [--against OLD_DIR] [--manifest FILE]...`

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use clap::ArgMatches;
use clap::parser::ValueSource;

use super::files;
use super::judging::{Judging, Settings};
use super::suite::Suites;
use crate::role::spec_checkout::{self, Checkout, Manifest, Options};

/// Of all manifests together. A schema judges each whole, in memory.
const MANIFEST_MEBIBYTES: u64 = 200;

#[derive(clap::Args)]
#[command(
    after_help = "Without --spec, the edition is the one whose vectors the schema fits best."
)]
pub struct Args {
    /// A checkout of the specification, or a folder of its schemas
    dir: PathBuf,
    /// Show what changed since this older checkout
    #[arg(long, value_name = "OLD_DIR")]
    against: Option<PathBuf>,
    /// A manifest of yours that the schema should accept
    #[arg(long, value_name = "FILE")]
    manifest: Vec<String>,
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
    let vectors = args.suites.load(&mut settings)?.vectors()?;
    let mut checkout = Checkout::read(&args.dir)?;
    let options = Options {
        against: args.against.as_deref().map(Checkout::read).transpose()?,
        manifests: manifests(&args.manifest, &mut checkout.unread)?,
        checkout,
        edition_is_given: given.value_source("spec") == Some(ValueSource::CommandLine),
    };
    (args.against.iter().chain([&args.dir])).try_for_each(|dir| files::guard_folder(dir))?;
    let run = args.judging.start(settings)?;
    let record = spec_checkout::run_until_interrupted(run, options, vectors).await?;
    args.judging.finish(record)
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
