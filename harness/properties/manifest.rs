//! Manifests: our JSON reader agrees with serde_json, places are real, and layout changes nothing.

use arbitrary::{Result, Unstructured};
use serde::de::IgnoredAny;
use serde_json::Value;

use super::oracle::{agrees, breached, fails, points_into, rewritten, stays_within};
use crate::catalogue::{Edition, req};
use crate::generate::{self, Kind};
use crate::record::{Judgement, Source};
use crate::rules::json::{self, JsonError};
use crate::rules::manifest::{self, Summary};
use crate::transport::adapter::Operation;

pub fn seeds() -> Vec<Vec<u8>> {
    super::vector_inputs(Operation::Manifest)
}

pub fn generated(u: &mut Unstructured<'_>) -> Result<()> {
    let edition = *u.choose(&Vec::from_iter(Edition::all()))?;
    let sample = generate::sample(u, Kind::Manifest, edition)?;
    if let Some(j) = check(&sample.bytes, edition) {
        agrees(&j, sample.intent, &sample.bytes);
    }
    Ok(())
}

pub fn raw(input: &[u8]) {
    check(input, super::edition_for(input));
}

fn judged(input: &[u8], edition: Edition) -> Option<(Judgement, Summary)> {
    let mut j = Judgement::new(edition);
    let summary = manifest::judge(input, "ard.json", &mut j).ok()?;
    Some((j, summary))
}

fn check(input: &[u8], edition: Edition) -> Option<Judgement> {
    let document = read(input);
    let Some((j, summary)) = judged(input, edition) else {
        assert_eq!(document, Err(JsonError::TooDeep));
        return None;
    };
    stays_within(&j, &manifest::requirements());
    let malformed = matches!(document, Err(JsonError::Malformed { .. }));
    assert_eq!(fails(&j, req!("manifest.json")), malformed);
    let Ok(document) = document else {
        return Some(j);
    };
    let entries = document["entries"].as_array();
    assert_eq!(summary.entries, entries.map_or(0, Vec::len));

    // These two are about the text, not about the value that it stands for.
    let textual = [req!("manifest.json"), req!("manifest.no-duplicate-keys")].map(|it| it.id());
    let text = String::from_utf8_lossy(json::without_bom(input));
    for finding in j.findings() {
        finding
            .places()
            .for_each(|place| is_in(&text, place.source.as_ref().unwrap()));
        if !textual.contains(&finding.requirement.as_str()) {
            points_into(&document, finding);
        }
    }
    let (again, same) = judged(rewritten(&document).as_bytes(), edition).unwrap();
    let mut expected = breached(&j);
    expected.retain(|(id, _)| !textual.contains(id));
    assert_eq!((breached(&again), same), (expected, summary));
    Some(j)
}

fn read(input: &[u8]) -> Result<Value, JsonError> {
    let ours = json::parse(input);
    let text = str::from_utf8(json::without_bom(input));
    let scans = text.is_ok_and(|text| serde_json::from_str::<IgnoredAny>(text).is_ok());
    assert_eq!(matches!(ours, Err(JsonError::Malformed { .. })), !scans);
    // To serde_json, a key that begins so has a meaning of its own.
    if let (Ok(ours), Ok(theirs)) = (&ours, serde_json::from_slice::<Value>(input))
        && !ours.to_string().contains("$serde_json::")
    {
        assert_eq!(*ours, theirs);
    }
    ours
}

/// The underlined text stands at that line and column.
fn is_in(text: &str, source: &Source) {
    let line = text.split('\n').nth(source.line - 1).unwrap();
    let rest: String = line.chars().skip(source.column - 1).collect();
    let marked = &source.snippet[source.underline.0..source.underline.1];
    assert!(!marked.is_empty() && rest.starts_with(marked), "{source:?}");
}
