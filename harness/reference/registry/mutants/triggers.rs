//! When a mutant goes wrong.

use serde_json::Value;

use crate::reference::registry::message::{Request, Route};
use crate::reference::registry::value::{elements, text};
use crate::reference::registry::{list, paging};

pub struct Trigger {
    pub name: &'static str,
    /// Given a request that the clean registry accepts, and the body of its answer.
    pub holds: fn(&Request, &Value) -> bool,
}

pub const ALWAYS: &str = "always";

macro_rules! triggers {
    ($($name:tt: $holds:expr;)+) => { &[$(Trigger { name: $name, holds: $holds }),+] };
}

/// Names are permanent.
pub static TRIGGERS: &[Trigger] = triggers! {
    ALWAYS: |_, _| true;

    "first-page": |it, _| page(it) == Some(1);
    "second-page": |it, _| page(it) == Some(2);
    "later-page": |it, _| page(it) > Some(2);
    "last-page": |it, answer| page(it) > Some(1) && answer.get("pageToken").is_none();

    "default-size": |it, _| page(it).is_some() && !it.has("/pageSize");
    "size-one": |it, _| size(it) == Some(1);
    "small-size": |it, _| matches!(size(it), Some(2..10));
    "medium-size": |it, _| matches!(size(it), Some(10..paging::MAX_SIZE));
    "largest-size": |it, _| size(it) >= Some(paging::MAX_SIZE);

    "default-mode": |it, _| it.route == Route::Search && !it.has("/federation");
    "mode-auto": |it, _| mode(it) == "auto";
    "mode-referrals": |it, _| mode(it) == "referrals";
    "mode-none": |it, _| mode(it) == "none";

    "no-filter": |it, _| filter(it).is_empty();
    "one-key": |it, _| filter(it).len() == 1;
    "two-keys": |it, _| filter(it).len() == 2;
    "many-keys": |it, _| filter(it).len() > 2;
    "two-values": |it, _| filter(it).iter().any(|(_, values)| values.len() == 2);
    "many-values": |it, _| filter(it).iter().any(|(_, values)| values.len() > 2);

    "scalar-value": |it, _| members(it).any(|(_, wanted)| wanted.is_string());
    "upper-case-value": |it, _| any_value(it, char::is_uppercase);
    "non-ascii-value": |it, _| any_value(it, |c| !c.is_ascii());
    "spaced-value": |it, _| any_value(it, |c| c == ' ');
    "punctuated-value": |it, _| any_value(it, is_punctuation);
    "dotted-key": |it, _| any_key(it, |key| key.contains('.') && !key.contains("://"));
    "prefixed-key": |it, _| any_key(it, |key| key.contains(':') && !key.contains("://"));
    "publisher-key": |it, _| any_key(it, |key| matches!(key, "publisher" | "publisherId"));

    "no-text": |it, _| it.route == Route::Explore && !it.has("/query/text");
    "one-word": |it, _| words(it).split_whitespace().count() == 1;
    "many-words": |it, _| words(it).split_whitespace().count() > 3;
    "upper-case-text": |it, _| words(it).contains(char::is_uppercase);
    "non-ascii-text": |it, _| !words(it).is_ascii();
    "punctuated-text": |it, _| words(it).contains(is_punctuation);

    "object-context": |it, _| it.body["query"]["@context"].is_object();
    "array-context": |it, _| it.body["query"]["@context"].is_array();
    "string-context": |it, _| it.body["query"]["@context"].is_string();

    "one-facet": |it, _| facets(it).len() == 1;
    "many-facets": |it, _| facets(it).len() > 1;
    "with-limit": |it, _| facets(it).iter().any(|facet| facet.get("limit").is_some());
    "with-min-count": |it, _| facets(it).iter().any(|facet| facet.get("minCount").is_some());
    "dotted-field": |it, _| facets(it).iter().any(|facet| text(&facet["field"]).contains('.'));

    "ordered": |it, _| !order(it).is_empty();
    "descending": |it, _| order(it).to_ascii_uppercase().contains(" DESC");
};

/// The number of the page, in a walk that keeps to one size.
fn page(request: &Request) -> Option<usize> {
    let size = paging::size(request).ok()?.min(paging::MAX_SIZE);
    let before = paging::offset(request).ok()?.div_ceil(size);
    (request.route != Route::Explore).then_some(before + 1)
}

fn size(request: &Request) -> Option<usize> {
    let is_given = request.route != Route::Explore && request.has("/pageSize");
    paging::size(request).ok().filter(|_| is_given)
}

fn mode(request: &Request) -> &str {
    match request.route {
        Route::Search => text(&request.body["federation"]),
        _ => "",
    }
}

fn members(request: &Request) -> impl Iterator<Item = (&String, &Value)> {
    let filter = request.body["query"]["filter"].as_object();
    filter.into_iter().flatten()
}

/// Each key of a query's filter, or each clause of List's, with its alternatives.
fn filter(request: &Request) -> Vec<(String, Vec<String>)> {
    if request.route == Route::List {
        let clauses = list::conditions(text(&request.body["filter"])).unwrap_or_default();
        let split = |value: &str| value.split(',').map(|it| it.trim().into()).collect();
        return Vec::from_iter(clauses.into_iter().map(|it| (it.field, split(&it.value))));
    }
    let values = |wanted: &Value| match wanted {
        Value::Array(all) => all.iter().map(|one| text(one).to_owned()).collect(),
        one => vec![text(one).to_owned()],
    };
    Vec::from_iter(members(request).map(|(key, wanted)| (key.clone(), values(wanted))))
}

fn any_key(request: &Request, test: fn(&str) -> bool) -> bool {
    filter(request).iter().any(|(key, _)| test(key))
}

fn any_value(request: &Request, test: fn(char) -> bool) -> bool {
    let mut values = filter(request).into_iter().flat_map(|(_, values)| values);
    values.any(|value| value.contains(test))
}

/// Leaves out what nearly every media type, domain, version and date has.
fn is_punctuation(c: char) -> bool {
    c.is_ascii_punctuation() && !"/+-.:".contains(c)
}

fn words(request: &Request) -> &str {
    text(&request.body["query"]["text"])
}

fn facets(request: &Request) -> &[Value] {
    elements(&request.body["resultType"]["facets"])
}

fn order(request: &Request) -> &str {
    text(&request.body["orderBy"])
}
