//! Makes text from a target safe to show, and small pieces of wording that reports share.

use anstyle::Style;

pub use crate::record::cut;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();

/// Spells out, as `\u{1b}`, each character that would act on a display or that XML forbids.
/// Line breaks are among them, so a target cannot forge a line of a report.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if acts(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

fn acts(c: char) -> bool {
    let bidi = matches!(
        c,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
    );
    let unseen = matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}');
    c.is_control() || bidi || unseen || matches!(c, '\u{fffe}' | '\u{ffff}')
}

/// "1 case", "2 cases".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "a, b and c", or with `most` of two, "a, b and 1 more".
pub fn listed(names: impl IntoIterator<Item = impl ToString>, most: usize) -> String {
    let mut names = Vec::from_iter(names.into_iter().map(|it| it.to_string()));
    if names.len() > most {
        let more = names.split_off(most).len();
        names.push(format!("{more} more"));
    }
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

pub fn duration(millis: u64) -> String {
    match millis {
        ..1000 => format!("{millis} ms"),
        _ => format!("{}.{} s", millis / 1000, millis % 1000 / 100),
    }
}
