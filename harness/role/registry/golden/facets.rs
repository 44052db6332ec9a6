//! Holds an Explore answer against the counts that a vector expects (ruling A45).
//!
//! Other entries may add to a count, so it is exact only where a publisher confines it to fixtures.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;

use super::{Table, Vector};
use crate::catalogue::{Req, req};
use crate::record::quote;
use crate::role::registry::answer::{Answer, Page};
use crate::role::registry::evidence::{Checked, Fault};
use crate::role::registry::index::{Bucket, buckets, whole_number};
use crate::role::registry::known::Known;
use crate::rules::json::child;

/// Other vectors are seeded under this publisher, and may remain from an earlier run.
const SHARED_PUBLISHER: &str = "harbour.example";
const DEFAULT_LIMIT: u64 = 20;

struct Facet<'a, 'b> {
    page: &'a Page,
    field: &'b str,
    asked: &'b Value,
    buckets: Vec<Bucket>,
    expected: &'b BTreeMap<String, u64>,
    /// Whether the filter lets nothing but fixtures through.
    confined: bool,
}

pub fn own_publishers(known: &Known, fixtures: &HashSet<String>) -> HashSet<String> {
    let publisher = |name: &str| Some(name.split(':').nth(2)?.to_lowercase());
    let names = known.entries.iter();
    let names = names.filter_map(|entry| entry["identifier"].as_str());
    let others = names.filter(|name| !fixtures.contains(*name));
    let others: HashSet<String> = others.filter_map(publisher).collect();
    let all = fixtures.iter().filter_map(|name| publisher(name));
    let mut own: HashSet<String> = all.collect();
    // A filter may take in subdomains (ruling A40).
    own.retain(|own| own != SHARED_PUBLISHER && !others.iter().any(|other| other.contains(own)));
    own
}

pub fn judge<'a>(
    table: &Table<'_>,
    vector: &Vector,
    answer: &'a Answer,
) -> Vec<(Req, Checked<'a>)> {
    let request = &answer.call.members;
    let wanted = &request["query"]["filter"]["publisher"];
    let mut wanted = wanted
        .as_array()
        .map_or(std::slice::from_ref(wanted), Vec::as_slice)
        .iter()
        .map(Value::as_str);
    let confined = wanted.all(|name| name.is_some_and(|name| table.own_publishers.contains(name)));
    let mut verdicts = Vec::new();
    let asked = request["resultType"]["facets"].as_array();
    for asked in asked.into_iter().flatten() {
        let field = asked["field"].as_str().unwrap_or_default();
        let Some(expected) = vector.expect.facets.get(field) else {
            continue;
        };
        let facet = Facet {
            page: &answer.first,
            field,
            asked,
            buckets: buckets(&answer.first.body["facets"][field]),
            expected,
            confined,
        };
        let own = match vector.requirement {
            req!("explore.limit") | req!("explore.limit-default") => Some(facet.limit()),
            req!("explore.min-count") => Some(facet.min_count()),
            req!("explore.other-count") => Some(facet.other_count()),
            _ => None,
        };
        let counts = facet.counts(table);
        match own {
            None => verdicts.push((vector.requirement, counts)),
            Some(own) => {
                verdicts.push((vector.requirement, own));
                if matches!(counts, Checked::Broken(_)) {
                    verdicts.push((req!("explore.count-full-set"), counts));
                }
            }
        }
    }
    verdicts
}

impl<'a> Facet<'a, '_> {
    fn most(&self) -> u64 {
        self.asked["limit"].as_u64().unwrap_or(DEFAULT_LIMIT)
    }

    fn least(&self) -> u64 {
        self.asked["minCount"].as_u64().unwrap_or(1).max(1)
    }

    fn fault(&self, message: String) -> Fault<'a> {
        Fault::new(self.page, child("/facets", self.field), message)
    }

    fn counts(&self, table: &Table<'_>) -> Checked<'a> {
        let surveyed = &table.survey.index.facets;
        let works = surveyed.get(self.field).is_some_and(|all| !all.is_empty());
        let answered = self.page.body["facets"][self.field]["buckets"].is_array();
        if !answered || (self.buckets.is_empty() && !works) {
            return Checked::Unproven("this facet was not seen to work");
        }
        // `limit` is only a ceiling, so there was room only if a longer facet has been seen.
        let widest = surveyed.values().map(Vec::len).max().unwrap_or(0) as u64;
        let had_room = (self.buckets.len() as u64) < self.most().min(widest);
        let (mut faults, mut tested) = (Vec::new(), false);
        for (value, &due) in self.expected {
            let exact = self.confined
                || (self.field == "publisher" && table.own_publishers.contains(value));
            let alike = self.buckets.iter();
            let alike: Vec<_> = alike
                .filter(|bucket| bucket.value.eq_ignore_ascii_case(value))
                .collect();
            // An unrelated entry may spell the value in another case, and get its own bucket.
            let bucket = alike.iter().find(|bucket| bucket.value == *value);
            let name = quote(value);
            match bucket
                .or(alike.first().filter(|_| exact))
                .map(|one| one.count)
            {
                Some(Some(count)) if count < due || (exact && count > due) => {
                    let message = format!("{name} has a count of {count}, but {due} fixtures fit");
                    faults.push(self.fault(message));
                }
                Some(Some(_)) => tested |= due > 0,
                None if alike.is_empty() && had_room && due >= self.least() => {
                    let message = format!("{name} has no bucket, but {due} fixtures fit");
                    faults.push(self.fault(message));
                }
                _ => {}
            }
        }
        let none_due = self.expected.values().all(|due| *due == 0);
        tested |= none_due && self.confined && self.buckets.is_empty();
        Checked::of(faults, tested, "no bucket gave a count of fixtures")
    }

    fn limit(&self) -> Checked<'a> {
        let (shown, most) = (self.buckets.len() as u64, self.most());
        let message = format!("there are {shown} buckets, and the limit is {most}");
        let fault = (shown > most).then(|| self.fault(message));
        let due = self.expected.values().filter(|due| **due >= self.least());
        let tested = shown > 0 && due.count() as u64 > most;
        Checked::of(Vec::from_iter(fault), tested, "the limit cut no bucket off")
    }

    fn min_count(&self) -> Checked<'a> {
        let least = self.least();
        let low = self.buckets.iter().filter_map(|bucket| {
            let count = bucket.count.filter(|count| *count < least)?;
            let name = quote(&bucket.value);
            Some(self.fault(format!("{name} has a count of {count}, below {least}")))
        });
        let tested = self.buckets.iter().any(|bucket| bucket.count.is_some())
            && self.expected.values().any(|due| (1..least).contains(due));
        Checked::of(low.collect(), tested, "`minCount` cut no bucket off")
    }

    fn other_count(&self) -> Checked<'a> {
        let other = whole_number(&self.page.body["facets"][self.field]["otherCount"]);
        let Some(other) = other else {
            return Checked::Unproven("the registry gives no `otherCount`");
        };
        let cut_off = self.expected.iter().filter(|(value, _)| {
            let mut shown = self.buckets.iter();
            !shown.any(|bucket| bucket.value.eq_ignore_ascii_case(value))
        });
        let due = cut_off.fold(0_u64, |sum, (_, count)| sum.saturating_add(*count));
        let message = format!("`otherCount` is {other}, but {due} fixtures were cut off");
        let wrong = other < due || (self.confined && other > due);
        let tested = !self.buckets.is_empty();
        let fault = (tested && wrong).then(|| self.fault(message));
        Checked::of(Vec::from_iter(fault), tested, "the facet has no bucket")
    }
}
