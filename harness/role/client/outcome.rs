//! Asks the client under test, and reads what it returned.

use std::io::ErrorKind;

use serde_json::Value;
use tokio::task::block_in_place;

use crate::record::{Stop, quote};
use crate::target::adapter::{Adapter, Hello, Operation, Reply};
use crate::target::interrupt;

/// How many hangs end the run.
const MAX_HANGS: usize = 5;

pub struct Client {
    adapter: Box<dyn Adapter>,
    pub hello: Hello,
    hangs: usize,
}

/// The entries or results, or the message with which the client gave up.
pub struct Returned(Result<Vec<Value>, String>);

impl Client {
    pub fn new(adapter: Box<dyn Adapter>, hello: Hello) -> Self {
        Self {
            adapter,
            hello,
            hangs: 0,
        }
    }

    /// `member` is the array in `parsed` that holds the answer.
    pub fn ask(
        &mut self,
        operation: Operation,
        input: &Value,
        member: &str,
    ) -> Result<Returned, Stop> {
        if !self.hello.supports(operation) {
            let reason = format!("the adapter does not support the operation `{operation}`");
            return Err(Stop::Skipped(reason));
        }
        if self.hangs >= MAX_HANGS {
            let reason = format!("not sent, after the adapter had hung {MAX_HANGS} times");
            return Err(Stop::Blocked(reason));
        }
        let input = input.to_string();
        let answer = block_in_place(|| self.adapter.answer(operation, input.as_bytes()));
        let answer = answer.map_err(|error| {
            self.hangs += usize::from(error.kind() == ErrorKind::TimedOut);
            match error.kind() {
                ErrorKind::Interrupted => Stop::Blocked(interrupt::MESSAGE.to_owned()),
                _ => Stop::Error(error.to_string()),
            }
        })?;
        let message = answer.message.unwrap_or_default();
        match (answer.verdict, &answer.parsed.unwrap_or_default()[member]) {
            (Reply::Valid, Value::Array(items)) => Ok(Returned(Ok(items.clone()))),
            (Reply::Valid, _) => Err(Stop::Error(format!(
                "the adapter's answer has no array `parsed.{member}`"
            ))),
            (Reply::Invalid, _) => Ok(Returned(Err(message))),
            (Reply::Unsupported, _) => Err(Stop::Skipped(
                "the adapter cannot put this input to the client".to_owned(),
            )),
        }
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
