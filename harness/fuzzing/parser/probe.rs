//! Puts generated inputs to the parser, and shrinks those that it gets wrong.

use std::io::{self, ErrorKind};

use super::find::{Fault, Find};
use super::input::Input;
use super::oracle::Oracle;
use crate::catalogue::{Edition, Severity};
use crate::generate::shrink::smaller;
use crate::record::{Judgement, Stop};
use crate::role::parser::{Examiner, Expect, Vector, shown};
use crate::runner::Trial;
use crate::transport::adapter::Reply;
use crate::transport::interrupt;

/// What shrinking one find may cost. It is counted, not timed, so that a seed repeats it.
const EFFORT: usize = 12_000;
/// A candidate that our rules alone turn down costs 1.
const COST_OF_ANSWER: usize = 10;
const COST_OF_CRASH: usize = 60;
const COST_OF_HANG: usize = 1000;

pub struct Probe<'a> {
    pub examiner: Examiner<'a>,
    pub oracle: Oracle<'a>,
    pub edition: Edition,
}

pub enum Seen {
    /// An answer that is not wrong. The judgement says what it is evidence for.
    Fine(Box<Judgement>),
    Found(Box<Find>),
    Interrupted,
}

impl Probe<'_> {
    pub fn vector(&mut self, input: &Input) -> Option<Vector> {
        Some(self.oracle.vector(input.operation, input.bytes()?))
    }

    /// The only error is that the parser cannot be started at all.
    pub fn put(&mut self, vector: Vector) -> io::Result<Seen> {
        let nothing = Judgement::new(self.edition);
        let (fault, trial, said) = match self.examiner.send(&vector) {
            Ok(answer) => {
                let trial = self.examiner.assess(&vector, &answer)?;
                let (fault, said) = match (&vector.expect, answer.verdict) {
                    (Expect::Either { .. }, _) => return Ok(Seen::Fine(Box::new(nothing))),
                    _ if trial.judgement.worst() < Severity::Fail => {
                        return Ok(Seen::Fine(Box::new(trial.judgement)));
                    }
                    (_, Reply::Invalid) => (Fault::Refuses, answer.message),
                    (Expect::Invalid { .. }, _) => (Fault::Accepts, None),
                    (Expect::Valid { .. }, _) => (Fault::Misreads, None),
                };
                (fault, trial, said)
            }
            Err(error) => {
                let (fault, said) = match error.kind() {
                    ErrorKind::NotFound => return Err(error),
                    ErrorKind::Interrupted => return Ok(Seen::Interrupted),
                    ErrorKind::TimedOut => (Fault::Hangs, None),
                    _ => (Fault::Crashes, Some(error.to_string())),
                };
                let reason = format!("on the input `{}`, {error}", shown(&vector.input));
                let stop = Some(Stop::Error(reason));
                (
                    fault,
                    Trial {
                        stop,
                        ..Trial::new(nothing)
                    },
                    said,
                )
            }
        };
        Ok(Seen::Found(Box::new(Find {
            fault,
            vector,
            trial,
            said: said.unwrap_or_default(),
        })))
    }

    /// Shows a find again in a new process, as `parser` will. `None` if it does not come back.
    pub fn confirm(&mut self, find: &Find) -> io::Result<Option<Find>> {
        if self.examiner.restart().is_err() {
            return Ok(None);
        }
        Ok(match self.put(find.vector.clone())? {
            Seen::Found(again) if again.fault == find.fault => Some(*again),
            _ => None,
        })
    }

    /// The smallest input that repeats the find, if any is smaller. Our rules judge each one afresh.
    pub fn shrink(&mut self, mut input: Input, first: &Find) -> io::Result<Option<Find>> {
        let (mut best, mut spent) = (None, 0);
        // Goes on from the last cut that worked, and ends with a whole pass in which none does.
        let mut from = 0;
        loop {
            let mut next = None;
            for (at, tree) in smaller(&input.tree).enumerate().skip(from) {
                if spent >= EFFORT || interrupt::is_raised() {
                    return Ok(best);
                }
                let candidate = input.with(tree);
                let latest = best.as_ref().unwrap_or(first);
                if let Some(find) = self.attempt(&candidate, latest, &mut spent)? {
                    best = Some(find);
                    next = Some((at, candidate));
                    break;
                }
            }
            match next {
                Some(step) => (from, input) = step,
                None if from > 0 => from = 0,
                None => return Ok(best),
            }
        }
    }

    fn attempt(
        &mut self,
        input: &Input,
        latest: &Find,
        spent: &mut usize,
    ) -> io::Result<Option<Find>> {
        *spent += 1;
        let could_repeat = |vector: &Vector| match latest.fault {
            Fault::Accepts => {
                vector.twin().is_some() && vector.requirement == latest.vector.requirement
            }
            Fault::Refuses | Fault::Misreads => matches!(vector.expect, Expect::Valid { .. }),
            Fault::Crashes | Fault::Hangs => true,
        };
        let Some(vector) = self.vector(input).filter(could_repeat) else {
            return Ok(None);
        };
        let find = match self.put(vector)? {
            Seen::Found(find) => Some(*find),
            _ => None,
        };
        *spent += match find.as_ref().map(|find| find.fault) {
            Some(Fault::Hangs) => COST_OF_HANG,
            Some(Fault::Crashes) => COST_OF_CRASH,
            _ => COST_OF_ANSWER,
        };
        Ok(find.filter(|find| find.repeats(latest)))
    }
}
