//! `registry URL`

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Context as _, Result};
use url::Url;

use super::gate::Required;
use super::judging::{Judging, Settings};
use super::network::{Network, http_url};
use super::seeding::SeedingArgs;
use super::suite::Suites;
use super::wait;
use crate::mocks::peer::Peer;
use crate::record::Setting;
use crate::report::text::{counted, listed};
use crate::role::registry::{self, CONCURRENCY, Options};
use crate::runner::{Case, Run};
use crate::transport::adapter::{Adapter, ChildAdapter};
use crate::transport::platform::shell;
use crate::transport::{Http, HttpOptions, console};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Serve a stub registry at http://ADDR, which this registry has as a peer. A port alone means 127.0.0.1
    #[arg(long, value_name = "ADDR", value_parser = peer_address)]
    peer_listen: Option<SocketAddr>,
    /// Also search through this adapter for the registry's MCP or A2A wrapper. It is run by sh,
    /// with the base URL in ARD_REGISTRY_URL
    #[arg(long, value_name = "COMMAND", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    wrapper: Option<String>,
    #[command(flatten)]
    suites: Suites,
    #[command(flatten)]
    seeding: SeedingArgs,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    required: Required,
    #[command(flatten)]
    network: Network,
}

/// The flags that `fuzz registry` has too.
#[derive(clap::Args)]
pub struct Target {
    /// The registry's base URL, to which /search is added
    pub url: String,
    /// A text that finds something in this registry
    #[arg(long, value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub query: Vec<String>,
    /// Keep at most this many requests under way
    #[arg(long, value_name = "N", default_value_t = CONCURRENCY, value_parser = clap::value_parser!(u16).range(1..))]
    pub concurrency: u16,
    /// Refuse a larger response
    #[arg(long, value_name = "MIB", default_value_t = 16)]
    max_size: u32,
}

impl Target {
    /// The base URL, the options for requests to it, and the settings so far.
    pub fn read(&self, network: &Network) -> Result<(Url, HttpOptions, Settings)> {
        let (mut base, mut settings) = (http_url(&self.url)?, Settings::default());
        settings.add(Setting::Query, &self.query);
        settings.add("concurrency", [self.concurrency]);
        let http = network.options([&mut base], self.max_size, &mut settings)?;
        Ok((base, http, settings))
    }
}

pub async fn run(args: Args) -> Result<u8> {
    let (base, http, mut settings) = args.target.read(&args.network)?;
    // The record says only that a wrapper was given, since its command may hold a secret.
    settings.add(Setting::Wrapper, args.wrapper.iter().map(|_| ""));
    settings.add(Setting::Require, args.required.features());
    settings.add(Setting::PeerListen, args.peer_listen);
    let mut peer = None;
    if let Some(at) = args.peer_listen {
        let bound = Peer::bind(at).await;
        peer = Some(bound.with_context(|| format!("--peer-listen: cannot listen on {at}"))?);
    }

    let suite = args.suites.load(&mut settings)?;
    let options = Options {
        peer,
        wrapper: args.wrapper.map(|line| wrapper(&line, &base, http.timeout)),
        base,
        data: suite.registry()?,
        seeding: args.seeding.prepare(&mut settings).await?,
        verifies: args.seeding.verifies,
        queries: args.target.query,
        concurrency: args.target.concurrency.into(),
        has_credentials: http.credentials.may_authenticate(),
    };
    let mut run = args.judging.start(settings)?;
    let probes = [wait::search(&options.base)];
    args.network.until_up(&mut run, &http, &probes).await;
    run.mark_added(suite.added_registry_cases()?);
    if !run.added().is_empty() {
        warn_of_other_editions(&run, options.data.cases()?);
    }
    suite.logged(&run.replay_log)?;
    let record = registry::run(run, options, &Http::new(http)).await?;
    args.judging.finish(record)
}

/// A user who adds cases for another edition would take the run's verdict for theirs.
fn warn_of_other_editions(run: &Run, mut cases: Vec<Case>) {
    let edition = run.plan.edition;
    cases.retain(|it| run.is_added(&it.id) && run.selects(&it.id) && !it.holds_in(edition));
    if !cases.is_empty() {
        let count = counted(cases.len(), "case");
        let names = listed(cases.iter().map(|it| &it.id), 3);
        console::warn(&format!(
            "warning: the edition {edition} leaves out {count} of --suite: {names}; see their `editions`, and --spec"
        ));
    }
}

fn peer_address(text: &str) -> Result<SocketAddr> {
    let port = text.parse().map(|port| (Ipv4Addr::LOCALHOST, port).into());
    let address = port.or_else(|_| text.parse::<SocketAddr>()).ok();
    // The registry has to know the port beforehand, so we cannot pick one.
    let address = address.filter(|address| address.port() != 0);
    address.context("give a port, or an IP address and a port, such as 127.0.0.1:9020")
}

fn wrapper(line: &str, base: &Url, timeout: std::time::Duration) -> Box<dyn Adapter> {
    let mut command = shell(line);
    command.env("ARD_REGISTRY_URL", base.as_str());
    Box::new(ChildAdapter::new(command, timeout))
}
