//! Requests that are one step plainer than a given one, to find out what a breach depends on.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::answer::elements;
use super::call::Call;
use super::judge::{Asked, Mode, clauses};
use super::model::Model;
use super::terms::unprefixed;
use crate::rules::response::Endpoint;

/// Every request that lacks one of this one's traits.
pub fn steps(call: &Call, model: &Model) -> Vec<Call> {
    let mut steps = Steps {
        call,
        found: Vec::new(),
    };
    let asked = Asked::of(call);
    if call.user_agent().is_some() {
        steps.found.push(Call {
            headers: Vec::new(),
            ..call.clone()
        });
    }
    match call.endpoint {
        Endpoint::Search => steps.set("", "pageSize", json!(model.large)),
        Endpoint::List => steps.set("", "pageSize", json!(100)),
        _ => steps.of_facets(asked.facets),
    }
    if asked.mode != Mode::None {
        steps.set("", "federation", json!("none"));
    }
    if asked.mode == Mode::Default {
        steps.set("", "federation", json!("auto"));
    }
    steps.remove("", "orderBy");
    steps.of_list_filter(&model.made_up);
    steps.of_filter();
    let is_bound = |key: &str| key.contains(':') && !key.starts_with("ard:");
    if !asked.keys().iter().any(|it| is_bound(&it.key.text)) {
        steps.remove("/query", "@context");
    } else if let Some(own) = elements(asked.context).rfind(|it| it.is_object()) {
        steps.set("/query", "@context", own.clone());
    }
    if let Some(topic) = model.topics.iter().find(|it| Some(&*it.text) == asked.text) {
        steps.set("/query", "text", json!(topic.word));
    }
    if call.endpoint == Endpoint::Explore {
        steps.remove("/query", "text");
    }
    steps.found
}

/// What sets a request apart from a plain one. One with more of these may break a rule for the
/// same reason.
pub fn traits(call: &Call, model: &Model) -> BTreeSet<String> {
    let asked = Asked::of(call);
    let topic = model.topics.iter().find(|it| Some(&*it.text) == asked.text);
    let has = |member| asked.facets.iter().any(|it| it.get(member).is_some());
    let flags = [
        (call.user_agent().is_some(), "user agent"),
        (asked.size.is_some_and(|it| it != model.large), "size"),
        (asked.size.is_none(), "no size"),
        (asked.is_merged(), "merged"),
        (asked.mode == Mode::Referrals, "referrals"),
        (!asked.context.is_null(), "context"),
        (asked.context.is_string(), "string context"),
        (asked.context.is_array(), "array context"),
        (asked.has_scalar, "scalar"),
        (asked.keys().iter().any(|it| it.values.len() > 1), "values"),
        (asked.updated_after.is_some(), "time"),
        (asked.order.is_some(), "order"),
        (asked.text.is_some(), "text"),
        (topic.is_some_and(|it| it.text != it.word), "wording"),
        (has("minCount"), "min count"),
    ];
    let flags = flags
        .into_iter()
        .filter(|it| it.0)
        .map(|it| it.1.to_owned());
    let keys = asked.keys().iter().map(|it| format!("key {}", it.key.text));
    let endpoint = format!("{:?}", call.endpoint);
    flags.chain(keys).chain([endpoint]).collect()
}

struct Steps<'a> {
    call: &'a Call,
    found: Vec<Call>,
}

impl Steps<'_> {
    /// Adds the request with the object at `pointer` edited, if that changes it.
    fn edit(&mut self, pointer: &str, edit: impl FnOnce(&mut serde_json::Map<String, Value>)) {
        let mut call = self.call.clone();
        if let Some(Value::Object(members)) = call.members.pointer_mut(pointer) {
            edit(members);
        }
        if call.members != self.call.members {
            self.found.push(call);
        }
    }

    fn set(&mut self, pointer: &str, member: &str, value: Value) {
        self.edit(pointer, |it| drop(it.insert(member.to_owned(), value)));
    }

    fn remove(&mut self, pointer: &str, member: &str) {
        self.edit(pointer, |it| drop(it.remove(member)));
    }

    fn of_filter(&mut self) {
        let at = "/query/filter";
        let filter = self.call.members.pointer(at).and_then(Value::as_object);
        self.remove("/query", "filter");
        for (key, values) in filter.into_iter().flatten() {
            if filter.is_some_and(|it| it.len() > 1) {
                self.remove(at, key);
            }
            if values.is_string() {
                self.set(at, key, json!([values]));
            }
            for value in elements(values).take(3) {
                self.set(at, key, json!([value]));
            }
            if let Some(term) = unprefixed(key) {
                self.edit(at, |filter| {
                    filter.remove(key);
                    filter.insert(term.replace("mediaType", "type"), values.clone());
                });
            }
        }
    }

    fn of_list_filter(&mut self, made_up: &str) {
        let filter = self.call.members["filter"].as_str().unwrap_or_default();
        self.remove("", "filter");
        for clause in clauses(filter) {
            self.set("", "filter", json!(clause));
        }
        if filter.starts_with("displayName") {
            self.set("", "filter", json!(format!("displayName = '{made_up}'")));
        }
    }

    fn of_facets(&mut self, facets: &[Value]) {
        for facet in facets.iter().take(3) {
            self.set("/resultType", "facets", json!([facet]));
        }
        self.remove("/resultType/facets/0", "minCount");
        self.set("/resultType/facets/0", "limit", json!(100));
    }
}
