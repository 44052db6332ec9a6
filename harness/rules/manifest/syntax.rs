//! A manifest as JSON text: what is wrong with it, and the likely cause (A17).

use super::locate;
use crate::catalogue::{Condition, req};
use crate::record::{Breach, Judgement, quote};
use crate::rules::json::{self, JsonError};

/// Gives the document if `checked` says that it is well-formed. If not, the findings are already
/// located.
pub fn judge<'a>(
    bytes: &[u8],
    checked: Result<&'a str, JsonError>,
    file: &str,
    j: &mut Judgement,
) -> Result<Option<&'a str>, JsonError> {
    let requirement = req!("manifest.json");
    j.saw(requirement);
    let body = json::without_bom(bytes);
    let mark = bytes.len() - body.len();
    match checked {
        Ok(document) => {
            if mark > 0 {
                j.breach(
                    Breach::new(requirement, "", "the file begins with a byte-order mark")
                        .when(Condition::ByteOrderMark)
                        .hint("Save it as UTF-8 without a mark: many JSON parsers refuse one."),
                );
            }
            Ok(Some(document))
        }
        Err(JsonError::Malformed { offset, message }) => {
            let offset = offset.saturating_sub(mark);
            let (message, hint) = diagnose(body, offset, &message);
            j.report(requirement, "", message, hint);
            for place in j.places_mut() {
                place.source = Some(locate::Cursor::new(body, file).source(offset..offset + 1));
            }
            Ok(None)
        }
        Err(error) => Err(error),
    }
}

pub fn judge_duplicates(pointers: Vec<String>, j: &mut Judgement) {
    j.saw(req!("manifest.no-duplicate-keys"));
    for pointer in pointers {
        let key = match locate::steps(&pointer).last() {
            Some(key) if !json::is_cut(&pointer) => format!("the key {}", quote(&key)),
            _ => "a key".to_owned(),
        };
        let message = format!("{key} appears more than once in its object");
        let hint = "Keep one. We judged the last, but parsers differ on which they read.";
        j.report(req!("manifest.no-duplicate-keys"), pointer, message, hint);
    }
}

fn diagnose(body: &[u8], offset: usize, error: &str) -> (String, &'static str) {
    let (before, rest) = body.split_at_checked(offset).unwrap_or((body, &[]));
    let is_utf16 = matches!(
        body,
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [0, 1..=0x7F, 0, ..] | [1..=0x7F, 0, _, 0, ..]
    );
    if body.trim_ascii().is_empty() {
        let hint = "The smallest manifest is `{\"entries\": []}`.";
        return ("the file is empty".to_owned(), hint);
    } else if json::looks_like_html(body) {
        let hint = "Serve the manifest itself at this address. A catch-all route or a login page may be answering for it.";
        return ("this is an HTML page, not JSON".to_owned(), hint);
    } else if is_utf16 {
        let hint = "Save it as UTF-8.";
        return ("the file is UTF-16, not UTF-8".to_owned(), hint);
    }
    let hint = match (rest, json::slip(before, rest)) {
        _ if error.contains("UTF-8") => "Save the file as UTF-8.",
        ([], _) => "The file ends too soon. Close every string, array and object.",
        (_, Some((_, hint))) => hint,
        _ => "Correct the JSON syntax here. Nothing else can be judged until it parses.",
    };
    let found = String::from_utf8_lossy(rest.get(..20).unwrap_or(rest));
    let place = found.lines().next().map(|it| format!(" at {}", quote(it)));
    let place = place.unwrap_or_default();
    (format!("not well-formed JSON: {error}{place}"), hint)
}
