//! Targets that would take all our memory or time. Every run here has 1 GB and a deadline.
//!
//! A bad certificate and a redirect to another origin are in `network`, and adapters in `parser`.

use std::io::Write as _;
use std::net::TcpStream;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use crate::stub::{Stub, body_of, dead_url, in_front_of, response};
use crate::support::{Ran, Reference, judge_capped, temp_file};

const MIB: usize = 1 << 20;
const GZIP: &str = "content-encoding: gzip\r\n";

fn send(stream: &mut TcpStream, bytes: &[u8]) {
    let _ = stream.write_all(bytes);
}

fn never_end(stream: &mut TcpStream, chunk: usize, pause: Duration) {
    send(stream, b"HTTP/1.1 200 X\r\n\r\n");
    while stream.write_all(&vec![b' '; chunk]).is_ok() {
        std::thread::sleep(pause);
    }
}

/// A socket that is closed with no time to linger sends a reset.
fn reset_in_mid_body(stream: &mut TcpStream) {
    send(stream, b"HTTP/1.1 200 X\r\ncontent-length: 99\r\n\r\n{");
    let socket = tokio::net::TcpSocket::from_std_stream(stream.try_clone().unwrap());
    socket.set_zero_linger().unwrap();
}

fn always(answer: Vec<u8>) -> Stub {
    Stub::start(move |_, to| send(to, &answer))
}

/// A gzip stream of so many mebibytes of one byte, which lacks only its end.
fn bomb(mebibytes: usize) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    let mut block = || {
        encoder.write_all(&vec![b' '; MIB]).unwrap();
        encoder.flush().unwrap();
        std::mem::take(encoder.get_mut())
    };
    // Each later block is whole bytes and refers back to nothing but spaces, so it can be repeated.
    [block(), block().repeat(mebibytes - 1)].concat()
}

fn assert_names(ran: &Ran, cause: &str) {
    assert_eq!(ran.stderr, "", "{cause}");
    assert!(ran.stdout.contains(cause), "{cause}: {}", ran.stdout);
    assert!(ran.record["gaps"].to_string().contains(cause), "{cause}");
}

#[test]
fn an_answer_that_cannot_be_read_is_incomplete_and_ends_the_traffic() {
    let nested = "[".repeat(100_000) + &"]".repeat(100_000);
    #[rustfmt::skip]
    let table: [(Stub, &[&str], &str); 11] = [
        (Stub::start(|_, to| never_end(to, 1 << 16, Duration::ZERO)), &["--timeout", "200"], "--max-size"),
        (always(response(200, GZIP, bomb(4096))), &["--timeout", "200"], "--max-size"),
        (Stub::start(|_, to| never_end(to, 1, Duration::from_millis(50))), &["--timeout", "1"], "--timeout"),
        (always(response(307, "location: /search\r\n", "")), &[], "redirect loop"),
        (Stub::start(|_, to| reset_in_mid_body(to)), &[], "reset"),
        (always(b"HTTP/1.1 200 X\r\ncontent-length: 99\r\n\r\n{".into()), &[], "connection broke"),
        (always(b"SSH-2.0\r\n".into()), &[], "connection broke"),
        (always(response(200, GZIP, "not compressed")), &[], "gzip"),
        (always(response(200, "", nested)), &[], "levels"),
        (always(response(429, "retry-after: 31536000\r\n", "")), &[], "429"),
        (always(response(429, "retry-after: 18446744073709551615\r\n", "")), &[], "429"),
    ];
    for (stub, flags, cause) in table {
        for role in ["registry", "manifest"] {
            let ran = judge_capped(&[&[role, &stub.url], flags].concat());
            assert_eq!(ran.code, 3, "{role}, {cause}: {}", ran.stdout);
            assert_names(&ran, cause);
            if (role, cause) == ("registry", "429") {
                assert_names(&ran, "--max-wait");
            }
        }
        assert!(stub.seen().len() <= 22, "{cause}: {}", stub.seen().len());
    }
}

