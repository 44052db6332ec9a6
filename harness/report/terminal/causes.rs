//! The causes on a terminal: an item for each, and a ranked list of them.

use super::{BOLD, DIM, labelled, tag};
use crate::catalogue::Severity;
use crate::record::{Outcome, Record};
use crate::report::causes::Cause;
use crate::report::text::{counted, visible};
use crate::report::{account, item, snippet};

/// How many causes the closing list ranks, and how many notes are told, unless it is verbose.
const RANKED: usize = 10;
const NOTES: usize = 2;

/// The lines of one item. With `verbose`, its exchange and each of its cases are among them.
pub fn item(record: &Record, cause: &Cause<'_>, number: usize, verbose: bool) -> Vec<String> {
    let finding = cause.example.finding;
    let mut lines = match &finding.place.source {
        Some(source) => vec![snippet::render(record, cause, source)],
        None => {
            let (tag, heading) = (grade(cause), visible(&cause.heading));
            let mut lines = vec![format!("{tag} {BOLD}{number}. {heading}{BOLD:#}")];
            let exchange = finding.place.exchange.as_deref().filter(|_| verbose);
            let exchange = exchange.and_then(|id| record.exchange(id));
            let told = exchange.into_iter().flat_map(account::exchange);
            lines.extend(
                told.chain(item::lines(record, cause))
                    .map(|it| labelled(&it)),
            );
            lines
        }
    };
    if verbose {
        let rule = cause.info.map(|it| ("asks", visible(&it.summary)));
        let cases = item::cases(record, cause)
            .into_iter()
            .map(|it| ("case", it));
        lines.extend(rule.into_iter().chain(cases).map(|it| labelled(&it)));
    }
    lines
}

/// A line for each of the first few.
pub fn notes(notes: &[Cause<'_>]) -> Vec<String> {
    let line = |it: &Cause<'_>| {
        let (rule, place) = (&it.example.finding.requirement, &it.example.finding.place);
        format!("{} {}: {}", grade(it), visible(rule), account::place(place))
    };
    let shown = if notes.len() > NOTES + 1 {
        NOTES
    } else {
        notes.len()
    };
    let mut lines = Vec::from_iter(notes.iter().take(shown).map(line));
    lines.extend(more(notes.len() - shown, "more note"));
    lines
}

pub fn ranked(causes: &[Cause<'_>], verbose: bool) -> Vec<String> {
    if causes.is_empty() {
        return Vec::new();
    }
    let shown = if verbose { causes.len() } else { RANKED };
    let mut lines = vec![format!("{BOLD}What to fix{BOLD:#}")];
    for (cause, number) in causes.iter().take(shown).zip(1..) {
        let (tag, heading) = (grade(cause), visible(&cause.heading));
        let rule = visible(&cause.example.finding.requirement);
        lines.push(format!("{number:>3}. {tag} {heading} {DIM}({rule}){DIM:#}"));
    }
    lines.extend(more(causes.len().saturating_sub(shown), "more cause"));
    lines
}

fn more(count: usize, noun: &str) -> Option<String> {
    let more = counted(count, noun);
    (count > 0).then(|| format!("{DIM}and {more}, which --verbose lists{DIM:#}"))
}

fn grade(cause: &Cause<'_>) -> String {
    match cause.severity {
        Severity::Fail => tag(Outcome::Fail),
        Severity::Warn => tag(Outcome::Warn),
        Severity::Note | Severity::None => format!("{BOLD}NOTE{BOLD:#}"),
    }
}
