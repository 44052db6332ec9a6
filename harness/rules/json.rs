//! Reads JSON exactly as RFC 8259 has it (ruling A17).
//!
//! `serde_json::Value` is not that reader: it refuses `1e999` and lone surrogates, hides repeated
//! keys, and gives one key a private meaning. So serde_json scans, and we build the value.

mod extent;
mod lean;
mod refill;
mod size;
mod split;

use std::fmt::{self, Display, Write};

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::map::Entry;
use serde_json::{Map, Value};

pub use lean::{Unread, read_members, stand_in};
pub use refill::refill;
pub use size::{Size, after_string, fits};
pub use split::Splitter;

/// How many arrays and objects may lie inside each other.
pub const MAX_DEPTH: usize = 120;
/// How many repeated keys one read reports.
const MAX_DUPLICATES: usize = 100;
/// Each step down copies a pointer, and a report repeats it, so a longer one is cut.
const MAX_POINTER_BYTES: usize = 4096;
const BOM: &[u8] = b"\xEF\xBB\xBF";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum JsonError {
    /// `offset` counts bytes from the start of the input, a byte-order mark included.
    Malformed { offset: usize, message: String },
    /// Well-formed, but past our limit. That is no fault of the document.
    TooDeep,
}

impl Display for JsonError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed { offset, message } => write!(f, "{message} at byte {offset}"),
            Self::TooDeep => write!(f, "JSON nested past our limit of {MAX_DEPTH} levels"),
        }
    }
}

impl std::error::Error for JsonError {}

/// Of a repeated key, the value keeps the last.
pub fn parse(bytes: &[u8]) -> Result<Value, JsonError> {
    read(well_formed(bytes)?, "", &mut Vec::new())
}

/// Like `parse`, for a file of the user's, where a fault is best told by its line.
pub fn parse_file(bytes: &[u8]) -> anyhow::Result<Value> {
    parse(bytes).map_err(|error| match error {
        _ if without_bom(bytes).trim_ascii().is_empty() => {
            anyhow::anyhow!("it is empty, and so not JSON")
        }
        JsonError::Malformed { offset, message } => {
            let (before, rest) = bytes.split_at_checked(offset).unwrap_or((bytes, &[]));
            let cause = slip(before, rest).map_or(&*message, |(cause, _)| cause);
            let line = before.iter().filter(|byte| **byte == b'\n').count() + 1;
            anyhow::anyhow!("it is not JSON: {cause} on line {line}")
        }
        error => error.into(),
    })
}

/// A common mistake that begins `rest`, and what to do about it.
pub(super) fn slip(before: &[u8], rest: &[u8]) -> Option<(&'static str, &'static str)> {
    Some(match rest {
        [b'/', b'/' | b'*', ..] | [b'#', ..] => ("a comment", "Remove the comment: JSON has none."),
        [b']' | b'}', ..] if before.trim_ascii_end().ends_with(b",") => (
            "a trailing comma",
            "Remove the trailing comma before the closing bracket.",
        ),
        [b'`', b'`', ..] => (
            "a Markdown fence",
            "Remove the Markdown fence, and keep only the JSON inside it.",
        ),
        [0xC2, 0xA0, ..] => (
            "a no-break space",
            "Replace the no-break space with an ordinary one.",
        ),
        [b'\'', ..] => ("a single quote", "Put strings and keys in double quotes."),
        [b'N', b'a', b'N', ..] | [b'I', b'n', b'f', ..] | [b'N', b'o', b'n', b'e', ..] => (
            "NaN, Infinity or None",
            "JSON has no NaN, Infinity or None. Use a number, a string or null.",
        ),
        _ => return None,
    })
}

/// Reads a text in which nothing has to be mended: no lone surrogate, and no number out of range.
pub(super) fn exact(text: &str, duplicates: &mut Vec<String>) -> serde_json::Result<Value> {
    let reader = Reader {
        path: &Path::Root(""),
        depth: 0,
        duplicates,
    };
    let mut scanner = scanner(text);
    let value = reader.deserialize(&mut scanner)?;
    scanner.end().map(|()| value)
}

/// Like `parse_file`, but refuses what readers differ on, and RFC 8785 gives no form.
pub fn parse_unambiguous(bytes: &[u8]) -> anyhow::Result<Value> {
    let mut duplicates = Vec::new();
    let value = match well_formed(bytes) {
        Ok(raw) => exact(raw, &mut duplicates)?,
        Err(_) => parse_file(bytes)?,
    };
    match duplicates.first() {
        Some(pointer) => anyhow::bail!("the member {pointer:.120} is repeated"),
        None => Ok(value),
    }
}

