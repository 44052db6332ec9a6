//! The user's headers and client certificate, and where they may go.

use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use rustls::sign::CertifiedKey;
use url::Url;

use super::header_command::HeaderCommand;
use super::{Caller, impostor, secrets};
use crate::record::{Header, REDACTED};

#[derive(Clone, Default)]
pub struct Credentials {
    headers: HeaderMap,
    /// What it prints replaces any other header of that name.
    pub command: Option<Arc<HeaderCommand>>,
    /// It goes with every caller's requests, since without it none would reach the registry.
    pub identity: Option<Arc<CertifiedKey>>,
    /// What the user named, each with the login that its URL held.
    targets: Vec<(Url, Option<HeaderValue>)>,
}

impl Credentials {
    /// Takes `Name: value`. An error never repeats the text, which may hold a secret.
    pub fn add_header(&mut self, line: &str) -> Result<()> {
        let (name, value) = line
            .split_once(':')
            .context("a header is written `Name: value`")?;
        let name = HeaderName::try_from(name.trim())
            .map_err(|_| anyhow!("a header's name may hold only letters, digits and hyphens"))?;
        let value = value.trim();
        let parsed = HeaderValue::try_from(value)
            .map_err(|_| anyhow!("the value of `{name}` holds a control character"))?;
        if !is_plain(name.as_str()) {
            secrets::known().add_header(name.as_str(), value);
        }
        self.headers.append(name, parsed);
        Ok(())
    }

    /// Lets the headers go to this URL's origin, and moves its `user:password@` into a header.
    pub fn name_target(&mut self, url: &mut Url) -> Result<()> {
        secrets::known().add_url(url.as_str());
        // A fragment is never sent, so no record needs it.
        url.set_fragment(None);
        let mut login = None;
        if !url.username().is_empty() || url.password().is_some() {
            let password = url.password().unwrap_or_default();
            let pair = format!("{}:{password}", url.username());
            let pair = percent_decode_str(&pair).decode_utf8_lossy();
            let basic = format!("Basic {}", STANDARD.encode(pair.as_bytes()));
            secrets::known().add_header(AUTHORIZATION.as_str(), &basic);
            login = Some(HeaderValue::try_from(basic)?);
            url.set_username("")
                .and(url.set_password(None))
                .map_err(|()| anyhow!("the URL has no host"))?;
        }
        self.targets.push((url.clone(), login));
        Ok(())
    }

    /// Whether any header could be what lets us in.
    pub fn may_authenticate(&self) -> bool {
        self.headers.keys().any(|name| !is_plain(name.as_str()))
            || self.command.is_some()
            || self.targets.iter().any(|(_, login)| login.is_some())
    }

    pub fn names(&self) -> Vec<String> {
        let mut headers = self.headers.clone();
        headers.extend(self.printed());
        headers.keys().map(ToString::to_string).collect()
    }

    /// Runs the header command for the first time. A failure shows in the requests that need it.
    pub async fn prepare(&self) {
        if let Some(command) = &self.command {
            command.prepare(false).await;
        }
    }

    fn printed(&self) -> HeaderMap {
        (self.command.as_ref().map(|it| it.headers())).unwrap_or_default()
    }

    /// Whether the user named this URL's origin.
    pub(super) fn is_for(&self, url: &Url) -> bool {
        (self.targets.iter()).any(|(it, _)| it.origin() == url.origin())
    }

    /// The headers for a request to `url`: none, unless the user named its origin.
    pub(super) fn headers_for(&self, url: &Url) -> HeaderMap {
        let origin = url.origin();
        let named = self.targets.iter().filter(|(it, _)| it.origin() == origin);
        // The login that came with this very URL, or else the origin's first.
        let Some((_, login)) = named.min_by_key(|(it, login)| (login.is_none(), it != url)) else {
            return HeaderMap::new();
        };
        let mut headers = self.headers.clone();
        headers.extend(login.clone().map(|login| (AUTHORIZATION, login)));
        headers.extend(self.printed());
        headers
    }

    /// The same headers as this caller sends them.
    pub(super) fn sent_by(&self, caller: Caller, url: &Url) -> HeaderMap {
        let mut headers = self.headers_for(url);
        let secret = headers.iter_mut().filter(|it| !is_plain(it.0.as_str()));
        for (name, value) in secret.filter(|_| caller == Caller::Impostor) {
            let wrong = HeaderValue::try_from(impostor::value(name.as_str(), value.as_bytes()));
            *value = wrong.unwrap_or(HeaderValue::from_static("made-up"));
        }
        headers
    }

    /// The same headers as a record shows them.
    pub(super) fn shown_for(&self, caller: Caller, url: &Url) -> Vec<Header> {
        let printed = self.printed();
        let show = |(name, value): (&HeaderName, &HeaderValue)| {
            let is_shown = is_plain(name.as_str()) && !printed.contains_key(name);
            let plain = value.to_str().ok().filter(|_| is_shown);
            let hidden = match caller {
                Caller::Impostor => impostor::shown(value.as_bytes()),
                _ => REDACTED.to_owned(),
            };
            (name.to_string(), plain.map_or(hidden, str::to_owned))
        };
        self.headers_for(url).iter().map(show).collect()
    }
}

/// Headers that shape a request and prove nothing about who sent it.
fn is_plain(name: &str) -> bool {
    let starts = ["accept", "x-forwarded-host", "x-forwarded-proto"];
    starts.iter().any(|start| name.starts_with(start))
        || matches!(
            name,
            "cache-control" | "content-type" | "host" | "origin" | "user-agent"
        )
}
