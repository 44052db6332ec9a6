//! Requests and responses as plain values, which a wrapper can rewrite.
//!
//! Reading `value["key"]` never panics, but assigning to it does unless the value is an object.
//! So every write goes through [`set`] and [`take`].

use std::sync::Arc;

use axum::body::Bytes;
use serde_json::{Value, json};

use super::index::Index;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Search,
    Explore,
    List,
    Retrieve,
    WrongMethod,
    Unknown,
}

#[derive(Clone)]
pub struct Request {
    pub route: Route,
    /// The JSON body, or the parameters of a GET as an object.
    pub body: Value,
    /// Why the body could not be read, in which case `body` is null.
    pub malformed: Option<String>,
    pub raw: Bytes,
    pub bearer: Option<String>,
    /// Whether it has a `Via` header.
    pub via: bool,
    /// How many requests came before this one.
    pub turn: usize,
    /// The entries as they stood when the request arrived.
    pub held: Arc<Index>,
}

impl Request {
    pub fn has(&self, pointer: &str) -> bool {
        self.body.pointer(pointer).is_some()
    }

    /// Edits the part of the body at `pointer`, if it is there.
    pub fn edit(&mut self, pointer: &str, edit: impl FnOnce(&mut Value)) {
        if let Some(value) = self.body.pointer_mut(pointer) {
            edit(value);
        }
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        set(&mut self.body, key, value);
    }

    /// The keys of `query.filter`.
    pub fn filter_keys(&self) -> impl Iterator<Item = &str> {
        let filter = self.body["query"]["filter"].as_object();
        filter.into_iter().flatten().map(|(key, _)| key.as_str())
    }
}

pub struct Response {
    pub status: u16,
    pub content_type: &'static str,
    pub headers: Vec<(&'static str, &'static str)>,
    pub etag: Option<String>,
    pub body: Value,
    pub wire: Wire,
}

/// What is sent for the body.
pub enum Wire {
    Json,
    Text(String),
    /// Nothing: the connection is dropped.
    Cut,
}

impl Response {
    pub fn ok(body: Value) -> Self {
        Self {
            status: 200,
            content_type: "application/json",
            headers: Vec::new(),
            etag: None,
            body,
            wire: Wire::Json,
        }
    }

    /// An error envelope with the code that Appendix B gives the status, where it gives one.
    pub fn error(status: u16, message: &str) -> Self {
        let (code, header) = match status {
            401 => ("UNAUTHENTICATED", Some(("www-authenticate", "Bearer"))),
            404 => ("NOT_FOUND", None),
            429 => ("RATE_LIMIT_EXCEEDED", Some(("retry-after", "0"))),
            500 => ("INTERNAL_ERROR", None),
            501 => ("NOT_IMPLEMENTED", None),
            _ => ("INVALID_ARGUMENT", None),
        };
        Self {
            status,
            headers: header.into_iter().collect(),
            ..Self::ok(json!({ "errorCode": code, "message": message }))
        }
    }
}

/// A value, or the message of the 400 that the request has earned.
pub type Checked<T> = Result<T, String>;

/// Sets a member, if `object` is an object.
pub fn set(object: &mut Value, key: &str, value: impl Into<Value>) {
    if let Some(object) = object.as_object_mut() {
        object.insert(key.to_owned(), value.into());
    }
}

/// Removes members, where they are there.
pub fn take(object: &mut Value, keys: &[&str]) {
    if let Some(object) = object.as_object_mut() {
        object.retain(|key, _| !keys.contains(&key.as_str()));
    }
}

pub fn rename(object: &mut Value, from: &str, to: &str) {
    if let Some(value) = object.as_object_mut().and_then(|map| map.remove(from)) {
        set(object, to, value);
    }
}

/// Replaces a member by a function of it, if it is there.
pub fn map(object: &mut Value, key: &str, with: impl FnOnce(&Value) -> Value) {
    if let Some(value) = object.get_mut(key) {
        *value = with(value);
    }
}

/// Edits a member, if it is an array.
pub fn array(object: &mut Value, key: &str, edit: impl FnOnce(&mut Vec<Value>)) {
    if let Some(Value::Array(items)) = object.get_mut(key) {
        edit(items);
    }
}

/// The elements of an array; none for any other value.
pub fn elements(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The text of a string; empty for any other value.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A member that must be a positive whole number. As in JSON Schema, `5.0` is whole.
pub fn positive(object: &Value, key: &str, default: usize) -> Checked<usize> {
    match object.get(key).map(Value::as_f64) {
        None => Ok(default),
        Some(Some(number)) if number >= 1.0 && number.fract() == 0.0 => Ok(number as usize),
        Some(_) => Err(format!("{key} must be a whole number, 1 or more")),
    }
}

/// A member that must be a string if it is there.
pub fn string<'a>(object: &'a Value, key: &str) -> Checked<Option<&'a str>> {
    let checked = |value: &'a Value| value.as_str().ok_or(format!("{key} must be a string"));
    object.get(key).map(checked).transpose()
}
