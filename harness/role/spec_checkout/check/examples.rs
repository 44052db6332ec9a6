//! Checks a checkout's examples against its own schemas.
//!
//! Nothing labels an example, so its members say what it is. One that is not clearly anything is
//! counted and left alone.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::{Map, Value};

use crate::catalogue::{Condition, Req, req};
use crate::record::Breach;
use crate::role::spec_checkout::faults::{BY_KEYWORD, Fault, Faults, listed};
use crate::role::spec_checkout::source::block::{Block, blocks};
use crate::role::spec_checkout::source::checkout::{Checkout, File, Syntax, span};
use crate::role::spec_checkout::source::compiled::CompiledSchema;
use crate::role::spec_checkout::source::schema_error::{SchemaError, is_placeholder};
use crate::role::spec_checkout::source::schemas::Schemas;
use crate::rules::json;
use crate::rules::manifest::locate::{self, Cursor};

/// Past this many faults, those of one file are joined.
const SEPARATE_FINDINGS: usize = 200;

/// Judges the examples in the prose, and says in sentences how many there were.
pub fn prose(checkout: &Checkout, schemas: &Schemas<'_>, found: &mut Faults) -> Vec<String> {
    let (mut checked, mut skipped) = (0, BTreeMap::<&str, Vec<String>>::new());
    for file in checkout.files_in(Syntax::Markdown) {
        let mut cursor = file.cursor();
        for block in blocks(&file.text) {
            let line = cursor.source(block.start..block.start).line;
            match example(file, &block, line, schemas, &mut cursor, found) {
                Ok(()) => checked += 1,
                Err(why) => {
                    let place = format!("{}:{line}", file.short_name());
                    skipped.entry(why).or_default().push(place);
                }
            }
        }
    }
    let count: usize = skipped.values().map(Vec::len).sum();
    let total = format!("JSON examples in the prose: {checked} checked, {count} skipped.");
    let reasons = skipped.iter();
    let reasons = reasons.map(|(why, places)| format!("Skipped, {why}: {}.", listed(places)));
    [total].into_iter().chain(reasons).collect()
}

/// The error is why it was skipped.
fn example(
    file: &File,
    block: &Block,
    line: usize,
    schemas: &Schemas<'_>,
    cursor: &mut Cursor<'_>,
    found: &mut Faults,
) -> Result<(), &'static str> {
    if block.is_exempt {
        return Err("as its fence asks");
    }
    let value = match json::parse(block.json.as_bytes()) {
        Ok(value) => value,
        Err(json::JsonError::Malformed { .. }) => return Err("as it is not JSON"),
        Err(error @ json::JsonError::TooDeep) => {
            let reason = format!("{}:{line} was not read: {error}", file.name);
            found.seen.cut_short(req!("spec.examples-fit"), reason);
            return Err("as it is nested too deeply");
        }
    };
    let (faults, is_whole) = reading(schemas, &value).ok_or("as no schema clearly describes it")?;
    found.seen.saw(req!("spec.examples-fit"));
    // A decision record keeps what was true when it was written.
    let may_be_wrong = block.may_be_wrong || file.is_filed_under("adr");
    for (fault, span) in located(&block.json, &faults) {
        let may_be_part = fault.is_lack && fault.pointer.is_empty();
        if fault.is_placeholder
            || (fault.is_lack && block.is_abridged(&span))
            || (may_be_part && !is_whole)
        {
            continue;
        }
        let mut breach = refusal(req!("spec.examples-fit"), schemas, fault);
        if found.count() < SEPARATE_FINDINGS {
            breach = breach.hint(format!(
                "change the example that starts on line {line}, or the schema; `...` marks an \
                 omission, and a fence of `json invalid` a counter-example"
            ));
        }
        if may_be_wrong || may_be_part {
            breach = breach.when(Condition::Doubtful);
        }
        let source = cursor.source(block.start + span.start..block.start + span.end);
        found.add(Fault::new(breach, Some(source)).within(owner(&value, &fault.pointer)));
    }
    Ok(())
}

