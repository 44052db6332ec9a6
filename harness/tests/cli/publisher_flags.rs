//! What `publisher` does only on request, and what it keeps from other hosts.

use serde_json::{Value, json};

use crate::stub::{Stub, dead_url, response};
use crate::support::{Ran, Reference, judge};

fn entry(name: &str, kind: &str, url: &str) -> Value {
    json!({"identifier": format!("urn:air:site.example:agents:{name}"), "displayName": name,
        "type": kind, "url": url, "representativeQueries": ["one thing", "another thing"]})
}

/// Serves the entries that `entries` makes of its origin, and passes `/api` on to `registry`.
fn site(entries: fn(&str) -> Value, registry: Option<String>) -> Stub {
    Stub::answering(move |seen| match (seen.path(), &registry) {
        ("/.well-known/ard.json", _) => {
            let origin = format!("http://{}", seen.header("host").unwrap());
            response(200, "", json!({"entries": entries(&origin)}).to_string())
        }
        ("/card", _) => response(200, "", "{}"),
        (path, Some(url)) if path.starts_with("/api/") => {
            let mut seen = seen.clone();
            seen.head = seen.head.replacen("/api/", "/", 1);
            seen.forward(url)
        }
        _ => response(404, "", "{}"),
    })
}

fn case<'a>(ran: &'a Ran, rule: &str) -> &'a Value {
    ran.case(&format!("publisher/{rule}"))
}

#[test]
fn entry_urls_are_fetched_only_on_request() {
    let site = site(
        |origin| {
            json!(["card", "gone"].map(|it| entry(it, "text/markdown", &format!("{origin}/{it}"))))
        },
        None,
    );
    let ran = judge(&["publisher", &site.url]);
    assert_eq!(case(&ran, "entry.url-is-artifact")["outcome"], "skipped");
    assert!(site.seen().iter().all(|seen| seen.path() != "/card"));
    let ran = judge(&["publisher", &site.url, "--check-urls"]);
    let finding = &case(&ran, "entry.url-is-artifact")["findings"][0];
    assert_eq!((ran.code, &finding["count"]), (0, &json!(1)));
    assert!(finding["message"].as_str().unwrap().contains("agents:gone"));
}

#[test]
fn an_advertised_registry_gets_a_verdict_of_its_own() {
    let reference = Reference::start(&[]);
    let entries = |origin: &str| {
        json!([entry(
            "finder",
            "application/ai-registry+json",
            &format!("{origin}/api")
        )])
    };
    let live = site(entries, Some(reference.url.clone()));
    let ran = judge(&["publisher", &live.url, "--registries"]);
    assert_eq!(
        case(&ran, "discovery.registry-entry-base")["outcome"],
        "pass"
    );
    ran.assert_says("/api is conformant");
    let ran = judge(&["publisher", &site(entries, None).url, "--registries"]);
    assert_eq!(
        case(&ran, "discovery.registry-entry-base")["outcome"],
        "warn"
    );
}

#[test]
fn registries_past_the_tenth_leave_the_run_incomplete() {
    let entries = |_: &str| {
        let url = |number| format!("https://registry{number}.test/");
        let kind = "application/ai-registry+json";
        Value::from_iter((0..11).map(|number| entry(&format!("r{number}"), kind, &url(number))))
    };
    let ran = judge(&["publisher", &site(entries, None).url, "--registries"]);
    assert_eq!(ran.code, 3);
    ran.assert_gap("10 of 11");
}

#[test]
fn another_host_is_reached_only_with_both_leaves() {
    let other = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    other.set_nonblocking(true).unwrap();
    let port = other.local_addr().unwrap().port();
    let site = Stub::answering(move |seen| match seen.path() {
        "/robots.txt" => response(200, "", format!("Agentmap: https://other.test:{port}/m")),
        _ => response(404, "", ""),
    });
    let pin = format!("other.test:{port}:127.0.0.1");
    for (flags, said, reached) in [
        (&[][..], "see --follow", false),
        (&["--follow"], "a private address", false),
        (
            &["--follow", "--allow-private", "--timeout", "1"],
            "blocked, not tested",
            true,
        ),
    ] {
        let ran = judge(&[&["publisher", &site.url, "--resolve", &pin], flags].concat());
        ran.assert_code(3);
        ran.assert_says(said);
        assert_eq!(other.accept().is_ok(), reached, "{flags:?}");
    }
}

#[test]
fn headers_stay_on_the_origin_and_out_of_the_reports() {
    let other = site(
        |_| json!([entry("a", "text/markdown", "https://site.example/a")]),
        None,
    );
    let moved = format!("location: {}/.well-known/ard.json\r\n", other.url);
    let site = Stub::answering(move |seen| match (seen.path(), seen.header("x-token")) {
        ("/.well-known/ard.json", Some(token)) => {
            response(302, &format!("location: /{token}\r\n"), "")
        }
        ("/hush-hush-1", _) => response(302, &moved, ""),
        _ => response(404, "", ""),
    });
    let folder = tempfile::tempdir().unwrap();
    let html = folder.path().join("report.html").display().to_string();
    let ran = judge(&[
        "publisher",
        &site.url,
        "-H",
        "X-Token: hush-hush-1",
        "-H",
        "User-Agent: mine",
        "--html",
        &html,
    ]);
    ran.assert_code(0);
    assert_eq!(site.seen()[0].header("user-agent"), Some("mine"));
    assert_eq!(other.seen()[0].header("x-token"), None);
    let html = std::fs::read_to_string(html).unwrap();
    for report in [&ran.record["sources"].to_string(), &ran.stdout, &html] {
        assert!(report.contains(&format!("{}/[redacted]", site.url)));
        assert!(!report.contains("hush-hush-1"));
    }
}

#[test]
fn another_host_that_does_not_answer_is_left_alone() {
    let port = dead_url().rsplit(':').next().unwrap().to_owned();
    let lines = (0..10).map(|number| format!("Agentmap: https://other.test:{port}/{number}\n"));
    let robots = String::from_iter(lines);
    let site = Stub::answering(move |seen| match seen.path() {
        "/robots.txt" => response(200, "", &robots),
        _ => response(404, "", ""),
    });
    let pin = format!("--resolve=other.test:{port}:127.0.0.2");
    let ran = judge(&["publisher", &site.url, &pin, "--follow", "--allow-private"]);
    let sources = ran.record["sources"].to_string();
    assert_eq!(sources.matches("not sent").count(), 6, "{sources}");
}
