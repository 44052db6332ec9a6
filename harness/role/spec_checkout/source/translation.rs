//! Writes CDDL as a JSON Schema with a definition for each type rule.
//!
//! `x-at` is where a part stands in the CDDL. What JSON Schema cannot say as simply, such as a
//! generic or a tuple, takes any value and is marked `x-unread`, so that it causes no finding.

use std::collections::BTreeMap;

use cddl::ast::{
    CDDL, Group, GroupEntry, MemberKey, Occur, Occurrence, RangeCtlOp, Rule, Type, Type1, Type2,
};
use cddl::token::{ControlOperator, Value as Literal};
use serde_json::{Map, Value, json};

/// Groups are written out wherever they are used, and each choice multiplies them.
const MAX_ENTRIES: usize = 20_000;
const MAX_DEPTH: usize = 32;

#[derive(Default)]
struct Translator<'a> {
    types: BTreeMap<&'a str, Vec<&'a Type<'a>>>,
    groups: BTreeMap<&'a str, Vec<&'a GroupEntry<'a>>>,
    entries: usize,
    depth: usize,
}

/// One entry of a map.
#[derive(Clone, PartialEq)]
struct Member {
    /// `None` for any key.
    key: Option<String>,
    /// With a cut (`key:`), a wrong value cannot pass as an entry of any key instead.
    has_cut: bool,
    is_required: bool,
    schema: Value,
}

/// The sets of entries that a map may have. `None` if we cannot tell.
type Choices = Option<Vec<Vec<Member>>>;

pub fn translate<'a>(cddl: &'a CDDL<'a>) -> Result<Value, String> {
    let mut all = Translator::default();
    for rule in &cddl.rules {
        match rule {
            Rule::Type { rule, .. } if rule.generic_params.is_none() => {
                (all.types.entry(rule.name.ident).or_default()).push(&rule.value);
            }
            Rule::Group { rule, .. } if rule.generic_params.is_none() => {
                (all.groups.entry(rule.name.ident).or_default()).push(&rule.entry);
            }
            _ => {}
        }
    }
    let mut definitions = Map::new();
    for (name, types) in all.types.clone() {
        if prelude(name).is_none() {
            let choices = types.into_iter().map(|it| all.of_type(it)).collect();
            definitions.insert(name.to_owned(), any_of(choices));
        }
    }
    match all.entries > MAX_ENTRIES {
        true => Err(format!("its groups unfold to over {MAX_ENTRIES} entries")),
        false => Ok(json!({"$defs": definitions})),
    }
}

impl<'a> Translator<'a> {
    fn of_type(&mut self, of: &'a Type<'a>) -> Value {
        let choices = of.type_choices.iter().map(|it| self.of_type1(&it.type1));
        let mut schema = any_of(choices.collect());
        schema["x-at"] = of.span.0.into();
        schema
    }

    fn of_type1(&mut self, of: &'a Type1<'a>) -> Value {
        let mut schema = self.of_type2(&of.type2);
        let Some(operator) = &of.operator else {
            return schema;
        };
        let argument = self.of_type2(&operator.type2)["const"].take();
        let keyword = match (&operator.operator, &argument) {
            (RangeCtlOp::RangeOp { is_inclusive, .. }, Value::Number(end))
                if schema["const"].is_number() =>
            {
                let kind = if end.is_f64() { "number" } else { "integer" };
                schema = json!({"type": kind, "minimum": schema["const"]});
                if *is_inclusive {
                    "maximum"
                } else {
                    "exclusiveMaximum"
                }
            }
            (RangeCtlOp::RangeOp { .. }, _) => return unread(),
            (RangeCtlOp::CtlOp { ctrl, .. }, _) => match (ctrl, &argument) {
                (ControlOperator::LT, Value::Number(_)) => "exclusiveMaximum",
                (ControlOperator::LE, Value::Number(_)) => "maximum",
                (ControlOperator::GT, Value::Number(_)) => "exclusiveMinimum",
                (ControlOperator::GE, Value::Number(_)) => "minimum",
                (ControlOperator::REGEXP | ControlOperator::PCRE, Value::String(pattern)) => {
                    schema["pattern"] = format!("^(?:{pattern})$").into();
                    return schema;
                }
                _ => return schema,
            },
        };
        schema[keyword] = argument;
        schema
    }

