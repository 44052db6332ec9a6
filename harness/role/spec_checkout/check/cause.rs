//! Says why a schema let a fault through, and where in the schema to look.

use serde_json::{Value, json};

use crate::role::spec_checkout::source::difference::folded;
use crate::role::spec_checkout::source::library::Node;
use crate::role::spec_checkout::source::schemas::Schemas;
use crate::rules::json::{child, items};
use crate::rules::manifest::locate::steps;

/// Follows `at`, the place of the fault, down the schema for as long as the schema describes it.
///
/// The text is the start of a sentence that goes on with "accepts".
pub fn of_acceptance(schemas: &Schemas<'_>, manifest: &Value, at: &str) -> (Option<Node>, String) {
    let (library, plain) = (&schemas.library, "The schema".to_owned());
    let (shape, above) = match &schemas.manifest {
        Some(shape) => (Some(shape), 0),
        None => (schemas.entry.as_ref(), 2),
    };
    let Some(mut node) = shape.map(|shape| shape.node.clone()) else {
        return (None, plain);
    };
    let mut pointer = steps(at)
        .take(above)
        .fold(String::new(), |so_far, step| child(&so_far, step));
    for step in steps(at).skip(above) {
        let in_array = manifest.pointer(&pointer).is_some_and(Value::is_array);
        pointer = child(&pointer, &step);
        let mut members = library.members(&node);
        let below = if in_array {
            library.items(&node)
        } else {
            members.remove(&step)
        };
        if let Some(below) = below {
            node = library.definition(below);
            continue;
        }
        if in_array || !takes_anything(schemas, manifest, &pointer) {
            break;
        }
        let is_near = |name: &str| strsim::damerau_levenshtein(&folded(name), &folded(&step)) <= 1;
        let (node, why) = match members.into_iter().find(|(name, _)| is_near(name)) {
            Some((name, near)) => (near, format!("it spells the member `{name}`")),
            None => (node, "it describes no such member".to_owned()),
        };
        let cause = format!("The schema never checks `{step}`: {why}. So it");
        return (Some(node), cause);
    }
    (Some(node), plain)
}

/// A keyword that the walk does not follow may still apply, so "never" is put to the test.
fn takes_anything(schemas: &Schemas<'_>, manifest: &Value, pointer: &str) -> bool {
    let one_of_each_type = json!([null, true, 0, "", [], {}]);
    items(&one_of_each_type).all(|kind| {
        let mut changed = manifest.clone();
        let slot = changed.pointer_mut(pointer);
        let placed = slot.map(|slot| slot.clone_from(kind));
        placed.is_some() && schemas.judge(&changed).is_some_and(|it| it.is_empty())
    })
}
