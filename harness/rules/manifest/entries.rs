//! A list of entries: each one, on every core, and the catalogs nested in them (A18).

use serde_json::Value;

use super::limits::Limits;
use super::names::{self, Name, Print};
use super::{DataRules, Summary, pool, root, syntax};
use crate::catalogue::{Condition, Severity, req};
use crate::record::{Judgement, quote};
use crate::rules::json::{self, JsonError, Splitter, Unread, child};
use crate::rules::{entry, trust};

/// How many catalogs may lie inside each other below the manifest.
const MAX_NESTING: usize = 4;
/// A thread takes so many entries at a time, or so many bytes of them.
const BATCH: usize = 500;
const BATCH_BYTES: usize = 1 << 20;
/// A longer entry may need much memory, so nothing else is judged beside it.
const LONG_ENTRY: usize = 64 << 10;
/// An entry up to this length fits in memory, whatever it holds.
const SHORT_ENTRY: usize = 16 << 10;
/// What it takes to remember an entry.
const ENTRY_BYTES: usize = 64;

/// A run of neighbouring entries, and what was found in it.
pub struct Entries<'a> {
    file: &'a str,
    limits: Limits,
    data_rules: DataRules,
    /// The text of each entry that was looked at.
    pub texts: Vec<&'a str>,
    j: Judgement,
    prints: Vec<Print>,
    may_be_signed: bool,
    summary: Summary,
    error: Option<JsonError>,
}

impl<'a> Entries<'a> {
    /// This thread scans the text while others judge.
    pub fn read(
        mut source: impl Iterator<Item = &'a str>,
        file: &'a str,
        limits: Limits,
        data_rules: DataRules,
        blank: &Judgement,
    ) -> Self {
        let (mut count, mut kept) = (0, 0);
        let batches = std::iter::from_fn(|| {
            let (first, mut batch, mut bytes) = (count, Vec::new(), 0);
            while batch.len() < BATCH
                && bytes < BATCH_BYTES
                && let Some(text) = source.next()
            {
                bytes += text.len();
                batch.push(text);
            }
            count += batch.len();
            (!batch.is_empty()).then_some((first, batch))
        });
        let empty = || Self {
            file,
            limits,
            data_rules,
            texts: Vec::new(),
            j: blank.fork(),
            prints: Vec::new(),
            may_be_signed: false,
            summary: Summary::default(),
            error: None,
        };
        let mut all = empty();
        pool::in_order(
            batches,
            limits.threads,
            |(_, batch)| batch.iter().any(|text| text.len() > LONG_ENTRY),
            |(first, batch)| empty().judge_batch(first, batch),
            |part| {
                kept += part.weight();
                all.append(part);
                all.error.is_none() && kept <= limits.index
            },
        );
        all.summary.entries = count + source.count();
        all
    }

    /// Whether every entry was read, and so is known to be well-formed.
    pub fn is_checked(&self) -> bool {
        self.error.is_none() && self.texts.len() == self.summary.entries
    }

    /// Adds what was found to `j`, in the order of the document, and compares the identifiers.
    pub fn conclude(&mut self, j: &mut Judgement) -> Result<Summary, JsonError> {
        if let Some(error) = self.error.take() {
            return Err(error);
        }
        j.merge(std::mem::replace(&mut self.j, j.fork()));
        let (judged, all) = (self.texts.len(), self.summary.entries);
        self.summary.is_unsigned = judged == all && !self.may_be_signed;
        if judged < all {
            let reason = format!(
                "only the first {judged} of the {all} entries of {} were judged \
                 (split it into several manifests)",
                self.file
            );
            j.cut_all_short(&super::requirements(), &reason);
        } else if all == 0 {
            j.saw(req!("manifest.entries-may-be-empty"));
        }
        let prints = std::mem::take(&mut self.prints);
        let name = |index: usize| {
            let text = self.texts.get(index)?;
            let entry = build(text, "", self.limits.value, &mut Vec::new());
            Name::of(index, &entry.ok()?.0)
        };
        names::judge(prints, name, "/entries", j);
        Ok(std::mem::take(&mut self.summary))
    }

    /// What remembering these entries takes.
    fn weight(&self) -> usize {
        let urls = &self.summary.nested_urls;
        ENTRY_BYTES * (self.texts.len() + urls.len()) + urls.iter().map(String::len).sum::<usize>()
    }

    fn append(&mut self, next: Self) {
        self.texts.extend(next.texts);
        self.j.merge(next.j);
        self.prints.extend(next.prints);
        self.summary.nested_urls.extend(next.summary.nested_urls);
        self.may_be_signed |= next.may_be_signed;
        self.error = next.error;
    }

