//! Certificates and baselines: one that loads is stored again without loss, and hides no failure.

use std::sync::LazyLock;

use serde_json::json;

use crate::audit::baseline::Baseline;
use crate::properties::seeds::bytes;
use crate::record::{Certificate, FeatureName, FeatureState, Record, Summary, Verdict};
use crate::rules::json;

/// A run of a registry and one of a manifest, whose failures are counted.
static RECORDS: LazyLock<[Record; 2]> = LazyLock::new(|| {
    let texts = [
        include_str!("../../tests/data/record-1.json"),
        include_str!("../../tests/data/records-1/manifest.json"),
    ];
    let mut records = texts.map(|text| Record::parse(text).unwrap());
    // The samples are older than subjects.
    let subjects = [
        "urn:air:a.example:tides /type",
        "urn:air:a.example:ferry /type",
    ];
    records[0].results[0].findings[0].subjects = subjects.map(str::to_owned).into();
    records
});

pub fn certificates() -> Vec<Vec<u8>> {
    let sample = include_bytes!("../../tests/data/certificate-1/certificate.json");
    let mut sample = json::parse(sample).unwrap();
    // They are far longer than any input that is tried, and `record` has a target of its own.
    sample["records"] = json!([]);
    let states = ["shown", "not-shown", "declined", "failed"];
    let features = states.into_iter().zip(FeatureName::ALL);
    let features = features.map(|(state, name)| json!({"name": name, "state": state}));
    let mut varied = sample.clone();
    varied["summary"]["features"] = features.collect();
    varied["summary"]["runs"] = json!([sample["summary"]["runs"][0]]);
    varied["summary"]["runs"][0]["verdict"] = json!(Verdict::Conformant);
    vec![bytes(&sample), bytes(&varied)]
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
    let (issued, expires) = (read.issued_at, read.expires_at);
    assert_eq!(read.has_expired(issued.0), issued > expires);
    assert!(issued > expires || !issued.is_ahead_of(expires.0));
    assert!(stored["issuedAt"].to_string().contains(&issued.day()));

    // Together, runs come to no more than the worst of them.
    let runs = read.summary.runs;
    let mut featured = RECORDS[0].clone();
    featured.features = read.summary.features;
    let summary = Summary::of(runs.clone(), &[&featured, &RECORDS[0], &RECORDS[1]]);
    let mut states = summary.features.iter().map(|it| it.state);
    assert!(
        states.all(|it| it != FeatureState::Shown),
        "one run shows none"
    );
    let all_conform = runs.iter().all(|it| it.verdict == Verdict::Conformant);
    assert_eq!(
        summary.verdict == Verdict::Conformant,
        all_conform && !runs.is_empty()
    );
    let mut reservations = runs.iter().flat_map(|it| &it.reservations);
    assert!(reservations.all(|it| summary.has(*it)));
}

pub fn baselines() -> Vec<Vec<u8>> {
    let samples: [&[u8]; 2] = [
        include_bytes!("../../tests/data/baseline-1.json"),
        include_bytes!("../../tests/data/baseline-2.json"),
    ];
    let own = |record| bytes(&json!(Baseline::of(record, None).unwrap()));
    Vec::from_iter(RECORDS.iter().map(own).chain(samples.map(Vec::from)))
}

pub fn baseline(input: &[u8]) {
    let Ok(read) = Baseline::parse(input) else {
        return;
    };
    let (stored, written) = (json!(read), json::parse(input).unwrap());
    assert_eq!(json!(Baseline::parse(&bytes(&stored)).unwrap()), stored);
    let count = |file: &serde_json::Value| json::items(&file["failures"]).count();
    assert_eq!(count(&stored), count(&written));

    for mut record in RECORDS.clone() {
        // A case that it does not name still fails the gate.
        let is_named = |id: &str| json::items(&written["failures"]).any(|it| it["case"] == id);
        let mut failed = record
            .results
            .iter()
            .filter(|it| record.case_fails_gate(it));
        let must_fail = failed.any(|case| !is_named(&case.id));
        read.apply(&mut record);
        assert!(!must_fail || record.baseline.as_ref().unwrap().exit_code == 1);

        // Written again over this one, a baseline lets the run's failures through.
        let again = Baseline::of(&record, Some(&read)).unwrap();
        again.apply(&mut record);
        assert_eq!(record.baseline.unwrap().new, []);
    }
}
