//! `--resolve HOST:PORT:ADDR`

use std::net::SocketAddr;

use anyhow::{Context as _, Result};

use super::judging::Settings;
use crate::transport::HttpOptions;

#[derive(clap::Args)]
pub struct Pins {
    /// Connect to ADDR for this host and port
    #[arg(long, value_name = "HOST:PORT:ADDR", value_parser = pin)]
    resolve: Vec<(String, SocketAddr)>,
}

impl Pins {
    pub fn apply(&self, http: &mut HttpOptions, settings: &mut Settings) {
        let as_flag =
            |(host, at): &(String, SocketAddr)| format!("{host}:{}:{}", at.port(), at.ip());
        settings.add("resolve", self.resolve.iter().map(as_flag));
        http.resolve.clone_from(&self.resolve);
    }
}

fn pin(text: &str) -> Result<(String, SocketAddr)> {
    let read = || {
        let (host, rest) = text.split_once(':')?;
        let (port, address) = rest.split_once(':')?;
        let address = address.trim_matches(['[', ']']).parse().ok()?;
        let host = url::Host::parse(host).ok()?.to_string();
        Some((host, SocketAddr::new(address, port.parse().ok()?)))
    };
    read().context("write it as HOST:PORT:ADDR, such as site.example:443:127.0.0.1")
}
