//! Turns the pointers of findings into lines, columns and snippets.
//!
//! Each container on the way to a finding is scanned once, and the lines are counted once.

use std::collections::HashMap;
use std::ops::Range;

use crate::record::{Judgement, Source};
use crate::rules::json;

/// How many bytes of a long line a snippet keeps before and from the position.
const BEFORE: usize = 50;
const AFTER: usize = 110;

/// Gives every place of the judgement its source. `document` is a slice of `bytes`.
pub fn places(bytes: &[u8], document: &str, file: &str, j: &mut Judgement) {
    let body = json::without_bom(bytes);
    let mut places: Vec<_> = j.places_mut().collect();
    let found = texts(document, places.iter().map(|place| place.pointer.as_str()));
    let mut cursor = Cursor::new(body, file);
    for (index, text) in found {
        let start = text.as_ptr().addr().saturating_sub(body.as_ptr().addr());
        if let Some(place) = places.get_mut(index) {
            place.source = Some(cursor.source(start..start + text.len()));
        }
    }
}

/// The text at each pointer, with that pointer's index, in the order of the document.
pub fn texts<'a, 'p>(
    document: &'a str,
    pointers: impl Iterator<Item = &'p str>,
) -> Vec<(usize, &'a str)> {
    let paths: Vec<Vec<_>> = pointers.map(|pointer| steps(pointer).collect()).collect();
    let mut found = Vec::new();
    find(
        document,
        paths.iter().map(Vec::as_slice).enumerate().collect(),
        &mut found,
    );
    found.sort_by_key(|(_, text)| text.as_ptr());
    found
}

/// The unescaped keys of a pointer.
pub fn steps(pointer: &str) -> impl Iterator<Item = String> {
    pointer
        .split('/')
        .skip(1)
        .map(|step| step.replace("~1", "/").replace("~0", "~"))
}

/// Finds the text at each numbered path: the value, or the brace of the parent that lacks it.
fn find<'a>(raw: &'a str, wanted: Vec<(usize, &[String])>, found: &mut Vec<(usize, &'a str)>) {
    let mut below: HashMap<&str, Vec<_>> = HashMap::new();
    for (index, path) in wanted {
        match path.split_first() {
            Some((step, rest)) => below.entry(step).or_default().push((index, rest)),
            None => found.push((index, raw)),
        }
    }
    if below.is_empty() {
        return;
    }
    // Backwards, because of a repeated key it is the last that was judged.
    let members = json::members(raw)
        .into_iter()
        .rev()
        .map(|(key, value)| (json::string(key), value));
    let elements = json::elements(raw)
        .into_iter()
        .enumerate()
        .map(|(index, value)| (index.to_string(), value));
    for (step, value) in members.chain(elements) {
        if let Some(wanted) = below.remove(step.as_str()) {
            find(value, wanted, found);
        }
    }
    let brace = raw.get(..1).unwrap_or_default();
    found.extend(
        below
            .into_values()
            .flatten()
            .map(|(index, _)| (index, brace)),
    );
}

/// Counts lines and columns through a text. It only moves forward.
pub struct Cursor<'a> {
    text: &'a [u8],
    file: &'a str,
    offset: usize,
    line: usize,
    column: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8], file: &'a str) -> Self {
        Self {
            text,
            file,
            offset: 0,
            line: 1,
            column: 1,
        }
    }

    pub fn source(&mut self, span: Range<usize>) -> Source {
        let starts_char = |byte: &&u8| **byte & 0xC0 != 0x80;
        for byte in self
            .text
            .get(self.offset..span.start)
            .unwrap_or_default()
            .iter()
            .filter(starts_char)
        {
            (self.line, self.column) = if *byte == b'\n' {
                (self.line + 1, 1)
            } else {
                (self.line, self.column + 1)
            };
        }
        self.offset = span.start;

        let boundary = |at: usize| {
            let at = at.min(self.text.len());
            let mut near = (at..).take(4);
            near.find(|at| self.text.get(*at).is_none_or(|byte| starts_char(&byte)))
                .unwrap_or(at)
        };
        let slice = |range| String::from_utf8_lossy(self.text.get(range).unwrap_or_default());
        let before = slice(boundary(span.start.saturating_sub(BEFORE))..span.start);
        let after = slice(span.start..boundary(span.start + AFTER));
        let before = before.rsplit(['\n', '\r']).next().unwrap_or_default();
        let after = after.split(['\n', '\r']).next().unwrap_or_default();
        Source {
            file: self.file.to_owned(),
            line: self.line,
            column: self.column,
            snippet: format!("{before}{after}"),
            underline: (
                before.len(),
                before.len() + after.ceil_char_boundary(span.len()),
            ),
        }
    }
}
