//! `manifest FILE|URL|- ...`

use std::path::Path;

use anyhow::{Context as _, Result};

use super::judging::{Judging, Settings};
use super::network::{Network, http_url};
use super::trust::Trust;
use crate::record::Request;
use crate::role::manifest::{self, Document, Kept};
use crate::spec::data;
use crate::target::Http;

const FILE_MEBIBYTES: u32 = 1000;
const URL_MEBIBYTES: u32 = 250;

#[derive(clap::Args)]
pub struct Args {
    /// A manifest, or - for standard input
    #[arg(required = true, value_name = "FILE|URL|-")]
    sources: Vec<String>,
    /// Refuse a larger manifest [default: 1000 for a file, 250 for a URL]
    #[arg(long, value_name = "MIB")]
    max_size: Option<u32>,
    #[command(flatten)]
    trust: Trust,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    network: Network,
}

pub async fn run(args: Args) -> Result<u8> {
    let open = |source: &String| open(source, args.max_size.unwrap_or(FILE_MEBIBYTES));
    let mut documents: Vec<Document> = args.sources.iter().map(open).collect::<Result<_>>()?;
    let urls = documents.iter_mut().filter_map(|document| match document {
        Document::Remote(url) => Some(url),
        _ => None,
    });
    let mut settings = Settings::default();
    let options =
        args.network
            .options(urls, args.max_size.unwrap_or(URL_MEBIBYTES), &mut settings)?;
    let verifier = args.trust.verifier(&options, &mut settings)?;
    let mut run = args.judging.start(settings)?;
    let probes = Vec::from_iter(documents.iter().filter_map(|document| match document {
        Document::Remote(url) => Some(Request::get(url.as_str())),
        _ => None,
    }));
    args.network
        .startup
        .until_up(&mut run, &options, &probes)
        .await;
    let signed = args.judging.output.seal.signs();
    let kept = Vec::from_iter(documents.iter().map(|one| Kept::of(one, signed)));
    for warning in kept.iter().filter_map(Kept::warning) {
        run.observe(warning);
    }
    run.witness.see(manifest::DOCUMENTS, || kept);
    let record = manifest::run(run, documents, verifier, &Http::new(options)).await?;
    args.judging.finish(record)
}

fn open(source: &str, max_mebibytes: u32) -> Result<Document> {
    let lower = source.to_ascii_lowercase();
    if lower.starts_with("http://") || lower.starts_with("https://") {
        return http_url(source).map(Document::Remote);
    }
    let limit = u64::from(max_mebibytes) << 20;
    let name = if source == "-" { "<stdin>" } else { source }.to_owned();
    let bytes = read(source, limit).with_context(|| format!("cannot read {name}"))?;
    Ok(match bytes {
        Some(bytes) => Document::Read { name, bytes },
        None => Document::Unread {
            name,
            reason: format!("it is over {max_mebibytes} MiB (see --max-size)"),
        },
    })
}

/// `None` when there are more than `limit` bytes.
pub fn read(source: &str, limit: u64) -> std::io::Result<Option<Vec<u8>>> {
    match source {
        "-" => data::take_within(std::io::stdin(), 0, limit),
        path => data::read_within(Path::new(path), limit),
    }
}
