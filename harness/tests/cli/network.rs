//! Headers, secrets, redirects, TLS and throttling.

use std::io::Write;

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use serde_json::json;

use crate::stub::{Seen, Stub, TlsStub, dead_url, in_front_of, response, throttled};
use crate::support::{Ran, Reference, judge, judge_capped, judge_with, temp_file, without_roots};

const EMPTY: &str = r#"{"entries":[]}"#;

#[test]
fn headers_come_from_a_flag_a_file_and_the_environment() {
    let stub = Stub::answering(|_| response(200, "", EMPTY));
    let file = temp_file("\u{feff}X-File: two\r\n\r\n# a comment\r\n");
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
            .env("http_proxy", dead_url());
    });
    ran.assert_code(0);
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
    let other = in_front_of(&reference, |_, _| None);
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
    ran.assert_code(0);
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
    let stub = in_front_of(&reference, |count, _| {
        [0, 30].contains(&count).then(|| throttled(1))
    });
    let ran = judge(&["registry", &stub.url, "--strict"]);
    ran.assert_code(0);
    assert_eq!(ran.outcome("response/error.code-429"), "pass");
}

#[test]
fn throttling_past_the_bound_is_incomplete_and_stops_the_traffic() {
    let reference = Reference::start(&[]);
    let stub = in_front_of(&reference, |count, _| {
        (count >= 60).then(|| throttled(31_536_000))
    });
    let ran = judge_capped(&["registry", &stub.url]);
    assert_eq!((ran.code, ran.breached(&["fail", "warn"])), (3, vec![]));
    assert!(ran.stdout.contains("throttled; slow down with --rate"));
    assert!(stub.seen().len() < 90, "{} requests", stub.seen().len());
}

#[test]

