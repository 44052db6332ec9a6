//! The annotations of a schema, as a tree that mirrors its subschemas.
//!
//! The schemas are ours and tests load every one, so a faulty annotation is a panic here.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::ERROR_BYTES;
use crate::catalogue::{Req, data};
use crate::record::Judgement;
use crate::rules::json::{self, child};

/// The keywords that can fail by themselves, apart from `required`.
const ASSERTIONS: [&str; 11] = [
    "additionalProperties",
    "const",
    "enum",
    "maxItems",
    "maxLength",
    "maximum",
    "minItems",
    "minLength",
    "minimum",
    "pattern",
    "type",
];

type Applies = fn(&Value) -> bool;

const ALWAYS: Applies = |_| true;

pub struct Node {
    location: String,
    /// The requirement of a plain `x-requirement` on this very subschema.
    own: Option<Req>,
    /// The requirement of every keyword that `by_keyword` leaves out.
    default: Option<Req>,
    by_keyword: BTreeMap<String, Req>,
    /// Each requirement named here, with a test for the values that exercise it.
    exercises: Vec<(Applies, Req)>,
    /// The requirements named here or in any subschema.
    reachable: Vec<Req>,
    pub hint: Option<String>,
    /// The allowed types, in words.
    pub types: String,
    mistaken: Vec<String>,
    required: Vec<String>,
    properties: Vec<(String, Node)>,
    additional: Option<Box<Node>>,
    is_closed: bool,
    items: Option<Box<Node>>,
    all_of: Vec<Node>,
}

/// The schema at `path`, with each `$ref` turned into an `allOf` that holds its target.
pub fn inlined(path: &str) -> Value {
    let (file, fragment) = path.split_once('#').unwrap_or((path, ""));
    let mut document: Value = data::json(file);
    let schema = document.pointer_mut(fragment).map(Value::take);
    let mut schema = schema.unwrap_or_else(|| panic!("{path} does not exist"));
    inline(&mut schema, file);
    schema
}

fn inline(schema: &mut Value, file: &str) {
    let object = match schema {
        Value::Array(array) => return array.iter_mut().for_each(|value| inline(value, file)),
        Value::Object(object) => object,
        _ => return,
    };
    // Under `properties`, such a key names a member and has a schema for its value.
    object.retain(|key, value| !(matches!(key.as_str(), "$schema" | "$id") && value.is_string()));
    object.remove("$defs");
    object.values_mut().for_each(|value| inline(value, file));
    let Some(Value::String(reference)) = object.remove("$ref") else {
        return;
    };
    let mut target = inlined(&match file.rsplit_once('/') {
        Some((folder, _)) if !reference.starts_with('#') => format!("{folder}/{reference}"),
        _ => format!("{file}{reference}"),
    });
    if let Some(target) = target.as_object_mut() {
        if object.is_empty() {
            return object.append(target);
        }
        if object.get("x-requirement").is_some_and(Value::is_string) {
            target.remove("x-requirement");
        }
    }
    if let Value::Array(all) = object.entry("allOf").or_insert(Value::Array(Vec::new())) {
        all.push(target);
    }
}

impl Node {
    pub fn new(schema: &Value, location: String, inherited: Option<Req>) -> Self {
        let id = |id| Req::deserialize(id).unwrap_or_else(|error| panic!("{location}: {error}"));
        let entries = |keyword| schema[keyword].as_object().into_iter().flatten();
        let own = schema
            .get("x-requirement")
            .filter(|v| v.is_string())
            .map(id);
        let by_keyword: BTreeMap<_, _> = entries("x-requirement")
            .map(|(keyword, value)| (keyword.clone(), id(value)))
            .collect();
        let default = own.or(inherited).or(by_keyword.get("type").copied());
        let below = |schema, step: String| Self::new(schema, format!("{location}{step}"), default);
        let single = |keyword: &str| {
            let schema = schema.get(keyword).filter(|schema| schema.is_object());
            schema.map(|schema| Box::new(below(schema, child("", keyword))))
        };
        let types = strings(&schema["type"])
            .into_iter()
            .map(|name| match name.as_str() {
                "null" => name,
                "array" | "integer" | "object" => format!("an {name}"),
                _ => format!("a {name}"),
            });
        let keywords = by_keyword.iter().map(|(key, req)| (applies(key), *req));
        let mut node = Self {
            exercises: keywords.chain(own.map(|own| (ALWAYS, own))).collect(),
            reachable: Vec::new(),
            hint: schema["x-hint"].as_str().map(str::to_owned),
            types: types.collect::<Vec<_>>().join(" or "),
            mistaken: strings(&schema["x-mistaken"]),
            required: strings(&schema["required"]),
            properties: entries("properties")
                .map(|(name, schema)| (name.clone(), below(schema, child("/properties", name))))
                .collect(),
            additional: single("additionalProperties"),
            is_closed: schema["additionalProperties"] == false,
            items: single("items"),
            all_of: (json::items(&schema["allOf"]).enumerate())
                .map(|(index, schema)| below(schema, child("/allOf", index)))
                .collect(),
            own,
            default,
            by_keyword,
            location,
        };
        node.reachable = node.requirements();
        node.reachable.sort_unstable();
        node.reachable.dedup();
        // Look every requirement up now, so that a missing one shows on load and not on a user's input.
        let asserts = |rule: &Value| rule != true && !rule.is_object();
        for keyword in ASSERTIONS {
            if schema.get(keyword).is_some_and(asserts) {
                node.requirement(keyword);
            }
        }
        for name in &node.required {
            node.requirement_of_member(name);
        }
        node
    }

