//! One reason for which a checkout's schema refuses a value.

use std::fmt;

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value;

use super::library::Node;
use crate::record::{cut, quote};
use crate::rules::json;

/// The validator lists every unexpected key in its message.
const MESSAGE_CHARS: usize = 1000;

pub struct SchemaError {
    /// Into the value.
    pub pointer: String,
    pub message: String,
    pub keyword: Node,
    /// Something is absent, as it would be from an abridged example.
    pub is_lack: bool,
    /// It is about text that stands in for a real value.
    pub is_placeholder: bool,
}

impl SchemaError {
    pub fn new(error: &ValidationError<'_>, keyword: Node) -> Self {
        Self {
            pointer: json::shortened(error.instance_path().to_string()),
            message: message(error),
            keyword,
            is_lack: holds(error, &is_lack),
            is_placeholder: holds(error, &is_about_placeholder),
        }
    }
}

impl fmt::Display for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.pointer.is_empty() { "" } else { ": " };
        write!(f, "{}{separator}{}", self.pointer, self.message)
    }
}

fn message(error: &ValidationError<'_>) -> String {
    let subject = match error.instance().as_ref() {
        Value::Object(_) => "the object".to_owned(),
        Value::Array(_) => "the array".to_owned(),
        value => quote(value),
    };
    match error.kind() {
        Kind::Pattern { .. } => format!("{subject} does not match the pattern"),
        Kind::OneOfNotValid { context } | Kind::AnyOf { context } => {
            let reasons = context.iter().filter_map(|branch| branch.first());
            let reasons: Vec<String> = reasons.take(3).map(message).collect();
            format!("{subject} fits no alternative: {}", reasons.join("; or "))
        }
        Kind::Not { schema } => format!("{subject} must not fit {}", quote(schema)),
        _ => cut(&error.masked_with(subject).to_string(), MESSAGE_CHARS),
    }
}

/// Whether `test` holds of an error, or of all that keeps one of its alternatives from fitting.
fn holds(error: &ValidationError<'_>, test: &dyn Fn(&ValidationError<'_>) -> bool) -> bool {
    match error.kind() {
        Kind::OneOfNotValid { context } | Kind::AnyOf { context } => {
            let mut branches = context.iter();
            branches.any(|branch| branch.iter().all(|error| holds(error, test)))
        }
        _ => test(error),
    }
}

fn is_lack(error: &ValidationError<'_>) -> bool {
    matches!(
        error.kind(),
        Kind::Required { .. } | Kind::MinItems { .. } | Kind::MinProperties { .. } | Kind::Contains
    )
}

fn is_about_placeholder(error: &ValidationError<'_>) -> bool {
    match error.kind() {
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            unexpected.iter().all(|key| is_placeholder(key))
        }
        _ => error.instance().as_str().is_some_and(is_placeholder),
    }
}

/// `...`, `sha256:ab…` or `urn:air:<publisher>:tides`. A lone dot is what a bare `...` is read as.
pub fn is_placeholder(text: &str) -> bool {
    let is_slot = text.split_once('<').is_some_and(|it| it.1.contains('>'));
    is_slot || text == "." || text.contains("...") || text.contains('…')
}
