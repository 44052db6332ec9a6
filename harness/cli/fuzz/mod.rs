//! `fuzz registry` and `fuzz parser`, and the flags that they share.

mod parser;
mod registry;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::judging::{Judging, Settings};
use super::suite::Suites;
use super::wait::seconds;
use super::write::check_path;
use crate::fuzzing::Budget;
use crate::runner::Run;
use crate::transport::console;

const CASES: u64 = 2000;

#[derive(clap::Args)]
#[command(
    after_help = "Exit codes: 0 nothing found, 1 a failure, crash, hang or 5xx, 2 wrong usage, 3 incomplete."
)]
pub struct Args {
    #[command(subcommand)]
    target: Target,
}

#[derive(clap::Subcommand)]
enum Target {
    /// Find crashes, hangs and wrong answers in a running registry
    Registry(Box<registry::Args>),
    /// Find crashes, hangs and wrong answers in a parser or validator
    Parser(Box<parser::Args>),
}

#[derive(clap::Args)]
#[command(next_help_heading = "Fuzzing")]
struct Campaign {
    /// Stop after this many cases [default: 2000, or no limit with --time]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    cases: Option<u64>,
    /// Make no new case after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time: Option<Duration>,
    /// Write a file for each find here, which --suite can run
    #[arg(long, value_name = "DIR", default_value = "ard-reports/finds")]
    finds: PathBuf,
    #[command(flatten)]
    suites: Suites,
    #[command(flatten)]
    judging: Judging,
}

pub async fn run(args: Args) -> Result<u8> {
    match args.target {
        Target::Registry(args) => registry::run(*args).await,
        Target::Parser(args) => parser::run(&args),
    }
}

impl Campaign {
    /// Starts the run, and prints its seed before the target can take us down with it.
    fn start(&self, mut settings: Settings) -> Result<(Run, Budget)> {
        let budget = Budget {
            cases: self.cases.or(self.time.is_none().then_some(CASES)),
            time: self.time,
        };
        self.suites.define(&mut settings)?;
        check_path(&self.finds.join("find"))?;
        settings.add("cases", budget.cases);
        settings.add("time", budget.time.map(|time| time.as_secs_f64()));
        let run = self.judging.start(settings)?;
        console::warn(&format!("Fuzzing with --rng-seed {}", run.plan.seed));
        Ok((run, budget))
    }
}
