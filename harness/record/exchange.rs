//! One HTTP request, and what came of it.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::catalogue::named;

/// Stands in a record wherever a secret was.
pub const REDACTED: &str = "[redacted]";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exchange {
    /// The case that sent it, `#`, and its number within that case.
    pub id: String,
    pub request: Request,
    /// The addresses that redirects led to, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub redirects: Vec<String>,
    /// Exactly one of `response` and `failure` is there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub response: Option<Response>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    pub millis: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub method: String,
    pub url: String,
    /// A header of the user's has [`REDACTED`] for its value.
    pub headers: Vec<Header>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<Body>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Response {
    pub status: u16,
    pub headers: Vec<Header>,
    pub body: Body,
}

/// A name in lower case, and a value.
pub type Header = (String, String);

/// Why no whole response arrived.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
}

named! {
    FailureKind {
        /// No connection was made: the name, the port or the certificate is wrong.
        Unreachable = "unreachable",
        /// The connection broke after the request was sent.
        Dropped = "dropped",
        Timeout = "timeout",
        /// The answer went past a limit of ours, or led where we may not go.
        Limit = "limit",
        /// We had stopped sending, because the target had stopped answering.
        NotSent = "not-sent",
    }
}

/// Raw bytes. Stored as a string when they are UTF-8, and as `{"base64": …}` otherwise.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body(pub Vec<u8>);

impl Exchange {
    /// The body of a 200, or of a 203 from a proxy, or else what came instead.
    pub fn document(&self) -> Result<Vec<u8>, String> {
        match self.answer() {
            Ok(response) if matches!(response.status, 200 | 203) => Ok(response.body.0.clone()),
            Ok(response) => Err(format!("status {}", response.status)),
            Err(failure) => Err(failure.message),
        }
    }

    /// What helps against the answer's status, in words that follow it.
    pub fn advice(&self) -> &'static str {
        let status = self.response.as_ref().map_or(0, |it| it.status);
        Response::advice(status, self.request.has_credentials())
    }

    /// To follow the status 403, which on a site is mostly a bot filter's.
    pub fn agent_advice(&self) -> Option<String> {
        self.response.as_ref().filter(|it| it.status == 403)?;
        let own = self.request.headers.iter().find(|it| it.0 == "user-agent");
        let agent = own.map_or(Request::USER_AGENT, |it| &it.1);
        Some(format!(
            " for the User-Agent {agent:?} (-H 'User-Agent: …' sends another)"
        ))
    }

    /// Whether nothing was there to answer, as while a server starts. A port forwarder then
    /// accepts and drops, and a gateway answers in the server's place.
    pub fn is_outage(&self) -> bool {
        match self.answer() {
            Ok(response) => Response::UNAVAILABLE.contains(&response.status),
            Err(failure) => !matches!(failure.kind, FailureKind::Limit | FailureKind::NotSent),
        }
    }

    pub fn answer(&self) -> Result<&Response, Failure> {
        self.response.as_ref().ok_or_else(|| {
            self.failure.clone().unwrap_or(Failure {
                kind: FailureKind::NotSent,
                message: "the record holds no answer".to_owned(),
            })
        })
    }
}

impl Request {
    /// Sent unless a request has another.
    pub const USER_AGENT: &str = concat!("ard-conformance/", env!("CARGO_PKG_VERSION"));

    /// Whether it carried a header of the user's that could let it in.
    pub fn has_credentials(&self) -> bool {
        self.headers.iter().any(|(_, value)| value == REDACTED)
    }

    pub fn get(url: &str) -> Self {
        Self {
            method: "GET".to_owned(),
            url: url.to_owned(),
            headers: vec![(
                "accept".to_owned(),
                "application/json, */*;q=0.1".to_owned(),
            )],
            body: None,
        }
    }
}

impl Response {
    /// The headers that rules and reports read. No other is kept, unless a scenario checks it.
    pub const HEADERS: [&str; 8] = [
        "access-control-allow-origin",
        "cache-control",
        "content-type",
        "etag",
        "expires",
        "last-modified",
        "link",
        "retry-after",
    ];
    /// The statuses that refuse a credential. Of these, only the shape is kept.
    pub const DENIALS: [u16; 3] = [401, 403, 407];
    /// The statuses with which a gateway answers for a server that it cannot reach.
    pub const UNAVAILABLE: [u16; 3] = [502, 503, 504];

    /// What helps against a status that keeps us out, in words that follow it.
    pub fn advice(status: u16, has_credentials: bool) -> &'static str {
        match status {
            401 | 403 if has_credentials => {
                ": the credentials were refused or have expired; --header-command can renew them"
            }
            401 | 403 => ": pass credentials with --header",
            407 => ": a proxy wants a login; name it with --proxy",
            429 => ": throttled; slow down with --rate, or raise --max-wait",
            _ => "",
        }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        if cfg!(any(debug_assertions, fuzzing)) {
            assert!(Self::HEADERS.contains(&name), "{name} is never kept");
        }
        let found = self.headers.iter().find(|(known, _)| known == name);
        found.map(|(_, value)| value.as_str())
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Stored<T> {
    Text(T),
    Bytes { base64: String },
}

impl Serialize for Body {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = match std::str::from_utf8(&self.0) {
            Ok(text) => Stored::Text(text),
            Err(_) => Stored::Bytes {
                base64: STANDARD.encode(&self.0),
            },
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Body {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Stored::<String>::deserialize(deserializer)? {
            Stored::Text(text) => Ok(Self(text.into_bytes())),
            Stored::Bytes { base64 } => {
                STANDARD.decode(base64).map(Self).map_err(de::Error::custom)
            }
        }
    }
}
