//! `demo`: the suite against the built-in reference.

use std::path::PathBuf;

use anyhow::Result;

use super::judging::{Judging, Settings};
use super::output::{Output, print};
use super::rehearsal::rehearse;
use crate::reference::registry::{Needs, Options};

#[derive(clap::Args)]
pub struct Args {
    /// Write the reports that no other flag names into this folder
    #[arg(long, value_name = "DIR", default_value = "ard-reports")]
    out: PathBuf,
    #[command(flatten)]
    judging: Judging,
}

pub async fn run(mut args: Args) -> Result<u8> {
    let Output {
        json, junit, html, ..
    } = &mut args.judging.output;
    let files = [
        (json, "demo.json"),
        (junit, "demo.xml"),
        (html, "demo.html"),
    ];
    let paths = files.map(|(path, name)| {
        path.get_or_insert_with(|| args.out.join(name))
            .display()
            .to_string()
    });
    let run = args.judging.start(Settings::default())?;
    let brings = [Needs::Crawl, Needs::Peer, Needs::Wrapper];
    let record = rehearse(run, Options::new(args.judging.spec), &brings, None).await?;
    let code = args.judging.finish(record)?;
    print(&format!("\nReports: {}\n", paths.join(", ")))?;
    Ok(code)
}
