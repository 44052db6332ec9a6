//! Headers, secrets, redirects, TLS and throttling.

use std::io::Write;
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use crate::stub::{Seen, Stub, response};
use crate::support::{Reference, judge, judge_capped, judge_with};

const EMPTY: &str = r#"{"entries":[]}"#;

#[test]
fn headers_come_from_a_flag_a_file_and_the_environment() {
    let stub = Stub::answering(|_| response(200, "", EMPTY));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "\u{feff}X-File: two\r\n\r\n# a comment\r\n").unwrap();
    let args = [
        "manifest",
        &stub.url,
        "--header",
        "X-Flag: one",
        "--header-file",
        file.path().to_str().unwrap(),
    ];
    let ran = judge_with(&args, b"", |command| {
        command
            .env("ARD_HEADERS", "X-Env: three\nUser-Agent: ours")
            .env("HTTP_PROXY", crate::stub::dead_url());
    });
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    let seen = &stub.seen()[0];
    let sent = ["x-flag", "x-file", "x-env", "user-agent"].map(|name| seen.header(name).unwrap());
    assert_eq!(sent, ["one", "two", "three", "ours"]);
}

#[test]
fn no_secret_reaches_a_report_even_when_the_target_echoes_it() {
    let stub = Stub::answering(|seen| {
        let echo = format!(
            "x-echo: {}\r\nset-cookie: id=cookie-secret\r\n",
            seen.header("x-api-key").unwrap_or("")
        );
        response(400, &echo, json!({ "sent": seen.head }).to_string())
    });
    let folder = tempfile::tempdir().unwrap();
    let [junit, html] = ["junit.xml", "report.html"].map(|name| folder.path().join(name));
    let url =
        stub.url.replace("://", "://me:login-secret@") + "?key=query-secret&sig=typed/secret%2f+x";
    let ran = judge(&[
        "registry",
        &url,
        "--header",
        "X-Api-Key: header-secret",
        "--junit",
        junit.to_str().unwrap(),
        "--html",
        html.to_str().unwrap(),
    ]);
    assert_eq!(ran.code, 1);
    assert_eq!(
        stub.seen()[0].header("authorization"),
        Some("Basic bWU6bG9naW4tc2VjcmV0")
    );
    assert_eq!(
        stub.seen()[0].path(),
        "/search?key=query-secret&sig=typed/secret%2f+x"
    );
    let files = [junit, html].map(|path| std::fs::read_to_string(path).unwrap());
    for text in files
        .into_iter()
        .chain([ran.record.to_string(), ran.stdout, ran.stderr])
    {
        for secret in [
            "login-secret",
            "query-secret",
            "typed/secret",
            "header-secret",
            "cookie-secret",
            "bWU6bG9naW4",
        ] {
            assert!(!text.contains(secret), "{secret}");
        }
    }
}

#[test]
fn a_redirect_keeps_the_query_but_not_the_headers_across_origins() {
    let reference = Reference::start(&[]);
    let upstream = reference.url.clone();
    let other = Stub::answering(move |seen| seen.forward(&upstream));
    let elsewhere = other.url.clone();
    let front = Stub::answering(move |seen| {
        response(
            302,
            &format!("location: {elsewhere}{}\r\n", seen.path()),
            "",
        )
    });
    let ran = judge_capped(&[
        "registry",
        &front.url,
        "--header",
        "X-Api-Key: header-secret",
        "--only",
        "search/*",
    ]);
    assert_eq!(ran.code, 0, "{}", ran.stdout);
    assert_eq!(front.seen()[0].header("x-api-key"), Some("header-secret"));
    assert!(other.seen().iter().all(|seen| {
        seen.header("x-api-key")
            .or(seen.header("referer"))
            .is_none()
    }));
}

#[test]
fn a_short_retry_after_is_sat_out() {
    let reference = Reference::start(&[]);
    let (upstream, count) = (reference.url.clone(), AtomicUsize::new(0));
    let stub = Stub::answering(move |seen| match count.fetch_add(1, Ordering::SeqCst) {
        0 | 30 => response(
            429,
            "retry-after: 1\r\n",
            r#"{"errorCode":"RATE_LIMIT_EXCEEDED","message":""}"#,
        ),
        _ => seen.forward(&upstream),
    });
    let ran = judge(&["registry", &stub.url, "--strict"]);
    assert_eq!(ran.code, 0, "{}", ran.stdout);
    let code = ran
        .results()
        .iter()
        .find(|case| case["id"] == "response/error.code-429");
    assert_eq!(code.unwrap()["outcome"], "pass");
}

#[test]
fn throttling_past_the_bound_is_incomplete_and_stops_the_traffic() {
    let reference = Reference::start(&[]);
    let (upstream, count) = (reference.url.clone(), AtomicUsize::new(0));
    let stub = Stub::answering(move |seen| match count.fetch_add(1, Ordering::SeqCst) {
        ..60 => seen.forward(&upstream),
        _ => response(
            429,
            "retry-after: 31536000\r\n",
            r#"{"errorCode":"RATE_LIMIT_EXCEEDED","message":""}"#,
        ),
    });
    let ran = judge_capped(&["registry", &stub.url]);
    assert_eq!((ran.code, ran.breached(&["fail", "warn"])), (3, vec![]));
    assert!(ran.stdout.contains("throttled"));
    assert!(stub.seen().len() < 90, "{} requests", stub.seen().len());
}

#[test]
#[allow(deprecated)] // See `target/tls.rs`.
fn a_private_authority_is_trusted_only_when_named() {
    let issued = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = rustls::pki_types::PrivatePkcs8KeyDer::from(issued.signing_key.serialize_der());
    let config = rustls::ServerConfig::builder().with_no_client_auth();
    let config = Arc::new(
        config
            .with_single_cert(vec![issued.cert.der().clone()], key.into())
            .unwrap(),
    );
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}/ard.json", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let mut tls = rustls::StreamOwned::new(
                rustls::ServerConnection::new(config.clone()).unwrap(),
                stream,
            );
            if Seen::read(&mut tls).is_some() {
                tls.write_all(&response(200, "", EMPTY)).unwrap();
            }
        }
    });
    let refused = judge_capped(&["manifest", &url]);
    assert_eq!(refused.code, 3);
    assert!(refused.stdout.contains("certificate"), "{}", refused.stdout);
    let refused = judge_capped(&["registry", &url]);
    assert_eq!(refused.code, 3);
    assert!(refused.stdout.contains("certificate"), "{}", refused.stdout);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, issued.cert.pem()).unwrap();
    assert_eq!(
        judge(&["manifest", &url, "--ca-cert", file.path().to_str().unwrap()]).code,
        0
    );
}

#[test]
fn each_url_of_one_origin_keeps_its_own_login() {
    let stub = Stub::answering(|_| response(200, "", r#"{"entries":[]}"#));
    let url = |login: &str, path: &str| stub.url.replace("://", &format!("://{login}")) + path;
    judge(&[
        "manifest",
        &url("", "/a"),
        &url("b:b@", "/b"),
        &url("c:c@", "/c"),
    ]);
    let seen = stub.seen();
    let logins = Vec::from_iter(seen[1..].iter().map(|it| it.header("authorization")));
    assert_eq!(logins, [Some("Basic Yjpi"), Some("Basic Yzpj")]);
}
