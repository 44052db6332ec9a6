//! Legal registries and sites on which a hasty check would fail, or pass without evidence.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::stub::{Seen, Stub, body_of, dead_url, in_front_of, response};
use crate::support::{Ran, Reference, judge, printed, temp_file};

fn entry(name: &str, kind: &str, version: usize) -> Value {
    json!({"identifier": format!("urn:air:a.example:{name}"), "displayName": name,
        "type": kind, "url": "https://a.example/x", "version": version.to_string(),
        "representativeQueries": ["tide tables", "next ferry"]})
}

/// Judges a stand-in for the reference, when both know these entries.
fn seeded(held: &str, served: &[&str], front: fn(&Reference) -> Stub, flags: &[&str]) -> Ran {
    let held = temp_file(held);
    let holds = ["--holds", held.path().to_str().unwrap()];
    let reference = Reference::start(&[&holds, served].concat());
    judge(&[&["registry", &front(&reference).url], &holds[..], flags].concat())
}

/// Lets `edit` change each JSON answer of the reference.
fn editing(reference: &Reference, edit: fn(&mut Value)) -> Stub {
    let url = reference.url.clone();
    Stub::answering(move |seen| {
        let answer = String::from_utf8(seen.forward(&url)).unwrap();
        let (head, body) = answer.split_once("\r\n\r\n").unwrap();
        let mut body = serde_json::from_str(body).unwrap();
        edit(&mut body);
        response(head[9..12].parse().unwrap(), "", body.to_string())
    })
}

#[test]
fn pages_of_versions_of_one_identifier_are_new_pages() {
    let registry = Stub::answering(|seen| {
        let from = body_of(seen)["pageToken"]
            .as_str()
            .and_then(|it| it.parse().ok());
        let from: usize = from.unwrap_or(0);
        let results = [entry("tides", "text/markdown", from)];
        let mut page = json!({"results": results});
        if from < 6 {
            page["pageToken"] = (from + 1).to_string().into();
        }
        response(200, "", page.to_string())
    });
    let ran = judge(&["registry", &registry.url, "--only=search/paging"]);
    assert!(
        registry
            .seen()
            .iter()
            .any(|it| body_of(it)["pageToken"] == "6")
    );
    assert!(!ran.stdout.contains("no new entry"), "{}", ran.stdout);
}

#[test]
fn a_registry_may_be_down_while_it_takes_the_entries_in() {
    let held = json!({"entries": [entry("tides", "text/markdown", 1)]}).to_string();
    let busy = |reference: &Reference| {
        in_front_of(reference, |count, _| {
            (count < 5).then(|| response(503, "", "{}"))
        })
    };
    let ran = seeded(&held, &[], busy, &["--only=search/request"]);
    assert_eq!((ran.code, &ran.record["gaps"]), (0, &json!([])));
}

#[test]
fn one_identifier_may_stand_for_an_entry_for_each_protocol() {
    let kinds = [
        "application/mcp-server-card+json",
        "application/a2a-agent-card+json",
    ];
    let twins = |number| kinds.map(|kind| entry(&format!("n{number}"), kind, 1));
    let mirrors = ["https://a.example/east", "https://a.example/west"].map(|url| {
        let mut mirror = entry("a-mirror", kinds[0], 1);
        mirror["url"] = url.into();
        mirror
    });
    for entries in [
        twins(0).to_vec(),
        mirrors.to_vec(),
        (0..9).flat_map(twins).collect(),
    ] {
        let served = temp_file(json!({"entries": entries}).to_string());
        let one = temp_file(json!({"entries": entries[..1]}).to_string());
        let holds = |file: &NamedTempFile| format!("--holds={}", file.path().display());
        let reference = Reference::start(&[&holds(&served)]);
        for known in ["--query=tide".to_owned(), holds(&served), holds(&one)] {
            let ran = judge(&["registry", &reference.url, "--strict", &known]);
            ran.assert_code(0);
            let advances = ran.results().iter().filter(|case| {
                case["outcome"] == "pass"
                    && case["requirements"].to_string().contains("token-advances")
            });
            assert!(advances.count() > 0, "{}", ran.stdout);
        }
    }
}

#[test]
fn a_registry_may_cap_its_buckets() {
    let kind = |number| entry(&format!("n{number}"), &format!("text/x-{number}"), 1);
    let held = json!({"entries": Vec::from_iter((0..15).map(kind))}).to_string();
    let capped = |reference: &Reference| {
        editing(reference, |body| {
            let facets = body.get_mut("facets").and_then(Value::as_object_mut);
            for facet in facets.into_iter().flat_map(|all| all.values_mut()) {
                facet["buckets"].as_array_mut().unwrap().truncate(10);
                facet.as_object_mut().unwrap().remove("otherCount");
            }
        })
    };
    let ran = seeded(&held, &[], capped, &["--only=explore/counts"]);
    assert_eq!(ran.breached(&["fail"]), [""; 0], "{}", ran.stdout);
    assert_eq!(ran.outcome("explore/counts/whole-registry"), "inconclusive");
}

#[test]
fn a_row_number_is_no_sign_of_verification() {
    let held = printed(&["fixtures", "--vectors", "--untrusted"]);
    let numbered = |reference: &Reference| {
        editing(reference, |body| {
            let results = body.get_mut("results").and_then(Value::as_array_mut);
            for result in results.into_iter().flatten() {
                result["row"] = result["identifier"].to_string().to_uppercase().into();
            }
        })
    };
    let flags = ["--verifies", "--only=seeded/trust/tampered"];
    let ran = seeded(&held, &["--fault=signatures-not-checked"], numbered, &flags);
    assert_eq!(ran.outcome("seeded/trust/tampered"), "inconclusive");
}

