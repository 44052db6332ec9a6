//! The value of an entry's `@context` (ARD 0.91 §4.1).
//!
//! A valid one only adds to the base context, and names no remote context but that one (A21).

use arbitrary::Result;

use super::generator::{self, Fault, Generator, Type};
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

const FAULTS: &[Fault<Tree>] = &[(req!("jsonld.context-shape"), |d, context| {
    *context = d.not(&[Type::Text, Type::Array, Type::Object]);
})];

pub fn rules() -> Vec<Req> {
    generator::rules(FAULTS)
}

/// A context that is valid unless `broken` is one of [`rules`], and the prefixes that it binds.
pub fn make(d: &mut Generator, broken: Option<Req>) -> (Tree, Vec<&'static str>) {
    let mut prefixes = Vec::new();
    let mut context = match d.between(0, 3) {
        0 => BASE_URL.into(),
        1 => definitions(d, &mut prefixes),
        form => {
            let mut layers = d.several(0, 3, |d| definitions(d, &mut prefixes));
            if form == 2 || layers.is_empty() {
                layers.insert(0, BASE_URL.into());
            }
            Tree::Array(layers)
        }
    };
    if d.inflict(FAULTS, broken, &mut context) {
        prefixes.clear();
    }
    (context, prefixes)
}

fn definitions(d: &mut Generator, prefixes: &mut Vec<&'static str>) -> Tree {
    let mut object = Tree::Object(Vec::new());
    d.maybe(&mut object, "@version", |_| Tree::raw("1.1"));
    for _ in 0..d.between(0, 3) {
        let prefix = d.word();
        object.set(prefix, Tree::Text(namespace(d)));
        prefixes.push(prefix);
    }
    for _ in 0..d.between(0, 2) {
        let start = match prefixes.last() {
            Some(prefix) if d.one_in(2) => format!("{prefix}:"),
            _ => namespace(d),
        };
        let iri = Tree::Text(start + d.word());
        let (keyword, value) = d.pick(&[
            ("@type", "@id"),
            ("@type", "@json"),
            ("@container", "@set"),
            ("@container", "@list"),
            ("@language", "en-GB"),
        ]);
        let definition = match d.one_in(2) {
            true => Tree::object([("@id", iri), (keyword, value.into())]),
            false => iri,
        };
        object.set(&format!("{}Term", d.word()), definition);
    }
    d.reorder(&mut object);
    object
}

fn namespace(d: &mut Generator) -> String {
    let end = d.pick(&["ns#", "terms/", "", "v1/ns#"]);
    format!("https://{}/{end}", urn::domain(d))
}

pub fn hostile(d: &mut Generator) -> Result<Tree> {
    let odd = match d.between(0, 4) {
        0 | 1 => tangle(d, 2)?,
        2 => chain(d),
        3 => (0..d.between(2, 200)).fold(tangle(d, 0)?, |inner, _| {
            let scoped = Tree::object([("@id", "ard:scoped".into()), ("@context", inner)]);
            Tree::object([("scoped", scoped)])
        }),
        _ => {
            let mut context = make(d, None).0;
            hostile::spoil(d.u, &mut context)?;
            context
        }
    };
    if !d.one_in(3) {
        return Ok(odd);
    }
    let others = d.several(1, 3, |d| match d.between(0, 2) {
        0 => Tree::Null,
        1 => Tree::Text(namespace(d)),
        _ => make(d, None).0,
    });
    Ok(d.among(odd, others))
}

/// Terms that are each defined through the next. The last may lead back to the first.
fn chain(d: &mut Generator) -> Tree {
    let length = d.pick(&[1, 2, 3, 40, 2000]);
    let ring = length + d.between(0, 1);
    let suffix = d.pick(&["", ":", ":a/"]);
    let link = |n: usize| Tree::Text(format!("t{}{suffix}", (n + 1) % ring));
    Tree::Object((0..length).map(|n| (format!("t{n}"), link(n))).collect())
}

/// Keywords and terms in places where they may not belong.
fn tangle(d: &mut Generator, depth: usize) -> Result<Tree> {
    let mut members = Vec::new();
    for _ in 0..d.between(1, 4) {
        let key = name(d)?;
        let value = match d.between(0, 5) {
            0 => d.value(1),
            1 => hostile::value(d.u)?,
            2 | 3 if depth > 0 => tangle(d, depth - 1)?,
            _ => Tree::Text(name(d)?),
        };
        members.push((key, value));
    }
    Ok(Tree::Object(members))
}

fn name(d: &mut Generator) -> Result<String> {
    Ok(match d.between(0, 7) {
        0..=2 => d.pick(&KEYWORDS).to_owned(),
        3 => d.pick(&TAKEN).to_owned(),
        4 => d.word().to_owned(),
        5 => format!("{}:{}", d.word(), d.word()),
        6 => namespace(d),
        _ => hostile::text(d.u)?,
    })
}
