//! Client certificates, self-signed servers, HTTP/2, and the words for what goes wrong.

use std::sync::Arc;

use axum::http::Response;
use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, KeyPair, date_time_ymd};
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::version::{TLS12, TLS13};
use rustls::{RootCertStore, ServerConfig, SupportedProtocolVersion};
use tempfile::NamedTempFile;
use tokio_rustls::TlsAcceptor;

use crate::stub::{Stub, response};
use crate::support::{Ran, judge, temp_file};

struct Issued {
    der: CertificateDer<'static>,
    key: KeyPair,
    certificate_file: NamedTempFile,
    key_file: NamedTempFile,
}

impl Issued {
    fn new(adjust: impl FnOnce(&mut CertificateParams)) -> Self {
        let (mut params, key) = (CertificateParams::default(), KeyPair::generate().unwrap());
        adjust(&mut params);
        let certificate = params.self_signed(&key).unwrap();
        Self {
            der: certificate.der().clone(),
            certificate_file: temp_file(certificate.pem()),
            key_file: temp_file(key.serialize_pem()),
            key,
        }
    }

    /// As `openssl req -x509 -subj /CN=…` makes it.
    fn by_openssl(name: &str, last_year: i32) -> Self {
        Self::new(|params| {
            params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
            params.distinguished_name.push(DnType::CommonName, name);
            params.not_after = date_time_ymd(last_year, 1, 1);
        })
    }

    fn flag(&self, name: &str) -> String {
        let file = match name {
            "client-key" => &self.key_file,
            _ => &self.certificate_file,
        };
        format!("--{name}={}", file.path().display())
    }
}

