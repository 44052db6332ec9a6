//! Where a run's reports go.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Arg, ArgMatches, Command};

use super::seal;
use super::signing::Signing;
use super::write::{all_of, check_path, write_file, write_json};
use crate::record::Record;
use crate::report::{FORMATS, Format, HTML, html, terminal};
use crate::transport::console::print;

#[derive(clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct Output {
    /// Write the run record
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    #[command(flatten)]
    pub reports: Reports,
    #[command(flatten)]
    pub signing: Signing,
    /// Show every case
    #[arg(long, short)]
    pub verbose: bool,
}

/// The path that was given for each of the [`FORMATS`], in their order.
pub struct Reports([Option<PathBuf>; FORMATS.len()]);

impl Output {
    /// Refuses a path that cannot be written, before a run's work could be lost to it.
    pub fn check_paths(&self) -> Result<()> {
        self.signing.check(self.json.as_deref())?;
        (self.json.iter().chain(self.reports.0.iter().flatten())).try_for_each(|it| check_path(it))
    }

    /// Writes every report that can be written, whatever becomes of the others.
    pub fn write(&self, record: &Record) -> Result<()> {
        let file = match &self.json {
            Some(path) if self.signing.is_asked() => self.signing.store(record, path),
            Some(path) => write_json(path, record).map(|()| Vec::new()),
            None => Ok(Vec::new()),
        };
        self.write_beside(record, file)
    }

    /// Writes all but the record's own file, whose bytes an attestation and the page's seal need.
    /// They are empty if the record has no file, or was streamed to it unsigned.
    pub fn write_beside(&self, record: &Record, file: Result<Vec<u8>>) -> Result<()> {
        let page = || {
            let seal = match file.as_deref() {
                Ok([]) if self.json.is_some() => Some(seal::of_unsigned(record)?),
                Ok([]) | Err(_) => None,
                Ok(bytes) => Some(seal::of_file(bytes)),
            };
            html::render_sealed(record, seal.as_ref())
        };
        let write = |(format, path): (&Format, &PathBuf)| {
            let text = match format.flag == HTML.flag {
                true => page()?,
                false => (format.render)(record)?,
            };
            write_file(path, text.as_bytes())
        };
        let written = all_of(self.reports.asked().map(write));
        let attested = file.and_then(|file| self.signing.attest(record, &file));
        let printed = print(&terminal::render(record, self.verbose));
        all_of([attested, written, printed])
    }
}

impl Reports {
    pub fn asked(&self) -> impl Iterator<Item = (&Format, &PathBuf)> {
        let all = FORMATS.iter().zip(&self.0);
        all.filter_map(|(format, path)| Some((format, path.as_ref()?)))
    }

    pub fn path(&mut self, format: &Format) -> &mut Option<PathBuf> {
        let earlier = FORMATS.iter().take_while(|it| it.flag != format.flag);
        &mut self.0[earlier.count()]
    }
}

impl clap::FromArgMatches for Reports {
    fn from_arg_matches(given: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(FORMATS.map(|it| given.get_one(it.flag).cloned())))
    }

    fn update_from_arg_matches(&mut self, given: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(given).map(|reports| *self = reports)
    }
}

impl clap::Args for Reports {
    fn augment_args(command: Command) -> Command {
        command.args(FORMATS.map(|Format { flag, help, .. }| {
            let arg = Arg::new(flag).long(flag).help(help).value_name("FILE");
            arg.value_parser(clap::value_parser!(PathBuf))
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}