    fn of_type2(&mut self, of: &'a Type2<'a>) -> Value {
        match of {
            Type2::IntValue { value, .. } => json!({"const": value}),
            Type2::UintValue { value, .. } => json!({"const": value}),
            Type2::FloatValue { value, .. } => json!({"const": value}),
            Type2::TextValue { value, .. } => json!({"const": value}),
            Type2::Typename { ident, .. } => self.of_name(ident.ident),
            Type2::ParenthesizedType { pt, .. } => self.of_type(pt),
            Type2::Map { group, .. } => self.of_group(group).map_or_else(unread, map),
            Type2::Array { group, .. } => self.of_array(group).unwrap_or_else(unread),
            Type2::Any { .. } => json!({}),
            _ => unread(),
        }
    }

    fn of_name(&self, name: &str) -> Value {
        prelude(name).unwrap_or_else(|| match self.types.contains_key(name) {
            true => json!({"$ref": format!("#/$defs/{name}")}),
            false => unread(),
        })
    }

    fn of_array(&mut self, group: &'a Group<'a>) -> Option<Value> {
        let [choice] = &group.group_choices[..] else {
            return None;
        };
        let (occurrence, items) = match &choice.group_entries[..] {
            [] => return Some(json!({"type": "array", "maxItems": 0})),
            [(GroupEntry::ValueMemberKey { ge, .. }, _)] => {
                (&ge.occur, self.of_type(&ge.entry_type))
            }
            [(GroupEntry::TypeGroupname { ge, .. }, _)]
                if !self.groups.contains_key(ge.name.ident) =>
            {
                (&ge.occur, self.of_name(ge.name.ident))
            }
            _ => return None,
        };
        let (least, most) = bounds(occurrence);
        let mut schema = json!({"type": "array", "items": items, "minItems": least});
        if let Some(most) = most {
            schema["maxItems"] = most.into();
        }
        Some(schema)
    }

    fn of_group(&mut self, group: &'a Group<'a>) -> Choices {
        let mut all = Vec::new();
        for choice in &group.group_choices {
            let mut sets = vec![Vec::new()];
            for (entry, _) in &choice.group_entries {
                let (ends, mut longer) = (self.of_entry(entry)?, Vec::new());
                for (start, end) in sets
                    .iter()
                    .flat_map(|it| ends.iter().map(move |end| (it, end)))
                {
                    self.entries += if ends.len() > 1 { start.len() + 1 } else { 1 };
                    (self.entries <= MAX_ENTRIES).then_some(())?;
                    longer.push([&start[..], end].concat());
                }
                sets = longer;
            }
            all.extend(sets);
        }
        Some(all)
    }

    fn of_entry(&mut self, entry: &'a GroupEntry<'a>) -> Choices {
        self.entries += if self.depth < MAX_DEPTH {
            1
        } else {
            MAX_ENTRIES
        };
        (self.entries <= MAX_ENTRIES).then_some(())?;
        self.depth += 1;
        let (occurrence, sets) = match entry {
            GroupEntry::ValueMemberKey { ge, .. } => {
                let member = ge
                    .member_key
                    .as_ref()
                    .and_then(key)
                    .map(|(key, has_cut)| Member {
                        is_required: key.is_some() && bounds(&ge.occur).0 > 0,
                        schema: self.of_type(&ge.entry_type),
                        key,
                        has_cut,
                    });
                (&None, member.map(|it| vec![vec![it]]))
            }
            GroupEntry::TypeGroupname { ge, .. } => {
                let rules = self.groups.get(ge.name.ident).cloned();
                let read = |all: Vec<_>| all.into_iter().map(|it| self.of_entry(it)).collect();
                let sets: Option<Vec<_>> = rules.and_then(read);
                (&ge.occur, sets.map(|it| it.concat()))
            }
            GroupEntry::InlineGroup { occur, group, .. } => (occur, self.of_group(group)),
        };
        self.depth -= 1;
        let (least, most) = bounds(occurrence);
        let mut sets = sets.filter(|_| most == Some(1))?;
        sets.extend((least == 0).then(Vec::new));
        Some(sets)
    }
}

