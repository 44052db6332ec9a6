//! The flags that turn a run record into evidence for others.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, ensure};
use serde::Serialize;

use super::output::pretty;
use crate::audit::key::PrivateKey;
use crate::audit::signature;

#[derive(Clone, Default, clap::Args)]
pub struct Seal {
    /// Sign the record that --json writes, with this Ed25519 private key
    #[arg(long, value_name = "KEY.pem")]
    pub sign: Option<PathBuf>,
    /// Read once, since a key may come through a pipe.
    #[arg(skip)]
    key: OnceLock<Arc<PrivateKey>>,
}

impl Seal {
    pub fn is_asked(&self) -> bool {
        self.sign.is_some()
    }

    /// Refuses what would fail after the run. `json` is where the record goes.
    pub fn check(&self, json: Option<&Path>) -> Result<()> {
        ensure!(
            self.sign.is_none() || json.is_some(),
            "--sign needs --json FILE, since the signature goes inside the record"
        );
        self.key().map(drop)
    }

    /// The bytes of the record's file.
    pub fn bytes(&self, record: &impl Serialize) -> Result<Vec<u8>> {
        match self.key()? {
            Some(key) => pretty(&signature::sign(record, key)?),
            None => pretty(record),
        }
    }

    fn key(&self) -> Result<Option<&PrivateKey>> {
        if let (Some(path), None) = (&self.sign, self.key.get()) {
            let key = PrivateKey::load(path)?;
            self.key.get_or_init(|| Arc::new(key));
        }
        Ok(self.key.get().map(Arc::as_ref))
    }
}
