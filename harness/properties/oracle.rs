//! Properties of a judgement, which hold whatever was judged.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::catalogue::{Req, Severity};
use crate::generate::Intent;
use crate::record::{Finding, Judgement, Place};

pub fn accepts(j: &Judgement) -> bool {
    j.worst() < Severity::Fail
}

pub fn fails(j: &Judgement, requirement: Req) -> bool {
    !accepts(&j.about(requirement))
}

/// What was found, without the wording and the places.
pub fn breached(j: &Judgement) -> BTreeSet<(&str, Severity)> {
    let findings = j.findings().iter();
    findings
        .map(|it| (it.requirement.as_str(), it.severity))
        .collect()
}

pub fn agrees(j: &Judgement, intent: Intent, input: &[u8]) {
    let agreed = match intent {
        Intent::Valid => accepts(j),
        Intent::Broken(id) => breached(j).iter().any(|(found, _)| *found == id),
        Intent::Hostile => true,
    };
    let (input, edition) = (String::from_utf8_lossy(input), j.edition());
    assert!(
        agreed,
        "{intent:?} in {edition}: {input}\n{:?}",
        breached(j)
    );
}

/// A requirement outside `declared` has no case, so its findings would reach no report.
pub fn stays_within(j: &Judgement, declared: &[Req]) {
    for requirement in j.exercised() {
        assert!(declared.contains(&requirement), "{}", requirement.id());
    }
}

/// Each place is a value of the document, or a member that one of its objects lacks.
pub fn points_into(document: &Value, finding: &Finding) {
    for Place { pointer, .. } in finding.places() {
        let parent = pointer.rsplit_once('/').map(|(parent, _)| parent);
        let parent = parent.and_then(|parent| document.pointer(parent));
        let resolves = document.pointer(pointer).is_some() || parent.is_some_and(Value::is_object);
        assert!(resolves, "{pointer:?} leads nowhere: {finding:?}");
    }
}

/// The same value in other bytes: members sorted, indented, and with CRLF.
pub fn rewritten(value: &Value) -> String {
    format!("{value:#}\n").replace('\n', "\r\n")
}
