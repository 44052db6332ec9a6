//! Rules that any single page can break, whatever the registry's ranking.

use std::collections::HashSet;

use super::asked::Mode;
use super::evidence::Evidence;
use crate::catalogue::Condition;
use crate::catalogue::fixtures::is_clustered;
use crate::record::quote;
use crate::role::registry::answer::{DISTINGUISHING, member_of};
use crate::role::registry::assertion::Assertion;
use crate::role::registry::call::Validity;
use crate::role::registry::faithful::changed_terms;
use crate::role::registry::matches::Scope;
use crate::rules::json::child;

pub fn accepted(e: &Evidence<'_>, out: &mut Assertion) {
    let (call, page) = (&e.answer.call, &e.answer.first);
    // A firewall may lock out a library, and then says so with 401 or 403.
    let is_barred = call.user_agent().is_some() && matches!(page.status, 401 | 403);
    if call.validity != Validity::Valid || (page.obstacle().is_some() && !is_barred) {
        return out.unproven("the request need not be answered");
    }
    if page.status != 200 {
        let (status, body) = (page.status, quote(&page.body));
        out.breach(page, "", format!("expected 200, but got {status}: {body}"));
    }
}

pub fn size(e: &Evidence<'_>, out: &mut Assertion) {
    let (limit, member) = (e.asked.page_limit(), member_of(e.asked.endpoint));
    for page in e.answer.pages().filter(|page| e.count_on(page) > limit) {
        let message = format!("expected at most {limit}, but got {}", e.count_on(page));
        out.breach(page, &format!("/{member}/{limit}"), message);
    }
    let unfiltered = e.matches.filter(|_| e.asked.conditions() == 0);
    let count = unfiltered.map_or(0, |it| it.answer.count());
    let tested = count.max(e.answer.count()) as u64 > limit;
    out.needs(
        tested,
        "the registry showed too little to go past this limit",
    );
}

/// One identifier may stand for several entries (ruling A06), which a sparse result hides.
pub fn once(e: &Evidence<'_>, out: &mut Assertion) {
    let mut tested = false;
    for page in e.answer.pages() {
        let mut seen = HashSet::new();
        for item in page.items(e.asked.endpoint) {
            let is_one_entry = item.identifier().is_some_and(is_clustered)
                || DISTINGUISHING
                    .iter()
                    .all(|term| item.value[term].is_string());
            if is_one_entry && !seen.insert(item.key()) {
                out.breach_at(item, "is on this page twice");
            }
        }
        tested |= seen.len() > 1;
    }
    out.needs(tested, "no page had two entries to tell apart");
}

pub fn faithful(e: &Evidence<'_>, out: &mut Assertion) {
    let (index, returned, mut tested) = (&e.model.index, e.answer.identifiers(), false);
    for item in e.answer.items() {
        let Some(published) = index.published(item) else {
            let identifier = item.identifier().unwrap_or_default();
            let sent = index.respelled(identifier);
            if let Some(sent) = sent.filter(|sent| !returned.contains(sent)) {
                let message = format!("{} came back as {}", quote(sent), quote(identifier));
                out.breach(item.page, &child(&item.pointer(), "identifier"), message);
            }
            continue;
        };
        tested = true;
        for (term, message) in changed_terms(published, item.value) {
            out.breach(item.page, &child(&item.pointer(), term), message);
        }
    }
    out.needs(tested, "the answer has no known entry");
}

/// A registry may have harvested what it once merged, so this cannot prove a request to the peer.
pub fn local(e: &Evidence<'_>, out: &mut Assertion) {
    let at_peer = &e.model.index.at_peer;
    if e.asked.is_merged() || at_peer.is_empty() {
        return out.unproven("the answer may have a peer's entries");
    }
    for item in e.answer.items() {
        if let Some(identifier) = item.identifier().filter(|it| at_peer.contains(*it)) {
            let message = format!("{} is held by our peer alone", quote(identifier));
            out.breach_when(
                Some(Condition::Inferred),
                item.page,
                &item.pointer(),
                message,
            );
        }
    }
    let scope = e.asked.text.map(|text| Scope::Merged(text.to_owned()));
    let tested = scope.is_some_and(|it| e.model.matches.contains_key(&it));
    out.needs(
        tested,
        "our peer has nothing for this text that was seen to be merged",
    );
}

pub fn source(e: &Evidence<'_>, out: &mut Assertion) {
    let (index, mut tested) = (&e.model.index, false);
    for item in e.answer.items() {
        let given = index.published(item).map(|it| &it["source"]);
        let is_theirs = item
            .identifier()
            .is_some_and(|it| index.at_peer.contains(it));
        if let Some((given, kept)) = given.zip(item.value.get("source")).filter(|_| is_theirs) {
            tested = true;
            if given != kept {
                out.breach_at(
                    item,
                    &format!("came from our peer with the source {}", quote(given)),
                );
            }
        }
    }
    out.needs(tested, "the answer has no entry of our peer");
}

pub fn referrals(e: &Evidence<'_>, out: &mut Assertion) {
    let page = &e.answer.first;
    if e.asked.mode != Mode::Referrals || !e.model.refers {
        out.unproven("no referral is due");
    } else if page.body["referrals"][0].is_null() {
        let message = "there is no referral, although other searches in this mode have one";
        out.breach(page, "/referrals", message);
    }
}
