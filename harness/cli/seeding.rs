//! The flags that get known entries into a registry.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;
use url::Url;

use super::judging::Settings;
use super::network::http_url;
use super::wait::seconds;
use super::write::write_file;
use crate::catalogue::Domain;
use crate::record::{REDACTED, Setting};
use crate::role::registry::seeding::{FixturePublisher, Seeding};
use crate::rules::json;
use crate::transport::console;

#[derive(clap::Args)]
#[command(next_help_heading = "Known content", group(clap::ArgGroup::new("loading").args(["seed", "publish_listen"]).multiple(true)))]
#[command(group(clap::ArgGroup::new("known").args(["holds", "seed", "publish_listen"]).multiple(true)))]
pub struct SeedingArgs {
    /// The registry holds this manifest, perhaps among other entries
    #[arg(long, value_name = "FILE")]
    holds: Option<PathBuf>,
    /// Load the fixtures with this shell command. It gets ARD_FIXTURE_PATH and ARD_FIXTURE_URL
    #[arg(long, value_name = "CMD")]
    seed: Option<String>,
    /// Take them out again with this shell command when the run ends, also on Ctrl-C
    #[arg(long, value_name = "CMD", requires = "loading")]
    unseed: Option<String>,
    /// Put every publisher of the fixtures under this domain, whose entries the registry takes
    #[arg(long, value_name = "NAME", requires = "known")]
    domain: Option<Domain>,
    /// Publish the fixtures here, for the registry to crawl
    #[arg(long, value_name = "ADDR")]
    publish_listen: Option<SocketAddr>,
    /// The origin at which the registry reaches that address. https serves TLS
    #[arg(long, value_name = "URL", requires = "publish_listen")]
    publish_url: Option<String>,
    /// Write the certificate of the authority behind an https --publish-url
    #[arg(long, value_name = "FILE", requires = "publish_url")]
    export_ca: Option<PathBuf>,
    /// Seed a misaligned and a tampered entry too, and report what becomes of them
    #[arg(long, requires = "loading", conflicts_with = "holds")]
    untrusted: bool,
    /// It is a verifying registry, so serving the misaligned entry fails. With --seed or --publish-listen, it implies --untrusted
    #[arg(long)]
    pub verifies: bool,
    /// Wait this long for the --seed command, then for the entries to show steadily, and for --unseed
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    seed_timeout: Duration,
}

impl SeedingArgs {
    pub async fn prepare(&self, settings: &mut Settings) -> Result<Option<Seeding>> {
        let holds = self.holds.as_deref().map(read_entries).transpose()?;
        ensure!(
            holds.as_ref().is_none_or(|entries| !entries.is_empty()),
            "the --holds manifest has no entries"
        );
        let url = self.publish_url.as_deref().map(origin).transpose()?;
        let any_port = SocketAddr::from((Ipv4Addr::LOCALHOST, 0));
        let free_port = self.seed.is_some().then_some(any_port);
        let publisher = match self.publish_listen.or(free_port) {
            Some(listen) => Some(FixturePublisher::bind(listen, url).await?),
            None if holds.is_none() => return Ok(None),
            None => None,
        };
        if let Some(path) = &self.export_ca {
            let authority = publisher.as_ref().and_then(|it| it.authority.as_ref());
            let authority = authority.context("--export-ca needs an https --publish-url")?;
            write_file(path, authority.pem().as_bytes())?;
        }
        let crawled = publisher.as_ref().filter(|_| self.publish_listen.is_some());
        if let Some(publisher) = crawled {
            console::warn(&format!("Publishing the fixtures at {}", publisher.url));
        }
        settings.add_path(Setting::Holds, &self.holds);
        // The command itself may hold a secret.
        settings.add(Setting::Seed, self.seed.iter().map(|_| REDACTED));
        settings.add("unseed", self.unseed.iter().map(|_| REDACTED));
        settings.add(Setting::Domain, &self.domain);
        settings.add(Setting::PublishUrl, crawled.map(|publisher| &publisher.url));
        settings.add(Setting::Verifies, self.verifies.then_some(""));
        let untrusted = self.untrusted || (self.verifies && self.holds.is_none());
        settings.add(Setting::Untrusted, untrusted.then_some(true));
        settings.add(Setting::SeedTimeout, [self.seed_timeout.as_secs_f64()]);
        Ok(Some(Seeding {
            holds,
            command: self.seed.clone(),
            cleanup: self.unseed.clone(),
            domain: self.domain.clone(),
            crawls: crawled.is_some(),
            untrusted,
            publisher,
            timeout: self.seed_timeout,
        }))
    }
}

fn origin(text: &str) -> Result<Url> {
    let url = http_url(text).context("--publish-url")?;
    ensure!(
        format!("{}/", url.origin().ascii_serialization()) == url.as_str(),
        "--publish-url takes an origin, such as https://fixtures.test:8443"
    );
    Ok(url)
}

pub fn read_entries(path: &Path) -> Result<Vec<Value>> {
    let read = || -> Result<Vec<Value>> {
        let manifest = json::parse_file(&std::fs::read(path)?)?;
        let entries = manifest["entries"].as_array().cloned();
        entries.context("it has no `entries` array")
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}
