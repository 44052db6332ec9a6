//! `certify`: joins the records of one product into a signed certificate.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, ensure};
use time::{Duration, OffsetDateTime};

use super::signing::Signing;
use super::write::{all_of, check_path, write_file};
use crate::audit::certificate::{self, Held, admit};
use crate::audit::stored::first_of;
use crate::catalogue::digest;
use crate::record::{Certificate, Timestamp, Tool};
use crate::report::certificate::{Issued, terminal};
use crate::report::text::visible;
use crate::report::{badge, html};
use crate::transport::console::{self, print};

/// Keeps the page to one sheet.
const MAX_NAME_CHARS: usize = 100;

#[derive(clap::Args)]
#[command(
    mut_arg("sign", |it| it.required(true).help("Sign the certificate with this Ed25519 private key")),
    mut_arg("attestation", |it| it.help("Write an ARD attestation object, with the verdict and the digest of the certificate's file")),
    mut_arg("attestation_uri", |it| it.help("Where the certificate's file will be published")),
    after_help = "Exits 0 when it has written the certificate, whatever its verdict; 2 for a record that contradicts its evidence, is given twice, or is of demo, spec or fuzz."
)]
pub struct Args {
    /// Run records of registry, publisher, manifest, parser or client, as --json writes them
    // Not `records`, which --json is allowed to replace.
    #[arg(required = true, value_name = "RECORD")]
    runs: Vec<PathBuf>,
    /// Who makes the product
    #[arg(long, value_name = "NAME", value_parser = name)]
    vendor: String,
    /// The product that all the records are of
    #[arg(long, value_name = "NAME", value_parser = name)]
    product: String,
    /// The version that was tested
    #[arg(long, value_name = "VERSION", value_parser = name)]
    product_version: String,
    /// Who vouches for the runs
    #[arg(long, value_name = "NAME", value_parser = name)]
    auditor: Option<String>,
    /// State that the auditor made the runs. Without it they are self-reported
    #[arg(long, requires = "auditor")]
    independent: bool,
    /// The last valid day in UTC, as YYYY-MM-DD or as days from the oldest run
    #[arg(long, value_name = "DATE|DAYS", default_value = "365", value_parser = expiry)]
    expires: Expiry,
    /// Write the certificate, which holds its records
    #[arg(long, value_name = "FILE", help_heading = "Files")]
    json: PathBuf,
    /// Write the certificate's page
    #[arg(long, value_name = "FILE", help_heading = "Files")]
    html: Option<PathBuf>,
    /// Write an SVG badge
    #[arg(long, value_name = "FILE", help_heading = "Files")]
    badge: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Files")]
    signing: Signing,
}

#[derive(Clone, Copy)]
enum Expiry {
    On(Timestamp),
    Days(u16),
}

pub async fn run(args: Args) -> Result<u8> {
    args.signing.check(Some(&args.json))?;
    let key = args.signing.key()?.context("--sign is missing")?;
    check_path(&args.json)?;
    (args.html.iter().chain(&args.badge)).try_for_each(|it| check_path(it))?;
    let now = OffsetDateTime::now_utc().truncate_to_second();
    let (mut files, mut held) = (Vec::new(), Vec::new());
    for path in &args.runs {
        let (file, record) = read(path, &held, now).await.map_err(|why| {
            let why = visible(&format!("{why:#}"));
            anyhow!("cannot certify {}: {why}", path.display())
        })?;
        files.push(file);
        held.push(record);
    }
    let certificate = Certificate {
        r#type: Certificate::TYPE.to_owned(),
        format: Certificate::FORMAT,
        vendor: args.vendor,
        product: args.product,
        product_version: args.product_version,
        auditor: args.auditor,
        independent: args.independent,
        issued_at: Timestamp(now),
        expires_at: args.expires.resolve(&held, now)?,
        tool: Tool {
            name: env!("CARGO_PKG_NAME").to_owned(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            suite_digest: digest::of_suite(),
        },
        summary: certificate::summary(&held),
        records: files,
    };
    for (path, held) in args.runs.iter().zip(&held) {
        warn_if_unconfirmed(&path.display().to_string(), held);
    }
    let file = args.signing.store(&certificate, &args.json)?;
    let issued = Issued {
        certificate: &certificate,
        records: certificate::records(&held),
        fingerprint: key.fingerprint(),
        digest: digest::sha256(&file),
    };
    write_beside(&issued, args.html, args.badge, &args.signing).map(|()| 0)
}

async fn read(path: &Path, earlier: &[Held], now: OffsetDateTime) -> Result<(String, Held)> {
    let file = std::fs::read_to_string(path)?;
    let held = admit(&file, earlier).await?;
    let held = held.map_err(|why| anyhow!(first_of(&why)))?;
    ensure!(
        !held.run.started_at.is_ahead_of(now),
        "its run is dated in the future, {}",
        held.record.started_at
    );
    Ok((file, held))
}

pub fn warn_if_unconfirmed(name: &str, held: &Held) {
    if let Some(why) = held.unconfirmed.as_deref().map(visible) {
        console::warn(&format!("warning: {name} is not confirmed, because {why}"));
    }
}

/// Writes all but the certificate's own file, whatever becomes of the others.
pub fn write_beside(
    issued: &Issued,
    page: Option<PathBuf>,
    badge: Option<PathBuf>,
    signing: &Signing,
) -> Result<()> {
    let write_page =
        |path: &PathBuf| write_file(path, html::certificate::render(issued)?.as_bytes());
    let write_badge = |path: &PathBuf| write_file(path, badge::of_certificate(issued).as_bytes());
    all_of([
        signing.attest_certificate(issued.certificate, &issued.digest),
        page.iter().try_for_each(write_page),
        badge.iter().try_for_each(write_badge),
        print(&terminal(issued)),
    ])
}

impl Expiry {
    /// Days count from the oldest run, so that certifying a run again does not make it younger.
    fn resolve(self, held: &[Held], now: OffsetDateTime) -> Result<Timestamp> {
        let oldest = held.iter().map(|it| it.run.started_at).min();
        let oldest = oldest.context("no record was given")?;
        let end = match self {
            Self::On(end) => end,
            Self::Days(days) => {
                let day = oldest.0.date().saturating_add(Duration::days(days.into()));
                Timestamp(day.with_hms(23, 59, 59)?.assume_utc())
            }
        };
        ensure!(
            end.0 >= now,
            "the certificate would have expired on {}, and its oldest run is of {}; run the suite \
             again, or give a later --expires",
            end.day(),
            oldest.day()
        );
        Ok(end)
    }
}

fn expiry(text: &str) -> Result<Expiry, &'static str> {
    let date = || Timestamp::try_from(format!("{text}T23:59:59Z")).map(Expiry::On);
    let expiry = text.parse().map(Expiry::Days).or_else(|_| date());
    expiry.map_err(|_| "give a date as YYYY-MM-DD, or a number of days up to 65535")
}

fn name(text: &str) -> Result<String> {
    let name = text.trim();
    ensure!(
        (1..=MAX_NAME_CHARS).contains(&name.chars().count()) && visible(name) == name,
        "give one line of 1 to {MAX_NAME_CHARS} characters"
    );
    Ok(name.to_owned())
}
