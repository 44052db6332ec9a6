//! A stub registry, which the operator configures as a peer of the registry under test.
//!
//! Each case puts a canary, a word of its own, into its query. The stub finds that word in what it
//! is sent, logs the request for that case and answers as the case says. Any other query finds
//! nothing, unless it has the word for which the stub holds entries throughout.

use std::collections::HashMap;
use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::header::{CONTENT_TYPE, HOST};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse as _, Response};
use futures_util::{StreamExt as _, stream};
use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};

use super::task::lock;
use crate::record::Header;
use crate::rules::filter::{Filter, Fit};
use crate::rules::json;
use crate::transport::secrets;

/// How often a circular peer sends one query back. Any sane limit on hops is lower.
pub const MAX_ECHOES: usize = 12;
/// How many requests are logged for one case.
const MAX_HEARD: usize = 64;
/// ARD names no header against loops, so a circular peer passes on any that sounds like one.
const LOOP_GUARDS: [&str; 7] = [
    "via", "hop", "loop", "visited", "depth", "forwards", "federat",
];
/// The credential that we send where the user has given none.
pub const MADE_UP_TOKEN: &str = "made-up-by-ard-conformance";
const DRIP: Duration = Duration::from_millis(500);

/// Serves until it is dropped.
pub struct Peer {
    address: SocketAddr,
    cases: Cases,
    held: Held,
    _stop: oneshot::Sender<()>,
}

/// The cases under way, by canary.
type Cases = Arc<Mutex<HashMap<String, Weak<PeerCase>>>>;

/// A word, and the entries that any query with it finds.
type Held = Arc<OnceLock<(String, Vec<Value>)>>;

#[derive(Clone, Deserialize)]
#[serde(tag = "behaviour", rename_all = "lowercase")]
pub enum Behaviour {
    /// Its entries, with the filter and paging applied.
    Honest,
    /// Honest, but with one result on a page.
    #[serde(skip)]
    ShortPages,
    Empty,
    /// Breaks the connection.
    Dead,
    /// Says nothing for as long as the case lasts.
    Slow,
    /// Begins an answer and never ends it.
    Dripping,
    /// This answer, whatever was asked.
    Malformed {
        status: u16,
        body: String,
    },
    /// Honest, but has the registry as its own peer, and so asks it back under `auto`.
    Circular,
}

/// How the stub behaves in one case, and what it received. Dropping this forgets the canary.
pub struct PeerCase {
    behaviour: Behaviour,
    entries: Vec<Value>,
    heard: Mutex<Vec<Heard>>,
    /// Closed when the case drops its receiver, which ends every request that is still waiting.
    echoes: mpsc::UnboundedSender<Echo>,
}

/// A request that carried the canary.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Heard {
    pub method: String,
    /// The name and port by which the registry knows us.
    pub host: String,
    pub path: String,
    pub content_type: String,
    /// `Null` when it is not JSON.
    pub body: Value,
    /// The names of the headers that hold a credential of the caller's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub credentials: Vec<String>,
}

/// A query for the case to send back to the registry. The stub answers once this is dropped.
pub struct Echo {
    pub body: Value,
    pub headers: Vec<Header>,
    _done: oneshot::Sender<()>,
}

/// A word that no entry holds, and that differs by run and by case.
pub fn canary(seed: u64, case: &str) -> String {
    let hash = digest(&SHA256, format!("{seed} {case}").as_bytes());
    let letter = |byte: &u8| char::from(b"bcdfghjkmnpqvwxz"[usize::from(byte & 15)]);
    let letters: String = hash.as_ref().iter().take(12).map(letter).collect();
    format!("qz{letters}")
}

impl Peer {
    pub async fn bind(listen: SocketAddr) -> io::Result<Self> {
        let listener = TcpListener::bind(listen).await?;
        let address = listener.local_addr()?;
        let (cases, held) = (Cases::default(), Held::default());
        let router = Router::new()
            .fallback(handle)
            .with_state((cases.clone(), held.clone()));
        let (stop, stopped) = oneshot::channel();
        let serving = axum::serve(listener, router)
            .with_graceful_shutdown(async { stopped.await.unwrap_or_default() });
        tokio::spawn(serving.into_future());
        Ok(Self {
            address,
            cases,
            held,
            _stop: stop,
        })
    }

    /// The base URL, with no trailing slash.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Holds these entries from now on, for every query that has `word` and no canary.
    pub fn hold(&self, word: &str, entries: Vec<Value>) {
        self.held.get_or_init(|| (word.to_owned(), entries));
    }

    /// Says how to answer queries that hold `canary`.
    pub fn add_case(
        &self,
        canary: &str,
        behaviour: Behaviour,
        entries: Vec<Value>,
    ) -> (Arc<PeerCase>, mpsc::UnboundedReceiver<Echo>) {
        let (echoes, receiver) = mpsc::unbounded_channel();
        let case = Arc::new(PeerCase {
            behaviour,
            entries,
            heard: Mutex::default(),
            echoes,
        });
        lock(&self.cases).insert(canary.to_owned(), Arc::downgrade(&case));
        (case, receiver)
    }
}

impl Heard {
    /// Whether it lets a peer ask its own peers.
    pub fn travels_on(&self) -> bool {
        self.body.is_object()
            && self
                .body
                .get("federation")
                .is_none_or(|mode| mode == "auto")
    }
}

impl PeerCase {
    pub fn heard(&self) -> Vec<Heard> {
        lock(&self.heard).clone()
    }