/// An entry's key, or `None` for any text, and whether it has a cut.
fn key(key: &MemberKey<'_>) -> Option<(Option<String>, bool)> {
    match key {
        MemberKey::Bareword { ident, .. } => Some((Some(ident.ident.to_owned()), true)),
        MemberKey::Value {
            value: Literal::TEXT(text),
            ..
        } => Some((Some(text.to_string()), true)),
        MemberKey::Type1 { t1, is_cut, .. } if t1.operator.is_none() => match &t1.type2 {
            Type2::TextValue { value, .. } => Some((Some(value.to_string()), *is_cut)),
            Type2::Typename { ident, .. } if ["tstr", "text", "any"].contains(&ident.ident) => {
                Some((None, *is_cut))
            }
            _ => None,
        },
        _ => None,
    }
}

/// What all the choices share comes first, so that a refusal can name the member.
fn map(choices: Vec<Vec<Member>>) -> Value {
    let [first, others @ ..] = &choices[..] else {
        return unread();
    };
    let mut schema = object(first);
    if !others.is_empty() {
        let is_shared = |it: &&Member| others.iter().all(|other| other.contains(it));
        schema = object(&Vec::from_iter(first.iter().filter(is_shared).cloned()));
        schema["additionalProperties"] = true.into();
        schema["anyOf"] = choices.iter().map(|it| object(it)).collect();
    }
    schema
}

fn object(members: &[Member]) -> Value {
    let rest = members.iter().filter(|it| it.key.is_none());
    let rest = Vec::from_iter(rest.map(|it| it.schema.clone()));
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for (key, member) in members.iter().filter_map(|it| Some((it.key.as_ref()?, it))) {
        let mut choices = vec![member.schema.clone()];
        if member.is_required && !required.contains(&key) {
            required.push(key);
        } else if !member.has_cut {
            choices.extend(rest.iter().cloned());
        }
        let mut schema = any_of(choices);
        schema["x-at"] = member.schema["x-at"].clone();
        properties.insert(key.clone(), schema);
    }
    let rest = if rest.is_empty() {
        false.into()
    } else {
        any_of(rest)
    };
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": rest})
}

fn any_of(mut choices: Vec<Value>) -> Value {
    match choices.len() {
        1 => choices.remove(0),
        _ => json!({"anyOf": choices}),
    }
}

fn bounds(occurrence: &Option<Occurrence<'_>>) -> (usize, Option<usize>) {
    match occurrence.as_ref().map(|it| it.occur) {
        None => (1, Some(1)),
        Some(Occur::Optional { .. }) => (0, Some(1)),
        Some(Occur::ZeroOrMore { .. }) => (0, None),
        Some(Occur::OneOrMore { .. }) => (1, None),
        Some(Occur::Exact { lower, upper, .. }) => (lower.unwrap_or(0), upper),
    }
}

/// The prelude's types, as appendix E of the RFC reads them in JSON.
fn prelude(name: &str) -> Option<Value> {
    Some(match name {
        "any" => json!({}),
        "tstr" | "text" | "uri" | "tdate" => json!({"type": "string"}),
        "int" | "integer" => json!({"type": "integer"}),
        "uint" | "unsigned" => json!({"type": "integer", "minimum": 0}),
        "nint" => json!({"type": "integer", "maximum": -1}),
        "number" | "float" | "float16" | "float32" | "float64" => json!({"type": "number"}),
        "bool" => json!({"type": "boolean"}),
        "true" | "false" => json!({"const": name == "true"}),
        "nil" | "null" => json!({"type": "null"}),
        _ => return None,
    })
}

fn unread() -> Value {
    json!({"x-unread": true})
}
