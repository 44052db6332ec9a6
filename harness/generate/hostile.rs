//! Classes of values that implementations forget to expect.

use std::ops::RangeInclusive;

use arbitrary::{Result, Unstructured};

use super::tree::Tree;

const CHARACTERS: &[RangeInclusive<char>] = &[
    // NUL and the other controls, C0 and C1.
    '\0'..='\0',
    '\u{1}'..='\u{1f}',
    '\u{7f}'..='\u{9f}',
    // Spaces, joiners, line separators and direction marks that do not show.
    '\u{2000}'..='\u{200f}',
    '\u{2028}'..='\u{202f}',
    '\u{feff}'..='\u{feff}',
    // Combining marks, and letters whose other case has another length.
    '\u{300}'..='\u{36f}',
    '\u{df}'..='\u{131}',
    '\u{fb00}'..='\u{fb06}',
    // Digits and letters that are not ASCII's.
    '\u{660}'..='\u{669}',
    '\u{ff01}'..='\u{ff5e}',
    '\u{4e00}'..='\u{9fff}',
    // Private use, noncharacters, and what lies past the basic plane.
    '\u{e000}'..='\u{f8ff}',
    '\u{fffd}'..='\u{ffff}',
    '\u{1f300}'..='\u{1faff}',
    '\u{10fffe}'..='\u{10ffff}',
];
/// What means something to SQL, full-text search, regular expressions, templates, paths and markup.
pub const PUNCTUATION: &[u8] = br##"'"`\%_*?()[]{}<>|&!^$+-~:;,./=@#"##;
const OPERATORS: &[&str] = &["AND", "OR", "NOT", "NEAR", "null", "NaN"];
const WORDS: &[&str] = &["a", "agent", "tool", "1", " "];
/// Members of an entry, and names that every object has in some languages.
const SEGMENTS: &[&str] = &[
    "type",
    "tags",
    "metadata",
    "publisher",
    "identifier",
    "trustManifest",
    "attestations",
    "@context",
    "__proto__",
    "constructor",
    "__class__",
    "length",
    "0",
    "-1",
    "*",
    "",
];

pub fn text(u: &mut Unstructured<'_>) -> Result<String> {
    let mut text = String::new();
    for _ in 0..u.int_in_range(0..=5)? {
        match u.int_in_range(0..=9)? {
            0..=1 => text += u.choose(WORDS)?,
            2..=5 => text.push(char::from(*u.choose(PUNCTUATION)?)),
            6..=8 => text.push(character(u)?),
            _ => text += &format!(" {} ", u.choose(OPERATORS)?),
        }
    }
    if u.int_in_range(0..=11)? == 11 {
        return Ok(text.repeat(1 << u.int_in_range(5..=12)?));
    }
    Ok(text)
}

pub fn character(u: &mut Unstructured<'_>) -> Result<char> {
    let class = u.choose(CHARACTERS)?;
    let point = u.int_in_range(u32::from(*class.start())..=u32::from(*class.end()))?;
    Ok(char::from_u32(point).unwrap_or(*class.start()))
}

/// Odd text, or a string that no Rust `String` can hold.
pub fn string(u: &mut Unstructured<'_>) -> Result<Tree> {
    let odd = match u.int_in_range(0..=7)? {
        0..=5 => return Ok(text(u)?.into()),
        6 => format!("\\u{:04x}", u.int_in_range(0xd800..=0xdfff)?).into_bytes(),
        _ => vec![u.int_in_range(0x80..=0xff)?],
    };
    let word = u.choose(WORDS)?.as_bytes();
    Ok(Tree::Raw([b"\"", word, &odd, b"\""].concat()))
}

