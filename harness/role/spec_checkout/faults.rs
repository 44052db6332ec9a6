//! The faults of one checkout, kept one by one so that those of an older one can be taken away.

use std::collections::HashMap;
use std::hash::Hash;

use crate::catalogue::{Edition, Req, Severity, req};
use crate::record::{Breach, Change, ChangeKind, Judgement, Source};

/// How many names a sentence lists.
const LISTED: usize = 12;
const MAX_FAULTS: usize = 50_000;
/// In a message, it stands between a schema's complaint and the keyword that made it.
pub const BY_KEYWORD: &str = ", by ";
/// With one of these, other faults vanish because nothing looks for them.
const UNREADABLE: [Req; 2] = [req!("spec.schemas-compile"), req!("spec.cddl-parses")];
/// A report gives these as one list.
const DISAGREEMENTS: [Req; 2] = [req!("spec.sources-agree"), req!("spec.cddl-fits-vectors")];

pub struct Faults {
    /// What was put to the test. It has no findings.
    pub seen: Judgement,
    /// The lines of the report's lists.
    pub changes: Vec<Change>,
    /// What a limit of ours kept from being checked.
    pub gaps: Vec<String>,
    list: Vec<Fault>,
}

pub struct Fault {
    breach: Breach,
    source: Option<Source>,
    /// The entry that has it, if one does.
    owner: String,
    /// The vector that shows it, if one does.
    vector: Option<String>,
    /// Whether it may only be there, hidden by another fault. It is then never reported.
    is_hidden: bool,
}

impl Fault {
    pub fn new(breach: Breach, source: Option<Source>) -> Self {
        Self {
            breach,
            source,
            owner: String::new(),
            vector: None,
            is_hidden: false,
        }
    }

    pub fn within(self, owner: String) -> Self {
        Self { owner, ..self }
    }

    pub fn of_vector(self, id: &str) -> Self {
        let vector = Some(id.to_owned());
        Self { vector, ..self }
    }

    /// A vector on which the checkout gave no evidence either way.
    pub fn hidden(requirement: Req, vector: &str) -> Self {
        Self {
            is_hidden: true,
            ..Self::new(Breach::new(requirement, "", ""), None).of_vector(vector)
        }
    }

    /// The message, without the keyword's address.
    fn complaint(&self) -> &str {
        let message = &self.breach.message;
        message.rsplit_once(BY_KEYWORD).map_or(message, |it| it.0)
    }

    /// A baseline names the finding by this, which stays the same when an example moves.
    fn subject(&self) -> Option<String> {
        let file = self.source.as_ref()?.file.rsplit('/').next()?;
        Some(format!("{file}: {}{}", self.owner, self.complaint()))
    }

    /// What stays the same when lines and entries are added round it.
    fn name(&self) -> (Req, String) {
        let name = self.vector.clone().unwrap_or_else(|| {
            let subject = self.subject().unwrap_or(self.complaint().to_owned());
            let member = self.breach.pointer.replace(char::is_numeric, "");
            format!("{subject} {member}")
        });
        (self.breach.requirement, name)
    }

    /// What stays the same when its file or its entry is renamed.
    fn likeness(&self) -> (Req, String) {
        let name = self.vector.clone().unwrap_or_else(|| {
            let line = self.source.as_ref().map_or("", |it| it.snippet.trim());
            let complaint = self.complaint().replace(char::is_numeric, "");
            format!("{} {complaint} {line}", self.breach.pointer)
        });
        (self.breach.requirement, name)
    }

    fn severity(&self, edition: Edition) -> Severity {
        let Breach {
            requirement,
            conditions,
            ..
        } = &self.breach;
        requirement.severity(edition, conditions)
    }
}