    /// Logs a request, and counts those so far that a peer would forward. `None` once the log is full.
    fn log(&self, request: &Heard) -> Option<usize> {
        let mut heard = lock(&self.heard);
        (heard.len() < MAX_HEARD).then(|| {
            heard.push(request.clone());
            heard.iter().filter(|one| one.travels_on()).count()
        })
    }

    async fn answer(&self, request: &Heard, round: Option<usize>, headers: &HeaderMap) -> Response {
        match &self.behaviour {
            Behaviour::Honest => {}
            Behaviour::ShortPages => {
                let mut request = request.clone();
                if let Some(members) = request.body.as_object_mut() {
                    members.insert("pageSize".to_owned(), json!(1));
                }
                return page(&self.entries, &request);
            }
            Behaviour::Empty => return page(&[], request),
            Behaviour::Dead => {
                let broken = stream::iter([Err::<String, _>("dead")]);
                return reply(200, Body::from_stream(broken));
            }
            Behaviour::Slow => self.echoes.closed().await,
            Behaviour::Dripping => {
                let drops = stream::unfold(self.echoes.clone(), |case| async {
                    tokio::time::sleep(DRIP).await;
                    (!case.is_closed()).then_some((" ", case))
                });
                let body = stream::iter([r#"{"results":["#]).chain(drops);
                return reply(200, Body::from_stream(body.map(io::Result::Ok)));
            }
            Behaviour::Malformed { status, body } => return reply(*status, body.clone().into()),
            Behaviour::Circular => {
                if request.travels_on() && round.is_some_and(|round| round <= MAX_ECHOES) {
                    self.echo(request, headers).await;
                }
            }
        }
        page(&self.entries, request)
    }

    async fn echo(&self, request: &Heard, headers: &HeaderMap) {
        let guards = headers.iter().filter_map(|(name, value)| {
            let mut words = name.as_str().split('-');
            let guards = words.any(|word| LOOP_GUARDS.iter().any(|guard| word.starts_with(guard)));
            guards.then_some((name.to_string(), value.to_str().ok()?.to_owned()))
        });
        let mut body = request.body.as_object().cloned().unwrap_or_default();
        body.insert("federation".to_owned(), json!("auto"));
        body.remove("pageToken");
        let (done, answered) = oneshot::channel();
        let echo = Echo {
            body: body.into(),
            headers: guards.collect(),
            _done: done,
        };
        if self.echoes.send(echo).is_ok() {
            answered.await.unwrap_or_default();
        }
    }
}

async fn handle(
    State((cases, held)): State<(Cases, Held)>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let header = |name| {
        let value = headers.get(name).and_then(|value| value.to_str().ok());
        value.unwrap_or_default().to_owned()
    };
    let mut request = Heard {
        method: method.to_string(),
        host: header(HOST),
        path: uri.path().trim_end_matches('/').to_owned(),
        content_type: header(CONTENT_TYPE),
        body: json::parse(&body).unwrap_or_default(),
        credentials: Vec::new(),
    };
    let text = format!("{uri} {}", String::from_utf8_lossy(&body)).to_lowercase();
    let case = lock(&cases)
        .iter()
        .find(|(canary, _)| text.contains(canary.as_str()))
        .and_then(|(_, case)| case.upgrade());
    if case
        .as_ref()
        .is_some_and(|case| matches!(case.behaviour, Behaviour::Empty))
    {
        request.credentials = with_credentials(&headers);
    }
    let held = held.get().filter(|(word, _)| text.contains(word.as_str()));
    let round = case.as_ref().and_then(|case| case.log(&request));
    match (request.path.rsplit('/').next(), case) {
        (Some("search"), Some(case)) => case.answer(&request, round, &headers).await,
        (Some("search"), None) => page(held.map_or(&[], |(_, entries)| entries), &request),
        (Some("explore"), _) => reply(200, r#"{"resultType":"facets","facets":{}}"#.into()),
        _ => {
            let error = json!({"errorCode": "NOT_FOUND", "message": "use POST /search"});
            reply(404, error.to_string().into())
        }
    }
}

fn with_credentials(headers: &HeaderMap) -> Vec<String> {
    let secrets = secrets::known().redactor();
    let is_credential = |value: &str| value.contains(MADE_UP_TOKEN) || secrets.finds(value);
    let found = headers
        .iter()
        .filter(|(_, it)| it.to_str().is_ok_and(is_credential));
    found.map(|(name, _)| name.to_string()).collect()
}

/// The page of `entries` that an honest registry gives. Its token is an offset.
fn page(entries: &[Value], request: &Heard) -> Response {
    let filter = Filter::of(&request.body["query"]);
    let size = request.body["pageSize"]
        .as_f64()
        .filter(|size| *size >= 1.0);
    let token = request.body["pageToken"].as_str();
    let offset: usize = token.and_then(|token| token.parse().ok()).unwrap_or(0);
    let matches = entries
        .iter()
        .filter(|entry| filter.fit(entry) == Fit::Exact);
    let mut rest = matches.skip(offset);
    let results: Vec<&Value> = rest.by_ref().take(size.unwrap_or(10.0) as usize).collect();
    let body = match rest.next() {
        Some(_) => json!({"results": results, "pageToken": (offset + results.len()).to_string()}),
        None => json!({ "results": results }),
    };
    reply(200, body.to_string().into())
}

fn reply(status: u16, body: Body) -> Response {
    let status = StatusCode::from_u16(status).unwrap_or_default();
    (status, [(CONTENT_TYPE, "application/json")], body).into_response()
}
