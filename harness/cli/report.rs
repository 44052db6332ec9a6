//! `report`: renders one stored run record or a certificate, or compares several records.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use time::OffsetDateTime;

use super::certify;
use super::output::Output;
use super::write::{all_of, check_path, write_file};
use crate::audit::confirm::{Confirmation, confirm};
use crate::audit::stored::{Stored, first_of};
use crate::audit::{certificate, signature};
use crate::catalogue::digest;
use crate::record::{Certificate, Record};
use crate::report::certificate::Issued;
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
    /// Run records, as --json writes them, or one certificate
    #[arg(required = true, value_name = "RECORD")]
    records: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
}

pub async fn run(args: Args) -> Result<u8> {
    let (records, mut output) = (args.records, args.output);
    if let [path] = records.as_slice() {
        let text = read(path)?;
        if Certificate::is(&text) {
            return render_certificate(path, &text, output).await.map(|()| 0);
        }
        let Stored { record, file } = Stored::parse(text).map_err(|why| refusal(path, &why))?;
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
        "--sign and --attestation take one record: `certify` joins several into one certificate"
    );
    let matrix = output.reports.path(&HTML).take();
    if let Some((format, _)) = output.reports.asked().next() {
        let flag = format.flag;
        ensure!(
            flag != BADGE.flag,
            "--{flag} takes one record: `certify` joins several into one certificate"
        );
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

async fn render_certificate(path: &Path, text: &str, mut output: Output) -> Result<()> {
    let name = path.display();
    let [page, badge] = [HTML, BADGE].map(|format| output.reports.path(&format).take());
    let signs = output.signing.signs().then_some("sign");
    if let Some(flag) = signs.or(output.reports.asked().map(|it| it.0.flag).next()) {
        bail!(
            "{name} is a certificate, which takes --html, --badge and --attestation, but not --{flag}"
        );
    }
    output.signing.check_for_stored(None)?;
    (page.iter().chain(&badge)).try_for_each(|it| check_path(it))?;
    let opened = async {
        let signed = signature::verify_by_own_key(text.as_bytes());
        let (signed, key) = signed.context("it is a certificate whose signature is broken")?;
        let certificate = Certificate::parse(&signed)?;
        let held = certificate::examine(&certificate).await?;
        let held = held.map_err(|why| anyhow!("it is not genuine ({})", first_of(&why)))?;
        anyhow::Ok((certificate, held, key))
    };
    let (mut certificate, mut held, key) = opened.await.map_err(|why| refusal(path, &why))?;
    if certificate.has_expired(OffsetDateTime::now_utc()) {
        let expired = format!("{name} expired on {}", certificate.expires_at.day());
        let vouches = badge.is_some() || output.signing.is_asked();
        ensure!(!vouches, "{expired}, so it gets no badge or attestation");
        console::warn(&format!("warning: {expired}"));
    }
    // The page is no greener than the signer's summary, nor than what this release can confirm.
    for (at, (held, said)) in held.iter_mut().zip(&certificate.summary.runs).enumerate() {
        certify::warn_if_unconfirmed(&format!("record {} of {name}", at + 1), held);
        held.run.reservations.extend(&said.reservations);
    }
    certificate.summary = certificate::summary(&held);
    let issued = Issued {
        certificate: &certificate,
        records: certificate::records(&held),
        fingerprint: key.fingerprint(),
        digest: digest::sha256(text.as_bytes()),
    };
    certify::write_beside(&issued, page, badge, &output.signing)
}

pub fn open(path: &Path) -> Result<Stored> {
    Stored::parse(read(path)?).map_err(|why| refusal(path, &why))
}

fn read(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).map_err(|why| refusal(path, &why.into()))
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
