//! Draws the generators' vocabulary from what the survey saw.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::examine::RegistryTester;
use super::request::FuzzRequest;
use crate::generate::Kind;
use crate::generate::request::{Term, Vocabulary};
use crate::generate::tree::Tree;
use crate::record::Redactor;
use crate::role::registry::model::Model;
use crate::role::registry::terms::TERMS;
use crate::rules::context::Context;
use crate::rules::filter::Key;
use crate::rules::json;

const MOST_WORDS: usize = 20;
const LONGEST_WORD: usize = 200;
const LONGEST_TOKEN: usize = 2000;

/// Nothing that holds a secret is learned, so no request and no find can hold a part of one.
pub async fn vocabulary(tester: &RegistryTester<'_>, secrets: &Redactor) -> Vocabulary {
    let model = tester.model;
    let mut words = Vocabulary::default();
    let with_results = model.index.searches();
    let with_results = with_results.filter(|(_, answer)| answer.items().next().is_some());
    let texts = usable(with_results.map(|(text, _)| text), secrets);
    if !texts.is_empty() {
        words.texts = texts;
    }
    let names = model.index.entries();
    let names = names.filter_map(|entry| entry["displayName"].as_str());
    words.names.extend(usable(names, secrets));
    for term in TERMS.iter().filter_map(|name| term(model, name, secrets)) {
        match words.terms.iter_mut().find(|known| known.key == term.key) {
            Some(known) => *known = term,
            None => words.terms.push(term),
        }
    }

    let broadest = model.index.broadest().map(|(text, _)| text);
    let text = usable(broadest.into_iter(), secrets).pop();
    let search = text.map(|text| {
        (
            Kind::Search,
            json!({"query": {"text": text}, "pageSize": 1}),
        )
    });
    let list = (model.list.is_ok()).then(|| (Kind::List, json!({"pageSize": 1})));
    for (kind, first) in search.into_iter().chain(list) {
        let mut tree = Tree::from(first);
        let case = tester
            .examine(FuzzRequest::new(kind, tree.clone(), true))
            .await;
        let body = case.exchanges.last().and_then(|last| last.document().ok());
        let body = body.and_then(|body| json::parse(&body).ok());
        if let Value::String(token) = &body.unwrap_or_default()["pageToken"]
            && (1..=LONGEST_TOKEN).contains(&token.len())
            && !secrets.finds(token)
        {
            tree.set("pageToken", token.as_str());
            words.second_pages.push((kind, tree));
        }
    }
    words
}

fn term(model: &Model, name: &str, secrets: &Redactor) -> Option<Term> {
    let facts = &model.terms.get(name)?.facts;
    let fact = |name| usable(facts.get(name)?.as_str().into_iter(), secrets).pop();
    let key = fact("key")?;
    let resolved = Key::new(&key, Context::base());
    let held = model.index.entries();
    let held = held.flat_map(|entry| resolved.values(entry));
    let buckets = model.index.facets.get(name).into_iter().flatten();
    let chosen = ["value", "other"].into_iter();
    let chosen = chosen.filter_map(|name| facts.get(name)?.as_str());
    let values = chosen.chain(held).chain(buckets.map(|one| &*one.value));
    let values = usable(values, secrets);
    (!values.is_empty()).then(|| Term {
        key,
        values,
        binding: fact("prefix").zip(fact("namespace")),
    })
}

/// Sorted, so that the order of a registry's answers does not change the requests.
fn usable<'a>(texts: impl Iterator<Item = &'a str>, secrets: &Redactor) -> Vec<String> {
    let fits = |text: &&str| !text.trim().is_empty() && text.len() <= LONGEST_WORD;
    let texts: BTreeSet<&str> = texts.filter(fits).collect();
    let step = texts.len().div_ceil(MOST_WORDS).max(1);
    let texts = texts.into_iter().step_by(step);
    let texts = texts.filter(|text| !secrets.finds(text));
    texts.map(str::to_owned).collect()
}
