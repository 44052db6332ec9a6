//! Checks a parser's answer against a vector's.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::vector::{Expect, Vector};
use crate::catalogue::{Condition, Role, Severity, req};
use crate::record::{Breach, Judgement, Stop, cut, quote};
use crate::transport::adapter::{AdapterRole, Answer, Hello, Operation, Remark, Reply};

/// How much of an input a message shows.
const SHOWN_CHARS: usize = 600;
/// How much of a parser's error message the record keeps.
const REFUSAL_CHARS: usize = 200;
const TERM_HINT: &str =
    "apply the base context, then the entry's own, and the base again after each null in it";

/// `twin_accepted` matters only for an invalid vector.
pub fn judge(
    vector: &Vector,
    hello: &Hello,
    answer: &Answer,
    twin_accepted: bool,
    j: &mut Judgement,
) -> Option<Stop> {
    let wrong = |pointer: &str, fault: &str, hint: &'static str| {
        let (description, input) = (&vector.description, shown(&vector.input));
        let message = format!("{description} The parser {fault}. Input: {input}");
        let mut breach = Breach::new(vector.requirement, pointer, message).hint(hint);
        // A publisher's requirement is graded for a fault in the document, so a parser that
        // misjudges it is graded under a condition.
        if hello.exact || vector.requirement.get().roles.contains(&Role::Publisher) {
            breach.conditions.push(Condition::Misjudged);
        }
        breach
    };
    match (&vector.expect, answer.verdict) {
        (_, Reply::Unsupported) => {
            return Some(Stop::Skipped("the adapter declined this input".to_owned()));
        }
        (Expect::Valid { .. }, Reply::Invalid) => {
            let said = quote(answer.message.as_deref().unwrap_or_default());
            let hint = "accept this input: ARD allows it";
            j.breach(wrong("", &format!("rejected it: {said}"), hint));
        }
        (
            Expect::Valid { parsed: Some(due) }
            | Expect::Either {
                parsed: Some(due), ..
            },
            Reply::Valid,
        ) => {
            let owed = owes_parsed(vector, hello);
            if let Some(fault) = misreading(due, answer.parsed.as_ref(), owed) {
                let hint = match vector.operation {
                    Operation::Term => TERM_HINT,
                    _ => "return the values as they stand in the input, under `parsed`",
                };
                j.breach(wrong("", &fault, hint));
            }
        }
        (Expect::Invalid { .. }, Reply::Valid) if may_be_lenient(vector, hello) => {
            let reason = "a consumer may accept invalid input";
            return Some(Stop::Skipped(reason.to_owned()));
        }
        (Expect::Invalid { at, .. }, Reply::Valid) => {
            let hint = "reject this input; `explain` with the requirement's id gives the rule";
            j.breach(wrong(at, "accepted it", hint));
        }
        (Expect::Invalid { .. }, Reply::Invalid) if !twin_accepted => {
            let reason =
                "the valid twin was not accepted either, so the refusal may have another cause";
            return Some(Stop::Inconclusive(reason.to_owned()));
        }
        (Expect::Valid { .. } | Expect::Either { .. }, Reply::Valid)
        | (Expect::Invalid { .. } | Expect::Either { .. }, Reply::Invalid) => {}
    }
    j.saw(vector.requirement);
    if let Some(fault) = inexactness(vector, answer).filter(|_| owes_findings(vector, hello)) {
        let hint = "an exact adapter reports just the findings that the vector lists";
        j.breach(wrong("", &fault, hint));
    }
    None
}

/// An answer without the parts that `judge` does not read, for the record to keep.
pub fn trimmed(vector: &Vector, hello: &Hello, answer: Answer) -> Answer {
    let due = match &vector.expect {
        Expect::Valid { parsed } | Expect::Either { parsed, .. } => parsed.as_ref(),
        Expect::Invalid { .. } => None,
    };
    let parsed = match (answer.parsed, due) {
        (Some(Value::Object(mut read)), Some(due)) => {
            read.retain(|name, _| due.contains_key(name));
            Some(read.into())
        }
        _ => None,
    };
    let is_valid = matches!(vector.expect, Expect::Valid { .. });
    let refusal = answer.message.filter(|_| is_valid);
    Answer {
        verdict: answer.verdict,
        parsed,
        message: refusal.map(|message| cut(&message, REFUSAL_CHARS)),
        findings: match owes_findings(vector, hello) {
            true => answer.findings,
            false => Vec::new(),
        },
    }
}

