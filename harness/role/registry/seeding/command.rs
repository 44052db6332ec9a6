//! `--seed CMD` and `--unseed CMD`: the operator's own way of loading the fixtures and taking them
//! out again.

use std::ffi::OsString;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Result, bail};
use serde_json::Value;

use super::publisher::FixturePublisher;
use crate::catalogue::{Edition, fixtures};
use crate::transport::console;
use crate::transport::platform::shell;
use crate::transport::process::Process;

/// The files that the commands read. They stay until this is dropped, since a registry may reread
/// them. Dropping it runs `--unseed`, so that no way out of a run leaves the fixtures behind.
pub struct Commands {
    variables: Vec<(&'static str, OsString)>,
    cleanup: Option<String>,
    timeout: Duration,
    /// Kept, so that a server that `--seed` left running lives as long as the run.
    process: Option<Process>,
    _folder: tempfile::TempDir,
}

impl Commands {
    pub fn new(
        entries: &[Value],
        publisher: &FixturePublisher,
        edition: Edition,
        cleanup: Option<String>,
        timeout: Duration,
    ) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("ard.json");
        std::fs::write(&path, fixtures::manifest(entries))?;
        let manifest = publisher.url.join(&edition.traits().well_known_path)?;
        let mut variables = vec![
            ("ARD_FIXTURE_PATH", path.into()),
            ("ARD_FIXTURE_URL", manifest.as_str().into()),
            ("ARD_PUBLISHER_URL", publisher.url.as_str().into()),
        ];
        if let Some(authority) = &publisher.authority {
            let path = folder.path().join("ca.pem");
            std::fs::write(&path, authority.pem())?;
            variables.push(("ARD_CA_FILE", path.into()));
        }
        Ok(Self {
            variables,
            cleanup,
            timeout,
            process: None,
            _folder: folder,
        })
    }

    pub fn seed(&mut self, line: &str) -> Result<()> {
        let process = self.process.insert(self.start(line)?);
        let error = match tokio::task::block_in_place(|| process.wait_alone(self.timeout)) {
            Ok(true) => return Ok(()),
            Ok(false) => std::io::Error::other("it did not exit with 0"),
            Err(error) => error,
        };
        // Its output could hold the operator's secrets, so it goes to them and not to a report.
        console::warn(&format!("--seed: {}", process.explain(&error)));
        bail!("the --seed command failed, or did not end within --seed-timeout")
    }

    fn unseed(&self, line: &str) -> std::io::Result<()> {
        let mut process = self.start(line)?;
        if tokio::task::block_in_place(|| process.finish(self.timeout)) {
            return Ok(());
        }
        let error = std::io::Error::other("it failed, or did not end within --seed-timeout");
        Err(process.explain(&error))
    }

    fn start(&self, line: &str) -> std::io::Result<Process> {
        let mut command = shell(line);
        command.envs(self.variables.clone());
        Process::start(&mut command, Stdio::null())
    }
}

impl Drop for Commands {
    fn drop(&mut self) {
        if let Some(Err(error)) = self.cleanup.as_ref().map(|line| self.unseed(line)) {
            console::warn(&format!(
                "The registry may still hold the fixtures. --unseed: {error}"
            ));
        }
    }
}
