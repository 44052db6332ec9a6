//! What a schema says of a value, with its `$ref`s followed and its branches joined.
//!
//! Two outlines can be compared however differently their schemas are laid out.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::checkout::{File, Syntax};
use super::library::{Library, Node};
use super::types::Types;
use crate::record::Source;
use crate::rules::json;

/// How many schemas the outlines of one library may visit. `$ref`s can multiply them without end.
const MAX_SCHEMAS: usize = 50_000;
const MAX_DEPTH: usize = 64;
/// These say nothing of a value.
const ANNOTATIONS: &str = "$schema $id $anchor $comment $defs definitions title summary \
                           description example examples externalDocs";
/// These become other parts of an outline than its `keywords`.
const STRUCTURE: &str =
    "$ref allOf anyOf oneOf type const enum required properties additionalProperties items";

#[derive(Clone)]
pub struct Outline<'a> {
    pub origin: Origin<'a>,
    pub types: Types,
    /// Every other constraint, such as `pattern` or `minItems`. `const` is an `enum` here.
    pub keywords: BTreeMap<String, Value>,
    pub required: BTreeSet<String>,
    pub members: BTreeMap<String, Self>,
    /// The members that are not named, and the elements. `None` takes anything.
    pub rest: Option<Box<Self>>,
    pub items: Option<Box<Self>>,
    /// Whether we did not read it, so that nothing can be said of it.
    pub is_unread: bool,
}

/// Where a schema is written.
#[derive(Clone)]
pub struct Origin<'a> {
    pub file: &'a File,
    pub pointer: String,
    /// In a file that is no JSON or YAML, the position takes the pointer's place.
    pub offset: Option<usize>,
}

pub struct Outliner<'a, 'b> {
    library: &'b Library,
    files: &'b [&'a File],
    within: Vec<Node>,
    visited: usize,
}

impl<'a> Origin<'a> {
    pub fn of(library: &Library, file: &'a File, node: &Node) -> Self {
        let above = node.1.rmatch_indices('/').map(|(end, _)| &node.1[..end]);
        let mut pointers = std::iter::once(node.1.as_str()).chain(above);
        let noted =
            |pointer: &str| library.value(&Node(node.0, pointer.to_owned()))["x-at"].as_u64();
        let offset = (file.syntax == Syntax::Cddl).then(|| pointers.find_map(noted).unwrap_or(0));
        Self {
            file,
            pointer: node.1.clone(),
            offset: offset.map(|it| it as usize),
        }
    }

    pub fn source(&self) -> Source {
        match self.offset {
            Some(start) => self.file.source_from(start),
            None => self.file.source(&self.pointer),
        }
    }

    /// The same for all the ways that lead to one place.
    pub fn key(&self) -> String {
        let place = self.offset.map(|it| it.to_string());
        format!(
            "{} {}",
            self.file.name,
            place.as_ref().unwrap_or(&self.pointer)
        )
    }
}

impl<'a, 'b> Outliner<'a, 'b> {
    pub fn new(library: &'b Library, files: &'b [&'a File]) -> Self {
        Self {
            library,
            files,
            within: Vec::new(),
            visited: 0,
        }
    }

    /// Why some outlines are not whole, if that is so.
    pub fn excess(&self) -> Option<String> {
        (self.visited > MAX_SCHEMAS).then(|| {
            format!("its schemas unfold to over {MAX_SCHEMAS} parts or {MAX_DEPTH} levels")
        })
    }

    pub fn outline(&mut self, node: &Node) -> Option<Outline<'a>> {
        let file = self.files.get(node.0)?;
        let origin = Origin::of(self.library, file, node);
        let mut outline = Outline::any(origin);
        self.visited += if self.within.len() < MAX_DEPTH {
            1
        } else {
            MAX_SCHEMAS
        };
        if self.visited > MAX_SCHEMAS || self.within.contains(node) {
            outline.is_unread = true;
            return Some(outline);
        }
        self.within.push(node.clone());
        self.fill(&mut outline, node);
        self.within.pop();
        Some(outline)
    }

