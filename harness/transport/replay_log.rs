//! The log of all that a run learns by other means than HTTP: the clock, what our own
//! servers heard, the user's files. Each entry goes into the record, so that it can be replayed.

use std::io::{self, ErrorKind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{interrupt, lock};
use crate::record::Logged;

/// How much a record keeps of the entries whose size is not ours to choose.
const BOUND_MEBIBYTES: usize = 16;
/// The entry that says why a record lacks some others.
const LACK: &str = "lack";

#[derive(Clone, Default)]
pub struct ReplayLog {
    /// What an earlier run saw, when this one replays it.
    earlier: Option<Arc<Logged>>,
    seen: Arc<Mutex<Logged>>,
    /// The bytes that count against the bound.
    spent: Arc<AtomicUsize>,
}

/// An adapter's reply, or the way in which it gave none.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Heard<T> {
    Absent(String),
    Hung(String),
    Interrupted(String),
    Broke(String),
    Said(T),
}

impl ReplayLog {
    pub fn replaying(earlier: Logged) -> Self {
        Self {
            earlier: Some(Arc::new(earlier)),
            ..Self::default()
        }
    }

    /// Calls `look` and logs its result under `name`. A replay returns the logged result instead.
    ///
    /// A replay calls `look` only when the record lacks the entry. It then has no server or child
    /// process that `look` could reach.
    pub fn see<T: Serialize + DeserializeOwned>(&self, name: &str, look: impl FnOnce() -> T) -> T {
        let value = self.recall(name).unwrap_or_else(look);
        let text = serde_json::to_string(&value).unwrap_or_default();
        self.append(name, text);
        value
    }

    /// Like `see`, for what can be of any size. Past the bound the run goes on as before, and its
    /// record cannot be replayed.
    pub fn see_bounded<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        look: impl FnOnce() -> T,
    ) -> T {
        let value = self.recall(name).unwrap_or_else(look);
        let text = serde_json::to_string(&value).unwrap_or_default();
        let spent = self.spent.fetch_add(text.len(), Ordering::Relaxed) + text.len();
        if spent <= BOUND_MEBIBYTES << 20 {
            self.append(name, text);
        } else {
            self.miss(&format!("its evidence is over {BOUND_MEBIBYTES} MiB"));
        }
        value
    }

    /// What an adapter replies to `ask`, with the kind of its breakdown. A replay never asks.
    pub fn hear<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        ask: impl FnOnce() -> io::Result<T>,
    ) -> io::Result<T> {
        let listen = || match (!self.is_replay()).then(ask) {
            None => Heard::Broke("the record holds no answer".to_owned()),
            Some(Ok(reply)) => Heard::Said(reply),
            Some(Err(error)) => match error.kind() {
                ErrorKind::NotFound => Heard::Absent(error.to_string()),
                ErrorKind::TimedOut => Heard::Hung(error.to_string()),
                ErrorKind::Interrupted => Heard::Interrupted(error.to_string()),
                _ => Heard::Broke(error.to_string()),
            },
        };
        let (kind, message) = match self.see_bounded(name, listen) {
            Heard::Said(reply) => return Ok(reply),
            Heard::Absent(message) => (ErrorKind::NotFound, message),
            Heard::Hung(message) => (ErrorKind::TimedOut, message),
            Heard::Interrupted(message) => (ErrorKind::Interrupted, message),
            Heard::Broke(message) => (ErrorKind::Other, message),
        };
        Err(io::Error::new(kind, message))
    }

    /// Notes why the record will not hold all that a replay needs. The first reason stays.
    pub fn miss(&self, why: &str) {
        let text = || vec![serde_json::Value::from(why).to_string()];
        lock(&self.seen).entry(LACK.to_owned()).or_insert_with(text);
    }

    /// What the earlier run said that its record lacks.
    pub fn lack(&self) -> Option<String> {
        self.recall(LACK)
    }

    pub fn is_replay(&self) -> bool {
        self.earlier.is_some()
    }

    /// A replay waits for nothing.
    pub async fn pause(&self, time: Duration) {
        if !self.is_replay() {
            interrupt::unless_raised(tokio::time::sleep(time)).await;
        }
    }

    /// True if Ctrl-C arrived before the checkpoint `name`. A replay reads this from the record.
    pub fn is_interrupted(&self, name: &str) -> bool {
        let raised = match &self.earlier {
            Some(earlier) => earlier.contains_key(name),
            None => interrupt::is_raised(),
        };
        // Only a signal is noted, so a record without the entry is of an undisturbed run.
        raised && self.see(name, || true)
    }

    /// The result of a long computation, or `None` if a signal comes first.
    pub async fn unless_interrupted<T: Send + 'static>(
        &self,
        name: &str,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> anyhow::Result<Option<T>> {
        if self.is_replay() {
            return Ok((!self.is_interrupted(name)).then(work));
        }
        let done = interrupt::abandoning(work).await?;
        if done.is_none() {
            self.see(name, || true);
        }
        Ok(done)
    }

    pub fn take(&self) -> Logged {
        std::mem::take(&mut lock(&self.seen))
    }

    fn append(&self, name: &str, text: String) {
        let mut seen = lock(&self.seen);
        seen.entry(name.to_owned()).or_default().push(text);
    }

    fn recall<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let turn = lock(&self.seen).get(name).map_or(0, Vec::len);
        let text = self.earlier.as_ref()?.get(name)?.get(turn)?;
        serde_json::from_str(text).ok()
    }
}
