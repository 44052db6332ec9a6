//! Reads text as it would be with its escapes undone and in lower case, so that one search finds a
//! secret however it was escaped: as JSON, in a URL or in HTML, once or several times over.

use std::ops::Range;

const ENTITIES: [(&str, char); 5] = [
    ("amp", '&'),
    ("apos", '\''),
    ("gt", '>'),
    ("lt", '<'),
    ("quot", '"'),
];
/// More than `#x10FFFF;` takes.
const LONGEST_ENTITY: usize = 10;

/// Each byte of the plain text, with the bytes of `text` that spell it.
///
/// Backslashes are left out, and so is NUL, which makes UTF-16 read as ASCII. A `+` reads as a
/// space, as it does in a form.
pub fn fold(text: &[u8]) -> impl Iterator<Item = (u8, Range<usize>)> {
    let mut at = 0;
    let characters = std::iter::from_fn(move || {
        let (length, bytes, count) = first(text.get(at..)?)?;
        let span = at..at + length;
        at = span.end;
        Some((bytes.into_iter().take(count)).map(move |byte| (byte, span.clone())))
    });
    characters.flatten().filter_map(|(byte, span)| match byte {
        0 | b'\\' => None,
        b'+' => Some((b' ', span)),
        _ => Some((byte.to_ascii_lowercase(), span)),
    })
}

/// How many bytes spell the first character, and the character's own bytes with their number.
fn first(text: &[u8]) -> Option<(usize, [u8; 4], usize)> {
    let byte = |length, byte| Some((length, [byte, 0, 0, 0], 1));
    let character = |length, character: char| {
        let mut bytes = [0; 4];
        let count = character.encode_utf8(&mut bytes).len();
        Some((length, bytes, count))
    };
    let slashes = text.iter().take_while(|it| **it == b'\\').count();
    match &text[slashes..] {
        [] => None,
        [b'n' | b'r' | b't', ..] if slashes > 0 => byte(slashes + 1, b' '),
        [b'u', rest @ ..] if slashes > 0 => {
            match number(rest.get(..4), 16).and_then(char::from_u32) {
                Some(escaped) => character(slashes + 5, escaped),
                None => byte(slashes + 1, b'u'),
            }
        }
        [b'%', rest @ ..] => {
            let again = rest.chunks(2).take_while(|pair| *pair == b"25").count() * 2;
            match number(rest.get(again..again + 2), 16) {
                Some(escaped) => byte(slashes + again + 3, escaped as u8),
                None => byte(slashes + again + 1, b'%'),
            }
        }
        [b'&', rest @ ..] => match entity(rest) {
            Some((length, escaped)) => character(slashes + length + 1, escaped),
            None => byte(slashes + 1, b'&'),
        },
        [plain, ..] => byte(slashes + 1, *plain),
    }
}

/// The length and meaning of the HTML character reference that follows an `&`.
fn entity(text: &[u8]) -> Option<(usize, char)> {
    let end = (text.iter().take(LONGEST_ENTITY)).position(|it| *it == b';')?;
    let meaning = match &text[..end] {
        [b'#', b'x' | b'X', digits @ ..] => char::from_u32(number(Some(digits), 16)?)?,
        [b'#', digits @ ..] => char::from_u32(number(Some(digits), 10)?)?,
        name => ENTITIES.iter().find(|it| it.0.as_bytes() == name)?.1,
    };
    Some((end + 1, meaning))
}

fn number(digits: Option<&[u8]>, radix: u32) -> Option<u32> {
    let digits = digits.filter(|digits| digits.iter().all(u8::is_ascii_hexdigit))?;
    u32::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_reads_alike() {
        for spelling in [
            "a/é b",
            "A%2F%C3%A9+B",
            "a%252f%25c3%25a9%2520b",
            r"a\/\u00e9\nb",
            r"a\\\/\\u00E9 b",
            "a&#x2F;&#233;&#32;b",
        ] {
            let plain = Vec::from_iter(fold(spelling.as_bytes()).map(|(byte, _)| byte));
            assert_eq!(plain, "a/é b".as_bytes(), "{spelling}");
        }
    }

    #[test]
    fn a_broken_escape_is_ordinary_text() {
        let plain = Vec::from_iter(fold(br"%z &x; \ux &#; 5%\").map(|(byte, _)| byte));
        assert_eq!(plain, b"%z &x; ux &#; 5%");
    }
}
