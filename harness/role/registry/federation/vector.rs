//! Federation vectors, as `vectors/federation/README.md` describes them.

use std::sync::Mutex;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::catalogue::{Edition, Req, req};
use crate::mocks::peer::Behaviour;
use crate::role::loader::{Loader, Syntax};
use crate::role::registry::facts::check_names;
use crate::rules::json;
use crate::runner::Case;

const CANARY: &str = "${canary}";
/// Stands for a text that finds something in the registry itself.
pub const TEXT: &str = "${text}";

#[derive(Clone, Deserialize)]
pub struct Vector {
    pub id: String,
    pub description: String,
    pub request: Request,
    pub pages: Option<usize>,
    pub peer: Behaviour,
    pub expect: Expect,
    /// What the peer holds. A file states it once for all its vectors.
    #[serde(default)]
    pub entries: Vec<Value>,
    #[serde(skip)]
    written: Value,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Request {
    Search(Value),
    Explore(Value),
    /// A path below the base URL, for an endpoint that ARD does not have yet.
    Get {
        path: String,
        /// A path that has to get 200 first, to show that the endpoint is there.
        control: String,
        /// The requirement that a registry breaks if it asks the peer.
        requirement: Req,
    },
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Expect {
    pub asked: Option<bool>,
    pub includes: Vec<String>,
    pub excludes: Vec<String>,
    pub at_most: Option<usize>,
    pub tokens_advance: bool,
    pub valid_request: bool,
    pub referral: bool,
    pub referral_searches: bool,
    pub survives: bool,
}

pub static FEDERATION_VECTORS: Loader<Vector> = Loader {
    folders: &["vectors/federation"],
    schema: "vectors/federation.schema.json",
    syntax: Syntax::Json,
    read,
    cache: Mutex::new(None),
};

fn read(bytes: &[u8]) -> Result<Vec<Vector>> {
    let file = json::parse(bytes)?;
    let read = |written: &Value| {
        let mut written = written.clone();
        if let (Some(members), Some(held)) = (written.as_object_mut(), file.get("entries")) {
            members.insert("entries".to_owned(), held.clone());
        }
        let vector = Vector::deserialize(&written)?;
        let (id, expect) = (&vector.id, &vector.expect);
        for identifier in expect.includes.iter().chain(&expect.excludes) {
            ensure!(
                vector.held().any(|held| held == identifier),
                "vector {id}: the peer does not hold {identifier}"
            );
        }
        if let Request::Get { path, control, .. } = &vector.request {
            check_names(&format!("{path} {control}").replace(CANARY, ""))?;
        }
        Ok(Vector { written, ..vector })
    };
    let vectors = file["vectors"].as_array().into_iter().flatten();
    vectors.map(read).collect()
}

impl Vector {
    pub fn case(&self) -> Case {
        let expect = &self.expect;
        let reach = expect.asked.is_some() || !expect.includes.is_empty();
        let obeys = expect.at_most.is_some() || !expect.excludes.is_empty();
        let requirements = [
            (reach, self.mode_requirement()),
            (obeys, req!("federation.auto-obeys-query")),
            (expect.tokens_advance, req!("paging.token-advances")),
            (expect.valid_request, req!("federation.auto-request-valid")),
            (expect.referral, req!("federation.referrals-returned")),
            (
                expect.referral_searches,
                req!("federation.referral-endpoint"),
            ),
            (expect.survives, req!("federation.auto-survives")),
        ];
        let requirements = requirements.into_iter().filter(|(expected, _)| *expected);
        Case {
            id: self.id.clone(),
            description: self.description.clone(),
            requirements: requirements.map(|(_, requirement)| requirement).collect(),
            editions: None,
        }
    }

    /// The requirement that says whether this request goes to a peer.
    pub fn mode_requirement(&self) -> Req {
        match &self.request {
            Request::Get { requirement, .. } => *requirement,
            Request::Explore(_) => req!("explore.not-federated"),
            Request::Search(body) => match body["federation"].as_str() {
                None => req!("federation.default-auto"),
                Some("none") => req!("federation.none-local"),
                Some(_) => req!("federation.auto-merges"),
            },
        }
    }

    /// The identifiers of the peer's entries.
    pub fn held(&self) -> impl Iterator<Item = &str> {
        let entries = self.entries.iter();
        entries.filter_map(|entry| entry["identifier"].as_str())
    }

    pub fn needs_text(&self) -> bool {
        self.written["request"].to_string().contains(TEXT)
    }

    /// The vector with its placeholders filled in, and its identifiers spelled for `edition`.
    pub fn filled(&self, canary: &str, text: &str, edition: Edition) -> Result<Self> {
        let quoted = json!(text).to_string();
        let escaped = quoted.get(1..quoted.len() - 1).unwrap_or_default();
        let prefix = crate::catalogue::fixtures::spelled("urn:air:", edition);
        let written = self.written.to_string().replace("urn:air:", &prefix);
        let filled = written.replace(CANARY, canary).replace(TEXT, escaped);
        Ok(serde_json::from_str(&filled)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_fits_the_schema() {
        assert!(FEDERATION_VECTORS.checked().len() >= 25);
    }

    #[test]
    fn a_vector_that_cannot_run_as_meant_is_refused() {
        let unheld = json!({"excludes": ["urn:air:a.example:b"]});
        for (text, mode, expect, words) in [
            ("tide", "auto", json!({"asked": true}), "/query/text"),
            (CANARY, "auto", json!({}), "/expect"),
            (CANARY, "auto", json!({"asked": false}), "/expect"),
            (CANARY, "none", json!({"survives": true}), "/expect"),
            (CANARY, "auto", unheld, "does not hold"),
        ] {
            let file = json!({"format": 1, "operation": "federation", "vectors": [{
                "id": "federation/peer/mine",
                "description": "Mine.",
                "request": {"search": {"query": {"text": text}, "federation": mode}},
                "peer": {"behaviour": "empty"},
                "expect": expect,
            }]});
            let parsed = FEDERATION_VECTORS.parse("a.json", file.to_string().as_bytes());
            let error = format!("{:#}", parsed.err().expect(words));
            assert!(
                error.starts_with("a.json: ") && error.contains(words),
                "{error}"
            );
        }
    }
}
