//! Fuzzes a parser: generated input through an adapter, and a vector file for each cause found.

mod find;
mod input;
mod oracle;
mod plain;
mod tester;

use std::collections::{BTreeMap, HashMap};
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use arbitrary::Unstructured;
use serde_json::Value;

use self::find::{Find, Mistake};
use self::input::Input;
use self::oracle::{Oracle, subject};
use self::tester::{ParserTester, Tested};
use super::{Budget, entropy};
use crate::record::{Finding, Judgement, Profile, Record, Stop};
use crate::role::Suite;
use crate::role::parser::{Examiner, Expect, Vector};
use crate::runner::{Case, Run, Scope, Trial};
use crate::transport::adapter::{Adapter, Operation};
use crate::transport::interrupt;

/// Each operation, with its share of the cases.
const OPERATIONS: [(Operation, usize); 5] = [
    (Operation::Manifest, 6),
    (Operation::Urn, 2),
    (Operation::Term, 1),
    (Operation::Alignment, 1),
    (Operation::Verify, 1),
];
/// A campaign ends early after this many hangs, or after shrinking this many inputs.
const MAX_HANGS: usize = 5;
const MAX_SHRINKS: usize = 100;

/// Writes a vector file of this name, and gives its path.
pub type Save<'a> = &'a dyn Fn(&str, &Value) -> Result<PathBuf>;

struct Campaign<'a> {
    run: &'a mut Run,
    tester: ParserTester<'a>,
    vectors: &'a [Vector],
    save: Save<'a>,
    /// What the right answers to each operation are evidence for.
    evidence: BTreeMap<Operation, Judgement>,
    /// By id: the find, and how many inputs showed it.
    finds: BTreeMap<String, (Find, usize)>,
    /// Maps the id of each find before shrinking to its id after.
    shrunk: HashMap<String, String>,
    sent: usize,
    /// How many of the inputs sent have one right answer.
    firm: usize,
    hangs: usize,
}

/// `command` names the parser in the record if the handshake fails.
pub fn run(
    mut run: Run,
    budget: Budget,
    adapter: &mut dyn Adapter,
    command: &str,
    save: Save<'_>,
) -> Result<Record> {
    let edition = run.plan.edition;
    let mut vectors = Suite::default().vectors()?;
    vectors.retain(|vector| vector.editions.contains(&edition));
    let mut operations = OPERATIONS.map(|(operation, _)| operation).to_vec();
    operations.retain(|operation| control(&vectors, *operation).is_some());
    let cases: Vec<Case> = operations.iter().copied().map(case).collect();
    run.plan.selection.check(cases.iter())?;
    let mut target = command.to_owned();
    match Examiner::new(adapter, edition, &vectors) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Err(error.into()),
        Err(error) => run.gap(&format!("the handshake failed: {error}")),
        Ok(examiner) => {
            target = examiner.hello.title();
            let oracle = Oracle::new(edition, &vectors)?;
            let mut campaign = Campaign {
                run: &mut run,
                tester: ParserTester {
                    examiner,
                    oracle,
                    edition,
                },
                vectors: &vectors,
                save,
                evidence: BTreeMap::new(),
                finds: BTreeMap::new(),
                shrunk: HashMap::new(),
                sent: 0,
                firm: 0,
                hangs: 0,
            };
            campaign.choose(&operations);
            let stopped = campaign.fuzz(budget)?;
            campaign.conclude(stopped);
        }
    }
    Ok(run.finish(Scope {
        target,
        profile: Profile::FuzzParser,
        missing_core: None,
        outside: &|_| None,
    }))
}

/// The case that covers all the inputs of an operation that showed nothing wrong.
fn case(operation: Operation) -> Case {
    let description = "Apart from its finds, generated input gets the answers that ARD demands.";
    let id = format!("fuzz/{operation}");
    Case::new(&id, description, subject(operation))
}

/// A plain input, which shows whether the adapter answers at all.
fn control(vectors: &[Vector], operation: Operation) -> Option<&Vector> {
    let mut alike = vectors.iter().filter(|it| it.operation == operation);
    alike.find(|it| matches!(it.expect, Expect::Valid { .. }))
}

