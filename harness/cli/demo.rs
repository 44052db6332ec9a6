//! `demo`: every suite against the built-in reference.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use anyhow::Result;

use super::judging::{Judging, Settings};
use super::output::{Output, print};
use super::registry::CONCURRENCY;
use crate::record::Record;
use crate::reference;
use crate::role::registry::{self, load};
use crate::target::{Http, HttpOptions};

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
    let code = args.judging.finish(registry(&args.judging).await?)?;
    print(&format!("\nReports: {}\n", paths.join(", ")))?;
    Ok(code)
}

async fn registry(judging: &Judging) -> Result<Record> {
    let listen = SocketAddr::from((Ipv4Addr::LOCALHOST, 0));
    let server =
        reference::registry::start(listen, reference::registry::Options::new(judging.spec)).await?;
    let options = registry::Options {
        peer: None,
        federation: registry::federation::vector::built_in()?,
        base: server.url().parse()?,
        scenarios: load::built_in()?,
        vectors: registry::golden::built_in()?,
        queries: Vec::new(),
        concurrency: CONCURRENCY.into(),
        has_credentials: false,
        seeding: None,
        wrapper: None,
    };
    let run = judging.start(Settings::default())?;
    registry::run(run, options, &Http::new(HttpOptions::default())).await
}
