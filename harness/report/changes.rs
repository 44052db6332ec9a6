//! What a change to the specification does, as lists by kind.

use super::text::{BOLD, DIM, cut, visible};
use crate::record::{Change, ChangeKind, Record};

/// A longer subject pushes its own line out, and not the whole column.
const SUBJECT_CHARS: usize = 48;
const DETAIL_CHARS: usize = 240;

pub fn groups(record: &Record) -> Vec<(ChangeKind, &[Change])> {
    let groups = record.changes.chunk_by(|a, b| a.kind == b.kind);
    groups.map(|group| (group[0].kind, group)).collect()
}

/// For a terminal. Flips stand under their requirement, and requirements under their section.
pub fn lines(record: &Record) -> Vec<String> {
    let mut lines = Vec::new();
    for (kind, changes) in groups(record) {
        lines.push(format!("{BOLD}{}{BOLD:#}: {}", kind.title(), changes.len()));
        let widths = changes.iter().map(|it| it.subject.chars().count());
        let width = widths.max().unwrap_or(0).min(SUBJECT_CHARS);
        let mut heading = None;
        for change in changes {
            let subject = visible(&change.subject);
            let detail = visible(&cut(&change.detail, DETAIL_CHARS));
            let requirements = visible(&change.requirements.join(", "));
            if kind > ChangeKind::Loosening {
                lines.push(format!("  {subject} {DIM}{detail}{DIM:#}"));
                lines.push(format!("    {requirements}"));
                continue;
            }
            if heading.replace(&change.requirements) != Some(&change.requirements) {
                lines.push(match requirements.is_empty() {
                    true => "  your manifests".to_owned(),
                    false => format!("  {requirements}"),
                });
            }
            lines.push(format!("    {subject:<width$}  {DIM}{detail}{DIM:#}"));
        }
        lines.push(String::new());
    }
    lines
}
