//! `parser [--exit-code] -- COMMAND...`

use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result};

use super::judging::{Judging, Settings};
use super::suite::Suites;
use super::wait::seconds;
use crate::role::parser;
use crate::transport::adapter::{Adapter, ChildAdapter, ExitCodeAdapter};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    driver: Driver,
    #[command(flatten)]
    suites: Suites,
    #[command(flatten)]
    judging: Judging,
}

/// How to reach the parser.
#[derive(clap::Args)]
pub struct Driver {
    /// Run COMMAND once for each manifest: 0 accepts and 1 rejects. {} stands for a file that
    /// holds it; without {}, it is standard input
    #[arg(long)]
    exit_code: bool,
    /// Give up on one answer after this long
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    timeout: Duration,
    /// An adapter that speaks JSON lines, with its arguments
    #[arg(required = true, last = true)]
    command: Vec<String>,
}

pub async fn run(args: &Args) -> Result<u8> {
    let mut settings = Settings::default();
    let suite = args.suites.load(&mut settings)?;
    let vectors = suite.vectors()?;
    let (mut adapter, program) = args.driver.adapter(&mut settings)?;
    let run = args.judging.start(settings)?;
    suite.logged(&run.replay_log)?;
    let record = parser::run(run, &vectors, adapter.as_mut(), program).await?;
    drop(adapter);
    args.judging.finish(record)
}

impl Driver {
    /// The adapter, not yet started, and the name of its program.
    pub fn adapter(&self, settings: &mut Settings) -> Result<(Box<dyn Adapter>, &str)> {
        let (program, arguments) = self
            .command
            .split_first()
            .context("name a command after --")?;
        settings.add("timeout", [self.timeout.as_secs_f64()]);
        let adapter: Box<dyn Adapter> = if self.exit_code {
            settings.add("exit-code", [""]);
            Box::new(ExitCodeAdapter {
                program: program.clone(),
                arguments: arguments.to_vec(),
                timeout: self.timeout,
            })
        } else {
            let mut command = Command::new(program);
            command.args(arguments);
            Box::new(ChildAdapter::new(command, self.timeout))
        };
        Ok((adapter, program))
    }
}
