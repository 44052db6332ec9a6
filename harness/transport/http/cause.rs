//! Says in plain words why a request did not get through, and which flag helps.

use std::error::Error;
use std::io;

use reqwest::header::HeaderMap;
use rustls::CertificateError;
use url::Url;

use super::route::Route;
use crate::record::{Failure, FailureKind, Response};
use crate::transport::proxy::Proxy;

/// The alerts with which a server refuses a client certificate, or the lack of one.
const REFUSALS: [&str; 10] = [
    "AccessDenied",
    "BadCertificate",
    "CertificateExpired",
    "CertificateRequired",
    "CertificateRevoked",
    "CertificateUnknown",
    "DecryptError",
    "HandshakeFailure",
    "UnknownCA",
    "UnsupportedCertificate",
];
/// What nginx says with status 400 in place of an alert.
const CERTIFICATE_PAGES: [&str; 2] = ["No required SSL certificate", "SSL certificate error"];
/// What nginx, Go and Apache say with status 400 to plain HTTP on a port for TLS.
const TLS_PORT_PAGES: [&str; 3] = [
    "plain HTTP request was sent to HTTPS port",
    "HTTP request to an HTTPS server",
    "speaking plain HTTP to an SSL-enabled",
];

pub struct Cause {
    pub failure: Failure,
    /// Whether another attempt could connect.
    pub may_pass: bool,
}

impl Cause {
    pub fn new(kind: FailureKind, message: impl ToString) -> Self {
        let message = message.to_string();
        Self {
            failure: Failure { kind, message },
            may_pass: false,
        }
    }

    pub fn limit(message: impl ToString) -> Self {
        Self::new(FailureKind::Limit, message)
    }

    pub fn not_sent(message: impl ToString) -> Self {
        Self::new(FailureKind::NotSent, message)
    }

    pub fn unreachable(why: impl std::fmt::Display) -> Self {
        Self::new(FailureKind::Unreachable, format!("cannot connect: {why}"))
    }

    pub fn passing(self) -> Self {
        let may_pass = true;
        Self { may_pass, ..self }
    }
}

/// reqwest's own message only repeats the URL. The cause is in its chain.
pub fn of_error(error: reqwest::Error, url: &Url, route: &Route) -> Cause {
    let error = error.without_url();
    let chain = Vec::from_iter(std::iter::successors(Some(&error as &dyn Error), below));
    // hyper keeps its tunnel's errors private, and h2 keeps only the text of an alert.
    let texts = Vec::from_iter(chain.iter().map(ToString::to_string));
    let says = |words: &str| texts.iter().any(|text| text.contains(words));
    let root = texts.last().map_or("", String::as_str);
    let tls = chain.iter().find_map(|it| it.downcast_ref());
    let (is_https, is_new) = (url.scheme() == "https", !route.has_answered());
    if let Some(proxy) = &route.proxy
        && (says("tunnel error") || !is_https && error.is_connect())
    {
        let (source, host) = (proxy.source, url.authority());
        let why = match tls {
            _ if says("proxy authorization required") => return needs_login(proxy),
            Some(tls) => return Cause::unreachable(format!("{proxy}: {}", of_tls(tls))),
            // hyper does not pass the status on, and tinyproxy answers a wrong login with 401.
            _ if says("unsuccessful") && proxy.has_login() => {
                format!("refused the login or a tunnel to {host}, or cannot reach it")
            }
            _ if says("unsuccessful") => format!("refused a tunnel to {host}, or cannot reach it"),
            _ => format!("does not answer: {root}"),
        };
        return Cause::unreachable(format!("{proxy} {why} (see {source})")).passing();
    }
    let was_asked = route.was_asked_for_certificate();
    let mut alerts = REFUSALS.iter();
    if let Some(alert) = alerts.find(|it| was_asked && says(&format!("fatal alert: {it}"))) {
        return refused_certificate(route, &format!("TLS alert {alert}"));
    }
    match tls {
        Some(tls) if error.is_connect() && is_new => Cause::unreachable(of_tls(tls)),
        Some(tls) if error.is_connect() => Cause::unreachable(of_tls(tls)).passing(),
        _ if error.is_builder() || says("only private addresses") => Cause::unreachable(root),
        _ if says("dns error") && is_new => Cause::unreachable(root),
        _ if was_asked && is_new && !says("tcp connect error") => {
            refused_certificate(route, "it asked for one, and closed the connection").passing()
        }
        _ if error.is_connect() && is_https && is_new && !says("tcp connect error") => {
            let why = "the server closed the connection during the TLS handshake";
            Cause::unreachable(format!("{why}; if it speaks plain HTTP, use http://")).passing()
        }
        _ if error.is_connect() => Cause::unreachable(root).passing(),
        _ => {
            let hint = match &route.proxy {
                _ if is_https || !is_new => String::new(),
                Some(proxy) => format!(", on the way through {proxy} (see {})", proxy.source),
                None => "; if this port speaks TLS, use https://".to_owned(),
            };
            let message = format!("the connection broke: {root}{hint}");
            Cause::new(FailureKind::Dropped, message)
        }
    }
}

