//! Finds where an object ends by its quotes and braces alone, 64 bytes at a time.
//!
//! That is several times as fast as checking it, which whoever then reads it does anyway.

use wide::u8x16;

const BLOCK: usize = 64;

/// The length of the object with which `text` begins. It means nothing if that is malformed.
pub fn extent(text: &[u8]) -> Option<usize> {
    let (blocks, tail) = text.as_chunks::<BLOCK>();
    let mut last = [b' '; BLOCK];
    last[..tail.len()].copy_from_slice(tail);
    let (mut depth, mut was_escaped, mut was_in_string) = (0_usize, 0, 0);
    for (number, block) in blocks.iter().chain([&last]).enumerate() {
        let escaped;
        (escaped, was_escaped) = escapes(marks(block, b'\\'), was_escaped);
        // A byte is in a string if an odd number of quotes come up to it.
        let quotes = marks(block, b'"') & !escaped;
        let in_string = [1, 2, 4, 8, 16, 32]
            .iter()
            .fold(quotes ^ was_in_string, |all, by| all ^ all << by);
        was_in_string = in_string >> 63;
        let mut braces = (marks(block, b'{') | marks(block, b'}')) & !in_string;
        while braces != 0 {
            let at = braces.trailing_zeros() as usize;
            depth = if block[at] == b'{' {
                depth + 1
            } else {
                depth.checked_sub(1)?
            };
            if depth == 0 {
                return Some(number * BLOCK + at + 1);
            }
            braces &= braces - 1;
        }
    }
    None
}

/// A bit for each place of `byte`, the lowest for the first.
fn marks(block: &[u8; BLOCK], byte: u8) -> u64 {
    let of = |part: &[u8; 16]| {
        u8x16::from_array(*part)
            .simd_eq(u8x16::splat(byte))
            .to_bitmask()
    };
    let parts = block.as_chunks().0.iter().rev();
    parts.fold(0, |bits, part| bits << 16 | u64::from(of(part)))
}

/// The bytes that a backslash escapes, and 1 if the next block's first is one. `first` is that bit
/// from the block before.
fn escapes(backslashes: u64, first: u64) -> (u64, u64) {
    let (mut escaped, mut left, mut next) = (first, backslashes & !first, 0);
    while left != 0 {
        let backslash = left & left.wrapping_neg();
        (escaped, next) = (escaped | backslash << 1, backslash >> 63);
        left &= !(backslash | escaped);
    }
    (escaped, next)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_backslashes_and_braces_in_a_string_end_nothing_wherever_a_block_does() {
        for inner in [r#"\""#, r"\\", r#"\\\"}"#, "}", "{", r#"}\\\\"#] {
            for padding in 0..140 {
                let object = format!(r#"{{"a": [{{}}], "b": "{}{inner}"}}"#, "x".repeat(padding));
                for after in ["", r#", {"c": "}"}]"#] {
                    let text = format!("{object}{after}");
                    assert_eq!(
                        extent(text.as_bytes()),
                        Some(object.len()),
                        "{inner} {padding}"
                    );
                }
            }
        }
        assert_eq!(extent(br#"{"a": "}"#), None);
    }
}