    /// Records the requirements of the subschemas that `value` reaches.
    pub fn reach(&self, value: &Value, j: &mut Judgement) {
        for (applies, requirement) in &self.exercises {
            if applies(value) {
                j.saw(*requirement);
            }
        }
        // After the first few entries of a long list, there is hardly anything left to reach.
        let has_news =
            |node: &Self, j: &Judgement| !node.reachable.iter().all(|it| j.has_seen(*it));
        for part in &self.all_of {
            part.reach(value, j);
        }
        for (name, node) in &self.properties {
            if has_news(node, j)
                && let Some(member) = value.get(name)
            {
                node.reach(member, j);
            }
        }
        match (value, &self.items, &self.additional) {
            (Value::Array(array), Some(node), _) if has_news(node, j) => {
                array.iter().for_each(|element| node.reach(element, j));
            }
            (Value::Object(members), _, Some(node)) if has_news(node, j) => {
                let others = members
                    .iter()
                    .filter(|(key, _)| self.property(key).is_none());
                others.for_each(|(_, member)| node.reach(member, j));
            }
            _ => {}
        }
    }

    /// What the errors would take if every part of the value that this schema describes had one.
    pub fn error_bytes(&self, value: &Value, pointer: usize) -> usize {
        let parts = self.all_of.iter().map(|it| it.error_bytes(value, pointer));
        let in_items = self
            .items
            .iter()
            .flat_map(|node| json::items(value).map(|element| node.error_bytes(element, pointer)));
        let members = value.as_object().into_iter().flatten();
        let members = members.filter_map(|(key, member)| {
            let pointer = pointer + key.len();
            match self.property(key).or(self.additional.as_deref()) {
                Some(node) => Some(node.error_bytes(member, pointer)),
                None => self.is_closed.then_some(ERROR_BYTES + pointer),
            }
        });
        let all = parts.chain(in_items).chain(members);
        all.fold(ERROR_BYTES + pointer, usize::saturating_add)
    }

    /// The subschema that holds the keyword at `location`.
    pub fn find(&self, location: &str) -> &Self {
        let holds = |node: &&Self| {
            let rest = location.strip_prefix(&node.location);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        self.children()
            .find(holds)
            .map_or(self, |node| node.find(location))
    }

    pub fn requirement(&self, keyword: &str) -> Req {
        let requirement = self.by_keyword.get(keyword).copied().or(self.default);
        requirement.unwrap_or_else(|| panic!("{}/{keyword} has no x-requirement", self.location))
    }

    /// The requirement that is broken when a required member is missing.
    pub fn requirement_of_member(&self, name: &str) -> Req {
        let own = self.member(name).and_then(|member| member.own);
        own.unwrap_or_else(|| self.requirement("required"))
    }

    pub fn requirements(&self) -> Vec<Req> {
        let here = self.by_keyword.values().copied().chain(self.own);
        here.chain(self.children().flat_map(Self::requirements))
            .collect()
    }

    /// The subschema that speaks for a member, preferring one with a plain `x-requirement`.
    pub fn member(&self, name: &str) -> Option<&Self> {
        let inner = self.all_of.iter().filter_map(|part| part.member(name));
        let candidates = self.property(name).into_iter().chain(inner);
        candidates.min_by_key(|node| node.own.is_none())
    }

    /// Whether `key` is a likely slip for the member `name`.
    pub fn stands_for(&self, key: &str, name: &str) -> bool {
        let listed = |member: &Self| member.mistaken.iter().any(|slip| slip == key);
        key.eq_ignore_ascii_case(name) || self.member(name).is_some_and(listed)
    }

    /// Whether `key` is a likely slip for a required member that `object` lacks.
    pub fn misspells(&self, key: &str, object: &Value) -> bool {
        let is_meant = |name: &String| object.get(name).is_none() && self.stands_for(key, name);
        self.required.iter().any(is_meant)
    }

    pub fn names(&self) -> String {
        let names = self.properties.iter().map(|(name, _)| format!("`{name}`"));
        names.collect::<Vec<_>>().join(", ")
    }

    fn property(&self, key: &str) -> Option<&Self> {
        let found = self.properties.iter().find(|(name, _)| name == key);
        found.map(|(_, node)| node)
    }

    fn children(&self) -> impl Iterator<Item = &Self> {
        (self.properties.iter().map(|(_, node)| node))
            .chain(self.additional.as_deref())
            .chain(self.items.as_deref())
            .chain(&self.all_of)
    }
}

/// Whether a keyword says anything about a value of this type.
fn applies(keyword: &str) -> Applies {
    match keyword {
        "required" | "additionalProperties" => Value::is_object,
        "minItems" | "maxItems" | "uniqueItems" => Value::is_array,
        "minLength" | "maxLength" | "pattern" => Value::is_string,
        "minimum" | "maximum" | "multipleOf" => Value::is_number,
        _ => ALWAYS,
    }
}

/// A string, or each string of an array.
fn strings(value: &Value) -> Vec<String> {
    let texts = json::one_or_many(value).iter().filter_map(Value::as_str);
    texts.map(str::to_owned).collect()
}
