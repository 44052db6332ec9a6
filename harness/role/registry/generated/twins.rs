//! Requests that differ from another in one member only. A cache whose key leaves that member out
//! gives both the same answer, and the judge sees that one of them is wrong.

use serde_json::{Value, json};

use crate::role::registry::answer::elements;
use crate::role::registry::call::{Call, Validity};

/// Every twin of the call. `others` lend it their text, filter or field.
pub fn of<'a>(call: &Call, others: impl Iterator<Item = &'a Call> + Clone) -> Vec<Call> {
    let mut twins = Twins {
        call,
        found: Vec::new(),
    };
    let theirs = |at: &str| {
        let all = others.clone().filter_map(|it| it.members.pointer(at));
        let mut all = all.filter(|it| Some(*it) != call.members.pointer(at) && !has_prefix(at, it));
        all.next().cloned()
    };
    for at in ["/query/text", "/filter", "/resultType/facets/0/field"] {
        twins.change(at, |_| theirs(at));
    }
    twins.change("/query/filter", |filter| {
        let mut keys = filter.as_object()?.clone();
        let last = keys.keys().next_back()?.clone();
        keys.remove(&last);
        if keys.is_empty() {
            theirs("/query/filter")
        } else {
            Some(keys.into())
        }
    });
    twins.change("/query/filter", |filter| {
        let mut filter = filter.clone();
        let mut values = filter
            .as_object_mut()?
            .values_mut()
            .filter_map(Value::as_array_mut);
        values.find(|it| it.len() > 1)?.pop();
        Some(filter)
    });
    twins.change("/federation", |mode| {
        (mode != "none").then(|| json!("none"))
    });
    twins.change("/orderBy", |order| {
        let order = order.as_str()?;
        Some(
            order
                .strip_suffix(" DESC")
                .map_or(format!("{order} DESC"), str::to_owned)
                .into(),
        )
    });
    twins.change("/resultType/facets", |facets| {
        let field = ["tags", "type", "publisher"].into_iter().find_map(|name| {
            let is_it = |facet: &&Value| facet["field"] == name;
            let mut known = others
                .clone()
                .flat_map(|it| elements(&it.members["resultType"]["facets"]));
            known
                .find(is_it)
                .filter(|_| !elements(facets).any(|it| is_it(&it)))
        })?;
        Some(elements(facets).chain([field]).cloned().collect())
    });
    for (at, member, low, high) in [
        ("", "pageSize", 1, 3),
        ("/resultType/facets/0", "limit", 1, 3),
        ("/resultType/facets/0", "minCount", 3, 1),
    ] {
        twins.change(at, |object| {
            let mut members = object
                .as_object()
                .filter(|it| !it.contains_key("resultType"))?
                .clone();
            members.insert(
                member.to_owned(),
                json!(if object[member] == low { high } else { low }),
            );
            Some(members.into())
        });
    }
    let filter = call.members.pointer("/query/filter");
    if filter.is_some_and(|it| has_prefix("/query/filter", it)) {
        // Under another namespace a key is another term, which the registry need not support.
        let before = twins.found.len();
        twins.change("/query/@context", |context| Some(rebound(context)));
        (twins.found.iter_mut().skip(before)).for_each(|it| it.validity = Validity::Unknown);
    }
    twins.found
}

struct Twins<'a> {
    call: &'a Call,
    found: Vec<Call>,
}

impl Twins<'_> {
    fn change(&mut self, at: &str, other: impl FnOnce(&Value) -> Option<Value>) {
        let mut twin = self.call.clone();
        if let Some(member) = twin.members.pointer_mut(at)
            && let Some(other) = other(member).filter(|other| other != member)
        {
            *member = other;
            self.found.push(twin);
        }
    }
}

/// A prefix is bound only in the request that it came from.
fn has_prefix(at: &str, member: &Value) -> bool {
    match member {
        Value::Object(filter) => filter.keys().any(|key| key.contains(':')),
        Value::String(field) => at.ends_with("field") && field.contains(':'),
        _ => false,
    }
}

/// The context with each prefix bound to another namespace.
fn rebound(context: &Value) -> Value {
    let other = |iri: &Value| Value::from(format!("{}other/", iri.as_str().unwrap_or_default()));
    match context {
        Value::Array(layers) => layers.iter().map(rebound).collect(),
        Value::Object(terms) => terms
            .iter()
            .map(|(prefix, iri)| (prefix, other(iri)))
            .collect(),
        address => address.clone(),
    }
}
