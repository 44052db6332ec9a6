//! Reads a text into the value of the one before it. Neighbouring entries have much the same
//! members, so most of their strings, arrays and objects need no new memory.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::scanner;

/// Each key is sought among all the others, and each level takes stack.
const MAX_MEMBERS: usize = 24;
const MAX_LEVELS: usize = 8;

/// Says whether `value` is now that of `raw`. If not, it is of no use: the text is malformed, large
/// or deep, or has a key that is repeated or escaped, and [`super::read`] has to take it.
pub fn refill(value: &mut Value, raw: &str) -> bool {
    let mut scanner = scanner(raw);
    Slot(value, MAX_LEVELS).deserialize(&mut scanner).is_ok() && scanner.end().is_ok()
}

/// Where a value goes, and how many more levels it may have.
struct Slot<'a>(&'a mut Value, usize);

impl Slot<'_> {
    fn levels_below<E: de::Error>(&self) -> Result<usize, E> {
        self.1.checked_sub(1).ok_or_else(|| E::custom("too deep"))
    }
}

impl<'de> DeserializeSeed<'de> for Slot<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($visit:ident: $type:ty),+) => {
        $(fn $visit<E>(self, scalar: $type) -> Result<(), E> {
            *self.0 = scalar.into();
            Ok(())
        })+
    };
}

impl<'de> Visitor<'de> for Slot<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);

    fn visit_unit<E>(self) -> Result<(), E> {
        *self.0 = Value::Null;
        Ok(())
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        match self.0 {
            Value::String(old) => text.clone_into(old),
            other => *other = text.into(),
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<(), A::Error> {
        let levels = self.levels_below()?;
        let mut array = match self.0.take() {
            Value::Array(old) => old,
            _ => Vec::new(),
        };
        let mut length = 0;
        loop {
            if length == array.len() {
                array.push(Value::Null);
            }
            if seq
                .next_element_seed(Slot(&mut array[length], levels))?
                .is_none()
            {
                break;
            }
            length += 1;
        }
        array.truncate(length);
        *self.0 = Value::Array(array);
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let levels = self.levels_below()?;
        let mut object = match self.0.take() {
            Value::Object(old) if old.len() <= MAX_MEMBERS => old,
            _ => Map::new(),
        };
        // The members of the old value. One that has been filled is `None`.
        let mut slots = [const { ("", None) }; MAX_MEMBERS];
        let count = object.len();
        for (slot, (key, value)) in slots.iter_mut().zip(&mut object) {
            *slot = (key.as_str(), Some(value));
        }
        let mut added: Vec<(&str, Value)> = Vec::new();
        while let Some(key) = map.next_key::<&str>()? {
            let is_new = || added.len() < MAX_MEMBERS && added.iter().all(|it| it.0 != key);
            match slots[..count]
                .iter_mut()
                .find(|it| it.0 == key)
                .map(|it| it.1.take())
            {
                Some(Some(old)) => map.next_value_seed(Slot(old, levels))?,
                None if is_new() => {
                    let mut value = Value::Null;
                    map.next_value_seed(Slot(&mut value, levels))?;
                    added.push((key, value));
                }
                _ => return Err(de::Error::custom("a key too many")),
            }
        }
        let is_filled = slots.map(|it| it.1.is_none());
        if is_filled.contains(&false) {
            let mut is_filled = is_filled.into_iter();
            object.retain(|_, _| is_filled.next() == Some(true));
        }
        object.extend(
            added
                .into_iter()
                .map(|(key, value)| (key.to_owned(), value)),
        );
        *self.0 = Value::Object(object);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_left_of_the_value_before() {
        let texts = [
            r#"{"a": "long text", "b": [1, {"c": 2}, "x"], "d": {"e": null}}"#,
            r#"{"b": ["y"], "a": "\u00e9", "f": true}"#,
            r#"{"d": [], "b": {"0": 1.5}}"#,
            "{}",
            "[[], {}]",
        ];
        for (first, second) in texts.iter().flat_map(|one| texts.map(|other| (one, other))) {
            let mut value = Value::Null;
            assert!(refill(&mut value, first) && refill(&mut value, second));
            assert_eq!(value, serde_json::from_str::<Value>(second).unwrap());
        }
    }

    #[test]
    fn a_repeated_key_is_refused_whether_it_is_old_or_new() {
        for mut old in [Value::Null, serde_json::json!({"a": 0})] {
            assert!(!refill(&mut old, r#"{"a": 1, "a": 2}"#));
        }
    }
}