    fn fill(&mut self, outline: &mut Outline<'a>, node: &Node) {
        let library = self.library;
        let schema = library.value(node);
        outline.take_keywords(schema);
        for (name, member) in library.children(&node.child("properties")) {
            (outline.members).extend(self.outline(&member).map(|it| (name, it)));
        }
        let mut part = |key: &str| {
            let found = schema.get(key).and_then(|_| self.outline(&node.child(key)));
            found.map(Box::new)
        };
        (outline.rest, outline.items) = (part("additionalProperties"), part("items"));
        let target = library.definition(node.clone());
        if let Some(target) = (target != *node).then(|| self.outline(&target)).flatten() {
            // A change to a definition is one change, however many places use it.
            outline.origin = target.origin.clone();
            outline.and(target);
        }
        for keyword in ["allOf", "anyOf", "oneOf"] {
            let branches = library.children(&node.child(keyword)).into_iter();
            let branches = Vec::from_iter(branches.filter_map(|it| self.outline(&it.1)));
            if keyword == "allOf" {
                branches.into_iter().for_each(|it| outline.and(it));
                continue;
            }
            // Joining loses what tells branches of one type apart, so that is kept as it is written.
            let mut met = Types::NONE;
            for branch in branches
                .iter()
                .filter(|it| !it.keywords.contains_key("enum"))
            {
                if branch.types.meets(met) {
                    (outline.keywords).insert(keyword.to_owned(), bare(&schema[keyword]));
                }
                met = met | branch.types;
            }
            if let Some(joined) = branches.into_iter().reduce(Outline::or) {
                outline.and(joined);
            }
        }
    }
}

impl<'a> Outline<'a> {
    pub fn any(origin: Origin<'a>) -> Self {
        Self {
            origin,
            types: Types::ANY,
            keywords: BTreeMap::new(),
            required: BTreeSet::new(),
            members: BTreeMap::new(),
            rest: None,
            items: None,
            is_unread: false,
        }
    }

    pub fn is_closed(&self) -> bool {
        self.rest.as_ref().is_some_and(|it| it.types == Types::NONE)
    }

