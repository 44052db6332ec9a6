//! Requests that differ from another in one member only. A cache whose key leaves that member out
//! gives both the same answer, and the judge sees that one of them is wrong.

use serde_json::Value;

use crate::role::registry::call::{Call, Validity};

const MEMBERS: [&str; 10] = [
    "/query/text",
    "/query/filter",
    "/query/@context",
    "/pageSize",
    "/federation",
    "/filter",
    "/orderBy",
    "/resultType/facets/0/field",
    "/resultType/facets/0/limit",
    "/resultType/facets/0/minCount",
];

/// The call with one member taken from another call. `turn` chooses the member.
pub fn of(call: &Call, others: &[Call], turn: usize) -> Option<Call> {
    let present = MEMBERS
        .iter()
        .filter(|at| call.members.pointer(at).is_some());
    let present = Vec::from_iter(present);
    let at = present.get(turn % present.len().max(1))?;
    let mut twin = call.clone();
    // Under another namespace a key is another term, which the registry need not support.
    if **at == "/query/@context" {
        twin.validity = Validity::Unknown;
    }
    let member = twin.members.pointer_mut(at)?;
    *member = match **at {
        "/query/@context" => rebound(member),
        _ => {
            let others = others.iter().cycle().skip(turn).take(others.len());
            let mut theirs = others.filter_map(|it| it.members.pointer(at));
            // A prefix is bound only in the request that it came from.
            let is_portable = |it: &Value| match it {
                Value::Object(filter) => filter.keys().all(|key| !key.contains(':')),
                other => !other
                    .as_str()
                    .is_some_and(|it| at.ends_with("field") && it.contains(':')),
            };
            theirs.find(|it| *it != member && is_portable(it))?.clone()
        }
    };
    (twin.members != call.members).then_some(twin)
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
