//! JSON-LD 1.1 context processing, as far as the expansion of keys and its errors go.
//!
//! Nothing is fetched (A23). The base context is built in; any other remote one is skipped and
//! remembered, since what it would have defined is then unknown.

mod define;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, LazyLock};

use serde_json::{Map, Value};

use crate::record::quote;

pub const BASE_URL: &str = "https://agenticresourcediscovery.org/context/v1";
pub const NAMESPACE: &str = "https://agenticresourcediscovery.org/ns#";

/// The terms of the base context, each with its name inside [`NAMESPACE`].
pub const CORE_TERMS: [(&str, &str); 13] = [
    ("identifier", "identifier"),
    ("displayName", "displayName"),
    ("type", "mediaType"),
    ("url", "url"),
    ("data", "data"),
    ("representativeQueries", "representativeQueries"),
    ("capabilities", "capabilities"),
    ("tags", "tags"),
    ("description", "description"),
    ("version", "version"),
    ("updatedAt", "updatedAt"),
    ("metadata", "metadata"),
    ("trustManifest", "trustManifest"),
];

const KEYWORDS: [&str; 23] = [
    "@base",
    "@container",
    "@context",
    "@direction",
    "@graph",
    "@id",
    "@import",
    "@included",
    "@index",
    "@json",
    "@language",
    "@list",
    "@nest",
    "@none",
    "@prefix",
    "@propagate",
    "@protected",
    "@reverse",
    "@set",
    "@type",
    "@value",
    "@version",
    "@vocab",
];

/// The core terms are written through `ard:`, as in the published context: an entry that imports
/// the base and rebinds that prefix moves them all.
static BASE_DEFINITIONS: LazyLock<Map<String, Value>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("base.json"))
        .unwrap_or_else(|error| panic!("base.json: {error}"))
});

/// An active context. Layers are shared, so a copy is cheap.
#[derive(Clone, Debug, Default)]
pub struct Context {
    /// The newest is last. `None` hides an older definition.
    layers: Vec<Arc<BTreeMap<String, Option<Term>>>>,
    vocab: Option<Arc<str>>,
    base_iri: Option<Arc<str>>,
    remote: Option<Arc<str>>,
    has_protected: bool,
    /// What every term that was defined on the way here takes.
    bytes: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Term {
    /// `None` for a term that is mapped to null.
    iri: Option<String>,
    prefix: bool,
    protected: bool,
    /// The other parts of the definition, such as `@type` and `@container`, in a form that is
    /// equal for equal definitions. A scoped context is kept as its text.
    details: Map<String, Value>,
}

impl Term {
    fn bytes(&self) -> usize {
        let texts = self.details.values().filter_map(Value::as_str);
        let texts = texts.chain(self.iri.as_deref()).map(str::len);
        texts.sum()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ContextError {
    /// `code` is the error's name in the JSON-LD 1.1 API.
    Invalid { code: &'static str, culprit: String },
    /// Past our limits, which is no fault of the context.
    TooComplex,
}

impl fmt::Display for ContextError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid { code, culprit } => write!(f, "{code}: {culprit}"),
            Self::TooComplex => {
                f.write_str("a JSON-LD context is too deep or too large, or an IRI in it too long, for us to process")
            }
        }
    }
}

impl std::error::Error for ContextError {}

impl Context {
    /// The context in which every entry is read.
    pub fn base() -> &'static Self {
        static BASE: LazyLock<Context> = LazyLock::new(|| {
            let base = Context::default().layered(&Value::Object(BASE_DEFINITIONS.clone()));
            base.unwrap_or_else(|error| panic!("the base context: {error}"))
        });
        &BASE
    }

    /// This context with the value of a `@context` member applied to it.
    pub fn layered(&self, local: &Value) -> Result<Self, ContextError> {
        define::process(self, local, 0)
    }

    /// The IRI or keyword of a property key. `None` if expansion drops the key.
    pub fn expand(&self, key: &str) -> Option<String> {
        self.expand_iri(key)
            .filter(|iri| is_keyword(iri) || iri.contains(':'))
    }

    /// The first remote context that was skipped.
    pub fn remote(&self) -> Option<&str> {
        self.remote.as_deref()
    }

    pub(super) fn vocab(&self) -> Option<&str> {
        self.vocab.as_deref()
    }

    pub fn defines(&self, term: &str) -> bool {
        self.term(term).is_some()
    }

    /// Whether nothing has been laid over the base context's definition of this term.
    pub(super) fn inherits(&self, term: &str) -> bool {
        let mut layers = self.layers.iter().rev();
        let defining = layers.find(|layer| layer.contains_key(term));
        defining
            .zip(Self::base().layers.first())
            .is_some_and(|(layer, base)| Arc::ptr_eq(layer, base))
    }

    pub fn is_prefix(&self, term: &str) -> bool {
        self.term(term).is_some_and(|term| term.prefix)
    }

    /// Whether objects under this key are read as they stand and in this same context.
    pub(super) fn holds_plain_nodes(&self, key: &str) -> bool {
        self.term(key).is_none_or(|term| term.details.is_empty())
    }

