//! Pretty-prints a body and cuts it down round the value that a JSON pointer names.
//!
//! It works on raw JSON because a parsed value would hide faults: it reorders members, drops a
//! repeated key and refuses `1e999`.

use std::fmt;
use std::ops::Range;

use serde::de::{Deserializer as _, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::report::text::{counted, cut};

/// Of a longer body only the start is shown, as it came. Its lines can take 30 times its size.
const BYTES: usize = 2 << 20;
const LINES: usize = 32;
/// How many lines are kept ahead of the marked value.
const LEAD: usize = 6;
const LINE_CHARS: usize = 200;
/// Anything deeper stays on one line. Each level reads its text again, so this bounds the work.
const DEPTH: usize = 12;

#[derive(Debug, PartialEq)]
pub struct Line {
    pub text: String,
    /// `hit` for the value that the pointer names, `gap` for a cut, and otherwise empty.
    pub class: &'static str,
}

/// A pointer to something missing marks the nearest value that is there.
pub fn lines(body: &[u8], pointer: &str) -> Vec<Line> {
    let start = body.get(..BYTES).unwrap_or(body);
    let is_cut = start.len() < body.len();
    let text = String::from_utf8_lossy(start);
    let mut printer = Printer::default();
    match serde_json::from_str(&text) {
        Ok(value) => printer.value("", value, "", 0, Some(pointer)),
        Err(_) => printer.lines = text.lines().map(|line| cut(line, LINE_CHARS)).collect(),
    }
    let Printer { lines, marked } = printer;
    let marked = marked.unwrap_or_default();
    let total = lines.len();
    let start = marked.start.saturating_sub(LEAD);
    let start = start.min(total.saturating_sub(LINES));
    let gap = |count| {
        (count > 0).then(|| Line {
            text: format!("… {} left out", counted(count, "line")),
            class: "gap",
        })
    };
    let kept = lines.into_iter().enumerate().skip(start).take(LINES);
    let kept = kept.map(|(index, text)| Line {
        text,
        class: if marked.contains(&index) { "hit" } else { "" },
    });
    let rest = is_cut.then(|| Line {
        text: "… the rest left out".to_owned(),
        class: "gap",
    });
    let after = rest.or(gap(total.saturating_sub(start + LINES)));
    gap(start).into_iter().chain(kept).chain(after).collect()
}

#[derive(Default)]
struct Printer {
    lines: Vec<String>,
    marked: Option<Range<usize>>,
}

impl Printer {
    /// `path` is the rest of the pointer, when this value lies on its way.
    fn value(&mut self, label: &str, raw: &RawValue, end: &str, depth: usize, path: Option<&str>) {
        let first = self.lines.len();
        let (indent, text) = ("  ".repeat(depth), raw.get());
        let children = if depth < DEPTH { children(text) } else { None };
        match children.filter(|children| !children.is_empty()) {
            Some(children) => {
                let object = text.starts_with('{');
                let (open, close) = if object { ('{', '}') } else { ('[', ']') };
                self.lines.push(format!("{indent}{label}{open}"));
                for ((key, child), number) in children.iter().zip(1..) {
                    let name = serde_json::Value::from(cut(key, LINE_CHARS));
                    let label = match object {
                        true => format!("{name}: "),
                        false => String::new(),
                    };
                    let end = if number < children.len() { "," } else { "" };
                    let rest = path.and_then(|path| step(path, key));
                    self.value(&label, child, end, depth + 1, rest);
                }
                self.lines.push(format!("{indent}{close}{end}"));
            }
            None => {
                let text = cut(text, LINE_CHARS).replace(['\r', '\n', '\t'], " ");
                self.lines.push(format!("{indent}{label}{text}{end}"));
            }
        }
        if path.is_some() && depth > 0 {
            self.marked.get_or_insert(first..self.lines.len());
        }
    }
}

/// What is left of a pointer whose first step is `key`.
fn step<'a>(pointer: &'a str, key: &str) -> Option<&'a str> {
    let token = key.replace('~', "~0").replace('/', "~1");
    let rest = pointer.strip_prefix('/')?.strip_prefix(&token)?;
    (rest.is_empty() || rest.starts_with('/')).then_some(rest)
}

type Children<'a> = Vec<(String, &'a RawValue)>;

fn children(text: &str) -> Option<Children<'_>> {
    if text.starts_with('[') {
        let items: Vec<&RawValue> = serde_json::from_str(text).ok()?;
        return Some((0..).map(|at: usize| at.to_string()).zip(items).collect());
    }
    let mut reader = serde_json::Deserializer::from_str(text);
    let object = text.starts_with('{');
    object.then(|| reader.deserialize_map(Members).ok())?
}

struct Members;

impl<'a> Visitor<'a> for Members {
    type Value = Children<'a>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(body: &str, pointer: &str, class: &str) -> Vec<String> {
        let lines = lines(body.as_bytes(), pointer).into_iter();
        let lines = lines.filter(|line| line.class == class);
        lines.map(|line| line.text.trim().to_owned()).collect()
    }

    #[test]
    fn order_repeated_keys_and_odd_numbers_survive() {
        assert_eq!(
            texts(r#"{"z":1e999,"a":[],"z":"\ud800"}"#, "", ""),
            [
                "{",
                r#""z": 1e999,"#,
                r#""a": [],"#,
                r#""z": "\ud800""#,
                "}"
            ]
        );
    }

    #[test]
    fn a_long_body_is_cut_round_the_pointer() {
        let body = serde_json::json!({"a/b": Vec::from_iter(0..1000)}).to_string();
        assert_eq!(texts(&body, "/a~1b/500", "hit"), ["500,"]);
        assert_eq!(
            texts(&body, "/a~1b/500", "gap"),
            ["… 496 lines left out", "… 476 lines left out"]
        );
    }

    #[test]
    fn a_missing_member_marks_its_parent() {
        let marked = texts(r#"[{"a":1},{"b":2}]"#, "/1/score", "hit");
        assert_eq!(marked, ["{", r#""b": 2"#, "}"]);
    }

    #[test]
    fn other_bodies_are_shown_as_they_came() {
        assert_eq!(texts("<p>\r\nno", "/a", ""), ["<p>", "no"]);
        let deep = "[".repeat(50_000) + &"]".repeat(50_000);
        // Each level that is unfolded opens and closes, and the rest is one line.
        assert_eq!(texts(&deep, "", "").len(), 2 * DEPTH + 1);
    }
}
