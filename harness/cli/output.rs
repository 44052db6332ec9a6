//! Where a run's reports go.

use std::io::{ErrorKind, Write as _};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use tempfile::NamedTempFile;

use super::seal::Seal;
use crate::record::Record;
use crate::report;

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct Output {
    /// Write the run record
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Write a JUnit report
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Write an HTML report
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write a Markdown summary, for a CI job page
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
    /// Write the findings as SARIF, for code scanning
    #[arg(long, value_name = "FILE")]
    pub sarif: Option<PathBuf>,
    #[command(flatten)]
    pub seal: Seal,
    /// Show every case
    #[arg(long, short)]
    pub verbose: bool,
}

impl Output {
    /// Refuses a path that cannot be written, before a run's work could be lost to it.
    pub fn check_paths(&self) -> Result<()> {
        self.seal.check(self.json.as_deref())?;
        let mut paths = [
            &self.json,
            &self.junit,
            &self.html,
            &self.markdown,
            &self.sarif,
        ]
        .into_iter()
        .flatten();
        paths.try_for_each(|path| check_path(path))
    }

    pub fn write(&self, record: &Record) -> Result<()> {
        let file = self.json.as_ref().map(|path| self.seal.store(record, path));
        self.seal.publish(record, file.transpose()?.as_deref())?;
        if let Some(path) = &self.junit {
            write_file(path, &report::junit::render(record)?)?;
        }
        if let Some(path) = &self.html {
            write_file(path, report::html::render(record)?.as_bytes())?;
        }
        if let Some(path) = &self.markdown {
            write_file(path, report::markdown::render(record).as_bytes())?;
        }
        if let Some(path) = &self.sarif {
            write_json(path, &report::sarif::render(record))?;
        }
        print(&report::terminal::render(record, self.verbose))
    }
}

/// Prints to standard output. A reader that has gone away, such as `head`, is no error.
pub fn print(text: &str) -> Result<()> {
    match anstream::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error).context("cannot print"),
        _ => Ok(()),
    }
}

pub fn check_path(path: &Path) -> Result<()> {
    if !is_device(path) {
        draft_beside(path).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

pub fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    write_file(path, &pretty(value)?)
}

pub fn pretty(value: &impl serde::Serialize) -> Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec_pretty(value)?;
    bytes.push(b'\n');
    Ok(bytes)
}

/// Replaces a file in one step, so that nobody ever reads half a report.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        if is_device(path) {
            return Ok(std::fs::write(path, bytes)?);
        }
        let mut draft = draft_beside(path)?;
        draft.write_all(bytes)?;
        draft.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// `/dev/stdout`, a pipe or a link has to be written through, not replaced.
fn is_device(path: &Path) -> bool {
    path.symlink_metadata()
        .is_ok_and(|found| !found.is_file() && !found.is_dir())
}

fn draft_beside(path: &Path) -> Result<NamedTempFile> {
    ensure!(!path.is_dir(), "it is a folder");
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    Ok(tempfile::Builder::new().make_in(folder, |draft| std::fs::File::create_new(draft))?)
}
