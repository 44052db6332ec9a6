//! The inputs that one checkout's schema accepts and the other's refuses.
//!
//! No expected answer is consulted, so the vectors of every edition count.

use std::collections::BTreeMap;

use super::describe::report_at;
use super::examples::{located, refusal};
use super::library::Node;
use super::schema_error::SchemaError;
use super::schemas::Schemas;
use super::vectors::Answers;
use crate::catalogue::{Condition, req};
use crate::record::{Breach, Change, ChangeKind, Judgement};
use crate::rules::json;
use crate::rules::manifest::locate::Cursor;

/// The most memory that a parsed manifest may take: about 100,000 ordinary entries.
const MAX_MEBIBYTES: usize = 448;

/// A manifest of the user's.
pub struct Manifest {
    pub name: String,
    pub bytes: Vec<u8>,
}

pub fn vectors(old: &Answers<'_>, new: &Answers<'_>, j: &mut Judgement) -> Vec<Change> {
    let directions = [
        (ChangeKind::Tightening, req!("spec.no-tightening"), new, old),
        (ChangeKind::Loosening, req!("spec.no-loosening"), old, new),
    ];
    let mut changes = Vec::new();
    for (kind, requirement, refusing, accepting) in directions {
        let mut by_keyword = BTreeMap::<&Node, Vec<&str>>::new();
        for (input, faults) in &refusing.all {
            let Some(accepted) = accepting.accepts(&input.vector.id) else {
                continue;
            };
            j.saw(requirement);
            if let Some(fault) = faults.first().filter(|_| accepted) {
                let ids = by_keyword.entry(&fault.keyword).or_default();
                ids.push(&input.vector.id);
                let requirements = vec![input.vector.requirement.id().to_owned()];
                changes.push(flip(kind, &input.vector.id, requirements, fault));
            }
        }
        for (keyword, ids) in by_keyword {
            let which = match ids.as_slice() {
                [only] => (*only).to_owned(),
                [first, ..] => format!("{} vectors, such as {first}", ids.len()),
                [] => continue,
            };
            let (message, hint) = match kind {
                ChangeKind::Tightening => (
                    format!("Tightening: this keyword now refuses {which}"),
                    "make sure that this is meant: manifests that are valid today would break",
                ),
                _ => (
                    format!("Loosening: this keyword of the old schema refused {which}"),
                    "make sure that this is meant: today's consumers may refuse what it lets in",
                ),
            };
            let breach = Breach::new(requirement, &keyword.1, message).hint(hint);
            report_at(breach, refusing.schemas.source(keyword), j);
        }
    }
    changes.sort_by_cached_key(|change| change.requirements.clone());
    changes
}

/// The error is why it could not be judged.
pub fn manifest(
    manifest: &Manifest,
    old: Option<&Schemas<'_>>,
    new: &Schemas<'_>,
    j: &mut Judgement,
) -> Result<Option<Change>, String> {
    let requirement = req!("spec.user-manifests-fit");
    let bytes = json::without_bom(&manifest.bytes);
    if json::Size::of(bytes).weight > MAX_MEBIBYTES << 20 {
        return Err(format!(
            "a schema judges it whole, which needs over {MAX_MEBIBYTES} MiB of memory \
             (give a part of it)"
        ));
    }
    let value = json::parse_file(bytes).map_err(|error| error.to_string())?;
    let now = new
        .judge(&value)
        .ok_or("the checkout has no schema for it")?;
    let before = old.and_then(|old| old.judge(&value));
    j.saw(requirement);
    let was_refused = before.as_ref().is_some_and(|faults| !faults.is_empty());
    let mut cursor = Cursor::new(bytes, &manifest.name);
    for (fault, span) in located(&String::from_utf8_lossy(bytes), &now) {
        let breach = refusal(requirement, new, fault);
        let breach = match was_refused {
            true => breach
                .when(Condition::RefusedBefore)
                .hint("the old schema refuses this manifest too"),
            false => breach.hint("change the manifest, or the schema if it should stay valid"),
        };
        report_at(breach, Some(cursor.source(span)), j);
    }
    let (kind, fault) = match (before.as_deref(), now.as_slice()) {
        (Some([]), [fault, ..]) => (ChangeKind::Tightening, fault),
        (Some([fault, ..]), []) => (ChangeKind::Loosening, fault),
        _ => return Ok(None),
    };
    Ok(Some(flip(kind, &manifest.name, Vec::new(), fault)))
}

fn flip(kind: ChangeKind, subject: &str, requirements: Vec<String>, fault: &SchemaError) -> Change {
    let separator = if fault.pointer.is_empty() { "" } else { ": " };
    let when = match kind {
        ChangeKind::Loosening => "before, ",
        _ => "",
    };
    Change {
        kind,
        subject: subject.to_owned(),
        requirements,
        detail: format!("{when}{}{separator}{}", fault.pointer, fault.message),
    }
}
