//! What `--require` and `--deny` made of a run, in words.

use std::collections::{BTreeSet, HashSet};

use super::text::counted;
use super::{features, summary};
use crate::record::{FeatureName, FeatureState, Finding, Record, Setting, Waiver, Waivers};

/// One sentence, then each thing that fails the gate. Empty for a run without those flags.
pub fn lines(record: &Record) -> Vec<String> {
    if !record.has_gate() {
        return Vec::new();
    }
    let (unmet, denied) = (unmet(record), denied(record));
    let mut counts = Vec::new();
    if record.has(Setting::Require) {
        let all = record.required().len();
        let (shown, all) = (all - unmet.len(), counted(all, "required feature"));
        counts.push(format!("{shown} of {all} shown"));
    }
    if record.has(Setting::Deny) {
        let noun = match record.baseline {
            Some(_) => "new denied warning",
            None => "denied warning",
        };
        counts.push(counted(denied.len(), noun));
    }
    let (counts, code) = (counts.join(", "), record.exit_code());
    let first = format!("{counts}; the exit code is {code}");
    [vec![first], unmet, denied].concat()
}

/// A line for each required feature that was not shown.
pub fn unmet(record: &Record) -> Vec<String> {
    let unmet = record.unmet(record.required()).into_iter();
    unmet.map(|it| why_unmet(record, it)).collect()
}

pub fn why_unmet(record: &Record, (name, state): (FeatureName, FeatureState)) -> String {
    let feature = record.features.iter().find(|it| it.name == name);
    let reason = feature.and_then(|it| Some(format!(" ({})", it.reason.as_ref()?)));
    let (state, reason) = (features::label(state), reason.unwrap_or_default());
    format!("required, but {state}: {name}{reason}")
}

fn denied(record: &Record) -> Vec<String> {
    let known = record.baseline.iter().flat_map(Waivers::sufficient);
    let known: HashSet<_> = known.map(Waiver::key).collect();
    let denied = summary::findings(record).filter(|(_, it)| record.denies(it));
    let denied = BTreeSet::from_iter(denied.map(|(case, it)| (&*case.id, &*it.requirement)));
    let new = denied.into_iter().filter(|it| !known.contains(it));
    new.map(|(case, requirement)| format!("denied: {case} ({requirement})"))
        .collect()
}

/// Those of a baseline's entries that bear on the verdict. The badge and the statement count no
/// other, since a denied warning is the user's own affair.
pub fn of_failures<'a>(record: &Record, waivers: &'a [Waiver]) -> Vec<&'a Waiver> {
    let keys = |keep: &dyn Fn(&Finding) -> bool| -> HashSet<(&str, &str)> {
        let kept = summary::findings(record).filter(|(_, it)| keep(it));
        kept.map(|(case, it)| (&*case.id, &*it.requirement))
            .collect()
    };
    let (denied, failed) = (keys(&|it| record.denies(it)), keys(&|it| record.fails(it)));
    let counts = |it: &&Waiver| failed.contains(&it.key()) || !denied.contains(&it.key());
    waivers.iter().filter(counts).collect()
}
