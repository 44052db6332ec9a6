//! The operations of an OpenAPI file, with the schema of each request and answer.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};
use url::Url;

use super::compiled::CompiledSchema;
use super::library::{Library, Node};
use super::outline::{Outline, Outliner, bare};
use super::schema_error::SchemaError;
use super::types::Types;
use crate::record::{Exchange, Request};
use crate::rules::json;

const METHODS: [&str; 8] = [
    "get", "put", "post", "delete", "options", "head", "patch", "trace",
];
pub const REQUEST: &str = "request";
pub const PARAMETERS: &str = "parameters";

pub struct Api<'a> {
    pub document: usize,
    /// By method and path, such as `POST /search`.
    pub operations: BTreeMap<String, Operation<'a>>,
    /// What holds for the whole API, such as its servers.
    pub terms: Value,
}

pub struct Operation<'a> {
    pub node: Node,
    /// By [`REQUEST`], [`PARAMETERS`] or a status.
    pub outlines: BTreeMap<String, Outline<'a>>,
    /// All that is no schema, such as its statuses, media types and security.
    pub terms: Value,
    bodies: BTreeMap<String, CompiledSchema>,
    query: BTreeMap<String, CompiledSchema>,
}

impl<'a> Api<'a> {
    pub fn read(library: &Library, document: usize, outliner: &mut Outliner<'a, '_>) -> Self {
        let (root, mut operations) = (Node(document, String::new()), BTreeMap::new());
        for (path, item) in library.children(&root.child("paths")) {
            let item = library.definition(item);
            for (method, node) in library.children(&item) {
                if METHODS.contains(&method.as_str()) && outliner.excess().is_none() {
                    let name = format!("{} {path}", method.to_uppercase());
                    operations.insert(name, Operation::read(library, &item, node, outliner));
                }
            }
        }
        let file = library.value(&root);
        let terms = json!({
            "servers": file["servers"],
            "security": file["security"],
            "securitySchemes": file["components"]["securitySchemes"],
        });
        Self {
            document,
            operations,
            terms: bare(&terms),
        }
    }

    /// Its refusal of a message for an operation that it does not have.
    pub fn lacks(&self, operation: &str) -> SchemaError {
        SchemaError {
            pointer: String::new(),
            message: format!("there is no {operation}"),
            keyword: Node(self.document, "/paths".to_owned()),
            is_lack: false,
            is_placeholder: false,
        }
    }

    /// A registry's base URL may have a path, so only the end of the request's has to match.
    pub fn operation(&self, request: &Request) -> Option<(&str, &Operation<'a>)> {
        let url = Url::parse(&request.url).ok()?;
        let fits = |name: &str| {
            let (method, path) = name.split_once(' ').unwrap_or_default();
            let mut sent = url.path().rsplit('/');
            let mut steps = path.trim_start_matches('/').rsplit('/');
            let is_next = |step: &str| {
                sent.next()
                    .is_some_and(|it| it == step || step.starts_with('{'))
            };
            method == request.method && steps.all(is_next)
        };
        let found = self.operations.iter().filter(|it| fits(it.0));
        let found = found.max_by_key(|it| (it.0.matches('/').count(), !it.0.contains('{')));
        found.map(|(name, operation)| (name.as_str(), operation))
    }
}

impl<'a> Operation<'a> {
    fn read(library: &Library, item: &Node, node: Node, outliner: &mut Outliner<'a, '_>) -> Self {
        let own = library.value(&node);
        let kept = ["operationId", "deprecated", "security", "servers"].into_iter();
        let kept = kept.filter_map(|key| Some((key.to_owned(), bare(own.get(key)?))));
        let mut operation = Self {
            outlines: BTreeMap::new(),
            terms: kept.collect(),
            bodies: BTreeMap::new(),
            query: BTreeMap::new(),
            node,
        };
        let mut parts = library.children(&operation.node.child("responses"));
        let request = own
            .get("requestBody")
            .map(|_| operation.node.child("requestBody"));
        parts.extend(request.map(|it| (REQUEST.to_owned(), it)));
        for (name, part) in parts {
            let part = library.definition(part);
            let content = library.children(&part.child("content"));
            let headers =
                json::keys(&library.value(&part)["headers"]).map(|it| format!("header {it}"));
            let has = content.iter().map(|it| it.0.clone()).chain(headers);
            let is_required = library.value(&part)["required"] == true;
            let has = has.chain(is_required.then(|| "required".to_owned()));
            operation.terms[&name] = Map::from_iter(has.map(|it| (it, true.into()))).into();
            let Some((_, body)) = content.iter().find(|it| it.0.contains("json")) else {
                continue;
            };
            let schema = body.child("schema");
            if let Some(outline) = outliner.outline(&schema) {
                operation.outlines.insert(name.clone(), outline);
                let compiled = CompiledSchema::new(library, &schema);
                operation.bodies.extend(compiled.map(|it| (name, it)));
            }
        }
        operation.read_parameters(library, item, outliner);
        operation
    }

    /// They are outlined as the members of one object.
    fn read_parameters(&mut self, library: &Library, item: &Node, outliner: &mut Outliner<'a, '_>) {
        let Some(mut all) = outliner.outline(&self.node.child(PARAMETERS)) else {
            return;
        };
        all.types = Types::OBJECT;
        let lists = [item, &self.node].map(|it| library.children(&it.child(PARAMETERS)));
        for (_, parameter) in lists.concat() {
            let parameter = library.definition(parameter);
            let (own, schema) = (library.value(&parameter), parameter.child("schema"));
            let name = own["name"].as_str().unwrap_or_default();
            let name = match own["in"].as_str().unwrap_or_default() {
                "query" => name.to_owned(),
                place => format!("{name} ({place})"),
            };
            if own["required"] == true {
                all.required.insert(name.clone());
            }
            if outliner.excess().is_none() {
                let compiled = CompiledSchema::new(library, &schema);
                self.query.extend(compiled.map(|it| (name.clone(), it)));
            }
            all.members
                .extend(outliner.outline(&schema).map(|it| (name, it)));
        }
        self.outlines.insert(PARAMETERS.to_owned(), all);
    }

    /// `None` if it has a body that is not JSON.
    pub fn request_faults(&self, request: &Request) -> Option<Vec<SchemaError>> {
        let mut faults = Vec::new();
        for (name, text) in Url::parse(&request.url).ok()?.query_pairs() {
            let Some(schema) = self.query.get(&*name) else {
                continue;
            };
            // A number is sent as text.
            let read = json::parse(text.as_bytes()).map(|it| schema.faults(&it));
            let as_text = schema.faults(&Value::from(&*text));
            if !as_text.is_empty() {
                faults.extend(read.unwrap_or(as_text));
            }
        }
        if let Some((schema, body)) = self.bodies.get(REQUEST).zip(request.body.as_ref()) {
            faults.extend(schema.faults(&json::parse(&body.0).ok()?));
        }
        Some(faults)
    }

    /// `None` if the answer is not JSON, or its status has no schema.
    pub fn answer_faults(&self, exchange: &Exchange) -> Option<Vec<SchemaError>> {
        let response = exchange.response.as_ref()?;
        let status = response.status;
        let names = [
            status.to_string(),
            format!("{}XX", status / 100),
            "default".to_owned(),
        ];
        let schema = names.iter().find_map(|it| self.bodies.get(it))?;
        Some(schema.faults(&json::parse(&response.body.0).ok()?))
    }
}
