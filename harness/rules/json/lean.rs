//! Reads a value within a bound on memory, by leaving out the large parts that no rule looks into.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::{MAX_DEPTH, Path, Size, Splitter, child, note_repeat, read, string};

/// What a member takes besides the text of its key and its value.
const MEMBER_BYTES: usize = 256;

/// Why a well-formed value was not read.
#[derive(Debug)]
pub enum Unread {
    TooDeep,
    TooLarge,
}

/// Builds an object from the texts of its keys and values, and tells whether a value was left out.
/// Only a large value whose key `is_opaque` is left out, and a [`stand_in`] takes its place.
pub fn read_members<'a>(
    members: impl Iterator<Item = (&'a str, &'a str)>,
    is_opaque: fn(&str) -> bool,
    pointer: &str,
    mut room: usize,
    duplicates: &mut Vec<String>,
) -> Result<(Value, bool), Unread> {
    let (mut object, mut left_out) = (Map::new(), false);
    for (key, raw) in members {
        room = less(room, member_bytes(key))?;
        let key = string(key);
        let (at, weight) = (child(pointer, &key), Size::of(raw.as_bytes()).weight);
        // Half of the room is kept for the members that follow.
        let value = if is_opaque(&key) && weight > room / 2 {
            left_out = true;
            stand_in(raw, &at, room, duplicates)?
        } else {
            room = less(room, weight)?;
            read(raw, &at, duplicates).map_err(|_| Unread::TooDeep)?
        };
        if object.contains_key(&key) {
            note_repeat(&Path::Root(pointer), &key, duplicates);
        }
        object.insert(key, value);
    }
    Ok((object.into(), left_out))
}

/// A small value of the same type. The text is still searched for repeated keys and for its depth.
pub fn stand_in(
    raw: &str,
    pointer: &str,
    room: usize,
    duplicates: &mut Vec<String>,
) -> Result<Value, Unread> {
    let (path, depth) = (Path::Root(pointer), super::depth_of(pointer));
    skim(&mut Splitter::new(raw), &path, depth, room, duplicates)?;
    Ok(match raw.as_bytes().first() {
        Some(b'{') => json!({"…": "…"}),
        Some(b'[') => json!(["…"]),
        Some(b'"') => json!("…"),
        _ => json!(0),
    })
}

/// Keeps nothing but the keys of the objects that are open.
fn skim(
    splitter: &mut Splitter<'_>,
    path: &Path<'_>,
    depth: usize,
    mut room: usize,
    duplicates: &mut Vec<String>,
) -> Result<(), Unread> {
    match splitter.peek() {
        Some(b'[' | b'{') if depth >= MAX_DEPTH => Err(Unread::TooDeep),
        Some(b'[') => splitter.each_element(|index, splitter| {
            let below = Path::Child(path, &index);
            skim(splitter, &below, depth + 1, room, duplicates)
        }),
        Some(b'{') => {
            let mut keys = HashSet::new();
            splitter.each_member(|key, splitter| {
                let left = less(room, member_bytes(key))?;
                let key = string(key);
                let below = Path::Child(path, &key);
                skim(splitter, &below, depth + 1, left, duplicates)?;
                match keys.replace(key) {
                    Some(key) => note_repeat(path, &key, duplicates),
                    None => room = left,
                }
                Ok(())
            })
        }
        _ => {
            splitter.value();
            Ok(())
        }
    }
}

fn member_bytes(key: &str) -> usize {
    MEMBER_BYTES + 3 * key.len()
}

fn less(room: usize, taken: usize) -> Result<usize, Unread> {
    room.checked_sub(taken).ok_or(Unread::TooLarge)
}
