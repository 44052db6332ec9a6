//! Rules on the facets of an Explore answer (ARD 0.91 §5.3.3; ruling A45).

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::complete::fits;
use super::evidence::Evidence;
use crate::catalogue::Condition;
use crate::record::quote;
use crate::role::registry::answer::Page;
use crate::role::registry::assertion::Assertion;
use crate::role::registry::index::{Bucket, buckets, whole_number};
use crate::rules::context::Context;
use crate::rules::filter::{Fit, Key, context_of};
use crate::rules::json::child;

const DEFAULT_LIMIT: u64 = 20;

/// One facet that was asked for, with its answer.
pub struct Facet<'a> {
    page: &'a Page,
    asked: &'a Value,
    pub key: Key,
    pub buckets: Vec<Bucket>,
    /// The most buckets that the registry has been seen to give.
    widest: usize,
}

/// How many entries have each value, by the value's [class](Key::class).
#[derive(Default)]
pub struct Bounds {
    pub least: BTreeMap<String, u64>,
    /// The classes that entries spell in several ways. Each spelling may have a bucket of its own.
    pub split: BTreeSet<String>,
    /// Empty unless every matching entry is known.
    pub most: BTreeMap<String, u64>,
    /// The most for a value that `most` does not list.
    pub unlisted: Option<u64>,
    /// What holds for a count above the most.
    pub excess: Option<Condition>,
}

