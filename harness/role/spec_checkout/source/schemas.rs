//! Finds a checkout's schemas by what they describe, compiles them, and judges values by them.

use std::collections::BTreeSet;
use std::sync::Arc;

use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value;

use super::checkout::{Checkout, File, Syntax};
use super::compiled::{CompiledSchema, MAX_FAULTS};
use super::library::{Library, Node, SchemaFile, plain};
use super::schema_error::SchemaError;
use crate::catalogue::{data, req};
use crate::record::{Breach, Source};
use crate::role::spec_checkout::faults::Faults;
use crate::rules::json;

pub const NO_SCHEMA: &str = "no schema of an entry or a manifest was found that compiles";
/// The most named schemas in all files together. Each is compiled with all that it refers to, so
/// the cost grows faster than the count.
const MAX_DEFINITIONS: usize = 300;

pub struct Schemas<'a> {
    pub library: Library,
    /// The file of each document.
    pub files: Vec<&'a File>,
    pub manifest: Option<CompiledSchema>,
    pub entry: Option<CompiledSchema>,
    /// The other named schemas of the documents in use.
    pub parts: Vec<CompiledSchema>,
    /// The documents that compile.
    pub sound: Vec<usize>,
    /// The OpenAPI document in use.
    pub api: Option<usize>,
    /// Files that are meant as schemas and cannot be parsed.
    pub broken: Vec<&'a File>,
    /// Why nothing was compiled, if the schemas are past our limit.
    pub excess: Option<String>,
}

impl<'a> Schemas<'a> {
    /// What does not compile is written into `faults`, and left out.
    pub fn load(checkout: &'a Checkout, faults: &mut Faults) -> Self {
        let mut by_depth: Vec<&File> = checkout.files.iter().collect();
        by_depth.sort_by_key(|file| file.path.len());
        let (mut files, mut documents, mut broken) = (Vec::new(), Vec::new(), Vec::new());
        for file in by_depth {
            let value = parse(file).unwrap_or_else(|(message, source)| {
                uncompiled("", &message, source, faults);
                let rest = without_descriptions(file);
                broken.extend(rest.is_none().then_some(file));
                rest
            });
            let document = value.and_then(|value| SchemaFile::new(file, value));
            files.extend(document.is_some().then_some(file));
            documents.extend(document);
        }
        let mut schemas = Self {
            api: documents.iter().position(|document| document.is_api),
            library: Library(Arc::new(documents)),
            files,
            manifest: None,
            entry: None,
            parts: Vec::new(),
            sound: Vec::new(),
            broken,
            excess: None,
        };
        let all = 0..schemas.files.len();
        let named = all.clone().map(|it| schemas.library.named(it).len().max(1));
        if named.sum::<usize>() > MAX_DEFINITIONS {
            let name = &checkout.name;
            schemas.excess = Some(format!(
                "{name} has over {MAX_DEFINITIONS} named schemas, so none was compiled"
            ));
            return schemas;
        }
        schemas.sound = all.filter(|it| schemas.compiles(*it, faults)).collect();
        schemas.choose();
        schemas
    }

    fn compiles(&self, number: usize, faults: &mut Faults) -> bool {
        let (library, root) = (&self.library, Node(number, String::new()));
        let Some(document) = library.0.get(number) else {
            return false;
        };
        faults.seen.saw(req!("spec.schemas-compile"));
        let whole = library.check(document).err().map(|it| (root.clone(), it));
        let part = |node: Node| library.compile(&node).err().map(|error| (node, error));
        let failed = whole.or_else(|| library.named(number).into_iter().find_map(part));
        // The validator does not look at the paths of an API, so their `$ref`s are followed here.
        let is_due = |node: &Node| match &failed {
            Some((_, error)) => matches!(error.kind(), Kind::Referencing(_)),
            None => {
                document.is_api
                    && !node.1.starts_with("/$defs")
                    && !node.1.starts_with("/components/schemas")
            }
        };
        let mut references = library.references(&root).into_iter();
        let dangling = references.find(|(node, target)| target.is_none() && is_due(node));
        let (mut node, message) = match (dangling, &failed) {
            (Some((node, _)), _) => {
                let target = library.value(&node);
                (
                    node,
                    format!("the `$ref` {target} leads to nothing in the checkout"),
                )
            }
            (None, Some((node, error))) => {
                let within = Node(number, error.instance_path().to_string());
                let is_there = !within.1.is_empty() && !library.value(&within).is_null();
                let node = if is_there { within } else { node.clone() };
                (node, plain(&error.masked_with("the value")))
            }
            (None, None) => return true,
        };
        if document.is_api {
            node.1 = node.1.replacen("/$defs", "/components/schemas", 1);
        }
        if let Some(source) = self.source(&node) {
            uncompiled(&node.1, &message, source, faults);
        }
        false
    }

