//! Sends generated inputs to the parser, and shrinks those that it gets wrong.

use std::io::{self, ErrorKind};

use futures_util::FutureExt as _;

use super::find::{Find, Mistake};
use super::input::Input;
use super::oracle::Oracle;
use crate::catalogue::{Edition, Severity};
use crate::fuzzing::shrink::{Pass, Tried, shrink, smaller};
use crate::record::{Judgement, Stop};
use crate::role::parser::{Examiner, Expect, Vector, shown};
use crate::runner::Trial;
use crate::transport::adapter::Reply;

/// What shrinking one find may cost.
const EFFORT: usize = 12_000;
/// Every candidate costs this, and one that is sent to the parser costs one of the others too.
const COST_OF_ORACLE: usize = 1;
const COST_OF_ANSWER: usize = 10;
const COST_OF_CRASH: usize = 60;
const COST_OF_HANG: usize = 1000;

pub struct ParserTester<'a> {
    pub examiner: Examiner<'a>,
    pub oracle: Oracle<'a>,
    pub edition: Edition,
}

pub enum Tested {
    /// An answer that is not wrong. The judgement says what it is evidence for.
    Fine(Box<Judgement>),
    Found(Box<Find>),
    Interrupted,
}

impl ParserTester<'_> {
    pub fn vector(&mut self, input: &Input) -> Option<Vector> {
        Some(self.oracle.vector(input.operation, input.bytes()?))
    }

    /// The only error is that the parser cannot be started at all.
    pub fn test(&mut self, vector: Vector) -> io::Result<Tested> {
        let nothing = Judgement::new(self.edition);
        let (mistake, trial, said) = match self.examiner.send(&vector) {
            Ok(answer) => {
                let trial = self.examiner.assess(&vector, &answer)?;
                let (mistake, said) = match (&vector.expect, answer.verdict) {
                    (Expect::Either { .. }, _) => return Ok(Tested::Fine(Box::new(nothing))),
                    _ if trial.judgement.worst() < Severity::Fail => {
                        return Ok(Tested::Fine(Box::new(trial.judgement)));
                    }
                    (_, Reply::Invalid) => (Mistake::Refuses, answer.message),
                    (Expect::Invalid { .. }, _) => (Mistake::Accepts, None),
                    (Expect::Valid { .. }, _) => (Mistake::Misreads, None),
                };
                (mistake, trial, said)
            }
            Err(error) => {
                let (mistake, said) = match error.kind() {
                    ErrorKind::NotFound => return Err(error),
                    ErrorKind::Interrupted => return Ok(Tested::Interrupted),
                    ErrorKind::TimedOut => (Mistake::Hangs, None),
                    _ => (Mistake::Crashes, Some(error.to_string())),
                };
                let reason = format!("on the input `{}`, {error}", shown(&vector.input));
                let mut trial = Trial::new(nothing);
                trial.stop = Some(Stop::Error(reason));
                (mistake, trial, said)
            }
        };
        Ok(Tested::Found(Box::new(Find {
            mistake,
            vector,
            trial,
            said: said.unwrap_or_default(),
        })))
    }

    /// Sends a find's input to a new process, as `parser --suite` will. `None` if the find does not repeat.
    pub fn confirm(&mut self, find: &Find) -> io::Result<Option<Find>> {
        if self.examiner.restart().is_err() {
            return Ok(None);
        }
        Ok(match self.test(find.vector.clone())? {
            Tested::Found(again) if again.mistake == find.mistake => Some(*again),
            _ => None,
        })
    }

    /// The smallest input that repeats the find, if any is smaller. The oracle judges each afresh.
    pub fn shrink(&mut self, input: &Input, first: &Find) -> io::Result<Option<Find>> {
        let mut best = None;
        let attempt = async |tree| {
            let candidate = input.with(tree);
            let (cost, find) = self.attempt(&candidate, best.as_ref().unwrap_or(first))?;
            let kept = find.is_some().then_some(candidate.tree);
            best = find.or(best.take());
            io::Result::Ok(Tried { cost, kept })
        };
        let passes = [Pass::Resuming(smaller)];
        // An adapter is called synchronously, so the future is ready at once.
        let done = shrink(input.tree.clone(), &passes, EFFORT, attempt).now_or_never();
        done.transpose().map(|_| best)
    }

    /// What trying a candidate cost, and its find if that repeats `latest`.
    fn attempt(&mut self, input: &Input, latest: &Find) -> io::Result<(usize, Option<Find>)> {
        let could_repeat = |vector: &Vector| match latest.mistake {
            Mistake::Accepts => {
                vector.twin().is_some() && vector.requirement == latest.vector.requirement
            }
            Mistake::Refuses | Mistake::Misreads => matches!(vector.expect, Expect::Valid { .. }),
            Mistake::Crashes | Mistake::Hangs => true,
        };
        let Some(vector) = self.vector(input).filter(could_repeat) else {
            return Ok((COST_OF_ORACLE, None));
        };
        let Tested::Found(find) = self.test(vector)? else {
            return Ok((COST_OF_ORACLE + COST_OF_ANSWER, None));
        };
        let cost = match find.mistake {
            Mistake::Hangs => COST_OF_HANG,
            Mistake::Crashes => COST_OF_CRASH,
            _ => COST_OF_ANSWER,
        };
        Ok((COST_OF_ORACLE + cost, find.repeats(latest).then_some(*find)))
    }
}
