//! A search vector: a request, and what the fixtures make of it. `vectors/search/README.md` has
//! the format.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context as _, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::catalogue::{Edition, Editions, Req, data, fixtures};
use crate::role::registry::call::Call;
use crate::rules::json;
use crate::runner::Case;

#[derive(Deserialize)]
struct File {
    vectors: Vec<Vector>,
}

#[derive(Deserialize)]
pub struct Vector {
    id: String,
    description: String,
    pub(super) requirement: Req,
    pub editions: Editions,
    pub(super) request: Request,
    /// Requests that have to narrow the answer before this one proves anything.
    #[serde(default)]
    pub(super) controls: Vec<Request>,
    pub(super) expect: Expected,
    pub(super) hint: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Request {
    Search(Value),
    Explore(Value),
    List(Value),
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Expected {
    /// The fixtures that fit the filter. `None` for all of them.
    pub entries: Option<Vec<String>>,
    /// Fixtures that may come back or not.
    pub either: Vec<String>,
    /// Fixtures that have to stand in this order.
    pub order: Vec<String>,
    pub once: bool,
    pub steady: bool,
    /// By field and value: how many fixtures fit, before `limit` and `minCount` cut any off.
    pub facets: BTreeMap<String, BTreeMap<String, u64>>,
}

/// A test holds these against the schema, so that a run need not.
pub fn built_in() -> Result<Vec<Vector>> {
    let mut vectors = Vec::new();
    for file in files() {
        let read: File = serde_json::from_slice(file.bytes).context(file.path)?;
        vectors.extend(read.vectors);
    }
    Ok(vectors)
}

fn files() -> impl Iterator<Item = data::File> {
    let files = data::files("vectors/search").into_iter();
    files.filter(|file| file.path.ends_with(".json"))
}

pub fn parse(bytes: &[u8]) -> Result<Vec<Vector>> {
    let file = json::parse(bytes)?;
    data::conform(&file, "vectors/search.schema.json")?;
    let File { mut vectors } = serde_json::from_value(file)?;
    let held = identifiers(Edition::default());
    for vector in &mut vectors {
        let (id, expect) = (&vector.id, &vector.expect);
        let named = expect.entries.iter().flatten();
        for name in named.chain(&expect.either).chain(&expect.order) {
            ensure!(held.contains(name), "{id}: {name} is not a fixture");
        }
        vector
            .editions
            .limit_to(vector.requirement)
            .with_context(|| id.clone())?;
    }
    Ok(vectors)
}

/// The identifiers of the fixtures.
pub fn identifiers(edition: Edition) -> HashSet<String> {
    let entries = fixtures::entries(edition);
    let names = entries.iter().map(|entry| entry["identifier"].as_str());
    names.flatten().map(str::to_owned).collect()
}

impl Vector {
    pub fn case(&self) -> Case {
        Case {
            id: self.id.clone(),
            description: self.description.clone(),
            requirements: vec![self.requirement],
            editions: Some(self.editions.to_vec()),
        }
    }
}

impl Request {
    /// `large` is the largest page that Search takes, and the size when the vector names none.
    pub fn call(&self, large: u64) -> Call {
        let sized = |members: &Value, most: u64| {
            let size = members["pageSize"].as_u64().unwrap_or(most).min(most);
            let mut members = members.as_object().cloned().unwrap_or_default();
            members.insert("pageSize".to_owned(), size.into());
            Value::Object(members)
        };
        match self {
            Self::Search(body) => Call::search(sized(body, large)),
            Self::Explore(body) => Call::explore(body.clone()),
            Self::List(parameters) => Call::list(sized(parameters, 100)),
        }
    }

    /// The request whose answer says what the registry has to choose from.
    pub fn unfiltered(&self) -> Option<Self> {
        match self {
            Self::Search(body) => Some(Self::Search(
                json!({"query": {"text": body["query"]["text"]}}),
            )),
            Self::Explore(_) => None,
            Self::List(_) => Some(Self::List(json!({}))),
        }
    }

    /// The keys of the filter of a Search or an Explore.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        let (Self::Search(members) | Self::Explore(members) | Self::List(members)) = self;
        let filter = members["query"]["filter"].as_object();
        filter.into_iter().flatten().map(|(key, _)| key.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_fits_the_schema_and_no_request_repeats() {
        let mut requests = HashSet::new();
        for file in files() {
            let vectors = parse(file.bytes).unwrap_or_else(|e| panic!("{}: {e:#}", file.path));
            for vector in vectors {
                let call = vector.request.call(100);
                let request = format!("{} {}", call.path, call.members);
                assert!(requests.insert(request), "{}", vector.id);
            }
        }
        assert!(requests.len() >= 85);
    }
}
