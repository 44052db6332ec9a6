//! A registry of fixed pages, for a client to search. It answers at one address only, though
//! it accepts a doubled slash there.

use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex};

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

use super::authority::Authority;
use super::task::{Task, lock, serve};
use crate::rules::json;

/// How many requests are logged, so that a client that loops cannot fill our memory.
pub const MAX_HEARD: usize = 64;

/// Serves until it is dropped.
pub struct Registry {
    /// With no trailing slash.
    pub origin: String,
    shared: Arc<Shared>,
    _task: Task,
}

struct Shared {
    endpoint: String,
    pages: Vec<Value>,
    heard: Mutex<Vec<Heard>>,
}

/// A request that the registry received.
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
    /// `pages` are search responses. The `pageToken` of each one asks for the next.
    pub async fn stage(
        host: &str,
        endpoint: &str,
        pages: Vec<Value>,
        authority: &Authority,
    ) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let origin = format!("https://{host}:{}", listener.local_addr()?.port());
        let shared = Arc::new(Shared {
            endpoint: endpoint.to_owned(),
            pages,
            heard: Mutex::default(),
        });
        let router = Router::new().fallback(handle).with_state(shared.clone());
        let tls = authority.acceptor(vec![host.to_owned()])?;
        Ok(Self {
            origin,
            shared,
            _task: serve(listener, Some(tls), router),
        })
    }

    pub fn heard(&self) -> Vec<Heard> {
        lock(&self.shared.heard).clone()
    }
}

impl Shared {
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
    State(shared): State<Arc<Shared>>,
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
    let routed = request.is_search_at(&shared.endpoint);
    request.page = shared.page(&request.body).filter(|_| routed);
    let error = |code, message| json!({"errorCode": code, "message": message});
    let (status, answer) = match &request.page {
        Some(page) => (StatusCode::OK, page.clone()),
        None if routed => (
            StatusCode::BAD_REQUEST,
            error("INVALID_ARGUMENT", "unknown pageToken"),
        ),
        None => (StatusCode::NOT_FOUND, error("NOT_FOUND", "no such route")),
    };
    let mut heard = lock(&shared.heard);
    if heard.len() < MAX_HEARD {
        heard.push(request);
    }
    let headers = [(CONTENT_TYPE, "application/json")];
    (status, headers, answer.to_string())
}
