//! SVCB and TXT records at the example names of each edition (ruling A28).

use std::net::SocketAddr;
use std::time::Duration;

use futures_util::future::{join, join_all};
use hickory_proto::rr::{Name, RData, Record, RecordType};
use hickory_resolver::TokioResolver;
use hickory_resolver::config::{NameServerConfig, ResolverConfig};
use hickory_resolver::net::NetError;
use hickory_resolver::net::runtime::TokioRuntimeProvider;
use serde::{Deserialize, Serialize};
use url::Url;

use super::svcb::{self, Endpoint};
use crate::catalogue::Edition;

const TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub name: String,
    /// Whether the name is one for a registry, not for a manifest.
    pub registry: bool,
    /// The addresses that its records give, or why the query failed.
    pub urls: Result<Vec<String>, String>,
}

/// Asks nothing about an IP address or `localhost`.
pub async fn ask(start: &Url, edition: Edition, server: Option<SocketAddr>) -> Vec<Answer> {
    let domain = start.domain().map(|domain| domain.trim_end_matches('.'));
    let Some(domain) = domain.filter(|domain| *domain != "localhost") else {
        return Vec::new();
    };
    let traits = edition.traits();
    let labels = (traits.dns_manifest_labels.iter()).chain(&traits.dns_registry_labels);
    let resolver = &resolver(server).map_err(|error| error.to_string());
    let answer = |label: &'static String| async move {
        let name = format!("{label}._agents.{domain}");
        let registry = traits.dns_registry_labels.contains(label);
        let path = if registry {
            "/"
        } else {
            &edition.traits().well_known_path
        };
        Answer {
            urls: urls(resolver, &name, start, path).await,
            name,
            registry,
        }
    };
    join_all(labels.map(answer)).await
}

fn resolver(server: Option<SocketAddr>) -> Result<TokioResolver, NetError> {
    let Some(server) = server else {
        return TokioResolver::builder_tokio()?.build();
    };
    let mut config = NameServerConfig::udp_and_tcp(server.ip());
    for connection in &mut config.connections {
        connection.port = server.port();
    }
    let config = ResolverConfig::from_name_servers(vec![config]);
    TokioResolver::builder_with_config(config, TokioRuntimeProvider::default()).build()
}

/// The addresses from the SVCB records, and then those from the TXT records.
async fn urls(
    resolver: &Result<TokioResolver, String>,
    name: &str,
    start: &Url,
    path: &str,
) -> Result<Vec<String>, String> {
    let resolver = resolver.as_ref().map_err(String::clone)?;
    let name = Name::from_ascii(format!("{name}.")).map_err(|error| error.to_string())?;
    let bindings = |name| async move {
        let binding = |record: Record| match record.data {
            RData::SVCB(data) => Some((record.name, data)),
            _ => None,
        };
        let records = query(resolver, name, RecordType::SVCB).await?;
        Ok(records.into_iter().filter_map(binding).collect())
    };
    let texts = query(resolver, name.clone(), RecordType::TXT);
    let (endpoints, texts) = join(svcb::endpoints(name, bindings), texts).await;
    let bound = endpoints.iter().flatten();
    let bound = bound.filter_map(|endpoint| address(endpoint, start, path));
    let urls: Vec<_> = bound
        .chain(texts.iter().flatten().filter_map(text_url))
        .collect();
    match endpoints.err().or(texts.err()) {
        Some(failure) if urls.is_empty() => Err(failure),
        _ => Ok(urls),
    }
}

async fn query(
    resolver: &TokioResolver,
    name: Name,
    kind: RecordType,
) -> Result<Vec<Record>, String> {
    match tokio::time::timeout(TIMEOUT, resolver.lookup(name, kind)).await {
        Ok(Ok(found)) => Ok(found.answers().to_vec()),
        Ok(Err(error)) if error.is_no_records_found() => Ok(Vec::new()),
        Ok(Err(error)) => Err(error.to_string()),
        Err(_) => Err(format!("no answer within {TIMEOUT:?}")),
    }
}

fn text_url(record: &Record) -> Option<String> {
    let RData::TXT(txt) = &record.data else {
        return None;
    };
    let text = String::from_utf8_lossy(&txt.txt_data.concat()).into_owned();
    let mut fields = text.split([' ', ';']);
    fields.find_map(|field| Some(field.strip_prefix("url=")?.to_owned()))
}

/// No SVCB parameter carries a path, so the endpoint is taken to serve `path`.
fn address((host, port): &Endpoint, start: &Url, path: &str) -> Option<String> {
    let host = host.to_ascii();
    let host = host.trim_end_matches('.');
    let mut url = match host.eq_ignore_ascii_case(start.host_str()?) {
        true => start.join(path).ok()?,
        false => Url::parse(&format!("https://{host}{path}")).ok()?,
    };
    if port.is_some() {
        url.set_port(*port).ok()?;
    }
    Some(url.into())
}