impl Faults {
    pub fn new(edition: Edition) -> Self {
        Self {
            seen: Judgement::new(edition),
            changes: Vec::new(),
            gaps: Vec::new(),
            list: Vec::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }

    pub fn add(&mut self, fault: Fault) {
        let requirement = fault.breach.requirement;
        if self.list.len() < MAX_FAULTS {
            self.list.push(fault);
        } else {
            let reason = format!("a checkout has over {MAX_FAULTS} faults");
            self.seen.cut_short(requirement, reason);
        }
    }

    pub fn report(&mut self, breach: Breach, source: Option<Source>) {
        self.add(Fault::new(breach, source));
    }

    /// Lists a change, with the breach that it is, if any.
    pub fn tell(&mut self, change: Change, breach: Option<Breach>, source: Option<Source>) {
        let place = source.as_ref().map(Source::file_and_line);
        self.changes.push(Change { place, ..change });
        breach
            .into_iter()
            .for_each(|it| self.report(it, source.clone()));
    }

    /// A judgement keeps only the first reason, and a run has to name each.
    pub fn gap(&mut self, requirement: Req, reason: String) {
        self.seen.cut_short(requirement, &reason);
        self.gaps.push(reason);
    }

    /// The same faults, to be graded by another edition.
    pub fn under(self, edition: Edition) -> Self {
        let mut seen = Judgement::new(edition);
        seen.merge(self.seen);
        Self { seen, ..self }
    }

    /// Makes the vectors that it gets wrong no faults to fix: they are those of another edition.
    pub fn excuse_vectors(&mut self) {
        self.list
            .iter_mut()
            .for_each(|it| it.is_hidden |= it.vector.is_some());
    }

    /// Takes away the faults that `old` has too, and counts them. Its others are listed as fixed.
    pub fn subtract(&mut self, old: Self) -> usize {
        let (edition, mut gone) = (self.seen.edition(), old.list);
        let mut kept = common(&mut self.list, &mut gone, Fault::name);
        kept.extend(common(&mut self.list, &mut gone, Fault::likeness));
        let mut new = self.list.iter();
        if new.any(|it| UNREADABLE.contains(&it.breach.requirement)) {
            gone.clear();
        }
        let counts = |it: &&Fault| !it.is_hidden && it.severity(edition) > Severity::Note;
        (self.changes).extend(by_place(ChangeKind::Fixed, gone.iter().filter(counts)));
        by_place(ChangeKind::Fixed, kept.iter().filter(counts)).len()
    }

    /// The judgement with every fault in it, and the lists in the order of a report.
    pub fn finish(mut self) -> (Judgement, Vec<Change>) {
        self.list.retain(|fault| !fault.is_hidden);
        let all = self.list.iter();
        let between = all.filter(|it| DISAGREEMENTS.contains(&it.breach.requirement));
        self.changes
            .extend(by_place(ChangeKind::Disagreement, between));
        self.changes.sort_by_key(|change| change.kind);
        for fault in self.list {
            let mut one = self.seen.fork();
            one.set_subject(&fault.subject().unwrap_or_default());
            one.breach(fault.breach);
            for place in one.places_mut() {
                place.source.clone_from(&fault.source);
            }
            self.seen.merge(one);
        }
        (self.seen, self.changes)
    }
}

/// Pairs faults by `key`, takes the pairs out of both lists, and gives the new one of each.
fn common<K: Hash + Eq>(
    new: &mut Vec<Fault>,
    old: &mut Vec<Fault>,
    key: fn(&Fault) -> K,
) -> Vec<Fault> {
    let take = |from: &mut Vec<Fault>, keys: Vec<K>| {
        let mut left = HashMap::<K, usize>::new();
        keys.into_iter()
            .for_each(|it| *left.entry(it).or_default() += 1);
        let is_paired = |fault: &mut Fault| {
            let count = left.get_mut(&key(fault)).filter(|count| **count > 0);
            count.map(|count| *count -= 1).is_some()
        };
        Vec::from_iter(from.extract_if(.., is_paired))
    };
    let both = take(new, old.iter().map(key).collect());
    take(old, both.iter().map(key).collect());
    both
}

/// A line for each fault. The vectors that show one keyword to be wrong share theirs.
fn by_place<'a>(kind: ChangeKind, faults: impl Iterator<Item = &'a Fault>) -> Vec<Change> {
    let (mut changes, mut positions) = (Vec::<Change>::new(), HashMap::new());
    for fault in faults {
        let place = fault.source.as_ref().map(Source::file_and_line);
        let own = fault.vector.is_none().then_some(changes.len());
        let key = (place.clone(), &fault.breach.hint, own);
        let position = *positions.entry(key).or_insert(changes.len());
        match changes.get_mut(position) {
            Some(known) => known.count = Some(known.count.unwrap_or(1) + 1),
            None => changes.push(Change {
                place,
                ..Change::new(kind, "", format!("{}{}", fault.owner, fault.complaint()))
            }),
        }
    }
    changes
}

pub fn listed(names: &[String]) -> String {
    match names.split_at(names.len().min(LISTED)) {
        ([], _) => "none".to_owned(),
        (all, []) => all.join(", "),
        (first, rest) => format!("{} and {} more", first.join(", "), rest.len()),
    }
}
