//! Words a breach by one string of an entry.

use crate::catalogue::Req;
use crate::record::{Breach, quote};
use crate::rules::json::child;

/// A breach by the string in an entry's `member`. Its message quotes `text`, then states the fault.
pub fn faulty(rule: Req, pointer: &str, member: &str, text: &str, fault: &str) -> Breach {
    let message = format!("{} {fault}", quote(text));
    Breach::new(rule, child(pointer, member), message)
}
