//! The changes to the JSON Schemas, the OpenAPI file and the context, and whom each breaks.
//!
//! Who writes a message breaks when its schema takes less. Who reads it breaks when it takes more.

use std::collections::{BTreeSet, HashMap};

use json_patch::PatchOperation;
use serde_json::Value;

use crate::catalogue::{Req, req};
use crate::record::{Breach, Change, ChangeKind, Party, Source, quote};
use crate::role::spec_checkout::faults::Faults;
use crate::role::spec_checkout::source::Sources;
use crate::role::spec_checkout::source::api::{Api, Operation, PARAMETERS, REQUEST};
use crate::role::spec_checkout::source::checkout::File;
use crate::role::spec_checkout::source::difference::differences;
use crate::role::spec_checkout::source::library::Node;
use crate::role::spec_checkout::source::outline::Outline;
use crate::rules::manifest::locate::steps;

const KEPT: Req = req!("spec.interfaces-kept");
const MAX_CHANGES: usize = 1000;
const NOBODY: &[Party] = &[];
const BOTH_ENDS: &[Party] = &[Party::Registries, Party::Clients];
const EVERYBODY: &[Party] = &[Party::Publishers, Party::Registries, Party::Clients];

/// Who writes a message, and who reads it.
type Ends = (&'static [Party], &'static [Party]);
const PUBLISHED: Ends = (&[Party::Publishers], BOTH_ENDS);
const ASKED: Ends = (&[Party::Clients], &[Party::Registries]);
const ANSWERED: Ends = (&[Party::Registries], &[Party::Clients]);

#[derive(Default)]
struct Changes {
    all: Vec<(Change, Option<Source>)>,
    /// A part that several messages share is one change.
    positions: HashMap<String, usize>,
    /// By position, the other messages that have it.
    others: HashMap<usize, Vec<String>>,
}

pub fn compare(old: &Sources<'_>, new: &Sources<'_>, faults: &mut Faults) {
    let mut changes = Changes::default();
    let manifests = old.manifest.as_ref().zip(new.manifest.as_ref());
    let entries = old.entry.as_ref().zip(new.entry.as_ref());
    let published = manifests.map(|it| ("manifest", it));
    if let Some((name, (before, now))) = published.or(entries.map(|it| ("entry", it))) {
        faults.seen.saw(KEPT);
        changes.outlines(name, before, now, Some(PUBLISHED));
    }
    if let Some((before, now)) = old.api.as_ref().zip(new.api.as_ref()) {
        changes.api((old, before), (new, now));
    }
    for (name, now) in &new.definitions {
        if let Some(before) = old.definitions.get(name) {
            changes.outlines(name, before, now, None);
        }
    }
    if let Some(((_, before), (file, now))) = old.context.as_ref().zip(new.context.as_ref()) {
        for (pointer, detail, is_added) in edits(before, now) {
            let is_new_term = is_added && steps(&pointer).count() == 1 && !pointer.contains('@');
            let breaks = if is_new_term { NOBODY } else { EVERYBODY };
            let places = [format!("/@context{pointer}"), "/@context".to_owned()];
            let source = file.source(&places[usize::from(now.pointer(&pointer).is_none())]);
            changes.add(&named("context", &pointer), detail, breaks, Some(source));
        }
    }
    let kept = |file: &File| new.checkout.files.iter().any(|it| it.path == file.path);
    let api = old
        .api
        .as_ref()
        .and_then(|it| old.schemas.files.get(it.document));
    let api = api.copied().filter(|_| new.api.is_none());
    let context = old
        .context
        .as_ref()
        .map(|it| it.0)
        .filter(|_| new.context.is_none());
    for file in api.into_iter().chain(context).filter(|it| !kept(it)) {
        changes.add(&file.short_name(), "removed".to_owned(), EVERYBODY, None);
    }
    if changes.all.len() > MAX_CHANGES {
        faults.gap(KEPT, format!("the schemas have over {MAX_CHANGES} changes"));
    }
    for (position, (mut change, source)) in changes.all.into_iter().enumerate() {
        change.detail += &match changes.others.get(&position).map(Vec::as_slice) {
            Some([other]) => format!(" (also in {other})"),
            Some([other, more @ ..]) => format!(" (also in {other} and {} more)", more.len()),
            _ => String::new(),
        };
        let is_breaking = change.breaks.iter().flatten().next().is_some();
        let breach = is_breaking.then(|| Breach::new(KEPT, "", change.sentence()));
        let hint = "make sure that this is meant, and announce it";
        faults.tell(change, breach.map(|it| it.hint(hint)), source);
    }
}

impl Changes {
    fn add(&mut self, subject: &str, detail: String, breaks: &[Party], source: Option<Source>) {
        let change = Change {
            breaks: Some(breaks.iter().copied().collect()),
            ..Change::new(ChangeKind::Interface, subject, detail)
        };
        if self.all.len() <= MAX_CHANGES {
            self.all.push((change, source));
        }
    }

