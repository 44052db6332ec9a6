//! Reads and edits JSON values without a panic.
//!
//! Reading `value["key"]` never panics, but assigning to it does unless the value is an object.
//! So every write goes through [`set`] and [`take`].

use std::hash::{DefaultHasher, Hash, Hasher as _};

use serde_json::Value;

/// A value, or the message of the 400 with which the request is refused.
pub type OrRefusal<T> = Result<T, String>;

/// Sets a member, if `object` is an object.
pub fn set(object: &mut Value, key: &str, value: impl Into<Value>) {
    if let Some(object) = object.as_object_mut() {
        object.insert(key.to_owned(), value.into());
    }
}

/// Removes these members, if present.
pub fn take(object: &mut Value, keys: &[&str]) {
    retain(object, |key, _| !keys.contains(&key));
}

/// Keeps the members of an object that `keep` accepts.
pub fn retain(object: &mut Value, mut keep: impl FnMut(&str, &Value) -> bool) {
    if let Some(object) = object.as_object_mut() {
        object.retain(|key, value| keep(key, value));
    }
}

pub fn rename(object: &mut Value, from: &str, to: &str) {
    if let Some(value) = object.as_object_mut().and_then(|map| map.remove(from)) {
        set(object, to, value);
    }
}

/// Replaces a member by a function of it, if it is there.
pub fn map(object: &mut Value, key: &str, with: impl FnOnce(&Value) -> Value) {
    if let Some(value) = object.get_mut(key) {
        *value = with(value);
    }
}

/// Edits a member, if it is an array.
pub fn array(object: &mut Value, key: &str, edit: impl FnOnce(&mut Vec<Value>)) {
    if let Some(Value::Array(items)) = object.get_mut(key) {
        edit(items);
    }
}

/// Edits each element of a member, if it is an array.
pub fn each(object: &mut Value, key: &str, edit: impl FnMut(&mut Value)) {
    array(object, key, |items| items.iter_mut().for_each(edit));
}

/// The keys of an object; none for any other value.
pub fn keys(object: &Value) -> impl Iterator<Item = &str> {
    let members = object.as_object().into_iter().flatten();
    members.map(|(key, _)| key.as_str())
}

/// The elements of an array; none for any other value.
pub fn elements(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The text of a string; empty for any other value.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A member that must be a positive whole number. As in JSON Schema, `5.0` is whole.
pub fn positive(object: &Value, key: &str, default: usize) -> OrRefusal<usize> {
    match object.get(key).map(Value::as_f64) {
        None => Ok(default),
        Some(Some(number)) if number >= 1.0 && number.fract() == 0.0 => Ok(number as usize),
        Some(_) => Err(format!("{key} must be a whole number, 1 or more")),
    }
}

/// A member that must be a string if it is there.
pub fn string<'a>(object: &'a Value, key: &str) -> OrRefusal<Option<&'a str>> {
    let checked = |value: &'a Value| value.as_str().ok_or(format!("{key} must be a string"));
    object.get(key).map(checked).transpose()
}

/// The same for the same input, and otherwise as good as random.
pub fn scatter(input: impl Hash) -> usize {
    let mut hasher = DefaultHasher::new();
    input.hash(&mut hasher);
    hasher.finish() as usize
}
