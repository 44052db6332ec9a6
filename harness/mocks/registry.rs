//! A registry of fixed pages, for a client to search. It answers at one address only, though
//! it forgives a doubled slash there.

use std::io;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use axum::Router;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

use super::authority::Authority;
use super::site::serve;
use crate::rules::json;

/// How many requests are logged. A client that loops cannot fill our memory.
pub const MAX_HEARD: usize = 64;

/// Serves until it is dropped.
pub struct Registry {
    /// With no trailing slash.
    pub origin: String,
    script: Arc<Script>,
    serving: JoinHandle<io::Result<()>>,
}

struct Script {
    endpoint: String,
    pages: Vec<Value>,
    heard: Mutex<Vec<Heard>>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Heard {
    pub method: String,
    /// The path, with any query.
    pub target: String,
    pub content_type: String,
    /// `Null` when it is not JSON.
    pub body: Value,
    /// The page that answered it. `None` for an error.
    pub page: Option<Value>,
}

impl Heard {
    pub fn is_post(&self) -> bool {
        self.method == Method::POST.as_str()
    }

    pub fn path(&self) -> &str {
        self.target.split('?').next().unwrap_or_default()
    }

    pub fn is_search_at(&self, endpoint: &str) -> bool {
        self.is_post() && self.path().replace("//", "/") == endpoint
    }
}

impl Registry {
    /// `pages` are search responses. Each but the first is had for the `pageToken` of the one before.
    pub async fn stage(
        host: &str,
        endpoint: &str,
        pages: Vec<Value>,
        authority: &Authority,
    ) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let origin = format!("https://{host}:{}", listener.local_addr()?.port());
        let script = Arc::new(Script {
            endpoint: endpoint.to_owned(),
            pages,
            heard: Mutex::default(),
        });
        let router = Router::new().fallback(handle).with_state(script.clone());
        let tls = authority.acceptor(vec![host.to_owned()])?;
        Ok(Self {
            origin,
            script,
            serving: serve(listener, Some(tls), router),
        })
    }

    pub fn heard(&self) -> Vec<Heard> {
        let heard = self.script.heard.lock();
        heard.unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        self.serving.abort();
    }
}

impl Script {
    fn page(&self, request: &Value) -> Option<Value> {
        let index = match &request["pageToken"] {
            Value::Null => 0,
            token => 1 + (self.pages.iter()).position(|page| page["pageToken"] == *token)?,
        };
        let mut page = self.pages.get(index)?.as_object()?.clone();
        if request["federation"] != "referrals" {
            page.remove("referrals");
        }
        Some(page.into())
    }
}

async fn handle(
    State(script): State<Arc<Script>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> impl IntoResponse {
    let content_type = headers.get(CONTENT_TYPE).and_then(|one| one.to_str().ok());
    let mut request = Heard {
        method: method.to_string(),
        target: (uri.path_and_query().map(ToString::to_string)).unwrap_or_default(),
        content_type: content_type.unwrap_or_default().to_owned(),
        body: json::parse(&body).unwrap_or_default(),
        page: None,
    };
    let routed = request.is_search_at(&script.endpoint);
    request.page = script.page(&request.body).filter(|_| routed);
    let error = |code, message| json!({"errorCode": code, "message": message});
    let (status, answer) = match &request.page {
        Some(page) => (StatusCode::OK, page.clone()),
        None if routed => (
            StatusCode::BAD_REQUEST,
            error("INVALID_ARGUMENT", "unknown pageToken"),
        ),
        None => (StatusCode::NOT_FOUND, error("NOT_FOUND", "no such route")),
    };
    let mut heard = script.heard.lock().unwrap_or_else(PoisonError::into_inner);
    if heard.len() < MAX_HEARD {
        heard.push(request);
    }
    let headers = [(CONTENT_TYPE, "application/json")];
    (status, headers, answer.to_string())
}
