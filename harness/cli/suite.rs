//! `--suite DIR`

use std::path::PathBuf;

use anyhow::Result;

use super::files;
use super::judging::Settings;
use crate::record::Setting;
use crate::role::Suite;

#[derive(clap::Args)]
pub struct Suites {
    /// Add the editions, requirements and vectors (.json) and scenarios (.yaml) in this folder
    #[arg(long, value_name = "DIR")]
    suite: Vec<PathBuf>,
}

impl Suites {
    pub fn load(&self, settings: &mut Settings) -> Result<Suite> {
        let suite = self.define(settings)?;
        settings.add(Setting::Suite, suite.describe());
        Ok(suite)
    }

    /// For a command that plays no added case, and takes only the editions and requirements.
    pub fn define(&self, settings: &mut Settings) -> Result<Suite> {
        let suite = Suite::with(&self.suite)?;
        files::note_inputs(suite.paths())?;
        settings.definitions = suite.definitions.clone();
        Ok(suite)
    }
}
