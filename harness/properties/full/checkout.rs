//! A spec checkout's CDDL, OpenAPI file or prose: saving it with CRLF is no change.

use std::collections::BTreeMap;

use indicatif::ProgressBar;
use time::OffsetDateTime;

use crate::catalogue::{Definitions, Edition, Severity, data};
use crate::record::{Body, Exchange, Record, Request, Response};
use crate::role::spec_checkout::{self, Checkout, Older, Options};
use crate::runner::{Plan, Run, Selection};

pub const CDDL: &str = "vectors/spec/grammar.cddl";
pub const OPENAPI: &str = "vectors/spec/openapi.yaml";
pub const PROSE: &str = "vectors/spec/prose.md";
const SCHEMA: &str = "vectors/spec/entry.schema.json";

pub fn seeds(file: &str) -> Vec<Vec<u8>> {
    let varied: &[u8] = match file {
        CDDL => include_bytes!("seeds/grammar.cddl"),
        OPENAPI => include_bytes!("seeds/openapi.yaml"),
        _ => include_bytes!("seeds/prose.md"),
    };
    vec![data::bytes(file).to_vec(), varied.to_vec()]
}

pub fn check(file: &str, input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else {
        return;
    };
    let resaved = match text.contains('\r') {
        true => text.to_owned(),
        false => text.replace('\n', "\r\n"),
    };
    // Compiling the schema takes most of a run, so only some inputs are held against it.
    let files: &[&str] = match file {
        OPENAPI => &[file, SCHEMA, PROSE],
        _ if text.len().is_multiple_of(8) => &[file, SCHEMA],
        _ => &[file],
    };
    let record = compared(holding(files, text), holding(files, &resaved));
    assert_eq!(record.changes, []);
    let mut findings = record.results.iter().flat_map(|it| &it.findings);
    assert_eq!(findings.find(|it| it.severity >= Severity::Warn), None);
}

/// The first of the files has this text.
fn holding(files: &[&str], text: &str) -> Checkout {
    let mut checkout = Checkout::sample();
    checkout
        .files
        .retain(|it| files.contains(&it.name.as_str()));
    for own in checkout.files.iter_mut().filter(|it| it.name == files[0]) {
        text.clone_into(&mut own.text);
    }
    checkout
}

fn compared(old: Checkout, new: Checkout) -> Record {
    let options = Options {
        checkout: new,
        against: Some(Older {
            checkout: old,
            cases: Vec::new(),
            traffic: Box::new(|_| Ok(traffic())),
        }),
        manifests: Vec::new(),
        records: Box::new(std::iter::empty()),
        edition_is_given: true,
    };
    let plan = Plan {
        edition: Edition::default(),
        definitions: Definitions::default(),
        selection: Selection::default(),
        strict: false,
        seed: 0,
        started_at: OffsetDateTime::UNIX_EPOCH,
        settings: BTreeMap::new(),
        progress: ProgressBar::hidden(),
    };
    spec_checkout::run(Run::new(plan), options, &[]).unwrap()
}

/// A search and a List request, for the OpenAPI file to be held against.
fn traffic() -> Vec<Exchange> {
    let body = || Body(br#"{"query": {"text": "tides"}, "results": [], "items": []}"#.to_vec());
    let search = Request {
        method: "POST".to_owned(),
        body: Some(body()),
        ..Request::get("https://registry.example/search")
    };
    let list = Request::get("https://registry.example/agents/a?pageSize=1&filter=x");
    let exchange = |request| Exchange {
        id: String::new(),
        request,
        redirects: Vec::new(),
        response: Some(Response {
            status: 200,
            headers: Vec::new(),
            body: body(),
        }),
        failure: None,
        millis: 0,
    };
    vec![exchange(search), exchange(list)]
}
