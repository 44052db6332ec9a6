//! What changed between two runs, for each requirement of each case.
//!
//! A failure counts as fixed only if the new run judged it again. The others are listed apart.

mod losses;
mod state;

use std::collections::{BTreeMap, HashSet};

use self::losses::Losses;
use self::state::{Side, State};
use super::account::{self, Line};
use super::text::{counted, visible};
use crate::record::Record;

pub struct Diff<'a> {
    pub old: &'a Record,
    pub new: &'a Record,
    /// What makes the runs unlike, apart from their results: a name, the old value and the new.
    pub differences: Vec<(&'static str, String, String)>,
    /// Each kind that occurs, with its changes in the order of the runs.
    pub changes: BTreeMap<Kind, Vec<Change<'a>>>,
    pub features: Losses<'a>,
}

/// In the order in which reports show them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Broke,
    Warned,
    Unconfirmed,
    Lost,
    Fixed,
    Eased,
    Cleared,
    Failing,
    Gained,
}

pub struct Change<'a> {
    pub case: &'a str,
    /// Empty for a case that names none.
    pub requirement: &'a str,
    was: State<'a>,
    now: State<'a>,
}

impl<'a> Diff<'a> {
    pub fn of(old: &'a Record, new: &'a Record) -> Self {
        let (before, after) = (Side::of(old), Side::of(new));
        let mut seen = HashSet::new();
        let mut changes = BTreeMap::<_, Vec<_>>::new();
        for (case, requirement) in keys(new).chain(keys(old)).filter(|key| seen.insert(*key)) {
            let was = before.state(case, requirement);
            let mut now = after.state(case, requirement);
            let unproven = was.finding().and_then(|it| after.why_not_fixed(case, it));
            if let (Some(why), State::Met, _) | (Some(why), State::Warned(_), State::Failed(_)) =
                (unproven, now, was)
            {
                now = State::Unjudged(why);
            }
            if let Some(kind) = Kind::of(was, now, new) {
                changes.entry(kind).or_default().push(Change {
                    case,
                    requirement,
                    was,
                    now,
                });
            }
        }
        let facts = facts(old).into_iter().zip(facts(new));
        let facts = facts.map(|((name, old), (_, new))| (name, old, new));
        Self {
            old,
            new,
            differences: facts.filter(|(_, old, new)| old != new).collect(),
            changes,
            features: Losses::of(old, new),
        }
    }

    pub fn broke(&self) -> bool {
        self.changes.contains_key(&Kind::Broke) || !self.features.lost.is_empty()
    }

    /// The whole diff in a line.
    pub fn headline(&self) -> String {
        let count = |kind| self.changes.get(&kind).map_or(0, Vec::len);
        let mut line = format!("{} broke, {} fixed", count(Kind::Broke), count(Kind::Fixed));
        let unjudged = count(Kind::Unconfirmed) + count(Kind::Lost);
        for (count, what) in [
            (count(Kind::Failing), "still failing"),
            (count(Kind::Warned), "newly warned of"),
            (unjudged, "no longer judged"),
        ] {
            if count > 0 {
                line.push_str(&format!(", {count} {what}"));
            }
        }
        if !self.features.lost.is_empty() {
            let lost = counted(self.features.lost.len(), "feature");
            line.push_str(&format!(", {lost} no longer shown"));
        }
        line
    }
}

/// Each case with each requirement that it names.
fn keys(record: &Record) -> impl Iterator<Item = (&str, &str)> {
    record.results.iter().flat_map(|case| {
        let found = case.findings.iter().map(|it| &it.requirement);
        let named = found.chain(&case.requirements).chain(&case.unexercised);
        let none = named.clone().next().is_none().then_some("");
        let named = named.map(String::as_str).chain(none);
        named.map(|requirement| (case.id.as_str(), requirement))
    })
}

/// What can change a result while the implementation stays the same.
fn facts(record: &Record) -> [(&'static str, String); 7] {
    let flags = |names: &[&str]| {
        let setting = |name: &&str| record.settings.get_key_value(*name);
        let given = names.iter().filter_map(setting);
        let given =
            given.flat_map(|(name, all)| all.iter().map(move |it| format!("--{name} {it}")));
        given.collect::<Vec<_>>()
    };
    let mut selection = flags(&["only", "skip"]);
    selection.sort();
    if selection.is_empty() {
        selection.push("every case".to_owned());
    }
    let mut suite = flags(&["suite"]);
    suite.insert(0, record.tool.suite_digest.clone());
    if !record.definitions.is_empty() {
        let written = serde_json::json!(record.definitions).to_string();
        suite.push(format!(
            "definitions {}",
            crate::catalogue::digest::short_hash(&written, 12)
        ));
    }
    let warnings = if record.strict { "fail" } else { "do not fail" };
    [
        ("target", record.target.clone()),
        ("edition", record.edition.to_string()),
        ("profile", record.profile.to_string()),
        ("tool version", record.tool.version.clone()),
        ("suite", suite.join(" ")),
        ("selection", selection.join(" ")),
        ("strictness", format!("warnings {warnings}")),
    ]
}

impl Kind {
    fn of(was: State, now: State, new: &Record) -> Option<Self> {
        use State::{Error, Failed, Met, Unjudged, Warned};
        Some(match (was, now) {
            (Met, Met) | (Unjudged(_), Unjudged(_)) => return None,
            (Failed(_) | Error(_), Failed(_) | Error(_)) => Self::Failing,
            (_, Failed(_) | Error(_)) => Self::Broke,
            (Met | Unjudged(_), Warned(it)) if new.fails(it) => Self::Broke,
            (_, Warned(it)) if new.fails(it) => Self::Failing,
            (Warned(_), Warned(_)) => return None,
            (Met | Unjudged(_), Warned(_)) => Self::Warned,
            (Failed(_) | Error(_), Warned(_)) => Self::Eased,
            (Met, Unjudged(_)) => Self::Lost,
            (_, Unjudged(_)) => Self::Unconfirmed,
            (Unjudged(_), Met) => Self::Gained,
            (Warned(it), Met) if !new.fails(it) => Self::Cleared,
            (_, Met) => Self::Fixed,
        })
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Broke => "Broke",
            Self::Warned => "New warnings",
            Self::Unconfirmed => "Not known to be fixed",
            Self::Lost => "Passed, and no longer judged",
            Self::Fixed => "Fixed",
            Self::Eased => "Now only a warning",
            Self::Cleared => "Warnings fixed",
            Self::Failing => "Still failing",
            Self::Gained => "Newly judged, and passing",
        }
    }
}

impl Change<'_> {
    /// "pass, now fail".
    pub fn movement(&self) -> String {
        let (was, now) = (self.was.describe(), self.now.describe());
        visible(&format!("{was}, now {now}"))
    }

    /// The change, and what the new run found.
    pub fn lines(&self) -> Vec<Line> {
        let mut lines = vec![
            ("rule", visible(self.requirement)),
            ("was", self.movement()),
        ];
        lines.extend(self.now.finding().into_iter().flat_map(account::fault));
        lines
    }
}