/// The pointer to a member or an element of the value at `pointer`.
pub fn child(pointer: &str, key: impl Display) -> String {
    struct Escaped(String);
    impl Write for Escaped {
        fn write_str(&mut self, key: &str) -> fmt::Result {
            let key = &key[..key.ceil_char_boundary(MAX_POINTER_BYTES)];
            if key.bytes().any(|byte| matches!(byte, b'~' | b'/')) {
                self.0 += &key.replace('~', "~0").replace('/', "~1");
            } else {
                self.0 += key;
            }
            Ok(())
        }
    }
    if is_cut(pointer) {
        return pointer.to_owned();
    }
    let mut child = Escaped(String::with_capacity(pointer.len() + 24));
    child.0.extend([pointer, "/"]);
    // Writing to a string cannot fail.
    let _ = write!(child, "{key}");
    shortened(child.0)
}

/// A pointer that is too long ends in an ellipsis, and then stands for all that lies below it too.
pub fn shortened(mut pointer: String) -> String {
    if is_cut(&pointer) {
        pointer.truncate(pointer.floor_char_boundary(MAX_POINTER_BYTES));
        pointer.push('…');
        pointer.shrink_to_fit();
    }
    pointer
}

pub(super) fn is_cut(pointer: &str) -> bool {
    pointer.len() >= MAX_POINTER_BYTES
}

/// The key that one step of a pointer names.
pub(super) fn unescaped(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}

pub fn looks_like_html(bytes: &[u8]) -> bool {
    let start = without_bom(bytes).trim_ascii_start();
    let head = start.get(..1024).unwrap_or(start).to_ascii_lowercase();
    let has = |tag: &str| head.windows(tag.len()).any(|part| part == tag.as_bytes());
    let tags = ["<!doctype html", "<html", "<head", "<body", "<title", "<h1"];
    head.starts_with(b"<") && tags.into_iter().any(has)
}

pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BOM).unwrap_or(bytes)
}

/// Checks the syntax of a whole document, at any depth and without building it.
pub fn well_formed(bytes: &[u8]) -> Result<&str, JsonError> {
    let body = without_bom(bytes);
    let malformed = |offset: usize, message: &str| JsonError::Malformed {
        offset: offset + bytes.len() - body.len(),
        message: message.to_owned(),
    };
    let text = str::from_utf8(body).map_err(|e| malformed(e.valid_up_to(), "invalid UTF-8"))?;
    let document = serde_json::from_str(text).map(|IgnoredAny| trim(text));
    document.map_err(|error| {
        let before = text
            .split_inclusive('\n')
            .take(error.line().saturating_sub(1));
        let end = before.map(str::len).sum::<usize>() + error.column();
        let message = error.to_string();
        let message = message.split(" at line ").next().unwrap_or_default();
        // serde_json stops just after the byte at fault, but just before a control character.
        let after = !error.is_eof() && !message.starts_with("control character");
        malformed(end.saturating_sub(usize::from(after)), message)
    })
}

/// A text without the white space that JSON allows round a value.
pub(super) fn trim(text: &str) -> &str {
    text.trim_matches(split::WHITESPACE)
}

/// Builds the value that lies at `pointer` in its document, and adds its repeated keys.
pub fn read(raw: &str, pointer: &str, duplicates: &mut Vec<String>) -> Result<Value, JsonError> {
    let (path, depth, known) = (&Path::Root(pointer), depth_of(pointer), duplicates.len());
    let mut reader = Reader {
        path,
        depth,
        duplicates,
    };
    // serde_json reads most texts in one pass. What it refuses is taken apart instead.
    if let Ok(value) = reader.at(path, 0).deserialize(&mut scanner(raw)) {
        return Ok(value);
    }
    reader.duplicates.truncate(known);
    reader.take(&mut Splitter::new(raw))
}

fn depth_of(pointer: &str) -> usize {
    pointer.bytes().filter(|byte| *byte == b'/').count()
}

fn note_repeat(object: &Path<'_>, key: &str, duplicates: &mut Vec<String>) {
    if duplicates.len() < MAX_DUPLICATES {
        duplicates.push(child(&object.pointer(), key));
    }
}

/// The elements of an array. Empty for any other value.
pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The keys of an object. Empty for any other value.
pub fn keys(object: &Value) -> impl Iterator<Item = &String> {
    object.as_object().into_iter().flat_map(Map::keys)
}

/// The elements of an array, or else the value itself.
pub fn one_or_many(value: &Value) -> &[Value] {
    let many = value.as_array().map(Vec::as_slice);
    many.unwrap_or(std::slice::from_ref(value))
}

