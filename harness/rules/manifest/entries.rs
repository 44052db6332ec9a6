//! A list of entries: each one, the catalogs nested in them (A18), and repeated identifiers (A06).

use std::collections::{HashMap, HashSet};
use std::{panic, thread};

use serde_json::Value;

use super::{Summary, root, syntax};
use crate::record::{Breach, Judgement, quote};
use crate::rules::entry;
use crate::rules::json::{self, JsonError, child};
use crate::spec::{Severity, req};

/// How many catalogs may lie inside each other below the manifest.
const MAX_NESTING: usize = 4;
/// Fewer entries than this are not worth a thread.
const MIN_CHUNK: usize = 1000;

/// What tells one entry from another.
struct Name {
    index: usize,
    identifier: String,
    version: Option<String>,
}

/// The outcome of a run of neighbouring entries.
struct Part<'a> {
    file: &'a str,
    j: Judgement,
    names: Vec<Name>,
    nested_urls: Vec<String>,
    signed: Vec<String>,
}

/// Judges the manifest's own entries.
pub fn judge(entries: &[&str], file: &str, j: &mut Judgement) -> Result<Summary, JsonError> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let size = entries.len().div_ceil(cores).max(MIN_CHUNK);
    let mut whole = Part::new(file, j.fork());
    let blank = &*j;
    let run = move |(first, chunk)| Part::new(file, blank.fork()).read(first, chunk);
    let parts: Vec<_> = thread::scope(|scope| {
        let mut chunks = (0..).step_by(size).zip(entries.chunks(size));
        let ours = chunks.next();
        let threads: Vec<_> = chunks
            .map(|chunk| scope.spawn(move || run(chunk)))
            .collect();
        let joined = threads.into_iter().map(|thread| {
            thread
                .join()
                .unwrap_or_else(|cause| panic::resume_unwind(cause))
        });
        ours.map(run).into_iter().chain(joined).collect()
    });
    for part in parts {
        let part = part?;
        whole.j.merge(part.j);
        whole.names.extend(part.names);
        whole.nested_urls.extend(part.nested_urls);
        whole.signed.extend(part.signed);
    }
    j.merge(whole.j);
    judge_names(&whole.names, "/entries", j);
    Ok(Summary {
        entries: entries.len(),
        nested_urls: whole.nested_urls,
        signed: whole.signed,
    })
}

impl<'a> Part<'a> {
    fn new(file: &'a str, j: Judgement) -> Self {
        Self {
            file,
            j,
            names: Vec::new(),
            nested_urls: Vec::new(),
            signed: Vec::new(),
        }
    }

    fn read(mut self, first: usize, chunk: &[&str]) -> Result<Self, JsonError> {
        for (index, raw) in (first..).zip(chunk) {
            let (pointer, mut duplicates) = (format!("/entries/{index}"), Vec::new());
            let entry = json::read(raw, &pointer, &mut duplicates)?;
            syntax::judge_duplicates(duplicates, &mut self.j);
            entry::judge(&entry, &pointer, &mut self.j);
            if entry.get("trustManifests").is_some() && entry.get("trustManifest").is_none() {
                self.j.breach(root::looks_like_ai_catalog(
                    child(&pointer, "trustManifests"),
                    "the entry has `trustManifests`",
                ));
            }
            self.descend(&entry, &pointer, 1);
            self.names.extend(name((index, &entry)));
        }
        Ok(self)
    }

