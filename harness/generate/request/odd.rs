//! Turns a well-formed request into a hostile one, by one to three changes.
//!
//! Most changes keep a member's type, since a wrong type seldom gets past a registry's first check.

use arbitrary::{Result, Unstructured};
use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};

use super::valid::{self, LIST_FIELDS, ORDER_FIELDS};
use super::{Vocabulary, query_string};
use crate::generate::tree::Tree;
use crate::generate::{Kind, hostile};

/// Common servers refuse more than these by default, before the registry sees the request.
const BODY_BYTES: usize = 90_000;
const QUERY_BYTES: usize = 7000;

pub fn make_hostile(
    u: &mut Unstructured<'_>,
    kind: Kind,
    words: &Vocabulary,
    tree: &mut Tree,
) -> Result<()> {
    for _ in 0..*u.choose(&[1, 1, 1, 2, 2, 3])? {
        let mut changed = tree.clone();
        change(u, kind, words, &mut changed)?;
        if fits(kind, &changed) {
            *tree = changed;
        }
    }
    Ok(())
}

pub fn fits(kind: Kind, tree: &Tree) -> bool {
    match kind {
        Kind::List => matches!(tree, Tree::Object(_)) && query_string(tree).len() <= QUERY_BYTES,
        _ => tree.bytes().len() <= BODY_BYTES,
    }
}

fn change(u: &mut Unstructured<'_>, kind: Kind, words: &Vocabulary, tree: &mut Tree) -> Result<()> {
    match (kind, u.int_in_range(0..=15)?) {
        (_, 0..=2) => hostile::spoil(u, tree)?,
        (Kind::Explore, 3..=9) => facets(u, words, member(tree, "resultType"))?,
        (_, 3..=4) => tree.set("pageSize", count(u)?),
        (_, 5..=6) => token(u, kind, words, tree)?,
        (Kind::List, 7..=12) => {
            let filter = expression(u, tree.get("filter"))?;
            tree.set("filter", filter);
        }
        (Kind::List, _) => {
            let field = Tree::from(*u.choose(&ORDER_FIELDS)?);
            let order = match u.int_in_range(0..=2)? {
                0 => hostile::path(u)?.into(),
                _ => reworded(u, tree.get("orderBy").or(Some(&field)))?,
            };
            tree.set("orderBy", order);
        }
        (_, 7..=10) => {
            let query = member(tree, "query");
            let text = reworded(u, query.get("text"))?;
            query.set("text", text);
        }
        (_, 11..=14) => filter(u, words, member(member(tree, "query"), "filter"))?,
        _ => member(tree, "query").set("@context", context(u)?),
    }
    Ok(())
}

/// The member of this name, which is added if need be. A tree that is no object is given back.
fn member<'a>(tree: &'a mut Tree, key: &str) -> &'a mut Tree {
    let Tree::Object(members) = tree else {
        return tree;
    };
    let at = members.iter().position(|(name, _)| name == key);
    let at = at.unwrap_or(members.len());
    if at == members.len() {
        members.push((key.to_owned(), Tree::object([])));
    }
    &mut members[at].1
}

/// Odd text, often beside the words that were there, so that it still finds something.
fn reworded(u: &mut Unstructured<'_>, old: Option<&Tree>) -> Result<Tree> {
    let old = match old {
        Some(Tree::Text(old)) => old.as_str(),
        _ => "a",
    };
    Ok(match u.int_in_range(0..=15)? {
        0 => (*u.choose(&["", " ", "\t\n"])?).into(),
        1 => format!("{old} ")
            .repeat(1 << u.int_in_range(3..=11)?)
            .into(),
        2 => old.to_uppercase().into(),
        3..=4 => format!("{old} {}", hostile::text(u)?).into(),
        5 => format!("{}{old}", hostile::text(u)?).into(),
        6 => hostile::value(u)?,
        7..=9 => format!("{old}{}", valid::mark(u)?).into(),
        10 => (valid::mark(u)?.to_string())
            .repeat(1 << u.int_in_range(0..=12)?)
            .into(),
        _ => hostile::string(u)?,
    })
}

