//! Shows that the vectors catch faults: without any one rule, our validator fails one of them.

use std::collections::BTreeSet;
use std::io;

use super::examiner::Examiner;
use crate::catalogue::{Condition, Edition, Req, Severity};
use crate::reference::parser::Validator;
use crate::reference::verifier;
use crate::role::Suite;
use crate::rules::manifest;
use crate::rules::trust::signature::{self, Check};
use crate::transport::adapter::{Adapter, Answer, Hello, Operation, Reply};

/// The validator, ignoring one requirement at one severity.
struct Without(Validator, Req, Severity);

impl Adapter for Without {
    fn hello(&mut self, edition: Edition) -> io::Result<Hello> {
        // A rule that fails has to show in the verdict alone, which is all that others give.
        let exact = self.2 != Severity::Fail;
        Ok(Hello {
            exact,
            ..self.0.hello(edition)?
        })
    }

    fn answer(&mut self, operation: Operation, input: &[u8]) -> io::Result<Answer> {
        let mut answer = self.0.answer(operation, input)?;
        let (findings, ignored) = (&mut answer.findings, (self.1.id(), self.2));
        let before = findings.len();
        findings.retain(|it| (it.requirement.as_str(), it.severity) != ignored);
        if findings.len() < before && findings.iter().all(|it| it.severity != Severity::Fail) {
            answer.verdict = Reply::Valid;
        }
        Ok(answer)
    }
}

#[test]
fn switching_off_any_one_rule_makes_a_vector_fail() {
    let vectors = Suite::default().vectors().unwrap();
    let mut survivors = Vec::new();
    for rule in manifest::requirements() {
        let row = rule.get();
        let own = row
            .conditions
            .iter()
            .filter(|(name, _)| **name != Condition::Relayed);
        let grades = Edition::all().filter_map(|it| row.grade(it));
        let mut severities: BTreeSet<Severity> = grades.map(|grade| grade.severity).collect();
        severities.extend(own.map(|(_, severity)| *severity));
        severities.remove(&Severity::None);
        for severity in severities {
            let mut concerned = vectors.iter().filter(|vector| {
                vector.requirement == rule
                    || vector.findings.iter().any(|it| it.requirement == rule.id())
            });
            let fails = |vector, edition| {
                let mut adapter = Without(Validator::default(), rule, severity);
                let mut examiner = Examiner::new(&mut adapter, edition, &vectors).unwrap();
                examiner.examine(vector).unwrap().judgement.worst() == Severity::Fail
            };
            if !concerned.any(|it| it.editions.iter().any(|edition| fails(it, *edition))) {
                survivors.push((rule, severity));
            }
        }
    }
    assert!(survivors.is_empty(), "no vector misses {survivors:?}");
}

/// The validator, with one check of its verifier switched off.
struct Lax(Check);

impl Adapter for Lax {
    fn hello(&mut self, edition: Edition) -> io::Result<Hello> {
        Ok(Hello {
            exact: false,
            ..Validator::default().hello(edition)?
        })
    }

    fn answer(&mut self, _: Operation, input: &[u8]) -> io::Result<Answer> {
        verifier::answer(input, |text, scheme, sources| {
            signature::verify_without(self.0, text, scheme, sources)
        })
    }
}

#[test]
fn switching_off_any_one_check_of_the_verifier_makes_a_vector_fail() {
    let mut vectors = Suite::default().vectors().unwrap();
    vectors.retain(|vector| vector.operation == Operation::Verify);
    let fails = |adapter: &mut dyn Adapter| {
        let mut examiner = Examiner::new(adapter, Edition::default(), &vectors).unwrap();
        vectors
            .iter()
            .any(|vector| examiner.examine(vector).unwrap().judgement.worst() == Severity::Fail)
    };
    assert!(
        !fails(&mut Validator::default()),
        "the whole verifier fails"
    );
    let survivors: Vec<_> = Check::ALL
        .iter()
        .filter(|check| !fails(&mut Lax(**check)))
        .collect();
    assert!(survivors.is_empty(), "no vector misses {survivors:?}");
}
