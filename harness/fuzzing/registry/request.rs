//! One generated request, as a call and as the step of a scenario.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value, json};

use super::flaw::{self, Flaw};
use crate::generate::Kind;
use crate::generate::request::{confined, query_string};
use crate::generate::tree::Tree;
use crate::role::registry::call::{Call, Validity};
use crate::role::registry::judge::Asked;
use crate::role::registry::terms::COMMON;

/// YAML limits the length of a key, so a longer body is written as a string.
const PLAIN_BYTES: usize = 1000;

/// Its members are private, so that no search is ever sent without passing through `confined`.
#[derive(Clone, PartialEq)]
pub struct FuzzRequest {
    kind: Kind,
    tree: Tree,
    /// Whether it was generated as valid, and has at most lost parts since.
    valid: bool,
    /// Why the registry has to refuse it.
    flaw: Option<Flaw>,
}

impl FuzzRequest {
    pub fn new(kind: Kind, tree: Tree, valid: bool) -> Self {
        let tree = confined(kind, tree);
        Self {
            kind,
            tree,
            valid,
            flaw: None,
        }
    }

    /// A request that was generated to break one rule.
    pub fn broken(kind: Kind, tree: Tree) -> Self {
        let flaw = flaw::of(kind, &tree);
        Self {
            flaw,
            ..Self::new(kind, tree, false)
        }
    }

    pub fn flaw(&self) -> Option<Flaw> {
        self.flaw
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// The same request with other content. It has to be refused only if it still has the same flaw.
    pub fn with(&self, tree: Tree) -> Self {
        let flaw = self
            .flaw
            .filter(|_| self.flaw == flaw::of(self.kind, &tree));
        Self {
            flaw,
            ..Self::new(self.kind, tree, self.valid)
        }
    }

    /// The member of a scenario's step that holds it.
    pub fn endpoint(&self) -> &'static str {
        match self.kind {
            Kind::Explore => "explore",
            Kind::List => "list",
            _ => "search",
        }
    }

    pub fn call(&self) -> Call {
        let (members, raw) = self.parts();
        let mut call = match self.kind {
            Kind::Explore => Call::explore(members),
            Kind::List => Call::list(members),
            _ => Call::search(members),
        };
        call.raw = raw;
        if self.flaw.is_some() {
            call.validity = Validity::Malformed;
        }
        call
    }

    /// What the response rules may know of the request, and the bytes to send if those differ.
    fn parts(&self) -> (Value, Option<Vec<u8>>) {
        if self.kind == Kind::List {
            return (json!({}), Some(query_string(&self.tree).into_bytes()));
        }
        let bytes = self.tree.bytes();
        let fits = bytes.len() <= PLAIN_BYTES && !names_a_fact(&bytes);
        let members = plain(&self.tree).filter(|members| fits && members.is_object());
        let mode = self.tree.get("federation").and_then(plain);
        match (members, mode) {
            (Some(members), _) => (members, None),
            (None, Some(mode)) => (json!({"federation": mode}), Some(bytes)),
            (None, None) => (json!({}), Some(bytes)),
        }
    }

    /// A step that sends the same bytes. With `judged`, it also has the members that the response
    /// rules read.
    pub fn step(&self, judged: bool) -> Value {
        let (members, raw) = self.parts();
        let Some(raw) = raw else {
            return json!({self.endpoint(): members});
        };
        let needs_members = judged && self.kind == Kind::Search;
        match std::str::from_utf8(&raw) {
            Ok(text) if !needs_members && !names_a_fact(&raw) => json!({self.endpoint(): text}),
            _ => json!({self.endpoint(): members, "base64": STANDARD.encode(raw)}),
        }
    }

    /// Whether ARD fixes what its filter means: a clear search, filtered on common keys.
    pub fn is_comparable(&self) -> bool {
        let call = self.call();
        let asked = Asked::of(&call);
        let mut keys = asked.keys().iter().map(|it| it.key.text.as_str());
        self.kind == Kind::Search
            && asked.is_clear
            && asked.conditions() > 0
            && keys.all(|key| COMMON.contains(&key))
    }

    /// The same search without its context, if it is valid and no filter key needs one.
    pub fn without_context(&self) -> Option<Self> {
        let mut tree = self.tree.clone();
        let query = tree.get_mut("query")?;
        let binds = matches!(query.get("@context")?, Tree::Object(terms) if !terms.is_empty());
        let is_core = match query.get("filter") {
            Some(Tree::Object(filter)) => filter.iter().all(|(key, _)| COMMON.contains(&&**key)),
            _ => true,
        };
        query.remove("@context");
        (self.valid && self.kind == Kind::Search && binds && is_core).then(|| self.with(tree))
    }

    /// The same search with each bare filter value in an array, if it has one.
    pub fn twin(&self) -> Option<Self> {
        let mut tree = self.tree.clone();
        let Tree::Object(filter) = tree.get_mut("query")?.get_mut("filter")? else {
            return None;
        };
        for (_, value) in filter {
            if matches!(value, Tree::Text(_)) {
                *value = Tree::Array(vec![value.clone()]);
            }
        }
        (self.valid && tree != self.tree).then(|| self.with(tree))
    }
}

/// A scenario would read `${` as the start of a placeholder.
fn names_a_fact(bytes: &[u8]) -> bool {
    bytes.windows(2).any(|pair| pair == b"${")
}

/// The value, if writing it again would say just what the tree says.
fn plain(tree: &Tree) -> Option<Value> {
    Some(match tree {
        Tree::Null => Value::Null,
        Tree::Bool(truth) => json!(truth),
        Tree::Text(text) => json!(text),
        Tree::Raw(token) => {
            let number: i32 = std::str::from_utf8(token).ok()?.parse().ok()?;
            (*tree == Tree::raw(number)).then(|| json!(number))?
        }
        Tree::Array(items) => items.iter().map(plain).collect::<Option<_>>()?,
        Tree::Object(members) => {
            let each = members
                .iter()
                .map(|(key, value)| Some((key.clone(), plain(value)?)));
            let map: Map<String, Value> = each.collect::<Option<_>>()?;
            (map.len() == members.len()).then_some(Value::Object(map))?
        }
    })
}