    /// Notes a signed entry, and follows one that is itself a catalog, at `level` below the manifest.
    fn descend(&mut self, entry: &Value, pointer: &str, level: usize) {
        if is_signed(entry) {
            self.signed.push(pointer.to_owned());
        }
        if !entry["type"]
            .as_str()
            .is_some_and(|text| entry::is_type(text, entry::CATALOG_TYPE))
        {
            return;
        }
        let (valid, finite) = (
            req!("manifest.nested-valid"),
            req!("manifest.nested-finite"),
        );
        match entry["url"].as_str() {
            Some(url) if url == self.file => self.j.breach(
                Breach::new(
                    finite,
                    child(pointer, "url"),
                    format!("{} is this manifest itself", quote(url)),
                )
                .hint("Remove the entry: a crawler that follows it goes round in a circle."),
            ),
            Some(url) => self.nested_urls.push(url.to_owned()),
            None => {}
        }
        let Some(catalog) = entry.get("data").filter(|data| data.is_object()) else {
            return;
        };
        let pointer = &child(pointer, "data");
        self.j.saw(finite);
        if level > MAX_NESTING {
            return self.j.breach(
                Breach::new(
                    finite,
                    pointer,
                    format!("this catalog is nested {level} levels deep"),
                )
                .hint("Flatten it to four levels at most: consumers may stop there."),
            );
        }
        // The findings that we keep are capped, so only a second look shows whether it would fail.
        let mut alone = Judgement::new(self.j.edition());
        judge_catalog(catalog, pointer, &mut alone);
        self.j.saw(valid);
        if alone.worst() == Severity::Fail {
            self.j.breach(
                Breach::new(valid, pointer, "the nested catalog is not a valid manifest")
                    .hint("Correct the findings inside it. They only warn because it is nested."),
            );
        }
        let mut nested = self.j.fork().under("nested");
        judge_catalog(catalog, pointer, &mut nested);
        self.j.merge(nested);
        for (index, entry) in listed(catalog) {
            self.descend(entry, &format!("{pointer}/entries/{index}"), level + 1);
        }
    }
}

fn is_signed(entry: &Value) -> bool {
    let plural = entry["trustManifests"].as_array().into_iter().flatten();
    let mut manifests = plural.chain(entry.get("trustManifest"));
    manifests.any(|manifest| !manifest["signature"].is_null())
}

fn listed(catalog: &Value) -> impl Iterator<Item = (usize, &Value)> {
    catalog["entries"]
        .as_array()
        .into_iter()
        .flatten()
        .enumerate()
}

fn judge_catalog(catalog: &Value, pointer: &str, j: &mut Judgement) {
    root::judge(catalog, pointer, j);
    let list = child(pointer, "entries");
    for (index, entry) in listed(catalog) {
        entry::judge(entry, &child(&list, index), j);
    }
    judge_names(
        &listed(catalog).filter_map(name).collect::<Vec<_>>(),
        &list,
        j,
    );
}

fn name((index, entry): (usize, &Value)) -> Option<Name> {
    Some(Name {
        index,
        identifier: entry["identifier"].as_str()?.to_owned(),
        version: entry["version"].as_str().map(str::to_owned),
    })
}

fn judge_names(names: &[Name], list: &str, j: &mut Judgement) {
    let unique = req!("entry.identifier-unique");
    if names.len() > 1 {
        j.saw(unique);
    }
    let mut firsts = HashMap::with_capacity(names.len());
    // The versions of each identifier that repeats.
    let mut versions: HashMap<&str, HashSet<Option<&str>>> = HashMap::new();
    for name in names {
        let first = *firsts
            .entry(name.identifier.to_ascii_lowercase())
            .or_insert(name);
        if first.index == name.index {
            continue;
        }
        let breach = |fault| {
            let message = format!("{} {fault} {list}/{}", quote(&name.identifier), first.index);
            Breach::new(unique, format!("{list}/{}/identifier", name.index), message)
        };
        if first.identifier != name.identifier {
            j.breach(
                breach("differs only by case from the identifier of")
                    .hint("Give each entry a clearly different identifier."),
            );
            continue;
        }
        let known = versions
            .entry(&name.identifier)
            .or_insert_with(|| HashSet::from([first.version.as_deref()]));
        j.breach(
            if known.insert(name.version.as_deref()) && !known.contains(&None) {
                breach("is another version of")
                    .when("versions-differ")
                    .hint("A registry may keep only one of the versions.")
            } else {
                breach("is already the identifier of")
                    .hint("Give each entry its own identifier, or remove the repeat.")
            },
        );
    }
}
