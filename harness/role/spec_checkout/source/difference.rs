//! Where two outlines of one value differ, and which of them takes more.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::Value;

use super::outline::{Origin, Outline, concerns, is_stricter, step};
use super::types::Types;
use crate::record::quote;
use crate::rules::json::items;

pub struct Difference<'a> {
    /// Such as `entries[].tags`.
    pub path: String,
    /// The keyword, unless it is about a member, a type or what is required.
    pub keyword: Option<String>,
    /// The side that lacks the member, if one does. Its origin is then that of the object.
    pub lacking: Option<usize>,
    /// What each outline says, in words, and where.
    pub says: [String; 2],
    pub origins: [Origin<'a>; 2],
    /// Whether the second refuses something that the first describes.
    pub narrows: bool,
    /// The reverse.
    pub widens: bool,
}

#[derive(Default)]
struct Differences<'a>(Vec<Difference<'a>>);

pub fn differences<'a>(a: &Outline<'a>, b: &Outline<'a>) -> Vec<Difference<'a>> {
    let mut found = Differences::default();
    found.compare("", a, b);
    found.0
}

/// Names that differ only in case and punctuation are the same to this.
pub fn folded(name: &str) -> String {
    name.to_lowercase().replace(['_', '-'], "")
}

impl Difference<'_> {
    /// The same for all the messages that share the part.
    pub fn key(&self) -> String {
        let sides = self
            .origins
            .iter()
            .enumerate()
            .filter(|it| Some(it.0) != self.lacking);
        let name = self.lacking.and_then(|_| self.path.rsplit('.').next());
        let places = Vec::from_iter(sides.map(|it| it.1.key()));
        format!("{places:?} {name:?} {:?}", self.says)
    }
}

impl<'a> Differences<'a> {
    fn add(
        &mut self,
        path: &str,
        sides: [(&Outline<'a>, String); 2],
        (narrows, widens): (bool, bool),
    ) -> &mut Difference<'a> {
        self.0.push_mut(Difference {
            path: path.to_owned(),
            keyword: None,
            lacking: None,
            origins: sides.each_ref().map(|it| it.0.origin.clone()),
            says: sides.map(|it| it.1),
            narrows,
            widens,
        })
    }

    fn compare(&mut self, path: &str, a: &Outline<'a>, b: &Outline<'a>) {
        if a.is_unread || b.is_unread {
            return;
        }
        if a.types != b.types {
            let effect = (a.types.exceeds(b.types), b.types.exceeds(a.types));
            self.add(path, [a, b].map(|it| (it, it.types.to_string())), effect);
            let is_free = |it: &&Outline<'_>| it.types == Types::ANY && it.members.is_empty();
            if [a, b].iter().any(is_free) {
                return;
            }
        }
        let shared = a.types & b.types;
        let keys = BTreeSet::from_iter(a.keywords.keys().chain(b.keywords.keys()));
        for key in keys.into_iter().filter(|it| shared.meets(concerns(it))) {
            let values = [a, b].map(|it| it.keywords.get(key));
            if let Some(effect) = effect_of(key, values[0], values[1]) {
                let sides = [a, b].map(|it| (it, phrase(key, it.keywords.get(key))));
                self.add(path, sides, effect).keyword = Some(key.clone());
            }
        }
        if shared.meets(Types::ARRAY) {
            self.compare_parts(&format!("{path}[]"), [(a, &a.items), (b, &b.items)]);
        }
        if shared.meets(Types::OBJECT) {
            self.compare_members(path, a, b);
        }
    }

    fn compare_parts(&mut self, path: &str, sides: [(&Outline<'a>, &Option<Box<Outline<'a>>>); 2]) {
        if sides.iter().any(|it| it.1.is_some()) {
            let any = sides.map(|it| Outline::any(it.0.origin.clone()));
            let [a, b] = [0, 1].map(|side| sides[side].1.as_deref().unwrap_or(&any[side]));
            self.compare(path, a, b);
        }
    }

    fn compare_members(&mut self, path: &str, a: &Outline<'a>, b: &Outline<'a>) {
        let only = |one: &Outline<'_>, other: &Outline<'_>| {
            let names = one
                .members
                .keys()
                .filter(|it| !other.members.contains_key(*it));
            Vec::from_iter(names.cloned())
        };
        let (mut lost, mut gained) = (only(a, b), only(b, a));
        let shared = a.members.keys().filter(|it| b.members.contains_key(*it));
        let mut pairs = Vec::from_iter(shared.map(|it| (it.clone(), it.clone())));
        for (was, is) in renamed((a, &mut lost), (b, &mut gained)) {
            let sides = [(a, &was), (b, &is)]
                .map(|(of, name)| (&of.members[name], format!("named `{name}`")));
            self.add(&step(path, &was), sides, (true, true));
            pairs.push((was, is));
        }
        for (was, is) in &pairs {
            let (old, new, path) = (&a.members[was], &b.members[is], step(path, is));
            let (before, now) = (a.presence(was), b.presence(is));
            if before != now {
                let sides = [(old, before.to_owned()), (new, now.to_owned())];
                self.add(&path, sides, (now == "required", before == "required"));
            }
            self.compare(&path, old, new);
        }
        for (names, has, lacks, is_lost) in [(&lost, a, b, true), (&gained, b, a, false)] {
            for name in names {
                let member = &has.members[name];
                let said = format!("{} {}", has.presence(name), member.types);
                let mut sides = [(lacks, "no such member".to_owned()), (member, said)];
                let mut effect = (has.required.contains(name), lacks.is_closed());
                if is_lost {
                    sides.reverse();
                    // Even an optional member was a promise of its type.
                    effect = (effect.1, true);
                }
                self.add(&step(path, name), sides, effect).lacking = Some(usize::from(is_lost));
            }
        }
        if a.is_closed() == b.is_closed() {
            return self.compare_parts(&step(path, "*"), [(a, &a.rest), (b, &b.rest)]);
        }
        let said = |it: &Outline<'_>| match it.is_closed() {
            true => "closed to other members".to_owned(),
            false => "open to other members".to_owned(),
        };
        let effect = (b.is_closed(), a.is_closed());
        self.add(path, [a, b].map(|it| (it, said(it))), effect);
    }
}

