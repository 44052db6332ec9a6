//! `registry URL`

use anyhow::Result;

use super::judging::{Judging, Settings};
use super::network::{Network, http_url};
use super::seeding::SeedingArgs;
use super::suite::Suites;
use crate::role::registry::{self, Options};
use crate::target::Http;

pub const CONCURRENCY: u16 = 8;

#[derive(clap::Args)]
pub struct Args {
    /// The registry's base URL, to which /search is added
    url: String,
    /// A text that finds something in this registry
    #[arg(long, value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    query: Vec<String>,
    /// Keep at most this many requests under way
    #[arg(long, value_name = "N", default_value_t = CONCURRENCY, value_parser = clap::value_parser!(u16).range(1..))]
    concurrency: u16,
    /// Refuse a larger response
    #[arg(long, value_name = "MIB", default_value_t = 16)]
    max_size: u32,
    #[command(flatten)]
    suites: Suites,
    #[command(flatten)]
    seeding: SeedingArgs,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    network: Network,
}

pub async fn run(args: Args) -> Result<u8> {
    let mut base = http_url(&args.url)?;
    let mut settings = Settings::default();
    settings.add("query", &args.query);
    settings.add("concurrency", [args.concurrency]);
    let http = args
        .network
        .options([&mut base], args.max_size, &mut settings)?;
    let secrets = http.credentials.secrets().clone();
    let options = Options {
        base,
        scenarios: args.suites.load(&mut settings)?.scenarios()?,
        seeding: args.seeding.prepare(&mut settings).await?,
        queries: args.query,
        concurrency: args.concurrency.into(),
        has_credentials: http.credentials.may_authenticate(),
    };
    let run = args.judging.start(settings)?;
    let mut record = registry::run(run, options, &Http::new(http)).await?;
    secrets.scrub(&mut record);
    args.judging.finish(record)
}
