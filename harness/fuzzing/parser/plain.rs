//! Decides whether a valid input is so plain that every conformant parser has to accept it.
//!
//! Our rules accept some input that another reading of ARD or of JSON may refuse. A test here that
//! is too strict only misses a find, but one that is too lax blames a conformant parser.

use serde_json::{Map, Value};

use crate::catalogue::Edition;
use crate::rules::context::{BASE_URL, CORE_TERMS, Context, NAMESPACE};
use crate::rules::entry::{CATALOG_TYPE, is_type};
use crate::rules::urn;

/// RFC 8259 §9 lets a parser limit depth, size and the length of a string.
const MAX_DEPTH: usize = 16;
const MAX_BYTES: usize = 16 << 10;
const MAX_STRING_BYTES: usize = 512;
/// Every number up to this size, written in this many characters, fits a double (§6).
const MAX_NUMBER: f64 = 1e15;
const MAX_NUMBER_CHARS: usize = 16;
/// Members that an upstream schema gives the format `uri`.
const ADDRESSES: [&str; 5] = ["url", "uri", "documentationUrl", "logoUrl", "governanceUri"];

/// The value, if every JSON parser has to read it (A17). Repeated keys are left to the rules.
pub fn portable(bytes: &[u8]) -> Option<Value> {
    // Unlike our own reader, serde_json refuses a byte-order mark, a lone surrogate and `1e999`.
    let value = serde_json::from_slice(bytes).ok();
    value.filter(|value| bytes.len() <= MAX_BYTES && fits(value, 0) && has_plain_numbers(bytes))
}

fn fits(value: &Value, depth: usize) -> bool {
    let is_noncharacter =
        |c: char| matches!(c, '\u{fdd0}'..='\u{fdef}') || c as u32 & 0xfffe == 0xfffe;
    let text = |text: &str| text.len() <= MAX_STRING_BYTES && !text.contains(is_noncharacter);
    let inner = |value| depth < MAX_DEPTH && fits(value, depth + 1);
    match value {
        Value::String(string) => text(string),
        Value::Array(items) => items.iter().all(inner),
        Value::Object(members) => members.iter().all(|(key, value)| text(key) && inner(value)),
        _ => true,
    }
}

