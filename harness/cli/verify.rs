//! `verify`: whether a stored run record or a certificate is genuine.

use std::path::PathBuf;

use anyhow::Result;
use time::OffsetDateTime;

use super::expect::Expected;
use super::write::read_file;
use crate::audit::certificate::{examine, records};
use crate::audit::confirm::{Confirmation, confirm};
use crate::audit::key::PublicKey;
use crate::audit::signature;
use crate::catalogue::digest;
use crate::record::{Certificate, Record, Setting, quote};
use crate::report::text::{counted, visible};
use crate::report::{certificate as words, features};
use crate::transport::console::print;

/// How many differences are named.
const SHOWN: usize = 8;

#[derive(clap::Args)]
#[command(
    mut_arg("require", |it| it.help_heading("What you expect").help("Exit 1 unless this feature is shown, such as explore or filter-tags")),
    after_help = "Exits 0 for a file that was judged again with the same results, whatever its verdict; 1 for one that is not genuine, has expired or is not as you expect; 2 when a file or the key cannot be read; 3 when the signature is good, but the results cannot be confirmed."
)]
pub struct Args {
    /// A run record, as --json writes it with --sign, or a certificate
    #[arg(value_name = "RECORD")]
    record: PathBuf,
    /// The signer's Ed25519 public key
    #[arg(long, value_name = "PUBLIC.pem")]
    key: PathBuf,
    /// Exit 1, not 3, when the record's evidence cannot confirm its results
    #[arg(long)]
    require_replay: bool,
    /// Take the signer's word, and exit 0, when the record's evidence cannot confirm its results
    #[arg(long, conflicts_with = "require_replay")]
    trust_signer: bool,
    #[command(flatten)]
    expected: Expected,
}

/// What is known of a file that nothing contradicts.
struct Sound {
    /// "the record finds …"
    claim: String,
    /// Each state with the names of its features.
    features: Vec<(String, String)>,
    confirmed: bool,
    unmet: Vec<String>,
    /// The last valid day, if it is past.
    expired: Option<String>,
}

pub async fn run(args: &Args) -> Result<u8> {
    let key = PublicKey::load(&args.key)?;
    let file = read_file(&args.record)?;
    let signed = match signature::verify(&file, &key) {
        Ok(signed) => signed,
        Err(why) => return refuse(&format!("{why:#}")),
    };
    say(&format!("Signature: good, by {}", key.line()))?;
    say(&format!("Key fingerprint: {}", key.fingerprint()))?;
    say(&format!("File digest: {}", digest::sha256(&file)))?;
    match Certificate::is(&signed) {
        true => of_certificate(&signed, args).await,
        false => of_record(&signed, args).await,
    }
}

async fn of_record(signed: &str, args: &Args) -> Result<u8> {
    let record = match Record::parse(signed) {
        Ok(record) => record,
        Err(why) => return unreadable(&why),
    };
    let confirmed = match confirm(&record).await? {
        Confirmation::Confirmed { reworded } => {
            say_evidence(&record, None, reworded, "")?;
            true
        }
        Confirmation::Unconfirmed { why, differences } => {
            say_evidence(&record, Some(&why), false, "")?;
            list(&differences)?;
            false
        }
        Confirmation::Contradicted(differences) => {
            return contradicted(
                &differences,
                "the record contradicts itself or its evidence",
            );
        }
    };
    let now = OffsetDateTime::now_utc();
    let sound = Sound {
        claim: format!("the record finds {}", claim(&record)),
        features: features::by_state(&record),
        confirmed,
        unmet: args.expected.unmet(&[&record], record.verdict, now),
        expired: None,
    };
    conclude(&sound, args)
}

async fn of_certificate(signed: &str, args: &Args) -> Result<u8> {
    let certificate = match Certificate::parse(signed) {
        Ok(certificate) => certificate,
        Err(why) => return unreadable(&why),
    };
    let held = match examine(&certificate).await {
        Ok(Ok(held)) => held,
        Ok(Err(found)) => {
            return contradicted(
                &found,
                "the certificate contradicts its records or their evidence",
            );
        }
        Err(why) => return unreadable(&why),
    };
    for (held, number) in held.iter().zip(1..) {
        let (record, run) = (&held.record, &held.run);
        say(&format!("Record {number}, {}: {}", run.role, claim(record)))?;
        let signer = run.signed_by.as_ref().map(|it| format!(", signed by {it}"));
        let (day, signer) = (run.started_at.day(), signer.unwrap_or_default());
        say(&format!("  Run on {day}, {}{signer}", run.digest))?;
        say_evidence(record, held.unconfirmed.as_deref(), held.reworded, "  ")?;
    }
    if let Some(auditor) = &certificate.auditor {
        say(&format!("Auditor: {}", quote(auditor)))?;
    }
    let (summary, now) = (&certificate.summary, OffsetDateTime::now_utc());
    let sound = Sound {
        claim: format!(
            "the certificate finds {} {} by {} {} ({})",
            quote(&certificate.product),
            quote(&certificate.product_version),
            quote(&certificate.vendor),
            words::headline(summary).to_lowercase(),
            words::scope(&certificate)
        ),
        features: words::features(summary),
        confirmed: held.iter().all(|it| it.unconfirmed.is_none()),
        unmet: args.expected.unmet(&records(&held), summary.verdict, now),
        expired: (certificate.has_expired(now)).then(|| certificate.expires_at.day()),
    };
    conclude(&sound, args)
}

