//! The one pass over a manifest's text. It checks the syntax, hands the entries out to be judged,
//! and remembers where they and the root's members lie.

use std::convert::Infallible;

use super::DataRules;
use super::entries::Entries;
use super::limits::Limits;
use crate::record::Judgement;
use crate::rules::json::{self, Splitter};
use crate::rules::trust::may_be_signed;

/// How many members of the root are remembered.
const MAX_MEMBERS: usize = 100_000;

pub struct Outline<'a> {
    pub document: &'a str,
    /// The keys and values of the root, in order and with repeats. `None` if they are too many.
    pub members: Option<Vec<(&'a str, &'a str)>>,
    /// The entries in the last `entries` member, if that is an array.
    pub entries: Option<Entries<'a>>,
}

impl<'a> Outline<'a> {
    /// `None` unless the file is a well-formed object.
    pub fn read(
        bytes: &'a [u8],
        file: &'a str,
        data_rules: DataRules,
        blank: &Judgement,
    ) -> Option<Self> {
        let document = json::trim(simdutf8::basic::from_utf8(json::without_bom(bytes)).ok()?);
        let (mut splitter, limits) = (Splitter::new(document), Limits::of(bytes.len()));
        let (mut members, mut entries, mut is_checked) = (Vec::new(), None, true);
        let Ok(()) = splitter.each_member::<Infallible>(|key, splitter| {
            let is_list = json::spells(key, "entries");
            if is_list {
                entries = None;
            }
            let value = splitter.spanning(|splitter| {
                if is_list && splitter.peek() == Some(b'[') {
                    let texts = splitter.unchecked_elements();
                    let read = Entries::read(texts, file, limits, data_rules, blank);
                    is_checked &= read.is_checked();
                    entries = Some(read);
                } else {
                    splitter.value();
                }
            });
            if members.len() <= MAX_MEMBERS {
                members.extend(value.map(|value| (key, value)));
            }
            Ok(())
        });
        let is_well_formed = splitter.is_done() && (is_checked || json::well_formed(bytes).is_ok());
        is_well_formed.then_some(Self {
            document,
            members: (members.len() <= MAX_MEMBERS).then_some(members),
            entries,
        })
    }

    /// Whether it is certain that nothing outside the entries is signed.
    pub fn has_unsigned_root(&self) -> bool {
        let is_unsigned = |&(key, value): &(&str, &str)| {
            json::spells(key, "entries") || !(may_be_signed(key) || may_be_signed(value))
        };
        (self.members.as_ref()).is_some_and(|members| members.iter().all(is_unsigned))
    }

    /// A known text on the way to `pointer`, and the rest of the way from there.
    pub fn nearest<'p>(&self, pointer: &'p str) -> (&'a str, &'p str) {
        let step = |pointer: &'p str| {
            let steps = pointer.strip_prefix('/')?;
            Some(steps.split_at(steps.find('/').unwrap_or(steps.len())))
        };
        let below = || {
            let (name, rest) = step(pointer)?;
            if let (Some(entries), Some((index, rest))) = (&self.entries, step(rest))
                && name == "entries"
            {
                return Some((*entries.texts.get(index.parse::<usize>().ok()?)?, rest));
            }
            let name = json::unescaped(name);
            let mut members = self.members.as_ref()?.iter();
            Some((members.rfind(|(key, _)| json::spells(key, &name))?.1, rest))
        };
        below().unwrap_or((self.document, pointer))
    }
}
