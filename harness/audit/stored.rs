//! Opens a stored record, and refuses one that shows by itself that it was edited.

use anyhow::{Context as _, Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::consistency::contradictions;
use super::signature;
use crate::record::{Certificate, Record};
use crate::rules::json::without_bom;

pub struct Stored {
    pub record: Record,
    /// The bytes as they stand on disk.
    pub file: Vec<u8>,
}

#[derive(Deserialize)]
struct Envelope {
    signature: Option<IgnoredAny>,
}

impl Stored {
    pub fn parse(text: String) -> Result<Self> {
        ensure!(
            !Certificate::is(&text),
            "it is a certificate, not a run record; `verify` checks it, `report` renders it alone, \
             and `jq -j '.records[0]'` takes its first record out"
        );
        let envelope = serde_json::from_slice::<Envelope>(without_bom(text.as_bytes()));
        let record = match envelope.ok().and_then(|envelope| envelope.signature) {
            None => Record::parse(&text)?,
            Some(_) => {
                let signed = signature::verify_by_own_key(text.as_bytes());
                Record::parse(&signed.context("its signature is broken")?.0)?
            }
        };
        let found = contradictions(&record)?;
        ensure!(
            found.is_empty(),
            "it contradicts itself ({}); run the suite again",
            first_of(&found)
        );
        let file = text.into_bytes();
        Ok(Self { record, file })
    }
}

/// The first of some differences, and how many more there are.
pub fn first_of(differences: &[String]) -> String {
    match differences {
        [] => String::new(),
        [only] => only.clone(),
        [first, rest @ ..] => format!("{first}, and {} more", rest.len()),
    }
}
