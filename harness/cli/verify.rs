//! `verify`: whether a stored run record is genuine.

use std::path::PathBuf;

use anyhow::Result;

use super::write::read_file;
use crate::audit::confirm::{Confirmation, confirm};
use crate::audit::key::PublicKey;
use crate::audit::signature;
use crate::record::{Record, Setting, quote};
use crate::report::features;
use crate::report::text::{counted, visible};
use crate::transport::console::print;

/// How many differences are named.
const SHOWN: usize = 8;

#[derive(clap::Args)]
#[command(
    after_help = "Exits 0 for a record that was judged again with the same results, whatever its verdict; 1 for one that is not genuine; 2 when a file or the key cannot be read; 3 when the signature is good, but the results cannot be confirmed."
)]
pub struct Args {
    /// A run record, as --json writes it with --sign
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
}

pub async fn run(args: &Args) -> Result<u8> {
    let key = PublicKey::load(&args.key)?;
    let signed = match signature::verify(&read_file(&args.record)?, &key) {
        Ok(signed) => signed,
        Err(why) => return refuse(&format!("{why:#}")),
    };
    print(&format!("Signature: good, by {}\n", key.line()))?;
    let record = match Record::parse(&signed) {
        Ok(record) => record,
        Err(why) => return say(&format!("NOT CONFIRMED: {why:#}")).map(|()| 1),
    };
    let cases = counted(record.results.len(), "case");
    match confirm(&record).await? {
        Confirmation::Confirmed { reworded } => {
            let exchanges = counted(record.exchanges.len(), "exchange");
            say(&format!(
                "Evidence: {cases} judged again from {exchanges}, with the same results"
            ))?;
            if reworded {
                say(
                    "Wording: another release made the record, so its messages and its list of requirements are not confirmed",
                )?;
            }
            say_features(&record)?;
            say(&format!("GENUINE: the record finds {}", claim(&record)))?;
            Ok(0)
        }
        Confirmation::Unconfirmed { why, differences } => {
            say(&format!("Evidence: 0 of {cases} confirmed, because {why}"))?;
            list(&differences)?;
            if args.require_replay {
                say("NOT CONFIRMED: the signature is good, but that is all")?;
                return Ok(1);
            }
            if !args.trust_signer {
                say(
                    "NOT CONFIRMED: the signature is good, but that is all; --trust-signer takes the signer's word",
                )?;
                return Ok(3);
            }
            say_features(&record)?;
            let claim = claim(&record);
            say(&format!(
                "SIGNED, BUT NOT JUDGED AGAIN: on the signer's word alone, the record finds {claim}"
            ))?;
            Ok(0)
        }
        Confirmation::Contradicted(differences) => {
            let count = counted(differences.len(), "difference");
            say(&format!("Evidence: {count}"))?;
            list(&differences)?;
            refuse("the record contradicts itself or its evidence")
        }
    }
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

fn say_features(record: &Record) -> Result<()> {
    let mut states = features::by_state(record).into_iter();
    states.try_for_each(|(state, names)| say(&format!("Features {state}: {names}")))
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
