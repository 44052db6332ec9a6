//! Finds the JSON in Markdown, as authors write it: with comments, `...`, an HTTP head, or no
//! outer braces. What is not JSON is blanked and never cut, so every position stays true.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::rules::json::after_string;

/// Words that, just above an example, say that it may be wrong on purpose.
const WARNINGS: [&str; 7] = [
    "invalid",
    "not valid",
    "incorrect",
    "wrong",
    "anti-pattern",
    "rejected",
    "❌",
];

pub struct Block {
    /// Where `json` starts in the file.
    pub start: usize,
    pub json: String,
    /// The fence says `skip` or `invalid` after the language.
    pub is_exempt: bool,
    pub may_be_wrong: bool,
    /// Where in `json` a comment or an ellipsis stood, in order.
    gaps: Vec<usize>,
}

impl Block {
    /// Whether the author left something out of this part of `json`.
    pub fn is_abridged(&self, span: &Range<usize>) -> bool {
        let next = self.gaps.partition_point(|gap| *gap < span.start);
        self.gaps.get(next).is_some_and(|gap| span.contains(gap))
    }
}

pub fn blocks(markdown: &str) -> Vec<Block> {
    let (mut found, mut lead) = (Vec::new(), String::new());
    let mut events = Parser::new(markdown).into_offset_iter();
    while let Some((event, span)) = events.next() {
        match event {
            Event::Start(Tag::Paragraph | Tag::Heading { .. } | Tag::Item) => lead.clear(),
            Event::Text(text) => lead.push_str(&text.to_lowercase()),
            Event::Start(Tag::CodeBlock(kind)) => {
                // Only the text is copied, which leaves out the marks of a quotation round it.
                let mut code = vec![b' '; span.len() + 1];
                let inner = events.by_ref();
                for (_, part) in inner.take_while(|it| it.0 != Event::End(TagEnd::CodeBlock)) {
                    let text = markdown.as_bytes().get(part.clone()).unwrap_or_default();
                    let slots = code.iter_mut().skip(part.start.saturating_sub(span.start));
                    slots.zip(text).for_each(|(slot, byte)| *slot = *byte);
                }
                let info = match &kind {
                    CodeBlockKind::Fenced(info) => info.to_lowercase(),
                    CodeBlockKind::Indented => String::new(),
                };
                found.extend(block(code, span.start, &info, &lead));
                lead.clear();
            }
            _ => {}
        }
    }
    found
}

fn block(mut code: Vec<u8>, start: usize, info: &str, lead: &str) -> Option<Block> {
    let mut words = info.split([' ', ',']);
    let language = words.next().unwrap_or_default();
    let is_json = language.starts_with("json");
    let first = code.trim_ascii_start();
    let heads = ["HTTP/", "GET ", "POST ", "PUT "];
    if heads.iter().any(|head| first.starts_with(head.as_bytes())) {
        let mut lines = code.split_inclusive_mut(|byte| *byte == b'\n').peekable();
        while let Some(line) = lines.next_if(|it| !it.trim_ascii_start().starts_with(b"{")) {
            line.fill(b' ');
        }
    }
    let opens = code.trim_ascii_start().starts_with(b"{");
    if !(is_json || opens && ["", "http", "text"].contains(&language)) {
        return None;
    }
    let gaps = blank(&mut code);
    if code.trim_ascii_start().starts_with(b"\"") && code.contains(&b':') {
        let end = code.trim_ascii_end();
        code.truncate(end.strip_suffix(b",").unwrap_or(end).len());
        code.splice(..1, *b"{");
        code.push(b'}');
    }
    Some(Block {
        start,
        json: String::from_utf8(code).ok()?,
        is_exempt: words.any(|word| ["skip", "invalid"].contains(&word)),
        may_be_wrong: WARNINGS.iter().any(|word| lead.contains(word)),
        gaps,
    })
}

/// Blanks comments and ellipses, with the commas that they leave behind, and says where they were.
fn blank(code: &mut [u8]) -> Vec<usize> {
    let (mut gaps, mut at) = (Vec::new(), 0);
    // The last byte of JSON so far, and its position.
    let mut last = (0, b'[');
    while let Some(rest @ [first, ..]) = code.get(at..) {
        let first = *first;
        let until = |end: &[u8]| {
            let found = rest.windows(end.len()).position(|it| it == end);
            found.map_or(rest.len(), |found| found + end.len())
        };
        let is_ellipsis = rest.starts_with(b"...") || rest.starts_with("…".as_bytes());
        let (length, is_gap) = match rest {
            [b'"', text @ ..] => (rest.len() - after_string(text).len(), false),
            [b'/', b'/', ..] => (until(b"\n"), true),
            [b'/', b'*', ..] => (until(b"*/"), true),
            _ if is_ellipsis => (3, true),
            _ => (1, false),
        };
        let token = rest.get(..length).unwrap_or_default();
        if is_gap || token == b"\"...\"" || token == "\"…\"".as_bytes() {
            gaps.push(at);
        }
        let follows_gap = gaps.last().is_some_and(|gap| *gap > last.0);
        let mut write = |at: usize, length: usize, bytes: &[u8]| {
            let slots = code.iter_mut().skip(at).take(length);
            slots
                .zip(bytes.iter().cycle())
                .for_each(|(slot, byte)| *slot = *byte);
        };
        if is_ellipsis && last.1 == b':' {
            write(at, length, b"\".\"");
            last = (at, b'"');
        } else if is_gap || (first == b',' && follows_gap && b",[{".contains(&last.1)) {
            write(at, length, b" ");
        } else if !first.is_ascii_whitespace() {
            if last.1 == b',' && follows_gap && b"]}".contains(&first) {
                write(last.0, 1, b" ");
            }
            last = (at, first);
        }
        at += length;
    }
    gaps
}
