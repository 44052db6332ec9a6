//! Judges the manifests that the user gave.

use anyhow::{Result, ensure};
use serde_json::Value;

use super::examples::{located, refusal};
use crate::catalogue::{Condition, Req, req};
use crate::record::{Change, ChangeKind};
use crate::role::spec_checkout::faults::Faults;
use crate::role::spec_checkout::source::schemas::Schemas;
use crate::rules::json;
use crate::rules::manifest::locate::Cursor;

const FIT: Req = req!("spec.user-manifests-fit");
/// The most memory that a parsed manifest may take: about 100,000 ordinary entries.
const MAX_MEBIBYTES: usize = 448;

pub struct Manifest {
    pub name: String,
    pub bytes: Vec<u8>,
}

pub fn parse(bytes: &[u8]) -> Result<Value> {
    ensure!(
        json::Size::of(bytes).weight <= MAX_MEBIBYTES << 20,
        "a schema judges it whole, which needs over {MAX_MEBIBYTES} MiB of memory (give a part of it)"
    );
    json::parse_file(bytes)
}

impl Manifest {
    pub fn check(&self, new: &Schemas<'_>, old: Option<&Schemas<'_>>, faults: &mut Faults) {
        let bytes = json::without_bom(&self.bytes);
        let judged = parse(bytes)
            .map_err(|why| why.to_string())
            .and_then(|value| {
                let now = new
                    .judge(&value)
                    .ok_or("the checkout has no schema for it")?;
                Ok((old.and_then(|old| old.judge(&value)), now))
            });
        let (before, now) = match judged {
            Ok(both) => both,
            Err(why) => return faults.gap(FIT, format!("{} was not judged: {why}", self.name)),
        };
        faults.seen.saw(FIT);
        let was_refused = before.as_ref().is_some_and(|faults| !faults.is_empty());
        let mut cursor = Cursor::new(bytes, &self.name);
        for (fault, span) in located(&String::from_utf8_lossy(bytes), &now) {
            let breach = refusal(FIT, new, fault);
            let breach = match was_refused {
                true => breach
                    .when(Condition::RefusedBefore)
                    .hint("the old schema refuses this manifest too"),
                false => breach.hint("change the manifest, or the schema if it should stay valid"),
            };
            faults.report(breach, Some(cursor.source(span)));
        }
        if let (Some([]), [fault, ..]) = (before.as_deref(), &now[..]) {
            let change = Change::new(ChangeKind::Broken, &self.name, fault.to_string());
            faults.changes.push(change);
        }
    }
}