/// Takes the members that only changed their names out of those that each side has alone.
fn renamed(
    (a, lost): (&Outline<'_>, &mut Vec<String>),
    (b, gained): (&Outline<'_>, &mut Vec<String>),
) -> Vec<(String, String)> {
    let mut by_spelling =
        HashMap::<_, _>::from_iter(gained.iter().map(|it| (folded(it), it.clone())));
    let respelled = lost
        .iter()
        .filter_map(|was| Some((was.clone(), by_spelling.remove(&folded(was))?)));
    let respelled = BTreeMap::from_iter(respelled);
    let taken = BTreeSet::from_iter(respelled.values());
    lost.retain(|it| !respelled.contains_key(it));
    gained.retain(|it| !taken.contains(it));
    let mut pairs = Vec::from_iter(respelled);
    if let ([was], [is]) = (&lost[..], &gained[..]) {
        let (old, new) = (&a.members[was], &b.members[is]);
        let is_alike = old.types == new.types && old.members.keys().eq(new.members.keys());
        if is_alike && a.required.contains(was) && b.required.contains(is) {
            pairs.extend(lost.pop().zip(gained.pop()));
        }
    }
    pairs
}

/// Whether the second value narrows and whether it widens, or `None` if both mean the same.
fn effect_of(keyword: &str, a: Option<&Value>, b: Option<&Value>) -> Option<(bool, bool)> {
    let exceeds = |a, b| items(a).any(|value| items(b).all(|other| other != value));
    match (keyword, a, b) {
        _ if a == b => None,
        ("deprecated" | "readOnly" | "writeOnly", ..) => Some((false, false)),
        ("default", Some(_), Some(_)) => Some((true, true)),
        ("default", ..) => Some((false, false)),
        ("enum", Some(a), Some(b)) => {
            Some((exceeds(a, b), exceeds(b, a))).filter(|it| it.0 || it.1)
        }
        (_, Some(a), Some(b)) => match is_stricter(keyword, b, a) {
            Some(narrows) => Some((narrows, !narrows)),
            None => Some((true, true)),
        },
        _ => Some((b.is_some(), a.is_some())),
    }
}

fn phrase(keyword: &str, value: Option<&Value>) -> String {
    match (keyword, value.map(quote)) {
        ("minItems", Some(count)) if count == "1" => "never empty".to_owned(),
        ("minItems", None) => "may be empty".to_owned(),
        ("enum", Some(values)) => format!("one of {values}"),
        ("enum", None) => "no fixed values".to_owned(),
        (_, Some(value)) => format!("{keyword} {value}"),
        (_, None) => format!("no {keyword}"),
    }
}
