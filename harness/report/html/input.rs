//! Splits a finding about a parser's input into what is said and the faulty part of that input.
//!
//! The record cuts a long input, and some inputs are malformed on purpose. So this scans the text,
//! where a parser would give up.

use std::ops::Range;

use serde::de::IgnoredAny;

use crate::record::Place;
use crate::report::text::{cut, visible};

/// What comes before the input in a message.
const LABEL: &str = " Input: ";
const MESSAGE_CHARS: usize = 1000;
const SHORT_BYTES: usize = 200;
const CONTEXT_BYTES: usize = 60;

pub struct Quoted {
    pub said: String,
    /// The input before, at and after the fault. A short one with no such place is all "before".
    pub excerpt: Option<[String; 3]>,
    /// All that the record has of an input that the excerpt does not show whole.
    pub whole: Option<String>,
}

impl Quoted {
    pub fn of(place: &Place) -> Self {
        let message = place.message.as_str();
        let (said, input) = message.split_once(LABEL).unwrap_or((message, ""));
        let short = (1..=SHORT_BYTES).contains(&input.len());
        let excerpt = match fault(input, &place.pointer) {
            Some(range) => Some(window(input, range)),
            None => short.then(|| [input.to_owned(), String::new(), String::new()]),
        };
        let shown = excerpt.as_ref().map(|it| it.concat()).unwrap_or_default();
        Self {
            said: cut(said, MESSAGE_CHARS),
            excerpt: excerpt.map(|parts| parts.map(|part| visible(&part))),
            whole: (shown != input).then(|| visible(&cut(input, MESSAGE_CHARS))),
        }
    }
}

fn window(input: &str, Range { start, end }: Range<usize>) -> [String; 3] {
    let from = input.floor_char_boundary(start.saturating_sub(CONTEXT_BYTES));
    let lead = if from > 0 { "…" } else { "" };
    [
        format!("{lead}{}", &input[from..start]),
        cut(&input[start..end], MESSAGE_CHARS),
        cut(&input[end..], CONTEXT_BYTES),
    ]
}

/// What the pointer names, or else the first byte that is not UTF-8 or not JSON.
fn fault(input: &str, pointer: &str) -> Option<Range<usize>> {
    if !pointer.is_empty() {
        return locate(input, pointer);
    }
    let character = |at| input.floor_char_boundary(at)..input.ceil_char_boundary(at + 1);
    if let Some(at) = input.find(r"\x") {
        return Some(at..input.floor_char_boundary(at + 4));
    }
    let kept = input.trim_end_matches('…');
    let error = serde_json::from_str::<IgnoredAny>(kept).err()?;
    let lines = kept.split_inclusive('\n');
    let before = lines.take(error.line().saturating_sub(1)).map(str::len);
    let at = (before.sum::<usize>() + error.column()).saturating_sub(1);
    (input.starts_with(['{', '[']) && !error.is_eof() && at < kept.len()).then(|| character(at))
}

/// A member with its name, or the value that lacks it. `None` if it may lie beyond the cut.
fn locate(input: &str, pointer: &str) -> Option<Range<usize>> {
    let (mut member, mut value) = (0..input.len(), input.len() - input.trim_start().len());
    for token in pointer.split('/').skip(1) {
        let text = &input[value..member.end];
        let key = serde_json::Value::from(token.replace("~1", "/").replace("~0", "~")).to_string();
        let mut children = children(text).into_iter();
        let (child, label) = match text.starts_with('[') {
            true => (token.parse().ok().and_then(|n| children.nth(n)), 0),
            false => {
                let named = |it: &Range<usize>| text[it.clone()].starts_with(&key);
                (children.rfind(named), key.len())
            }
        };
        let Some(child) = child else {
            return (!text.is_empty() && !text.ends_with('…')).then_some(member);
        };
        member = value + child.start..value + child.end;
        let rest = &input[member.start + label..member.end];
        let rest = rest.trim_start_matches(|c: char| c == ':' || c.is_whitespace());
        value = member.end - rest.len();
    }
    Some(member)
}

/// The members or elements of the object or array with which `text` starts.
fn children(text: &str) -> Vec<Range<usize>> {
    let (mut depth, mut quoted, mut escaped) = (0_usize, false, false);
    let (mut start, mut found) = (1, Vec::new());
    if !text.starts_with(['{', '[']) {
        return found;
    }
    let mut close = |start: usize, end: usize| {
        let child = &text[start..end];
        let start = end - child.trim_start().len();
        found.extend(Some(start..start + child.trim().len()).filter(|it| !it.is_empty()));
    };
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' if quoted => escaped = true,
            b'"' => quoted = !quoted,
            _ if quoted => {}
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth > 1 => depth -= 1,
            b'}' | b']' => {
                close(start, at);
                start = text.len();
                break;
            }
            b',' if depth == 1 => {
                close(start, at);
                start = at + 1;
            }
            _ => {}
        }
    }
    close(start, text.len());
    found
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn marked(input: &str, pointer: &str) -> Option<String> {
        let place = Place {
            pointer: pointer.into(),
            message: format!("The parser accepted it.{LABEL}{input}"),
            ..Place::default()
        };
        let [_, marked, _] = Quoted::of(&place).excerpt?;
        Some(marked).filter(|it| !it.is_empty())
    }

    #[test]
    fn the_faulty_part_is_marked() {
        let input = r#"{"a": "\",[", "b/": [{"c": 1}, {"c": [2, 3]}], "d": {"e": "cut…"#;
        for (input, pointer, expected) in [
            (input, "/b~1/1/c", Some(r#""c": [2, 3]"#)),
            (input, "/b~1/0/missing", Some(r#"{"c": 1}"#)),
            (input, "/d/e", Some(r#""e": "cut…"#)),
            (input, "/d/beyond", None),
            (input, "", None),
            (r#"{"a": NaN}"#, "", Some("N")),
            (r#"{\"a\": \"\xff\"}"#, "", Some(r"\xff")),
            ("urn:air:a", "", None),
        ] {
            assert_eq!(marked(input, pointer).as_deref(), expected, "{pointer}");
        }
    }

    proptest! {
        #[test]
        fn any_input_is_cut_on_a_character(
            input in r#"([\[\]{}",:\\ \né…x0]|"a"){0,24}"#,
            pointer in "(/[a01]){0,3}",
        ) {
            let marked = marked(&input, &pointer).unwrap_or_default();
            prop_assert!(visible(&input).contains(&marked));
        }
    }
}