#[test]
fn without_list_a_search_that_misses_does_not_fail_ingestion() {
    let publisher = dead_url();
    let stand = publisher.trim_start_matches("http://").to_owned();
    let fetched = AtomicBool::new(false);
    let registry = Stub::answering(move |seen| {
        if !fetched.swap(true, Ordering::SeqCst) {
            let mut crawl = seen.clone();
            crawl.head = "GET /.well-known/ard.json HTTP/1.1\r\nhost: a\r\n\r\n".to_owned();
            crawl.body.clear();
            crawl.forward(&publisher);
        }
        let status = if seen.path() == "/search" { 200 } else { 501 };
        response(status, "", r#"{"results":[]}"#)
    });
    let flags = [
        "--publish-listen",
        &stand,
        "--seed-timeout=0.2",
        "--only=ingest",
    ];
    let ran = judge(&[&["registry", &registry.url], &flags[..]].concat());
    let reason = &ran.case("ingest/well-known")["reason"];
    assert!(reason.to_string().contains("only List"), "{}", ran.stdout);
    assert_eq!(ran.code, 3);
}

#[test]
fn a_site_is_not_failed_while_its_dns_records_are_unknown() {
    let site = Stub::answering(|_| response(404, "", ""));
    let port = site.url.rsplit(':').next().unwrap();
    let origin = format!("http://site.test:{port}");
    let resolve = format!("--resolve=site.test:{port}:127.0.0.1");
    let dns = dead_url().replace("http://", "--dns-server=");
    let ran = judge(&["publisher", &origin, &resolve, &dns]);
    ran.assert_code(3);
    ran.assert_gap("the query failed");
}

#[test]
fn every_entry_of_a_long_graph_has_its_context() {
    let node = |number| {
        let mut node = entry(&format!("n{number}"), "text/markdown", 1);
        node["ex:tier"] = 1.into();
        node
    };
    let own = json!({"ex": format!("https://a.example/{}#", "x".repeat(3000))});
    let context = json!(["https://agenticresourcediscovery.org/context/v1", own]);
    let script = json!({"@context": context, "@graph": Vec::from_iter((0..800).map(node))});
    let page = format!("<html><script type=application/ld+json>{script}</script>");
    let site = Stub::answering(move |seen| {
        response(if seen.path() == "/" { 200 } else { 404 }, "", &page)
    });
    let ran = judge(&["publisher", &site.url]);
    assert_eq!(ran.outcome("manifest/jsonld.prefix-declared"), "pass");
}

/// Stands in for a vector index: it takes the best `pool(pageSize)` of the reference's results for
/// the text, and only then filters and pages them. `wobbles` changes which, from search to search.
fn top_k(reference: &Reference, pool: fn(usize) -> usize, wobbles: bool) -> Stub {
    let (url, searches) = (reference.url.clone(), AtomicUsize::new(0));
    Stub::answering(move |seen| {
        let (asked, plain) = (body_of(seen), seen.forward(&url));
        if seen.path() != "/search"
            || !plain.starts_with(b"HTTP/1.1 200") && asked["pageToken"].is_null()
        {
            return plain;
        }
        let all = |query: Value| {
            let (mut found, mut body) = (Vec::new(), json!({"query": query, "pageSize": 100}));
            loop {
                let page = post(&url, seen, &body);
                found.extend(page["results"].as_array().cloned().unwrap_or_default());
                match page.get("pageToken") {
                    Some(token) => body["pageToken"] = token.clone(),
                    None => return found,
                }
            }
        };
        let token = asked["pageToken"]
            .as_str()
            .and_then(|it| it.split_once(' '));
        let token = token.and_then(|(turn, from)| turn.parse().ok().zip(from.parse().ok()));
        let (turn, from) = token.unwrap_or((searches.fetch_add(1, Ordering::SeqCst), 0));
        let size = asked["pageSize"].as_u64().unwrap_or(10).clamp(1, 100) as usize;
        let mut best = all(json!({"text": asked["query"]["text"]}));
        let mut rng = fastrand::Rng::with_seed(turn as u64);
        best.sort_by_cached_key(|it| {
            (
                100 - it["score"].as_u64().unwrap(),
                wobbles.then(|| rng.u32(..)),
            )
        });
        best.truncate(pool(size));
        let fitting = all(asked["query"].clone());
        best.retain(|it| {
            fitting
                .iter()
                .any(|fit| fit["identifier"] == it["identifier"])
        });
        let mut page = json!({"results": Vec::from_iter(best.iter().skip(from).take(size))});
        if from + size < best.len() {
            page["pageToken"] = format!("{turn} {}", from + size).into();
        }
        response(200, "content-type: application/json\r\n", page.to_string())
    })
}

fn post(url: &str, like: &Seen, body: &Value) -> Value {
    let mut request = like.clone();
    request.body = body.to_string().into_bytes();
    let length = request.body.len();
    request.head = format!("POST /search HTTP/1.1\r\nhost: a\r\ncontent-length: {length}\r\n\r\n");
    let answer = String::from_utf8(request.forward(url)).unwrap();
    serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).unwrap()
}

#[test]
fn a_cap_may_come_before_the_filter_and_vary() {
    let held = printed(&["fixtures"]);
    let growing = |reference: &Reference| top_k(reference, |size| size.max(50), false);
    let wobbling = |reference: &Reference| top_k(reference, |_| 50, true);
    for front in [growing as fn(&Reference) -> Stub, wobbling] {
        let cases = [
            "--only=search/paging",
            "--only=search/filter/tags",
            "--only=seeded/search/paging",
        ];
        let ran = seeded(&held, &[], front, &cases);
        ran.assert_code(0);
        assert_eq!(ran.outcome("search/filter/tags/any-element"), "pass");
        assert_eq!(ran.outcome("search/paging/token-advances"), "pass");
    }
}