/// Something in place of a small positive number.
fn count(u: &mut Unstructured<'_>) -> Result<Tree> {
    Ok(match u.int_in_range(0..=10)? {
        0..=1 => Tree::raw(u.choose(&[0, 0, -1, -100, 101, 1000, 100_000])?),
        2 => String::from_utf8_lossy(&hostile::number(u)?.bytes())
            .into_owned()
            .into(),
        3 => hostile::value(u)?,
        4..=5 => Tree::raw(u.arbitrary::<u64>()? >> u.int_in_range(0..=56)?),
        6 => Tree::raw(f64::from(u.int_in_range(1..=40)?) / 4.0),
        _ => hostile::number(u)?,
    })
}

fn path(u: &mut Unstructured<'_>, words: &Vocabulary) -> Result<String> {
    let key = &valid::term(u, words)?.key;
    Ok(match u.int_in_range(0..=5)? {
        0 => format!("{key}.{}", hostile::path(u)?),
        1 => format!("{}:{key}", u.choose(&["ard", "sea", "unbound", "_", ""])?),
        _ => hostile::path(u)?,
    })
}

fn filter(u: &mut Unstructured<'_>, words: &Vocabulary, filter: &mut Tree) -> Result<()> {
    let term = valid::term(u, words)?;
    let known = Tree::from(u.choose(&term.values).map_or("a", String::as_str));
    let many = 1 << u.int_in_range(3..=11)?;
    let values = match u.int_in_range(0..=11)? {
        0..=3 => {
            filter.set(&path(u, words)?, Tree::Array(vec![known]));
            return Ok(());
        }
        4 => {
            let keys = (0..many / 4).map(|number| format!("metadata.k{number}"));
            keys.for_each(|key| filter.set(&key, "a"));
            return Ok(());
        }
        5 => Tree::Array(Vec::new()),
        6 => Tree::Array(
            (0..many)
                .map(|number| format!("v{number}").into())
                .collect(),
        ),
        7 => Tree::Array(vec![known, hostile::value(u)?]),
        8 => hostile::value(u)?,
        9 => reworded(u, Some(&known))?,
        _ => Tree::Array(vec![reworded(u, Some(&known))?]),
    };
    filter.set(&term.key, values);
    Ok(())
}

fn facets(u: &mut Unstructured<'_>, words: &Vocabulary, result_type: &mut Tree) -> Result<()> {
    let Some(Tree::Array(facets)) = result_type.get_mut("facets") else {
        return Ok(());
    };
    let Some(facet) = facets.last_mut() else {
        return Ok(());
    };
    match u.int_in_range(0..=11)? {
        0..=3 => facet.set("field", path(u, words)?),
        4 => facet.set("field", hostile::value(u)?),
        5..=7 => facet.set("limit", count(u)?),
        8..=9 => facet.set("minCount", count(u)?),
        10 => *facets = vec![facet.clone(); *u.choose(&[0, 0, 2, 40, 600])?],
        _ => *facet = hostile::value(u)?,
    }
    Ok(())
}

/// No context names a document, since a registry might go and fetch it.
fn context(u: &mut Unstructured<'_>) -> Result<Tree> {
    let term = *u.choose(&["sea", "type", "tags", "ard", "@vocab", "@base", ""])?;
    let binding = |value: Tree| Tree::object([(term, value)]);
    Ok(match u.int_in_range(0..=6)? {
        0 => binding(format!("{term}:a").into()),
        1 => Tree::object([(term, "b:a".into()), ("b", format!("{term}:a").into())]),
        2 => binding(Tree::object([("@id", hostile::value(u)?)])),
        3 => Tree::Array(vec![Tree::Null, binding("https://sea.example/ns#".into())]),
        4 => hostile::value(u)?,
        _ => binding(hostile::value(u)?),
    })
}

