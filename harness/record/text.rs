//! Keeps a target's text short, in a finding as in a report.

/// The first `limit` characters, with an ellipsis when there were more.
pub fn cut(text: &str, limit: usize) -> String {
    let mut rest = text.chars();
    let mut kept: String = rest.by_ref().take(limit).collect();
    kept.extend(rest.next().map(|_| '…'));
    kept
}