/// Reads the text, since a parsed value does not show that `1E-999` or a long fraction was rounded.
fn has_plain_numbers(json: &[u8]) -> bool {
    let json = String::from_utf8_lossy(json);
    let json = json.replace(r"\\", "").replace(r#"\""#, "");
    let outside_strings = json.split('"').step_by(2);
    let tokens = outside_strings.flat_map(|part| part.split([',', ':', '[', ']', '{', '}']));
    tokens.map(str::trim).all(|token| {
        let exponent = token.split(['e', 'E']).nth(1).unwrap_or_default();
        token.parse::<f64>().ok().is_none_or(|number| {
            number.abs() <= MAX_NUMBER && token.len() <= MAX_NUMBER_CHARS && exponent.len() <= 2
        })
    })
}

pub fn is_plain_manifest(root: &Value, edition: Edition) -> bool {
    let entries = root["entries"].as_array().map_or(&[][..], Vec::as_slice);
    has_plain_members(root, edition) && entries.iter().all(|entry| is_plain_entry(entry, edition))
}

fn is_plain_entry(entry: &Value, edition: Edition) -> bool {
    let text = |key: &str| entry[key].as_str().unwrap_or_default();
    let trust = &entry["trustManifest"];
    // The CDDL of 0.9 closes an entry, and lacks `trustSchema` (A15).
    let mut keys = entry.as_object().into_iter().flat_map(Map::keys);
    let is_listed = edition.traits().open_objects
        || keys.all(|key| CORE_TERMS.iter().any(|(term, _)| term == key))
            && trust.get("trustSchema").is_none();
    let nests = is_type(text("type"), CATALOG_TYPE) && entry.get("data").is_some();
    is_listed
        && !nests
        && is_plain_identifier(text("identifier"))
        && text("displayName").contains(char::is_alphanumeric)
        && text("type").bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && is_plain_time(text("updatedAt"))
        && trust["identity"].as_str().is_none_or(is_plain_identity)
        // A parser that checks signatures is right to refuse a made-up one.
        && trust.get("signature").is_none()
        && !has_blank(trust)
}

fn has_plain_members(value: &Value, edition: Edition) -> bool {
    match value {
        // The CDDL of 0.9 wants an element in most arrays (A12).
        Value::Array(items) => {
            (edition.traits().open_objects || !items.is_empty())
                && items.iter().all(|item| has_plain_members(item, edition))
        }
        Value::Object(members) => members.iter().all(|(key, value)| match key.as_str() {
            "@context" => is_plain_context(value),
            "@id" | "id" | "@type" => value.as_str().is_some_and(is_plain_iri),
            key if key.starts_with('@') => false,
            key if ADDRESSES.contains(&key) => value.as_str().is_some_and(is_plain_url),
            _ => has_plain_members(value, edition),
        }),
        _ => true,
    }
}

fn has_blank(value: &Value) -> bool {
    match value {
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.iter().any(has_blank),
        Value::Object(members) => members.values().any(has_blank),
        _ => false,
    }
}

/// RFC 3339 also allows lower case, a leap second and the year 0, which few libraries take (A08).
fn is_plain_time(time: &str) -> bool {
    let longest = "2026-08-26T09:30:00.123456789+01:00".len();
    !(time.contains(['t', 'z']) || time.contains(":60") || time.starts_with('0'))
        && time.len() <= longest
}

pub fn is_plain_identifier(identifier: &str) -> bool {
    urn::publisher(identifier).is_some_and(is_plain_domain)
}

/// A name that could resolve (A03), and that no IDNA or IP address parser could refuse.
fn is_plain_domain(name: &str) -> bool {
    let is_label = |label: &str| {
        let allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9');
        let is_word = |word: &str| !word.is_empty() && word.bytes().all(allowed);
        label.len() <= 63 && label.split('-').all(is_word)
    };
    name.rsplit_once('.').is_some_and(|(_, top)| {
        let is_top = top.len() > 1 && top.bytes().all(|byte| byte.is_ascii_lowercase());
        is_top && !["invalid", "local"].contains(&top) && name.split('.').all(is_label)
    })
}

fn is_plain_url(text: &str) -> bool {
    let by_rfc = fluent_uri::Uri::parse(text).ok();
    let authority = by_rfc.as_ref().and_then(|uri| uri.authority());
    text.starts_with("https://")
        && url::Url::parse(text).is_ok()
        && authority.is_some_and(|it| it.userinfo().is_none() && is_plain_domain(it.host()))
}

fn is_plain_iri(text: &str) -> bool {
    is_plain_url(text) || is_plain_identifier(text) && fluent_uri::Uri::parse(text).is_ok()
}

/// A domain and a path of words. Verifiers differ on the other spellings (A55).
pub fn is_plain_identity(identity: &str) -> bool {
    let forms = [("https://", '/'), ("spiffe://", '/'), ("did:web:", ':')];
    forms.into_iter().any(|(start, separator)| {
        let mut parts = identity
            .strip_prefix(start)
            .unwrap_or_default()
            .split(separator);
        parts.next().is_some_and(is_plain_domain)
            && parts.all(|part| part.split(['-', '.']).all(is_word))
    })
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// A word, or a word behind a prefix that is declared (A21).
pub fn is_plain_term(question: &Value) -> bool {
    let (key, local) = (
        question["key"].as_str().unwrap_or_default(),
        question.get("@context"),
    );
    let base = Context::base();
    let context = local.map_or_else(|| Ok(base.clone()), |local| base.layered(local));
    let is_plain_key = |context: Context| match key.split_once(':') {
        Some((prefix, name)) => context.is_prefix(prefix) && is_word(name),
        None => is_word(key),
    };
    local.is_none_or(is_plain_context) && context.is_ok_and(is_plain_key)
}

/// A context that only binds new words to addresses outside ARD's namespace (A20, A21).
fn is_plain_context(context: &Value) -> bool {
    let is_foreign = |iri: &str| is_plain_url(iri) && !iri.starts_with(NAMESPACE);
    let is_plain_member = |(key, value): (&String, &Value)| match (key.as_str(), value.as_str()) {
        ("@id", Some(iri)) => is_foreign(iri),
        ("@type", Some("@id")) | ("@container", Some("@set")) => true,
        _ => false,
    };
    let is_plain_definition = |(term, definition): (&String, &Value)| {
        let is_plain = match definition {
            Value::Object(members) => members.iter().all(is_plain_member),
            iri => iri.as_str().is_some_and(is_foreign),
        };
        is_plain && is_word(term) && !Context::base().defines(term)
    };
    let is_plain_layer = |layer: &Value| match layer {
        Value::Object(terms) => terms.iter().all(is_plain_definition),
        address => address == BASE_URL,
    };
    match context {
        Value::Array(layers) => layers.iter().all(is_plain_layer),
        layer => is_plain_layer(layer),
    }
}
