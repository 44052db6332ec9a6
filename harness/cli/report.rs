//! `report`: renders one stored run record, or compares several.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};

use super::output::{Output, print, write_file};
use super::seal::Seal;
use crate::audit::signature;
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
    /// Write a Markdown summary of one record
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Write the findings of one record as SARIF
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
    /// Write one record again, signed by --sign
    #[arg(long, value_name = "FILE", requires = "sign")]
    json: Option<PathBuf>,
    #[command(flatten)]
    seal: Seal,
    /// Show every case; of several records, every disagreement
    #[arg(long, short)]
    verbose: bool,
}

pub fn run(args: Args) -> Result<u8> {
    let output = Output {
        junit: args.junit,
        html: args.html,
        markdown: args.markdown,
        sarif: args.sarif,
        verbose: args.verbose,
        ..Output::default()
    };
    if let [path] = args.records.as_slice() {
        output.check_paths()?;
        output.write(&load_and_seal(path, &args.seal, args.json.as_deref())?)?;
        return Ok(0);
    }
    ensure!(
        !args.seal.is_asked(),
        "--sign, --badge and --attestation take one record: run `report` once for each"
    );
    let records = args.records.iter().map(|path| Record::load(path));
    let records = records.collect::<Result<Vec<_>>>()?;
    for (flag, path) in [
        ("junit", &output.junit),
        ("markdown", &output.markdown),
        ("sarif", &output.sarif),
    ] {
        ensure!(
            path.is_none(),
            "--{flag} takes one record: run `report` once for each"
        );
    }
    let comparison = Comparison::of(&records);
    if let Some(path) = &output.html {
        write_file(path, html::matrix::render(&comparison)?.as_bytes())?;
    }
    print(&terminal::compare(&comparison, output.verbose))?;
    Ok(0)
}

/// Works from the stored bytes, which may hold members that `Record` does not know.
fn load_and_seal(path: &Path, seal: &Seal, json: Option<&Path>) -> Result<Record> {
    seal.check_for_stored(json)?;
    let unreadable = || format!("cannot read {}", path.display());
    let text = std::fs::read_to_string(path).with_context(unreadable)?;
    let record = Record::parse(&text).with_context(unreadable)?;
    let mut file = text.into_bytes();
    if let Some(json) = json {
        let members = signature::unsigned(&file).with_context(unreadable)?;
        file = seal.store(&members, json)?;
    }
    seal.publish(&record, Some(&file))?;
    Ok(record)
}
