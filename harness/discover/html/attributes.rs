//! Bounds what a page's attributes cost: the tokenizer compares each with all before it in its tag,
//! and says nothing until the tag ends.
//!
//! Only a parser knows which `<` begins a tag, so each one starts a possible reading. Readings in
//! the same state behave alike from there on, so only the one with the most attributes is kept.

/// The tokenizer's states within a tag (HTML §13.2.5).
#[derive(Clone, Copy, PartialEq)]
enum State {
    Open,
    TagName,
    BeforeName,
    Name,
    AfterName,
    BeforeValue,
    DoubleQuoted,
    SingleQuoted,
    Unquoted,
}

use State::*;

/// An upper bound on the comparisons that the tokenizer makes.
pub fn pairs(text: &str) -> u64 {
    let (mut readings, mut next, mut pairs) = (Vec::new(), Vec::<(State, u64)>::new(), 0_u64);
    for byte in text.bytes() {
        for (state, count) in readings.drain(..) {
            let Some(after) = step(state, byte) else {
                continue;
            };
            let begins = matches!((state, after), (BeforeName | AfterName, Name));
            pairs = pairs.saturating_add(if begins { count } else { 0 });
            let count = count + u64::from(begins);
            match next.iter_mut().find(|(known, _)| *known == after) {
                Some((_, most)) => *most = count.max(*most),
                None => next.push((after, count)),
            }
        }
        if byte == b'<' {
            next.push((Open, 0));
        }
        std::mem::swap(&mut readings, &mut next);
    }
    pairs
}

/// `None` once the tag has ended, or turns out not to be a tag.
fn step(state: State, byte: u8) -> Option<State> {
    let is_space = byte.is_ascii_whitespace();
    Some(match (state, byte) {
        (DoubleQuoted, b'"') | (SingleQuoted, b'\'') => BeforeName,
        (DoubleQuoted | SingleQuoted, _) => state,
        (Open, b'/') => Open,
        (Open, _) if byte.is_ascii_alphabetic() => TagName,
        (Open, _) | (_, b'>') => return None,
        (BeforeValue, b'"') => DoubleQuoted,
        (BeforeValue, b'\'') => SingleQuoted,
        (BeforeValue, _) if is_space => BeforeValue,
        (Name | AfterName, _) if is_space => AfterName,
        _ if is_space => BeforeName,
        (BeforeValue | Unquoted, _) => Unquoted,
        (_, b'/') => BeforeName,
        (TagName, _) => TagName,
        (Name | AfterName, b'=') => BeforeValue,
        (BeforeName | Name | AfterName, _) => Name,
    })
}

#[cfg(test)]
mod tests {
    use super::pairs;

    #[test]
    fn only_attributes_count_however_they_are_written() {
        assert_eq!(pairs("<p>a b c d</p> 1 < 2 3 4 5"), 0);
        assert_eq!(pairs(r#"<path d="M 1 2 3 4 5 6">"#), 0);
        for four in ["<p a b c d>", "</p/a/b/c/d>", r#"<p a=">"b = '>'c=1 d>"#] {
            assert_eq!(pairs(four), 6, "{four}");
        }
        assert!(pairs("<!-- <x y=' --><p a b c d>") >= 6);
    }
}
