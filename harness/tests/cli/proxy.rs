//! `--proxy` and the proxy variables. No proxy here goes anywhere but to a test's own server.

use std::io::{Write as _, copy};
use std::net::TcpStream;

use crate::stub::{Stub, TlsStub, dead_url, response};
use crate::support::{judge, judge_with};

const EMPTY: &str = r#"{"entries":[]}"#;
/// A name that only the proxy is asked about.
const REMOTE: &str = "http://registry.test/ard.json";

fn tunnel_to(port: u16) -> Stub {
    Stub::start(move |_, client| {
        let mut server = TcpStream::connect(("127.0.0.1", port)).unwrap();
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
        let (mut from, mut to) = (client.try_clone().unwrap(), server.try_clone().unwrap());
        std::thread::spawn(move || copy(&mut from, &mut to));
        let _ = copy(&mut server, client);
    })
}

#[test]
fn a_proxy_carries_https_to_loopback_and_keeps_its_login() {
    let server = TlsStub::answering(|_| response(200, "", EMPTY));
    let proxy = tunnel_to(server.port);
    let url = format!("https://127.0.0.1:{}/ard.json", server.port);
    let flag = proxy.url.replace("http://", "--proxy=kim:Zq81%2Fkf@");
    let authority = server.authority.path().to_str().unwrap();
    let ran = judge(&["manifest", &url, "--ca-cert", authority, &flag]);
    ran.assert_code(0);
    let login = "Basic a2ltOlpxODEva2Y=";
    assert_eq!(proxy.seen()[0].header("proxy-authorization"), Some(login));
    let arrived = server.seen.lock().unwrap()[0].clone().unwrap();
    assert_eq!(arrived.header("proxy-authorization"), None);
    assert_eq!(ran.record["settings"]["proxy"][0], proxy.url);
    assert!(!ran.record.to_string().contains("Zq81"));
}

#[test]
fn the_variables_spare_loopback_and_pinned_names() {
    let proxy = Stub::answering(|_| response(200, "", EMPTY));
    let site = Stub::answering(|_| response(200, "", EMPTY));
    let port = site.url.rsplit(':').next().unwrap();
    let pinned = format!("http://site.test:{port}");
    let pin = format!("--resolve=site.test:{port}:127.0.0.1");
    let dns = dead_url().replace("http://", "--dns-server=");
    for args in [
        &["manifest", REMOTE][..],
        &["manifest", &site.url],
        &["publisher", &pinned, &pin, &dns],
    ] {
        let before = site.seen().len();
        judge_with(args, b"", |command| {
            command.env("ALL_PROXY", &proxy.url);
        });
        assert_eq!(site.seen().len() == before, args[1] == REMOTE);
    }
    let asked = Vec::from_iter(proxy.seen().iter().map(|it| it.path().to_owned()));
    assert_eq!(asked, [REMOTE]);
}

#[test]
fn a_proxys_answer_is_not_judged() {
    for (status, headers, cause) in [
        (403, "", "(see --proxy)"),
        (407, "", "needs a login"),
        (502, "", "(see --proxy)"),
        (500, "server: tinyproxy/1.11\r\n", "(see --proxy)"),
    ] {
        let proxy = Stub::answering(move |_| response(status, headers, "<html>"));
        for url in ["http://registry.test", "https://registry.test"] {
            let ran = judge(&["registry", url, "--proxy", &proxy.url]);
            assert_eq!((ran.code, ran.findings().count()), (3, 0), "{status} {url}");
            ran.assert_gap(&format!("the proxy {}", proxy.url));
            ran.assert_gap(cause);
        }
    }
    for url in ["http://registry.test", "https://registry.test"] {
        judge(&["registry", url, "--proxy", &dead_url()]).assert_gap("does not answer");
    }
    let socks = judge(&["registry", REMOTE, "--proxy=socks5://kim:Zq81kf@127.0.0.1"]);
    assert!(socks.code == 2 && !socks.stderr.contains("Zq81"));
}

#[test]
fn the_guard_holds_through_a_proxy() {
    let inside = Stub::answering(|_| response(200, "", EMPTY)).url;
    for target in [inside.clone(), inside.replace("127.0.0.1", "localhost")] {
        let location = format!("location: {target}/inside\r\n");
        let proxy = Stub::answering(move |seen| match seen.path().ends_with("/inside") {
            true => response(200, "", EMPTY),
            false => response(302, &location, ""),
        });
        // It could be anyone's, since its label is too long even to be looked up.
        let outside = format!("http://{}.test/", "a".repeat(64));
        let ran = judge(&["manifest", &outside, "--proxy", &proxy.url]);
        assert_eq!((ran.code, proxy.seen().len()), (3, 1));
        ran.assert_gap("private");
        judge(&["manifest", &inside, "--proxy", &proxy.url]).assert_code(0);
    }
}
