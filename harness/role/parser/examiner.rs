//! Sends vectors to one adapter, and stops asking one that has shown that it will not answer.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, ErrorKind};

use super::judge::{judge, may_decline, trimmed};
use super::vector::Vector;
use crate::catalogue::Edition;
use crate::record::{Judgement, Stop};
use crate::runner::Trial;
use crate::transport::adapter::{Adapter, Answer, HELLO, Hello, Reply};
use crate::transport::{ReplayLog, interrupt};

/// How many breakdowns in a row end the run, and how many hangs in all.
const MAX_BREAKDOWNS: usize = 60;
const MAX_HANGS: usize = 5;

/// How the record words a verdict of `valid`.
pub const ACCEPTED: &str = "accepted";
const DECLINED: &str = "the adapter declined input that every parser of its operation can be given; answer `valid` or `invalid`, or leave those cases out with --skip";

pub struct Examiner<'a> {
    adapter: &'a mut dyn Adapter,
    replay_log: ReplayLog,
    pub hello: Hello,
    edition: Edition,
    vectors: HashMap<&'a str, &'a Vector>,
    /// So that a twin is asked once, however many vectors name it.
    answers: HashMap<&'a str, Result<Answer, Stop>>,
    breakdowns: usize,
    hangs: usize,
    gave_up: Option<Stop>,
}

impl<'a> Examiner<'a> {
    pub fn new(
        adapter: &'a mut dyn Adapter,
        edition: Edition,
        vectors: &'a [Vector],
    ) -> io::Result<Self> {
        Self::logged(adapter, edition, vectors, ReplayLog::default())
    }

    /// The handshake and the answers to `examine` go into `replay_log`.
    pub fn logged(
        adapter: &'a mut dyn Adapter,
        edition: Edition,
        vectors: &'a [Vector],
        replay_log: ReplayLog,
    ) -> io::Result<Self> {
        Ok(Self {
            hello: replay_log.hear(HELLO, || adapter.hello(edition))?,
            adapter,
            replay_log,
            edition,
            vectors: vectors.iter().map(|it| (it.id.as_str(), it)).collect(),
            answers: HashMap::new(),
            breakdowns: 0,
            hangs: 0,
            gave_up: None,
        })
    }

    /// The only error is that the parser cannot be started at all.
    pub fn examine(&mut self, vector: &'a Vector) -> io::Result<Trial> {
        let answer = match self.ask(vector)? {
            Ok(answer) => answer,
            Err(stop) => return Ok(Trial::stopped(self.edition, stop)),
        };
        match self.shortfall(vector, &answer)? {
            Some(stop) => Ok(Trial::stopped(self.edition, stop)),
            None => self.assess(vector, &answer),
        }
    }

    /// What went wrong on each vector that broke the adapter, twins included.
    pub fn breakdowns(&self) -> BTreeMap<&str, &str> {
        let broken = self.answers.iter().filter_map(|(id, answer)| match answer {
            Err(Stop::Error(error)) => Some((*id, error.as_str())),
            _ => None,
        });
        broken.collect()
    }

    /// Why the adapter has left the vector without a verdict.
    fn shortfall(&mut self, vector: &Vector, answer: &Answer) -> io::Result<Option<Stop>> {
        let twin = self.twin(vector).filter(|_| answer.verdict != Reply::Valid);
        let mut twin_declined = false;
        if let Some(twin) = twin {
            twin_declined = match self.ask(twin)? {
                Ok(answer) => answer.verdict == Reply::Unsupported,
                Err(Stop::Error(_)) => false,
                Err(stop) => return Ok(Some(stop)),
            };
        }
        let wrongly_declined = match answer.verdict {
            Reply::Valid => false,
            Reply::Invalid => {
                twin.is_some_and(|twin| twin_declined && !may_decline(twin, &self.hello, false))
            }
            Reply::Unsupported => !may_decline(vector, &self.hello, twin_declined),
        };
        Ok(wrongly_declined.then(|| Stop::Blocked(DECLINED.to_owned())))
    }

    fn twin(&self, vector: &Vector) -> Option<&'a Vector> {
        self.vectors.get(vector.twin()?).copied()
    }

    /// Sends an input, and leaves a breakdown to the caller.
    pub fn send(&mut self, vector: &Vector) -> io::Result<Answer> {
        self.adapter.answer(vector.operation, &vector.input)
    }

    /// Gives a child adapter a new process.
    pub fn restart(&mut self) -> io::Result<()> {
        self.adapter.hello(self.edition).map(drop)
    }

    /// Judges an answer, asking for the twin's where that matters.
    pub fn assess(&mut self, vector: &Vector, answer: &Answer) -> io::Result<Trial> {
        let mut judgement = Judgement::new(self.edition);
        let twin = self.twin(vector);
        let twin_accepted = match twin.filter(|_| answer.verdict == Reply::Invalid) {
            Some(twin) => self
                .ask(twin)?
                .is_ok_and(|answer| answer.verdict == Reply::Valid),
            None => false,
        };
        let stop = judge(vector, &self.hello, answer, twin_accepted, &mut judgement);
        let mut trial = Trial::new(judgement);
        trial.stop = stop;
        trial.answer = match answer.verdict {
            Reply::Valid => Some(ACCEPTED),
            Reply::Invalid => Some("rejected"),
            Reply::Unsupported => None,
        };
        Ok(trial)
    }

    fn ask(&mut self, vector: &'a Vector) -> io::Result<Result<Answer, Stop>> {
        let operation = vector.operation;
        if !self.hello.supports(operation) {
            let reason = format!("the adapter does not support the operation `{operation}`");
            return Ok(Err(Stop::Skipped(reason)));
        }
        if let Some(known) = self.answers.get(vector.id.as_str()) {
            return Ok(known.clone());
        }
        if let Some(stop) = &self.gave_up {
            return Ok(Err(stop.clone()));
        }
        let heard = self.replay_log.hear(&format!("answer/{}", vector.id), || {
            let answer = self.adapter.answer(operation, &vector.input)?;
            Ok(trimmed(vector, &self.hello, answer))
        });
        let answer = match heard {
            Ok(answer) => {
                self.breakdowns = 0;
                Ok(answer)
            }
            Err(error) if error.kind() == ErrorKind::NotFound => return Err(error),
            Err(error) => Err(self.broke(&error)),
        };
        self.answers.insert(&vector.id, answer.clone());
        Ok(answer)
    }

    fn broke(&mut self, error: &io::Error) -> Stop {
        self.breakdowns += 1;
        self.hangs += usize::from(error.kind() == ErrorKind::TimedOut);
        if error.kind() == ErrorKind::Interrupted {
            let stop = Stop::Blocked(interrupt::MESSAGE.to_owned());
            return self.gave_up.insert(stop).clone();
        }
        let blocked = |what| Stop::Blocked(format!("not sent, after the adapter had {what}"));
        if self.hangs >= MAX_HANGS {
            self.gave_up = Some(blocked(format!("hung {MAX_HANGS} times")));
        } else if self.breakdowns >= MAX_BREAKDOWNS {
            self.gave_up = Some(blocked(format!("broken {MAX_BREAKDOWNS} times in a row")));
        }
        Stop::Error(error.to_string())
    }
}
