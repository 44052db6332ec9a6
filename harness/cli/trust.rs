//! The flags that say how signatures are verified.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;
use url::Url;

use super::judging::Settings;
use super::write::read_file;
use crate::record::Setting;
use crate::role::trust::{TrustInputs, Verifier};
use crate::rules::timestamp;
use crate::rules::trust::signature::Scheme;
use crate::transport::{Fetcher, HttpOptions, secrets};

#[derive(clap::Args)]
#[command(next_help_heading = "Signatures")]
pub struct Trust {
    /// Verify under this scheme, and fail an invalid signature [default: try each, and only warn]
    #[arg(long, value_name = "NAME")]
    scheme: Option<Scheme>,
    /// Take FILE for the key document, artifact or attestation at URL
    #[arg(long, value_name = "URL=FILE", value_parser = document)]
    document: Vec<(String, PathBuf)>,
    /// Judge validity periods at this time, such as 2026-06-01T00:00:00Z
    #[arg(long, value_name = "TIME", value_parser = instant)]
    now: Option<OffsetDateTime>,
    /// The PEM certificate chain of a SPIFFE identity, leaf first
    #[arg(long, value_name = "FILE", requires = "trust_bundle")]
    svid: Option<PathBuf>,
    /// The PEM authorities to which --svid has to lead
    #[arg(long, value_name = "FILE", requires = "svid")]
    trust_bundle: Option<PathBuf>,
    /// Resolve each did:web, and fetch the keys, artifacts and attestations that signatures name
    #[arg(long)]
    fetch: bool,
    /// Let --fetch reach private and loopback addresses
    #[arg(long, requires = "fetch")]
    pub allow_private: bool,
}

impl Trust {
    pub fn verifier(&self, http: &HttpOptions, settings: &mut Settings) -> Result<Verifier> {
        let mut documents = HashMap::new();
        for (url, path) in &self.document {
            secrets::known().add_url(url);
            let bytes = read_file(path)?;
            // An entry may spell the address as the user did, or in its normal form.
            documents.insert(Url::parse(url)?.to_string(), bytes.clone().into());
            documents.insert(url.clone(), bytes.into());
        }
        let given = self.document.iter();
        let given = given.map(|(url, path)| format!("{url}={}", path.display()));
        settings.add(Setting::Scheme, self.scheme);
        settings.add(Setting::Document, given);
        let now = self.now.and_then(|now| now.format(&Rfc3339).ok());
        settings.add(Setting::Now, now);
        settings.add_path(Setting::Svid, &self.svid);
        settings.add_path("trust-bundle", &self.trust_bundle);
        settings.add(Setting::Fetch, self.fetch.then_some(true));
        settings.add("allow-private", self.allow_private.then_some(true));
        let material = TrustInputs {
            now: self.now.unwrap_or_else(OffsetDateTime::now_utc),
            documents,
            svid: self.svid.as_deref().map(read_file).transpose()?,
            bundle: self.trust_bundle.as_deref().map(read_file).transpose()?,
        };
        let fetcher = self.fetch.then(|| Fetcher::new(http, self.allow_private));
        Ok(Verifier::new(self.scheme, material, fetcher))
    }
}

/// Splits at the last `=`, since a URL's query may hold others.
fn document(text: &str) -> Result<(String, PathBuf)> {
    let (url, file) = text.rsplit_once('=').context("write it as URL=FILE")?;
    ensure!(
        Url::parse(url).is_ok(),
        "the part before the last = is not a URL"
    );
    Ok((url.to_owned(), file.into()))
}

fn instant(text: &str) -> Result<OffsetDateTime> {
    timestamp::parse(text).context("give an RFC 3339 time, such as 2026-06-01T00:00:00Z")
}
