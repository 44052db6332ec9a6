//! Says whose recorded manifests and answers a checkout refuses.

use std::collections::HashSet;

use serde_json::Value;

use super::flips::Causes;
use crate::catalogue::{Req, req};
use crate::record::{ChangeKind, Exchange, Profile, Record};
use crate::role::manifest::{DOCUMENTS, Kept};
use crate::role::spec_checkout::check::manifests;
use crate::role::spec_checkout::faults::Faults;
use crate::role::spec_checkout::source::Sources;
use crate::role::spec_checkout::source::schema_error::SchemaError;

const RULE: (Req, &str) = (
    req!("spec.records-fit"),
    "tell this implementation's authors, or change the schema if its answers should stay valid",
);

/// With `old`, only what that accepted is reported. Says what was judged.
pub fn check(
    (file, record): (&str, &Record),
    new: &Sources<'_>,
    old: Option<&Sources<'_>>,
    faults: &mut Faults,
) -> String {
    let (mut causes, mut judged) = (Causes::default(), 0);
    let mut keep = |name: &str, judge: &dyn Fn(&Sources<'_>) -> Option<Vec<SchemaError>>| {
        let Some(now) = judge(new) else {
            return;
        };
        judged += 1;
        let before = old.filter(|_| !now.is_empty()).and_then(judge);
        // An object that lacked `a` and now lacks `b` in its place is no worse off.
        let kind = |it: &SchemaError| {
            (
                it.pointer.clone(),
                it.keyword.1.rsplit('/').next().map(str::to_owned),
            )
        };
        let mut known = Vec::from_iter(before.iter().flatten().map(kind));
        let is_known = |it: &&SchemaError| {
            known
                .extract_if(.., |old| *old == kind(it))
                .next()
                .is_some()
        };
        let (_, new): (Vec<_>, Vec<_>) = now.iter().partition(is_known);
        let mut told = HashSet::new();
        for refusal in new {
            if told.insert(&refusal.keyword) {
                causes.add(name, refusal);
            }
        }
    };
    for (name, manifest) in manifests_in(record) {
        keep(&name, &|sources| sources.schemas.judge(&manifest));
    }
    for exchange in record.exchanges.iter().filter(|_| !holds_manifests(record)) {
        keep(&exchange.id, &|sources| answer(sources, old, exchange));
    }
    let name = format!("{} ({file})", record.target);
    causes.report((ChangeKind::Broken, &name), RULE, &new.schemas, faults);
    if judged == 0 {
        return format!("{name} keeps no manifest or answer that the checkout describes.");
    }
    faults.seen.saw(RULE.0);
    format!("{name}: {judged} manifests and answers were judged.")
}

/// A good answer from an operation that only the old API has is refused.
fn answer(
    sources: &Sources<'_>,
    old: Option<&Sources<'_>>,
    exchange: &Exchange,
) -> Option<Vec<SchemaError>> {
    let api = sources.api.as_ref()?;
    if let Some((_, operation)) = api.operation(&exchange.request) {
        return operation.answer_faults(exchange);
    }
    let (name, _) = old?.api.as_ref()?.operation(&exchange.request)?;
    (exchange.response.as_ref()?.status == 200).then(|| vec![api.lacks(name)])
}

fn holds_manifests(record: &Record) -> bool {
    matches!(record.profile, Profile::Manifest | Profile::Publisher)
}

/// Those that were fetched, and the files that a signed record keeps.
fn manifests_in(record: &Record) -> impl Iterator<Item = (String, Value)> {
    let exchanges = record.exchanges.iter().filter(|_| holds_manifests(record));
    let fetched = exchanges.filter_map(|it| Some((it.request.url.clone(), it.document().ok()?)));
    let logged = record.logged.get(DOCUMENTS).into_iter().flatten();
    let kept = logged.flat_map(|text| serde_json::from_str::<Vec<Kept>>(text).unwrap_or_default());
    let kept = kept.filter_map(|it| match it {
        Kept::Read { name, bytes, .. } => Some((name, bytes?.0)),
        _ => None,
    });
    let parsed = |(name, bytes): (String, Vec<u8>)| Some((name, manifests::parse(&bytes).ok()?));
    let all = fetched.chain(kept).filter_map(parsed);
    all.filter(|it| it.1.get("entries").is_some())
}
