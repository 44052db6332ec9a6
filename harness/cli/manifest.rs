//! `manifest FILE|URL|- ...`

use std::path::Path;

use anyhow::{Context as _, Result};
use clap::builder::Resettable;

use super::judging::{Judging, Settings};
use super::network::{Network, http_url};
use super::pins::Pins;
use super::suite::Suites;
use super::trust::Trust;
use crate::catalogue::data;
use crate::discover::Follow;
use crate::record::{Request, Setting};
use crate::role::manifest::{self, Document, Kept};
use crate::transport::{Http, console, large_file};

/// For all the files of a run, since they are in memory together.
const FILE_MEBIBYTES: u32 = 512;
/// Less than for files, since the record holds the answer too.
const URL_MEBIBYTES: u32 = 64;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("fetching").args(["fetch", "check_urls"]).multiple(true))]
#[command(mut_arg("allow_private", |flag| flag
    .requires(Resettable::<clap::Id>::Reset)
    .requires("fetching")
    .help("Let --check-urls and --fetch reach private and loopback addresses")))]
pub struct Args {
    /// A manifest, or - for standard input
    #[arg(required = true, value_name = "FILE|URL|-")]
    sources: Vec<String>,
    /// Refuse a larger manifest [default: 512 for all files together, 64 for a URL]
    #[arg(long, value_name = "MIB")]
    max_size: Option<u32>,
    /// Fetch each entry's url, on any public host, and check that it leads to what the entry says
    #[arg(long)]
    check_urls: bool,
    #[command(flatten)]
    pins: Pins,
    #[command(flatten)]
    trust: Trust,
    #[command(flatten)]
    suites: Suites,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    network: Network,
}

pub async fn run(args: Args) -> Result<u8> {
    let mut held = 0;
    let open = |source: &String| open(source, args.max_size, &mut held);
    let mut documents: Vec<Document> = args.sources.iter().map(open).collect::<Result<_>>()?;
    let urls = documents.iter_mut().filter_map(|document| match document {
        Document::Remote(url) => Some(url),
        _ => None,
    });
    let mut settings = Settings::default();
    args.suites.define(&mut settings)?;
    let max_size = args.max_size.unwrap_or(URL_MEBIBYTES);
    let mut options = args.network.options(urls, max_size, &mut settings)?;
    args.pins.apply(&mut options, &mut settings);
    options.skips_streams = true;
    settings.add(Setting::CheckUrls, args.check_urls.then_some(true));
    let check_urls = args.check_urls.then(|| Follow {
        http: Some(options.clone()),
        allow_private: args.trust.allow_private,
        allow_plain: true,
    });
    let verifier = args.trust.verifier(&options, &mut settings)?;
    let mut run = args.judging.start(settings)?;
    let probes = Vec::from_iter(documents.iter().filter_map(|document| match document {
        Document::Remote(url) => Some(Request::get(url.as_str())),
        _ => None,
    }));
    args.network.until_up(&mut run, &options, &probes).await;
    let signed = args.judging.output.signing.signs();
    let kept = Vec::from_iter(documents.iter().map(|one| Kept::of(one, signed)));
    for warning in kept.iter().filter_map(Kept::warning) {
        console::warn(&warning);
        run.observe(warning);
    }
    run.replay_log.see(manifest::DOCUMENTS, || kept);
    let record = manifest::run(run, documents, verifier, check_urls, &Http::new(options)).await?;
    args.judging.finish(record)
}

/// `held` counts the bytes of the files before it. `--max-size` holds for each file alone.
fn open(source: &str, max_size: Option<u32>, held: &mut u64) -> Result<Document> {
    let lower = source.to_ascii_lowercase();
    if lower.starts_with("http://") || lower.starts_with("https://") {
        return http_url(source).map(Document::Remote);
    }
    let mebibytes = max_size.unwrap_or(FILE_MEBIBYTES);
    let before = if max_size.is_some() { 0 } else { *held };
    let limit = (u64::from(mebibytes) << 20).saturating_sub(before);
    let name = if source == "-" { "<stdin>" } else { source }.to_owned();
    let bytes = read(source, limit).with_context(|| format!("cannot read {name}"))?;
    let Some(bytes) = bytes else {
        let what = match before {
            0 => "it is",
            _ => "it and the files before it are",
        };
        let reason = format!("{what} over {mebibytes} MiB (see --max-size)");
        return Ok(Document::Unread { name, reason });
    };
    *held += bytes.len() as u64;
    Ok(Document::Read { name, bytes })
}

/// `None` when there are more than `limit` bytes.
pub fn read(source: &str, limit: u64) -> std::io::Result<Option<Vec<u8>>> {
    match source {
        "-" => data::take_within(std::io::stdin(), 0, limit),
        path => large_file::read_within(Path::new(path), limit),
    }
}
