//! Checks on which entries an answer holds, against the answer to another step.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::record::quote;
use crate::role::registry::answer::{Answer, Item, member_of};
use crate::role::registry::assertion::Assertion;
use crate::role::registry::judge::{CUT_SHORT, Evidence};
use crate::role::registry::topics::NARROW;
use crate::rules::response::Endpoint;

/// Where the ranking varies, only the entries that the text surely finds are compared.
pub fn same(e: &Evidence<'_>, other: &Answer, out: &mut Assertion) {
    let (answer, index) = (e.answer, &e.model.index);
    let is_compared = |item: &Item<'_>| e.model.steady || e.is_sure_of(*item);
    let [ours, theirs] = [answer, other].map(|it| {
        BTreeSet::from_iter(
            it.items()
                .filter(is_compared)
                .filter_map(|item| index.identity(item)),
        )
    });
    let in_other = format!("in the answer to {}", quote(&other.call.members));
    // A cap on results may grow with the page size, and then one answer is the start of the other.
    let sizes = [answer, other].map(|it| &it.call.members["pageSize"]);
    let is_broad =
        e.asked.endpoint == Endpoint::Search && answer.count().min(other.count()) > NARROW;
    let mut pairs = answer.items().zip(other.items());
    if is_broad && sizes[0] != sizes[1] && ours != theirs && pairs.all(|(a, b)| a.key() == b.key())
    {
        return out.unproven(CUT_SHORT);
    }
    if index.is_whole(answer) && !theirs.is_subset(&ours) {
        let pointer = format!("/{}", member_of(answer.call.endpoint));
        for [identifier, ..] in theirs.difference(&ours) {
            let message = format!(
                "{} is missing, although it is {in_other}",
                quote(identifier)
            );
            out.breach(&answer.first, &pointer, message);
        }
        return;
    }
    if index.is_whole(other) {
        let is_extra = |it: &Item<'_>| index.identity(*it).is_some_and(|id| !theirs.contains(&id));
        for item in answer.items().filter(is_compared).filter(is_extra) {
            out.breach_at(item, &format!("is not {in_other}"));
        }
    }
    out.needs(ours.len() + theirs.len() > 0, "both answers are empty");
    out.needs(ours == theirs && answer.ended() && other.ended(), CUT_SHORT);
}

pub fn differs(e: &Evidence<'_>, other: &Answer, plain: &Answer, out: &mut Assertion) {
    let [returned, narrowed, all] = [e.answer, other, plain].map(|it| {
        let sure = it.items().filter(|item| e.is_sure_of(*item));
        BTreeSet::from_iter(sure.filter_map(Item::identifier))
    });
    if narrowed.is_empty() || narrowed == all {
        return out.unproven("the filter to compare with did not narrow the results");
    }
    // Matching nothing is right, and another requirement covers ignoring the key.
    if returned.is_empty() || returned == all {
        return;
    }
    let message = format!(
        "the key stands for a term that no entry has, yet it picks out {} results",
        returned.len()
    );
    out.breach(&e.answer.first, "/results", message)
}

pub fn found_by(answer: &Answer, others: &[&Answer], identifier: &Value, out: &mut Assertion) {
    let answers = || others.iter().copied().chain([answer]);
    let mut items = answers().flat_map(Answer::items);
    if items.any(|item| item.value["identifier"] == *identifier) {
        return;
    }
    if !answers().all(Answer::ended) {
        return out.unproven(CUT_SHORT);
    }
    let message = format!("none of its own queries finds {}", quote(identifier));
    out.breach(&answer.first, "/results", message);
}
