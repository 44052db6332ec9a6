//! Builds Markdown in which a record's text stays text, and whose size is bounded.
//!
//! Such text goes only into code spans and code blocks. Backslash escapes would not do, since
//! GitHub finds addresses, mentions and emoji in ordinary text after it has parsed it. It stays
//! out of tables too, where a `|` ends a cell even inside a code span.

use crate::report::account::{CURL_BYTES, Line};
use crate::report::text::{cut, visible};

const SPAN_CHARS: usize = 500;
/// A section stops at whichever of these comes first. GitHub drops a summary of over 1 MiB.
const SECTION_ITEMS: usize = 50;
const FOLDED_LINES: usize = 10;
const SECTION_BYTES: usize = 32 << 10;
/// GitHub refuses a comment of over 65,536 characters. The rest is for the headings that follow.
const COMMENT_BYTES: usize = 60_000;

#[derive(Default)]
pub struct Markdown {
    text: String,
    is_comment: bool,
}

impl Markdown {
    /// A page that fits in a comment on a pull request.
    pub fn comment() -> Self {
        Self {
            text: String::new(),
            is_comment: true,
        }
    }

    /// Adds a heading, paragraph or table, in which the record's text has been through `code`.
    pub fn add(&mut self, markdown: &str) {
        self.text.push_str(markdown.trim_end());
        self.text.push_str("\n\n");
    }

    /// Adds a heading and the items that fit under it. Only those are rendered.
    pub fn section<T>(&mut self, title: &str, items: &[T], render: impl Fn(&T) -> String) {
        if items.is_empty() {
            return;
        }
        self.add(&format!("### {title} ({})", items.len()));
        let (mut body, mut shown) = (String::new(), 0);
        let room = match self.is_comment {
            true => COMMENT_BYTES.saturating_sub(self.text.len()) / 2,
            false => SECTION_BYTES,
        };
        for text in items.iter().take(SECTION_ITEMS).map(render) {
            if body.len() + text.len() > room {
                break;
            }
            body.push_str(&text);
            shown += 1;
        }
        self.add(&body);
        if shown < items.len() {
            let more = items.len() - shown;
            self.add(&format!("And {more} more, which `--verbose` prints."));
        }
    }

    /// Ends in a blank line, so that it can be appended to a page and followed by more.
    pub fn finish(self) -> String {
        self.text
    }
}

/// A code span. Backticks in a row are spelled out: a longer delimiter is no way round them,
/// because parsers limit its length.
pub fn code(text: &str) -> String {
    let text = cut(&visible(text), SPAN_CHARS).replace("``", r"`\u{60}");
    match text.trim() {
        "" => "(none)".to_owned(),
        text if text.contains('`') => format!("`` {text} ``"),
        text => format!("`{text}`"),
    }
}

/// A list item of code spans, without those that are empty.
pub fn item(parts: &[&str]) -> String {
    let parts = parts.iter().filter(|part| !part.is_empty());
    let parts: Vec<_> = parts.map(|part| code(part)).collect();
    format!("- {}\n", parts.join(" · "))
}

/// A case id over a code block.
pub fn block(case: &str, lines: &[Line]) -> String {
    format!("#### {}\n\n{}", code(case), fenced(lines))
}

/// The same under a cause's heading, in which only what stands in backticks is not our own text.
pub fn headed_block(heading: &str, lines: &[Line]) -> String {
    let piece = |(text, number): (&str, usize)| match number % 2 {
        0 => text.replace('<', "&lt;"),
        _ => code(text),
    };
    let heading: String = heading.split('`').zip(0..).map(piece).collect();
    format!("#### {heading}\n\n{}", fenced(lines))
}

/// A list that opens on a click, if there is more than one line for it.
pub fn folded(title: &str, lines: &[String]) -> String {
    if lines.len() < 2 {
        return String::new();
    }
    let mut list = String::from_iter(lines.iter().take(FOLDED_LINES).map(|it| item(&[it])));
    if lines.len() > FOLDED_LINES {
        list += &format!("- And {} more.\n", lines.len() - FOLDED_LINES);
    }
    format!(
        "<details><summary>{title} ({})</summary>\n\n{list}\n</details>\n\n",
        lines.len()
    )
}

/// The labels indent the text, so that none can be a closing fence.
fn fenced(lines: &[Line]) -> String {
    let line = |(label, text): &Line| {
        let limit = match *label {
            "repeat" => CURL_BYTES,
            _ => SPAN_CHARS,
        };
        format!("{label:<7} {}\n", cut(text, limit))
    };
    let lines: String = lines.iter().map(line).collect();
    format!("```text\n{lines}```\n\n")
}
