//! Runs `vectors/artifacts/`, and the archives that are too large to keep there.

use std::collections::BTreeSet;
use std::io::Write as _;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use super::*;
use crate::catalogue::Edition;

fn judged(entry: &Value, bytes: Option<&[u8]>, label: Option<&str>) -> Result<Vec<String>, Unread> {
    let mut j = Judgement::new(Edition::default());
    let mut artifact = Artifact {
        entry,
        pointer: String::new(),
        j: &mut j,
    };
    match bytes {
        Some(bytes) => artifact.fetched(bytes, label)?,
        None => artifact.inline(),
    }
    Ok(j.findings()
        .iter()
        .map(|it| it.requirement.clone())
        .collect())
}

#[test]
fn each_vector_gives_its_findings_and_each_kind_has_a_right_and_a_wrong_one() {
    let file: Value = data::json("vectors/artifacts/artifacts.json");
    let (mut kinds, mut rules) = (BTreeSet::new(), BTreeSet::new());
    for vector in json::items(&file["vectors"]) {
        let served = &vector["served"];
        let bytes = match (
            &served["value"],
            served["text"].as_str(),
            served["base64"].as_str(),
        ) {
            (_, Some(text), _) => Some(text.as_bytes().to_vec()),
            (_, _, Some(coded)) => Some(STANDARD.decode(coded).unwrap()),
            (Value::Null, ..) => None,
            (value, ..) => Some(value.to_string().into_bytes()),
        };
        let found = judged(&vector["entry"], bytes.as_deref(), served["type"].as_str()).unwrap();
        assert_eq!(json!(found), vector["findings"], "{}", vector["id"]);
        let kind = Kind::of(vector["entry"]["type"].as_str().unwrap());
        kinds.extend(kind.map(|it| (&it.name, found.is_empty())));
        rules.extend(found);
    }
    assert_eq!(kinds.len(), Kind::all().count() * 2, "{kinds:?}");
    assert_eq!(rules.len(), REQUIREMENTS.len(), "{rules:?}");
}

#[test]
fn an_archive_that_unpacks_to_too_much_is_left_unread() {
    let mut header = tar::Header::new_gnu();
    header.set_path("padding").unwrap();
    header.set_size(100 << 20);
    header.set_cksum();
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(header.as_bytes()).unwrap();
    (0..65).for_each(|_| packed.write_all(&[0; 1 << 20]).unwrap());
    let entry = json!({"type": "application/agent-skills+gzip"});
    let found = judged(&entry, Some(&packed.finish().unwrap()), None);
    assert_eq!(found, Err("it unpacks to over 64 MiB".to_owned()));
}
