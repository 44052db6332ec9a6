//! Turns the pointers of findings into lines, columns and snippets.
//!
//! Each container on the way to a finding is scanned once at most, and the lines are counted once.

use std::collections::HashMap;
use std::ops::Range;

use super::outline::Outline;
use crate::record::{Judgement, Source};
use crate::rules::json;

/// How many bytes of a long line a snippet keeps before and from the position.
const BEFORE: usize = 50;
const AFTER: usize = 110;

/// Gives every place of the judgement its source. `document` is a slice of `bytes`.
pub fn places(bytes: &[u8], document: &str, file: &str, j: &mut Judgement) {
    places_in(&Outline::default(), bytes, document, file, j);
}

/// Like [`places`], and quicker by what the outline knows.
pub(super) fn places_in<'a>(
    outline: &Outline<'a>,
    bytes: &[u8],
    document: &'a str,
    file: &str,
    j: &mut Judgement,
) {
    let body = json::without_bom(bytes);
    let mut places: Vec<_> = j.places_mut().collect();
    let pointers = places.iter().map(|place| place.pointer.as_str());
    let found = texts_in(outline, document, pointers);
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
    texts_in(&Outline::default(), document, pointers)
}

fn texts_in<'a, 'p>(
    outline: &Outline<'a>,
    document: &'a str,
    pointers: impl Iterator<Item = &'p str>,
) -> Vec<(usize, &'a str)> {
    let paths: Vec<Vec<_>> = pointers.map(|pointer| steps(pointer).collect()).collect();
    let mut found = Vec::new();
    find(
        outline,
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
fn find<'a>(
    outline: &Outline<'a>,
    raw: &'a str,
    wanted: Vec<(usize, &[String])>,
    found: &mut Vec<(usize, &'a str)>,
) {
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
    for (key, value) in outline.members_of(raw).iter().rev() {
        if let Some(wanted) = below.remove(json::string(key).as_str()) {
            find(outline, value, wanted, found);
        }
    }
    let elements = outline.elements_of(raw);
    below.retain(|step, wanted| {
        let element = step.parse().ok().and_then(|at: usize| elements.get(at));
        if let Some(element) = element {
            find(outline, element, std::mem::take(wanted), found);
        }
        element.is_none()
    });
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
