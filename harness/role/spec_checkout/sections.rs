//! Follows each section that a requirement cites from the old prose into the new.
//!
//! A section is known by its title or its words before its number, since numbers shift. Only
//! words are compared, so line ends, wrapping and emphasis make no change.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::checkout::{Checkout, File, Syntax};
use super::describe::{listed, report_at};
use crate::catalogue::{Condition, Edition, catalogue, req};
use crate::record::{Breach, Change, ChangeKind, Judgement};
use crate::runner::Run;

/// The share of words, in percent, that makes a section with a new title the same section.
const ALIKE: usize = 50;

/// From a numbered heading to the next one.
struct Section {
    number: String,
    title: String,
    words: Vec<String>,
    start: usize,
}

impl Section {
    /// Where an edition gives two sections one number, a citation adds the start of the title.
    fn is(&self, cited: &str) -> bool {
        let (number, title) = cited.split_once(' ').unwrap_or((cited, ""));
        self.number == number && self.title.starts_with(title)
    }
}

/// `edition` is the one whose numbers the old prose has.
pub fn compare(
    old: &Checkout,
    new: &Checkout,
    edition: Edition,
    run: &mut Run,
    j: &mut Judgement,
) -> Vec<Change> {
    let (Some((old_file, old)), Some((new_file, new))) = (prose(old), prose(new)) else {
        return Vec::new();
    };
    let (was, is) = (&old_file.name, &new_file.name);
    run.observe(format!(
        "Prose: {is} against {was}, by the section numbers of {edition}."
    ));
    let renumbered = renumbered(&old, &new);
    let (mut changes, mut absent) = (Vec::new(), Vec::new());
    for (cited, requirements) in citations(edition) {
        let Some(before) = old.iter().find(|section| section.is(cited)) else {
            absent.push(cited.to_owned());
            continue;
        };
        j.saw(req!("spec.sections-kept"));
        let after = successor(before, &old, &new);
        let Some((kind, detail)) = difference(before, after, &renumbered) else {
            continue;
        };
        let subject = format!("§{} {}", before.number, before.title);
        let citing = listed(&requirements);
        let message = format!("{subject} {detail}. It is cited by {citing}");
        let breach = Breach::new(req!("spec.sections-kept"), "", message);
        let breach = match kind {
            ChangeKind::Renumbered => breach
                .when(Condition::Renumbered)
                .hint("update what cites it"),
            ChangeKind::Vanished => breach.hint("make sure that its rules are meant to go"),
            _ => breach.hint("read its requirements against the new text; `explain ID` gives each"),
        };
        let (file, start) = after.map_or((old_file, before.start), |it| (new_file, it.start));
        let source = file.cursor().source(start..file.text.len());
        report_at(breach, Some(source), j);
        let change = Change {
            kind,
            subject,
            requirements,
            detail,
        };
        changes.push((before.start, change));
    }
    if !absent.is_empty() {
        let absent = listed(&absent);
        run.observe(format!(
            "Cited, but not in the old prose, so not compared: {absent}."
        ));
    }
    changes.sort_by_key(|(start, _)| *start);
    changes.into_iter().map(|(_, change)| change).collect()
}

