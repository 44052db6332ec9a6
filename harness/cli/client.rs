//! `client -- COMMAND...`

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result};

use super::judging::{Judging, Settings};
use super::suite::Suites;
use super::wait::seconds;
use crate::role::client;
use crate::transport::adapter::{Adapter, ChildAdapter};

#[derive(clap::Args)]
pub struct Args {
    /// Give up on one answer after this long
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    timeout: Duration,
    /// An adapter that speaks JSON lines, with its arguments
    #[arg(required = true, last = true)]
    command: Vec<String>,
    #[command(flatten)]
    suites: Suites,
    #[command(flatten)]
    judging: Judging,
}

pub async fn run(args: Args) -> Result<u8> {
    let command = args.command.split_first();
    let (program, arguments) = command.context("name a command after --")?;
    let start = |authority: &Path| -> Box<dyn Adapter> {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .envs(["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"].map(|name| (name, authority)))
            // A proxy could not reach what we stage.
            .envs(["no_proxy", "NO_PROXY"].map(|name| (name, client::HOST)));
        Box::new(ChildAdapter::new(command, args.timeout))
    };
    let mut settings = Settings::default();
    args.suites.define(&mut settings)?;
    settings.add("timeout", [args.timeout.as_secs_f64()]);
    let run = args.judging.start(settings)?;
    args.judging.finish(client::run(run, start, program).await?)
}
