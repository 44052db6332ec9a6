//! A set of JSON types.

use std::fmt;
use std::ops::{BitAnd, BitOr};

use serde_json::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Types(u8);

/// A number is an integer or has a fraction, so `number` has two bits.
const NAMES: [(&str, Types); 7] = [
    ("string", Types::STRING),
    ("number", Types::NUMBER),
    ("integer", Types(2)),
    ("boolean", Types(8)),
    ("array", Types::ARRAY),
    ("object", Types::OBJECT),
    ("null", Types(64)),
];

impl Types {
    pub const NONE: Self = Self(0);
    pub const STRING: Self = Self(1);
    pub const NUMBER: Self = Self(2 | 4);
    pub const ARRAY: Self = Self(16);
    pub const OBJECT: Self = Self(32);
    pub const ANY: Self = Self(127);

    /// By the names of JSON Schema. Other words count for nothing.
    pub fn named<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let find = |name: &str| NAMES.iter().find(|it| it.0 == name);
        let found = names.into_iter().filter_map(find);
        found.fold(Self::NONE, |all, it| all | it.1)
    }

    pub fn of(value: &Value) -> Self {
        Self::named([match value {
            Value::Null => "null",
            Value::Bool(_) => "boolean",
            Value::Number(number) if number.is_f64() => "number",
            Value::Number(_) => "integer",
            Value::String(_) => "string",
            Value::Array(_) => "array",
            Value::Object(_) => "object",
        }])
    }

    pub fn meets(self, other: Self) -> bool {
        self & other != Self::NONE
    }

    pub fn exceeds(self, other: Self) -> bool {
        self & other != self
    }
}

impl BitAnd for Types {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Types {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl fmt::Display for Types {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut names, mut told) = (Vec::new(), Self::NONE);
        for (name, types) in NAMES {
            if !types.exceeds(*self) && types.exceeds(told) {
                names.push(name);
                told = told | types;
            }
        }
        f.write_str(&match *self {
            Self::ANY => "any value".to_owned(),
            Self::NONE => "no value".to_owned(),
            _ => names.join(" or "),
        })
    }
}
