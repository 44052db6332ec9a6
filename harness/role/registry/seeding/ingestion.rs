//! The cases on whether a registry serves what it crawled from our publisher.

use std::time::Duration;

use serde_json::Value;

use super::sentinel::{self, Presence};
use crate::catalogue::req;
use crate::record::{Breach, Stop, quote};
use crate::runner::{Case, Run, Trial};

pub const OTHER_DOMAIN: &str =
    "if the registry takes only domains that it has verified, pass --domain with one of yours";

/// One place of our publisher, and what became of the entry that only this place has.
pub struct Source<'a> {
    pub path: &'a str,
    pub entry: &'a Value,
    pub fetched: bool,
    pub shown: Result<Presence, Stop>,
}

pub fn cases() -> [Case; 2] {
    [
        Case::new(
            "ingest/well-known",
            "Pointed at a publisher, it serves the entries of the well-known file.",
            req!("ingest.manifests"),
        ),
        Case::new(
            "ingest/in-page",
            "Pointed at a page, it serves the entry embedded there.",
            req!("ingest.in-page"),
        ),
    ]
}

/// A source that was never fetched proves nothing: nobody may have told the registry of it. Nor
/// does a missing entry, unless the registry is known to take our names.
pub fn conclude(run: &mut Run, case: &Case, source: Source<'_>, takes_names: bool) {
    let Source { path, entry, .. } = source;
    let mut trial = Trial::new(run.judgement());
    trial.stop = match source.shown {
        Err(stop) => Some(stop),
        Ok(_) if !source.fetched => Some(Stop::Inconclusive(format!(
            "nothing fetched {path} from our publisher; point the registry at it"
        ))),
        Ok(Presence::NotFound) => Some(Stop::Inconclusive(format!(
            "{path} was fetched and no search found its entry, but only List can show that it is absent"
        ))),
        Ok(Presence::OutOfReach) => Some(sentinel::out_of_reach(entry)),
        Ok(Presence::Absent) if !takes_names => Some(Stop::Inconclusive(format!(
            "{path} was fetched, but no entry under our names in .example showed; {OTHER_DOMAIN}"
        ))),
        Ok(presence) => {
            let name = quote(&entry["identifier"]);
            let message = format!("{path} was fetched, but {name} did not show in time");
            let hint = "index what you crawl; if that is slow, raise --seed-timeout";
            for &requirement in &case.requirements {
                trial.judgement.saw(requirement);
                if presence == Presence::Absent {
                    let breach = Breach::new(requirement, "", &message);
                    trial.judgement.breach(breach.hint(hint));
                }
            }
            None
        }
    };
    run.conclude(case, trial, Duration::ZERO);
}
