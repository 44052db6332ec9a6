//! The flags that every command that judges takes.

use std::collections::BTreeMap;
use std::hash::{BuildHasher as _, RandomState};
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use time::OffsetDateTime;

use super::output::Output;
use crate::record::Record;
use crate::run::{Plan, Run, Selection};
use crate::spec::Edition;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "What to judge by")]
pub struct Judging {
    /// The edition of ARD
    #[arg(long, value_name = "EDITION", default_value_t)]
    pub spec: Edition,
    /// Run only the cases whose id matches
    #[arg(long, value_name = "GLOB")]
    only: Vec<String>,
    /// Leave out the cases whose id matches
    #[arg(long, value_name = "GLOB")]
    skip: Vec<String>,
    /// Make warnings fail
    #[arg(long)]
    strict: bool,
    /// Repeat the random choices of an earlier run, whose record gives its seed
    #[arg(long, value_name = "N")]
    rng_seed: Option<u64>,
    #[command(flatten)]
    pub output: Output,
}

/// The flags as the record shows them.
#[derive(Default)]
pub struct Settings(BTreeMap<String, Vec<String>>);

impl Judging {
    pub fn start(&self, mut settings: Settings) -> Result<Run> {
        self.output.check_paths()?;
        settings.add("only", &self.only);
        settings.add("skip", &self.skip);
        Ok(Run::new(Plan {
            edition: self.spec,
            selection: Selection {
                only: self.only.clone(),
                skip: self.skip.clone(),
            },
            strict: self.strict,
            seed: self
                .rng_seed
                .unwrap_or_else(|| RandomState::new().hash_one(())),
            started_at: OffsetDateTime::now_utc(),
            settings: settings.0,
            progress: progress()?,
        }))
    }

    /// Writes the reports, and returns the exit code.
    pub fn finish(&self, record: &Record) -> Result<u8> {
        self.output.write(record)?;
        Ok(record.exit_code())
    }
}

impl Settings {
    pub fn add(&mut self, flag: &str, values: impl IntoIterator<Item = impl ToString>) {
        let values: Vec<String> = values.into_iter().map(|value| value.to_string()).collect();
        if !values.is_empty() {
            self.0.insert(flag.to_owned(), values);
        }
    }
}

/// Drawn on standard error, and only when that is a terminal.
fn progress() -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{spinner} {pos}/{len} {elapsed}")?;
    let bar = ProgressBar::new(0).with_style(style);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    Ok(bar)
}
