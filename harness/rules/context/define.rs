//! The context processing and term definition algorithms (JSON-LD 1.1 API §4.1 and §4.2).

use std::collections::HashMap;
use std::sync::Arc;

use fluent_uri::{Iri, IriRef};
use serde_json::{Map, Value};

use super::{
    BASE_DEFINITIONS, BASE_URL, Context, ContextError, Term, compact, has_keyword_form, invalid,
    is_iri_or_blank, is_keyword,
};
use crate::rules::json::one_or_many;

/// How long a chain of terms, or of scoped contexts, may be.
const MAX_CHAIN: usize = 64;
/// Each key that is expanded copies its IRI.
const MAX_IRI_BYTES: usize = 4096;
const MAX_CONTEXT_BYTES: usize = 16 << 20;
/// What a term takes besides its texts.
const TERM_BYTES: usize = 1024;
const SETTINGS: [&str; 8] = [
    "@base",
    "@direction",
    "@import",
    "@language",
    "@propagate",
    "@protected",
    "@version",
    "@vocab",
];

type ContextResult<T = ()> = Result<T, ContextError>;

/// `depth` counts the term definitions round `local`; inside one, protection does not hold.
pub fn process(active: &Context, local: &Value, depth: usize) -> ContextResult<Context> {
    if depth > MAX_CHAIN {
        return Err(ContextError::TooComplex);
    }
    let mut result = active.clone();
    result.layers.push(Arc::default());
    let parts = one_or_many(local);
    // Defining the base context's terms again, straight over themselves, changes nothing.
    let repeats_base =
        parts.first().is_some_and(|part| part == BASE_URL) && std::ptr::eq(active, Context::base());
    for part in parts.iter().skip(usize::from(repeats_base)) {
        match part {
            Value::Null if result.has_protected && depth == 0 => {
                return Err(invalid("invalid context nullification", part));
            }
            Value::Null => {
                result = Context {
                    layers: vec![Arc::default()],
                    ..Context::default()
                }
            }
            Value::String(url) if url == BASE_URL => apply(&mut result, &BASE_DEFINITIONS, depth)?,
            Value::String(url) => skip(&mut result, url),
            Value::Object(local) if part["@import"] == BASE_URL => {
                let mut merged = BASE_DEFINITIONS.clone();
                merged.extend(local.clone());
                apply(&mut result, &merged, depth)?;
            }
            Value::Object(local) => apply(&mut result, local, depth)?,
            _ => return Err(invalid("invalid local context", part)),
        }
    }
    // Scoped contexts are tried last, when the new layer can be shared and need not be copied.
    let definitions = parts
        .iter()
        .filter_map(Value::as_object)
        .flat_map(Map::values);
    for scoped in definitions.filter_map(|definition| definition.get("@context")) {
        process(&result, scoped, depth + 1).map_err(|error| match error {
            ContextError::Invalid { .. } => invalid("invalid scoped context", scoped),
            ContextError::TooComplex => error,
        })?;
    }
    Ok(result)
}

fn skip(context: &mut Context, url: &str) {
    context.remote.get_or_insert_with(|| url.into());
}

fn apply(context: &mut Context, local: &Map<String, Value>, depth: usize) -> ContextResult {
    for key in SETTINGS {
        let Some(value) = local.get(key) else {
            continue;
        };
        match (key, value) {
            ("@import", Value::String(url)) if url != BASE_URL => skip(context, url),
            ("@base", Value::Null) => context.base_iri = None,
            ("@base", Value::String(iri)) => {
                let iri = resolve(context, iri).map(bounded).transpose()?;
                context.base_iri = iri.map(Arc::from);
            }
            ("@language", _) if !(value.is_string() || value.is_null()) => {
                return Err(invalid("invalid default language", value));
            }
            ("@vocab", Value::Null) => context.vocab = None,
            ("@vocab", Value::String(vocab)) => {
                let iri = context.expand_iri(vocab).filter(|iri| !is_keyword(iri));
                let iri = iri.ok_or_else(|| invalid("invalid vocab mapping", value))?;
                context.vocab = Some(bounded(resolve(context, &iri).unwrap_or(iri))?.into());
            }
            _ => check(key, value)?,
        }
    }
    let mut definer = Definer {
        context,
        local,
        defined: HashMap::new(),
        overrides: depth > 0,
    };
    let mut terms = local.keys().filter(|key| !SETTINGS.contains(&key.as_str()));
    terms.try_for_each(|term| definer.define(term, 0))
}

