//! The JSON Schema and OpenAPI files of a checkout, and the `$ref`s between them.
//!
//! Each file is given an address of ours in place of its `$id`. So two copies of one schema stay
//! apart, and a `$ref` finds a file of the checkout or nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::sync::Arc;

use jsonschema::{Retrieve, Uri, ValidationError, ValidationOptions, Validator};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};
use url::Url;

use super::checkout::File;
use crate::rules::json::child;

const HOME: &str = "https://checkout.invalid/";

pub struct SchemaFile {
    pub value: Value,
    pub is_api: bool,
    address: Url,
    id: Option<Url>,
}

/// A schema or a keyword: the number of its document, and its pointer there.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(pub usize, pub String);

#[derive(Clone)]
pub struct Library(pub Arc<Vec<SchemaFile>>);

impl SchemaFile {
    pub fn new(file: &File, mut value: Value) -> Option<Self> {
        let mut address = Url::parse(HOME).ok()?;
        address.path_segments_mut().ok()?.clear().extend(&file.path);
        let is_api = value.get("openapi").is_some();
        if is_api {
            // Only under `$defs` would the validator look for `$ref`s to other files.
            let schemas = value.pointer("/components/schemas").cloned();
            value["$defs"] = schemas.unwrap_or(json!({}));
        }
        let id = value.as_object_mut()?.remove("$id");
        let id = id.and_then(|id| Url::parse(id.as_str()?.trim_end_matches('#')).ok());
        Some(Self {
            value,
            is_api,
            address,
            id,
        })
    }
}

impl Node {
    pub fn child(&self, key: impl std::fmt::Display) -> Self {
        Self(self.0, child(&self.1, key))
    }
}

impl Library {
    pub fn value(&self, node: &Node) -> &Value {
        let document = self.0.get(node.0);
        let value = document.and_then(|it| it.value.pointer(&node.1));
        value.unwrap_or(&Value::Null)
    }

    /// The members or elements of a keyword, each with its key.
    pub fn children(&self, node: &Node) -> Vec<(String, Node)> {
        let keys: Vec<String> = match self.value(node) {
            Value::Object(members) => members.keys().cloned().collect(),
            Value::Array(items) => (0..items.len()).map(|it| it.to_string()).collect(),
            _ => Vec::new(),
        };
        let pair = |key: String| (key.clone(), node.child(key));
        keys.into_iter().map(pair).collect()
    }

    /// A document's root, and each schema that it gives a name.
    pub fn named(&self, document: usize) -> Vec<Node> {
        let is_api = self.0.get(document).is_some_and(|it| it.is_api);
        let (root, homes): (_, &[&str]) = match is_api {
            true => (None, &["/components/schemas"]),
            false => (Some(String::new()), &["/$defs", "/definitions"]),
        };
        let homes = homes.iter().map(|home| Node(document, (*home).to_owned()));
        let named = homes.flat_map(|home| self.children(&home)).map(|it| it.1);
        let root = root.map(|root| Node(document, root));
        root.into_iter().chain(named).collect()
    }

    /// Each `$ref` at or below a node, with what it points to.
    pub fn references(&self, node: &Node) -> Vec<(Node, Option<Node>)> {
        let mut found = Vec::new();
        for (key, below) in self.children(node) {
            match self.value(&below).as_str() {
                Some(target) if key == "$ref" => found.push((below, self.resolve(node.0, target))),
                _ => found.extend(self.references(&below)),
            }
        }
        found
    }

    fn resolve(&self, from: usize, reference: &str) -> Option<Node> {
        let node = self.at(self.0.get(from)?.address.join(reference).ok()?)?;
        (!self.value(&node).is_null()).then_some(node)
    }

