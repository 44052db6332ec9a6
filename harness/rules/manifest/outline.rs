//! The one pass over a manifest's text. It checks the syntax, hands the entries out to be judged,
//! and remembers where they and the root's members lie.

use std::borrow::Cow;
use std::ptr;

use super::entries::Entries;
use crate::record::Judgement;
use crate::rules::json::{self, Splitter};

#[derive(Default)]
pub struct Outline<'a> {
    pub document: &'a str,
    /// The keys and values of the root, in order and with repeats.
    pub members: Vec<(&'a str, &'a str)>,
    /// Those of the last `entries` member.
    pub entries: Entries<'a>,
    /// The text of that member's value.
    list: &'a str,
}

impl<'a> Outline<'a> {
    /// `None` unless the file is a well-formed object.
    pub fn read(bytes: &'a [u8], file: &'a str, blank: &Judgement) -> Option<Self> {
        let document = json::trim(str::from_utf8(json::without_bom(bytes)).ok()?);
        let is_list = |key: &str| json::string(key) == "entries";
        let (mut splitter, mut entries) = (Splitter::new(document), Entries::default());
        let members = splitter.members(|key, splitter| {
            if is_list(key) && splitter.is_at_array() {
                entries = Entries::read(splitter.elements(), file, blank);
            } else if splitter.value().is_some() && is_list(key) {
                entries = Entries::default();
            }
        });
        let list = members.iter().rfind(|(key, _)| is_list(key));
        splitter.is_done().then_some(Self {
            document,
            list: list.map_or("", |(_, list)| list),
            members,
            entries,
        })
    }

    /// Like [`json::members`], but the root is not scanned again.
    pub fn members_of(&self, raw: &'a str) -> Cow<'_, [(&'a str, &'a str)]> {
        if ptr::eq(raw, self.document) {
            Cow::Borrowed(&self.members)
        } else {
            json::members(raw).into()
        }
    }

    /// Like [`json::elements`], but the list of entries is not scanned again.
    pub fn elements_of(&self, raw: &'a str) -> Cow<'_, [&'a str]> {
        if ptr::eq(raw, self.list) {
            Cow::Borrowed(&self.entries.texts)
        } else {
            json::elements(raw).into()
        }
    }
}
