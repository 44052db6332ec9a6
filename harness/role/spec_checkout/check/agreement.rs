//! Holds the CDDL, the OpenAPI file and the JSON-LD context against the JSON Schemas.

use std::collections::HashSet;

use serde_json::Value;

use crate::catalogue::{Req, req};
use crate::record::{Breach, Source};
use crate::role::spec_checkout::faults::{Faults, listed};
use crate::role::spec_checkout::source::Sources;
use crate::role::spec_checkout::source::api::PARAMETERS;
use crate::role::spec_checkout::source::cddl::Grammar;
use crate::role::spec_checkout::source::checkout::File;
use crate::role::spec_checkout::source::difference::{differences, folded};
use crate::role::spec_checkout::source::library::Node;
use crate::role::spec_checkout::source::outline::{Outline, step};
use crate::role::spec_checkout::source::types::Types;
use crate::rules::json;

pub const AGREE: Req = req!("spec.sources-agree");
/// Of the keywords, CDDL and JSON Schema state only these alike.
const COMPARED: [&str; 3] = ["minItems", "maxItems", "enum"];
const MAX_DISAGREEMENTS: usize = 1000;

/// Says which messages the CDDL does not describe.
pub fn check(sources: &Sources<'_>, faults: &mut Faults) -> Option<String> {
    if let Some(((file, terms), entry)) = sources.context.as_ref().zip(sources.entry.as_ref()) {
        context(file, terms, entry, faults);
    }
    let (mut told, mut alone) = (HashSet::new(), Vec::new());
    for (copy, original) in copies(sources) {
        compare("", copy, original, &mut told, faults);
    }
    let grammar = sources.grammar.as_ref()?;
    for (name, outline) in sources.messages() {
        match rule_for(grammar, outline) {
            _ if name.ends_with(PARAMETERS) => {}
            Some((rule, _, ours)) => compare(rule, ours, outline, &mut told, faults),
            None => alone.push(name),
        }
    }
    (!alone.is_empty()).then(|| format!("No rule of the CDDL describes: {}.", listed(&alone)))
}

/// The rule that has the schema's name, or else most of its members.
pub fn rule_for<'g, 'a>(
    grammar: &'g Grammar<'a>,
    outline: &Outline<'_>,
) -> Option<(&'g str, &'g Node, &'g Outline<'a>)> {
    let score = |name: &str, rule: &Outline<'_>| {
        let shared = rule
            .members
            .keys()
            .filter(|it| outline.members.contains_key(*it));
        let share = shared.count() * 200 / (rule.members.len() + outline.members.len());
        (folded(name) == name_of(outline), share)
    };
    let rules = grammar.rules.iter();
    let scored = rules.map(|(name, (node, rule))| (score(name, rule), (name.as_str(), node, rule)));
    let fitting = scored.filter(|((is_named, share), _)| *is_named || *share >= 50);
    fitting.max_by_key(|it| it.0).map(|it| it.1)
}

fn name_of(outline: &Outline<'_>) -> String {
    folded(
        outline
            .origin
            .pointer
            .rsplit('/')
            .next()
            .unwrap_or_default(),
    )
}

/// The components of the API that state again what a JSON Schema in use has under that name.
fn copies<'s, 'a>(sources: &'s Sources<'a>) -> Vec<(&'s Outline<'a>, &'s Outline<'a>)> {
    let home = sources.entry.as_ref().map(|it| &it.origin.file.name);
    let objects = sources
        .definitions
        .values()
        .filter(|it| !it.members.is_empty());
    let (originals, mut others): (Vec<_>, Vec<_>) =
        objects.partition(|it| Some(&it.origin.file.name) == home);
    others.retain(|it| it.origin.pointer.starts_with("/components/"));
    let original = |copy| originals.iter().find(|it| name_of(it) == name_of(copy));
    let pairs = others
        .into_iter()
        .filter_map(|copy| Some((copy, *original(copy)?)));
    pairs.collect()
}

/// `told` keeps a part that several messages share from being reported for each.
fn compare(
    name: &str,
    ours: &Outline<'_>,
    theirs: &Outline<'_>,
    told: &mut HashSet<String>,
    faults: &mut Faults,
) {
    faults.seen.saw(AGREE);
    for found in differences(ours, theirs) {
        let ([here, there], [says, said]) = (&found.origins, &found.says);
        let is_compared = (found.keyword.as_deref()).is_none_or(|it| COMPARED.contains(&it));
        if !is_compared || !told.insert(found.key()) {
            continue;
        }
        if told.len() > MAX_DISAGREEMENTS {
            let reason = format!("the sources disagree in over {MAX_DISAGREEMENTS} places");
            return faults.seen.cut_short(AGREE, reason);
        }
        let path = step(name, &found.path);
        let sides = [(here.file, says.as_str()), (there.file, said)];
        disagree(path.trim_end_matches('.'), sides, here.source(), faults);
    }
}

/// Each plain member of an entry needs a term, and each term a member of a type that fits it.
fn context(file: &File, terms: &Value, entry: &Outline<'_>, faults: &mut Faults) {
    faults.seen.saw(AGREE);
    let Some(terms) = terms.as_object() else {
        return;
    };
    let is_term = |(name, term): &(&String, &Value)| {
        let iri = term.as_str().or(term["@id"].as_str()).unwrap_or_default();
        !(name.starts_with('@') || iri.starts_with('@') || iri.ends_with(['#', '/', ':']))
    };
    let schema = entry.origin.file;
    let members = entry.members.keys().filter(|it| !it.starts_with('@'));
    let mut lacking = Vec::from_iter(members.filter(|it| !terms.contains_key(*it)));
    for (name, term) in terms.iter().filter(is_term).take(MAX_DISAGREEMENTS) {
        let twin = lacking
            .extract_if(.., |it| folded(it) == folded(name))
            .next();
        let (says, said) = match (entry.members.get(name), twin) {
            (None, Some(twin)) => (format!("named `{name}`"), format!("named `{twin}`")),
            (None, None) => ("a term".to_owned(), "no such member".to_owned()),
            (Some(member), _) => match kind_of(term) {
                Some((kind, types)) if !member.types.meets(types) => {
                    (kind.to_owned(), member.types.to_string())
                }
                _ => continue,
            },
        };
        let source = file.source(&json::child("/@context", name));
        disagree(name, [(file, &says), (schema, &said)], source, faults);
    }
    for name in lacking.into_iter().take(MAX_DISAGREEMENTS) {
        let sides = [(file, "no such term"), (schema, "a member")];
        disagree(name, sides, file.source("/@context"), faults);
    }
}

/// What a term's definition says of its values.
fn kind_of(term: &Value) -> Option<(&'static str, Types)> {
    match (term["@container"].as_str(), term["@type"].as_str()) {
        (Some("@set" | "@list"), _) => Some(("a collection", Types::ARRAY)),
        (_, Some("@id")) => Some(("an IRI", Types::STRING | Types::ARRAY)),
        (_, Some(datatype)) if datatype.contains("date") => Some(("a date", Types::STRING)),
        _ => None,
    }
}

/// `source` is where the first side says its part.
pub fn disagree(path: &str, sides: [(&File, &str); 2], source: Source, faults: &mut Faults) {
    let [one, other] = sides
        .map(|(file, says)| format!("{says} in {}", file.path.last().map_or("", String::as_str)));
    let breach = Breach::new(AGREE, "", format!("`{path}`: {one}, but {other}"));
    faults.report(breach.hint("make both say the same"), Some(source));
}
