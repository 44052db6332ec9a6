//! Turns the pointers of findings into lines, columns and snippets.
//!
//! A text is scanned once however many pointers lead into it, and the lines are counted once.

use std::collections::HashMap;
use std::convert::Infallible;
use std::ops::Range;

use crate::record::{Judgement, Source};
use crate::rules::json::{self, Splitter};

/// How many bytes of a long line a snippet keeps before and from the position.
const BEFORE: usize = 50;
const AFTER: usize = 110;
/// A longer key is not worth a copy, since no pointer has it whole.
const MAX_KEY_BYTES: usize = 1 << 16;

/// Gives every place of the judgement its source. `document` is a slice of `bytes`.
pub fn places(bytes: &[u8], document: &str, file: &str, j: &mut Judgement) {
    places_near(|pointer| (document, pointer), bytes, file, j);
}

/// Like [`places`], and quicker: `nearest` gives a text that holds a pointer's place, and the rest
/// of the pointer from there.
pub(super) fn places_near<'a>(
    nearest: impl Fn(&str) -> (&'a str, &str),
    bytes: &[u8],
    file: &str,
    j: &mut Judgement,
) {
    let body = json::without_bom(bytes);
    let mut places: Vec<_> = j.places_mut().collect();
    let ways = places.iter().map(|place| nearest(&place.pointer));
    let mut ways: Vec<_> = ways.enumerate().collect();
    ways.sort_by_key(|(_, (start, _))| start.as_ptr());
    let mut found = Vec::new();
    for group in ways.chunk_by(|(_, one), (_, other)| one.0.as_ptr() == other.0.as_ptr()) {
        let within = texts(group[0].1.0, group.iter().map(|(_, (_, rest))| *rest));
        found.extend(within.into_iter().map(|(at, text)| (group[at].0, text)));
    }
    found.sort_by_key(|(_, text)| text.as_ptr());
    let mut cursor = Cursor::new(body, file);
    for (index, text) in found {
        let start = text.as_ptr().addr().saturating_sub(body.as_ptr().addr());
        if let Some(place) = places.get_mut(index) {
            place.source = Some(cursor.source(start..start + text.len()));
        }
    }
}

/// The text at each pointer, with that pointer's index, in the order of the document. For a value
/// that is not there, it is the brace of the parent that lacks it.
pub fn texts<'a, 'p>(
    document: &'a str,
    pointers: impl Iterator<Item = &'p str>,
) -> Vec<(usize, &'a str)> {
    let pointers: Vec<&str> = pointers.collect();
    let mut spans = HashMap::new();
    for pointer in &pointers {
        spans.extend(way_to(pointer).map(|part| (part, "")));
    }
    if !spans.is_empty() {
        find(&mut Splitter::new(document), "", &mut spans);
    }
    let text = |pointer| {
        let mut text = document;
        for part in way_to(pointer) {
            // What lies under an earlier copy of a repeated key was not judged.
            match spans.get(part) {
                Some(inner) if text.as_bytes().as_ptr_range().contains(&inner.as_ptr()) => {
                    text = inner;
                }
                _ => return text.get(..1).unwrap_or_default(),
            }
        }
        text
    };
    let mut found: Vec<_> = pointers.iter().copied().map(text).enumerate().collect();
    found.sort_by_key(|(_, text)| text.as_ptr());
    found
}

/// The unescaped keys of a pointer.
pub fn steps(pointer: &str) -> impl Iterator<Item = String> {
    pointer.split('/').skip(1).map(json::unescaped)
}

/// The pointer of each value on the way from the root, which is left out.
fn way_to(pointer: &str) -> impl Iterator<Item = &str> {
    let ends = pointer.match_indices('/').map(|(at, _)| at);
    ends.chain([pointer.len()])
        .skip(1)
        .map(|end| &pointer[..end])
}

/// Takes the value at `pointer`, and fills in the texts that are sought below it.
fn find<'a>(splitter: &mut Splitter<'a>, pointer: &str, spans: &mut HashMap<&str, &'a str>) {
    let mut visit = |below: Option<String>, splitter: &mut Splitter<'a>| {
        match below.filter(|below| spans.contains_key(below.as_str())) {
            Some(below) => {
                let text = splitter.spanning(|splitter| find(splitter, &below, spans));
                if let Some(span) = spans.get_mut(below.as_str()) {
                    *span = text.unwrap_or_default();
                }
            }
            None => drop(splitter.value()),
        }
        Ok::<_, Infallible>(())
    };
    let Ok(()) = match splitter.peek().filter(|_| !json::is_cut(pointer)) {
        Some(b'[') => splitter
            .each_element(|index, splitter| visit(Some(json::child(pointer, index)), splitter)),
        Some(b'{') => splitter.each_member(|key, splitter| {
            let key = (key.len() <= MAX_KEY_BYTES).then(|| json::string(key));
            visit(key.map(|key| json::child(pointer, key)), splitter)
        }),
        _ => visit(None, splitter),
    };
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
        let passed = self.text.get(self.offset..span.start).unwrap_or_default();
        let newline = passed.iter().rposition(|byte| *byte == b'\n');
        let (lines, on_line) = passed.split_at(newline.map_or(0, |at| at + 1));
        if !lines.is_empty() {
            self.line += lines.iter().filter(|byte| **byte == b'\n').count();
            self.column = 1;
        }
        self.column += on_line.iter().filter(starts_char).count();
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