/// A token that was issued for another request, a damaged one, or one in a common format.
fn token(u: &mut Unstructured<'_>, kind: Kind, words: &Vocabulary, tree: &mut Tree) -> Result<()> {
    let second_page = valid::second_page(u, kind, words)?;
    let issued = match second_page
        .as_ref()
        .and_then(|second_page| second_page.get("pageToken"))
    {
        Some(Tree::Text(token)) => token.clone(),
        _ => STANDARD.encode(r#"{"offset":1}"#),
    };
    let at = issued.floor_char_boundary(u.int_in_range(0..=issued.len())?);
    let (head, tail) = issued.split_at(at);
    let token: Tree = match u.int_in_range(0..=9)? {
        0..=2 => {
            tree.set("pageToken", issued);
            return Ok(());
        }
        3 => head.into(),
        4 => format!("{head}{}{tail}", hostile::text(u)?).into(),
        5 => STANDARD.encode(hostile::value(u)?.bytes()).into(),
        6 => hostile::value(u)?,
        7 => renumbered(u, "1")?.into(),
        _ => {
            let (inside, encode) = opened(&issued);
            encode(renumbered(u, &inside)?).into()
        }
    };
    // A registry that ties its tokens to a query looks inside them only if that query comes along.
    if let Some(second_page) = second_page.filter(|_| u.arbitrary().unwrap_or_default()) {
        *tree = second_page;
    }
    tree.set("pageToken", token);
    Ok(())
}

/// What a token holds, and how to make a token of such text again.
pub fn opened(token: &str) -> (String, fn(String) -> String) {
    let bare = token.trim_end_matches('=').replace('+', "-");
    let inside = URL_SAFE_NO_PAD.decode(bare.replace('/', "_")).ok();
    match inside.and_then(|bytes| String::from_utf8(bytes).ok()) {
        Some(inside) if token.ends_with('=') => (inside, |it| STANDARD.encode(it)),
        Some(inside) => (inside, |it| URL_SAFE_NO_PAD.encode(it)),
        None => (token.to_owned(), |it| it),
    }
}

/// The text with something else in place of one of its numbers.
fn renumbered(u: &mut Unstructured<'_>, text: &str) -> Result<String> {
    let numbers = text.split(|c: char| !c.is_ascii_digit());
    let numbers: Vec<&str> = numbers.filter(|digits| !digits.is_empty()).collect();
    let old = u.choose(&numbers).copied().unwrap_or_default();
    Ok(text.replacen(old, &String::from_utf8_lossy(&count(u)?.bytes()), 1))
}

/// A List filter that is cut short, nested, very long, or odd in one of its parts.
fn expression(u: &mut Unstructured<'_>, old: Option<&Tree>) -> Result<Tree> {
    let plain = match old {
        Some(Tree::Text(old)) => old.as_str(),
        _ => "type = 'a'",
    };
    let field = u.choose(&LIST_FIELDS)?;
    let many = 1 << u.int_in_range(0..=9)?;
    let text = match u.int_in_range(0..=9)? {
        0 => {
            let kept = u.int_in_range(0..=plain.len())?;
            plain.chars().take(kept).collect()
        }
        1 => format!("{}{plain}{}", "(".repeat(many), ")".repeat(many)),
        2 => vec![plain; many].join(u.choose(&[" AND ", " OR ", " NOT ", " "])?),
        3 => format!("{} = 'a'", hostile::path(u)?),
        4 => {
            let operator = u.choose(&["!=", "<", ">=", ":", "==", "IN", ""])?;
            let value = hostile::value(u)?.bytes();
            format!("{field} {operator} {}", String::from_utf8_lossy(&value))
        }
        5 => {
            let year = u.choose(&["0000", "0001", "2026", "9999", "99999"])?;
            let (month, day) = (u.int_in_range(0..=13)?, u.int_in_range(28..=32)?);
            let time = u.choose(&["", "T24:00:00Z", "T23:59:60-23:59", "T00:00:00"])?;
            let field = u.choose(&["updatedAfter", "createdAfter"])?;
            format!("{field} > '{year}-{month:02}-{day}{time}'")
        }
        6..=7 => format!("{field} = '{}'", hostile::text(u)?),
        _ => return reworded(u, old),
    };
    Ok(text.into())
}
