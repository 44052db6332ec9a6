//! The check on an answer's headers.

use serde_json::json;

use crate::record::{Stop, quote};
use crate::role::registry::answer::Page;
use crate::role::registry::assertion::Assertion;

pub fn has(page: &Page, names: &[String], pattern: &str, out: &mut Assertion) -> Result<(), Stop> {
    let wanted = jsonschema::validator_for(&json!({ "pattern": pattern }));
    let wanted = wanted.map_err(|error| Stop::Error(format!("the check's pattern: {error}")))?;
    let is_named = |name: &str| names.iter().any(|one| one.eq_ignore_ascii_case(name));
    let found = Vec::from_iter(page.headers.iter().filter(|(name, _)| is_named(name)));
    if found.iter().any(|(_, it)| wanted.is_valid(&json!(it))) {
        return Ok(());
    }
    let message = match found.first() {
        Some((name, value)) => format!("the header {name} is {}", quote(value)),
        None => format!("there is no header {}", names.join(" or ")),
    };
    out.breach(page, "", message);
    Ok(())
}