fn a_private_authority_is_trusted_only_when_named() {
    let server = TlsStub::answering(|_| response(200, "", EMPTY));
    let url = format!("https://127.0.0.1:{}/ard.json", server.port);
    let refused = judge_capped(&["manifest", &url]);
    assert_eq!(refused.code, 3);
    refused.assert_says("certificate");
    let refused = judge_capped(&["registry", &url]);
    assert_eq!(refused.code, 3);
    refused.assert_says("certificate");
    let authority = server.authority.path().to_str().unwrap();
    let named = ["manifest", &url, "--ca-cert", authority];
    assert_eq!(judge(&named).code, 0);
    assert_eq!(judge_with(&named, b"", without_roots).code, 0);
    let refused = judge_with(&named[..2], b"", without_roots);
    refused.assert_says("--ca-cert");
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

fn gzip(plain: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(plain).unwrap();
    encoder.finish().unwrap()
}

fn zlib(plain: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(plain).unwrap();
    encoder.finish().unwrap()
}

/// One uncompressed meta-block and an empty last one (RFC 7932 §9.2).
fn brotli(plain: &[u8]) -> Vec<u8> {
    let head = ((plain.len() as u32 - 1) << 4 | 1 << 20).to_le_bytes();
    [&head[..3], plain, &[3]].concat()
}

/// A frame with a window of 128 KiB, and these blocks of one repeated byte (RFC 8878 §3.1.1).
fn zstd(runs: impl IntoIterator<Item = (u8, u32)>) -> Vec<u8> {
    let mut frame = vec![0x28, 0xb5, 0x2f, 0xfd, 0, 7 << 3];
    for (byte, count) in runs {
        frame.extend(&(count << 3 | 2).to_le_bytes()[..3]);
        frame.push(byte);
    }
    [frame, vec![1, 0, 0]].concat()
}

fn fetch_coded(coding: &str, body: Vec<u8>) -> Ran {
    let header = format!("content-encoding: {coding}\r\n");
    let stub = Stub::answering(move |_| response(200, &header, &body));
    judge(&["manifest", &stub.url, "--max-size", "1"])
}

#[test]
fn every_common_content_coding_is_decoded() {
    let plain = EMPTY.as_bytes();
    let (head, tail) = plain.split_at(5);
    let frame = |part: &[u8]| zstd(part.iter().map(|byte| (*byte, 1)));
    let skippable = vec![0x50, 0x2a, 0x4d, 0x18, 1, 0, 0, 0, 9];
    for (coding, body) in [
        ("gzip", gzip(plain)),
        ("x-gzip", [gzip(head), gzip(tail)].concat()),
        ("GZIP", gzip(plain)),
        ("deflate", zlib(plain)),
        ("br", brotli(plain)),
        ("zstd", [frame(head), skippable, frame(tail)].concat()),
        ("identity", plain.to_vec()),
        ("deflate, identity,br", brotli(&zlib(plain))),
        ("br\r\ncontent-encoding: gzip", gzip(&brotli(plain))),
    ] {
        let ran = fetch_coded(coding, body);
        assert_eq!(ran.code, 0, "{coding}: {}", ran.stdout);
    }
    let empty = fetch_coded("gzip", Vec::new());
    assert_eq!(empty.code, 1, "an empty body is read, and is no manifest");
}

#[test]
fn a_body_that_cannot_be_decoded_is_a_gap_that_says_why() {
    let plain = EMPTY.as_bytes();
    let cut = |mut coded: Vec<u8>| {
        coded.truncate(coded.len() - 3);
        coded
    };
    let spaces = vec![b' '; 2 << 20];
    for (coding, body, cause) in [
        ("compress", plain.to_vec(), "compress"),
        ("gzip", cut(gzip(plain)), "gzip"),
        ("deflate", cut(zlib(plain)), "deflate"),
        ("br", cut(brotli(plain)), "br"),
        ("zstd", cut(zstd([(b' ', 9)])), "zstd"),
        ("br,br,br,br,br,br", plain.to_vec(), "over 5"),
        ("deflate", zlib(&spaces), "--max-size"),
        ("gzip, gzip", gzip(&gzip(&spaces)), "--max-size"),
        ("zstd", zstd(vec![(b' ', 1 << 17); 40_000]), "--max-size"),
    ] {
        let ran = fetch_coded(coding, body);
        let gaps = ran.record["gaps"].to_string();
        assert!(ran.code == 3 && gaps.contains(cause), "{coding}: {gaps}");
    }
}

#[test]
fn a_document_may_come_with_203() {
    let stub = Stub::answering(|seen| match seen.path() {
        "/.well-known/ard.json" => response(203, "", EMPTY),
        _ => response(404, "", ""),
    });
    let url = format!("{}/.well-known/ard.json", stub.url);
    for args in [["manifest", &url], ["publisher", &stub.url]] {
        let ran = judge(&args);
        ran.assert_code(0);
    }
}

#[test]
fn the_get_after_a_303_describes_no_content() {
    let stub = Stub::answering(|seen| match seen.path() {
        "/search" => response(303, "location: /answer\r\n", ""),
        _ => response(200, "", r#"{"results":[]}"#),
    });
    let flags = ["-H", "Content-Language: en", "--only=search/request"];
    judge(&[&["registry", &stub.url], &flags[..]].concat());
    let sent =
        |seen: &Seen| ["content-type", "content-language"].map(|it| seen.header(it).is_some());
    let seen = stub.seen();
    assert!(seen[1].head.starts_with("GET /answer"));
    assert_eq!((sent(&seen[0]), sent(&seen[1])), ([true; 2], [false; 2]));
}

#[test]
fn plain_http_needs_no_root_certificates() {
    let stub = Stub::answering(|_| response(200, "", EMPTY));
    judge_with(&["manifest", &stub.url], b"", without_roots).assert_code(0);
}

#[test]
fn a_response_keeps_only_the_headers_that_are_read() {
    let headers = "x-auth-token: minted\r\nx-region: north\r\netag: \"1\"\r\n";
    let stub = Stub::answering(move |_| response(200, headers, r#"{"results":[]}"#));
    let folder = tempfile::tempdir().unwrap();
    let scenario = "format: 1\nscenarios: [{id: own/region, description: d, steps: [{get: /x, checks: \
        [{check: header, names: [X-Region], pattern: north, requirement: search.endpoint}]}]}]";
    std::fs::write(folder.path().join("own.yaml"), scenario).unwrap();
    let suite = format!("--suite={}", folder.path().display());
    let ran = judge(&["registry", &stub.url, &suite, "--only=own"]);
    assert_eq!(ran.outcome("own/region"), "pass");
    let kept = json!([
        ["content-type", "application/json"],
        ["x-region", "north"],
        ["etag", "\"1\""]
    ]);
    assert_eq!(ran.record["exchanges"][0]["response"]["headers"], kept);
}

#[test]
fn a_denial_is_judged_without_its_words() {
    for status in [401, 403, 407] {
        let headers = "www-authenticate: Bearer error=\"echoed\"\r\netag: echoed\r\n";
        let body = r#"{"errorCode": "UNAUTHORIZED", "message": "echoed", "echoed": 1}"#;
        let stub = Stub::answering(move |_| response(status, headers, body));
        let ran = judge(&["registry", &stub.url]);
        assert!(!ran.record.to_string().contains("echoed"));
        let kept = &ran.record["exchanges"][0]["response"]["headers"];
        assert_eq!(kept[1], json!(["www-authenticate", "Bearer"]));
        assert_eq!(ran.outcome("response/error.envelope"), "pass");
        let miscoded = ran.breached(&["warn"]) == ["error.code-401"];
        assert_eq!((ran.code, miscoded), (3, status == 401));
    }
}