impl<'a> Facet<'a> {
    pub fn all(e: &Evidence<'a>) -> Vec<Self> {
        let (page, context) = (&e.answer.first, context_of(&e.answer.call.members["query"]));
        let widest = e.model.index.facets.values().map(Vec::len).max();
        let fields = || e.asked.facets.iter().map(|it| &it["field"]);
        let read = |asked: &'a Value| {
            let field = asked["field"].as_str()?;
            page.body["facets"][field]["buckets"].as_array()?;
            // A field that is asked for twice has one answer.
            (fields().filter(|it| *it == field).count() == 1).then(|| Self {
                page,
                asked,
                key: Key::new(field, context.as_ref().unwrap_or(Context::base())),
                buckets: buckets(&page.body["facets"][field]),
                widest: widest.unwrap_or(0),
            })
        };
        e.asked.facets.iter().filter_map(read).collect()
    }

    /// What the model lets us expect.
    pub fn bounds(&self, e: &Evidence<'_>) -> Bounds {
        let classes = |entry| {
            let values = self.key.values(entry).into_iter();
            BTreeSet::from_iter(values.map(|it| self.key.class(it)))
        };
        let (mut bounds, mut spellings) = (Bounds::default(), BTreeMap::new());
        for (item, entry) in e.candidates().filter(|(item, entry)| fits(e, *item, entry)) {
            for value in self.key.values(entry) {
                if *spellings.entry(self.key.class(value)).or_insert(value) != value {
                    bounds.split.insert(self.key.class(value));
                }
            }
            let shown = classes(item.value);
            for class in classes(entry) {
                if shown.is_empty() || shown.contains(&class) {
                    *bounds.least.entry(class).or_default() += 1;
                }
            }
        }
        let Some(matches) = e.matches.filter(|it| it.is_exact) else {
            return bounds;
        };
        let (index, mut unknown) = (&e.model.index, 0);
        for item in matches.answer.items() {
            let (entry, published) = (index.look_up(item), index.published(item));
            let lacks = |key: &Key| {
                published.is_some_and(|it| key.is_absent_from(it) && key.is_absent_from(item.value))
            };
            let mut keys = e.asked.keys().iter();
            let is_out = |fit| matches!(fit, Fit::Near | Fit::Contradicts);
            if keys.any(|it| {
                lacks(&it.key) || is_out(it.fit(entry)) && it.fit(item.value) > Fit::Alike
            }) {
                continue;
            }
            let held = &classes(entry) | &classes(item.value);
            unknown += u64::from(!lacks(&self.key) && !self.key.has_only_strings(entry));
            for class in held {
                *bounds.most.entry(class).or_default() += 1;
            }
        }
        bounds.most.values_mut().for_each(|most| *most += unknown);
        // Explore may count entries that List or Search does not show.
        (bounds.unlisted, bounds.excess) = (Some(unknown), Some(Condition::Inferred));
        bounds
    }

    fn most_buckets(&self) -> u64 {
        self.asked["limit"].as_u64().unwrap_or(DEFAULT_LIMIT)
    }

    fn min_count(&self) -> u64 {
        self.asked["minCount"].as_u64().unwrap_or(1).max(1)
    }

    fn other(&self) -> Option<u64> {
        whole_number(&self.page.body["facets"][&self.key.text]["otherCount"])
    }

    fn breach(&self, condition: Option<Condition>, message: String, out: &mut Assertion) {
        let at = child("/facets", &self.key.text);
        out.breach_when(condition, self.page, &at, message);
    }

    /// The counts by class. `None` where a bucket has none.
    fn counted(&self) -> BTreeMap<String, Option<u64>> {
        let mut counts = BTreeMap::new();
        for bucket in &self.buckets {
            let sum = counts
                .entry(self.key.class(&bucket.value))
                .or_insert(Some(0_u64));
            *sum = sum.zip(bucket.count).map(|(a, b)| a.saturating_add(b));
        }
        counts
    }

    /// Each of these rules says whether it was put to the test.
    pub fn keeps_limit(&self, bounds: &Bounds, out: &mut Assertion) -> bool {
        let (shown, most) = (self.buckets.len() as u64, self.most_buckets());
        if shown > most {
            let message = format!("there are {shown} buckets, and the limit is {most}");
            self.breach(None, message, out);
        }
        let due = bounds.least.values().filter(|it| **it >= self.min_count());
        let is_cut = shown == most && self.other().is_some_and(|it| it > 0);
        shown > 0 && (is_cut || due.count() as u64 > most)
    }

    pub fn keeps_min_count(&self, bounds: &Bounds, out: &mut Assertion) -> bool {
        let least = self.min_count();
        for bucket in &self.buckets {
            if let Some(count) = bucket.count.filter(|count| *count < least) {
                let name = quote(&bucket.value);
                self.breach(
                    None,
                    format!("{name} has a count of {count}, below {least}"),
                    out,
                );
            }
        }
        self.buckets.iter().any(|bucket| bucket.count.is_some())
            && (least == 1 || bounds.least.values().any(|due| (1..least).contains(due)))
    }

    pub fn counts(&self, bounds: &Bounds, out: &mut Assertion) -> bool {
        let (counted, shown) = (self.counted(), self.buckets.len());
        // `limit` is only a ceiling, so there was room only if a longer facet has been seen.
        let had_room = (shown as u64) < self.most_buckets() && shown < self.widest.max(1);
        let mut tested = false;
        for (class, &least) in &bounds.least {
            let is_whole = had_room && self.min_count() == 1 || !bounds.split.contains(class);
            let name = quote(class);
            match counted.get(class) {
                Some(&Some(count)) if count < least && is_whole => {
                    let message = format!("{name} has a count of {count}, but {least} entries fit");
                    self.breach(None, message, out);
                }
                Some(Some(_)) => tested |= least > 0,
                None if had_room && is_whole && least >= self.min_count() => {
                    let message = format!("{name} has no bucket, but {least} entries fit");
                    self.breach(None, message, out);
                }
                _ => {}
            }
        }
        for (class, count, most) in self.excesses(bounds) {
            let message = format!(
                "{} has a count of {count}, but {most} entries fit",
                quote(&class)
            );
            self.breach(bounds.excess, message, out);
        }
        tested
    }

    pub fn exceeds(&self, bounds: &Bounds) -> bool {
        self.excesses(bounds).next().is_some()
    }

    /// Each class that is counted too often, with its count and its bound.
    fn excesses(&self, bounds: &Bounds) -> impl Iterator<Item = (String, u64, u64)> {
        self.counted().into_iter().filter_map(|(class, count)| {
            let most = bounds.most.get(&class).copied().or(bounds.unlisted)?;
            Some((class, count.filter(|count| *count > most)?, most))
        })
    }

    /// It is unclear what `otherCount` means for a term with several values, or with `minCount`.
    pub fn other_count(&self, bounds: &Bounds, out: &mut Assertion) -> bool {
        let is_clear = self.key.is_single() && self.min_count() == 1 && !self.buckets.is_empty();
        let mut counts = self.buckets.iter().map(|it| it.count);
        let shown = counts.try_fold(0_u64, |sum, count| sum.checked_add(count?));
        let Some((other, shown)) = self.other().zip(shown).filter(|_| is_clear) else {
            return false;
        };
        let counted = self.counted();
        let cut_off = bounds.least.iter().filter(|it| !counted.contains_key(it.0));
        let least = cut_off.fold(0_u64, |sum, (_, count)| sum.saturating_add(*count));
        let most = bounds
            .most
            .values()
            .fold(0_u64, |sum, it| sum.saturating_add(*it))
            .saturating_sub(shown);
        let is_known = bounds.unlisted == Some(0);
        if other < least || (is_known && other > most.max(least)) {
            let message = format!("`otherCount` is {other}, but {least} entries were cut off");
            self.breach(None, message, out);
        }
        least > 0 || is_known
    }
}
