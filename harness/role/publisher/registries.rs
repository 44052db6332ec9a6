//! The registries that a site advertises (rulings A10 and A52).

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;
use url::Url;

use crate::catalogue::{Req, req};
use crate::discover::{Reach, is_blocked};
use crate::record::{Judgement, Outcome, Record, quote};
use crate::role::{Suite, registry};
use crate::rules::entry::{is_registry, is_type};
use crate::runner::{Plan, Run, Selection};

pub const BASE: Req = req!("discovery.registry-entry-base");
const TYPE: &str = "application/ai-registry+json";
const MAX_REGISTRIES: usize = 10;
const CONCURRENCY: usize = 4;

/// Judges what the entries alone show, and gives the base URLs that are worth a visit.
pub fn judge_entries(entries: &[&Value], origin: &Url, j: &mut Judgement) -> BTreeSet<Url> {
    let typed = req!("discovery.registry-entry-type");
    let mut bases = BTreeSet::new();
    for entry in entries
        .iter()
        .filter(|it| it["type"].as_str().is_some_and(is_registry))
    {
        let name = quote(&entry["identifier"]);
        j.saw(typed);
        if !entry["type"].as_str().is_some_and(|it| is_type(it, TYPE)) {
            let message = format!("{name} has the type {}", quote(&entry["type"]));
            j.report(typed, "", message, format!("Change it to `{TYPE}`."));
        }
        // One that ends in /search has a finding of its own.
        let url = entry["url"].as_str().and_then(|it| origin.join(it).ok());
        bases.extend(url.filter(|it| !it.path().trim_end_matches('/').ends_with("/search")));
    }
    bases
}

/// Each registry gets a verdict of its own, since a site may advertise one that it does not run.
pub async fn examine(
    run: &mut Run,
    bases: BTreeSet<Url>,
    reach: &Reach<'_>,
    j: &mut Judgement,
) -> Result<()> {
    if bases.len() > MAX_REGISTRIES {
        let reason = format!(
            "only {MAX_REGISTRIES} of {} registries were looked at (see the registry command)",
            bases.len()
        );
        j.cut_short(BASE, reason);
    }
    for base in bases.into_iter().take(MAX_REGISTRIES) {
        let stranger = match reach.stranger(&base) {
            Ok(stranger) => stranger,
            Err(why) => {
                run.observe(format!("The registry {base} was not tested: {why}."));
                continue;
            }
        };
        let plan = Plan {
            selection: Selection::default(),
            progress: indicatif::ProgressBar::hidden(),
            ..run.plan.clone()
        };
        let options = registry::Options {
            concurrency: CONCURRENCY,
            ..registry::Options::new(base, Suite::default().registry()?)
        };
        let transport = stranger.as_deref().map_or(reach.transport, |http| http);
        let record = registry::run(Run::new(plan), options, transport).await?;
        judge_base(&record, j);
        run.observe(verdict_line(&record));
    }
    Ok(())
}

fn judge_base(record: &Record, j: &mut Judgement) {
    let searches = record.exchanges.iter().filter(|it| {
        it.request.method == "POST"
            && Url::parse(&it.request.url).is_ok_and(|url| url.path().ends_with("/search"))
    });
    let statuses: Vec<u16> = searches
        .filter_map(|it| Some(it.response.as_ref()?.status))
        .collect();
    if statuses.contains(&200) {
        j.saw(BASE);
    } else if let Some(status) = statuses.last().filter(|status| !is_blocked(**status)) {
        let message = format!("a search below {} gets status {status}", record.target);
        let hint = "Give the URL to which `/search` is added.";
        j.report(BASE, "", message, hint);
    }
}

fn verdict_line(record: &Record) -> String {
    let cases = record.results.iter();
    let with = |outcome| cases.clone().filter(move |it| it.outcome == outcome);
    let mut line = format!(
        "The registry {} is {} (black-box; {} cases passed, {} warned, {} failed)",
        record.target,
        record.verdict,
        with(Outcome::Pass).count(),
        with(Outcome::Warn).count(),
        with(Outcome::Fail).count(),
    );
    let failed = with(Outcome::Fail).map(|it| &it.id);
    if let Some(first) = failed.chain(&record.gaps).next() {
        line += &format!(": {first}. The registry command tells more");
    }
    line + "."
}
