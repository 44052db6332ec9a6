//! Checks on facet counts, against the answer to another step (ARD 0.91 §5.3.3; ruling A45).
//!
//! They add counts up, so they hold only for a facet on a term of which each entry has one value.

use crate::role::registry::answer::Answer;
use crate::role::registry::assertion::Assertion;
use crate::role::registry::index::{Index, buckets, whole_number};
use crate::rules::json::child;

const NO_COUNTS: &str = "the facet does not count all of its entries";

/// The one facet of an Explore answer.
struct FacetCounts {
    pointer: String,
    buckets: usize,
    shown: u64,
    other: Option<u64>,
}

impl FacetCounts {
    fn of(answer: &Answer) -> Option<Self> {
        let field = answer.call.members["resultType"]["facets"][0]["field"].as_str()?;
        let facet = &answer.first.body["facets"][field];
        facet["buckets"].as_array()?;
        let buckets = buckets(facet);
        Some(Self {
            pointer: child("/facets", field),
            buckets: buckets.len(),
            shown: buckets
                .iter()
                .try_fold(0_u64, |sum, bucket| sum.checked_add(bucket.count?))?,
            other: whole_number(&facet["otherCount"]),
        })
    }

    /// Without `otherCount`, the sum is known only while the default limit cut nothing off.
    fn total(&self) -> Option<u64> {
        self.shown
            .checked_add(self.other.or((self.buckets < 20).then_some(0))?)
    }
}

pub fn covers(
    answer: &Answer,
    entries: &Answer,
    exactly: bool,
    index: &Index,
    out: &mut Assertion,
) {
    let Some((total, facet)) =
        FacetCounts::of(answer).and_then(|facet| Some((facet.total()?, facet)))
    else {
        return out.unproven(NO_COUNTS);
    };
    // An identifier with several versions may be counted once, or once a version.
    let (least, most) = (entries.identifiers().len() as u64, entries.count() as u64);
    // A registry may cap its buckets without saying so, unless a longer facet has been seen.
    let mut facets = index.facets.values();
    if total < least && facet.other.is_none() && !facets.any(|all| all.len() > facet.buckets) {
        return out.unproven("the facet may have been cut short");
    }
    if total < least || (exactly && total > most && index.is_whole(entries)) {
        let message =
            format!("the counts add up to {total}, but the registry returned {most} entries");
        return out.breach(&answer.first, &facet.pointer, message);
    }
    let tested = least > 0 && (!exactly || total <= most);
    out.needs(tested, "the entries could not be counted to their end")
}

pub fn other_count(answer: &Answer, full: &Answer, out: &mut Assertion) {
    let total = FacetCounts::of(full).and_then(|full| full.total());
    let (Some(facet), Some(total)) = (FacetCounts::of(answer), total) else {
        return out.unproven(NO_COUNTS);
    };
    let Some(other) = facet.other else {
        return out.unproven("the registry gives no `otherCount`");
    };
    let due = total.saturating_sub(facet.shown);
    if other != due {
        let message =
            format!("`otherCount` is {other}, but the buckets cut off hold {due} entries");
        return out.breach(&answer.first, &child(&facet.pointer, "otherCount"), message);
    }
    out.needs(due > 0, "the limit cut no bucket off")
}
