//! The lists of a `spec` run, in the words that every report uses.

use super::causes::Cause;
use super::text::{counted, listed};
use crate::catalogue::{Req, req};
use crate::record::{Change, ChangeKind, Profile, Record};

/// Each finding of these is a line of a list, so it needs no item unless it fails the run.
const LISTED: [Req; 9] = [
    req!("spec.sources-agree"),
    req!("spec.cddl-fits-vectors"),
    req!("spec.records-fit"),
    req!("spec.interfaces-kept"),
    req!("spec.statements-kept"),
    req!("spec.no-tightening"),
    req!("spec.no-loosening"),
    req!("spec.traffic-fits"),
    req!("spec.sections-kept"),
];
/// How many requirements, cases and files are named.
const NAMED: usize = 3;
const FILES: usize = 8;

pub fn groups(record: &Record) -> Vec<(ChangeKind, &[Change])> {
    let groups = record.changes.chunk_by(|a, b| a.kind == b.kind);
    groups.map(|group| (group[0].kind, group)).collect()
}

pub fn is_listed(record: &Record, cause: &Cause<'_>) -> bool {
    let finding = cause.example.finding;
    record.profile == Profile::Spec
        && !record.fails_gate(finding)
        && LISTED.iter().any(|it| it.id() == finding.requirement)
}

/// Whom a change breaks, in our own words alone.
pub fn breaks(change: &Change) -> Option<String> {
    change
        .breaks
        .as_ref()
        .map(|parties| match parties.is_empty() {
            true => "not breaking".to_owned(),
            false => format!("breaks {}", listed(parties, usize::MAX)),
        })
}

/// The requirements that it bears on, and for a sentence their cases.
pub fn bearing(change: &Change) -> Option<String> {
    let requirements = listed(&change.requirements, NAMED);
    let requirements = (!requirements.is_empty()).then(|| format!("bears on {requirements}"));
    let cases = change
        .kind
        .is_of_sentence()
        .then(|| match &change.cases[..] {
            [] => "no case yet".to_owned(),
            [only] => format!("case {only}"),
            all @ [first, ..] => format!("{} cases, such as {first}", all.len()),
        });
    let parts = Vec::from_iter(requirements.into_iter().chain(cases));
    (!parts.is_empty()).then(|| parts.join("; "))
}

/// What a run with `--against` comes to, in our own words alone.
pub fn summary(record: &Record) -> Option<String> {
    let against = record.against.as_ref()?;
    let count =
        |test: &dyn Fn(&Change) -> bool| record.changes.iter().filter(|it| test(it)).count();
    let breaking = count(&|it| it.breaks.iter().flatten().next().is_some());
    let sentences = count(&|it| it.kind.is_of_sentence());
    Some(format!(
        "{}, {} changed, {} fixed. {} there before, which a run without --against lists.",
        counted(breaking, "breaking change"),
        counted(sentences, "normative sentence"),
        counted(count(&|it| it.kind == ChangeKind::Fixed), "fault"),
        match against.old_faults {
            1 => "1 fault was".to_owned(),
            count => format!("{count} faults were"),
        },
    ))
}

pub fn files(record: &Record) -> Option<String> {
    let files = &record.against.as_ref()?.changed_files;
    (!files.is_empty()).then(|| listed(files, FILES))
}
