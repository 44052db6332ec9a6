//! An entry as a JSON-LD node: its context, its `@id` and the spelling of its keys (A20 to A22).

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::context::{CORE_TERMS, Context, ContextError, NAMESPACE, compact};
use super::json::child;
use super::urn;
use crate::catalogue::{Condition, Req, req};
use crate::record::{Breach, Judgement, quote};

const PROCESSABLE: Req = req!("jsonld.context-processable");
const BASE_KEPT: Req = req!("jsonld.base-kept");
const ONCE: Req = req!("jsonld.core-terms-once");
const DECLARED: Req = req!("jsonld.prefix-declared");
const SAME: Req = req!("jsonld.id-same-resource");
pub const REQUIREMENTS: &[Req] = &[PROCESSABLE, BASE_KEPT, ONCE, DECLARED, SAME];

/// Schemes whose IRIs have no `//`, and so look like prefixed terms.
const SCHEMES: [&str; 4] = ["did", "mailto", "tag", "urn"];
/// Terms whose absence has a finding of its own, which already covers a misspelling.
const EXPECTED: [&str; 6] = [
    "identifier",
    "displayName",
    "type",
    "url",
    "data",
    "representativeQueries",
];

type Node = Map<String, Value>;

pub fn judge(entry: &Node, pointer: &str, j: &mut Judgement) {
    // Most entries have core terms alone, and so nothing to expand.
    if entry.keys().all(|key| is_core(key)) {
        return j.saw(ONCE);
    }
    judge_id(entry, pointer, j);
    let shaped = |local: &&Value| local.is_string() || local.is_object() || local.is_array();
    let local = entry
        .get("@context")
        .filter(shaped)
        .filter(|_| j.edition().traits().json_ld);
    let own = match local.map(|local| layer(Context::base(), local, pointer, j)) {
        Some(None) => return,
        own => own.flatten(),
    };
    if let Some(context) = &own {
        judge_base(context, pointer, j);
    }
    let context = own.as_ref().unwrap_or(Context::base());
    judge_spellings(entry, context, pointer, j);
    judge_keys(entry, context, pointer, j);
}

fn is_core(key: &str) -> bool {
    CORE_TERMS.iter().any(|(term, _)| *term == key)
}

fn judge_id(entry: &Node, pointer: &str, j: &mut Judgement) {
    let text = |key| entry.get(key).and_then(Value::as_str);
    let (Some(id), Some(identifier)) = (text("@id"), text("identifier")) else {
        return;
    };
    j.saw(SAME);
    if id == identifier {
        return;
    }
    let message = format!(
        "`@id` is {}, but `identifier` is {}",
        quote(id),
        quote(identifier)
    );
    let breach = Breach::new(SAME, child(pointer, "@id"), message);
    let is_urn = urn::begins_with(id, "urn:air:");
    j.breach(if is_urn && !id.eq_ignore_ascii_case(identifier) {
        breach.hint("Make `@id` equal to `identifier`, or remove it.")
    } else {
        breach
            .when(Condition::Unproven)
            .hint("That is allowed if both name one resource, which the file cannot show.")
    });
}

fn layer(active: &Context, local: &Value, pointer: &str, j: &mut Judgement) -> Option<Context> {
    let breach = |message| Breach::new(PROCESSABLE, child(pointer, "@context"), message);
    let layered = active.layered(local);
    match &layered {
        Ok(context) => {
            j.saw(PROCESSABLE);
            if let Some(url) = context.remote().filter(|_| active.remote().is_none()) {
                j.breach(breach(format!("the remote context {} was not fetched", quote(url))).when(Condition::Remote).hint("Consumers may refuse to fetch it too. Declare the prefixes in the entry itself."));
            }
        }
        Err(error @ ContextError::TooComplex) => {
            let reason = error.to_string();
            j.cut_all_short(&[PROCESSABLE, BASE_KEPT, ONCE, DECLARED], &reason);
            j.breach(breach(reason).when(Condition::PastLimit));
        }
        Err(error) => j.breach(
            breach(error.to_string())
                .hint("Correct that part of `@context`: a JSON-LD 1.1 processor stops at it."),
        ),
    }
    layered.ok()
}

fn judge_base(context: &Context, pointer: &str, j: &mut Judgement) {
    j.saw(BASE_KEPT);
    let rebound = CORE_TERMS
        .into_iter()
        .map(|(term, _)| term)
        .filter(|term| !context.inherits(term))
        .find(|term| context.expand(term) != Context::base().expand(term));
    let mut report =
        |message: String, hint| j.report(BASE_KEPT, child(pointer, "@context"), message, hint);
    if !context.defines("ard") {
        let message = "a null in `@context` removes the base context";
        report(message.to_owned(), "Remove the null.");
    } else if let Some(term) = rebound {
        let meaning = quote(&context.expand(term));
        let hint = "Leave the core terms alone, and give your own a prefix.";
        report(format!("`@context` makes `{term}` mean {meaning}"), hint);
    } else if context.vocab() != Some(NAMESPACE) {
        let message = format!("`@context` changes `@vocab` to {}", quote(&context.vocab()));
        let hint = "Remove `@vocab`, and declare a prefix for your terms.";
        report(message, hint);
    }
}