/// Every search brings `size` new entries and another token.
fn endless_pages(description: usize, size: fn(u64) -> u64) -> Stub {
    let next = AtomicUsize::new(0);
    Stub::answering(move |seen| {
        if seen.path() != "/search" {
            return response(501, "", "");
        }
        let fresh = || next.fetch_add(1, Ordering::SeqCst);
        let result = |_| {
            let identifier = format!("urn:air:a.example:n{}", fresh());
            json!({"identifier": identifier, "description": "x".repeat(description)})
        };
        let asked = body_of(seen)["pageSize"].as_u64().unwrap_or(10).min(100);
        let results = Vec::from_iter((0..size(asked)).map(result));
        let page = json!({"results": results, "pageToken": fresh().to_string()});
        response(200, "", page.to_string())
    })
}

#[test]
fn endless_pages_are_followed_only_so_far() {
    let empty = endless_pages(0, |asked| u64::from(asked == 100));
    let ran = judge_capped(&["registry", &empty.url, "--only", "search/paging"]);
    let cause = "pages in a row brought a token and no new entry";
    ran.assert_says(cause);

    let full = endless_pages(1000, |asked| asked);
    let ran = judge_capped(&["registry", &full.url]);
    // A large registry looks the same, so it is neither blamed nor cut off.
    assert_eq!(ran.record["gaps"], json!([]));
    assert!(!ran.breached(&["fail", "warn"]).contains(&"paging.ends"));
    assert!(full.seen().len() <= 400, "{}", full.seen().len());

    let heavy = endless_pages(100_000, |asked| asked);
    assert_names(&judge_capped(&["registry", &heavy.url]), "--max-memory");
}

