//! The summary for a CI job page: the verdict first, then what to fix.

mod page;

use std::collections::HashSet;

use self::page::{Markdown, block, code, folded, headed_block, item};
use super::causes::{self, Cause};
use super::diff::{Diff, Kind};
use super::text::{counted, duration};
use super::{account, changes, features, gate, summary, traffic};
use crate::catalogue::Severity;
use crate::record::{CaseResult, Change, Outcome, Record, Waiver, Waivers};

pub fn render(record: &Record) -> String {
    let mut page = match record.against {
        Some(_) => Markdown::comment(),
        None => Markdown::default(),
    };
    overview(&mut page, record);
    let gate = gate::lines(record);
    let failing = gate.get(1..).unwrap_or_default();
    page.section("What fails the gate", failing, |line| item(&[line]));
    page.section("Gaps in the evidence", &record.gaps, |gap| item(&[gap]));

    let sufficient = record.baseline.iter().flat_map(Waivers::sufficient);
    let known: HashSet<_> = sufficient.map(Waiver::key).collect();
    let is_known = |case: &CaseResult, id: &str| known.contains(&(case.id.as_str(), id));
    let mut found = causes::unwaived(record);
    found.retain(|it| it.severity >= Severity::Warn && !changes::is_listed(record, it));
    let (failures, warnings) =
        found.split_at(found.partition_point(|it| it.severity == Severity::Fail));
    let errors = record.results.iter().filter(|case| {
        let needs = case.broken_on();
        let known = !needs.is_empty() && needs.iter().all(|id| is_known(case, id));
        summary::lacks_finding(case) && !known
    });

    let told = |cause: &Cause<'_>| {
        let block = headed_block(&cause.heading, &super::item::lines(record, cause));
        let link = cause.info.and_then(|it| super::trace::link(record, it));
        let link = link.map(|link| format!("[The rule in the specification]({link})\n\n"));
        block + &link.unwrap_or_default() + &folded("Cases", &super::item::cases(record, cause))
    };
    let waiver = |it: &Waiver| item(&[&it.case, &it.requirement, &it.reason]);
    let title = match record.baseline.is_some() || record.against.is_some() {
        true => "New failures",
        false => "Failures",
    };
    page.section(title, failures, told);
    page.section("Errors", &errors.collect::<Vec<_>>(), |case| {
        block(&case.id, &[account::reason(case)])
    });
    if let Some(Waivers { stale, waived, .. }) = &record.baseline {
        page.section("No longer failing: remove from the baseline", stale, waiver);
        page.section("Waived failures", waived, waiver);
    }
    page.section("Warnings", warnings, told);
    page.section("Who can read this site", &record.readers, |it| {
        item(&[&it.name, &it.finds.to_string(), &it.why])
    });
    for (kind, changes) in changes::groups(record) {
        page.section(kind.title(), changes, change);
    }
    if record.against.is_some() {
        return page.finish();
    }
    page.section(
        "Reasons why features were not shown",
        &features::not_shown(record),
        |(why, all)| {
            format!(
                "- {}: {}\n",
                features::names(all.iter().copied()),
                code(why)
            )
        },
    );
    let untested = summary::untested(record);
    page.section(
        "Reasons why requirements were not tested",
        &untested,
        |(why, all)| format!("- {}: {}\n", counted(all.len(), "requirement"), code(why)),
    );
    again(&mut page, record);
    page.finish()
}

fn change(change: &Change) -> String {
    let place = change.place.as_deref().unwrap_or_default();
    let said = item(&[&change.subject, &change.example(), place]);
    let breaks = changes::breaks(change).map(|it| format!("**{it}**"));
    let effect = breaks.or(changes::bearing(change).map(|it| code(&it)));
    said + &effect.map_or(String::new(), |it| format!("  - {it}\n"))
}

/// What changed between two runs.
pub fn diff(diff: &Diff) -> String {
    let mut page = Markdown::default();
    page.add(&format!("## ARD conformance: {}", diff.headline()));
    for (age, record) in [("Old", diff.old), ("New", diff.new)] {
        let verdict = summary::verdict(record);
        page.add(&format!("{age}: **{verdict}**, {}", about(record)));
    }
    page.section(
        "The runs differ in",
        &diff.differences,
        |(what, old, new)| format!("- {what}: {}, now {}\n", code(old), code(new)),
    );
    page.section("Gaps in the new run", &diff.new.gaps, |gap| item(&[gap]));
    for (title, losses) in diff.features.sections() {
        page.section(title, losses, |loss| item(&[&loss.describe()]));
    }
    for (kind, changes) in &diff.changes {
        page.section(kind.title(), changes, |change| match kind {
            Kind::Broke | Kind::Warned => block(change.case, &change.lines()),
            _ => item(&[change.case, change.requirement, &change.movement()]),
        });
    }
    page.finish()
}

fn about(record: &Record) -> String {
    format!("{} ({})", code(&record.target), summary::scope(record))
}

fn overview(page: &mut Markdown, record: &Record) {
    page.add(&format!("## ARD conformance: {}", summary::verdict(record)));
    page.add(&about(record));
    if let Some(files) = changes::files(record) {
        page.add(&format!("Changed: {}", code(&files)));
    }
    page.add(&changes::summary(record).unwrap_or_else(|| counts(record)));
    if let Some(why) = summary::unseen_artifacts(record) {
        page.add(&format!("Artifacts: {}", code(why)));
    }
    if let Some(added) = summary::added(record) {
        page.add(&format!("Added cases: {added}."));
    }
    if !record.features.is_empty() {
        let states = features::by_state(record).into_iter();
        let items = states.map(|(state, names)| format!("- Features {state}: {names}\n"));
        page.add(&String::from_iter(items));
    }
    if let Some(counts) = summary::baseline(record).first() {
        page.add(&format!("Baseline: {counts}."));
    }
    match gate::lines(record).first() {
        Some(counts) => page.add(&format!("Gate: {counts}.")),
        None if record.baseline.is_some() => {}
        None => page.add(&format!("The exit code is {}.", record.exit_code())),
    }
    let latency = traffic::latency(record).into_iter();
    let lines = latency.map(|it| format!("Latency of {it}"));
    let lines = lines.chain(traffic::repeated(record));
    let list = String::from_iter(lines.map(|line| format!("- {line}\n")));
    if !list.is_empty() {
        page.add(&list);
    }
}

fn counts(record: &Record) -> String {
    let counts = summary::counts(record.built_in_cases());
    let row = |cell: &dyn Fn(&Outcome, &usize) -> String| -> String {
        let cells = counts.iter().map(|(outcome, count)| cell(outcome, count));
        cells.map(|cell| format!(" {cell} |")).collect()
    };
    format!(
        "| cases |{}\n| --: |{}\n| {} |{}",
        row(&|outcome, _| outcome.to_string()),
        row(&|_, _| "--:".to_owned()),
        record.built_in_cases().count(),
        row(&|_, count| count.to_string()),
    )
}

fn again(page: &mut Markdown, record: &Record) {
    page.add("### See it again");
    page.add(&format!(
        "Run the same command with {} to repeat its random choices, and with `--only CASE` for \
         one case. `ard-conformance explain ID` describes a case or a rule.",
        code(&format!("--rng-seed {}", record.seed))
    ));
    page.add(&format!(
        "Judged by {} at {}, in {}.",
        code(&format!("{} {}", record.tool.name, record.tool.version)),
        code(&record.started_at),
        duration(record.millis)
    ));
}
