//! Builds the `query` of a Search or an Explore from the levels of its factors, with values that
//! the registry's entries really have.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::catalogue::Edition;
use crate::role::registry::matches::Matches;
use crate::role::registry::model::Model;
use crate::role::registry::terms::{CORE_PREFIXES, Term};
use crate::role::registry::topics::{TextKind, has_word};
use crate::rules::context::{BASE_URL, NAMESPACE};
use crate::rules::filter::{Fit, Key};

/// The number of levels of each factor.
pub const TEXTS: usize = 5;
pub const KEY_KINDS: usize = KINDS.len() + 1;
/// A bare string, or an array of one, two or three values.
pub const FORMS: usize = 4;
/// Any value; one with capitals, another script or punctuation; one that has a near miss; one that
/// no entry has.
pub const VALUE_KINDS: usize = 6;
pub const ABSENT: usize = 5;
/// None, an object, a string or an array.
pub const CONTEXTS: usize = 4;

/// The terms by kind of key. One more kind is a core term under a prefix.
const KINDS: [&[&str]; 5] = [
    &["type", "version"],
    &["tags", "tags", "capabilities"],
    &["publisher"],
    &["attestation", "metadata"],
    &["namespaced"],
];
const TEXT_KINDS: [TextKind; 4] = [
    TextKind::Word,
    TextKind::Sentence,
    TextKind::OtherScript,
    TextKind::UpperCase,
];
/// How many of a broad text's entries are drawn from.
const DRAWN_FROM: usize = 40;

/// A text, with the entries that it surely finds.
#[derive(Clone)]
pub struct Subject<'a> {
    pub text: &'a str,
    pub entries: Vec<&'a Value>,
}

#[derive(Clone, Copy, Default)]
pub struct Levels {
    pub keys: usize,
    pub key_kind: usize,
    pub form: usize,
    pub value_kind: usize,
    pub context: usize,
}

/// A filter key that was seen to work.
#[derive(Clone, Copy)]
pub struct Usable<'a> {
    pub name: &'static str,
    pub key: &'a Key,
    pub term: &'a Term,
}

pub struct Builder<'a> {
    pub model: &'a Model,
    pub rng: Rng,
    pub has_contexts: bool,
}

impl<'a> Builder<'a> {
    pub fn new(model: &'a Model, edition: Edition, seed: u64) -> Self {
        Self {
            model,
            rng: Rng::with_seed(seed),
            has_contexts: edition.traits().json_ld,
        }
    }

