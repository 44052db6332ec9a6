//! Admits public addresses only, so that a public site cannot send us inside.

use std::net::{IpAddr, SocketAddr};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

use crate::rules::address::{is_public, names_private_address};

#[derive(Clone, Copy)]
pub(super) struct Guard {
    pub allow_private: bool,
}

impl Guard {
    /// Judges what the URL itself shows. The resolver judges a name's addresses.
    pub fn admit(self, url: &Url) -> Result<(), String> {
        if url.scheme() != "https" {
            return Err(format!("{url} is not an https address"));
        }
        if !self.allow_private && names_private_address(url) {
            return Err(format!("{url} is a private address (see --allow-private)"));
        }
        Ok(())
    }
}

/// The system's resolver, less every private address.
pub struct PublicOnly;

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let public: Vec<SocketAddr> = found.filter(|found| is_public(found.ip())).collect();
            if public.is_empty() {
                return Err(format!("{} has only private addresses", name.as_str()).into());
            }
            Ok(Box::new(public.into_iter()) as Addrs)
        })
    }
}

/// Admits a host that a proxy is to resolve. The proxy may take any of its addresses.
pub(super) async fn vouch(url: &Url) -> Result<(), String> {
    let (host, found) = (url.host_str().unwrap_or_default(), addresses(url).await);
    if found.is_empty() {
        return Err(format!(
            "{host} does not resolve here, so through the proxy it could be a private address"
        ));
    }
    match found.into_iter().all(is_public) {
        true => Ok(()),
        false => Err(format!("{host} has a private address")),
    }
}

/// The same doubt the other way: a host that only the proxy can resolve may be anyone's.
pub(super) async fn may_be_public(url: &Url) -> bool {
    let found = addresses(url).await;
    found.is_empty() || found.into_iter().any(is_public)
}

async fn addresses(url: &Url) -> Vec<IpAddr> {
    match url.host() {
        Some(Host::Ipv4(address)) => vec![address.into()],
        Some(Host::Ipv6(address)) => vec![address.into()],
        Some(Host::Domain(name)) => {
            let found = tokio::net::lookup_host((name, 0)).await;
            found.into_iter().flatten().map(|it| it.ip()).collect()
        }
        None => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_name_for_loopback_does_not_resolve() {
        let refused = PublicOnly.resolve("localhost".parse().unwrap()).await;
        assert!(refused.err().unwrap().to_string().contains("only private"));
    }
}
