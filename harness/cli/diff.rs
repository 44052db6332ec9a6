//! `diff OLD NEW`: what broke and what was fixed between two run records.

use std::path::PathBuf;

use anyhow::Result;

use super::report::open;
use super::write::{all_of, write_file};
use crate::report::diff::Diff;
use crate::report::{markdown, terminal};
use crate::transport::console::print;

#[derive(clap::Args)]
#[command(
    after_help = "Exits 1 if something broke or a feature is no longer shown, and otherwise 0, whatever the verdicts; 2 for a record that contradicts itself or its signature."
)]
pub struct Args {
    /// The earlier run record, as --json writes it
    old: PathBuf,
    /// The later run record
    new: PathBuf,
    /// Write the changes as Markdown, for a CI job page
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Show every change
    #[arg(long, short)]
    verbose: bool,
}

pub fn run(args: &Args) -> Result<u8> {
    let (old, new) = (open(&args.old)?.record, open(&args.new)?.record);
    let diff = Diff::of(&old, &new);
    let write = |path: &PathBuf| write_file(path, markdown::diff(&diff).as_bytes());
    all_of([
        args.markdown.iter().try_for_each(write),
        print(&terminal::diff(&diff, args.verbose)),
    ])?;
    Ok(u8::from(diff.broke()))
}
