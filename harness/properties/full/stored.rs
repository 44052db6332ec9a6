//! Certificates and baselines: one that loads is stored again without loss.

use serde_json::json;

use crate::audit::baseline::Baseline;
use crate::properties::seeds::bytes;
use crate::record::Certificate;
use crate::rules::json;

pub fn certificates() -> Vec<Vec<u8>> {
    let sample = include_bytes!("../../tests/data/certificate-1/certificate.json");
    let mut sample = json::parse(sample).unwrap();
    // They are far longer than any input that is tried, and `record` has a target of its own.
    sample["records"] = json!([]);
    vec![bytes(&sample)]
}

pub fn certificate(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let Ok(read) = Certificate::parse(&text) else {
        return;
    };
    let stored = json!(read);
    assert_eq!(Certificate::is(&text), stored["type"] == Certificate::TYPE);
    let again = Certificate::parse(&stored.to_string()).unwrap();
    assert_eq!(json!(again), stored);
    assert_eq!(again.summary.editions(), read.summary.editions());
}

pub fn baselines() -> Vec<Vec<u8>> {
    vec![
        include_bytes!("../../tests/data/baseline-1.json").into(),
        include_bytes!("../../tests/data/baseline-2.json").into(),
    ]
}

pub fn baseline(input: &[u8]) {
    let Ok(read) = Baseline::parse(input) else {
        return;
    };
    let (stored, written) = (json!(read), json::parse(input).unwrap());
    assert_eq!(json!(Baseline::parse(&bytes(&stored)).unwrap()), stored);
    let count = |file: &serde_json::Value| json::items(&file["failures"]).count();
    assert_eq!(count(&stored), count(&written));
}