    pub fn presence(&self, member: &str) -> &'static str {
        match self.required.contains(member) {
            true => "required",
            false => "optional",
        }
    }

    /// Collects each object at or below it, with its path. That of the whole is `name`.
    pub fn walk<'s>(&'s self, name: &str, path: String, found: &mut Vec<(String, &'s Self)>) {
        let members = self.members.iter().map(|(key, it)| (step(&path, key), it));
        let items = self.items.iter().map(|it| (format!("{path}[]"), &**it));
        let rest = self.rest.iter().map(|it| (step(&path, "*"), &**it));
        if !self.members.is_empty() {
            found.push((format!("{name} {path}").trim_end().to_owned(), self));
        }
        for (path, below) in members.chain(items).chain(rest) {
            below.walk(name, path, found);
        }
    }

    fn take_keywords(&mut self, schema: &Value) {
        self.is_unread = schema["x-unread"] == true;
        if *schema == false {
            self.types = Types::NONE;
        }
        if let Some(names) = schema.get("type") {
            self.types = Types::named(json::one_or_many(names).iter().filter_map(Value::as_str));
        }
        let only = schema.get("const").map(|it| json!([it]));
        if let Some(values) = only.or(schema.get("enum").cloned()) {
            let types = json::items(&values).map(Types::of);
            self.types = self.types & types.fold(Types::NONE, |all, it| all | it);
            self.keywords.insert("enum".to_owned(), values);
        }
        let required = json::items(&schema["required"]).filter_map(Value::as_str);
        self.required = required.map(str::to_owned).collect();
        for name in &self.required {
            (self.members).insert(name.clone(), Self::any(self.origin.clone()));
        }
        for (key, value) in schema.as_object().into_iter().flatten() {
            let is_idle = key.starts_with("min") && key != "minimum" && *value == 0;
            if !(is_idle || is_annotation(key) || STRUCTURE.split(' ').any(|it| it == key)) {
                self.keywords.insert(key.clone(), bare(value));
            }
        }
    }

    /// Narrows it to what `other` takes too.
    fn and(&mut self, other: Self) {
        if self.types == Types::ANY && other.types != Types::ANY && self.members.is_empty() {
            self.origin = other.origin;
        }
        self.types = self.types & other.types;
        self.is_unread |= other.is_unread;
        self.required.extend(other.required);
        for (key, theirs) in other.keywords {
            let joined = match self.keywords.remove(&key) {
                Some(ours) if ours == theirs => ours,
                Some(ours) if key == "enum" => {
                    let is_shared = |it: &&Value| json::items(&theirs).any(|other| other == *it);
                    json::items(&ours).filter(is_shared).cloned().collect()
                }
                Some(ours) => match is_stricter(&key, &ours, &theirs) {
                    Some(true) => ours,
                    Some(false) => theirs,
                    None => json!([ours, theirs]),
                },
                None => theirs,
            };
            self.keywords.insert(key, joined);
        }
        for (name, theirs) in other.members {
            match self.members.get_mut(&name) {
                Some(ours) => ours.and(theirs),
                None => drop(self.members.insert(name, theirs)),
            }
        }
        for (ours, theirs) in [(&mut self.rest, other.rest), (&mut self.items, other.items)] {
            match (ours.as_mut(), theirs) {
                (Some(ours), Some(theirs)) => ours.and(*theirs),
                (None, theirs) => *ours = theirs,
                (_, None) => {}
            }
        }
    }

    /// What either takes. A member that only one describes keeps that description.
    fn or(mut self, mut other: Self) -> Self {
        let (ours, theirs) = (self.types, other.types);
        let keys = BTreeSet::from_iter(self.keywords.keys().chain(other.keywords.keys()).cloned());
        for key in keys {
            let is_sole = !(ours & theirs).meets(concerns(&key));
            let joined = match (self.keywords.remove(&key), other.keywords.remove(&key)) {
                (Some(a), Some(b)) if a == b => Some(a),
                (Some(a), Some(b)) if key == "enum" => {
                    Some(json::items(&a).chain(json::items(&b)).cloned().collect())
                }
                (Some(a), Some(b)) => is_stricter(&key, &a, &b).map(|it| if it { b } else { a }),
                (a, b) => a.or(b).filter(|_| is_sole),
            };
            self.keywords.extend(joined.map(|it| (key, it)));
        }
        let join = |a: Option<Box<Self>>, b: Option<Box<Self>>, of: Types| match (a, b) {
            (Some(a), Some(b)) => Some(Box::new(a.or(*b))),
            (a, b) => a.or(b).filter(|_| !(ours & theirs).meets(of)),
        };
        self.rest = join(self.rest, other.rest, Types::OBJECT);
        self.items = join(self.items, other.items, Types::ARRAY);
        self.required = match (ours & theirs).meets(Types::OBJECT) {
            true => &self.required & &other.required,
            false => &self.required | &other.required,
        };
        for (name, theirs) in other.members {
            let joined = match self.members.remove(&name) {
                Some(ours) => ours.or(theirs),
                None => theirs,
            };
            self.members.insert(name, joined);
        }
        self.types = ours | theirs;
        self.is_unread |= other.is_unread;
        self
    }
}

/// The path of a member.
pub fn step(path: &str, name: &str) -> String {
    let dot = if path.is_empty() { "" } else { "." };
    format!("{path}{dot}{name}")
}

/// The types on which a keyword has an effect.
pub fn concerns(keyword: &str) -> Types {
    match keyword {
        "pattern" | "format" | "minLength" | "maxLength" => Types::STRING,
        "minItems" | "maxItems" | "uniqueItems" | "contains" | "prefixItems" => Types::ARRAY,
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => Types::NUMBER,
        _ if keyword.ends_with("Properties") => Types::OBJECT,
        _ => Types::ANY,
    }
}

/// Whether bound `a` is stricter than bound `b`. `None` for a keyword that is no bound.
pub fn is_stricter(keyword: &str, a: &Value, b: &Value) -> Option<bool> {
    let (a, b) = (a.as_f64()?, b.as_f64()?);
    let bound = keyword.trim_start_matches("exclusive").to_lowercase();
    (bound.starts_with("min").then_some(a > b)).or(bound.starts_with("max").then_some(a < b))
}

fn is_annotation(key: &str) -> bool {
    key.starts_with("x-") || ANNOTATIONS.split_whitespace().any(|it| it == key)
}

/// A value without its annotations. An object under such a name is a member's schema, and stays.
pub fn bare(value: &Value) -> Value {
    match value {
        Value::Object(members) => {
            let kept = members
                .iter()
                .filter(|it| it.1.is_object() || !is_annotation(it.0));
            kept.map(|(key, it)| (key.clone(), bare(it))).collect()
        }
        Value::Array(items) => items.iter().map(bare).collect(),
        _ => value.clone(),
    }
}
