//! Shows a cause in a file the way a compiler would.

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};

use super::causes::Cause;
use super::item;
use super::text::visible;
use crate::catalogue::Severity;
use crate::record::{Record, Source};

/// Wide enough that a snippet, which the record has already cut, is not cut again.
const WIDTH: usize = 400;

pub fn render(record: &Record, cause: &Cause<'_>, source: &Source) -> String {
    let finding = cause.example.finding;
    let level = match cause.severity {
        Severity::Fail => Level::ERROR.with_name("fail"),
        Severity::Warn => Level::WARNING.with_name("warn"),
        Severity::Note | Severity::None => Level::NOTE,
    };
    let [before, marked, after] = parts(source);
    let underline = AnnotationKind::Primary
        .span(before.len()..before.len() + marked.len())
        .label(Some(visible(&finding.place.pointer)).filter(|label| !label.is_empty()));
    // The origin is given apart because a cut snippet no longer tells the column.
    let origin = Origin::path(visible(&source.file))
        .line(source.line)
        .char_column(source.column);
    let snippet = Snippet::source(format!("{before}{marked}{after}"))
        .line_start(source.line.min(u32::MAX as usize))
        .annotation(underline);

    let mut notes: Vec<(&str, String)> = Vec::new();
    for (label, text) in item::advice(record, cause) {
        match notes.last_mut() {
            Some((_, before)) if label.is_empty() => *before += &format!("\n{text}"),
            _ => notes.push((label, text)),
        }
    }
    let notes = notes.into_iter();

    let group = level
        .primary_title(visible(&finding.place.message))
        .id(visible(&finding.requirement))
        .element(origin)
        .element(snippet)
        .elements(notes.map(|(name, text)| Level::NOTE.with_name(name).message(text)));
    let text = Renderer::styled().term_width(WIDTH).render(&[group]);
    // After the title, the origin and a spacer comes an empty `:::` heading for the snippet.
    let mut lines: Vec<_> = text.lines().collect();
    if lines.get(3).is_some_and(|line| line.contains(":::")) {
        lines.remove(3);
    }
    lines.join("\n")
}

/// The snippet before, under and after its underline, safe to show.
pub fn parts(source: &Source) -> [String; 3] {
    let (start, end) = source.underline;
    let text = source.snippet.as_str();
    let (rest, after) = text.split_at(text.floor_char_boundary(end));
    let (before, marked) = rest.split_at(rest.floor_char_boundary(start));
    let after = after.trim_end_matches('\r');
    [before, marked, after].map(|part| visible(&part.replace('\t', "    ")))
}