/// Whether a string as it is written, which may be huge, has this text.
pub(super) fn spells(raw: &str, text: &str) -> bool {
    raw.len() <= 2 + r"\u0000".len() * text.len() && string(raw) == text
}

/// The text of a string, with U+FFFD for each lone surrogate.
pub(super) fn string(raw: &str) -> String {
    struct Lossy;
    impl Visitor<'_> for Lossy {
        type Value = String;
        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a string")
        }
        fn visit_bytes<E>(self, wtf8: &[u8]) -> Result<String, E> {
            let mut text = String::new();
            for chunk in wtf8.utf8_chunks() {
                text.push_str(chunk.valid());
                // A surrogate is three invalid bytes, of which only the first is 0xED.
                if chunk.invalid().starts_with(&[0xED]) {
                    text.push(char::REPLACEMENT_CHARACTER);
                }
            }
            Ok(text)
        }
    }
    scanner(raw).deserialize_bytes(Lossy).unwrap_or_default()
}

fn scanner(text: &str) -> serde_json::Deserializer<serde_json::de::StrRead<'_>> {
    serde_json::Deserializer::from_str(text)
}

/// A pointer that is built as a string only when a repeated key has to be reported.
enum Path<'a> {
    Root(&'a str),
    Child(&'a Path<'a>, &'a dyn Display),
}

impl Path<'_> {
    fn pointer(&self) -> String {
        match self {
            Self::Root(pointer) => (*pointer).to_owned(),
            Self::Child(parent, key) => child(&parent.pointer(), key),
        }
    }
}

struct Reader<'a> {
    path: &'a Path<'a>,
    /// How many containers enclose the value.
    depth: usize,
    duplicates: &'a mut Vec<String>,
}

impl Reader<'_> {
    fn at<'b>(&'b mut self, path: &'b Path<'b>, deeper: usize) -> Reader<'b> {
        Reader {
            path,
            depth: self.depth + deeper,
            duplicates: self.duplicates,
        }
    }

    fn take(mut self, splitter: &mut Splitter<'_>) -> Result<Value, JsonError> {
        let path = self.path;
        match splitter.peek() {
            Some(b'[' | b'{') if self.depth >= MAX_DEPTH => Err(JsonError::TooDeep),
            Some(b'[') => {
                let mut array = Vec::new();
                splitter.each_element(|index, splitter| {
                    array.push(self.at(&Path::Child(path, &index), 1).take(splitter)?);
                    Ok(())
                })?;
                Ok(array.into())
            }
            Some(b'{') => {
                let mut object = Map::new();
                splitter.each_member(|key, splitter| {
                    let key = string(key);
                    let value = self.at(&Path::Child(path, &key), 1).take(splitter)?;
                    self.insert(&mut object, key, value);
                    Ok(())
                })?;
                Ok(object.into())
            }
            Some(b'"') => Ok(string(splitter.value().unwrap_or_default()).into()),
            _ => {
                let raw = splitter.value().unwrap_or_default();
                let is_negative = raw.starts_with('-');
                let bound = if is_negative { f64::MIN } else { f64::MAX };
                Ok(serde_json::from_str(raw).unwrap_or_else(|_| bound.into()))
            }
        }
    }

    fn insert(&mut self, object: &mut Map<String, Value>, key: String, value: Value) {
        match object.entry(key) {
            Entry::Vacant(slot) => drop(slot.insert(value)),
            Entry::Occupied(mut slot) => {
                note_repeat(self.path, slot.key(), self.duplicates);
                slot.insert(value);
            }
        }
    }

    fn enter<E: de::Error>(&self) -> Result<(), E> {
        if self.depth < MAX_DEPTH {
            Ok(())
        } else {
            Err(E::custom(JsonError::TooDeep))
        }
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($visit:ident: $type:ty),+) => {
        $(fn $visit<E>(self, scalar: $type) -> Result<Value, E> {
            Ok(scalar.into())
        })+
    };
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut seq: A) -> Result<Value, A::Error> {
        self.enter()?;
        let (path, mut array) = (self.path, Vec::new());
        while let Some(value) =
            seq.next_element_seed(self.at(&Path::Child(path, &array.len()), 1))?
        {
            array.push(value);
        }
        Ok(Value::Array(array))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Value, A::Error> {
        self.enter()?;
        let (path, mut object) = (self.path, Map::new());
        while let Some(key) = map.next_key::<String>()? {
            let value = map.next_value_seed(self.at(&Path::Child(path, &key), 1))?;
            self.insert(&mut object, key, value);
        }
        Ok(object.into())
    }
}
