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
#[derive(Clone)]
pub struct Key {
    pub text: String,
    iri: Option<String>,
    tail: Vec<String>,
}

/// How well an entry fits one constraint, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Exact,
    /// Equal but for letter case, a media type's parameters or alias, or a subdomain.
    Alike,
    /// What a careless comparison takes for equal: a part of the value, or a pattern.
    Near,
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
        if self.key.is("publisher") {
            let values = self.key.values(entry);
            return values.first().map_or(Fit::Unknown, |it| self.fit_value(it));
        }
        let held = self.key.leaves(entry);
        let fits = held
            .iter()
            .filter_map(|it| Some(self.fit_value(it.as_str()?)));
        // A registry may or may not match a number or a boolean by its text.
        let open = held
            .iter()
            .any(|leaf| leaf.is_number() || leaf.is_boolean());
        let best = fits.chain(open.then_some(Fit::Unknown)).min();
        best.unwrap_or(Fit::Unknown)
    }

    pub fn fit_value(&self, held: &str) -> Fit {
        let fits = self.values.iter().map(|it| self.key.compare(it, held));
        fits.min().unwrap_or(Fit::Unknown)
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

    /// How well a held value fits a wanted one.
    pub fn compare(&self, wanted: &str, held: &str) -> Fit {
        if wanted == held {
            return Fit::Exact;
        }
        let (a, b) = (wanted.to_lowercase(), held.to_lowercase());
        let before = |text: &str, mark| text.split(mark).next().map(|it| it.trim().to_owned());
        let is_type = self.is("mediaType");
        let is_alike = self.class(&a) == self.class(&b)
            || self.is("publisher") && b.ends_with(&format!(".{a}"));
        if is_alike {
            Fit::Alike
        } else if is_near(&a, &b) || is_type && before(&a, '+') == before(&b, '+') {
            Fit::Near
        } else {
            Fit::Contradicts
        }
    }

    /// Whether both name one term and path, however they are spelled.
    pub fn is_same(&self, other: &Self) -> bool {
        self.iri.is_some() && (&self.iri, &self.tail) == (&other.iri, &other.tail)
    }

    /// Whether the entry has nothing at all under it.
    pub fn is_absent_from(&self, entry: &Value) -> bool {
        self.iri.is_some() && !self.is("publisher") && self.leaves(entry).is_empty()
    }

    /// Whether [`Self::values`] gives something, and all that the entry has.
    pub fn has_only_strings(&self, entry: &Value) -> bool {
        let count = self.values(entry).len();
        count > 0 && count >= self.leaves(entry).len()
    }

    /// One text for all the values that a registry may count as one.
    pub fn class(&self, value: &str) -> String {
        let value = value.to_lowercase();
        let family = TYPE_FAMILIES.into_iter().find(|it| value.contains(it));
        match value.split(';').next().filter(|_| self.is("mediaType")) {
            Some(essence) => family.unwrap_or(essence.trim()).to_owned(),
            None => value,
        }
    }

    /// Whether an entry has exactly one value for it.
    pub fn is_single(&self) -> bool {
        self.is("mediaType") || self.is("publisher")
    }

    fn leaves<'a>(&self, entry: &'a Value) -> Vec<&'a Value> {
        let Some(iri) = self.iri.as_deref() else {
            return Vec::new();
        };
        // Expansion is dear, and a member that no context defines keeps its own name at the end.
        let own = &entry["@context"];
        let may_be_it = |term: &str| {
            iri.ends_with(term.rsplit(':').next().unwrap_or(term))
                || term == "type" && iri.ends_with("mediaType")
                || own.is_array()
                || own.get(term).is_some()
        };
        let context = std::cell::LazyCell::new(|| context_of(entry));
        let members = entry.as_object().into_iter().flatten();
        let named = members.filter(|(term, _)| {
            may_be_it(term) && context.as_ref().unwrap_or(Context::base()).expand(term) == self.iri
        });
        named
            .flat_map(|(_, value)| leaves(value, &self.tail))
            .collect()
    }

    fn is(&self, core_term: &str) -> bool {
        let name = self.iri.as_ref().and_then(|it| it.strip_prefix(NAMESPACE));
        name == Some(core_term) && self.tail.is_empty()
    }
}

/// Whether one holds the other, or `held` fits `wanted` when that is read as a pattern or as words.
fn is_near(wanted: &str, held: &str) -> bool {
    let mut parts = wanted.split(['_', '%', '*', '?', '.', '+', '-', ' ']);
    let fits_pattern = parts.try_fold(held, |rest, part| Some(rest.split_once(part)?.1));
    wanted.contains(held) || fits_pattern.is_some()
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
            (json!({"tags": "tides"}), Fit::Alike),
            (json!({"tags": "ferry"}), Fit::Contradicts),
            (
                json!({"ard:mediaType": "application/mcp-server+json"}),
                Fit::Alike,
            ),
            (json!({"tags": "c_ast"}), Fit::Near),
            (json!({"tags": "coa"}), Fit::Near),
            (json!({"tags": "coast,ferry"}), Fit::Near),
            (json!({"tags": "c_st_l"}), Fit::Contradicts),
            (json!({"publisher": "bour.example"}), Fit::Near),
            (json!({"type": "text/html"}), Fit::Contradicts),
            (json!({"publisher": "harbour.example"}), Fit::Alike),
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
