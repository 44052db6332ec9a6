//! The domain under which the fixtures are published.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, bail, ensure};
use serde_json::Value;
use url::Host;

const DEFAULT: &str = "example";
/// One publisher has the name twice, and a whole host name has at most 253 characters.
const LONGEST: usize = 100;
/// The sentinel's identifier has the domain between these.
const SENTINEL: (&str, &str) = (":harbour.", ":sentinel");

/// Moves `harbour.example` and the like to `harbour.NAME`. The default leaves them where they are.
#[derive(Clone, Default, PartialEq)]
pub struct Domain(Option<String>);

impl Domain {
    /// The domain of the fixtures that are among these entries.
    pub fn of(entries: &[Value]) -> Self {
        let of_sentinel = |entry: &Value| {
            let (_, rest) = entry["identifier"].as_str()?.split_once(SENTINEL.0)?;
            rest.strip_suffix(SENTINEL.1)?.parse().ok()
        };
        let found = entries.iter().rev().find_map(of_sentinel);
        found.unwrap_or_default()
    }

    pub fn is_default(&self) -> bool {
        self.0.is_none()
    }

    /// The text with each host under `.example` moved. A media type such as `vnd.example.map` stays.
    pub fn text(&self, text: &str) -> String {
        let Some(name) = &self.0 else {
            return text.to_owned();
        };
        let mut parts = text.split(".example");
        let mut moved = parts.next().unwrap_or_default().to_owned();
        for rest in parts {
            let goes_on = |it: char| it.is_alphanumeric() || matches!(it, '.' | '-');
            moved += &match rest.strip_prefix(".test") {
                // A publisher that begins with another's whole name.
                Some(rest) => format!(".{name}.{name}{rest}"),
                None if rest.starts_with(goes_on) => format!(".{DEFAULT}{rest}"),
                None => format!(".{name}{rest}"),
            };
        }
        moved
    }

    /// The same for each string in a value, and for the names of its members.
    pub fn value(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.text(text).into(),
            Value::Array(items) => items.iter().map(|item| self.value(item)).collect(),
            Value::Object(members) => {
                let moved = |(name, value): (&String, _)| (self.text(name), self.value(value));
                Value::Object(members.iter().map(moved).collect())
            }
            other => other.clone(),
        }
    }

    pub fn values(&self, values: &[Value]) -> Vec<Value> {
        values.iter().map(|value| self.value(value)).collect()
    }
}

impl FromStr for Domain {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_label = |label: &str| {
            let is_allowed = |it: char| it.is_ascii_alphanumeric() || it == '-';
            (1..=63).contains(&label.len())
                && label.chars().all(is_allowed)
                && label.trim_matches('-') == label
        };
        let name = match Host::parse(text.trim().trim_end_matches('.')) {
            Ok(Host::Domain(name)) if name.split('.').all(is_label) => name,
            _ => bail!("give a domain name with no scheme or port, such as staging.acme.example"),
        };
        ensure!(name.len() <= LONGEST, "give at most {LONGEST} characters");
        Ok(Self(Some(name).filter(|name| name != DEFAULT)))
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_deref().unwrap_or(DEFAULT))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hosts_move_once_and_other_names_stay() {
        let domain: Domain = " Acme.Example. ".parse().unwrap();
        for (text, moved) in [
            ("urn:air:ferry.example:x", "urn:air:ferry.acme.example:x"),
            ("a.example,b.example", "a.acme.example,b.acme.example"),
            ("a.example.test", "a.acme.example.acme.example"),
            ("vnd.example.map+json", "vnd.example.map+json"),
            ("my.examples", "my.examples"),
        ] {
            assert_eq!(domain.text(text), moved);
        }
    }

    #[test]
    fn only_a_domain_name_is_taken() {
        for text in [
            "",
            "https://a.test",
            "a.test:80",
            "127.0.0.1",
            "a..test",
            "*.a.test",
        ] {
            assert!(text.parse::<Domain>().is_err(), "{text}");
        }
        let wide: Domain = "bücher.test".parse().unwrap();
        assert_eq!(wide.to_string(), "xn--bcher-kva.test");
    }
}
