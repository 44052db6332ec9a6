//! Finds what carries a signature in a catalog, at any depth and without building the catalog.

use std::collections::{BTreeMap, BTreeSet};

use crate::rules::entry::{CATALOG_TYPE, is_type};
use crate::rules::json::{self, Splitter, child};
use crate::rules::manifest::locate;
use crate::rules::trust::may_be_signed;

/// Each catalog adds three levels, and a deeper document is reported as unread.
const MAX_NESTING: usize = json::MAX_DEPTH / 3;
/// A longer identifier or type is no real one, and is not copied.
const MAX_NAME: usize = 1 << 16;

/// The kinds of object that can carry a signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Entry,
    Host,
    /// The root of a manifest or of a nested catalog.
    Catalog,
}

/// The signed objects of a document, by pointer.
pub type Holders = BTreeMap<String, Holder>;

/// The JSON text of a file.
pub fn document(bytes: &[u8]) -> &str {
    json::trim(str::from_utf8(json::without_bom(bytes)).unwrap_or_default())
}

/// Finds what is signed in a manifest. It stops after `most` objects, or a few more.
pub fn in_manifest(document: &str, most: usize) -> Holders {
    let found = Holders::new();
    let mut search = Search { found, most };
    search.catalog(document, "", 0);
    search.found
}

/// Finds what is signed among a script's `entries`, what they nest, and any catalog that lists them.
///
/// `None` if one that may be signed is not there, because its pointer was too long to keep whole.
pub fn in_script(script: &str, entries: &[&str]) -> Option<Holders> {
    let (found, most) = (Holders::new(), usize::MAX);
    if !may_be_signed(script) {
        return Some(found);
    }
    let mut search = Search { found, most };
    for (index, text) in locate::texts(script, entries.iter().copied()) {
        if !text.ends_with('}') {
            return None;
        }
        search.entry(text, entries[index], 0);
    }
    let lists = entries.iter().filter_map(|it| it.rsplit_once('/'));
    let catalogs = lists.filter_map(|(list, _)| list.strip_suffix("/entries"));
    let catalogs = Vec::from_iter(BTreeSet::from_iter(catalogs));
    for (index, text) in locate::texts(script, catalogs.iter().copied()) {
        search.root(text, catalogs[index]);
    }
    Some(search.found)
}

pub fn identifier(entry: &str) -> Option<String> {
    name(members(entry, ["/identifier"])[0])
}

fn name(text: &str) -> Option<String> {
    (text.starts_with('"') && text.len() <= MAX_NAME).then(|| json::string(text))
}

/// The text at each pointer, or an empty one. Of a repeated member, the last, as in a parsed value.
pub(super) fn members<'a, const N: usize>(object: &'a str, pointers: [&str; N]) -> [&'a str; N] {
    let mut texts = [""; N];
    for (index, text) in locate::texts(object, pointers.into_iter()) {
        // For a member that is missing, it gives the start of the object.
        if text.as_ptr() != object.as_ptr() {
            texts[index] = text;
        }
    }
    texts
}

fn has_signature(object: &str) -> bool {
    may_be_signed(object) && !matches!(members(object, ["/signature"]), ["" | "null"])
}

fn has_signed_manifest(holder: &str) -> bool {
    let [single, plural] = members(holder, ["/trustManifest", "/trustManifests"]);
    has_signature(single) || Splitter::new(plural).elements().any(has_signature)
}

struct Search {
    found: Holders,
    most: usize,
}

impl Search {
    fn catalog(&mut self, text: &str, pointer: &str, nesting: usize) {
        if nesting > MAX_NESTING || !may_be_signed(text) {
            return;
        }
        let (entries, list) = (self.root(text, pointer), child(pointer, "entries"));
        for (index, text) in Splitter::new(entries).elements().enumerate() {
            if self.found.len() >= self.most {
                return;
            }
            if may_be_signed(text) {
                self.entry(text, &child(&list, index), nesting);
            }
        }
    }

    /// Gives the text of the catalog's entries.
    fn root<'a>(&mut self, text: &'a str, pointer: &str) -> &'a str {
        let [signature, host, entries] = members(text, ["/signature", "/host", "/entries"]);
        if !matches!(signature, "" | "null") {
            self.found.insert(pointer.to_owned(), Holder::Catalog);
        }
        if has_signed_manifest(host) {
            self.found.insert(child(pointer, "host"), Holder::Host);
        }
        entries
    }

    fn entry(&mut self, text: &str, pointer: &str, nesting: usize) {
        if has_signed_manifest(text) {
            self.found.insert(pointer.to_owned(), Holder::Entry);
        }
        let [kind, data] = members(text, ["/type", "/data"]);
        if name(kind).is_some_and(|kind| is_type(&kind, CATALOG_TYPE)) {
            self.catalog(data, &child(pointer, "data"), nesting + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Holder::{Catalog, Entry, Host};
    use super::*;

    #[test]
    fn signatures_are_found_on_roots_hosts_and_entries_but_not_in_other_data() {
        let signed = json!({"trustManifest": {"signature": "x"}});
        let inner = json!({"signature": {}, "host": signed, "entries": [{}, signed]});
        let text = json!({"signature": null, "host": {"trustManifest": {}}, "entries": [
            {"trustManifests": [{}, {"signature": 1}]},
            {"type": CATALOG_TYPE, "data": inner},
            {"type": "application/json", "data": inner},
        ]});
        let text = text.to_string().replace("signature", r"\u0073ignature");
        let expected = [
            ("/entries/0", Entry),
            ("/entries/1/data", Catalog),
            ("/entries/1/data/entries/1", Entry),
            ("/entries/1/data/host", Host),
        ];
        let expected = Holders::from(expected.map(|(at, it)| (at.to_owned(), it)));
        assert_eq!(in_manifest(&text, 5), expected);
        assert_eq!(in_manifest(&text, 1).len(), 1);
        let listed = in_script(&inner.to_string(), &["/entries/1"]).unwrap();
        assert_eq!(in_script(&inner.to_string(), &["/entr…"]), None);
        assert_eq!(Vec::from_iter(listed.keys()), ["", "/entries/1", "/host"]);
    }
}
