//! One request to a registry, before it has an address.

use serde_json::{Value, json};
use url::Url;

use crate::record::{Body, Header, Request};
use crate::rules::response::Endpoint;
use crate::transport::Caller;

#[derive(Clone)]
pub struct Call {
    pub endpoint: Endpoint,
    /// Below the base URL, already percent-encoded.
    pub path: String,
    /// The JSON body of a POST, or the parameters of a GET.
    pub members: Value,
    /// Sent in place of `members`: a body, or the query string of a GET.
    pub raw: Option<Vec<u8>>,
    pub content_type: String,
    pub headers: Vec<Header>,
    pub caller: Caller,
    pub validity: Validity,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Validity {
    /// The registry has to answer it.
    Valid,
    Unknown,
    /// The registry has to refuse it.
    Malformed,
}

impl Call {
    /// Adds `federation: none` unless the body names a mode, since `auto` reaches other people.
    pub fn search(mut body: Value) -> Self {
        if let Some(members) = body.as_object_mut() {
            members.entry("federation").or_insert(json!("none"));
        }
        Self::new(Endpoint::Search, "search", body)
    }

    /// A search for a text, with no filter.
    pub fn text(text: &str, page_size: u64) -> Self {
        Self::search(json!({"query": {"text": text}, "pageSize": page_size}))
    }

    pub fn explore(body: Value) -> Self {
        Self::new(Endpoint::Explore, "explore", body)
    }

    pub fn list(parameters: Value) -> Self {
        Self::new(Endpoint::List, "agents", parameters)
    }

    /// Lists every entry, with the largest page that ARD allows.
    pub fn whole_list() -> Self {
        Self::list(json!({"pageSize": 100}))
    }

    pub fn get(path: &str) -> Self {
        Self::new(Endpoint::Other, path.trim_start_matches('/'), Value::Null)
    }

    fn new(endpoint: Endpoint, path: &str, members: Value) -> Self {
        Self {
            endpoint,
            path: path.to_owned(),
            members,
            raw: None,
            content_type: "application/json".to_owned(),
            headers: Vec::new(),
            caller: Caller::User,
            validity: Validity::Unknown,
        }
    }

    /// The name under which it goes out, if that is not our own.
    pub fn user_agent(&self) -> Option<&str> {
        let header = self.headers.iter().find(|(name, _)| name == "user-agent");
        header.map(|(_, value)| value.as_str())
    }

    pub fn with_token(&self, token: &str) -> Self {
        let mut next = self.clone();
        if let Some(members) = next.members.as_object_mut() {
            members.insert("pageToken".to_owned(), json!(token));
        }
        next
    }

    pub fn request(&self, base: &Url) -> Request {
        let mut url = base.clone();
        let parent = base.path().trim_end_matches('/');
        url.set_path(&format!("{parent}/{}", self.path));
        if self.endpoint == Endpoint::List
            || (self.endpoint == Endpoint::Other && self.members.is_null())
        {
            for (name, value) in self.members.as_object().into_iter().flatten() {
                url.query_pairs_mut().append_pair(name, &as_text(value));
            }
            if let Some(raw) = &self.raw {
                let raw = String::from_utf8_lossy(raw);
                let parts = Vec::from_iter(base.query().into_iter().chain([&*raw]));
                url.set_query(Some(&parts.join("&")));
            }
            return self.with_headers(Request::get(url.as_str()));
        }
        let json = || self.members.to_string().into_bytes();
        let content_type = ("content-type".to_owned(), self.content_type.clone());
        let mut request = Request::get(url.as_str());
        request.method = "POST".to_owned();
        request.headers.push(content_type);
        request.body = Some(Body(self.raw.clone().unwrap_or_else(json)));
        self.with_headers(request)
    }

    /// Its headers replace the usual ones of the same name.
    fn with_headers(&self, mut request: Request) -> Request {
        let is_replaced = |name: &String| self.headers.iter().any(|it| it.0 == *name);
        request.headers.retain(|(name, _)| !is_replaced(name));
        request.headers.extend(self.headers.iter().cloned());
        request
    }
}

/// A string as itself, and any other value as JSON.
pub fn as_text(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}
