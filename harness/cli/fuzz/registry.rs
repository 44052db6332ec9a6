//! `fuzz registry URL`

use anyhow::{Result, ensure};
use url::Url;

use super::Campaign;
use crate::cli::network::{Network, http_url};
use crate::cli::registry::Target;
use crate::cli::write::write_file;
use crate::cli::{files, wait};
use crate::fuzzing::registry::{self, Options};
use crate::record::Record;
use crate::report::curl;
use crate::transport::{Http, secrets};

/// Requests a second, off loopback.
const REMOTE_RATE: f64 = 5.0;
/// --max-memory and --max-time hold for each so many requests, since old answers are let go.
const RENEWAL: usize = 128;

#[derive(clap::Args)]
// Every hang costs the whole timeout, and shrinking one takes several.
#[command(mut_arg("timeout", |timeout| timeout.default_value("10")))]
#[command(mut_arg("rate", |rate| rate
    .help("Start at most this many requests a second [default: 5, or no limit on loopback]")))]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Fuzz a registry that is not on loopback. It has to be yours: fuzzing can bring it down
    #[arg(long)]
    allow_remote: bool,
    #[command(flatten)]
    campaign: Campaign,
    #[command(flatten)]
    network: Network,
}

pub async fn run(mut args: Args) -> Result<u8> {
    let url = http_url(&args.target.url)?;
    args.network.rate = admit(&url, args.allow_remote, args.network.rate)?;
    let (base, mut http, settings) = args.target.read(&args.network)?;
    http.quota = http.quota.renewed(RENEWAL).into();
    let (mut run, budget) = args.campaign.start(settings)?;
    let probes = [wait::search(&base)];
    args.network.until_up(&mut run, &http, &probes).await;
    let options = Options {
        base,
        queries: args.target.query,
        concurrency: args.target.concurrency.into(),
        budget,
        secrets: secrets::known().redactor(),
    };
    let (mut record, scripts) = registry::run(run, &options, &Http::confined(http)).await;
    // A header command may have printed more secrets by now.
    let secrets = secrets::known().redactor();
    let finds = &args.campaign.finds;
    let mut saved = Ok(());
    for script in &scripts {
        let name = script.id.trim_start_matches("fuzz/").replace('/', "-");
        let line = curl_line(&record, &script.id).map(|line| format!("# {line}\n"));
        let mut text = line.unwrap_or_default() + &script.text;
        secrets.text(&mut text);
        let path = finds.join(format!("{name}.yaml"));
        saved =
            saved.and(files::note_output(&path).and_then(|()| write_file(&path, text.as_bytes())));
    }
    if !scripts.is_empty() && saved.is_ok() {
        let folder = finds.display();
        let line = format!("Each find is a scenario in {folder}, which `registry --suite` runs.");
        record.observations.push(line);
    }
    let code = args.campaign.judging.finish(record)?;
    saved.map(|()| code)
}

/// The rate at which this registry may be fuzzed, if it needs a limit.
fn admit(base: &Url, allow_remote: bool, rate: Option<f64>) -> Result<Option<f64>> {
    let is_loopback = crate::rules::address::is_loopback(base);
    ensure!(
        is_loopback || allow_remote,
        "the registry is not on loopback, and fuzzing can bring it down; if it is yours, pass --allow-remote"
    );
    Ok(rate.or((!is_loopback).then_some(REMOTE_RATE)))
}

fn curl_line(record: &Record, id: &str) -> Option<String> {
    let case = record.results.iter().find(|case| case.id == id)?;
    let exchange = record.exchange(case.findings.first()?.place.exchange.as_ref()?)?;
    Some(curl::line(&exchange.request))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_is_fuzzed_without_leave_and_without_a_limit() {
        let url = |host: &str| Url::parse(&format!("http://{host}/")).unwrap();
        for host in ["127.0.0.1", "127.8.0.1:9", "[::1]", "LocalHost"] {
            assert_eq!(admit(&url(host), false, None).unwrap(), None, "{host}");
            assert_eq!(admit(&url(host), false, Some(0.5)).unwrap(), Some(0.5));
        }
        for host in [
            "registry.example",
            "localhost.example",
            "127.0.0.1.example",
            "localhost@registry.example",
            "192.0.2.1",
            "[2001:db8::1]",
        ] {
            assert!(admit(&url(host), false, Some(1.0)).is_err(), "{host}");
            assert_eq!(admit(&url(host), true, None).unwrap(), Some(5.0), "{host}");
            assert_eq!(admit(&url(host), true, Some(50.0)).unwrap(), Some(50.0));
        }
    }
}
