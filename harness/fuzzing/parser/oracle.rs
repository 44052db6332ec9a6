//! Writes the vector for a generated input. It is `valid` or `invalid` only where ARD leaves
//! no choice, which is called a firm answer.
//!
//! The answer comes from the bytes alone, never from what the generator meant, so it holds for
//! a shrunk input too.

use std::io;

use serde_json::Value;

use super::input::bare_manifest;
use super::plain;
use crate::catalogue::{Edition, Req, Role, Severity, catalogue, req};
use crate::record::Judgement;
use crate::reference::parser::Validator;
use crate::role::parser::{Expect, Vector};
use crate::rules::{json, manifest};
use crate::transport::adapter::{Adapter, Answer, Operation, Remark, Reply};

/// Remarks that give no parser a reason to refuse: the vectors call such input valid.
const HARMLESS: [(Req, Severity); 10] = [
    (req!("manifest.extra-members-allowed"), Severity::Note),
    (req!("manifest.no-collections"), Severity::Note),
    (req!("entry.extra-terms-allowed"), Severity::Note),
    (req!("entry.queries-present"), Severity::Note),
    (req!("entry.queries-present"), Severity::Warn),
    (req!("entry.type-media-type"), Severity::Note),
    (req!("entry.type-mcp-name"), Severity::Note),
    (req!("entry.type-mcp-name"), Severity::Warn),
    (req!("urn.publisher-fqdn"), Severity::Note),
    (req!("urn.kind.percent-upper"), Severity::Warn),
];

pub struct Oracle<'a> {
    edition: Edition,
    validator: Validator,
    /// The built-in vectors of this edition.
    vectors: &'a [Vector],
    /// The rules that apply to every manifest with an entry.
    everywhere: Vec<Req>,
}

impl<'a> Oracle<'a> {
    pub fn new(edition: Edition, vectors: &'a [Vector]) -> io::Result<Self> {
        let mut validator = Validator::default();
        validator.hello(edition)?;
        Ok(Self {
            edition,
            validator,
            vectors,
            everywhere: exercised(bare_manifest(edition).to_string().as_bytes(), edition),
        })
    }

    pub fn vector(&mut self, operation: Operation, input: Vec<u8>) -> Vector {
        let open = || {
            let ruling = "A17".to_owned();
            let expect = Expect::Either {
                ruling,
                parsed: None,
            };
            let description = "Any answer to this generated input will do.";
            (subject(operation), expect, description.to_owned())
        };
        let (requirement, expect, description) = self.firm(operation, &input).unwrap_or_else(open);
        Vector {
            id: format!("fuzz/{operation}"),
            description,
            operation,
            requirement,
            editions: vec![self.edition].into(),
            input,
            expect,
            findings: Vec::new(),
        }
    }

    fn firm(&mut self, operation: Operation, input: &[u8]) -> Option<(Req, Expect, String)> {
        let value = self.readable(operation, input)?;
        let answer = self.validator.answer(operation, input).ok()?;
        let remarks = answer.findings.iter().filter(|it| !self.is_harmless(it));
        let remarks: Vec<&Remark> = remarks.collect();
        if let Some(first) = remarks.first() {
            // With two defects, a parser that accepts could be missing either rule.
            let is_same =
                |it: &&Remark| it.severity == Severity::Fail && it.requirement == first.requirement;
            let requirement = catalogue().find(&first.requirement)?;
            let is_firm = remarks.iter().all(is_same)
                && (requirement != req!("trust.identity-aligned")
                    || has_plain_identity(&value, &first.at));
            let expect = Expect::Invalid {
                at: first.at.clone(),
                twin: self.twin(operation, requirement)?.to_owned(),
            };
            let description = format!("This is invalid: {}.", answer.message?);
            return is_firm.then_some((requirement, expect, description));
        }
        let is_plain = match operation {
            Operation::Manifest => plain::is_plain_manifest(&value, self.edition),
            Operation::Urn => plain::is_plain_identifier(value.as_str()?),
            Operation::Term => plain::is_plain_term(&value),
            _ => has_plain_identity(&value, ""),
        };
        (is_plain && answer.verdict == Reply::Valid).then(|| self.valid(operation, input, &answer))
    }

    /// The input as a value, unless a parser may stop before it comes to any rule.
    fn readable(&mut self, operation: Operation, input: &[u8]) -> Option<Value> {
        match operation {
            Operation::Urn => {
                plain::portable(&serde_json::to_vec(str::from_utf8(input).ok()?).ok()?)
            }
            Operation::Manifest => match json::parse(input) {
                Err(json::JsonError::Malformed { .. }) => Some(Value::Null),
                _ => plain::portable(input),
            },
            Operation::Term => plain::portable(input),
            Operation::Alignment => plain::portable(input).filter(|pair| {
                let identifier = pair["identifier"].as_str().unwrap_or_default();
                let firm = self.firm(Operation::Urn, identifier.as_bytes());
                matches!(firm, Some((_, Expect::Valid { .. }, _)))
            }),
            // A scheme leaves a verifier much freedom in what it refuses.
            _ => None,
        }
    }

