//! `publisher DOMAIN|ORIGIN`

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use clap::builder::Resettable;

use super::files;
use super::judging::{Judging, Settings};
use super::network::{Network, site_url};
use super::pins::Pins;
use super::suite::Suites;
use super::trust::Trust;
use crate::discover::Follow;
use crate::record::{Request, Setting};
use crate::role::publisher::{self, Options};
use crate::transport::{Folder, Http};

#[derive(clap::Args)]
#[command(mut_arg("allow_private", |flag| flag
    .requires(Resettable::<clap::Id>::Reset)
    .help("Let --follow and --fetch reach private and loopback addresses")))]
pub struct Args {
    /// A domain, an origin, or a page to read in place of the home page
    #[arg(value_name = "DOMAIN|ORIGIN")]
    site: String,
    /// Judge this build folder as if the site served it, with no network
    #[arg(long, value_name = "DIR", conflicts_with_all = ["fetch", "registries", "dns_server", "wait"])]
    root: Option<PathBuf>,
    /// Also go to the other hosts that the site names, over HTTPS and without your headers
    #[arg(long)]
    follow: bool,
    /// Fetch each entry's url, and check that it leads to what the entry says
    #[arg(long)]
    check_urls: bool,
    /// Run the black-box suite on each advertised registry, for a verdict of its own
    #[arg(long)]
    registries: bool,
    /// Ask this server for SVCB and TXT records [default: the system's]
    #[arg(long, value_name = "ADDR[:PORT]", value_parser = dns_server)]
    dns_server: Option<SocketAddr>,
    /// Refuse a larger document
    #[arg(long, value_name = "MIB", default_value_t = 16)]
    max_size: u32,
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
    let mut origin = site_url(&args.site)?;
    let network = &args.network;
    let mut settings = Settings::default();
    args.suites.define(&mut settings)?;
    let mut http = network.options([&mut origin], args.max_size, &mut settings)?;
    args.pins.apply(&mut http, &mut settings);
    http.skips_streams = true;
    let check_urls = args.check_urls || args.root.is_some();
    settings.add_path(Setting::Root, &args.root);
    settings.add("dns-server", args.dns_server);
    settings.add(Setting::Follow, args.follow.then_some(true));
    settings.add(Setting::CheckUrls, check_urls.then_some(true));
    settings.add(Setting::Registries, args.registries.then_some(true));
    let well_known = origin.join(&args.judging.spec.edition()?.traits().well_known_path)?;
    let probes = [Request::get(well_known.as_str())];
    let options = Options {
        dns_server: args.dns_server,
        follow: args.follow.then(|| Follow {
            http: Some(http.clone()),
            allow_private: args.trust.allow_private,
            allow_plain: false,
        }),
        check_urls,
        is_folder: args.root.is_some(),
        registries: args.registries,
        verifier: args.trust.verifier(&http, &mut settings)?,
        ..Options::new(origin)
    };
    let folder = args.root.as_deref().map(|root| {
        let folder = Folder::new(root, &options.origin, http.clone())?;
        files::guard_folder(root).map(|()| folder)
    });
    let folder = folder.transpose()?;
    let mut run = args.judging.start(settings)?;
    let record = match folder {
        Some(folder) => publisher::run(run, options, &folder).await?,
        None => {
            network.until_up(&mut run, &http, &probes).await;
            publisher::run(run, options, &Http::new(http)).await?
        }
    };
    args.judging.finish(record)
}

fn dns_server(text: &str) -> Result<SocketAddr> {
    let plain = text.parse::<IpAddr>().map(|address| (address, 53).into());
    let server = plain.or_else(|_| text.parse()).ok();
    server.context("give an IP address, with or without a port")
}