fn resolve(context: &Context, reference: &str) -> Option<String> {
    if is_iri_or_blank(reference) {
        return Some(reference.to_owned());
    }
    let base = Iri::parse(context.base_iri.as_deref()?).ok()?;
    let resolved = IriRef::parse(reference).ok()?.resolve_against(&base).ok()?;
    Some(resolved.into_string())
}

fn bounded(iri: String) -> ContextResult<String> {
    if iri.len() <= MAX_IRI_BYTES {
        Ok(iri)
    } else {
        Err(ContextError::TooComplex)
    }
}

/// Checks the form of a keyword's value, in a context or in a term definition.
fn check(keyword: &str, value: &Value) -> ContextResult {
    let text_or_null = value.is_string() || value.is_null();
    let plain = value.as_str().is_some_and(|text| !is_keyword(text));
    let (valid, code) = match keyword {
        "@base" => (text_or_null, "invalid base IRI"),
        "@container" => (is_container(value), "invalid container mapping"),
        "@context" => return Ok(()),
        "@direction" => (
            value.is_null() || value == "ltr" || value == "rtl",
            "invalid base direction",
        ),
        "@id" => (text_or_null, "invalid IRI mapping"),
        "@import" => (value.is_string(), "invalid @import value"),
        "@index" => (plain, "invalid term definition"),
        "@language" => (text_or_null, "invalid language mapping"),
        "@nest" => (plain || value == "@nest", "invalid @nest value"),
        "@prefix" => (value.is_boolean(), "invalid @prefix value"),
        "@propagate" => (value.is_boolean(), "invalid @propagate value"),
        "@protected" => (value.is_boolean(), "invalid @protected value"),
        "@reverse" => (value.is_string(), "invalid IRI mapping"),
        "@type" => (value.is_string(), "invalid type mapping"),
        "@version" => (value.as_f64() == Some(1.1), "invalid @version value"),
        "@vocab" => (text_or_null, "invalid vocab mapping"),
        _ => return Err(invalid("invalid term definition", keyword)),
    };
    if valid {
        Ok(())
    } else {
        Err(invalid(code, value))
    }
}

fn containers(value: &Value) -> Vec<&str> {
    let names = one_or_many(value).iter().map(Value::as_str);
    names.map(Option::unwrap_or_default).collect()
}

fn is_container(value: &Value) -> bool {
    let mut names = containers(value);
    names.sort_unstable();
    if value.is_null() || names == ["@set"] || names == ["@list"] {
        return true;
    }
    names.retain(|name| *name != "@set");
    matches!(
        names.as_slice(),
        ["@graph" | "@id" | "@index" | "@language" | "@type"] | ["@graph", "@id" | "@index"]
    )
}

/// Checks the parts of a term definition that need no context.
fn check_definition(term: &str, parts: &Map<String, Value>) -> ContextResult {
    // Beside `@type`, these two are not even looked at.
    let is_read = |(key, _): &(&String, &Value)| {
        !(parts.contains_key("@type") && matches!(key.as_str(), "@language" | "@direction"))
    };
    for (keyword, value) in parts.iter().filter(is_read) {
        if matches!(
            keyword.as_str(),
            "@base" | "@import" | "@propagate" | "@version" | "@vocab"
        ) {
            return Err(invalid("invalid term definition", keyword));
        }
        check(keyword, value)?;
    }
    let has = |keyword| parts.contains_key(keyword);
    let container = parts.get("@container").map(containers).unwrap_or_default();
    let reversible = container
        .iter()
        .all(|name| matches!(*name, "@set" | "@index" | ""));
    if has("@reverse") && (has("@id") || has("@nest") || !reversible) {
        return Err(invalid("invalid reverse property", term));
    }
    if has("@index") && !container.contains(&"@index")
        || has("@prefix") && term.contains([':', '/'])
    {
        return Err(invalid("invalid term definition", term));
    }
    let is_literal = |kind: &Value| kind != "@id" && kind != "@vocab";
    if container.contains(&"@type") && parts.get("@type").is_some_and(is_literal) {
        return Err(invalid("invalid type mapping", term));
    }
    Ok(())
}

