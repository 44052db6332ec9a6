//! Asks the client under test, and reads what it returned.

use std::io::{self, ErrorKind};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::task::block_in_place;

use crate::catalogue::Edition;
use crate::mocks::authority::Authority;
use crate::record::{Stop, cut, quote};
use crate::transport::adapter::{Adapter, Answer, HELLO, Hello, Operation, Reply};
use crate::transport::{ReplayLog, interrupt};

/// The one name that a real client resolves to loopback without root or a hosts file.
pub const HOST: &str = "localhost";
/// How many hangs end the run.
const MAX_HANGS: usize = 5;
/// How much of a client's error message the record keeps.
const MESSAGE_CHARS: usize = 200;
const DECLINED: &str = "the adapter declined input that the client has to handle; answer `valid` or `invalid`, or leave those cases out with --skip";

pub struct ClientAdapter {
    adapter: Box<dyn Adapter>,
    /// `None` in a replay, which starts no server.
    authority: Option<Authority>,
    replay_log: ReplayLog,
    pub hello: Hello,
    hangs: usize,
}

/// One input for the client.
pub struct ClientInput<'a> {
    pub case: &'a str,
    pub operation: Operation,
    pub input: Value,
    /// Whether it takes a feature that a client need not have.
    pub is_optional: bool,
}

/// The entries or results, or the message with which the client gave up.
pub struct Returned(Result<Vec<Value>, String>);

impl ClientAdapter {
    pub fn greet(
        mut adapter: Box<dyn Adapter>,
        authority: Option<Authority>,
        replay_log: ReplayLog,
        edition: Edition,
    ) -> io::Result<Self> {
        Ok(Self {
            hello: replay_log.hear(HELLO, || block_in_place(|| adapter.hello(edition)))?,
            adapter,
            authority,
            replay_log,
            hangs: 0,
        })
    }

    /// Starts a server for the client to use. A replay gets none.
    pub async fn stage<T>(
        &self,
        start: impl AsyncFnOnce(&Authority) -> anyhow::Result<T>,
    ) -> Result<Option<T>, Stop> {
        let Some(authority) = &self.authority else {
            return Ok(None);
        };
        start(authority).await.map(Some).map_err(|error| {
            self.replay_log.miss("its run could not stage a case");
            Stop::Error(format!("we could not stage the case: {error:#}"))
        })
    }

    /// What the client returned, and then what `listen` says that our servers heard.
    pub fn ask<T: Serialize + DeserializeOwned>(
        &mut self,
        asked: &ClientInput<'_>,
        listen: impl FnOnce() -> Vec<T>,
    ) -> Result<(Returned, Vec<T>), Stop> {
        let member = match asked.operation {
            Operation::Resolve => "entries",
            _ => "results",
        };
        let answer = self.answer(asked, member)?;
        let heard = self
            .replay_log
            .see_bounded(&format!("heard/{}", asked.case), listen);
        let returned = match (answer.verdict, answer.parsed) {
            (Reply::Valid, Some(Value::Array(items))) => Ok(items),
            (Reply::Valid, _) => {
                let reason = format!("the adapter's answer has no array `parsed.{member}`");
                return Err(Stop::Error(reason));
            }
            (Reply::Invalid, _) => Err(answer.message.unwrap_or_default()),
            // A client that has sent a request was given the input after all.
            (Reply::Unsupported, _) if asked.is_optional && heard.is_empty() => {
                let reason = "the adapter cannot put this input to the client";
                return Err(Stop::Skipped(reason.to_owned()));
            }
            (Reply::Unsupported, _) => return Err(Stop::Blocked(DECLINED.to_owned())),
        };
        Ok((Returned(returned), heard))
    }

    /// The answer, with `parsed` narrowed to its `member`.
    fn answer(&mut self, asked: &ClientInput<'_>, member: &str) -> Result<Answer, Stop> {
        let operation = asked.operation;
        if !self.hello.supports(operation) {
            let reason = format!("the adapter does not support the operation `{operation}`");
            return Err(Stop::Skipped(reason));
        }
        if self.hangs >= MAX_HANGS {
            let reason = format!("not sent, after the adapter had hung {MAX_HANGS} times");
            return Err(Stop::Blocked(reason));
        }
        let input = asked.input.to_string();
        let answer = self.replay_log.hear(&format!("answer/{}", asked.case), || {
            let answer = block_in_place(|| self.adapter.answer(operation, input.as_bytes()))?;
            Ok(Answer {
                verdict: answer.verdict,
                parsed: (answer.parsed).and_then(|mut all| all.get_mut(member).map(Value::take)),
                message: answer.message.map(|message| cut(&message, MESSAGE_CHARS)),
                findings: Vec::new(),
            })
        });
        answer.map_err(|error| {
            self.hangs += usize::from(error.kind() == ErrorKind::TimedOut);
            match error.kind() {
                ErrorKind::Interrupted => Stop::Blocked(interrupt::MESSAGE.to_owned()),
                _ => Stop::Error(error.to_string()),
            }
        })
    }
}

impl Returned {
    pub fn items(&self) -> &[Value] {
        self.0.as_deref().unwrap_or_default()
    }

    /// Says how it falls short of holding each of these identifiers.
    pub fn shortfall<'a>(&self, due: impl IntoIterator<Item = &'a str>) -> Option<String> {
        let items = match &self.0 {
            Ok(items) => items,
            Err(message) => return Some(format!("the client gave up with {}", quote(message))),
        };
        let absent = |due: &&str| !items.iter().any(|item| item["identifier"] == *due);
        let missing: Vec<&str> = due.into_iter().filter(absent).collect();
        (!missing.is_empty()).then(|| format!("the client did not return {}", missing.join(", ")))
    }

    /// A client that neither reached us nor claims to have is badly set up, not wrong about ARD.
    pub fn check_contact(&self, requests: usize) -> Result<(), Stop> {
        if requests > 0 || !self.items().is_empty() {
            return Ok(());
        }
        Err(Stop::Blocked(
            "no request reached us: the client has to trust SSL_CERT_FILE and allow localhost"
                .to_owned(),
        ))
    }
}