    /// Whether the term brings a context of its own.
    pub(super) fn is_scoped(&self, term: &str) -> bool {
        self.term(term)
            .is_some_and(|term| term.details.contains_key("@context"))
    }

    fn term(&self, name: &str) -> Option<&Term> {
        let mut newest_first = self.layers.iter().rev();
        newest_first.find_map(|layer| layer.get(name))?.as_ref()
    }

    /// IRI expansion, relative to the vocabulary (JSON-LD 1.1 API §5.2).
    fn expand_iri(&self, value: &str) -> Option<String> {
        if has_keyword_form(value) {
            return is_keyword(value).then(|| value.to_owned());
        }
        if let Some(term) = self.term(value) {
            return term.iri.clone();
        }
        if let Some((prefix, suffix)) = compact(value)
            && let Some(term) = self.term(prefix).filter(|term| term.prefix)
            && let Some(iri) = &term.iri
        {
            return Some([iri, suffix].concat());
        }
        let whole = is_iri_or_blank(value)
            || value
                .split_once(':')
                .is_some_and(|(p, s)| !p.is_empty() && s.starts_with("//"));
        let vocab = self.vocab().filter(|_| !whole);
        Some([vocab.unwrap_or_default(), value].concat())
    }
}

/// The prefix and suffix of a value that has the form of a compact IRI.
pub(super) fn compact(value: &str) -> Option<(&str, &str)> {
    let split = value.split_once(':');
    split.filter(|(prefix, suffix)| !matches!(*prefix, "" | "_") && !suffix.starts_with("//"))
}

fn invalid(code: &'static str, culprit: &(impl serde::Serialize + ?Sized)) -> ContextError {
    ContextError::Invalid {
        code,
        culprit: quote(culprit),
    }
}

fn is_keyword(value: &str) -> bool {
    value.starts_with('@') && KEYWORDS.contains(&value)
}

fn has_keyword_form(value: &str) -> bool {
    let name = value.strip_prefix('@');
    name.is_some_and(|name| !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphabetic()))
}

fn is_iri_or_blank(value: &str) -> bool {
    let scheme = value.split_once(':').map(|(scheme, _)| scheme);
    scheme.is_some_and(|s| s == "_" || fluent_uri::component::Scheme::new(s).is_some())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::{BASE_DEFINITIONS, CORE_TERMS, Context, ContextError, NAMESPACE};

    fn refusal(local: Value) -> Option<&'static str> {
        match Context::base().layered(&local).err()? {
            ContextError::Invalid { code, .. } => Some(code),
            ContextError::TooComplex => panic!("{local}"),
        }
    }

    #[test]
    fn a_protected_term_may_be_defined_again_only_with_the_same_meaning() {
        let redefined = |term: &str, first: &Value, second: &Value| {
            refusal(json!([{"@protected": true, term: first}, {term: second}]))
        };
        #[rustfmt::skip]
        let equivalent = [
            (json!("ard:a"), json!({"@id": format!("{NAMESPACE}a")})),
            (json!({"@container": "@set"}), json!({"@container": ["@set"]})),
            (json!({"@container": ["@set", "@index"]}), json!({"@container": ["@index", "@set"]})),
            (json!({"@container": "@type"}), json!({"@container": "@type", "@type": "@id"})),
            (json!({"@container": null}), json!({})),
            (json!({"@reverse": "ard:a"}), json!({"@reverse": format!("{NAMESPACE}a")})),
            (json!({"@language": "en-GB"}), json!({"@language": "en-gb"})),
            (json!({"@type": "@id", "@language": "en"}), json!({"@type": "@id"})),
        ];
        let refused = Some("protected term redefinition");
        for (first, second) in &equivalent {
            assert_eq!(redefined("a", first, second), None, "{first}");
            assert_eq!(
                redefined("a", first, &json!({"@container": "@list"})),
                refused
            );
        }
        let (set, plain) = (json!({"@container": "@set"}), json!({"@protected": true}));
        assert_eq!(redefined("@type", &set, &set), None);
        assert_eq!(redefined("@type", &set, &plain), refused);
        assert_eq!(
            redefined("a", &json!({"@reverse": "ard:a"}), &json!({})),
            refused
        );
    }

    #[test]
    fn a_bad_language_is_named_by_where_it_stands() {
        let bad = json!({"@language": 7});
        assert_eq!(refusal(json!({"a": bad})), Some("invalid language mapping"));
        assert_eq!(refusal(bad), Some("invalid default language"));
    }

    #[test]
    fn the_core_terms_are_those_of_the_base_context() {
        for (term, name) in CORE_TERMS {
            assert!(Context::base().defines(term), "{term}");
            assert_eq!(
                Context::base().expand(term),
                Some(format!("{NAMESPACE}{name}"))
            );
        }
        let others = ["@vocab", "ard", "id"];
        assert_eq!(BASE_DEFINITIONS.len(), CORE_TERMS.len() + others.len());
    }
}
