//! Checks an Explore answer against the counts that a vector expects (ruling A45).
//!
//! Other entries may add to a count, so it is exact only where a publisher confines it to fixtures.

use std::collections::BTreeMap;

use serde_json::Value;

use super::shared::Shared;
use super::vector::Vector;
use crate::catalogue::req;
use crate::record::quote;
use crate::role::registry::answer::{Answer, Page, elements};
use crate::role::registry::assertion::Assertion;
use crate::role::registry::index::{Bucket, buckets, whole_number};
use crate::rules::json::child;
use crate::runner::Trial;

const DEFAULT_LIMIT: u64 = 20;

struct FacetAnswer<'a> {
    page: &'a Page,
    field: &'a str,
    asked: &'a Value,
    buckets: Vec<Bucket>,
    expected: &'a BTreeMap<String, u64>,
    /// Whether the filter lets nothing but fixtures through.
    confined: bool,
}

pub fn judge(shared: &Shared<'_>, vector: &Vector, answer: &Answer, trial: &mut Trial) {
    let request = &answer.call.members;
    let wanted = &request["query"]["filter"]["publisher"];
    let is_own = |name: &Value| {
        name.as_str()
            .is_some_and(|it| shared.own_publishers.contains(it))
    };
    let confined = match wanted {
        Value::Array(names) => names.iter().all(is_own),
        name => is_own(name),
    };
    for asked in elements(&request["resultType"]["facets"]) {
        let field = asked["field"].as_str().unwrap_or_default();
        let Some(expected) = vector.expect.facets.get(field) else {
            continue;
        };
        let facet = FacetAnswer {
            page: &answer.first,
            field,
            asked,
            buckets: buckets(&answer.first.body["facets"][field]),
            expected,
            confined,
        };
        let mut own = Assertion::new(vector.requirement, vector.hint.as_deref());
        match vector.requirement {
            req!("explore.limit") | req!("explore.limit-default") => facet.limit(&mut own),
            req!("explore.min-count") => facet.min_count(&mut own),
            req!("explore.other-count") => facet.other_count(&mut own),
            _ => {
                facet.counts(shared, &mut own);
                own.record(trial);
                continue;
            }
        }
        own.record(trial);
        // The vector is about something else, so its counts can fail it but need not be proven.
        let mut counts = Assertion::new(req!("explore.count-full-set"), None);
        facet.counts(shared, &mut counts);
        if counts.is_broken() {
            counts.record(trial);
        }
    }
}

impl FacetAnswer<'_> {
    fn most(&self) -> u64 {
        self.asked["limit"].as_u64().unwrap_or(DEFAULT_LIMIT)
    }

    fn least(&self) -> u64 {
        self.asked["minCount"].as_u64().unwrap_or(1).max(1)
    }

    fn breach(&self, message: String, out: &mut Assertion) {
        out.breach(self.page, &child("/facets", self.field), message);
    }

    fn counts(&self, shared: &Shared<'_>, out: &mut Assertion) {
        let surveyed = &shared.survey.index.facets;
        let works = surveyed.get(self.field).is_some_and(|all| !all.is_empty());
        let answered = self.page.body["facets"][self.field]["buckets"].is_array();
        if !answered || (self.buckets.is_empty() && !works) {
            return out.unproven("this facet was not seen to work");
        }
        // `limit` is only a ceiling, so there was room only if a longer facet has been seen.
        let widest = surveyed.values().map(Vec::len).max().unwrap_or(0) as u64;
        let had_room = (self.buckets.len() as u64) < self.most().min(widest);
        let mut tested = false;
        for (value, &due) in self.expected {
            let exact = self.confined
                || (self.field == "publisher" && shared.own_publishers.contains(value));
            let alike = self.buckets.iter();
            let alike: Vec<_> = alike
                .filter(|bucket| bucket.value.eq_ignore_ascii_case(value))
                .collect();
            // An unrelated entry may spell the value in another case, and get its own bucket.
            let bucket = alike.iter().find(|bucket| bucket.value == *value);
            let name = quote(value);
            let bucket = bucket.or(alike.first().filter(|_| exact));
            match bucket.map(|one| one.count) {
                Some(Some(count)) if count < due || (exact && count > due) => {
                    let message = format!("{name} has a count of {count}, but {due} fixtures fit");
                    self.breach(message, out);
                }
                Some(Some(_)) => tested |= due > 0,
                None if alike.is_empty() && had_room && due >= self.least() => {
                    let message = format!("{name} has no bucket, but {due} fixtures fit");
                    self.breach(message, out);
                }
                _ => {}
            }
        }
        let none_due = self.expected.values().all(|due| *due == 0);
        tested |= none_due && self.confined && self.buckets.is_empty();
        out.needs(tested, "no bucket gave a count of fixtures")
    }

    fn limit(&self, out: &mut Assertion) {
        let (shown, most) = (self.buckets.len() as u64, self.most());
        if shown > most {
            let message = format!("there are {shown} buckets, and the limit is {most}");
            self.breach(message, out);
        }
        let due = self.expected.values().filter(|due| **due >= self.least());
        let tested = shown > 0 && due.count() as u64 > most;
        out.needs(tested, "the limit cut no bucket off");
    }

    fn min_count(&self, out: &mut Assertion) {
        let least = self.least();
        for bucket in &self.buckets {
            if let Some(count) = bucket.count.filter(|count| *count < least) {
                let name = quote(&bucket.value);
                self.breach(format!("{name} has a count of {count}, below {least}"), out);
            }
        }
        let tested = self.buckets.iter().any(|bucket| bucket.count.is_some())
            && self.expected.values().any(|due| (1..least).contains(due));
        out.needs(tested, "`minCount` cut no bucket off");
    }

    fn other_count(&self, out: &mut Assertion) {
        let other = whole_number(&self.page.body["facets"][self.field]["otherCount"]);
        let Some(other) = other else {
            return out.unproven("the registry gives no `otherCount`");
        };
        let cut_off = self.expected.iter().filter(|(value, _)| {
            let mut shown = self.buckets.iter();
            !shown.any(|bucket| bucket.value.eq_ignore_ascii_case(value))
        });
        let due = cut_off.fold(0_u64, |sum, (_, count)| sum.saturating_add(*count));
        if self.buckets.is_empty() {
            out.unproven("the facet has no bucket");
        } else if other < due || (self.confined && other > due) {
            let message = format!("`otherCount` is {other}, but {due} fixtures were cut off");
            self.breach(message, out);
        }
    }
}
