//! Checks on the nodes that a JSONPath picks out.

use serde_json::Value;
use serde_json_path::JsonPath;

use crate::record::{Stop, quote};
use crate::role::registry::answer::Answer;
use crate::role::registry::assertion::Assertion;

pub fn at_most(
    answer: &Answer,
    at: &JsonPath,
    max: usize,
    full: Option<&Answer>,
    out: &mut Assertion,
) {
    for page in answer.pages() {
        let nodes = at.query_located(&page.body);
        let Some(first) = nodes.get(max) else {
            continue;
        };
        let message = match max {
            0 => format!("expected nothing here, but got {}", quote(first.node())),
            _ => format!("expected at most {max}, but got {}", nodes.len()),
        };
        out.breach(page, &first.location().to_json_pointer(), message);
    }
    if let Some(full) = full {
        let count: usize = full.pages().map(|page| at.query(&page.body).len()).sum();
        let reason = "the registry showed too little to go past this limit";
        out.needs(count > max, reason);
    }
}

pub fn each(
    answer: &Answer,
    at: &JsonPath,
    schema: &Value,
    out: &mut Assertion,
) -> Result<(), Stop> {
    let validator = jsonschema::validator_for(schema);
    let validator =
        validator.map_err(|error| Stop::Error(format!("the check's schema: {error}")))?;
    let mut tested = false;
    for page in answer.pages() {
        for node in at.query_located(&page.body) {
            tested = true;
            if let Err(error) = validator.validate(node.node()) {
                let pointer = node.location().to_json_pointer();
                let message = error.masked_with(quote(error.instance())).to_string();
                let at = format!("{pointer}{}", error.instance_path());
                out.breach(page, &at, message);
            }
        }
    }
    out.needs(tested, "the answer had nothing at the place to check");
    Ok(())
}
