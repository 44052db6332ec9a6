//! `GET /agents` (ARD 0.91 §5.3.4 and Appendix A).
//!
//! ARD gives the filter no grammar, so this follows the one example in its OpenAPI file (ruling
//! A48): `type = 'a,b' AND updatedAfter > '2026-01-01'`. A quote inside a value is doubled.

use std::cmp::Ordering;

use serde_json::Value;
use time::OffsetDateTime;

use super::index::{Held, Index};
use super::message::Request;
use super::paging;
use super::value::{OrRefusal, set, text};
use crate::rules::timestamp;

/// One comparison of a filter.
#[derive(Debug, PartialEq)]
pub struct ListClause {
    pub field: String,
    pub operator: char,
    pub value: String,
}

pub fn answer(request: &Request) -> OrRefusal<Value> {
    let [filter, order] = ["filter", "orderBy"].map(|key| text(&request.body[key]));
    let matches = select(&request.held, filter, order)?;
    let mut body = paging::page(request, &matches, |held| held.entry.clone())?;
    set(&mut body, "total", matches.len());
    Ok(body)
}

/// The entries that pass `filter`, sorted by `order`.
pub fn select<'a>(index: &'a Index, filter: &str, order: &str) -> OrRefusal<Vec<&'a Held>> {
    let mut matches: Vec<&Held> = index.entries.iter().collect();
    let conditions = conditions(filter);
    for condition in conditions.ok_or("write the filter as field = 'value', joined by AND")? {
        narrow(&mut matches, &condition)?;
    }
    sort(&mut matches, order)?;
    Ok(matches)
}

pub fn conditions(filter: &str) -> Option<Vec<ListClause>> {
    let mut conditions = Vec::new();
    let mut rest = filter.trim();
    while !rest.is_empty() {
        if !conditions.is_empty() {
            rest = rest.strip_prefix("AND ")?;
        }
        let (head, mut tail) = rest.split_once('\'')?;
        let mut head = head.trim().chars();
        let operator = head.next_back()?;
        let mut pieces = Vec::new();
        loop {
            let (piece, after) = tail.split_once('\'')?;
            pieces.push(piece);
            rest = after.trim_start();
            match after.strip_prefix('\'') {
                Some(more) => tail = more,
                None => break,
            }
        }
        let field = head.as_str().trim().to_owned();
        conditions.push(ListClause {
            field,
            operator,
            value: pieces.join("'"),
        });
    }
    Some(conditions)
}

/// The filter that [`conditions`] reads as these.
pub fn written(conditions: &[ListClause]) -> String {
    let write = |it: &ListClause| {
        let value = it.value.replace('\'', "''");
        format!("{} {} '{value}'", it.field, it.operator)
    };
    Vec::from_iter(conditions.iter().map(write)).join(" AND ")
}

fn narrow(matches: &mut Vec<&Held>, condition: &ListClause) -> OrRefusal<()> {
    let (field, operator, value) = (&condition.field, condition.operator, &condition.value);
    let listed = |found: &str| value.split(',').any(|one| one.trim() == found);
    match (field.as_str(), operator) {
        ("type", '=') => matches.retain(|held| listed(text(&held.entry["type"]))),
        ("publisherId", '=') => matches.retain(|held| listed(&held.publisher)),
        ("displayName", '=') => {
            let wanted = value.to_lowercase();
            matches.retain(|held| name(held) == wanted);
        }
        // An entry has no term for its creation, so its last update stands in.
        ("updatedAfter" | "createdAfter", '>' | '=') => {
            let bound = instant(value).ok_or(format!("{field} takes a date or a date-time"))?;
            matches.retain(|held| updated(held) > Some(bound));
        }
        _ => return Err(format!("cannot filter with {field} {operator}")),
    }
    Ok(())
}

fn sort(matches: &mut [&Held], order: &str) -> OrRefusal<()> {
    type Compare = fn(&Held, &Held) -> Ordering;
    // The sort is stable, so sorting by the last key first gives the first key precedence.
    for key in order
        .rsplit(',')
        .map(str::trim)
        .filter(|key| !key.is_empty())
    {
        let (field, direction) = key.split_once(' ').unwrap_or((key, "ASC"));
        let compare: Compare = match field {
            "displayName" | "name" => |a, b| name(a).cmp(&name(b)),
            "updatedAt" | "created_at" => |a, b| updated(a).cmp(&updated(b)),
            _ => return Err(format!("cannot order by {field}")),
        };
        match direction.trim().to_ascii_uppercase().as_str() {
            "ASC" => matches.sort_by(|a, b| compare(a, b)),
            "DESC" => matches.sort_by(|a, b| compare(b, a)),
            _ => return Err("the direction of orderBy must be ASC or DESC".into()),
        }
    }
    Ok(())
}

fn name(held: &Held) -> String {
    text(&held.entry["displayName"]).to_lowercase()
}

fn updated(held: &Held) -> Option<OffsetDateTime> {
    instant(held.entry["updatedAt"].as_str()?)
}

pub fn instant(text: &str) -> Option<OffsetDateTime> {
    timestamp::parse(text).or_else(|| timestamp::parse(&format!("{text}T00:00:00Z")))
}
