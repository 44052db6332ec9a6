//! `verify`: whether a stored run record is genuine.

use std::path::PathBuf;

use anyhow::{Context as _, Result};

use super::output::print;
use crate::audit::key::PublicKey;
use crate::audit::signature;
use crate::record::{Record, quote};

#[derive(clap::Args)]
#[command(
    after_help = "Exits 0 for a genuine record, whatever its verdict; 1 for any other; 2 when a file or the key cannot be read."
)]
pub struct Args {
    /// A run record, as --json writes it with --sign
    #[arg(value_name = "RECORD")]
    record: PathBuf,
    /// The signer's Ed25519 public key
    #[arg(long, value_name = "PUBLIC.pem")]
    key: PathBuf,
}

pub fn run(args: &Args) -> Result<u8> {
    let key = PublicKey::load(&args.key)?;
    let bytes = std::fs::read(&args.record)
        .with_context(|| format!("cannot read {}", args.record.display()))?;
    let record = match signature::verify(&bytes, &key) {
        Ok(record) => record,
        Err(why) => return refuse(&format!("{why:#}")),
    };
    print(&format!("Signature: good, by {}\n", key.line()))?;
    accept(&record)
}

fn refuse(why: &str) -> Result<u8> {
    let why = why.replace(char::is_control, " ");
    print(&format!("NOT GENUINE: {why}\n"))?;
    Ok(1)
}

fn accept(record: &Record) -> Result<u8> {
    print(&format!(
        "GENUINE: the record finds {} {} (ARD {}, {} profile{})\n",
        quote(&record.target).replace(char::is_control, " "),
        record.verdict.to_string().replace('-', " "),
        record.edition,
        record.profile,
        if record.partial { ", partial run" } else { "" },
    ))?;
    Ok(0)
}
