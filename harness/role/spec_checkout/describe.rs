//! Words and places the findings about a checkout.

use crate::record::{Breach, Judgement, Source};

/// How many names a sentence lists.
const LISTED: usize = 12;
/// In a message, it stands between a schema's complaint and the keyword that made it.
pub const BY_KEYWORD: &str = ", by ";

/// Writes a breach, together with its place in a file.
pub fn report_at(breach: Breach, source: Option<Source>, j: &mut Judgement) {
    let mut one = j.fork();
    if let Some(source) = &source {
        // A baseline names the finding by its message, which stays the same when the example moves.
        let file = source.file.rsplit('/').next().unwrap_or_default();
        let (fault, _keyword) =
            (breach.message.rsplit_once(BY_KEYWORD)).unwrap_or((&breach.message, ""));
        one.set_subject(&format!("{file}: {}{fault}", j.subject()));
    }
    one.breach(breach);
    for place in one.places_mut() {
        place.source.clone_from(&source);
    }
    j.merge(one);
}

pub fn listed(names: &[String]) -> String {
    match names.split_at(names.len().min(LISTED)) {
        ([], _) => "none".to_owned(),
        (all, []) => all.join(", "),
        (first, rest) => format!("{} and {} more", first.join(", "), rest.len()),
    }
}