/// A number that RFC 8259 allows, at or past the edge of some machine type.
pub fn number(u: &mut Unstructured<'_>) -> Result<Tree> {
    let digit = u.int_in_range(1..=9_u8)?;
    let size = match u.int_in_range(0..=6)? {
        0 => (*u.choose(&["0", "1", "0.0"])?).to_owned(),
        1 => {
            let edge = 1_i128 << u.choose(&[7, 8, 15, 16, 31, 32, 53, 63, 64])?;
            (edge + u.int_in_range(-1..=1)?).to_string()
        }
        2 => format!("{}.{}", digit - 1, u.int_in_range(0..=9)?),
        3 => format!("{digit}e{}", u.int_in_range(0..=40)?),
        4 => format!("{digit}e{}", u.int_in_range(308..=2000)?),
        5 => format!("{digit}E-{}", u.int_in_range(1..=2000)?),
        _ => digit.to_string().repeat(1 << u.int_in_range(4..=13)?),
    };
    let sign = u.choose(&["", "", "", "-"])?;
    Ok(Tree::raw(format!("{sign}{size}")))
}

/// Arrays or objects, from 2 to 4,096 deep.
pub fn nested(u: &mut Unstructured<'_>) -> Result<Tree> {
    let depth = 1 << u.int_in_range(1..=12)?;
    let (open, close) = u.choose(&[("[", "]"), (r#"{"a":"#, "}")])?;
    let (open, close) = (open.repeat(depth), close.repeat(depth));
    Ok(Tree::raw(format!("{open}0{close}")))
}

/// Any of the above, or a plain value of some type.
pub fn value(u: &mut Unstructured<'_>) -> Result<Tree> {
    Ok(match u.int_in_range(0..=11)? {
        0 => Tree::Null,
        1 => Tree::Bool(u.arbitrary()?),
        2 => Tree::Array(Vec::new()),
        3 => Tree::Object(Vec::new()),
        4 => Tree::Array(vec![value(u)?]),
        5 => Tree::Object(vec![(path(u)?, value(u)?)]),
        6 => nested(u)?,
        7..=8 => number(u)?,
        _ => string(u)?,
    })
}

/// A filter path: one that is empty in places, runs through a scalar, or goes on and on.
pub fn path(u: &mut Unstructured<'_>) -> Result<String> {
    let mut segments = Vec::new();
    for _ in 0..u.int_in_range(1..=3)? {
        segments.push(match u.int_in_range(0..=4)? {
            4 => text(u)?,
            _ => (*u.choose(SEGMENTS)?).to_owned(),
        });
    }
    let mut path = segments.join(u.choose(&[".", ".", ".", ":", "/"])?);
    if u.int_in_range(0..=15)? == 15 {
        path += &".a".repeat(1 << u.int_in_range(3..=11)?);
    }
    Ok(path)
}

/// Changes one place in a tree, more often than not to a hostile value of the type that it had.
pub fn spoil(u: &mut Unstructured<'_>, tree: &mut Tree) -> Result<()> {
    let node = tree.node_mut(u)?;
    match (&mut *node, u.int_in_range(0..=4)?) {
        (Tree::Text(plain), 0) => {
            let at = plain.floor_char_boundary(u.int_in_range(0..=plain.len())?);
            plain.insert_str(at, &text(u)?);
        }
        (Tree::Text(_), 1..=2) => *node = string(u)?,
        (Tree::Raw(_), 0..=2) => *node = number(u)?,
        (Tree::Array(items), 0..=1) => items.push(value(u)?),
        (Tree::Array(items), 2) => {
            let small = items.first().filter(|first| first.bytes().len() < 100);
            let copy = small.cloned().unwrap_or(Tree::Null);
            items.extend(std::iter::repeat_n(copy, 1 << u.int_in_range(0..=11)?));
        }
        (Tree::Object(members), 0..=1) => members.push((path(u)?, value(u)?)),
        (Tree::Object(members), 2) if !members.is_empty() => {
            let repeated = u.choose(members)?.0.clone();
            members.push((repeated, value(u)?));
        }
        _ => *node = value(u)?,
    }
    Ok(())
}
