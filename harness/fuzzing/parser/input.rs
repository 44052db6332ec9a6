//! Makes an input for an operation, and writes it as the adapter gets it.

use arbitrary::{Result, Unstructured};
use serde_json::{Value, json};

use super::plain::portable;
use crate::catalogue::Edition;
use crate::catalogue::fixtures::spelled;
use crate::generate::tree::Tree;
use crate::generate::{Kind, draft, hostile};
use crate::role::parser::{Expect, Vector};
use crate::rules::{json, urn};
use crate::transport::adapter::Operation;

const IDENTITY_FORMS: [&str; 3] = ["https://", "spiffe://", "did:web:"];
const KEYS: [&str; 4] = ["type", "displayName", "ard:tags", "berth"];

#[derive(Clone)]
pub struct Input {
    pub operation: Operation,
    /// The part that is generated and shrunk.
    pub tree: Tree,
    /// For `verify`: the scheme, the time and the documents that go with the entry.
    setting: Value,
}

impl Input {
    /// Signed entries are taken from `vectors`, since a verifier does little with an unsigned one.
    pub fn generate(
        u: &mut Unstructured<'_>,
        operation: Operation,
        edition: Edition,
        vectors: &[Vector],
    ) -> Result<Self> {
        let mut setting = Value::Null;
        let tree = match operation {
            Operation::Urn => draft(u, Kind::Urn, edition)?.tree,
            Operation::Term => term(u, edition)?,
            Operation::Alignment => pair(u, edition)?,
            Operation::Verify => {
                setting = signed(u, vectors)?;
                let entry = setting["entry"].as_str().unwrap_or_default();
                let mut entry = json::parse(entry.as_bytes()).unwrap_or_default().into();
                hostile::spoil(u, &mut entry)?;
                entry
            }
            _ => manifest(u, edition)?,
        };
        Ok(Self {
            operation,
            tree,
            setting,
        })
    }

    pub fn with(&self, tree: Tree) -> Self {
        Self {
            operation: self.operation,
            tree,
            setting: self.setting.clone(),
        }
    }

    /// `None` if this would be no well-formed request of the adapter protocol. An adapter may assume
    /// that our requests are, so a crash on a malformed one would say nothing about the parser.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        let bytes = self.tree.bytes();
        let has_texts = |keys: &[&str]| {
            let has = |question: &Value| keys.iter().all(|key| question[key].is_string());
            portable(&bytes).as_ref().is_some_and(has)
        };
        match (self.operation, &self.tree) {
            (Operation::Urn, Tree::Text(urn)) => Some(urn.clone().into_bytes()),
            (Operation::Manifest, _) => Some(bytes),
            (Operation::Term, _) => has_texts(&["key"]).then_some(bytes),
            (Operation::Alignment, _) => has_texts(&["identifier", "identity"]).then_some(bytes),
            (Operation::Verify, Tree::Object(_)) if portable(&bytes).is_some() => {
                let mut question = self.setting.clone();
                question["entry"] = String::from_utf8(bytes).ok()?.into();
                Some(question.to_string().into_bytes())
            }
            _ => None,
        }
    }
}

/// A manifest of one entry that every edition accepts, with no optional member.
pub fn bare_manifest(edition: Edition) -> Value {
    json!({"specVersion": "1.0", "entries": [{
        "identifier": spelled("urn:air:harbour.example:tides", edition),
        "displayName": "Tides",
        "type": "application/a2a-agent-card+json",
        "url": "https://harbour.example/tides.json",
    }]})
}

/// A whole manifest, or one that is plain but for a generated part.
fn manifest(u: &mut Unstructured<'_>, edition: Edition) -> Result<Tree> {
    let mut bare = bare_manifest(edition);
    let mut entry = Tree::from(bare["entries"][0].take());
    match u.int_in_range(0..=7)? {
        0..=2 => return Ok(draft(u, Kind::Manifest, edition)?.tree),
        3..=4 => entry = draft(u, Kind::Entry, edition)?.tree,
        5 => entry.set("identifier", draft(u, Kind::Urn, edition)?.tree),
        6 if edition.traits().json_ld => {
            entry.set("@context", draft(u, Kind::Context, edition)?.tree)
        }
        _ => {
            let trust = draft(u, Kind::TrustManifest, edition)?.tree;
            let domain = match trust.get("identity") {
                Some(Tree::Text(identity)) => crate::rules::trust::domain(identity),
                _ => None,
            };
            if let (Some(domain), Some(Tree::Text(urn))) = (domain, entry.get_mut("identifier")) {
                *urn = urn.replace("harbour.example", &domain);
            }
            entry.set("trustManifest", trust);
        }
    }
    let mut manifest = Tree::from(bare);
    manifest.set("entries", Tree::Array(vec![entry]));
    Ok(manifest)
}

fn term(u: &mut Unstructured<'_>, edition: Edition) -> Result<Tree> {
    let context = draft(u, Kind::Context, edition)?.tree;
    let layers = match &context {
        Tree::Array(layers) => layers.as_slice(),
        layer => std::slice::from_ref(layer),
    };
    let mut keys = KEYS.map(str::to_owned).to_vec();
    for layer in layers {
        if let Tree::Object(members) = layer {
            let names = members.iter().map(|(name, _)| name);
            keys.extend(names.flat_map(|name| [name.clone(), format!("{name}:depth")]));
        }
    }
    let key = match u.int_in_range(0..=7)? {
        7 => hostile::path(u)?,
        _ => u.choose(&keys)?.clone(),
    };
    Ok(Tree::object([("@context", context), ("key", key.into())]))
}

/// An identifier, with an identity on its publisher's domain or on one that only looks like it.
fn pair(u: &mut Unstructured<'_>, edition: Edition) -> Result<Tree> {
    let identifier = draft(u, Kind::Urn, edition)?.tree;
    let publisher = match &identifier {
        Tree::Text(identifier) => urn::publisher(identifier).unwrap_or_default(),
        _ => "",
    };
    let domain = match u.int_in_range(0..=7)? {
        0..=2 => publisher.to_owned(),
        3 => format!("not{publisher}"),
        4 => format!("{publisher}.ferry.test"),
        5 => format!("agents.{publisher}"),
        6 => publisher.replacen('.', "-", 1),
        _ => format!("{publisher}{}", hostile::text(u)?),
    };
    let identity = format!("{}{domain}", u.choose(&IDENTITY_FORMS)?);
    Ok(Tree::object([
        ("identifier", identifier),
        ("identity", identity.into()),
    ]))
}

fn signed(u: &mut Unstructured<'_>, vectors: &[Vector]) -> Result<Value> {
    let verifies = |vector: &&Vector| {
        vector.operation == Operation::Verify && matches!(vector.expect, Expect::Valid { .. })
    };
    let verified: Vec<&Vector> = vectors.iter().filter(verifies).collect();
    Ok(json::parse(&u.choose(&verified)?.input).unwrap_or_default())
}