    fn at(&self, mut url: Url) -> Option<Node> {
        let pointer = percent_decode_str(url.fragment().unwrap_or_default());
        let pointer = pointer.decode_utf8_lossy().into_owned();
        url.set_fragment(None);
        let with_id = |id: &Url| self.0.iter().position(|it| it.id.as_ref() == Some(id));
        // A relative `$ref` may have been written against the `$id`, and not the file's name.
        let beside = |it: &SchemaFile| {
            let relative = it.address.make_relative(&url)?;
            with_id(&it.id.as_ref()?.join(&relative).ok()?)
        };
        let found = self.0.iter().position(|it| it.address == url);
        let found = found.or_else(|| with_id(&url));
        let found = found.or_else(|| self.0.iter().find_map(beside))?;
        Some(Node(found, pointer))
    }

    /// The node, and every schema that `$ref` or one of `keywords` applies to the same value.
    fn applied(&self, node: &Node, keywords: &[&str]) -> Vec<Node> {
        let (mut found, mut pending) = (Vec::new(), vec![node.clone()]);
        let mut seen = BTreeSet::new();
        while let Some(node) = pending.pop() {
            if !seen.insert(node.clone()) {
                continue;
            }
            let target = self.value(&node)["$ref"].as_str();
            pending.extend(target.and_then(|target| self.resolve(node.0, target)));
            for keyword in keywords {
                let branches = self.children(&node.child(keyword));
                pending.extend(branches.into_iter().map(|it| it.1));
            }
            found.push(node);
        }
        found
    }

    /// The members that a schema describes.
    pub fn members(&self, node: &Node) -> BTreeMap<String, Node> {
        let applied = self.applied(node, &["allOf", "anyOf", "oneOf"]);
        let tables = applied.iter().rev().map(|it| it.child("properties"));
        tables.flat_map(|table| self.children(&table)).collect()
    }

    /// The members that a schema always demands.
    pub fn required(&self, node: &Node) -> BTreeSet<String> {
        let applied = self.applied(node, &["allOf"]);
        let lists = applied.iter().map(|it| &self.value(it)["required"]);
        let names = lists.filter_map(Value::as_array).flatten();
        names.filter_map(Value::as_str).map(str::to_owned).collect()
    }

    /// The schema of an array's elements.
    pub fn items(&self, node: &Node) -> Option<Node> {
        let applied = self.applied(node, &["allOf"]).into_iter();
        let mut items = applied.map(|it| it.child("items"));
        items.find(|it| self.value(it).is_object())
    }

    /// The definition that a schema names with `$ref`, or else the schema itself.
    pub fn definition(&self, node: Node) -> Node {
        let target = self.value(&node)["$ref"].as_str();
        let target = target.and_then(|target| self.resolve(node.0, target));
        target.unwrap_or(node)
    }

    /// Checks a whole document against its meta-schema, and follows its `$ref`s.
    pub fn check(&self, document: &SchemaFile) -> Result<(), ValidationError<'static>> {
        let options = self.options().with_base_uri(document.address.as_str());
        options.build(&document.value).map(drop)
    }

    pub fn compile(&self, node: &Node) -> Result<Validator, ValidationError<'static>> {
        let address = self.0.get(node.0).map_or(HOME, |it| it.address.as_str());
        let steps = node.1.split('/');
        let steps = steps.map(|step| utf8_percent_encode(step, NON_ALPHANUMERIC).to_string());
        let pointer = steps.collect::<Vec<_>>().join("/");
        self.options()
            .build(&json!({"$ref": format!("{address}#{pointer}")}))
    }

    fn options(&self) -> ValidationOptions<'static> {
        jsonschema::options()
            .should_validate_formats(true)
            .with_retriever(self.clone())
    }

    /// The keyword that raised an error.
    pub fn keyword(&self, error: &ValidationError<'_>) -> Option<Node> {
        self.at(Url::parse(error.absolute_keyword_location()?.as_str()).ok()?)
    }
}

impl Retrieve for Library {
    fn retrieve(&self, uri: &Uri<String>) -> Result<Value, Box<dyn Error + Send + Sync>> {
        let node = self.at(Url::parse(uri.as_str())?);
        let node = node.ok_or("no schema in the checkout has this address")?;
        Ok(self.value(&Node(node.0, String::new())).clone())
    }
}

/// A message of the validator's, without the address that we made up.
pub fn plain(message: &impl ToString) -> String {
    message.to_string().replace(HOME, "")
}