/// `source` passes over what an `io::Error` wraps.
fn below<'a>(error: &&'a (dyn Error + 'static)) -> Option<&'a (dyn Error + 'static)> {
    match error.downcast_ref::<io::Error>() {
        Some(error) => error.get_ref().map(|inner| inner as _),
        None => (*error).source(),
    }
}

fn of_tls(error: &rustls::Error) -> String {
    use CertificateError::*;
    let certificate = match error {
        rustls::Error::InvalidCertificate(certificate) => certificate,
        rustls::Error::InvalidMessage(_) => {
            return "the server does not speak TLS on this port; use http://".to_owned();
        }
        rustls::Error::AlertReceived(_) | rustls::Error::PeerIncompatible(_) => {
            return format!(
                "the TLS handshake failed ({error}); the server has to know this host name, and \
                 speak HTTP/2 or HTTP/1.1 over TLS 1.2 or 1.3"
            );
        }
        _ => return format!("TLS failed: {error}"),
    };
    let is = |name: &str| format!("{certificate:?}").contains(name);
    let why = match certificate {
        UnknownIssuer | BadSignature => {
            "has an unknown issuer; trust it, or its authority, with --ca-cert".to_owned()
        }
        Expired | ExpiredContext { .. } => "has expired; renew it".to_owned(),
        NotValidYet | NotValidYetContext { .. } => "is not valid yet; check the clocks".to_owned(),
        NotValidForNameContext {
            expected,
            presented,
        } => {
            let names = presented.iter().take(5).map(|name| {
                let inner = name.split_once('(').map_or(&**name, |it| it.1);
                inner.trim_matches(['"', ')'])
            });
            let names = match Vec::from_iter(names).join(", ") {
                none if none.is_empty() => "no subjectAltName".to_owned(),
                names => names,
            };
            let host = expected.to_str();
            format!("has the wrong name: {names}, and not {host}; use a name that it has")
        }
        NotValidForName => "has the wrong name; use a name that it has".to_owned(),
        _ if is("CaUsedAsEndEntity") => "is self-signed; trust it with --ca-cert".to_owned(),
        _ if is("UnsupportedCertVersion") => {
            "is of X.509 version 1; issue it again with a subjectAltName".to_owned()
        }
        other => format!("is not valid: {other}"),
    };
    format!("the server's certificate {why}")
}

fn refused_certificate(route: &Route, sign: &str) -> Cause {
    let (what, advice) = match (&route.identity, route.is_named) {
        (Some(_), _) => (
            "refused the",
            "check the issuer and the dates of --client-cert",
        ),
        (None, true) => ("requires a", "give one with --client-cert and --client-key"),
        (None, false) => (
            "requires a",
            "--client-cert goes only to the origin that you name",
        ),
    };
    Cause::unreachable(format!(
        "the server {what} client certificate ({sign}); {advice}"
    ))
}

fn needs_login(proxy: &Proxy) -> Cause {
    let source = proxy.source;
    Cause::unreachable(match proxy.has_login() {
        true => format!("{proxy} refused the login in {source} (status 407)"),
        false => format!("{proxy} needs a login (status 407); put USER:PASSWORD@ in {source}"),
    })
}

/// `Some` for a response that came from something in the target's way, and so must not be judged.
pub fn of_response(
    status: u16,
    headers: &HeaderMap,
    body: &[u8],
    url: &Url,
    route: &Route,
) -> Option<Cause> {
    if status < 400 {
        return None;
    }
    let is_json = body.trim_ascii_start().starts_with(b"{");
    // Through a tunnel the proxy cannot answer.
    if let Some(proxy) = route.proxy.as_ref().filter(|_| url.scheme() == "http") {
        let (is_signed, source) = (is_from_proxy(headers), proxy.source);
        // tinyproxy answers a wrong login with 401.
        if status == 407 || status == 401 && is_signed {
            return Some(needs_login(proxy));
        }
        let is_usual = status == 403 || Response::UNAVAILABLE.contains(&status);
        if is_signed || is_usual && !is_json && !route.has_answered() {
            let host = url.authority();
            let why = format!("{proxy} gave status {status} for {host} (see {source})");
            return Some(Cause {
                may_pass: status >= 500,
                ..Cause::unreachable(why)
            });
        }
    }
    let page = String::from_utf8_lossy(&body[..body.len().min(2048)]);
    let says = |all: &[&str]| status == 400 && !is_json && all.iter().any(|it| page.contains(it));
    if matches!(status, 495 | 496) || says(&CERTIFICATE_PAGES) {
        return Some(refused_certificate(route, &format!("status {status}")));
    }
    (status == 497 || says(&TLS_PORT_PAGES))
        .then(|| Cause::unreachable("the server speaks TLS on this port; use https://"))
}

/// Whether a proxy says that it wrote this response itself (RFC 9209 §2.1.1).
fn is_from_proxy(headers: &HeaderMap) -> bool {
    let has = |name: &str, words: &str| {
        let mut values = headers.get_all(name).iter().flat_map(|it| it.to_str());
        values.any(|value| value.to_ascii_lowercase().contains(words))
    };
    has("proxy-status", "error=") || has("x-squid-error", "") || has("server", "tinyproxy")
}
