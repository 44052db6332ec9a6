//! SVCB and TXT records at the example names of each edition (ruling A28).

use std::net::SocketAddr;
use std::time::Duration;

use futures_util::future::join_all;
use hickory_proto::rr::rdata::svcb::SvcParamValue;
use hickory_proto::rr::{RData, RecordType};
use hickory_resolver::TokioResolver;
use hickory_resolver::config::{NameServerConfig, ResolverConfig};
use hickory_resolver::net::NetError;
use hickory_resolver::net::runtime::TokioRuntimeProvider;
use serde::{Deserialize, Serialize};
use url::Url;

use super::well_known_path;
use crate::spec::Edition;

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
    // `_catalog` is the launch text's name, which the publishing guide has kept.
    let labels: &[&str] = match edition {
        Edition::Launch => &["_catalog", "_search"],
        Edition::V09 => &["_catalog", "_index"],
        Edition::V091 | Edition::V091Kind => &["_entries", "_catalog", "_search"],
    };
    let resolver = &resolver(server).map_err(|error| error.to_string());
    let answer = |label: &'static str| async move {
        let name = format!("{label}._agents.{domain}");
        let registry = matches!(label, "_search" | "_index");
        let path = if registry {
            "/"
        } else {
            well_known_path(edition)
        };
        let records = records(resolver, &name).await;
        let url = |data: &RData| address(data, start, path);
        Answer {
            name,
            registry,
            urls: records.map(|records| records.iter().filter_map(url).collect()),
        }
    };
    join_all(labels.iter().copied().map(answer)).await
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

async fn records(
    resolver: &Result<TokioResolver, String>,
    name: &str,
) -> Result<Vec<RData>, String> {
    let resolver = resolver.as_ref().map_err(String::clone)?;
    let query = |kind| tokio::time::timeout(TIMEOUT, resolver.lookup(format!("{name}."), kind));
    let (mut records, mut failure) = (Vec::new(), None);
    for answer in join_all([RecordType::SVCB, RecordType::TXT].map(query)).await {
        match answer {
            Ok(Ok(found)) => records.extend(found.answers().iter().map(|it| it.data.clone())),
            Ok(Err(error)) if error.is_no_records_found() => {}
            Ok(Err(error)) => failure = Some(error.to_string()),
            Err(_) => failure = Some(format!("no answer within {TIMEOUT:?}")),
        }
    }
    match failure {
        Some(failure) if records.is_empty() => Err(failure),
        _ => Ok(records),
    }
}

/// No SVCB parameter carries a path, so the target is taken to serve `path`.
fn address(data: &RData, start: &Url, path: &str) -> Option<String> {
    match data {
        RData::TXT(txt) => {
            let text = String::from_utf8_lossy(&txt.txt_data.concat()).into_owned();
            let mut fields = text.split([' ', ';']);
            fields.find_map(|field| Some(field.strip_prefix("url=")?.to_owned()))
        }
        // In alias mode, the root as target says that there is no such service (RFC 9460 §2.5.1).
        RData::SVCB(svcb) if svcb.svc_priority > 0 || !svcb.target_name.is_root() => {
            let target = svcb.target_name.to_ascii();
            let mut url = start.join(path).ok()?;
            let host = target.trim_end_matches('.');
            if !host.is_empty() && !host.eq_ignore_ascii_case(start.host_str()?) {
                url = Url::parse(&format!("https://{host}{path}")).ok()?;
            }
            for (_, value) in &svcb.svc_params {
                if let SvcParamValue::Port(port) = value {
                    url.set_port(Some(*port)).ok()?;
                }
            }
            Some(url.into())
        }
        _ => None,
    }
}
