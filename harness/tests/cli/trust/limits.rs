//! Limits on what a run reads before it verifies anything. Each leaves the run incomplete.

use serde_json::{Value, json};

use super::TYPE;
use crate::stub::{Stub, response};
use crate::support::{judge_with, temp_file};

#[test]
fn the_default_size_holds_for_all_files_together() {
    let (small, large) = (temp_file(r#"{"entries": []}"#), temp_file(""));
    large.as_file().set_len(512 << 20).unwrap();
    let [small, large] = [&small, &large].map(|it| it.path().to_str().unwrap());
    let ran = judge_with(&["manifest", small, large], b"", |_| {});
    let gap = ran.record["gaps"][0].as_str().unwrap();
    assert_eq!(ran.code, 3);
    assert!(gap.contains("files before it are over 512 MiB"), "{gap}");
}

#[test]
fn more_urls_than_a_run_tries_are_a_gap() {
    for (count, code) in [(200, 0), (201, 3)] {
        let site = Stub::answering(move |seen| {
            let host = seen.header("host").unwrap();
            let entry = |n| {
                json!({
                    "identifier": format!("urn:air:example.com:n{n}"), "displayName": "Card",
                    "type": TYPE, "url": format!("http://{host}/card/{n}")
                })
            };
            match seen.path() {
                "/.well-known/ard.json" => {
                    let entries = Value::from_iter((0..count).map(entry));
                    response(200, "", json!({ "entries": entries }).to_string())
                }
                path if path.starts_with("/card/") => response(200, "", "{}"),
                _ => response(404, "", ""),
            }
        });
        let ran = judge_with(&["publisher", &site.url, "--check-urls"], b"", |_| {});
        assert_eq!(ran.code, code, "{}", ran.record["gaps"]);
    }
}
