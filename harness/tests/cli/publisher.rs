//! `publisher` against every staged site of vectors/discovery/.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use super::support::{Ran, Reference, judge};

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn texts(value: &Value) -> impl Iterator<Item = &str> {
    items(value).map(|text| text.as_str().unwrap())
}

fn read_all(folder: &str, member: &str) -> Vec<Value> {
    let files = fs::read_dir(format!("{}/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let read = |file: fs::DirEntry| {
        let file: Value = serde_json::from_slice(&fs::read(file.path()).unwrap()).unwrap();
        file[member].as_array().unwrap().clone()
    };
    files.map(Result::unwrap).flat_map(read).collect()
}

fn publish(id: &str, edition: &str) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let authority = folder.path().join("ca.pem");
    let authority = authority.to_str().unwrap();
    let site = Reference::spawn(&["site", id, "--export-ca", authority]);
    let [origin, address, dns] = site.url.split(' ').collect::<Vec<_>>()[..] else {
        panic!("{id}: site printed {}", site.url);
    };
    let (ip, port) = address.split_once(':').unwrap();
    judge(&[
        "publisher",
        origin,
        &format!("--spec={edition}"),
        &format!("--resolve=site.test:{port}:{ip}"),
        &format!("--dns-server={dns}"),
        &format!("--ca-cert={authority}"),
    ])
}

/// What a vector states, in a form that does not depend on order.
fn summary<'a>(
    verdict: &Value,
    entries: impl Iterator<Item = &'a str>,
    findings: impl Iterator<Item = &'a Value>,
) -> Value {
    let findings: BTreeSet<String> = findings
        .filter(|finding| finding["severity"] != "note")
        .map(|finding| format!("{} {}", finding["severity"], finding["requirement"]))
        .map(|finding| finding.replace('"', ""))
        .collect();
    json!([verdict, entries.collect::<BTreeSet<_>>(), findings])
}

fn disagreements(vector: &Value, ran: &Ran) -> Vec<String> {
    let due = &vector["publisher"];
    let sources = &ran.record["sources"];
    let entries = items(sources).flat_map(|source| texts(&source["identifiers"]));
    let found = summary(&ran.record["verdict"], entries, ran.findings());
    let expected = summary(
        &due["verdict"],
        texts(&due["entries"]),
        items(&due["findings"]),
    );
    let mut wrong = Vec::new();
    if found != expected {
        wrong.push(format!("expected {expected}, found {found}"));
    }
    let notes = ran.breached(&["note"]);
    let missing = texts(&due["notes"]).filter(|note| !notes.contains(note));
    wrong.extend(missing.map(|note| format!("no note of {note}")));
    for record in items(&vector["site"]["dns"]) {
        let shown = record["svcb"].as_str().unwrap_or("/entries.json");
        if !sources.to_string().contains(shown) {
            wrong.push(format!("no source shows the DNS record {record}"));
        }
    }
    wrong
}

#[test]
fn every_staged_site_gets_its_answer() {
    let mut wrong = Vec::new();
    for vector in read_all("vectors/discovery", "vectors") {
        let id = vector["id"].as_str().unwrap();
        for edition in texts(&vector["editions"]) {
            let found = disagreements(&vector, &publish(id, edition));
            wrong.extend(found.iter().map(|one| format!("{id} ({edition}): {one}")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_discovery_requirement_above_may_has_a_site_that_breaks_it() {
    let vectors = read_all("vectors/discovery", "vectors");
    let broken: Vec<&Value> = vectors
        .iter()
        .flat_map(|vector| items(&vector["publisher"]["findings"]))
        .map(|finding| &finding["requirement"])
        .collect();
    let mut due = read_all("suites/requirements", "requirements");
    due.retain(|one| {
        one["id"].as_str().unwrap().starts_with("discovery.") && one["level"] != "MAY"
    });
    assert!(!due.is_empty());
    for requirement in due {
        assert!(
            broken.contains(&&requirement["id"]),
            "{}",
            requirement["id"]
        );
    }
}
