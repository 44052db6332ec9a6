//! The inputs from which the targets start.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use crate::catalogue::data;

/// Inputs for the generators, the same every time. Each begins with a zero byte.
pub fn entropies(count: u64) -> Vec<Vec<u8>> {
    let entropy = |seed| {
        let mut input = vec![0; 512];
        fastrand::Rng::with_seed(seed).fill(&mut input[1..]);
        input
    };
    (0..count).map(entropy).collect()
}

pub fn with_entropies(documents: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
    [documents, entropies(32)].concat()
}

/// The vectors of a folder, as they are written.
pub fn vectors(folder: &str) -> Vec<Value> {
    let files = data::files(folder).into_iter();
    let files = files.filter(|file| file.path.ends_with(".json"));
    let vectors = files.map(|file| data::json::<Value>(&file.path)["vectors"].take());
    vectors
        .flat_map(|list| list.as_array().cloned().unwrap())
        .collect()
}

/// The input of each parser vector in a folder.
pub fn inputs(folder: &str) -> Vec<Vec<u8>> {
    Vec::from_iter(vectors(folder).iter().map(|it| written(&it["input"])))
}

/// The bytes that a vector gives as `text`, `base64` or `value`.
pub fn written(input: &Value) -> Vec<u8> {
    match (input["text"].as_str(), input["base64"].as_str()) {
        (Some(text), _) => text.into(),
        (_, Some(coded)) => STANDARD.decode(coded).unwrap(),
        _ => bytes(&input["value"]),
    }
}

pub fn bytes(value: &Value) -> Vec<u8> {
    value.to_string().into_bytes()
}
