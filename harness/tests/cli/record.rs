//! The run record agrees with its published schema.

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::support::{Reference, judge, judge_with, read_json};

pub fn faults(record: &Value) -> Vec<String> {
    static SCHEMA: LazyLock<jsonschema::Validator> = LazyLock::new(|| {
        let options = jsonschema::options().should_validate_formats(true);
        options
            .build(&read_json("reports/record.schema.json"))
            .unwrap()
    });
    let errors = SCHEMA.iter_errors(record);
    errors.map(|it| it.instance_path().to_string()).collect()
}

#[test]
fn real_records_fit_the_schema() {
    let reference = Reference::start(&[]);
    let registry = judge(&["registry", &reference.url]);
    let manifest = judge_with(&["manifest", "-"], br#"{"entries":[{},{}]}"#, |_| {});
    assert!(registry.record["exchanges"][0].is_object());
    assert!(manifest.findings().any(|it| it["source"].is_object()));
    for ran in [registry, manifest] {
        assert_eq!(faults(&ran.record), [""; 0]);
    }
}

#[test]
fn a_stored_record_fits_the_schema_until_it_is_spoiled() {
    let mut record: Value = serde_json::from_str(include_str!("../data/record-1.json")).unwrap();
    assert_eq!(faults(&record), [""; 0]);
    record["results"][0]["findings"][0]["severity"] = json!("grave");
    assert_eq!(faults(&record), ["/results/0/findings/0/severity"]);
}