/// Whether declining the vector hides nothing that this parser could get wrong.
///
/// A verifier may lack a scheme or an algorithm, and then it declines the valid twin too.
pub fn may_decline(vector: &Vector, hello: &Hello, twin_declined: bool) -> bool {
    let is_free = match vector.expect {
        Expect::Either { .. } => true,
        Expect::Invalid { .. } => may_be_lenient(vector, hello),
        Expect::Valid { .. } => false,
    };
    is_free
        || match vector.operation {
            Operation::Verify => vector.twin().is_none() || twin_declined,
            // A library may take a parsed object, or else decoded text.
            Operation::Manifest => serde_json::from_slice::<Map<_, _>>(&vector.input).is_err(),
            _ => str::from_utf8(&vector.input).is_err(),
        }
}

/// A consumer may accept invalid input, but no verifier may accept a bad signature.
fn may_be_lenient(vector: &Vector, hello: &Hello) -> bool {
    hello.role == AdapterRole::Consumer && vector.operation != Operation::Verify
}

/// Whether the adapter has to report exactly the vector's findings. A verifier need not, since it
/// may stop at any of several causes, and a vector that the fuzzer made lists none.
fn owes_findings(vector: &Vector, hello: &Hello) -> bool {
    hello.exact && vector.operation != Operation::Verify && !vector.id.starts_with("fuzz/")
}

/// Whether ARD leaves the vector open, and nothing else bound this parser's answer to it.
pub fn binds_nothing(vector: &Vector, hello: &Hello, accepted: bool) -> bool {
    let Expect::Either { parsed, .. } = &vector.expect else {
        return false;
    };
    !(hello.exact || accepted && parsed.is_some() && owes_parsed(vector, hello))
}

/// Whether the answer has to hold the parsed values. Invalid vectors catch a validator that accepts
/// everything, but only the values show that a consumer, a term resolver or a verifier did its job.
fn owes_parsed(vector: &Vector, hello: &Hello) -> bool {
    hello.role == AdapterRole::Consumer
        || matches!(vector.operation, Operation::Term | Operation::Verify)
}

fn misreading(due: &Map<String, Value>, parsed: Option<&Value>, owed: bool) -> Option<String> {
    due.iter().find_map(|(name, due)| {
        let Some(read) = parsed.and_then(|parsed| parsed.get(name)) else {
            return owed.then(|| format!("accepted it, but gave no `{name}`"));
        };
        (read != due).then(|| format!("read `{name}` as {}, not {}", quote(read), quote(due)))
    })
}

fn inexactness(vector: &Vector, answer: &Answer) -> Option<String> {
    let mut due: BTreeSet<Remark> = vector.findings.iter().cloned().collect();
    if let Expect::Invalid { at, .. } = &vector.expect {
        due.insert(Remark {
            requirement: vector.requirement.id().to_owned(),
            severity: Severity::Fail,
            at: at.clone(),
        });
    }
    // Every vector uses a reserved name, so that note counts only where a vector lists it.
    let is_reserved = |remark: &Remark| {
        remark.requirement == req!("urn.publisher-fqdn").id() && remark.severity == Severity::Note
    };
    let mut given: BTreeSet<Remark> = answer.findings.iter().cloned().collect();
    given.retain(|remark| due.contains(remark) || !is_reserved(remark));
    let list = |remarks: BTreeSet<Remark>| {
        let show = |it: &Remark| format!("{} {} at {:?}", it.severity, it.requirement, it.at);
        let remarks = Vec::from_iter(remarks.iter().map(show));
        cut(&remarks.join(", "), SHOWN_CHARS)
    };
    let (missing, extra) = (list(&due - &given), list(&given - &due));
    (given != due).then(|| format!("left out [{missing}] and added [{extra}]"))
}

/// An input as a message shows it.
pub fn shown(input: &[u8]) -> String {
    let text =
        str::from_utf8(input).map_or_else(|_| input.escape_ascii().to_string(), str::to_owned);
    cut(&text, SHOWN_CHARS)
}
