//! The shape of a request: the classes of its unusual values, and where they are.
//!
//! Crashes whose shrunk requests have the same shape are one find, and the shape gives its id.

use std::collections::BTreeSet;

use super::request::FuzzRequest;
use crate::generate::tree::Tree;

/// The text that stands for any text, once a shrunk request has been made as plain as it can be.
pub const ANY_TEXT: &str = "a";
/// Likewise for a filter key or a facet's field.
pub const ANY_KEY: &str = "type";
const LONG: &str = "long";
const WORD: &str = "a word";
pub const LONG_TEXT: usize = 64;
const MANY: usize = 4;
const DEEP: usize = 16;

/// Each mark is a place and a trait, such as `pageSize negative`.
pub type Shape = BTreeSet<String>;

/// These break a JSON reader or writer wherever they stand, so they are marks without a place.
const ANYWHERE: [&str; 4] = [NOT_UTF8, SURROGATE, INFINITE, NESTED];
const NOT_UTF8: &str = "bytes that are not UTF-8";
const SURROGATE: &str = "a lone surrogate";
const INFINITE: &str = "a number past the range of a float";
const NESTED: &str = "deep nesting";

/// Every mark of a request.
pub fn marks(request: &FuzzRequest) -> Shape {
    let mut shape = Shape::from([request.endpoint().to_owned()]);
    walk(request.tree(), "body", &mut shape);
    shape
}

/// The marks of a shrunk request that tell its cause from another.
pub fn cause(request: &FuzzRequest) -> Shape {
    let mut shape = marks(request);
    // If a text had to stay long, its length is the cause and its characters are not.
    let long = shape.iter().filter_map(|mark| mark.strip_suffix(LONG));
    for place in Vec::from_iter(long.map(str::to_owned)) {
        shape.retain(|mark| mark.ends_with(LONG) || !mark.starts_with(&place));
    }
    // If a text has an odd character, that is the cause and its letters are not.
    let odd = Vec::from_iter(shape.iter().filter(|mark| !mark.ends_with(WORD)).cloned());
    shape.retain(|mark| {
        let place = mark.strip_suffix(WORD);
        place.is_none_or(|place| !odd.iter().any(|odd| odd.starts_with(place)))
    });
    if ANYWHERE.iter().any(|mark| shape.contains(*mark)) {
        shape.retain(|mark| mark == request.endpoint() || ANYWHERE.contains(&mark.as_str()));
    }
    shape
}

/// The marks that say more than that a member is there.
pub fn describe(shape: &Shape) -> String {
    let telling = shape.iter().filter(|mark| mark.contains(' '));
    Vec::from_iter(telling.map(String::as_str)).join(", ")
}

fn walk(tree: &Tree, place: &str, shape: &mut Shape) {
    shape.insert(place.to_owned());
    if !is_mistyped(tree, place) {
        return look_into(tree, place, shape);
    }
    // One missing check lets every wrong type through, so which one it was tells nothing.
    let mut inside = Shape::new();
    look_into(tree, "unknown-member", &mut inside);
    inside.retain(|mark| ANYWHERE.contains(&mark.as_str()));
    shape.extend(inside);
    shape.insert(mark(place, "mistyped"));
}

fn look_into(tree: &Tree, place: &str, shape: &mut Shape) {
    let mut traits = Vec::new();
    match tree {
        Tree::Null | Tree::Bool(_) => {}
        Tree::Text(text) if place == "federation" => {
            traits.extend((text == "referrals").then_some("referrals"));
        }
        Tree::Text(text) if place == "field" => name_marks(text, place, shape),
        Tree::Text(text) => traits = text_traits(text),
        Tree::Raw(token) => traits.extend(token_trait(token)),
        Tree::Array(items) => {
            traits.extend(count_trait(items.len()));
            let inner = if place == "facets" { "facet" } else { place };
            items.iter().for_each(|item| walk(item, inner, shape));
        }
        Tree::Object(members) => {
            let keys: BTreeSet<&String> = members.iter().map(|(key, _)| key).collect();
            traits.extend((keys.len() < members.len()).then_some("with a repeated key"));
            if place == "filter" {
                traits.extend(count_trait(keys.len()));
            }
            for (key, value) in members {
                if place == "filter" {
                    name_marks(key, "filter-key", shape);
                }
                walk(value, place_below(place, key), shape);
            }
        }
    }
    shape.extend(traits.into_iter().map(|found| mark(place, found)));
}

fn mark(place: &str, found: &str) -> String {
    if ANYWHERE.contains(&found) {
        return found.to_owned();
    }
    format!("{place} {found}")
}

