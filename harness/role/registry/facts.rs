//! The `${name}` values of a scenario, drawn from the survey.

use std::collections::HashSet;

use anyhow::ensure;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use std::collections::HashMap;

use serde_json::{Value, json};

use super::answer::{Answer, Item};
use super::call::as_text;
use super::index::{Bucket, LONGEST_VALUE};
use super::model::Model;
use super::queries::{self, BROAD, fits_list_filter};
use super::terms::TERMS;
use crate::catalogue::{Edition, Severity};
use crate::record::{Judgement, Stop};
use crate::rules::urn;

/// After a name, it percent-encodes the fact as one segment of a path.
const ENCODED: &str = "|encoded";
/// All but the unreserved characters of RFC 3986 §2.3.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// Every name that a scenario may use.
const NAMES: &[&str] = &[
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
    "identifier",
    "identifier-recased",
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
    pub model: &'a Model,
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
            Value::Array(items) => {
                let items = items.iter().map(|item| self.fill(item));
                items.collect::<Result<_, _>>()?
            }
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

    fn get(self, written: &str) -> Result<Value, Stop> {
        let name = written.trim_end_matches(ENCODED);
        let encode = |fact, _| json!(utf8_percent_encode(&as_text(&fact), ESCAPED).to_string());
        Ok(written.matches(ENCODED).fold(self.plain(name)?, encode))
    }

    fn plain(self, name: &str) -> Result<Value, Stop> {
        let (term, name) = name
            .split_once('.')
            .map_or((self.term, name), |(term, name)| (Some(term), name));
        let sampled = term.and_then(|term| self.model.terms.get(term)?.facts.get(name).cloned());
        sampled.or_else(|| self.general(name)).ok_or_else(|| {
            let wanted = match (term, name) {
                (Some(term), "other") => &format!("two different `{term}` values"),
                (Some(term), "later") => &format!("an entry with several `{term}` values"),
                (Some(term), _) => &format!("a `{term}` value to filter on"),
                (_, "own-query" | "own-queries" | "own-identifier") => {
                    "an entry's representative queries"
                }
                (_, "identifier" | "identifier-recased") => "a valid identifier to ask for",
                (_, "facet" | "above-rarest" | "bucket") => "a facet with several buckets",
                _ => "enough entries",
            };
            Stop::Inconclusive(format!("the registry did not show {wanted}"))
        })
    }

    fn general(self, name: &str) -> Option<Value> {
        let index = &self.model.index;
        let large = self.model.large as usize;
        let third = |answer: &Answer| json!(answer.count().div_ceil(3).clamp(1, large));
        let listed = |term: &str| {
            let items = index.list()?.items();
            let mut texts = items.filter_map(|item| item.value[term].as_str());
            texts.find(|text| {
                fits_list_filter(text) && text.is_ascii() && text.len() <= LONGEST_VALUE
            })
        };
        // A query that many entries share may find the others first, in a top-k that is full.
        let with_queries = || {
            let mut users: HashMap<&str, usize> = HashMap::new();
            for query in index.entries().flat_map(queries::representative) {
                *users.entry(query).or_default() += 1;
            }
            let sharers = |entry| Some(users[queries::representative(entry).next()?]);
            let entries = index.entries().filter_map(|it| Some((it, sharers(it)?)));
            let rarest = entries.min_by_key(|(it, sharers)| (!index.is_vouched_for(it), *sharers));
            rarest.map(|(entry, _)| entry)
        };
        // What a search returned, since a registry may rightly have dropped a seeded entry.
        let found = || {
            let items = index.searches().flat_map(|(_, answer)| answer.items());
            items.filter_map(Item::identifier).filter(|it| is_sound(it))
        };
        let widest = || index.facets.iter().max_by_key(|(_, buckets)| buckets.len());
        Some(match name {
            "text" => {
                let any = self.model.main_text().or_else(|| index.searches().next());
                json!(any.map_or(BROAD[0], |(text, _)| text))
            }
            "narrow-text" => {
                let searches = index.searches();
                let whole = searches.filter(|(_, it)| it.count() > 0 && index.is_whole(it));
                let largest = whole.max_by_key(|(_, answer)| answer.count());
                let largest = largest.filter(|_| self.model.steady);
                json!(largest.or_else(|| self.model.main_text())?.0)
            }
            "made-up" => json!(self.model.made_up),
            "long" => json!("tide ".repeat(4000)),
            "deep" => json!("[".repeat(300) + &"]".repeat(300)),
            "large" => json!(self.model.large),
            "third" => third(self.model.main_text()?.1),
            "list-third" => third(index.list()?),
            "own-query" => with_queries()?["representativeQueries"][0].clone(),
            "own-queries" => queries::representative(with_queries()?).take(5).collect(),
            "own-identifier" => with_queries()?["identifier"].clone(),
            "identifier" => json!(found().next()?),
            "identifier-recased" => {
                let held = index.entries().filter_map(|it| it["identifier"].as_str());
                let held: HashSet<&str> = held.collect();
                let mut recased = found().filter_map(recase_name);
                json!(recased.find(|one| is_sound(one) && !held.contains(one.as_str()))?)
            }
            "facet" => json!(widest().filter(|(_, buckets)| buckets.len() > 1)?.0),
            "above-rarest" => {
                let counts = widest()?.1.iter().filter_map(|bucket| bucket.count);
                json!(counts.min()?.saturating_add(1))
            }
            "bucket" => match index.facets.get("type")?.as_slice() {
                [Bucket { value, .. }, _, ..] if value.len() <= LONGEST_VALUE => json!(value),
                _ => return None,
            },
            "list-type" => json!(listed("type")?),
            "list-name" => json!(listed("displayName")?),
            "list-name-recased" => json!(recase(listed("displayName")?)),
            _ => return None,
        })
    }
}

/// Refuses a text that names a fact which no survey has.
pub fn check_names(text: &str) -> anyhow::Result<()> {
    for written in names_in(text) {
        let name = written.trim_end_matches(ENCODED);
        let (term, fact) = name.split_once('.').unwrap_or((TERMS[0], name));
        ensure!(
            TERMS.contains(&term) && NAMES.contains(&fact),
            "there is no fact `${{{written}}}`"
        );
    }
    Ok(())
}

/// The names between `${` and `}`.
pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.split("${")
        .skip(1)
        .filter_map(|part| Some(part.split_once('}')?.0))
}

/// Whether some edition takes the identifier without a warning.
fn is_sound(identifier: &str) -> bool {
    Edition::all().any(|edition| {
        let mut j = Judgement::new(edition);
        urn::judge(identifier, "", &mut j);
        j.worst() < Severity::Warn
    })
}

/// Swaps the case of the segment after the publisher, where every grammar allows both cases.
fn recase_name(identifier: &str) -> Option<String> {
    let mut parts: Vec<String> = identifier.split(':').map(str::to_owned).collect();
    let name = parts.get_mut(3)?;
    *name = recase(name);
    Some(parts.join(":"))
}

fn recase(text: &str) -> String {
    let swap = |c: char| match c.is_ascii_uppercase() {
        true => c.to_ascii_lowercase(),
        false => c.to_ascii_uppercase(),
    };
    text.chars().map(swap).collect()
}
