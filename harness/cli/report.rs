//! `report`: renders one stored run record, or compares several.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};

use super::output::Output;
use super::write::{all_of, check_path, write_file};
use crate::audit::confirm::{Confirmation, confirm};
use crate::audit::signature;
use crate::audit::stored::{Stored, first_of};
use crate::record::Record;
use crate::report::comparison::Comparison;
use crate::report::text::visible;
use crate::report::{BADGE, HTML, html, terminal};
use crate::transport::console::{self, print};

#[derive(clap::Args)]
#[command(
    mut_arg("json", |it| it.requires("sign").help("Write one record again, signed by --sign")),
    mut_arg("html", |it| it.help("Write an HTML report; of several records, a matrix of who passes what")),
    mut_arg("verbose", |it| it.help("Show every case; of several records, every disagreement")),
    after_help = "Exits 0 when it has rendered, whatever the verdicts; 2 for a record that contradicts itself or its signature."
)]
pub struct Args {
    /// Run records, as --json writes them
    #[arg(required = true, value_name = "RECORD")]
    records: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
}

pub async fn run(args: Args) -> Result<u8> {
    let (records, mut output) = (args.records, args.output);
    if let [path] = records.as_slice() {
        let Stored { record, file } = open(path)?;
        if output.signing.is_asked() || output.reports.path(&BADGE).is_some() {
            check_evidence(&record, path).await?;
        }
        output.signing.check_for_stored(output.json.as_deref())?;
        (output.reports.asked()).try_for_each(|(_, path)| check_path(path))?;
        let file = match &output.json {
            // The stored bytes may hold members that `Record` does not know.
            Some(json) => signature::unsigned(&file)
                .map_err(|why| refusal(path, &why))
                .and_then(|members| output.signing.store(&members, json)),
            None => Ok(file),
        };
        return output.write_beside(&record, file).map(|()| 0);
    }
    ensure!(
        !output.signing.is_asked(),
        "--sign and --attestation take one record: run `report` once for each"
    );
    let matrix = output.reports.path(&HTML).take();
    if let Some((format, _)) = output.reports.asked().next() {
        let flag = format.flag;
        bail!("--{flag} takes one record: run `report` once for each");
    }
    let records = records.iter().map(|path| Ok(open(path)?.record));
    let records = records.collect::<Result<Vec<_>>>()?;
    let comparison = Comparison::of(&records);
    let write = |path: &PathBuf| write_file(path, html::matrix::render(&comparison)?.as_bytes());
    all_of([
        matrix.iter().try_for_each(write),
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

/// Other people rely on a signature, a badge or an attestation, so the evidence is judged again first.
async fn check_evidence(record: &Record, path: &Path) -> Result<()> {
    let name = path.display();
    match confirm(record).await? {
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
