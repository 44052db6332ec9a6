//! A find as a case of the record, and as a scenario that `registry --suite` runs.

use serde_json::{Value, json};

use super::examine::{CONTEXT, NO_5XX, OBEYS, OBEYS_HINT, SCALAR, SCALAR_HINT, Symptom};
use super::shape;
use super::triage::Find;
use crate::catalogue::{Severity, catalogue, digest};
use crate::runner::Case;

/// The same cause has the same id under any seed, so that a baseline can name it.
pub fn case(find: &Find) -> Case {
    let endpoint = find.example.request.endpoint();
    let (label, does) = match &find.symptom {
        Symptom::Status(status) => (status.to_string(), format!("get a {status}")),
        Symptom::Dropped => ("dropped".to_owned(), "break the connection".to_owned()),
        Symptom::Hang => ("hang".to_owned(), "hang".to_owned()),
        Symptom::Accepted(flaw) => {
            let mut case = Case::for_rule("fuzz", flaw.requirement);
            case.id += &format!("/{}", flaw.member);
            return case;
        }
        Symptom::Rule(id, severity) => {
            let mut case = Case::for_rule("fuzz", catalogue().find(id).unwrap_or(NO_5XX));
            let fails = *severity == Severity::Fail;
            case.id += if fails { "/fail" } else { "/warn" };
            return case;
        }
    };
    if !find.repeats {
        let id = format!("fuzz/{}/{label}-now-and-then", NO_5XX.id());
        let description = format!("No request should {does}. This one did, but not every time.");
        return Case::new(&id, &description, NO_5XX);
    }
    let marks = Vec::from_iter(find.cause.iter().map(String::as_str)).join("\n");
    let hash = digest::short_hash(&marks, 8);
    let id = format!("fuzz/{}/{endpoint}-{label}-{hash}", NO_5XX.id());
    let description = match shape::describe(&find.cause).as_str() {
        "" => format!("This {endpoint} request does not {does}."),
        marks => format!("This {endpoint} request does not {does}: {marks}."),
    };
    Case::new(&id, &description, NO_5XX)
}

/// The text of a scenario file.
pub fn scenario(find: &Find, case: &Case) -> String {
    let (request, symptom) = (&find.example.request, &find.symptom);
    let mut step = request.step(!symptom.is_crash());
    let mut steps = Vec::new();
    step["expect"] = json!({"survives": NO_5XX.id()});
    if matches!(symptom, Symptom::Hang | Symptom::Status(503 | 504)) {
        step["must-answer"] = json!(true);
    } else if let Some(flaw) = request.flaw().filter(|_| symptom.needs_flaw()) {
        step["expect"] = json!({"refused": flaw.requirement.id()});
    } else if let Some(bare) = request.without_context().filter(|_| symptom.is(CONTEXT)) {
        steps.push(bare.step(true));
        step["expect"] = json!({"accepted": CONTEXT.id()});
    } else if let Some((requirement, check)) = symptom.as_check() {
        step["checks"] = json!([{"check": check, "requirement": requirement.id()}]);
    } else if symptom.is(OBEYS) {
        let check = json!({"check": "obeys-filter", "requirement": OBEYS.id(), "hint": OBEYS_HINT});
        step["checks"] = json!([check]);
    } else if let Some(twin) = request.twin().filter(|_| symptom.is(SCALAR)) {
        let mut array = twin.step(true);
        array["name"] = json!("array");
        steps.push(array);
        step["expect"] = json!({"accepted": SCALAR.id()});
        step["checks"] = json!([
            {"check": "same", "of": "array", "requirement": SCALAR.id(), "hint": SCALAR_HINT}
        ]);
    }
    steps.push(step);

    let (id, description) = (&case.id, flow(&json!(case.description)));
    let mut text = format!(
        "format: 1\nscenarios:\n  - id: {id}\n    description: {description}\n    steps:\n"
    );
    for step in steps.iter().filter_map(Value::as_object) {
        let mut members = Vec::from_iter(step);
        members.sort_by_key(|(name, _)| *name != request.endpoint());
        for (index, (name, value)) in members.into_iter().enumerate() {
            let lead = if index == 0 { '-' } else { ' ' };
            text += &format!("      {lead} {name}: {}\n", flow(value));
        }
    }
    text
}

/// JSON is YAML, once the characters that YAML refuses or reads as line breaks are escaped.
fn flow(value: &Value) -> String {
    let escape = |c: char| match u32::from(c) {
        0x20..=0x7e => c.to_string(),
        point @ ..=0xffff => format!("\\u{point:04x}"),
        point => format!("\\U{point:08x}"),
    };
    value.to_string().chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use arbitrary::Unstructured;
    use base64::Engine as _;

    use super::*;
    use crate::catalogue::Edition;
    use crate::catalogue::data;
    use crate::fuzzing::entropy;
    use crate::fuzzing::registry::request::FuzzRequest;
    use crate::generate::Kind;
    use crate::generate::request::{Vocabulary, draft};
    use crate::role::registry::facts::names_in;

    #[test]
    fn a_written_step_holds_the_bytes_that_were_sent() {
        let kinds = [Kind::Search, Kind::Explore, Kind::List];
        for (index, kind) in (0..1500).zip(kinds.into_iter().cycle()) {
            let bytes = entropy(1, index);
            let u = &mut Unstructured::new(&bytes);
            let made = draft(u, kind, Edition::V091, &Vocabulary::default()).unwrap();
            let request = FuzzRequest::new(kind, made.tree, false);
            let text = flow(&request.step(index % 2 == 0));
            let step = data::yaml(text.as_bytes()).expect(&text);
            assert_eq!(names_in(&text).count(), 0, "{text}");
            let written = match (step["base64"].as_str(), &step[request.endpoint()]) {
                (Some(coded), _) => base64::prelude::BASE64_STANDARD.decode(coded).unwrap(),
                (_, Value::String(raw)) => raw.clone().into_bytes(),
                (_, members) => members.to_string().into_bytes(),
            };
            let call = request.call();
            let sent = call.raw.unwrap_or(call.members.to_string().into_bytes());
            assert!(written == sent, "{text}");
        }
    }
}
