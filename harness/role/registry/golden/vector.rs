//! A search vector: a request, and its answer over the fixtures. `vectors/search/README.md` has
//! the format.

use std::collections::{BTreeMap, HashSet};
use std::sync::Mutex;

use anyhow::{Context as _, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::catalogue::{Domain, Edition, Editions, Req, fixtures};
use crate::role::loader::{Loader, Syntax};
use crate::role::registry::call::Call;
use crate::rules::json;
use crate::runner::Case;

#[derive(Deserialize)]
struct File {
    vectors: Vec<Vector>,
}

#[derive(Clone, Deserialize)]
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

#[derive(Clone, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Request {
    Search(Value),
    Explore(Value),
    List(Value),
}

#[derive(Clone, Default, Deserialize)]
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

pub static SEARCH_VECTORS: Loader<Vector> = Loader {
    folders: &["vectors/search"],
    schema: "vectors/search.schema.json",
    syntax: Syntax::Json,
    read,
    cache: Mutex::new(None),
};

fn read(bytes: &[u8]) -> Result<Vec<Vector>> {
    let File { mut vectors } = serde_json::from_value(json::parse(bytes)?)?;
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
    /// The vector for fixtures that were published under this domain.
    pub fn under(&self, domain: &Domain) -> Self {
        let mut moved = self.clone();
        for request in std::iter::once(&mut moved.request).chain(&mut moved.controls) {
            let (Request::Search(members) | Request::Explore(members) | Request::List(members)) =
                request;
            *members = domain.value(members);
        }
        let expect = &mut moved.expect;
        let names = expect.entries.iter_mut().flatten();
        for name in names.chain(&mut expect.either).chain(&mut expect.order) {
            *name = domain.text(name);
        }
        let facets = std::mem::take(&mut expect.facets).into_iter();
        expect.facets.extend(facets.map(|(field, counts)| {
            let counts = counts.into_iter();
            let counts = counts.map(|(value, count)| (domain.text(&value), count));
            (domain.text(&field), counts.collect())
        }));
        moved
    }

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

    pub fn text(&self) -> Option<&str> {
        let (Self::Search(members) | Self::Explore(members) | Self::List(members)) = self;
        members["query"]["text"].as_str()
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
        for vector in SEARCH_VECTORS.checked() {
            let call = vector.request.call(100);
            let request = format!("{} {}", call.path, call.members);
            assert!(requests.insert(request), "{}", vector.id);
        }
        assert!(requests.len() >= 85);
    }
}