impl Campaign<'_> {
    fn choose(&mut self, operations: &[Operation]) {
        for &operation in operations {
            let case = case(operation);
            if !self.run.selects(&case.id) {
                self.run.narrow(&case);
            } else if self.tester.examiner.hello.supports(operation) {
                self.evidence.insert(operation, self.run.judgement());
            } else {
                let reason = format!("the adapter does not support the operation `{operation}`");
                self.run.leave_out(&case, &reason);
            }
        }
    }

    /// Gives the reason if it stops before the budget is spent.
    fn fuzz(&mut self, budget: Budget) -> Result<Option<String>> {
        let chosen = OPERATIONS
            .iter()
            .filter(|(it, _)| self.evidence.contains_key(it));
        let weighted: Vec<Operation> = chosen.flat_map(|&(it, share)| vec![it; share]).collect();
        if weighted.is_empty() {
            return Ok(Some(
                "the adapter supports no operation that this run could fuzz".to_owned(),
            ));
        }
        if let Some(reason) = self.check_control()? {
            return Ok(Some(reason));
        }
        let plan = self.run.plan.clone();
        for index in budget.indexes() {
            plan.progress.set_length(budget.cases.unwrap_or(index + 1));
            plan.progress.inc(1);
            let bytes = entropy(plan.seed, index);
            let mut u = Unstructured::new(&bytes);
            let operation = *u.choose(&weighted)?;
            let input = Input::generate(&mut u, operation, plan.edition, self.vectors)?;
            if let Some(reason) = self.try_out(input)? {
                return Ok(Some(reason));
            }
        }
        Ok(None)
    }

    /// Gives a reason to stop if the adapter breaks on plain input too, since no generated input is
    /// then to blame.
    fn check_control(&mut self) -> io::Result<Option<String>> {
        let first = self.evidence.keys().next();
        let Some(control) = first.and_then(|first| control(self.vectors, *first)) else {
            return Ok(None);
        };
        match self.tester.examiner.send(control) {
            Ok(_) => Ok(None),
            Err(error) if error.kind() == ErrorKind::NotFound => Err(error),
            Err(error) if error.kind() == ErrorKind::Interrupted => Ok(None),
            Err(error) => Ok(Some(format!(
                "the adapter does not answer even the plain vector {}: {error}",
                control.id
            ))),
        }
    }

    /// Gives the reason if the campaign has to end here.
    fn try_out(&mut self, input: Input) -> Result<Option<String>> {
        let Some(vector) = self.tester.vector(&input) else {
            return Ok(None);
        };
        self.sent += 1;
        self.firm += usize::from(!matches!(vector.expect, Expect::Either { .. }));
        let find = match self.tester.test(vector)? {
            Tested::Found(find) => *find,
            Tested::Interrupted => return Ok(None),
            Tested::Fine(judgement) => {
                let evidence = self.evidence.entry(input.operation);
                evidence.and_modify(|evidence| evidence.merge(*judgement));
                return Ok(None);
            }
        };
        self.hangs += usize::from(find.mistake == Mistake::Hangs);
        if find.trial.stop.is_some()
            && let Some(reason) = self.check_control()?
        {
            return Ok(Some(reason));
        }
        let first_id = find.id();
        let id = match self.shrunk.get(&first_id) {
            Some(id) => id.clone(),
            None => self.keep(input, find)?,
        };
        if let Some((_, count)) = self.finds.get_mut(&id) {
            *count += 1;
            self.shrunk.insert(first_id, id);
        }
        Ok(if self.hangs >= MAX_HANGS {
            Some(format!(
                "stopped early, after the adapter had hung {MAX_HANGS} times"
            ))
        } else {
            (self.shrunk.len() >= MAX_SHRINKS)
                .then(|| format!("stopped early, after shrinking {MAX_SHRINKS} inputs"))
        })
    }

    /// Shrinks a find, judges it again and writes it, unless its cause is known. Gives its id.
    fn keep(&mut self, input: Input, first: Find) -> Result<String> {
        let smallest = self.tester.shrink(&input, &first)?;
        let confirm = |find| self.tester.confirm(find).transpose();
        let confirmed = smallest.iter().chain([&first]).find_map(confirm);
        let confirmed = confirmed.transpose()?;
        // After Ctrl-C nothing can be asked again, but each step of shrinking was judged.
        let repeats = confirmed.is_some() || interrupt::is_raised();
        let find = confirmed.or(smallest.filter(|_| repeats)).unwrap_or(first);
        let id = find.id();
        if self.finds.contains_key(&id) {
            return Ok(id);
        }
        if !repeats && find.mistake == Mistake::Hangs {
            // Most likely the machine was busy.
            self.run
                .observe("An answer came too late once, but in time when asked again.".to_owned());
            return Ok(id);
        }
        if !repeats {
            self.run.observe(format!(
                "{id} has no file: a new process did not repeat it, so it may depend on earlier input."
            ));
        } else if self.run.selects(&id) {
            let path = (self.save)(&format!("{}.json", id.replace('/', "-")), &find.file())?;
            self.run.observe(format!("Wrote {}", path.display()));
        }
        self.finds.insert(id.clone(), (find, 0));
        Ok(id)
    }

    fn conclude(self, stopped: Option<String>) {
        let run = self.run;
        run.observe(format!(
            "Sent {} inputs, of which {} have a firm answer.",
            self.sent, self.firm
        ));
        let interrupted = interrupt::is_raised().then(|| interrupt::MESSAGE.to_owned());
        if let Some(reason) = interrupted.or(stopped) {
            run.gap(&reason);
        }
        for (operation, evidence) in self.evidence {
            let mut trial = Trial::new(evidence);
            if trial.judgement.exercised().next().is_none() {
                let reason =
                    "no input with a firm answer got it, so only a crash or a hang could show";
                trial.stop = Some(Stop::Inconclusive(reason.to_owned()));
            }
            run.conclude(&case(operation), trial, Duration::ZERO);
        }
        for (id, (Find { vector, trial, .. }, count)) in self.finds {
            let mut judgement = run.judgement();
            for finding in trial.judgement.findings() {
                judgement.saw(vector.requirement);
                judgement.add(Finding {
                    subjects: Default::default(),
                    count,
                    ..finding.clone()
                });
            }
            let case = Case {
                id,
                ..vector.case()
            };
            run.conclude(&case, Trial { judgement, ..trial }, Duration::ZERO);
        }
    }
}
