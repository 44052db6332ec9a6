//! `report`: renders one stored run record, or compares several.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::output::{Output, print, write_file};
use crate::record::Record;
use crate::report::comparison::Comparison;
use crate::report::{html, terminal};

#[derive(clap::Args)]
#[command(after_help = "Exits 0 when it has rendered, whatever the verdicts.")]
pub struct Args {
    /// Run records, as --json writes them
    #[arg(required = true, value_name = "RECORD")]
    records: Vec<PathBuf>,
    /// Write a JUnit report of one record
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write an HTML report; of several records, a matrix of who passes what
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Show every case; of several records, every disagreement
    #[arg(long, short)]
    verbose: bool,
}

pub fn run(args: Args) -> Result<u8> {
    let records = args.records.iter().map(|path| Record::load(path));
    let records = records.collect::<Result<Vec<_>>>()?;
    let output = Output {
        junit: args.junit,
        html: args.html,
        verbose: args.verbose,
        ..Output::default()
    };
    if let [record] = records.as_slice() {
        output.check_paths()?;
        output.write(record)?;
        return Ok(0);
    }
    ensure!(
        output.junit.is_none(),
        "--junit takes one record: run `report` once for each"
    );
    let comparison = Comparison::of(&records);
    if let Some(path) = &output.html {
        write_file(path, html::matrix::render(&comparison)?.as_bytes())?;
    }
    print(&terminal::compare(&comparison, output.verbose))?;
    Ok(0)
}
