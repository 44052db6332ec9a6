//! The digest and the signer of a record's file, for the statement.

use std::io::{self, Write};

use anyhow::Result;
use ring::digest::{Context, SHA256};
use serde::Deserialize;

use crate::audit::key::PublicKey;
use crate::catalogue::digest;
use crate::record::Record;
use crate::report::html::Seal;
use crate::rules::json::without_bom;

#[derive(Deserialize)]
struct Signed {
    signature: Signature,
}

#[derive(Deserialize)]
struct Signature {
    key: String,
}

/// `file` was just signed, or its signature was checked when it was opened.
pub fn of_file(file: &[u8]) -> Seal {
    let signed = serde_json::from_slice::<Signed>(without_bom(file)).ok();
    let key = signed.and_then(|it| PublicKey::from_line(&it.signature.key).ok());
    Seal {
        digest: digest::sha256(file),
        signer: key.map(|key| key.fingerprint()),
    }
}

/// Of the bytes that `write_json` writes, which are never whole in memory and may go to a pipe.
pub fn of_unsigned(record: &Record) -> Result<Seal> {
    let mut hasher = Hasher(Context::new(&SHA256));
    serde_json::to_writer_pretty(&mut hasher, record)?;
    hasher.write_all(b"\n")?;
    Ok(Seal {
        digest: digest::label(hasher.0.finish()),
        signer: None,
    })
}

struct Hasher(Context);

impl Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
