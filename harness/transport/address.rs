//! Admits public addresses only, so that a public site cannot send us inside.

use std::net::SocketAddr;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::Url;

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

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_name_for_loopback_does_not_resolve() {
        let refused = PublicOnly.resolve("localhost".parse().unwrap()).await;
        assert!(refused.err().unwrap().to_string().contains("only private"));
    }
}
