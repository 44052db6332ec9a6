//! Manifest files (ARD 0.91 §5.1).

use std::collections::HashSet;

use arbitrary::Result;

use super::generator::{self, Generator, Mutation, Type, mutations};
use super::tree::Tree;
use super::{entry, hostile, trust, urn};
use crate::catalogue::{Edition, Req};
use crate::rules::entry::CATALOG_TYPE;

/// Near misses that RFC 8259 refuses and a lenient reader takes.
const NOT_JSON: &[&[&[u8]]] = &[
    &[
        b"NaN",
        b"Infinity",
        b"-Infinity",
        b"undefined",
        b"True",
        b"",
    ],
    &[b"01", b"+1", b".5", b"1.", b"1e", b"0x10", b"1_000", b"-"],
    &[b"[1,]", b"[,1]", b"[1 2]", b"{\"a\":1,}", b"{a:1}", b"[1}"],
    &[b"1/**/", b"1//\n", b"1#\n", b"\x0c1", b"\xc2\xa01"],
    &[b"'a'", b"\"\t\"", b"\"\n\"", b"\"\0\""],
    &[br#""\x41""#, br#""\u12""#, br#""\'""#, br#""\U00000041""#],
    &[b"\"\xe9\"", b"\"\xc0\xaf\"", b"\"\xed\xa0\x80\""],
];

const MUTATIONS: &[Mutation<Tree>] = mutations! {
    "manifest.json": |g, root| {
        // It goes in an unknown member, so that a lenient reader has no other reason to refuse.
        let (mut entry, class) = (entry::make(g, None), g.pick(NOT_JSON));
        entry.set("x-note", Tree::Raw(g.pick(class).into()));
        root.set("entries", Tree::Array(vec![entry]));
    };
    "manifest.json": |g, root| {
        let mut bytes = root.bytes();
        match g.between(0, 2) {
            0 => bytes.truncate(g.between(0, bytes.len() - 1)),
            1 => bytes.extend(g.pick(&["}", ",", ";", "\0", "\n{}", " null"]).bytes()),
            _ => {
                let text = String::from_utf8_lossy(&bytes);
                bytes = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            }
        }
        *root = Tree::Raw(bytes);
    };
    "manifest.root-object": |g, root| {
        *root = match (g.between(0, 2), root.get("entries")) {
            (0, Some(entries)) => entries.clone(),
            (1, _) => Tree::Array(vec![root.clone()]),
            _ => g.not(&[Type::Object]),
        };
    };
    "manifest.entries-required": |g, root| g.break_required(root, "entries", Type::Array);
    "manifest.entries-are-objects": |g, root| {
        if let Some(Tree::Array(entries)) = root.get_mut("entries") {
            entries.insert(g.between(0, entries.len()), g.not(&[Type::Object]));
        }
    };
    "manifest.spec-version-required": |g, root| g.break_required(root, "specVersion", Type::Text);
    "manifest.no-collections": |g, root| {
        let collection = |g: &mut Generator| {
            let url = g.address("harbour.example");
            Tree::object([("displayName", g.text()), ("url", url)])
        };
        root.set("collections", Tree::Array(g.several(0, 2, collection)));
    };
    "manifest.host-display-name": |g, root| g.mistype(root, "host", Type::Object);
    "manifest.host-display-name": |g, root| {
        let mut host = host(g);
        g.break_required(&mut host, "displayName", Type::Text);
        root.set("host", host);
    };
    "manifest.host-member-types": |g, root| {
        let key = g.pick(&["identifier", "documentationUrl", "logoUrl"]);
        let mut host = host(g);
        g.mistype(&mut host, key, Type::Text);
        root.set("host", host);
    };
};

/// Its own requirements, and those of an entry.
pub fn rules() -> Vec<Req> {
    [generator::rules(MUTATIONS), entry::rules()].concat()
}

/// A manifest that is valid, unless `broken` is one of [`rules`].
pub fn make(g: &mut Generator, broken: Option<Req>) -> Tree {
    let faulty = broken.filter(|rule| entry::rules().contains(rule));
    let faulty = faulty.map(|rule| entry::make(g, Some(rule)));
    let mut root = catalog(g, faulty, 2);
    g.mutate(MUTATIONS, broken, &mut root);
    g.respell(&mut root);
    root
}

/// A manifest of these entries, with only the members that `edition` requires.
pub fn holding(entries: Vec<Tree>, edition: Edition) -> Tree {
    let version = (!edition.traits().open_objects).then(|| ("specVersion", "1.0".into()));
    let entries = ("entries", Tree::Array(entries));
    Tree::object(version.into_iter().chain([entries]))
}

/// Valid entries together with `special`, with at most `depth` levels of catalogs in them.
fn catalog(g: &mut Generator, special: Option<Tree>, depth: usize) -> Tree {
    let mut entries = Vec::from_iter(special);
    for _ in 0..g.pick(&[1, 0, 1, 2, 3]) {
        entries.push(match depth > 0 && g.one_in(8) {
            true => {
                let inner = catalog(g, None, depth - 1);
                nesting(entry::make(g, None), inner)
            }
            false => entry::make(g, None),
        });
    }
    let mut seen = HashSet::new();
    entries.retain(|entry| match entry.get("identifier") {
        Some(Tree::Text(identifier)) => seen.insert(identifier.to_ascii_lowercase()),
        _ => true,
    });
    let turn = g.between(0, entries.len());
    entries.rotate_right(turn);

    let mut root = holding(entries, g.edition);
    g.maybe(&mut root, "host", host);
    if g.edition.traits().open_objects {
        g.maybe(&mut root, "specVersion", |_| "1.0".into());
        // In these editions, the root members that 0.9 defines may have any value.
        let key = g.pick(&["specVersion", "host", "collections"]);
        if g.one_in(8) {
            root.set(key, g.value(2));
        }
        g.extend(&mut root);
    }
    g.reorder(&mut root);
    root
}

fn nesting(mut entry: Tree, catalog: Tree) -> Tree {
    entry.remove("url");
    entry.set("type", CATALOG_TYPE);
    entry.set("data", catalog);
    entry
}

fn host(g: &mut Generator) -> Tree {
    let domain = urn::domain(g);
    let mut host = Tree::object([("displayName", g.text())]);
    let identifier = format!("did:web:{domain}");
    g.maybe(&mut host, "identifier", |_| identifier.into());
    g.maybe(&mut host, "documentationUrl", |g| g.address(&domain));
    g.maybe(&mut host, "logoUrl", |g| g.address(&domain));
    g.maybe(&mut host, "trustManifest", |g| {
        trust::make(g, &domain, None)
    });
    host
}

pub fn hostile(g: &mut Generator) -> Result<Tree> {
    let edition = g.edition;
    Ok(match g.between(0, 15) {
        0..=9 => {
            let odd = entry::hostile(g)?;
            catalog(g, Some(odd), 0)
        }
        10..=12 => {
            let mut root = make(g, None);
            hostile::spoil(g.u, &mut root)?;
            root
        }
        13 => holding(vec![entry::make(g, None); g.between(2, 200)], edition),
        14 => {
            let (levels, entry) = (g.between(3, 60), entry::make(g, None));
            (0..levels).fold(holding(Vec::new(), edition), |inner, _| {
                holding(vec![nesting(entry.clone(), inner)], edition)
            })
        }
        _ => {
            let lead = g.pick(&["\u{feff}", "\u{feff}\u{feff}", "\r\n", "\u{2028}"]);
            Tree::Raw([lead.as_bytes(), &make(g, None).bytes()].concat())
        }
    })
}
