//! Well-formed requests. Each feature is there about half the time, so that every pair is common.

use arbitrary::{Result, Unstructured};

use super::{Term, Vocabulary};
use crate::catalogue::{Edition, req};
use crate::generate::tree::Tree;
use crate::generate::{Kind, hostile};

pub const LIST_FIELDS: [&str; 5] = [
    "type",
    "displayName",
    "publisherId",
    "updatedAfter",
    "createdAfter",
];
pub const ORDER_FIELDS: [&str; 4] = ["displayName", "name", "updatedAt", "created_at"];
/// No entry is likely to hold it, so it leads to the code for empty results.
const UNKNOWN_WORD: &str = "zqxjvk";

pub fn request(
    u: &mut Unstructured<'_>,
    kind: Kind,
    edition: Edition,
    words: &Vocabulary,
) -> Result<Tree> {
    let mut tree = Tree::object([]);
    if kind == Kind::Explore {
        if u.ratio(3, 4)? {
            let mut query = query(u, edition, words)?;
            if u.ratio(1, 3)? {
                query.remove("text");
            }
            tree.set("query", query);
        }
        let facets = Tree::Array(several(u, 3, |u| facet(u, words))?);
        tree.set("resultType", Tree::object([("facets", facets)]));
        return Ok(tree);
    }
    if u.ratio(1, 8)?
        && let Some(second_page) = second_page(u, kind, words)?
    {
        return Ok(second_page);
    }
    if kind == Kind::List {
        if u.ratio(2, 3)? {
            let conditions = several(u, 3, |u| condition(u, words))?;
            tree.set("filter", conditions.join(" AND "));
        }
        if u.arbitrary()? {
            tree.set("orderBy", several(u, 2, order)?.join(", "));
        }
    } else {
        tree.set("federation", *u.choose(&["none", "none", "referrals"])?);
        tree.set("query", query(u, edition, words)?);
    }
    if u.ratio(2, 3)? {
        tree.set("pageSize", size(u)?);
    }
    Ok(tree)
}

/// A request for a second page, if the registry issued a token.
pub fn second_page(
    u: &mut Unstructured<'_>,
    kind: Kind,
    words: &Vocabulary,
) -> Result<Option<Tree>> {
    let second_pages = words.second_pages.iter().filter(|(of, _)| *of == kind);
    let second_pages: Vec<&Tree> = second_pages.map(|(_, tree)| tree).collect();
    Ok(u.choose(&second_pages).ok().map(|tree| (*tree).clone()))
}

/// From one to `most` values.
fn several<'a, T>(
    u: &mut Unstructured<'a>,
    most: usize,
    mut one: impl FnMut(&mut Unstructured<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    let count = u.int_in_range(1..=most)?.min(u.int_in_range(1..=most + 1)?);
    (0..count).map(|_| one(u)).collect()
}

fn query(u: &mut Unstructured<'_>, edition: Edition, words: &Vocabulary) -> Result<Tree> {
    let mut text = several(u, 2, |u| word(u, &words.texts))?.join(" ");
    // People type stray marks, and text often goes into a query language as it is.
    if u.int_in_range(0..=3)? == 3 {
        text.push(mark(u)?);
    }
    let mut query = Tree::object([("text", text.into())]);
    let has_context = req!("search.context-accepted").holds_in(edition);
    let (mut filter, mut context) = (Tree::object([]), Tree::object([]));
    if has_context && u.ratio(1, 5)? {
        context.set("sea", "https://sea.example/ns#");
    }
    if u.ratio(2, 3)? {
        for term in several(u, 4, |u| term(u, words))? {
            match &term.binding {
                Some(_) if !has_context => continue,
                Some((prefix, namespace)) => context.set(prefix, namespace.as_str()),
                None => {}
            }
            let mut value = |u: &mut Unstructured<'_>| value(u, term).map(Tree::from);
            match u.int_in_range(0..=2)? {
                0 => filter.set(&term.key, value(u)?),
                _ => filter.set(&term.key, Tree::Array(several(u, 3, &mut value)?)),
            }
        }
        query.set("filter", filter);
    }
    if context != Tree::object([]) {
        query.set("@context", context);
    }
    Ok(query)
}

/// The earlier terms are the likelier: registries need not support the later ones.
pub fn term<'a>(u: &mut Unstructured<'_>, words: &'a Vocabulary) -> Result<&'a Term> {
    let among = u.int_in_range(1..=words.terms.len().max(1) * 2)?;
    u.choose(words.terms.get(..among).unwrap_or(&words.terms))
}

fn word(u: &mut Unstructured<'_>, known: &[String]) -> Result<String> {
    if known.is_empty() || u.int_in_range(0..=7)? == 7 {
        return Ok(UNKNOWN_WORD.to_owned());
    }
    u.choose(known).cloned()
}

/// Any string is a valid filter value. An odd one keeps a word that no entry holds, and has no
/// comma, so that it matches nothing however a registry compares (ruling A40).
fn value(u: &mut Unstructured<'_>, term: &Term) -> Result<String> {
    if u.int_in_range(0..=2)? < 2 {
        return word(u, &term.values);
    }
    let odd = mark(u)?;
    let odd = Some(odd).filter(|odd| *odd != ',' && !odd.is_control());
    Ok(UNKNOWN_WORD.chars().chain(odd).collect())
}

/// One character that is no ASCII letter or digit.
pub fn mark(u: &mut Unstructured<'_>) -> Result<char> {
    Ok(match u.int_in_range(0..=9)? {
        0..=2 => *u.choose(&['\'', '"', '\\'])?,
        3 => *u.choose(&['(', ')', '[', ']', '{', '}'])?,
        4..=5 => char::from(*u.choose(hostile::PUNCTUATION)?),
        _ => hostile::character(u)?,
    })
}

fn size(u: &mut Unstructured<'_>) -> Result<Tree> {
    let any = u.int_in_range(1..=100)?;
    Ok(Tree::raw(u.choose(&[1, 1, 2, 3, 10, 100, 100, any])?))
}

fn facet(u: &mut Unstructured<'_>, words: &Vocabulary) -> Result<Tree> {
    let field = match term(u, words)? {
        term if term.binding.is_none() => term.key.as_str(),
        _ => "type",
    };
    let mut facet = Tree::object([("field", field.into())]);
    for member in ["limit", "minCount"] {
        if u.arbitrary()? {
            facet.set(member, size(u)?);
        }
    }
    Ok(facet)
}

/// ARD gives the List filter no grammar, so this follows its one example (ruling A48).
fn condition(u: &mut Unstructured<'_>, words: &Vocabulary) -> Result<String> {
    let of = |key: &str| {
        let term = words.terms.iter().find(|term| term.key == key);
        term.map_or(&[][..], |term| &term.values)
    };
    let field = *u.choose(&LIST_FIELDS)?;
    let value = match field {
        "type" => several(u, 2, |u| word(u, of("type")))?.join(","),
        "publisherId" => word(u, of("publisher"))?,
        "displayName" => word(u, &words.names)?,
        _ => {
            let (year, month) = (u.int_in_range(2020..=2030)?, u.int_in_range(1..=12)?);
            let time = u.choose(&["", "T12:00:00Z"])?;
            return Ok(format!("{field} > '{year}-{month:02}-01{time}'"));
        }
    };
    Ok(format!("{field} = '{}'", value.replace('\'', "''")))
}

fn order(u: &mut Unstructured<'_>) -> Result<String> {
    let direction = u.choose(&["", " ASC", " DESC"])?;
    Ok(format!("{}{direction}", u.choose(&ORDER_FIELDS)?))
}
