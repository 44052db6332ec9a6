//! What a filter says about an entry (ARD 0.91 §5.3.1).
//!
//! The answer is rarely a plain yes or no. A result may leave any term out (ruling A43), and ARD
//! does not say how values compare (A40), so only a clear match or a clear mismatch is evidence.

use serde_json::Value;

use super::context::{Context, NAMESPACE};
use super::urn;

/// Types that a registry may treat as one (ruling A10): those that hold the same one of these.
const TYPE_FAMILIES: [&str; 4] = ["mcp-server", "skill", "ai-registry", "agent-card"];

pub struct Filter {
    pub constraints: Vec<Constraint>,
}

pub struct Constraint {
    pub key: Key,
    pub values: Vec<String>,
}

/// A filter key: a term, resolved to its IRI, and a literal path below it.
pub struct Key {
    pub text: String,
    iri: Option<String>,
    tail: Vec<String>,
}

/// How well an entry fits one constraint, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Exact,
    /// Equal but for letter case.
    Case,
    /// One value holds the other, or the two are aliases.
    Loose,
    /// The entry does not show the term.
    Unknown,
    Contradicts,
}

impl Filter {
    /// Reads `filter` and `@context` from a query object that we wrote.
    pub fn of(query: &Value) -> Self {
        let context = context_of(query);
        let members = query["filter"].as_object().into_iter().flatten();
        let constraints = members.map(|(key, values)| Constraint {
            key: Key::new(key, context.as_ref().unwrap_or(Context::base())),
            values: leaves(values, &[])
                .into_iter()
                .filter_map(Value::as_str)
                .map(str::to_owned)
                .collect(),
        });
        Self {
            constraints: constraints.collect(),
        }
    }

    /// The worst fit over all keys.
    pub fn fit(&self, entry: &Value) -> Fit {
        let fits = self.constraints.iter().map(|it| it.fit(entry));
        fits.max().unwrap_or(Fit::Exact)
    }
}

impl Constraint {
    pub fn fit(&self, entry: &Value) -> Fit {
        let values = self.key.values(entry).into_iter();
        let fits = values.map(|held| self.fit_value(held));
        // A registry may or may not match a number or a boolean by its text.
        let mut held = self.key.leaves(entry).into_iter();
        let open = held.any(|leaf| leaf.is_number() || leaf.is_boolean());
        let best = fits.chain(open.then_some(Fit::Unknown)).min();
        best.unwrap_or(Fit::Unknown)
    }

    pub fn fit_value(&self, held: &str) -> Fit {
        let compare = |wanted: &String| {
            let (a, b) = (wanted.to_lowercase(), held.to_lowercase());
            let aliases = |family: &&str| a.contains(family) && b.contains(family);
            if wanted == held {
                Fit::Exact
            } else if a == b {
                Fit::Case
            } else if a.contains(&b) || b.contains(&a) {
                Fit::Loose
            } else if self.key.is("mediaType") {
                let essence =
                    |text: &str| text.split(';').next().map(|text| text.trim().to_owned());
                let same = essence(&a) == essence(&b) || TYPE_FAMILIES.iter().any(aliases);
                if same { Fit::Loose } else { Fit::Contradicts }
            } else {
                Fit::Contradicts
            }
        };
        self.values
            .iter()
            .map(compare)
            .min()
            .unwrap_or(Fit::Unknown)
    }
}

impl Key {
    pub fn new(text: &str, context: &Context) -> Self {
        let mut segments = text.split('.');
        // The dots of a full IRI may or may not begin a path (ruling A41).
        let clear = !(text.contains("://") && text.contains('.'));
        Self {
            text: text.to_owned(),
            iri: segments
                .next()
                .filter(|_| clear)
                .and_then(|term| context.expand(term)),
            tail: segments.map(str::to_owned).collect(),
        }
    }

    /// Every string that the entry shows under this key.
    pub fn values<'a>(&self, entry: &'a Value) -> Vec<&'a str> {
        if self.is("publisher") {
            return Vec::from_iter(entry["identifier"].as_str().and_then(urn::publisher));
        }
        self.leaves(entry)
            .into_iter()
            .filter_map(Value::as_str)
            .collect()
    }

    fn leaves<'a>(&self, entry: &'a Value) -> Vec<&'a Value> {
        let context = context_of(entry);
        let context = context.as_ref().unwrap_or(Context::base());
        let members = entry.as_object().into_iter().flatten();
        let named =
            members.filter(|(term, _)| self.iri.is_some() && context.expand(term) == self.iri);
        named
            .flat_map(|(_, value)| leaves(value, &self.tail))
            .collect()
    }

    fn is(&self, core_term: &str) -> bool {
        let name = self.iri.as_ref().and_then(|it| it.strip_prefix(NAMESPACE));
        name == Some(core_term) && self.tail.is_empty()
    }
}

/// The effective context of a query or an entry that has one of its own.
pub fn context_of(node: &Value) -> Option<Context> {
    Context::base().layered(node.get("@context")?).ok()
}

/// The values at `path`, reaching through arrays at every step.
fn leaves<'a>(value: &'a Value, path: &[String]) -> Vec<&'a Value> {
    match (value, path.split_first()) {
        (Value::Array(items), _) => items.iter().flat_map(|item| leaves(item, path)).collect(),
        (Value::Object(members), Some((name, rest))) => members
            .get(name)
            .map_or_else(Vec::new, |member| leaves(member, rest)),
        (_, None) => vec![value],
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_clear_mismatch_contradicts() {
        let entry = json!({
            "@context": {"sea": "https://sea.example/ns#"},
            "identifier": "urn:air:eu.harbour.example:tides",
            "type": "application/mcp-server-card+json",
            "tags": ["Tides", "coast"],
            "sea:zone": "north",
            "trustManifest": {"attestations": [{"type": "A"}, {"type": "B"}]},
        });
        for (filter, fit) in [
            (json!({"tags": ["ferry", "coast"]}), Fit::Exact),
            (json!({"tags": "tides"}), Fit::Case),
            (json!({"tags": "ferry"}), Fit::Contradicts),
            (
                json!({"ard:mediaType": "application/mcp-server+json"}),
                Fit::Loose,
            ),
            (json!({"type": "text/html"}), Fit::Contradicts),
            (json!({"publisher": "harbour.example"}), Fit::Loose),
            (json!({"version": "1"}), Fit::Unknown),
            (json!({"version": "1", "tags": "ferry"}), Fit::Contradicts),
            (json!({"trustManifest.attestations.type": "B"}), Fit::Exact),
            (json!({"o:zone": "north"}), Fit::Exact),
            (json!({"sea:zone": "north"}), Fit::Unknown),
        ] {
            let context = json!({"o": "https://sea.example/ns#", "sea": "https://other.example/#"});
            let query = json!({"@context": context, "filter": filter});
            assert_eq!(Filter::of(&query).fit(&entry), fit, "{filter}");
        }
    }
}