#[test]
fn answers_just_under_the_size_limit_do_not_add_up_past_the_cap() {
    let entry = r#"{"results":[{"identifier":"urn:air:a.example:b","data":[0"#;
    let fill = |piece: &str, size: usize| {
        let pieces = piece.repeat((size - 100) / piece.len());
        format!("{entry}{pieces}]}}]}}")
    };
    for body in [
        fill(" ", 16 * MIB),
        // The record spells each of these with six characters.
        fill("\0", 16 * MIB),
        // As values, these take 16 and 80 times their size.
        fill(",0", MIB),
        fill(r#",{"a":0}"#, 16 * MIB),
        fill(r#",{"a":0}"#, 2 * MIB),
        fill(r#",{"a":0}"#, MIB / 2),
    ] {
        let stub = always(response(200, "", body));
        assert_names(&judge_capped(&["registry", &stub.url]), "--max-memory");
    }
}

#[test]
fn an_answer_with_countless_faults_fails_within_the_cap() {
    let zeros = |count| vec![0; count];
    for (path, body, broken) in [
        (
            "/explore",
            json!({"resultType": "facets", "facets": {"k".repeat(100_000): {"buckets": zeros(50_000)}}}),
            "explore.bucket-value",
        ),
        (
            "/search",
            json!({"results": [{"identifier": "urn:air:a.example:b", "tags": zeros(2 * MIB)}]}),
            "search.result-term-types",
        ),
    ] {
        let reference = Reference::start(&[]);
        let once = std::sync::Mutex::new(Some(response(200, "", body.to_string())));
        let stub = in_front_of(&reference, move |_, seen| {
            once.lock().unwrap().take_if(|_| seen.path() == path)
        });
        let ran = judge_capped(&["registry", &stub.url, "--only", "response"]);
        assert!(ran.breached(&["fail", "warn"]).contains(&broken), "{path}");
    }
}

#[test]
fn a_site_cannot_fill_the_memory_with_tags_or_tiny_objects() {
    let dns = dead_url().replace("http://", "--dns-server=");
    let page = format!("<html>{}", "<a>x".repeat(3 * MIB));
    let manifest = format!(r#"{{"entries":[[0{}]]}}"#, r#",{"a":0}"#.repeat(MIB));
    for body in [page, manifest] {
        let stub = always(response(200, "", body));
        for role in [["publisher", &dns], ["manifest", "--max-size=16"]] {
            let ran = judge_capped(&[&role[..], &[&stub.url]].concat());
            assert_names(&ran, "--max-memory");
        }
    }
}

const TERMS: &str = r#""identifier": "urn:air:a.example:b", "displayName": "B""#;

/// So many bytes of objects that take 100 times their size as values.
fn tiny_objects(bytes: usize) -> String {
    format!("[{}0]", r#"{"":0},"#.repeat(bytes / 7))
}

#[test]
fn a_manifest_of_tiny_values_gets_a_verdict_or_a_refusal() {
    let tiny = tiny_objects(10 * MIB);
    let entry = |kind: &str, more: &str| format!(r#"{{{TERMS}, "type": "{kind}", {more}}}"#);
    let one = |kind, more: String| format!(r#"{{"entries": [{}]}}"#, entry(kind, &more));
    let data = format!(r#""data": {{"a": {tiny}}}"#);
    let signed = format!(
        r#"{data}, "trustManifest": {{"identity": "did:web:a.example", "signature": "e30..AA"}}"#
    );
    let keys = String::from_iter((0..200_000).map(|number| format!(r#""{number}": 0,"#)));
    let long_key = "~".repeat(4 * MIB);
    let repeats = r#""a": 0,"#.repeat(200);
    #[rustfmt::skip]
    let table = [
        (one("text/markdown", data.clone()), 0, ""),
        (one("text/markdown", format!(r#""data": {{"a": {tiny}, "b": {{"c": 1e999, "c": 2}}}}"#)), 0, "/data/b/c"),
        (one("text/markdown", format!(r#""data": {tiny}"#)), 1, "entry.data-object"),
        (one("text/markdown", format!(r#""data": {{"{long_key}": {{{repeats} "a": 0}}}}"#)), 0, "more than once"),
        (one("text/markdown", format!(r#""data": {{}}, "more": {tiny}"#)), 3, "/entries/0 of"),
        (one("application/mcp-server-card+json", data.clone()), 3, "too large to check"),
        (one("application/ai-catalog+json", data), 3, "/entries/0 of"),
        (one("text/markdown", signed), 3, "any signature"),
        (format!(r#"{{"entries": [{{"identifier": "urn:air:a.example{}"}}]}}"#, ":a".repeat(2 * MIB)), 1, "segments"),
        (format!(r#"{{"entries": [], "more": {tiny}}}"#), 0, ""),
        (format!(r#"{{"entries": [], "host": {tiny}}}"#), 3, "the root of"),
        (format!(r#"{{{keys} "entries": []}}"#), 3, "the root of"),
        (format!(r#"{{"entries": [{tiny}]}}"#), 1, "manifest.entries-are-objects"),
        (tiny.clone(), 1, "manifest.root-object"),
    ];
    for (row, (manifest, code, words)) in table.into_iter().enumerate() {
        let file = temp_file(manifest);
        let ran = judge_capped(&["manifest", file.path().to_str().unwrap()]);
        assert_eq!(ran.code, code, "{row}: {}", ran.stdout);
        assert!(ran.stdout.contains(words), "{row}: {}", ran.stdout);
    }
}

#[test]
fn tiny_values_fit_by_url_and_in_spec_too() {
    let data = tiny_objects(10 * MIB);
    let manifest =
        format!(r#"{{"entries": [{{{TERMS}, "type": "a/b", "data": {{"a": {data}}}}}]}}"#);
    let stub = always(response(200, "", &manifest));
    assert_eq!(judge_capped(&["manifest", &stub.url]).code, 0);
    let spec = |manifest: String| {
        let file = temp_file(manifest);
        let path = file.path().to_str().unwrap();
        judge_capped(&[
            "spec",
            "vectors/spec",
            "--skip=spec/vectors",
            "--manifest",
            path,
        ])
    };
    let ran = spec(manifest);
    assert_eq!(ran.code, 3);
    assert_names(&ran, "MiB of memory");
    // Each of these is a fault.
    assert_eq!(
        spec(format!(r#"{{"entries": [{}0]}}"#, "0,".repeat(3 * MIB))).code,
        1
    );
}

/// A site with these three files, and nothing else.
fn site(manifest: &str, page: &str, robots: &str) -> Stub {
    let [manifest, page, robots] = [manifest, page, robots].map(|body| response(200, "", body));
    Stub::answering(move |seen| match seen.path() {
        "/.well-known/ard.json" => manifest.clone(),
        "/" => page.clone(),
        "/robots.txt" => robots.clone(),
        _ => response(404, "", ""),
    })
}

#[test]
fn a_small_site_cannot_multiply_what_it_holds() {
    let heavy = |count| Vec::from_iter((0..count).map(|_| json!({"a": null})));
    let manifest = json!({"entries": [{"identifier": "urn:air:a.example:b", "x": heavy(30_000)}]});
    let robots = "Agentmap: /.well-known/ard.json\n".repeat(100);
    let graph = Vec::from_iter((0..6000).map(|_| json!({"displayName": 0})));
    let mut context = heavy(170);
    context.push(json!("https://agenticresourcediscovery.org/context/v1"));
    let script = json!({"@context": context, "@graph": graph});
    let page = format!("<html><script type=application/ld+json>{script}</script>");
    let ran = judge_capped(&[
        "publisher",
        &site(&manifest.to_string(), &page, &robots).url,
    ]);
    let sources = ran.record["sources"].as_array().unwrap();
    let held = |count: &str| sources.iter().filter(|it| it["outcome"] == count).count();
    assert_eq!((held("1 entry"), held("6000 entries")), (101, 1));
}

#[test]
fn a_page_that_is_costly_to_parse_is_refused() {
    let names = String::from_iter((0..2000).map(|number| format!(" a{number}")));
    for (page, cause) in [
        ("<div>".repeat(100_000), "nests over 4096"),
        // Each paragraph gets a copy of the unclosed tag.
        (
            format!("<p><b{names}>{}", "<p>x".repeat(100_000)),
            "attributes",
        ),
    ] {
        let site = site("<html>", &format!("<html>{page}"), "");
        assert_names(&judge_capped(&["publisher", &site.url]), cause);
    }
}

#[test]
fn the_limits_on_a_whole_run_and_on_redirects_can_be_moved() {
    let reference = Reference::start(&[]);
    let slow = in_front_of(&reference, |_, _| {
        std::thread::sleep(Duration::from_millis(100));
        None
    });
    let ran = judge_capped(&["registry", &slow.url, "--max-time", "0.5"]);
    assert_eq!((ran.code, ran.breached(&["fail", "warn"])), (3, vec![]));
    assert_names(&ran, "--max-time");

    let ran = judge_capped(&["registry", &reference.url, "--max-memory", "1"]);
    assert_eq!((ran.code, ran.breached(&["fail", "warn"])), (3, vec![]));
    assert_names(&ran, "--max-memory");

    let chain = Stub::answering(|seen| match seen.path().len() {
        ..13 => response(307, &format!("location: {}x\r\n", seen.path()), ""),
        _ => response(200, "", r#"{"entries":[]}"#),
    });
    let limited = |most| judge_capped(&["manifest", &chain.url, "--max-redirects", most]);
    assert_names(&limited("11"), "--max-redirects");
    assert_eq!(limited("12").code, 0);
}

#[test]
fn a_registry_that_breaks_every_connection_is_left_alone() {
    let reference = Reference::start(&[]);
    let stub = in_front_of(&reference, |count, _| (count >= 60).then(Vec::new));
    // In turn, since a good answer that arrives late starts the count again.
    let ran = judge_capped(&["registry", &stub.url, "--concurrency", "1"]);
    assert_eq!((ran.code, ran.breached(&["fail", "warn"])), (3, vec![]));
    assert_names(&ran, "in a row ended with: the connection broke");
    // Of 40 requests, the first two are tried eight times, and the others three times.
    assert_eq!(stub.seen().len(), 60 + 2 * 8 + 38 * 3);
}

#[test]
fn a_registry_that_breaks_the_connection_on_each_filter_is_still_judged() {
    let reference = Reference::start(&[]);
    let stub = in_front_of(&reference, |_, seen| {
        (!body_of(seen)["query"]["filter"].is_null()).then(Vec::new)
    });
    let ran = judge_capped(&["registry", &stub.url]);
    assert!(!ran.record["gaps"].to_string().contains("not sent"));
    assert!(
        ran.breached(&["fail", "warn"])
            .contains(&"filter.value-types")
    );
}
