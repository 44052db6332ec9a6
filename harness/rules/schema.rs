//! Applies one of our JSON Schemas, and turns its errors into breaches of requirements.
//!
//! `suites/schemas/README.md` describes the annotations that tie a keyword to a requirement.

mod node;

use std::collections::{HashMap, HashSet};
use std::sync::{LazyLock, OnceLock};

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{ValidationError, Validator};
use serde_json::Value;

use super::json::{self, child};
use crate::catalogue::{Req, data};
use crate::record::{Breach, Judgement, quote};
use node::Node;

/// Past this estimate of what all its errors could take, a value is reported by the first alone.
pub const MAX_ERROR_BYTES: usize = 64 << 20;
/// What an error and its breach take, besides their pointers.
pub const ERROR_BYTES: usize = 512;

pub struct Schema {
    validator: Validator,
    root: Node,
}

impl Schema {
    /// The schema in a file of `suites/schemas/`, which is loaded when it is first asked for.
    pub fn built_in(path: &str) -> &'static Self {
        static ALL: LazyLock<HashMap<String, OnceLock<Schema>>> = LazyLock::new(|| {
            let files = data::files("suites/schemas").into_iter();
            files.map(|file| (file.path, OnceLock::new())).collect()
        });
        ALL[path].get_or_init(|| Self::load(path))
    }

    /// Loads a built-in file, or one definition in it when `path` ends in `#/$defs/name`.
    pub fn load(path: &str) -> Self {
        let schema = node::inlined(path);
        let validator = jsonschema::draft202012::new(&schema);
        Self {
            validator: validator.unwrap_or_else(|error| panic!("{path}: {error}")),
            root: Node::new(&schema, String::new(), None),
        }
    }

    /// Judges the value that lies at `pointer` in its document.
    pub fn judge(&self, value: &Value, pointer: &str, j: &mut Judgement) {
        for breach in self.breaches(value, pointer, j) {
            j.breach(breach);
        }
    }

    /// Like `judge`, but leaves it to the caller which breaches to record.
    pub fn breaches(&self, value: &Value, pointer: &str, j: &mut Judgement) -> Vec<Breach> {
        self.root.reach(value, j);
        if self.validator.is_valid(value) {
            return Vec::new();
        }
        let errors: Vec<_> = if self.root.error_bytes(value, 0) <= MAX_ERROR_BYTES {
            self.validator.iter_errors(value).collect()
        } else {
            let reason = "a faulty value has too many parts for us to seek all its faults \
                          (correct the first, which is reported, and run again)";
            j.cut_all_short(&self.requirements(), reason);
            Vec::from_iter(self.validator.validate(value).err())
        };
        let is_type = |error: &ValidationError<'_>| matches!(error.kind(), Kind::Type { .. });
        let mistyped = errors.iter().filter(|error| is_type(error));
        let mistyped: HashSet<_> = mistyped.map(|e| e.instance_path().as_str()).collect();
        // A value of the wrong type is one mistake, whatever else it then fails.
        let distinct = (errors.iter())
            .filter(|error| is_type(error) || !mistyped.contains(error.instance_path().as_str()));
        distinct
            .flat_map(|error| self.explain(error, pointer))
            .collect()
    }

    /// Whether the schema describes a member of this name at its top level.
    pub fn defines(&self, member: &str) -> bool {
        self.root.member(member).is_some()
    }

    /// Whether `key` is the member `name`, or a likely slip for it.
    pub fn stands_for(&self, key: &str, name: &str) -> bool {
        self.root.stands_for(key, name)
    }

    /// Every requirement that the schema names.
    pub fn requirements(&self) -> Vec<Req> {
        self.root.requirements()
    }

    fn explain(&self, error: &ValidationError<'_>, pointer: &str) -> Vec<Breach> {
        let node = self.root.find(error.schema_path().as_str());
        let requirement = || node.requirement(error.kind().keyword());
        let at = json::shortened(format!("{pointer}{}", error.instance_path().as_str()));
        let value: &Value = error.instance();
        let wanted = match error.kind() {
            Kind::Required { property } => {
                let name = property.as_str().unwrap_or_default();
                return vec![missing(node, name, value, &at)];
            }
            Kind::AdditionalProperties { unexpected } => {
                let unknown = unexpected.iter().filter(|key| !node.misspells(key, value));
                let breach = |key| {
                    let message = format!("the member {} is not defined here", quote(key));
                    Breach::new(requirement(), child(&at, key), message).hint(format!(
                        "Remove it. The members defined here are {}.",
                        node.names()
                    ))
                };
                return unknown.map(breach).collect();
            }
            Kind::Type { .. } => node.types.clone(),
            Kind::Enum { options } => format!("one of {options}"),
            Kind::Constant { expected_value } => expected_value.to_string(),
            Kind::Minimum { limit } => format!("at least {limit}"),
            Kind::Maximum { limit } => format!("at most {limit}"),
            Kind::MinLength { limit: 1 } => "a non-empty string".to_owned(),
            Kind::MinLength { limit } => format!("at least {limit} characters long"),
            Kind::MaxLength { limit } => format!("at most {limit} characters long"),
            Kind::MinItems { limit } => format!("an array of {limit} or more elements"),
            Kind::MaxItems { limit } => format!("an array of {limit} or fewer elements"),
            Kind::Pattern { pattern } => format!("a match for {pattern}"),
            other => format!("a value that satisfies the schema's `{}`", other.keyword()),
        };
        let found = match (error.kind(), value) {
            (Kind::MaxItems { .. }, Value::Array(all)) => format!("{} elements", all.len()),
            (Kind::MaxLength { .. }, Value::String(text)) => {
                format!("{} characters", text.chars().count())
            }
            _ => quote(value),
        };
        let message = format!("expected {wanted}, found {found}");
        let hint = node.hint.clone().unwrap_or(format!("Make it {wanted}."));
        vec![Breach::new(requirement(), at, message).hint(hint)]
    }
}

fn missing(parent: &Node, name: &str, object: &Value, at: &str) -> Breach {
    let member = parent.member(name);
    let requirement = parent.requirement_of_member(name);
    let mut message = format!("`{name}` is missing");
    let hint = match json::keys(object).find(|key| parent.stands_for(key, name)) {
        Some(key) => {
            message += &format!(", but there is a member {}", quote(key));
            if key.eq_ignore_ascii_case(name) {
                format!("Member names are case-sensitive: spell it `{name}`.")
            } else {
                // The key equals one of our `x-mistaken` names, so this is not the target's text.
                format!("Rename `{key}` to `{name}`.")
            }
        }
        None => (member.and_then(|member| member.hint.clone()))
            .unwrap_or_else(|| format!("Add `{name}`.")),
    };
    Breach::new(requirement, child(at, name), message).hint(hint)
}