/// Only a file that passes in every respect gets a last line that repeats its claim.
fn conclude(sound: &Sound, args: &Args) -> Result<u8> {
    let believed = sound.confirmed || args.trust_signer;
    for (state, names) in sound.features.iter().filter(|_| believed) {
        say(&format!("Features {state}: {names}"))?;
    }
    for unmet in &sound.unmet {
        say(&format!("Unmet: {unmet}"))?;
    }
    const ONLY_SIGNED: &str = "NOT CONFIRMED: the signature is good, but that is all";
    let claim = &sound.claim;
    let (code, line) = if let Some(day) = &sound.expired {
        (1, format!("EXPIRED: the certificate ran out on {day}"))
    } else if !sound.unmet.is_empty() {
        let count = counted(sound.unmet.len(), "unmet expectation");
        (1, format!("NOT AS EXPECTED: {count}"))
    } else if sound.confirmed {
        (0, format!("GENUINE: {claim}"))
    } else if args.trust_signer {
        let start = "SIGNED, BUT NOT JUDGED AGAIN: on the signer's word alone";
        (0, format!("{start}, {claim}"))
    } else if args.require_replay {
        (1, ONLY_SIGNED.to_owned())
    } else {
        let advice = "--trust-signer takes the signer's word";
        (3, format!("{ONLY_SIGNED}; {advice}"))
    };
    say(&line).map(|()| code)
}

fn say_evidence(
    record: &Record,
    obstacle: Option<&str>,
    reworded: bool,
    indent: &str,
) -> Result<()> {
    let cases = counted(record.results.len(), "case");
    let exchanges = counted(record.exchanges.len(), "exchange");
    let found = match obstacle {
        Some(why) => format!("0 of {cases} confirmed, because {why}"),
        None => format!("{cases} judged again from {exchanges}, with the same results"),
    };
    say(&format!("{indent}Evidence: {found}"))?;
    if reworded {
        say(&format!(
            "{indent}Wording: another release made the record, so its messages and its list of requirements are not confirmed"
        ))?;
    }
    Ok(())
}

fn unreadable(why: &anyhow::Error) -> Result<u8> {
    say(&format!("NOT CONFIRMED: {why:#}")).map(|()| 1)
}

fn contradicted(differences: &[String], why: &str) -> Result<u8> {
    let count = counted(differences.len(), "difference");
    say(&format!("Evidence: {count}"))?;
    list(differences)?;
    refuse(why)
}

fn refuse(why: &str) -> Result<u8> {
    say(&format!("NOT GENUINE: {why}"))?;
    Ok(1)
}

/// Cutting the failures out of a record can leave a true record of a narrower run, so the globs show.
fn claim(record: &Record) -> String {
    let mut scope = format!("{}, {} profile", record.edition_title(), record.profile);
    if record.partial {
        scope += ", partial run";
    }
    if record.has_added_cases() {
        scope += ", with added cases";
    }
    for flag in [Setting::Only, Setting::Skip] {
        for glob in record.setting(flag) {
            scope += &format!(", --{flag} {}", quote(glob));
        }
    }
    let verdict = record.verdict.to_string().replace('-', " ");
    format!("{} {verdict} ({scope})", quote(&record.target))
}

fn list(differences: &[String]) -> Result<()> {
    for difference in differences.iter().take(SHOWN) {
        say(&format!("  {difference}"))?;
    }
    match differences.len().saturating_sub(SHOWN) {
        0 => Ok(()),
        more => say(&format!("  and {more} more")),
    }
}

/// Much of a line comes from the record, which must not be able to forge another.
fn say(line: &str) -> Result<()> {
    print(&(visible(line) + "\n"))
}
