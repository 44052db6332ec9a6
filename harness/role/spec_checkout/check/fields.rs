//! Holds the prose's field tables against the schemas.
//!
//! Nothing says which object a table describes, so its fields do.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use super::agreement::{AGREE, disagree};
use crate::role::spec_checkout::faults::{Faults, listed};
use crate::role::spec_checkout::source::Sources;
use crate::role::spec_checkout::source::difference::folded;
use crate::role::spec_checkout::source::outline::{Outline, step};
use crate::role::spec_checkout::source::tables::{Field, Table};

const MAX_FIELDS: usize = 2000;

/// Says how many tables there were.
pub fn check(sources: &Sources<'_>, faults: &mut Faults) -> Option<String> {
    let prose = sources.prose.first().filter(|it| !it.tables.is_empty())?;
    if prose.tables.iter().flat_map(|it| &it.fields).count() > MAX_FIELDS {
        let reason = format!("the tables of the prose have over {MAX_FIELDS} fields");
        faults.seen.cut_short(AGREE, reason);
        return None;
    }
    let mut objects = Vec::new();
    for (name, outline) in sources.messages() {
        outline.walk(&name, String::new(), &mut objects);
    }
    let (mut skipped, mut told) = (Vec::new(), HashSet::new());
    for table in &prose.tables {
        let at = |field: Option<&Field>| prose.file.source_from(field.map_or(0, |it| it.start));
        let fitting = objects
            .iter()
            .filter_map(|it| Some((fit(table, it.1)?, it)));
        let Some((_, (path, object))) = fitting.min_by_key(|it| it.0) else {
            skipped.push(at(table.fields.first()).line.to_string());
            continue;
        };
        faults.seen.saw(AGREE);
        let mut report = |name: &str, field, [says, said]: [String; 2]| {
            let sides = [(prose.file, &*says), (object.origin.file, &said)];
            disagree(&step(path, name), sides, at(field), faults);
        };
        for field in &table.fields {
            let found = disagreements(field, object).into_iter();
            found.for_each(|it| report(&field.name, Some(field), it));
        }
        // An object may be spread over the tables and the text of its section, and of others.
        let section = table.section.and_then(|it| prose.sections.get(it));
        let words = section.iter().flat_map(|it| &it.words);
        let words = words.flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '@'));
        let words = BTreeSet::from_iter(words.map(folded));
        for (name, member) in &object.members {
            let is_told = section.is_none() || words.contains(&folded(name));
            if !is_told && !name.starts_with('@') && told.insert(step(path, name)) {
                let said = format!("{} {}", object.presence(name), member.types);
                report(
                    name,
                    table.fields.first(),
                    ["no such field".to_owned(), said],
                );
            }
        }
    }
    let (count, lines) = (prose.tables.len() - skipped.len(), listed(&skipped));
    Some(format!(
        "Field tables: {count} compared. Lines of those that no schema describes: {lines}."
    ))
}

/// Less is better. `None` unless the object has most of the table's fields.
fn fit(table: &Table, object: &Outline<'_>) -> Option<(Reverse<usize>, usize, usize)> {
    let fields = table.fields.iter();
    let shared = fields
        .filter(|it| object.members.contains_key(&it.name))
        .count();
    let wrong = || {
        table
            .fields
            .iter()
            .flat_map(|it| disagreements(it, object))
            .count()
    };
    (shared * 2 > table.fields.len()).then(|| (Reverse(shared), wrong(), object.members.len()))
}

/// What the table says, and what the schema says instead.
fn disagreements(field: &Field, object: &Outline<'_>) -> Vec<[String; 2]> {
    let Some(member) = object.members.get(&field.name) else {
        let twin = object
            .members
            .keys()
            .find(|it| folded(it) == folded(&field.name));
        return vec![match twin {
            Some(twin) => [&field.name, twin].map(|it| format!("named `{it}`")),
            None => ["a field", "no such member"].map(str::to_owned),
        }];
    };
    let types = field
        .types
        .filter(|it| *it != member.types && !member.is_unread);
    let types = types.map(|it| [it.to_string(), member.types.to_string()]);
    let said = field
        .is_required
        .map(|it| if it { "required" } else { "optional" });
    let presence = said.map(|it| [it, object.presence(&field.name)]);
    let presence = presence
        .filter(|[a, b]| a != b)
        .map(|it| it.map(str::to_owned));
    types.into_iter().chain(presence).collect()
}
