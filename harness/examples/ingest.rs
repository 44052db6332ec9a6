//! A registry that checks each entry as it ingests a manifest, and keeps the valid ones.
//!
//!     cargo run --no-default-features --example ingest -- vectors/fixtures/ard.json

use std::collections::BTreeMap;
use std::error::Error;

use ard_conformance::{Edition, validate};
use serde::Deserialize;
use serde_json::value::RawValue;

/// Entries stay as text, so that the validator sees what the publisher wrote.
#[derive(Deserialize)]
struct Manifest {
    entries: Vec<Box<RawValue>>,
}

#[derive(Deserialize)]
struct Entry {
    identifier: String,
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("name a manifest file")?;
    let manifest: Manifest = serde_json::from_slice(&std::fs::read(path)?)?;
    let edition = Edition::default();
    let mut by_publisher = BTreeMap::<String, usize>::new();
    for (index, text) in manifest.entries.iter().map(|raw| raw.get()).enumerate() {
        let report = validate::entry(text.as_bytes(), edition);
        if !report.is_valid() {
            let faults = report.failures().map(|finding| &finding.message);
            let reasons = Vec::from_iter(faults.chain(&report.incomplete));
            println!("refused entry {index}: {reasons:?}");
            continue;
        }
        let Entry { identifier } = serde_json::from_str(text)?;
        if let (Some(parts), _) = validate::identifier(&identifier, edition) {
            *by_publisher.entry(parts.publisher.to_owned()).or_default() += 1;
        }
    }
    for (publisher, count) in by_publisher {
        println!("ingested {count} from {publisher}");
    }
    Ok(())
}