fn judge_spellings(entry: &Node, context: &Context, pointer: &str, j: &mut Judgement) {
    j.saw(ONCE);
    // `TrustManifest` has a rule of its own.
    let is_other = |key: &&String| !is_core(key) && !key.eq_ignore_ascii_case("trustManifest");
    for key in entry.keys().filter(is_other) {
        let iri = context.expand(key);
        let name = iri.as_deref().and_then(|iri| iri.strip_prefix(NAMESPACE));
        let mut core = CORE_TERMS.into_iter();
        let Some((term, own)) =
            core.find(|(term, own)| name == Some(own) || key.eq_ignore_ascii_case(term))
        else {
            continue;
        };
        let breach = |fault| {
            let message = format!("{} {fault} `{term}`", quote(key));
            Breach::new(ONCE, child(pointer, key), message)
        };
        if name == Some(own) && entry.contains_key(term) {
            let hint = "Remove it: consumers would disagree on the value.";
            j.breach(breach("is, as JSON-LD, a second value for").hint(hint));
        } else if entry.contains_key(term) || !EXPECTED.contains(&term) {
            let breach = breach("will not be read by everyone as").when(Condition::NearMiss);
            let hint = format!("If you mean the core term, spell it exactly `{term}`.");
            j.breach(breach.hint(hint));
        }
    }
}

/// Finds unbound prefixes, and the errors of expansion that a node's keys can cause.
fn judge_keys(node: &Node, context: &Context, pointer: &str, j: &mut Judgement) {
    let mut keywords = HashSet::new();
    let may_bind_more = has_scoped_type(node, context);
    let is_other = |key: &str| !is_core(key) && key != "@context";
    for (key, value) in node.iter().filter(|(key, _)| is_other(key)) {
        if !may_bind_more {
            judge_prefix(key, context, pointer, j);
        }
        match context.expand(key) {
            Some(keyword) if keyword.starts_with('@') => {
                j.saw(PROCESSABLE);
                let mut report = |fault: String, hint| {
                    let message = format!("{} {fault}", quote(key));
                    j.report(PROCESSABLE, child(pointer, key), message, hint);
                };
                let repeatable = matches!(keyword.as_str(), "@type" | "@included" | "@nest");
                // An entry's own `@id` has a rule of its own.
                let is_entry_id = key == "@id" && node.contains_key("identifier");
                if !repeatable && !keywords.insert(keyword.clone()) {
                    report(
                        format!("is a second spelling of `{keyword}`, which stops expansion"),
                        "Keep only one of the two. The base context makes `id` mean `@id`.",
                    );
                } else if !suits(&keyword, value) && !is_entry_id {
                    report(
                        format!("stands for `{keyword}`, which cannot be {}", quote(value)),
                        "Give it a value that JSON-LD allows there, or use another key.",
                    );
                }
            }
            Some(_)
                if (value.is_object() || value.is_array()) && context.holds_plain_nodes(key) =>
            {
                judge_inner(value, context, &child(pointer, key), j)
            }
            _ => {}
        }
    }
}

/// Whether one of the node's types brings a context, which then holds for its keys.
fn has_scoped_type(node: &Node, context: &Context) -> bool {
    let is_scoped = |name: &Value| name.as_str().is_some_and(|name| context.is_scoped(name));
    node.iter().any(|(key, value)| {
        let mut names = value.as_array().into_iter().flatten().chain([value]);
        names.any(is_scoped) && context.expand(key).as_deref() == Some("@type")
    })
}

fn judge_inner(value: &Value, context: &Context, pointer: &str, j: &mut Judgement) {
    match value {
        Value::Array(values) => {
            let may_hold_nodes = |(_, it): &(usize, &Value)| it.is_object() || it.is_array();
            for (index, value) in values.iter().enumerate().filter(may_hold_nodes) {
                judge_inner(value, context, &child(pointer, index), j);
            }
        }
        Value::Object(node) => match node
            .get("@context")
            .map(|local| layer(context, local, pointer, j))
        {
            Some(None) => {}
            own => judge_keys(node, own.flatten().as_ref().unwrap_or(context), pointer, j),
        },
        _ => {}
    }
}

fn suits(keyword: &str, value: &Value) -> bool {
    match (keyword, value) {
        ("@type", Value::Array(types)) => types.iter().all(Value::is_string),
        ("@id" | "@index" | "@type", _) => value.is_string(),
        ("@language", _) => value.is_string() || value.is_null(),
        ("@reverse", _) => value.is_object(),
        ("@graph" | "@included" | "@nest", _) => value.is_object() || value.is_array(),
        _ => true,
    }
}

fn judge_prefix(key: &str, context: &Context, pointer: &str, j: &mut Judgement) {
    let Some((prefix, _)) = compact(key).filter(|(prefix, _)| !SCHEMES.contains(prefix)) else {
        return;
    };
    if context.is_prefix(prefix) || context.defines(key) {
        return j.saw(DECLARED);
    }
    // A context that we did not fetch may bind it.
    if context.remote().is_none() {
        let message = format!("the prefix of {} is not declared", quote(key));
        let hint = "Bind it in the entry's own `@context` to an IRI that ends in `/` or `#`. A `@context` at the manifest's root does not count.";
        j.report(DECLARED, child(pointer, key), message, hint);
    }
}
