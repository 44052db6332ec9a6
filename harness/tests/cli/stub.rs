//! A small HTTP server on loopback, for targets that no correct server would be.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tempfile::NamedTempFile;

use crate::support::{Reference, temp_file};

#[derive(Clone, Debug)]
pub struct Seen {
    /// The request line and the headers.
    pub head: String,
    pub body: Vec<u8>,
}

pub struct Stub {
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Stub {
    /// Answers each request with the bytes that `answer` returns.
    pub fn answering(answer: impl Fn(&Seen) -> Vec<u8> + Send + Sync + 'static) -> Self {
        Self::start(move |seen, stream| drop(stream.write_all(&answer(seen))))
    }

    pub fn start(handle: impl Fn(&Seen, &mut TcpStream) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let stub = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            seen: Arc::default(),
        };
        let (log, handle) = (stub.seen.clone(), Arc::new(handle));
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (log, handle) = (log.clone(), handle.clone());
                std::thread::spawn(move || {
                    if let Some(seen) = Seen::read(&mut stream) {
                        log.lock().unwrap().push(seen.clone());
                        handle(&seen, &mut stream);
                    }
                });
            }
        });
        stub
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }
}

/// A TLS server on loopback, with a certificate that it signed itself.
pub struct TlsStub {
    pub port: u16,
    pub authority: NamedTempFile,
    /// One item for each connection.
    pub seen: Arc<Mutex<Vec<Option<Seen>>>>,
}

impl TlsStub {
    #[allow(deprecated)] // See `transport/tls.rs`.
    pub fn answering(answer: fn(&Seen) -> Vec<u8>) -> Self {
        let names = ["localhost", "127.0.0.1"].map(str::to_owned);
        let issued = rcgen::generate_simple_self_signed(names).unwrap();
        let key = rustls::pki_types::PrivatePkcs8KeyDer::from(issued.signing_key.serialize_der());
        let config = rustls::ServerConfig::builder().with_no_client_auth();
        let config = config.with_single_cert(vec![issued.cert.der().clone()], key.into());
        let config = Arc::new(config.unwrap());
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            port: listener.local_addr().unwrap().port(),
            authority: temp_file(issued.cert.pem()),
            seen: Arc::default(),
        };
        let log = server.seen.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let connection = rustls::ServerConnection::new(config.clone()).unwrap();
                let mut tls = rustls::StreamOwned::new(connection, stream);
                let seen = Seen::read(&mut tls);
                log.lock().unwrap().push(seen.clone());
                let Some(seen) = seen else { continue };
                let _ = tls.write_all(&answer(&seen));
            }
        });
        server
    }
}

impl Seen {
    pub fn read(stream: impl Read) -> Option<Self> {
        let mut reader = BufReader::new(stream);
        let mut seen = Self {
            head: String::new(),
            body: Vec::new(),
        };
        while !seen.head.ends_with("\r\n\r\n") {
            reader
                .read_line(&mut seen.head)
                .ok()
                .filter(|read| *read > 0)?;
        }
        seen.body = vec![
            0;
            seen.header("content-length")
                .map_or(0, |length| length.parse().unwrap())
        ];
        reader.read_exact(&mut seen.body).ok()?;
        Some(seen)
    }

    pub fn path(&self) -> &str {
        self.head.split(' ').nth(1).unwrap()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(": "));
        headers
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
            .map(|(_, value)| value)
    }

    /// Passes the request on to another server on loopback, and returns its whole answer.
    pub fn forward(&self, url: &str) -> Vec<u8> {
        let mut stream =
            TcpStream::connect(url.trim_start_matches("http://").trim_end_matches('/')).unwrap();
        let head = self.head.replacen("\r\n", "\r\nconnection: close\r\n", 1);
        stream
            .write_all(&[head.as_bytes(), &self.body].concat())
            .unwrap();
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer).unwrap();
        answer
    }
}

/// A whole response. Each of `headers` ends in CRLF.
pub fn response(status: u16, headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let (body, length) = (body.as_ref(), body.as_ref().len());
    let head = format!(
        "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-type: application/json\r\n\
         content-length: {length}\r\n{headers}\r\n"
    );
    [head.as_bytes(), body].concat()
}

/// A 429 that asks for a wait of so many seconds.
pub fn throttled(seconds: u64) -> Vec<u8> {
    let body = r#"{"errorCode":"RATE_LIMIT_EXCEEDED","message":"later"}"#;
    response(429, &format!("retry-after: {seconds}\r\n"), body)
}

/// An address on loopback at which nothing listens.
pub fn dead_url() -> String {
    let listener = TcpListener::bind("127.0.0.2:0").or_else(|_| TcpListener::bind("127.0.0.1:0"));
    format!("http://{}", listener.unwrap().local_addr().unwrap())
}

/// Passes requests on to the reference, except those for which `instead` has an answer.
pub fn in_front_of(
    reference: &Reference,
    instead: impl Fn(usize, &Seen) -> Option<Vec<u8>> + Send + Sync + 'static,
) -> Stub {
    let (url, count) = (reference.url.clone(), AtomicUsize::new(0));
    Stub::answering(move |seen| {
        instead(count.fetch_add(1, Ordering::SeqCst), seen).unwrap_or_else(|| seen.forward(&url))
    })
}

pub fn body_of(seen: &Seen) -> Value {
    serde_json::from_slice(&seen.body).unwrap_or_default()
}
