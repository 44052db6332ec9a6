//! Requests and responses as plain values, which a wrapper can rewrite.

use std::sync::Arc;

use axum::body::Bytes;
use serde_json::{Value, json};

use super::index::Index;
use super::value::{keys, set};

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
    pub user_agent: String,
    /// How many requests came before this one.
    pub turn: usize,
    /// Under a ranking that varies, the draw of scores that it pages through.
    pub snapshot: Option<usize>,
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
        keys(&self.body["query"]["filter"])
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
