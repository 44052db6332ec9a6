//! A list of entries: each one, on every core, and the catalogs nested in them (A18).

use std::sync::{Mutex, PoisonError};
use std::{panic, thread};

use serde_json::{Map, Value};

use super::names::{self, Name, Print};
use super::{Summary, root, syntax};
use crate::record::{Breach, Judgement, quote};
use crate::rules::entry;
use crate::rules::json::{self, JsonError, child};
use crate::spec::{Severity, req};

/// How many catalogs may lie inside each other below the manifest.
const MAX_NESTING: usize = 4;
/// How many entries a thread takes at a time. Fewer are not worth a thread.
const BATCH: usize = 500;

/// The outcome of a run of neighbouring entries.
struct Part<'a> {
    file: &'a str,
    j: Judgement,
    prints: Vec<Print>,
    nested_urls: Vec<String>,
    signed: Vec<String>,
}

/// The manifest's own entries, each judged by itself.
#[derive(Default)]
pub struct Entries<'a> {
    pub texts: Vec<&'a str>,
    parts: Vec<Result<Part<'a>, JsonError>>,
}

impl<'a> Entries<'a> {
    /// The threads take turns to draw from `source`, so one scans the text while the others judge.
    pub fn read(
        source: impl Iterator<Item = &'a str> + Send,
        file: &'a str,
        blank: &Judgement,
    ) -> Self {
        let shared = Mutex::new((source, Vec::new()));
        let draw = || {
            let (source, texts) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
            let (first, batch) = (texts.len(), Vec::from_iter(source.take(BATCH)));
            texts.extend_from_slice(&batch);
            (!batch.is_empty()).then_some((first, batch))
        };
        let judge = |(first, batch): (usize, Vec<&str>)| {
            (first, Part::new(file, blank.fork()).read(first, &batch))
        };
        let work = || Vec::from_iter(std::iter::from_fn(draw).map(judge));
        let mut parts = thread::scope(|scope| {
            let opening = draw();
            let cores = match &opening {
                Some((_, batch)) if batch.len() == BATCH => {
                    thread::available_parallelism().map_or(1, usize::from)
                }
                _ => 1,
            };
            // A thread that the system refuses leaves its share to the others.
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
            let threads: Vec<_> = (1..cores).filter_map(spawn).collect();
            let mut parts = Vec::from_iter(opening.map(judge));
            parts.extend(work());
            for thread in threads {
                let joined = thread.join();
                parts.extend(joined.unwrap_or_else(|cause| panic::resume_unwind(cause)));
            }
            parts
        });
        parts.sort_by_key(|(first, _)| *first);
        let (_, texts) = shared.into_inner().unwrap_or_else(PoisonError::into_inner);
        let parts = parts.into_iter().map(|(_, part)| part).collect();
        Self { texts, parts }
    }

    /// Adds what was found to `j`, in the order of the document, and compares the identifiers.
    pub fn conclude(&mut self, j: &mut Judgement) -> Result<Summary, JsonError> {
        let parts: Result<Vec<_>, _> = self.parts.drain(..).collect();
        let mut prints = Vec::with_capacity(self.texts.len());
        let mut summary = Summary {
            entries: self.texts.len(),
            ..Summary::default()
        };
        for part in parts? {
            j.merge(part.j);
            prints.extend(part.prints);
            summary.nested_urls.extend(part.nested_urls);
            summary.signed.extend(part.signed);
        }
        let name = |index| {
            let text: &&str = self.texts.get(index)?;
            Name::of(index, &json::read(text, "", &mut Vec::new()).ok()?)
        };
        names::judge(prints, name, "/entries", j);
        Ok(summary)
    }
}

impl<'a> Part<'a> {
    fn new(file: &'a str, j: Judgement) -> Self {
        Self {
            file,
            j,
            prints: Vec::new(),
            nested_urls: Vec::new(),
            signed: Vec::new(),
        }
    }

    fn read(mut self, first: usize, batch: &[&str]) -> Result<Self, JsonError> {
        for (index, raw) in (first..).zip(batch) {
            let (pointer, mut duplicates) = (child("/entries", index), Vec::new());
            let entry = json::read(raw, &pointer, &mut duplicates)?;
            let mut names = ["identifier", "url", "displayName"].into_iter();
            let name = names.find_map(|term| entry[term].as_str().filter(|it| !it.is_empty()));
            self.j
                .set_subject(name.unwrap_or("an entry without a name"));
            syntax::judge_duplicates(duplicates, &mut self.j);
            entry::judge(&entry, &pointer, &mut self.j);
            if has_trust(&entry) && entry.get("trustManifest").is_none() {
                self.j.breach(root::looks_like_ai_catalog(
                    child(&pointer, "trustManifests"),
                    "the entry has `trustManifests`",
                ));
            }
            self.descend(&entry, &pointer, 1);
            self.prints.extend(Print::of(index, &entry));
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

/// Most entries have neither key, and one pass over their few keys spares the lookups.
fn has_trust(entry: &Value) -> bool {
    let mut keys = entry.as_object().into_iter().flat_map(Map::keys);
    keys.any(|key| matches!(key.as_str(), "trustManifest" | "trustManifests"))
}

fn is_signed(entry: &Value) -> bool {
    if !has_trust(entry) {
        return false;
    }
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
    let prints = listed(catalog).filter_map(|(index, entry)| Print::of(index, entry));
    let name = |index| Name::of(index, &catalog["entries"][index]);
    names::judge(prints.collect(), name, &list, j);
}
