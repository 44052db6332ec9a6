//! Applies the entry rules to what a registry relays: search results and List items.
//!
//! A registry answers for the shape of what it returns. Advice to publishers, such as the number
//! of representative queries, is not held against it.

use std::borrow::Cow;

use serde_json::Value;

use super::elements;
use crate::catalogue::fixtures::{CANARY, is_canary, is_clustered};
use crate::catalogue::{Condition, Req, Severity};
use crate::record::{Breach, Finding, Judgement};
use crate::rules::{entry, urn};

/// The requirements under which one endpoint's items are judged.
pub struct ItemRules {
    pub has_identifier: Req,
    pub identifier_valid: Req,
    pub term_types: Req,
    pub complete: Req,
}

impl ItemRules {
    pub fn judge(&self, item: &Value, pointer: &str, j: &mut Judgement) {
        let at = format!("{pointer}/identifier");
        j.saw(self.has_identifier);
        match item.get("identifier") {
            Some(Value::String(identifier)) => {
                let mut found = Judgement::new(j.edition()).under(Condition::Relayed);
                urn::judge(identifier, &at, &mut found);
                relay(found.findings(), self.identifier_valid, Severity::Warn, j);
            }
            Some(_) => {}
            None => {
                let hint = "it is the one term that a registry may never leave out";
                j.report(self.has_identifier, at, "there is no `identifier`", hint);
            }
        }

        let mut found = Judgement::new(j.edition());
        entry::judge_terms(item, pointer, &mut found);
        relay(found.findings(), self.term_types, Severity::Fail, j);
        if let Some(reason) = found.unfinished() {
            j.cut_short(self.term_types, reason);
        }

        j.saw(self.complete);
        let has = |term: &str| item.get(term).is_some();
        let due = [
            ("displayName", has("displayName")),
            ("type", has("type")),
            ("url", has("url") || has("data")),
        ];
        for (term, _) in due.iter().filter(|(_, there)| !there) {
            let message = format!("there is no `{term}`");
            let hint = "return whole entries; only 0.91 lets a registry leave terms out";
            j.report(self.complete, format!("{pointer}/{term}"), message, hint);
        }
    }
}

/// Judges each object in the list `member` of a body, as a subject of its own.
pub fn each(
    body: &Value,
    member: &str,
    j: &mut Judgement,
    judge: fn(&Value, &str, &mut Judgement),
) {
    let (mut found, mut count) = (j.fork(), 0);
    for (pointer, item) in elements(body, member).filter(|(_, item)| item.is_object()) {
        let name = entry::name(item);
        // These are named after the run's seed.
        let is_fresh = is_canary(name) || is_clustered(name);
        found.set_subject(if is_fresh { CANARY } else { name });
        judge(item, &pointer, &mut found);
        count += 1;
    }
    found.join_subjects(count);
    j.merge(found);
}

/// Reports the entry rules' findings of at least `least` under the registry's own requirement.
pub fn relay<'a>(
    found: impl IntoIterator<Item = &'a Finding>,
    requirement: Req,
    least: Severity,
    j: &mut Judgement,
) {
    j.saw(requirement);
    for finding in found.into_iter().filter(|it| it.severity >= least) {
        let message = format!("{} ({})", finding.place.message, finding.requirement);
        let mut breach = Breach::new(requirement, &finding.place.pointer, message);
        breach.hint = finding.hint.clone().map(Cow::Owned);
        if finding.severity < Severity::Fail {
            breach = breach.when(Condition::Tolerated);
        }
        j.breach(breach);
    }
}
