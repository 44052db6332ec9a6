//! Says what is wrong, and how far it reaches.

use std::collections::BTreeSet;

use super::{Found, Group, keyword_of};
use crate::catalogue::fixtures::CANARY;
use crate::catalogue::{Severity, catalogue, req};
use crate::record::{Finding, Record};
use crate::report::text::{counted, cut, listed};
use crate::report::trace;

/// How many filter keys a heading names.
const KEYS: usize = 6;
const HEADING_CHARS: usize = 200;

/// Outside backticks, only a note's heading holds text that is not the catalogue's.
pub fn heading(record: &Record, group: &Group<'_>, example: Found<'_>) -> String {
    if let Some(keyword) = keyword_of(example) {
        let place = quoted(&keyword.file_and_line());
        return format!("The schema refuses valid vectors at {place}");
    }
    let given = record
        .requirement(group.id)
        .and_then(|it| it.breach.as_ref());
    if let Some(breach) = given.filter(|_| group.severity > Severity::Note) {
        return quoted(breach);
    }
    let own = trace::breach(group.id).filter(|_| !example.case.added);
    let Some(breach) = own.filter(|_| group.severity > Severity::Note) else {
        return match (group.severity, record.requirement(group.id)) {
            (Severity::Note, _) => cut(&example.finding.place.message, HEADING_CHARS),
            (_, Some(info)) if !example.case.added => format!("Not met: {}", quoted(&info.summary)),
            _ => format!("Not met: {}", quoted(&example.case.description)),
        };
    };
    let rule = catalogue()
        .find(group.id)
        .map_or("", |it| &it.get().summary);
    match example.case.answer.as_deref() {
        Some("accepted") => format!("The parser accepts a fault: {breach}"),
        Some("rejected") => format!("The parser rejects valid input under the rule: {rule}"),
        Some(_) => format!("The parser misreads input under the rule: {rule}"),
        None => with_keys(group, breach),
    }
}

/// A filter's fault is often that of a few keys.
fn with_keys(group: &Group<'_>, breach: &str) -> String {
    let Some(
        requirement @ (req!("filter.and-with-text")
        | req!("filter.finds-matches")
        | req!("filter.exact-values")
        | req!("filter.array-any")
        | req!("filter.absent-term")
        | req!("filter.common-terms")),
    ) = catalogue().find(group.id)
    else {
        return breach.to_owned();
    };
    let mut keys = Vec::new();
    for key in group.marks.iter().filter_map(|it| it.only_key()) {
        if !keys.contains(&key) {
            keys.push(key);
        }
    }
    let is_ignored = |key: &&str| {
        let mut marks = group.marks.iter();
        marks.any(|it| it.only_key() == Some(key) && it.fills_page)
    };
    let are_ignored = requirement == req!("filter.and-with-text") && keys.iter().all(is_ignored);
    let plain = |key: &&str| match key.chars().all(|it| it.is_ascii_alphabetic()) {
        true => cut(key, HEADING_CHARS),
        false => quoted(key),
    };
    let noun = if keys.len() == 1 { "key" } else { "keys" };
    match listed(keys.iter().map(plain), KEYS) {
        names if names.is_empty() => breach.to_owned(),
        names if are_ignored => format!("Search ignores the filter {noun} {names}"),
        names => format!("{breach}, for the {noun} {names}"),
    }
}

fn quoted(text: &str) -> String {
    format!("`{}`", cut(&text.replace('`', ""), HEADING_CHARS))
}

/// How many different entries have the fault, if the record says which.
pub fn entries(found: &[Found<'_>]) -> Option<String> {
    let is_of_entry = |subject: &&String| {
        let member = Finding::member_of(subject);
        let mut lists = ["/results/", "/items/", "/referrals/", "/entries/"].into_iter();
        lists.any(|list| member.starts_with(list))
    };
    let subjects = found.iter().flat_map(|it| &it.finding.subjects);
    let subjects = subjects.filter(is_of_entry);
    let names = subjects.filter_map(|it| Some(it.rsplit_once(" /")?.0));
    let mut names: BTreeSet<&str> = names.collect();
    // The judge names the endpoint, and not the entry.
    names.retain(|name| !matches!(*name, "Search" | "List") && !name.ends_with(" 200"));
    if names.contains(Finding::EVERY_ENTRY) {
        return Some("every entry of a page".to_owned());
    }
    let is_partial =
        names.contains(CANARY) || found.iter().any(|it| it.finding.subjects.is_empty());
    let least = if is_partial { "at least " } else { "" };
    match names.len() {
        0 => None,
        1 => Some(format!("{least}1 entry")),
        count => Some(format!("{least}{count} entries")),
    }
}

/// The same for the places in files, where there are too many to name the entries.
pub fn places(found: &[Found<'_>]) -> Option<String> {
    let in_files = found.iter().filter(|it| it.finding.place.source.is_some());
    let count = in_files.fold(0_usize, |sum, it| sum.saturating_add(it.finding.count));
    (count > 0).then(|| counted(count, "place"))
}