    fn judge_batch(mut self, first: usize, batch: Vec<&'a str>) -> Self {
        let mut entry = Value::Null;
        for (index, raw) in (first..).zip(&batch) {
            let (pointer, mut duplicates) = (child("/entries", index), Vec::new());
            let mut built = Ok(true);
            if !(raw.len() <= SHORT_ENTRY && json::refill(&mut entry, raw)) {
                if let Err(error) = json::well_formed(raw.as_bytes()) {
                    self.error = Some(error);
                    break;
                }
                // The last entry may be large too, so it goes first.
                entry = Value::Null;
                built = build(raw, &pointer, self.limits.value, &mut duplicates).map(
                    |(value, is_whole)| {
                        entry = value;
                        is_whole
                    },
                );
            }
            let is_whole = match built {
                Ok(is_whole) => is_whole,
                Err(Unread::TooDeep) => {
                    self.error = Some(JsonError::TooDeep);
                    break;
                }
                Err(Unread::TooLarge) => {
                    let what = format!("{pointer} of {}", self.file);
                    self.limits
                        .refuse(&what, &super::requirements(), &mut self.j);
                    continue;
                }
            };
            let found = Marks::of(&entry);
            let name = found.identifier.filter(|it| !it.is_empty());
            self.j
                .set_subject(name.unwrap_or_else(|| entry::name(&entry)));
            syntax::judge_duplicates(duplicates, &mut self.j);
            entry::judge(&entry, &pointer, &mut self.j);
            if found.has_plural_trust && entry.get("trustManifest").is_none() {
                let at = child(&pointer, "trustManifests");
                root::note_ai_catalog(at, "the entry has `trustManifests`", &mut self.j);
            }
            if found.is_catalog {
                self.descend(&entry, &pointer, 1);
            }
            if found.has_data {
                (self.data_rules)(&entry, &pointer, is_whole, &mut self.j);
            }
            self.prints
                .extend(found.identifier.map(|it| Print::of(index, it)));
        }
        self.may_be_signed = batch.iter().any(|text| trust::may_be_signed(text));
        self.texts = batch;
        self
    }

    /// Follows an entry that is itself a catalog, at `level` below the manifest.
    fn descend(&mut self, entry: &Value, pointer: &str, level: usize) {
        let valid = req!("manifest.nested-valid");
        let finite = req!("manifest.nested-finite");
        match entry["url"].as_str() {
            Some(url) if url == self.file => {
                let message = format!("{} is this manifest itself", quote(url));
                let hint = "Remove the entry: a crawler that follows it goes round in a circle.";
                self.j.report(finite, child(pointer, "url"), message, hint);
            }
            Some(url) => self.summary.nested_urls.push(url.to_owned()),
            None => {}
        }
        let Some(catalog) = entry.get("data").filter(|data| data.is_object()) else {
            return;
        };
        if root::is_foreign(catalog) {
            let message =
                "`type` says that `data` is a catalog of entries, but it is something else";
            let hint = "Give the media type of the data itself, such as `application/json`.";
            return self.j.report(valid, child(pointer, "type"), message, hint);
        }
        let pointer = &child(pointer, "data");
        self.j.saw(finite);
        if level == MAX_NESTING + 1 {
            let message = format!("this catalog is nested {level} levels deep");
            let hint = "Flatten it to four levels at most: consumers may stop there.";
            self.j.report(finite, pointer, message, hint);
        }
        // Findings in a nested catalog only warn, so it is first judged alone to see if it would fail.
        let mut alone = Judgement::new(self.j.edition());
        judge_catalog(catalog, pointer, &mut alone);
        self.j.saw(valid);
        if alone.worst() == Severity::Fail {
            let message = "the nested catalog is not a valid manifest";
            let hint = "Correct the findings inside it. They only warn because it is nested.";
            self.j.report(valid, pointer, message, hint);
        }
        let mut nested = self.j.fork().under(Condition::Nested);
        judge_catalog(catalog, pointer, &mut nested);
        self.j.merge(nested);
        for (index, entry) in listed(catalog).filter(|it| entry::is_catalog(it.1)) {
            self.descend(entry, &format!("{pointer}/entries/{index}"), level + 1);
        }
    }
}

/// What the list needs to know of an entry. One pass finds it sooner than a look-up for each.
#[derive(Default)]
struct Marks<'a> {
    identifier: Option<&'a str>,
    is_catalog: bool,
    has_data: bool,
    has_plural_trust: bool,
}

impl<'a> Marks<'a> {
    fn of(entry: &'a Value) -> Self {
        let mut found = Self::default();
        for (key, value) in entry.as_object().into_iter().flatten() {
            match (key.as_str(), value.as_str()) {
                ("identifier", text) => found.identifier = text,
                ("type", Some(label)) => {
                    found.is_catalog = entry::is_type(label, entry::CATALOG_TYPE)
                }
                ("data", _) => found.has_data = true,
                ("trustManifests", _) => found.has_plural_trust = true,
                _ => {}
            }
        }
        found
    }
}

/// An entry as a value, and whether it is whole. Of a `data` that is too large only the type is kept,
/// which is all that ARD's rules ask unless it is a catalog.
fn build(
    raw: &str,
    pointer: &str,
    room: usize,
    duplicates: &mut Vec<String>,
) -> Result<(Value, bool), Unread> {
    if json::fits(raw, room) {
        let entry = json::read(raw, pointer, duplicates).map_err(|_| Unread::TooDeep)?;
        return Ok((entry, true));
    } else if !raw.starts_with('{') {
        return Ok((json::stand_in(raw, pointer, room, duplicates)?, false));
    }
    let mut splitter = Splitter::new(raw);
    let (members, is_data) = (splitter.members(), |key: &str| key == "data");
    let (entry, left_out) = json::read_members(members, is_data, pointer, room, duplicates)?;
    match left_out && entry::is_catalog(&entry) {
        true => Err(Unread::TooLarge),
        false => Ok((entry, !left_out)),
    }
}

fn listed(catalog: &Value) -> impl Iterator<Item = (usize, &Value)> {
    json::items(&catalog["entries"]).enumerate()
}

fn judge_catalog(catalog: &Value, pointer: &str, j: &mut Judgement) {
    root::judge(catalog, pointer, j);
    let list = child(pointer, "entries");
    for (index, entry) in listed(catalog) {
        j.set_subject(entry::name(entry));
        entry::judge(entry, &child(&list, index), j);
    }
    j.set_subject("");
    let prints = listed(catalog)
        .filter_map(|(index, entry)| Some(Print::of(index, entry["identifier"].as_str()?)));
    let name = |index| Name::of(index, &catalog["entries"][index]);
    names::judge(prints.collect(), name, &list, j);
}
