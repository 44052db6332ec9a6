//! Makes the random choices and the ordinary values from which documents are built.
//!
//! No choice can fail. Once the bytes run out each one is the first, so the first has to be the
//! simplest and may never recurse.

use arbitrary::Unstructured;

use super::tree::Tree;
use crate::catalogue::{Edition, Req, Severity};

pub const LOWER: &str = "abcdefghijklmnopqrstuvwxyz";
pub const DIGITS: &str = "0123456789";
/// None of these is a term of ARD or an IRI scheme.
const WORDS: [&str; 12] = [
    "tides", "ferry", "berth", "pilot", "cargo", "beacon", "chart", "quay", "buoy", "keel", "gale",
    "dock",
];
/// Runs of printable characters that take one to four bytes in UTF-8.
const SCRIPTS: [(char, char); 7] = [
    ('!', '~'),
    ('à', 'ö'),
    ('α', 'ω'),
    ('א', 'ת'),
    ('ぁ', 'ん'),
    ('가', '갛'),
    ('🌀', '🌠'),
];

/// A requirement, and a change to a valid `T` that breaks it and no other.
pub type Mutation<T> = (Req, fn(&mut Generator, &mut T));

/// A table whose rows read `"requirement": |generator, value| change;`.
macro_rules! mutations {
    ($($id:tt: $change:expr;)+) => { &[$((crate::catalogue::req!($id), $change)),+] };
}
pub(super) use mutations;

/// The requirements of a table.
pub fn rules<T>(mutations: &[Mutation<T>]) -> Vec<Req> {
    mutations.iter().map(|(rule, _)| *rule).collect()
}

/// Whether a breach makes a document invalid, and is not merely worth a warning.
pub fn is_fatal(rule: Req, edition: Edition) -> bool {
    rule.severity(edition, &[]) == Severity::Fail
}

/// A JSON type.
#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Null,
    Bool,
    Number,
    Text,
    Array,
    Object,
}

const TYPES: [Type; 6] = [
    Type::Null,
    Type::Bool,
    Type::Number,
    Type::Text,
    Type::Array,
    Type::Object,
];

pub struct Generator<'a, 'b> {
    pub u: &'a mut Unstructured<'b>,
    pub edition: Edition,
}

impl Generator<'_, '_> {
    /// A number from `low` to `high`, both included.
    pub fn between(&mut self, low: usize, high: usize) -> usize {
        self.u.int_in_range(low..=high).unwrap_or(low)
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.between(1, odds) == odds
    }

