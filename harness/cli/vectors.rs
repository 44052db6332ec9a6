//! `vectors --out DIR`

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::spec_name::SpecName;
use super::write::write_file;
use crate::role::parser::export::{self, README, SUMS, TITLE};
use crate::transport::console::print;

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write them to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The edition of ARD
    #[arg(long, value_name = "EDITION", default_value_t)]
    spec: SpecName,
}

pub fn run(args: &Args) -> Result<u8> {
    let (edition, out) = (args.spec.edition()?, &args.out);
    let export = export::of(edition)?;
    let earlier = std::fs::read(out.join(README)).unwrap_or_default();
    ensure!(
        earlier.starts_with(TITLE.as_bytes())
            || !out.read_dir().is_ok_and(|mut it| it.next().is_some()),
        "{} holds other files; name a new folder, or that of an earlier export",
        out.display()
    );
    // Another edition may have had vectors for an operation that has none now.
    for name in export::vector_files().filter(|it| !export.files.contains_key(it)) {
        if out.join(&name).exists() {
            std::fs::remove_file(out.join(name))?;
        }
    }
    for (name, bytes) in &export.files {
        write_file(&out.join(name), bytes)?;
    }
    print(&format!(
        "Wrote {} of the {} parser vectors of ARD {edition} to {}. Their answers are model-labelled.\n\
         The digest of {SUMS} is {}\n",
        export.exported,
        export.considered,
        out.display(),
        export.digest
    ))?;
    Ok(0)
}
