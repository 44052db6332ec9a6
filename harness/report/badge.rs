//! The SVG badge. It holds only our own words and numbers, so nothing in it needs escaping.

use super::certificate::{self, Issued};
use super::{features, gate, summary};
use crate::record::{Record, Reservation, Verdict};

const GREY: &str = "#3f4856";
const GREEN: &str = "#17743f";
const AMBER: &str = "#8f5a00";
const RED: &str = "#b81f2d";
const PADDING: usize = 7;

pub fn render(record: &Record) -> String {
    let strict = if record.strict { ", strict" } else { "" };
    let mut label = format!("{}, {}{strict}", record.edition_title(), record.profile);
    if record.has_added_cases() {
        label.push_str(", with added cases");
    }
    let (message, colour) = message(record);
    draw(&label, &message, colour)
}

pub fn of_certificate(issued: &Issued) -> String {
    let summary = &issued.certificate.summary;
    let roles = summary.distinct(|run| run.role).join(" + ");
    let assessment = certificate::assessment(issued.certificate);
    let mut label = format!("{}, {roles}, {assessment}", issued.edition());
    if summary.has(Reservation::AddedCases) {
        label.push_str(", with added cases");
    }
    let mut message = vec![certificate::headline(summary).to_lowercase()];
    if summary.verdict != Verdict::Conformant && summary.has(Reservation::Partial) {
        message.push("partial run".to_owned());
    }
    let waived = issued.waived();
    message.extend((waived > 0).then(|| format!("{waived} waived")));
    message.extend(certificate::tally(summary));
    message.push(format!("until {}", issued.certificate.expires_at.day()));
    let colour = match summary.verdict {
        _ if certificate::is_clean(summary) => GREEN,
        Verdict::NotConformant => RED,
        _ => AMBER,
    };
    draw(&label, &message.join(", "), colour)
}

fn draw(label: &str, message: &str, colour: &str) -> String {
    let (left, right) = (width(label), width(message));
    let whole = left + right;
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{whole}" height="20" role="img">
<title>{label}: {message}</title>
<clipPath id="round"><rect width="{whole}" height="20" rx="3"/></clipPath>
<g clip-path="url(#round)"><rect width="{left}" height="20" fill="{GREY}"/><rect x="{left}" width="{right}" height="20" fill="{colour}"/></g>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">{}{}</g>
</svg>
"##,
        text(label, 0),
        text(message, left),
    )
}

/// Green, and the bare word, are kept for a whole run that was conformant.
fn message(record: &Record) -> (String, &'static str) {
    let verdict = summary::verdict(record).to_lowercase();
    let (mut message, colour) = match record.verdict {
        Verdict::Conformant if record.is_partial() => ("no failure".to_owned(), AMBER),
        Verdict::Conformant => (verdict, GREEN),
        Verdict::NotConformant => (verdict, RED),
        Verdict::Incomplete => (verdict, AMBER),
    };
    if record.partial {
        message.insert_str(0, "partial run: ");
    }
    let waived = record.baseline.as_ref();
    let waived = waived.map_or(0, |it| gate::of_failures(record, &it.waived).len());
    if waived > 0 {
        message.push_str(&format!(", {waived} waived"));
    }
    if let Some(tally) = features::tally(record) {
        message.push_str(&format!(", {tally}"));
    }
    (message, colour)
}

/// An estimate in pixels, to which `textLength` then holds whichever font the reader has.
fn width(words: &str) -> usize {
    let narrow = words.matches([' ', ',', '.', ':', '-', 'f', 'i', 'l', 'r', 't']);
    words.len() * 7 - narrow.count() * 3 + 2 * PADDING
}

fn text(words: &str, start: usize) -> String {
    let (x, length) = (start + PADDING, width(words) - 2 * PADDING);
    format!(
        r#"<text x="{x}" y="14" textLength="{length}" lengthAdjust="spacingAndGlyphs">{words}</text>"#
    )
}
