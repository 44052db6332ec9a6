//! The `${name}` values of a scenario, drawn from the survey.

use serde_json::{Value, json};

use super::answer::Answer;
use super::call::as_text;
use super::index::Bucket;
use super::queries::BROAD;
use super::survey::Survey;
use crate::record::Stop;

/// Every name that a scenario may use.
pub const NAMES: &[&str] = &[
    "text",
    "narrow-text",
    "made-up",
    "long",
    "deep",
    "large",
    "third",
    "own-query",
    "own-queries",
    "own-identifier",
    "facet",
    "above-rarest",
    "bucket",
    "list-third",
    "list-type",
    "list-name",
    "list-name-recased",
    "key",
    "value",
    "other",
    "later",
    "absent",
    "fragment",
    "prefix",
    "namespace",
    "local",
];

#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub survey: &'a Survey,
    /// The term that this case is about.
    pub term: Option<&'a str>,
}

impl Facts<'_> {
    /// Fills in a template. A string that is one `${name}` takes the fact's own JSON type.
    pub fn fill(self, template: &Value) -> Result<Value, Stop> {
        Ok(match template {
            Value::String(text) => match names_in(text).collect::<Vec<_>>().as_slice() {
                [name] if text.len() == name.len() + "${}".len() => self.get(name)?,
                _ => Value::String(self.fill_text(text)?),
            },
            Value::Array(items) => items
                .iter()
                .map(|item| self.fill(item))
                .collect::<Result<_, _>>()?,
            Value::Object(members) => {
                let members = members
                    .iter()
                    .map(|(key, value)| Ok((self.fill_text(key)?, self.fill(value)?)));
                Value::Object(members.collect::<Result<_, Stop>>()?)
            }
            other => other.clone(),
        })
    }

    /// One pass, so that a `${…}` in the registry's own text stays text.
    fn fill_text(self, text: &str) -> Result<String, Stop> {
        let mut parts = text.split("${");
        let mut filled = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            match part.split_once('}') {
                Some((name, rest)) => filled.extend([&as_text(&self.get(name)?), rest]),
                None => filled.extend(["${", part]),
            }
        }
        Ok(filled)
    }

    fn get(self, name: &str) -> Result<Value, Stop> {
        let (term, name) = name
            .split_once('.')
            .map_or((self.term, name), |(term, name)| (Some(term), name));
        let sampled = term.and_then(|term| self.survey.terms.get(term)?.facts.get(name).cloned());
        sampled.or_else(|| self.general(name)).ok_or_else(|| {
            let wanted = match (term, name) {
                (Some(term), "other") => format!("two different `{term}` values"),
                (Some(term), "later") => format!("an entry with several `{term}` values"),
                (Some(term), _) => format!("a `{term}` value to filter on"),
                (_, "own-query" | "own-queries" | "own-identifier") => {
                    "an entry's representative queries".to_owned()
                }
                (_, "facet" | "above-rarest" | "bucket") => {
                    "a facet with several buckets".to_owned()
                }
                _ => "enough entries".to_owned(),
            };
            Stop::Inconclusive(format!("the registry did not show {wanted}"))
        })
    }

    fn general(self, name: &str) -> Option<Value> {
        let index = &self.survey.index;
        let count = |answer: &Answer| answer.items().count();
        let third = |answer: &Answer| {
            json!(
                count(answer)
                    .div_ceil(3)
                    .clamp(1, self.survey.large as usize)
            )
        };
        let listed = |term: &str| {
            let texts = index
                .list()?
                .items()
                .filter_map(|item| item.value[term].as_str());
            // List filters have no grammar, so nobody knows how to escape these.
            texts
                .filter(|text| !text.contains(['\'', '"', ',', '\\']))
                .find(|text| text.is_ascii())
        };
        let with_queries = || {
            let has_queries = |entry: &&Value| entry["representativeQueries"][0].is_string();
            index.entries().find(has_queries)
        };
        let widest = || index.facets.iter().max_by_key(|(_, buckets)| buckets.len());
        Some(match name {
            "text" => {
                let any = index.broadest().or_else(|| index.searches().next());
                json!(any.map_or(BROAD[0], |(text, _)| text))
            }
            "narrow-text" => {
                let whole = index
                    .searches()
                    .filter(|(_, answer)| count(answer) > 0 && index.is_whole(answer));
                json!(
                    whole
                        .max_by_key(|(_, answer)| count(answer))
                        .or_else(|| index.broadest())?
                        .0
                )
            }
            "made-up" => json!(self.survey.made_up),
            "long" => json!("tide ".repeat(4000)),
            "deep" => json!("[".repeat(300) + &"]".repeat(300)),
            "large" => json!(self.survey.large),
            "third" => third(index.broadest()?.1),
            "list-third" => third(index.list()?),
            "own-query" => with_queries()?["representativeQueries"][0].clone(),
            "own-queries" => {
                let queries = with_queries()?["representativeQueries"].as_array()?;
                queries
                    .iter()
                    .filter(|query| query.is_string())
                    .take(5)
                    .cloned()
                    .collect()
            }
            "own-identifier" => with_queries()?["identifier"].clone(),
            "facet" => json!(widest().filter(|(_, buckets)| buckets.len() > 1)?.0),
            "above-rarest" => json!(
                widest()?
                    .1
                    .iter()
                    .filter_map(|bucket| bucket.count)
                    .min()?
                    .saturating_add(1)
            ),
            "bucket" => match index.facets.get("type")?.as_slice() {
                [Bucket { value, .. }, _, ..] => json!(value),
                _ => return None,
            },
            "list-type" => json!(listed("type")?),
            "list-name" => json!(listed("displayName")?),
            "list-name-recased" => json!(recase(listed("displayName")?)),
            _ => return None,
        })
    }
}

/// The names between `${` and `}`.
pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.split("${")
        .skip(1)
        .filter_map(|part| Some(part.split_once('}')?.0))
}

fn recase(text: &str) -> String {
    let swap = |c: char| {
        if c.is_ascii_uppercase() {
            c.to_ascii_lowercase()
        } else {
            c.to_ascii_uppercase()
        }
    };
    text.chars().map(swap).collect()
}
