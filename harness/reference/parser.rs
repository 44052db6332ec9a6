//! Our own rules as an adapter, and the ways in which a parser goes wrong.

use std::io::{self, Write as _};

use serde_json::{Value, json};

use super::verifier;
use crate::catalogue::{Edition, Severity, named};
use crate::record::{Finding, Judgement};
use crate::rules::context::{BASE_URL, Context};
use crate::rules::trust::{self, signature};
use crate::rules::{json, manifest, urn};
use crate::transport::adapter::{Adapter, Answer, Hello, Operation, Remark};

/// This suite's own validator.
#[derive(Clone, Debug, Default)]
pub struct Validator {
    edition: Edition,
}

impl Adapter for Validator {
    fn hello(&mut self, edition: Edition) -> io::Result<Hello> {
        self.edition = edition;
        let operations = [
            Operation::Manifest,
            Operation::Urn,
            Operation::Term,
            Operation::Alignment,
            Operation::Verify,
        ];
        Ok(Hello {
            exact: true,
            ..Hello::validator(
                env!("CARGO_PKG_NAME"),
                env!("CARGO_PKG_VERSION"),
                &operations,
            )
        })
    }

    fn answer(&mut self, operation: Operation, input: &[u8]) -> io::Result<Answer> {
        let mut j = Judgement::new(self.edition);
        let value = || json::parse(input).unwrap_or_default();
        let parsed = match operation {
            Operation::Manifest => {
                // Input past our limit on depth may still be valid, so we give no verdict (A17).
                if manifest::judge(input, "", &mut j).is_err() {
                    return Ok(Answer::unsupported());
                }
                let document = value();
                let entries = document["entries"].as_array().into_iter().flatten();
                json!({"identifiers": entries.map(|entry| &entry["identifier"]).collect::<Vec<_>>()})
            }
            Operation::Urn => urn::judge(&String::from_utf8_lossy(input), "", &mut j).map_or(
                Value::Null,
                |urn| json!({"publisher": urn.publisher, "segments": urn.segments}),
            ),
            Operation::Term => return Ok(expand(&keep_base(value()))),
            Operation::Verify => return verifier::answer(input, signature::verify),
            Operation::Search | Operation::Resolve | Operation::Browse => {
                return Ok(Answer::unsupported());
            }
            Operation::Alignment => {
                let pair = value();
                let identity = pair["identity"].as_str().unwrap_or_default();
                let publisher = pair["identifier"].as_str().and_then(urn::publisher);
                trust::judge_identity(identity, publisher, "", &mut j);
                json!({"domain": trust::domain(identity)})
            }
        };
        let failure = j
            .findings()
            .iter()
            .find(|finding| finding.severity == Severity::Fail);
        Ok(Answer {
            findings: j.findings().iter().flat_map(remarks).collect(),
            ..failure.map_or(Answer::parsed(parsed), |finding| {
                Answer::invalid(&finding.place.message)
            })
        })
    }
}

/// Names the base again after each `null`, which in JSON-LD wipes it (ARD 0.91 §4.1, ruling A21).
fn keep_base(mut question: Value) -> Value {
    if let Some(context) = question.get_mut("@context") {
        let parts = match context.take() {
            Value::Array(parts) => parts,
            part => vec![part],
        };
        let with_base = |part: Value| {
            let base = part.is_null().then(|| json!(BASE_URL));
            std::iter::once(part).chain(base)
        };
        *context = parts.into_iter().flat_map(with_base).collect();
    }
    question
}

fn expand(question: &Value) -> Answer {
    let context = question
        .get("@context")
        .map(|local| Context::base().layered(local));
    match context.unwrap_or_else(|| Ok(Context::base().clone())) {
        Ok(context) => Answer::parsed(
            json!({"iri": question["key"].as_str().and_then(|key| context.expand(key))}),
        ),
        Err(error) => Answer::invalid(error),
    }
}

fn remarks(finding: &Finding) -> impl Iterator<Item = Remark> {
    std::iter::once(&finding.place)
        .chain(&finding.also)
        .map(|place| Remark {
            requirement: finding.requirement.clone(),
            severity: finding.severity,
            at: place.pointer.clone(),
        })
}

named! {
    #[derive(clap::ValueEnum)]
    ParserFault {
        /// Accepts every input
        AcceptAll = "accept-all",
        /// Accepts every input as a consumer, without reading it
        BlindConsumer = "blind-consumer",
        /// Rejects every input
        RejectAll = "reject-all",
        /// Reads other values than the input has
        Misread = "misread",
        /// Lets a null in an entry's context wipe the base
        NullWipesBase = "null-wipes-base",
        /// Exits where it should reject
        Crash = "crash",
        /// Never answers where it should reject
        Hang = "hang",
        /// Logs to standard output where it should reject
        Garbage = "garbage",
    }
}

/// The validator with one fault. `Crash`, `Hang` and `Garbage` need a process of their own.
pub struct Faulty(pub Validator, pub ParserFault);

impl Adapter for Faulty {
    fn hello(&mut self, edition: Edition) -> io::Result<Hello> {
        let mut hello = self.0.hello(edition)?;
        hello.exact = false;
        if self.1 == ParserFault::BlindConsumer {
            hello.role = crate::transport::adapter::AdapterRole::Consumer;
        }
        Ok(hello)
    }

    fn answer(&mut self, operation: Operation, input: &[u8]) -> io::Result<Answer> {
        let answer = self.0.answer(operation, input)?;
        match (self.1, &answer.parsed) {
            (ParserFault::AcceptAll, _) if operation == Operation::Verify => {
                return Ok(verifier::verified());
            }
            (ParserFault::AcceptAll | ParserFault::BlindConsumer, _) => return Ok(Answer::valid()),
            (ParserFault::RejectAll, _) => return Ok(Answer::invalid("no")),
            (ParserFault::Misread, Some(parsed)) => {
                return Ok(Answer::parsed(serde_json::from_str(
                    &parsed.to_string().replace("example", "test"),
                )?));
            }
            (ParserFault::NullWipesBase, _) if operation == Operation::Term => {
                return Ok(expand(&json::parse(input).unwrap_or_default()));
            }
            (ParserFault::Crash, None) => {
                writeln!(io::stderr(), "the fault `crash` struck")?;
                std::process::exit(70);
            }
            (ParserFault::Hang, None) => loop {
                std::thread::park();
            },
            (ParserFault::Garbage, None) => writeln!(io::stdout(), "warning: bad input")?,
            _ => {}
        }
        Ok(answer)
    }
}
