//! Manifest files (ARD 0.91 §5.1).

use std::collections::HashSet;

use arbitrary::Result;

use super::generator::{self, Fault, Generator, Type};
use super::tree::Tree;
use super::{entry, hostile, trust, urn};
use crate::catalogue::{Edition, Req, req};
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

const FAULTS: &[Fault<Tree>] = &[
    (req!("manifest.json"), |d, root| {
        // In a member of no meaning, so that a reader that takes it has no other cause to refuse.
        let (mut entry, class) = (entry::make(d, None), d.pick(NOT_JSON));
        entry.set("x-note", Tree::Raw(d.pick(class).into()));
        root.set("entries", Tree::Array(vec![entry]));
    }),
    (req!("manifest.json"), |d, root| {
        let mut bytes = root.bytes();
        match d.between(0, 2) {
            0 => bytes.truncate(d.between(0, bytes.len() - 1)),
            1 => bytes.extend(d.pick(&["}", ",", ";", "\0", "\n{}", " null"]).bytes()),
            _ => {
                let text = String::from_utf8_lossy(&bytes);
                bytes = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            }
        }
        *root = Tree::Raw(bytes);
    }),
    (req!("manifest.root-object"), |d, root| {
        *root = match (d.between(0, 2), root.get("entries")) {
            (0, Some(entries)) => entries.clone(),
            (1, _) => Tree::Array(vec![root.clone()]),
            _ => d.not(&[Type::Object]),
        };
    }),
    (req!("manifest.entries-required"), |d, root| {
        d.withhold(root, "entries", Type::Array);
    }),
    (req!("manifest.entries-are-objects"), |d, root| {
        if let Some(Tree::Array(entries)) = root.get_mut("entries") {
            entries.insert(d.between(0, entries.len()), d.not(&[Type::Object]));
        }
    }),
    (req!("manifest.spec-version-required"), |d, root| {
        d.withhold(root, "specVersion", Type::Text);
    }),
    (req!("manifest.no-collections"), |d, root| {
        let collection = |d: &mut Generator| {
            let url = d.address("harbour.example");
            Tree::object([("displayName", d.text()), ("url", url)])
        };
        root.set("collections", Tree::Array(d.several(0, 2, collection)));
    }),
    (req!("manifest.host-display-name"), |d, root| {
        d.mistype(root, "host", Type::Object);
    }),
    (req!("manifest.host-display-name"), |d, root| {
        let mut host = host(d);
        d.withhold(&mut host, "displayName", Type::Text);
        root.set("host", host);
    }),
    (req!("manifest.host-member-types"), |d, root| {
        let key = d.pick(&["identifier", "documentationUrl", "logoUrl"]);
        let mut host = host(d);
        d.mistype(&mut host, key, Type::Text);
        root.set("host", host);
    }),
];

/// Its own requirements, and those of an entry.
pub fn rules() -> Vec<Req> {
    [generator::rules(FAULTS), entry::rules()].concat()
}

/// A manifest that is valid, unless `broken` is one of [`rules`].
pub fn make(d: &mut Generator, broken: Option<Req>) -> Tree {
    let faulty = broken.filter(|rule| entry::rules().contains(rule));
    let faulty = faulty.map(|rule| entry::make(d, Some(rule)));
    let mut root = catalog(d, faulty, 2);
    d.inflict(FAULTS, broken, &mut root);
    d.respell(&mut root);
    root
}

/// The least that is a manifest in `edition`.
pub fn holding(entries: Vec<Tree>, edition: Edition) -> Tree {
    let version = (!edition.traits().open_objects).then(|| ("specVersion", "1.0".into()));
    let entries = ("entries", Tree::Array(entries));
    Tree::object(version.into_iter().chain([entries]))
}

/// Valid entries round `special`, with at most `depth` levels of catalogs in them.
fn catalog(d: &mut Generator, special: Option<Tree>, depth: usize) -> Tree {
    let mut entries = Vec::from_iter(special);
    for _ in 0..d.pick(&[1, 0, 1, 2, 3]) {
        entries.push(match depth > 0 && d.one_in(8) {
            true => {
                let inner = catalog(d, None, depth - 1);
                nesting(entry::make(d, None), inner)
            }
            false => entry::make(d, None),
        });
    }
    let mut seen = HashSet::new();
    entries.retain(|entry| match entry.get("identifier") {
        Some(Tree::Text(identifier)) => seen.insert(identifier.to_ascii_lowercase()),
        _ => true,
    });
    let turn = d.between(0, entries.len());
    entries.rotate_right(turn);

    let mut root = holding(entries, d.edition);
    d.maybe(&mut root, "host", host);
    if d.edition.traits().open_objects {
        d.maybe(&mut root, "specVersion", |_| "1.0".into());
        // What 0.9 defined at the root is now as free as any other member.
        let key = d.pick(&["specVersion", "host", "collections"]);
        if d.one_in(8) {
            root.set(key, d.value(2));
        }
        d.extend(&mut root);
    }
    d.reorder(&mut root);
    root
}

fn nesting(mut entry: Tree, catalog: Tree) -> Tree {
    entry.remove("url");
    entry.set("type", CATALOG_TYPE);
    entry.set("data", catalog);
    entry
}

fn host(d: &mut Generator) -> Tree {
    let domain = urn::domain(d);
    let mut host = Tree::object([("displayName", d.text())]);
    let identifier = format!("did:web:{domain}");
    d.maybe(&mut host, "identifier", |_| identifier.into());
    d.maybe(&mut host, "documentationUrl", |d| d.address(&domain));
    d.maybe(&mut host, "logoUrl", |d| d.address(&domain));
    d.maybe(&mut host, "trustManifest", |d| {
        trust::make(d, &domain, None)
    });
    host
}

pub fn hostile(d: &mut Generator) -> Result<Tree> {
    let edition = d.edition;
    Ok(match d.between(0, 15) {
        0..=9 => {
            let odd = entry::hostile(d)?;
            catalog(d, Some(odd), 0)
        }
        10..=12 => {
            let mut root = make(d, None);
            hostile::spoil(d.u, &mut root)?;
            root
        }
        13 => holding(vec![entry::make(d, None); d.between(2, 200)], edition),
        14 => {
            let (levels, entry) = (d.between(3, 60), entry::make(d, None));
            (0..levels).fold(holding(Vec::new(), edition), |inner, _| {
                holding(vec![nesting(entry.clone(), inner)], edition)
            })
        }
        _ => {
            let lead = d.pick(&["\u{feff}", "\u{feff}\u{feff}", "\r\n", "\u{2028}"]);
            Tree::Raw([lead.as_bytes(), &make(d, None).bytes()].concat())
        }
    })
}