    /// Of several files that describe entries, it takes the one that the API refers to, then one
    /// whose root is an entry, then the one nearest the top.
    fn choose(&mut self) {
        let (library, sound) = (self.library.clone(), self.sound.clone());
        let is_entry = |node: &Node| {
            let members = library.members(node);
            let described =
                ["identifier", "displayName", "type"].map(|it| members.contains_key(it));
            described == [true; 3] && !library.required(node).is_empty()
        };
        let entry_of = |node: &Node| library.items(library.members(node).get("entries")?);
        let referred: BTreeSet<usize> = self.api.iter().flat_map(|it| self.targets(*it)).collect();
        let documents = library.0.iter().enumerate().filter(|(_, it)| !it.is_api);
        let mut documents: Vec<usize> = documents.map(|(number, _)| number).collect();
        documents.sort_by_key(|it| (!referred.contains(it), !is_entry(&Node(*it, String::new()))));
        let named: Vec<Node> = documents.iter().flat_map(|it| library.named(*it)).collect();
        let describes_entries = |it: &&Node| is_entry(it) || entry_of(it).is_some();
        let Some(Node(home, _)) = named.iter().find(describes_entries) else {
            return;
        };
        let manifest = named.iter().find(|node| {
            entry_of(node).is_some_and(|entry| [node.0, library.definition(entry).0].contains(home))
        });
        let entry = manifest.and_then(entry_of).map(|it| library.definition(it));
        let entry = entry.or_else(|| named.iter().find(|it| is_entry(it)).cloned());
        let shape =
            |node: &Node| CompiledSchema::new(&library, node).filter(|_| sound.contains(&node.0));
        self.manifest = manifest.and_then(shape);
        self.entry = entry.as_ref().and_then(shape);
        let mut parts = library.named(*home);
        parts.extend(self.api.into_iter().flat_map(|api| library.named(api)));
        let members = manifest.map(|it| library.members(it));
        parts.extend(members.unwrap_or_default().into_values());
        let parts = parts.iter().filter_map(shape);
        self.parts = parts.filter(|part| !part.required.is_empty()).collect();
    }

    pub fn shapes(&self) -> impl Iterator<Item = &CompiledSchema> {
        self.manifest.iter().chain(&self.entry).chain(&self.parts)
    }

    /// The documents that hold a compiled schema, and all that they refer to.
    pub fn in_use(&self) -> BTreeSet<usize> {
        let mut pending: Vec<usize> = self.shapes().map(|it| it.node.0).chain(self.api).collect();
        let mut found = BTreeSet::new();
        while let Some(document) = pending.pop() {
            if found.insert(document) {
                pending.extend(self.targets(document));
            }
        }
        found
    }

    /// The documents to which the `$ref`s of one document lead.
    fn targets(&self, document: usize) -> impl Iterator<Item = usize> {
        let references = self.library.references(&Node(document, String::new()));
        references.into_iter().filter_map(|it| Some(it.1?.0))
    }

    /// The faults of a manifest. With only an entry schema, those of its entries, if it has a list.
    pub fn judge(&self, manifest: &Value) -> Option<Vec<SchemaError>> {
        if let Some(shape) = &self.manifest {
            return Some(shape.faults(manifest));
        }
        let (shape, entries) = (self.entry.as_ref()?, manifest["entries"].as_array()?);
        let faults = entries.iter().enumerate().flat_map(|(index, entry)| {
            shape
                .faults(entry)
                .into_iter()
                .map(move |fault| SchemaError {
                    pointer: json::shortened(format!("/entries/{index}{}", fault.pointer)),
                    ..fault
                })
        });
        Some(faults.take(MAX_FAULTS).collect())
    }

    pub fn source(&self, node: &Node) -> Option<Source> {
        Some(self.files.get(node.0)?.source(&node.1))
    }

    /// A node as a message names it, such as `entry.schema.json#/$defs/Entry`.
    pub fn cite(&self, node: &Node) -> String {
        let file = self.files.get(node.0).map(|file| file.short_name());
        let mark = if node.1.is_empty() { "" } else { "#" };
        format!("{}{mark}{}", file.unwrap_or_default(), node.1)
    }
}

/// Whether its path says that it is meant as a schema.
pub fn is_named(file: &File) -> bool {
    let mut words = ["schema", "schemas", "openapi"].into_iter();
    words.any(|it| file.is_filed_under(it))
}

/// `None` for a file that is neither a JSON Schema nor an OpenAPI document.
fn parse(file: &File) -> Result<Option<Value>, (String, Source)> {
    let parsed = match file.syntax {
        Syntax::Markdown | Syntax::Cddl => return Ok(None),
        Syntax::Json => json::parse(file.text.as_bytes()).map_err(|error| file.malformed(&error)),
        Syntax::Yaml => data::yaml(file.text.as_bytes()).map_err(|error| file.not_yaml(&error)),
    };
    let is_named = is_named(file);
    let is_schema = |value: &Value| {
        // An instance may name its schema in `$schema` too.
        let dialect = value["$schema"].as_str().unwrap_or_default();
        let has = |key: &&str| value.get(key).is_some();
        dialect.contains("json-schema.org")
            || ["openapi", "$defs", "definitions"].iter().any(has)
            || (is_named
                && ["properties", "$ref", "allOf", "type"].iter().any(has)
                && !has(&"identifier"))
    };
    match parsed {
        Ok(value) => Ok(Some(value).filter(is_schema)),
        Err(fault) if is_named || file.text.contains("json-schema.org") => Err(fault),
        Err(_) => Ok(None),
    }
}

/// An OpenAPI file with the text of its one-line descriptions left out.
///
/// A colon in one is the usual reason that such a file is not YAML, as at ARD's launch. That fault
/// must not hide what a change does to the rest.
fn without_descriptions(file: &File) -> Option<Value> {
    let blank = |line: &str| match line.split_once("description: ") {
        Some((indent, text)) if indent.trim().is_empty() && text.contains(": ") => {
            format!("{indent}description: ''\n")
        }
        _ => format!("{line}\n"),
    };
    let text = String::from_iter(file.text.lines().map(blank));
    data::yaml(text.as_bytes())
        .ok()
        .filter(|it| file.syntax == Syntax::Yaml && it.get("openapi").is_some())
}

fn uncompiled(pointer: &str, message: &str, source: Source, faults: &mut Faults) {
    let message = format!("The schema does not compile: {message}");
    let breach = Breach::new(req!("spec.schemas-compile"), pointer, message);
    let hint = "mend it, since tools cannot use it until then; a `$ref` is never fetched";
    faults.report(breach.hint(hint), Some(source));
}
