//! What a registry does with a misaligned entry and with a tampered one (ruling A57).

use std::collections::BTreeSet;

use serde_json::Value;

use super::shown::{Shown, gather};
use super::{probes, signed};
use crate::catalogue::fixtures::{self, Trust};
use crate::catalogue::{Condition, Domain, Req, req};
use crate::record::{Stop, quote};
use crate::role::registry::answer::Item;
use crate::role::registry::assertion::Assertion;
use crate::role::registry::known::Known;
use crate::role::registry::target::Target;
use crate::runner::{Case, Job, Run, Trial};

const MISALIGNED: Req = req!("trust.reject-misaligned");
const VERIFIES: Req = req!("trust.registry-verifies");

type Judge = fn(&Trust, &Domain, &Shown<'_>, &mut Trial) -> Result<String, Stop>;

pub fn cases() -> [Case; 2] {
    [
        Case::new(
            "seeded/trust/misaligned",
            "An entry with another domain's identity is not served.",
            MISALIGNED,
        ),
        Case::new(
            "seeded/trust/tampered",
            "A tampered signature is not treated like a good one.",
            VERIFIES,
        ),
    ]
}

/// Puts the three entries before the sentinel.
pub fn add_entries(entries: &mut Vec<Value>, trust: &Trust) {
    let trust = trust.clone();
    fixtures::insert(entries, [trust.signed, trust.tampered, trust.misaligned]);
}

/// `verifies` is whether the operator says that the registry verifies signatures.
pub async fn play(run: &mut Run, target: Target<'_>, verifies: bool) {
    let domain = &target.known.map(|it| it.domain.clone()).unwrap_or_default();
    let trust = &signed::moved(target.edition, domain);
    let is_seeded = |known: &Known| {
        known.has_identifier_of(&trust.misaligned) && known.has_identifier_of(&trust.tampered)
    };
    let job = |(case, judge): (Case, Judge)| {
        if !target.known.is_some_and(is_seeded) {
            let reason = "needs a misaligned and a tampered entry to be seeded: see --untrusted";
            return Job::left_out(case, reason);
        }
        target.job(case, async move |session, trial| {
            if !verifies {
                trial.judgement = trial.judgement.fork().under(Condition::NotVerifying);
            }
            let answers = gather(target.model, session, true).await?;
            let what = judge(trust, domain, &Shown::of(&answers), trial)?;
            trial.observation = Some(format!("The registry {what}."));
            Ok(())
        })
    };
    let judges: [Judge; 2] = [misaligned, tampered];
    run.execute(cases().into_iter().zip(judges).map(job), 1)
        .await;
}

fn misaligned(
    trust: &Trust,
    domain: &Domain,
    shown: &Shown<'_>,
    trial: &mut Trial,
) -> Result<String, Stop> {
    let Some(item) = shown.get(&trust.misaligned).first() else {
        shown.proves_absence_beside(&probes::control(trial.judgement.edition(), domain))?;
        trial.judgement.saw(MISALIGNED);
        return Ok("dropped the misaligned entry".to_owned());
    };
    let identity = quote(&trust.misaligned["trustManifest"]["identity"]);
    let what = format!("is served, although its identity is {identity}");
    let hint = "refuse an entry whose identity is from a domain unrelated to its publisher";
    blame(*item, MISALIGNED, &what, hint, trial);
    Ok("serves the misaligned entry".to_owned())
}

fn tampered(
    trust: &Trust,
    domain: &Domain,
    shown: &Shown<'_>,
    trial: &mut Trial,
) -> Result<String, Stop> {
    let (good, bad) = (shown.get(&trust.signed), shown.get(&trust.tampered));
    if good.is_empty() {
        let reason = format!(
            "the well-signed entry is not served; can the registry fetch {}?",
            domain.text(Trust::DID_URL)
        );
        return Err(Stop::Inconclusive(reason));
    }
    let Some(item) = bad.first() else {
        shown.proves_absence_beside(&trust.signed)?;
        trial.judgement.saw(VERIFIES);
        return Ok("dropped the tampered entry, and serves the well-signed one".to_owned());
    };
    let (good, bad) = (marks(good, &trust.signed), marks(bad, &trust.tampered));
    let mut unlike = good.symmetric_difference(&bad).peekable();
    if let Some((term, _)) = unlike.peek().copied() {
        // The twins have the same text, so their scores may be compared. A row number may not.
        let particular = shown.particular_terms();
        if !unlike.any(|(term, _)| *term == "score" || !particular.contains(term)) {
            return Err(Stop::Inconclusive(format!(
                "the tampered entry is served with another {}, but that differs from entry to entry anyway",
                quote(term)
            )));
        }
        trial.judgement.saw(VERIFIES);
        return Ok("serves the tampered entry, but marks or scores it differently".to_owned());
    }
    let what = "is served just like its well-signed twin";
    let hint =
        "verify the signature under the framework that `trustSchema` names, and act on the outcome";
    blame(*item, VERIFIES, what, hint, trial);
    Ok("treats the tampered entry like the well-signed one".to_owned())
}

fn blame(item: Item<'_>, requirement: Req, what: &str, hint: &str, trial: &mut Trial) {
    let mut assertion = Assertion::new(requirement, Some(hint));
    assertion.breach_at(item, what);
    assertion.record(trial);
}

/// What the registry added to an entry, less the texts that name this very entry.
fn marks<'a>(items: &[Item<'a>], published: &Value) -> BTreeSet<(&'a str, String)> {
    let identifier = published["identifier"].as_str().unwrap_or_default();
    let members = items.iter().filter_map(|it| it.value.as_object()).flatten();
    let added = members.filter(|(term, _)| published.get(term).is_none());
    added
        .map(|(term, value)| (term.as_str(), value.to_string().replace(identifier, "")))
        .collect()
}
