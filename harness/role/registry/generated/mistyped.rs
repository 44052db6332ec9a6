//! Valid requests in which one member has been given a value of the wrong type.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::catalogue::{Req, req};
use crate::record::Stop;
use crate::role::registry::call::{Call, Validity};
use crate::role::registry::expect;
use crate::role::registry::scenario::Expect;
use crate::role::registry::target::Target;
use crate::rules::response::Endpoint;
use crate::runner::{Case, Job};

#[derive(Clone, Copy)]
enum Type {
    Text,
    Integer,
    Object,
    Array,
    /// A string or an array.
    Values,
    /// A string, an object or an array.
    Context,
}

const QUERY: [(&str, Type); 6] = [
    ("/query", Type::Object),
    ("/query/text", Type::Text),
    ("/query/filter", Type::Object),
    ("/query/filter/type", Type::Values),
    ("/query/filter/type/0", Type::Text),
    ("/query/@context", Type::Context),
];
/// A `federation` of the wrong type is left out, since a registry might read it as `auto`.
const SEARCH: [(&str, Type); 2] = [("/pageSize", Type::Integer), ("/pageToken", Type::Text)];
const EXPLORE: [(&str, Type); 6] = [
    ("/resultType", Type::Object),
    ("/resultType/facets", Type::Array),
    ("/resultType/facets/0", Type::Object),
    ("/resultType/facets/0/field", Type::Text),
    ("/resultType/facets/0/limit", Type::Integer),
    ("/resultType/facets/0/minCount", Type::Integer),
];

pub fn cases() -> [Case; 2] {
    let case = |name: &str, requirement| {
        let description =
            format!("Each member of a request to `/{name}` is refused if it has the wrong type.");
        Case::new(
            &format!("error/type/generated-{name}"),
            &description,
            requirement,
        )
    };
    [
        case("search", req!("search.member-types")),
        case("explore", req!("explore.member-types")),
    ]
}

pub fn jobs(target: Target<'_>, seed: u64) -> impl Iterator<Item = Job<'_>> {
    let endpoints = [Endpoint::Search, Endpoint::Explore];
    cases()
        .into_iter()
        .zip(endpoints)
        .map(move |(case, endpoint)| {
            let requirements = case.requirements.clone();
            target.job(case, async move |session, trial| {
                let model = target.model;
                model.reachable()?;
                model.search.clone()?;
                if endpoint == Endpoint::Explore {
                    model.explore.clone()?;
                }
                for (at, call) in calls(target, endpoint, &mut Rng::with_seed(seed)) {
                    let answer = session.walk(call, 1).await?;
                    let requirement: Req =
                        match at.starts_with("/query/filter/") && endpoint == Endpoint::Search {
                            true => req!("filter.value-types"),
                            false => requirements[0],
                        };
                    let expected = Expect::Refused(requirement);
                    if expect::blames_input(&expected, &answer.first) {
                        session.confirm_alive().await?;
                    }
                    expect::judge(&expected, &answer, trial)?;
                }
                Ok::<(), Stop>(())
            })
        })
}

/// A black-box run tries one wrong type for each member, and for an integer its digits too.
fn calls(target: Target<'_>, endpoint: Endpoint, rng: &mut Rng) -> Vec<(&'static str, Call)> {
    let text = target.model.main_text().map_or("agent", |it| it.0);
    let mut calls = Vec::new();
    let own = if endpoint == Endpoint::Search {
        &SEARCH[..]
    } else {
        &EXPLORE
    };
    for &(at, due) in QUERY.iter().chain(own) {
        let mut query = json!({"text": text});
        let mut body = match endpoint {
            Endpoint::Search => json!({"pageSize": 5}),
            _ => json!({"resultType": {"facets": [{"field": "type", "limit": 5, "minCount": 1}]}}),
        };
        match at {
            "/query/@context" if !target.edition.traits().json_ld => continue,
            "/query/@context" => query["@context"] = json!({}),
            "/pageToken" => body["pageToken"] = json!(""),
            _ if at.starts_with("/query/filter") => {
                query["filter"] = json!({"type": ["text/html"]})
            }
            _ => {}
        }
        body["query"] = query;
        let mut wrong = wrong_values(due, body.pointer(at).unwrap_or(&Value::Null));
        if target.known.is_none() {
            let skipped = usize::from(matches!(due, Type::Integer));
            rng.shuffle(&mut wrong[skipped..]);
            wrong.truncate(skipped + 1);
        }
        for value in wrong {
            let mut body = body.clone();
            body.pointer_mut(at)
                .into_iter()
                .for_each(|member| *member = value.clone());
            let mut call = match endpoint {
                Endpoint::Search => Call::search(body),
                _ => Call::explore(body),
            };
            call.validity = Validity::Malformed;
            calls.push((at, call));
        }
    }
    calls
}

/// What a decoder or a test for truth most easily lets through. `null` is not among them, since
/// many take it for a member that was left out.
fn wrong_values(due: Type, right: &Value) -> Vec<Value> {
    match due {
        Type::Text => vec![json!(5), json!(true), json!([right])],
        Type::Integer => vec![json!(right.to_string()), json!(true), json!(2.5)],
        Type::Object => vec![json!([]), json!(false), json!(right.to_string())],
        Type::Array => vec![right[0].clone(), json!("type")],
        Type::Values => vec![json!(5), json!(true), json!({})],
        Type::Context => vec![json!(5), json!(true)],
    }
}
