//! `report`: renders one stored run record, or compares several.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use tokio::runtime::Handle;
use tokio::task::block_in_place;

use super::output::{Output, all_of, print, write_file};
use super::signing::Signing;
use crate::audit::confirm::{Confirmation, confirm};
use crate::audit::signature;
use crate::audit::stored::{Stored, first_of};
use crate::record::Record;
use crate::report::comparison::Comparison;
use crate::report::text::visible;
use crate::report::{html, terminal};
use crate::transport::console;

#[derive(clap::Args)]
#[command(
    after_help = "Exits 0 when it has rendered, whatever the verdicts; 2 for a record that contradicts itself or its signature."
)]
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
    signing: Signing,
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
        let Stored { record, file } = open(path)?;
        if args.signing.is_asked() {
            bear_out(&record, path)?;
        }
        output.check_paths()?;
        args.signing.check_for_stored(args.json.as_deref())?;
        let file = match &args.json {
            // The stored bytes may hold members that `Record` does not know.
            Some(json) => signature::unsigned(&file)
                .map_err(|why| refusal(path, &why))
                .and_then(|members| args.signing.store(&members, json)),
            None => Ok(file),
        };
        let published = args.signing.publish(&record, file.as_deref().ok());
        all_of([file.map(drop), published, output.write(&record)])?;
        return Ok(0);
    }
    ensure!(
        !args.signing.is_asked(),
        "--sign, --badge and --attestation take one record: run `report` once for each"
    );
    let records = args.records.iter().map(|path| Ok(open(path)?.record));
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
    let write = |path: &PathBuf| write_file(path, html::matrix::render(&comparison)?.as_bytes());
    all_of([
        output.html.iter().try_for_each(write),
        print(&terminal::compare(&comparison, output.verbose)),
    ])?;
    Ok(0)
}

pub fn open(path: &Path) -> Result<Stored> {
    Stored::open(path).map_err(|why| refusal(path, &why))
}

/// The cause may quote the record.
fn refusal(path: &Path, why: &anyhow::Error) -> anyhow::Error {
    let why = visible(&format!("{why:#}"));
    anyhow!("cannot read {}: {why}", path.display())
}

/// A signature, a badge and an attestation speak to others, so the evidence is judged again first.
fn bear_out(record: &Record, path: &Path) -> Result<()> {
    let name = path.display();
    match block_in_place(|| Handle::current().block_on(confirm(record)))? {
        Confirmation::Contradicted(differences) => bail!(
            "cannot vouch for {name}: its evidence contradicts it ({}); run the suite again",
            visible(&first_of(&differences))
        ),
        Confirmation::Unconfirmed { why, differences } => {
            let why = visible(&match differences.is_empty() {
                true => why,
                false => format!("{why} ({})", first_of(&differences)),
            });
            console::warn(&format!("warning: {name} is not confirmed, because {why}"));
        }
        Confirmation::Confirmed { .. } => {}
    }
    Ok(())
}
