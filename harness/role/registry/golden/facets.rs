//! Checks an Explore answer against the counts that a vector expects (ruling A45).
//!
//! Other entries may add to a count, so it is exact only where a publisher confines it to fixtures.

use serde_json::Value;

use super::shared::Shared;
use super::vector::Vector;
use crate::catalogue::req;
use crate::role::registry::answer::elements;
use crate::role::registry::assertion::Assertion;
use crate::role::registry::judge::{Bounds, Evidence, Facet};
use crate::runner::Trial;

pub fn judge(shared: &Shared<'_>, vector: &Vector, e: &Evidence<'_>, trial: &mut Trial) {
    let is_own = |name: &str| shared.own_publishers.contains(name);
    let is_own_value = |name: &Value| name.as_str().is_some_and(is_own);
    let wanted = &e.answer.call.members["query"]["filter"]["publisher"];
    let confined = is_own_value(wanted) || wanted.is_array() && elements(wanted).all(is_own_value);
    let mut own = Assertion::new(vector.requirement, vector.hint.as_deref());
    // A vector that is about something else can fail on its counts, but need not prove them.
    let mut counts = Assertion::new(req!("explore.count-full-set"), None);
    let mut tested = false;
    for facet in Facet::all(e) {
        let field = facet.key.text.as_str();
        let works = shared
            .model
            .index
            .facets
            .get(field)
            .is_some_and(|it| !it.is_empty());
        let expected = vector.expect.facets.get(field);
        let Some(expected) = expected.filter(|_| works || !facet.buckets.is_empty()) else {
            continue;
        };
        let mut bounds = Bounds {
            unlisted: confined
                .then_some(0)
                .filter(|_| vector.requirement == req!("explore.other-count")),
            ..Bounds::default()
        };
        for (value, due) in expected {
            bounds.least.insert(facet.key.class(value), *due);
            if confined || (field == "publisher" && is_own(value)) {
                bounds.most.insert(facet.key.class(value), *due);
            }
        }
        let rule = match vector.requirement {
            req!("explore.limit") | req!("explore.limit-default") => Facet::keeps_limit,
            req!("explore.min-count") => Facet::keeps_min_count,
            req!("explore.other-count") => Facet::other_count,
            _ => {
                let none_due = confined && facet.buckets.is_empty();
                tested |= facet.counts(&bounds, &mut own) || none_due;
                continue;
            }
        };
        tested |= rule(&facet, &bounds, &mut own);
        facet.counts(&bounds, &mut counts);
    }
    own.needs(tested, "no facet had buckets that put this to the test");
    own.record(trial);
    if counts.is_broken() {
        counts.record(trial);
    }
}
