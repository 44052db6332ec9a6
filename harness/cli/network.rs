//! The flags of the commands that speak HTTP.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use url::Url;

use super::judging::Settings;
use super::wait::seconds;
use super::write::read_file;
use crate::record::{Request, Setting};
use crate::runner::Run;
use crate::transport::tls::{self, Certificate};
use crate::transport::{
    Credentials, HeaderCommand, HttpOptions, MAX_REDIRECTS, Proxies, Quota, Rate,
};
use crate::transport::{console, header_lines, interrupt, startup};

/// Holds headers, one a line, so that a secret need not stand on a command line.
const HEADERS_VARIABLE: &str = "ARD_HEADERS";
/// A case may hold a second copy of an answer, so this keeps a run under 1 GB.
const MEMORY_MEBIBYTES: u32 = 384;
/// Whoever raises --max-size expects answers that large to be read.
const MEMORY_PER_SIZE: u32 = 24;

#[derive(clap::Args)]
#[command(next_help_heading = "Network")]
pub struct Network {
    /// Send this header to the target's origin. ARD_HEADERS may hold more, one a line
    #[arg(long, short = 'H', value_name = "'NAME: VALUE'")]
    header: Vec<String>,
    /// Read headers from a file, one a line
    #[arg(long, value_name = "FILE")]
    header_file: Vec<PathBuf>,
    /// Send the headers that this prints, one a line. It is run by sh, and again after a 401 or 403
    #[arg(long, value_name = "COMMAND", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    header_command: Option<String>,
    /// Also trust the certificate authorities, or the self-signed certificate, in this PEM file
    #[arg(long, value_name = "FILE")]
    ca_cert: Vec<PathBuf>,
    /// Offer the client certificate in this PEM file to the target's origin. The file may hold its
    /// chain and its key
    #[arg(long, value_name = "FILE")]
    client_cert: Option<PathBuf>,
    /// The PEM private key of --client-cert
    #[arg(long, value_name = "FILE", requires = "client_cert")]
    client_key: Option<PathBuf>,
    /// Go through this proxy, or through none if it is empty [default: https_proxy, http_proxy or
    /// ALL_PROXY, except for loopback]
    #[arg(long, value_name = "URL")]
    proxy: Option<String>,
    /// Start at most this many requests a second, such as 10 or 0.5
    #[arg(long, value_name = "N", value_parser = rate)]
    pub rate: Option<f64>,
    /// Give up on a request after this long
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    timeout: Duration,
    /// Let a request wait out a rate limit for this long
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    max_wait: Duration,
    /// Follow at most this many redirects of one request
    #[arg(long, value_name = "N", default_value_t = MAX_REDIRECTS)]
    max_redirects: usize,
    /// Stop sending once the run has waited this long for answers
    #[arg(long, value_name = "SECONDS", default_value = "3600", value_parser = seconds)]
    max_time: Duration,
    /// Stop sending once the answers need this much memory [default: 24 times --max-size, and at least 384]
    #[arg(long, value_name = "MIB")]
    max_memory: Option<u32>,
    /// First wait up to this long for a server that refuses connections or answers 502, 503 or 504
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    wait: Option<Duration>,
}

