//! The value of an entry's `@context` (ARD 0.91 §4.1).
//!
//! A valid one only adds to the base context, and names no remote context but that one (A21).

use arbitrary::Result;

use super::generator::{self, Generator, Mutation, Type};
use super::tree::Tree;
use super::{hostile, urn};
use crate::catalogue::{Req, req};
use crate::rules::context::BASE_URL;

const KEYWORDS: [&str; 16] = [
    "@id",
    "@type",
    "@base",
    "@container",
    "@context",
    "@direction",
    "@import",
    "@index",
    "@language",
    "@nest",
    "@prefix",
    "@propagate",
    "@protected",
    "@reverse",
    "@version",
    "@vocab",
];
/// Names that already mean something, or that look as if they did.
const TAKEN: [&str; 10] = [
    "ard",
    "id",
    "type",
    "identifier",
    "url",
    "ard:url",
    "https",
    "_",
    "_:b",
    "",
];

const MUTATIONS: &[Mutation<Tree>] = &[(req!("jsonld.context-shape"), |g, context| {
    *context = g.not(&[Type::Text, Type::Array, Type::Object]);
})];

pub fn rules() -> Vec<Req> {
    generator::rules(MUTATIONS)
}

/// A context that is valid unless `broken` is one of [`rules`], and the prefixes that it binds.
pub fn make(g: &mut Generator, broken: Option<Req>) -> (Tree, Vec<&'static str>) {
    let mut prefixes = Vec::new();
    let mut context = match g.between(0, 3) {
        0 => BASE_URL.into(),
        1 => definitions(g, &mut prefixes),
        form => {
            let mut layers = g.several(0, 3, |g| definitions(g, &mut prefixes));
            if form == 2 || layers.is_empty() {
                layers.insert(0, BASE_URL.into());
            }
            Tree::Array(layers)
        }
    };
    if g.mutate(MUTATIONS, broken, &mut context) {
        prefixes.clear();
    }
    (context, prefixes)
}

fn definitions(g: &mut Generator, prefixes: &mut Vec<&'static str>) -> Tree {
    let mut object = Tree::Object(Vec::new());
    g.maybe(&mut object, "@version", |_| Tree::raw("1.1"));
    for _ in 0..g.between(0, 3) {
        let prefix = g.word();
        object.set(prefix, namespace(g));
        prefixes.push(prefix);
    }
    for _ in 0..g.between(0, 2) {
        let start = match prefixes.last() {
            Some(prefix) if g.one_in(2) => format!("{prefix}:"),
            _ => namespace(g),
        };
        let iri = Tree::Text(start + g.word());
        let (keyword, value) = g.pick(&[
            ("@type", "@id"),
            ("@type", "@json"),
            ("@container", "@set"),
            ("@container", "@list"),
            ("@language", "en-GB"),
        ]);
        let definition = match g.one_in(2) {
            true => Tree::object([("@id", iri), (keyword, value.into())]),
            false => iri,
        };
        object.set(&format!("{}Term", g.word()), definition);
    }
    g.reorder(&mut object);
    object
}

fn namespace(g: &mut Generator) -> String {
    let end = g.pick(&["ns#", "terms/", "", "v1/ns#"]);
    format!("https://{}/{end}", urn::domain(g))
}

pub fn hostile(g: &mut Generator) -> Result<Tree> {
    let odd = match g.between(0, 4) {
        0 | 1 => misplaced(g, 2)?,
        2 => chain(g),
        3 => (0..g.between(2, 200)).fold(misplaced(g, 0)?, |inner, _| {
            let scoped = Tree::object([("@id", "ard:scoped".into()), ("@context", inner)]);
            Tree::object([("scoped", scoped)])
        }),
        _ => {
            let mut context = make(g, None).0;
            hostile::spoil(g.u, &mut context)?;
            context
        }
    };
    if !g.one_in(3) {
        return Ok(odd);
    }
    let others = g.several(1, 3, |g| match g.between(0, 2) {
        0 => Tree::Null,
        1 => Tree::Text(namespace(g)),
        _ => make(g, None).0,
    });
    Ok(g.among(odd, others))
}

/// Terms that are each defined through the next. The last may lead back to the first.
fn chain(g: &mut Generator) -> Tree {
    let length = g.pick(&[1, 2, 3, 40, 2000]);
    let ring = length + g.between(0, 1);
    let suffix = g.pick(&["", ":", ":a/"]);
    let link = |n: usize| Tree::Text(format!("t{}{suffix}", (n + 1) % ring));
    Tree::Object((0..length).map(|n| (format!("t{n}"), link(n))).collect())
}

/// Keywords and terms in places where they may not belong.
fn misplaced(g: &mut Generator, depth: usize) -> Result<Tree> {
    let mut members = Vec::new();
    for _ in 0..g.between(1, 4) {
        let key = name(g)?;
        let value = match g.between(0, 5) {
            0 => g.value(1),
            1 => hostile::value(g.u)?,
            2 | 3 if depth > 0 => misplaced(g, depth - 1)?,
            _ => Tree::Text(name(g)?),
        };
        members.push((key, value));
    }
    Ok(Tree::Object(members))
}

fn name(g: &mut Generator) -> Result<String> {
    Ok(match g.between(0, 7) {
        0..=2 => g.pick(&KEYWORDS).to_owned(),
        3 => g.pick(&TAKEN).to_owned(),
        4 => g.word().to_owned(),
        5 => format!("{}:{}", g.word(), g.word()),
        6 => namespace(g),
        _ => hostile::text(g.u)?,
    })
}
