//! The flags that turn a run record or a certificate into evidence for others.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Result, ensure};
use fluent_uri::Uri;
use serde::Serialize;

use super::write::{check_path, pretty, write_file, write_json};
use crate::audit::key::PrivateKey;
use crate::audit::{attestation, signature};
use crate::catalogue::data;
use crate::record::{Certificate, Record};

#[derive(clap::Args)]
pub struct Signing {
    /// Sign the record that --json writes, with this Ed25519 private key
    #[arg(long, value_name = "KEY.pem")]
    sign: Option<PathBuf>,
    /// Write an ARD attestation object, with the verdict and the digest of the record's file
    #[arg(long, value_name = "FILE", requires = "attestation_uri")]
    attestation: Option<PathBuf>,
    /// Where the record's file will be published
    #[arg(long, value_name = "URI", requires = "attestation", value_parser = absolute)]
    attestation_uri: Option<String>,
    /// Read once, since a key may come through a pipe.
    #[arg(skip)]
    key: OnceLock<PrivateKey>,
}

impl Signing {
    pub fn signs(&self) -> bool {
        self.sign.is_some()
    }

    pub fn is_asked(&self) -> bool {
        self.sign.is_some() || self.attestation.is_some()
    }

    /// Refuses what would fail after a run. `json` is where its record goes.
    pub fn check(&self, json: Option<&Path>) -> Result<()> {
        ensure!(
            self.attestation.is_none() || json.is_some(),
            "--attestation needs --json FILE, since it holds the digest of that file"
        );
        self.check_for_stored(json)
    }

    /// A stored record has a file already.
    pub fn check_for_stored(&self, json: Option<&Path>) -> Result<()> {
        ensure!(
            self.sign.is_none() || json.is_some(),
            "--sign needs --json FILE, since the signature goes inside the record"
        );
        self.key()?;
        self.attestation.iter().try_for_each(|it| check_path(it))
    }

    /// Writes the record's file, signed if that was asked, and returns its bytes.
    pub fn store(&self, record: &impl Serialize, path: &Path) -> Result<Vec<u8>> {
        let bytes = match self.key()? {
            Some(key) => pretty(&signature::sign(record, key)?)?,
            None => pretty(record)?,
        };
        write_file(path, &bytes)?;
        Ok(bytes)
    }

    /// Writes the attestation of the record's `file`.
    pub fn attest(&self, record: &Record, file: &[u8]) -> Result<()> {
        let mut asked = self.attestation.iter().zip(&self.attestation_uri);
        asked.try_for_each(|(path, uri)| write_json(path, &attestation::of(record, file, uri)))
    }

    /// The same for a certificate whose file has this digest.
    pub fn attest_certificate(&self, certificate: &Certificate, digest: &str) -> Result<()> {
        let of = |uri| attestation::of_certificate(certificate, digest, uri);
        let mut asked = self.attestation.iter().zip(self.attestation_uri.as_deref());
        asked.try_for_each(|(path, uri)| write_json(path, &of(uri)))
    }

    pub fn key(&self) -> Result<Option<&PrivateKey>> {
        let load = |path| data::once(&self.key, || PrivateKey::load(path));
        self.sign.as_deref().map(load).transpose()
    }
}

fn absolute(text: &str) -> Result<String, &'static str> {
    let uri = Uri::parse(text).map(|_| text.to_owned());
    uri.map_err(|_| "give a whole URI, such as https://registry.example/record.json")
}
