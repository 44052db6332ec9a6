//! `spec DIR [--against OLD_DIR] [--manifest FILE]...`

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use clap::parser::ValueSource;
use clap::{ArgMatches, Command};

use super::files;
use super::judging::{Judging, Settings};
use super::suite::Suites;
use crate::role::spec::{self, Checkout, Manifest, Options};

/// A schema judges a manifest whole, in memory.
const MANIFEST_MEBIBYTES: u64 = 100;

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
    // It comes first because `Judging` takes `--spec` out of the matches.
    #[command(flatten)]
    edition: EditionIsGiven,
    #[command(flatten)]
    judging: Judging,
}

pub fn run(args: &Args) -> Result<u8> {
    let mut settings = Settings::default();
    settings.add("against", args.against.iter().map(|dir| dir.display()));
    settings.add("manifest", &args.manifest);
    let vectors = args.suites.load(&mut settings)?.vectors()?;
    let options = Options {
        checkout: Checkout::read(&args.dir)?,
        against: args.against.as_deref().map(Checkout::read).transpose()?,
        manifests: args
            .manifest
            .iter()
            .map(|it| manifest(it))
            .collect::<Result<_>>()?,
        edition_is_given: args.edition.0,
    };
    (args.against.iter().chain([&args.dir])).try_for_each(|dir| files::guard_folder(dir))?;
    let record = spec::run(args.judging.start(settings)?, &options, &vectors)?;
    args.judging.finish(record)
}

fn manifest(name: &str) -> Result<Manifest> {
    let bytes = super::manifest::read(name, MANIFEST_MEBIBYTES << 20);
    let bytes = bytes.with_context(|| format!("cannot read {name}"))?;
    Ok(Manifest {
        bytes: bytes.with_context(|| format!("{name} is over {MANIFEST_MEBIBYTES} MiB"))?,
        name: name.to_owned(),
    })
}

/// Whether the user wrote `--spec`. Its default hides that from `Judging`.
struct EditionIsGiven(bool);

impl clap::FromArgMatches for EditionIsGiven {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(
            matches.value_source("spec") == Some(ValueSource::CommandLine),
        ))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| *self = given)
    }
}

impl clap::Args for EditionIsGiven {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}
