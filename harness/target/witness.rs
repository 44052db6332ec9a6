//! The seam for all that a judgement learns by other means than HTTP: the clock, what our own
//! servers heard, the user's files. Each sighting goes into the record, so that it can be replayed.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::interrupt;
use crate::record::Witnessed;

#[derive(Clone, Default)]
pub struct Witness {
    /// What an earlier run saw, when this one replays it.
    earlier: Option<Arc<Witnessed>>,
    seen: Arc<Mutex<Witnessed>>,
}

impl Witness {
    pub fn replaying(earlier: Witnessed) -> Self {
        Self {
            earlier: Some(Arc::new(earlier)),
            seen: Arc::default(),
        }
    }

    /// What `look` finds, or in a replay what it found at this turn of the earlier run.
    ///
    /// A replay calls `look` only when the record lacks the sighting, and has no server or child
    /// for it to reach.
    pub fn see<T: Serialize + DeserializeOwned>(&self, name: &str, look: impl FnOnce() -> T) -> T {
        let value = self.recall(name).unwrap_or_else(look);
        let text = serde_json::to_string(&value).unwrap_or_default();
        self.lock().entry(name.to_owned()).or_default().push(text);
        value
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

    /// Whether a signal has come by the point of the run that `name` stands for.
    pub fn is_interrupted(&self, name: &str) -> bool {
        let raised = match &self.earlier {
            Some(earlier) => earlier.contains_key(name),
            None => interrupt::is_raised(),
        };
        // Only a signal is noted, so a record without the sighting is of an undisturbed run.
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

    pub fn take(&self) -> Witnessed {
        std::mem::take(&mut self.lock())
    }

    fn recall<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let turn = self.lock().get(name).map_or(0, Vec::len);
        let text = self.earlier.as_ref()?.get(name)?.get(turn)?;
        serde_json::from_str(text).ok()
    }

    fn lock(&self) -> MutexGuard<'_, Witnessed> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
