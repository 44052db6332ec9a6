//! Reads a stored run record.

use anyhow::{Context as _, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::{FORMAT, Record};
use crate::catalogue::Definitions;

const NOT_A_RECORD: &str = "it is not a run record, such as --json writes";

#[derive(Deserialize)]
struct Stamp {
    format: u32,
    definitions: Option<Value>,
}

impl Record {
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        // The version comes first, since a newer record may differ in anything else.
        let Stamp {
            format,
            definitions,
        } = serde_json::from_str(text).context(NOT_A_RECORD)?;
        ensure!(
            format <= FORMAT,
            "its format is {format}, and this version reads up to {FORMAT}: update ard-conformance"
        );
        if let Some(written) = definitions {
            let definitions = Definitions::deserialize(written).context(NOT_A_RECORD)?;
            definitions
                .install()
                .context("its `definitions` are faulty")?;
        }
        let mut record: Self = serde_json::from_str(text).context(NOT_A_RECORD)?;
        // A fuzz run's stored verdict may leave out the crashes that its exit code counted.
        record.count_crashes();
        Ok(record)
    }
}
