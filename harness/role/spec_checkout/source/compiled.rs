//! One schema of a checkout, ready to judge values.

use std::collections::BTreeSet;

use jsonschema::{ValidationError, Validator};
use serde_json::Value;

use super::library::{Library, Node};
use super::schema_error::SchemaError;
use crate::rules::json;
use crate::rules::schema::{ERROR_BYTES, MAX_ERROR_BYTES};

/// How many faults of one value are kept.
pub const MAX_FAULTS: usize = 100;

pub struct CompiledSchema {
    pub node: Node,
    pub members: BTreeSet<String>,
    pub required: BTreeSet<String>,
    library: Library,
    validator: Validator,
}

impl CompiledSchema {
    pub fn new(library: &Library, node: &Node) -> Option<Self> {
        Some(Self {
            validator: library.compile(node).ok()?,
            members: library.members(node).into_keys().collect(),
            required: library.required(node),
            node: node.clone(),
            library: library.clone(),
        })
    }

    pub fn faults(&self, value: &Value) -> Vec<SchemaError> {
        let fault = |error: ValidationError<'_>| {
            let keyword = self.library.keyword(&error);
            SchemaError::new(&error, keyword.unwrap_or_else(|| self.node.clone()))
        };
        // The validator collects every error at once, and one is enough to refuse the value.
        if error_bytes(value, 0) > MAX_ERROR_BYTES {
            return Vec::from_iter(self.validator.validate(value).err().map(fault));
        }
        let errors = self.validator.iter_errors(value);
        errors.take(MAX_FAULTS).map(fault).collect()
    }
}

/// The memory that the validator's errors would take if every part of the value had one.
fn error_bytes(value: &Value, pointer: usize) -> usize {
    let elements = json::items(value).map(|it| (0, it));
    let members = value.as_object().into_iter().flatten();
    let parts = elements.chain(members.map(|(key, it)| (key.len(), it)));
    parts.fold(ERROR_BYTES + pointer, |sum, (step, part)| {
        sum.saturating_add(error_bytes(part, pointer + step))
    })
}
