//! Several runs on a terminal: where they disagree, and what changed from one to the next.

use super::{BOLD, DIM, labelled, style, verdict};
use crate::record::CaseResult;
use crate::report::comparison::Comparison;
use crate::report::diff::{Diff, Kind};
use crate::report::text::{counted, visible};

/// How many disagreements of each rank a comparison lists unless it is verbose.
const DISAGREEMENTS: usize = 10;
/// How many changes of each kind a diff lists unless it is verbose. All that broke is listed.
const CHANGES: usize = 20;

/// The disagreements, with a column for each run, then the runs' verdicts in the same order.
pub fn compare(comparison: &Comparison, verbose: bool) -> String {
    let mut lines = Vec::new();
    let limit = if verbose { usize::MAX } else { DISAGREEMENTS };
    for (rank, rows) in &comparison.groups {
        let total = counted(rows.len(), "case");
        lines.push(format!("{BOLD}{}{BOLD:#}: {total}", rank.title()));
        if !rank.disagrees() {
            continue;
        }
        let numbers = (1..=comparison.records.len()).map(|n| format!("{:<22}", format!("[{n}]")));
        lines.push(format!("  {DIM}{}case{DIM:#}", numbers.collect::<String>()));
        for row in rows.iter().take(limit) {
            let cells: String = row.cells.iter().copied().map(cell).collect();
            lines.push(format!("  {cells}{}", visible(row.id)));
        }
        lines.extend(more(rows.len(), limit));
    }
    lines.push(String::new());
    for (number, record) in (1..).zip(comparison.records) {
        lines.push(format!("[{number}] {}", verdict(record)));
    }
    lines.push(format!("{BOLD}{}{BOLD:#}\n", comparison.headline()));
    lines.join("\n")
}

/// The changes by kind, then both verdicts, how the runs differ, and the totals.
pub fn diff(diff: &Diff, verbose: bool) -> String {
    let mut lines = Vec::new();
    for (kind, changes) in &diff.changes {
        let (title, total) = (kind.title(), changes.len());
        lines.push(format!("{BOLD}{title}{BOLD:#}: {total}"));
        let shows_all = verbose || *kind == Kind::Broke;
        let limit = if shows_all { total } else { CHANGES };
        for change in changes.iter().take(limit) {
            let (case, rule) = (visible(change.case), visible(change.requirement));
            if *kind <= Kind::Warned {
                lines.push(format!("  {BOLD}{case}{BOLD:#}"));
                for line in change.lines() {
                    lines.push(format!("  {}", labelled(&line)));
                }
            } else {
                let movement = change.movement();
                lines.push(format!("  {case} {DIM}({rule}){DIM:#}: {movement}"));
            }
        }
        lines.extend(more(total, limit));
        lines.push(String::new());
    }
    for (title, losses) in diff.features.sections() {
        lines.push(format!("{BOLD}{title}{BOLD:#}: {}", losses.len()));
        lines.extend(losses.iter().map(|it| format!("  {}", it.describe())));
        lines.push(String::new());
    }
    lines.push(format!("[old] {}", verdict(diff.old)));
    lines.push(format!("[new] {}", verdict(diff.new)));
    for (what, old, new) in &diff.differences {
        lines.push(visible(&format!("The {what} differs: {old}, now {new}")));
    }
    lines.push(format!("{BOLD}{}{BOLD:#}\n", diff.headline()));
    lines.join("\n")
}

fn more(total: usize, shown: usize) -> Option<String> {
    let more = total.saturating_sub(shown);
    (more > 0).then(|| format!("  {DIM}and {more} more, which --verbose lists{DIM:#}"))
}

fn cell(case: Option<&CaseResult>) -> String {
    let Some(case) = case else {
        return format!("{:<22}", "-");
    };
    let answer = case.answer.as_ref().map(|it| visible(&it.to_string()));
    let text = format!("{} {}", case.outcome, answer.unwrap_or_default());
    let style = style(case.outcome);
    format!("{style}{text:<21}{style:#} ")
}