impl Network {
    /// The user's headers go to the origins of `targets` alone. Logins are moved out of the URLs.
    pub fn options<'a>(
        &self,
        targets: impl IntoIterator<Item = &'a mut Url>,
        max_mebibytes: u32,
        settings: &mut Settings,
    ) -> Result<HttpOptions> {
        ensure!(!self.timeout.is_zero(), "--timeout must be more than 0");
        ensure!(!self.max_time.is_zero(), "--max-time must be more than 0");
        let mut credentials = Credentials::default();
        for header in &self.header {
            credentials.add_header(header).context("--header")?;
        }
        for path in &self.header_file {
            let text = std::fs::read_to_string(path)
                .with_context(|| format!("cannot read {}", path.display()))?;
            add_lines(&mut credentials, &text, &path.display().to_string())?;
        }
        if let Some(text) = std::env::var_os(HEADERS_VARIABLE) {
            add_lines(&mut credentials, &text.to_string_lossy(), HEADERS_VARIABLE)?;
        }
        for url in targets {
            credentials.name_target(url)?;
        }
        let command = |line| Arc::new(HeaderCommand::new(line, self.timeout));
        credentials.command = self.header_command.clone().map(command);
        if let Some(path) = &self.client_cert {
            let key = self.client_key.as_deref().map(read_file).transpose()?;
            let identity = tls::identity(&read_file(path)?, key.as_deref())?;
            credentials.identity = Some(Arc::new(identity));
        }
        let proxies = Proxies::new(self.proxy.as_deref(), |name| std::env::var(name).ok());
        let proxies = proxies.map_err(anyhow::Error::msg)?;
        // The record says only that there was a command, since it may hold a secret.
        settings.add("header-command", self.header_command.iter().map(|_| ""));
        settings.add_path("client-cert", &self.client_cert);
        settings.add("proxy", proxies.explicit());
        settings.add("rate", self.rate);
        settings.add(Setting::Header, credentials.names());
        settings.add("ca-cert", self.ca_cert.iter().map(|path| path.display()));
        settings.add("timeout", [self.timeout.as_secs_f64()]);
        settings.add("max-size", [max_mebibytes]);
        settings.add("max-wait", [self.max_wait.as_secs_f64()]);
        settings.add("max-redirects", [self.max_redirects]);
        settings.add("max-time", [self.max_time.as_secs_f64()]);
        let usual = MEMORY_MEBIBYTES.max(max_mebibytes.saturating_mul(MEMORY_PER_SIZE));
        let memory = self.max_memory.unwrap_or(usual);
        settings.add("max-memory", [memory]);
        let bytes = |mebibytes: u32| (mebibytes as usize).saturating_mul(1 << 20);
        Ok(HttpOptions {
            credentials,
            authorities: read_authorities(&self.ca_cert)?,
            resolve: Vec::new(),
            proxies,
            timeout: self.timeout,
            max_wait: self.max_wait,
            max_body: bytes(max_mebibytes),
            max_redirects: self.max_redirects,
            skips_streams: false,
            quota: Arc::new(Quota::new(bytes(memory), self.max_time)),
            rate: Arc::new(self.rate.map(Rate::per_second).unwrap_or_default()),
        })
    }

    /// Waits for the server, and then for the header command.
    pub async fn until_up(&self, run: &mut Run, http: &HttpOptions, probes: &[Request]) {
        self.wait_for_server(run, http, probes).await;
        if self.header_command.is_some() && !probes.is_empty() {
            http.credentials.prepare().await;
            let names = Some(http.credentials.names()).filter(|names| !names.is_empty());
            (run.plan.settings).extend(names.map(|names| (Setting::Header.to_string(), names)));
        }
    }

    /// The run goes ahead even if the server never comes up, so that its record shows the failure.
    async fn wait_for_server(&self, run: &mut Run, http: &HttpOptions, probes: &[Request]) {
        let Some(limit) = self.wait.filter(|limit| !limit.is_zero()) else {
            return;
        };
        let seconds = limit.as_secs_f64().to_string();
        let waited = interrupt::unless_raised(startup::wait(http, probes, limit)).await;
        if let Some(Err(cause)) = waited {
            let message = format!("The server was not up after --wait {seconds}: {cause}");
            run.plan.progress.suspend(|| console::warn(&message));
        }
        run.plan.settings.insert("wait".to_owned(), vec![seconds]);
    }
}

pub fn read_authorities(paths: &[PathBuf]) -> Result<Vec<Certificate>> {
    let mut authorities = Vec::new();
    for path in paths {
        let found = tls::certificates(&read_file(path)?);
        let name = path.display();
        ensure!(!found.is_empty(), "{name} holds no PEM certificate");
        authorities.extend(found);
    }
    Ok(authorities)
}

fn add_lines(credentials: &mut Credentials, text: &str, source: &str) -> Result<()> {
    for (line, number) in header_lines(text) {
        credentials
            .add_header(line)
            .with_context(|| format!("{source}, line {number}"))?;
    }
    Ok(())
}

fn rate(text: &str) -> Result<f64> {
    let rate: f64 = text.parse()?;
    ensure!(
        rate.is_finite() && rate >= 0.0001,
        "give a number of requests a second, from 0.0001 up"
    );
    Ok(rate)
}

/// A bare domain means HTTPS.
pub fn site_url(text: &str) -> Result<Url> {
    match text.contains("://") {
        true => http_url(text),
        false => http_url(&format!("https://{}", text.trim())),
    }
}

/// The error never repeats the text, since a URL may hold a secret.
pub fn http_url(text: &str) -> Result<Url> {
    match Url::parse(text.trim()) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        Err(error) if text.contains("://") => bail!("the URL is not valid: {error}"),
        _ => bail!("the URL has to begin with https:// or http://"),
    }
}