/// Gives the parts of a definition one form where JSON-LD has several for one meaning.
fn normalise(details: &mut Map<String, Value>) {
    if details.contains_key("@type") {
        details.retain(|key, _| !matches!(key.as_str(), "@language" | "@direction"));
    }
    if let Some(container) = details.remove("@container").filter(|it| !it.is_null()) {
        let mut names = containers(&container);
        names.sort_unstable();
        names.dedup();
        if names.contains(&"@type") {
            details.entry("@type").or_insert("@id".into());
        }
        details.insert("@container".to_owned(), names.into());
    }
    if let Some(Value::String(language)) = details.get_mut("@language") {
        language.make_ascii_lowercase();
    }
    // Its IRI is the term's.
    if let Some(reverse) = details.get_mut("@reverse") {
        *reverse = true.into();
    }
}

struct Definer<'a> {
    context: &'a mut Context,
    local: &'a Map<String, Value>,
    /// False while a term's definition is under way.
    defined: HashMap<&'a str, bool>,
    overrides: bool,
}

impl Definer<'_> {
    /// Defines `term`, if the local context has it and that is not done yet.
    fn define(&mut self, term: &str, chain: usize) -> ContextResult {
        let Some((term, value)) = self.local.get_key_value(term) else {
            return Ok(());
        };
        match self.defined.get(term.as_str()) {
            Some(true) => return Ok(()),
            Some(false) => return Err(invalid("cyclic IRI mapping", term)),
            None if chain > MAX_CHAIN => return Err(ContextError::TooComplex),
            None => {}
        }
        if has_keyword_form(term) {
            let allowed = |(key, value): (&String, &Value)| {
                key == "@protected" || key == "@container" && value == "@set"
            };
            let type_as_set = term == "@type"
                && value
                    .as_object()
                    .is_some_and(|parts| !parts.is_empty() && parts.iter().all(allowed));
            if is_keyword(term) && !type_as_set {
                return Err(invalid("keyword redefinition", term));
            }
            if !type_as_set {
                return Ok(());
            }
        }
        self.defined.insert(term, false);
        let is_binding = |old: &&Term| old.protected && !self.overrides;
        let previous = self.context.term(term).filter(is_binding).cloned();
        self.set(term, None);
        let mut definition = self.definition(term, value, chain + 1)?;
        if let Some(previous) = previous {
            let protected = true;
            if definition.is_some_and(|new| Term { protected, ..new } != previous) {
                return Err(invalid("protected term redefinition", term));
            }
            definition = Some(previous);
        }
        self.context.bytes += TERM_BYTES + term.len() + definition.as_ref().map_or(0, Term::bytes);
        if self.context.bytes > MAX_CONTEXT_BYTES {
            return Err(ContextError::TooComplex);
        }
        self.set(term, definition);
        self.defined.insert(term, true);
        Ok(())
    }

    fn set(&mut self, term: &str, definition: Option<Term>) {
        self.context.has_protected |= definition.as_ref().is_some_and(|term| term.protected);
        if let Some(layer) = self.context.layers.last_mut() {
            Arc::make_mut(layer).insert(term.to_owned(), definition);
        }
    }

    /// `None` for a term that is mapped to something like a keyword, which JSON-LD ignores.
    fn definition(
        &mut self,
        term: &str,
        value: &Value,
        chain: usize,
    ) -> ContextResult<Option<Term>> {
        let mut details = match value {
            Value::Object(parts) if !term.is_empty() => {
                check_definition(term, parts)?;
                let kept = |(key, part): (&String, &Value)| match key.as_str() {
                    "@context" => (key.clone(), part.to_string().into()),
                    _ => (key.clone(), part.clone()),
                };
                parts.iter().map(kept).collect()
            }
            Value::Null | Value::String(_) if !term.is_empty() => {
                Map::from_iter([("@id".to_owned(), value.clone())])
            }
            _ => return Err(invalid("invalid term definition", term)),
        };
        if let Some(Value::String(kind)) = details.get_mut("@type") {
            let valid = |iri: &String| {
                matches!(iri.as_str(), "@id" | "@json" | "@none" | "@vocab")
                    || is_iri_or_blank(iri) && !iri.starts_with("_:")
            };
            let iri = self.expand(kind, chain)?.filter(valid);
            *kind = iri.ok_or_else(|| invalid("invalid type mapping", kind))?;
        }
        let id = details.remove("@id").filter(|id| id != term);
        let iri = match id.as_ref().or(details.get("@reverse")) {
            Some(Value::String(id)) if has_keyword_form(id) && !is_keyword(id) => return Ok(None),
            Some(Value::String(id)) => Some(self.stated(term, id, chain)?),
            Some(_) => None,
            None if term == "@type" => Some(term.to_owned()),
            None => Some(self.implied(term, chain)?),
        };
        let delimited =
            |iri: &str| iri.ends_with([':', '/', '?', '#', '[', ']', '@']) || iri.starts_with("_:");
        let prefix = match details.remove("@prefix") {
            Some(flag) if flag == true && iri.as_deref().is_some_and(is_keyword) => {
                return Err(invalid("invalid term definition", term));
            }
            Some(flag) => flag == true,
            None => {
                value.is_string()
                    && id.is_some()
                    && !term.contains([':', '/'])
                    && iri.as_deref().is_some_and(delimited)
            }
        };
        let protected = details
            .remove("@protected")
            .or_else(|| self.local.get("@protected").cloned());
        normalise(&mut details);
        Ok(Some(Term {
            iri: iri.map(bounded).transpose()?,
            prefix,
            protected: protected.is_some_and(|flag| flag == true),
            details,
        }))
    }

    /// The IRI of a term whose definition gives one.
    fn stated(&mut self, term: &str, id: &str, chain: usize) -> ContextResult<String> {
        let iri = self
            .expand(id, chain)?
            .filter(|iri| is_keyword(iri) || is_iri_or_blank(iri));
        let iri = iri.ok_or_else(|| invalid("invalid IRI mapping", id))?;
        if iri == "@context" {
            return Err(invalid("invalid keyword alias", term));
        }
        // A term that itself reads as an IRI may not be given another meaning.
        let is_inside = |(at, _): (usize, &str)| at > 0 && at + 1 < term.len();
        if term.contains('/') || term.match_indices(':').any(is_inside) {
            if let Some(done) = self.defined.get_mut(term) {
                *done = true;
            }
            // A context that we did not fetch may bind its prefix.
            if self.expand(term, chain)?.as_ref() != Some(&iri) && self.context.remote.is_none() {
                return Err(invalid("invalid IRI mapping", term));
            }
        }
        Ok(iri)
    }

    /// The IRI of a term whose definition gives none.
    fn implied(&mut self, term: &str, chain: usize) -> ContextResult<String> {
        if let Some((prefix, suffix)) = compact(term) {
            self.define(prefix, chain)?;
            let iri = self.context.term(prefix).and_then(|it| it.iri.as_ref());
            return Ok(iri.map_or_else(|| term.to_owned(), |iri| format!("{iri}{suffix}")));
        }
        let iri = self.context.expand_iri(term);
        iri.filter(|iri| is_iri_or_blank(iri))
            .ok_or_else(|| invalid("invalid IRI mapping", term))
    }

    /// Expands a value, after defining the terms that it depends on.
    fn expand(&mut self, value: &str, chain: usize) -> ContextResult<Option<String>> {
        if !has_keyword_form(value) {
            self.define(value, chain)?;
            if let Some((prefix, _)) = compact(value).filter(|_| !self.context.defines(value)) {
                self.define(prefix, chain)?;
            }
        }
        Ok(self.context.expand_iri(value))
    }
}
