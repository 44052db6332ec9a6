//! `reference`: serves the built-in registry, clean or with faults and legal variations.

use std::io::{Write, stdout};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};

use super::judging::Settings;
use super::network::read_authorities;
use super::seeding::read_entries;
use super::spec_name::SpecName;
use super::suite::Suites;
use crate::catalogue::Edition;
use crate::reference::registry::{self, Options};
use crate::transport::HttpOptions;
use crate::transport::console::print;

#[derive(clap::Args)]
pub struct Args {
    /// Where to listen; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:9010")]
    listen: SocketAddr,
    /// Hold the entries of this manifest instead of the fixtures, and follow its changes
    #[arg(long, value_name = "FILE")]
    holds: Option<PathBuf>,
    /// Hold what this page and its origin's well-known file publish, crawling twice a second
    #[arg(long, value_name = "URL")]
    crawl: Option<url::Url>,
    /// Trust the authorities in this PEM file when crawling
    #[arg(long, value_name = "FILE", requires = "crawl")]
    ca_cert: Vec<PathBuf>,
    /// The edition of ARD to follow
    #[arg(long, value_name = "EDITION", default_value_t)]
    spec: SpecName,
    #[command(flatten)]
    suites: Suites,
    /// Break a requirement in the named way (repeatable), or be one of `mutants --list`
    #[arg(long, value_name = "NAME")]
    fault: Vec<String>,
    /// Use a freedom that ARD allows (repeatable)
    #[arg(long, value_name = "NAME")]
    variation: Vec<String>,
    /// Require `Authorization: Bearer TOKEN`
    #[arg(long)]
    token: Option<String>,
    /// The base URL of a registry to ask under `auto` and to name in referrals (repeatable)
    #[arg(long, value_name = "URL")]
    peer: Vec<url::Url>,
    /// Print every fault and variation, tab-separated, and exit
    #[arg(long)]
    list: bool,
}

pub async fn run(args: Args) -> anyhow::Result<u8> {
    if args.list {
        print(&table())?;
        return Ok(0);
    }

    args.suites.define(&mut Settings::default())?;
    let edition = args.spec.edition()?;
    let mut options = Options::new(edition);
    let (mutants, faults): (Vec<_>, Vec<_>) = args.fault.iter().partition(|it| it.contains('@'));
    match mutants[..] {
        [] => {}
        [name] => {
            // The message quotes no name, since what precedes an `@` is redacted as a credential.
            let unknown = "no mutant has that name; `mutants --list --all` shows them";
            let found = registry::mutants().find(|mutant| mutant.name == *name);
            options.mutant = Some(found.context(unknown)?);
        }
        _ => bail!("--fault can name only one mutant"),
    }
    for name in faults {
        let known = registry::faults().map(|fault| (fault.name, fault));
        options.faults.push(find("fault", name, known.collect())?);
    }
    for name in &args.variation {
        let known = registry::variations().iter().map(|one| (one.name, one));
        let variation = find("variation", name, known.collect())?;
        if !variation.is_legal_in(edition) {
            bail!(
                "the variation {name} is not legal in ARD {}",
                edition.base()
            );
        }
        options.variations.push(variation);
    }
    if let Some(path) = &args.holds {
        options.entries = read_entries(path)?;
    }
    if let Some(page) = args.crawl {
        let http = HttpOptions {
            authorities: read_authorities(&args.ca_cert)?,
            ..HttpOptions::default()
        };
        options.entries.retain(|_| args.holds.is_some());
        options.crawl = Some(registry::Crawl { page, http });
    }
    options.token = args.token;
    options.peers = args.peer.into_iter().map(String::from).collect();

    let running = registry::start(args.listen, options)
        .await
        .with_context(|| format!("cannot listen on {}", args.listen))?;
    writeln!(stdout(), "{}", running.url())?;
    match &args.holds {
        Some(path) => follow(path, &running).await,
        None => std::future::pending().await,
    }
}

/// Kind, name, requirement, edition and description.
fn table() -> String {
    let edition = |edition: Option<Edition>| edition.map_or("-", Edition::name);
    let faults = registry::faults().map(|fault| {
        let (name, id, only) = (fault.name, fault.breaks, edition(fault.edition));
        let mark = match fault.needs {
            registry::Needs::Nothing => String::new(),
            needs => format!(" ({needs} runs only)"),
        };
        format!("fault\t{name}\t{id}\t{only}\t{}{mark}\n", fault.description)
    });
    let variations = registry::variations().iter().map(|one| {
        let mut legal = Edition::all().filter(|it| one.is_legal_in(*it));
        let first = legal
            .next()
            .filter(|first| Edition::all().next() != Some(*first));
        let (name, only) = (one.name, edition(first));
        format!("variation\t{name}\t-\t{only}\t{}\n", one.description)
    });
    faults.chain(variations).collect()
}

fn find<T: Copy>(kind: &str, name: &str, known: Vec<(&str, T)>) -> anyhow::Result<T> {
    let nearest = known
        .iter()
        .min_by_key(|(known, _)| strsim::levenshtein(known, name));
    match nearest {
        Some((known, found)) if *known == name => Ok(*found),
        Some((known, _)) => {
            bail!("no {kind} is named {name:?}; the nearest is {known} (--list shows all)")
        }
        None => bail!("no {kind} is named {name:?}"),
    }
}

/// Takes the file in again whenever it has changed and can be read.
async fn follow(path: &Path, running: &registry::Running) -> anyhow::Result<u8> {
    let stamp = || {
        path.metadata()
            .ok()
            .map(|file| (file.len(), file.modified().ok()))
    };
    let mut taken = stamp();
    loop {
        tokio::time::sleep(Duration::from_millis(100)).await;
        let now = stamp();
        if now != taken
            && let Ok(entries) = read_entries(path)
        {
            running.hold(entries);
            taken = now;
        }
    }
}
