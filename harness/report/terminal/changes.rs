//! The lists of a `spec` run on a terminal.

use super::{BOLD, DIM};
use crate::record::{Change, ChangeKind, Record};
use crate::report::changes::{bearing, breaks, groups};
use crate::report::text::{cut, visible};

/// How many changes of one kind are shown, unless it is verbose.
const SHOWN: usize = 40;
/// The same for the kinds that only follow from others.
const FEW: usize = 10;
const DETAIL_CHARS: usize = 500;

pub fn lines(record: &Record, verbose: bool) -> Vec<String> {
    let mut lines = Vec::new();
    for (kind, changes) in groups(record) {
        lines.push(format!("{BOLD}{}{BOLD:#}: {}", kind.title(), changes.len()));
        let shown = match kind {
            _ if verbose => changes.len(),
            _ if kind == ChangeKind::Fixed || kind >= ChangeKind::Tightening => FEW,
            _ => SHOWN,
        };
        lines.extend(changes.iter().take(shown).flat_map(item));
        if let Some(more @ 1..) = changes.len().checked_sub(shown) {
            lines.push(format!(
                "  {DIM}and {more} more, which --verbose lists{DIM:#}"
            ));
        }
        lines.push(String::new());
    }
    lines
}

fn item(change: &Change) -> Vec<String> {
    let said = [change.subject.clone(), cut(&change.example(), DETAIL_CHARS)];
    let said = Vec::from_iter(
        said.iter()
            .filter(|it| !it.is_empty())
            .map(|it| visible(it)),
    );
    let place = change
        .place
        .as_deref()
        .map(|it| format!("{DIM}{}:{DIM:#} ", visible(it)));
    let first = format!("  {}{}", place.unwrap_or_default(), said.join(": "));
    let effect = breaks(change).or(bearing(change));
    let effect = effect.map(|it| format!("    {}", visible(&it)));
    [first].into_iter().chain(effect).collect()
}
