//! Manifests: places are real, and layout changes nothing.

use std::sync::LazyLock;

use arbitrary::{Result, Unstructured};
use serde_json::Value;

use crate::catalogue::{Edition, Req, req};
use crate::generate::{self, Kind};
use crate::properties::oracle::{agrees, breached, fails, points_into, rewritten, stays_within};
use crate::properties::target::edition_for;
use crate::record::{Judgement, Source};
use crate::rules::json::{self, JsonError};
use crate::rules::manifest::{self, Summary};

static REQUIREMENTS: LazyLock<Vec<Req>> = LazyLock::new(manifest::requirements);
/// These two are about the text, not about the value that it stands for.
const TEXTUAL: [Req; 2] = [req!("manifest.json"), req!("manifest.no-duplicate-keys")];

pub fn generated(u: &mut Unstructured<'_>) -> Result<()> {
    let edition = *u.choose(&Vec::from_iter(Edition::all()))?;
    let sample = generate::sample(u, Kind::Manifest, edition)?;
    super::json::raw(&sample.bytes);
    check_layout(&sample.bytes, edition);
    if let Some(j) = check(&sample.bytes, edition) {
        agrees(&j, sample.intent, &sample.bytes);
    }
    Ok(())
}

pub fn raw(input: &[u8]) {
    check(input, edition_for(input));
}

pub fn relaid(input: &[u8]) {
    check_layout(input, edition_for(input));
}

fn is_textual(id: &str) -> bool {
    TEXTUAL.iter().any(|it| it.id() == id)
}

fn judged(input: &[u8], edition: Edition) -> Option<(Judgement, Summary)> {
    let mut j = Judgement::new(edition);
    let summary = manifest::judge(input, "ard.json", &mut j).ok()?;
    Some((j, summary))
}

fn check(input: &[u8], edition: Edition) -> Option<Judgement> {
    let document = json::parse(input);
    let Some((j, summary)) = judged(input, edition) else {
        assert_eq!(document, Err(JsonError::TooDeep));
        return None;
    };
    stays_within(&j, &REQUIREMENTS);
    let malformed = matches!(document, Err(JsonError::Malformed { .. }));
    assert_eq!(fails(&j, req!("manifest.json")), malformed);
    let Ok(document) = document else {
        return Some(j);
    };
    let entries = document["entries"].as_array();
    assert_eq!(summary.entries, entries.map_or(0, Vec::len));

    let text = String::from_utf8_lossy(json::without_bom(input));
    for finding in j.findings() {
        finding
            .places()
            .for_each(|place| is_in(&text, place.source.as_ref().unwrap()));
        if !is_textual(&finding.requirement) {
            points_into(&document, finding);
        }
    }
    Some(j)
}

fn check_layout(input: &[u8], edition: Edition) {
    let Some((j, summary)) = judged(input, edition) else {
        return;
    };
    stays_within(&j, &REQUIREMENTS);
    let Ok(document) = json::parse(input) else {
        let lines = Vec::from_iter(input.split(|byte| *byte == b'\n'));
        let again = judged(&lines.join(&b"\r\n"[..]), edition).unwrap().0;
        return assert_eq!(breached(&again), breached(&j));
    };
    let (again, same) = judged(rewritten(&document).as_bytes(), edition).unwrap();
    let mut expected = breached(&j);
    expected.retain(|(id, _)| !is_textual(id));
    assert_eq!(breached(&again), expected);
    assert_eq!(
        (same.entries, same.nested_urls),
        (summary.entries, summary.nested_urls)
    );
    assert!(!(summary.is_unsigned && has_signature(&document)));
}

fn has_signature(value: &Value) -> bool {
    let members = value.as_object().into_iter().flat_map(|it| it.values());
    value.get("signature").is_some() || members.chain(json::items(value)).any(has_signature)
}

/// The underlined text stands at that line and column.
fn is_in(text: &str, source: &Source) {
    let line = text.split('\n').nth(source.line - 1).unwrap();
    let rest: String = line.chars().skip(source.column - 1).collect();
    let marked = &source.snippet[source.underline.0..source.underline.1];
    assert!(!marked.is_empty() && rest.starts_with(marked), "{source:?}");
}