/// A server that speaks only HTTP/2, and ends each connection after one answer.
#[allow(deprecated)] // See `transport/tls.rs`.
fn serve(
    own: &Issued,
    client: Option<&Issued>,
    version: &'static SupportedProtocolVersion,
) -> String {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(client.map(|it| it.der.clone()));
    let verifier = WebPkiClientVerifier::builder(roots.into()).build();
    let key = PrivatePkcs8KeyDer::from(own.key.serialize_der());
    let mut config = ServerConfig::builder_with_protocol_versions(&[version])
        .with_client_cert_verifier(verifier.unwrap_or(WebPkiClientVerifier::no_client_auth()))
        .with_single_cert(vec![own.der.clone()], key.into())
        .unwrap();
    config.alpn_protocols = vec![b"h2".to_vec()];
    let acceptor = TlsAcceptor::from(Arc::new(config));
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    let answer = async move |stream| {
        let stream = tokio::net::TcpStream::from_std(stream).ok()?;
        let stream = acceptor.accept(stream).await.ok()?;
        let mut connection = h2::server::handshake(stream).await.ok()?;
        while let Some(Ok((_, mut reply))) = connection.accept().await {
            let mut body = reply.send_response(Response::new(()), false).ok()?;
            body.send_data(r#"{"entries":[]}"#.into(), true).ok()?;
            connection.graceful_shutdown();
        }
        Some(())
    };
    std::thread::spawn(move || {
        let runtime = tokio::runtime::Runtime::new().unwrap();
        for stream in listener.incoming().flatten() {
            stream.set_nonblocking(true).unwrap();
            runtime.block_on(answer(stream));
        }
    });
    url
}

#[track_caller]
fn assert_incomplete(ran: &Ran, causes: &[&str]) {
    ran.assert_code(3);
    causes.iter().for_each(|cause| ran.assert_gap(cause));
}

#[test]
fn a_self_signed_certificate_is_trusted_for_its_name_and_its_dates() {
    let good = Issued::by_openssl("127.0.0.1", 4000);
    let url = serve(&good, None, &TLS13);
    let long = format!("{url}/{}", "a/".repeat(3000));
    judge(&["manifest", &url, &url, &long, &good.flag("ca-cert")]).assert_code(0);
    assert_incomplete(&judge(&["registry", &url]), &["--ca-cert"]);
    let namesake = Issued::by_openssl("127.0.0.1", 4000);
    let ran = judge(&["registry", &url, &namesake.flag("ca-cert")]);
    assert_incomplete(&ran, &["--ca-cert"]);
    let other_name = Issued::new(|params| {
        *params = CertificateParams::new(["other.test".to_owned()]).unwrap();
        params
            .distinguished_name
            .push(DnType::CommonName, "127.0.0.1");
    });
    for (issued, cause) in [
        (Issued::by_openssl("127.0.0.1", 2001), "has expired"),
        (Issued::by_openssl("*.0.0.1", 4000), "wrong name"),
        (other_name, "wrong name: other.test, and not 127.0.0.1"),
    ] {
        let url = serve(&issued, None, &TLS13);
        assert_incomplete(
            &judge(&["registry", &url, &issued.flag("ca-cert")]),
            &[cause],
        );
    }
}

#[test]
fn a_client_certificate_goes_to_the_target_alone() {
    let server = Issued::by_openssl("127.0.0.1", 4000);
    let [client, stranger] = [(); 2].map(|()| Issued::new(|_| {}));
    let trust = server.flag("ca-cert");
    let both = [&client.key_file, &client.certificate_file].map(|it| std::fs::read(it).unwrap());
    let both = temp_file(both.concat());
    let both = format!("--client-cert={}", both.path().display());
    for version in [&TLS12, &TLS13] {
        let url = serve(&server, Some(&client), version);
        let as_one = |it: &Issued| {
            let flags = [it.flag("client-cert"), it.flag("client-key")];
            judge(&["manifest", &url, &trust, &flags[0], &flags[1]])
        };
        as_one(&client).assert_code(0);
        judge(&["manifest", &url, &trust, &both]).assert_code(0);
        assert_incomplete(&as_one(&stranger), &["refused the client certificate"]);
        let required = ["requires a client certificate", "--client-cert"];
        assert_incomplete(&judge(&["registry", &url, &trust]), &required);
        let location = format!("location: {url}/\r\n");
        let front = Stub::answering(move |_| response(307, &location, ""));
        assert_incomplete(&judge(&["manifest", &front.url, &trust, &both]), &required);
    }
}

#[test]
fn a_key_that_cannot_be_used_is_wrong_usage() {
    let [one, other] = [(); 2].map(|()| Issued::new(|_| {}));
    let pem = one
        .key
        .serialize_pem()
        .replace("PRIVATE", "ENCRYPTED PRIVATE");
    let encrypted = temp_file(pem);
    for (key, cause) in [
        (other.flag("client-key"), "does not match"),
        (
            format!("--client-key={}", encrypted.path().display()),
            "is encrypted",
        ),
        ("--strict".to_owned(), "--client-key"),
    ] {
        let ran = judge(&["manifest", "-", &one.flag("client-cert"), &key]);
        assert!(
            ran.code == 2 && ran.stderr.contains(cause),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn a_web_servers_page_about_tls_is_not_judged() {
    for (status, page, cause) in [
        (
            400,
            "<title>400 No required SSL certificate was sent",
            "--client-cert",
        ),
        (496, "", "--client-cert"),
        (
            400,
            "<title>400 The plain HTTP request was sent to HTTPS port",
            "use https://",
        ),
    ] {
        let stub = Stub::answering(move |_| response(status, "", page));
        assert_incomplete(&judge(&["registry", &stub.url]), &[cause]);
    }
}

#[test]
fn the_wrong_scheme_is_named() {
    let secure = serve(&Issued::new(|_| {}), None, &TLS13).replace("https:", "http:");
    assert_incomplete(&judge(&["registry", &secure]), &["use https://"]);
    let plain = crate::support::Reference::start(&[]);
    let ran = judge(&["registry", &plain.url.replace("http:", "https:")]);
    assert_incomplete(&ran, &["use http://"]);
}