fn citations(edition: Edition) -> BTreeMap<&'static str, Vec<String>> {
    let mut cited = BTreeMap::<_, Vec<String>>::new();
    for requirement in catalogue().all() {
        let grade = requirement.get().grade(edition);
        let sections = grade.and_then(|it| it.section.as_deref());
        let numbers = sections.unwrap_or_default().split(", ");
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
    renumbered: &HashMap<&str, &str>,
) -> Option<(ChangeKind, String)> {
    let Some(after) = after else {
        return Some((ChangeKind::Vanished, "is gone".to_owned()));
    };
    // A cross-reference that only follows a renumbered section is the same word.
    let same = |old: &String, new: &String| {
        let number = old.trim_matches(|c: char| !c.is_ascii_alphanumeric());
        old == new
            || renumbered
                .get(number)
                .is_some_and(|now| old.replace(number, now) == *new)
    };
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
    let likeness = |other: &Section| {
        let others: BTreeSet<&String> = other.words.iter().collect();
        let shared = others.iter().filter(|word| words.contains(*word)).count();
        (shared * 200)
            .checked_div(words.len() + others.len())
            .unwrap_or(0)
    };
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

/// Old numbers with their new ones, for the sections that kept their title.
fn renumbered<'a>(old: &'a [Section], new: &'a [Section]) -> HashMap<&'a str, &'a str> {
    let numbers: HashMap<_, _> = new
        .iter()
        .map(|it| (&it.title, it.number.as_str()))
        .collect();
    let pair = |it: &'a Section| Some((it.number.as_str(), *numbers.get(&it.title)?));
    old.iter().filter_map(pair).collect()
}

/// The specification proper is the Markdown file with the most numbered sections.
fn prose(checkout: &Checkout) -> Option<(&File, Vec<Section>)> {
    let files = checkout.files_in(Syntax::Markdown);
    let read = files.map(|file| (file, sections(&file.text)));
    let read = read.filter(|(_, sections)| !sections.is_empty());
    read.max_by_key(|(file, sections)| (sections.len(), std::cmp::Reverse(file.path.len())))
}

fn sections(markdown: &str) -> Vec<Section> {
    let (mut found, mut text) = (Vec::<Section>::new(), String::new());
    let options = Options::ENABLE_TABLES | Options::ENABLE_HEADING_ATTRIBUTES;
    let keep = |found: &mut Vec<Section>, text: &mut String| {
        if let Some(Section { words, .. }) = found.last_mut() {
            words.extend(text.split_whitespace().map(str::to_owned));
        }
        text.clear();
    };
    for (event, span) in Parser::new_ext(markdown, options).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { .. }) => keep(&mut found, &mut text),
            Event::End(TagEnd::Heading(_)) => match heading(&text, span.start) {
                Some(section) => {
                    found.push(section);
                    text.clear();
                }
                None => text.push(' '),
            },
            Event::Text(part) | Event::Code(part) | Event::Html(part) | Event::InlineHtml(part) => {
                text.push_str(&part);
            }
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. })
            | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => {}
            _ => text.push(' '),
        }
    }
    keep(&mut found, &mut text);
    found
}

/// Reads `4. Entries`, `4.2 Terms`, `Appendix C: Names` or `D.1 Schema`.
fn heading(text: &str, start: usize) -> Option<Section> {
    let mut words = text.split_whitespace().peekable();
    let is_appendix = words
        .next_if(|it| it.eq_ignore_ascii_case("appendix"))
        .is_some();
    let number = words.next()?.trim_end_matches(['.', ':']);
    let is_word = !is_appendix && !number.contains(|c: char| c.is_ascii_digit());
    (is_number(number) && !is_word).then(|| Section {
        number: number.to_owned(),
        title: words.collect::<Vec<_>>().join(" "),
        words: Vec::new(),
        start,
    })
}

fn is_number(text: &str) -> bool {
    let mut parts = text.split('.');
    let is_digits = |part: &str| part.parse::<u8>().is_ok();
    let is_first = |part: &str| is_digits(part) || matches!(part.as_bytes(), [b'A'..=b'Z']);
    parts.next().is_some_and(is_first) && parts.all(is_digits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_tells_apart_two_sections_with_one_number() {
        let found = sections("### 7.3 Explore\n\n### 7.3 Protocol Wrappers (Optional)\n");
        let at = |cited| found.iter().position(|section| section.is(cited));
        assert_eq!(at("7.3"), Some(0));
        assert_eq!(at("7.3 Protocol Wrappers"), Some(1));
        assert_eq!(at("7.5"), None);
        assert!(citations(Edition::Launch).contains_key("7.3 Protocol Wrappers"));
    }
}
