//! The rules about how a site advertises its entries (rulings A24 to A28).

use url::Url;

use super::documents::{Validity, is_legacy};
use crate::catalogue::{Condition, req};
use crate::discover::{Mechanism, Outcome, Resolution, Source};
use crate::record::{Breach, Judgement, quote};
use crate::runner::Run;

/// How many sources that were not read get a gap each.
const MAX_NAMED: usize = 5;

pub fn judge(
    run: &mut Run,
    site: &Resolution,
    valid: &Validity<'_>,
    is_folder: bool,
    j: &mut Judgement,
) {
    if site.sources.iter().any(|it| it.outcome == Outcome::Read) {
        judge_found(site, j);
    } else {
        judge_nothing(run, site, is_folder, j);
    }
    for source in site.sources.iter().filter(|it| it.written.is_some()) {
        judge_target(source, valid.get(site.address(source)).copied(), j);
    }
    note_unread(run, site, is_folder);
    judge_link(site, j);
    judge_dns(site, j);
}

fn by(site: &Resolution, mechanism: Mechanism) -> impl Iterator<Item = &Source> {
    site.sources
        .iter()
        .filter(move |it| it.mechanism == mechanism)
}

/// The sources that may hold entries and were not read. What lies on another host is no part of a
/// build folder.
fn unread(site: &Resolution, is_folder: bool) -> impl Iterator<Item = &Source> {
    let is_due = move |it: &Source| !(is_folder && matches!(it.outcome, Outcome::Unfollowed(_)));
    let sources = site.sources.iter();
    sources.filter(move |it| is_due(it) && site.may_hide_entries(it))
}

/// A source that was not read leaves a gap, since it may hold faulty entries.
fn note_unread(run: &mut Run, site: &Resolution, is_folder: bool) {
    let mut unread = unread(site, is_folder);
    for source in unread.by_ref().take(MAX_NAMED) {
        run.gap(&format!(
            "{} may hold entries, and gave this: {}",
            source.url, source.outcome
        ));
    }
    let more = unread.count();
    if more > 0 {
        run.gap(&format!("{more} more sources were not read"));
    }
}

/// A site fails only when every place could be looked at.
fn judge_nothing(run: &mut Run, site: &Resolution, is_folder: bool, j: &mut Judgement) {
    // Such a source has a gap of its own.
    if unread(site, is_folder).next().is_some() {
        return;
    }
    let mut sources = site.sources.iter();
    if let Some(open) = sources.find(|it| !matches!(it.outcome, Outcome::Absent(_))) {
        let (url, outcome) = (&open.url, &open.outcome);
        return run.gap(&format!(
            "no entries were found, and {url} gave this: {outcome}"
        ));
    }
    let path = &j.edition().traits().well_known_path;
    let hint = format!("Serve a manifest at `{path}`.{}", only_at_root(site));
    let message = "no mechanism leads to entries";
    j.report(req!("discovery.some-source"), "", message, hint);
}

/// More of a hint, for a site that was named with a path.
fn only_at_root(site: &Resolution) -> &'static str {
    match site.homes.first().is_some_and(|it| it.path() != "/") {
        true => {
            " `.well-known` counts only at the root of a host, and not under this site's path. If you cannot write there, link to the manifest from your page."
        }
        false => "",
    }
}

/// Whether the address answered, but not with a manifest.
fn has_no_manifest(source: &Source) -> bool {
    matches!(source.outcome, Outcome::Absent(_) | Outcome::Unclear(_))
}

