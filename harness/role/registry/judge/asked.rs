//! A request, read for what it obliges the answer to.

use serde_json::{Map, Value, json};
use time::{Duration, OffsetDateTime};

use crate::role::registry::answer::elements;
use crate::role::registry::call::Call;
use crate::role::registry::index::LONGEST_VALUE;
use crate::rules::filter::{Constraint, Filter, context_of};
use crate::rules::response::Endpoint;
use crate::rules::timestamp;

pub struct Asked<'a> {
    pub endpoint: Endpoint,
    /// Whether ARD says what every member of it means. If not, it obliges the answer to nothing.
    pub is_clear: bool,
    pub text: Option<&'a str>,
    pub context: &'a Value,
    /// For List, the part of its filter that compares values.
    pub filter: Filter,
    /// Whether a filter value is a bare string.
    pub has_scalar: bool,
    /// With the margin within which either answer is right, since a date has no time zone.
    pub updated_after: Option<(OffsetDateTime, Duration)>,
    pub order: Option<&'a str>,
    pub size: Option<u64>,
    pub mode: Mode,
    pub facets: &'a [Value],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    None,
    Referrals,
    Auto,
    /// Left out, which means `auto`.
    Default,
}

impl<'a> Asked<'a> {
    pub fn of(call: &'a Call) -> Self {
        let (members, query) = (&call.members, &call.members["query"]);
        let written = query["filter"].as_object();
        let mut asked = Self {
            endpoint: call.endpoint,
            is_clear: call.raw.is_none() && is_well_formed(call),
            text: query["text"].as_str(),
            context: &query["@context"],
            filter: Filter::of(query),
            has_scalar: written.is_some_and(|it| it.values().any(Value::is_string)),
            updated_after: None,
            order: members["orderBy"].as_str(),
            size: members["pageSize"].as_u64(),
            mode: match (call.endpoint, members["federation"].as_str()) {
                (Endpoint::Search, None) => Mode::Default,
                (_, Some("auto")) => Mode::Auto,
                (_, Some("referrals")) => Mode::Referrals,
                _ => Mode::None,
            },
            facets: elements(&members["resultType"]["facets"]).as_slice(),
        };
        if let Some(filter) = members["filter"].as_str() {
            asked.is_clear &= asked.read_list_filter(filter).is_some();
        }
        asked
    }

    /// Only the form of the OpenAPI file's one example has a meaning (ruling A48).
    fn read_list_filter(&mut self, text: &str) -> Option<()> {
        let mut filter = Map::new();
        for clause in clauses(text) {
            let (head, value) = clause.strip_suffix('\'')?.split_once(" '")?;
            let value = Some(value).filter(|it| !it.contains('\'') && !it.is_empty())?;
            let (key, values) = match head {
                "type =" => ("type", value.split(',').collect()),
                "publisherId =" => ("publisher", value.split(',').collect()),
                "displayName =" => ("displayName", json!(value)),
                "updatedAfter >" => {
                    let exact = timestamp::parse(value).map(|it| (it, Duration::MINUTE));
                    let date = || {
                        Some((
                            timestamp::parse(&format!("{value}T00:00:00Z"))?,
                            Duration::DAY * 2,
                        ))
                    };
                    self.updated_after = Some(exact.or_else(date)?);
                    continue;
                }
                _ => return None,
            };
            filter
                .insert(key.to_owned(), values)
                .is_none()
                .then_some(())?;
        }
        self.filter = Filter::of(&json!({"filter": filter}));
        Some(())
    }

    pub fn keys(&self) -> &[Constraint] {
        &self.filter.constraints
    }

    /// How many conditions its filter has.
    pub fn conditions(&self) -> usize {
        self.keys().len() + usize::from(self.updated_after.is_some())
    }

    pub fn is_merged(&self) -> bool {
        matches!(self.mode, Mode::Auto | Mode::Default)
    }

    /// The most entries that a page may have.
    pub fn page_limit(&self) -> u64 {
        let default = match self.endpoint {
            Endpoint::List => 20,
            _ => 10,
        };
        self.size.unwrap_or(default).min(100)
    }
}

fn is_well_formed(call: &Call) -> bool {
    let (members, query) = (&call.members, &call.members["query"]);
    let is =
        |object: &Value, member, test: &dyn Fn(&Value) -> bool| object.get(member).is_none_or(test);
    let is_word = |it: &Value| {
        let text = it.as_str();
        text.is_some_and(|it| !it.trim().is_empty() && it.len() <= LONGEST_VALUE)
    };
    let is_count = |it: &Value| it.as_u64().is_some_and(|it| it > 0);
    let are_words = |it: &Value| is_word(it) || !it[0].is_null() && elements(it).all(is_word);
    let is_filter = |it: &Value| it.as_object().is_some_and(|it| it.values().all(are_words));
    let is_query = is(members, "query", &Value::is_object)
        && is(query, "text", &is_word)
        && is(query, "filter", &is_filter)
        && is(query, "@context", &|_| context_of(query).is_some());
    let is_facet = |it: &Value| {
        is_word(&it["field"]) && is(it, "limit", &is_count) && is(it, "minCount", &is_count)
    };
    let is_mode = |it: &Value| ["none", "referrals", "auto"].iter().any(|mode| it == mode);
    // A token that was not issued for this request may lead anywhere.
    let is_first = is(members, "pageSize", &is_count) && members.get("pageToken").is_none();
    match call.endpoint {
        Endpoint::Search => {
            is_first && is_query && query["text"].is_string() && is(members, "federation", &is_mode)
        }
        Endpoint::Explore => is_query && elements(&members["resultType"]["facets"]).all(is_facet),
        Endpoint::List => is_first && is(members, "filter", &is_word),
        Endpoint::Other => false,
    }
}

/// The conditions of a List filter.
pub fn clauses(filter: &str) -> impl Iterator<Item = &str> {
    let clauses = filter.split_inclusive("' AND ");
    clauses.map(|it| it.strip_suffix(" AND ").unwrap_or(it))
}
