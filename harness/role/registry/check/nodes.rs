//! Checks on the nodes that a JSONPath picks out.

use serde_json::Value;
use serde_json_path::JsonPath;

use crate::record::{Stop, quote};
use crate::role::registry::answer::Answer;
use crate::role::registry::evidence::{Checked, Fault};

pub fn at_most<'a>(
    answer: &'a Answer,
    at: &JsonPath,
    max: usize,
    full: Option<&Answer>,
) -> Checked<'a> {
    let excess = answer.pages().filter_map(|page| {
        let nodes = at.query_located(&page.body);
        let first = nodes.get(max)?;
        let message = match max {
            0 => format!("expected nothing here, but got {}", quote(first.node())),
            _ => format!("expected at most {max}, but got {}", nodes.len()),
        };
        Some(Fault::new(
            page,
            first.location().to_json_pointer(),
            message,
        ))
    });
    let count = |full: &Answer| {
        full.pages()
            .map(|page| at.query(&page.body).len())
            .sum::<usize>()
    };
    let tested = full.is_none_or(|full| count(full) > max);
    Checked::of(
        excess.collect(),
        tested,
        "the registry showed too little to go past this limit",
    )
}

pub fn each<'a>(answer: &'a Answer, at: &JsonPath, schema: &Value) -> Result<Checked<'a>, Stop> {
    let validator = jsonschema::validator_for(schema);
    let validator =
        validator.map_err(|error| Stop::Error(format!("the check's schema: {error}")))?;
    let (mut faults, mut tested) = (Vec::new(), false);
    for page in answer.pages() {
        for node in at.query_located(&page.body) {
            tested = true;
            if let Err(error) = validator.validate(node.node()) {
                let pointer = format!(
                    "{}{}",
                    node.location().to_json_pointer(),
                    error.instance_path()
                );
                let message = error.masked_with(quote(error.instance())).to_string();
                faults.push(Fault::new(page, pointer, message));
            }
        }
    }
    Ok(Checked::of(
        faults,
        tested,
        "the answer had nothing at the place to check",
    ))
}