fn judge_found(site: &Resolution, j: &mut Judgement) {
    let has_entries = |it: &Source| !site.entries_of(it).is_empty();
    if site.sources.iter().any(has_entries) {
        j.saw(req!("discovery.some-source"));
    }
    let known = req!("discovery.well-known");
    let legacy = req!("discovery.leave-legacy-path");
    let Some(file) = by(site, Mechanism::WellKnown).next() else {
        return;
    };
    if file.outcome != Outcome::Read && !has_no_manifest(file) {
        return;
    }
    j.saw(known);
    j.saw(legacy);
    if file.outcome == Outcome::Read {
        return;
    }
    let hint = "Serve the manifest at this address: many consumers look nowhere else.".to_owned()
        + only_at_root(site);
    j.report(known, "", format!("{}: {}", file.url, file.outcome), hint);
    let mut leading = site.sources.iter().filter(|it| !has_no_manifest(it));
    if leading.all(|it| is_legacy(it) || it.mechanism == Mechanism::Nested)
        && by(site, Mechanism::LegacyWellKnown).any(|it| it.outcome == Outcome::Read)
    {
        let hint = "Serve the same file as `/.well-known/ard.json`.";
        j.report(legacy, "", "the site is on `ai-catalog.json` alone", hint);
    }
}

/// What an advertised address led to. One that we could not try is not judged.
fn judge_target(source: &Source, valid: Option<bool>, j: &mut Judgement) {
    let requirement = match source.mechanism {
        Mechanism::Agentmap => req!("discovery.agentmap-target"),
        Mechanism::Dns => req!("discovery.dns"),
        Mechanism::Nested => req!("manifest.nested-valid"),
        _ => req!("discovery.link-target"),
    };
    let breach = |requirement, fault: &str| {
        let breach = Breach::new(requirement, "", format!("{}: {fault}", quote(&source.url)));
        match source.mechanism {
            Mechanism::LinkHeader => breach.when(Condition::Header),
            _ => breach,
        }
    };
    let (finite, outcome) = (req!("manifest.nested-finite"), source.outcome.to_string());
    let as_tree = "Nest catalogs as a tree of at most four levels.";
    match (&source.outcome, valid) {
        (Outcome::Read, Some(true)) => j.saw(requirement),
        (Outcome::Read, Some(false)) => j.breach(
            breach(requirement, "it is not a valid manifest")
                .hint("Correct the findings inside it."),
        ),
        (Outcome::Absent(_) | Outcome::Unclear(_), _) => j.breach(
            breach(requirement, &outcome)
                .hint("Serve a manifest there, or stop advertising the address."),
        ),
        (Outcome::Cycle, _) => j.breach(breach(finite, &outcome).hint(as_tree)),
        _ => {}
    }
    if source.too_deep {
        j.breach(breach(finite, "it is nested more than four levels deep").hint(as_tree));
    }
    if source.mechanism == Mechanism::Nested && source.outcome == Outcome::Read {
        j.saw(finite);
    }
    let written = source.written.as_deref().unwrap_or_default();
    if source.mechanism == Mechanism::Agentmap && Url::parse(written).is_err() {
        let fault = format!("the line gives it as {}", quote(written));
        let hint = "Write the whole URL after `Agentmap:`, as for `Sitemap:`.";
        j.breach(breach(requirement, &fault).hint(hint));
    }
}

fn judge_link(site: &Resolution, j: &mut Judgement) {
    let emitted = req!("discovery.link-emitted");
    let rel = &j.edition().traits().link_relation;
    if by(site, Mechanism::InPage).any(|it| matches!(it.outcome, Outcome::Blocked(_))) {
        return;
    }
    let mut links = site.page.iter().flat_map(|page| &page.links);
    j.saw(emitted);
    if !links.any(|link| link.in_head && link.has(rel)) {
        let mut message = format!("no `<link rel=\"{rel}\">` was found in the home page's head");
        if by(site, Mechanism::LinkHeader).next().is_some() {
            message += ", and consumers need not read its Link header";
        }
        j.report(emitted, "", message, "Add one that points to the manifest.");
    }
}

fn judge_dns(site: &Resolution, j: &mut Judgement) {
    let dns = req!("discovery.dns");
    if by(site, Mechanism::Dns).any(|it| it.written.is_some()) {
        j.saw(dns);
    } else if by(site, Mechanism::Dns).next().is_some() {
        let message = "no record was seen at the example names";
        j.breach(Breach::new(dns, "", message));
    }
}
