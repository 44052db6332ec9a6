//! What entries lead to: `--check-urls`, `did:web` under `--fetch`, and a build folder.

use std::io::Write as _;

use serde_json::{Value, json};

use crate::folder::Folder;
use crate::stub::{Stub, TlsStub, response};
use crate::support::{Ran, judge, judge_with};

const CARD: &str = "application/mcp-server-card+json";
const SKILL: &str = "application/agent-skills+md";

fn entry(name: &str, kind: &str, url: &str) -> Value {
    json!({"identifier": format!("urn:air:site.example:{name}"), "displayName": name,
        "type": kind, "url": url, "representativeQueries": ["one thing", "another thing"]})
}

fn card() -> String {
    let schema = "https://static.modelcontextprotocol.io/schemas/v1/server-card.schema.json";
    json!({"$schema": schema, "name": "example.site/tides", "version": "1.0.0", "description": "Tides."})
        .to_string()
}

fn manifest(root: Value, flags: &[&str]) -> Ran {
    let args = [&["manifest", "-"], flags].concat();
    judge_with(&args, root.to_string().as_bytes(), |_| {})
}

/// Serves a card, a web page, an endpoint that takes only POST, and a stream without end.
fn host() -> Stub {
    Stub::start(|seen, stream| {
        let answer = match seen.path() {
            "/card" => response(200, "", card()),
            "/page" => response(200, "", "<!doctype html><title>Repository</title>"),
            "/rpc" => response(405, "", ""),
            "/locked" => response(401, "", ""),
            "/stream" => b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n".to_vec(),
            _ => response(404, "", ""),
        };
        let _ = stream.write_all(&answer);
        while seen.path() == "/stream" && stream.write_all(b": ping\n\n").is_ok() {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    })
}

#[test]
fn each_wrong_target_is_a_warning_that_names_its_entry() {
    let host = host();
    for (path, kind, rule, said) in [
        ("page", SKILL, "artifact.kind", "a web page"),
        ("card", SKILL, "artifact.kind", "is an MCP server card"),
        ("rpc", CARD, "artifact.kind", "a live endpoint"),
        ("stream", CARD, "artifact.kind", "an event stream"),
        ("gone", CARD, "entry.url-is-artifact", "status 404"),
    ] {
        let root = json!({"entries": [entry(path, kind, &format!("{}/{path}", host.url))]});
        let ran = manifest(root.clone(), &["--check-urls", "--allow-private"]);
        ran.assert_code(0);
        assert_eq!(ran.breached(&["warn"]).len(), 2, "{}", ran.stdout);
        let message = ran.case(&format!("manifest/{rule}"))["findings"][0]["message"].to_string();
        assert!(message.contains(said), "{message}");
        assert!(message.contains(&format!("site.example:{path}")));
        let asked = host.seen().pop().unwrap();
        assert!(asked.header("accept").unwrap().starts_with(kind));
        manifest(root, &["--check-urls", "--allow-private", "--deny", rule]).assert_code(1);
    }
}

#[test]
fn a_run_that_did_not_look_says_so() {
    let host = host();
    let at = |path| json!({"entries": [entry("a", CARD, &format!("{}/{path}", host.url))]});
    let outcome = |ran: &Ran| ran.outcome("manifest/entry.url-is-artifact").to_owned();
    let unasked = manifest(at("card"), &[]);
    unasked.assert_says("no entry's `url` was fetched");
    let private = manifest(at("card"), &["--check-urls"]);
    private.assert_says("1 of 1 linked artifacts were not judged");
    assert!(host.seen().is_empty());
    let flags = ["--check-urls", "--allow-private", "-H", "X-Key: hush-hush"];
    let (locked, open) = (manifest(at("locked"), &flags), manifest(at("card"), &flags));
    assert_eq!(
        [&unasked, &private, &locked, &open].map(outcome),
        ["skipped", "inconclusive", "inconclusive", "pass"]
    );
    assert_eq!(open.outcome("manifest/artifact.required"), "pass");
    assert!(host.seen().iter().all(|it| it.header("x-key").is_none()));
}

#[test]
fn inline_data_is_judged_without_a_flag_also_in_a_nested_catalog() {
    let inline = |name, kind, data| {
        let mut entry = entry(name, kind, "");
        entry.as_object_mut().unwrap().remove("url");
        entry["data"] = data;
        entry
    };
    let bad = inline("bad", CARD, json!({"name": "example.site/tides"}));
    let catalog = inline(
        "all",
        "application/ai-catalog+json",
        json!({"entries": [bad]}),
    );
    let ran = manifest(json!({"entries": [catalog]}), &[]);
    assert_eq!(
        (ran.code, ran.breached(&["warn"])),
        (0, vec!["artifact.required"])
    );
    let finding = &ran.case("manifest/artifact.required")["findings"][0];
    assert_eq!(finding["pointer"], "/entries/0/data/entries/0/data");
    ran.assert_says("`description`");
}

#[test]
fn each_did_web_is_resolved_under_fetch_though_it_signs_nothing() {
    let server = TlsStub::answering(|seen| {
        let did = format!(
            "did:web:{}",
            seen.header("host").unwrap().replace(':', "%3A")
        );
        match seen.path() {
            "/live/did.json" => response(200, "", json!({"id": did + ":live"}).to_string()),
            "/other/did.json" => response(200, "", json!({"id": did}).to_string()),
            _ => response(404, "", ""),
        }
    });
    let authority = server.authority.path().to_str().unwrap();
    let did = |path| format!("did:web:localhost%3A{}:{path}", server.port);
    for (path, outcome) in [("live", "pass"), ("other", "warn"), ("dead", "warn")] {
        let mut unsigned = entry("a", CARD, "https://site.example/card");
        unsigned["identifier"] = "urn:air:localhost:a".into();
        unsigned["trustManifest"] = json!({"identity": did(path)});
        for root in [
            json!({"host": {"displayName": "Site", "identifier": did(path)}, "entries": []}),
            json!({"entries": [unsigned]}),
        ] {
            let case = "manifest/trust.identity-resolves";
            assert_eq!(manifest(root.clone(), &[]).outcome(case), "skipped");
            let ran = manifest(
                root,
                &["--fetch", "--allow-private", "--ca-cert", authority],
            );
            assert_eq!(ran.outcome(case), outcome, "{path}: {}", ran.stdout);
        }
    }
}

fn build_folder(entries: Value) -> Folder {
    let folder = Folder::new();
    std::fs::create_dir_all(folder.path().join("site/.well-known")).unwrap();
    let manifest = json!({"entries": entries}).to_string();
    folder.write("site/.well-known/ard.json", manifest);
    folder.write("site/tide card.json", card());
    folder
}

#[test]
fn a_build_folder_is_judged_as_its_site_and_told_of_a_missing_file() {
    let folder = build_folder(json!([
        entry("tides", CARD, "https://site.example/tide%20card.json?v=2"),
        entry("afar", CARD, "https://elsewhere.example/card.json"),
    ]));
    let line = "publisher site.example --root site --strict --json run.json";
    let ran = folder.expect(0, line);
    ran.assert_says("a build folder and not its server");
    ran.assert_says("1 of 2 linked artifacts were not judged");
    let ran = Ran {
        record: folder.json("run.json"),
        ..ran
    };
    assert_eq!(ran.outcome("manifest/artifact.required"), "pass");
    assert_eq!(ran.outcome("publisher/discovery.cors"), "skipped");

    std::fs::remove_file(folder.path().join("site/tide card.json")).unwrap();
    let ran = folder.expect(1, line);
    ran.assert_says("urn:air:site.example:tides: its `url` gives status 404");
}

#[test]
fn nothing_outside_a_build_folder_is_read_or_written_over() {
    let url = "https://site.example/..%2Fsecret.json";
    let folder = build_folder(json!([entry("tides", CARD, url)]));
    folder.write("secret.json", "hush-hush");
    let ran = folder.expect(0, "publisher site.example --root site --json run.json");
    ran.assert_says("status 404");
    assert!(!folder.read("run.json").contains("hush-hush"));
    folder.refused("publisher site.example --root nowhere", "nowhere");
    let over = "publisher site.example --root site --json site/.well-known/ard.json";
    folder.refused(over, "ard.json");
}

#[test]
fn a_manifest_past_the_limit_leaves_a_build_folder_incomplete_and_unblamed() {
    let folder = build_folder(json!([]));
    folder.write("site/.well-known/ard.json", " ".repeat(2 << 20));
    let ran = folder.expect(3, "publisher site.example --root site --max-size 1");
    ran.assert_says("--max-size");
    assert_eq!(ran.stdout.matches("\n  gap ").count(), 1, "{}", ran.stdout);
}

#[test]
fn a_site_under_a_path_is_told_where_well_known_counts() {
    let folder = build_folder(json!([]));
    let site = "https://site.example/docs/";
    let root = folder.path().join("site");
    let ran = judge(&["publisher", site, "--root", root.to_str().unwrap()]);
    ran.assert_code(1);
    ran.assert_says("counts only at the root");
}
