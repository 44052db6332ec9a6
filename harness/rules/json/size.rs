//! What a JSON text would take as a value, found without building it.
//!
//! Length alone says little: `{"":0}` becomes a tree node of over 600 bytes.

/// No byte of a text weighs more.
const MAX_BYTE_WEIGHT: usize = 640;

#[derive(Default)]
pub struct Size {
    /// About how many bytes of memory the value needs, and no fewer.
    pub weight: usize,
    pub depth: usize,
}

impl Size {
    /// The text need not be well-formed.
    pub fn of(mut text: &[u8]) -> Self {
        let (mut size, mut depth, mut longest) = (Self::default(), 0_usize, 0);
        while let [byte, rest @ ..] = text {
            text = rest;
            size.weight += match byte {
                b'{' | b'[' => {
                    depth += 1;
                    size.depth = size.depth.max(depth);
                    if *byte == b'{' { MAX_BYTE_WEIGHT } else { 144 }
                }
                b'}' | b']' => {
                    depth = depth.saturating_sub(1);
                    0
                }
                b',' | b':' => 64,
                b'"' => {
                    text = after_string(rest);
                    longest = longest.max(rest.len() - text.len());
                    32 + rest.len() - text.len()
                }
                b' ' | b'\t' | b'\n' | b'\r' => 0,
                _ => 2,
            };
        }
        // A string passes through a buffer, which grows by doubling.
        size.weight += 2 * longest;
        size
    }
}

/// Whether the value takes at most `room` bytes. A short text is not even looked at.
pub fn fits(text: &str, room: usize) -> bool {
    text.len() <= room / MAX_BYTE_WEIGHT || Size::of(text.as_bytes()).weight <= room
}

/// What follows the closing quote. `text` begins just after the opening one.
pub fn after_string(mut text: &[u8]) -> &[u8] {
    loop {
        match text {
            [] => return text,
            [b'"', rest @ ..] => return rest,
            [b'\\', _, rest @ ..] | [_, rest @ ..] => text = rest,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn punctuation_inside_a_string_weighs_what_letters_do() {
        let of = |text: &str| Size::of(text.as_bytes());
        let (marks, letters) = (of(r#"[["{[\",:"], 1]"#), of(r#"[["abcdef"], 1]"#));
        assert_eq!((marks.weight, marks.depth), (letters.weight, 2));
        assert!(of(r#"{"":0}"#).weight > 600);
    }
}
