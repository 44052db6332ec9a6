//! Follows each section that a requirement cites from the old prose into the new.
//!
//! A section is known by its title or its words before its number, since numbers shift.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::bearing::cites;
use crate::catalogue::{Condition, Edition, Req, catalogue, req};
use crate::record::{Breach, Change, ChangeKind};
use crate::role::spec_checkout::faults::{Faults, listed};
use crate::role::spec_checkout::source::prose::{Prose, Section, is_number};

const KEPT: Req = req!("spec.sections-kept");
/// The share of words, in percent, that makes a section with a new title the same section.
const ALIKE: usize = 50;
/// Finding a section's line takes time by the size of the file.
const MAX_SECTIONS: usize = 1000;

/// Old numbers with their new ones, for the sections that kept their title.
#[derive(Default)]
pub struct Renumbering<'a>(HashMap<&'a str, &'a str>);

impl<'a> Renumbering<'a> {
    pub fn of(old: &'a [Section], new: &'a [Section]) -> Self {
        let same = HashSet::<_>::from_iter(new.iter().map(|it| (&it.title, &it.number)));
        let numbers: HashMap<_, _> = new
            .iter()
            .map(|it| (&it.title, it.number.as_str()))
            .collect();
        let moved = old
            .iter()
            .filter(|it| !same.contains(&(&it.title, &it.number)));
        let pair = |it: &'a Section| Some((it.number.as_str(), *numbers.get(&it.title)?));
        Self(moved.filter_map(pair).collect())
    }

    /// A word that cites a section, such as `(§4.2).`, with the section's new number.
    pub fn apply(&self, word: &str) -> String {
        let number = word.trim_matches(|c: char| !c.is_ascii_alphanumeric());
        match self
            .0
            .get(number)
            .filter(|_| word.contains('§') || number.contains('.'))
        {
            Some(now) => word.replace(number, now),
            None => word.to_owned(),
        }
    }
}

/// `edition` is the one whose numbers the old prose has. Says what could not be compared.
pub fn compare(
    old: &Prose<'_>,
    new: &Prose<'_>,
    edition: Edition,
    faults: &mut Faults,
) -> Option<String> {
    if old.sections.len().max(new.sections.len()) > MAX_SECTIONS {
        faults.gap(KEPT, format!("the prose has over {MAX_SECTIONS} sections"));
        return None;
    }
    let renumbering = Renumbering::of(&old.sections, &new.sections);
    let (mut citations, mut inherited) = (citations(edition), HashSet::new());
    for before in &old.sections {
        let citing = citations.extract_if(.., |cited, _| before.is(cited));
        let requirements = Vec::from_iter(citing.flat_map(|it| it.1));
        if requirements.is_empty() {
            continue;
        }
        let after = successor(before, &old.sections, &new.sections);
        inherited.extend(after.map(|it| it.start));
        faults.seen.saw(KEPT);
        let Some((kind, detail)) = difference(before, after, &renumbering) else {
            continue;
        };
        let citing = listed(&requirements);
        let message = format!("{} {detail}. It is cited by {citing}", before.name());
        let breach = Breach::new(KEPT, "", message);
        let breach = match kind {
            ChangeKind::Renumbered => breach
                .when(Condition::Renumbered)
                .hint("update what cites it"),
            ChangeKind::Vanished => breach.hint("make sure that its rules are meant to go"),
            _ => breach.hint("read its requirements against the new text; `explain ID` gives each"),
        };
        let (file, start) = after.map_or((old.file, before.start), |it| (new.file, it.start));
        let change = Change {
            requirements,
            ..Change::new(kind, &before.name(), detail)
        };
        faults.tell(change, Some(breach), Some(file.source_from(start)));
    }
    let titles = HashSet::<_>::from_iter(old.sections.iter().map(|it| &it.title));
    let is_new = |it: &&Section| !titles.contains(&it.title) && !inherited.contains(&it.start);
    for section in new.sections.iter().filter(is_new) {
        let change = Change::new(ChangeKind::NewSection, &section.name(), String::new());
        faults.tell(change, None, Some(new.file.source_from(section.start)));
    }
    let absent = Vec::from_iter(citations.into_keys().map(str::to_owned));
    let (names, is_whole) = (listed(&absent), absent.is_empty());
    (!is_whole)
        .then(|| format!("Cited in {edition}, but not in the old prose, so not compared: {names}."))
}

/// The share of words that two texts have in common, in percent.
pub fn likeness(one: &BTreeSet<&String>, other: &BTreeSet<&String>) -> usize {
    let shared = one.intersection(other).count();
    (shared * 200)
        .checked_div(one.len() + other.len())
        .unwrap_or(0)
}

fn citations(edition: Edition) -> BTreeMap<&'static str, Vec<String>> {
    let mut cited = BTreeMap::<_, Vec<String>>::new();
    for requirement in catalogue().all() {
        let numbers = cites(requirement, edition);
        for number in numbers.filter(|it| it.split(' ').next().is_some_and(is_number)) {
            let ids = cited.entry(number).or_default();
            ids.push(requirement.id().to_owned());
        }
    }
    cited
}

fn difference(
    before: &Section,
    after: Option<&Section>,
    renumbering: &Renumbering<'_>,
) -> Option<(ChangeKind, String)> {
    let Some(after) = after else {
        return Some((ChangeKind::Vanished, "is gone".to_owned()));
    };
    // A cross-reference that only follows a renumbered section is the same word.
    let same = |old: &String, new: &String| old == new || renumbering.apply(old) == *new;
    let pairs = before.words.iter().zip(&after.words);
    let at = pairs.take_while(|(old, new)| same(old, new)).count();
    let mut told = Vec::new();
    let moved = before.number != after.number;
    if moved || before.title != after.title {
        told.push(format!("is now §{} {}", after.number, after.title));
    }
    let reworded = at < before.words.len().max(after.words.len());
    if reworded {
        let near = |section: &Section| {
            let words = section.words.iter().skip(at.saturating_sub(2)).take(7);
            words.map(String::as_str).collect::<Vec<_>>().join(" ")
        };
        let (old, new) = (near(before), near(after));
        told.push(format!("first differs where “{old}” became “{new}”"));
    }
    let kind = if moved && !reworded {
        ChangeKind::Renumbered
    } else {
        ChangeKind::Changed
    };
    (!told.is_empty()).then(|| (kind, told.join(", and ")))
}

fn successor<'a>(before: &Section, old: &[Section], new: &'a [Section]) -> Option<&'a Section> {
    let words: BTreeSet<&String> = before.words.iter().collect();
    let likeness = |other: &Section| likeness(&words, &other.words.iter().collect());
    let key = |it: &&Section| (likeness(it), it.number == before.number);
    let titled = new
        .iter()
        .filter(|it| it.title.eq_ignore_ascii_case(&before.title));
    // A section whose title the old prose has too is the successor of that one.
    let titles: BTreeSet<&str> = old.iter().map(|it| it.title.as_str()).collect();
    let fresh = new.iter().filter(|it| !titles.contains(it.title.as_str()));
    let is_alike = |it: &&Section| {
        let same_number = it.number == before.number;
        likeness(it) >= if same_number { ALIKE / 2 } else { ALIKE }
    };
    titled
        .max_by_key(key)
        .or_else(|| fresh.filter(is_alike).max_by_key(key))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_citation_may_add_a_title_to_its_number() {
        assert!(citations(Edition::Launch).contains_key("7.3 Protocol Wrappers"));
    }
}
