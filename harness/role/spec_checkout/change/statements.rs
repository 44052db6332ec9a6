//! The normative sentences that were added, removed, reworded or changed in level.

use std::collections::{BTreeSet, HashMap};

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::bearing::Bearing;
use super::sections::{Renumbering, likeness};
use crate::catalogue::{Edition, Req, req};
use crate::record::{Breach, Change, ChangeKind};
use crate::role::spec_checkout::faults::Faults;
use crate::role::spec_checkout::source::prose::{Prose, Section, Statement};
use crate::runner::Case;

const KEPT: Req = req!("spec.statements-kept");
/// Pairing the sentences that differ takes time by the square of their number.
const MAX_DIFFERENT: usize = 1000;
const MAX_WORDS: usize = 500;
/// The share of words, in percent, that makes a sentence a rewording of another.
const ALIKE: usize = 55;
/// How many unchanged words are shown on each side of a change.
const CONTEXT: usize = 8;

/// A statement with its place.
struct Said<'a> {
    prose: &'a Prose<'a>,
    statement: &'a Statement,
    /// Those of the old prose cite sections by their new numbers.
    words: Vec<String>,
}

/// `edition` is the one whose section numbers the old prose has.
pub fn compare(
    old: &[Prose<'_>],
    new: &[Prose<'_>],
    edition: Edition,
    cases: &[Case],
    faults: &mut Faults,
) {
    let Some((before, now)) = old.first().zip(new.first()) else {
        return;
    };
    let renumbering = Renumbering::of(&before.sections, &now.sections);
    let (mut removed, mut added) = (said(old, &renumbering), said(new, &Renumbering::default()));
    if !(removed.is_empty() && added.is_empty()) {
        faults.seen.saw(KEPT);
    }
    drop_unchanged(&mut removed, &mut added);
    let mut all = removed.iter().chain(&added);
    if removed.len() + added.len() > MAX_DIFFERENT || all.any(|it| it.words.len() > MAX_WORDS) {
        let limit = format!("over {MAX_DIFFERENT}, or one has over {MAX_WORDS} words");
        return faults.gap(
            KEPT,
            format!("the normative sentences that differ are {limit}"),
        );
    }
    let bearing = Bearing::new(edition);
    for (was, is) in pairs(removed, added) {
        let (kind, level, detail) = match (&was, &is) {
            (Some(was), Some(is)) if was.level() != is.level() => {
                let level = format!("{} → {}", was.level(), is.level());
                (ChangeKind::Relevelled, level, marked(&was.words, &is.words))
            }
            (Some(was), Some(is)) => (
                ChangeKind::Reworded,
                is.level().to_owned(),
                marked(&was.words, &is.words),
            ),
            (Some(was), None) => (
                ChangeKind::Removed,
                was.level().to_owned(),
                was.words.join(" "),
            ),
            (None, Some(is)) => (ChangeKind::Added, is.level().to_owned(), is.words.join(" ")),
            (None, None) => continue,
        };
        let Some((first, last)) = (was.as_ref().or(is.as_ref())).zip(is.as_ref().or(was.as_ref()))
        else {
            continue;
        };
        let section = was.as_ref().filter(|it| std::ptr::eq(it.prose, before));
        let requirements = bearing.of(&first.words.join(" "), section.and_then(Said::section));
        let bears = |case: &&Case| {
            case.holds_in(edition) && case.requirements.iter().any(|it| requirements.contains(it))
        };
        let number = last.section().map(|it| format!("§{} ", it.number));
        let change = Change {
            requirements: requirements.iter().map(|it| it.id().to_owned()).collect(),
            cases: cases.iter().filter(bears).map(|it| it.id.clone()).collect(),
            ..Change::new(kind, &(number.unwrap_or_default() + &level), detail)
        };
        let breach = Breach::new(KEPT, "", change.sentence());
        let breach = breach.hint("make sure that this is meant, and that a case tests it");
        faults.tell(
            change,
            Some(breach),
            Some(last.prose.file.source_from(last.statement.start)),
        );
    }
}

impl Said<'_> {
    fn level(&self) -> &str {
        &self.statement.level
    }

    fn section(&self) -> Option<&Section> {
        self.prose.sections.get(self.statement.section?)
    }
}

fn said<'a>(all: &'a [Prose<'a>], renumbering: &Renumbering<'_>) -> Vec<Said<'a>> {
    let of_file = |prose: &'a Prose<'a>| {
        prose.statements.iter().map(move |statement| Said {
            words: statement
                .words
                .iter()
                .map(|it| renumbering.apply(it))
                .collect(),
            prose,
            statement,
        })
    };
    all.iter().flat_map(of_file).collect()
}

/// A sentence that only moved is unchanged too.
fn drop_unchanged<'a>(old: &mut Vec<Said<'a>>, new: &mut Vec<Said<'a>>) {
    let key = |it: &Said<'_>| format!("{} {}", it.level(), it.words.join(" "));
    let mut surplus = HashMap::<String, isize>::new();
    for (all, step) in [(&*old, -1), (&*new, 1)] {
        all.iter()
            .for_each(|it| *surplus.entry(key(it)).or_default() += step);
    }
    for (all, step) in [(old, -1), (new, 1)] {
        all.retain(|it| {
            let left = surplus
                .get_mut(&key(it))
                .filter(|left| left.signum() == step);
            left.map(|left| *left -= step).is_some()
        });
    }
}

/// Gives each new sentence the old one that it is most like, the closest pairs first.
fn pairs<'a>(old: Vec<Said<'a>>, new: Vec<Said<'a>>) -> Vec<(Option<Said<'a>>, Option<Said<'a>>)> {
    let [before, now] =
        [&old, &new].map(|all| Vec::from_iter(all.iter().map(|it| BTreeSet::from_iter(&it.words))));
    let mut scored = Vec::new();
    for (to, is) in now.iter().enumerate() {
        let scores = before.iter().map(|was| likeness(was, is)).enumerate();
        scored.extend(
            scores
                .filter(|it| it.1 >= ALIKE)
                .map(|(from, score)| (100 - score, to, from)),
        );
    }
    scored.sort_unstable();
    let mut pairs = Vec::from_iter(new.into_iter().map(|is| (None, Some(is))));
    let mut old = Vec::from_iter(old.into_iter().map(Some));
    for (_, to, from) in scored {
        if pairs[to].0.is_none() {
            pairs[to].0 = old[from].take();
        }
    }
    pairs.extend(old.into_iter().flatten().map(|was| (Some(was), None)));
    pairs
}

/// The new sentence, with `[-what went-]` and `{+what came+}` as `git diff --word-diff` marks them.
fn marked(old: &[String], new: &[String]) -> String {
    let mut parts = Vec::new();
    for edit in capture_diff_slices(Algorithm::Patience, old, new) {
        let (was, is) = (&old[edit.old_range()], &new[edit.new_range()]);
        match edit.tag() {
            DiffTag::Equal if is.len() > CONTEXT * 3 => {
                let (start, end) = (&is[..CONTEXT], &is[is.len() - CONTEXT..]);
                parts.push(format!("{} … {}", start.join(" "), end.join(" ")));
            }
            DiffTag::Equal => parts.push(is.join(" ")),
            _ => {
                parts.extend((!was.is_empty()).then(|| format!("[-{}-]", was.join(" "))));
                parts.extend((!is.is_empty()).then(|| format!("{{+{}+}}", is.join(" "))));
            }
        }
    }
    parts.join(" ")
}
