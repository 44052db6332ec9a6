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

/// An object, built a member at a time.
pub struct Lean<'a> {
    pointer: &'a str,
    room: usize,
    duplicates: &'a mut Vec<String>,
    members: Map<String, Value>,
}

impl<'a> Lean<'a> {
    pub fn new(pointer: &'a str, room: usize, duplicates: &'a mut Vec<String>) -> Self {
        Self {
            pointer,
            room,
            duplicates,
            members: Map::new(),
        }
    }

    /// Takes the texts of a key and its value. Tells whether a [`stand_in`] took the value's place,
    /// as it may only where `is_opaque` holds of the key.
    pub fn add(
        &mut self,
        key: &str,
        raw: &str,
        is_opaque: fn(&str) -> bool,
    ) -> Result<bool, Unread> {
        self.room = less(self.room, member_bytes(key))?;
        let key = string(key);
        let (pointer, weight) = (child(self.pointer, &key), Size::of(raw.as_bytes()).weight);
        // Half of the room is kept for the members that follow.
        let left_out = is_opaque(&key) && weight > self.room / 2;
        let value = if left_out {
            stand_in(raw, &pointer, self.room, self.duplicates)?
        } else {
            self.room = less(self.room, weight)?;
            read(raw, &pointer, self.duplicates).map_err(|_| Unread::TooDeep)?
        };
        if self.members.contains_key(&key) {
            note_repeat(&Path::Root(self.pointer), &key, self.duplicates);
        }
        self.members.insert(key, value);
        Ok(left_out)
    }

    pub fn finish(self) -> Value {
        self.members.into()
    }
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
            skim(
                splitter,
                &Path::Child(path, &index),
                depth + 1,
                room,
                duplicates,
            )
        }),
        Some(b'{') => {
            let mut keys = HashSet::new();
            splitter.each_member(|key, splitter| {
                let left = less(room, member_bytes(key))?;
                let key = string(key);
                skim(
                    splitter,
                    &Path::Child(path, &key),
                    depth + 1,
                    left,
                    duplicates,
                )?;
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