    fn is_harmless(&self, remark: &Remark) -> bool {
        let is = |requirement: Req| requirement.id() == remark.requirement;
        // The schema of 0.9 demands two to five queries (A11).
        is(req!("entry.queries-count")) && self.edition.traits().open_objects
            || HARMLESS
                .iter()
                .any(|(rule, severity)| is(*rule) && *severity == remark.severity)
    }

    /// A valid input breaks no rule, so it is filed under the first one that applies to it and not to
    /// a minimal manifest. After shrinking, that is most likely the one that the parser gets wrong.
    fn valid(&self, operation: Operation, input: &[u8], answer: &Answer) -> (Req, Expect, String) {
        let met = match operation {
            Operation::Manifest => exercised(input, self.edition),
            _ => Vec::new(),
        };
        let mut special = met.into_iter().filter(|rule| {
            !self.everywhere.contains(rule) && rule.get().roles.contains(&Role::Publisher)
        });
        let parsed = answer.parsed.as_ref().and_then(Value::as_object).cloned();
        (
            special.next().unwrap_or(subject(operation)),
            Expect::Valid { parsed },
            "This is valid; the rule that it is filed under is a guess.".to_owned(),
        )
    }

    /// The twin of a built-in vector for the same rule, or else any valid vector.
    fn twin(&self, operation: Operation, requirement: Req) -> Option<&'a str> {
        let mut alike = self.vectors.iter().filter(|it| it.operation == operation);
        let same_rule = alike.clone().filter(|it| it.requirement == requirement);
        same_rule.filter_map(Vector::twin).next().or_else(|| {
            let valid = alike.find(|it| matches!(it.expect, Expect::Valid { .. }));
            valid.map(|it| it.id.as_str())
        })
    }
}

/// The requirement under which an input is filed when no other stands out.
pub fn subject(operation: Operation) -> Req {
    match operation {
        Operation::Urn => req!("urn.segment-charset"),
        Operation::Term => req!("jsonld.entry-context-layered"),
        Operation::Alignment => req!("trust.identity-aligned"),
        Operation::Verify => req!("trust.reject-unproven"),
        _ => req!("manifest.json"),
    }
}

/// `at` points to the identity in a manifest, and is empty for a pair.
fn has_plain_identity(value: &Value, at: &str) -> bool {
    let identity = value.pointer(if at.is_empty() { "/identity" } else { at });
    identity
        .and_then(Value::as_str)
        .is_some_and(plain::is_plain_identity)
}

fn exercised(input: &[u8], edition: Edition) -> Vec<Req> {
    let mut j = Judgement::new(edition);
    manifest::judge(input, "", &mut j).map_or(Vec::new(), |_| j.exercised().collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::role::Suite;

    fn verdict(expect: &Expect) -> String {
        let expect = serde_json::to_value(expect).unwrap();
        expect["verdict"].as_str().unwrap().to_owned()
    }

    #[test]
    fn it_is_never_firmer_than_the_vectors() {
        let mut wrong = Vec::new();
        for edition in Edition::all() {
            let mut vectors = Suite::default().vectors().unwrap();
            vectors
                .retain(|it| it.editions.contains(&edition) && it.operation != Operation::Verify);
            let mut oracle = Oracle::new(edition, &vectors).unwrap();
            let (mut firm, mut agreed) = (0, 0);
            for vector in &vectors {
                let ours = oracle.vector(vector.operation, vector.input.clone());
                let (ours, due) = (verdict(&ours.expect), verdict(&vector.expect));
                if ours != due && ours != "either" {
                    wrong.push(format!("{edition} {} is {due}, not {ours}", vector.id));
                }
                firm += usize::from(due != "either");
                agreed += usize::from(due != "either" && ours == due);
            }
            assert!(agreed * 3 > firm * 2, "{edition}: only {agreed} of {firm}");
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
    }

    #[test]
    fn what_a_parser_may_refuse_is_open() {
        let mut oracle = Oracle::new(Edition::V091, &[]).unwrap();
        let bare = bare_manifest(Edition::V091).to_string();
        let mut with = |member: &str| {
            let input = bare.replace(r#""displayName""#, &format!(r#"{member},"displayName""#));
            let vector = oracle.vector(Operation::Manifest, input.into_bytes());
            verdict(&vector.expect)
        };
        let trust = |uri: &str| {
            let attestations = format!(r#""attestations":[{{"type":"a","uri":"{uri}"}}]"#);
            format!(r#""trustManifest":{{"identity":"did:web:harbour.example",{attestations}}}"#)
        };
        for firm in [
            r#""a":-1.5E+2"#,
            r#""a":"\"1e999\\""#,
            &trust("https://a.example"),
        ] {
            assert_eq!(with(firm), "valid", "{firm}");
        }
        for open in [
            r#""a":1E-999"#,
            r#""a":9007199254740993"#,
            r#""a":"\uffff""#,
            r#""tags":1,"tags":[]"#,
            r#""tags":[],"tags":1"#,
            r#""updatedAt":"0000-01-01T00:00:00Z""#,
            &format!(r#""a":{}{}"#, "[".repeat(40), "]".repeat(40)),
            &format!(r#""description":"{}""#, "a".repeat(5000)),
            &trust("a"),
            &trust("https:"),
            &trust("https://a.example:99999"),
        ] {
            assert_eq!(with(open), "either", "{open}");
        }
    }
}