/// The faults of a value under the schema that it is clearly meant for, and whether it looks whole.
fn reading(schemas: &Schemas<'_>, value: &Value) -> Option<(Vec<SchemaError>, bool)> {
    let object = value.as_object()?;
    if schemas.manifest.is_none() && object.contains_key("entries") {
        return Some((schemas.judge(value)?, false));
    }
    // A lone member, such as `query`, may be the excerpt of any schema that has it.
    let rank = |shape: &CompiledSchema| {
        let known = object.keys().filter(|key| shape.members.contains(*key));
        let lacking = shape.required.iter().filter(|it| !object.contains_key(*it));
        (
            known.count(),
            Reverse(lacking.filter(|_| object.len() > 1).count()),
        )
    };
    let claimed = schemas
        .shapes()
        .filter_map(|it| Some((it, claim(it, object)?)));
    let claimed: Vec<(&CompiledSchema, bool)> = claimed.collect();
    let best = claimed.iter().map(|(shape, _)| rank(shape)).max()?;
    let tied = claimed.into_iter().filter(|(shape, _)| rank(shape) == best);
    let readings = tied.map(|(shape, is_whole)| {
        let mut faults = shape.faults(value);
        faults.retain(|fault| is_whole || !(fault.is_lack && fault.pointer.is_empty()));
        (faults, is_whole)
    });
    readings.reduce(|first, next| if next.0.is_empty() { next } else { first })
}

/// Whether an object is a whole instance of a schema, a fragment of one, or (`None`) neither.
fn claim(shape: &CompiledSchema, object: &Map<String, Value>) -> Option<bool> {
    let is_plain = |key: &&String| !key.contains([':', '@']) && !is_placeholder(key);
    let plain = object.keys().filter(is_plain);
    let (known, unknown): (Vec<_>, Vec<_>) = plain.partition(|key| shape.members.contains(*key));
    let present = shape.required.iter().filter(|it| object.contains_key(*it));
    let present = present.count();
    // Names as common as `type` or `value` say too little unless there is structure below them.
    let is_structured = |member: &Value| json::one_or_many(member).iter().all(Value::is_object);
    let has_structure = known
        .iter()
        .any(|key| *key == "entries" || is_structured(&object[*key]));
    let has_most = present * 2 > shape.required.len() && known.len() >= unknown.len();
    if has_most && (known.len() > 1 || has_structure) {
        return Some(true);
    }
    (has_structure && unknown.is_empty()).then_some(false)
}

/// Judges each JSON file that is a manifest, and says which those were.
pub fn manifests(checkout: &Checkout, schemas: &Schemas<'_>, found: &mut Faults) -> String {
    let requirement = req!("spec.example-manifests-fit");
    let hint = "change the manifest or the schema; a counter-example needs `invalid` in its path";
    let mut names = Vec::new();
    for file in checkout.files_in(Syntax::Json) {
        let mut taken = schemas.files.iter().chain(&schemas.broken);
        let is_linked_data = file.is_filed_under("jsonld");
        if taken.any(|schema| schema.name == file.name)
            || is_linked_data
            || file.is_filed_under("invalid")
        {
            continue;
        }
        let is_example = file.is_filed_under("examples") || file.text.contains("\"entries\"");
        match json::parse(file.text.as_bytes()) {
            Ok(value) if value.get("entries").or(value.get("specVersion")).is_some() => {
                let Some(faults) = schemas.judge(&value) else {
                    continue;
                };
                found.seen.saw(requirement);
                let mut cursor = file.cursor();
                for (fault, span) in located(&file.text, &faults) {
                    let breach = refusal(requirement, schemas, fault).hint(hint);
                    let placed = Fault::new(breach, Some(cursor.source(span)));
                    found.add(placed.within(owner(&value, &fault.pointer)));
                }
            }
            Err(error) if is_example => {
                let (message, source) = file.malformed(&error);
                let breach = Breach::new(requirement, "", message).hint(hint);
                found.report(breach, Some(source));
            }
            _ => continue,
        }
        names.push(file.short_name());
    }
    format!("Example manifests: {}.", listed(&names))
}

pub fn refusal(requirement: Req, schemas: &Schemas<'_>, fault: &SchemaError) -> Breach {
    let keyword = schemas.cite(&fault.keyword);
    let message = format!("{}{BY_KEYWORD}{keyword}", fault.message);
    Breach::new(requirement, &fault.pointer, message)
}

/// The identifier of the entry in which a pointer lies, which tells a baseline one example from another.
fn owner(example: &Value, pointer: &str) -> String {
    let mut ends = pointer.rmatch_indices('/').map(|(end, _)| end);
    let identifier = |end| example.pointer(&pointer[..end])?["identifier"].as_str();
    let found = identifier(pointer.len()).or_else(|| ends.find_map(identifier));
    found.map(|it| format!("{it}: ")).unwrap_or_default()
}

/// Each fault with its span in a JSON text, in the order of the text.
pub fn located<'a>(text: &str, faults: &'a [SchemaError]) -> Vec<(&'a SchemaError, Range<usize>)> {
    let found = locate::texts(text.trim(), faults.iter().map(|it| it.pointer.as_str()));
    let pair = |(index, part): (usize, &str)| Some((faults.get(index)?, span(text, part)));
    found.into_iter().filter_map(pair).collect()
}