    /// Without `ends` it is a definition by itself, whose changes the messages have mostly shown.
    fn outlines(&mut self, name: &str, old: &Outline<'_>, new: &Outline<'_>, ends: Option<Ends>) {
        for found in differences(old, new) {
            let (writers, readers) = ends.unwrap_or((EVERYBODY, EVERYBODY));
            let hurt = [(found.narrows, writers), (found.widens, readers)].into_iter();
            let breaks = Vec::from_iter(hurt.filter(|it| it.0).flat_map(|it| it.1).copied());
            let ([_, now], [was, is]) = (&found.origins, &found.says);
            let position = *self.positions.entry(found.key()).or_insert(self.all.len());
            if let Some((known, _)) = self.all.get_mut(position) {
                if ends.is_some() {
                    known.breaks.get_or_insert_default().extend(breaks);
                    self.others
                        .entry(position)
                        .or_default()
                        .push(name.to_owned());
                }
            } else if self.all.len() <= MAX_CHANGES {
                let detail = format!("{was} → {is}");
                let subject = format!("{name} {}", found.path);
                self.add(subject.trim_end(), detail, &breaks, Some(now.source()));
            }
        }
    }

    fn api(
        &mut self,
        (old, before): (&Sources<'_>, &Api<'_>),
        (new, now): (&Sources<'_>, &Api<'_>),
    ) {
        for (pointer, detail, _) in edits(&before.terms, &now.terms) {
            let source = new.schemas.source(&Node(now.document, String::new()));
            self.add(&named("API", &pointer), detail, BOTH_ENDS, source);
        }
        let added = now
            .operations
            .keys()
            .filter(|it| !before.operations.contains_key(*it));
        let mut added = BTreeSet::from_iter(added);
        for (name, was) in &before.operations {
            let is_heir = |it: &&String| {
                let id = &now.operations[*it].terms["operationId"];
                !id.is_null() && *id == was.terms["operationId"]
            };
            let heir = added.iter().copied().find(is_heir);
            let heir = heir.filter(|_| !now.operations.contains_key(name));
            let Some(is) = now.operations.get(heir.unwrap_or(name)) else {
                self.add(
                    name,
                    "removed".to_owned(),
                    BOTH_ENDS,
                    old.schemas.source(&was.node),
                );
                continue;
            };
            let source = new.schemas.source(&is.node);
            if let Some(heir) = heir {
                added.remove(heir);
                self.add(
                    name,
                    format!("renamed to {heir}"),
                    BOTH_ENDS,
                    source.clone(),
                );
            }
            self.operation(heir.unwrap_or(name), was, is, source.as_ref());
        }
        for name in added {
            let source = new.schemas.source(&now.operations[name].node);
            self.add(name, "added".to_owned(), NOBODY, source);
        }
    }

    fn operation(
        &mut self,
        name: &str,
        old: &Operation<'_>,
        new: &Operation<'_>,
        at: Option<&Source>,
    ) {
        for (pointer, detail, is_added) in edits(&old.terms, &new.terms) {
            let breaks = match steps(&pointer).next().unwrap_or_default().as_str() {
                "operationId" | "deprecated" => NOBODY,
                "security" | "servers" | REQUEST => BOTH_ENDS,
                _ if is_added => NOBODY,
                _ => BOTH_ENDS,
            };
            self.add(&named(name, &pointer), detail, breaks, at.cloned());
        }
        for (part, now) in &new.outlines {
            let is_asked = [REQUEST, PARAMETERS].contains(&part.as_str());
            if let Some(before) = old.outlines.get(part) {
                let ends = if is_asked { ASKED } else { ANSWERED };
                self.outlines(&format!("{name} {part}"), before, now, Some(ends));
            }
        }
    }
}

/// Each pointer at which two values differ, with what happened there and whether that only adds.
fn edits(old: &Value, new: &Value) -> impl Iterator<Item = (String, String, bool)> {
    let edit = |edit: PatchOperation| {
        let pointer = edit.path().to_string();
        let detail = match &edit {
            PatchOperation::Add(_) => "added".to_owned(),
            PatchOperation::Replace(it) => {
                format!("{} → {}", quote(&old.pointer(&pointer)), quote(&it.value))
            }
            _ => "removed".to_owned(),
        };
        (pointer, detail, matches!(edit, PatchOperation::Add(_)))
    };
    json_patch::diff(old, new)
        .0
        .into_iter()
        .take(MAX_CHANGES + 1)
        .map(edit)
}

fn named(whole: &str, pointer: &str) -> String {
    steps(pointer).fold(whole.to_owned(), |name, step| format!("{name} {step}"))
}
