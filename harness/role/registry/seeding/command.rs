//! `--seed CMD`: the operator's own way of loading the fixtures.

use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, bail};
use serde_json::Value;

use super::publisher::FixturePublisher;
use crate::catalogue::{Edition, fixtures};
use crate::transport::console;
use crate::transport::process::Process;

/// A command with its files. The files stay until this is dropped, since a registry may reread them.
pub struct SeedCommand {
    command: Command,
    folder: tempfile::TempDir,
    /// Kept, so that a server that the command left running lives as long as the run.
    process: Option<Process>,
}

impl SeedCommand {
    pub fn new(line: &str, publisher: &FixturePublisher, edition: Edition) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let mut command = Command::new("sh");
        command.args(["-c", line]);
        command.env("ARD_FIXTURE_PATH", folder.path().join("ard.json"));
        let manifest = publisher.url.join(&edition.traits().well_known_path)?;
        command.env("ARD_FIXTURE_URL", manifest.as_str());
        command.env("ARD_PUBLISHER_URL", publisher.url.as_str());
        if let Some(authority) = &publisher.authority {
            std::fs::write(folder.path().join("ca.pem"), authority.pem())?;
            command.env("ARD_CA_FILE", folder.path().join("ca.pem"));
        }
        Ok(Self {
            command,
            folder,
            process: None,
        })
    }

    pub fn run(&mut self, entries: &[Value], timeout: Duration) -> Result<()> {
        let path = self.folder.path().join("ard.json");
        std::fs::write(path, fixtures::manifest(entries))?;
        let process = Process::start(&mut self.command, Stdio::null())?;
        let process = self.process.insert(process);
        let error = match tokio::task::block_in_place(|| process.wait_alone(timeout)) {
            Ok(true) => return Ok(()),
            Ok(false) => std::io::Error::other("it did not exit with 0"),
            Err(error) => error,
        };
        // Its output could hold the operator's secrets, so it goes to them and not to a report.
        console::warn(&format!("--seed: {}", process.explain(&error)));
        bail!("the --seed command failed, or did not end within --seed-timeout")
    }
}
