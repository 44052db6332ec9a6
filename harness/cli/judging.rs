//! The flags that every command that judges takes.

use std::collections::BTreeMap;
use std::hash::{BuildHasher as _, RandomState};
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Context as _, Result};
use time::OffsetDateTime;

use super::gate;
use super::output::Output;
use super::progress;
use super::spec_name::SpecName;
use super::write::{all_of, check_path, write_json};
use crate::audit::baseline::Baseline;
use crate::catalogue::{Definitions, data};
use crate::record::{Record, Setting, Traffic};
use crate::runner::{Plan, Run, Selection};
use crate::transport::console::print;
use crate::transport::{interrupt, secrets};

#[derive(clap::Args)]
#[command(next_help_heading = "What to judge by")]
pub struct Judging {
    /// The edition of ARD, or one from --suite. 0.91-kind is the current text of 0.91
    #[arg(long, value_name = "EDITION", default_value_t)]
    pub spec: SpecName,
    /// Run only the cases whose id matches
    #[arg(long, value_name = "GLOB")]
    only: Vec<String>,
    /// Leave out the cases whose id matches
    #[arg(long, value_name = "GLOB")]
    skip: Vec<String>,
    /// Make warnings fail
    #[arg(long)]
    strict: bool,
    /// Exit 1 on a warning of a requirement whose id matches. The verdict stays
    #[arg(long, value_name = "GLOB")]
    deny: Vec<String>,
    /// Repeat the random choices of an earlier run, whose record gives its seed
    #[arg(long, value_name = "N")]
    rng_seed: Option<u64>,
    /// Let exactly the failures in this file through. A new or a vanished one exits 1
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Record today's failures, keeping the reasons that the file already gives
    #[arg(long, value_name = "FILE")]
    write_baseline: Option<PathBuf>,
    #[command(flatten)]
    pub output: Output,
    /// Read once, since a baseline may come through a pipe.
    #[arg(skip)]
    baselines: OnceLock<Baselines>,
}

struct Baselines {
    to_apply: Option<Baseline>,
    /// The one that is about to be replaced.
    earlier: Option<Baseline>,
}

/// What shaped a run, as the record shows it.
#[derive(Default)]
pub struct Settings {
    flags: BTreeMap<String, Vec<String>>,
    pub definitions: Definitions,
}

impl Judging {
    pub fn start(&self, mut settings: Settings) -> Result<Run> {
        let edition = self.spec.edition()?;
        self.deny.iter().try_for_each(|it| gate::check_denied(it))?;
        // Either may come through a pipe, and a signal has to end the wait for it.
        self.baselines()?;
        self.output.signing.key()?;
        interrupt::listen()?;
        self.output.check_paths()?;
        self.write_baseline.as_deref().map_or(Ok(()), check_path)?;
        settings.add_path("baseline", &self.baseline);
        settings.add(Setting::Only, &self.only);
        settings.add(Setting::Skip, &self.skip);
        settings.add(Setting::Deny, &self.deny);
        let random_seed = || RandomState::new().hash_one(());
        Ok(Run::new(Plan {
            edition,
            definitions: settings.definitions,
            selection: Selection {
                only: self.only.clone(),
                skip: self.skip.clone(),
            },
            strict: self.strict,
            seed: self.rng_seed.unwrap_or_else(random_seed),
            started_at: OffsetDateTime::now_utc(),
            settings: settings.flags,
            progress: progress::bar()?,
        }))
    }

    pub fn is_narrowed(&self) -> bool {
        !(self.only.is_empty() && self.skip.is_empty())
    }

    /// Takes the secrets out, writes the reports, and returns the exit code.
    pub fn finish(&self, mut record: Record) -> Result<u8> {
        let Baselines { to_apply, earlier } = self.baselines()?;
        let redactor = secrets::known().redactor();
        let redacted = redactor.record(&mut record);
        redacted.context("a secret is too like the record's own words to be taken out of it")?;
        record.traffic = Traffic::of(&record);
        if let Some(baseline) = to_apply {
            baseline.apply(&mut record);
        }
        let write_baseline = |path: &PathBuf| match Baseline::of(&record, earlier.as_ref()) {
            Ok(new) => write_json(path, &new),
            Err(why) => print(&format!("{} was not written: {why}\n", path.display())),
        };
        all_of([
            self.output.write(&record),
            self.write_baseline.iter().try_for_each(write_baseline),
        ])?;
        Ok(record.exit_code())
    }

    fn baselines(&self) -> Result<&Baselines> {
        let read = |path: &PathBuf| {
            let load = || Baseline::parse(&std::fs::read(path)?);
            load().with_context(|| format!("cannot read the baseline {}", path.display()))
        };
        let has_content =
            |path: &&PathBuf| path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
        data::once(&self.baselines, || {
            let earlier = self.write_baseline.as_ref().filter(has_content);
            Ok(Baselines {
                to_apply: self.baseline.as_ref().map(read).transpose()?,
                earlier: earlier.map(read).transpose()?,
            })
        })
    }
}

impl Settings {
    pub fn add(&mut self, flag: impl ToString, values: impl IntoIterator<Item = impl ToString>) {
        let values: Vec<String> = values.into_iter().map(|value| value.to_string()).collect();
        if !values.is_empty() {
            self.flags.insert(flag.to_string(), values);
        }
    }

    pub fn add_path(&mut self, flag: impl ToString, path: &Option<PathBuf>) {
        self.add(flag, path.iter().map(|path| path.display()));
    }
}