fn place_below<'a>(place: &'a str, key: &'a str) -> &'a str {
    match (place, key) {
        ("body", "federation" | "query" | "pageSize" | "pageToken" | "resultType" | "orderBy")
        | ("query", "text" | "filter" | "@context")
        | ("resultType", "facets")
        | ("facet", "field" | "limit" | "minCount") => key,
        ("body", "filter") => "list-filter",
        ("filter", _) => "filter-value",
        ("body" | "query" | "resultType" | "facet", _) => "unknown-member",
        _ => place,
    }
}

fn is_mistyped(tree: &Tree, place: &str) -> bool {
    let token = match tree {
        Tree::Raw(token) => token.first(),
        _ => None,
    };
    let is_text = |tree: &Tree| match tree {
        Tree::Raw(token) => token.starts_with(b"\""),
        tree => matches!(tree, Tree::Text(_)),
    };
    !match (place, tree) {
        ("body" | "query" | "filter" | "resultType" | "facet", _) => {
            matches!(tree, Tree::Object(_))
        }
        ("pageSize" | "limit" | "minCount", _) => matches!(token, Some(b'-' | b'0'..=b'9')),
        ("facets", _) => matches!(tree, Tree::Array(_)),
        ("filter-value", Tree::Array(items)) => items.iter().all(is_text),
        ("@context" | "unknown-member", _) => true,
        _ => is_text(tree),
    }
}

/// A registry often has code of its own for one key, but treats all paths and prefixes alike.
fn name_marks(name: &str, place: &str, shape: &mut Shape) {
    let mut traits = text_traits(&name.replace(['.', ':'], ANY_TEXT));
    traits.retain(|found| *found != WORD);
    let has_gap = name.contains('.') && name.split('.').any(str::is_empty);
    traits.extend(has_gap.then_some("with an empty segment"));
    traits.extend(name.contains('.').then_some("dotted"));
    traits.extend(name.contains(':').then_some("prefixed"));
    if traits.is_empty() && name != ANY_KEY {
        traits.push(WORD);
    }
    shape.extend(traits.into_iter().map(|found| mark(place, found)));
}

fn text_traits(text: &str) -> Vec<&'static str> {
    if text.trim().is_empty() {
        return vec!["blank"];
    }
    let class = |c: char| match c {
        _ if c.is_control() => "with a control character",
        _ if !c.is_ascii() => "beyond ASCII",
        '\'' | '"' | '`' => "with a quote",
        _ if c.is_ascii_punctuation() => "with punctuation",
        _ => WORD,
    };
    let classes: BTreeSet<&str> = text.chars().map(class).collect();
    let long = (text.len() > LONG_TEXT).then_some(LONG);
    let classes = classes.into_iter().filter(|_| text != ANY_TEXT);
    classes.chain(long).collect()
}

fn token_trait(token: &[u8]) -> Option<&'static str> {
    let Ok(text) = std::str::from_utf8(token) else {
        return Some(NOT_UTF8);
    };
    let Ok(number) = text.parse::<f64>() else {
        let deep = text.matches(['[', '{']).count() >= DEEP;
        return (text.contains("\\ud").then_some(SURROGATE)).or(deep.then_some(NESTED));
    };
    let is_integer = !text.contains(['.', 'e', 'E']);
    Some(match number {
        _ if number.is_infinite() && !is_integer => INFINITE,
        _ if number.abs() >= f64::from(i32::MAX) => "huge",
        _ if !is_integer => "not an integer",
        ..0.0 => "negative",
        0.0 => "zero",
        1.0 => return None,
        _ => "above one",
    })
}

fn count_trait(count: usize) -> Option<&'static str> {
    match count {
        0 => Some("empty"),
        1 => None,
        2..=MANY => Some("with several"),
        _ => Some("with many"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::generate::Kind;

    fn of(body: Value) -> Shape {
        cause(&FuzzRequest::new(Kind::Search, body.into(), false))
    }

    #[test]
    fn one_class_in_one_place_is_one_cause() {
        let text = |text: &str| of(json!({"query": {"text": text}}));
        assert_eq!(text("("), text("["));
        assert_ne!(text("("), text("\0"));
        let size = |size: Value| of(json!({"pageSize": size}));
        assert_eq!(size(json!(null)), size(json!([])));
        assert_eq!(text("a("), text("["));
        assert_eq!(text(&"(".repeat(99)), text(&"a".repeat(99)));
        assert_ne!(size(json!(0)), size(json!(-1)));
        let value = of(json!({"query": {"text": "a", "filter": {"type": "("}}}));
        assert!(!text("(").is_subset(&value));
        assert_eq!(describe(&value), "filter-value with punctuation");
    }

    #[test]
    fn what_breaks_a_json_reader_has_no_place() {
        let at = |key: &str| {
            let tree = Tree::object([(key, Tree::raw("1e999"))]);
            cause(&FuzzRequest::new(Kind::Search, tree, false))
        };
        assert_eq!(at("pageSize"), at("query"));
    }
}
