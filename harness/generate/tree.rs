//! JSON as it goes on the wire. Unlike `Value`, it holds a repeated key, `1e999` or a lone surrogate.

use arbitrary::{Result, Unstructured};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub enum Tree {
    Null,
    Bool(bool),
    Text(String),
    /// Written as it stands: a number, an odd string with its quotes, or deep nesting.
    Raw(Vec<u8>),
    Array(Vec<Tree>),
    Object(Vec<(String, Tree)>),
}

impl Tree {
    pub fn object<'a>(members: impl IntoIterator<Item = (&'a str, Tree)>) -> Self {
        let owned = |(key, value): (&str, Tree)| (key.to_owned(), value);
        Self::Object(members.into_iter().map(owned).collect())
    }

    pub fn raw(token: impl ToString) -> Self {
        Self::Raw(token.to_string().into_bytes())
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        self.write(&mut out);
        out
    }

    fn write(&self, out: &mut Vec<u8>) {
        let quoted = |text: &str| Value::from(text).to_string().into_bytes();
        match self {
            Self::Null => out.extend(b"null"),
            Self::Bool(truth) => out.extend(truth.to_string().bytes()),
            Self::Text(text) => out.extend(quoted(text)),
            Self::Raw(bytes) => out.extend(bytes),
            Self::Array(items) => {
                out.push(b'[');
                for (index, item) in items.iter().enumerate() {
                    out.extend((index > 0).then_some(b','));
                    item.write(out);
                }
                out.push(b']');
            }
            Self::Object(members) => {
                out.push(b'{');
                for (index, (key, value)) in members.iter().enumerate() {
                    out.extend((index > 0).then_some(b','));
                    out.extend(quoted(key));
                    out.push(b':');
                    value.write(out);
                }
                out.push(b'}');
            }
        }
    }

    pub fn get(&self, key: &str) -> Option<&Tree> {
        let Self::Object(members) = self else {
            return None;
        };
        let found = members.iter().find(|(name, _)| name == key);
        found.map(|(_, value)| value)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Tree> {
        let Self::Object(members) = self else {
            return None;
        };
        let found = members.iter_mut().find(|(name, _)| name == key);
        found.map(|(_, value)| value)
    }

    /// Gives an object just one member of this name.
    pub fn set(&mut self, key: &str, value: impl Into<Tree>) {
        self.remove(key);
        if let Self::Object(members) = self {
            members.push((key.to_owned(), value.into()));
        }
    }

    pub fn remove(&mut self, key: &str) {
        if let Self::Object(members) = self {
            members.retain(|(name, _)| name != key);
        }
    }

    /// A random node. Leaves are the likeliest, since a wrong container hides all that is in it.
    pub fn node_mut(&mut self, u: &mut Unstructured<'_>) -> Result<&mut Tree> {
        let children = match self {
            Self::Array(items) => items.len(),
            Self::Object(members) => members.len(),
            _ => 0,
        };
        if children == 0 || u.int_in_range(0..=7)? == 7 {
            return Ok(self);
        }
        let index = u.choose_index(children)?;
        match self {
            Self::Array(items) => items[index].node_mut(u),
            Self::Object(members) => members[index].1.node_mut(u),
            leaf => Ok(leaf),
        }
    }
}

impl From<Value> for Tree {
    fn from(value: Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(truth) => Self::Bool(truth),
            Value::Number(number) => Self::raw(number),
            Value::String(text) => Self::Text(text),
            Value::Array(items) => Self::Array(items.into_iter().map(Self::from).collect()),
            Value::Object(members) => {
                let members = members.into_iter().map(|(key, value)| (key, value.into()));
                Self::Object(members.collect())
            }
        }
    }
}

impl From<&str> for Tree {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Tree {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}
