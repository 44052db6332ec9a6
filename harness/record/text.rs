//! Keeps a target's text short, in a finding as in a report.

/// The first `limit` characters, with an ellipsis when there were more.
pub fn cut(text: &str, limit: usize) -> String {
    let may_be_longer = text.len() > limit;
    match may_be_longer
        .then(|| text.char_indices().nth(limit))
        .flatten()
    {
        Some((end, _)) => [&text[..end], "…"].concat(),
        None => text.to_owned(),
    }
}
