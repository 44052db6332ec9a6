//! Checks a search request that a client, or a federating registry, sent to one of our mocks.

use std::sync::LazyLock;

use serde_json::Value;

use crate::record::{Breach, Judgement, quote};
use crate::rules::schema::Schema;

static SCHEMA: LazyLock<Schema> =
    LazyLock::new(|| Schema::load("suites/schemas/search-request.schema.json"));

pub fn is_json(content_type: &str) -> bool {
    content_type.to_lowercase().starts_with("application/json")
}

/// Says where and how the body breaks the schema of a search request.
pub fn schema_errors(body: &Value, j: &Judgement) -> Vec<String> {
    let tell = |one: Breach| format!("at {}, {}", quote(&one.pointer), one.message);
    SCHEMA
        .breaches(body, "", &mut j.fork())
        .into_iter()
        .map(tell)
        .collect()
}