    pub fn usable(&self) -> Vec<Usable<'a>> {
        let terms = self.model.terms.iter();
        let terms =
            terms.filter(|(name, it)| it.works && (self.has_contexts || **name != "namespaced"));
        let usable = |(name, term): (&&'static str, &'a Term)| {
            let key = term.key.as_ref()?;
            Some(Usable { name, key, term })
        };
        terms.filter_map(usable).collect()
    }

    /// The last level is the text that finds the most.
    pub fn subject(&mut self, level: usize) -> Option<Subject<'a>> {
        let subjects = self.subjects(TEXT_KINDS.get(level).copied());
        self.rng
            .choice(subjects)
            .or_else(|| self.subjects(None).pop())
    }

    pub fn subjects(&self, kind: Option<TextKind>) -> Vec<Subject<'a>> {
        let model = self.model;
        let topics = model.topics.iter().filter(|it| Some(it.kind) == kind);
        let narrow = topics.map(|it| (it.text.as_str(), Some(it.word.as_str())));
        let broad = model.index.broadest().filter(|_| kind.is_none());
        let texts = narrow.chain(broad.map(|(text, _)| (text, None)));
        let found = texts
            .filter_map(|(text, word)| Some(self.subject_of(text, word, model.matches_of(text)?)));
        found.filter(|it| !it.entries.is_empty()).collect()
    }

    pub fn subject_of(
        &self,
        text: &'a str,
        word: Option<&str>,
        matches: &'a Matches,
    ) -> Subject<'a> {
        let entries = matches
            .answer
            .items()
            .map(|it| self.model.index.look_up(it));
        let entries = entries.filter(|it| word.is_none_or(|word| has_word(it, word)));
        let entries = entries.take(DRAWN_FROM).collect();
        Subject { text, entries }
    }

    /// Some entry fits the whole filter, so that there is something to lose.
    pub fn query(&mut self, subject: &Subject<'a>, levels: Levels) -> Value {
        let mut keys = self.usable();
        self.rng.shuffle(&mut keys);
        let kind = KINDS
            .get(levels.key_kind)
            .copied()
            .unwrap_or(&["type", "tags"]);
        let first = self.rng.choice(kind);
        keys.sort_by_key(|it| (Some(&it.name) != first, !kind.contains(&it.name)));
        let is_special =
            |key: &Key, value: &str| is_of_kind(levels.value_kind, key, value, &subject.entries);
        let has_special = |it: &Usable<'_>, entry| {
            it.key
                .values(entry)
                .iter()
                .any(|value| is_special(it.key, value))
        };

        let mut entries = subject.entries.clone();
        self.rng.shuffle(&mut entries);
        let fitness = |entry: &&'a Value| {
            let first = keys
                .first()
                .map(|it| (!it.key.values(entry).is_empty(), has_special(it, entry)));
            (
                first,
                levels.keys > 1 && keys.iter().any(|it| has_special(it, entry)),
            )
        };
        let entry = entries
            .iter()
            .copied()
            .max_by_key(fitness)
            .unwrap_or(&Value::Null);
        keys.retain(|it| !own_values(it.key, entry).is_empty());
        if let Some(others) = keys.get_mut(1..) {
            others.sort_by_key(|it| !has_special(it, entry));
        }
        keys.truncate(levels.keys);

        let is_prefixed = self.has_contexts && levels.key_kind == KINDS.len();
        let prefix = CORE_PREFIXES[usize::from(self.rng.u8(..3) > 0)];
        let mut filter = Map::new();
        for (position, usable) in keys.iter().enumerate() {
            let mut own = own_values(usable.key, entry);
            self.rng.shuffle(&mut own);
            let own = own.into_iter().max_by_key(|it| is_special(usable.key, it));
            let absent = usable
                .term
                .fact("absent")
                .filter(|_| usable.term.holds_back);
            let is_last = position + 1 == keys.len();
            let own = absent
                .filter(|_| is_last && levels.value_kind == ABSENT)
                .or(own);
            let form = if position == 0 {
                levels.form
            } else {
                self.rng.usize(..FORMS)
            };
            let is_prefixed = is_prefixed && position == 0;
            let key = match usable.name {
                "type" if is_prefixed => format!("{prefix}:mediaType"),
                "tags" if is_prefixed => format!("{prefix}:tags"),
                _ => usable.key.text.clone(),
            };
            // Two spellings of one term are two keys, and both have to hold.
            if is_prefixed && levels.keys > 1 && key != usable.key.text {
                let values = self.values(*usable, own.unwrap_or_default(), FORMS - 1, &entries);
                filter.insert(usable.key.text.clone(), values);
            }
            filter.insert(
                key,
                self.values(*usable, own.unwrap_or_default(), form, &entries),
            );
        }
        let binds_core = filter.keys().any(|key| key.starts_with("core:"));
        let mut query = json!({"text": subject.text});
        if !filter.is_empty() {
            query["filter"] = filter.into();
        }
        let mut bound = bindings(keys.iter().map(|it| it.term));
        bound.extend(binds_core.then(|| (CORE_PREFIXES[1].to_owned(), NAMESPACE.into())));
        if let Some(context) = self.context(levels.context, bound) {
            query["@context"] = context;
        }
        query
    }

    fn values(&mut self, usable: Usable<'_>, own: &str, form: usize, entries: &[&Value]) -> Value {
        let absent = usable
            .term
            .fact("absent")
            .filter(|_| usable.term.holds_back);
        let absent = absent.filter(|_| self.rng.u8(..4) == 0);
        let others = entries.iter().flat_map(|it| own_values(usable.key, it));
        let mut values = vec![own];
        for value in absent.into_iter().chain(others) {
            if values.len() < form && !values.contains(&value) {
                values.push(value);
            }
        }
        self.rng.shuffle(&mut values);
        if form == 0 { json!(own) } else { json!(values) }
    }

    /// The context of this level that has these bindings.
    pub fn context(&self, level: usize, bound: Map<String, Value>) -> Option<Value> {
        let bound = (!bound.is_empty()).then_some(Value::Object(bound));
        let spare = || json!({"spare": "https://spare.example/ns#"});
        match (level, bound) {
            _ if !self.has_contexts => None,
            (3, bound) => Some(json!([BASE_URL, spare(), bound.unwrap_or(json!({}))])),
            (_, Some(bound)) => Some(bound),
            (1, None) => Some(spare()),
            (2, None) => Some(json!(BASE_URL)),
            _ => None,
        }
    }
}

/// The prefixes that the terms need.
pub fn bindings<'t>(terms: impl IntoIterator<Item = &'t Term>) -> Map<String, Value> {
    let binding = |it: &Term| Some((it.fact("prefix")?.to_owned(), it.fact("namespace")?.into()));
    terms.into_iter().filter_map(binding).collect()
}

/// The entry's values that are fit to be sent.
pub fn own_values<'e>(key: &Key, entry: &'e Value) -> Vec<&'e str> {
    let values = key.values(entry).into_iter();
    let is_fit = |it: &&str| (1..200).contains(&it.trim().len()) && !it.contains(char::is_control);
    values.filter(is_fit).take(8).collect()
}

pub fn has_near_miss(key: &Key, value: &str, entries: &[&Value]) -> bool {
    let mut held = entries.iter().flat_map(|it| own_values(key, it));
    held.any(|held| key.compare(value, held) == Fit::Near)
}

pub fn is_of_kind(kind: usize, key: &Key, value: &str, entries: &[&Value]) -> bool {
    match kind {
        1 => value.contains(char::is_uppercase),
        2 => !value.is_ascii(),
        3 => {
            !key.is_single()
                && value.contains(|it: char| it.is_ascii_punctuation() && !".-".contains(it))
        }
        4 => has_near_miss(key, value, entries),
        _ => false,
    }
}