    /// `choices` may not be empty.
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.between(0, choices.len() - 1)].clone()
    }

    pub fn several<T>(
        &mut self,
        low: usize,
        high: usize,
        mut make: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        (0..self.between(low, high)).map(|_| make(self)).collect()
    }

    /// Applies one of the table's mutations for `rule`. Gives false if it has none.
    pub fn mutate<T>(
        &mut self,
        mutations: &[Mutation<T>],
        rule: Option<Req>,
        value: &mut T,
    ) -> bool {
        let ways: Vec<_> = mutations.iter().filter(|way| Some(way.0) == rule).collect();
        if !ways.is_empty() {
            (self.pick(&ways).1)(self, value);
        }
        !ways.is_empty()
    }

    pub fn word(&mut self) -> &'static str {
        self.pick(&WORDS)
    }

    /// From `low` to `high` characters of `alphabet`.
    pub fn run(&mut self, alphabet: &str, low: usize, high: usize) -> String {
        let alphabet: Vec<char> = alphabet.chars().collect();
        String::from_iter(self.several(low, high, |g| g.pick(&alphabet)))
    }

    /// A printable character. With `ascii` false, never an ASCII one.
    pub fn letter(&mut self, ascii: bool) -> char {
        let (first, last) = self.pick(&SCRIPTS[usize::from(!ascii)..]);
        let code = self.between(first as usize, last as usize);
        char::from_u32(code as u32).unwrap_or(first)
    }

    /// Puts `piece` before, inside or after `text`.
    pub fn splice(&mut self, text: &mut String, piece: &str) {
        let at = self.between(0, text.len());
        text.insert_str(text.floor_char_boundary(at), piece);
    }

    /// Text as people write it. It is never blank.
    pub fn prose(&mut self) -> String {
        let mut text = self.several(1, 3, Self::word).join(" ");
        if self.one_in(4) {
            let letters = String::from_iter(self.several(1, 4, |g| g.letter(true)));
            self.splice(&mut text, &letters);
        }
        text
    }

    pub fn text(&mut self) -> Tree {
        Tree::Text(self.prose())
    }

    /// Writes a few strings with escapes throughout and white space round them, which changes
    /// nothing for a JSON reader.
    pub fn respell(&mut self, tree: &mut Tree) {
        for _ in 0..self.pick(&[0, 0, 1, 4]) {
            if let Ok(node) = tree.node_mut(self.u)
                && let Tree::Text(text) = node
            {
                let escapes = text.encode_utf16().map(|unit| format!("\\u{unit:04x}"));
                let space = self.run(" \t\r\n", 0, 3);
                *node = Tree::raw(format!("{space}\"{}\"{space}", String::from_iter(escapes)));
            }
        }
    }

    pub fn texts(&mut self, low: usize, high: usize) -> Tree {
        Tree::Array(self.several(low, high, Self::text))
    }

    /// A number that a double holds, in any of JSON's notations.
    fn number(&mut self) -> Tree {
        let sign = self.pick(&["", "", "-"]);
        let whole = self.between(0, 60_000);
        let rest = self.pick(&["", "", ".0", ".25", "e2", "E+1", ".5e-3"]);
        Tree::raw(format!("{sign}{whole}{rest}"))
    }

    pub fn scalar(&mut self) -> Tree {
        let kind = self.pick(&TYPES[..4]);
        self.of(kind, 0)
    }

    /// Any value, with at most `depth` levels of arrays and objects.
    pub fn value(&mut self, depth: usize) -> Tree {
        let kind = self.pick(&TYPES[..if depth == 0 { 4 } else { 6 }]);
        self.of(kind, depth.saturating_sub(1))
    }

    /// A value of one type, whose parts have at most `depth` levels.
    pub fn of(&mut self, kind: Type, depth: usize) -> Tree {
        match kind {
            Type::Null => Tree::Null,
            Type::Bool => Tree::Bool(self.one_in(2)),
            Type::Number => self.number(),
            Type::Text => self.text(),
            Type::Array => Tree::Array(self.several(0, 3, |g| g.value(depth))),
            Type::Object => {
                let mut object = Tree::Object(Vec::new());
                for _ in 0..self.between(0, 3) {
                    object.set(self.word(), self.value(depth));
                }
                object
            }
        }
    }

    /// A value of any type but these.
    pub fn not(&mut self, allowed: &[Type]) -> Tree {
        let others: Vec<_> = TYPES.into_iter().filter(|t| !allowed.contains(t)).collect();
        let kind = self.pick(&others);
        self.of(kind, 0)
    }

    /// Gives a member a value of another type than it has to have.
    pub fn mistype(&mut self, object: &mut Tree, key: &str, wanted: Type) {
        object.set(key, self.not(&[wanted]));
    }

    /// Removes, mistypes or miscases a member that has to be there.
    pub fn break_required(&mut self, object: &mut Tree, key: &str, wanted: Type) {
        match self.between(0, 4) {
            1 | 2 => self.mistype(object, key, wanted),
            // Most objects are closed in 0.9, where the unknown name would be a second defect.
            3 if self.edition.traits().open_objects => self.miscase(object, key),
            _ => object.remove(key),
        }
    }

    /// Puts a member under a name that only a case-insensitive reader takes for `key`.
    pub fn miscase(&mut self, object: &mut Tree, key: &str) {
        if let Some(value) = object.get(key).cloned() {
            let (head, tail) = key.split_at(self.pick(&[1, key.len()]));
            object.remove(key);
            object.set(&(head.to_ascii_uppercase() + tail), value);
        }
    }

    /// An array of `others`, with `odd` somewhere among them.
    pub fn among(&mut self, odd: Tree, mut others: Vec<Tree>) -> Tree {
        others.insert(self.between(0, others.len()), odd);
        Tree::Array(others)
    }

    /// Sets an optional member, one time in three.
    pub fn maybe(&mut self, object: &mut Tree, key: &str, make: impl FnOnce(&mut Self) -> Tree) {
        if self.one_in(3) {
            object.set(key, make(self));
        }
    }

    /// Adds up to two members to which no edition gives a meaning.
    pub fn extend(&mut self, object: &mut Tree) {
        for _ in 0..self.pick(&[0, 0, 1, 2]) {
            let key = format!("{}{}", self.pick(&["x-", "x_", "X"]), self.word());
            object.set(&key, self.value(2));
        }
    }

    /// At times puts an object's members in another order.
    pub fn reorder(&mut self, object: &mut Tree) {
        if let (Tree::Object(members), true) = (object, self.one_in(3)) {
            for last in 1..members.len() {
                members.swap(last, self.between(0, last));
            }
        }
    }

    /// An absolute HTTPS address on `host`.
    pub fn address(&mut self, host: &str) -> Tree {
        let port = self.pick(&["", "", "", ":443", ":8443"]);
        let path = self.several(0, 3, Self::word).join("/");
        let end = self.pick(&["", ".json", "%20v2", "~1;a=b", "?v=1&q=a+b", "#top"]);
        Tree::Text(format!("https://{host}{port}/{path}{end}"))
    }
}
